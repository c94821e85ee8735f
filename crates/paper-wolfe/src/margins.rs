//! How closely two computations must agree, and how far apart they are.

use mdp_report::{Estimate, Rule};

/// Two computations of one number agree.
pub(crate) const AGREES: Rule = Rule::AtMost(1e-6);
/// How far a model's discounted exits and its reward may be from those of roll-outs. Both margins
/// lie above the roll-outs' noise at the quick scale.
pub(crate) const MASS_MARGIN: f64 = 0.005;
pub(crate) const REWARD_MARGIN: f64 = 0.02;
pub(crate) const SAME_MASS: Rule = Rule::Between(-MASS_MARGIN, MASS_MARGIN);
pub(crate) const SAME_REWARD: Rule = Rule::Between(-REWARD_MARGIN, REWARD_MARGIN);
/// Smaller errors count as 0, so that no result depends on the last bits of a solver.
pub(crate) const NEGLIGIBLE: f64 = 1e-9;

/// The largest difference among the entries that both have, or 0 if that is negligible.
pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    gaps.max_by(f64::total_cmp).map_or(0.0, |gap| if gap < NEGLIGIBLE { 0.0 } else { gap })
}

/// The largest of the `errors`. It is NaN if there is none, which the report refuses.
pub(crate) fn largest(errors: impl IntoIterator<Item = f64>) -> Estimate {
    Estimate::exact(errors.into_iter().max_by(f64::total_cmp).unwrap_or(f64::NAN))
}
