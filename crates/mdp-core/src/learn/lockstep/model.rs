//! A finite model, laid out for learners in lockstep.

use crate::learn::{GROUP, LearnError};
use crate::{ActionId, Choice, FiniteMdp, StateId};

/// The range of the largest reward. Within it, an `f32` holds every value until learning has diverged.
const REWARDS: [f64; 2] = [1e-15, 1e20];
/// Marks a branch of a [`Node`] that leads to another node, and not to a state.
const INNER: u32 = 1 << 31;
/// The number of different draws.
const DRAWS: f64 = (1u64 << 32) as f64;

/// A [`FiniteMdp`] as a [`Batch`](super::Batch) needs it. Build it once for all batches.
///
/// Rewards are rounded to `f32`, and probabilities to multiples of 2⁻³².
#[derive(Debug)]
pub struct PackedMdp<'m> {
    pub(super) mdp: &'m FiniteMdp,
    pub(super) rows: Vec<Row>,
    /// Whether an action has the same place in every row, which its id gives. If that would leave
    /// most places empty, each row lists its own actions instead.
    pub(super) is_by_action: bool,
    /// The action in each place of each row. Group 0 belongs to no row, and stands in for any that a
    /// row lacks.
    pub(super) actions: Vec<[Option<ActionId>; GROUP]>,
    /// The size of the largest reward.
    pub(super) reward_scale: f64,
    /// One for each place, and then the inner ones.
    nodes: Vec<Node>,
}

/// The groups of places that hold a state's actions. A terminal state has none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub(super) first: u32,
    pub(super) groups: u32,
}

/// Up to four outcomes of a choice. More of them form a tree, with four branches at each node.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
struct Node {
    /// The least draw that leads past each of the first three branches.
    thresholds: [u32; 3],
    branches: [(u32, f32); 4],
}

/// A rule that picks a place without an action is paid NaN, so that it fails and does not walk on.
const NO_ACTION: Node = Node { thresholds: [0; 3], branches: [(0, f32::NAN); 4] };

impl<'m> PackedMdp<'m> {
    /// Lays out `mdp`.
    ///
    /// # Errors
    /// If its largest reward is not 0 and lies outside 10⁻¹⁵ to 10²⁰ in size, or it has over 10⁸
    /// transitions.
    pub fn new(mdp: &'m FiniteMdp) -> Result<Self, LearnError> {
        let size = mdp.transition_count().max(mdp.state_count()) as f64;
        LearnError::check("number of transitions", "at most 10⁸ in lockstep", size, size <= 1e8)?;
        let choices = (0..mdp.choice_count()).map(|index| mdp.choice(index));
        let reward_scale =
            choices.flat_map(|it| it.rewards).fold(0.0, |most, it| it.abs().max(most));
        check_reward(reward_scale)?;

        let groups_of = |state| mdp.actions(state).len().div_ceil(GROUP);
        let listed: usize = mdp.states().map(groups_of).sum();
        let all_groups = mdp.action_count().div_ceil(GROUP);
        let acting_states = mdp.states().filter(|&state| !mdp.is_terminal(state)).count();
        let is_by_action = acting_states.saturating_mul(all_groups) <= 2 * listed;

        let mut model = Self {
            mdp,
            rows: Vec::new(),
            is_by_action,
            actions: vec![[None; GROUP]],
            reward_scale,
            nodes: Vec::new(),
        };
        for state in mdp.states() {
            let is_full = is_by_action && !mdp.is_terminal(state);
            let groups = if is_full { all_groups } else { groups_of(state) };
            model.rows.push(Row { first: model.actions.len() as u32, groups: groups as u32 });
            model.actions.resize(model.actions.len() + groups, [None; GROUP]);
        }
        model.nodes.resize(model.actions.len() * GROUP, NO_ACTION);
        for state in mdp.states() {
            for (position, choice) in mdp.choices(state).enumerate() {
                let place = model.rows[state.index()].first as usize * GROUP
                    + model.position(position, choice.action);
                model.actions.as_flattened_mut()[place] = Some(choice.action);
                model.nodes[place] = model.node(choice, 0..choice.next.len(), &mut 0.0);
            }
        }
        Ok(model)
    }

    /// The model that this was built from.
    pub fn mdp(&self) -> &'m FiniteMdp {
        self.mdp
    }

    /// Where in its row the `action` stands that a state offers at this `position`.
    #[inline(always)]
    pub(super) fn position(&self, position: usize, action: ActionId) -> usize {
        if self.is_by_action { action.index() } else { position }
    }

    /// The next state and the reward of the action in `place`, for a uniform `draw`.
    #[inline(always)]
    pub(super) fn outcome(&self, place: u32, draw: u32) -> (StateId, f32) {
        let mut node = &self.nodes[place as usize];
        loop {
            let [a, b, c] = node.thresholds.map(|threshold| usize::from(draw >= threshold));
            let (next, reward) = node.branches[a + b + c];
            if next < INNER {
                return (StateId(next), reward);
            }
            node = &self.nodes[(next - INNER) as usize];
        }
    }

    /// The tree of these `outcomes` of a `choice`. `sum` is the probability of all that come before.
    fn node(&mut self, choice: Choice, outcomes: std::ops::Range<usize>, sum: &mut f64) -> Node {
        let mut node = NO_ACTION;
        let size = outcomes.len().div_ceil(node.branches.len());
        for (branch, first) in outcomes.clone().step_by(size).enumerate() {
            let part = first..outcomes.end.min(first + size);
            let target = if part.len() == 1 {
                *sum += choice.probabilities[first];
                (choice.next[first].0, choice.rewards[first] as f32)
            } else {
                let inner = self.node(choice, part, sum);
                self.nodes.push(inner);
                (INNER + self.nodes.len() as u32 - 1, 0.0)
            };
            // The last outcome fills the branches that are left, so that every draw leads somewhere.
            node.branches[branch..].fill(target);
            node.thresholds[branch..].fill((*sum * DRAWS).round() as u32);
        }
        node
    }
}

pub(super) fn check_reward(size: f64) -> Result<(), LearnError> {
    let is_allowed = size == 0.0 || (REWARDS[0]..=REWARDS[1]).contains(&size.abs());
    LearnError::check("largest reward", "from 10⁻¹⁵ to 10²⁰ in size in lockstep", size, is_allowed)
}
