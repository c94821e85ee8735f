//! What both swing-ups share: a mesh of the whole circle, and a test of a fixed policy from hanging.

use std::f64::consts::PI;

use mdp_core::Rng;
use mdp_core::features::{Barycentric, MeshAxis};
use mdp_core::math::normal_pair;
use mdp_domains::Pendulum;
use mdp_experiments::paper::Result;
use mdp_report::mean;

use crate::lab::{AT_REST, State};

const TEST_STEPS: usize = 1000;
pub(crate) const STEPS_A_SECOND: f64 = 10.0;
/// Within so many radians of upright, the pendulum counts as up.
pub(crate) const NEAR: f64 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Test {
    pub(crate) states: Vec<State>,
    /// The mean over the second half.
    pub(crate) cost: f64,
}

impl Test {
    /// `policy` gives the torque, to which `noise` of that deviation is added.
    pub(crate) fn run(
        pendulum: &Pendulum,
        mut policy: impl FnMut(&State) -> Result<f64>,
        noise: f64,
        rng: &mut Rng,
    ) -> Result<Self> {
        let mut state = AT_REST;
        let (mut states, mut costs) = (Vec::new(), Vec::new());
        for _ in 0..TEST_STEPS {
            let torque = policy(&state)? + noise * normal_pair(rng)[0];
            states.push(state);
            costs.push(pendulum.cost(state, torque));
            state = pendulum.advance(state, torque);
        }
        Ok(Self { states, cost: mean(&costs[TEST_STEPS / 2..]) })
    }

    /// Whether it is up for most of the second half.
    pub(crate) fn balances(&self) -> bool {
        let is_up = |state: &&State| Pendulum::wrap(state[0] - Pendulum::UPRIGHT).abs() < NEAR;
        let second_half = &self.states[TEST_STEPS / 2..];
        2 * second_half.iter().filter(is_up).count() > second_half.len()
    }
}

/// A mesh of all angles, and of speeds up to `top_speed`, with so many cells along each.
pub(crate) fn circle_mesh([angles, speeds]: [usize; 2], top_speed: f64) -> Result<Barycentric> {
    let speeds = MeshAxis::bounded(-top_speed, top_speed, speeds);
    Ok(Barycentric::new([MeshAxis::periodic(-PI, PI, angles), speeds])?)
}
