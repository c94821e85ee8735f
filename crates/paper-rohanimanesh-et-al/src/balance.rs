//! The test of a swing-up: a run from hanging, with a fixed policy.

use mdp_core::Rng;
use mdp_core::math::normal_pair;
use mdp_domains::Pendulum;
use mdp_experiments::paper::Result;
use mdp_report::mean;

use crate::lab::{AT_REST, State};

const TEST_STEPS: usize = 1000;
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
        4 * self.states[TEST_STEPS / 2..].iter().filter(is_up).count() > TEST_STEPS
    }
}
