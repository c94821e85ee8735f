//! The expected steps to every cell of a small maze, against Storm.

use mdp_core::{Solver, StateId};

use crate::peer::{Inputs, Peer};
use crate::race::Race;
use crate::{Result, models};

const SIDE: usize = 32;

pub(crate) fn run() -> Result {
    let mdp = models::open_square(SIDE)?.mdp(models::SLIP)?;
    let goals: Vec<StateId> = mdp.states().collect();
    let inputs = Inputs::new()?.model(&mdp)?.integers("goals", goals.iter().map(|goal| goal.0))?;
    let title = "all-goals 32×32";
    let race = Race { title, peer_name: "Storm", turns: 3, agreement: 2e-6 };
    race.run(Peer::start("storm_goals", inputs)?, || {
        let values = Solver::new().tolerance(1e-6).solve_goals(&mdp, &goals)?;
        Ok(values.tasks().flatten().copied().collect())
    })
}
