//! The models of the workloads.

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Seed, StateId};
use mdp_domains::maze::{Dynamics, Maze};
use rand::seq::SliceRandom;

use crate::Result;

pub(crate) const SLIP: Dynamics = Dynamics::Slip(0.2);

/// A square split by two walls, with a door in the middle of each of their four arms.
pub(crate) fn four_rooms(side: usize) -> Result<Maze> {
    let is_door = |along: usize| along == side / 4 || along == 3 * side / 4;
    let is_wall = |across: usize, along: usize| across == side / 2 && !is_door(along);
    let cell = |row, column| if is_wall(row, column) || is_wall(column, row) { '#' } else { '.' };
    let line = |row| (0..side).map(move |column| cell(row, column)).chain(['\n']);
    Ok((0..side).flat_map(line).collect::<String>().parse()?)
}

/// Four rooms with slip, and the goal in the last corner.
pub(crate) fn maze(side: usize) -> Result<FiniteMdp> {
    Ok(four_rooms(side)?.with_goals([(side - 1, side - 1)])?.mdp(SLIP)?)
}

/// A square without walls.
pub(crate) fn open_square(side: usize) -> Result<Maze> {
    Ok(format!("{}\n", ".".repeat(side)).repeat(side).parse()?)
}

/// An open square with slip, and the goal in its centre.
pub(crate) fn open_grid(side: usize) -> Result<FiniteMdp> {
    Ok(open_square(side)?.with_goals([(side / 2, side / 2)])?.mdp(SLIP)?)
}

/// A row of cells with slip.
pub(crate) fn corridor(length: usize, goal: usize) -> Result<FiniteMdp> {
    Ok(".".repeat(length).parse::<Maze>()?.with_goals([(0, goal)])?.mdp(SLIP)?)
}

/// Each state can wait or move on, and a lap pays 1.
pub(crate) fn ring(length: usize) -> Result<FiniteMdp> {
    let mut builder = MdpBuilder::new(length);
    for state in (0..length as u32).map(StateId) {
        let next = StateId((state.0 + 1) % length as u32);
        builder.action(state, ActionId(0), [Outcome::new(state, 1.0, 0.0)])?;
        builder.action(state, ActionId(1), [Outcome::new(next, 1.0, f64::from(next.0 == 0))])?;
    }
    Ok(builder.build()?)
}

pub(crate) fn garnet(states: usize) -> Result<FiniteMdp> {
    Ok(mdp_domains::garnet(states, 8, 10, Seed::new(0))?)
}

/// The same model, with its states numbered at random.
pub(crate) fn shuffled(mdp: &FiniteMdp) -> Result<FiniteMdp> {
    let mut names: Vec<StateId> = mdp.states().collect();
    names.shuffle(&mut Seed::new(0).rng());
    let mut builder = MdpBuilder::new(names.len());
    for state in mdp.states() {
        for choice in mdp.choices(state) {
            let outcomes = choice.outcomes().map(|o| Outcome { next: names[o.next.index()], ..o });
            builder.action(names[state.index()], choice.action, outcomes)?;
        }
    }
    Ok(builder.build()?)
}
