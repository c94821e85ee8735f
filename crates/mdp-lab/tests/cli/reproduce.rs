//! How `reproduce` fails. What it finds is tested in mdp-papers and by the snapshots.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

fn reproduce(paper: &str, out: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mdp-lab"));
    command.args(["reproduce", paper, "--out"]).arg(out);
    command
}

#[test]
fn an_unknown_paper_is_refused_with_the_known_ones() {
    let folder = tempfile::tempdir().unwrap();
    let output = reproduce("foster", folder.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("possible values: foster-dayan"));
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_before_any_work() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output = reproduce("foster-dayan", file.path()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2));
    assert!(message.starts_with("error: cannot write") && message.contains("--out"), "{message}");
}

#[test]
fn an_interrupted_run_leaves_the_last_report_whole() {
    let out = tempfile::tempdir().unwrap();
    let folder = out.path().join("foster-dayan");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("report.json"), "the last report").unwrap();

    let mut run = reproduce("foster-dayan", out.path()).stderr(Stdio::piped()).spawn().unwrap();
    let stages_begun = BufReader::new(run.stderr.take().unwrap()).lines().take(3).count();
    run.kill().unwrap();
    assert!(stages_begun == 3 && !run.wait().unwrap().success());

    assert_eq!(fs::read_to_string(folder.join("report.json")).unwrap(), "the last report");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
