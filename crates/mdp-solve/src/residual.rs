//! The quick proof: a bound on the error from one pass of Bellman residuals.

use crate::graph::NONE;
use crate::problem::{Answer, Problem, larger, largest};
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
    /// Whether that inequality is known to hold. If not, the horizon only tells
    /// sweeps how far to go, and proves nothing.
    is_sure: bool,
}

impl Horizon {
    /// `None` if there is no discount, and some step that cannot end the run is not a loss.
    pub(crate) fn new(problem: &Problem) -> Option<Self> {
        let Problem { mdp, discount, .. } = *problem;
        let choices = || 0..mdp.choice_count();
        let most = |choice: usize, prize| problem.rewards[choice] + problem.rounding(choice, prize);
        let least_cost = |gains: &mut dyn Iterator<Item = f64>| -gains.fold(-f64::MAX, larger);
        let cost = -choices().map(|choice| most(choice, 0.0)).fold(-f64::MAX, larger);
        if cost > 0.0 || discount < 1.0 {
            return Some(Self { discount, cost, prize: 0.0, is_sure: true });
        }
        let ending = |choice| -> f64 {
            let ends = |&(next, _): &(usize, f64)| mdp.choices_of(next).is_empty();
            mdp.steps_of(choice).filter(ends).map(|(_, probability)| probability).sum()
        };
        let endings: Vec<f64> = choices().map(ending).collect();
        let going_on = choices().filter(|&choice| endings[choice] == 0.0);
        let aim = least_cost(&mut going_on.map(|choice| most(choice, 0.0)));
        let aim = aim.min(largest(&problem.rewards));
        let prize = choices()
            .filter(|&choice| endings[choice] > 0.0)
            .map(|choice| (problem.rewards[choice] + aim) / endings[choice])
            .fold(0.0, larger);
        let cost = least_cost(&mut choices().map(|c| most(c, prize) - prize * endings[c]));
        (cost > 0.0 && prize.is_finite()).then_some(Self { discount, cost, prize, is_sure: true })
    }

    /// The horizon that `problem` would have without its few steps that are no loss.
    pub(crate) fn hoped_for(problem: &Problem) -> Option<Self> {
        /// With more such steps than one in so many, sweeps seldom converge.
        const FEW: usize = 10;
        let costs = problem.rewards.iter().filter(|&&reward| reward < 0.0).map(|reward| -reward);
        let free = problem.rewards.len() - costs.clone().count();
        let cost = costs.reduce(f64::min).filter(|_| free * FEW <= problem.rewards.len())?;
        Some(Self { discount: problem.discount, cost, prize: 0.0, is_sure: false })
    }

    /// Whether the horizon still holds when more states are made terminal.
    pub(crate) fn holds_for_any_goal(self) -> bool {
        self.prize == 0.0
    }

    /// The most by which a `value` can be wrong, if no residual is larger than `residual`.
    /// `docs/solver.md` has the proof.
    pub(crate) fn error(self, residual: f64) -> impl Fn(f64) -> f64 {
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

    /// Bounds the error of `values` and of their greedy policy. A `goal` counts as terminal.
    /// Terminal states must have value 0.
    pub(crate) fn prove(self, problem: &Problem, values: Vec<f64>, goal: Option<usize>) -> Answer {
        let size = largest(&values);
        let look_aheads = problem.look_aheads(&values);
        let mut residual = 0.0;
        let greedy = |state: usize| {
            let choices = problem.mdp.choices_of(state);
            if choices.is_empty() || goal == Some(state) {
                return NONE;
            }
            let mut best = choices.start;
            let mut at_least = -f64::INFINITY;
            let mut at_most = 0.0;
            for choice in choices {
                let gain = look_aheads[choice] - values[state];
                let rounding = problem.rounding(choice, size);
                best = std::hint::select_unpredictable(gain - rounding > at_least, choice, best);
                at_least = larger(at_least, gain - rounding);
                at_most = larger(at_most, gain + rounding);
            }
            residual = larger(residual, larger(at_most, -at_least));
            best as u32
        };
        let policy: Vec<u32> = (0..values.len()).map(greedy).collect();
        let overflowed = !(largest(&look_aheads) + size).is_finite();
        let error = self.error(if overflowed || !self.is_sure {
            f64::INFINITY
        } else {
            residual + f64::MIN_POSITIVE
        });
        let errors = std::iter::zip(&values, &policy)
            .map(|(&value, &choice)| if choice == NONE { 0.0 } else { error(value) })
            .collect();
        Answer { values, errors, policy, look_aheads: Some(look_aheads), is_precise: false }
    }
}
