//! Tabular Q-learning on Taxi through the public API, against a numba loop over the table.

use mdp_core::Seed;
use mdp_core::learn::{Episodic, Exploration, QLearning};
use mdp_domains::taxi::Taxi;

use crate::Result;
use crate::peer::{Inputs, Peer};
use crate::race::Race;

const STEPS: u32 = 20_000_000;
const LIMIT: u32 = 200;
const STEP_SIZE: f64 = 0.1;
const DISCOUNT: f64 = 0.99;
const EPSILON: f64 = 0.1;

pub(crate) fn run() -> Result {
    let mdp = Taxi::classic().mdp()?;
    let inputs = Inputs::new()?
        .model(&mdp)?
        .integers("starts", mdp.starts().iter().map(|(start, _)| start.0))?
        .integers("lengths", [STEPS, LIMIT])?
        .floats("settings", [STEP_SIZE, DISCOUNT, EPSILON])?;
    let settings = QLearning::tabular(STEP_SIZE)
        .discount(DISCOUNT)
        .exploration(Exploration::EpsilonGreedy(EPSILON));

    // The generators differ, so the two sides can agree only on what they converge to.
    let title = "q-learning Taxi, 20M steps";
    let race = Race { title, peer_name: "numba", turns: 5, agreement: 1e-3 };
    race.run(Peer::start("q_learning", inputs)?, || {
        let mut agent = settings.agent(&mdp)?;
        let mut rng = Seed::new(0).rng();
        let mut steps = 0;
        while steps < STEPS {
            steps += agent.episode(&mdp, LIMIT, &mut rng)?.steps;
        }
        let values = agent.values(&mdp)?;
        Ok(mdp.starts().iter().map(|(start, _)| values[start.index()]).collect())
    })
}
