//! One learner of a batch, with all that it has learned.

use std::marker::PhantomData;
use std::sync::Arc;

use rand::RngExt;

use super::PackedMdp;
use super::features::{PackedFeatures, SparseBlock};
use super::model::check_reward;
use crate::learn::LearnError;
use crate::{ActionId, FeatureTable, Rng, Seed, StateId};

/// The step sizes of a table or of a block of features.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepSizes {
    /// For the value of a state: an actor-critic's critic.
    pub state: f64,
    /// For the value of an action: a Q-value, or an actor's preference.
    pub action: f64,
}

/// A function that is the sum of a table and of blocks of features.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Head {
    pub(super) table: Part,
    pub(super) blocks: Vec<Part>,
}

/// The table of a [`Head`], or one of its blocks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    pub(super) weights: Vec<f32>,
    pub(super) step_size: f32,
}

impl Part {
    fn new(weights: Vec<f32>, step_size: f64) -> Self {
        Self { weights, step_size: step_size as f32 }
    }
}

/// Refuses a `step_size` that is too small for `f32` at this `discount`. Values stop moving once a step
/// is lost in rounding, which leaves them short by up to 2⁻²⁴ / (α (1 − γ)) of their size.
///
/// # Errors
/// If that is over 1%. A step size of 0, and a discount of 1, pass.
pub fn check_resolution(step_size: f64, discount: f64) -> Result<(), LearnError> {
    let pace = step_size * (1.0 - discount);
    let allowed =
        "at least 6e-6 in lockstep, whose `f32` would lose smaller steps; use a lone agent";
    LearnError::check("step size times 1 − discount", allowed, pace, pace == 0.0 || pace >= 6e-6)
}

/// A learner that follows the [`UpdateRule`](super::UpdateRule) `R` in a [`Batch`](super::Batch).
/// Settings build it, as [`QLearning::trainee`](crate::learn::QLearning::trainee) does.
///
/// Clones share their features, so a clone with another seed or goal is cheap.
#[derive(Clone, Debug)]
pub struct Trainee<R> {
    /// The values of states. A block's weights are by feature.
    pub(super) states: Head,
    /// The values of actions. A block's weights are by feature, and then by action.
    pub(super) actions: Head,
    pub(super) features: Arc<PackedFeatures>,
    pub(super) parameters: [f32; 3],
    pub(super) goal: Option<(StateId, f32)>,
    pub(super) generator: [u32; 4],
    /// Draws the start of each episode.
    pub(super) rng: Rng,
    pub(super) steps: u64,
    /// The size of the largest reward or initial value, by which divergence is judged.
    pub(super) scale: f64,
    pub(super) has_diverged: bool,
    action_count: usize,
    layout: u64,
    rule: PhantomData<R>,
}

impl<R> Trainee<R> {
    /// A trainee whose actions all have the `initial_value`, and whose other weights are 0. Its rule
    /// says what the `parameters` mean.
    ///
    /// # Errors
    /// If a block does not have a row for each state, or is too large or too small for `f32`.
    pub fn new(
        model: &PackedMdp,
        table: StepSizes,
        blocks: &[(&FeatureTable, StepSizes)],
        initial_value: f64,
        parameters: [f64; 3],
        seed: Seed,
    ) -> Result<Self, LearnError> {
        let features = PackedFeatures::new(model, &Vec::from_iter(blocks.iter().map(|it| it.0)))?;
        let size = initial_value.abs();
        LearnError::check("initial value", "at most 10²⁰ in size in lockstep", size, size <= 1e20)?;
        let first_value = |action: &Option<ActionId>| match action {
            Some(_) => initial_value as f32,
            None => f32::NEG_INFINITY,
        };
        let first_values = model.actions.as_flattened().iter().map(first_value).collect();
        let zeros = vec![0.0; model.rows.len()];
        let mut states = Head { table: Part::new(zeros, table.state), blocks: Vec::new() };
        let mut actions = Head { table: Part::new(first_values, table.action), blocks: Vec::new() };
        let action_count = model.mdp.action_count();
        let dimension: f64 = blocks.iter().map(|(block, _)| block.dimension() as f64).sum();
        LearnError::check_weights(dimension * (action_count + 1) as f64)?;
        for (block, step_sizes) in blocks {
            let count = block.dimension() * action_count;
            states.blocks.push(Part::new(vec![0.0; block.dimension()], step_sizes.state));
            actions.blocks.push(Part::new(vec![0.0; count], step_sizes.action));
        }
        let trainee = Self {
            states,
            actions,
            features: Arc::new(features),
            parameters: parameters.map(|parameter| parameter as f32),
            goal: None,
            generator: [0; 4],
            rng: seed.rng(),
            steps: 0,
            scale: model.reward_scale.max(size),
            has_diverged: false,
            action_count,
            layout: model.mdp.layout(),
            rule: PhantomData,
        };
        Ok(trainee.seed(seed))
    }

