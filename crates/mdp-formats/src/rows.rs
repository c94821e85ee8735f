//! The transitions of a text file, in the arrays that its model will own.

use std::ops::Range;

use mdp_core::{ActionId, Columns, StateId};

use crate::{Names, ReadError, limits};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub(crate) state: u32,
    pub(crate) action: u32,
    pub(crate) next: u32,
    pub(crate) done: bool,
    pub(crate) probability: f64,
    pub(crate) reward: f64,
    /// 0 where the format has no lines.
    pub(crate) line: u64,
}

impl Row {
    pub(crate) const EMPTY: Self =
        Self { state: 0, action: 0, next: 0, done: false, probability: 0.0, reward: 0.0, line: 0 };

    pub(crate) fn names<'a>(&self, states: &'a Names, actions: &'a Names) -> (&'a str, &'a str) {
        (&states[self.state as usize], &actions[self.action as usize])
    }

    /// A refusal that names this row's line, state and action.
    pub(crate) fn fault(&self, message: String, states: &Names, actions: &Names) -> ReadError {
        let (state, action) = self.names(states, actions);
        ReadError::invalid(message).in_choice(state, action).at(self.line)
    }
}

/// Rows in the order in which they came, until they are sorted.
///
/// Neighbouring rows of one state and action form a run. After sorting, each run is a whole choice.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    /// For each run.
    pub(crate) states: Vec<StateId>,
    pub(crate) actions: Vec<ActionId>,
    first_row: Vec<u32>,
    /// For each row.
    pub(crate) next: Vec<StateId>,
    pub(crate) probabilities: Vec<f64>,
    pub(crate) rewards: Vec<f64>,
    /// The rows past its end are not done.
    done: Vec<bool>,
    /// Where each row came among all, or nothing while none has moved.
    arrivals: Vec<u32>,
    /// The arrival and the line of each row whose line does not follow that of the row before.
    line_jumps: Vec<(u32, u64)>,
    /// The line in which a further row would need no jump.
    next_line: u64,
}

/// The line that is `rows` after `line`, where 0 stands for none.
fn line_after(line: u64, rows: u32) -> u64 {
    if line == 0 { 0 } else { line + u64::from(rows) }
}

/// Inserts a new entry before each of the ascending `places`, and moves each old entry once.
fn insert<T: Copy>(column: &mut Vec<T>, places: &[usize], entry: impl Fn(usize) -> T) {
    let mut end = column.len();
    column.reserve_exact(places.len());
    column.extend((0..places.len()).map(&entry));
    for (index, &place) in places.iter().enumerate().rev() {
        column.copy_within(place..end, place + index + 1);
        column[place + index] = entry(index);
        end = place;
    }
}

impl Rows {
    pub(crate) fn with_capacity(runs: usize, rows: usize) -> Self {
        Self {
            states: Vec::with_capacity(runs),
            actions: Vec::with_capacity(runs),
            first_row: Vec::with_capacity(runs),
            next: Vec::with_capacity(rows),
            probabilities: Vec::with_capacity(rows),
            rewards: Vec::with_capacity(rows),
            ..Self::default()
        }
    }

    /// Rows with no lines, from `columns` that fit together and in which every choice has an outcome.
    pub(crate) fn from_columns(columns: Columns) -> Result<Self, ReadError> {
        let Columns { states, actions, mut first_outcome, next, probabilities, rewards } = columns;
        first_outcome.pop();
        let first_row = first_outcome;
        let rows =
            Self { states, actions, first_row, next, probabilities, rewards, ..Self::default() };
        rows.check_limit(0).map(|()| rows)
    }

    /// Gives back the room that growth by doubling has left.
    fn shrink(&mut self) {
        self.states.shrink_to_fit();
        self.actions.shrink_to_fit();
        self.first_row.shrink_to_fit();
        self.next.shrink_to_fit();
        self.probabilities.shrink_to_fit();
        self.rewards.shrink_to_fit();
    }

    pub(crate) fn len(&self) -> usize {
        self.next.len()
    }

    pub(crate) fn run_count(&self) -> usize {
        self.states.len()
    }

    /// The positions of the rows of a `run`.
    #[inline]
    pub(crate) fn span(&self, run: usize) -> Range<usize> {
        self.start_of(run)..self.start_of(run + 1)
    }

    /// The position of the first row of a `run`, or past the last run the number of rows.
    #[inline]
    pub(crate) fn start_of(&self, run: usize) -> usize {
        self.first_row.get(run).map_or(self.len(), |&first| first as usize)
    }

    /// For each of so many states, whether it has a row.
    pub(crate) fn states_with_rows(&self, state_count: usize) -> Vec<bool> {
        let mut has_rows = vec![false; state_count];
        self.states.iter().for_each(|state| has_rows[state.index()] = true);
        has_rows
    }

