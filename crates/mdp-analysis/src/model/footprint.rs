//! The memory that it takes to load a model, known before the work starts.
//!
//! Each figure is a measured peak of address space, which is what a limit such as `ulimit -v` counts.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use mdp_domains::maze::{Drawing, Dynamics, Maze};
use mdp_formats::{Format, Model};

use super::InputFormat;
use crate::memory::REMEDY;
use crate::text::counted;
use crate::{Failure, memory};

/// A model holds a next state, a probability and a reward for each transition.
const TRANSITION: f64 = 20.0;
/// While it is built, it holds the state, the action and the first outcome of each choice.
const CHOICE: f64 = 12.0;
/// A maze holds the state of each cell, and the cell and the exits of each state.
const MAZE_CELL: f64 = 8.0;
const MAZE_STATE: f64 = 17.0;
/// A cell's name, with the table that shows it to be unique.
const CELL_NAME: f64 = 60.0;
/// A transition that is read from text waits as a row of 40 bytes until the model is built.
const TEXT_TRANSITION: f64 = 70.0;
/// A state's name, with the tables that find and sort it, and its first choice.
const TEXT_STATE: f64 = 85.0;
/// A string in one of the lists of names that follow a table in JSON.
const LISTED_NAME: f64 = 60.0;
/// For each byte of a stored model: itself, its decoded form, and the model.
const STORED_BYTE: f64 = 4.8;
/// A stored name has its length before it.
const STORED_NAME: f64 = 16.0;
/// For each byte of a stored model that is written: itself, with room to grow, and its parts.
const STORING: f64 = 3.2;
/// For each byte of a maze's text: itself, with room to grow, and its tiles.
const MAZE_BYTE: f64 = 3.0;
/// A table of values is held as text and as fields, and each field becomes a number twice.
const VALUE_BYTE: f64 = 3.2;
const VALUE_FIELD: f64 = 30.0;

/// A smaller file is not worth sampling, since it fits on any machine.
const SMALL_FILE: u64 = 4 << 20;
/// The rows of a file are estimated from this many evenly spread windows of this many bytes.
const WINDOWS: u64 = 32;
const WINDOW_BYTES: usize = 8 << 10;
const SEPARATORS: &[u8] = b",;\t ";

/// Refuses a file that is too large to read in `format`.
pub(super) fn check_file(path: &Path, format: InputFormat) -> Result<(), Failure> {
    let Some(sample) = Sample::of(path) else { return Ok(()) };
    let bytes = match format {
        InputFormat::Stored => STORED_BYTE * sample.length,
        InputFormat::Maze => MAZE_BYTE * sample.length,
        InputFormat::Csv | InputFormat::Prism => sample.rows_need(),
        InputFormat::Drn => sample.drn_need(),
        // A log is streamed, and its size says nothing of its different transitions.
        InputFormat::Log => 0.0,
        InputFormat::Gymnasium => sample.json_need(),
    };
    memory::require(bytes, format_args!("{}: reading this file", path.display()), REMEDY)
}

/// Refuses a table of values that is too large to read.
pub(super) fn check_value_table(path: &Path) -> Result<(), Failure> {
    let Some(sample) = Sample::of(path) else { return Ok(()) };
    let fields = sample.bytes.split(|byte| b",;\t \n".contains(byte)).filter(|it| !it.is_empty());
    let bytes = VALUE_BYTE * sample.length + VALUE_FIELD * sample.scaled(fields.count());
    let work = format_args!("{}: reading this table", path.display());
    memory::require(bytes, work, "give fewer columns of values")
}

/// Windows of a large file, one after another.
struct Sample {
    bytes: Vec<u8>,
    /// Of the whole file.
    length: f64,
}

impl Sample {
    /// `None` for a small file, a pipe, or a file whose reader will say why it cannot be read.
    fn of(path: &Path) -> Option<Self> {
        let length = path.metadata().ok()?.len();
        if length <= SMALL_FILE || length > mdp_formats::limits::FILE_BYTES {
            return None;
        }
        let mut file = File::open(path).ok()?;
        let mut bytes = vec![0; WINDOWS as usize * WINDOW_BYTES];
        for (index, window) in (0..).zip(bytes.chunks_mut(WINDOW_BYTES)) {
            file.seek(SeekFrom::Start(index * (length / WINDOWS))).ok()?;
            file.read_exact(window).ok()?;
        }
        Some(Self { bytes, length: length as f64 })
    }

