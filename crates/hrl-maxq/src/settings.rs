//! The settings of a MAXQ learner.

use std::sync::Arc;

use mdp_core::hierarchy::{Abstraction, Hierarchy, HierarchyError, TaskId};
use mdp_core::learn::{Exploration, LearnError};
use mdp_core::{ActionId, Features, StateId};

use crate::Agent;
use crate::agent::{TaskLearner, Weights};
use crate::representation::{Augmentation, Representation};

/// The settings of Dietterich's (2000) MAXQ-Q.
///
/// Each primitive learns its reward V, and each other task a completion value C for each child. A
/// task keeps a table over its abstraction, unless it is given features. Wherever a setting takes a
/// name, that of a parameterised task stands for all its instances, and the last setting wins.
#[derive(Clone, Debug)]
pub struct Maxq<S = StateId, A = ActionId> {
    hierarchy: Hierarchy<S, A>,
    step_size: f64,
    step_sizes: Vec<(String, f64)>,
    exploration: Exploration,
    explorations: Vec<(String, Exploration)>,
    default_abstraction: Option<Abstraction<S>>,
    features: Vec<(String, Representation<S>)>,
    augmentations: Vec<(String, Augmentation<S>)>,
    initial_value: f64,
    initial_values: Vec<(String, f64)>,
    discount: f64,
    all_states: bool,
}

impl<S, A> Maxq<S, A> {
    /// A learner of `hierarchy` with this `step_size` in every task.
    pub fn new(hierarchy: &Hierarchy<S, A>, step_size: f64) -> Self {
        Self {
            hierarchy: hierarchy.clone(),
            step_size,
            step_sizes: Vec::new(),
            exploration: Exploration::EpsilonGreedy(0.1),
            explorations: Vec::new(),
            default_abstraction: None,
            features: Vec::new(),
            augmentations: Vec::new(),
            initial_value: 0.0,
            initial_values: Vec::new(),
            discount: 1.0,
            all_states: false,
        }
    }

    /// Sets another step size for the task called `name`.
    #[must_use]
    pub fn step_size_of(mut self, name: impl Into<String>, step_size: f64) -> Self {
        self.step_sizes.push((name.into(), step_size));
        self
    }

    /// Sets how tasks choose their children. The default is ε-greedy with ε = 0.1.
    #[must_use]
    pub fn exploration(self, exploration: Exploration) -> Self {
        Self { exploration, ..self }
    }

    /// Sets another exploration for the task called `name`.
    #[must_use]
    pub fn exploration_of(mut self, name: impl Into<String>, exploration: Exploration) -> Self {
        self.explorations.push((name.into(), exploration));
        self
    }

    /// Sets what the tasks see that have no abstraction of their own, such as
    /// [`Abstraction::identity`] for a finite model.
    #[must_use]
    pub fn default_abstraction(self, abstraction: impl Into<Abstraction<S>>) -> Self {
        Self { default_abstraction: Some(abstraction.into()), ..self }
    }

    /// Makes the task called `name` keep a table over `abstraction`, in place of its own.
    #[must_use]
    pub fn abstraction_of(
        mut self,
        name: impl Into<String>,
        abstraction: impl Into<Abstraction<S>>,
    ) -> Self {
        self.features.push((name.into(), Representation::Table(abstraction.into())));
        self
    }

    /// Makes the values of the task called `name` linear in `features`, with separate weights for
    /// each child and each instance.
    #[must_use]
    pub fn features_of(
        mut self,
        name: impl Into<String>,
        features: impl Features<S> + Send + Sync + 'static,
    ) -> Self {
        self.features.push((name.into(), Representation::Linear(Arc::new(features))));
        self
    }

    /// Adds `features` to the table of the task called `name`, so that its values are the sum of
    /// both. They take this `share` of each update, and the table takes the rest. A task with
    /// [`Self::features_of`] has no table, and stays as it is.
    #[must_use]
    pub fn augment(
        mut self,
        name: impl Into<String>,
        features: impl Features<S> + Send + Sync + 'static,
        share: f64,
    ) -> Self {
        self.augmentations
            .push((name.into(), Augmentation { features: Arc::new(features), share }));
        self
    }

    /// Sets every completion value before learning. The default is 0, where a primitive's reward
    /// always starts.
    #[must_use]
    pub fn initial_value(self, initial_value: f64) -> Self {
        Self { initial_value, ..self }
    }

