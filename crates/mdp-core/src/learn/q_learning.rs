//! Watkins' Q-learning: its update rule, its settings, and its fast form for a finite model.

use super::exploration::Best;
use super::{DivergenceWatch, Exploration, LearnError, Learner, Rollout, gradient_step, td_error};
use crate::{ActionId, FeatureTable, FiniteMdp, Outcome, Policy, Rng, Simulated, StateId};

/// Watkins' error, δ = r + γ max Q(s′, ·) − Q(s, a). A terminal s′ is worth 0.
#[inline(always)]
pub(super) fn q_error(
    value: f64,
    reward: f64,
    discount: f64,
    best_next: f64,
    terminal: bool,
) -> f64 {
    td_error(value, reward, discount, if terminal { 0.0 } else { best_next })
}

/// Adds one feature's term φ(s) wₐ to the value of each of the `offered` actions.
#[inline(always)]
pub(super) fn add_feature(values: &mut [f64], offered: &[ActionId], feature: f64, weights: &[f64]) {
    for (value, action) in values.iter_mut().zip(offered) {
        *value += feature * weights[action.index()];
    }
}

/// The settings of Q-learning. Q(s, a) is the sum of a table's entry and any number of blocks of
/// features, each with its own step size and with separate weights for each action.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct QLearning<F = FeatureTable> {
    pub(super) table_step: f64,
    pub(super) blocks: Vec<(F, f64)>,
    pub(super) exploration: Exploration,
    pub(super) discount: f64,
    pub(super) initial_value: f64,
}

impl<F> QLearning<F> {
    fn new(table_step: f64) -> Self {
        Self {
            table_step,
            blocks: Vec::new(),
            exploration: Exploration::EpsilonGreedy(0.1),
            discount: 1.0,
            initial_value: 0.0,
        }
    }

    /// A learner with `features` alone.
    pub fn linear(features: F, step_size: f64) -> Self {
        Self::new(0.0).augment(features, step_size)
    }

    /// Adds a block of `features`. To mix kinds of features, make each a `Box<dyn Features<_>>`.
    #[must_use]
    pub fn augment(mut self, features: F, step_size: f64) -> Self {
        self.blocks.push((features, step_size));
        self
    }

    /// Sets how actions are chosen. The default is ε-greedy with ε = 0.1.
    #[must_use]
    pub fn exploration(self, exploration: Exploration) -> Self {
        Self { exploration, ..self }
    }

    /// Sets the discount. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets the value of every action before learning. The default is 0.
    #[must_use]
    pub fn initial_value(self, initial_value: f64) -> Self {
        Self { initial_value, ..self }
    }

    pub(super) fn check(&self) -> Result<(), LearnError> {
        let mut step_sizes = self.blocks.iter().map(|block| block.1).chain([self.table_step]);
        step_sizes.try_for_each(|size| LearnError::check_not_negative("step size", size))?;
        LearnError::check_share("discount", self.discount)?;
        LearnError::check_finite("initial value", self.initial_value)?;
        self.exploration.check()
    }
}

impl QLearning {
    /// A learner with a table alone, for a finite model.
    pub fn tabular(step_size: f64) -> Self {
        Self::new(step_size)
    }

    /// An agent for `mdp` that has learned nothing.
    ///
    /// # Errors
    /// On a setting out of range, over 10⁹ weights, or features that do not have a row for each state.
    pub fn agent(&self, mdp: &FiniteMdp) -> Result<QAgent, LearnError> {
        self.check()?;
        let value = self.initial_value;
        let dimension: f64 = self.blocks.iter().map(|(block, _)| block.dimension() as f64).sum();
        LearnError::check_weights(dimension * mdp.action_count() as f64)?;
        let mut weights = Vec::new();
        for (features, _) in &self.blocks {
            LearnError::check_rows(features, mdp)?;
            weights.push(vec![0.0; features.dimension() * mdp.action_count()]);
        }
        let mut watch = DivergenceWatch::default();
        watch.saw(value);
        let table = vec![value; mdp.choice_count()];
        Ok(QAgent { settings: self.clone(), layout: mdp.layout(), table, weights, watch, steps: 0 })
    }
}

/// A Q-learner for one finite model, and all that it has learned. [`QLearning::agent`] builds it.
///
/// It is a [`Learner`], so [`Episodic`](super::Episodic) trains it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct QAgent {
    settings: QLearning,
    layout: u64,
    /// By choice.
    table: Vec<f64>,
    /// For each block: by feature, then by action.
    weights: Vec<Vec<f64>>,
    watch: DivergenceWatch,
    steps: u64,
}

impl Learner<Simulated<'_, FiniteMdp>> for QAgent {
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let mdp = rollout.environment().simulator();
        self.check(mdp)?;
        if !mdp.contains(*rollout.state()) {
            return Err(LearnError::UnknownState(*rollout.state()));
        }
        if self.weights.is_empty() {
            self.run::<false>(rollout, rng)
        } else {
            self.run::<true>(rollout, rng)
        }
    }
}

