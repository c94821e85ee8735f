//! States from which a run cannot be sure to end.

use super::{AdjacencyList, ChoiceGraph, EndComponents};
use crate::rows::RowIndexing as _;

/// The states from which no policy surely reaches a safe state, and the choices that can lead to them.
///
/// With each end component taken as one node, a run cannot circle for ever. So a node is doomed
/// exactly if it holds no safe state and all its ways out are risky.
pub(crate) fn traps(
    graph: &ChoiceGraph,
    loops: &EndComponents,
    is_safe: impl Fn(usize) -> bool,
) -> (Vec<bool>, Vec<bool>) {
    let count = graph.rows.state_count();
    let node = |state: usize| loops.leader[state] as usize;
    let members =
        AdjacencyList::from_pairs(count, loops.leader.iter().copied().zip(0..count as u32));
    let mut exits_left = vec![0usize; count];
    for state in 0..count {
        let ways_out = graph.rows.choices_of(state).filter(|&choice| !loops.inside[choice]);
        exits_left[node(state)] += ways_out.count() + usize::from(is_safe(state));
    }
    let (mut doomed, mut risky) = (vec![false; count], vec![false; graph.rows.choice_count()]);
    let mut lost: Vec<usize> = (0..count).filter(|&s| node(s) == s && exits_left[s] == 0).collect();
    while let Some(leader) = lost.pop() {
        for &state in members.row(leader) {
            doomed[state as usize] = true;
            for choice in graph.incoming(state as usize) {
                if !std::mem::replace(&mut risky[choice], true) && !loops.inside[choice] {
                    let source = node(graph.owner(choice));
                    exits_left[source] -= 1;
                    if exits_left[source] == 0 {
                        lost.push(source);
                    }
                }
            }
        }
    }
    (doomed, risky)
}
