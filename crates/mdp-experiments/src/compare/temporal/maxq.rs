//! MAXQ, as a contender.

use std::sync::Arc;

use hrl_maxq::Maxq;
use mdp_core::hierarchy::{Abstraction, Hierarchy, TaskId};
use mdp_core::learn::{Exploration, LearnError};
use mdp_core::{FiniteMdp, Partition, Simulated, StateId};

use super::bases::Bases;
use super::task_chain::TaskChain;
use crate::compare::learner::{FEATURE_ODDS, Tuning};
use crate::compare::task::Task;
use crate::compare::{CompareError, Learner};
use crate::greedy::chain_return;
use crate::{Axis, Contender, Job, Protocol, Run};

/// A learner with a table for each task and, if it is [augmented](Self::augmented), bases.
#[derive(Clone)]
pub(super) struct WithHierarchy<'a> {
    name: &'a str,
    discount: f64,
    best_value: f64,
    /// The task's model under the numbers that the hierarchy knows. A state that no run can reach
    /// has no actions.
    mdp: Arc<FiniteMdp>,
    hierarchy: Hierarchy,
    /// The abstraction of each primitive that was given none, from [`seen_by_callers`].
    primitives: Vec<(TaskId, Abstraction)>,
    /// For each task, the least and the greatest value that it could have.
    value_ranges: Vec<[f64; 2]>,
    bases: Bases,
    axes: Vec<Axis>,
}

impl<'a> WithHierarchy<'a> {
    pub(super) fn new(
        name: &'a str,
        task: &Task,
        whole: &FiniteMdp,
        hierarchy: &Hierarchy,
    ) -> Result<Self, CompareError> {
        let reachable = &task.reachable;
        let unreached = Vec::from_iter(whole.states().filter(|&it| reachable.new_id(it).is_none()));
        let starts = task.mdp.starts().iter().map(|&(it, p)| (reachable.states[it.index()], p));
        let mdp = whole.with_goals(&unreached)?.with_starts(starts)?;
        let lacks_abstraction = |&task: &TaskId| {
            hierarchy.task(task).action().is_some() && hierarchy.task(task).abstraction().is_none()
        };
        let seeing = |task| Some((task, seen_by_callers(hierarchy, task, &mdp)?));
        let primitives = hierarchy.tasks().filter(lacks_abstraction).filter_map(seeing).collect();
        Ok(Self {
            name,
            discount: task.discount,
            best_value: task.best_value,
            value_ranges: value_ranges(hierarchy, &mdp),
            mdp: Arc::new(mdp),
            hierarchy: hierarchy.clone(),
            primitives,
            bases: Bases::default(),
            axes: Tuning::axes(task, Learner::QLearning),
        })
    }

    pub(super) fn augmented(mut self, name: &'a str, bases: Bases) -> Self {
        self.axes.push(FEATURE_ODDS);
        Self { name, bases, ..self }
    }

    pub(super) fn mdp(&self) -> &FiniteMdp {
        &self.mdp
    }

    /// For each task between the root and the primitives, the number of states where it can start.
    pub(super) fn subtask_sizes(&self) -> Vec<usize> {
        let Self { mdp, hierarchy, .. } = self;
        let below_root = hierarchy.tasks().filter(|&task| task != hierarchy.root());
        let subtasks = below_root.map(|it| hierarchy.task(it)).filter(|it| it.action().is_none());
        let live = || mdp.states().filter(|&state| !mdp.is_terminal(state));
        subtasks.map(|task| live().filter(|state| task.can_start(state)).count()).collect()
    }

    /// A task that calls subtasks chooses only once in many steps, so ε would seldom make it try a
    /// second one, and it would keep the first detour that worked. It starts optimistic, whatever is `tuned`.
    fn initial_value(&self, task: TaskId, tuned: f64) -> f64 {
        let is_subtask = |&child: &TaskId| self.hierarchy.task(child).action().is_none();
        let has_subtasks = self.hierarchy.children(task).iter().any(is_subtask);
        let [least, most] = self.value_ranges[task.index()];
        let value = if has_subtasks { self.best_value } else { tuned };
        value.clamp(least, most)
    }

