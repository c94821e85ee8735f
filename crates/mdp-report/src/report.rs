//! All that one reproduction found.

use std::fmt::{self, Write as _};
use std::io;
use std::path::Path;

use serde::Serialize;

use crate::{Claim, Findings, Kind, Setup, StagedFiles, WriteError, significant};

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
        let is_of_a_paper = !self.findings.setup.experiments.is_empty();
        for claim in &self.findings.claims {
            let Claim { id, estimate, rule, .. } = claim;
            let _ = write!(text, "{id}: {} ({estimate} {rule})", claim.verdict());
            if is_of_a_paper && claim.kind() != Kind::Paper {
                let _ = write!(text, " {}", claim.kind());
            }
            text.push('\n');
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
        for figure in &self.findings.figures {
            files
                .write(format!("{}.svg", figure.id), |out| out.write_all(figure.svg.as_bytes()))?;
            files.write(format!("{}.csv", figure.id), |out| figure.data.write_csv(out))?;
        }
        files.write("report.html", |out| out.write_all(self.html().as_bytes()))?;
        files.write("report.json", |out| {
            serde_json::to_writer_pretty(&mut *out, self)?;
            writeln!(out)
        })?;
        files.commit()
    }
}