    /// Replaces the blocks of features by those of `other`, with their weights and step sizes. The two
    /// then share one copy of the features, which saves time and cache where settings differ.
    ///
    /// # Errors
    /// If `other` was built for another model.
    pub fn with_features_of(mut self, other: &Self) -> Result<Self, LearnError> {
        if self.layout != other.layout {
            return Err(LearnError::OtherModel);
        }
        self.states.blocks.clone_from(&other.states.blocks);
        self.actions.blocks.clone_from(&other.actions.blocks);
        self.features = Arc::clone(&other.features);
        Ok(self)
    }

    /// Draws all that follows from `seed`.
    #[must_use]
    pub fn seed(mut self, seed: Seed) -> Self {
        self.rng = seed.rng();
        self.generator = self.rng.random();
        self
    }

    /// Makes `state` terminal for this trainee alone. Entering it pays `reward`, in place of what the
    /// model pays. So one model serves the tasks of all its goals.
    ///
    /// # Errors
    /// If the model has no such state, or the reward is out of [`PackedMdp::new`]'s range.
    pub fn goal(mut self, state: StateId, reward: f64) -> Result<Self, LearnError> {
        if state.index() >= self.states.table.weights.len() {
            return Err(LearnError::UnknownState(state));
        }
        self.scale = self.scale.max(reward.abs());
        check_reward(if reward.is_nan() { reward } else { self.scale })?;
        self.goal = Some((state, reward as f32));
        Ok(self)
    }

    /// For the values of states and for those of actions: the weights and the step size of the table,
    /// and then of each block.
    ///
    /// Trainees with the same model and features lay their weights out alike. A place in a table that
    /// has no action holds −∞.
    pub fn parts_mut(&mut self) -> [impl DoubleEndedIterator<Item = (&mut [f32], &mut f32)>; 2] {
        [&mut self.states, &mut self.actions].map(|Head { table, blocks }| {
            let parts = std::iter::once(table).chain(blocks);
            parts.map(|Part { weights, step_size }| (weights.as_mut_slice(), step_size))
        })
    }

    /// Whether an episode is over in `state`.
    pub(super) fn ends_in(&self, model: &PackedMdp, state: StateId) -> bool {
        model.mdp.is_terminal(state) || self.goal.is_some_and(|(goal, _)| goal == state)
    }

    /// The start of the next episode. If the model lists no starts, a draw that hits the goal is repeated,
    /// unless no other state has an action.
    pub(super) fn draw_start(&mut self, model: &PackedMdp) -> StateId {
        let mdp = model.mdp;
        loop {
            let start = mdp.sample_start(&mut self.rng);
            let is_only_one = || mdp.choice_range(start).len() == mdp.choice_count();
            if !self.ends_in(model, start) || !mdp.starts().is_empty() || is_only_one() {
                return start;
            }
        }
    }

    pub(super) fn check(&self, model: &PackedMdp) -> Result<(), LearnError> {
        if self.layout != model.mdp.layout() {
            return Err(LearnError::OtherModel);
        }
        if self.has_diverged {
            return Err(LearnError::Diverged { step: self.steps });
        }
        Ok(())
    }

    /// What the sparse blocks add to the value of `state`.
    pub(super) fn sparse_state_value(&self, state: StateId) -> f32 {
        let mut sum = 0.0;
        for SparseBlock { block, table } in &self.features.sparse_blocks {
            let weights = &self.states.blocks[*block].weights;
            table.row(state).for_each(|feature, value| sum += value as f32 * weights[feature]);
        }
        sum
    }

    /// Calls `add` with each term that the sparse blocks add to the value of an action of `state`,
    /// after the action's position in its row.
    pub(super) fn sparse_action_values(
        &self,
        model: &PackedMdp,
        state: StateId,
        mut add: impl FnMut(usize, f32),
    ) {
        for SparseBlock { block, table } in &self.features.sparse_blocks {
            table.row(state).for_each(|feature, value| {
                let weights = &self.actions.blocks[*block].weights[feature * self.action_count..];
                for (position, &action) in model.mdp.actions(state).iter().enumerate() {
                    add(model.position(position, action), value as f32 * weights[action.index()]);
                }
            });
        }
    }

    /// Adds the terms of [`Self::sparse_action_values`], in the same order, to the `values` of
    /// consecutive actions from the `first` on.
    pub(super) fn add_sparse_to_range(&self, state: StateId, first: usize, values: &mut [f32]) {
        for SparseBlock { block, table } in &self.features.sparse_blocks {
            table.row(state).for_each(|feature, value| {
                let weights = &self.actions.blocks[*block].weights;
                let weights = &weights[feature * self.action_count + first..];
                values
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(sum, weight)| *sum += value as f32 * weight);
            });
        }
    }

    /// Moves the sparse blocks' weights for `state` by `error`: those of the `action`, or of the
    /// state itself without one.
    pub(super) fn learn_sparse(&mut self, state: StateId, action: Option<ActionId>, error: f32) {
        let (head, stride, offset) = match action {
            Some(action) => (&mut self.actions, self.action_count, action.index()),
            None => (&mut self.states, 1, 0),
        };
        for SparseBlock { block, table } in &self.features.sparse_blocks {
            let Part { weights, step_size } = &mut head.blocks[*block];
            table.row(state).for_each(|feature, value| {
                weights[feature * stride + offset] += *step_size * value as f32 * error;
            });
        }
    }
}
