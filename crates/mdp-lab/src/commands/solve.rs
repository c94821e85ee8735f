//! The arguments of `solve`.

use crate::Failure;
use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::question::QuestionOptions;
use crate::terminal::Terminal;

/// The arguments of `solve`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Solve {
    #[command(flatten)]
    question: QuestionOptions,
    /// Also give the value of each action: of taking it once, and then acting optimally
    #[arg(long)]
    q_values: bool,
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
        let settings = self.question.settings();
        let loaded = self.model.source().load_to_solve(&settings, &terminal)?;
        let folder = self.output.folder(&loaded)?;
        if folder.is_some() {
            settings.check_output(&loaded)?;
        }
        let mut answer = mdp_analysis::solve(&loaded, &settings, &terminal)?;
        if self.q_values {
            answer = answer.with_q_values()?;
        }
        self.output.show(&answer, folder, terminal)
    }
}
