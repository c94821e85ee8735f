//! The `completions` command.

use clap_complete::Shell;

use crate::{Failure, print};

/// The arguments of `completions`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Completions {
    /// The shell to write a script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    /// Prints a script that completes the arguments of `program`.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn run(&self, mut program: clap::Command) -> Result<(), Failure> {
        let name = program.get_name().to_owned();
        // The generator panics if a write fails, as one to a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, name, &mut script);
        print(|out| out.write_all(&script))
    }
}
