//! The `list` command.

use mdp_papers::PAPERS;
use serde_json::json;

use crate::console::print_json;
use crate::{Failure, print};

/// The arguments of `list`.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct List {
    /// Print the lists as one JSON object
    #[arg(long)]
    json: bool,
}

impl List {
    /// Prints the built-in models and the papers.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn run(self) -> Result<(), Failure> {
        let models = mdp_analysis::built_ins();
        if self.json {
            let models = models.map(|(name, about)| json!({ "name": name, "description": about }));
            let papers = PAPERS.iter().map(|paper| json!({ "name": paper.name, "title": paper.title, "citation": paper.citation }));
            return print_json(
                &json!({ "models": Vec::from_iter(models), "papers": Vec::from_iter(papers) }),
            );
        }
        let width = models.clone().map(|(name, _)| name.len()).max().unwrap_or(0);
        print(|out| {
            writeln!(out, "Models, for `mdp-lab solve MODEL`:")?;
            for (name, description) in models {
                writeln!(out, "  {name:width$}  {description}")?;
            }
            writeln!(out, "\nPapers, for `mdp-lab reproduce PAPER`:")?;
            PAPERS
                .iter()
                .try_for_each(|paper| writeln!(out, "  {:width$}  {}", paper.name, paper.title))
        })
    }
}
