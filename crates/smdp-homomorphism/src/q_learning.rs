//! Q-learning from draws of a model, with a table over its states or over the blocks of a quotient.

use mdp_core::learn::{LearnError, gradient_step, td_error};
use mdp_core::rand::RngExt;
use mdp_core::{Choice, FiniteMdp, Outcome, Rng, StateId};

use crate::Quotient;

/// Looking up the image of a choice and the block of a next state.
const MAPPING_OPERATIONS: u64 = 2;

/// The settings of Q-learning on choices that are drawn uniformly, so that exploration plays no part.
///
/// It suits an [option MDP](crate::SolvedTask::option_mdp), whose chance of ending stands for the
/// discount of a long call. That chance weighs the next value, as in equation 7, and only the next
/// state is drawn. So a call that always ends alike teaches without noise.
///
/// ```
/// use mdp_core::Seed;
/// use mdp_domains::maze::{Dynamics, Maze};
/// use smdp_homomorphism::{Minimizer, SampledQ};
///
/// let mdp = "..G..".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
/// let quotient = Minimizer::new().minimize(&mdp)?;
/// let mut agent = SampledQ::new(0.5, 1e9).agent_through(&mdp, &quotient)?;
/// agent.learn(200, &mut Seed::new(0).rng());
/// assert!((agent.values()?[4] + 1.5).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampledQ {
    discount: f64,
    half_life: f64,
}

/// A Q-table that starts at 0, and the work that has gone into it. [`SampledQ`] builds it.
#[derive(Clone, Debug)]
pub struct SampledQAgent<'a> {
    settings: SampledQ,
    mdp: &'a FiniteMdp,
    quotient: Option<&'a Quotient>,
    /// For each choice of the model, its place in the table.
    entries: Vec<usize>,
    table: Vec<f64>,
    visits: Vec<f64>,
    updates: u64,
    operations: u64,
}

impl SampledQ {
    /// Learns at `discount`. After n updates of a Q-value its step size is h / (h + n), where h is
    /// the `half_life`.
    pub fn new(discount: f64, half_life: f64) -> Self {
        Self { discount, half_life }
    }

    /// An agent with a Q-value for each choice of `mdp`.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn agent<'a>(&self, mdp: &'a FiniteMdp) -> Result<SampledQAgent<'a>, LearnError> {
        self.with_entries(mdp, None, (0..mdp.choice_count()).collect())
    }

    /// An agent that draws from `mdp` too, but keeps Q(f(s), gₛ(a)) of its `quotient`: equation 8.
    ///
    /// # Errors
    /// On a setting out of range, or a quotient of another model.
    pub fn agent_through<'a>(
        &self,
        mdp: &'a FiniteMdp,
        quotient: &'a Quotient,
    ) -> Result<SampledQAgent<'a>, LearnError> {
        if !quotient.mapping().is_for(mdp) {
            return Err(LearnError::OtherModel);
        }
        let mut entries = Vec::with_capacity(mdp.choice_count());
        for state in mdp.states() {
            for (_, image) in quotient.mapping().images(state) {
                let choice = quotient.mdp().find_choice(quotient.block_of(state), image);
                entries.push(choice.ok_or(LearnError::OtherModel)?.index);
            }
        }
        self.with_entries(mdp, Some(quotient), entries)
    }

    fn with_entries<'a>(
        &self,
        mdp: &'a FiniteMdp,
        quotient: Option<&'a Quotient>,
        entries: Vec<usize>,
    ) -> Result<SampledQAgent<'a>, LearnError> {
        LearnError::check_share("discount", self.discount)?;
        LearnError::check_positive("half-life", self.half_life)?;
        let table = vec![0.0; quotient.map_or(mdp, Quotient::mdp).choice_count()];
        let visits = table.clone();
        let settings = *self;
        Ok(SampledQAgent {
            settings,
            mdp,
            quotient,
            entries,
            table,
            visits,
            updates: 0,
            operations: 0,
        })
    }
}

impl SampledQAgent<'_> {
    /// Makes this many `updates`: Q(s, o) moves towards R(s, o) + γ m max Q(s′, ·), where m is the
    /// chance of going on. That is equation 7, with one draw of s′ in place of its sum.
    pub fn learn(&mut self, updates: u64, rng: &mut Rng) {
        if self.entries.is_empty() {
            return;
        }
        let SampledQ { discount, half_life } = self.settings;
        let overhead = 1 + if self.quotient.is_some() { MAPPING_OPERATIONS } else { 0 };
        for _ in 0..updates {
            let choice = self.mdp.choice(rng.random_range(0..self.entries.len()));
            let mut later = 0.0;
            if let Some((next, mass)) = self.draw_next(choice, rng) {
                later = mass * self.value(next);
                self.operations += self.row(next).len() as u64;
            }
            let entry = self.entries[choice.index];
            let error = td_error(self.table[entry], choice.expected_reward(), discount, later);
            let step_size = half_life / (half_life + self.visits[entry]);
            self.table[entry] += gradient_step(step_size, 1.0, error);
            self.visits[entry] += 1.0;
            self.operations += overhead;
            self.updates += 1;
        }
    }

    /// The best Q-value in every state of the model, or 0 in a terminal one.
    ///
    /// # Errors
    /// If the values have overflowed.
    pub fn values(&self) -> Result<Vec<f64>, LearnError> {
        if !self.table.iter().all(|value| value.is_finite()) {
            return Err(LearnError::Diverged { step: self.updates });
        }
        Ok(self.mdp.states().map(|state| self.value(state)).collect())
    }

    /// The updates so far.
    pub fn updates(&self) -> u64 {
        self.updates
    }

    /// The work so far. An update counts one for its draw, one for each Q-value of the next state, and
    /// through a quotient two more for the mapping.
    pub fn operations(&self) -> u64 {
        self.operations
    }

    /// One of the next states that are not terminal, and the chance of all those together.
    fn draw_next(&self, choice: Choice, rng: &mut Rng) -> Option<(StateId, f64)> {
        let going_on = || choice.outcomes().filter(|it| !self.mdp.is_terminal(it.next));
        let mass: f64 = going_on().map(|outcome| outcome.probability).sum();
        let mut left = mass * rng.random::<f64>();
        let mut drawn = None;
        for Outcome { next, probability, .. } in going_on() {
            drawn = Some((next, mass));
            left -= probability;
            if left < 0.0 {
                break;
            }
        }
        drawn
    }

    fn row(&self, state: StateId) -> &[f64] {
        &self.table[match self.quotient {
            Some(quotient) => quotient.mdp().choice_range(quotient.block_of(state)),
            None => self.mdp.choice_range(state),
        }]
    }

    fn value(&self, state: StateId) -> f64 {
        self.row(state).iter().copied().reduce(f64::max).unwrap_or(0.0)
    }
}
