//! The quickest policy where runs are too long for plain doubles to count their steps.

use mdp_model::observe::Stopped;

use crate::fast::Task;
use crate::graph::NONE;
use crate::meter::Meter;
use crate::problem::Problem;
use crate::reduction::Reduction;
use crate::submodel::Submodel;
use crate::{EndlessRuns, precise};

/// A nearly optimal policy for a `task` in which every step costs. It has `NONE` in the states that
/// cannot be sure to end their run.
pub(super) fn fewest_steps(
    problem: &Problem,
    task: &impl Task,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stopped> {
    let offers = |state| task.offers(state).map(|(choice, reward)| (choice, Some(reward)));
    let ties = Submodel::with_rewards(problem.mdp, offers);
    let steps = Problem::new(&ties.mdp, 1.0, 1.0, EndlessRuns::TotalReward);
    let policy = match Reduction::new(&steps) {
        Ok(Some(reduction)) => {
            reduction.original_choices(&precise::good_policy(&steps.on(reduction.mdp()), meter)?)
        }
        // Nothing gains, so there is no refusal.
        _ => precise::good_policy(&steps, meter)?,
    };
    let origin = |choice: u32| ties.origins.get(choice as usize).copied().unwrap_or(NONE);
    Ok(policy.into_iter().map(origin).collect())
}
