//! The arguments of `evaluate`.

use std::path::PathBuf;

use mdp_analysis::GivenPolicy;

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::question::QuestionOptions;
use crate::terminal::Terminal;

/// The arguments of `evaluate`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Evaluate {
    /// A table with the columns state, action and optionally probability, such as solution.csv; or the word uniform
    #[arg(long, value_name = "FILE|uniform")]
    policy: PathBuf,
    #[command(flatten)]
    question: QuestionOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

impl Evaluate {
    /// Evaluates the policy, and prints and writes the result.
    ///
    /// # Errors
    /// If the call, the model or the policy is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let settings = self.question.settings();
        let mut loaded = self.model.source().load_to_solve(&settings, &terminal)?;
        let policy = if self.policy.as_os_str().eq_ignore_ascii_case("uniform") {
            GivenPolicy::Uniform
        } else {
            loaded.read_policy(&self.policy, &terminal)?
        };
        let folder = self.output.folder(&loaded)?;
        let answer = mdp_analysis::evaluate(&loaded, policy, &settings, &terminal)?;
        self.output.show(&answer, folder, terminal)
    }
}
