//! Running Rust's work without the GIL, while Python hears of its progress and can stop it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mdp_analysis::Failure;
use mdp_core::observe::{Event, Observer, Progress, Stopped};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Python looks for Ctrl-C this often.
const POLL: Duration = Duration::from_millis(50);
/// Work on a model of up to so many transitions never leaves its thread, and handing it to another
/// would take longer than most of it does.
const SMALL: usize = 4096;

/// One call from Python.
pub(crate) struct Call {
    /// A `mdp_lab._listener.Listener`.
    listener: Py<PyAny>,
    notes: Mutex<Vec<String>>,
    /// The latest progress, until it is shown.
    progress: Mutex<Option<String>>,
    wants_progress: AtomicBool,
    /// The exception that ends the work: Ctrl-C, or one from a user's function.
    interruption: Mutex<Option<PyErr>>,
    is_stopped: AtomicBool,
}

/// No panic can leave these values half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Call {
    pub(crate) fn new(listener: Py<PyAny>) -> Self {
        Self {
            listener,
            notes: Mutex::default(),
            progress: Mutex::default(),
            wants_progress: AtomicBool::new(true),
            interruption: Mutex::default(),
            is_stopped: AtomicBool::new(false),
        }
    }

    /// Does the `work` on the pool of threads, while this thread waits for it and for Ctrl-C.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&dyn Observer) -> Result<T, Failure> + Send,
    ) -> PyResult<T> {
        // A learner that calls back is on the pool already, and must not wait for its own thread.
        if rayon::current_thread_index().is_some() {
            let result = py.detach(|| work(self));
            return self.finish(py, result);
        }
        let threads: Option<usize> = self.listener.getattr(py, "threads")?.extract(py)?;
        let result = pool(threads.unwrap_or(0)).and_then(|pool| {
            py.detach(|| {
                pool.in_place_scope(|scope| {
                    let (sender, receiver) = mpsc::channel();
                    scope.spawn(move |_| drop(sender.send(work(self))));
                    loop {
                        match receiver.recv_timeout(POLL) {
                            Ok(result) => return result,
                            Err(RecvTimeoutError::Timeout) => self.poll(),
                            // The work panicked, and the scope passes that on.
                            Err(RecvTimeoutError::Disconnected) => return Err(Stopped.into()),
                        }
                    }
                })
            })
        });
        self.finish(py, result)
    }

    /// As [`Self::run`], for work that uses threads only if it has many `transitions`.
    pub(crate) fn run_on<T: Send>(
        &self,
        py: Python<'_>,
        transitions: usize,
        work: impl FnOnce(&dyn Observer) -> Result<T, Failure> + Send,
    ) -> PyResult<T> {
        if transitions > SMALL {
            return self.run(py, work);
        }
        // Even a small model takes long over a long horizon.
        let polled = Mutex::new(Instant::now());
        let observer = |event: Event<'_>| {
            let mut polled = locked(&polled);
            if polled.elapsed() >= POLL {
                self.poll();
                *polled = Instant::now();
            }
            self.observe(event)
        };
        let result = py.detach(|| work(&observer));
        self.finish(py, result)
    }

    /// Ends the work with this `error`, unless an earlier one has.
    pub(crate) fn interrupt(&self, error: PyErr) {
        locked(&self.interruption).get_or_insert(error);
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    fn poll(&self) {
        let progress = locked(&self.progress).take();
        self.wants_progress.store(true, Ordering::Relaxed);
        let heard = Python::attach(|py| {
            py.check_signals()?;
            if let Some(line) = progress {
                self.listener.call_method1(py, "progress", (line,))?;
            }
            Ok(())
        });
        if let Err(error) = heard {
            self.interrupt(error);
        }
    }

    /// Passes on the notes, and turns a failure into an exception.
    fn finish<T>(&self, py: Python<'_>, result: Result<T, Failure>) -> PyResult<T> {
        let notes = std::mem::take(&mut *locked(&self.notes));
        self.listener.call_method1(py, "finish", (notes,))?;
        let interruption = locked(&self.interruption).take();
        match (interruption, result) {
            (Some(error), _) => Err(error),
            (None, Ok(value)) => Ok(value),
            (None, Err(failure)) => {
                let arguments = (failure.to_string(), matches!(failure, Failure::Input(_)));
                Err(PyErr::from_value(self.listener.bind(py).call_method1("error", arguments)?))
            }
        }
    }
}

impl Observer for Call {
    fn observe(&self, event: Event<'_>) -> Result<(), Stopped> {
        match event {
            Event::Note(line) => locked(&self.notes).push(line.to_string()),
            Event::Progress(progress) if self.wants_progress.load(Ordering::Relaxed) => {
                self.wants_progress.store(false, Ordering::Relaxed);
                *locked(&self.progress) = Some(in_words(progress));
            }
            _ => {}
        }
        if self.is_stopped() { Err(Stopped) } else { Ok(()) }
    }
}

fn in_words(Progress { stage, unit, done, total, .. }: Progress) -> String {
    match total {
        Some(total) => format!("{stage}: {done} of {total} {unit}"),
        None => format!("{stage}: {done} {unit}"),
    }
}

/// A pool of so many `threads`, or for 0 of one a core.
///
/// It is not rayon's global pool, because a process that `multiprocessing` forks inherits a pool
/// without its threads, and would wait on it for ever.
fn pool(threads: usize) -> Result<Arc<ThreadPool>, Failure> {
    static LAST: Mutex<Option<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut last = locked(&LAST);
    let process = std::process::id();
    match last.take() {
        Some((owner, count, pool)) if (owner, count) == (process, threads) => {
            return Ok(last.insert((owner, count, pool)).2.clone());
        }
        // Dropping the parent's pool would wake threads that are not there.
        Some((owner, _, pool)) if owner != process => std::mem::forget(pool),
        _ => {}
    }
    let built = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = built.map_err(|error| Failure::other(format!("cannot start threads: {error}")))?;
    Ok(last.insert((process, threads, Arc::new(pool))).2.clone())
}