    /// What a `count` in the sample comes to in the file.
    fn scaled(&self, count: usize) -> f64 {
        count as f64 * self.length / self.bytes.len() as f64
    }

    /// Each line is a transition.
    fn rows_need(&self) -> f64 {
        let lines = self.bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        let rows = lines.map(|line| line.split(|byte| SEPARATORS.contains(byte)));
        let is_state =
            |heading: &[u8]| heading.to_ascii_lowercase().windows(5).any(|it| it == b"state");
        let column = rows.clone().next().and_then(|mut header| header.position(is_state));
        let mut states = Vec::from_iter(rows.map(|mut row| row.nth(column.unwrap_or(0))));
        let transitions = self.scaled(states.len());

        // In a sorted file each run of rows is a new state. In any other, n runs drawn from s states
        // repeat about n² / 2s times, as in the birthday problem.
        states.dedup();
        let runs = states.len();
        let repeats = runs - BTreeSet::from_iter(states).len();
        let states = self.scaled(runs).min((runs * runs) as f64 / (2 * repeats) as f64);
        TEXT_TRANSITION * transitions + TEXT_STATE * states
    }

    /// Each colon is a transition.
    fn drn_need(&self) -> f64 {
        let count = |pattern: &[u8]| self.scaled(occurrences(pattern, &self.bytes));
        TEXT_TRANSITION * count(b":") + TEXT_STATE * count(b"state")
    }

    /// Each innermost list is a transition, and each object a state.
    fn json_need(&self) -> f64 {
        let signs =
            Vec::from_iter(self.bytes.iter().copied().filter(|byte| b"[]{}\":".contains(byte)));
        let count = |pattern: &[u8]| self.scaled(occurrences(pattern, &signs));
        // Only in a list of strings do quotes follow one another, two to a name.
        let names = count(b"\"\"\"") / 2.0;
        TEXT_TRANSITION * count(b"[]") + TEXT_STATE * count(b"}") + LISTED_NAME * names
    }
}

fn occurrences(pattern: &[u8], bytes: &[u8]) -> usize {
    bytes.windows(pattern.len()).filter(|&window| window == pattern).count()
}

fn model_bytes(states: usize, directions: usize, transitions: usize) -> f64 {
    CHOICE * (states * directions) as f64 + TRANSITION * transitions as f64
}

/// Refuses a maze that is too large even with one outcome for each move, before it is laid out.
pub(super) fn check_drawing(drawing: &Drawing, path: &Path) -> Result<(), Failure> {
    let states = drawing.state_count();
    let directions = drawing.directions().len();
    let bytes = MAZE_CELL * drawing.cell_count() as f64
        + (MAZE_STATE + CELL_NAME) * states as f64
        + model_bytes(states, directions, states * directions);
    let work = format_args!("{}: a maze of {}", path.display(), counted(states, "cell"));
    memory::require(bytes, work, REMEDY)
}

/// Refuses to build the model of `maze` and to name its cells, if that is too much.
pub(super) fn check_moves(maze: &Maze, dynamics: Dynamics, path: &Path) -> Result<(), Failure> {
    let states = maze.cells().len();
    let transitions = maze.transition_count(dynamics);
    let bytes =
        CELL_NAME * states as f64 + model_bytes(states, maze.directions().len(), transitions);
    let work = format_args!("{}: a maze of {}", path.display(), counted(transitions, "transition"));
    memory::require(bytes, work, REMEDY)
}

/// Refuses to write `model` in `format`, if the writer's copy of it is too much.
pub(crate) fn check_writing(model: &Model, format: Format, path: &Path) -> Result<(), Failure> {
    if format != Format::Stored {
        return Ok(());
    }
    let table = model.table();
    let bytes = STORING
        * (TRANSITION * table.transition_count() as f64
            + CHOICE * table.choice_count() as f64
            + STORED_NAME * table.state_count() as f64);
    let work = format_args!("{}: writing this file", path.display());
    memory::require(bytes, work, "write a .csv or .json file, which needs no copy of the model")
}
