//! The method that suits any model: policy iteration from below and from above, in double-doubles.

mod advantage;
mod estimate;
mod iteration;
mod leap;
mod margins;
mod plateaus;
mod policy;
mod proof;

use estimate::Estimate;
use margins::Bias;
use mdp_model::observe::Stopped;
use policy::Subset;
pub(crate) use policy::first_policy;

use crate::answer::Answer;
use crate::meter::Meter;
use crate::numbers::largest;
use crate::problem::{Problem, SMALL_MODEL};
use crate::tolerance::Tolerance;

/// The margins to try, as parts of a state's scale. The last is near what double-doubles resolve.
const PRECISIONS: [f64; 3] = [1e-19, 1e-25, 3e-30];

/// The margin for a policy that need not be proven. Runs of a million steps get three digits.
const ROUGH_PRECISION: f64 = 1e-10;

/// The best answer that could be proven, starting from a `guess` at the values if there is one.
pub(crate) fn solve(
    problem: &Problem,
    guess: Option<Vec<f64>>,
    tolerance: Tolerance,
    meter: &mut Meter,
) -> Result<Answer, Stopped> {
    let count = problem.state_count();
    let mut lower = first_estimate(problem, guess);
    let mut answers = Vec::new();
    for &precision in &PRECISIONS[usize::from(count <= SMALL_MODEL)..] {
        lower.optimize(problem, Bias::new(problem, precision, -1.0), meter)?;
        if !proof::is_lower_bound(problem, &lower) {
            break;
        }
        let bias = Bias::new(problem, precision, 1.0);
        for merge_plateaus in [true, false] {
            let upper = if merge_plateaus {
                plateaus::upper_bound(problem, &lower, bias, meter)?
            } else {
                let mut upper = lower.clone();
                upper.optimize(problem, bias, meter)?;
                Some(upper.values)
            };
            if let Some(upper) = upper.filter(|upper| proof::is_upper_bound(problem, upper)) {
                let answer = proof::between(&lower, &upper);
                meter.proved(answer.bound())?;
                if tolerance.is_met_by(problem, &answer) {
                    return Ok(answer);
                }
                answers.push(answer);
            }
        }
    }
    if let Some(answer) = proof::by_elimination(problem, &lower.policy, meter)? {
        answers.push(answer);
    }
    let best = answers.into_iter().reduce(|a, b| tolerance.better(problem, a, b));
    Ok(best.unwrap_or_else(|| {
        Answer::precise(lower.doubles(), vec![f64::INFINITY; count], lower.policy)
    }))
}

/// A policy that ends its runs and is nearly optimal, without a proof.
pub(crate) fn good_policy(problem: &Problem, meter: &mut Meter) -> Result<Vec<u32>, Stopped> {
    let mut estimate = first_estimate(problem, None);
    estimate.optimize(problem, Bias::new(problem, ROUGH_PRECISION, -1.0), meter)?;
    Ok(estimate.policy)
}

fn first_estimate(problem: &Problem, guess: Option<Vec<f64>>) -> Estimate {
    let guess = guess.filter(|guess| largest(guess).is_finite());
    let policy = first_policy(problem, guess.as_deref());
    Estimate::new(&guess.unwrap_or_else(|| vec![0.0; policy.len()]), policy)
}

/// The values of a `policy` that ends its runs, to the precision of a double.
pub(crate) fn evaluate(
    problem: &Problem,
    policy: &[u32],
    meter: &mut Meter,
) -> Result<Vec<f64>, Stopped> {
    let (states, places) = Subset::whole(problem);
    let mut estimate = Estimate::new(&vec![0.0; policy.len()], policy.to_vec());
    let bias = Bias::new(problem, PRECISIONS[1], 0.0);
    estimate.evaluate(problem, Subset { states: &states, places: &places }, bias, &mut 0, meter)?;
    Ok(estimate.doubles())
}
