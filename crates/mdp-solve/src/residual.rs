//! The quick proof: a bound on the error from one pass of Bellman residuals.

use crate::answer::Answer;
use crate::graph::NONE;
use crate::numbers::{larger, largest, largest_finite, place_of_highest};
use crate::parallel;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

/// Covers the rounding of the few operations that turn residuals into a bound.
pub(crate) const ROUND_UP: f64 = 1.0 + 16.0 * f64::EPSILON;

/// What limits the number of steps over which residuals can add up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Horizon {
    discount: f64,
    /// Every choice has `reward − prize · P(the run ends) ≤ −cost`. Of use only if `cost` is positive.
    cost: f64,
    prize: f64,
}

impl Horizon {
    /// `None` if there is no discount, and some step that cannot end the run is not a loss.
    pub(crate) fn new(problem: &Problem) -> Option<Self> {
        let Problem { mdp, discount, .. } = *problem;
        let choices = || 0..mdp.choice_count();
        let most = |choice: usize, prize| problem.rewards[choice] + problem.rounding(choice, prize);
        let least_cost = |gains: &mut dyn Iterator<Item = f64>| -gains.fold(-f64::MAX, larger);
        let best = problem.extremes.highest_reward;
        let cost = -(best + problem.any_rounding(best.abs()));
        if cost > 0.0 || discount < 1.0 {
            return Some(Self { discount, cost, prize: 0.0 });
        }
        let ending = |choice| -> f64 {
            let ends = |&(next, _): &(usize, f64)| mdp.choices_of(next).is_empty();
            mdp.steps_of(choice).filter(ends).map(|(_, probability)| probability).sum()
        };
        if choices().any(|choice| problem.rewards[choice] >= 0.0 && ending(choice) == 0.0) {
            return None;
        }
        let endings: Vec<f64> = choices().map(ending).collect();
        let going_on = choices().filter(|&choice| endings[choice] == 0.0);
        let aim = least_cost(&mut going_on.map(|choice| most(choice, 0.0)));
        let aim = aim.min(problem.extremes.largest_size());
        let prize = choices()
            .filter(|&choice| endings[choice] > 0.0)
            .map(|choice| (problem.rewards[choice] + aim) / endings[choice])
            .fold(0.0, larger);
        let cost = least_cost(&mut choices().map(|c| most(c, prize) - prize * endings[c]));
        (cost > 0.0 && prize.is_finite()).then_some(Self { discount, cost, prize })
    }

    /// Whether the horizon still holds when more states are made terminal.
    pub(crate) fn holds_for_any_goal(self) -> bool {
        self.prize == 0.0
    }

    /// The most by which a `value` can be wrong, if no residual is larger than `residual`.
    /// `docs/solver.md` has the proof.
    fn error(self, residual: f64) -> impl Fn(f64) -> f64 {
        let by_discount = residual / (1.0 - self.discount) * ROUND_UP;
        let by_cost = (residual < self.cost / 2.0).then(|| residual / (self.cost - residual));
        move |value| match by_cost {
            Some(part) => by_discount.min(part * (self.prize + value.abs()) * ROUND_UP),
            None => by_discount,
        }
    }

    /// About the largest residual that meets the `tolerance`, for values whose sizes range from
    /// `smallest` to `largest`.
    pub(crate) fn residual_for(self, tolerance: Tolerance, smallest: f64, largest: f64) -> f64 {
        let by_discount = tolerance.aim(smallest, largest) * (1.0 - self.discount);
        let by_cost = |size: f64| {
            let error = tolerance.aim(size, largest);
            self.cost * (error / (self.prize + size + error))
        };
        larger(by_discount, by_cost(smallest).min(by_cost(largest)))
    }

    /// The most that `policy` can lose on the values of `answer`, in each state.
    pub(crate) fn losses(self, problem: &Problem, answer: &Answer, policy: &[u32]) -> Vec<f64> {
        let size = answer.size();
        let mut residual = f64::MIN_POSITIVE;
        for (&choice, value) in
            policy.iter().zip(&answer.values).filter(|pair| *pair.0 != NONE && pair.1.is_finite())
        {
            let shortfall = value - answer.look_ahead(problem, choice as usize);
            residual = larger(residual, shortfall + problem.rounding(choice as usize, size));
        }
        self.errors(residual, &answer.values, policy)
    }

    /// The [`Self::error`] of each state in which the `policy` has a choice.
    fn errors(self, residual: f64, values: &[f64], policy: &[u32]) -> Vec<f64> {
        let error = self.error(residual);
        let pairs = std::iter::zip(values, policy);
        pairs
            .map(|(&value, &choice)| {
                if choice == NONE || value.is_infinite() && residual.is_finite() {
                    0.0
                } else {
                    error(value)
                }
            })
            .collect()
    }

    /// Bounds the error of `values` and of their greedy policy. A `goal` counts as terminal.
    /// Terminal states must have value 0. With `exact_infinities`, infinite values are known to be right,
    /// and their states get no choice.
    pub(crate) fn prove(
        self,
        problem: &Problem,
        values: Vec<f64>,
        goal: Option<usize>,
        exact_infinities: bool,
    ) -> Answer {
        let size = if exact_infinities { largest_finite(&values) } else { largest(&values) };
        let look_aheads = problem.look_aheads(&values);
        let largest_reward = problem.extremes.largest_size();
        let mut policy = vec![NONE; values.len()];
        let residual = parallel::fill(&mut policy, &|first, policy| {
            let mut residual = 0.0;
            for (state, taken) in (first..).zip(policy) {
                let choices = problem.mdp.choices_of(state);
                if choices.is_empty()
                    || goal == Some(state)
                    || exact_infinities && values[state].is_infinite()
                {
                    continue;
                }
                let (place, most) = place_of_highest(&look_aheads[choices.clone()]);
                *taken = (choices.start + place) as u32;
                // A choice with a larger reward than this falls short by more than its further rounding.
                let reward = largest_reward.min(most.abs() + size);
                let rounding = problem.any_rounding(reward + size);
                residual = larger(residual, (most - values[state]).abs() + rounding);
            }
            residual
        });
        let overflowed = !(4.0 * (size + largest_reward)).is_finite();
        let residual = if overflowed { f64::INFINITY } else { residual + f64::MIN_POSITIVE };
        let errors = self.errors(residual, &values, &policy);
        Answer { look_aheads: Some(look_aheads), ..Answer::new(values, errors, policy) }
    }
}
