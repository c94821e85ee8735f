//! The optimal plan with options beside the model's actions.

use std::collections::BTreeSet;

use mdp_core::hierarchy::OptionSet;
use mdp_core::{ActionId, FiniteMdp, MdpBuilder, ModelError, Solver, StateId};
use smdp_homomorphism::Smdp;

use super::{Ground, Models, Planned, TaskSummary};
use crate::text::counted;
use crate::{Failure, memory};

/// An exit as it is solved for, as a transition, and as the solver and the count of sweeps hold it.
const BYTES_AN_EXIT: f64 = 30.0;
/// The rest of an option's choice in a state.
const BYTES_A_CHOICE: f64 = 120.0;

/// An option's model is exact to about this part of its size.
const ROUNDING: f64 = 1e-12;

pub(super) fn plan(ground: &Ground<'_>, options: &OptionSet) -> Result<Planned, Failure> {
    let Ground { loaded, discount, objective, observer, .. } = *ground;
    let mdp = &*ground.mdp;
    if options.state_count() != mdp.state_count() {
        return Err(loaded.refuse("the options are of another model"));
    }
    // An option ends where the plan leaves its action out.
    let kept = (0..options.len()).map(|option| {
        let steps = options.policy(option).iter().copied();
        let offered = steps.filter(|&(state, action)| mdp.find_choice(state, action).is_some());
        (options.name(option).to_owned(), offered.collect())
    });
    let options = OptionSet::new(mdp, kept).map_err(Failure::other)?;
    let bytes = (0..options.len()).map(|option| bytes_needed(mdp, &options, option)).sum();
    let work = format_args!("{}: modelling {}", loaded.name(), counted(options.len(), "option"));
    memory::require(bytes, work, "give fewer options, or ones that end in fewer states")?;

    let smdp =
        Smdp::new(mdp, &options, discount, observer).map_err(|error| ground.explain(&error))?;
    let solver = Solver::new()
        .discount(discount)
        .objective(objective)
        .endless_runs(loaded.model.endless_runs());
    let reduced = without_suboptimal_choices(ground, smdp.mdp()).map_err(Failure::other)?;
    let solution =
        solver.observer(observer).solve(&reduced).map_err(|error| ground.explain(&error.into()))?;
    let values = mdp.states().map(|state| Some(solution.values()[state.index()])).collect();
    let calls = mdp.states().map(|state| Some(solution.action(state)?.index())).collect();
    let summary = |(option, &blocks): (usize, &usize)| TaskSummary {
        task: options.name(option).to_owned(),
        states: options.policy(option).len(),
        blocks,
        abstraction: None,
    };
    let tasks = smdp.block_counts().iter().enumerate().map(summary).collect();
    Ok(Planned {
        models: Models::Options(options, Box::new(smdp)),
        values,
        calls,
        tasks,
        ends_early: false,
    })
}

/// Action elimination: the process without the choices whose Q-value under the model's optimal values
/// is surely below the optimum. Where moves slip, their many exits would take most of the solve's time.
fn without_suboptimal_choices(
    ground: &Ground<'_>,
    process: &FiniteMdp,
) -> Result<FiniteMdp, ModelError> {
    // An upper (`side` 1) or lower (−1) bound on the optimal value, signed so that more is better.
    // The process's extra last state is worth 0.
    let bound = |state: StateId, side: f64| {
        let Some(value) = ground.optimum.values().get(state.index()) else { return 0.0 };
        let error = ground.optimum.error_bounds()[state.index()] + ROUNDING * value.abs();
        ground.sign() * value + side * error
    };
    let mut builder = MdpBuilder::new(process.state_count());
    for state in process.states() {
        for choice in process.choices(state) {
            let later: f64 = choice.outcomes().map(|it| it.probability * bound(it.next, 1.0)).sum();
            let most = ground.sign() * choice.expected_reward() + ground.discount * later;
            if most >= bound(state, -1.0) || ground.optimum.action(state) == Some(choice.action) {
                builder.action(state, choice.action, choice.outcomes())?;
            }
        }
    }
    builder.build()
}

/// If any step is uncertain, a state may end in each exit of the states that steps connect it with.
fn bytes_needed(mdp: &FiniteMdp, options: &OptionSet, option: usize) -> f64 {
    let policy = options.policy(option);
    let next_of = |&(state, action): &(StateId, ActionId)| {
        mdp.find_choice(state, action).map_or(&[][..], |it| it.next)
    };
    if policy.iter().all(|step| next_of(step).len() == 1) {
        return policy.len() as f64 * (BYTES_A_CHOICE + BYTES_AN_EXIT);
    }
    // Union-find with path halving gives the connected parts of the policy.
    let mut parents = Vec::from_iter(0..policy.len());
    let root = |parents: &mut [usize], mut at: usize| {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    };
    let mut exits = Vec::new();
    for (at, step) in policy.iter().enumerate() {
        for &next in next_of(step) {
            let Ok(other) = policy.binary_search_by_key(&next, |step| step.0) else {
                exits.push((at, next));
                continue;
            };
            let [own, other] = [at, other].map(|it| root(&mut parents, it));
            parents[own.max(other)] = own.min(other);
        }
    }
    let mut sizes = vec![0.0; policy.len()];
    for at in 0..policy.len() {
        sizes[root(&mut parents, at)] += 1.0;
    }
    let exits =
        BTreeSet::from_iter(exits.into_iter().map(|(at, exit)| (root(&mut parents, at), exit)));
    let entries: f64 = exits.into_iter().map(|(part, _)| sizes[part]).sum();
    BYTES_A_CHOICE * policy.len() as f64 + BYTES_AN_EXIT * entries
}
