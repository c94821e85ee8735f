//! What stands for a name in the rows, until all names are known.
//!
//! Most large files number their states, so a small whole number is its own key and needs no table.

use hashbrown::HashMap;

use crate::names::{Interner, whole_number};
use crate::rows::Rows;
use crate::{Names, ReadError, limits};

/// Keys from this one on are the ids of an [`Interner`], counted from here.
pub(super) const FIRST_TEXT: u32 = limits::STATES as u32;
/// Numbers are looked up in an array if it needs at most so many entries for each mention.
const MOST_SPREAD: usize = 4;

/// The keys of the states, or of the actions.
#[derive(Default)]
pub(super) struct Keys {
    texts: Interner,
}

impl Keys {
    pub(super) fn reserve(&mut self, texts: usize) {
        self.texts.reserve(texts);
    }

    #[inline]
    pub(super) fn of(&mut self, name: &str) -> Result<u32, ReadError> {
        match whole_number(name) {
            Some(number) if number < FIRST_TEXT.into() => Ok(number as u32),
            _ => Ok(FIRST_TEXT + self.texts.id(name)?),
        }
    }

    /// Whether `key` stands for this `name`, which is no small number.
    #[inline]
    pub(super) fn is_text(&self, key: u32, name: &str) -> bool {
        key.checked_sub(FIRST_TEXT).is_some_and(|id| self.texts.names.is_at(id, name))
    }

    /// Takes in the names of a `part` of the file. If it has any text, this gives the translation of
    /// its keys into ours.
    pub(super) fn adopt(
        &mut self,
        part: &Self,
    ) -> Result<Option<impl Fn(u32) -> u32 + use<>>, ReadError> {
        if part.texts.names.is_empty() {
            return Ok(None);
        }
        let ids = self.texts.ids_of(&part.texts.names)?;
        Ok(Some(move |key: u32| {
            key.checked_sub(FIRST_TEXT).map_or(key, |id| FIRST_TEXT + ids[id as usize])
        }))
    }

    /// Replaces the keys of the states in `rows` by ids.
    pub(super) fn settle_states(self, rows: &mut Rows) -> Result<Settled, ReadError> {
        let mentions = rows.run_count() + rows.len();
        let keys = || rows.states.iter().chain(&rows.next).map(|state| state.0);
        if let Some(numbering) = self.numbering(keys, mentions) {
            if let Some(places) = &numbering.places {
                rows.map_states(|key| places[key as usize]);
            }
            return Ok(Settled::Numbers(numbering.names));
        }
        if keys().all(|key| key >= FIRST_TEXT) {
            rows.map_states(|key| key - FIRST_TEXT);
            return Ok(Settled::Texts(self.texts));
        }
        let mut mixture = Mixture::new(self);
        for run in 0..rows.run_count() {
            let span = rows.span(run);
            for state in std::iter::once(&mut rows.states[run]).chain(&mut rows.next[span]) {
                state.0 = mixture.id(state.0)?;
            }
        }
        Ok(Settled::Texts(mixture.all))
    }

    /// Replaces the keys of the actions in `rows` by ids.
    pub(super) fn settle_actions(self, rows: &mut Rows) -> Result<Settled, ReadError> {
        let keys = || rows.actions.iter().map(|action| action.0);
        if let Some(numbering) = self.numbering(keys, rows.run_count()) {
            if let Some(places) = &numbering.places {
                rows.map_actions(|key| places[key as usize]);
            }
            return Ok(Settled::Numbers(numbering.names));
        }
        let mut mixture = Mixture::new(self);
        for action in &mut rows.actions {
            action.0 = mixture.id(action.0)?;
        }
        Ok(Settled::Texts(mixture.all))
    }

    /// The order of the `keys`, if they are all numbers and not spread too thinly.
    fn numbering<I: Iterator<Item = u32>>(
        &self,
        keys: impl Fn() -> I,
        mentions: usize,
    ) -> Option<Numbering> {
        if !self.texts.names.is_empty() {
            return None;
        }
        let count = keys().fold(0, u32::max) as usize + 1;
        if count > MOST_SPREAD * mentions {
            return None;
        }
        let mut is_used = vec![false; count];
        keys().for_each(|key| is_used[key as usize] = true);
        let used = || (0..count as u32).filter(|&number| is_used[number as usize]);
        let places = is_used.contains(&false).then(|| {
            let mut places = vec![0; count];
            used().zip(0..).for_each(|(number, place)| places[number as usize] = place);
            places
        });
        Some(Numbering { names: Names::of_numbers(used()), places })
    }
}

struct Numbering {
    names: Names,
    /// The place of each number among the names, unless it is the number itself.
    places: Option<Vec<u32>>,
}

/// The names that the ids in the rows now stand for.
pub(super) enum Settled {
    /// Whole numbers in their final order.
    Numbers(Names),
    /// Any names, in the order in which they first came.
    Texts(Interner),
}

/// Gives ids to numbers and texts alike, in the order in which they come.
struct Mixture {
    texts: Names,
    ids: HashMap<u32, u32>,
    all: Interner,
}

impl Mixture {
    fn new(keys: Keys) -> Self {
        Self { texts: keys.texts.names, ids: HashMap::new(), all: Interner::default() }
    }

    fn id(&mut self, key: u32) -> Result<u32, ReadError> {
        if let Some(&id) = self.ids.get(&key) {
            return Ok(id);
        }
        let id = match key.checked_sub(FIRST_TEXT) {
            Some(text) => self.all.id(&self.texts[text as usize])?,
            None => self.all.id(itoa::Buffer::new().format(key))?,
        };
        self.ids.insert(key, id);
        Ok(id)
    }
}
