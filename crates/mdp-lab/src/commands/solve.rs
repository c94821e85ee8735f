//! The arguments of `solve`.

use mdp_analysis::SolveSettings;

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::{Aim, positive, unit_interval};

/// The arguments of `solve`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Solve {
    /// What a reward one step later is worth, from 0 to 1 [default: 1]
    #[arg(long, value_name = "G", allow_negative_numbers = true, value_parser = unit_interval)]
    discount: Option<f64>,
    /// Seek rewards, or avoid them as costs [default: max; a .tra file has none]
    #[arg(long, ignore_case = true)]
    objective: Option<Aim>,
    /// The largest error in any value [default: in each state 1e-6, or 1e-10 of its value if that is more]
    #[arg(long, value_name = "E", allow_negative_numbers = true, value_parser = positive)]
    tolerance: Option<f64>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

impl Solve {
    /// Solves the model, and prints and writes the result.
    ///
    /// # Errors
    /// If the call or the model is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let settings = SolveSettings {
            discount: self.discount,
            objective: self.objective.map(Into::into),
            tolerance: self.tolerance,
        };
        let loaded =
            self.model.source().load_for_discount(self.discount.unwrap_or(1.0), &terminal)?;
        let folder = self.output.folder(&loaded)?;
        let answer = mdp_analysis::solve(&loaded, &settings, &terminal)?;
        self.output.show(&answer, folder, terminal)
    }
}
