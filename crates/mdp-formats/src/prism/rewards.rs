//! `.srew` and `.trew` files.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use mdp_core::{ActionId, StateId};

use super::scan::{Place, Reward};
use super::words::{self, Words};
use super::{Reader, header};
use crate::lines::Lines;
use crate::rows::Rows;
use crate::{ReadError, limits};

/// What one file has given so far.
struct Given {
    /// The number of words in each row.
    width: Option<usize>,
    entries: usize,
    /// For each transition, whether it has had its reward.
    is_paid: Vec<bool>,
    /// For each state, its first choice, and at the end the number of choices.
    first_choice: Vec<u32>,
    /// By their first row, the parallel steps that have rewards.
    parallel: BTreeMap<usize, ParallelSteps>,
}

/// Steps of a chain that differ in their labels, but have the same state and next state.
///
/// PRISM gives each its own row of rewards, in order and with no label, and leaves out zeros.
struct ParallelSteps {
    state: u32,
    rows: Range<usize>,
    rewards: Vec<f64>,
    line: u64,
}

impl ParallelSteps {
    fn pay(&self, rows: &mut Rows) -> Result<(), ReadError> {
        let state = self.state;
        let next = rows.next[self.rows.start];
        let steps = &rows.probabilities[self.rows.clone()];
        let given = self.rewards.len();
        // Among steps that are equally likely, it makes no difference which one pays.
        let are_alike = steps.iter().all(|&probability| probability == steps[0]);
        if given > steps.len() || (given < steps.len() && !are_alike) {
            return Err(ReadError::invalid(format!(
                "state {state}: {} labelled steps lead to state {next}, and the file does not show which pays what; give each a row of its own, 0 if need be, in the order of the .tra file",
                steps.len()
            )));
        }
        let totals = rows.rewards[self.rows.clone()].iter_mut();
        totals.zip(&self.rewards).try_for_each(|(total, &reward)| pay(total, reward, state))
    }
}

#[inline]
fn pay(total: &mut f64, reward: f64, state: u32) -> Result<(), ReadError> {
    *total = words::add_rewards(*total, reward).ok_or_else(|| {
        ReadError::invalid(format!(
            "state {state}: the rewards add up to more than a double can hold"
        ))
    })?;
    Ok(())
}

/// The name in PRISM's comment `# Reward structure "time"`.
fn structure_name(comment: &str) -> Option<&str> {
    let (words, rest) = comment.split_once('"')?;
    let (name, _) = rest.split_once('"')?;
    words.to_ascii_lowercase().contains("reward structure").then_some(name)
}

/// The name that the comments at the top of a file of rewards give its structure, if they give one.
///
/// # Errors
/// If the top of the file cannot be read as text.
pub fn structure_of(source: impl Read) -> Result<Option<String>, ReadError> {
    let mut lines = Lines::new(source)?;
    while lines.advance()? && words::is_blank_or_comment(lines.text()) {
        if let Some(name) = structure_name(lines.text()) {
            return Ok(Some(name.to_owned()));
        }
    }
    Ok(None)
}

impl Reader {
    /// Adds the rewards of a file, whose rows show whether they are for states or transitions.
    ///
    /// # Errors
    /// If the text is no such file, or is of another model. Some of its rewards may have been added.
    pub fn rewards(&mut self, source: impl Read) -> Result<(), ReadError> {
        let mut lines = Lines::new(source)?;
        let rows = &self.transitions.rows;
        let mut first_choice = vec![rows.run_count() as u32; self.state_count + 1];
        for (choice, state) in rows.states.iter().enumerate().rev() {
            first_choice[state.index()] = choice as u32;
        }
        let mut given = Given {
            width: None,
            entries: 0,
            is_paid: vec![false; rows.len()],
            first_choice,
            parallel: BTreeMap::new(),
        };
        let mut header = None;
        // The first row shows what the others are like.
        while given.entries == 0 && lines.advance()? {
            if words::is_blank_or_comment(lines.text()) {
                if let Some(name) = structure_name(lines.text())
                    && !self.reward_structures.iter().any(|known| known == name)
                {
                    self.reward_structures.push(name.to_owned());
                }
                continue;
            }
            let words = Words::of(lines.text());
            let line = lines.number();
            if header.is_none() {
                if header::is_type_line(words.all()) {
                    continue;
                }
                header = self
                    .announced(&words)
                    .map_err(|error| error.at(line))?
                    .map(|count| (count, line));
                if header.is_some() {
                    continue;
                }
            }
            self.add(words.all(), line, &mut given).map_err(|error| error.at(line))?;
        }
        let scanner = self.scanner();
        let of_states = given.width == Some(2);
        lines.scan_rest(
            |block| scanner.rewards(block, of_states),
            |block, rewards| {
                if let Some(rewards) = rewards {
                    for Reward { place, amount, line } in rewards {
                        self.check_sign(place.state, amount)
                            .and_then(|()| self.give(place, amount, line, &mut given))
                            .map_err(|error| error.at(line))?;
                    }
                    return Ok(());
                }
                for (text, line) in
                    block.lines().filter(|(text, _)| !words::is_blank_or_comment(text))
                {
                    self.add(Words::of(text).all(), line, &mut given)
                        .map_err(|error| error.at(line))?;
                }
                Ok(())
            },
        )?;
        for steps in given.parallel.values() {
            steps.pay(&mut self.transitions.rows).map_err(|error| error.at(steps.line))?;
        }
        match header {
            Some((count, line)) => words::check_count(count, given.entries, "rewards", line),
            None if self.has_counts => {
                Err(ReadError::malformed("the file is empty; it must at least have its header"))
            }
            None => Ok(()),
        }
    }

