//! Writing PRISM's dialect.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use mdp_core::solve::EndlessRuns;
use mdp_core::{ActionId, Choice, FiniteMdp, Outcome, StateId};

use super::START_LABEL;
use crate::error::Quoted;
use crate::number::{push_float, push_integer};
use crate::{Label, Model, Names, Note, write_in_pieces};

/// One of the files that together hold a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The transitions. A terminal state loops.
    Transitions,
    /// The model's own labels, `init` for the starts, and `goal` for the terminal states. PRISM
    /// needs a start, so in a model that has none the first state with actions is `init`.
    Labels,
    /// No rewards, since the transitions bear them all. It replaces any earlier file of its name.
    StateRewards,
    /// The rewards. PRISM keeps one for a choice, so each transition bears the mean of its choice.
    TransitionRewards,
}

impl Part {
    /// Every part.
    pub const ALL: [Self; 4] =
        [Self::Transitions, Self::Labels, Self::StateRewards, Self::TransitionRewards];

    /// The usual extension of the file.
    pub fn extension(self) -> &'static str {
        ["tra", "lab", "srew", "trew"][self as usize]
    }
}

/// A row of the `.tra` file.
pub(crate) struct Line {
    pub(crate) state: StateId,
    pub(crate) choice: usize,
    pub(crate) action: Option<ActionId>,
    pub(crate) outcome: Outcome,
}

fn has_one_reward(choice: Choice<'_>) -> bool {
    choice.rewards.iter().all(|&reward| reward == choice.rewards[0])
}

fn mean_reward(choice: Choice<'_>) -> f64 {
    // The sum would round a reward that needs no mean.
    if has_one_reward(choice) { choice.rewards[0] } else { choice.expected_reward() }
}

/// The start of a model that has none.
fn stand_in_start(mdp: &FiniteMdp) -> Option<StateId> {
    let first = mdp.states().find(|&state| !mdp.is_terminal(state));
    mdp.starts().is_empty().then_some(first.unwrap_or(StateId(0)))
}

/// Calls `visit` with each row of the `states`. A choice has one row for each next state, all with its mean reward.
pub(crate) fn for_each_line(mdp: &FiniteMdp, states: Range<usize>, mut visit: impl FnMut(Line)) {
    let mut outcomes = Vec::new();
    for state in states.map(|state| StateId(state as u32)) {
        if mdp.is_terminal(state) {
            visit(Line { state, choice: 0, action: None, outcome: Outcome::new(state, 1.0, 0.0) });
        }
        for (index, choice) in mdp.choices(state).enumerate() {
            outcomes.clear();
            outcomes.extend(choice.outcomes());
            outcomes.sort_by_key(|outcome| outcome.next);
            let reward = mean_reward(choice);
            for same in outcomes.chunk_by(|a, b| a.next == b.next) {
                let probability = same.iter().map(|outcome| outcome.probability).sum();
                let outcome = Outcome::new(same[0].next, probability, reward);
                visit(Line { state, choice: index, action: Some(choice.action), outcome });
            }
        }
    }
}

