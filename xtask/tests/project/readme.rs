//! The README's table of verdicts, checked against the snapshots that every full run must match.

use std::fs;
use std::path::Path;

use mdp_papers::NAMES;
use mdp_report::{Kind, Verdict};

#[test]
fn the_readme_counts_each_kind_of_claim_of_every_paper() {
    let read = |name: &str| {
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)).unwrap()
    };
    let readme = read("README.md");
    for paper in NAMES {
        let snapshot = read(&format!("fixtures/snapshots/{paper}-full.snap"));
        let cells = Kind::ALL.map(|kind| {
            let end = if kind == Kind::Paper { ")".to_owned() } else { format!(") {kind}") };
            let counts = Verdict::ALL.map(|verdict| {
                let is_one =
                    |line: &&str| line.contains(&format!(": {verdict} (")) && line.ends_with(&end);
                snapshot.lines().filter(is_one).count().to_string()
            });
            counts.join(" / ")
        });
        let start = format!("| `{paper}` | {} |", cells.join(" | "));
        assert!(readme.lines().any(|line| line.starts_with(&start)), "no row starts with {start}");
    }
}
