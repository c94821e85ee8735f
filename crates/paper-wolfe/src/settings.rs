//! The settings of our test problems. `settings.toml` gives and explains their values.

use mdp_domains::maze::{Cell, Dynamics};
use mdp_experiments::paper::{Result, check_range, check_runs};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) discount: f64,
    pub(crate) taxi: Noise,
    pub(crate) grids: Noise,
    pub(crate) roll_outs: RollOuts,
    pub(crate) lemmas: Lemmas,
    pub(crate) saving: Saving,
    pub(crate) flat: Flat,
    pub(crate) krylov: Krylov,
    pub(crate) durations: Durations,
    pub(crate) approximation: Approximation,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Noise {
    pub(crate) slip: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RollOuts {
    pub(crate) batches: usize,
    pub(crate) batch_size: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lemmas {
    pub(crate) navigate_gives_up: f64,
    pub(crate) get_gives_up: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Saving {
    pub(crate) runs: usize,
    pub(crate) tolerance: f64,
    pub(crate) most_updates: u64,
    pub(crate) half_lives: Vec<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Flat {
    pub(crate) corner_side: usize,
    pub(crate) side: usize,
    pub(crate) off_centre_goal: Cell,
    pub(crate) disks: u32,
    pub(crate) garnet: Garnet,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Garnet {
    pub(crate) states: usize,
    pub(crate) actions: usize,
    pub(crate) successors: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Krylov {
    pub(crate) side: usize,
    pub(crate) off_centre_goal: Cell,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Durations {
    pub(crate) longest: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Approximation {
    pub(crate) runs: usize,
    pub(crate) samples: u32,
    pub(crate) side: usize,
    pub(crate) epsilons: Vec<f64>,
}

impl Settings {
    pub(crate) fn check_discount(&self) -> Result<()> {
        Ok(check_range("discount", self.discount, 0.01..=0.999)?)
    }

    pub(crate) fn check_taxis(&self) -> Result<()> {
        self.check_discount()?;
        Ok(check_range("taxi.slip", self.taxi.slip, 0.0..=0.6)?)
    }

    pub(crate) fn check_grids(&self) -> Result<()> {
        self.check_discount()?;
        Ok(check_range("grids.slip", self.grids.slip, 0.0..=1.0)?)
    }

    pub(crate) fn grid_dynamics(&self) -> Dynamics {
        Dynamics::Slip(self.grids.slip)
    }
}

impl RollOuts {
    pub(crate) fn check(&self) -> Result<()> {
        check_runs("roll_outs.batches", self.batches)?;
        Ok(check_range("roll_outs.batch_size", self.batch_size, 1..=1_000_000)?)
    }
}

/// Checks that the cell at `path` lies in a grid with this `side`, which is at least 1.
pub(crate) fn check_cell(path: &str, (row, column): Cell, side: usize) -> Result<()> {
    check_range(&format!("the row of {path}"), row, 0..=side - 1)?;
    Ok(check_range(&format!("the column of {path}"), column, 0..=side - 1)?)
}
