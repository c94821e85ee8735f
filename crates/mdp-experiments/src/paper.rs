//! What every reproduction has in common.

use mdp_core::Seed;
use mdp_report::{Findings, Report, Scale};

use crate::Runner;

/// An experiment joins many crates and can only pass their errors on, so it boxes them.
pub type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// What a paper's experiments are given.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The root of all the paper's seeds.
    pub seed: Seed,
    /// How many runs to make.
    pub scale: Scale,
    /// Spreads the runs over threads, and reports their progress.
    pub runner: Runner<'a>,
}

/// A paper, with the experiments that reproduce it.
#[derive(Clone, Copy, Debug)]
pub struct Reproduction {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its title.
    pub title: &'static str,
    /// Its authors, venue and year.
    pub citation: &'static str,
    /// Runs its experiments, and judges its claims.
    pub experiments: fn(Context) -> Result<Findings>,
}

/// An experiment could not be finished. A claim that fails is a finding, not this error.
#[derive(Debug, thiserror::Error)]
#[error("reproducing {paper} failed: {cause}")]
pub struct ReproduceError {
    /// The paper's name.
    pub paper: &'static str,
    /// The error of the method that failed.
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
        let context = Context { seed: Seed::new(seed).child(self.name, 0), scale, runner };
        let failure = |cause| ReproduceError { paper: self.name, cause };
        let findings = (self.experiments)(context).map_err(failure)?;
        findings.check().map_err(|error| failure(error.into()))?;
        let [paper, title, citation] = [self.name, self.title, self.citation].map(str::to_owned);
        Ok(Report { paper, title, citation, seed, scale, findings })
    }
}
