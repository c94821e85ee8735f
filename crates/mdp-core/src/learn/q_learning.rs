//! Watkins' Q-learning on a finite model.

use super::exploration::Best;
use super::{DivergenceWatch, Episode, Episodic, Exploration, LearnError};
use crate::{ActionId, FeatureTable, FiniteMdp, Outcome, Policy, Rng, StateId};

/// The settings of Q-learning. Q(s, a) is the sum of a table's entry and any number of blocks of
/// features, each with its own step size and with separate weights for each action.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct QLearning {
    table_step: f64,
    blocks: Vec<(FeatureTable, f64)>,
    exploration: Exploration,
    discount: f64,
    initial_value: f64,
}

impl QLearning {
    /// A learner with a table alone.
    pub fn tabular(step_size: f64) -> Self {
        Self {
            table_step: step_size,
            blocks: Vec::new(),
            exploration: Exploration::EpsilonGreedy(0.1),
            discount: 1.0,
            initial_value: 0.0,
        }
    }

    /// A learner with `features` alone, which have a row for each state.
    pub fn linear(features: FeatureTable, step_size: f64) -> Self {
        Self::tabular(0.0).augment(features, step_size)
    }

    /// Adds a block of `features`, with a row for each state.
    pub fn augment(mut self, features: FeatureTable, step_size: f64) -> Self {
        self.blocks.push((features, step_size));
        self
    }

    /// Sets how actions are chosen. The default is ε-greedy with ε = 0.1.
    pub fn exploration(self, exploration: Exploration) -> Self {
        Self { exploration, ..self }
    }

    /// Sets the discount. The default is 1.
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Sets the value of every action before learning. The default is 0.
    pub fn initial_value(self, initial_value: f64) -> Self {
        Self { initial_value, ..self }
    }

    fn check(&self) -> Result<(), LearnError> {
        let mut step_sizes = self.blocks.iter().map(|block| block.1).chain([self.table_step]);
        step_sizes.try_for_each(|size| LearnError::check_not_negative("step size", size))?;
        LearnError::check_share("discount", self.discount)?;
        self.exploration.check()
    }

    /// An agent for `mdp` that has learned nothing.
    ///
    /// # Errors
    /// On a setting out of range, or features that do not have a row for each state.
    pub fn agent(&self, mdp: &FiniteMdp) -> Result<QAgent, LearnError> {
        self.check()?;
        let value = self.initial_value;
        if !value.is_finite() {
            return Err(LearnError::Setting { name: "initial value", allowed: "finite", value });
        }
        let mut weights = Vec::new();
        for (features, _) in &self.blocks {
            let (rows, states) = (features.state_count(), mdp.state_count());
            if rows != states {
                return Err(LearnError::FeatureRows { rows, states });
            }
            weights.push(vec![0.0; features.dimension() * mdp.action_count()]);
        }
        let mut watch = DivergenceWatch::default();
        watch.saw(value);
        let table = vec![value; mdp.choice_count()];
        Ok(QAgent { settings: self.clone(), layout: mdp.layout(), table, weights, watch, steps: 0 })
    }
}

/// A Q-learner and all that it has learned. [`QLearning`] builds it.
///
/// It learns through [`Episodic`].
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

impl Episodic for QAgent {
    fn watched_episode(
        &mut self,
        mdp: &FiniteMdp,
        start: StateId,
        limit: u32,
        rng: &mut Rng,
        on_reward: impl FnMut(f64),
    ) -> Result<Episode, LearnError> {
        self.check(mdp)?;
        if !mdp.contains(start) {
            return Err(LearnError::UnknownState(start));
        }
        if self.weights.is_empty() {
            self.run::<false>(mdp, start, limit, rng, on_reward)
        } else {
            self.run::<true>(mdp, start, limit, rng, on_reward)
        }
    }
}

