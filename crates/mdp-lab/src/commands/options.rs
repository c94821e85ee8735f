//! The arguments of `options`.

use mdp_analysis::{Discovery, OptionsSettings};

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::count;

/// The arguments of `options`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// How to find them
    #[arg(long, value_name = "METHOD", ignore_case = true, default_value = "fragments")]
    from: Method,
    /// How many fragments, eigenoptions or bottlenecks [default: as many fragments as the values clearly show; 8 eigenoptions; every bottleneck, up to 32]
    #[arg(long, alias = "fragments", value_name = "N", allow_negative_numbers = true, value_parser = count)]
    count: Option<usize>,
    /// Split each fragment into J children, and add the exits of those too
    #[arg(long, value_name = "J", allow_negative_numbers = true, value_parser = count)]
    children: Option<usize>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Method {
    /// From each fragment into each neighbour
    Fragments,
    /// Up and down the Laplacian's smoothest eigenvectors
    #[value(alias = "eigenoptions")]
    Eigen,
    /// To the states that most shortest paths cross
    #[value(alias = "betweenness")]
    Bottlenecks,
}

impl Options {
    /// Finds the options, and prints and writes them.
    ///
    /// # Errors
    /// If the call or the model is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let from = match self.from {
            Method::Fragments => Discovery::Fragments,
            Method::Eigen => Discovery::Eigen,
            Method::Bottlenecks => Discovery::Bottlenecks,
        };
        let settings = OptionsSettings { from, count: self.count, children: self.children };
        let loaded = self.model.source().load(&terminal)?;
        let folder = self.output.folder(&loaded)?;
        let answer = mdp_analysis::options(&loaded, &settings, &terminal)?;
        self.output.show(&answer, folder, terminal)
    }
}