    /// Sets another initial value for the task called `name`.
    #[must_use]
    pub fn initial_value_of(mut self, name: impl Into<String>, initial_value: f64) -> Self {
        self.initial_values.push((name.into(), initial_value));
        self
    }

    /// Sets the discount. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets whether a call also updates every state that it passed through and could have been made
    /// in. That learns faster, but is exact only if a child ends alike whether it starts in a state
    /// or passes it inside a subtask of its own. The default is one update for each call.
    #[must_use]
    pub fn all_states(self, all_states: bool) -> Self {
        Self { all_states, ..self }
    }

    /// An agent with all weights 0.
    ///
    /// # Errors
    /// On an unknown name, a setting out of range, over 10⁹ weights, or a task with no way to see a state.
    pub fn agent(&self) -> Result<Agent<S, A>, LearnError> {
        let hierarchy = &self.hierarchy;
        LearnError::check_share("discount", self.discount)?;
        let initial_values = self.by_task(&self.initial_values)?;
        let augmentations = self.by_task(&self.augmentations)?;
        let step_sizes = self.by_task(&self.step_sizes)?;
        let features = self.by_task(&self.features)?;
        let explorations = self.by_task(&self.explorations)?;
        let mut learners = Vec::new();
        let mut total = 0.0;
        let mut weights = Weights::default();
        for task in hierarchy.tasks() {
            let name = || hierarchy.name(task).to_owned();
            let abstraction =
                hierarchy.task(task).abstraction().or(self.default_abstraction.as_ref());
            let table = || abstraction.cloned().map(Representation::Table);
            let representation = features[task.index()].cloned().or_else(table);
            let mut representation =
                representation.ok_or_else(|| HierarchyError::NoRepresentation(name()))?;
            if let Representation::Table(table) = &representation
                && let Some(more) = augmentations[task.index()]
            {
                LearnError::check_share("features' share", more.share)?;
                representation = Representation::Augmented(table.clone(), more.clone());
            }
            let initial = *initial_values[task.index()].unwrap_or(&self.initial_value);
            LearnError::check_finite("initial value", initial)?;
            weights.watch.saw(initial);
            let learner = TaskLearner {
                dimension: representation.dimension(),
                representation,
                initial_value: if hierarchy.children(task).is_empty() { 0.0 } else { initial },
                step_size: *step_sizes[task.index()].unwrap_or(&self.step_size),
                exploration: *explorations[task.index()].unwrap_or(&self.exploration),
            };
            LearnError::check_not_negative("step size", learner.step_size)?;
            learner.exploration.check()?;
            let count = learner.dimension.saturating_mul(hierarchy.children(task).len().max(1));
            let inner_count = if hierarchy.task(task).has_own_aim() { count } else { 0 };
            total += count as f64 + inner_count as f64;
            LearnError::check_weights(total).map_err(|_| HierarchyError::TooLarge(name()))?;
            weights.outer.push(vec![0.0; count]);
            weights.inner.push(vec![0.0; inner_count]);
            learners.push(learner);
        }
        let Self { discount, all_states, .. } = *self;
        Ok(Agent { hierarchy: hierarchy.clone(), learners, discount, all_states, weights })
    }

    /// An agent that goes on from the [`Agent::weights`] of one with the same tasks and features.
    ///
    /// # Errors
    /// As [`Self::agent`], or if the weights do not fit.
    pub fn resume(&self, weights: Weights) -> Result<Agent<S, A>, LearnError> {
        let agent = self.agent()?;
        let shape = |weights: &Weights| {
            [&weights.outer, &weights.inner].map(|all| all.iter().map(Vec::len).collect::<Vec<_>>())
        };
        if shape(&weights) != shape(&agent.weights) {
            return Err(LearnError::OtherWeights);
        }
        Ok(Agent { weights, ..agent })
    }

    fn by_task<'a, T>(&self, named: &'a [(String, T)]) -> Result<Vec<Option<&'a T>>, LearnError> {
        let mut settings = vec![None; self.hierarchy.tasks().len()];
        for (name, setting) in named {
            for task in self.hierarchy.find_all(name)?.into_iter().map(TaskId::index) {
                settings[task] = Some(setting);
            }
        }
        Ok(settings)
    }
}
