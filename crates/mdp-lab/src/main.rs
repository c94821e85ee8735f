//! The `mdp-lab` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    mdp_lab::main(std::env::args_os()).into()
}
