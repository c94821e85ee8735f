//! One task of a hierarchy, as a user describes it.

use std::fmt;
use std::sync::Arc;

use crate::features::UNCOVERED;
use crate::{ActionId, FeatureBuffer, FeatureVector, Features, Partition, StateId};

pub(super) type Reading<S, T> = Arc<dyn Fn(&S) -> T + Send + Sync>;
/// Takes the state and the child's parameter.
pub(super) type Guard<S> = Arc<dyn Fn(&S, usize) -> bool + Send + Sync>;
type Reward<S, A> = Arc<dyn Fn(&S, &A, &S) -> f64 + Send + Sync>;

/// A state abstraction χ: what a task sees of a state, as one of a fixed number of classes.
///
/// A [`Partition`], such as [`StateSpace::project`](crate::StateSpace::project) gives, converts
/// into one. As [`Features`] it is the indicator of the class, with which a linear learner keeps a table.
pub struct Abstraction<S = StateId> {
    count: usize,
    class: Reading<S, usize>,
}

impl<S> Abstraction<S> {
    /// `class` numbers what is seen of a state, from 0 and below `count`.
    pub fn new(count: usize, class: impl Fn(&S) -> usize + Send + Sync + 'static) -> Self {
        Self { count, class: Arc::new(class) }
    }

    /// Sees nothing: all states are alike.
    pub fn blind() -> Self {
        Self::new(1, |_| 0)
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The class of `state`, unless it is out of range.
    #[inline]
    pub fn class(&self, state: &S) -> Option<usize> {
        Some((self.class)(state)).filter(|&class| class < self.count)
    }
}

impl Abstraction {
    /// Sees all of a finite model: each of its states is a class.
    pub fn identity(state_count: usize) -> Self {
        Self::new(state_count, |state| state.index())
    }
}

impl From<Partition> for Abstraction {
    fn from(partition: Partition) -> Self {
        Self::new(partition.block_count(), move |state| {
            partition.blocks().get(state.index()).map_or(usize::MAX, |&block| block as usize)
        })
    }
}

impl<S> Features<S> for Abstraction<S> {
    fn dimension(&self) -> usize {
        self.count
    }

    #[inline]
    fn covers(&self, state: &S) -> bool {
        self.class(state).is_some()
    }

    #[inline]
    fn vector<'a>(&'a self, state: &S, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        let Some(class) = self.class(state) else {
            return UNCOVERED;
        };
        buffer.indices.clear();
        buffer.indices.push(class as u32);
        FeatureVector::Sparse { indices: &buffer.indices, values: &[1.0] }
    }
}

impl<S> Clone for Abstraction<S> {
    fn clone(&self) -> Self {
        Self { count: self.count, class: Arc::clone(&self.class) }
    }
}

impl<S> fmt::Debug for Abstraction<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Abstraction").field("count", &self.count).finish_non_exhaustive()
    }
}

/// A primitive action, or a task that calls other tasks until it ends.
///
/// Without [`Self::following`] it is a subgoal option, whose policy is to be planned or learned.
/// It makes at least one call, its parent cannot interrupt it, and it ends with the episode at the
/// latest. Only its rewards are asked about a terminal state.
pub struct Task<S = StateId, A = ActionId> {
    pub(super) action: Option<A>,
    pub(super) calls: Vec<(String, Option<Guard<S>>)>,
    initiation: Option<Reading<S, bool>>,
    goal: Option<Reading<S, bool>>,
    termination: Option<Reading<S, f64>>,
    pseudo_reward: Option<Reading<S, f64>>,
    reward: Option<Reward<S, A>>,
    pub(super) policy: Option<Reading<S, Option<usize>>>,
    abstraction: Option<Abstraction<S>>,
}

impl<S, A> Task<S, A> {
    /// Takes `action` once.
    pub fn primitive(action: A) -> Self {
        Self { action: Some(action), ..Self::calling::<&str>([]) }
    }

    /// Chooses among the named `children`. The name of a parameterised task stands for all its
    /// instances, and `navigate(R)` for one.
    pub fn calling<N: Into<String>>(children: impl IntoIterator<Item = N>) -> Self {
        Self {
            action: None,
            calls: children.into_iter().map(|name| (name.into(), None)).collect(),
            initiation: None,
            goal: None,
            termination: None,
            pseudo_reward: None,
            reward: None,
            policy: None,
            abstraction: None,
        }
    }

    /// Adds a child that this task may call only where `allowed`.
    #[must_use]
    pub fn and_where(
        mut self,
        child: impl Into<String>,
        allowed: impl Fn(&S) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.calls.push((child.into(), Some(Arc::new(move |state, _| allowed(state)))));
        self
    }

