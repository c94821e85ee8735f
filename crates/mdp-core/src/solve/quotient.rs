//! A model in which sets of states have become single states.

use super::graph::{Lists, NONE};
use crate::{ActionId, FiniteMdp, StateId};

/// The states keep their numbers, and a terminal one is added at the end. A leader offers the choices
/// of all its members, with the same bits. The other members are terminal and never entered.
pub(super) struct Quotient {
    pub(super) mdp: FiniteMdp,
    /// The original of each choice, or `NONE` for a choice to stop.
    pub(super) origins: Vec<u32>,
}

impl Quotient {
    /// Keeps the choices that are `kept` and can leave their set. Leaders that `may_stop` can also
    /// end the run for nothing.
    pub(super) fn new(
        model: &FiniteMdp,
        leader: &[u32],
        kept: impl Fn(usize) -> bool,
        may_stop: impl Fn(usize) -> bool,
    ) -> Self {
        let end = model.state_count();
        let members = Lists::group(end + 1, leader.iter().copied().zip(0..end as u32));
        let mut origins = Vec::new();
        let mut mdp = FiniteMdp {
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
        for (state, members) in members.iter().enumerate() {
            if !members.is_empty() && may_stop(state) {
                mdp.next.push(StateId(end as u32));
                mdp.probabilities.push(1.0);
                mdp.rewards.push(0.0);
                mdp.first_outcome.push(mdp.next.len() as u32);
                origins.push(NONE);
            }
            for choice in members.iter().flat_map(|&member| model.choices_of(member as usize)) {
                let next = model.next_of(choice).iter().map(|next| StateId(leader[next.index()]));
                if kept(choice) && next.clone().any(|next| next.index() != state) {
                    mdp.next.extend(next);
                    mdp.probabilities.extend(&model.probabilities[model.outcomes_of(choice)]);
                    mdp.rewards.extend(&model.rewards[model.outcomes_of(choice)]);
                    mdp.first_outcome.push(mdp.next.len() as u32);
                    origins.push(choice as u32);
                }
            }
            let offered = origins.len() - mdp.actions.len();
            mdp.actions.extend((0..offered as u32).map(ActionId));
            mdp.action_count = mdp.action_count.max(offered);
            mdp.first_choice.push(origins.len() as u32);
        }
        Self { mdp, origins }
    }
}
