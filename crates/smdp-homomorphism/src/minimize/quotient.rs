//! The abstract model.

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Partition, ShapeError, StateId};

use super::refinement::Refinement;
use crate::rounding::{CompensatedSum, SparseAccumulator, expected_reward};
use crate::{HomomorphismError, Mapping};

/// A model with one state for each block, and the homomorphism that leads to it.
///
/// Each action keeps the id of the first action that it stands for in its block's first state. All
/// its outcomes pay its expected reward. If approximate, it is the mean of all that it stands for.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Quotient {
    mdp: FiniteMdp,
    mapping: Mapping,
    pub(super) loss_bound: f64,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Quotient { mdp: FiniteMdp, mapping: Mapping, loss_bound: f64 });

#[cfg(feature = "serde")]
impl Quotient {
    fn is_sound(&self) -> bool {
        let has_its_images = |(state, &block): (u32, &u32)| {
            let mut images = self.mapping.images(StateId(state));
            images.all(|(_, image)| self.mdp.find_choice(StateId(block), image).is_some())
        };
        self.partition().block_count() == self.mdp.state_count()
            && (0..).zip(self.partition().blocks()).all(has_its_images)
            && self.loss_bound >= 0.0
    }
}

impl Quotient {
    pub(super) fn new(
        ground: &FiniteMdp,
        refinement: &Refinement,
        averages: bool,
    ) -> Result<Self, HomomorphismError> {
        let blocks = &refinement.blocks;
        let partition =
            Partition::from(Vec::from_iter(ground.states().map(|s| blocks.block_of(s.0))));
        let mut builder = MdpBuilder::new(partition.block_count());
        let share = |count: usize| count.div_ceil(ground.state_count()) * partition.block_count();
        builder.reserve(share(ground.choice_count()), share(ground.transition_count()));
        let mut images = vec![ActionId(0); ground.choice_count()];
        let mut image_of_class = vec![ActionId(0); refinement.class_count()];
        let mut masses = SparseAccumulator::new(partition.block_count());
        let mut sources = Vec::new();
        let mut block = StateId(0);
        for first in ground.states() {
            if partition.block_of(first) != block.index() {
                continue;
            }
            for (choice, &action) in ground.choice_range(first).zip(ground.actions(first)).rev() {
                image_of_class[refinement.class_of(choice)] = action;
            }
            sources.clear();
            for &member in blocks.members(blocks.block_of(first.0)) {
                let member = StateId(member);
                for (choice, &action) in ground.choice_range(member).zip(ground.actions(member)) {
                    images[choice] = image_of_class[refinement.class_of(choice)];
                    if averages || (member, action) == (first, images[choice]) {
                        sources.push((images[choice], choice));
                    }
                }
            }
            sources.sort_unstable();
            for alike in sources.chunk_by(|a, b| a.0 == b.0) {
                let count = alike.len() as f64;
                let mut excess = CompensatedSum::default();
                let base = expected_reward(ground.choice(alike[0].1));
                for choice in alike.iter().map(|&(_, choice)| ground.choice(choice)) {
                    if averages {
                        excess.add((expected_reward(choice) - base) / count);
                    }
                    for (next, &probability) in choice.next.iter().zip(choice.probabilities) {
                        masses.add(partition.blocks()[next.index()], probability);
                    }
                }
                let reward = base + excess.total();
                let outcome = |(next, mass)| Outcome::new(StateId(next), mass / count, reward);
                builder.action(block, alike[0].0, masses.drain().map(outcome))?;
            }
            block.0 += 1;
        }
        let start = |&(state, p): &(StateId, f64)| (StateId(partition.blocks()[state.index()]), p);
        let mdp = builder.build()?.with_starts(ground.starts().iter().map(start))?;
        Ok(Self { mdp, mapping: Mapping::by_choice(ground, partition, images), loss_bound: 0.0 })
    }

    /// The abstract model. Its states are the blocks.
    pub fn mdp(&self) -> &FiniteMdp {
        &self.mdp
    }

    /// The homomorphism.
    pub fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    /// The block of each ground state.
    pub fn partition(&self) -> &Partition {
        self.mapping.partition()
    }

    /// The state of the abstract model that stands for a ground `state`.
    #[inline]
    pub(crate) fn block_of(&self, state: StateId) -> StateId {
        StateId(self.partition().blocks()[state.index()])
    }

    /// The most that an optimal policy of the quotient, once lifted, loses in any ground state,
    /// whether rewards are sought or avoided. Lifted optimal values are as near the true ones.
    /// It is 0 for an exact quotient.
    pub fn loss_bound(&self) -> f64 {
        self.loss_bound
    }

    /// Gives each ground state the value of its block.
    ///
    /// # Errors
    /// Unless there is one value for each block.
    pub fn lift_values(&self, values: &[f64]) -> Result<Vec<f64>, ShapeError> {
        self.partition().lift(values)
    }

    /// Gives each ground state its first action that stands for the action of its block.
    ///
    /// # Errors
    /// Unless `policy` has an entry for each block, and each action in it is one of that block's.
    pub fn lift_policy(
        &self,
        policy: &[Option<ActionId>],
    ) -> Result<Vec<Option<ActionId>>, HomomorphismError> {
        let lift = |(state, wanted): (StateId, Option<ActionId>)| {
            let Some(action) = wanted else { return Ok(None) };
            let found = self.mapping.images(state).find(|&(_, image)| image == action);
            let block = self.partition().block_of(state);
            found
                .map(|(ground, _)| Some(ground))
                .ok_or(HomomorphismError::AbstractAction { block, action })
        };
        (0..).map(StateId).zip(self.partition().lift(policy)?).map(lift).collect()
    }
}
