//! The settings of our design. `settings.toml` gives and explains their values.

use mdp_core::StateId;
use mdp_domains::maze::{Cell, Maze};
use mdp_domains::taxi::{Fuel, Taxi};
use mdp_experiments::paper::{Result, check_list, check_range};
use serde::Deserialize;
use skill_bootstrap::Bootstrap;

/// This bounds the memory, since every trained agent is kept until it has been tested.
pub(crate) const MAX_RUNS: usize = 1000;
pub(crate) const MAX_PROBLEMS: usize = 1000;
pub(crate) const MAX_PRACTICE: u32 = 100_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) runs: usize,
    pub(crate) skills: Skills,
    pub(crate) contest: Contests,
    pub(crate) taxi: TaxiSettings,
    pub(crate) seeding: Seeding,
    pub(crate) transfer: Transfer,
    pub(crate) execution: Execution,
    pub(crate) chimp: Chimp,
    pub(crate) trained_with_fuel: FuelTraining,
    pub(crate) macros: MacroSettings,
    pub(crate) raw_features: RawSettings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Skills {
    pub(crate) plans: u32,
    pub(crate) replays: u32,
    pub(crate) practice: u32,
    pub(crate) discount: f64,
    pub(crate) rate: f64,
    pub(crate) exploration: f64,
    pub(crate) decisions: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Contests {
    pub(crate) problems: usize,
    pub(crate) weights: Vec<u32>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TaxiSettings {
    pub(crate) problems: usize,
    pub(crate) fuel: FuelSettings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FuelSettings {
    pub(crate) station: Cell,
    pub(crate) tank: usize,
    pub(crate) least: usize,
    pub(crate) most: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Seeding {
    pub(crate) runs: usize,
    pub(crate) practice: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Transfer {
    pub(crate) problems: usize,
    pub(crate) trained_targets: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Execution {
    pub(crate) slip: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Chimp {
    pub(crate) problems: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FuelTraining {
    pub(crate) runs: usize,
    pub(crate) contest: Contests,
    pub(crate) control_runs: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MacroSettings {
    pub(crate) runs: usize,
    pub(crate) contest: Contests,
    pub(crate) sizes: Vec<usize>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RawSettings {
    pub(crate) runs: usize,
    pub(crate) contest: Contests,
    pub(crate) raw_runs: [usize; 2],
}

impl Settings {
    /// Checks what is needed to train one agent for each run.
    pub(crate) fn check_training(&self) -> Result<()> {
        check_range("runs", self.runs, 2..=MAX_RUNS)?;
        self.skills.check()
    }

    pub(crate) fn check_contest(&self) -> Result<()> {
        self.contest.check_with_a_star("contest")
    }

    /// These settings, with an experiment's own `runs` and `contest`.
    pub(crate) fn with_counts(&self, runs: usize, contest: &Contests) -> Self {
        Self { runs, contest: contest.clone(), ..self.clone() }
    }
}

impl Contests {
    /// As [`Self::check`], and the first weight must be 1: that is A*, which gives the shortest plans.
    pub(crate) fn check_with_a_star(&self, path: &str) -> Result<()> {
        self.check(path)?;
        Ok(check_range(&format!("the first of {path}.weights"), self.weights[0], 1..=1)?)
    }

    pub(crate) fn check(&self, path: &str) -> Result<()> {
        check_range(&format!("{path}.problems"), self.problems, 1..=MAX_PROBLEMS)?;
        Ok(check_list(&format!("{path}.weights"), &self.weights, 1..=10_000)?)
    }
}

impl Skills {
    pub(crate) fn bootstrap(&self) -> Bootstrap {
        Bootstrap::new()
            .plans_for_a_skill(self.plans)
            .replays(self.replays)
            .practice(self.practice)
            .discount(self.discount)
            .rate(self.rate)
            .exploration(self.exploration)
            .decisions(self.decisions)
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("skills.plans", self.plans, 1..=100)?;
        check_range("skills.replays", self.replays, 0..=1000)?;
        check_range("skills.practice", self.practice, 0..=MAX_PRACTICE)?;
        check_range("skills.discount", self.discount, 0.01..=0.9999)?;
        check_range("skills.rate", self.rate, 1e-6..=1.0)?;
        check_range("skills.exploration", self.exploration, 0.0..=1.0)?;
        Ok(check_range("skills.decisions", self.decisions, 1..=1000)?)
    }
}

impl FuelSettings {
    pub(crate) fn taxi(&self) -> Result<Taxi> {
        let fuel = Fuel { station: self.station, tank: self.tank, start: self.least..=self.most };
        Ok(Taxi::classic().with_fuel(fuel)?)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let taxi = Taxi::classic();
        let station = taxi
            .map()
            .state(self.station)
            .map_err(|error| format!("taxi.fuel.station: {error}"))?;
        // Every delivery has a plan if any start reaches the station, and a tank lasts any round trip from it.
        let farthest = farthest_moves(taxi.map(), station);
        check_range("taxi.fuel.tank", self.tank, 2 * farthest..=100)?;
        check_range("taxi.fuel.most", self.most, farthest..=self.tank)?;
        Ok(check_range("taxi.fuel.least", self.least, farthest..=self.most)?)
    }
}

/// The moves from `start` to the farthest cell of `map`, by breadth-first search.
fn farthest_moves(map: &Maze, start: StateId) -> usize {
    let mut reached = vec![(start, 0)];
    let mut next = 0;
    while let Some(&(cell, moves)) = reached.get(next) {
        for &direction in map.directions() {
            if let Some(neighbour) = map.neighbour(cell, direction)
                && reached.iter().all(|&(known, _)| known != neighbour)
            {
                reached.push((neighbour, moves + 1));
            }
        }
        next += 1;
    }
    reached[reached.len() - 1].1
}
