//! `cargo xtask peers`, which runs the comparison in the `benches` crate.

use std::process::Command;

use mdp_lab::Failure;

/// A process of its own keeps the workloads out of every other command's build.
pub(crate) fn compare(workload: Option<String>) -> Result<(), Failure> {
    let status = Command::new(env!("CARGO"))
        .current_dir(crate::root())
        .args(["run", "--release", "--package", "benches", "--bin", "peers", "--"])
        .args(workload)
        .status()
        .map_err(Failure::other)?;
    match status.code() {
        Some(0) => Ok(()),
        Some(2) => Err(Failure::input("there is no such workload")),
        _ => Err(Failure::other("the comparison failed")),
    }
}
