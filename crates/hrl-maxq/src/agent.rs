//! An agent, and the values that its weights give.

use mdp_core::hierarchy::{Hierarchy, HierarchyError, TaskId, World};
use mdp_core::learn::{DivergenceWatch, Exploration, LearnError};
use mdp_core::{ActionId, FeatureBuffer, Rng, Simulator, StateId};

use crate::representation::{Representation, Seen};

/// A MAXQ learner and all that it has learned. [`Maxq`](crate::Maxq) builds it.
///
/// It is a [`Learner`](mdp_core::learn::Learner) in any environment with its states and actions.
#[derive(Clone, Debug)]
pub struct Agent<S = StateId, A = ActionId> {
    pub(crate) hierarchy: Hierarchy<S, A>,
    pub(crate) learners: Vec<TaskLearner<S>>,
    pub(crate) discount: f64,
    pub(crate) all_states: bool,
    pub(crate) weights: Weights,
}

/// The settings of one task.
#[derive(Clone, Debug)]
pub(crate) struct TaskLearner<S> {
    pub(crate) representation: Representation<S>,
    pub(crate) dimension: usize,
    /// What its values are where all weights are 0.
    pub(crate) initial_value: f64,
    pub(crate) step_size: f64,
    pub(crate) exploration: Exploration,
}

/// What an [`Agent`] has learned, apart from its hierarchy and features.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Weights {
    /// For each task, those of V or C, child by child. They count only the model's rewards.
    pub(crate) outer: Vec<Vec<f64>>,
    /// Those of C̃, by which a task with an aim of its own chooses. Empty for other tasks.
    pub(crate) inner: Vec<Vec<f64>>,
    pub(crate) watch: DivergenceWatch,
    pub(crate) steps: u64,
}

/// The parts of Q(task, s, child), for the child at one position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct QValue {
    pub(crate) position: usize,
    /// V(child, s).
    child: f64,
    /// C(task, s, child).
    pub(crate) outer: f64,
    /// C̃(task, s, child).
    inner: f64,
}

impl QValue {
    /// Q(task, s, child) = V(child, s) + C(task, s, child).
    #[inline(always)]
    pub(crate) fn value(&self) -> f64 {
        self.child + self.outer
    }

    /// Q̃(task, s, child) = V(child, s) + C̃(task, s, child), by which the task chooses.
    #[inline(always)]
    pub(crate) fn preference(&self) -> f64 {
        self.child + self.inner
    }
}

/// Room for evaluating one state at a time without allocating.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// V(task, s) where it is known already, since tasks share children.
    values: Vec<Option<f64>>,
    /// A stack of the choices of the tasks being evaluated.
    q_values: Vec<QValue>,
    preferences: Vec<f64>,
    pub(crate) buffer: FeatureBuffer,
}

