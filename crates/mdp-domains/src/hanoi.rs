//! The Towers of Hanoi.

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

const MAX_DISKS: u32 = 16;
const MOVES: [(u32, u32); 6] = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];

/// The Towers of Hanoi on three pegs. All disks start on peg 0, and the run ends with all on peg 2.
///
/// Digit d of a state, in base 3, is the peg of the d-th smallest disk. The actions move a top disk
/// from peg 0 to 1, 0 to 2, 1 to 0, 1 to 2, 2 to 0 and 2 to 1. Only legal ones are offered, for −1.
///
/// ```
/// let solution = mdp_core::Solver::new().solve(&mdp_domains::hanoi(4)?)?;
/// assert!((solution.values()[0] + 15.0).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// With more than 16 disks.
pub fn hanoi(disks: u32) -> Result<FiniteMdp, ModelError> {
    if disks > MAX_DISKS {
        return Err(ModelError::TooLarge);
    }
    let count = 3_u32.pow(disks);
    let mut builder = MdpBuilder::new(count as usize);
    for state in 0..count - 1 {
        // The place value of the top disk of a peg, and one larger than all for an empty peg.
        let places = || (0..disks).map(|disk| 3_u32.pow(disk));
        let top = |peg| places().find(|place| state / place % 3 == peg).unwrap_or(count);
        for (action, (from, to)) in (0..).map(ActionId).zip(MOVES) {
            if top(from) < top(to) {
                let next = StateId(state + to * top(from) - from * top(from));
                builder.action(StateId(state), action, [Outcome::new(next, 1.0, -1.0)])?;
            }
        }
    }
    builder.build()?.with_starts([(StateId(0), 1.0)])
}
