//! Models, features, evaluation, hierarchies, environments and Q-learning.

mod continuous;
mod environments;
mod evaluate;
mod features;
mod hierarchy;
mod points;
mod q_learning;
mod representations;
mod types;

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, StateId};

/// Cells in a row. Action 0 goes left and action 1 right, each for −1. The last cell is terminal.
fn corridor(cells: u32) -> FiniteMdp {
    let mut builder = MdpBuilder::new(cells as usize);
    for cell in 0..cells - 1 {
        for (action, next) in [(0, cell.saturating_sub(1)), (1, cell + 1)] {
            let outcome = Outcome::new(StateId(next), 1.0, -1.0);
            builder.action(StateId(cell), ActionId(action), [outcome]).expect("a valid action");
        }
    }
    builder.build().expect("a valid model")
}
