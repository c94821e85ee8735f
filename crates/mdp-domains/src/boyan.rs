//! Boyan's chain, a test of policy evaluation with linear features.

use mdp_core::{ActionId, FeatureTable, FiniteMdp, MdpBuilder, Outcome, StateId};

const STATES_BETWEEN_PEAKS: u32 = 4;
/// What every step but the last two costs.
const STEP_COST: f64 = 3.0;
const MOST_FEATURES: usize = 1 << 20;

/// There is no chain with this number of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Boyan's chain has from 2 to {MOST_FEATURES} features, not {0}")]
pub struct BoyanError(pub usize);

/// A chain that runs down to state 0, with features that can hold its values exactly.
///
/// Its one action goes down by 1 or 2 with equal chance, and pays −3. From state 1 it goes to 0 and
/// pays −2. From 0 it pays nothing and goes to a terminal state, which has the last id. State `s` is
/// worth −2`s`.
///
/// ```
/// let chain = mdp_domains::BoyanChain::new(4)?;
/// assert_eq!(chain.mdp().starts(), [(mdp_core::StateId(12), 1.0)]);
/// assert_eq!(chain.error(&[-24.0, -16.0, -8.0, 0.0]), Some(0.0));
/// # Ok::<(), mdp_domains::BoyanError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BoyanChain {
    mdp: FiniteMdp,
    features: FeatureTable,
    /// By how much each state is worth less than the one below.
    slope: f64,
}

impl BoyanChain {
    /// The chain with this many hat features. The first peaks at the start, and the others at every
    /// fourth state below it. Boyan's own has 4 features and 13 states.
    ///
    /// # Errors
    /// With fewer than 2 features, or more than 2²⁰.
    pub fn new(features: usize) -> Result<Self, BoyanError> {
        if !(2..=MOST_FEATURES).contains(&features) {
            return Err(BoyanError(features));
        }
        Self::build(features as u32, 0.5).ok_or(BoyanError(features))
    }

    /// The same states and features, but a step goes down by 2 with this `chance`. State `s` is then
    /// worth −3`s`/(1 + `chance`), which is also what the step from state 1 pays.
    ///
    /// It is `None` unless the chance is in [0, 1].
    pub fn with_long_steps(&self, chance: f64) -> Option<Self> {
        if !(0.0..=1.0).contains(&chance) {
            return None;
        }
        Self::build(self.features.dimension() as u32, chance)
    }

    fn build(features: u32, long_steps: f64) -> Option<Self> {
        let slope = STEP_COST / (1.0 + long_steps);
        let start = STATES_BETWEEN_PEAKS * (features - 1);
        let mut builder = MdpBuilder::new(start as usize + 2);
        for state in 0..=start {
            let outcomes = match state {
                0 => vec![Outcome::new(StateId(start + 1), 1.0, 0.0)],
                1 => vec![Outcome::new(StateId(0), 1.0, -slope)],
                _ => [(1, 1.0 - long_steps), (2, long_steps)]
                    .into_iter()
                    .filter(|&(_, chance)| chance > 0.0)
                    .map(|(down, chance)| Outcome::new(StateId(state - down), chance, -STEP_COST))
                    .collect(),
            };
            builder.action(StateId(state), ActionId(0), outcomes).ok()?;
        }
        let hats = |state: u32| {
            let above = (start - state) / STATES_BETWEEN_PEAKS;
            let past = (start - state) % STATES_BETWEEN_PEAKS;
            let share = f64::from(past) / f64::from(STATES_BETWEEN_PEAKS);
            [(above, 1.0 - share), (above + 1, share)]
                .into_iter()
                .filter(|hat| hat.1 > 0.0)
                .collect()
        };
        let rows = (0..=start).map(hats).chain([Vec::new()]);
        Some(Self {
            mdp: builder.build().ok()?.with_starts([(StateId(start), 1.0)]).ok()?,
            features: FeatureTable::sparse(features as usize, rows).ok()?,
            slope,
        })
    }

    /// The chain as a model with one action.
    pub fn mdp(&self) -> &FiniteMdp {
        &self.mdp
    }

    /// The hat features. The terminal state has none.
    pub fn features(&self) -> &FeatureTable {
        &self.features
    }

    /// The root mean square error of the values that `weights` give, over all states but the terminal
    /// one. It is `None` unless each feature has a weight.
    pub fn error(&self, weights: &[f64]) -> Option<f64> {
        let states = self.mdp.states().filter(|&state| !self.mdp.is_terminal(state));
        let errors = states
            .map(|state| self.features.row(state).dot(weights) + self.slope * f64::from(state.0));
        let count = self.mdp.choice_count() as f64;
        (weights.len() == self.features.dimension())
            .then(|| (errors.map(|error| error * error).sum::<f64>() / count).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::Solver;

    use super::*;

    #[test]
    fn a_state_is_worth_twice_its_number_and_the_features_can_say_so() {
        let chain = BoyanChain::new(25).unwrap();
        let solution = Solver::new().solve(chain.mdp()).unwrap();
        for (state, value) in (0..97).zip(solution.values()) {
            assert!((value + 2.0 * f64::from(state)).abs() <= 1e-6);
        }
        let weights: Vec<f64> = (0..25).map(|peak| -8.0 * f64::from(24 - peak) + 3.0).collect();
        assert_eq!(chain.error(&weights), Some(3.0));
        assert_eq!((chain.error(&[0.0]), BoyanChain::new(1)), (None, Err(BoyanError(1))));
    }

    #[test]
    fn with_any_chance_of_a_long_step_the_error_is_measured_from_the_solvers_values() {
        let boyans = BoyanChain::new(4).unwrap();
        for chance in [0.0, 0.2, 1.0] {
            let chain = boyans.with_long_steps(chance).unwrap();
            let solution = Solver::new().solve(chain.mdp()).unwrap();
            let at_the_peaks = [12, 8, 4, 0].map(|state| solution.values()[state]);
            assert!(chain.error(&at_the_peaks).unwrap() < 1e-5);
            assert!(boyans.error(&at_the_peaks).unwrap() > 1.0);
        }
        assert_eq!(boyans.with_long_steps(f64::NAN), None);
        assert_eq!(boyans.with_long_steps(0.5), Some(boyans));
    }
}
