//! Modified policy iteration, for discounted models that mix quickly.
//!
//! There the error soon becomes the same in every state. The span of the residuals shows when, and
//! one shift then removes it, however near 1 the discount is.

use super::{BATCH, fetch};
use crate::StateId;
use crate::solve::effort::{Meter, Tolerance};
use crate::solve::problem::{Problem, larger, largest};

const MAX_ROUNDS: usize = 30;
/// A policy is evaluated until the span of its residuals has shrunk to this part.
const EVALUATE_TO: f64 = 0.1;
/// A model that needs more sweeps for that is left to the other methods.
const MAX_EVALUATION_SWEEPS: usize = 12;

/// Values, and whether their residuals are as small as the tolerance asks.
pub(crate) fn modified_policy_iteration(
    problem: &Problem,
    tolerance: Tolerance,
    meter: &mut Meter,
) -> (Vec<f64>, bool) {
    let count = problem.state_count();
    let lapse = 1.0 - problem.discount;
    let may_shift = problem.terminals().next().is_none();
    let mut values = vec![0.0; count];
    let mut next: Vec<f64> = (0..count).map(|state| problem.best_reward(state)).collect();
    let mut greedy = Greedy::new(problem);
    let mut chain = Chain::new(problem);
    // The shift that centres the residuals, and the largest that then remains.
    let centre = |old: &[f64], new: &[f64]| {
        let (low, high) = range_of_changes(old, new);
        let middle = if may_shift { low / 2.0 + high / 2.0 } else { 0.0 };
        (middle / lapse, larger(high - middle, middle - low))
    };
    let mut rough = Rough::default();
    for _ in 0..MAX_ROUNDS {
        if rough.error > 0.0 {
            greedy.improve(problem, &values, &rough.values, rough.error, &mut next);
        } else {
            greedy.improve(problem, &values, &values, 0.0, &mut next);
        }
        meter.count(count);
        let (shift, residual) = centre(&values, &next);
        let size = values.iter().fold(0.0, |size, value| larger(size, (value + shift).abs()));
        let needed = larger(0.5 * lapse * tolerance.aim(size), 16.0 * f64::EPSILON * size);
        if residual + rough.error <= needed {
            values.iter_mut().for_each(|value| *value += shift);
            return (values, true);
        }
        chain.follow(problem, &greedy.policy);
        let enough = larger(residual * EVALUATE_TO, needed / 2.0);
        let mut evaluate = || {
            std::mem::swap(&mut values, &mut next);
            if rough.copy(&values, enough / 100.0) {
                chain.step(problem.discount, &rough.values, &mut next);
            } else {
                chain.step(problem.discount, &values, &mut next);
            }
            centre(&values, &next).1 <= enough
        };
        if !(0..MAX_EVALUATION_SWEEPS).any(|_| evaluate()) || !largest(&next).is_finite() {
            break;
        }
    }
    (values, false)
}

/// The values in single precision, of which twice as many stay in the cache.
#[derive(Default)]
struct Rough {
    values: Vec<f32>,
    /// The most by which one is wrong, or 0 if there is no copy.
    error: f64,
}

impl Rough {
    /// Copies `values` if that errs by less than `allowed`.
    fn copy(&mut self, values: &[f64], allowed: f64) -> bool {
        let size = crate::simd::vectorized(
            #[inline(always)]
            || largest(values),
        );
        let error = size * f64::from(f32::EPSILON);
        let is_enough = error < allowed && (size as f32 * f32::EPSILON).is_normal();
        self.error = if is_enough { error } else { 0.0 };
        self.values.clear();
        if is_enough {
            self.values.extend(values.iter().map(|&value| value as f32));
        }
        is_enough
    }
}

#[inline(always)]
fn mean<V: Copy + Into<f64>>(next: &[StateId], probabilities: &[f64], values: &[V]) -> f64 {
    let term = |next: StateId, p: f64| p * values[next.index()].into();
    let ((next, odd_next), (chances, odd_chance)) = (next.as_chunks(), probabilities.as_chunks());
    let odd = odd_next.first().zip(odd_chance.first()).map_or(0.0, |(&next, &p)| term(next, p));
    // Pairs halve both the loop and its chain of additions.
    next.iter().zip(chances).fold(odd, |sum, (&[a, b], &[p, q])| sum + (term(a, p) + term(b, q)))
}

fn range_of_changes(old: &[f64], new: &[f64]) -> (f64, f64) {
    let changes = old.iter().zip(new).map(|(old, new)| new - old);
    let (fall, rise) = changes.fold((-f64::MAX, -f64::MAX), |(fall, rise), change| {
        (larger(fall, -change), larger(rise, change))
    });
    (-fall, rise)
}

/// Policy improvement that skips the choices which cannot have caught up with the best.
struct Greedy {
    policy: Vec<usize>,
    /// A choice's look-ahead is at most its ceiling plus `rise`.
    ceilings: Vec<f64>,
    rise: f64,
    last_values: Vec<f64>,
}

