//! The `mdp-lab` command.

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use mdp_lab::{Failure, Reproduce, Threads};

/// Find and use structure in Markov decision processes.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Subcommand)]
enum Command {
    /// Run a paper's experiments, and write a report with a verdict on each claim
    #[command(
        after_help = "Examples:\n  mdp-lab reproduce foster-dayan\n  mdp-lab reproduce all --quick --seed 1 --out results"
    )]
    Reproduce(Reproduce),
}

fn main() -> ExitCode {
    mdp_lab::exit_code(run(Cli::parse()))
}

fn run(cli: Cli) -> Result<(), Failure> {
    cli.threads.start()?;
    match cli.command {
        Command::Reproduce(command) => command.run().map(drop),
    }
}
