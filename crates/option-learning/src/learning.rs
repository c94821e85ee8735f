//! The two updates of Sutton, Precup and Singh (1999), and the episodes that make them.

use mdp_core::learn::{LearnError, Learner, Rollout, gradient_step, td_error};
use mdp_core::{Choice, FiniteMdp, Outcome, Rng, Simulated, StateId};

use crate::{Call, OptionAgent, Update};

impl Learner<Simulated<'_, FiniteMdp>> for OptionAgent<'_> {
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let mdp = rollout.environment().simulator();
        if mdp.layout() != self.mdp.layout() {
            return Err(LearnError::OtherModel);
        }
        if !mdp.contains(*rollout.state()) {
            return Err(LearnError::UnknownState(*rollout.state()));
        }
        while rollout.is_running() {
            self.learn_call(rollout, rng)?;
        }
        Ok(())
    }
}

impl OptionAgent<'_> {
    /// Chooses an action or an option, and follows it until it ends or the time is up.
    #[inline]
    fn learn_call(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let mdp = rollout.environment().simulator();
        let start = *rollout.state();
        let position = self.settings.exploration.choose(self.q_values(start), rng);
        let Call { option, mut action } = self.call(start, position);
        let mut state = start;
        let (mut reward, mut discount) = (0.0, 1.0);
        loop {
            let choice = mdp.find_choice(state, action).ok_or(LearnError::OtherModel)?;
            let outcome = rollout.take(choice, rng);
            self.steps += 1;
            self.watch.saw(outcome.reward);
            if self.settings.update == Update::IntraOption {
                self.intra_option_update(state, choice, outcome)?;
            }
            reward += discount * outcome.reward;
            discount *= self.settings.discount;
            state = outcome.next;
            match option.and_then(|option| self.options.action(option, state)) {
                Some(onward) if rollout.is_running() => action = onward,
                _ => break,
            }
        }
        if self.settings.update == Update::Smdp {
            // SMDP Q-learning: Q(s, o) ← r + γᵏ max Q(s′, ·), where o took k steps and earned r. An
            // option that the time limit cuts short has not ended, so its own value stands for the
            // rest. Without that update, one that loops for ever would keep its first value.
            let unfinished = option.and_then(|option| self.option_value(option, state));
            let rest = unfinished.unwrap_or_else(|| self.value(state));
            self.move_towards(self.row_starts[start.index()] + position, reward, discount, rest)?;
        }
        Ok(())
    }

    /// Intra-option Q-learning: Q(s, o) ← r + γ U(s′, o), for each o that takes this action in s.
    /// U(s′, o) is Q(s′, o) where o goes on, and max Q(s′, ·) where it ends, as an action always does.
    #[inline]
    fn intra_option_update(
        &mut self,
        state: StateId,
        choice: Choice<'_>,
        Outcome { next, reward, .. }: Outcome,
    ) -> Result<(), LearnError> {
        let (discount, best) = (self.settings.discount, self.value(next));
        let choices = self.mdp.choice_range(state);
        let first = self.row_starts[state.index()];
        self.move_towards(first + choice.index - choices.start, reward, discount, best)?;
        let options = self.options.starting_in(state);
        for (entry, &(option, action)) in (first + choices.len()..).zip(options) {
            if action == choice.action {
                let on_arrival = self.option_value(option as usize, next).unwrap_or(best);
                self.move_towards(entry, reward, discount, on_arrival)?;
            }
        }
        Ok(())
    }

    /// One step of an `entry` of the table towards `reward + discount · rest`.
    #[inline]
    fn move_towards(
        &mut self,
        entry: usize,
        reward: f64,
        discount: f64,
        rest: f64,
    ) -> Result<(), LearnError> {
        let error = td_error(self.table[entry], reward, discount, rest);
        if !self.watch.accepts(error) {
            return Err(LearnError::Diverged { step: self.steps });
        }
        self.table[entry] += gradient_step(self.settings.step_size, 1.0, error);
        Ok(())
    }
}
