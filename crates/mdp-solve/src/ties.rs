//! The choices that cannot be told from the best.

use mdp_model::CompressedRows;
use mdp_model::observe::Stopped;

use crate::answer::Answer;
use crate::meter::Meter;
use crate::numbers::larger;
use crate::problem::{Problem, SMALL_MODEL};
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

/// In a model that is not small, gaps below this part of a look-ahead's terms always tie. Every
/// method can resolve that much, so the ties do not depend on which one ran.
const RESOLUTION: f64 = 1e-11;
/// But such a gap is at most this part of the tolerance, since a run may pay it many times.
const PART_OF_TOLERANCE: f64 = 1e-3;
/// Where digits are not cheap, a state gets its own uncertainty only if its error is this many times smaller.
const NARROWING_FACTOR: f64 = 8.0;

/// For each state, the choices that may be optimal. No optimal choice is missing.
pub(crate) struct Ties {
    tied: CompressedRows<u32>,
    /// Whether smaller errors might leave fewer ties, and would cost little.
    pub(crate) want_digits: bool,
}

impl Ties {
    /// Also leaves the look-aheads in `answer`.
    pub(crate) fn new(
        problem: &Problem,
        answer: &mut Answer,
        tolerance: Tolerance,
        meter: &mut Meter,
    ) -> Result<Self, Stopped> {
        meter.count(problem.state_count())?;
        let size = answer.size();
        let bound = answer.bound();
        let Answer { values, errors, policy, look_aheads, .. } = answer;
        let look_aheads = look_aheads.get_or_insert_with(|| problem.look_aheads(values));
        let resolution = if values.len() > SMALL_MODEL { RESOLUTION } else { 0.0 };
        let least_uncertainty = |terms: f64, value: f64| {
            (resolution * terms).min(PART_OF_TOLERANCE * tolerance.allowed(value)) / 2.0
        };
        // Each look-ahead is within its uncertainty of the truth. The uncertainty that holds for the whole
        // model costs nothing to find, and settles most states. The rest get one at their own scale.
        let common = problem.discount * bound + least_uncertainty(f64::MAX, size);
        let any_uncertainty = |choice| common + problem.rounding(choice, size);
        let widest_uncertainty = common + problem.largest_rounding(size);

        let is_cheap = problem.has_cheap_digits();
        let mut want_digits = false;
        let mut tied = CompressedRows::with_capacity(policy.len(), policy.len());
        let mut rivals = Vec::new();
        for (state, &chosen) in policy.iter().enumerate() {
            // Most states have one choice far ahead of the others, which a count shows without a branch.
            let own = &look_aheads[problem.mdp.choices_of(state)];
            if let Some(&taken) = look_aheads.get(chosen as usize)
                && own.iter().filter(|&&other| other >= taken - 2.0 * widest_uncertainty).count()
                    == 1
            {
                tied.push(chosen);
                tied.end_row();
                continue;
            }
            let choices =
                problem.mdp.choices_of(state).map(|choice| (choice, any_uncertainty(choice)));
            let may_reach = |best: f64, (choice, uncertainty): (usize, f64)| {
                look_aheads[choice] + uncertainty >= best || choice == chosen as usize
            };
            let best = least_best(choices.clone(), look_aheads);
            rivals.clear();
            rivals.extend(choices.filter(|&rival| may_reach(best, rival)));
            let is_too_wide =
                |&(_, uncertainty): &(usize, f64)| uncertainty > NARROWING_FACTOR * errors[state];
            if rivals.len() > 1
                && values[state].is_finite()
                && (is_cheap || rivals.iter().any(is_too_wide))
            {
                rivals.retain(|&(choice, _)| look_aheads[choice].is_finite());
                let mut is_loose = false;
                for (choice, uncertainty) in &mut rivals {
                    let terms = problem.look_ahead_size(*choice, values);
                    let inherited =
                        problem.discount * problem.mean_size(*choice, errors) * ROUND_UP;
                    let proven = inherited + problem.rounding_of(*choice, terms);
                    *uncertainty = larger(proven, least_uncertainty(terms, values[state]));
                    is_loose |= *uncertainty == proven && inherited > 0.0;
                }
                let best = least_best(rivals.iter().copied(), look_aheads);
                rivals.retain(|&rival| may_reach(best, rival));
                // No digit can tell two copies of one choice apart.
                let outcomes = |rival: &(usize, f64)| problem.mdp.choice(rival.0).outcomes();
                let differs = |rival| !outcomes(rival).eq(outcomes(&rivals[0]));
                want_digits =
                    want_digits || is_cheap && is_loose && rivals.iter().skip(1).any(differs);
            }
            rivals.iter().for_each(|&(choice, _)| tied.push(choice as u32));
            tied.end_row();
        }
        Ok(Self { tied, want_digits })
    }

    /// The choices of `state` that tie, ascending.
    #[inline(always)]
    pub(crate) fn row(&self, state: usize) -> &[u32] {
        self.tied.row(state)
    }

    /// The same, as indices.
    #[inline(always)]
    pub(crate) fn of(&self, state: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.row(state).iter().map(|&choice| choice as usize)
    }
}

impl From<CompressedRows<u32>> for Ties {
    fn from(tied: CompressedRows<u32>) -> Self {
        Self { tied, want_digits: false }
    }
}

/// The best look-ahead of the `(choice, uncertainty)` pairs is at least this.
#[inline(always)]
fn least_best(rivals: impl Iterator<Item = (usize, f64)>, look_aheads: &[f64]) -> f64 {
    rivals
        .map(|(choice, uncertainty)| look_aheads[choice] - uncertainty)
        .fold(f64::NEG_INFINITY, larger)
}
