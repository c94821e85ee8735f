//! All that one reproduction found.

use std::collections::BTreeMap;
use std::fmt::{self, Write as _};
use std::io;
use std::path::Path;

use serde::Serialize;

use crate::{Claim, Figure, StagedFiles, Table, Verdict, WriteError, significant};

/// How many runs an experiment makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// As many as the paper.
    Full,
    /// The same experiments with fewer runs.
    Quick,
}

impl Scale {
    /// The one of two settings that belongs to this scale.
    pub fn pick<T>(self, full: T, quick: T) -> T {
        match self {
            Self::Full => full,
            Self::Quick => quick,
        }
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.pick("full", "quick"))
    }
}

/// A statement of a paper that no experiment here tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Untested {
    /// Where the paper says so.
    pub source: String,
    /// What it says, in our words, and why it is untested.
    pub statement: String,
}

/// From its source and its statement.
impl From<(&str, &str)> for Untested {
    fn from((source, statement): (&str, &str)) -> Self {
        Self { source: source.into(), statement: statement.into() }
    }
}

/// What a paper's experiments produce.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// What was run, and with what settings.
    #[serde(flatten)]
    pub setup: Setup,
    /// Named figures, for scripts and snapshots.
    pub metrics: BTreeMap<String, f64>,
    /// The paper's claims, in its order.
    pub claims: Vec<Claim>,
    /// Every departure from the paper.
    pub deviations: Vec<String>,
    /// What the paper says and we did not test.
    pub untested: Vec<Untested>,
    /// Paragraphs that open the page, after the count of verdicts.
    #[serde(skip)]
    pub summary: Vec<String>,
    /// The pictures, in the paper's order.
    #[serde(skip)]
    pub figures: Vec<Figure>,
    /// Tables for the page, each after its caption.
    #[serde(skip)]
    pub tables: Vec<(String, Table)>,
}

/// A metric or a claim is NaN, which is a fault of the experiment and no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} is not a number")]
pub struct NanError {
    /// The name of the metric, or the id of the claim.
    pub name: String,
}

impl Findings {
    /// Records a metric.
    pub fn metric(&mut self, name: impl Into<String>, value: f64) {
        self.metrics.insert(name.into(), value);
    }

    /// Checks that every metric, and every figure of a claim, is a number.
    ///
    /// # Errors
    /// On the first NaN.
    pub fn check(&self) -> Result<(), NanError> {
        for (name, value) in &self.metrics {
            if value.is_nan() {
                return Err(NanError { name: name.clone() });
            }
        }
        for Claim { id, estimate, .. } in &self.claims {
            if estimate.value.is_nan() || estimate.bounds().iter().any(|end| end.is_nan()) {
                return Err(NanError { name: id.clone() });
            }
        }
        Ok(())
    }

    /// Adds the results and the prose of `later`, after what is here.
    pub fn append(&mut self, later: Self) {
        let Self { metrics, claims, deviations, untested, summary, figures, tables, setup: _ } =
            later;
        self.metrics.extend(metrics);
        self.claims.extend(claims);
        self.deviations.extend(deviations);
        self.untested.extend(untested);
        self.summary.extend(summary);
        self.figures.extend(figures);
        self.tables.extend(tables);
    }

    /// The claim called `id`.
    pub fn claim(&self, id: &str) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.id == id)
    }

    /// The number of claims with this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.claims.iter().filter(|claim| claim.verdict() == verdict).count()
    }
}

/// What was run for a report, and with what settings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Setup {
    /// The version of mdp-lab.
    pub version: &'static str,
    /// The names of the experiments that were run.
    pub experiments: Vec<String>,
    /// The names of the paper's other experiments.
    pub experiments_left_out: Vec<String>,
    /// The paths of the settings that are not the paper's own at this scale.
    pub changed_settings: Vec<String>,
    /// Every setting.
    pub settings: serde_json::Value,
    /// The same, as a file that runs it again.
    #[serde(skip)]
    pub toml: String,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            experiments: Vec::new(),
            experiments_left_out: Vec::new(),
            changed_settings: Vec::new(),
            settings: serde_json::json!({}),
            toml: String::new(),
        }
    }
}

/// The findings of one reproduction, and what identifies it. It serialises as `report.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The paper's short name.
    pub paper: String,
    /// The paper's title.
    #[serde(skip)]
    pub title: String,
    /// Its authors, venue and year. Empty if the report reproduces no paper.
    #[serde(skip)]
    pub citation: String,
    /// The seed behind every run.
    pub seed: u64,
    /// The number of runs.
    pub scale: Scale,
    /// The results.
    #[serde(flatten)]
    pub findings: Findings,
}

impl Report {
    /// A report of your own experiment, at full scale. It cites no paper, so its page does not call
    /// it a reproduction.
    pub fn new(name: impl Into<String>, seed: u64, findings: Findings) -> Self {
        let paper = name.into();
        Self {
            title: paper.clone(),
            paper,
            citation: String::new(),
            seed,
            scale: Scale::Full,
            findings,
        }
    }

    /// Sentences on how this run falls short of the whole paper with its own settings.
    pub fn caveats(&self) -> Vec<String> {
        let Setup { experiments, experiments_left_out, changed_settings, .. } =
            &self.findings.setup;
        let mut caveats = Vec::new();
        if !changed_settings.is_empty() {
            caveats.push(format!(
                "These settings were changed: {}. The verdicts are about this run and not about the paper, and the \
                 text may describe the usual settings.",
                changed_settings.join(", ")
            ));
        }
        if !experiments_left_out.is_empty() {
            caveats.push(format!("Only these experiments were run: {}.", experiments.join(", ")));
        }
        caveats
    }

    /// Verdicts and rounded metrics, one a line: small, and readable in a diff.
    pub fn snapshot(&self) -> String {
        let mut text = String::from("[claims]\n");
        for claim in &self.findings.claims {
            let Claim { id, estimate, rule, .. } = claim;
            let _ = writeln!(text, "{id}: {} ({estimate} {rule})", claim.verdict());
        }
        text.push_str("\n[metrics]\n");
        for (name, &value) in &self.findings.metrics {
            let _ = writeln!(text, "{name} = {}", significant(value, 5));
        }
        text
    }

    /// Writes `report.html`, `report.json` and each figure into `folder`. No file there changes
    /// until all are complete.
    ///
    /// # Errors
    /// If the folder or a file cannot be written, or the findings hold a NaN.
    pub fn write(&self, folder: &Path) -> Result<(), WriteError> {
        if let Err(nan) = self.findings.check() {
            let cause = io::Error::new(io::ErrorKind::InvalidData, nan);
            return Err(WriteError { path: folder.to_owned(), cause });
        }
        let mut files = StagedFiles::new(folder)?;
        self.findings.figures.iter().try_for_each(|figure| files.write_figure(figure))?;
        files.write("report.html", |out| out.write_all(self.html().as_bytes()))?;
        files.write("report.json", |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })?;
        files.commit()
    }
}
