//! The paper's settings, and ours where it is silent. `settings.toml` gives and explains their values.

use std::collections::BTreeMap;

use mdp_experiments::paper::{Result, check_ends, check_range};
use serde::Deserialize;

/// A chain's models grow with the square of its features, and a step of Dyna(k) with the cube.
pub(crate) const MAX_FEATURES: usize = 100;
pub(crate) const MAX_EPISODES: u32 = 1_000_000;
pub(crate) const MAX_RATE: f64 = 10.0;
pub(crate) const MAX_PLANNING_STEPS: u32 = 1000;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) chain: Chain,
    pub(crate) learner: Printed,
    pub(crate) theorems: Theorems,
    pub(crate) fig2: Figure2,
    pub(crate) sweeps: Sweeps,
    pub(crate) fig3: Figure3,
    pub(crate) fig4: Figure4,
    pub(crate) planning: Planning,
    pub(crate) models: Models,
    pub(crate) tuned: Tuned,
    pub(crate) recency: RecencySettings,
    pub(crate) control: ControlSettings,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chain {
    pub(crate) features: usize,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Printed {
    pub(crate) rate: Decay,
    pub(crate) model_rate: Decay,
    pub(crate) regularisation: f64,
    pub(crate) lambda: f64,
    pub(crate) planning_rate: f64,
    pub(crate) planning_steps: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Decay {
    pub(crate) initial: f64,
    pub(crate) delay: f64,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Theorems {
    pub(crate) chains: usize,
    pub(crate) states: usize,
    pub(crate) successors: usize,
    pub(crate) features: usize,
    pub(crate) discount: f64,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure2 {
    pub(crate) sets: usize,
    pub(crate) catch_up_sets: usize,
    pub(crate) episodes: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sweeps {
    pub(crate) sets: usize,
    pub(crate) early: u32,
    pub(crate) late: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure3 {
    pub(crate) planning_rates: Vec<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Figure4 {
    pub(crate) lambdas: Vec<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Planning {
    pub(crate) steps: Vec<u32>,
    pub(crate) judged_steps: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Models {
    pub(crate) sets: usize,
    pub(crate) early: u32,
    pub(crate) episodes: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tuned {
    pub(crate) features: Vec<usize>,
    pub(crate) searches: usize,
    pub(crate) sets: usize,
    pub(crate) candidates: usize,
    pub(crate) tuning_runs: usize,
    pub(crate) judged_episodes: u32,
    pub(crate) ranges: Ranges,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ranges {
    pub(crate) rate: [f64; 2],
    pub(crate) rate_delay: [f64; 2],
    pub(crate) model_rate: [f64; 2],
    pub(crate) model_rate_delay: [f64; 2],
    pub(crate) regularisation: [f64; 2],
    pub(crate) lambda: [f64; 2],
    pub(crate) planning_rate: [f64; 2],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecencySettings {
    pub(crate) long_steps: f64,
    pub(crate) periods: Vec<usize>,
    pub(crate) turns: usize,
    pub(crate) searches: usize,
    pub(crate) candidates: usize,
    pub(crate) tuning_runs: usize,
    pub(crate) sets: usize,
    pub(crate) ranges: RecencyRanges,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecencyRanges {
    pub(crate) rate: [f64; 2],
    pub(crate) planning_rate: [f64; 2],
    pub(crate) recency: [f64; 2],
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ControlSettings {
    pub(crate) tiles: usize,
    pub(crate) tilings: usize,
    pub(crate) discount: f64,
    pub(crate) planning_steps: u32,
    pub(crate) episodes: usize,
    pub(crate) step_limit: u32,
    pub(crate) searches: usize,
    pub(crate) candidates: usize,
    pub(crate) runs: usize,
    /// By the id of the method.
    pub(crate) ranges: BTreeMap<String, ControlRanges>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ControlRanges {
    pub(crate) rate: Option<[f64; 2]>,
    pub(crate) trace_loss: Option<[f64; 2]>,
    pub(crate) model_rate: Option<[f64; 2]>,
    pub(crate) planning_rate: Option<[f64; 2]>,
    pub(crate) regularisation: Option<[f64; 2]>,
    pub(crate) recency: Option<[f64; 2]>,
}

impl Chain {
    pub(crate) fn check(&self) -> Result<()> {
        Ok(check_range("chain.features", self.features, 2..=MAX_FEATURES)?)
    }
}

impl Printed {
    pub(crate) fn check(&self) -> Result<()> {
        self.rate.check("learner.rate")?;
        self.model_rate.check("learner.model_rate")?;
        check_range("learner.regularisation", self.regularisation, 1e-9..=1e9)?;
        check_range("learner.lambda", self.lambda, 0.0..=1.0)?;
        check_range("learner.planning_rate", self.planning_rate, 1e-9..=MAX_RATE)?;
        Ok(check_range("learner.planning_steps", self.planning_steps, 0..=MAX_PLANNING_STEPS)?)
    }
}

impl Decay {
    pub(crate) fn check(&self, path: &str) -> Result<()> {
        check_range(&format!("{path}.initial"), self.initial, 1e-9..=MAX_RATE)?;
        Ok(check_range(&format!("{path}.delay"), self.delay, 1e-9..=1e9)?)
    }
}

impl Ranges {
    pub(crate) fn check(&self) -> Result<()> {
        check_ranges(
            "tuned.ranges",
            &[
                ("rate", self.rate, MAX_RATE),
                ("rate_delay", self.rate_delay, 1e9),
                ("model_rate", self.model_rate, MAX_RATE),
                ("model_rate_delay", self.model_rate_delay, 1e9),
                ("regularisation", self.regularisation, 1e9),
                ("lambda", self.lambda, 1.0),
                ("planning_rate", self.planning_rate, MAX_RATE),
            ],
        )
    }
}

/// Checks the `ranges` of a search, which are at `path`: each has a name, its ends and a limit.
pub(crate) fn check_ranges(path: &str, ranges: &[(&str, [f64; 2], f64)]) -> Result<()> {
    for &(name, ends, most) in ranges {
        check_ends(&format!("{path}.{name}"), ends, 1e-9..=most)?;
    }
    Ok(())
}
