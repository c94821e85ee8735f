//! What a user tells the agent about a world.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use mdp_core::Rng;

/// A term holds its arguments in an array of this length, so that it is `Copy`.
pub(crate) const MOST_ARGUMENTS: usize = 4;

/// An action or a predicate, before it is given arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Its name, for people.
    pub name: &'static str,
    /// The kind of object that each argument is. There are at most four.
    pub parameters: &'static [usize],
}

impl Symbol {
    /// A symbol whose arguments are of these kinds.
    pub const fn new(name: &'static str, parameters: &'static [usize]) -> Self {
        Self { name, parameters }
    }
}

/// A thing in the world. Kinds are numbered by the domain, and the objects of each kind from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its kind, such as passenger or place.
    pub kind: usize,
    /// Which one of that kind it is.
    pub index: usize,
}

/// A symbol with its arguments: an action that can be taken, or an atom that can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Term {
    /// The place of the symbol in [`Domain::ACTIONS`] or [`Domain::PREDICATES`].
    pub symbol: usize,
    /// The index of each argument among the objects of its kind, then zeros.
    pub arguments: [usize; MOST_ARGUMENTS],
}

impl Term {
    /// The term `symbol(arguments)`.
    pub fn new<const N: usize>(symbol: usize, arguments: [usize; N]) -> Self {
        const { assert!(N <= MOST_ARGUMENTS, "a term has at most four arguments") };
        Self::padded(symbol, &arguments)
    }

    pub(crate) fn padded(symbol: usize, arguments: &[usize]) -> Self {
        Self {
            symbol,
            arguments: std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0)),
        }
    }
}

/// One step of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operator {
    /// An action of the domain.
    Primitive(Term),
    /// The skill for this goal.
    Skill(Vec<Term>),
}

/// A world of typed objects: its actions, its predicates, and a model of what actions do.
///
/// The agent passes only objects that [`Self::count`] or [`Self::properties`] gave it.
pub trait Domain {
    /// The objects and their attributes at one moment.
    type State: Clone + Debug + Eq + Hash;

    /// The primitive actions.
    const ACTIONS: &[Symbol];
    /// The predicates of which goals are made. Each may become a skill.
    const PREDICATES: &[Symbol];

    /// How many objects of this kind there are. Problems may differ in that, but no action changes it.
    fn count(&self, state: &Self::State, kind: usize) -> usize;

    /// The model: the expected result of `action`, or `None` if it cannot be taken.
    fn apply(&self, state: &Self::State, action: Term) -> Option<Self::State>;

    /// Whether `atom` is true.
    fn holds(&self, state: &Self::State, atom: Term) -> bool;

    /// Describes `state` to a skill that tries to make `atom` true. Features that are relative to the
    /// atom's arguments carry over to arguments on which the skill never trained.
    fn features(&self, state: &Self::State, atom: Term, features: &mut FeatureSet);

    /// The objects that `object` refers to now, such as a passenger's place. A skill can pass these on
    /// as arguments. All objects of a kind must have as many, in the same order. The default is none.
    fn properties(&self, _state: &Self::State, _object: Object) -> Vec<Object> {
        Vec::new()
    }

    /// An estimate of the primitive actions needed to make all of `goal` true. The default is 0.
    fn heuristic(&self, _state: &Self::State, _goal: &[Term]) -> u32 {
        0
    }

    /// Roughly `state` with `atom` made true, for the heuristic to rank a skill by. Without it, a skill
    /// looks promising only when its atom is part of the goal. This is a second model, of skills, and
    /// [`Effort`](crate::Effort) does not count its calls. [`Effects`](crate::Effects) can learn it.
    fn assume(&self, _state: &Self::State, _atom: Term) -> Option<Self::State> {
        None
    }

    /// What really happens when `action` is taken, where the model expects `expected`. The default is
    /// just that.
    fn act(
        &self,
        _state: &Self::State,
        _action: Term,
        expected: Self::State,
        _rng: &mut Rng,
    ) -> Self::State {
        expected
    }
}

/// The binary features that are on in one state.
#[derive(Clone, Debug)]
pub struct FeatureSet {
    keys: Vec<u64>,
    context: u64,
}

impl FeatureSet {
    /// Turns on the feature for this `value`, such as a tuple of attributes. Each call stands for a
    /// table of its own, so make the same calls in the same order for every state.
    pub fn add(&mut self, value: impl Hash) {
        let mut key = Key(self.context);
        (self.keys.len(), value).hash(&mut key);
        self.keys.push(key.0);
    }

    /// The features of `goal`'s atoms. In a conjunction, each also depends on which atoms hold.
    pub(crate) fn of<D: Domain>(domain: &D, state: &D::State, goal: &[Term]) -> Vec<u64> {
        let held =
            goal.iter().fold(0, |held, &atom| held << 1 | u64::from(domain.holds(state, atom)));
        let mut features = Self { keys: Vec::new(), context: held };
        goal.iter().for_each(|&atom| domain.features(state, atom, &mut features));
        features.keys
    }
}

/// Stored skills are indexed by these keys, so they must not vary with the platform or the release of
/// Rust, as the standard hasher's may. Every integer is widened to 64 bits and mixed by SplitMix64.
struct Key(u64);

impl Hasher for Key {
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u16(&mut self, number: u16) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    #[inline]
    fn write_isize(&mut self, number: isize) {
        self.write_u64(number as u64);
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        let mix = |mut word: u64| {
            word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
            word ^ word >> 31
        };
        self.0 = mix(mix(self.0.wrapping_add(0x9E37_79B9_7F4A_7C15)) ^ number);
    }
}
