//! Relative value iteration, which proposes h for a model that mixes quickly.

use mdp_model::observe::Stopped;

use crate::backup::Backup;
use crate::meter::Meter;
use crate::numbers::{larger, smaller};
use crate::problem::Problem;

/// Each step moves h by this part of its change. Less than all of it damps any period.
const DAMPING: f64 = 0.9;
/// If so many steps do not halve the span of the changes, the rounds of discounted problems are quicker.
const STEPS_TO_HALVE: usize = 4;

/// Relative values under which the best advantages of the `members` differ by at most `span`, or the
/// best that came quickly. No choice of a member may leave its component.
pub(super) fn relative_values(
    problem: &Problem,
    members: &[usize],
    span: f64,
    meter: &mut Meter,
) -> Result<Vec<f64>, Stopped> {
    let mut backup = Backup::new(problem, u32::MAX);
    let mut values = vec![0.0; backup.padded_length()];
    let mut stepped = values.clone();
    let mut earlier = f64::INFINITY;
    for step in 0.. {
        backup.apply(&values, &mut stepped);
        meter.count(problem.state_count())?;
        let (mut least, mut most) = (f64::MAX, -f64::MAX);
        for &state in members {
            least = smaller(least, stepped[state] - values[state]);
            most = larger(most, stepped[state] - values[state]);
        }
        let gap = most - least;
        let is_due = step % STEPS_TO_HALVE == 0;
        if gap <= span || !gap.is_finite() || is_due && gap > earlier / 2.0 {
            break;
        }
        if is_due {
            earlier = gap;
        }
        // Taking away the least change keeps the values small.
        for &state in members {
            values[state] += DAMPING * (stepped[state] - values[state] - least);
        }
    }
    Ok(values)
}
