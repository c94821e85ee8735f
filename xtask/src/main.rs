//! Development commands, run as `cargo xtask`.
//!
//! It depends on nothing. Each command is a package of its own, built only with what the call needs.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};

const USAGE: &str = "Development commands of mdp-lab

Usage: cargo xtask <COMMAND>

Commands:
  reproduce PAPER   Run a paper's experiments, write its report and, at seed 0, check its snapshot.
                    `cargo xtask reproduce --help` has the papers and the options
  peers [WORKLOAD]  Time mdp-lab against its fastest peers, which are installed from PyPI under target/.
                    Workloads include maze, all-goals, garnet, growth and lockstep [default: all]";

fn main() -> ExitCode {
    let mut arguments = Vec::from_iter(env::args_os().skip(1));
    let wants_help = arguments.iter().any(|it| it == "-h" || it == "--help" || it == "help");
    let place = arguments.iter().position(|it| it == "reproduce" || it == "peers");
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--release", "--manifest-path"]).arg(root.join("Cargo.toml"));

    match place.map(|place| arguments.remove(place)) {
        Some(command) if command == "reproduce" => {
            cargo.args(["--package", "xtask-reproduce", "--features"]);
            cargo.arg(paper_features(&root, &arguments).join(","));
        }
        Some(_) if !wants_help => {
            cargo.current_dir(&root).args(["--package", "benches", "--bin", "peers"]);
        }
        _ if wants_help => return report(io::stdout(), USAGE, 0),
        _ => return report(io::stderr(), USAGE, 2),
    }
    let error = replace_process(cargo.arg("--").args(arguments));
    report(io::stderr(), &format!("error: cannot run cargo: {error}"), 1)
}

/// The feature of each paper that the `arguments` name.
fn paper_features(root: &Path, arguments: &[OsString]) -> Vec<String> {
    let names = arguments.iter().filter_map(|argument| argument.to_str()).map(str::to_lowercase);
    let is_paper = |name: &String| {
        name == "all" || root.join(format!("crates/paper-{name}/Cargo.toml")).is_file()
    };
    names.filter(is_paper).map(|name| format!("mdp-papers/{name}")).collect()
}

/// Signals and the exit status are then those of the `command`. It returns only if that cannot start.
#[cfg(unix)]
fn replace_process(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

fn report(mut out: impl Write, text: &str, status: u8) -> ExitCode {
    // If the stream is closed, there is nowhere left to say so.
    let _ = writeln!(out, "{text}");
    ExitCode::from(status)
}

#[test]
fn only_the_papers_that_are_named_are_built() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let features = |arguments: &[&str]| {
        paper_features(&root, &Vec::from_iter(arguments.iter().map(OsString::from)))
    };
    assert_eq!(features(&["--seed", "3", "Foster-Dayan", "--quick"]), ["mdp-papers/foster-dayan"]);
    assert_eq!(features(&["all"]), ["mdp-papers/all"]);
    assert!(features(&["foster", "--help"]).is_empty());
}
