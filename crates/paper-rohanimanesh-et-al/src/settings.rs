//! The paper's settings, and ours where it is silent. `settings.toml` gives and explains their values.

use actor_critic::gaussian::Rates;
use mdp_domains::{Pendulum, PendulumSettings};
use mdp_experiments::paper::{Result, check_range};
use serde::Deserialize;

pub(crate) const MAX_RATE: f64 = 10.0;
/// With more, a step of 0.1 s is too long to follow the pendulum.
pub(crate) const MAX_DAMPING: f64 = 10.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) pendulum: Physics,
    pub(crate) features: FeatureSettings,
    pub(crate) learner: Learner,
    pub(crate) trial: TrialSettings,
    pub(crate) limits: Planning,
    pub(crate) table1: Runs,
    pub(crate) equal_size: Runs,
    pub(crate) rates: RateSweep,
    pub(crate) sizes: SizeSweep,
    pub(crate) swing_up: SwingUpSettings,
    pub(crate) swingable: SwingableSettings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Physics {
    pub(crate) damping: f64,
    pub(crate) max_torque: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeatureSettings {
    pub(crate) nodes: usize,
    pub(crate) neighbours: usize,
    pub(crate) count: usize,
    pub(crate) mixed: usize,
    pub(crate) mesh: [usize; 2],
    pub(crate) rbf_width: f64,
    pub(crate) polynomial_degree: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Learner {
    pub(crate) rates: Rates,
    pub(crate) deviation: f64,
    pub(crate) lambda: f64,
    pub(crate) initial_spread: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrialSettings {
    pub(crate) steps: usize,
    pub(crate) window: usize,
    pub(crate) judged: usize,
    pub(crate) blown_up: f64,
    pub(crate) max_torque_change: f64,
    pub(crate) max_extra_cost: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Planning {
    pub(crate) torques: u32,
    pub(crate) cells: usize,
    pub(crate) angle: f64,
    pub(crate) speed: f64,
    pub(crate) discount: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Runs {
    pub(crate) runs: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RateSweep {
    pub(crate) runs: usize,
    pub(crate) rates: Vec<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SizeSweep {
    pub(crate) small: f64,
    pub(crate) large: f64,
    pub(crate) runs: usize,
    pub(crate) middle: f64,
    pub(crate) twin_runs: usize,
    pub(crate) between: Vec<f64>,
    pub(crate) other_runs: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SwingUpSettings {
    pub(crate) runs: usize,
    pub(crate) steps: u64,
    pub(crate) damping: f64,
    pub(crate) mesh: [usize; 2],
    pub(crate) rates: Rates,
    pub(crate) discount: f64,
    pub(crate) deviation: f64,
    pub(crate) test_noise: f64,
    pub(crate) variant_runs: usize,
    pub(crate) coarse_mesh: [usize; 2],
    pub(crate) more_damping: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SwingableSettings {
    pub(crate) max_torque: f64,
    pub(crate) top_speed: f64,
    pub(crate) steps: usize,
    pub(crate) searches: usize,
    pub(crate) candidates: usize,
    pub(crate) runs: usize,
    pub(crate) test_noise: f64,
    pub(crate) planning: CirclePlanning,
    pub(crate) ranges: Ranges,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CirclePlanning {
    pub(crate) mesh: [usize; 2],
    pub(crate) torques: u32,
    pub(crate) discount: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ranges {
    pub(crate) critic: [f64; 2],
    pub(crate) actor: [f64; 2],
    pub(crate) deviation: [f64; 2],
    pub(crate) trace_loss: [f64; 2],
}

impl Physics {
    pub(crate) fn settings(&self) -> PendulumSettings {
        PendulumSettings {
            damping: self.damping,
            max_torque: self.max_torque,
            ..Default::default()
        }
    }

    pub(crate) fn build(&self) -> Result<Pendulum> {
        Ok(Pendulum::new(self.settings())?)
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("pendulum.damping", self.damping, 0.0..=MAX_DAMPING)?;
        Ok(check_range("pendulum.max_torque", self.max_torque, 0.2..=10.0)?)
    }
}

pub(crate) fn check_rates(path: &str, rates: Rates) -> Result<()> {
    check_range(&format!("{path}.critic"), rates.critic, 1e-9..=MAX_RATE)?;
    Ok(check_range(&format!("{path}.actor"), rates.actor, 1e-9..=MAX_RATE)?)
}

/// Checks that the mesh at `path` has at most so many cells along each axis.
pub(crate) fn check_mesh(path: &str, mesh: [usize; 2], most: usize) -> Result<()> {
    for cells in mesh {
        check_range(&format!("each of {path}"), cells, 2..=most)?;
    }
    Ok(())
}