impl<S, A> Agent<S, A> {
    /// What it has learned, for [`Maxq::resume`](crate::Maxq::resume).
    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// Changes how every task chooses from now on, for a schedule.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn set_exploration(&mut self, exploration: Exploration) -> Result<(), LearnError> {
        exploration.check()?;
        self.learners.iter_mut().for_each(|learner| learner.exploration = exploration);
        Ok(())
    }

    /// Multiplies every task's step size by `factor`, for a schedule.
    ///
    /// # Errors
    /// Unless the factor is in [0, 1].
    pub fn decay_step_sizes(&mut self, factor: f64) -> Result<(), LearnError> {
        LearnError::check_share("decay", factor)?;
        self.learners.iter_mut().for_each(|learner| learner.step_size *= factor);
        Ok(())
    }

    /// V(task, s): the model's rewards that `task` expects until it ends, if it starts in `state`
    /// and acts greedily.
    ///
    /// # Errors
    /// If the hierarchy has no such task, a task has nothing to call there or cannot see the state,
    /// or learning has diverged.
    pub fn value(
        &self,
        simulator: &impl Simulator<State = S, Action = A>,
        task: TaskId,
        state: &S,
    ) -> Result<f64, LearnError> {
        let mut scratch = self.scratch_for(task)?;
        self.value_in(&simulator, task, state, &mut scratch)
    }

    /// The children that tie for the best of `task` in `state`, among which [`Self::run`] draws.
    ///
    /// # Errors
    /// As [`Self::value`], or if the task is a primitive.
    pub fn greedy_calls(
        &self,
        simulator: &impl Simulator<State = S, Action = A>,
        task: TaskId,
        state: &S,
    ) -> Result<Vec<TaskId>, LearnError> {
        let mut scratch = self.scratch_for(task)?;
        let choices = self.hierarchy.choices(simulator, task, state);
        self.push_q_values(&simulator, task, state, choices, &mut scratch)?;
        let best =
            scratch.q_values.iter().map(QValue::preference).fold(f64::NEG_INFINITY, f64::max);
        let ties = scratch.q_values.iter().filter(|q_value| q_value.preference() == best);
        Ok(ties.map(|q_value| self.hierarchy.children(task)[q_value.position]).collect())
    }

    /// The greedy choice of `task`: the first, if several tie.
    pub(crate) fn best(
        &self,
        world: &impl World<State = S, Action = A>,
        task: TaskId,
        state: &S,
        scratch: &mut Scratch,
    ) -> Result<QValue, LearnError> {
        self.forget(scratch);
        self.best_in(world, task, state, scratch)
    }

    /// Draws one of the `choices` by their [`QValue::preference`].
    pub(crate) fn choose(
        &self,
        world: &impl World<State = S, Action = A>,
        (task, state, choices): (TaskId, &S, &[usize]),
        exploration: Exploration,
        scratch: &mut Scratch,
        rng: &mut Rng,
    ) -> Result<usize, LearnError> {
        self.forget(scratch);
        self.push_q_values(world, task, state, choices.iter().copied(), scratch)?;
        scratch.preferences.clear();
        scratch.preferences.extend(scratch.q_values.iter().map(QValue::preference));
        Ok(scratch.q_values[exploration.choose(&scratch.preferences, rng)].position)
    }

    pub(crate) fn diverged(&self) -> LearnError {
        LearnError::Diverged { step: self.weights.steps }
    }

    /// Room to evaluate a `task` that the caller named, which may be of another hierarchy.
    fn scratch_for(&self, task: TaskId) -> Result<Scratch, LearnError> {
        if task.index() >= self.learners.len() {
            return Err(HierarchyError::ForeignTask.into());
        }
        let mut scratch = Scratch::default();
        self.forget(&mut scratch);
        Ok(scratch)
    }

    /// Drops the values of the last state from `scratch`.
    fn forget(&self, scratch: &mut Scratch) {
        scratch.values.clear();
        scratch.values.resize(self.learners.len(), None);
        scratch.q_values.clear();
    }

    #[inline(always)]
    fn value_in(
        &self,
        world: &impl World<State = S, Action = A>,
        task: TaskId,
        state: &S,
        scratch: &mut Scratch,
    ) -> Result<f64, LearnError> {
        if let Some(value) = scratch.values[task.index()] {
            return Ok(value);
        }
        let value = if self.hierarchy.children(task).is_empty() {
            let learner = &self.learners[task.index()];
            let features = learner.features(&self.hierarchy, task, state, &mut scratch.buffer)?;
            self.checked(features.dot(&self.weights.outer[task.index()]))?
        } else {
            self.best_in(world, task, state, scratch)?.value()
        };
        scratch.values[task.index()] = Some(value);
        Ok(value)
    }

    #[inline(never)]
    fn best_in(
        &self,
        world: &impl World<State = S, Action = A>,
        task: TaskId,
        state: &S,
        scratch: &mut Scratch,
    ) -> Result<QValue, LearnError> {
        let first = scratch.q_values.len();
        let choices =
            self.hierarchy.choices_where(task, state, |action| world.allows(state, action));
        self.push_q_values(world, task, state, choices, scratch)?;
        let better = |a: QValue, b: QValue| if b.preference() > a.preference() { b } else { a };
        let start = scratch.q_values[first];
        let best = scratch.q_values[first + 1..].iter().copied().fold(start, better);
        scratch.q_values.truncate(first);
        Ok(best)
    }

    /// Pushes the Q-value of each of the `choices` of `task`, and at least one.
    #[inline(always)]
    fn push_q_values(
        &self,
        world: &impl World<State = S, Action = A>,
        task: TaskId,
        state: &S,
        choices: impl Iterator<Item = usize>,
        scratch: &mut Scratch,
    ) -> Result<(), LearnError> {
        let hierarchy = &self.hierarchy;
        let first = scratch.q_values.len();
        for position in choices {
            let child = self.value_in(world, hierarchy.children(task)[position], state, scratch)?;
            scratch.q_values.push(QValue { position, child, outer: 0.0, inner: 0.0 });
        }
        if scratch.q_values.len() == first {
            return Err(HierarchyError::Stuck(hierarchy.name(task).to_owned()).into());
        }
        let learner = &self.learners[task.index()];
        let features = learner.features(hierarchy, task, state, &mut scratch.buffer)?;
        let outer = &self.weights.outer[task.index()];
        let inner = &self.weights.inner[task.index()];
        for q_value in &mut scratch.q_values[first..] {
            let own = q_value.position * learner.dimension;
            q_value.outer = self.checked(learner.initial_value + features.dot(&outer[own..]))?;
            q_value.inner = if inner.is_empty() {
                q_value.outer
            } else {
                self.checked(learner.initial_value + features.dot(&inner[own..]))?
            };
        }
        Ok(())
    }

    #[inline]
    fn checked(&self, value: f64) -> Result<f64, LearnError> {
        if self.weights.watch.accepts(value) { Ok(value) } else { Err(self.diverged()) }
    }
}

impl<S> TaskLearner<S> {
    #[inline(always)]
    pub(crate) fn features<'a, A>(
        &'a self,
        hierarchy: &Hierarchy<S, A>,
        task: TaskId,
        state: &S,
        buffer: &'a mut FeatureBuffer,
    ) -> Result<Seen<'a>, HierarchyError> {
        let features = self.representation.vector(self.dimension, state, buffer);
        features.ok_or_else(|| HierarchyError::Uncovered(hierarchy.name(task).to_owned()))
    }
}