    /// The rows of a `run`.
    pub(crate) fn of_run(&self, run: usize) -> impl Iterator<Item = Row> {
        self.span(run).map(move |at| self.row(run, at))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Row> {
        (0..self.run_count()).flat_map(|run| self.of_run(run))
    }

    /// The row at the position `at`, which is in this `run`.
    pub(crate) fn row(&self, run: usize, at: usize) -> Row {
        let arrival = self.arrival(at);
        let jumps = self.line_jumps.partition_point(|&(first, _)| first <= arrival);
        let (first, line) = self.line_jumps[..jumps].last().copied().unwrap_or_default();
        Row {
            state: self.states[run].0,
            action: self.actions[run].0,
            next: self.next[at].0,
            done: self.done.get(at) == Some(&true),
            probability: self.probabilities[at],
            reward: self.rewards[at],
            line: line_after(line, arrival - first),
        }
    }

    fn arrival(&self, at: usize) -> u32 {
        self.arrivals.get(at).copied().unwrap_or(at as u32)
    }

    fn check_limit(&self, more: usize) -> Result<(), ReadError> {
        if self.len() + more > limits::TRANSITIONS {
            return Err(ReadError::too_large(limits::TRANSITIONS, "transitions"));
        }
        Ok(())
    }

    pub(crate) fn push(&mut self, row: Row) -> Result<(), ReadError> {
        self.check_limit(1)?;
        self.push_to_part(row);
        Ok(())
    }

    /// As [`Self::push`], for the few rows of a part that [`Self::append`] will take.
    #[inline(always)]
    pub(crate) fn push_to_part(&mut self, row: Row) {
        if row.line != self.next_line {
            self.line_jumps.push((self.len() as u32, row.line));
        }
        self.next_line = line_after(row.line, 1);
        self.enter_run(StateId(row.state), ActionId(row.action));
        self.push_outcome(StateId(row.next), row.probability, row.reward, row.done);
    }

    /// Starts a run, unless the last is of this `state` and `action`.
    #[inline(always)]
    fn enter_run(&mut self, state: StateId, action: ActionId) {
        if self.actions.last() != Some(&action) || self.states.last() != Some(&state) {
            self.states.push(state);
            self.actions.push(action);
            self.first_row.push(self.len() as u32);
        }
    }

    #[inline(always)]
    fn push_outcome(&mut self, next: StateId, probability: f64, reward: f64, done: bool) {
        if done {
            self.done.resize(self.len(), false);
            self.done.push(true);
        }
        self.next.push(next);
        self.probabilities.push(probability);
        self.rewards.push(reward);
    }

    /// Adds the rows of a `part` in which none has moved.
    pub(crate) fn append(&mut self, part: &Self) -> Result<(), ReadError> {
        if part.len() == 0 {
            return Ok(());
        }
        self.check_limit(part.len())?;
        let before = self.len() as u32;
        for &(first, line) in &part.line_jumps {
            if first > 0 || line != self.next_line {
                self.line_jumps.push((before + first, line));
            }
        }
        self.next_line = part.next_line;
        self.enter_run(part.states[0], part.actions[0]);
        self.states.extend_from_slice(&part.states[1..]);
        self.actions.extend_from_slice(&part.actions[1..]);
        self.first_row.extend(part.first_row[1..].iter().map(|first| before + first));
        if !part.done.is_empty() {
            self.done.resize(self.len(), false);
            self.done.extend_from_slice(&part.done);
        }
        self.next.extend_from_slice(&part.next);
        self.probabilities.extend_from_slice(&part.probabilities);
        self.rewards.extend_from_slice(&part.rewards);
        Ok(())
    }

    /// Replaces the id of each state, and of each next state.
    pub(crate) fn map_states(&mut self, new_id: impl Fn(u32) -> u32) {
        for column in [&mut self.states, &mut self.next] {
            column.iter_mut().for_each(|state| state.0 = new_id(state.0));
        }
    }

    /// Replaces the id of each action.
    pub(crate) fn map_actions(&mut self, new_id: impl Fn(u32) -> u32) {
        self.actions.iter_mut().for_each(|action| action.0 = new_id(action.0));
    }

    /// Sorts by state and action, and keeps the order within a choice.
    pub(crate) fn sort(&mut self) {
        let choices = self.states.iter().zip(&self.actions);
        if choices
            .map(|(state, action)| u64::from(state.0) << 32 | u64::from(action.0))
            .is_sorted_by(|a, b| a < b)
        {
            return;
        }
        let mut order = Vec::from_iter(0..self.run_count() as u32);
        // Most files keep each state's rows together, which leaves only short sorts.
        if !self.states.is_sorted() {
            let keys =
                self.states.iter().zip(0..).map(|(state, run)| u64::from(state.0) << 32 | run);
            let mut keys = Vec::from_iter(keys);
            keys.sort_unstable();
            order.iter_mut().zip(keys).for_each(|(run, key)| *run = key as u32);
        }
        for own in order.chunk_by_mut(|&a, &b| self.states[a as usize] == self.states[b as usize]) {
            own.sort_by_key(|&run| self.actions[run as usize]);
        }
        self.select(order.into_iter().map(|run| run as usize), |_| true);
    }

    /// Sorts by state, action and next state, and keeps the order of equal rows.
    pub(crate) fn sort_with_next(&mut self) {
        self.sort();
        // All runs are sorted if the next state falls only where a run starts. Counting such falls has no
        // branch to mispredict at the end of each run.
        let falls_at = |at: usize| self.next[at] < self.next[at - 1];
        let falls = self.next.windows(2).filter(|pair| pair[1] < pair[0]).count();
        if falls == self.first_row.iter().skip(1).filter(|&&first| falls_at(first as usize)).count()
        {
            return;
        }
        let mut order = Vec::new();
        let mut scratch = Vec::new();
        for run in 0..self.run_count() {
            let span = self.span(run);
            if self.next[span.clone()].is_sorted() {
                continue;
            }
            self.arrivals.extend(self.arrivals.len() as u32..self.len() as u32);
            order.clear();
            order.extend(span.clone());
            order.sort_by_key(|&at| self.next[at]);
            scratch.clear();
            scratch.extend(order.iter().map(|&at| {
                (self.next[at], self.probabilities[at], self.rewards[at], self.arrivals[at])
            }));
            for (at, &moved) in span.zip(&scratch) {
                (self.next[at], self.probabilities[at], self.rewards[at], self.arrivals[at]) =
                    moved;
            }
        }
        debug_assert!(self.done.is_empty(), "no format with done sorts by next state");
    }

    /// Gives each of the ascending `states`, which have no rows among these sorted ones, a loop in its place.
    pub(crate) fn insert_loops(&mut self, states: &[StateId]) -> Result<(), ReadError> {
        if states.is_empty() {
            return Ok(());
        }
        self.check_limit(states.len())?;
        let mut run = 0;
        let runs = Vec::from_iter(states.iter().map(|state| {
            run += self.states[run..].iter().take_while(|&other| other < state).count();
            run
        }));
        let rows = Vec::from_iter(runs.iter().map(|&run| self.start_of(run)));
        let count = self.len();
        self.arrivals.reserve_exact(count + states.len() - self.arrivals.len());
        self.arrivals.extend(self.arrivals.len() as u32..count as u32);
        self.line_jumps.push((count as u32, 0));
        self.next_line = 0;
        for (index, &run) in runs.iter().enumerate() {
            let end = runs.get(index + 1).copied().unwrap_or(self.first_row.len());
            self.first_row[run..end].iter_mut().for_each(|first| *first += index as u32 + 1);
        }
        insert(&mut self.states, &runs, |index| states[index]);
        insert(&mut self.actions, &runs, |_| ActionId(0));
        insert(&mut self.first_row, &runs, |index| (rows[index] + index) as u32);
        insert(&mut self.next, &rows, |index| states[index]);
        insert(&mut self.probabilities, &rows, |_| 1.0);
        insert(&mut self.rewards, &rows, |_| 0.0);
        insert(&mut self.arrivals, &rows, |index| (count + index) as u32);
        debug_assert!(self.done.is_empty(), "no format with done needs loops");
        Ok(())
    }

    /// Keeps the rows at the positions for which `is_kept` holds.
    pub(crate) fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.select(0..self.run_count(), is_kept);
    }

