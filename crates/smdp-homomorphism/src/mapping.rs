//! Maps from a model to an abstract one, and the test of whether they lose anything.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use mdp_core::table::check_length;
use mdp_core::{ActionId, Choice, FiniteMdp, Partition, ShapeError, StateId};

use crate::rounding::{SparseAccumulator, Tolerance, expected_reward};

/// A block for each state (the paper's f), and an abstract action for each of its actions (gₛ).
///
/// ```
/// use mdp_core::Partition;
/// use mdp_domains::maze::{Dynamics, Maze};
/// use smdp_homomorphism::{Mapping, Violation};
///
/// let mdp = ".G.".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
/// // The two ends are alike, but only if east in one stands for west in the other.
/// let mapping = Mapping::new(&mdp, Partition::from_labels([0, 1, 0]), |_, action| action)?;
/// assert!(matches!(mapping.check(&mdp), Err(Violation::Probability { .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Mapping {
    partition: Partition,
    /// State `s` owns `actions[first[s]..first[s + 1]]`, and as much of `images`.
    first: Vec<u32>,
    actions: Vec<ActionId>,
    images: Vec<ActionId>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Mapping {
    partition: Partition,
    first: Vec<u32>,
    actions: Vec<ActionId>,
    images: Vec<ActionId>,
});

#[cfg(feature = "serde")]
impl Mapping {
    fn is_sound(&self) -> bool {
        let actions_ascend = |ends: &[u32]| {
            self.actions[ends[0] as usize..ends[1] as usize].is_sorted_by(|a, b| a < b)
        };
        self.first.len() == self.partition.state_count() + 1
            && self.first[0] == 0
            && self.first.is_sorted()
            && self.first[self.first.len() - 1] as usize == self.actions.len()
            && self.images.len() == self.actions.len()
            && self.first.windows(2).all(actions_ascend)
    }
}

/// Why a mapping is not a homomorphism.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum Violation {
    #[error("the mapping was made for a model with other states or actions")]
    OtherModel,
    #[error(
        "states {state} and {other} share a block, but only {other} has an action that maps to \
         {image}"
    )]
    MissingAction { state: StateId, other: StateId, image: ActionId },
    #[error(
        "state {state}, action {action} pays {found}, but state {other}, action {other_action} has \
         the same image and pays {expected}"
    )]
    Reward {
        state: StateId,
        action: ActionId,
        other: StateId,
        other_action: ActionId,
        found: f64,
        expected: f64,
    },
    #[error(
        "state {state}, action {action} enters block {block} with probability {found}, but state \
         {other}, action {other_action} has the same image and does so with {expected}"
    )]
    Probability {
        state: StateId,
        action: ActionId,
        other: StateId,
        other_action: ActionId,
        block: usize,
        found: f64,
        expected: f64,
    },
}

/// What an abstract action must preserve of one choice.
struct Signature {
    state: StateId,
    action: ActionId,
    reward: f64,
    masses: BTreeMap<u32, f64>,
}

impl Mapping {
    /// Proposes the blocks of `partition`, with each action of `mdp` recoded as `image` says.
    ///
    /// # Errors
    /// Unless the partition is of the model's states.
    pub fn new(
        mdp: &FiniteMdp,
        partition: Partition,
        image: impl Fn(StateId, ActionId) -> ActionId,
    ) -> Result<Self, ShapeError> {
        check_length(mdp.state_count(), partition.state_count())?;
        let pairs = mdp.states().flat_map(|s| mdp.actions(s).iter().map(move |&a| (s, a)));
        let images = pairs.map(|(state, action)| image(state, action)).collect();
        Ok(Self::by_choice(mdp, partition, images))
    }

