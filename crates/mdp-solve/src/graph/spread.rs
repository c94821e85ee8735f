//! Growing a set of states by passes over the model, which needs no graph that is turned round.

use super::Components;

/// How far a set has grown.
pub(crate) struct Spread {
    /// The eligible states that have not joined.
    pub(crate) left: Vec<u32>,
    /// Whether no more would.
    pub(crate) is_complete: bool,
}

impl Components {
    /// Adds to `marked` the states that are `eligible` and that `joins` accepts, which may look at
    /// their successors. Each component gets about the work of so many `passes`.
    #[inline]
    pub(crate) fn spread(
        &self,
        marked: &mut [bool],
        passes: usize,
        eligible: impl Fn(usize) -> bool,
        joins: impl Fn(usize, &[bool]) -> bool,
    ) -> Spread {
        let mut spread = Spread { left: Vec::new(), is_complete: true };
        let mut open = Vec::new();
        for members in self.iter() {
            let is_open = |&state: &u32| !marked[state as usize] && eligible(state as usize);
            if let [state] = members {
                if is_open(state) {
                    marked[*state as usize] = joins(*state as usize, marked);
                    if !marked[*state as usize] {
                        spread.left.push(*state);
                    }
                }
                continue;
            }
            open.extend(members.iter().copied().filter(is_open));
            let mut work = 0;
            loop {
                let before = open.len();
                open.retain(|&state| {
                    marked[state as usize] = joins(state as usize, marked);
                    !marked[state as usize]
                });
                if open.len() == before {
                    break;
                }
                work += before;
                if work > passes * members.len() {
                    spread.is_complete = false;
                    break;
                }
                // Passes both ways carry the set far, whichever way it has to grow.
                open.reverse();
            }
            spread.left.append(&mut open);
        }
        spread
    }
}
