//! The README's table of verdicts, checked against the snapshots that every full run must match.

use std::fs;
use std::path::Path;

use mdp_papers::PAPERS;
use mdp_report::Verdict;

#[test]
fn the_readme_counts_the_verdicts_of_every_paper() {
    let read = |name: &str| {
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)).unwrap()
    };
    let readme = read("README.md");
    for paper in PAPERS {
        let snapshot = read(&format!("fixtures/snapshots/{}-full.snap", paper.name));
        let counts =
            Verdict::ALL.map(|verdict| snapshot.matches(&format!(": {verdict} (")).count());
        let start = format!("| `{}` | {} | {} | {} |", paper.name, counts[0], counts[1], counts[2]);
        assert!(readme.lines().any(|line| line.starts_with(&start)), "no row starts with {start}");
    }
}
