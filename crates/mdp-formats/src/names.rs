//! The names of states and of actions.

use std::fmt::{Display, Write};
use std::hash::BuildHasher;
use std::ops::{Index, Range};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::{ReadError, limits, numeric_id};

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

    /// The decimal names of these `numbers`.
    pub(crate) fn of_numbers(numbers: impl Iterator<Item = u32>) -> Self {
        let mut names = Self::default();
        names.ends.reserve(numbers.size_hint().1.unwrap_or(0));
        numbers.for_each(|number| names.push(itoa::Buffer::new().format(number)));
        names
    }

    #[inline]
    fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }

    /// Whether the name at `index` is `name`. Most are so short that a call of `memcmp` would take longer.
    #[inline(always)]
    pub(crate) fn is_at(&self, index: u32, name: &str) -> bool {
        fn ends<const N: usize>(bytes: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
            (bytes.first_chunk(), bytes.last_chunk())
        }
        let (own, name) = (&self.text.as_bytes()[self.span(index as usize)], name.as_bytes());
        match name.len() {
            length if length != own.len() => false,
            4..8 => ends::<4>(own) == ends(name),
            8..=16 => ends::<8>(own) == ends(name),
            _ => own == name,
        }
    }

    #[inline(always)]
    fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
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

    #[inline]
    fn index(&self, index: usize) -> &str {
        &self.text[self.span(index)]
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
#[inline]
pub(crate) fn whole_number(name: &str) -> Option<u64> {
    let is_plain = matches!(name.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    if is_plain { name.parse().ok() } else { None }
}

/// Numbers names in the order in which they first come.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    pub(crate) names: Names,
    /// Each id with half of its name's hash, so that growing the table reads no name.
    ids: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

fn widen(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}

impl Interner {
    pub(crate) fn reserve(&mut self, names: usize) {
        self.names.ends.reserve(names);
        self.ids.reserve(names, |&(_, half)| widen(half));
    }

    #[inline]
    pub(crate) fn id(&mut self, name: &str) -> Result<u32, ReadError> {
        let half = self.hasher.hash_one(name) as u32;
        let is_it = |&(id, other): &(u32, u32)| other == half && self.names.is_at(id, name);
        if let Some(&(id, _)) = self.ids.find(widen(half), is_it) {
            return Ok(id);
        }
        self.insert(name, half)
    }

    /// As [`Self::id`], but all spellings of a whole number are one name.
    pub(crate) fn id_respelled(&mut self, name: &str) -> Result<u32, ReadError> {
        match numeric_id(name) {
            Some(number) => self.id(itoa::Buffer::new().format(number)),
            None => self.id(name),
        }
    }

    fn insert(&mut self, name: &str, half: u32) -> Result<u32, ReadError> {
        if self.names.len() == limits::STATES {
            return Err(ReadError::too_large(limits::STATES, "different names"));
        }
        let id = self.names.len() as u32;
        self.names.push(name);
        self.ids.insert_unique(widen(half), (id, half), |&(_, half)| widen(half));
        Ok(id)
    }

    /// Gives each id its name in `names`, where equal names become one, and returns the new ids.
    pub(crate) fn rename(&mut self, names: &Names) -> Result<Vec<u32>, ReadError> {
        *self = Self::default();
        self.ids_of(names)
    }

    pub(crate) fn ids_of(&mut self, names: &Names) -> Result<Vec<u32>, ReadError> {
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
        let mut names = Names::default();
        names.text.reserve_exact(self.names.text.len());
        names.ends.reserve_exact(order.len());
        order.iter().for_each(|&id| names.push(&self.names[id as usize]));
        (names, places)
    }
}