    /// Adds a parameterised child, and binds its parameter to a reading of the state.
    #[must_use]
    pub fn and_bound(
        mut self,
        child: impl Into<String>,
        parameter: impl Fn(&S) -> usize + Send + Sync + 'static,
    ) -> Self {
        let guard = move |state: &S, instance| parameter(state) == instance;
        self.calls.push((child.into(), Some(Arc::new(guard))));
        self
    }

    /// Sets the initiation set. The default is every state.
    #[must_use]
    pub fn when(self, can_start: impl Fn(&S) -> bool + Send + Sync + 'static) -> Self {
        Self { initiation: Some(Arc::new(can_start)), ..self }
    }

    /// Sets the states in which the task is done. It ends in them, and cannot start in them.
    #[must_use]
    pub fn until(self, is_done: impl Fn(&S) -> bool + Send + Sync + 'static) -> Self {
        Self { goal: Some(Arc::new(is_done)), ..self }
    }

    /// Sets β, the chance that the task ends in the state to which a child returns. Unlike
    /// [`Self::until`], it does not restrict where the task starts.
    #[must_use]
    pub fn ending(self, chance: impl Fn(&S) -> f64 + Send + Sync + 'static) -> Self {
        Self { termination: Some(Arc::new(chance)), ..self }
    }

    /// Sets what the task thinks of the state in which it ends, valued like that state: after one
    /// step it counts γ times. It shapes this task's policy, and no parent receives it.
    #[must_use]
    pub fn pseudo_rewarding(self, reward: impl Fn(&S) -> f64 + Send + Sync + 'static) -> Self {
        Self { pseudo_reward: Some(Arc::new(reward)), ..self }
    }

    /// Makes the task maximise a reward of its own for each primitive (state, action, next state),
    /// in place of the model's. Parents still count their own.
    #[must_use]
    pub fn rewarding(self, reward: impl Fn(&S, &A, &S) -> f64 + Send + Sync + 'static) -> Self {
        Self { reward: Some(Arc::new(reward)), ..self }
    }

    /// Fixes the policy, which gives a position among
    /// [`Hierarchy::children`](super::Hierarchy::children), or nothing outside the task's scope.
    #[must_use]
    pub fn following(self, policy: impl Fn(&S) -> Option<usize> + Send + Sync + 'static) -> Self {
        Self { policy: Some(Arc::new(policy)), ..self }
    }

    /// Sets what the task sees of a state.
    #[must_use]
    pub fn seeing(self, abstraction: impl Into<Abstraction<S>>) -> Self {
        Self { abstraction: Some(abstraction.into()), ..self }
    }

    /// The action of a primitive.
    #[inline]
    pub fn action(&self) -> Option<&A> {
        self.action.as_ref()
    }

    /// Whether `state` is in the initiation set, and the task is not done there.
    #[inline]
    pub fn can_start(&self, state: &S) -> bool {
        self.initiation.as_ref().is_none_or(|can_start| can_start(state)) && !self.is_done(state)
    }

    /// Whether `state` is one of [`Self::until`].
    #[inline]
    pub fn is_done(&self, state: &S) -> bool {
        self.goal.as_ref().is_some_and(|is_done| is_done(state))
    }

    /// The pseudo-reward for ending in `state`, 0 by default.
    #[inline]
    pub fn pseudo_reward(&self, state: &S) -> f64 {
        self.pseudo_reward.as_ref().map_or(0.0, |reward| reward(state))
    }

    /// What a primitive step is worth to this task, where the model pays `reward`.
    #[inline]
    pub fn reward(&self, state: &S, action: &A, next: &S, reward: f64) -> f64 {
        self.reward.as_ref().map_or(reward, |own| own(state, action, next))
    }

    /// Whether the task maximises anything but the model's rewards.
    pub fn has_own_aim(&self) -> bool {
        self.pseudo_reward.is_some() || self.reward.is_some()
    }

    /// Whether the policy is fixed, so that there is at most one child to call in any state.
    pub fn is_fixed(&self) -> bool {
        self.policy.is_some()
    }

    /// What the task sees of a state, if it was told.
    pub fn abstraction(&self) -> Option<&Abstraction<S>> {
        self.abstraction.as_ref()
    }

    /// β, not yet checked.
    #[inline]
    pub(super) fn chance_of_ending(&self, state: &S) -> f64 {
        if self.action.is_some() || self.is_done(state) {
            return 1.0;
        }
        self.termination.as_ref().map_or(0.0, |chance| chance(state))
    }
}

impl<S, A: fmt::Debug> fmt::Debug for Task<S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let calls: Vec<_> = self.calls.iter().map(|(name, _)| name).collect();
        let mut task = f.debug_struct("Task");
        task.field("action", &self.action).field("calls", &calls).finish_non_exhaustive()
    }
}
