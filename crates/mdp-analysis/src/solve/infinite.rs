//! Why values are infinite, and what to ask instead.

use mdp_core::solve::{EndlessRuns, Objective};
use mdp_core::{FiniteMdp, Solution, StateId};

use crate::model::{can_end, only_idles};

/// A note for a solution in which no value, or no start's value, is of any use.
pub(super) fn explain(
    mdp: &FiniteMdp,
    solution: &Solution,
    objective: Objective,
    endless_runs: EndlessRuns,
) -> Option<String> {
    let value = |state: StateId| solution.values()[state.index()];
    let is_over = |&state: &StateId| only_idles(mdp, state);
    let acting: Vec<f64> = mdp.states().filter(|state| !is_over(state)).map(value).collect();
    let starts = mdp.starts().iter().map(|&(state, _)| value(state));
    let (subject, values) = if acting.iter().all(|value| value.is_infinite()) {
        let has_ends = acting.len() < mdp.state_count();
        let but_ends = if has_ends { ", except where the run is over" } else { "" };
        (format!("every value is infinite{but_ends}"), acting)
    } else {
        let infinite = starts.filter(|value| value.is_infinite());
        ("the value of a start is infinite".to_owned(), infinite.collect())
    };

    let best = if objective == Objective::Max { f64::INFINITY } else { f64::NEG_INFINITY };
    let can_end = can_end(mdp);
    let gains = values.contains(&best);
    let loses = values.contains(&-best);
    let cause = match (endless_runs, gains, loses) {
        (_, false, false) => return None,
        (EndlessRuns::Infinite, true, _) => {
            "some policy can miss the goal for ever, which counts as an infinite reward"
        }
        (EndlessRuns::Infinite, false, _) => {
            "no policy is sure to reach the goal, and missing it counts as an infinite cost"
        }
        (_, true, true) => "some runs can gain for ever, and others cannot help losing for ever",
        _ if !can_end => "no run can end, so its rewards add up without limit",
        (_, true, false) => "a run can stay in a loop that gains, for as long as it likes",
        (_, false, true) => "no policy is sure to end its run, and one that goes on keeps losing",
    };
    let goal = match (can_end, gains) {
        (false, _) => "a --goal that ends the run",
        (true, true) => "a --goal that no run can avoid",
        (true, false) => "a --goal that a run can be sure to reach",
    };
    let chance = if can_end { "; --reach gives the chance of reaching a goal" } else { "" };
    Some(format!(
        "{subject}: {cause}. For finite values and a useful policy, give a --discount below 1, a --horizon, --average, or {goal}{chance}"
    ))
}
