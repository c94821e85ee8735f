//! The progress of a contest.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use mdp_core::observe::{Observer, Progress, Stopped};

use crate::{Protocol, Runner};

/// One count of the runs of all contenders, from which an observer can tell the time left.
pub(super) struct Meter<'a> {
    observer: &'a dyn Observer,
    stage: &'a str,
    done: AtomicU64,
    total: u64,
    is_stopped: AtomicBool,
}

impl<'a> Meter<'a> {
    pub(super) fn new<E>(
        runner: Runner<'a>,
        stage: &'a str,
        protocol: &Protocol<E>,
        contenders: usize,
    ) -> Self {
        Self {
            observer: runner.observer(),
            stage,
            done: AtomicU64::new(0),
            total: (contenders * protocol.runs * (protocol.candidates + 1)) as u64,
            is_stopped: AtomicBool::new(false),
        }
    }

    /// Adds `runs` to the count. Once the observer has asked to stop, it always fails.
    pub(super) fn advance(&self, runs: usize) -> Result<(), Stopped> {
        if self.is_stopped.load(Ordering::Relaxed) {
            return Err(Stopped);
        }
        let done = self.done.fetch_add(runs as u64, Ordering::Relaxed) + runs as u64;
        let reply = Progress::new(self.stage, done, "runs").of(self.total).report(self.observer);
        reply.inspect_err(|_| self.is_stopped.store(true, Ordering::Relaxed))
    }
}
