//! What counts as the best.

/// Whether rewards are sought or avoided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Objective {
    /// The largest expected total.
    #[default]
    Max,
    /// The smallest expected total: rewards are costs.
    Min,
}

/// What a run that never reaches a terminal state is worth at discount 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndlessRuns {
    /// The total of its rewards. Staying in a loop whose expected rewards are 0 is worth 0.
    #[default]
    TotalReward,
    /// +∞ under either objective, as in the `Rmin=? [F goal]` and `Rmax=? [F goal]` of model
    /// checkers. Negative rewards are refused. Below discount 1 this setting has no effect.
    Infinite,
}
