//! A large random discounted model, against QuantEcon.

use mdp_core::Solver;

use crate::peer::{Inputs, Peer};
use crate::race::Race;
use crate::{Result, models};

const DISCOUNT: f64 = 0.99;
const TOLERANCE: f64 = 1e-6;

pub(crate) fn run() -> Result {
    let mdp = models::garnet(100_000)?;
    let inputs = Inputs::new()?.model(&mdp)?.floats("settings", [DISCOUNT, TOLERANCE])?;
    let title = "garnet 100,000×8×10";
    let race = Race { title, peer_name: "QuantEcon", turns: 7, agreement: 2.0 * TOLERANCE };
    let solver = Solver::new().discount(DISCOUNT).tolerance(TOLERANCE);
    race.run(Peer::start("garnet", inputs)?, || Ok(solver.solve(&mdp)?.values().to_vec()))
}