    pub(crate) fn by_choice(mdp: &FiniteMdp, partition: Partition, images: Vec<ActionId>) -> Self {
        let ends = mdp.states().map(|state| mdp.choice_range(state).end as u32);
        let mut actions = Vec::with_capacity(images.len());
        mdp.states().for_each(|state| actions.extend_from_slice(mdp.actions(state)));
        Self { partition, first: [0].into_iter().chain(ends).collect(), actions, images }
    }

    /// The block of each state.
    pub fn partition(&self) -> &Partition {
        &self.partition
    }

    /// Each action of `state`, ascending, with the abstract action that it stands for.
    pub fn images(&self, state: StateId) -> impl Iterator<Item = (ActionId, ActionId)> {
        let own = match self.first.get(state.index()..) {
            Some(&[start, end, ..]) => start as usize..end as usize,
            _ => 0..0,
        };
        self.actions[own.clone()].iter().copied().zip(self.images[own].iter().copied())
    }

    /// Whether the mapping was made for a model with the states and actions of `mdp`.
    pub(crate) fn is_for(&self, mdp: &FiniteMdp) -> bool {
        let fits = |s| self.images(s).map(|(action, _)| action).eq(mdp.actions(s).iter().copied());
        self.partition.state_count() == mdp.state_count() && mdp.states().all(fits)
    }

    /// Tests equation 2, up to rounding.
    ///
    /// # Errors
    /// The first violation, in the order of the states and then of their actions.
    pub fn check(&self, mdp: &FiniteMdp) -> Result<(), Violation> {
        if !self.is_for(mdp) {
            return Err(Violation::OtherModel);
        }
        let mut masses = SparseAccumulator::new(self.partition.block_count());
        let mut signature = |state, choice: Choice| {
            let block = |next: StateId| self.partition.blocks()[next.index()];
            choice.outcomes().for_each(|o| masses.add(block(o.next), o.probability));
            let action = choice.action;
            let reward = expected_reward(choice);
            Signature { state, action, reward, masses: masses.drain().collect() }
        };
        // For each block, its first state, and that state's first choice for each abstract action.
        let mut leaders: Vec<(StateId, BTreeMap<ActionId, usize>)> = Vec::new();
        for state in mdp.states() {
            let block = self.partition.block_of(state);
            if block == leaders.len() {
                leaders.push((state, BTreeMap::new()));
            }
            let (leader, offered) = &mut leaders[block];
            for (choice, (_, image)) in mdp.choices(state).zip(self.images(state)) {
                match offered.entry(image) {
                    Entry::Occupied(first) => signature(state, choice)
                        .compare(&signature(*leader, mdp.choice(*first.get())))?,
                    Entry::Vacant(free) if state == *leader => {
                        free.insert(choice.index);
                    }
                    Entry::Vacant(_) => {
                        return Err(Violation::MissingAction {
                            state: *leader,
                            other: state,
                            image,
                        });
                    }
                }
            }
            let mut own: Vec<ActionId> = self.images(state).map(|(_, image)| image).collect();
            own.sort_unstable();
            if let Some(&image) = offered.keys().find(|image| own.binary_search(image).is_err()) {
                return Err(Violation::MissingAction { state, other: *leader, image });
            }
        }
        Ok(())
    }
}

impl Signature {
    fn compare(&self, first: &Self) -> Result<(), Violation> {
        let Self { state, action, .. } = *self;
        let Self { state: other, action: other_action, .. } = *first;
        let (found, expected) = (self.reward, first.reward);
        if !Tolerance::ROUNDING.allows(found, expected) {
            return Err(Violation::Reward { state, action, other, other_action, found, expected });
        }
        for block in self.masses.keys().chain(first.masses.keys()) {
            let [found, expected] =
                [self, first].map(|side| side.masses.get(block).copied().unwrap_or(0.0));
            if !Tolerance::ROUNDING.allows(found, expected) {
                let block = *block as usize;
                return Err(Violation::Probability {
                    state,
                    action,
                    other,
                    other_action,
                    block,
                    found,
                    expected,
                });
            }
        }
        Ok(())
    }
}
