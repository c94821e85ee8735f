//! Comparing reports with stored snapshots, in the text format of insta.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use similar::TextDiff;

use crate::{NanError, Report, StagedFiles, WriteError};

/// What insta puts before a text snapshot.
const HEADER: &str = "---\nsource: mdp-report\nexpression: report.snapshot()\n---\n";

/// A folder with a snapshot of each report, at each scale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshots {
    folder: PathBuf,
}

/// Why a report does not match its snapshot, or did not become one.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum SnapshotError {
    #[error("there is no snapshot {}; bless these results to write it", path.display())]
    Missing { path: PathBuf },
    #[error("the report's name {0:?} cannot name a snapshot, since it holds a slash")]
    Name(String),
    #[error("cannot read snapshot {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("the results differ from {}\n{difference}", path.display())]
    Changed { path: PathBuf, difference: String },
    #[error("a snapshot is of all the experiments with their own settings, and this report is not")]
    OtherSetup,
    #[error(transparent)]
    Nan(#[from] NanError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// A test that returns this error prints it with `Debug`, and a difference needs its line breaks.
impl fmt::Debug for SnapshotError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl Snapshots {
    /// The snapshots in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The name of the file for `report`, such as `foster-dayan-full.snap`.
    pub fn file_name(report: &Report) -> String {
        format!("{}-{}.snap", report.paper, report.scale)
    }

    /// Compares the verdicts and rounded metrics of `report` with its snapshot. If the report
    /// leaves experiments out, the lines that it has are compared.
    ///
    /// Unlike insta's own assertion, it does not panic, and no environment variable turns it off.
    ///
    /// # Errors
    /// If the snapshot is missing or differs, or the report holds a NaN or has a slash in its name.
    pub fn check(&self, report: &Report) -> Result<(), SnapshotError> {
        check_storable(report)?;
        let path = self.folder.join(Self::file_name(report));
        if !path.exists() {
            return Err(SnapshotError::Missing { path });
        }
        let stored = match insta::Snapshot::from_file(&path) {
            Ok(stored) => stored.as_text().map(ToString::to_string).unwrap_or_default(),
            Err(cause) => return Err(SnapshotError::Unreadable { path, cause: cause.to_string() }),
        };
        let (mut stored, found) = (stored + "\n", report.snapshot());
        if !report.findings.setup.experiments_left_out.is_empty() {
            let names = BTreeSet::from_iter(found.lines().map(name_in));
            let shared = stored.split_inclusive('\n').filter(|line| names.contains(name_in(line)));
            stored = shared.collect();
        }
        if stored == found {
            return Ok(());
        }
        let lines = TextDiff::from_lines(&stored, &found);
        let difference =
            lines.unified_diff().context_radius(0).header("snapshot", "this run").to_string();
        Err(SnapshotError::Changed { path, difference })
    }

    /// Makes `report` the snapshot that later ones must match.
    ///
    /// # Errors
    /// If the file cannot be written, or the report holds a NaN, leaves experiments out, has
    /// changed settings or has a slash in its name.
    pub fn bless(&self, report: &Report) -> Result<(), SnapshotError> {
        check_storable(report)?;
        if !report.caveats().is_empty() {
            return Err(SnapshotError::OtherSetup);
        }
        let mut files = StagedFiles::new(&self.folder)?;
        files.write(Self::file_name(report), |out| write!(out, "{HEADER}{}", report.snapshot()))?;
        Ok(files.commit()?)
    }
}

fn check_storable(report: &Report) -> Result<(), SnapshotError> {
    if report.paper.contains(['/', '\\']) {
        return Err(SnapshotError::Name(report.paper.clone()));
    }
    Ok(report.findings.check()?)
}

/// The claim or metric that a line of a snapshot is about.
fn name_in(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Findings;

    fn report_with_steps(steps: f64) -> Report {
        let mut findings = Findings::default();
        findings.metric("steps", steps);
        Report::new("toy", 0, findings)
    }

    #[test]
    fn a_missing_or_changed_snapshot_fails_and_a_blessed_one_passes() {
        let folder = tempfile::tempdir().unwrap();
        let snapshots = Snapshots::new(folder.path().join("new"));
        let (old, new) = (report_with_steps(43.0), report_with_steps(47.5));
        assert!(matches!(snapshots.check(&old), Err(SnapshotError::Missing { .. })));

        snapshots.bless(&old).unwrap();
        snapshots.check(&old).unwrap();
        let difference = format!("{:?}", snapshots.check(&new).unwrap_err());
        assert!(difference.contains("-steps = 43\n+steps = 47.5\n"), "{difference}");
    }

    #[test]
    fn part_of_a_paper_is_checked_against_its_own_lines_and_never_blessed() {
        let folder = tempfile::tempdir().unwrap();
        let snapshots = Snapshots::new(folder.path());
        let mut whole = report_with_steps(43.0);
        whole.findings.metric("other", 1.0);
        snapshots.bless(&whole).unwrap();
        assert!(snapshots.check(&report_with_steps(43.0)).is_err());

        let part = |steps| {
            let mut report = report_with_steps(steps);
            report.findings.setup.experiments_left_out.push("other".into());
            report
        };
        snapshots.check(&part(43.0)).unwrap();
        assert!(matches!(snapshots.check(&part(44.0)), Err(SnapshotError::Changed { .. })));
        assert!(matches!(snapshots.bless(&part(43.0)), Err(SnapshotError::OtherSetup)));
    }

    #[test]
    fn a_name_cannot_lead_out_of_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let report = Report::new("../toy", 0, Findings::default());
        let blessed = Snapshots::new(folder.path().join("inner")).bless(&report);
        assert!(matches!(blessed, Err(SnapshotError::Name(_))));
    }

    #[test]
    fn a_nan_is_never_blessed() {
        let folder = tempfile::tempdir().unwrap();
        let error = Snapshots::new(folder.path()).bless(&report_with_steps(f64::NAN)).unwrap_err();
        assert!(error.to_string().contains("steps"), "{error}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
