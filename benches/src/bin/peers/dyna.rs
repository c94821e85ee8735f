//! Whole steps of Dyna(k) on dense features, against NumPy.

use dyna_lambda::{Dyna, Evaluator, Horizon, Transition};
use mdp_core::{FeatureTable, FeatureVector, Seed, StateId};
use rand::RngExt;

use crate::Result;
use crate::peer::{Inputs, Peer};
use crate::race::Race;

const FEATURES: usize = 256;
const STEPS: u32 = 3000;
const HORIZON: u32 = 10;
const DISCOUNT: f64 = 0.9;
const LAMBDA: f64 = 0.9;

pub(crate) fn run() -> Result {
    let mut rng = Seed::new(0).rng();
    // This gives the vectors about unit length.
    let reach = (3.0 / FEATURES as f64).sqrt();
    let values: Vec<f64> =
        (0..(STEPS as usize + 1) * FEATURES).map(|_| rng.random_range(-reach..reach)).collect();
    let rewards: Vec<f64> = (0..STEPS).map(|_| rng.random()).collect();
    let planned: Vec<u32> = (0..STEPS).map(|_| rng.random_range(0..FEATURES as u32)).collect();
    let inputs = Inputs::new()?
        .floats("features", values.iter().copied())?
        .floats("rewards", rewards.iter().copied())?
        .integers("planned", planned.iter().copied())?
        .floats("settings", [DISCOUNT, LAMBDA, HORIZON.into()])?;

    // Both sides plan from the same unit vectors, so that their weights can be compared.
    let dyna =
        Dyna::new(Horizon::Steps(HORIZON)).discount(DISCOUNT).lambda(LAMBDA).planning_steps(0);
    let features = FeatureTable::dense(FEATURES, values)?;
    let title = "dyna 256 × 3,000 steps";
    let race = Race { title, peer_name: "NumPy", turns: 7, agreement: 1e-6 };
    race.run(Peer::start("dyna", inputs)?, || {
        let mut learner = dyna.learner(FEATURES, Seed::new(0))?;
        for (step, (&reward, &place)) in (0..).zip(rewards.iter().zip(&planned)) {
            learner.observe(Transition::new(
                features.row(StateId(step)),
                reward,
                features.row(StateId(step + 1)),
            ))?;
            learner.plan_from(FeatureVector::Sparse { indices: &[place], values: &[1.0] })?;
        }
        Ok(learner.weights().to_vec())
    })
}
