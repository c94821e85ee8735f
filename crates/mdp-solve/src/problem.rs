//! A model with its discount, turned so that more is always better.

use std::cmp::Ordering;

use mdp_model::FiniteMdp;

use crate::graph::{Layers, NONE, components, reversed, state_graph};
use crate::rows::RowIndexing as _;

/// Up to this many states, the last digit of a double costs next to nothing.
pub(crate) const SMALL_MODEL: usize = 100;

/// What every method works on. Values and rewards here are the user's times `sign`.
pub(crate) struct Problem<'a> {
    pub(crate) mdp: &'a FiniteMdp,
    pub(crate) discount: f64,
    pub(crate) sign: f64,
    /// The expected reward of each choice.
    pub(crate) rewards: Vec<f64>,
    /// The most by which gains and losses cancel within one expected reward.
    cancellation: f64,
}

/// Values with the proof's verdict on them, and a policy that earns them.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub(crate) values: Vec<f64>,
    /// The most by which each value can differ from the truth, and from what the policy earns.
    pub(crate) errors: Vec<f64>,
    /// A choice for each state, or `NONE` where it is terminal.
    pub(crate) policy: Vec<u32>,
    /// The look-ahead of each choice on `values`, if the proof has already worked it out.
    pub(crate) look_aheads: Option<Vec<f64>>,
    /// Whether the values were found to the last digit of a double, or as near as can be.
    pub(crate) is_precise: bool,
}

impl Answer {
    /// The largest error of any state.
    pub(crate) fn bound(&self) -> f64 {
        largest(&self.errors)
    }

    /// The size of the largest finite value.
    pub(crate) fn size(&self) -> f64 {
        let finite = self.values.iter().filter(|value| value.is_finite());
        finite.fold(0.0, |size, value| larger(size, value.abs()))
    }

    /// The look-ahead of `choice` on these values.
    #[inline]
    pub(crate) fn look_ahead(&self, problem: &Problem, choice: usize) -> f64 {
        match &self.look_aheads {
            Some(look_aheads) => look_aheads[choice],
            None => problem.look_ahead(choice, &self.values),
        }
    }

    pub(crate) fn values_and_errors(&self) -> impl Iterator<Item = (f64, f64)> {
        self.values.iter().copied().zip(self.errors.iter().copied())
    }
}

impl<'a> Problem<'a> {
    pub(crate) fn new(mdp: &'a FiniteMdp, discount: f64, sign: f64) -> Self {
        let mut cancellation = 0.0;
        let expected = |choice| {
            let (sum, size) = reward_and_size(mdp, choice);
            cancellation = larger(cancellation, size - sum.abs());
            sign * sum
        };
        let rewards = (0..mdp.choice_count()).map(expected).collect();
        Self { mdp, discount, sign, rewards, cancellation }
    }

