//! The arguments of `minimize`.

use mdp_analysis::MinimizeSettings;

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::{not_negative, unit_interval};

/// The arguments of `minimize`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Minimize {
    /// Match actions by name too, so that north in one state never stands for west in another
    #[arg(long)]
    no_recoding: bool,
    /// Also merge rewards and probabilities that differ by up to E, and bound the value lost
    #[arg(long, value_name = "E", allow_negative_numbers = true, value_parser = not_negative)]
    epsilon: Option<f64>,
    /// The discount, below 1, at which --epsilon bounds the loss; an exact quotient holds for any
    #[arg(long, value_name = "G", allow_negative_numbers = true, value_parser = unit_interval)]
    discount: Option<f64>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

impl Minimize {
    /// Minimises the model, and prints and writes the result.
    ///
    /// # Errors
    /// If the call or the model is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let Self { no_recoding, epsilon, discount, .. } = *self;
        let settings = MinimizeSettings { no_recoding, epsilon, discount };
        let loaded = self.model.source().load(&terminal)?;
        let folder = self.output.folder(&loaded)?;
        let answer = mdp_analysis::minimize(&loaded, &settings, &terminal)?;
        self.output.show(&answer, folder, terminal)
    }
}
