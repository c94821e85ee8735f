//! What every reproduction has in common.
//!
//! A paper is a list of [`Experiment`]s. Its settings are TOML, and its prose is Markdown.

mod context;
mod experiment;
mod plan;
mod prose;
mod settings;
mod suite;
mod tally;

use mdp_report::{Report, Scale};

pub use context::Context;
pub use experiment::{Experiment, Listed, Outline};
pub use plan::Plan;
pub use prose::{Section, with_commas};
pub use settings::{SettingsError, check_ends, check_list, check_range, check_runs};
pub use suite::Suite;

use crate::Runner;

/// An experiment joins many crates and can only pass their errors on, so it boxes them.
pub type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// A paper, with the experiments that reproduce it.
#[derive(Clone, Copy, Debug)]
pub struct Reproduction {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its title.
    pub title: &'static str,
    /// Its authors, venue and year.
    pub citation: &'static str,
    /// What a report says of the whole paper, in the Markdown that [`Section`] describes.
    pub prose: &'static str,
    /// Every setting at full scale, as TOML. Its comments are shown to users.
    pub settings: &'static str,
    /// The settings that differ at the quick scale, as TOML.
    pub quick_settings: &'static str,
    /// Its experiments, in the paper's order: an array of [`Listed`].
    pub experiments: &'static dyn Suite,
}

/// An experiment could not be finished. A claim that fails is a finding, not this error.
#[derive(Debug, thiserror::Error)]
#[error("reproducing {paper} failed: {cause}")]
pub struct ReproduceError {
    /// The paper's name.
    pub paper: &'static str,
    /// The error of the method that failed, or [`Stopped`](mdp_core::observe::Stopped).
    pub cause: Box<dyn std::error::Error + Send + Sync>,
}

impl Reproduction {
    /// Runs all the paper's experiments. The same `seed` and `scale` give the same report.
    ///
    /// # Errors
    /// If a method fails where the experiment does not expect it to.
    pub fn reproduce(
        &self,
        seed: u64,
        scale: Scale,
        runner: Runner,
    ) -> Result<Report, ReproduceError> {
        let plan = Plan::new(self, scale);
        plan.map_err(|error| ReproduceError { paper: self.name, cause: error.into() })?
            .run(seed, runner)
    }
}
