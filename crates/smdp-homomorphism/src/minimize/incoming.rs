//! The transitions of a model, by the state that they lead to.

use mdp_core::FiniteMdp;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(super) struct Edge {
    pub(super) choice: u32,
    pub(super) probability: f64,
}

pub(super) struct Incoming {
    first: Vec<u32>,
    edges: Vec<Edge>,
}

impl Incoming {
    pub(super) fn new(mdp: &FiniteMdp) -> Self {
        let choices = || (0..mdp.choice_count()).map(|index| mdp.choice(index));
        let mut first = vec![0; mdp.state_count() + 2];
        choices().flat_map(|choice| choice.next).for_each(|next| first[next.index() + 2] += 1);
        for state in 2..first.len() {
            first[state] += first[state - 1];
        }
        let mut edges = vec![Edge::default(); mdp.transition_count()];
        for choice in choices() {
            for (next, &probability) in choice.next.iter().zip(choice.probabilities) {
                let free = &mut first[next.index() + 1];
                edges[*free as usize] = Edge { choice: choice.index as u32, probability };
                *free += 1;
            }
        }
        Self { first, edges }
    }

    #[inline]
    pub(super) fn of(&self, state: u32) -> &[Edge] {
        &self.edges[self.first[state as usize] as usize..self.first[state as usize + 1] as usize]
    }
}
