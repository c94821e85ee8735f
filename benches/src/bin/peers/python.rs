//! The workloads that call the Python package.

use std::path::Path;
use std::process::Command;

use crate::{Result, peer};

/// From arrays to values, against QuantEcon.
pub(crate) fn run() -> Result {
    peer::run(&mut script("arrays_race")?)
}

/// Every call by itself, through the command and through Python.
pub(crate) fn run_every_call() -> Result {
    peer::run(Command::new(env!("CARGO")).args(["build", "--release", "--package", "mdp-lab"]))?;
    peer::run(script("every_call")?.arg(std::env::current_exe()?.with_file_name("mdp-lab")))
}

fn script(name: &str) -> Result<Command> {
    peer::install(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/mdp-python"))?;
    peer::script(name)
}