impl QAgent {
    /// Changes how actions are chosen from now on, for a schedule.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn set_exploration(&mut self, exploration: Exploration) -> Result<(), LearnError> {
        exploration.check().map(|()| self.settings.exploration = exploration)
    }

    /// Q(s, a) for every choice, by [`Choice::index`](crate::Choice::index).
    ///
    /// # Errors
    /// As [`Episodic::episode`].
    pub fn action_values(&self, mdp: &FiniteMdp) -> Result<Vec<f64>, LearnError> {
        self.check(mdp)?;
        let (mut values, mut row) = (Vec::with_capacity(mdp.choice_count()), Vec::new());
        for state in mdp.states() {
            values.extend_from_slice(self.row::<true>(mdp, state, &mut row));
        }
        let is_sound = values.iter().all(|&value| self.watch.accepts(value));
        is_sound.then_some(values).ok_or(LearnError::Diverged { step: self.steps })
    }

    /// The best action value in every state, or 0 in a terminal one.
    ///
    /// # Errors
    /// As [`Episodic::episode`].
    pub fn values(&self, mdp: &FiniteMdp) -> Result<Vec<f64>, LearnError> {
        let values = self.action_values(mdp)?;
        let rows = mdp.states().map(|state| &values[mdp.choice_range(state)]);
        Ok(rows.map(|row| if row.is_empty() { 0.0 } else { Best::of(row).value }).collect())
    }

    /// The greedy policy as it stands, which picks evenly among actions that tie.
    ///
    /// # Errors
    /// As [`Episodic::episode`].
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
        mdp: &FiniteMdp,
        mut state: StateId,
        limit: u32,
        rng: &mut Rng,
        mut on_reward: impl FnMut(f64),
    ) -> Result<Episode, LearnError> {
        let QLearning { table_step, exploration, discount, .. } = self.settings;
        let mut episode = Episode { steps: 0, reward: 0.0, finished: mdp.is_terminal(state) };
        let (mut buffer, mut choices) = (Vec::new(), mdp.choice_range(state));
        let mut best = Best::of(self.row::<FEATURES>(mdp, state, &mut buffer));
        while !episode.finished && episode.steps < limit {
            let row = if FEATURES { &buffer[..] } else { &self.table[choices.clone()] };
            let position = exploration.choose_below(best, row, rng);
            let value = row[position];
            let choice = mdp.choice(choices.start + position);
            let Outcome { next, reward, .. } = choice.sample(rng);
            episode.steps += 1;
            episode.reward += reward;
            on_reward(reward);
            choices = mdp.choice_range(next);
            episode.finished = choices.is_empty();

            // Q(s, a) ← Q(s, a) + α (r + γ max Q(s′, ·) − Q(s, a)).
            best = Best::of(self.row::<FEATURES>(mdp, next, &mut buffer));
            let error = reward + if episode.finished { 0.0 } else { discount * best.value } - value;
            self.watch.saw(reward);
            if !self.watch.accepts(error) {
                return Err(LearnError::Diverged { step: self.steps + u64::from(episode.steps) });
            }
            self.table[choice.index] += table_step * error;
            if FEATURES {
                self.update_weights(mdp, state, choice.action, error);
            }
            if FEATURES || next == state {
                best = Best::of(self.row::<FEATURES>(mdp, next, &mut buffer));
            }
            state = next;
        }
        self.steps += u64::from(episode.steps);
        Ok(episode)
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
                for (value, action) in buffer.iter_mut().zip(offered) {
                    *value += size * weights[action.index()];
                }
            });
        }
        buffer
    }

    #[inline(always)]
    fn update_weights(&mut self, mdp: &FiniteMdp, state: StateId, action: ActionId, error: f64) {
        for ((features, step_size), weights) in self.settings.blocks.iter().zip(&mut self.weights) {
            features.row(state).for_each(|feature, size| {
                weights[feature * mdp.action_count() + action.index()] += step_size * error * size;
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
        fits.then_some(()).ok_or(LearnError::OtherModel)
    }
}
