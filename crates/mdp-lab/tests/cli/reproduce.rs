//! The options of `reproduce`, and how it fails. What it finds is tested in mdp-papers and by the snapshots.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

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

/// Runs Foster and Dayan at the quick scale, with these `settings` in a file beside the report.
fn with_settings(folder: &Path, settings: &str, arguments: &[&str]) -> Result<Value, String> {
    fs::write(folder.join("my.toml"), settings).unwrap();
    let mut command = reproduce("foster-dayan", folder);
    command.args(["--quick", "--json", "--settings"]).arg(folder.join("my.toml"));
    let output = command.args(arguments).output().unwrap();
    if output.status.success() {
        return Ok(serde_json::from_slice(&output.stdout).unwrap());
    }
    assert_eq!(output.status.code(), Some(2));
    Err(String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_shown_settings_run_as_they_are_and_an_experiment_gives_the_same_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut show = reproduce("foster-dayan", folder.path());
    let shown = show.args(["--quick", "--show-settings", "--only", "fig3,FIG9"]).output().unwrap();
    let both = with_settings(folder.path(), str::from_utf8(&shown.stdout).unwrap(), &[]).unwrap();
    assert_eq!(both["experiments"], json!(["fig3", "fig9"]));
    assert_eq!(both["changed_settings"], json!([]));
    assert_eq!(both["version"], env!("CARGO_PKG_VERSION"));

    let alone = with_settings(folder.path(), "Learning.GAIN = 10", &["--only", "fig9"]).unwrap();
    assert_eq!(alone["changed_settings"], json!([]));
    let metrics = alone["metrics"].as_object().unwrap();
    assert!(
        metrics.len() == 12 && metrics.iter().all(|(name, value)| both["metrics"][name] == *value)
    );
}

#[test]
fn figure_8_runs_alone_on_a_maze_of_ones_own_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let maze = "S..#...\n.......\n...#..G\n";
    fs::write(folder.path().join("house.txt"), maze).unwrap();
    let settings = "[maze_b]\nmaze = 'house.txt'\ntraining_goals = [[0, 0], [2, 6]]\n\
                    [fig8]\nconventional.actor = 0.1";
    let report = with_settings(folder.path(), settings, &["--only", "fig8"]).unwrap();
    let changed = json!(["fig8.conventional.actor", "maze_b.maze", "maze_b.training_goals"]);
    assert_eq!(report["changed_settings"], changed);
    assert_eq!(report["settings"]["maze_b"]["maze"], maze);
    // In the paper's maze, with its rates, a table takes about 95 steps.
    assert!(report["metrics"]["fig8.conventional.mean_steps"].as_f64().unwrap() < 10.0);
    let page = fs::read_to_string(folder.path().join("foster-dayan/report.html")).unwrap();
    assert!(
        page.contains("These settings were changed") && page.contains("Learning 17 novel goals")
    );
}

#[test]
fn a_wrong_setting_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for (settings, named) in [
        ("fig8.run = 3", "there is no setting fig8.run; choose from runs, "),
        ("fig8.runs = 'many'", "fig8.runs: invalid type"),
        ("fig8.runs = 1", "fig8.runs must be from 2"),
        ("fig8.runs = ", "line 1"),
        ("fig8 = 3", "fig8 is a table"),
        ("learning.gain = nan", "learning.gain cannot be nan"),
        ("experiments = ['fig2']", "there is no experiment \"fig2\"; choose from mazes, "),
        ("maze_b.maze = 'lost.txt'", "lost.txt"),
        (
            "maze_b.maze = 'builtin:four-rooms'\nmaze_b.training_goals = [[0, 0]]",
            "maze_b.training_goals: ",
        ),
        ("maze_b.maze = \"..#..\\n..#..\"", "no path joins"),
    ] {
        let message = with_settings(folder.path(), settings, &[]).unwrap_err();
        assert!(message.contains(named), "{settings}: {message}");
    }
    assert!(!folder.path().join("foster-dayan").exists());
}
