//! The best gain of each end component, and the choices that earn it.

use super::search::{Bounds, Search};
use super::stalled;
use crate::SolveError;
use crate::graph::EndComponents;
use crate::meter::Meter;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

pub(super) struct Gains {
    /// For the leader of each component.
    bounds: Vec<Option<Bounds>>,
    /// In a component, the choice that earns its gain. Elsewhere `NONE`.
    pub(super) policy: Vec<u32>,
    keeps_the_gain: Vec<bool>,
}

impl Gains {
    pub(super) fn new(
        problem: &Problem,
        loops: &EndComponents,
        tolerance: Tolerance,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let mut search = Search::run(problem, loops, tolerance, meter)?;
        let mut keeps_the_gain = vec![false; search.advantages.len()];
        let mut stalled = Vec::new();
        for &state in &search.members {
            if search.is_stalled(state) {
                stalled.push(state);
                continue;
            }
            let bounds = search.bounds_of(state);
            let least = bounds.low - bounds.aim(tolerance, problem.extremes.least_size);
            for choice in problem.mdp.choices_of(state) {
                keeps_the_gain[choice] = search.advantages[choice] >= least;
            }
        }
        if !stalled.is_empty() {
            stalled::narrow(&mut search, &stalled, meter)?;
            stalled.iter().for_each(|&state| keeps_the_gain[search.policy[state] as usize] = true);
        }
        Ok(Self { bounds: search.bounds, policy: search.policy, keeps_the_gain })
    }

    /// The gain and its error, if `state` leads a component.
    pub(super) fn of(&self, state: usize) -> Option<(f64, f64)> {
        self.bounds[state].map(|bounds| (bounds.gain(), bounds.error()))
    }

    pub(super) fn largest_error(&self) -> f64 {
        self.bounds.iter().flatten().map(|bounds| bounds.error()).fold(0.0, larger)
    }

    /// Whether `choice` stays in its component, and any policy of such choices earns about its gain.
    pub(super) fn keeps_the_gain(&self, choice: usize) -> bool {
        self.keeps_the_gain[choice]
    }
}
