//! The `plan` command.

mod answer;
mod files;
mod ground;
mod with_hierarchy;
mod with_options;

use std::fmt::Display;
use std::time::Instant;

pub use answer::{PlanAnswer, Safety, TaskSummary};
use ground::Ground;
use mdp_core::hierarchy::{Hierarchy, OptionSet};
use mdp_core::observe::Observer;
use mdp_core::solve::Objective;
use mdp_core::{FiniteMdp, SolveError, StateId, parallel};
use smdp_homomorphism::{HomomorphismError, Plan, Smdp};

use crate::solve::objective_for;
use crate::{Failure, Loaded, SolveSettings, solve};

/// What a plan is made with.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Structure<'a> {
    /// Tasks, as [`Loaded::read_hierarchy`] gives them.
    Hierarchy(&'a Hierarchy),
    /// Options beside the model's actions, as [`Loaded::read_options`] and [`options`](crate::options) give them.
    Options(&'a OptionSet),
}

/// The settings of [`plan`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlanSettings {
    /// From 0 to 1. Without one nothing is discounted, and every task must be sure to end.
    pub discount: Option<f64>,
    /// By default rewards are sought. A PRISM or Storm model has no default.
    pub objective: Option<Objective>,
}

/// The exact models of the tasks or options.
#[derive(Debug)]
enum Models {
    Tasks(Hierarchy, Box<Plan>),
    Options(OptionSet, Box<Smdp>),
}

/// What either kind of planning finds.
struct Planned {
    models: Models,
    /// For each state that the plan covers, its value in the model's own sign, and what the root calls.
    values: Vec<Option<f64>>,
    calls: Vec<Option<usize>>,
    tasks: Vec<TaskSummary>,
    /// Whether the root can end while the run goes on.
    ends_early: bool,
}

/// Plans with a hierarchy or with options, from their exact models, and compares the plan with the
/// model's optimum.
///
/// # Errors
/// If the settings do not suit the model, a task is stuck or endless in a state that runs can come
/// to, or the work does not fit in memory.
pub fn plan<'a>(
    loaded: &'a Loaded,
    structure: Structure<'_>,
    settings: &PlanSettings,
    observer: &dyn Observer,
) -> Result<PlanAnswer<'a>, Failure> {
    let started = Instant::now();
    let PlanSettings { discount, objective } = *settings;
    let flat = SolveSettings { discount, objective, ..SolveSettings::default() };
    let optimum = solve(loaded, &flat, observer)?.solution;
    let objective = objective_for(loaded, objective)?;
    let ground = Ground::new(loaded, &optimum, discount.unwrap_or(1.0), objective, observer)?;
    let Planned { models, mut values, calls, tasks, ends_early } = match structure {
        Structure::Hierarchy(hierarchy) => with_hierarchy::plan(&ground, hierarchy)?,
        Structure::Options(options) => with_options::plan(&ground, options)?,
    };
    for state in ground.mdp.states().filter(|&state| ground.mdp.is_terminal(state)) {
        values[state.index()] = Some(optimum.values()[state.index()]);
    }

    let counter = ground.sweep_counter(&values);
    let ceiling = |state: StateId| {
        ground.sign() * optimum.values()[state.index()] + optimum.error_bounds()[state.index()]
    };
    let count = |mdp: &FiniteMdp| counter.objective(objective).count_below(mdp, ceiling, observer);
    let (flat_sweeps, sweeps) = parallel::join(
        || count(&ground.mdp),
        || match &models {
            // A root with a bonus, or one that ends early, can pass the optimum.
            Models::Tasks(_, plan) => counter.count(plan.root().option_mdp(), observer),
            Models::Options(_, smdp) => count(smdp.mdp()),
        },
    );
    let flat_sweeps = flat_sweeps.map_err(|error| ground.explain(&error))?.map(|it| it.sweeps);
    let sweeps = sweeps.map_err(|error| ground.explain(&error))?.map(|it| it.sweeps);
    if sweeps.is_none() || flat_sweeps.is_none() {
        loaded.note(
            observer,
            "value iteration takes too long at this discount for its sweeps to be counted",
        )?;
    }
    let discount = ground.discount;
    let seconds = started.elapsed().as_secs_f64();
    drop(ground);
    Ok(PlanAnswer {
        loaded,
        discount,
        objective,
        models,
        optimum,
        values,
        calls,
        tasks,
        ends_early,
        sweeps,
        flat_sweeps,
        seconds,
    })
}

/// The planner's error, with the names of states, as a message about the `source` of the tasks.
pub(crate) fn explain(error: &HomomorphismError, loaded: &Loaded, source: impl Display) -> Failure {
    use HomomorphismError::{
        CannotEnd, CannotStart, NeverEnds, Reward, Solve, Stopped, Stuck, Task,
    };
    let name = |state: &StateId| loaded.state_name(*state);
    let message = match error {
        Stopped(stopped) => return (*stopped).into(),
        Stuck { task, state } => format!(
            "task {task:?} has nothing to call in state {:?}, which a run can reach; add a call that can start there, or change its until or when",
            name(state)
        ),
        CannotEnd { task, state } => format!(
            "task {task:?} can never end once it is in state {:?}, which a run can reach; add calls that lead to its until, or keep it from starting there with when",
            name(state)
        ),
        CannotStart { task, state } => format!(
            "the root {task:?} cannot start in state {:?}, where runs start; change its when or until, or give another --start",
            name(state)
        ),
        NeverEnds { task, state } => format!(
            "{task:?} never ends once it is in state {:?}, so it has no total without a discount; make it end there, or give a --discount below 1",
            name(state)
        ),
        Reward { task, state } => {
            format!("task {task:?} meets a reward that is not finite in state {:?}", name(state))
        }
        Task { task, cause: SolveError::MixedRewards { state, .. } } => format!(
            "task {task:?} can gain and lose for ever from state {:?}, so its total may not exist; give a --discount below 1",
            name(state)
        ),
        Task { cause, .. } | Solve(cause) if !cause.is_bad_input() => {
            return Failure::other(format!("{source}: {error}"));
        }
        _ => error.to_string(),
    };
    Failure::input(format!("{source}: {message}"))
}
