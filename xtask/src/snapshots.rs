//! Comparing reports with the insta snapshots under `fixtures/snapshots/`.

use std::path::Path;

use mdp_lab::{Failure, Reproduce, note};
use mdp_report::{Report, StagedFiles};
use similar::TextDiff;

/// Snapshots hold the results of this seed only.
const SEED: u64 = 0;

/// What insta puts before a text snapshot.
const HEADER: &str = "---\nsource: xtask/src/snapshots.rs\nexpression: report.snapshot()\n---\n";

pub(crate) fn reproduce(command: &Reproduce, bless: bool) -> Result<(), Failure> {
    if bless && command.seed != SEED {
        return Err(Failure::input(format!(
            "snapshots are of seed {SEED}; drop --seed or --bless"
        )));
    }
    let reports = command.run()?;
    if command.seed != SEED {
        note(format_args!("Snapshots are of seed {SEED}, so none was checked."));
        return Ok(());
    }

    let folder = crate::root().join("fixtures/snapshots");
    let mut faults = Vec::new();
    for report in &reports {
        match if bless { write(report, &folder) } else { check(report, &folder) } {
            Ok(()) => note(format_args!(
                "Snapshot {} {}.",
                name(report),
                if bless { "written" } else { "matches" }
            )),
            Err(fault) => faults.push(fault),
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(Failure::other(faults.join("\n"))) }
}

fn name(report: &Report) -> String {
    format!("{}-{}.snap", report.paper, report.scale)
}

fn write(report: &Report, folder: &Path) -> Result<(), String> {
    let stage = || {
        let mut files = StagedFiles::new(folder)?;
        files.write(name(report), |out| write!(out, "{HEADER}{}", report.snapshot()))?;
        files.commit()
    };
    stage().map_err(|error| error.to_string())
}

/// Insta's own assertion reports by panicking, and its environment variables can turn it off.
fn check(report: &Report, folder: &Path) -> Result<(), String> {
    let path = folder.join(name(report));
    let stored = insta::Snapshot::from_file(&path).map_err(|error| {
        format!("cannot read snapshot {}: {error}; --bless writes it", path.display())
    })?;
    let stored = stored.as_text().map(ToString::to_string).unwrap_or_default() + "\n";
    let found = report.snapshot();
    if stored == found {
        return Ok(());
    }
    Err(format!(
        "the results differ from {}; if the change is meant, run again with --bless\n{}",
        path.display(),
        TextDiff::from_lines(&stored, &found)
            .unified_diff()
            .context_radius(0)
            .header("snapshot", "this run")
    ))
}

#[cfg(test)]
mod tests {
    use mdp_papers::PAPERS;
    use mdp_report::{Findings, Scale};

    use super::*;

    fn report_with_steps(steps: f64) -> Report {
        let mut findings = Findings::default();
        findings.metric("steps", steps);
        let [paper, title, citation] = ["toy", "", ""].map(str::to_owned);
        Report { paper, title, citation, seed: SEED, scale: Scale::Quick, findings }
    }

    #[test]
    fn a_missing_or_changed_snapshot_fails_and_a_blessed_one_passes() {
        let folder = tempfile::tempdir().unwrap();
        let (old, new) = (report_with_steps(43.0), report_with_steps(47.5));
        assert!(check(&old, folder.path()).unwrap_err().contains("--bless"));

        write(&old, folder.path()).unwrap();
        assert_eq!(check(&old, folder.path()), Ok(()));
        let difference = check(&new, folder.path()).unwrap_err();
        assert!(difference.contains("-steps = 43\n+steps = 47.5\n"), "{difference}");
    }

    #[test]
    fn every_paper_has_a_snapshot_at_both_scales() {
        for paper in PAPERS {
            for scale in [Scale::Full, Scale::Quick] {
                let path =
                    crate::root().join(format!("fixtures/snapshots/{}-{scale}.snap", paper.name));
                assert!(insta::Snapshot::from_file(&path).is_ok(), "{} is missing", path.display());
            }
        }
    }
}
