//! `cargo xtask reproduce`: the command of `mdp-lab`, and the check of its snapshots.

mod snapshots;

use std::process::ExitCode;

use clap::Parser;
use mdp_lab::{Reproduce, Threads};

/// Run a paper's experiments, write its report and, at seed 0, check its snapshot
#[derive(Parser)]
#[command(bin_name = "cargo xtask reproduce")]
struct Cli {
    #[command(flatten)]
    reproduce: Reproduce,
    /// Rewrite the snapshots instead of checking them
    #[arg(long, conflicts_with_all = ["only", "settings", "show_settings"])]
    bless: bool,
    #[command(flatten)]
    threads: Threads,
}

fn main() -> ExitCode {
    let Cli { reproduce, bless, threads } = Cli::parse();
    mdp_lab::exit_code(threads.start().and_then(|()| snapshots::reproduce(&reproduce, bless)))
}

#[test]
fn the_arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
