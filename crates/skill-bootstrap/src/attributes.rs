//! A state as plain numbers, from which features and effects follow without a designer's help.

use crate::model::Model;
use crate::{Domain, FeatureSet, Object, Term};

/// A domain whose states can be read and written as attributes of objects.
///
/// With these, [`FeatureSet::add_attributes`] can stand in for written features, and
/// [`Effects`](crate::Effects) for a written [`Domain::assume`].
pub trait Attributes: Domain {
    /// The attributes of `owner` or, for `None`, those of the agent and its surroundings. All objects of
    /// a kind must have as many, in the same order. One that refers to an object is that object's index.
    fn attributes(&self, state: &Self::State, owner: Option<Object>) -> Vec<usize>;

    /// Gives the attribute at `place` among those of `owner` this `value`. It should ignore a value
    /// that the attribute cannot have, and need not keep the state reachable.
    fn set_attribute(
        &self,
        state: &mut Self::State,
        owner: Option<Object>,
        place: usize,
        value: usize,
    );
}

impl FeatureSet {
    /// Adds features of the raw attributes of the agent, of `atom`'s arguments and of their properties:
    /// one for each attribute, one for each of the agent's with all of the objects', and one for all
    /// together. An atom of an unknown predicate adds none.
    pub fn add_attributes<D: Attributes>(&mut self, domain: &D, state: &D::State, atom: Term) {
        if atom.symbol >= D::PREDICATES.len() {
            return;
        }
        let own = domain.attributes(state, None);
        let roles = Model::new(domain).roles(state, &[atom]);
        let theirs = roles.into_iter().flat_map(|object| domain.attributes(state, Some(object)));
        let theirs = Vec::from_iter(theirs);
        own.iter().chain(&theirs).for_each(|value| self.add(value));
        // A slice of numbers would be hashed as its bytes, which vary with the platform.
        let theirs = Vec::from_iter(theirs.into_iter().map(|value| (value,)));
        own.iter().for_each(|value| self.add((value, &theirs)));
        self.add((Vec::from_iter(own.into_iter().map(|value| (value,))), theirs));
    }
}
