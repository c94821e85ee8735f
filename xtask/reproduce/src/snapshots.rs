//! Comparing reports with the insta snapshots under `fixtures/snapshots/`.

use std::path::{Path, PathBuf};

use mdp_lab::{Failure, Reproduce, note};
use mdp_report::Snapshots;

/// Snapshots hold the results of this seed only.
const SEED: u64 = 0;

pub(crate) fn reproduce(command: &Reproduce, bless: bool) -> Result<(), Failure> {
    if bless && command.seed != SEED {
        return Err(Failure::input(format!(
            "snapshots are of seed {SEED}; drop --seed or --bless"
        )));
    }
    let reports = command.run()?;
    if command.seed != SEED && !reports.is_empty() {
        note(format_args!("Snapshots are of seed {SEED}, so none was checked."));
        return Ok(());
    }

    let snapshots = Snapshots::new(folder());
    let mut faults = Vec::new();
    for report in &reports {
        if !report.findings.setup.changed_settings.is_empty() {
            note("Settings were changed, so no snapshot was checked.");
            continue;
        }
        let (outcome, result) = if bless {
            ("written", snapshots.bless(report))
        } else {
            ("matches", snapshots.check(report))
        };
        match result {
            Ok(()) => note(format_args!("Snapshot {} {outcome}.", Snapshots::file_name(report))),
            Err(fault) => faults.push(fault.to_string().trim_end().to_owned()),
        }
    }
    if faults.is_empty() {
        return Ok(());
    }
    if !bless {
        faults.push("If these results are meant, run again with --bless.".to_owned());
    }
    Err(Failure::other(faults.join("\n")))
}

fn folder() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("the package lies inside the workspace").join("fixtures/snapshots")
}

#[test]
fn every_paper_has_a_snapshot_at_both_scales() {
    for paper in mdp_papers::NAMES {
        for scale in ["full", "quick"] {
            let path = folder().join(format!("{paper}-{scale}.snap"));
            assert!(path.is_file(), "{} is missing", path.display());
        }
    }
}
