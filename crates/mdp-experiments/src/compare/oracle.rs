//! What is known exactly about a task, to hold learners against.

/// A return is near the optimum if it falls short by at most this share.
const NEAR: f64 = 0.05;
/// Returns that differ by less than this share of their size are equal. Lanes pay rewards in `f32`.
pub(super) const RESOLUTION: f64 = 1e-6;
/// An optimum below this share of its lead over acting at random is 0, but for rounding.
const ZERO: f64 = 1e-14;

/// Exact returns from the start, at the discount and within the step limit of an experiment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Oracle {
    /// The best that any policy earns.
    pub optimal_return: f64,
    /// What acting at random earns, if that is known.
    pub random_return: Option<f64>,
}

impl Oracle {
    /// The least return that is near the optimum: within 5% of its size, or of its lead over acting at
    /// random if that is less. An optimum of 0 is given the size of a hundredth of that lead.
    pub fn target(self) -> f64 {
        let own = self.optimal_return.abs();
        let size = match self.lead() {
            Some(lead) if own <= ZERO * lead => 0.01 * lead,
            Some(lead) => own.min(lead.max(0.0)),
            None => own,
        };
        self.optimal_return - NEAR * size - RESOLUTION * own
    }

    /// How much there is to learn.
    pub(super) fn lead(self) -> Option<f64> {
        self.random_return.map(|random| self.optimal_return - random)
    }

    pub(super) fn is_random_optimal(self) -> bool {
        self.lead().is_some_and(|lead| lead <= RESOLUTION * self.optimal_return.abs())
    }
}