impl Greedy {
    fn new(problem: &Problem) -> Self {
        let best = |state| {
            let reward = problem.best_reward(state);
            let mut choices = problem.mdp.choices_of(state);
            choices.find(|&choice| problem.rewards[choice] == reward).unwrap_or(usize::MAX)
        };
        let policy = (0..problem.state_count()).map(best).collect();
        let last_values = vec![0.0; problem.state_count()];
        Self { policy, ceilings: problem.rewards.clone(), rise: 0.0, last_values }
    }

    /// `next` holds the look-aheads of the policy on `values`, and gets those of the new policy.
    /// They are worked out from a `copy` of the values that is within `error`.
    fn improve<V: Copy + Into<f64>>(
        &mut self,
        problem: &Problem,
        values: &[f64],
        copy: &[V],
        error: f64,
        next: &mut [f64],
    ) {
        let mdp = problem.mdp;
        self.rise += problem.discount * range_of_changes(&self.last_values, values).1;
        self.last_values.copy_from_slice(values);
        let (mut rivals, mut outcomes) = (Vec::new(), Vec::new());
        for first in (0..next.len()).step_by(BATCH) {
            let mut count = 0;
            for (state, current) in (first..).zip(&next[first..]).take(BATCH) {
                let choices = problem.mdp.choices_of(state);
                if choices.is_empty() {
                    continue;
                }
                let to_beat = current - self.rise;

                rivals.resize(rivals.len().max(count + choices.len()), (0, 0));
                self.ceilings[self.policy[state]] = f64::NEG_INFINITY;
                for choice in choices {
                    // Always writing, and only sometimes counting, leaves no branch to guess.
                    rivals[count] = (state, choice);
                    count += usize::from(self.ceilings[choice] > to_beat);
                }
                self.ceilings[self.policy[state]] = to_beat + error;
            }
            outcomes.extend(rivals[..count].iter().map(|rival| problem.mdp.outcomes_of(rival.1)));
            fetch(problem.mdp, &outcomes);
            for (&(state, choice), outcomes) in rivals.iter().zip(outcomes.drain(..)) {
                let future = mean(&mdp.next[outcomes.clone()], &mdp.probabilities[outcomes], copy);
                let look_ahead = problem.rewards[choice] + problem.discount * future;
                self.ceilings[choice] = look_ahead + error - self.rise;
                self.policy[state] =
                    if look_ahead > next[state] { choice } else { self.policy[state] };
                next[state] = larger(next[state], look_ahead);
            }
        }
    }
}

/// The transitions of one policy, side by side in memory.
struct Chain {
    policy: Vec<usize>,
    rows: Vec<Row>,
    next: Vec<StateId>,
    probabilities: Vec<f64>,
}

/// Each state has room for its longest choice, so that a change of policy copies only what changed.
struct Row {
    reward: f64,
    first: u32,
    length: u32,
}

impl Chain {
    fn new(problem: &Problem) -> Self {
        let (mdp, mut room) = (problem.mdp, 0);
        let row = |state| {
            let first = room as u32;
            room += mdp.choices_of(state).map(|c| mdp.outcomes_of(c).len()).max().unwrap_or(0);
            Row { reward: 0.0, first, length: 0 }
        };
        let rows = (0..problem.state_count()).map(row).collect();
        let policy = vec![usize::MAX; problem.state_count()];
        Self { policy, rows, next: vec![StateId(0); room], probabilities: vec![0.0; room] }
    }

    fn follow(&mut self, problem: &Problem, policy: &[usize]) {
        let mdp = problem.mdp;
        let changed: Vec<usize> =
            (0..policy.len()).filter(|&s| policy[s] != self.policy[s]).collect();
        self.policy.copy_from_slice(policy);
        for states in changed.chunks(BATCH) {
            let outcomes: Vec<_> =
                states.iter().map(|&state| mdp.outcomes_of(policy[state])).collect();
            fetch(mdp, &outcomes);
            for (&state, outcomes) in states.iter().zip(outcomes) {
                let row = &mut self.rows[state];
                (row.reward, row.length) = (problem.rewards[policy[state]], outcomes.len() as u32);
                let room = row.first as usize..(row.first + row.length) as usize;
                self.next[room.clone()].copy_from_slice(&mdp.next[outcomes.clone()]);
                self.probabilities[room].copy_from_slice(&mdp.probabilities[outcomes]);
            }
        }
    }

    fn step<V: Copy + Into<f64>>(&self, discount: f64, values: &[V], result: &mut [f64]) {
        for (row, result) in self.rows.iter().zip(result) {
            let outcomes = row.first as usize..(row.first + row.length) as usize;
            let future = mean(&self.next[outcomes.clone()], &self.probabilities[outcomes], values);
            *result = row.reward + discount * future;
        }
    }
}
