//! Policies that are sure to end their runs, and their equations.

use crate::graph::{AdjacencyList, Layers, NONE};
use crate::linear::Matrix;
use crate::numbers::largest;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;

/// Some states of a problem, numbered from 0. All others have fixed values.
#[derive(Clone, Copy)]
pub(super) struct Subset<'a> {
    pub(super) states: &'a [u32],
    /// The position in `states` of every state of the problem, or `NONE`.
    pub(super) places: &'a [u32],
}

impl Subset<'_> {
    /// The states that are not terminal, and their places.
    pub(super) fn whole(problem: &Problem) -> (Vec<u32>, Vec<u32>) {
        let mdp = problem.mdp;
        let states: Vec<u32> = mdp.states().filter(|&s| !mdp.is_terminal(s)).map(|s| s.0).collect();
        let mut places = vec![NONE; mdp.state_count()];
        (0..).zip(&states).for_each(|(place, &state)| places[state as usize] = place);
        (states, places)
    }

    pub(super) fn members(self) -> impl Iterator<Item = usize> + Clone {
        self.states.iter().map(|&state| state as usize)
    }

    pub(super) fn matrix(self, problem: &Problem, policy: &[u32]) -> Matrix {
        let discount = problem.discount;
        let mut matrix = Matrix::new(self.states.len());
        for state in self.members() {
            let mut leak = 0.0;
            for (next, probability) in problem.mdp.steps_of(policy[state] as usize) {
                if self.places[next] == NONE {
                    leak += probability;
                } else {
                    leak += (1.0 - discount) * probability;
                    matrix.add(self.places[next], discount * probability);
                }
            }
            matrix.end_row(leak);
        }
        matrix
    }

    /// The places from which `policy` can never leave the subset. There are none under a discount.
    pub(super) fn stuck(self, problem: &Problem, policy: &[u32]) -> Vec<usize> {
        if problem.discount < 1.0 {
            return Vec::new();
        }
        let outside = self.states.len() as u32;
        let edges = self.states.iter().zip(0..outside).flat_map(|(&state, place)| {
            let next = problem.mdp.next_of(policy[state as usize] as usize).iter();
            next.map(move |next| (self.places[next.index()].min(outside), place))
        });
        let depth =
            Layers::new(&AdjacencyList::from_pairs(outside as usize + 1, edges), [outside]).depth;
        (0..outside as usize).filter(|&place| depth[place] == NONE).collect()
    }
}

/// A policy that ends its runs. It is greedy for the `guess` where it can be, and otherwise heads
/// for the terminal states.
pub(crate) fn first_policy(problem: &Problem, guess: Option<&[f64]>) -> Vec<u32> {
    let mdp = problem.mdp;
    let layers = problem.layers();
    let descent: Vec<u32> =
        (0..mdp.state_count()).map(|state| layers.descent(mdp, state)).collect();
    let mut policy = descent.clone();
    let (states, places) = Subset::whole(problem);
    let whole = Subset { states: &states, places: &places };
    let size = guess.map_or(0.0, largest);
    let merit = |choice: usize| match guess {
        Some(values) => problem.look_ahead(choice, values),
        None => mdp.steps_of(choice).map(|(next, p)| -p * f64::from(layers.depth[next])).sum(),
    };
    for state in whole.members() {
        let current = policy[state] as usize;
        let mut best = merit(current) + problem.rounding(current, size);
        for choice in mdp.choices_of(state).filter(|&choice| choice != current) {
            let merit = merit(choice);
            if merit > best && mdp.steps_of(choice).any(|(next, _)| next != state) {
                (policy[state], best) = (choice as u32, merit);
            }
        }
    }
    for state in whole.stuck(problem, &policy).into_iter().map(|place| states[place] as usize) {
        policy[state] = descent[state];
    }
    policy
}
