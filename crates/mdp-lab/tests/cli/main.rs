//! The commands, run as a user runs them.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod asking;
mod basis;
mod commands;
mod comparing;
mod comparing_options;
mod discovering;
mod foreign_files;
mod fragmenting;
mod library;
#[cfg(target_os = "linux")]
mod memory;
mod minimizing;
mod outputs;
mod pictures;
mod planning;
mod reading;
mod reproduce;
mod solving;
mod threads;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const INF: f64 = f64::INFINITY;

/// Running wears the machine half of the time, and a worn one pays little until it is fixed.
const MACHINE: &str = "good,run,good,0.5,4 / good,run,worn,0.5,4 / good,rest,good,1,1 / \
    worn,run,worn,1,1 / worn,fix,good,1,-1";

/// A folder of files in which commands run.
struct Desk(TempDir);

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

impl Desk {
    /// A folder with the sample models.
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for entry in fixtures().join("models").read_dir().unwrap().map(Result::unwrap) {
            std::fs::copy(entry.path(), desk.0.path().join(entry.file_name())).unwrap();
        }
        desk
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), contents).unwrap();
        self
    }

    /// A folder with `m.csv`, whose `rows` are parted by ` / `.
    fn with_rows(rows: &str) -> Self {
        let rows = rows.replace(" / ", "\n");
        Self::new().with("m.csv", format!("state,action,next_state,probability,reward\n{rows}\n"))
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mdp-lab"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code(), out, err }
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "{line}: {ran:?}");
        ran
    }

    #[track_caller]
    fn solve(&self, arguments: &str) -> Solved {
        self.values(&format!("solve {arguments}"))
    }

    #[track_caller]
    fn evaluate(&self, arguments: &str) -> Solved {
        self.values(&format!("evaluate {arguments}"))
    }

    #[track_caller]
    fn values(&self, line: &str) -> Solved {
        let ran = self.succeeds(&format!("{line} --json"));
        Solved { answer: serde_json::from_str(&ran.out).unwrap(), notes: ran.err }
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeeds(&format!("{line} --json")).out).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, message: &str) {
        let ran = self.run(line);
        assert!(
            ran.status == Some(2) && ran.out.is_empty() && ran.err.contains(message),
            "{line}: {ran:?}"
        );
    }
}

struct Solved {
    answer: Value,
    notes: String,
}

impl Solved {
    fn row(&self, state: &str) -> &Value {
        self.answer["states"].as_array().unwrap().iter().find(|row| row["state"] == state).unwrap()
    }

    #[track_caller]
    fn is_near(&self, found: &Value, wanted: f64) -> &Self {
        let bound = self.answer["error_bound"].as_f64().unwrap();
        let is_right = match found.as_f64() {
            Some(found) => (found - wanted).abs() <= bound + 1e-12 * found.abs(),
            None => found.as_str() == Some(&wanted.to_string()),
        };
        assert!(is_right, "{found} is not within {bound} of {wanted}");
        self
    }

    #[track_caller]
    fn value(&self, state: &str, wanted: f64) -> &Self {
        self.is_near(&self.row(state)["value"], wanted)
    }

    #[track_caller]
    fn start(&self, wanted: f64) -> &Self {
        self.is_near(&self.answer["start_value"], wanted)
    }

    #[track_caller]
    fn action(&self, state: &str, wanted: &str) -> &Self {
        assert_eq!(self.row(state)["action"], wanted);
        assert!(self.row(state)["optimal_actions"].as_array().unwrap().contains(&wanted.into()));
        self
    }

    #[track_caller]
    fn says(&self, message: &str) -> &Self {
        assert!(self.notes.contains(message), "{:?} lacks {message:?}", self.notes);
        self
    }
}