    /// The same discount and objective on another model.
    pub(crate) fn on<'b>(&self, mdp: &'b FiniteMdp) -> Problem<'b> {
        Problem::new(mdp, self.discount, self.sign)
    }

    /// Undoes `sign`. Adding 0 turns −0 into 0.
    pub(crate) fn for_user(&self, mut values: Vec<f64>) -> Vec<f64> {
        values.iter_mut().for_each(|value| *value = self.sign * *value + 0.0);
        values
    }

    pub(crate) fn state_count(&self) -> usize {
        self.mdp.state_count()
    }

    pub(crate) fn terminals(&self) -> impl Iterator<Item = u32> {
        self.mdp.states().filter(|&state| self.mdp.is_terminal(state)).map(|state| state.0)
    }

    /// r + γ Σ p V.
    #[inline(always)]
    pub(crate) fn look_ahead(&self, choice: usize, values: &[f64]) -> f64 {
        let future = self.mdp.steps_of(choice).fold(0.0, |sum, (next, p)| sum + p * values[next]);
        self.rewards[choice] + self.discount * future
    }

    pub(crate) fn look_aheads(&self, values: &[f64]) -> Vec<f64> {
        (0..self.rewards.len()).map(|choice| self.look_ahead(choice, values)).collect()
    }

    /// The most by which a look-ahead, less a value, can differ from the exact figure for
    /// probabilities that sum to exactly 1, when no value is larger in size than `largest`.
    ///
    /// With k outcomes, their sum misses 1 by at most 1.5 k ε and a dot product adds k ε / 2.
    #[inline(always)]
    pub(crate) fn rounding(&self, choice: usize, largest: f64) -> f64 {
        self.rounding_of(choice, self.rewards[choice].abs() + self.cancellation + largest)
    }

    /// At least the [`Self::rounding`] of every choice.
    pub(crate) fn largest_rounding(&self, largest_value: f64) -> f64 {
        let offsets = self.mdp.sparse_rows().first_outcome;
        let longest = std::iter::zip(&offsets[1..], offsets).map(|(end, start)| end - start).max();
        let size = largest(&self.rewards) + self.cancellation + largest_value;
        rounding_of_sum(longest.unwrap_or(0) as usize, size)
    }

    /// [`Self::rounding`] from the terms of this choice alone, so that no other state loosens it.
    /// `value` is the one that is taken from the look-ahead.
    #[inline]
    pub(crate) fn own_rounding(&self, choice: usize, values: &[f64], value: f64) -> f64 {
        self.rounding_of(choice, larger(self.look_ahead_size(choice, values), value.abs()))
    }

    /// The rounding of a sum over the outcomes of `choice`, whose terms add up to this `size`.
    #[inline(always)]
    pub(crate) fn rounding_of(&self, choice: usize, size: f64) -> f64 {
        rounding_of_sum(self.mdp.outcomes_of(choice).len(), size)
    }

    /// Σ p (|r| + γ |V|): the size of the terms of a look-ahead.
    #[inline]
    pub(crate) fn look_ahead_size(&self, choice: usize, values: &[f64]) -> f64 {
        self.reward_size(choice) + self.discount * self.mean_size(choice, values)
    }

    /// Σ p |x| over the outcomes of `choice`, for a number x of each state.
    #[inline]
    pub(crate) fn mean_size(&self, choice: usize, numbers: &[f64]) -> f64 {
        self.mdp.steps_of(choice).fold(0.0, |sum, (next, p)| sum + p * numbers[next].abs())
    }

    /// Σ p |r|.
    #[inline]
    pub(crate) fn reward_size(&self, choice: usize) -> f64 {
        if self.cancellation == 0.0 {
            self.rewards[choice].abs()
        } else {
            reward_and_size(self.mdp, choice).1
        }
    }

    /// Whether `choice` gains, loses or is free. A reward that cancels to within the rounding of its
    /// terms is free, as in a bet that wins 9 with probability 0.1 and otherwise loses 1.
    pub(crate) fn reward_sign(&self, choice: usize) -> Ordering {
        let reward = self.rewards[choice];
        let units = self.mdp.outcomes_of(choice).len() as f64 * f64::EPSILON;
        if reward.abs() > 4.0 * units * self.cancellation {
            return reward.total_cmp(&0.0);
        }
        let outcomes = || self.mdp.sparse_rows().rewards[self.mdp.outcomes_of(choice)].iter();
        // Signs are read from the terms where they agree, since their products may underflow.
        match (outcomes().any(|r| self.sign * r > 0.0), outcomes().any(|r| self.sign * r < 0.0)) {
            (true, true) if reward.abs() > units * self.reward_size(choice) => {
                reward.total_cmp(&0.0)
            }
            (gains, loses) => gains.cmp(&loses),
        }
    }

    /// The states by distance from the terminal ones. With a discount, the search goes on from
    /// absorbing states and then from the best rewards, until it holds every state.
    pub(crate) fn layers(&self) -> Layers {
        let successors = state_graph(self.mdp);
        let predecessors = reversed(&successors);
        let states = 0..self.state_count() as u32;
        let is_root = |&state: &u32| {
            let state = state as usize;
            if self.discount == 1.0 {
                self.mdp.choices_of(state).is_empty()
            } else {
                successors.row(state).is_empty()
            }
        };
        let roots = states.clone().filter(is_root);
        // A way through a huge penalty is no shortcut, and guesses made along it would be far off.
        let mut layers = match self.ruinous_reward() {
            Some(ruin) => {
                Layers::avoiding(&predecessors, roots, |s| self.best_reward(s as usize) < ruin)
            }
            None => Layers::new(&predecessors, roots),
        };
        if self.discount == 1.0 {
            return layers;
        }
        let mut rest: Vec<(f64, u32)> = states
            .filter(|&state| layers.depth[state as usize] == NONE)
            .map(|state| (self.best_reward(state as usize), state))
            .collect();
        rest.sort_by(|a, b| b.0.total_cmp(&a.0));
        rest.into_iter().for_each(|(_, state)| layers.grow(&predecessors, [state]));
        layers
    }

    /// Whether some strongly connected component is large. Without one, policy iteration takes one
    /// component after another, and is quicker than sweeps.
    pub(crate) fn has_a_large_component(&self) -> bool {
        /// Elimination is cheap on a strongly connected component of this many states.
        const SMALL_COMPONENT: usize = 1000;
        let components = components(&state_graph(self.mdp));
        components.iter().any(|members| members.len() > SMALL_COMPONENT)
    }

    /// A reward below this is a penalty out of all proportion. `None` if no reward is.
    fn ruinous_reward(&self) -> Option<f64> {
        /// A penalty of this many typical rewards outweighs a walk across most models.
        const RUIN: f64 = 1000.0;
        /// The typical reward is the median of about this many, which is as good as that of all.
        const SAMPLES: usize = 100;
        let sample = self.rewards.iter().step_by(1 + self.rewards.len() / SAMPLES);
        let mut sizes: Vec<f64> = sample.map(|reward| reward.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        let ruin = RUIN * sizes.get(sizes.len() / 2)?;
        (ruin > 0.0 && largest(&self.rewards) > ruin).then_some(-ruin)
    }

    /// The best expected reward of `state`, or 0 if it is terminal.
    pub(crate) fn best_reward(&self, state: usize) -> f64 {
        self.rewards[self.mdp.choices_of(state)].iter().copied().reduce(larger).unwrap_or(0.0)
    }
}

