//! The order in which the states on a policy's cycles are swept.

use crate::fast::Equations;
use crate::rows::RowIndexing as _;

/// Fewer states than this need few iterations in any order.
const FEW_STATES: usize = 256;
/// Where one step can lead to more than one state in this many, no order is much better than another.
const DENSE: usize = 8;

/// The `members` ascending or descending, if far fewer of them are then read before their update.
/// That number bounds the iterations, and a search finds poor orders where many steps join.
/// `places` is work space, with an entry for each state.
pub(super) fn in_a_better_order(
    equations: Equations,
    members: &[u32],
    policy: &[u32],
    places: &mut [u32],
) -> Option<Vec<u32>> {
    let outcomes = equations.rows.outcomes_of(policy[members[0] as usize] as usize).len();
    if members.len() < FEW_STATES || outcomes * DENSE > members.len() {
        return None;
    }
    (0..).zip(members).for_each(|(place, &state)| places[state as usize] = place);
    // For each member, whether it is read too early as things stand, ascending and descending.
    let mut is_early = vec![[false; 3]; members.len()];
    for (place, &state) in (0..).zip(members) {
        for next in equations.rows.next_of(policy[state as usize] as usize) {
            let at = places[next.index()];
            if members.get(at as usize) == Some(&next.0) {
                let flags = &mut is_early[at as usize];
                *flags = [
                    flags[0] | (at > place),
                    flags[1] | (next.0 > state),
                    flags[2] | (next.0 < state),
                ];
            }
        }
    }
    let [now, ascending, descending] =
        [0, 1, 2].map(|way| is_early.iter().filter(|is| is[way]).count());
    if 2 * ascending.min(descending) > now {
        return None;
    }
    let mut sorted = members.to_vec();
    sorted.sort_unstable();
    if descending < ascending {
        sorted.reverse();
    }
    Some(sorted)
}
