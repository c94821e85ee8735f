//! Modified policy iteration, for discounted models that mix quickly.
//!
//! There the error soon becomes the same in every state. The span of the residuals shows when, and
//! one shift then removes it, however near 1 the discount is.

use std::hint::select_unpredictable;

use mdp_model::StateId;
use mdp_model::observe::Stopped;

use super::chain::Chain;
use super::{BATCH, prefetch};
use crate::meter::Meter;
use crate::problem::{Problem, larger, largest};
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

/// A model that mixes quickly settles in far fewer improvements. Any other is left to the other methods.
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
) -> Result<(Vec<f64>, bool), Stopped> {
    let count = problem.state_count();
    let lapse = 1.0 - problem.discount;
    let may_shift = problem.terminals().next().is_none();
    let mut values = vec![0.0; count];
    let mut greedy = Greedy::new(problem);
    let reward = |&choice: &usize| problem.rewards.get(choice).copied().unwrap_or(0.0);
    let mut next: Vec<f64> = greedy.policy.iter().map(reward).collect();
    let mut chain = Chain::new(problem);
    // The shift that centres the residuals, and the largest that then remains.
    let centre = |old: &[f64], new: &[f64]| {
        let (low, high) = range_of_changes(old, new);
        let middle = if may_shift { low / 2.0 + high / 2.0 } else { 0.0 };
        (middle / lapse, larger(high - middle, middle - low))
    };

    for _ in 0..MAX_ROUNDS {
        greedy.improve(problem, &values, &mut next);
        meter.count(count)?;
        let (shift, residual) = centre(&values, &next);
        let mut smallest = f64::MAX;
        let mut size = 0.0;
        for shifted in values.iter().map(|value| (value + shift).abs()) {
            smallest = -larger(-smallest, -shifted);
            size = larger(size, shifted);
        }
        let needed =
            larger(0.5 * lapse * tolerance.aim(smallest, size), 16.0 * f64::EPSILON * size);
        if residual <= needed {
            values.iter_mut().for_each(|value| *value += shift);
            return Ok((values, true));
        }
        chain.follow(problem, &greedy.policy);

        let enough = larger(residual * EVALUATE_TO, needed / 2.0);
        let mut is_evaluated = false;
        for _ in 0..MAX_EVALUATION_SWEEPS {
            std::mem::swap(&mut values, &mut next);
            chain.step(problem.discount, &values, &mut next);
            meter.count(count)?;
            is_evaluated = centre(&values, &next).1 <= enough;
            if is_evaluated {
                break;
            }
        }
        if !is_evaluated || !largest(&next).is_finite() {
            break;
        }
    }
    Ok((values, false))
}

#[inline(always)]
fn mean(next: &[StateId], probabilities: &[f64], values: &[f64]) -> f64 {
    let term = |next: StateId, p: f64| p * values[next.index()];
    let ((next, odd_next), (chances, odd_chance)) = (next.as_chunks(), probabilities.as_chunks());
    let odd = odd_next.first().zip(odd_chance.first()).map_or(0.0, |(&next, &p)| term(next, p));
    // Pairs halve both the loop and its chain of additions.
    next.iter().zip(chances).fold(odd, |sum, (&[a, b], &[p, q])| sum + (term(a, p) + term(b, q)))
}

fn range_of_changes(old: &[f64], new: &[f64]) -> (f64, f64) {
    // Several running extremes, since each would wait for the one before.
    const LANES: usize = 4;
    let (mut falls, mut rises) = ([-f64::MAX; LANES], [-f64::MAX; LANES]);
    let mut note = |old: &[f64], new: &[f64]| {
        for (lane, (old, new)) in old.iter().zip(new).enumerate() {
            falls[lane] = larger(falls[lane], old - new);
            rises[lane] = larger(rises[lane], new - old);
        }
    };
    let ((old, last_old), (new, last_new)) = (old.as_chunks::<LANES>(), new.as_chunks::<LANES>());
    old.iter().zip(new).for_each(|(old, new)| note(old, new));
    note(last_old, last_new);
    let [fall, rise] = [falls, rises].map(|lanes| lanes.into_iter().fold(-f64::MAX, larger));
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
            let first = (problem.mdp.choices_of(state).next().unwrap_or(usize::MAX), -f64::MAX);
            let keep = |(best, most): (usize, f64), choice: usize| {
                let reward = problem.rewards[choice];
                (select_unpredictable(reward > most, choice, best), larger(most, reward))
            };
            problem.mdp.choices_of(state).fold(first, keep).0
        };
        let policy = (0..problem.state_count()).map(best).collect();
        let last_values = vec![0.0; problem.state_count()];
        Self { policy, ceilings: problem.rewards.clone(), rise: 0.0, last_values }
    }

    /// `next` holds the look-aheads of the policy on `values`, and gets those of the new policy.
    fn improve(&mut self, problem: &Problem, values: &[f64], next: &mut [f64]) {
        let mdp = problem.mdp;
        self.rise += problem.discount * range_of_changes(&self.last_values, values).1;
        self.last_values.copy_from_slice(values);
        // Rises add up over the rounds, so the largest value often gives the lower ceiling.
        let most = problem.discount * values.iter().copied().fold(-f64::MAX, larger);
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
                    let is_rival = (self.ceilings[choice] > to_beat)
                        & (problem.rewards[choice] + most > *current);
                    count += usize::from(is_rival);
                }
                self.ceilings[self.policy[state]] = to_beat;
            }
            outcomes.extend(rivals[..count].iter().map(|rival| problem.mdp.outcomes_of(rival.1)));
            prefetch(problem.mdp, &outcomes);
            for (&(state, choice), outcomes) in rivals.iter().zip(outcomes.drain(..)) {
                let future = mean(
                    &mdp.sparse_rows().next[outcomes.clone()],
                    &mdp.sparse_rows().probabilities[outcomes],
                    values,
                );
                let look_ahead = problem.rewards[choice] + problem.discount * future;
                self.ceilings[choice] = look_ahead - self.rise;
                self.policy[state] =
                    select_unpredictable(look_ahead > next[state], choice, self.policy[state]);
                next[state] = larger(next[state], look_ahead);
            }
        }
    }
}