    fn settings(&self, tuning: Tuning) -> Maxq {
        let hierarchy = &self.hierarchy;
        let mut maxq = Maxq::new(hierarchy, tuning.step_size)
            .exploration(Exploration::EpsilonGreedy(tuning.policy_rate))
            .discount(self.discount)
            .default_abstraction(Abstraction::identity(self.mdp.state_count()));
        for task in hierarchy.tasks() {
            let initial_value = self.initial_value(task, tuning.initial_value);
            maxq = maxq.initial_value_of(hierarchy.name(task), initial_value);
        }
        for (task, abstraction) in &self.primitives {
            maxq = maxq.abstraction_of(hierarchy.name(*task), abstraction.clone());
        }
        for (task, features) in &self.bases.0 {
            maxq = maxq.augment(hierarchy.name(*task), Arc::clone(features), tuning.feature_share);
        }
        maxq
    }

    fn run(&self, protocol: &Protocol<Simulated<FiniteMdp>>, job: &Job) -> Result<Run, LearnError> {
        let mdp = self.mdp();
        let mut agent = self.settings(Tuning::of(job)).agent()?;
        protocol.train_in(&mut Simulated::new(mdp), job, &mut agent, |agent, run| {
            run.evaluate_with(job, |floor| {
                let chain = TaskChain::new(agent, &self.hierarchy, mdp);
                chain_return(chain, mdp, self.discount, protocol.step_limit, floor)
            })
        })
    }
}

/// A task whose actions never pay is worth at most 0, and one whose actions never cost at least 0.
/// Initial values are at the scale of the whole problem, and such a task would waste its
/// first episodes on unlearning one that it cannot have.
fn value_ranges(hierarchy: &Hierarchy, mdp: &FiniteMdp) -> Vec<[f64; 2]> {
    const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let mut by_action = vec![[0.0; 2]; mdp.action_count()];
    for choice in (0..mdp.choice_count()).map(|index| mdp.choice(index)) {
        for &reward in choice.rewards.iter().filter(|&&reward| reward != 0.0) {
            let end = usize::from(reward > 0.0);
            by_action[choice.action.index()][end] = ANY[end];
        }
    }
    let widen = |[least, most]: [f64; 2], [low, high]: [f64; 2]| [least.min(low), most.max(high)];
    let mut ranges: Vec<[f64; 2]> = Vec::new();
    for task in hierarchy.tasks() {
        let definition = hierarchy.task(task);
        let below = hierarchy.children(task).iter().map(|child| ranges[child.index()]);
        let range = match definition.action() {
            Some(action) => by_action.get(action.index()).copied().unwrap_or_default(),
            None if definition.has_own_aim() => ANY,
            None => below.fold([0.0; 2], widen),
        };
        ranges.push(range);
    }
    ranges
}

/// The coarsest abstraction that tells apart whatever a caller of `primitive` does, unless one sees
/// everything. With a finer one, a caller would not carry what it learned between the states of a class.
///
/// It also tells apart states in which the action pays differently. Two callers that start in
/// different states may each be safe in overlooking that, but they share this one table.
fn seen_by_callers(
    hierarchy: &Hierarchy,
    primitive: TaskId,
    mdp: &FiniteMdp,
) -> Option<Abstraction> {
    let action = *hierarchy.task(primitive).action()?;
    // Single precision hides the rounding of the sum.
    let pay =
        |state| Some((mdp.find_choice(state, action)?.expected_reward() as f32 + 0.0).to_bits());
    let mut blocks = Partition::from_labels(mdp.states().map(pay));
    for caller in hierarchy.tasks().filter(|&it| hierarchy.children(it).contains(&primitive)) {
        let seen = hierarchy.task(caller).abstraction()?;
        let label = |state: StateId| (blocks.block_of(state), seen.class(&state));
        blocks = Partition::from_labels(mdp.states().map(label));
    }
    Some(blocks.into())
}

impl<'m> Contender<Simulated<'m, FiniteMdp>> for WithHierarchy<'_> {
    fn name(&self) -> &str {
        self.name
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    fn run_batch(
        &self,
        protocol: &Protocol<'_, Simulated<'m, FiniteMdp>>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Run, LearnError>> {
        jobs.iter().map(|job| self.run(protocol, job)).collect()
    }
}
