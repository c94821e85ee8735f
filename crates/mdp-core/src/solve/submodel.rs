//! Models made of another model's choices.

use super::graph::{Lists, NONE};
use crate::{ActionId, FiniteMdp, StateId};

/// The states keep their numbers, and the probabilities their bits.
pub(super) struct Submodel {
    pub(super) mdp: FiniteMdp,
    /// The original of each choice, or `NONE` for a choice to stop.
    pub(super) origins: Vec<u32>,
}

impl Submodel {
    /// Each state offers only the choices that `offered` gives for it.
    pub(super) fn restriction<I: IntoIterator<Item = usize>>(
        model: &FiniteMdp,
        offered: impl Fn(usize) -> I,
    ) -> Self {
        let mut submodel = Self::empty();
        for state in 0..model.state_count() {
            for choice in offered(state) {
                submodel.copy_choice(model, choice, model.next_of(choice).iter().copied());
            }
            submodel.close_state();
        }
        submodel
    }

    /// Merges each set of states into its `leader`, and adds a terminal state at the end.
    ///
    /// A leader offers those choices of its members that are `kept` and can leave the set. The other
    /// members are terminal and never entered. Leaders that `may_stop` can also end the run for nothing.
    pub(super) fn quotient(
        model: &FiniteMdp,
        leader: &[u32],
        kept: impl Fn(usize) -> bool,
        may_stop: impl Fn(usize) -> bool,
    ) -> Self {
        let end = model.state_count();
        let members = Lists::group(end + 1, leader.iter().copied().zip(0..end as u32));
        let mut submodel = Self::empty();
        for (state, members) in members.iter().enumerate() {
            if !members.is_empty() && may_stop(state) {
                submodel.mdp.next.push(StateId(end as u32));
                submodel.mdp.probabilities.push(1.0);
                submodel.mdp.rewards.push(0.0);
                submodel.close_choice(NONE);
            }
            for choice in members.iter().flat_map(|&member| model.choices_of(member as usize)) {
                let next = model.next_of(choice).iter().map(|next| StateId(leader[next.index()]));
                if kept(choice) && next.clone().any(|next| next.index() != state) {
                    submodel.copy_choice(model, choice, next);
                }
            }
            submodel.close_state();
        }
        submodel
    }

    /// Makes every outcome of a choice pay `reward(state, original choice)`.
    pub(super) fn set_rewards(&mut self, reward: impl Fn(usize, usize) -> f64) {
        for state in 0..self.mdp.state_count() {
            for choice in self.mdp.choices_of(state) {
                let outcomes = self.mdp.outcomes_of(choice);
                self.mdp.rewards[outcomes].fill(reward(state, self.origins[choice] as usize));
            }
        }
    }

    fn empty() -> Self {
        let mdp = FiniteMdp {
            first_choice: vec![0],
            actions: Vec::new(),
            first_outcome: vec![0],
            next: Vec::new(),
            probabilities: Vec::new(),
            rewards: Vec::new(),
            action_count: 0,
            layout: 0,
            starts: Vec::new(),
            cumulative_starts: Vec::new(),
        };
        Self { mdp, origins: Vec::new() }
    }

    fn copy_choice(
        &mut self,
        model: &FiniteMdp,
        choice: usize,
        next: impl Iterator<Item = StateId>,
    ) {
        self.mdp.next.extend(next);
        self.mdp.probabilities.extend(&model.probabilities[model.outcomes_of(choice)]);
        self.mdp.rewards.extend(&model.rewards[model.outcomes_of(choice)]);
        self.close_choice(choice as u32);
    }

    fn close_choice(&mut self, origin: u32) {
        self.mdp.first_outcome.push(self.mdp.next.len() as u32);
        self.origins.push(origin);
    }

    fn close_state(&mut self) {
        let offered = self.origins.len() - self.mdp.actions.len();
        self.mdp.actions.extend((0..offered as u32).map(ActionId));
        self.mdp.action_count = self.mdp.action_count.max(offered);
        self.mdp.first_choice.push(self.origins.len() as u32);
    }
}
