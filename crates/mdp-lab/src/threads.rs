//! The `--threads` option.

use crate::Failure;

/// How many threads to use.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Threads {
    /// Threads to use; this changes only the time [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Starts the process's pool of threads, of which the calling thread is one. Call it once, before any work.
    ///
    /// # Errors
    /// If the system refuses the threads.
    pub fn start(self) -> Result<(), Failure> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        // Otherwise each short parallel step would put this thread to sleep and wake another.
        pool.use_current_thread()
            .build_global()
            .map_err(|error| Failure::other(format!("cannot start threads: {error}")))
    }
}