impl QAgent {
    /// Changes how actions are chosen from now on, for a schedule.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn set_exploration(&mut self, exploration: Exploration) -> Result<(), LearnError> {
        exploration.check()?;
        self.settings.exploration = exploration;
        Ok(())
    }

    /// Q(s, a) for every choice, by [`Choice::index`](crate::Choice::index).
    ///
    /// # Errors
    /// If learning has diverged, or the agent was built for another model.
    pub fn action_values(&self, mdp: &FiniteMdp) -> Result<Vec<f64>, LearnError> {
        self.check(mdp)?;
        let (mut values, mut row) = (Vec::with_capacity(mdp.choice_count()), Vec::new());
        for state in mdp.states() {
            values.extend_from_slice(self.row::<true>(mdp, state, &mut row));
        }
        let is_sound = values.iter().all(|&value| self.watch.accepts(value));
        if is_sound { Ok(values) } else { Err(LearnError::Diverged { step: self.steps }) }
    }

    /// The best action value in every state, or 0 in a terminal one.
    ///
    /// # Errors
    /// If learning has diverged, or the agent was built for another model.
    pub fn values(&self, mdp: &FiniteMdp) -> Result<Vec<f64>, LearnError> {
        let values = self.action_values(mdp)?;
        let rows = mdp.states().map(|state| &values[mdp.choice_range(state)]);
        Ok(rows.map(|row| if row.is_empty() { 0.0 } else { Best::of(row).value }).collect())
    }

    /// The greedy policy as it stands, which picks evenly among actions that tie.
    ///
    /// # Errors
    /// If learning has diverged, or the agent was built for another model.
    pub fn policy<'a>(&self, mdp: &'a FiniteMdp) -> Result<Policy<'a>, LearnError> {
        let mut values = self.action_values(mdp)?;
        for state in mdp.states() {
            let row = &mut values[mdp.choice_range(state)];
            let best = Best::of(row).value;
            let share = 1.0 / row.iter().filter(|&&value| value == best).count() as f64;
            row.iter_mut().for_each(|value| *value = if *value == best { share } else { 0.0 });
        }
        Policy::new(mdp, values).map_err(|_| LearnError::Diverged { step: self.steps })
    }

    fn run<const FEATURES: bool>(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let QLearning { table_step, exploration, discount, .. } = self.settings;
        let mdp = rollout.environment().simulator();
        let mut state = *rollout.state();
        let mut buffer = Vec::new();
        let mut choices = mdp.choice_range(state);
        let mut best = Best::of(self.row::<FEATURES>(mdp, state, &mut buffer));
        while rollout.is_running() {
            let row = if FEATURES { &buffer[..] } else { &self.table[choices.clone()] };
            let position = exploration.choose_below(best, row, rng);
            let value = row[position];
            let choice = mdp.choice(choices.start + position);
            let Outcome { next, reward, .. } = rollout.take(choice, rng);
            choices = mdp.choice_range(next);
            self.steps += 1;

            best = Best::of(self.row::<FEATURES>(mdp, next, &mut buffer));
            let error = q_error(value, reward, discount, best.value, choices.is_empty());
            self.watch.saw(reward);
            if !self.watch.accepts(error) {
                return Err(LearnError::Diverged { step: self.steps });
            }
            self.table[choice.index] += gradient_step(table_step, 1.0, error);
            if FEATURES {
                self.update_weights(mdp, state, choice.action, error);
            }
            // The update may have changed the values of the next state.
            if FEATURES || next == state {
                best = Best::of(self.row::<FEATURES>(mdp, next, &mut buffer));
            }
            state = next;
        }
        Ok(())
    }

    /// The values of the actions of `state`. With `FEATURES`, they are left in `buffer`.
    #[inline(always)]
    fn row<'a, const FEATURES: bool>(
        &'a self,
        mdp: &FiniteMdp,
        state: StateId,
        buffer: &'a mut Vec<f64>,
    ) -> &'a [f64] {
        let own = &self.table[mdp.choice_range(state)];
        if !FEATURES {
            return own;
        }
        buffer.clear();
        buffer.extend_from_slice(own);
        let (offered, actions) = (mdp.actions(state), mdp.action_count());
        for ((features, _), weights) in self.settings.blocks.iter().zip(&self.weights) {
            features.row(state).for_each(|feature, size| {
                let weights = &weights[feature * actions..][..actions];
                add_feature(buffer, offered, size, weights);
            });
        }
        buffer
    }

    #[inline(always)]
    fn update_weights(&mut self, mdp: &FiniteMdp, state: StateId, action: ActionId, error: f64) {
        for ((features, step_size), weights) in self.settings.blocks.iter().zip(&mut self.weights) {
            let unit_step = gradient_step(*step_size, 1.0, error);
            features.row(state).for_each(|feature, size| {
                weights[feature * mdp.action_count() + action.index()] += unit_step * size;
            });
        }
    }

    fn check(&self, mdp: &FiniteMdp) -> Result<(), LearnError> {
        // A decoded agent has not been checked yet.
        self.settings.check()?;
        let blocks = &self.settings.blocks;
        let fits = self.layout == mdp.layout()
            && self.table.len() == mdp.choice_count()
            && blocks.len() == self.weights.len()
            && blocks.iter().zip(&self.weights).all(|((features, _), weights)| {
                features.state_count() == mdp.state_count()
                    && features.dimension().checked_mul(mdp.action_count()) == Some(weights.len())
            });
        if fits { Ok(()) } else { Err(LearnError::OtherModel) }
    }
}
