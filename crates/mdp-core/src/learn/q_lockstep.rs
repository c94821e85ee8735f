//! Q-learning in lockstep.

use super::lockstep::{
    At, Lanes, Learners, PackedMdp, Positions, StepSizes, Trainee, UpdateRule, check_resolution,
};
use super::{Exploration, GROUP, LearnError, QLearning, Real};
use super::{largest, position_at, softmax, td_error};
use crate::Seed;
use crate::simd::portable::prelude::*;

/// The [`UpdateRule`] of Q-learning. [`QLearning::trainee`] builds its trainees.
///
/// Their values are the best Q-values, and their frozen policy is greedy.
#[derive(Clone, Copy, Debug)]
pub struct QRule;

impl QLearning {
    /// A learner for a [`Batch`](super::lockstep::Batch) on `model`, which has learned nothing.
    ///
    /// # Errors
    /// On a setting out of range, or features that do not have a row for each state.
    pub fn trainee(&self, model: &PackedMdp, seed: Seed) -> Result<Trainee<QRule>, LearnError> {
        self.check()?;
        let largest_step = self.blocks.iter().map(|block| block.1).fold(self.table_step, f64::max);
        check_resolution(largest_step, self.discount)?;
        let step_sizes = |action| StepSizes { state: 0.0, action };
        let blocks = Vec::from_iter(self.blocks.iter().map(|(block, it)| (block, step_sizes(*it))));
        // An inverse temperature of 0 stands for ε-greedy. The limits keep any other within an `f32`.
        let parameters = match self.exploration {
            Exploration::EpsilonGreedy(epsilon) => [self.discount, epsilon, 0.0],
            Exploration::Boltzmann(temperature) => {
                [self.discount, 0.0, temperature.recip().clamp(1e-37, 1e37)]
            }
        };
        let table = step_sizes(self.table_step);
        Trainee::new(model, table, &blocks, self.initial_value, parameters, seed)
    }
}

impl UpdateRule for QRule {
    #[inline(always)]
    fn step<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S> {
        let [discount, epsilon, inverse_temperature] = learners.parameters();
        let (coin, draw) = (learners.uniform(), learners.uniform());
        let values = learners.action_values(At::Here);
        // Every action is at least as good as the least finite number.
        let least = coin.simd_lt(epsilon).select(coin.constant(f32::MIN), best(values, coin));
        let mut positions = draw_among(values, least, draw);
        let is_boltzmann = inverse_temperature.simd_gt(0.0);
        if is_boltzmann.any_true() {
            let mut odds = values.to_vec();
            let total = softmax(&mut odds, inverse_temperature);
            positions = is_boltzmann.select(position_at(&odds, draw * total), positions);
        }
        let mut value = draw.constant(f32::NAN);
        for (position, &candidate) in values.as_flattened().iter().enumerate() {
            value = positions.simd_eq(position as u32).select(candidate, value);
        }

        // Watkins' rule: δ = r + γ max Q(s′, ·) − Q(s, a).
        let outcome = learners.take(positions);
        let best_next = outcome.unless_ended(best(learners.action_values(At::Next), value));
        let error = td_error(value, outcome.reward, discount, best_next);
        learners.learn_action_value(error);
        error
    }

    #[inline(always)]
    fn frozen_odds<S: Simd>(
        values: &mut [[Lanes<S>; GROUP]],
        [any, ..]: [Lanes<S>; 3],
    ) -> Lanes<S> {
        let best = best(values, any);
        let mut ties = any.constant(0.0);
        for value in values.as_flattened_mut() {
            *value = one_if_at_least(*value, best);
            ties += *value;
        }
        ties
    }

    #[inline(always)]
    fn value<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S> {
        let [any, ..] = learners.parameters();
        best(learners.action_values(At::Here), any)
    }
}

/// The largest of the `values`. `any` number says which instruction set to use.
#[inline(always)]
fn best<S: Simd>(values: &[[Lanes<S>; GROUP]], any: Lanes<S>) -> Lanes<S> {
    largest(values, any.constant(f32::NEG_INFINITY))
}

#[inline(always)]
fn one_if_at_least<S: Simd>(value: Lanes<S>, least: Lanes<S>) -> Lanes<S> {
    value.simd_ge(least).select(value.constant(1.0), value.constant(0.0))
}

/// Picks evenly among the actions whose values are at least `least`, by a uniform `draw`.
#[inline(always)]
fn draw_among<S: Simd>(
    values: &[[Lanes<S>; GROUP]],
    least: Lanes<S>,
    draw: Lanes<S>,
) -> Positions<S> {
    let mut count = draw.constant(0.0);
    for &value in values.as_flattened() {
        count += one_if_at_least(value, least);
    }
    let mut passed = draw.constant(0.0);
    let mut positions = draw.first_position();
    for &value in values.as_flattened() {
        passed += one_if_at_least(value, least);
        passed.count_if_at_most(draw * count, &mut positions);
    }
    positions
}
