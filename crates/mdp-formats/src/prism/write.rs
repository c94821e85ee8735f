//! Writing PRISM's dialect.

use std::io::{self, BufWriter, Write};

use mdp_core::solve::EndlessRuns;
use mdp_core::{ActionId, FiniteMdp, Outcome, StateId};

use super::START_LABEL;
use crate::number::Shortest;
use crate::{Model, Names, Note};

/// One of the files that together hold a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The transitions. A terminal state loops.
    Transitions,
    /// The model's own labels, `init` for the starts, and `goal` for the terminal states.
    Labels,
    /// No rewards, since the transitions bear them all. It replaces any earlier file of its name.
    StateRewards,
    /// The rewards.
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
struct Line {
    state: StateId,
    choice: usize,
    action: Option<ActionId>,
    outcome: Outcome,
}

/// Calls `visit` with each row. A choice has one row for each next state, with its mean reward.
fn for_each_line(mdp: &FiniteMdp, mut visit: impl FnMut(Line) -> io::Result<()>) -> io::Result<()> {
    let mut outcomes = Vec::new();
    for state in mdp.states() {
        if mdp.is_terminal(state) {
            visit(Line { state, choice: 0, action: None, outcome: Outcome::new(state, 1.0, 0.0) })?;
        }
        for (index, choice) in mdp.choices(state).enumerate() {
            outcomes.clear();
            outcomes.extend(choice.outcomes());
            outcomes.sort_by_key(|outcome| outcome.next);
            for same in outcomes.chunk_by(|a, b| a.next == b.next) {
                let mut outcome =
                    Outcome { probability: same.iter().map(|o| o.probability).sum(), ..same[0] };
                if same.iter().any(|other| other.reward != outcome.reward) {
                    outcome.reward =
                        same.iter().map(|o| o.probability / outcome.probability * o.reward).sum();
                }
                visit(Line { state, choice: index, action: Some(choice.action), outcome })?;
            }
        }
    }
    Ok(())
}

fn is_identifier(name: &str) -> bool {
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

fn write_labels(model: &Model, mdp: &FiniteMdp, out: &mut impl Write) -> io::Result<()> {
    let starts: Vec<StateId> = mdp.starts().iter().map(|&(state, _)| state).collect();
    let goals: Vec<StateId> = mdp.states().filter(|&state| mdp.is_terminal(state)).collect();
    let goal = goal_label(model);
    let mut labels = vec![(START_LABEL, &starts)];
    let own = model
        .labels
        .iter()
        .filter(|label| label.name != START_LABEL && (goals.is_empty() || label.name != goal));
    labels.extend(own.map(|label| (label.name.as_str(), &label.states)));
    labels.extend((!goals.is_empty()).then_some((goal.as_str(), &goals)));

    let declarations: Vec<String> =
        labels.iter().enumerate().map(|(key, (name, _))| format!("{key}=\"{name}\"")).collect();
    writeln!(out, "{}", declarations.join(" "))?;
    let marks = labels
        .iter()
        .enumerate()
        .flat_map(|(key, (_, states))| states.iter().map(move |&state| (state, key)));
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
            for_each_line(&mdp, |line| {
                count += usize::from(is_written(&line));
                Ok(())
            })?;
            let choices =
                mdp.choice_count() + mdp.states().filter(|&state| mdp.is_terminal(state)).count();
            writeln!(out, "{states} {choices} {count}")?;
            let suffix =
                |name| if is_identifier(name) { format!(" {name}") } else { String::new() };
            let suffixes: Names = model.actions.iter().map(suffix).collect();
            for_each_line(&mdp, |line| {
                let Line { state, choice, action, outcome: Outcome { next, probability, reward } } =
                    line;
                if part == Part::Transitions {
                    let label = action.map_or("", |action| &suffixes[action.index()]);
                    writeln!(out, "{state} {choice} {next} {}{label}", Shortest(probability))?;
                } else if is_written(&line) {
                    writeln!(out, "{state} {choice} {next} {}", Shortest(reward))?;
                }
                Ok(())
            })?;
        }
    }
    out.flush()
}

pub(crate) fn losses(model: &Model) -> Vec<Note> {
    let table = &model.table;
    let mut notes = Vec::new();
    if !model.states.are_positions() {
        notes.push(Note::new(
            "a .tra file cannot hold the names of states, so they are numbered from 0, in order",
        ));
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
        "a .tra file cannot hold these names of actions, so their choices are numbered",
        renamed,
    ));
    if model.transitions().any(|t| t.done && !table.is_terminal(t.outcome.next)) {
        let end = table.state_count();
        notes.push(Note::new(format!(
            "a .tra file cannot hold done, so such transitions lead to a new terminal state, {end}"
        )));
    }
    if !model.done.is_empty() || table.states().any(|state| table.is_terminal(state)) {
        let goal = goal_label(model);
        notes.push(Note::new(format!(
            "a .tra file cannot hold terminal states, so they loop and have the label \"{goal}\""
        )));
    }
    if table.starts().windows(2).any(|pair| pair[0].1 != pair[1].1) {
        notes.push(Note::warning(
            "the start value can change: in a .tra file all starts weigh the same",
        ));
    }
    if model.endless_runs != EndlessRuns::Infinite {
        notes.push(Note::warning("values can change: in a .tra file a run that misses the goal costs infinity, not the sum of its rewards"));
    }
    if model.transitions().any(|transition| transition.outcome.reward < 0.0) {
        notes.push(Note::warning("some rewards are negative, so the .tra file can be solved only with a discount below 1"));
    }
    notes
}
