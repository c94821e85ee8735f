//! The names of states and of actions.

use std::fmt::{Display, Write};
use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::{ReadError, limits};

/// A list of names in one allocation. Collect it from anything that prints.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    /// The number of names.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no name.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// Whether the names are 0, 1, 2 and so on.
    pub(crate) fn are_positions(&self) -> bool {
        (0..).zip(self.iter()).all(|(position, name)| whole_number(name) == Some(position))
    }

    /// A name that is empty or occurs twice.
    pub(crate) fn unusable(&self) -> Option<&str> {
        let mut seen = hashbrown::HashSet::with_capacity(self.len());
        self.iter().find(|name| name.is_empty() || !seen.insert(*name))
    }
}

impl Index<usize> for Names {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }
}

impl<T: Display> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        let mut text = String::new();
        let ends = names.into_iter().map(|name| {
            // Writing to a string cannot fail.
            let _ = write!(text, "{name}");
            text.len()
        });
        Self { ends: ends.collect(), text }
    }
}

/// The number that `name` spells in the one way that we would: no sign, no leading zero.
pub(crate) fn whole_number(name: &str) -> Option<u64> {
    let is_plain = name == "0" || !name.starts_with(['0', '+']);
    name.parse().ok().filter(|_| is_plain)
}

/// Numbers names in the order in which they first come.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    pub(crate) names: Names,
    /// Each id with half of its name's hash, so that growing the table reads no name.
    ids: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Interner {
    pub(crate) fn id(&mut self, name: &str) -> Result<u32, ReadError> {
        let widen = |half: u32| u64::from(half) << 32 | u64::from(half);
        let half = self.hasher.hash_one(name) as u32;
        let is_it = |&(id, other): &(u32, u32)| other == half && &self.names[id as usize] == name;
        if let Some(&(id, _)) = self.ids.find(widen(half), is_it) {
            return Ok(id);
        }
        if self.names.len() == limits::STATES {
            return Err(ReadError::too_large(limits::STATES, "different names"));
        }
        let id = self.names.len() as u32;
        self.names.text.push_str(name);
        self.names.ends.push(self.names.text.len());
        self.ids.insert_unique(widen(half), (id, half), |&(_, half)| widen(half));
        Ok(id)
    }

    /// Gives each id its name in `names`, where equal names become one, and returns the new ids.
    pub(crate) fn rename(&mut self, names: &Names) -> Result<Vec<u32>, ReadError> {
        *self = Self::default();
        names.iter().map(|name| self.id(name)).collect()
    }

    /// The names in their final order, and the place there of each id. Whole numbers ascend. Other
    /// names come in the order of `preferred`, and then of their ids.
    pub(crate) fn sorted(self, preferred: impl Iterator<Item = u32>) -> (Names, Vec<u32>) {
        let ids = 0..self.names.len() as u32;
        let mut order: Vec<u32> = ids.clone().collect();
        if let Some(numbers) = self.names.iter().map(whole_number).collect::<Option<Vec<_>>>() {
            order.sort_by_key(|&id| numbers[id as usize]);
        } else {
            let mut is_placed = vec![false; order.len()];
            let is_new = |&id: &u32| !std::mem::replace(&mut is_placed[id as usize], true);
            order = preferred.chain(ids).filter(is_new).collect();
        }
        let mut places = vec![0; order.len()];
        (0..).zip(&order).for_each(|(place, &id)| places[id as usize] = place);
        (order.iter().map(|&id| &self.names[id as usize]).collect(), places)
    }
}
