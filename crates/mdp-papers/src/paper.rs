//! What every reproduction has in common.

use mdp_core::Seed;
use mdp_experiments::Runner;
use mdp_report::{Findings, Report, Scale};

use crate::PAPERS;

/// An experiment joins many crates and can only pass their errors on, so it boxes them.
pub(crate) type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// What a paper's experiments are given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Context<'a> {
    pub(crate) seed: Seed,
    pub(crate) scale: Scale,
    pub(crate) runner: Runner<'a>,
}

/// A paper that can be reproduced.
#[derive(Clone, Copy, Debug)]
pub struct Paper {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its title.
    pub title: &'static str,
    /// Its authors, venue and year.
    pub citation: &'static str,
    pub(crate) experiments: fn(Context) -> Result<Findings>,
}

/// No paper has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no paper {0:?}; choose from {names}", names = PAPERS.iter().map(|paper| paper.name).collect::<Vec<_>>().join(", "))]
pub struct UnknownPaper(pub String);

/// An experiment could not be finished. A claim that fails is a finding, not this error.
#[derive(Debug, thiserror::Error)]
#[error("reproducing {paper} failed: {cause}")]
pub struct ReproduceError {
    /// The paper's name.
    pub paper: &'static str,
    /// The error of the method that failed.
    pub cause: Box<dyn std::error::Error + Send + Sync>,
}

impl Paper {
    /// The paper called `name`, in any letter case.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, UnknownPaper> {
        let found = PAPERS.iter().find(|paper| paper.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| UnknownPaper(name.to_owned()))
    }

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
        let findings = (self.experiments)(context)
            .map_err(|cause| ReproduceError { paper: self.name, cause })?;
        let [paper, title, citation] = [self.name, self.title, self.citation].map(str::to_owned);
        Ok(Report { paper, title, citation, seed, scale, findings })
    }
}
