//! How far a fit has come.

/// A fit in progress, after one round of EM or one step of gradient ascent.
pub struct Iteration<'a> {
    /// The steps taken so far, over all restarts and levels.
    pub done: usize,
    /// The steps of the whole fit.
    pub total: usize,
    pub(crate) memberships: &'a (dyn Fn() -> Vec<f64> + Sync),
}

impl Iteration<'_> {
    /// The memberships as things stand in the current restart: for each state that is being
    /// fitted, a share for each fragment.
    pub fn memberships(&self) -> Vec<f64> {
        (self.memberships)()
    }
}

impl std::fmt::Debug for Iteration<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Iteration({} of {})", self.done, self.total)
    }
}
