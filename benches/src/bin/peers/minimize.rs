//! The quotient of an open grid, against Storm's bisimulation.

use smdp_homomorphism::Minimizer;

use crate::peer::{Inputs, Peer};
use crate::race::Race;
use crate::{Result, models};

/// With an even side the goal is off centre, and the grid has one axis of symmetry. With an odd side it has four.
pub(crate) fn run() -> Result {
    [300, 301].into_iter().try_for_each(compare)
}

fn compare(side: usize) -> Result {
    let mdp = models::open_grid(side)?;
    let goals = mdp.states().filter(|&state| mdp.is_terminal(state)).map(|state| state.0);
    let inputs = Inputs::new()?.model(&mdp)?.integers("goals", goals)?;
    let title = &format!("minimize {side}×{side}");
    let race = Race { title, peer_name: "Storm", turns: 7, agreement: 0.0 };
    race.run(Peer::start("storm_minimize", inputs)?, || {
        Ok(vec![Minimizer::new().minimize(&mdp)?.mdp().state_count() as f64])
    })
}
