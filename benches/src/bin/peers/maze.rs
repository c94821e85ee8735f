//! The expected steps to one goal of a large maze, against Storm.

use mdp_core::{FiniteMdp, Solver};

use crate::peer::{Inputs, Peer};
use crate::race::Race;
use crate::{Result, models};

pub(crate) fn run() -> Result {
    let mdp = models::maze(316)?;
    compare("maze 316×316", &mdp, 5)?;
    compare("maze 316×316, shuffled", &models::shuffled(&mdp)?, 5)
}

pub(crate) fn run_large() -> Result {
    compare("maze 1000×1000", &models::maze(1000)?, 2)
}

fn compare(title: &str, mdp: &FiniteMdp, turns: usize) -> Result {
    let goals = mdp.states().filter(|&state| mdp.is_terminal(state)).map(|state| state.0);
    let peer = Peer::start("storm_goals", Inputs::new()?.model(mdp)?.integers("goals", goals)?)?;
    let race = Race { title, peer_name: "Storm", turns, agreement: 2e-6 };
    race.run(peer, || Ok(Solver::new().tolerance(1e-6).solve(mdp)?.values().to_vec()))
}
