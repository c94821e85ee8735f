//! The nested regions that managers rule, and where their Q-values lie in one table.

use std::ops::Range;

use mdp_core::{FiniteMdp, Partition, StateId};

/// The order to find the end of the episode within one's own region. Order i + 1 is to enter neighbour i.
pub(crate) const SEARCH: usize = 0;
/// The most Q-values, which take 8 GB.
const MAX_VALUES: usize = 1_000_000_000;

/// Why partitions do not make a hierarchy of regions.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum RegionsError {
    #[error("level {level} has {found} states, but the model has {expected}")]
    States { level: usize, expected: usize, found: usize },
    #[error("the region of state {state} at level {level} lies in two regions of the level above")]
    NotNested { level: usize, state: StateId },
    #[error("the managers would need over 10⁹ Q-values; use regions with fewer neighbours")]
    TooLarge,
}

/// Nested partitions of a model's states, with the neighbours of each region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions {
    /// From the coarsest down. The last has a place for each state.
    pub(crate) levels: Vec<Level>,
    pub(crate) value_count: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Level {
    place_of: Vec<u32>,
    pub(crate) places: Vec<Place>,
}

/// A region, or on the last level a state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    /// Its number of states.
    pub(crate) size: usize,
    pub(crate) neighbours: Vec<usize>,
    /// How many orders it can be given, or how many actions the state offers.
    pub(crate) choices: usize,
    /// Where its manager's Q-values for it begin. There is a row for each of that manager's own orders.
    first_value: usize,
}

impl Place {
    /// Its manager's Q-values under this `order` from above.
    #[inline]
    pub(crate) fn row(&self, order: usize) -> Range<usize> {
        let start = self.first_value + order * self.choices;
        start..start + self.choices
    }
}

impl Level {
    #[inline]
    pub(crate) fn place_of(&self, state: StateId) -> usize {
        self.place_of[state.index()] as usize
    }

    fn of_regions(mdp: &FiniteMdp, partition: &Partition) -> Self {
        let mut places = vec![Place::default(); partition.block_count()];
        for state in mdp.states() {
            let own = partition.block_of(state);
            let next = mdp.choices(state).flat_map(|choice| choice.next);
            places[own]
                .neighbours
                .extend(next.map(|&it| partition.block_of(it)).filter(|&it| it != own));
            places[own].size += 1;
        }
        for place in &mut places {
            place.neighbours.sort_unstable();
            place.neighbours.dedup();
            place.choices = 1 + place.neighbours.len();
        }
        Self { place_of: partition.blocks().to_vec(), places }
    }

    fn of_states(mdp: &FiniteMdp) -> Self {
        let place =
            |state| Place { size: 1, choices: mdp.actions(state).len(), ..Place::default() };
        Self {
            place_of: mdp.states().map(|state| state.0).collect(),
            places: mdp.states().map(place).collect(),
        }
    }
}

impl Regions {
    /// The regions of `partitions`, from the coarsest to the finest. A region's neighbours are those
    /// that one step of `mdp` can lead to from it.
    ///
    /// # Errors
    /// If a partition is of another number of states, or does not refine the one before it.
    pub fn new(mdp: &FiniteMdp, partitions: &[Partition]) -> Result<Self, RegionsError> {
        let mut levels = Vec::new();
        for (level, partition) in partitions.iter().enumerate() {
            let (expected, found) = (mdp.state_count(), partition.state_count());
            if expected != found {
                return Err(RegionsError::States { level, expected, found });
            }
            levels.push(Level::of_regions(mdp, partition));
        }
        levels.push(Level::of_states(mdp));

        let mut value_count: usize = 0;
        for depth in 0..levels.len() {
            let (above, below) = levels.split_at_mut(depth);
            let (above, level) = (above.last(), &mut below[0]);
            let mut parents = vec![None; level.places.len()];
            for state in mdp.states() {
                let parent = above.map_or(0, |above| above.place_of(state));
                if *parents[level.place_of(state)].get_or_insert(parent) != parent {
                    return Err(RegionsError::NotNested { level: depth, state });
                }
            }
            for (place, parent) in level.places.iter_mut().zip(parents.into_iter().flatten()) {
                // The top manager only ever searches.
                let orders = above.map_or(1, |above| above.places[parent].choices);
                place.first_value = value_count;
                value_count = value_count.saturating_add(orders.saturating_mul(place.choices));
            }
        }
        if value_count > MAX_VALUES {
            return Err(RegionsError::TooLarge);
        }
        Ok(Self { levels, value_count })
    }

    pub(crate) fn states(&self) -> &[Place] {
        self.levels.last().map_or(&[], |level| &level.places)
    }
}
