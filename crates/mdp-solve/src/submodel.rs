//! Models made of another model's choices.

use mdp_model::{ActionId, FiniteMdp, MdpBuilder, Outcome, StateId};

use crate::graph::{AdjacencyList, NONE};
use crate::rows::RowIndexing as _;

/// The states keep their numbers, and the probabilities their bits.
pub(crate) struct Submodel {
    pub(crate) mdp: FiniteMdp,
    /// The original of each choice, or `NONE` for a choice to stop or to idle.
    pub(crate) origins: Vec<u32>,
}

impl Submodel {
    /// Each state offers only the choices that `offered` gives for it.
    pub(crate) fn restriction<I: IntoIterator<Item = usize>>(
        model: &FiniteMdp,
        offered: impl Fn(usize) -> I,
    ) -> Self {
        Self::with_rewards(model, |state| offered(state).into_iter().map(|choice| (choice, None)))
    }

    /// A [`Self::restriction`] in which a choice pays the reward that it is offered with, if any.
    pub(crate) fn with_rewards<I: Iterator<Item = (usize, Option<f64>)>>(
        model: &FiniteMdp,
        offered: impl Fn(usize) -> I,
    ) -> Self {
        let mut submodel = SubmodelBuilder::new(model.state_count());
        // Growing by doubling could take twice the memory of a large model.
        let choices = (0..model.state_count()).flat_map(&offered);
        let sizes = choices.map(|(choice, _)| model.outcomes_of(choice).len());
        let (choices, outcomes) = sizes.fold((0, 0), |(count, sum), size| (count + 1, sum + size));
        submodel.builder.reserve(choices, outcomes);
        submodel.origins.reserve_exact(choices);
        for state in 0..model.state_count() {
            for (choice, reward) in offered(state) {
                let repaid = |old: Outcome| Outcome { reward: reward.unwrap_or(old.reward), ..old };
                submodel.add(state, choice as u32, model.choice(choice).outcomes().map(repaid));
            }
        }
        submodel.finish()
    }

    /// A [`Self::restriction`] in which a state may also stay put for its `wage`, if it has one.
    pub(crate) fn with_idling<I: Iterator<Item = usize>>(
        model: &FiniteMdp,
        offered: impl Fn(usize) -> I,
        wage: impl Fn(usize) -> Option<f64>,
    ) -> Self {
        let mut submodel = SubmodelBuilder::new(model.state_count());
        for state in 0..model.state_count() {
            for choice in offered(state) {
                submodel.add(state, choice as u32, model.choice(choice).outcomes());
            }
            if let Some(wage) = wage(state) {
                submodel.add(state, NONE, [Outcome::new(StateId(state as u32), 1.0, wage)]);
            }
        }
        submodel.finish()
    }

    /// Merges each set of states into its `leader`, and adds a terminal state at the end.
    ///
    /// A leader offers those choices of its members that are `kept` and can leave the set. The other
    /// members are terminal and never entered. Leaders that `may_stop` can also end the run for nothing.
    pub(crate) fn quotient(
        model: &FiniteMdp,
        leader: &[u32],
        kept: impl Fn(usize) -> bool,
        may_stop: impl Fn(usize) -> bool,
    ) -> Self {
        Self::merged(model, leader, kept, |reward| reward, |state| may_stop(state).then_some(0.0))
    }

    /// A [`Self::quotient`] in which only stopping pays. A leader may stop if it has a `prize`.
    pub(crate) fn stopping_quotient(
        model: &FiniteMdp,
        leader: &[u32],
        prize: impl Fn(usize) -> Option<f64>,
    ) -> Self {
        Self::merged(model, leader, |_| true, |_| 0.0, prize)
    }

    fn merged(
        model: &FiniteMdp,
        leader: &[u32],
        kept: impl Fn(usize) -> bool,
        repay: impl Fn(f64) -> f64,
        prize: impl Fn(usize) -> Option<f64>,
    ) -> Self {
        let end = model.state_count();
        let members = AdjacencyList::from_pairs(end, leader.iter().copied().zip(0..end as u32));
        let merge = |old: Outcome| {
            Outcome::new(StateId(leader[old.next.index()]), old.probability, repay(old.reward))
        };
        let mut submodel = SubmodelBuilder::new(end + 1);
        for (state, members) in members.iter().enumerate() {
            if !members.is_empty()
                && let Some(prize) = prize(state)
            {
                submodel.add(state, NONE, [Outcome::new(StateId(end as u32), 1.0, prize)]);
            }
            for choice in members.iter().flat_map(|&member| model.choices_of(member as usize)) {
                let outcomes = model.choice(choice).outcomes().map(merge);
                if kept(choice) && outcomes.clone().any(|outcome| outcome.next.index() != state) {
                    submodel.add(state, choice as u32, outcomes);
                }
            }
        }
        submodel.finish()
    }
}

/// A submodel that is being built, state by state.
struct SubmodelBuilder {
    builder: MdpBuilder,
    origins: Vec<u32>,
}

impl SubmodelBuilder {
    fn new(state_count: usize) -> Self {
        Self { builder: MdpBuilder::new(state_count), origins: Vec::new() }
    }

    /// Nothing reads a submodel's actions, so each is simply the number of its choice.
    fn add(&mut self, state: usize, origin: u32, outcomes: impl IntoIterator<Item = Outcome>) {
        let state = StateId(state as u32);
        let action = ActionId(self.origins.len() as u32);
        self.builder.action(state, action, outcomes).expect("the choice comes from a valid model");
        self.origins.push(origin);
    }

    fn finish(self) -> Submodel {
        let mdp = self.builder.build().expect("there are states, and no action comes twice");
        Submodel { mdp, origins: self.origins }
    }
}
