//! The policy that leads from some states to a subgoal.

use mdp_core::hierarchy::OptionPolicy;
use mdp_core::observe::{Observer, Progress};
use mdp_core::{FiniteMdp, MdpBuilder, Outcome, Solver, StateId, parallel};

use crate::DiscoveryError;

/// The number of policies that are solved at once, between reports to the observer.
const POLICIES_AT_ONCE: usize = 8;
/// Even in a tiny region, the option accepts about this many steps to avoid a sure failure.
const LEAST_PATIENCE: usize = 100;

/// The result of `solve` for each of the `jobs`, on all threads.
pub(crate) fn solve_each<T: Sync>(
    jobs: &[T],
    observer: &dyn Observer,
    solve: impl Fn(&T) -> Result<OptionPolicy, DiscoveryError> + Sync,
) -> Result<Vec<OptionPolicy>, DiscoveryError> {
    let mut policies = Vec::new();
    for batch in jobs.chunks(POLICIES_AT_ONCE) {
        let progress = Progress::new("Solving", policies.len() as u64, "options");
        progress.of(jobs.len() as u64).report(observer)?;
        for policy in parallel::map(batch, &solve) {
            policies.push(policy?);
        }
    }
    Ok(policies)
}

/// The policy over the ascending `region` that steps to a state where `is_goal`, surely and soon. To
/// step anywhere else outside the region is to fail. States that cannot succeed are left out, so
/// the option always ends.
///
/// It maximises the mean of γ to the power of the steps, where a failure counts as 0. With 1 − γ
/// as one over the size of the region, no way through it is so long that its goal fades from view.
pub(crate) fn policy_towards(
    mdp: &FiniteMdp,
    region: &[StateId],
    is_goal: impl Fn(StateId) -> bool,
) -> Result<OptionPolicy, DiscoveryError> {
    let end = StateId(region.len() as u32);
    let mut builder = MdpBuilder::new(region.len() + 1);
    for (at, &state) in (0..).map(StateId).zip(region) {
        for choice in mdp.choices(state) {
            let outcomes =
                choice.outcomes().map(|outcome| match region.binary_search(&outcome.next) {
                    Ok(next) => Outcome::new(StateId(next as u32), outcome.probability, 0.0),
                    Err(_) => Outcome::new(end, outcome.probability, is_goal(outcome.next).into()),
                });
            builder.action(at, choice.action, outcomes)?;
        }
    }
    let discount = 1.0 - 1.0 / region.len().max(LEAST_PATIENCE) as f64;
    let solution = Solver::new().discount(discount).solve(&builder.build()?)?;
    let step = |(at, &state): (StateId, &StateId)| {
        let can_succeed = solution.values()[at.index()] > solution.error_bounds()[at.index()];
        Some((state, solution.action(at).filter(|_| can_succeed)?))
    };
    Ok((0..).map(StateId).zip(region).filter_map(step).collect())
}
