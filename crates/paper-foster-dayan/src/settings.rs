//! The paper's settings, and ours where it is silent.

use actor_critic::softmax::{GoalRates, Rates};
use mdp_domains::maze::Cell;
use mdp_report::{Rule, Scale};
use value_mixtures::{FlatMixture, HierarchicalMixture};

pub(crate) const TIME_OUT: u32 = 5000;
pub(crate) const TRIALS: usize = 200;
pub(crate) const GAIN: f64 = 10.0;

/// Our margin for two fragmentations to count as alike, on their adjusted Rand index.
pub(crate) const ALIKE_ARI: f64 = 0.8;
pub(crate) const ALIKE: Rule = Rule::AtLeast(ALIKE_ARI);

pub(crate) const FIGURE_5_GOALS: [Cell; 2] = [(3, 1), (3, 12)];
pub(crate) const FIGURE_10_GOALS: [Cell; 4] = [(1, 1), (1, 14), (14, 1), (14, 14)];

// The captions of Figures 8 and 11.
pub(crate) const CONVENTIONAL: Rates = Rates::new(0.875, 3.5);
pub(crate) const FIGURE_8_AUGMENTED: [Rates; 2] =
    [Rates::new(0.742, 2.97), Rates::new(0.085, 0.0065)];
pub(crate) const FIGURE_8_RANDOM: [Rates; 2] = [Rates::new(0.928, 3.71), Rates::new(0.68, 0.052)];
/// For the table, the lower level and the upper level. The flat model uses the first two.
pub(crate) const FIGURE_11_AUGMENTED: [Rates; 3] =
    [Rates::new(0.74, 2.97), Rates::new(0.085, 0.0065), Rates::new(0.037, 0.0012)];
pub(crate) const FIGURE_11_RANDOM: [Rates; 3] =
    [Rates::new(0.93, 3.71), Rates::new(0.68, 0.052), Rates::new(0.074, 0.0024)];

// The caption of Figure 12.
pub(crate) const FIGURE_12_CONVENTIONAL: Rates = Rates::new(0.75, 3.0);
pub(crate) const FIGURE_12_TABLE: Rates = Rates::new(0.75, 6.0);
pub(crate) const FIGURE_12_FRAGMENTS: GoalRates = GoalRates {
    fragment_by_goal: Rates::new(0.005, 0.00125),
    state_by_fragment: Rates::new(0.1, 1.0),
    fragment_by_fragment: Rates::new(0.01, 0.1),
};

/// The independent fits behind a structure claim. A median's interval needs at least six.
pub(crate) fn fits(scale: Scale) -> usize {
    scale.pick(20, 9)
}

pub(crate) fn flat_mixture(fragments: usize) -> FlatMixture {
    FlatMixture::new(fragments)
        .variance(10.0)
        .em_steps(10)
        .iterations(1000)
        .step_size(1.0)
        .restarts(1)
}

pub(crate) fn hierarchical_mixture() -> HierarchicalMixture {
    HierarchicalMixture::new(flat_mixture(4), 2).child_variance(7.0)
}
