//! Options to random subgoals, as a control.
//!
//! Options with random actions would mostly walk into a wall for ever, and anything would beat them.
//! These go somewhere, as discovered options do, and differ only in where.

use mdp_core::hierarchy::{HierarchyError, OptionPolicy, OptionSet};
use mdp_core::{Choice, CompressedRows, FiniteMdp, Seed, StateId};
use rand::RngExt;

/// The distance of a state that the search has not reached.
const FAR: u32 = u32::MAX;

/// Draws sets of options with the number and the sizes of others.
pub(super) struct RandomOptions<'a> {
    moves: &'a FiniteMdp,
    /// For each state, those that can step to it.
    sources: CompressedRows<StateId>,
    count: usize,
    sizes: Vec<usize>,
}

impl<'a> RandomOptions<'a> {
    /// `sets` holds the number of states of each option of each set to be matched. There will be
    /// as many options as a set has on average, and at least one.
    pub(super) fn like(sets: &[Vec<usize>], moves: &'a FiniteMdp) -> Self {
        let mut sizes = sets.concat();
        if sizes.is_empty() {
            sizes.push(moves.state_count());
        }
        let steps = moves.states().flat_map(|state| {
            moves.choices(state).flat_map(|choice| choice.next).map(move |next| (next.0, state))
        });
        let steps = Vec::from_iter(steps);
        let sources = CompressedRows::from_pairs(moves.state_count(), steps.into_iter());
        Self { moves, sources, count: sizes.len().div_ceil(sets.len().max(1)), sizes }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Options for `mdp`, which differs from the moves at most in where runs end.
    pub(super) fn draw(&self, mdp: &FiniteMdp, seed: Seed) -> Result<OptionSet, HierarchyError> {
        let rng = &mut seed.rng();
        let mut distances = vec![FAR; self.moves.state_count()];
        let option = |_| {
            let subgoal = StateId(rng.random_range(0..self.moves.state_count() as u32));
            let size = self.sizes[rng.random_range(0..self.sizes.len() as u32) as usize];
            (format!("to {subgoal}"), self.policy_towards(subgoal, size, &mut distances))
        };
        OptionSet::new(mdp, (0..self.count).map(option))
    }

    /// In the `size` states nearest to `subgoal`, the action that is likeliest to step nearer. So the
    /// option always ends. All `distances` are [`FAR`] before and after.
    fn policy_towards(&self, subgoal: StateId, size: usize, distances: &mut [u32]) -> OptionPolicy {
        let mut region = vec![subgoal];
        distances[subgoal.index()] = 0;
        let mut expanded = 0;
        while let Some(&state) = region.get(expanded) {
            expanded += 1;
            for &source in self.sources.row(state.index()) {
                if distances[source.index()] == FAR && region.len() <= size {
                    distances[source.index()] = distances[state.index()] + 1;
                    region.push(source);
                }
            }
        }
        let step = |&state: &StateId| {
            let progress = |choice: &Choice| -> f64 {
                let is_nearer = |next: StateId| distances[next.index()] < distances[state.index()];
                choice.outcomes().filter(|it| is_nearer(it.next)).map(|it| it.probability).sum()
            };
            let choices = self.moves.choices(state);
            Some((state, choices.max_by(|a, b| progress(a).total_cmp(&progress(b)))?.action))
        };
        let policy = region[1..].iter().filter_map(step).collect();
        region.iter().for_each(|state| distances[state.index()] = FAR);
        policy
    }
}

#[cfg(test)]
mod tests {
    use mdp_domains::maze::{Dynamics, Maze};

    use super::*;

    #[test]
    fn they_have_the_asked_sizes_and_each_leads_to_one_subgoal() {
        let maze: Maze = "....#....\n.........\n....#....".parse().unwrap();
        let mdp = maze.mdp(Dynamics::Slip(0.0)).unwrap();
        let random = RandomOptions::like(&[vec![5; 2], vec![12; 6]], &mdp);
        let draw = |seed| random.draw(&mdp, Seed::new(seed)).unwrap();
        assert_ne!(draw(0), draw(1));
        for options in (0..20).map(draw) {
            assert_eq!(options.len(), 4);
            for option in 0..options.len() {
                let policy = options.policy(option);
                assert!([5, 12].contains(&policy.len()));
                for &(mut state, _) in policy {
                    for _ in policy {
                        if let Some(action) = options.action(option, state) {
                            state = mdp.find_choice(state, action).unwrap().next[0];
                        }
                    }
                    assert_eq!(options.name(option), format!("to {state}"));
                }
            }
        }
    }
}
