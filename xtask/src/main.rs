//! Development commands, run as `cargo xtask`.

mod peers;
mod snapshots;

use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use mdp_lab::{Failure, Reproduce, Threads};

/// Development commands of mdp-lab.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Subcommand)]
enum Command {
    /// Time mdp-lab against its fastest peers, which are installed from PyPI under target/
    Peers {
        /// One workload, such as maze, all-goals, garnet or growth [default: all]
        workload: Option<String>,
    },
    /// Run a paper's experiments, write its report and, at seed 0, check its snapshot
    #[group(skip)]
    Reproduce {
        #[command(flatten)]
        reproduce: Reproduce,
        /// Rewrite the snapshots instead of checking them
        #[arg(long)]
        bless: bool,
    },
}

fn main() -> ExitCode {
    mdp_lab::exit_code(run(Cli::parse()))
}

fn run(cli: Cli) -> Result<(), Failure> {
    cli.threads.start()?;
    match cli.command {
        Command::Peers { workload } => peers::compare(workload),
        Command::Reproduce { reproduce, bless } => snapshots::reproduce(&reproduce, bless),
    }
}

/// The root of the checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

#[test]
fn the_arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
