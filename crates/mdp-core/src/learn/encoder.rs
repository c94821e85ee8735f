//! How a linear learner with discrete actions sees any environment.

use super::{LearnError, Rollout};
use crate::{
    ActionId, Discrete, Environment, EnvironmentError, FeatureBuffer, FeatureVector, Features,
};

/// A state as numbers: its features, and the actions that it offers.
#[derive(Clone, Debug, Default)]
pub struct Encoded {
    /// The position and value of each feature that is not 0.
    pub features: Vec<(usize, f64)>,
    /// The places of the offered actions in [`Discrete::all_actions`], ascending.
    pub actions: Vec<ActionId>,
}

/// Blocks of features `F` laid end to end, and a list of actions `A`.
#[derive(Clone, Debug)]
pub struct Encoder<F, A> {
    /// Each with its dimension.
    blocks: Vec<(F, usize)>,
    actions: Vec<A>,
}

impl<F, A> Encoder<F, A> {
    /// Takes the `blocks` of features, and lists the actions of `environment`.
    ///
    /// # Errors
    /// If there is no action, or a weight for each feature and action would make over 10⁹.
    pub fn new<S>(
        blocks: impl IntoIterator<Item = F>,
        environment: &impl Discrete<A>,
    ) -> Result<Self, LearnError>
    where
        F: Features<S>,
    {
        let actions = environment.all_actions();
        let (mut sized, mut weights) = (Vec::new(), 0.0);
        for block in blocks {
            let dimension = block.dimension();
            weights += dimension as f64 * actions.len() as f64;
            sized.push((block, dimension));
        }
        LearnError::check_positive("number of features times actions", weights)?;
        LearnError::check_weights(weights)?;
        Ok(Self { blocks: sized, actions })
    }

    /// The number of features in each block.
    pub fn dimensions(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().map(|&(_, dimension)| dimension)
    }

    /// All actions, in the order that [`Encoded::actions`] refers to.
    #[inline]
    pub fn actions(&self) -> &[A] {
        &self.actions
    }

    /// Fills `encoded` for the current state of `rollout`. A terminal state has neither features nor
    /// actions.
    ///
    /// # Errors
    /// As [`Self::encode`].
    #[inline]
    pub fn observe<E: Environment<Action = A>>(
        &self,
        rollout: &Rollout<'_, E>,
        buffer: &mut FeatureBuffer,
        encoded: &mut Encoded,
    ) -> Result<(), LearnError>
    where
        F: Features<E::State>,
    {
        if rollout.episode().finished {
            encoded.features.clear();
            encoded.actions.clear();
            return Ok(());
        }
        self.encode(rollout.environment(), rollout.state(), buffer, encoded)
    }

    /// Fills `encoded` for a `state` that is not terminal.
    ///
    /// # Errors
    /// If the state offers no action, or the features do not cover it or give a malformed vector.
    #[inline]
    pub fn encode<E: Environment<Action = A>>(
        &self,
        environment: &E,
        state: &E::State,
        buffer: &mut FeatureBuffer,
        encoded: &mut Encoded,
    ) -> Result<(), LearnError>
    where
        F: Features<E::State>,
    {
        encoded.features.clear();
        let mut first = 0;
        for (block, dimension) in &self.blocks {
            checked_vector(block, *dimension, state, buffer)?.for_each(|feature, value| {
                if value != 0.0 {
                    encoded.features.push((first + feature, value));
                }
            });
            first += dimension;
        }
        encoded.actions.clear();
        for (place, action) in (0..).zip(&self.actions) {
            if environment.offers(state, action) {
                encoded.actions.push(ActionId(place));
            }
        }
        if encoded.actions.is_empty() {
            return Err(EnvironmentError::NoAction.into());
        }
        Ok(())
    }
}

/// The vector of `state`, which is safe to use with weights for `dimension` features.
///
/// # Errors
/// If the features do not cover the state, or the vector does not fit the `dimension`.
#[inline]
pub fn checked_vector<'a, S: ?Sized>(
    features: &'a (impl Features<S> + ?Sized),
    dimension: usize,
    state: &S,
    buffer: &'a mut FeatureBuffer,
) -> Result<FeatureVector<'a>, LearnError> {
    if !features.covers(state) {
        return Err(LearnError::Uncovered);
    }
    let vector = features.vector(state, buffer);
    if vector.fits(dimension) { Ok(vector) } else { Err(LearnError::VectorSize { dimension }) }
}
