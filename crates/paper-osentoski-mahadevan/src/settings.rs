//! The paper's settings, and ours where it is silent. `settings.toml` gives and explains their values.

use mdp_experiments::paper::{Result, check_range};
use serde::Deserialize;

pub(crate) const MAX_STEP_SIZE: f64 = 10.0;
const MAX_TRIALS: usize = 1000;
/// The most episodes of one learner in all its trials. Each is kept until the report is made.
pub(crate) const MAX_EPISODES: usize = 10_000_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) step_limit: u32,
    pub(crate) bases: Bases,
    pub(crate) rbf: RbfSettings,
    pub(crate) doubled_rbf: DoubledRbfSettings,
    pub(crate) fig7: Figure7,
    pub(crate) sampled: SampledSettings,
    pub(crate) large_taxi: LargeTaxiSettings,
    pub(crate) scaling: ScalingSettings,
    pub(crate) fickle: FickleSettings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bases {
    pub(crate) navigate: usize,
    pub(crate) get: usize,
    pub(crate) put: usize,
    pub(crate) directed: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RbfSettings {
    pub(crate) side: usize,
    pub(crate) width: f64,
    pub(crate) parent_width: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DoubledRbfSettings {
    pub(crate) side: usize,
    pub(crate) width: f64,
    pub(crate) parent_side: usize,
    pub(crate) parent_width: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure7 {
    pub(crate) searches: usize,
    pub(crate) trials: usize,
    pub(crate) episodes: usize,
    pub(crate) last: usize,
    pub(crate) customary: Candidate,
    pub(crate) step_sizes: Vec<f64>,
    pub(crate) epsilons: Vec<f64>,
    pub(crate) tuning_runs: usize,
    pub(crate) tuning_budget: u64,
    pub(crate) width_factors: Vec<f64>,
}

/// The settings of MAXQ that the search of Figure 7 chooses.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Candidate {
    pub(crate) navigate_step: f64,
    pub(crate) parent_step: f64,
    pub(crate) epsilon: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SampledSettings {
    pub(crate) searches: usize,
    pub(crate) episodes: Vec<u32>,
    pub(crate) few_episodes: u32,
    pub(crate) coverage_runs: usize,
    pub(crate) episodes_shown: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LargeTaxiSettings {
    pub(crate) scale: usize,
    pub(crate) bases: usize,
    pub(crate) episodes: usize,
    pub(crate) searches: usize,
    pub(crate) tuning_runs: usize,
    pub(crate) trials: usize,
    pub(crate) step_sizes: Vec<f64>,
    pub(crate) width_factors: Vec<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScalingSettings {
    pub(crate) scales: Vec<usize>,
    pub(crate) landmarks: Vec<usize>,
    pub(crate) scale_for_landmarks: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FickleSettings {
    pub(crate) slip: f64,
    pub(crate) fickleness: f64,
    pub(crate) trials: usize,
    pub(crate) episodes: usize,
    pub(crate) last: usize,
    pub(crate) late: usize,
    pub(crate) decay: f64,
    pub(crate) step_sizes: Vec<f64>,
    pub(crate) epsilons: Vec<f64>,
    pub(crate) temperatures: Vec<f64>,
    pub(crate) tuning_runs: usize,
}

/// Checks the step limit, and the sizes of the trials in the table at `path`.
pub(crate) fn check_trials(
    settings: &Settings,
    path: &str,
    trials: usize,
    episodes: usize,
) -> Result<()> {
    // The longest delivery takes 18 steps, and a learner needs room to explore.
    check_range("step_limit", settings.step_limit, 50..=100_000)?;
    check_range(&format!("{path}.trials"), trials, 2..=MAX_TRIALS)?;
    Ok(check_range(&format!("{path}.episodes"), episodes, 2..=MAX_EPISODES / trials)?)
}
