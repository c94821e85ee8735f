//! Control with any evaluator, which section 7 leaves for future work.

use mdp_core::learn::{Encoded, Encoder, Exploration, LearnError, Learner, Rollout};
use mdp_core::{Discrete, Environment, FeatureBuffer, FeatureVector, Features, Rng};

use crate::{DynaError, Evaluator, Transition};

/// A [`Learner`] that acts on the Q-values which an evaluator `V` learns from its own transitions.
///
/// Each action `A` has its own copy of the features `F`, so the evaluator sees a chain of states and
/// actions. With [`Td`](crate::Td) this is Sarsa(λ), and with [`Dyna`](crate::Dyna) it is Dyna(k) for
/// control. That chain changes with the policy, which is what
/// [`Dyna::recency`](crate::Dyna::recency) is for.
///
/// A singular matrix or an overflow stops it with [`LearnError::Diverged`].
#[derive(Clone, Debug)]
pub struct Controller<V, F, A> {
    evaluator: V,
    encoder: Encoder<F, A>,
    /// The number of features of a state.
    width: usize,
    exploration: Exploration,
}

/// The features of a state and an action.
#[derive(Default)]
struct Pair {
    action: usize,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl Pair {
    fn vector(&self) -> FeatureVector<'_> {
        FeatureVector::Sparse { indices: &self.indices, values: &self.values }
    }
}

impl<V: Evaluator, F, A> Controller<V, F, A> {
    /// A learner for an `environment` that lists its actions. `build` gets the number of features
    /// times the number of actions, and makes an evaluator of that size.
    ///
    /// # Errors
    /// Those of `build`, or if the exploration is out of range, there is no action, or the evaluator
    /// has another size.
    pub fn new<E>(
        environment: &E,
        features: F,
        exploration: Exploration,
        build: impl FnOnce(usize) -> Result<V, DynaError>,
    ) -> Result<Self, DynaError>
    where
        E: Environment<Action = A> + Discrete<A>,
        F: Features<E::State>,
    {
        exploration.check()?;
        let width = features.dimension();
        let encoder = Encoder::new([features], environment)?;
        let found = width * encoder.actions().len();
        let evaluator = build(found)?;
        let expected = evaluator.weights().len();
        if expected != found {
            return Err(LearnError::OtherFeatures { expected, found }.into());
        }
        Ok(Self { evaluator, encoder, width, exploration })
    }

    /// The evaluator. Its weights are those of the first action, then of the second, and so on.
    pub fn evaluator(&self) -> &V {
        &self.evaluator
    }

    /// Chooses an action in `state` by Q(s, a) = θₐᵀφ(s), and fills `pair`.
    fn choose(&self, state: &Encoded, q_values: &mut Vec<f64>, pair: &mut Pair, rng: &mut Rng) {
        q_values.clear();
        for action in &state.actions {
            let weights = &self.evaluator.weights()[action.index() * self.width..];
            q_values.push(state.features.iter().map(|&(at, value)| weights[at] * value).sum());
        }
        pair.action = state.actions[self.exploration.choose(q_values, rng)].index();
        pair.indices.clear();
        pair.values.clear();
        for &(at, value) in &state.features {
            pair.indices.push((pair.action * self.width + at) as u32);
            pair.values.push(value);
        }
    }
}

impl<E, V, F> Learner<E> for Controller<V, F, E::Action>
where
    E: Environment<Action: Clone>,
    V: Evaluator,
    F: Features<E::State>,
{
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, E>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        if !rollout.is_running() {
            return Ok(());
        }
        let mut buffer = FeatureBuffer::default();
        let mut state = Encoded::default();
        let mut q_values = Vec::new();
        let (mut taken, mut next) = (Pair::default(), Pair::default());
        self.encoder.observe(rollout, &mut buffer, &mut state)?;
        self.choose(&state, &mut q_values, &mut taken, rng);
        while rollout.is_running() {
            let step = rollout.step(self.encoder.actions()[taken.action].clone(), rng)?;
            if step.terminal {
                return Ok(self
                    .evaluator
                    .observe(Transition::last(taken.vector(), step.reward))?);
            }
            self.encoder.observe(rollout, &mut buffer, &mut state)?;
            self.choose(&state, &mut q_values, &mut next, rng);
            self.evaluator.observe(Transition::new(taken.vector(), step.reward, next.vector()))?;
            std::mem::swap(&mut taken, &mut next);
        }
        self.evaluator.cut_episode();
        Ok(())
    }
}
