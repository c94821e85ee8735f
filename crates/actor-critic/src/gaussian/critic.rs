//! The update rules of the two critics, and the actor's step that follows from each.

use mdp_core::FeatureVector;
use mdp_core::learn::LearnError;

use super::Agent;
use super::policy::Score;
use super::settings::Critic;

/// An entry of a trace below this is set to 0. It would decay to a subnormal number, which is slow.
const NEGLIGIBLE_TRACE: f64 = 1e-150;

/// One action, as the updates need it.
#[derive(Clone, Copy)]
pub(super) struct Experience<'a, const A: usize> {
    pub(super) features: FeatureVector<'a>,
    pub(super) score: Score<A>,
    pub(super) reward: f64,
}

/// What a run carries from one step to the next.
#[derive(Clone, Debug)]
pub(super) struct Memory {
    /// The trace z, with an entry for each of the critic's weights.
    trace: Vec<f64>,
    /// For a compatible critic, the last action's reward and the critic's value rᵀψ of it.
    last: Option<(f64, f64)>,
}

impl Memory {
    pub(super) fn new(critic_size: usize) -> Self {
        Self { trace: vec![0.0; critic_size], last: None }
    }

    pub(super) fn clear(&mut self) {
        self.trace.fill(0.0);
        self.last = None;
    }
}

impl<const A: usize> Agent<A> {
    /// Learns from one action. `next` holds the next state's features, unless it is terminal.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        taken: Experience<A>,
        next: Option<FeatureVector>,
        memory: &mut Memory,
    ) -> Result<(), LearnError> {
        let is_sound = match self.settings.critic {
            Critic::Compatible => self.update_compatible(taken, memory),
            Critic::StateValue { discount } => {
                self.update_state_value(taken, next, discount, memory)
            }
        };
        if !is_sound {
            self.has_diverged = true;
            return Err(LearnError::Diverged { step: self.steps });
        }
        Ok(())
    }

    /// Konda and Tsitsiklis' updates, where ⁺ marks the action just taken and every right-hand side is
    /// from before the step:
    ///
    /// δ = R − R̄ + rᵀ(ψ⁺ − ψ); r += γ δ z; R̄ += γ (R⁺ − R̄); θ += β Γ (rᵀψ⁺) ψ⁺; z = λ z + ψ⁺.
    ///
    /// Like each update below, it returns whether the weights are still within their limit.
    #[inline]
    fn update_compatible(&mut self, taken: Experience<A>, memory: &mut Memory) -> bool {
        let Experience { features, score, reward } = taken;
        let width = self.policy.feature_count();
        let value_by = |critic: &[f64]| {
            let blocks = critic.chunks_exact(width).zip(score.factors());
            blocks.fold(0.0, |sum, (block, factor)| sum + factor * features.dot(block))
        };
        let average = self.average_reward.unwrap_or(reward);
        let mut is_sound = true;
        let rate = match self.settings.initial_average {
            None => self.settings.critic_rate.max(1.0 / self.steps as f64),
            Some(_) if memory.last.is_some() => self.settings.critic_rate,
            Some(_) => 0.0,
        };
        if let Some((last_reward, last_value)) = memory.last {
            let value = value_by(&self.critic);
            is_sound &= self.update_actor(taken, value);
            is_sound &=
                self.follow_trace(last_reward - average + value - last_value, &memory.trace);
        }
        self.average_reward = Some(average + rate * (reward - average));
        memory.last = Some((reward, value_by(&self.critic)));
        decay(&mut memory.trace, self.settings.lambda);
        for (block, factor) in memory.trace.chunks_exact_mut(width).zip(score.factors()) {
            features.add_to(block, factor);
        }
        is_sound
    }

    /// TD(λ) and its actor, where `next` is `None` once the episode is over:
    ///
    /// δ = R + γ vᵀρ′ − vᵀρ; θ += β Γ δ ψ; z = γ λ z + ρ; v += α δ z.
    #[inline]
    fn update_state_value(
        &mut self,
        taken: Experience<A>,
        next: Option<FeatureVector>,
        discount: f64,
        memory: &mut Memory,
    ) -> bool {
        let ahead = next.map_or(0.0, |next| discount * next.dot(&self.critic));
        let error = taken.reward + ahead - taken.features.dot(&self.critic);
        let mut is_sound = self.update_actor(taken, error);
        if self.settings.lambda == 0.0 {
            // Without a trace, a step costs only as much as the features have entries.
            let step = self.settings.critic_rate * error;
            return is_sound
                & add_within(&mut self.critic, step, taken.features, self.settings.weight_limit);
        }
        taken.features.add_to(&mut memory.trace, 1.0);
        is_sound &= self.follow_trace(error, &memory.trace);
        decay(
            &mut memory.trace,
            if next.is_some() { discount * self.settings.lambda } else { 0.0 },
        );
        is_sound
    }

    #[inline]
    fn update_actor(&mut self, taken: Experience<A>, advantage: f64) -> bool {
        let width = self.policy.feature_count();
        let mut step = self.settings.actor_rate * advantage;
        if self.settings.is_bounded {
            step /= 1.0 + FeatureVector::Dense(&self.critic).dot(&self.critic).sqrt();
        }
        let blocks = self.policy.weights_mut().chunks_exact_mut(width).zip(taken.score.factors());
        let mut is_sound = true;
        for (block, factor) in blocks {
            is_sound &=
                add_within(block, step * factor, taken.features, self.settings.weight_limit);
        }
        is_sound
    }

    #[inline]
    fn follow_trace(&mut self, error: f64, trace: &[f64]) -> bool {
        let step = self.settings.critic_rate * error;
        add_within(&mut self.critic, step, FeatureVector::Dense(trace), self.settings.weight_limit)
    }
}

/// Adds `scale` times `vector`, and returns whether the weights that changed are within `limit`.
#[inline]
fn add_within(weights: &mut [f64], scale: f64, vector: FeatureVector, limit: f64) -> bool {
    let mut is_sound = true;
    let mut add = |weight: &mut f64, value: f64| {
        *weight += scale * value;
        is_sound &= weight.abs() <= limit;
    };
    match vector {
        FeatureVector::Dense(values) => {
            weights.iter_mut().zip(values).for_each(|(weight, &value)| add(weight, value))
        }
        FeatureVector::Sparse { .. } => vector.for_each(|at, value| add(&mut weights[at], value)),
    }
    is_sound
}

#[inline]
fn decay(trace: &mut [f64], factor: f64) {
    for entry in trace {
        *entry = if entry.abs() < NEGLIGIBLE_TRACE { 0.0 } else { *entry * factor };
    }
}
