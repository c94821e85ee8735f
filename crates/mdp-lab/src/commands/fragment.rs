//! The arguments of `fragment`.

use std::path::PathBuf;

use mdp_analysis::FragmentSettings;

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::count;

/// The arguments of `fragment`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Fragment {
    /// How many fragments, or auto for as many as the values clearly show, up to 100
    #[arg(long, value_name = "K|auto", default_value = "auto", allow_negative_numbers = true, value_parser = amount)]
    fragments: Amount,
    /// Split each fragment into J children too; 2,2 splits each of those again, and so on
    #[arg(long, value_name = "J,...", allow_negative_numbers = true, value_delimiter = ',', action = clap::ArgAction::Set, value_parser = count)]
    children: Vec<usize>,
    /// How many goals to spread over the model [default: 4 for each fragment; 64 for auto]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count)]
    train_goals: Option<usize>,
    /// Fit to your own value functions instead: a state a row, and a task a column
    #[arg(long, value_name = "FILE.csv", conflicts_with = "train_goals")]
    values: Option<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    Exactly(usize),
    Auto,
}

fn amount(text: &str) -> Result<Amount, &'static str> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(Amount::Auto);
    }
    count(text).map(Amount::Exactly).map_err(|_| "give a whole number from 1, or auto")
}

impl Fragment {
    /// Fits the fragments, and prints and writes them.
    ///
    /// # Errors
    /// If the call or the model is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let mut loaded = self.model.source().load(&terminal)?;
        let values =
            self.values.as_deref().map(|path| loaded.read_values(path, &terminal)).transpose()?;
        let fragments = match self.fragments {
            Amount::Exactly(count) => Some(count),
            Amount::Auto => None,
        };
        let settings = FragmentSettings {
            fragments,
            children: self.children.clone(),
            train_goals: self.train_goals,
            values,
        };
        let folder = self.output.folder(&loaded)?;
        let answer = mdp_analysis::fragment(&loaded, settings, &terminal)?;
        self.output.show(&answer, folder, terminal)
    }
}
