//! Logs of samples, from which a model is estimated.
//!
//! Each row is one step, with the columns `state`, `action`, `reward` and `next_state`, and optionally
//! `done` and `truncated`. The text follows the rules of a [transition list](crate::transition_list).
//!
//! ```
//! let log = "s,a,r,sp\nhome,ride,-2,work\nhome,ride,-4,work\nhome,ride,-1,home\nhome,ride,-3,work\n";
//! let (model, _notes) = mdp_formats::log::read(log.as_bytes())?;
//! let ride = model.table().choice(0);
//! assert_eq!((ride.probabilities, ride.rewards), (&[0.75, 0.25][..], &[-3.0, -1.0][..]));
//! # Ok::<(), mdp_formats::ReadError>(())
//! ```

use std::hash::BuildHasher;
use std::io::Read;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::assemble::assemble;
use crate::lines::Lines;
use crate::rows::{Row, Rows};
use crate::transition_list::{Header, Kind, Named, Part, Table};
use crate::{Model, Names, Note, ReadError, limits};

/// A state and action with fewer samples than this is counted in the note.
const FEW_SAMPLES: f64 = 5.0;

/// Estimates a model: probabilities are shares of the samples, and rewards are means.
///
/// The text is streamed, so memory grows with the different transitions and not with the rows. A
/// state that is never left becomes terminal, and a note names it unless only `done` rows enter it.
///
/// # Errors
/// If the text is no such table, has no sample, or has a reward that is not finite.
pub fn read(source: impl Read) -> Result<(Model, Vec<Note>), ReadError> {
    let mut lines = Lines::new(source)?;
    let header = Header::find(&mut lines, Kind::Log)?;
    let mut tally = Tally::default();
    let mut table = Table::new(&header);
    table.read(lines, |part| tally.take_from(part))?;
    let mut part = table.finish()?;
    if tally.transitions.is_empty() {
        return Err(ReadError::invalid("no sample follows the header; give each one a row"));
    }
    let done_includes_time_outs = tally.done_includes_time_outs(&header);
    if let Some(line) = part.blind_time_out.filter(|_| done_includes_time_outs) {
        let message = "this row is truncated and has no next_state, but a time-out ends nothing; \
                       fill it in, remove the row, or head the column terminated if the run did end";
        return Err(ReadError::invalid(message).at(line));
    }
    part.rows = tally.into_rows(done_includes_time_outs)?;
    let Named { mut rows, states, actions, respelled } = Named::of(part, &header)?;

    rows.sort();
    let mut samples = 0.0;
    let mut rare = 0_usize;
    for choice in 0..rows.run_count() {
        let span = rows.span(choice);
        let total: f64 = rows.probabilities[span.clone()].iter().sum();
        rows.probabilities[span].iter_mut().for_each(|count| *count /= total);
        samples += total;
        rare += usize::from(total < FEW_SAMPLES);
    }
    let pairs = rows.run_count();
    let (model, _) = assemble(rows, states, actions, |_| None)?;

    let mut is_unknown = vec![false; model.states.len()];
    for transition in model.transitions().filter(|transition| !transition.done) {
        let next = transition.outcome.next;
        is_unknown[next.index()] = model.table.is_terminal(next);
    }
    let unknown = || model.states.iter().zip(&is_unknown).filter(|it| *it.1).map(|it| it.0);
    let left = model.table.states().filter(|&state| !model.table.is_terminal(state)).count();
    let untried = left * model.actions.len() - pairs;
    let mut notes = vec![Note::new(format!(
        "the model is estimated from a log, and error bounds are for that estimate, not for the true model. Samples: {samples}. State-action pairs seen fewer than {FEW_SAMPLES} times: {rare} of {pairs}. States never left: {}. Pairs never tried in the others, and so left out: {untried}",
        unknown().count()
    ))];
    notes.extend(Note::naming(
        "these states were seen but never left, and no row says that runs end there. They count as ends worth 0, so where steps cost, a policy will run to them",
        unknown(),
    ));
    if done_includes_time_outs {
        notes.push(Note::new("every truncated row is also done, so done is taken to include time-outs, and those rows end nothing"));
    }
    notes.extend(Note::naming(
        "these names differ only in letter case or a last full stop, and are read as different",
        look_alikes(&model.states).into_iter().chain(look_alikes(&model.actions)),
    ));
    notes.extend(header.notes().chain(respelled));
    Ok((model, notes))
}

