//! What counts as the best.

/// What the value of a state is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// The expected total reward of a whole run, after any discount.
    #[default]
    Total,
    /// The same for the first so many steps, at least 1. The action is that of the first step.
    Horizon(u32),
    /// The long-run reward a step, with no discount. A run that has ended earns 0 a step.
    Average,
}

/// Whether rewards are sought or avoided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Objective {
    /// The largest expected total.
    #[default]
    Max,
    /// The smallest expected total: rewards are costs.
    Min,
}

/// What a run that never reaches a terminal state is worth at discount 1, under [`Criterion::Total`].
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
