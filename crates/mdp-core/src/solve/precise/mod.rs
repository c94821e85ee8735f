//! The method that suits any model: policy iteration from below and from above, in wide numbers.

mod advantage;
mod iteration;
mod leap;
mod plateaus;
mod policy;
mod proof;
mod wide;

use iteration::{Bias, Estimate};
use policy::Part;
pub(super) use policy::first_policy;
use wide::Wide;

use super::effort::{Meter, Tolerance};
use super::problem::{Answer, Problem, largest};

/// The margins to try, as parts of the scale of the values. The last is near what wide numbers resolve.
const PRECISIONS: [f64; 3] = [1e-18, 1e-24, 2e-29];

/// Up to this many states, the last digit of a double costs next to nothing.
pub(super) const SMALL: usize = 100;

/// The best answer that could be proven, starting from a `guess` at the values if there is one.
pub(super) fn solve(
    problem: &Problem,
    guess: Option<Vec<f64>>,
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Answer {
    let count = problem.state_count();
    let guess = guess.filter(|guess| largest(guess).is_finite());
    let policy = first_policy(problem, guess.as_deref());
    let values = guess.unwrap_or_else(|| vec![0.0; count]).into_iter().map(Wide::from).collect();
    let mut lower = Estimate { values, policy };
    let mut answers = Vec::new();
    for &precision in &PRECISIONS[usize::from(count <= SMALL)..] {
        lower.optimize(problem, Bias::new(precision, -1.0), meter);
        if !proof::is_lower_bound(problem, &lower) {
            break;
        }
        let bias = Bias::new(precision, 1.0);
        for merge_plateaus in [true, false] {
            let upper = if merge_plateaus {
                plateaus::upper_bound(problem, &lower, bias, meter)
            } else {
                let mut upper = lower.clone();
                upper.optimize(problem, bias, meter);
                Some(upper.values)
            };
            if let Some(upper) = upper.filter(|upper| proof::is_upper_bound(problem, upper)) {
                let answer = proof::between(&lower, &upper);
                meter.proved(answer.bound);
                if tolerance.is_met_by(&answer) {
                    return answer;
                }
                answers.push(answer);
            }
        }
    }
    answers.extend(proof::by_elimination(problem, &lower.policy));
    answers.into_iter().min_by(|a, b| a.bound.total_cmp(&b.bound)).unwrap_or_else(|| Answer {
        values: lower.doubles(),
        bound: f64::INFINITY,
        policy: lower.policy,
        look_aheads: None,
    })
}

/// The values of a `policy` that ends its runs, to the precision of a double.
pub(super) fn evaluate(problem: &Problem, policy: &[u32], meter: &mut Meter) -> Vec<f64> {
    let (states, places) = Part::whole(problem);
    let values = vec![Wide::default(); problem.state_count()];
    let mut estimate = Estimate { values, policy: policy.to_vec() };
    let bias = Bias::new(PRECISIONS[1], 0.0);
    estimate.evaluate(problem, Part { states: &states, places: &places }, bias, &mut 0, meter);
    estimate.doubles()
}
