//! `.srew` and `.trew` files.

use std::io::Read;

use super::words::{self, Words};
use super::{Reader, place};
use crate::lines::Lines;
use crate::{ReadError, limits};

/// What one file has given so far.
struct Given {
    /// The number of words in each row.
    width: Option<usize>,
    entries: usize,
    /// For each transition, whether it has had its reward.
    is_paid: Vec<bool>,
    /// For each state, its first row, and at the end the number of rows.
    first_row: Vec<u32>,
}

impl Reader {
    /// Adds the rewards of a file, whose rows show whether they are for states or transitions.
    ///
    /// # Errors
    /// If the text is no such file, or is of another model. Some of its rewards may have been added.
    pub fn rewards(&mut self, source: impl Read) -> Result<(), ReadError> {
        let mut lines = Lines::new(source)?;
        let mut first_row = vec![self.rows.len() as u32; self.state_count + 1];
        for (index, row) in self.rows.iter().enumerate().rev() {
            first_row[row.state as usize] = index as u32;
        }
        let mut given =
            Given { width: None, entries: 0, is_paid: vec![false; self.rows.len()], first_row };
        let mut header = None;
        while words::advance(&mut lines)? {
            let (words, line) = (Words::of(lines.text()), lines.number());
            if header.is_none() && given.entries == 0 {
                header = self
                    .announced(&words)
                    .map_err(|error| error.at(line))?
                    .map(|count| (count, line));
                if header.is_some() {
                    continue;
                }
            }
            self.add(words.all(), &mut given).map_err(|error| error.at(line))?;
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

    fn add(&mut self, words: &[&str], given: &mut Given) -> Result<(), ReadError> {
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
        let reward = words::value(reward, "reward")?;
        let fault = |message: &str| ReadError::invalid(format!("state {state}: {message}"));
        if reward < 0.0 && !self.allows_negative_rewards {
            return Err(fault(&format!(
                "the reward {reward} is negative, which needs a discount below 1, since a run that misses the goal costs infinity"
            )));
        }

        let mut paid =
            given.first_row[state as usize] as usize..given.first_row[state as usize + 1] as usize;
        if let Some((choice, next)) = target {
            let key = (
                state,
                words::index(choice, "choice", limits::STATES)?,
                words::index(next, "state", self.state_count)?,
            );
            let own = &self.rows[paid.clone()];
            paid = paid.start + own.partition_point(|row| place(row) < key)
                ..paid.start + own.partition_point(|row| place(row) <= key);
            if paid.is_empty() {
                return Err(fault(&format!(
                    "choice {choice} has no transition to state {next} in the .tra file"
                )));
            }
        }
        if std::mem::replace(&mut given.is_paid[paid.start], true) {
            return Err(fault("this reward is given twice; keep one row"));
        }
        for row in &mut self.rows[paid] {
            row.reward += reward;
            if !row.reward.is_finite() {
                return Err(fault("the rewards add up to more than a double can hold"));
            }
        }
        given.entries += 1;
        Ok(())
    }
}
