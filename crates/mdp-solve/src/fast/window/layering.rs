//! The states of a component by their distance from where value comes from.

use crate::extremes::ruinous_reward;
use crate::fast::Equations;
use crate::graph::{Layers, NONE, reversed, state_graph_of};
use crate::numbers::highest;
use crate::rows::RowIndexing as _;

pub(super) struct Layering {
    pub(super) layers: Layers,
    /// The best reward of each state, and 0 if its value is known.
    pub(super) best_rewards: Vec<f64>,
    /// Whether no state and no exit is worth less than 0.
    pub(super) only_gains: bool,
}

impl Layering {
    /// `None` if the component has no exit or prize, or without a discount some state cannot leave it.
    pub(super) fn new(equations: Equations, is_known: &[bool], values: &[f64]) -> Option<Self> {
        let Equations { rows, rewards, discount, .. } = equations;
        let predecessors = reversed(&state_graph_of(rows, |state| !is_known[state]));
        let states = 0..is_known.len() as u32;
        let is_exit = |&state: &u32| {
            let state = state as usize;
            is_known[state] && values[state].is_finite() && !predecessors.row(state).is_empty()
        };
        let exits: Vec<u32> = states.clone().filter(is_exit).collect();
        if exits.is_empty() {
            return None;
        }
        let exits_where = |wanted: &dyn Fn(f64) -> bool| -> Vec<u32> {
            exits.iter().copied().filter(|&exit| wanted(values[exit as usize])).collect()
        };
        let best_reward = |state: usize| {
            if is_known[state] { 0.0 } else { highest(&rewards[rows.choices_of(state)]) }
        };
        let best_rewards: Vec<f64> = (0..is_known.len()).map(best_reward).collect();
        let only_gains = best_rewards.iter().all(|&reward| reward >= 0.0)
            && exits_where(&|value| value < 0.0).is_empty();

        if only_gains && discount < 1.0 {
            // The holes of a lake are exits too, but no value flows from them. A state that can reach
            // no prize is worth 0, and needs no layer.
            let paying = states.filter(|&state| best_rewards[state as usize] > 0.0);
            let layers = Layers::new(
                &predecessors,
                exits_where(&|value| value > 0.0).into_iter().chain(paying),
            );
            return (layers.len() > 0).then_some(Self { layers, best_rewards, only_gains });
        }
        let mut layers = Layers::new(&predecessors, []);
        // A way through a huge penalty is no shortcut, and guesses made along it would be far off.
        if let Some(ruin) = ruinous_reward(rewards) {
            let is_ruin = |state: u32| best_rewards[state as usize] < ruin;
            layers = Layers::avoiding(&predecessors, exits_where(&|value| value >= ruin), is_ruin);
        }
        layers.grow(&predecessors, exits.iter().copied());
        if layers.order.len() < is_known.len() {
            for &state in equations.states {
                if layers.depth[state as usize] == NONE && discount == 1.0 {
                    return None;
                }
                layers.grow(&predecessors, [state]);
            }
        }
        Some(Self { layers, best_rewards, only_gains })
    }
}
