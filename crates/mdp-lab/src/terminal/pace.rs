//! When progress is worth showing, and how much time is left.

use std::fmt;
use std::time::Duration;

use mdp_core::observe::Progress;

/// Work that ends sooner than this shows nothing.
const QUIET: Duration = Duration::from_secs(1);
/// A terminal is redrawn this often, which looks smooth and costs nothing.
const REDRAW: Duration = Duration::from_millis(100);
/// The gaps between the lines of a log double up to this, so a long run still shows signs of life.
const LONGEST_GAP: Duration = Duration::from_secs(30);
/// The unit of a whole paper. Its stages are experiments, and a log names each as it begins.
const PAPER_UNIT: &str = "parts";

/// Follows the reports of one command. Times are measured from its first report.
#[derive(Debug)]
pub(super) struct Pace {
    is_log: bool,
    next_shown: Duration,
    stage: String,
    count: Option<Count>,
}

/// Reports that count the same work. Their stage may change along the way.
#[derive(Clone, Copy, Debug)]
struct Count {
    unit: &'static str,
    total: Option<u64>,
    started: Duration,
    done_at_start: u64,
    done: u64,
}

/// Progress that is to be shown. It displays as one line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Status<'a> {
    progress: Progress<'a>,
    elapsed: Duration,
    left: Option<Duration>,
}

impl Pace {
    pub(super) fn new(is_log: bool) -> Self {
        Self { is_log, next_shown: QUIET, stage: String::new(), count: None }
    }

    /// Whether progress goes to a file or a pipe, where nothing can be redrawn.
    pub(super) fn is_log(&self) -> bool {
        self.is_log
    }

    /// Takes a report, and gives what to show for it, if anything.
    pub(super) fn update<'a>(
        &mut self,
        progress: Progress<'a>,
        elapsed: Duration,
    ) -> Option<Status<'a>> {
        let Progress { stage, unit, done, total, .. } = progress;
        let count = match self.count {
            Some(count) if count.unit == unit && count.total == total && count.done <= done => {
                Count { done, ..count }
            }
            _ => Count { unit, total, started: elapsed, done_at_start: done, done },
        };
        self.count = Some(count);

        let is_new_stage = self.stage != stage;
        if is_new_stage {
            stage.clone_into(&mut self.stage);
        }
        let names_an_experiment = self.is_log && is_new_stage && unit == PAPER_UNIT;
        if elapsed < self.next_shown && !names_an_experiment {
            return None;
        }
        let gap = match (self.is_log, unit) {
            (false, _) => REDRAW,
            (true, PAPER_UNIT) => LONGEST_GAP,
            (true, _) => elapsed.min(LONGEST_GAP),
        };
        self.next_shown = elapsed + gap;
        Some(Status { progress, elapsed, left: count.time_left(elapsed) })
    }
}

impl Count {
    /// The time that the rest takes at the mean rate so far. `None` without a total or a rate.
    fn time_left(self, elapsed: Duration) -> Option<Duration> {
        let spent = elapsed - self.started;
        let rate = (self.done - self.done_at_start) as f64 / spent.as_secs_f64();
        let rest = self.total?.saturating_sub(self.done);
        // A rate from the first moments of the work would be noise.
        if spent < QUIET {
            return None;
        }
        Duration::try_from_secs_f64(rest as f64 / rate).ok()
    }
}

impl Status<'_> {
    /// Such as `40 s left`, or empty if that is not known.
    pub(super) fn time_left(&self) -> String {
        match self.left.map(|left| left.as_secs_f64().ceil() as u64) {
            None => String::new(),
            Some(seconds @ ..120) => format!("{seconds} s left"),
            Some(seconds) => format!("{} min left", seconds.div_ceil(60)),
        }
    }
}

impl fmt::Display for Status<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Progress { stage, unit, done, total, error_bound, .. } = self.progress;
        match total {
            Some(total) if unit == PAPER_UNIT => {
                write!(f, "{stage}: {}% of the paper", 100 * done / total.max(1))?
            }
            Some(total) => write!(f, "{stage}: {done} of {total} {unit}")?,
            None => write!(f, "{stage}: {done} {unit}")?,
        }
        if let Some(bound) = error_bound {
            write!(f, ", error at most {bound:.1e}")?;
        }
        write!(f, " ({} s", self.elapsed.as_secs())?;
        if self.left.is_some() {
            write!(f, ", {}", self.time_left())?;
        }
        f.write_str(")")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(pace: &mut Pace, progress: Progress<'_>, milliseconds: u64) -> Option<String> {
        Some(pace.update(progress, Duration::from_millis(milliseconds))?.to_string())
    }

    #[test]
    fn a_log_is_silent_for_a_second_and_then_gets_ever_rarer_lines() {
        let mut pace = Pace::new(true);
        let sweep = |tenth| Progress::new("Solving", tenth, "sweeps").within(0.5);
        let shown = (0..1000).filter(|&tenth| line(&mut pace, sweep(tenth), 100 * tenth).is_some());
        assert_eq!(Vec::from_iter(shown), [10, 20, 40, 80, 160, 320, 620, 920]);
        let last = line(&mut pace, sweep(2000), 200_000);
        assert_eq!(last.as_deref(), Some("Solving: 2000 sweeps, error at most 5.0e-1 (200 s)"));
    }

    #[test]
    fn a_log_names_each_experiment_of_a_paper_at_once_and_the_estimate_carries_on() {
        let mut pace = Pace::new(true);
        let mut part =
            |stage, done, at| line(&mut pace, Progress::new(stage, done, "parts").of(10_000), at);
        assert_eq!(part("Figure 1", 0, 0).as_deref(), Some("Figure 1: 0% of the paper (0 s)"));
        assert_eq!(part("Figure 1", 1000, 4000), None);
        assert_eq!(
            part("Figure 2", 2500, 10_000).as_deref(),
            Some("Figure 2: 25% of the paper (10 s, 30 s left)")
        );
    }

    #[test]
    fn a_terminal_waits_a_second_and_a_new_count_gets_a_new_estimate() {
        let mut pace = Pace::new(false);
        let mut job = |done, at| line(&mut pace, Progress::new("Tuning", done, "jobs").of(10), at);
        assert_eq!([job(0, 0), job(1, 900)], [None, None]);
        assert_eq!(job(5, 50_000).as_deref(), Some("Tuning: 5 of 10 jobs (50 s, 50 s left)"));
        assert_eq!(job(0, 100_000).as_deref(), Some("Tuning: 0 of 10 jobs (100 s)"));
        assert_eq!(job(2, 102_000).as_deref(), Some("Tuning: 2 of 10 jobs (102 s, 8 s left)"));
    }
}
