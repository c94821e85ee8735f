//! The arguments of `convert`.

use std::path::PathBuf;

use crate::console::print_json;
use crate::model::ModelOptions;
use crate::terminal::Terminal;
use crate::{Failure, interrupt, print};

/// The arguments of `convert`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Convert {
    #[command(flatten)]
    model: ModelOptions,
    /// The file to write: .csv, .tsv, .json, .drn, .mdpb, or .tra with its .lab, .srew and .trew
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
    /// If the call or the model is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let path = self.out.clone().unwrap_or_default().join(&self.output);
        // A wrong name is found before a large model is read.
        mdp_analysis::output_format(&path)?;
        let loaded = self.model.source().load(&terminal)?;
        interrupt::clean_up_on_signals();
        let converted = mdp_analysis::convert(&loaded, &path, &terminal)?;
        if self.json { print_json(&converted) } else { print(|out| writeln!(out, "{converted}")) }
    }
}
