//! One learner for many goals, in lockstep: equation 21.
//!
//! While the goal g stays the same, the four terms act as two. SS and SF sum to one table, and FS and
//! FF to one weight for each fragment. Each sum learns at its own term's rate plus Σⱼ πⱼ(g)² times the
//! shared term's. So a plain trainee learns the goal, and its changes are shared out afterwards.

use std::collections::BTreeMap;

use mdp_core::learn::LearnError;
use mdp_core::learn::lockstep::{PackedMdp, Trainee};
use mdp_core::{FeatureTable, Seed, StateId};

use super::{ActorCritic, GoalRates, Rates, SoftmaxRule};

/// The critic's and the actor's table, and their weights for the fragments of the state.
type Weights = [Vec<f32>; 4];

/// What a [`GoalAgent`](super::GoalAgent) is to an [`Agent`](super::Agent), this is to a [`Trainee`].
/// [`ActorCritic::goal_trainee`] builds it.
#[derive(Clone, Debug)]
pub struct GoalTrainee {
    fragments: FeatureTable,
    /// For each of the four [`Weights`], the rate of the goal's own term and of the shared one.
    rates: [(f64, f64); 4],
    /// It holds what any other blocks have learned.
    trainee: Trainee<SoftmaxRule>,
    /// The weights before any learning.
    blank: Weights,
    /// SS and FS, for each goal that has been pursued.
    own: BTreeMap<StateId, Weights>,
    /// SF and FF, for each fragment of the goal.
    shared: Vec<Weights>,
}

impl ActorCritic {
    /// As [`Self::goal_agent`], for a [`Batch`](mdp_core::learn::lockstep::Batch) on a `model` that
    /// names no goal.
    ///
    /// # Errors
    /// As [`Self::trainee`].
    pub fn goal_trainee(
        &self,
        model: &PackedMdp,
        fragments: FeatureTable,
        rates: GoalRates,
    ) -> Result<GoalTrainee, LearnError> {
        rates.check()?;
        let GoalRates { fragment_by_goal, state_by_fragment, fragment_by_fragment } = rates;
        let settings = self.clone().augment(fragments.clone(), fragment_by_goal);
        let mut trainee = settings.trainee(model, Seed::new(0))?;
        let blank = weights_of(&mut trainee);
        let pair =
            |own: Rates, shared: Rates| [(own.critic, shared.critic), (own.actor, shared.actor)];
        let [critic_table, actor_table] = pair(self.table_rates, state_by_fragment);
        let [critic_fragments, actor_fragments] = pair(fragment_by_goal, fragment_by_fragment);
        Ok(GoalTrainee {
            shared: vec![blank.each_ref().map(|part| vec![0.0; part.len()]); fragments.dimension()],
            rates: [critic_table, critic_fragments, actor_table, actor_fragments],
            own: BTreeMap::new(),
            fragments,
            trainee,
            blank,
        })
    }
}

impl GoalTrainee {
    /// The trainee that learns `goal`, whose entry pays `reward`. Give it back to [`Self::absorb`]
    /// before you pursue the next.
    ///
    /// # Errors
    /// As [`Trainee::goal`].
    pub fn pursue(
        &self,
        goal: StateId,
        reward: f64,
        seed: Seed,
    ) -> Result<Trainee<SoftmaxRule>, LearnError> {
        let mut trainee = self.trainee.clone().seed(seed).goal(goal, reward)?;
        let (sums, rates) = (self.sums(goal), self.summed_rates(goal));
        for (((weights, step_size), sums), rate) in parts(&mut trainee).zip(sums).zip(rates) {
            weights.copy_from_slice(&sums);
            *step_size = rate as f32;
        }
        Ok(trainee)
    }

    /// Keeps what `trainee` has learned since [`Self::pursue`] lent it for `goal`.
    ///
    /// # Errors
    /// If the model has no such state, or the trainee has other weights than one that was lent.
    pub fn absorb(
        &mut self,
        goal: StateId,
        mut trainee: Trainee<SoftmaxRule>,
    ) -> Result<(), LearnError> {
        if goal.index() >= self.fragments.state_count() {
            return Err(LearnError::UnknownState(goal));
        }
        let mut changes = weights_of(&mut trainee);
        if changes.iter().map(Vec::len).ne(self.blank.iter().map(Vec::len)) {
            return Err(LearnError::OtherWeights);
        }
        for (change, before) in changes.iter_mut().flatten().zip(self.sums(goal).iter().flatten()) {
            // A place without an action stays at −∞.
            *change = if before.is_finite() { *change - before } else { 0.0 };
        }

        let summed_rates = self.summed_rates(goal);
        let own = self.own.entry(goal).or_insert_with(|| self.blank.clone());
        for (index, (own_rate, shared_rate)) in self.rates.into_iter().enumerate() {
            let (change, rate) = (&changes[index], summed_rates[index]);
            if rate > 0.0 {
                add_scaled(&mut own[index], own_rate / rate, change);
                self.fragments.row(goal).for_each(|fragment, share| {
                    add_scaled(
                        &mut self.shared[fragment][index],
                        share * shared_rate / rate,
                        change,
                    );
                });
            }
        }
        self.trainee = trainee;
        Ok(())
    }

    /// The goal's own terms plus the shared ones, weighed by its memberships πⱼ(g).
    fn sums(&self, goal: StateId) -> Weights {
        let mut sums = self.own.get(&goal).unwrap_or(&self.blank).clone();
        self.fragments.row(goal).for_each(|fragment, share| {
            for (sum, shared) in sums.iter_mut().zip(&self.shared[fragment]) {
                add_scaled(sum, share, shared);
            }
        });
        sums
    }

    fn summed_rates(&self, goal: StateId) -> [f64; 4] {
        let mut square = 0.0;
        self.fragments.row(goal).for_each(|_, share| square += share * share);
        self.rates.map(|(own, shared)| own + square * shared)
    }
}

/// The parts of a trainee that hold the four [`Weights`]. The fragments are its last block.
fn parts(trainee: &mut Trainee<SoftmaxRule>) -> impl Iterator<Item = (&mut [f32], &mut f32)> {
    trainee
        .parts_mut()
        .into_iter()
        .flat_map(|mut parts| [parts.next(), parts.next_back()].into_iter().flatten())
}

fn weights_of(trainee: &mut Trainee<SoftmaxRule>) -> Weights {
    let mut weights = Weights::default();
    for (weights, (part, _)) in weights.iter_mut().zip(parts(trainee)) {
        *weights = part.to_vec();
    }
    weights
}

fn add_scaled(sums: &mut [f32], scale: f64, terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += scale as f32 * term;
    }
}
