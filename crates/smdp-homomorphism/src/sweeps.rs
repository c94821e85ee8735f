//! How many sweeps planning takes: the measure by which options help it.

use mdp_core::observe::{Observer, Progress, Stopped};
use mdp_core::solve::Objective;
use mdp_core::{CompressedRows, FiniteMdp, StateId};

/// Iteration has converged when no value rises by more than this, or by that part of itself. These
/// are the solver's default tolerances.
const ABSOLUTE: f64 = 1e-6;
const RELATIVE: f64 = 1e-10;
/// Counting is given up after so many transitions, which take some seconds, or after so many passes
/// over the model if that is more.
const MOST_TRANSITIONS: u64 = 2_000_000_000;
const MOST_PASSES: u64 = 1000;
/// The observer hears of the count after about so many transitions.
const TRANSITIONS_BETWEEN_REPORTS: u64 = 1 << 20;

/// Counts the sweeps of synchronous value iteration from one pessimistic value in all states.
///
/// A sweep sets V ← max(V, max (r + γ P V)), and the count includes the last, in which no value rises
/// by more than 10⁻⁶, or 10⁻¹⁰ of itself. Only states whose successors have risen are backed up
/// again. That gives the values of full sweeps, in a time that follows the rises.
///
/// ```
/// use mdp_core::observe::Silent;
/// use mdp_domains::maze::{Dynamics, Maze};
/// use smdp_homomorphism::SweepCounter;
///
/// let corridor = "...G".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
/// assert_eq!(SweepCounter::new(1.0, -100.0).count(&corridor, &Silent)?, Some(4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SweepCounter {
    discount: f64,
    start: f64,
    objective: Objective,
}

impl SweepCounter {
    /// Iterates at `discount`, from the value `start` in every state that is not terminal. No
    /// optimal value may be lower.
    pub fn new(discount: f64, start: f64) -> Self {
        Self { discount, start, objective: Objective::Max }
    }

    /// Under [`Objective::Min`], it iterates on the negatives of the costs, and `start` is such a value.
    #[must_use]
    pub fn objective(self, objective: Objective) -> Self {
        Self { objective, ..self }
    }

    /// The sweeps that `mdp` takes, or `None` if they would cover over 2·10⁹ transitions and over
    /// 1,000 passes.
    ///
    /// # Errors
    /// If `observer` stops the work.
    pub fn count(&self, mdp: &FiniteMdp, observer: &dyn Observer) -> Result<Option<u64>, Stopped> {
        let predecessors = predecessors(mdp);
        let sign = if self.objective == Objective::Min { -1.0 } else { 1.0 };
        let first = |state| if mdp.is_terminal(state) { 0.0 } else { self.start };
        let mut values = Vec::from_iter(mdp.states().map(first));
        let mut due = Vec::from_iter(mdp.states());
        let mut is_due = vec![false; values.len()];
        let mut risen = Vec::new();
        let budget = MOST_TRANSITIONS.max(MOST_PASSES * mdp.transition_count() as u64);
        let (mut sweeps, mut work, mut next_report) = (0, 0, 0);
        while work <= budget {
            if work >= next_report {
                Progress::new("Counting", sweeps, "sweeps").report(observer)?;
                next_report = work + TRANSITIONS_BETWEEN_REPORTS;
            }
            sweeps += 1;
            let mut has_converged = true;
            for state in due.drain(..) {
                is_due[state.index()] = false;
                let old = values[state.index()];
                let mut best = old;
                for choice in mdp.choices(state) {
                    let backup = choice.outcomes().map(|outcome| {
                        let later = self.discount * values[outcome.next.index()];
                        outcome.probability * (sign * outcome.reward + later)
                    });
                    best = best.max(backup.sum());
                    work += choice.next.len() as u64;
                }
                if best > old {
                    has_converged &= best - old <= ABSOLUTE.max(RELATIVE * best.abs());
                    risen.push((state, best));
                }
            }
            if has_converged {
                return Ok(Some(sweeps));
            }
            for (state, value) in risen.drain(..) {
                values[state.index()] = value;
                for &before in predecessors.row(state.index()) {
                    if !std::mem::replace(&mut is_due[before.index()], true) {
                        due.push(before);
                    }
                }
            }
            // In the model's order, a sweep reads memory several times faster.
            due.sort_unstable();
        }
        Ok(None)
    }
}

/// For each state, the states that can lead to it, each once.
fn predecessors(mdp: &FiniteMdp) -> CompressedRows<StateId> {
    let mut successors = CompressedRows::new();
    let mut last_seen_from = vec![None; mdp.state_count()];
    for state in mdp.states() {
        let next = mdp.choices(state).flat_map(|choice| choice.next).copied();
        successors.push_row(
            next.filter(|next| last_seen_from[next.index()].replace(state) != Some(state)),
        );
    }
    let rows = successors.iter().zip(mdp.states());
    let pairs = rows.flat_map(|(row, state)| row.iter().map(move |next| (next.0, state)));
    CompressedRows::from_pairs(mdp.state_count(), pairs)
}
