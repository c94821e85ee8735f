//! Blocks world: towers of blocks on a table, and an arm that moves one block at a time.

use mdp_core::Rng;
use rand::RngExt;
use rand::seq::SliceRandom;
use skill_bootstrap::{Domain, FeatureSet, Object, Symbol, Term};

const BLOCK: usize = 0;

const UNSTACK: usize = 0;

/// The places of the predicates in `PREDICATES`.
pub(crate) const CLEAR: usize = 0;
pub(crate) const ON: usize = 1;

/// For each block, the one that it stands on, or `None` for the table.
pub(crate) type Towers = Vec<Option<usize>>;

pub(crate) struct Blocks;

impl Domain for Blocks {
    type State = Towers;
    const ACTIONS: &[Symbol] =
        &[Symbol::new("Unstack", &[BLOCK]), Symbol::new("Move", &[BLOCK, BLOCK])];
    const PREDICATES: &[Symbol] =
        &[Symbol::new("Clear", &[BLOCK]), Symbol::new("On", &[BLOCK, BLOCK])];

    fn count(&self, towers: &Towers, _kind: usize) -> usize {
        towers.len()
    }

    fn apply(&self, towers: &Towers, action: Term) -> Option<Towers> {
        let [block, other, ..] = action.arguments;
        let onto = (action.symbol != UNSTACK).then_some(other);
        let has_room = onto.is_none_or(|onto| onto != block && is_clear(towers, onto));
        (is_clear(towers, block) && has_room && towers[block] != onto).then(|| {
            let mut next = towers.clone();
            next[block] = onto;
            next
        })
    }

    fn holds(&self, towers: &Towers, atom: Term) -> bool {
        let [block, other, ..] = atom.arguments;
        if atom.symbol == CLEAR { is_clear(towers, block) } else { towers[block] == Some(other) }
    }

    /// Nothing here depends on the number of blocks, so skills carry over to larger problems.
    fn features(&self, towers: &Towers, atom: Term, features: &mut FeatureSet) {
        let [block, other, ..] = atom.arguments;
        features.add((is_clear(towers, block), atom.symbol == ON && is_clear(towers, other)));
    }

    /// A block refers to the top of its tower.
    fn properties(&self, towers: &Towers, block: Object) -> Vec<Object> {
        let upwards = std::iter::successors(Some(block.index), |&below| above(towers, below));
        vec![Object { kind: BLOCK, index: upwards.last().unwrap_or(block.index) }]
    }
}

fn above(towers: &Towers, block: usize) -> Option<usize> {
    towers.iter().position(|&below| below == Some(block))
}

fn is_clear(towers: &Towers, block: usize) -> bool {
    above(towers, block).is_none()
}

/// Random towers of so many blocks, and the goal of putting block 0 on block 1.
pub(crate) fn problem(blocks: usize, rng: &mut Rng) -> (Towers, [Term; 1]) {
    let (mut order, mut towers): (Vec<usize>, Towers) = ((0..blocks).collect(), vec![None; blocks]);
    order.shuffle(rng);
    for pair in order.windows(2) {
        towers[pair[1]] = rng.random_bool(0.8).then_some(pair[0]);
    }
    (towers, [Term::new(ON, [0, 1])])
}
