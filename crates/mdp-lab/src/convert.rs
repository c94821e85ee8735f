//! The `convert` command.

use std::path::{Path, PathBuf};

use mdp_formats::{Format, gymnasium, prism, stored, transition_list};
use serde_json::json;

use crate::console::print_json;
use crate::model::{ModelOptions, check_writing};
use crate::output::Folder;
use crate::{Failure, note, print};

/// The arguments of `convert`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Convert {
    #[command(flatten)]
    model: ModelOptions,
    /// The file to write: .csv, .tsv, .json, .mdpb, or .tra with its .lab, .srew and .trew
    output: PathBuf,
    /// Print what was written and lost as one JSON object
    #[arg(long)]
    json: bool,
    /// Write OUTPUT inside DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Convert {
    /// Writes the model, and says what the format cannot hold.
    ///
    /// # Errors
    /// If the model cannot be read, or the output cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let path = self.out.clone().unwrap_or_default().join(&self.output);
        let (Some(format), Some(parent), Some(name)) =
            (Format::of(&path), path.parent(), path.file_name())
        else {
            let path = path.display();
            return Err(Failure::input(format!(
                "{path}: end the output's name in .csv, .tsv, .json, .tra or .mdpb"
            )));
        };
        let loaded = self.model.load()?;
        let model = &loaded.model;
        check_writing(model, format, &path)?;
        let mut folder = Folder::new(parent, &loaded.files)?;
        let has_tabs =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv"));
        match format {
            Format::TransitionList if model.table().transition_count() == 0 => {
                return Err(self
                    .model
                    .refuse("there is no transition to list; write .json or .mdpb"));
            }
            Format::TransitionList if has_tabs => {
                folder.write(name, |out| transition_list::write_tabs(model, out))?
            }
            Format::TransitionList => {
                folder.write(name, |out| transition_list::write(model, out))?
            }
            Format::Gymnasium => folder.write(name, |out| gymnasium::write(model, out))?,
            Format::Stored => folder.write(name, |out| stored::write(model, out))?,
            Format::Prism => {
                for part in prism::Part::ALL {
                    let beside = Path::new(name).with_extension(part.extension());
                    let name =
                        if part == prism::Part::Transitions { name } else { beside.as_os_str() };
                    folder.write(name, |out| prism::write(model, part, out))?;
                }
            }
        }
        let files = folder.commit()?;

        let losses = format.losses(model);
        let mut notes = Vec::new();
        if loaded.maze.is_some() {
            notes.push("the copy holds the maze's moves and slip but not its layout, so it cannot be drawn".to_owned());
        }
        notes.extend(losses.iter().filter(|loss| !loss.changes_values()).map(ToString::to_string));
        if format == Format::Prism && model.table().starts().is_empty() {
            notes.push("to choose the start of the copy, give --start".to_owned());
        }
        let warnings = Vec::from_iter(
            losses.iter().filter(|loss| loss.changes_values()).map(ToString::to_string),
        );
        notes.iter().for_each(|text| note(format_args!("note: {text}")));
        warnings.iter().for_each(|text| note(format_args!("warning: {text}")));
        if self.json {
            let (states, transitions) =
                (model.table().state_count(), model.table().transition_count());
            return print_json(&json!({
                "files": files, "states": states, "transitions": transitions,
                "notes": notes, "warnings": warnings,
            }));
        }
        print(|out| writeln!(out, "Wrote {}: {}", files.join(", "), loaded.size()))
    }
}
