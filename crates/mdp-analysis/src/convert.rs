//! The `convert` command.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use mdp_core::observe::{Observer, note};
use mdp_formats::{Format, Model, drn, gymnasium, prism, stored, transition_list};

use crate::model::check_writing;
use crate::text::counted;
use crate::{Failure, Folder, Loaded};

/// What [`convert`] wrote and lost. It serialises as the command's JSON, and displays as its summary.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Converted {
    /// The paths of the files.
    pub files: Vec<String>,
    /// The number of states.
    pub states: usize,
    /// The number of transitions.
    pub transitions: usize,
    /// What the format cannot hold, where no value changes.
    pub notes: Vec<String>,
    /// What the format cannot hold, where values can change.
    pub warnings: Vec<String>,
}

impl fmt::Display for Converted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let states = counted(self.states, "state");
        let transitions = counted(self.transitions, "transition");
        write!(f, "Wrote {}: {states}, {transitions}", self.files.join(", "))
    }
}

/// The format that [`convert`] would write to `path`.
///
/// # Errors
/// If its extension names none.
pub fn output_format(path: &Path) -> Result<Format, Failure> {
    Format::of(path).ok_or_else(|| {
        let path = path.display();
        Failure::input(format!(
            "{path}: end the output's name in .csv, .tsv, .json, .tra, .drn or .mdpb"
        ))
    })
}

/// A model checker's file gives all ends one label, and sends every `done` to one state. So goals that
/// are only some of the ends need a label of their own. Also returns a warning of that.
fn with_goals_apart(loaded: &Loaded) -> Result<(Cow<'_, Model>, Option<String>), Failure> {
    let model = &loaded.model;
    let goals = &loaded.goals;
    let ends = model.end_states();
    let is_labelled = model.labels().iter().any(|label| label.states == *goals);
    let has_one_plain_end = matches!(ends[..], [end] if model.table().is_terminal(end));
    if ends == *goals || is_labelled && !goals.is_empty() || has_one_plain_end {
        return Ok((Cow::Borrowed(model), None));
    }
    let advice = "the copy treats all ends alike, so for the probability of";
    if goals.is_empty() {
        let warning = format!("{advice} reaching some of them, convert with those as --goal");
        return Ok((Cow::Borrowed(model), Some(warning)));
    }
    let mut name = "target".to_owned();
    while model.labels().iter().any(|label| label.name == name) {
        name.push('_');
    }
    let labelled = model.clone().with_label(&name, goals).map_err(Failure::other)?;
    Ok((Cow::Owned(labelled), Some(format!("{advice} the goals, use their label \"{name}\""))))
}

/// Writes the model to `path`, and says what that format cannot hold.
///
/// # Errors
/// If the extension names no format, or a file cannot be written or would replace an input.
pub fn convert(
    loaded: &Loaded,
    path: &Path,
    observer: &dyn Observer,
) -> Result<Converted, Failure> {
    let format = output_format(path)?;
    let parent = path.parent().unwrap_or(path);
    let name = path.file_name().unwrap_or_default();
    let is_for_a_checker = matches!(format, Format::Prism | Format::Drn);
    let (model, warning_on_ends) = if is_for_a_checker {
        with_goals_apart(loaded)?
    } else {
        (Cow::Borrowed(&loaded.model), None)
    };
    let model = &*model;
    check_writing(model, format, path)?;
    let mut folder = Folder::new(parent, loaded)?;
    let has_tabs = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv"));
    match format {
        Format::TransitionList if model.table().transition_count() == 0 => {
            return Err(loaded.refuse("there is no transition to list; write .json or .mdpb"));
        }
        Format::TransitionList if has_tabs => {
            folder.write(name, |out| transition_list::write_tabs(model, out))?
        }
        Format::TransitionList => folder.write(name, |out| transition_list::write(model, out))?,
        Format::Gymnasium => folder.write(name, |out| gymnasium::write(model, out))?,
        Format::Drn => folder.write(name, |out| drn::write(model, out))?,
        Format::Stored => folder.write(name, |out| stored::write(model, out))?,
        Format::Prism => {
            for part in prism::Part::ALL {
                let beside = Path::new(name).with_extension(part.extension());
                let name = if part == prism::Part::Transitions { name } else { beside.as_os_str() };
                folder.write(name, |out| prism::write(model, part, out))?;
            }
        }
        _ => return Err(loaded.refuse(format!("this version cannot write {}", path.display()))),
    }
    let files = folder.commit(observer)?;

    let losses = format.losses(model);
    let mut notes = Vec::new();
    if loaded.maze.is_some() {
        notes.push("the copy holds the maze's moves and slip but not its layout".to_owned());
    }
    notes.extend(losses.iter().filter(|loss| !loss.changes_values()).map(ToString::to_string));
    if is_for_a_checker && model.table().starts().is_empty() {
        notes.push("to choose the start of the copy, give --start".to_owned());
    }
    let warnings = losses.iter().filter(|loss| loss.changes_values()).map(ToString::to_string);
    let warnings = Vec::from_iter(warnings.chain(warning_on_ends));
    for text in &notes {
        note(observer, format_args!("note: {text}"))?;
    }
    for text in &warnings {
        note(observer, format_args!("warning: {text}"))?;
    }
    let states = model.table().state_count();
    let transitions = model.table().transition_count();
    Ok(Converted { files, states, transitions, notes, warnings })
}
