//! The arguments of `plan`.

use std::path::PathBuf;

use mdp_analysis::{PlanSettings, Structure};

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::{ObjectiveName, unit_interval};

/// The arguments of `plan`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Plan {
    /// Plan with these tasks
    #[arg(long, value_name = "FILE.toml")]
    hierarchy: Option<PathBuf>,
    /// Plan with these options beside the actions: a table of option,state,action, as `options --out` writes
    #[arg(long, value_name = "FILE.csv")]
    options: Option<PathBuf>,
    /// What a reward one step later is worth, from 0 to 1 [default: 1]
    #[arg(long, value_name = "G", allow_negative_numbers = true, value_parser = unit_interval)]
    discount: Option<f64>,
    /// Seek rewards, or avoid them as costs [default: max; a .tra or .drn file has none]
    #[arg(long, ignore_case = true)]
    objective: Option<ObjectiveName>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

impl Plan {
    /// Plans, and prints and writes the result.
    ///
    /// # Errors
    /// If the call, the model or the file is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let load =
            || self.model.source().load_for_discount(self.discount.unwrap_or(1.0), &terminal);
        let (mut loaded, hierarchy, options);
        let structure = match (&self.hierarchy, &self.options) {
            (Some(path), None) => {
                loaded = load()?;
                hierarchy = loaded.read_hierarchy(path, &terminal)?;
                Structure::Hierarchy(&hierarchy)
            }
            (None, Some(path)) => {
                loaded = load()?;
                options = loaded.read_options(path, &terminal)?;
                Structure::Options(&options)
            }
            _ => {
                return Err(Failure::input(
                    "give either --hierarchy FILE.toml or --options FILE.csv",
                ));
            }
        };
        let settings =
            PlanSettings { discount: self.discount, objective: self.objective.map(Into::into) };
        let folder = self.output.folder(&loaded)?;
        let answer = mdp_analysis::plan(&loaded, structure, &settings, &terminal)?;
        self.output.show(&answer, folder, terminal)
    }
}
