//! The planner and its skills, in the example's blocks world.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod effects;
mod learning;
mod macros;
mod planning;
#[cfg(feature = "serde")]
mod serde;
#[path = "../../examples/blocks/world.rs"]
mod world;

use std::cell::Cell;

use mdp_core::{Rng, Seed};
use rand::RngExt;
use skill_bootstrap::{Agent, Bootstrap, Domain, FeatureSet, Object, Symbol, Term};
use world::{Blocks, Towers, problem};

/// Blocks world with faults that can be turned on, and a count of its own of the model's calls.
#[derive(Default)]
struct Rigged {
    /// The features are those of the atom with its arguments swapped, so skills do the wrong thing.
    lies: bool,
    /// The chance that an action does nothing.
    fumbles: f64,
    /// The heuristic is admissible but not consistent.
    has_heuristic: bool,
    calls: Cell<u64>,
}

impl Domain for Rigged {
    type State = Towers;
    const ACTIONS: &[Symbol] = Blocks::ACTIONS;
    const PREDICATES: &[Symbol] = Blocks::PREDICATES;

    fn count(&self, towers: &Towers, kind: usize) -> usize {
        Blocks.count(towers, kind)
    }

    fn apply(&self, towers: &Towers, action: Term) -> Option<Towers> {
        self.calls.set(self.calls.get() + 1);
        Blocks.apply(towers, action)
    }

    fn holds(&self, towers: &Towers, atom: Term) -> bool {
        Blocks.holds(towers, atom)
    }

    fn features(&self, towers: &Towers, atom: Term, features: &mut FeatureSet) {
        let [first, second, ..] = atom.arguments;
        Blocks.features(
            towers,
            if self.lies { Term::new(atom.symbol, [second, first]) } else { atom },
            features,
        );
    }

    fn properties(&self, towers: &Towers, block: Object) -> Vec<Object> {
        Blocks.properties(towers, block)
    }

    fn heuristic(&self, towers: &Towers, goal: &[Term]) -> u32 {
        let is_informed = self.has_heuristic && towers.iter().flatten().sum::<usize>() % 2 == 0;
        if is_informed { shortest(towers, goal).unwrap_or(0) as u32 } else { 0 }
    }

    fn act(&self, towers: &Towers, _: Term, expected: Towers, rng: &mut Rng) -> Towers {
        if rng.random_bool(self.fumbles) { towers.clone() } else { expected }
    }
}

fn satisfies(towers: &Towers, goal: &[Term]) -> bool {
    goal.iter().all(|&atom| Blocks.holds(towers, atom))
}

/// The length of a shortest plan, by breadth-first search.
fn shortest(start: &Towers, goal: &[Term]) -> Option<usize> {
    let blocks = start.len();
    let moves = (0..blocks * blocks).map(|at| Term::new(1, [at / blocks, at % blocks]));
    let actions: Vec<Term> = moves.chain((0..blocks).map(|block| Term::new(0, [block]))).collect();
    let mut seen = std::collections::BTreeSet::from([start.clone()]);
    let (mut layer, mut length) = (vec![start.clone()], 0);
    while !layer.iter().any(|towers| satisfies(towers, goal)) {
        let next = layer
            .iter()
            .flat_map(|towers| actions.iter().filter_map(|&action| Blocks.apply(towers, action)));
        layer = next.filter(|towers| seen.insert(towers.clone())).collect();
        layer.first()?;
        length += 1;
    }
    Some(length)
}

fn replays_to(goal: &[Term], start: &Towers, actions: &[Term]) -> bool {
    let end =
        actions.iter().try_fold(start.clone(), |towers, &action| Blocks.apply(&towers, action));
    end.is_some_and(|end| satisfies(&end, goal))
}

fn trained(settings: Bootstrap, seed: u64) -> Agent<Rigged> {
    let (mut agent, seed) = (settings.agent().unwrap(), Seed::new(seed));
    for number in 0..60 {
        let seed = seed.child("problem", number);
        let (start, goal) = problem(6, &mut seed.rng());
        agent.solve(&Rigged::default(), &start, &goal, seed).unwrap();
    }
    agent
}