#[inline(always)]
fn rounding_of_sum(outcomes: usize, size: f64) -> f64 {
    // The last term covers underflow.
    (2 * outcomes + 4) as f64 * f64::EPSILON * size + f64::MIN_POSITIVE
}

/// Σ p r and Σ p |r|.
#[inline(always)]
fn reward_and_size(mdp: &FiniteMdp, choice: usize) -> (f64, f64) {
    let outcomes = mdp.outcomes_of(choice);
    let terms = mdp.sparse_rows().probabilities[outcomes.clone()]
        .iter()
        .zip(&mdp.sparse_rows().rewards[outcomes]);
    terms.fold((0.0, 0.0), |(sum, size), (p, reward)| (sum + p * reward, size + (p * reward).abs()))
}

/// The larger number, in one instruction, unlike `f64::max`. It ignores a NaN in `other`.
#[inline(always)]
pub(crate) fn larger(kept: f64, other: f64) -> f64 {
    if other > kept { other } else { kept }
}

/// The largest size of any of `values`; infinite if one is NaN.
#[inline(always)]
pub(crate) fn largest(values: &[f64]) -> f64 {
    // Without their signs, doubles are ordered as their bits are, with NaN last.
    let bits = values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0);
    f64::from_bits(bits.min(f64::INFINITY.to_bits()))
}
