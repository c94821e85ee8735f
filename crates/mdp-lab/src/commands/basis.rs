//! The arguments of `basis`.

use mdp_analysis::{BasisSettings, Laplacian, Weights};

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::count;

/// The arguments of `basis`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Basis {
    /// How many of the lowest eigenpairs to find [default with --eigenoptions: those behind the options]
    #[arg(short = 'k', long, value_name = "K", required_unless_present = "eigenoptions", allow_negative_numbers = true, value_parser = count)]
    count: Option<usize>,
    /// Which matrix of the state graph
    #[arg(long, ignore_case = true, default_value = "normalized")]
    laplacian: LaplacianName,
    /// What the edges of the state graph weigh
    #[arg(long, ignore_case = true, default_value = "unit")]
    weights: WeightsName,
    /// Also find N options, two for each eigenvector above 0, that climb it up and down
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count)]
    eigenoptions: Option<usize>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum LaplacianName {
    /// D^−½ (D − W) D^−½
    #[value(alias = "normalised")]
    Normalized,
    /// D − W
    Combinatorial,
    /// Chung's, of a walk that teleports with probability 0.01
    Directed,
}

impl From<LaplacianName> for Laplacian {
    fn from(name: LaplacianName) -> Self {
        match name {
            LaplacianName::Normalized => Self::Normalized,
            LaplacianName::Combinatorial => Self::Combinatorial,
            LaplacianName::Directed => Self::Directed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum WeightsName {
    /// 1 for every possible move, however unlikely
    Unit,
    /// The chance of the move under the uniform policy, averaged over its two directions
    RandomWalk,
}

impl From<WeightsName> for Weights {
    fn from(name: WeightsName) -> Self {
        match name {
            WeightsName::Unit => Self::Unit,
            WeightsName::RandomWalk => Self::RandomWalk,
        }
    }
}

impl Basis {
    /// Finds the eigenpairs, and prints and writes them.
    ///
    /// # Errors
    /// If the call or the model is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let settings = BasisSettings {
            count: self.count,
            laplacian: self.laplacian.into(),
            weights: self.weights.into(),
            eigenoptions: self.eigenoptions,
        };
        let loaded = self.model.source().load(&terminal)?;
        let folder = self.output.folder(&loaded)?;
        let answer = mdp_analysis::basis(&loaded, &settings, &terminal)?;
        self.output.show(&answer, folder, terminal)
    }
}
