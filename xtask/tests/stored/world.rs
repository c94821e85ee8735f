//! What the stored values were made for. A change here changes what they do.

use mdp_core::hierarchy::{Abstraction, Hierarchy, Task};
use mdp_core::{
    FeatureBuffer, FeatureTable, Features, FiniteMdp, Rng, Seed, Simulator, StateId, Step,
    UnavailableAction,
};
use serde_json::{Value, json};
use skill_bootstrap::{Domain, FeatureSet, Symbol, Term};

use crate::{Outcome, load};

pub(crate) const POINTS: [[f64; 2]; 3] = [[0.1, -0.4], [0.7, 0.3], [-0.9, 0.8]];

/// A slippery corridor of five states with two actions. The last state is terminal.
pub(crate) fn mdp() -> FiniteMdp {
    load("finite-mdp")
}

pub(crate) fn rng() -> Rng {
    Seed::new(1).rng()
}

/// The root may go halfway along the corridor in one call.
pub(crate) fn hierarchy() -> Outcome<Hierarchy> {
    let halfway = Task::calling(["left", "right"])
        .until(|state: &StateId| state.0 >= 2)
        .pseudo_rewarding(|state| f64::from(state.0))
        .seeing(Abstraction::identity(5));
    let root = Task::calling(["halfway", "right"]).seeing(Abstraction::identity(5));
    let builder = Hierarchy::builder().actions(["left", "right"]);
    Ok(builder.task("halfway", halfway).task("root", root).build("root")?)
}

pub(crate) fn columns(table: &FeatureTable) -> Value {
    json!(Vec::from_iter((0..table.dimension()).map(|feature| table.column(feature))))
}

/// The features of each of the [`POINTS`].
pub(crate) fn vectors(features: impl Features<[f64; 2]>) -> Outcome<Value> {
    crate::each(POINTS, |point| {
        let mut vector = vec![0.0; features.dimension()];
        features.vector(&point, &mut FeatureBuffer::default()).add_to(&mut vector, 1.0);
        Ok(vector)
    })
}

/// A point that is pushed about, and pays for its distance from the origin.
pub(crate) struct Drift;

impl Simulator for Drift {
    type State = [f64; 2];
    type Action = [f64; 1];

    fn start(&self, _: &mut Rng) -> [f64; 2] {
        POINTS[0]
    }

    fn step(
        &self,
        &[x, _]: &[f64; 2],
        [push]: [f64; 1],
        _: &mut Rng,
    ) -> Result<Step<[f64; 2]>, UnavailableAction> {
        let next = [(x + push / 4.0).clamp(-1.0, 1.0), x];
        Ok(Step { next, reward: -x * x, terminal: false })
    }
}

/// A robot in a corridor of twelve places.
pub(crate) struct Corridor;

impl Domain for Corridor {
    type State = usize;
    const ACTIONS: &[Symbol] = &[Symbol::new("Left", &[]), Symbol::new("Right", &[])];
    const PREDICATES: &[Symbol] = &[Symbol::new("At", &[0])];

    fn count(&self, _: &usize, _kind: usize) -> usize {
        12
    }

    fn apply(&self, &place: &usize, action: Term) -> Option<usize> {
        [place.checked_sub(1), Some(place + 1)][action.symbol].filter(|&next| next < 12)
    }

    fn holds(&self, &place: &usize, atom: Term) -> bool {
        place == atom.arguments[0]
    }

    fn features(&self, &place: &usize, atom: Term, features: &mut FeatureSet) {
        features.add(place < atom.arguments[0]);
    }
}