pub(crate) fn is_identifier(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The label for the terminal states: `goal`, unless the model has that for others.
fn goal_label(model: &Model) -> String {
    let terminal = || model.table.states().filter(|&state| model.table.is_terminal(state));
    let mut name = "goal".to_owned();
    while model
        .labels
        .iter()
        .any(|label| label.name == name && !label.states.iter().copied().eq(terminal()))
    {
        name.push('_');
    }
    name
}

/// The number of choices, with the loop of each terminal state.
pub(crate) fn choice_count(mdp: &FiniteMdp) -> usize {
    mdp.choice_count() + mdp.states().filter(|&state| mdp.is_terminal(state)).count()
}

/// The labels to write: one for the starts, the model's own, and one for the terminal states.
pub(crate) fn labels_of(model: &Model, mdp: &FiniteMdp) -> Vec<Label> {
    let starts = mdp.starts().iter().map(|&(state, _)| state).chain(stand_in_start(mdp));
    let goals: Vec<StateId> = mdp.states().filter(|&state| mdp.is_terminal(state)).collect();
    let goal = goal_label(model);
    let mut labels = vec![Label { name: START_LABEL.to_owned(), states: starts.collect() }];
    let is_own =
        |label: &&Label| label.name != START_LABEL && (goals.is_empty() || label.name != goal);
    labels.extend(model.labels.iter().filter(is_own).cloned());
    if !goals.is_empty() {
        labels.push(Label { name: goal, states: goals });
    }
    labels
}

fn write_labels(model: &Model, mdp: &FiniteMdp, out: &mut impl Write) -> io::Result<()> {
    let labels = labels_of(model, mdp);
    let declarations: Vec<String> =
        labels.iter().enumerate().map(|(key, label)| format!("{key}=\"{}\"", label.name)).collect();
    writeln!(out, "{}", declarations.join(" "))?;
    let marks = labels
        .iter()
        .enumerate()
        .flat_map(|(key, label)| label.states.iter().map(move |&state| (state, key)));
    let mut marks: Vec<(StateId, usize)> = marks.collect();
    marks.sort_unstable();
    for marks in marks.chunk_by(|a, b| a.0 == b.0) {
        write!(out, "{}:", marks[0].0)?;
        marks.iter().try_for_each(|(_, key)| write!(out, " {key}"))?;
        writeln!(out)?;
    }
    Ok(())
}

/// Writes one `part` of `model`.
///
/// # Errors
/// If `out` fails.
pub fn write(model: &Model, part: Part, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let mdp = model.mdp().map_err(io::Error::other)?;
    let states = mdp.state_count();
    match part {
        Part::Labels => write_labels(model, &mdp, &mut out)?,
        Part::StateRewards => writeln!(out, "{states} 0")?,
        Part::Transitions | Part::TransitionRewards => {
            let is_written = |line: &Line| part == Part::Transitions || line.outcome.reward != 0.0;
            let mut count = 0;
            for_each_line(&mdp, 0..states, |line| count += usize::from(is_written(&line)));
            let choices = choice_count(&mdp);
            writeln!(out, "{states} {choices} {count}")?;
            let suffix =
                |name| if is_identifier(name) { format!(" {name}") } else { String::new() };
            let suffixes: Names = model.actions.iter().map(suffix).collect();
            write_in_pieces(&mut out, states, mdp.transition_count(), |piece, text| {
                for_each_line(&mdp, piece, |line| {
                    if !is_written(&line) {
                        return;
                    }
                    for number in [line.state.index(), line.choice, line.outcome.next.index()] {
                        push_integer(text, number);
                        text.push(b' ');
                    }
                    if part == Part::Transitions {
                        push_float(text, line.outcome.probability);
                        let label = line.action.map_or("", |action| &suffixes[action.index()]);
                        text.extend_from_slice(label.as_bytes());
                    } else {
                        push_float(text, line.outcome.reward);
                    }
                    text.push(b'\n');
                });
                Ok(())
            })?;
        }
    }
    out.flush()
}

/// What is lost in a `file` of a model checker, such as "a .tra file".
pub(crate) fn losses(model: &Model, file: &str) -> Vec<Note> {
    let table = &model.table;
    let mut notes = Vec::new();
    if !model.states.are_positions() {
        notes.push(Note::new(format!(
            "{file} cannot hold the names of states, so they are numbered from 0, in order"
        )));
    }
    let mut is_renamed = vec![false; model.actions.len()];
    for (index, action) in table.states().flat_map(|state| table.actions(state).iter().enumerate())
    {
        let name = &model.actions[action.index()];
        is_renamed[action.index()] |= !is_identifier(name) && name.parse() != Ok(index);
    }
    let renamed =
        model.actions.iter().zip(is_renamed).filter(|&(_, lost)| lost).map(|(name, _)| name);
    notes.extend(Note::naming(
        &format!("{file} cannot hold these names of actions, so their choices are numbered"),
        renamed,
    ));
    if model.transitions().any(|t| t.done && !table.is_terminal(t.outcome.next)) {
        let end = table.state_count();
        notes.push(Note::new(format!(
            "{file} cannot hold done, so such transitions lead to a new terminal state, {end}"
        )));
    }
    if !model.done.is_empty() || table.states().any(|state| table.is_terminal(state)) {
        let goal = goal_label(model);
        notes.push(Note::new(format!(
            "{file} cannot hold terminal states, so they loop and have the label \"{goal}\""
        )));
    }
    if let Some(start) = stand_in_start(table) {
        notes.push(Note::new(format!(
            "the model has no start, and {file} needs one, so state {start} ({}) has the label \"init\"",
            Quoted(&model.states[start.index()])
        )));
    }
    let choices = || table.states().flat_map(|state| table.choices(state));
    if !choices().all(has_one_reward) {
        notes.push(Note::new(
            format!("{file} keeps one reward for an action, so each outcome pays the action's mean, which changes no value"),
        ));
    }
    if table.starts().windows(2).any(|pair| pair[0].1 != pair[1].1) {
        notes.push(Note::warning(format!(
            "the start value can change: in {file} all starts weigh the same"
        )));
    }
    if model.endless_runs != EndlessRuns::Infinite {
        notes.push(Note::warning(format!("values can change: in {file} a run that misses the goal costs infinity, not the sum of its rewards")));
    }
    if choices().any(|choice| mean_reward(choice) < 0.0) {
        notes.push(Note::warning(format!("some rewards are negative, so in {file} a whole run has a value only with a discount below 1")));
    }
    notes
}
