//! The model as an episodic task, with its optimum.

use mdp_core::evaluate::truncated_return;
use mdp_core::{FiniteMdp, Policy, Simulated, Solution, Solver};
use mdp_report::significant;

use super::reachable::Reachable;
use super::{CompareError, Oracle};
use crate::Protocol;

/// The shortest default step limit that is tried, and the longest.
const STEP_LIMITS: [u32; 2] = [200, 100_000];
/// The share of a return that a step limit may cut off.
const NEGLIGIBLE: f64 = 1e-3;
/// A step limit that changes the optimum by more than this share gets a caution.
const NOTABLE: f64 = 0.02;
/// The range of initial values leaves out this share of the states at each end, so that no single
/// state with a huge cost sets it.
const OUTLYING_STATES: f64 = 0.05;
/// A return counts as at least this share of a typical reward in size, so that one near 0 has a tolerance.
const LEAST_SIZE: f64 = 0.1;
/// The settings that each run tries.
const TRIALS: usize = 24;

pub(super) struct Task {
    /// The states that a run can reach. It has a start.
    pub(super) mdp: FiniteMdp,
    pub(super) reachable: Reachable,
    pub(super) discount: f64,
    step_limit: u32,
    pub(super) oracle: Oracle,
    /// The optimum without a step limit.
    unlimited: f64,
    /// The mean size of the rewards that are not 0.
    pub(super) reward_scale: f64,
    /// From the most pessimistic initial value that is worth trying to the most optimistic.
    pub(super) initial_values: [f64; 2],
    /// The greatest optimal value of any state, and at least 0.
    pub(super) best_value: f64,
}

impl Task {
    pub(super) fn new(
        whole: &FiniteMdp,
        discount: f64,
        step_limit: Option<u32>,
    ) -> Result<Self, CompareError> {
        let mut starts = whole.starts().to_vec();
        if starts.is_empty() {
            starts.extend(whole.states().filter(|&s| !whole.is_terminal(s)).map(|s| (s, 1.0)));
        }
        if starts.iter().all(|&(start, _)| whole.is_terminal(start)) {
            return Err(CompareError::NothingToLearn);
        }
        let reachable = Reachable::from(starts.iter().map(|&(start, _)| start), whole);
        let starts = starts.iter().filter_map(|&(start, p)| Some((reachable.new_id(start)?, p)));
        let mdp = reachable.restrict(whole)?.with_starts(starts)?;

        let solution = Solver::new().discount(discount).solve(&mdp)?;
        let unlimited = finite_start_value(&solution)?;
        let reward_scale = reward_scale(&mdp);
        let returns = Returns { mdp: &mdp, discount };
        let step_limit = match step_limit {
            Some(limit) => limit,
            None => returns.default_step_limit(&solution, reward_scale)?,
        };
        let oracle = Oracle {
            optimal_return: returns.best(step_limit)?,
            random_return: Some(returns.of(&Policy::uniform(&mdp), step_limit)?),
        };
        let initial_values = initial_values(&mdp, &solution, unlimited);
        let finite = solution.values().iter().filter(|value| value.is_finite());
        let best_value = coarse(finite.copied().fold(0.0, f64::max));
        Ok(Self {
            mdp,
            reachable,
            discount,
            step_limit,
            oracle,
            unlimited,
            reward_scale,
            initial_values,
            best_value,
        })
    }

    pub(super) fn protocol(
        &self,
        episodes: usize,
        runs: usize,
    ) -> Protocol<'_, Simulated<'_, FiniteMdp>> {
        let protocol = Protocol::new(|| Simulated::new(&self.mdp), episodes, self.step_limit);
        protocol.discount(self.discount).candidates(TRIALS).runs(runs)
    }

