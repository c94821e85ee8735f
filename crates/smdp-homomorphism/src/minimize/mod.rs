//! The coarsest homomorphism of a model.

mod blocks;
mod incoming;
mod loss;
mod quotient;
mod refinement;

use mdp_core::FiniteMdp;
use mdp_core::observe::{Observer, Silent};
pub use quotient::Quotient;
use refinement::{Refinement, progress};

use crate::HomomorphismError;
use crate::rounding::Tolerance;

/// Finds the smallest model that loses nothing: the coarsest homomorphism (equations 2 and 8).
///
/// Two states share a block when they offer the same set of pairs of an expected reward and a
/// probability of entering each block. Terminal states form one block. Numbers count as equal when
/// they differ by at most 1e-11 of their size, and a chain of such numbers may span 1e-10. The
/// blocks do not depend on the order of the states.
///
/// With n states and m transitions, it visits O(m log n) transitions, and sorts those that split
/// a class. To minimise an SMDP, pass its [option MDP](crate::SolvedTask::option_mdp).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Minimizer<O = Silent> {
    recoding: bool,
    /// ε and the discount.
    approximation: Option<(f64, f64)>,
    observer: O,
}

impl Default for Minimizer {
    fn default() -> Self {
        Self { recoding: true, approximation: None, observer: Silent }
    }
}

impl Minimizer {
    /// Exact, and with recoding.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<O: Observer> Minimizer<O> {
    /// Sets whether an action may stand for a different one in another state of its block.
    #[must_use]
    pub fn recoding(self, recoding: bool) -> Self {
        Self { recoding, ..self }
    }

    /// Also merges actions whose expected rewards, and whose probabilities of entering each block,
    /// differ by up to `epsilon`. [`Quotient::loss_bound`] says what that can cost at `discount`,
    /// which must be below 1.
    ///
    /// The result need not be the coarsest such grouping, nor shrink steadily as `epsilon` grows.
    #[must_use]
    pub fn approximate(self, epsilon: f64, discount: f64) -> Self {
        Self { approximation: Some((epsilon, discount)), ..self }
    }

    /// Tells `observer` the number of blocks so far, every few milliseconds.
    /// If it replies `Stopped`, the call fails with [`HomomorphismError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> Minimizer<&dyn Observer> {
        let Self { recoding, approximation, .. } = self;
        Minimizer { recoding, approximation, observer }
    }

    /// The quotient of `mdp`.
    ///
    /// # Errors
    /// On a setting out of range, or if an approximate quotient cannot be solved for its bound.
    pub fn minimize(&self, mdp: &FiniteMdp) -> Result<Quotient, HomomorphismError> {
        Ok(self.minimize_counting(mdp)?.0)
    }

    /// The quotient of `mdp`, and the operations that it took to find and to build.
    ///
    /// An operation is one visit to a transition or a choice, and a sort of n choices counts as
    /// n ⌈log₂ n⌉. The loss bound of an approximate quotient is not counted.
    ///
    /// # Errors
    /// As [`Self::minimize`].
    pub fn minimize_counting(&self, mdp: &FiniteMdp) -> Result<(Quotient, u64), HomomorphismError> {
        let (epsilon, discount) = self.approximation.unwrap_or_default();
        if !(epsilon >= 0.0 && epsilon.is_finite()) {
            return Err(HomomorphismError::Epsilon(epsilon));
        }
        if !(0.0..1.0).contains(&discount) {
            return Err(HomomorphismError::ApproximationDiscount(discount));
        }
        let refinement =
            Refinement::run(mdp, self.recoding, Tolerance { epsilon }, &self.observer)?;
        let mut quotient = Quotient::new(mdp, &refinement, epsilon > 0.0)?;
        // Building maps every choice, and copies one of each kind, or averages all.
        let copied = if epsilon > 0.0 { mdp } else { quotient.mdp() }.transition_count();
        let operations = refinement.operations + (mdp.choice_count() + copied) as u64;
        drop(refinement);
        if epsilon > 0.0 {
            let observer = progress(quotient.partition().block_count()).repeated_to(&self.observer);
            quotient.loss_bound = loss::bound(mdp, &quotient, discount, &observer)?;
        }
        Ok((quotient, operations))
    }
}
