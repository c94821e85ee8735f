//! Showing an answer as the options ask.

use std::path::PathBuf;

use mdp_analysis::{Answer, Folder, Loaded};

use crate::console::print_json;
use crate::terminal::Terminal;
use crate::{Failure, interrupt, note, print};

/// The options for the results of a command on a model.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct OutputOptions {
    /// Print the whole result as one JSON object
    #[arg(long)]
    pub(crate) json: bool,
    /// Write tables and pictures into DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl OutputOptions {
    /// The folder of `--out`, if any. Open it before long work, so that a wrong one is found at once.
    pub(crate) fn folder<'a>(&self, loaded: &'a Loaded) -> Result<Option<Folder<'a>>, Failure> {
        if self.out.is_none() && loaded.has_chosen_view() {
            note("note: --plot and --facet draw nothing without --out DIR");
        }
        self.out.as_deref().map(|path| Folder::new(path, loaded)).transpose()
    }

    /// Writes the files of `answer` into the `folder`, if there is one, and prints its JSON or summary.
    pub(crate) fn show(
        &self,
        answer: &impl Answer,
        folder: Option<Folder<'_>>,
        terminal: Terminal,
    ) -> Result<(), Failure> {
        terminal.clear();
        if let Some(mut folder) = folder {
            interrupt::clean_up_on_signals();
            answer.write(&mut folder)?;
            note(format_args!("Wrote {}", folder.commit(&terminal)?.join(", ")));
        }
        if self.json { print_json(answer) } else { print(|out| answer.summarise(out)) }
    }
}
