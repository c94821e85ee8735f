//! The softmax actor-critic in lockstep.

use mdp_core::Seed;
use mdp_core::learn::lockstep::{
    At, Lanes, Learners, PackedMdp, StepSizes, Trainee, UpdateRule, check_resolution,
};
use mdp_core::learn::{GROUP, LearnError, position_at, softmax, td_error};
use mdp_core::simd::portable::Simd;

use super::{ActorCritic, Rates};

/// The [`UpdateRule`] of equations 10 to 16. [`ActorCritic::trainee`] builds its trainees.
///
/// Their values are the critic's, and their frozen policy is the actor's.
#[derive(Clone, Copy, Debug)]
pub struct SoftmaxRule;

impl UpdateRule for SoftmaxRule {
    #[inline(always)]
    fn step<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S> {
        let [discount, gain, _] = learners.parameters();
        let draw = learners.uniform();

        // Equation 14: act by the softmax of the preferences.
        let odds = learners.action_values(At::Here);
        let total = softmax(odds, gain);
        let actions = position_at(odds, draw * total);
        let outcome = learners.take(actions);

        // Equation 13, with the values of equation 10.
        let next_value = outcome.unless_ended(learners.state_value(At::Next));
        let error = td_error(learners.state_value(At::Here), outcome.reward, discount, next_value);

        // Equations 11 and 12 for the critic, and 15 and 16 for the actor.
        learners.learn_state_value(error);
        learners.learn_action_value(error);

        // Preferences that have overflowed make the total NaN, and so this too.
        error + total * 0.0
    }

    #[inline(always)]
    fn frozen_odds<S: Simd>(
        preferences: &mut [[Lanes<S>; GROUP]],
        [_, gain, _]: [Lanes<S>; 3],
    ) -> Lanes<S> {
        softmax(preferences, gain)
    }

    #[inline(always)]
    fn value<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S> {
        learners.state_value(At::Here)
    }
}

impl ActorCritic {
    /// A learner for a [`Batch`](mdp_core::learn::lockstep::Batch) on `model`, with all weights 0.
    ///
    /// # Errors
    /// On a setting out of range, or features that do not have a row for each state.
    pub fn trainee(
        &self,
        model: &PackedMdp,
        seed: Seed,
    ) -> Result<Trainee<SoftmaxRule>, LearnError> {
        self.check()?;
        let critic_rates = self.blocks.iter().map(|block| block.1.critic);
        check_resolution(critic_rates.fold(self.table_rates.critic, f64::max), self.discount)?;
        let is_allowed = (1e-30..=1e30).contains(&self.gain);
        LearnError::check("gain", "from 10⁻³⁰ to 10³⁰ in lockstep", self.gain, is_allowed)?;
        let step_sizes = |Rates { critic, actor }| StepSizes { state: critic, action: actor };
        let blocks = Vec::from_iter(self.blocks.iter().map(|(block, it)| (block, step_sizes(*it))));
        let parameters = [self.discount, self.gain, 0.0];
        Trainee::new(model, step_sizes(self.table_rates), &blocks, 0.0, parameters, seed)
    }
}
