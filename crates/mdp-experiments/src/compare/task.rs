//! The model as an episodic task, with its optimum.

use mdp_core::evaluate::truncated_return;
use mdp_core::{FiniteMdp, Policy, SolveError, Solver};

use super::CompareError;

const STEP_LIMITS: [u32; 2] = [200, 100_000];
/// The share of a return that a step limit may cut off.
const NEGLIGIBLE: f64 = 1e-3;

pub(super) struct Task {
    /// It has a start.
    pub(super) mdp: FiniteMdp,
    pub(super) discount: f64,
    pub(super) step_limit: u32,
    pub(super) optimum: f64,
    /// The return of acting at random, within the step limit.
    pub(super) untrained: f64,
    /// The mean size of the rewards that are not 0.
    pub(super) reward_scale: f64,
}

impl Task {
    pub(super) fn new(
        mdp: &FiniteMdp,
        discount: f64,
        step_limit: Option<u32>,
    ) -> Result<Self, CompareError> {
        let mut starts = mdp.starts().to_vec();
        if starts.is_empty() {
            starts.extend(mdp.states().filter(|&s| !mdp.is_terminal(s)).map(|state| (state, 1.0)));
        }
        if starts.iter().all(|&(start, _)| mdp.is_terminal(start)) {
            return Err(CompareError::NothingToLearn);
        }
        let mdp = mdp.clone().with_starts(starts).map_err(SolveError::from)?;
        let rewards = (0..mdp.choice_count()).flat_map(|index| mdp.choice(index).rewards);
        let sizes = rewards.filter(|&&reward| reward != 0.0).map(|reward| reward.abs());
        let reward_scale = match sizes.clone().count() {
            0 => 1.0,
            count => sizes.map(|size| size / count as f64).sum(),
        };

        let solution = Solver::new().discount(discount).solve(&mdp)?;
        let optimum = solution.start_value().filter(|value| value.is_finite());
        let optimum = optimum.ok_or(CompareError::Endless)?;
        let mut task = Self { mdp, discount, step_limit: 0, optimum, untrained: 0.0, reward_scale };
        let best = Policy::deterministic(&task.mdp, |state| solution.action(state));
        task.step_limit = match step_limit {
            Some(limit) => limit,
            None => task.default_step_limit(&best.map_err(CompareError::learning)?)?,
        };
        task.untrained = task.expected_return(&Policy::uniform(&task.mdp))?;
        Ok(task)
    }

    /// The exact return of `policy` from the start, within the step limit.
    pub(super) fn expected_return(&self, policy: &Policy) -> Result<f64, CompareError> {
        self.return_within(policy, self.step_limit)
    }

    /// Whether `value` misses the optimum by at most this `share` of its size. An optimum near 0 is
    /// given the size of a hundredth of what there is to learn.
    pub(super) fn is_near_optimal(&self, value: f64, share: f64) -> bool {
        let size = self.optimum.abs().max(0.01 * (self.optimum - self.untrained));
        self.optimum - value <= share * size + 1e-6 * self.reward_scale
    }

    fn return_within(&self, policy: &Policy, steps: u32) -> Result<f64, CompareError> {
        let returns =
            truncated_return(policy, self.discount, steps).map_err(CompareError::learning)?;
        Ok(self.mdp.starts().iter().map(|&(start, p)| p * returns[start.index()]).sum())
    }

    fn default_step_limit(&self, best: &Policy) -> Result<u32, CompareError> {
        let [least, most] = STEP_LIMITS;
        let horizon = match self.discount {
            1.0 => most,
            discount => (libm::log(NEGLIGIBLE) / libm::log(discount)).ceil() as u32,
        };
        let horizon = horizon.clamp(10, most);
        let allowed = NEGLIGIBLE * self.optimum.abs().max(0.1 * self.reward_scale);
        let mut limit = least;
        while limit < horizon
            && (self.return_within(best, limit / 4)? - self.optimum).abs() > allowed
        {
            limit *= 2;
        }
        Ok(limit.min(horizon))
    }
}
