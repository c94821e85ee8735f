//! The part of a model that a run can reach.

use mdp_core::{FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

/// The states that some policy reaches from a start, numbered anew in their order.
pub(super) struct Reachable {
    /// What each is in the whole model.
    pub(super) states: Vec<StateId>,
    new_ids: Vec<Option<StateId>>,
}

impl Reachable {
    pub(super) fn from(starts: impl IntoIterator<Item = StateId>, mdp: &FiniteMdp) -> Self {
        let mut is_reached = vec![false; mdp.state_count()];
        let mut stack = Vec::from_iter(starts);
        stack.iter().for_each(|start| is_reached[start.index()] = true);
        while let Some(state) = stack.pop() {
            for &next in mdp.choices(state).flat_map(|choice| choice.next) {
                if !std::mem::replace(&mut is_reached[next.index()], true) {
                    stack.push(next);
                }
            }
        }
        let states = Vec::from_iter(mdp.states().filter(|state| is_reached[state.index()]));
        let mut new_ids = vec![None; mdp.state_count()];
        for (id, state) in (0..).zip(&states) {
            new_ids[state.index()] = Some(StateId(id));
        }
        Self { states, new_ids }
    }

    pub(super) fn new_id(&self, state: StateId) -> Option<StateId> {
        self.new_ids[state.index()]
    }

    /// Any model over the same states, cut down to these. A move that would leave them stays put.
    pub(super) fn restrict(&self, mdp: &FiniteMdp) -> Result<FiniteMdp, ModelError> {
        let mut builder = MdpBuilder::new(self.states.len());
        for (here, &state) in (0..).map(StateId).zip(&self.states) {
            for choice in mdp.choices(state) {
                let inside =
                    |it: Outcome| Outcome { next: self.new_id(it.next).unwrap_or(here), ..it };
                builder.action(here, choice.action, choice.outcomes().map(inside))?;
            }
        }
        builder.build()
    }
}