    /// The number of rewards, if `words` are a header. No row can start with the number of states.
    fn announced(&self, words: &Words<'_>) -> Result<Option<u64>, ReadError> {
        match words.counts().as_deref() {
            Some(&[states, rewards] | &[states, _, rewards])
                if states == self.state_count as u64 =>
            {
                Ok(Some(rewards))
            }
            _ if self.has_counts => Err(ReadError::malformed(format!(
                "this is not the header of rewards for this model; it must start with the {} states, and end with the number of rewards",
                self.state_count
            ))),
            _ => Ok(None),
        }
    }

    /// Whether so many `rows` from `state` to `next` are steps with different labels.
    /// Otherwise they are one transition that is written in parts.
    fn are_parallel(&self, state: u32, next: u32, rows: usize) -> bool {
        if rows < 2 {
            return false;
        }
        let labels = &self.transitions.step_labels;
        let labels = &labels[labels.partition_point(|&(s, n, _)| (s, n) < (state, next))
            ..labels.partition_point(|&(s, n, _)| (s, n) <= (state, next))];
        !labels.is_empty() && (labels.len() < rows || labels.first() != labels.last())
    }

    fn add(&mut self, words: &[&str], line: u64, given: &mut Given) -> Result<(), ReadError> {
        let is_like_the_rest = *given.width.get_or_insert(words.len()) == words.len();
        let (state, target, reward) = match (is_like_the_rest, self.is_chain, words) {
            (true, _, &[state, reward]) => (state, None, reward),
            (true, true, &[state, next, reward]) => (state, Some(("0", next)), reward),
            (true, false, &[state, choice, next, reward]) => (state, Some((choice, next)), reward),
            _ => {
                let choice = if self.is_chain { "" } else { " choice" };
                return Err(ReadError::malformed(format!(
                    "all rows must be 'state reward', or all 'state{choice} next_state reward'"
                )));
            }
        };
        let state = words::index(state, "state", self.state_count)?;
        let reward = words::reward(reward)?;
        self.check_sign(state, reward)?;
        let mut place = Place { state, target: None };
        if let Some((choice, next)) = target {
            let choice = words::index(choice, "choice", limits::STATES)?;
            place.target = Some((choice, words::index(next, "state", self.state_count)?));
        }
        self.give(place, reward, line, given)
    }

    #[inline]
    fn check_sign(&self, state: u32, reward: f64) -> Result<(), ReadError> {
        if reward < 0.0 && reward.is_finite() && !self.allows_negative_rewards {
            return Err(ReadError::invalid(format!(
                "state {state}: the reward {reward} is negative, which needs a discount below 1, since a run that misses the goal costs infinity"
            )));
        }
        Ok(())
    }

    #[inline]
    fn give(
        &mut self,
        place: Place,
        reward: f64,
        line: u64,
        given: &mut Given,
    ) -> Result<(), ReadError> {
        let Place { state, target } = place;
        let fault = |message: &str| ReadError::invalid(format!("state {state}: {message}"));
        given.entries += 1;
        let rows = &self.transitions.rows;
        let first = given.first_choice[state as usize] as usize;
        let end = given.first_choice[state as usize + 1] as usize;
        let mut paid = rows.start_of(first)..rows.start_of(end);
        if let Some((choice, next)) = target {
            let found = rows.actions[first..end].binary_search(&ActionId(choice));
            let span = found.map_or(0..0, |offset| rows.span(first + offset));
            let own = &rows.next[span.clone()];
            let before = own.partition_point(|&other| other < StateId(next));
            let equal = own[before..].partition_point(|other| other.0 == next);
            paid = span.start + before..span.start + before + equal;
            if paid.is_empty() {
                return Err(fault(&format!(
                    "choice {choice} has no transition to state {next} in the .tra file"
                )));
            }
            if self.are_parallel(state, next, paid.len()) {
                let steps = given.parallel.entry(paid.start);
                let none = ParallelSteps { state, rows: paid, rewards: Vec::new(), line };
                steps.or_insert(none).rewards.push(reward);
                return Ok(());
            }
        }
        if std::mem::replace(&mut given.is_paid[paid.start], true) {
            return Err(fault("this reward is given twice; keep one row"));
        }
        let totals = &mut self.transitions.rows.rewards[paid];
        totals.iter_mut().try_for_each(|total| pay(total, reward, state))
    }
}
