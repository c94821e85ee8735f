//! The interface that all learners share.

use mdp_core::learn::checked_vector;
use mdp_core::{FeatureBuffer, FeatureVector, Features, Rng, Simulator};

use crate::DynaError;

/// One step of experience, as the features see it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition<'a> {
    /// The features of the state left, φ.
    pub features: FeatureVector<'a>,
    /// The reward received.
    pub reward: f64,
    /// The features of the state reached, φ⁺, or `None` if it is terminal.
    pub next: Option<FeatureVector<'a>>,
}

impl<'a> Transition<'a> {
    /// A step after which the episode goes on.
    pub fn new(features: FeatureVector<'a>, reward: f64, next: FeatureVector<'a>) -> Self {
        Self { features, reward, next: Some(next) }
    }

    /// A step into a terminal state, which ends the episode.
    pub fn last(features: FeatureVector<'a>, reward: f64) -> Self {
        Self { features, reward, next: None }
    }

    #[inline]
    pub(crate) fn check(self, dimension: usize) -> Result<(), DynaError> {
        DynaError::check_vector(self.features, dimension)?;
        DynaError::check_vector(self.next_or_zero(), dimension)?;
        if self.reward.is_finite() { Ok(()) } else { Err(DynaError::NotFinite) }
    }

    #[inline]
    pub(crate) fn next_or_zero(self) -> FeatureVector<'a> {
        self.next.unwrap_or(FeatureVector::Sparse { indices: &[], values: &[] })
    }
}

/// Learns the value of the policy that produced its transitions, as weights on the features.
pub trait Evaluator {
    /// Learns from one transition.
    ///
    /// # Errors
    /// If the transition is malformed or would make a matrix singular; the learner is then unchanged,
    /// and may go on. After an overflow or divergence, it is of no further use.
    fn observe(&mut self, transition: Transition) -> Result<(), DynaError>;

    /// Ends an episode that has not reached a terminal state, as at a time limit.
    fn cut_episode(&mut self);

    /// The weights θ, which are always finite.
    fn weights(&self) -> &[f64];

    /// The multiply-adds spent on vectors and matrices so far: a cost that no machine affects.
    fn multiply_adds(&self) -> u64;

    /// The estimated value of a state with these `features`.
    ///
    /// # Errors
    /// If they are malformed.
    fn value(&self, features: FeatureVector) -> Result<f64, DynaError> {
        DynaError::check_vector(features, self.weights().len())?;
        Ok(features.dot(self.weights()))
    }
}

/// Follows `policy` for one episode of at most `limit` steps, shows each to the `evaluator`, and
/// returns their number. The state at a time-out keeps its value.
///
/// # Errors
/// If the policy picks an action that is not offered, the features do not cover a state, or the
/// evaluator fails.
pub fn run_episode<S: Simulator>(
    evaluator: &mut (impl Evaluator + ?Sized),
    simulator: &S,
    features: &impl Features<S::State>,
    mut policy: impl FnMut(&S::State, &mut Rng) -> S::Action,
    limit: u32,
    rng: &mut Rng,
) -> Result<u32, DynaError> {
    let (mut here, mut there) = (FeatureBuffer::default(), FeatureBuffer::default());
    let dimension = features.dimension();
    let mut state = simulator.start(rng);
    if simulator.ends_at_start(&state) {
        return Ok(0);
    }
    for steps in 1..=limit {
        let step = simulator.step(&state, policy(&state, rng), rng)?;
        let left = checked_vector(features, dimension, &state, &mut here)?;
        if step.terminal {
            evaluator.observe(Transition::last(left, step.reward))?;
            return Ok(steps);
        }
        let reached = checked_vector(features, dimension, &step.next, &mut there)?;
        evaluator.observe(Transition::new(left, step.reward, reached))?;
        state = step.next;
    }
    evaluator.cut_episode();
    Ok(limit)
}
