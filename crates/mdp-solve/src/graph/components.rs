//! Strongly connected components.

use super::{AdjacencyList, NONE};

/// The strongly connected components of `graph`, each after all that it leads to (Tarjan, 1972).
/// A component lists its nodes in the reverse of the order in which the search met them.
pub(crate) fn components(graph: &AdjacencyList) -> AdjacencyList {
    const UNSEEN: u32 = 0;
    let mut components = AdjacencyList::new();
    // The lowest position on `open`, from 1, that a node is known to reach; `NONE` once it is placed.
    let mut low = vec![UNSEEN; graph.len()];
    let mut open: Vec<u32> = Vec::new();
    let mut path = Vec::new();
    for root in 0..graph.len() {
        let mut entering = (low[root] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node as u32);
                low[node] = open.len() as u32;
                path.push((node, low[node], graph.row(node)));
            }
            let Some((node, position, edges)) = path.last_mut() else { break };
            match edges.first() {
                Some(&next) if low[next as usize] == UNSEEN => entering = Some(next as usize),
                Some(&next) => {
                    low[*node] = low[*node].min(low[next as usize]);
                    *edges = &edges[1..];
                }
                None => {
                    if low[*node] == *position {
                        for member in open.drain(*position as usize - 1..).rev() {
                            low[member as usize] = NONE;
                            components.push(member);
                        }
                        components.end_row();
                    }
                    path.pop();
                }
            }
        }
    }
    components
}