    /// Learners aim at the optimum without a limit, since a time-out is no terminal state.
    pub(super) fn caution(&self) -> Option<String> {
        let change = self.oracle.optimal_return - self.unlimited;
        if change.abs() <= NOTABLE * self.unlimited.abs().max(LEAST_SIZE * self.reward_scale) {
            return None;
        }
        Some(format!(
            "The step limit cuts off {}: the optimum is {} within it, and {} without it. Learners do not see the clock, and aim at the second.",
            if change > 0.0 { "losses" } else { "gains" },
            significant(self.oracle.optimal_return, 4),
            significant(self.unlimited, 4)
        ))
    }
}

fn finite_start_value(solution: &Solution) -> Result<f64, CompareError> {
    solution.start_value().filter(|value| value.is_finite()).ok_or(CompareError::Endless)
}

fn reward_scale(mdp: &FiniteMdp) -> f64 {
    let rewards = (0..mdp.choice_count()).flat_map(|index| mdp.choice(index).rewards);
    let sizes = rewards.filter(|&&reward| reward != 0.0).map(|reward| reward.abs());
    match sizes.clone().count() {
        0 => 1.0,
        count => sizes.map(|size| size / count as f64).sum(),
    }
}

/// The range that holds 0, the start's value and the values of most states.
fn initial_values(mdp: &FiniteMdp, solution: &Solution, start_value: f64) -> [f64; 2] {
    let live = mdp.states().filter(|&state| !mdp.is_terminal(state));
    let values = live.map(|state| solution.values()[state.index()]);
    let mut values = Vec::from_iter(values.filter(|value| value.is_finite()));
    values.sort_by(f64::total_cmp);
    let outliers = (OUTLYING_STATES * values.len() as f64).ceil() as usize;
    let usual = values.get(outliers..values.len() - outliers).unwrap_or_default();
    let ends = [usual.first(), usual.last(), Some(&start_value)].into_iter().flatten().copied();
    [ends.clone().fold(0.0, f64::min), ends.fold(0.0, f64::max)].map(coarse)
}

/// The solver's last bits must not reach a learner.
fn coarse(value: f64) -> f64 {
    f64::from(value as f32)
}

/// Exact returns from the start, within some number of steps.
struct Returns<'a> {
    mdp: &'a FiniteMdp,
    discount: f64,
}

impl Returns<'_> {
    fn best(&self, steps: u32) -> Result<f64, CompareError> {
        finite_start_value(&Solver::new().discount(self.discount).horizon(steps).solve(self.mdp)?)
    }

    fn of(&self, policy: &Policy, steps: u32) -> Result<f64, CompareError> {
        let returns =
            truncated_return(policy, self.discount, steps).map_err(CompareError::learning)?;
        Ok(self.mdp.starts().iter().map(|&(start, p)| p * returns[start.index()]).sum())
    }

    /// Four times what the optimal policy needs, and enough that waiting for the limit does not pay.
    fn default_step_limit(
        &self,
        solution: &Solution,
        reward_scale: f64,
    ) -> Result<u32, CompareError> {
        let [least, most] = STEP_LIMITS;
        let horizon = match self.discount {
            1.0 => most,
            discount => (libm::log(NEGLIGIBLE) / libm::log(discount)).ceil() as u32,
        };
        let horizon = horizon.clamp(10, most);
        let optimum = finite_start_value(solution)?;
        let allowed = NEGLIGIBLE * optimum.abs().max(LEAST_SIZE * reward_scale);
        let best = Policy::deterministic(self.mdp, |state| solution.action(state));
        let best = best.map_err(CompareError::learning)?;
        let mut limit = least;
        while limit < horizon && (self.of(&best, limit / 4)? - optimum).abs() > allowed {
            limit *= 2;
        }
        if limit >= horizon {
            return Ok(horizon);
        }
        let mut excess = self.best(limit)? - optimum;
        while limit < horizon && excess > allowed {
            let longer = horizon.min(2 * limit);
            let left = self.best(longer)? - optimum;
            // No limit helps where a debt can always be put off until the last step.
            if left > (1.0 - NEGLIGIBLE) * excess {
                break;
            }
            (limit, excess) = (longer, left);
        }
        Ok(limit)
    }
}