    fn select(&mut self, runs: impl Iterator<Item = usize>, is_kept: impl Fn(usize) -> bool) {
        self.shrink();
        let mut new = Self::with_capacity(self.run_count(), self.len());
        new.arrivals.reserve_exact(self.len());
        for run in runs {
            let (state, action) = (self.states[run], self.actions[run]);
            for at in self.span(run).filter(|&at| is_kept(at)) {
                let done = self.done.get(at) == Some(&true);
                new.enter_run(state, action);
                new.push_outcome(self.next[at], self.probabilities[at], self.rewards[at], done);
                new.arrivals.push(self.arrival(at));
            }
        }
        *self = Self {
            line_jumps: std::mem::take(&mut self.line_jumps),
            next_line: self.next_line,
            ..new
        };
    }

    /// The arrays for a model, and for each row whether it is done, or nothing if none is.
    pub(crate) fn into_columns(mut self) -> (Columns, Vec<bool>) {
        self.first_row.reserve_exact(1);
        self.first_row.push(self.len() as u32);
        if !self.done.is_empty() {
            self.done.resize(self.len(), false);
        }
        self.shrink();
        let Self { states, actions, first_row, next, probabilities, rewards, done, .. } = self;
        (Columns { states, actions, first_outcome: first_row, next, probabilities, rewards }, done)
    }
}
