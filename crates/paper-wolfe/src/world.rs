//! A model with a hierarchy, and its plan.

use mdp_core::hierarchy::{Hierarchy, Task, TaskId};
use mdp_core::{Choice, FiniteMdp, Outcome, StateId};
use mdp_domains::maze::{Cell, Maze};
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::Result;
use smdp_homomorphism::{Plan, Planner, SolvedTask};

use crate::settings::Settings;

/// Each task of Taxi, and its name in metrics.
pub(crate) const TASKS: [(&str, &str); 7] = [
    ("navigate(R)", "navigate_red"),
    ("navigate(G)", "navigate_green"),
    ("navigate(Y)", "navigate_yellow"),
    ("navigate(B)", "navigate_blue"),
    ("get", "get"),
    ("put", "put"),
    ("root", "root"),
];

pub(crate) const MOVES: [&str; 4] = ["north", "south", "east", "west"];

pub(crate) struct World {
    /// The start of its metrics' names.
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) mdp: FiniteMdp,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) discount: f64,
    pub(crate) plan: Plan,
}

impl World {
    pub(crate) fn new(
        id: &str,
        title: &str,
        mdp: FiniteMdp,
        hierarchy: Hierarchy,
        discount: f64,
    ) -> Result<Self> {
        let plan = Planner::new(discount).plan(&mdp, &hierarchy)?;
        Ok(Self { id: id.into(), title: title.into(), mdp, hierarchy, discount, plan })
    }

    pub(crate) fn noisy_taxi(settings: &Settings) -> Result<Self> {
        let taxi = Taxi::classic().with_slip(settings.taxi.slip)?;
        Self::new("noisy_taxi", "Noisy Taxi", taxi.mdp()?, taxi.hierarchy(), settings.discount)
    }

    /// The classic Taxi, and the noisy one.
    pub(crate) fn taxis(settings: &Settings) -> Result<[Self; 2]> {
        let taxi = Taxi::classic();
        let classic = Self::new("taxi", "Taxi", taxi.mdp()?, taxi.hierarchy(), settings.discount)?;
        Ok([classic, Self::noisy_taxi(settings)?])
    }

    /// One task that calls every action.
    pub(crate) fn flat(id: &str, title: &str, mdp: FiniteMdp, discount: f64) -> Result<Self> {
        let names = Vec::from_iter((0..mdp.action_count()).map(|action| action.to_string()));
        let builder = Hierarchy::builder().actions(&names).task("root", Task::calling(&names));
        Self::new(id, title, mdp, builder.build("root")?, discount)
    }

    pub(crate) fn task(&self, name: &str) -> Result<(TaskId, &SolvedTask)> {
        let id = self.hierarchy.find(name)?;
        Ok((id, self.plan.task(id).ok_or("a primitive has no plan")?))
    }

    /// All but the primitives, from the leaves up.
    pub(crate) fn tasks(&self) -> impl Iterator<Item = (TaskId, &SolvedTask)> {
        self.hierarchy.tasks().filter_map(|id| Some((id, self.plan.task(id)?)))
    }

    /// β of `task`, which is 1 in a terminal state.
    pub(crate) fn termination(&self, task: TaskId, state: StateId) -> Result<f64> {
        let is_over = self.mdp.is_terminal(state);
        Ok(if is_over { 1.0 } else { self.hierarchy.termination(task, &state)? })
    }

    /// What `child` pays `task` from `state`, and its discounted exits.
    pub(crate) fn call(
        &self,
        task: TaskId,
        child: TaskId,
        state: StateId,
    ) -> Result<(f64, Vec<(StateId, f64)>)> {
        if let Some(model) = self.plan.task(child).map(SolvedTask::model) {
            let reward = model.reward_for(task, state).ok_or("the child cannot start")?;
            return Ok((reward, model.exits(state).collect()));
        }
        let parent = self.hierarchy.task(task);
        let choice = self.choice(child, state)?;
        let pays =
            |o: Outcome| o.probability * parent.reward(&state, &choice.action, &o.next, o.reward);
        let exits = choice.outcomes().map(|o| (o.next, self.discount * o.probability));
        Ok((choice.outcomes().map(pays).sum(), exits.collect()))
    }

    pub(crate) fn choice(&self, primitive: TaskId, state: StateId) -> Result<Choice<'_>> {
        let action = self.hierarchy.task(primitive).action();
        Ok(action
            .and_then(|&action| self.mdp.find_choice(state, action))
            .ok_or("no such action")?)
    }

    /// Enough sweeps of value iteration that the discount to this power is below e⁻³⁰, or 1e-13.
    pub(crate) fn sweeps(&self) -> usize {
        (30.0 / (1.0 - self.discount)).round() as usize
    }

    /// The value of `task` in every state, with 0 where it does not run.
    pub(crate) fn values(&self, task: &SolvedTask) -> Vec<f64> {
        self.mdp.states().map(|state| task.value(state).unwrap_or(0.0)).collect()
    }
}

pub(crate) fn open_grid(side: usize, goal: Cell) -> Result<Maze> {
    Ok(format!("{}\n", ".".repeat(side)).repeat(side).parse::<Maze>()?.with_goals([goal])?)
}