/// The first two `names` that may be one name, typed in two ways. In a list the probabilities would
/// show such a slip, but nothing in a log does.
fn look_alikes(names: &Names) -> Vec<&str> {
    let mut seen = HashMap::new();
    for name in names.iter().filter(|name| name.contains(char::is_alphabetic)) {
        if let Some(earlier) = seen.insert(name.trim_end_matches('.').to_lowercase(), name) {
            return vec![earlier, name];
        }
    }
    Vec::new()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    state: u32,
    action: u32,
    next: u32,
    is_done: bool,
    /// Whether the row is both done and truncated. What that means shows only at the end.
    is_both: bool,
}

struct Transition {
    key: Key,
    samples: f64,
    mean_reward: f64,
}

/// The different transitions, in the order in which they first came.
#[derive(Default)]
struct Tally {
    transitions: Vec<Transition>,
    places: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// Whether some row is truncated and not done.
    has_a_plain_time_out: bool,
}

impl Tally {
    /// Counts the rows that `part` holds, and leaves it none.
    fn take_from(&mut self, part: &mut Part) -> Result<(), ReadError> {
        let mut time_outs = part.time_outs.drain(..).peekable();
        for row in std::mem::take(&mut part.rows).iter() {
            let is_truncated = time_outs.next_if_eq(&row.line).is_some();
            self.has_a_plain_time_out |= is_truncated && !row.done;
            let Row { state, action, next, done: is_done, reward, line, .. } = row;
            let key = Key { state, action, next, is_done, is_both: is_done && is_truncated };
            self.add(key, reward).map_err(|error| error.at(line))?;
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, key: Key, reward: f64) -> Result<(), ReadError> {
        let Self { transitions, places, hasher, .. } = self;
        let hash = hasher.hash_one(key);
        let place = match places.find(hash, |&place| transitions[place as usize].key == key) {
            Some(&place) => place as usize,
            None if transitions.len() == limits::TRANSITIONS => {
                return Err(ReadError::too_large(limits::TRANSITIONS, "different transitions"));
            }
            None => {
                let rehash = |&place: &u32| hasher.hash_one(transitions[place as usize].key);
                places.insert_unique(hash, transitions.len() as u32, rehash);
                transitions.push(Transition { key, samples: 0.0, mean_reward: 0.0 });
                transitions.len() - 1
            }
        };
        // Unlike a sum, a running mean keeps every bit of a reward that never varies.
        let transition = &mut transitions[place];
        transition.samples += 1.0;
        transition.mean_reward += (reward - transition.mean_reward) / transition.samples;
        if !transition.mean_reward.is_finite() {
            let message =
                format!("the reward {reward:e} leaves no finite mean; a log needs finite rewards");
            return Err(ReadError::invalid(message));
        }
        Ok(())
    }

    /// Whether `done` includes time-outs, as in older environments. It does not if the column is headed
    /// `terminated`, or if some truncated row is not done.
    fn done_includes_time_outs(&self, header: &Header) -> bool {
        let has_both = self.transitions.iter().any(|transition| transition.key.is_both);
        has_both && !self.has_a_plain_time_out && !header.says_terminated()
    }

    /// Rows whose probabilities are their numbers of samples.
    fn into_rows(self, done_includes_time_outs: bool) -> Result<Rows, ReadError> {
        drop(self.places);
        let mut rows = Rows::with_capacity(self.transitions.len(), self.transitions.len());
        for Transition { key, samples, mean_reward } in self.transitions {
            let Key { state, action, next, is_done, is_both } = key;
            let done = is_done && !(is_both && done_includes_time_outs);
            let (probability, reward) = (samples, mean_reward);
            rows.push(Row { state, action, next, done, probability, reward, line: 0 })?;
        }
        Ok(rows)
    }
}
