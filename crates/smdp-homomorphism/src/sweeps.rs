//! How many sweeps planning takes: the measure by which options help it.

use mdp_core::observe::{Observer, Progress};
use mdp_core::solve::Objective;
use mdp_core::{CompressedRows, FiniteMdp, StateId};

use crate::HomomorphismError;

/// Iteration has converged when no value rises by more than this, or by that part of itself. These
/// are the solver's default tolerances.
const ABSOLUTE: f64 = 1e-6;
const RELATIVE: f64 = 1e-10;
/// Counting is given up after this many transitions, which take some seconds, or after this many passes
/// over the model if that is more.
const MOST_TRANSITIONS: u64 = 2_000_000_000;
const MOST_PASSES: u64 = 1000;
/// Once more than one state in this many has risen, a full sweep costs less than listing their predecessors.
const FULL_SWEEP_SHARE: usize = 8;
/// The terms of a backup are summed in this many interleaved parts.
const LANES: usize = 4;
/// The observer hears of the count after about this many transitions.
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
/// let work = SweepCounter::new(1.0, -100.0).count(&corridor, &Silent)?;
/// assert_eq!(work.map(|it| it.sweeps), Some(4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SweepCounter {
    discount: f64,
    start: f64,
    objective: Objective,
}

/// What value iteration took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SweepWork {
    /// The sweeps, the last included.
    pub sweeps: u64,
    /// The transitions that its backups read. Full sweeps would each read all of the model's.
    pub transitions: u64,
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

    /// The work that `mdp` takes, or `None` if the sweeps would cover over 2·10⁹ transitions and over
    /// 1,000 passes.
    ///
    /// # Errors
    /// On a discount outside \[0, 1\] or a start that is not finite, or if `observer` stops the work.
    pub fn count(
        &self,
        mdp: &FiniteMdp,
        observer: &dyn Observer,
    ) -> Result<Option<SweepWork>, HomomorphismError> {
        self.count_below(mdp, |_| f64::INFINITY, observer)
    }

    /// The same sweeps, where no value can rise above the `ceiling` of its state. A choice is then
    /// dropped once its state is worth all that the choice ever can be, which spares most options.
    ///
    /// # Errors
    /// As [`Self::count`].
    pub fn count_below(
        &self,
        mdp: &FiniteMdp,
        ceiling: impl Fn(StateId) -> f64,
        observer: &dyn Observer,
    ) -> Result<Option<SweepWork>, HomomorphismError> {
        HomomorphismError::check_discount(self.discount)?;
        if !self.start.is_finite() {
            return Err(HomomorphismError::TooLarge);
        }
        let by_state = |going_on: &dyn Fn(StateId) -> f64| {
            Vec::from_iter(
                mdp.states().map(|it| if mdp.is_terminal(it) { 0.0 } else { going_on(it) }),
            )
        };
        let candidates = self.candidates(mdp, &by_state(&ceiling));
        let predecessors = predecessors(mdp);
        let mut values = by_state(&|_| self.start);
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
                let old = values[state.index()];
                let mut best = old;
                for candidate in candidates.row(state.index()) {
                    if candidate.ceiling <= best {
                        break;
                    }
                    best = best.max(self.backup(mdp, candidate, &values));
                    work += u64::from(candidate.outcomes[1] - candidate.outcomes[0]);
                }
                if best > old {
                    has_converged &= best - old <= ABSOLUTE.max(RELATIVE * best.abs());
                    risen.push((state, best));
                }
            }
            if has_converged {
                return Ok(Some(SweepWork { sweeps, transitions: work }));
            }
            risen.iter().for_each(|&(state, value)| values[state.index()] = value);
            if risen.len() * FULL_SWEEP_SHARE > values.len() {
                due.extend(mdp.states());
            } else {
                let before = risen.iter().flat_map(|(state, _)| predecessors.row(state.index()));
                for &state in before {
                    if !std::mem::replace(&mut is_due[state.index()], true) {
                        due.push(state);
                    }
                }
                due.iter().for_each(|state| is_due[state.index()] = false);
            }
            risen.clear();
        }
        Ok(None)
    }

    /// The choices of each state, from the highest ceiling down.
    fn candidates(&self, mdp: &FiniteMdp, ceilings: &[f64]) -> CompressedRows<Candidate> {
        let sign = if self.objective == Objective::Min { -1.0 } else { 1.0 };
        let first_outcome = mdp.sparse_rows().first_outcome;
        let mut candidates = CompressedRows::with_capacity(mdp.state_count(), mdp.choice_count());
        for state in mdp.states() {
            candidates.push_row(mdp.choices(state).map(|choice| {
                let outcomes = [first_outcome[choice.index], first_outcome[choice.index + 1]];
                let reward = sign * choice.expected_reward();
                let ceiling =
                    self.backup(mdp, &Candidate { outcomes, reward, ceiling: 0.0 }, ceilings);
                // An infinite ceiling times a discount of 0 is NaN.
                let ceiling = if ceiling.is_nan() { f64::INFINITY } else { ceiling };
                Candidate { outcomes, reward, ceiling }
            }));
            candidates.row_mut(state.index()).sort_by(|a, b| b.ceiling.total_cmp(&a.ceiling));
        }
        candidates
    }

    #[inline]
    fn backup(&self, mdp: &FiniteMdp, candidate: &Candidate, values: &[f64]) -> f64 {
        let rows = mdp.sparse_rows();
        let span = candidate.outcomes[0] as usize..candidate.outcomes[1] as usize;
        let (next, chances) = (&rows.next[span.clone()], &rows.probabilities[span]);
        // An option can have hundreds of exits, and one running sum would wait on each addition.
        let mut sums = [0.0; LANES];
        let (next, last_next) = next.as_chunks::<LANES>();
        let (chances, last_chances) = chances.as_chunks::<LANES>();
        for (next, chances) in next.iter().zip(chances) {
            for lane in 0..LANES {
                sums[lane] += chances[lane] * values[next[lane].index()];
            }
        }
        let rest =
            last_next.iter().zip(last_chances).map(|(next, chance)| chance * values[next.index()]);
        let later = (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest.sum::<f64>();
        candidate.reward + self.discount * later
    }
}

/// A choice, with the most that it can ever be worth.
#[derive(Clone, Copy)]
struct Candidate {
    /// Where its outcomes start and end in the model's rows.
    outcomes: [u32; 2],
    reward: f64,
    ceiling: f64,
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
