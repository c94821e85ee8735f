//! `.srew` and `.trew` files.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use super::words::{self, Words};
use super::{Reader, header, place};
use crate::lines::Lines;
use crate::rows::Row;
use crate::{ReadError, limits, number};

/// What one file has given so far.
struct Given {
    /// The number of words in each row.
    width: Option<usize>,
    entries: usize,
    /// For each transition, whether it has had its reward.
    is_paid: Vec<bool>,
    /// For each state, its first row, and at the end the number of rows.
    first_row: Vec<u32>,
    /// By their first row, the parallel steps that have rewards.
    parallel: BTreeMap<usize, ParallelSteps>,
}

/// Steps of a chain that differ in their labels, but have the same state and next state.
///
/// PRISM gives each its own row of rewards, in order and with no label, and leaves out zeros.
struct ParallelSteps {
    rows: Range<usize>,
    rewards: Vec<f64>,
    line: u64,
}

impl ParallelSteps {
    fn pay(&self, rows: &mut [Row]) -> Result<(), ReadError> {
        let steps = &mut rows[self.rows.clone()];
        let (Row { state, next, probability, .. }, given) = (steps[0], self.rewards.len());
        // Among steps that are equally likely, it makes no difference which one pays.
        let are_alike = steps.iter().all(|step| step.probability == probability);
        if given > steps.len() || (given < steps.len() && !are_alike) {
            return Err(ReadError::invalid(format!(
                "state {state}: {} labelled steps lead to state {next}, and the file does not show which pays what; give each a row of its own, 0 if need be, in the order of the .tra file",
                steps.len()
            )));
        }
        steps.iter_mut().zip(&self.rewards).try_for_each(|(step, &reward)| pay(step, reward))
    }
}

fn pay(row: &mut Row, reward: f64) -> Result<(), ReadError> {
    let were_finite = row.reward.is_finite() && reward.is_finite();
    row.reward += reward;
    if row.reward.is_nan() || (were_finite && row.reward.is_infinite()) {
        return Err(ReadError::invalid(format!(
            "state {}: the rewards add up to more than a double can hold",
            row.state
        )));
    }
    Ok(())
}

/// The name in PRISM's comment `# Reward structure "time"`.
fn structure_name(remark: &str) -> Option<&str> {
    let (words, rest) = remark.split_once('"')?;
    let (name, _) = rest.split_once('"')?;
    words.to_ascii_lowercase().contains("reward structure").then_some(name)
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
        let mut given = Given {
            width: None,
            entries: 0,
            is_paid: vec![false; self.rows.len()],
            first_row,
            parallel: BTreeMap::new(),
        };
        let mut header = None;
        while lines.advance()? {
            if words::is_remark(lines.text()) {
                if let Some(name) = structure_name(lines.text()).filter(|_| given.entries == 0)
                    && !self.reward_structures.iter().any(|known| known == name)
                {
                    self.reward_structures.push(name.to_owned());
                }
                continue;
            }
            let words = Words::of(lines.text());
            let line = lines.number();
            if header.is_none() && given.entries == 0 {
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
        for steps in given.parallel.values() {
            steps.pay(&mut self.rows).map_err(|error| error.at(steps.line))?;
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

    /// Whether the `rows`, which share a state and a next state, are steps with different labels.
    /// Otherwise they are one transition that is written in parts.
    fn are_parallel(&self, rows: &[Row]) -> bool {
        let [Row { state, next, .. }, _, ..] = *rows else { return false };
        let labels = &self.step_labels;
        let labels = &labels[labels.partition_point(|&(s, n, _)| (s, n) < (state, next))
            ..labels.partition_point(|&(s, n, _)| (s, n) <= (state, next))];
        !labels.is_empty() && (labels.len() < rows.len() || labels.first() != labels.last())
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
        let reward = number::infinity(reward).map_or_else(|| words::value(reward, "reward"), Ok)?;
        let fault = |message: &str| ReadError::invalid(format!("state {state}: {message}"));
        if reward < 0.0 && reward.is_finite() && !self.allows_negative_rewards {
            return Err(fault(&format!(
                "the reward {reward} is negative, which needs a discount below 1, since a run that misses the goal costs infinity"
            )));
        }

        given.entries += 1;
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
            if self.are_parallel(&self.rows[paid.clone()]) {
                let steps = given.parallel.entry(paid.start);
                let none = ParallelSteps { rows: paid, rewards: Vec::new(), line };
                steps.or_insert(none).rewards.push(reward);
                return Ok(());
            }
        }
        if std::mem::replace(&mut given.is_paid[paid.start], true) {
            return Err(fault("this reward is given twice; keep one row"));
        }
        self.rows[paid].iter_mut().try_for_each(|row| pay(row, reward))
    }
}
