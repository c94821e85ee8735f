//! A model with its discount, turned so that more is always better.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::OnceLock;

use mdp_model::{ActionId, FiniteMdp};

use crate::EndlessRuns;
use crate::double_double::{DoubleDouble, excess_of_sum};
use crate::extremes::{Extremes, ruinous_reward};
use crate::graph::{Components, Layers, NONE, reversed, state_graph};
use crate::numbers::larger;
use crate::parallel;
use crate::residual::Horizon;
use crate::rows::RowIndexing as _;

/// Up to this many states, the last digit of a double costs next to nothing.
pub(crate) const SMALL_MODEL: usize = 100;

/// What every method works on. Values and rewards here are the user's times `sign`.
pub(crate) struct Problem<'a> {
    pub(crate) mdp: &'a FiniteMdp,
    pub(crate) discount: f64,
    pub(crate) sign: f64,
    pub(crate) endless_runs: EndlessRuns,
    /// The expected reward of each choice.
    pub(crate) rewards: Cow<'a, [f64]>,
    /// The most by which gains and losses cancel within one expected reward.
    pub(crate) cancellation: f64,
    pub(crate) extremes: Extremes,
    components: OnceLock<Components>,
    horizon: OnceLock<Option<Horizon>>,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(
        mdp: &'a FiniteMdp,
        discount: f64,
        sign: f64,
        endless_runs: EndlessRuns,
    ) -> Self {
        let mut cancellation = 0.0;
        let rewards = if mdp.transition_count() == mdp.choice_count() && sign > 0.0 {
            // Each choice has one outcome, whose reward is the expected one.
            Cow::Borrowed(mdp.sparse_rows().rewards)
        } else {
            let mut rewards = vec![0.0; mdp.choice_count()];
            cancellation = parallel::fill(&mut rewards, &|first, rewards| {
                let mut cancellation = 0.0;
                for (choice, reward) in (first..).zip(rewards) {
                    let (sum, size) = reward_and_size(mdp, choice);
                    cancellation = larger(cancellation, size - sum.abs());
                    *reward = sign * sum;
                }
                cancellation
            });
            Cow::Owned(rewards)
        };
        Self { discount, endless_runs, cancellation, ..Self::paying(mdp, sign, rewards) }
    }

    /// The problem in which no choice pays, and only the values that it leads to count.
    pub(crate) fn unpaid(mdp: &'a FiniteMdp, sign: f64) -> Self {
        Self::paying(mdp, sign, Cow::Owned(vec![0.0; mdp.choice_count()]))
    }

    fn paying(mdp: &'a FiniteMdp, sign: f64, rewards: Cow<'a, [f64]>) -> Self {
        let extremes = Extremes::new(mdp, &rewards);
        Self {
            mdp,
            discount: 1.0,
            sign,
            endless_runs: EndlessRuns::TotalReward,
            rewards,
            cancellation: 0.0,
            extremes,
            components: OnceLock::new(),
            horizon: OnceLock::new(),
        }
    }

    /// The same criterion on another model.
    pub(crate) fn on<'b>(&self, mdp: &'b FiniteMdp) -> Problem<'b> {
        Problem::new(mdp, self.discount, self.sign, self.endless_runs)
    }

    /// The same problem on `mdp`, which has this one's states in the order of their components.
    pub(crate) fn renumbered<'b>(&self, mdp: &'b FiniteMdp) -> Problem<'b> {
        Problem { components: self.components().renumbered().into(), ..self.on(mdp) }
    }

    /// The strongly connected components of the states. They are found once, for all methods and proofs.
    pub(crate) fn components(&self) -> &Components {
        self.components.get_or_init(|| Components::of_model(self.mdp.rows(), self.discount < 1.0))
    }

    /// What limits the length of runs, if the discount or the costs do.
    pub(crate) fn horizon(&self) -> Option<Horizon> {
        *self.horizon.get_or_init(|| Horizon::new(self))
    }

    /// Undoes `sign`. Adding 0 turns −0 into 0.
    pub(crate) fn for_user(&self, mut values: Vec<f64>) -> Vec<f64> {
        values.iter_mut().for_each(|value| *value = self.sign * *value + 0.0);
        values
    }

    /// The action of each of the `choices`, or `None` for `NONE`.
    pub(crate) fn actions(&self, choices: &[u32]) -> Vec<Option<ActionId>> {
        let actions = self.mdp.sparse_rows().actions;
        choices.iter().map(|&choice| actions.get(choice as usize).copied()).collect()
    }

    /// Whether no outcome gains, or none loses, so that no sum of rewards can cancel.
    pub(crate) fn has_rewards_of_one_sign(&self) -> bool {
        let Extremes { highest_reward, lowest_reward, .. } = self.extremes;
        self.cancellation == 0.0 && (lowest_reward >= 0.0 || highest_reward <= 0.0)
    }

    pub(crate) fn state_count(&self) -> usize {
        self.mdp.state_count()
    }

    /// Whether more digits cost only milliseconds. They are then found where the ties depend on
    /// them, so that those come out the same whichever method found the values.
    pub(crate) fn has_cheap_digits(&self) -> bool {
        const CHEAP_TRANSITIONS: usize = 250_000;
        self.mdp.transition_count() <= CHEAP_TRANSITIONS
    }

    pub(crate) fn terminals(&self) -> impl Iterator<Item = u32> {
        self.mdp.states().filter(|&state| self.mdp.is_terminal(state)).map(|state| state.0)
    }

    /// r + γ Σ p V.
    #[inline(always)]
    pub(crate) fn look_ahead(&self, choice: usize, values: &[f64]) -> f64 {
        self.rewards[choice] + self.discount * self.mdp.rows().mean(choice, values)
    }

    /// Σ p (r + `future`) in double-doubles, for probabilities that are scaled to sum to exactly 1,
    /// and a bound on its rounding.
    pub(crate) fn precise_look_ahead(
        &self,
        choice: usize,
        future: impl Fn(usize) -> DoubleDouble,
    ) -> (DoubleDouble, f64) {
        let is_paid = self.rewards[choice] != 0.0 || self.cancellation > 0.0;
        let sign = if is_paid { self.sign } else { 0.0 };
        let choice = self.mdp.choice(choice);
        let mut sum = DoubleDouble::default();
        let mut size = 0.0;
        for outcome in choice.outcomes() {
            let (reward, future) = (sign * outcome.reward, future(outcome.next.index()));
            sum = sum + (future + reward.into()) * outcome.probability;
            size += outcome.probability * (reward.abs() + future.high.abs());
        }
        // Dividing by 1 + x is taking away the part x, but for x², which is under (1.5 k ε)².
        let scaled = sum - sum * excess_of_sum(choice.probabilities);
        let part = relative_rounding(choice.next.len());
        (scaled, part * part * size + f64::MIN_POSITIVE)
    }

    pub(crate) fn look_aheads(&self, values: &[f64]) -> Vec<f64> {
        let (rows, discount) = (self.mdp.rows(), self.discount);
        let mut look_aheads = vec![0.0; self.rewards.len()];
        parallel::fill(&mut look_aheads, &|first, look_aheads| {
            for ((choice, look_ahead), reward) in
                (first..).zip(look_aheads).zip(&self.rewards[first..])
            {
                *look_ahead = reward + discount * rows.mean(choice, values);
            }
            0.0
        });
        look_aheads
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
        self.any_rounding(self.extremes.largest_size() + largest_value)
    }

    /// At least the rounding of any choice whose reward and values add up to this `size`.
    pub(crate) fn any_rounding(&self, size: f64) -> f64 {
        rounding_of_sum(self.extremes.most_outcomes, size + self.cancellation)
    }

    /// The rounding of a sum over the outcomes of `choice`, as a part of the size of its terms.
    #[inline(always)]
    pub(crate) fn relative_rounding(&self, choice: usize) -> f64 {
        relative_rounding(self.mdp.outcomes_of(choice).len())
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

    /// Whether no outcome of `choice` has a reward.
    #[inline]
    pub(crate) fn never_pays(&self, choice: usize) -> bool {
        self.mdp.sparse_rows().rewards[self.mdp.outcomes_of(choice)]
            .iter()
            .all(|&reward| reward == 0.0)
    }

    /// False if `choice` surely loses, so that no free or gaining loop is made only of such choices.
    #[inline]
    pub(crate) fn may_be_free(&self, choice: usize) -> bool {
        self.rewards[choice] >= -self.any_rounding(0.0)
    }

    /// Whether a run that is never paid again is worth 0, even if it never ends.
    pub(crate) fn may_rest(&self) -> bool {
        self.discount < 1.0 || self.endless_runs == EndlessRuns::TotalReward
    }

    /// What it is worth to take `choice` for ever, if it only idles and nothing is discounted.
    pub(crate) fn idle_worth(&self, choice: usize) -> f64 {
        match (self.endless_runs, self.reward_sign(choice)) {
            (EndlessRuns::Infinite, _) => self.sign * f64::INFINITY,
            (EndlessRuns::TotalReward, Ordering::Equal) => 0.0,
            (EndlessRuns::TotalReward, Ordering::Less) => f64::NEG_INFINITY,
            (EndlessRuns::TotalReward, Ordering::Greater) => f64::INFINITY,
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
        let mut layers = match ruinous_reward(&self.rewards) {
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

    /// The best expected reward of `state`, or 0 if it is terminal.
    pub(crate) fn best_reward(&self, state: usize) -> f64 {
        self.rewards[self.mdp.choices_of(state)].iter().copied().reduce(larger).unwrap_or(0.0)
    }
}

#[inline(always)]
fn relative_rounding(outcomes: usize) -> f64 {
    (2 * outcomes + 4) as f64 * f64::EPSILON
}

/// The rounding of a sum over so many `outcomes`, whose terms add up to this `size`.
#[inline(always)]
pub(crate) fn rounding_of_sum(outcomes: usize, size: f64) -> f64 {
    // The last term covers underflow.
    relative_rounding(outcomes) * size + f64::MIN_POSITIVE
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
