//! A copy of one component, in the order in which it is swept.

use mdp_model::StateId;

use super::Equations;
use crate::graph::NONE;
use crate::rows::{RowIndexing as _, Rows};

/// The component's states come first. Then come a state that is worth 0, and those to which the
/// component can be left. One `Part` serves all components of a model in turn.
#[derive(Default)]
pub(crate) struct Part<'a> {
    model: Rows<'a>,
    discount: f64,
    /// For each state of the model, its number here or `NONE`.
    places: Vec<u32>,
    /// The model's number for each state here.
    states: Vec<u32>,
    /// 0, 1, 2 and so on, for each of the component's own states.
    own: Vec<u32>,
    /// The model's number for each choice here.
    origins: Vec<u32>,
    first_choice: Vec<u32>,
    first_outcome: Vec<u32>,
    next: Vec<StateId>,
    probabilities: Vec<f64>,
    rewards: Vec<f64>,
    values: Vec<f64>,
    policy: Vec<u32>,
}

impl<'a> Part<'a> {
    pub(crate) fn new(model: Rows<'a>, discount: f64) -> Self {
        Self { model, discount, ..Self::default() }
    }

    /// Offers `choice` in the next member. It is left out if it can lead to −∞. If it idles for
    /// ever, it becomes a step to the state that is worth 0, and pays its `idle_worth`.
    #[inline(always)]
    pub(crate) fn offer(
        &mut self,
        choice: usize,
        mut reward: f64,
        idle_worth: impl FnOnce() -> f64,
        is_taken: bool,
        values: &[f64],
    ) {
        let place = self.first_choice.len() - 1;
        let zero = self.own.len();
        let start = self.next.len();
        let mut is_lost = false;
        let mut moves = self.discount < 1.0;
        for (next, probability) in self.model.steps_of(choice) {
            let mut number = self.places[next] as usize;
            if number >= zero {
                if number == NONE as usize {
                    number = self.add_exit(next, values[next]);
                }
                is_lost |= self.values[number] == f64::NEG_INFINITY;
            }
            moves |= number != place;
            self.next.push(StateId(number as u32));
            self.probabilities.push(probability);
        }
        if !moves {
            reward = idle_worth();
            is_lost = reward == f64::NEG_INFINITY;
            self.next[start..].fill(StateId(zero as u32));
        }
        if is_lost {
            self.next.truncate(start);
            self.probabilities.truncate(start);
            return;
        }
        let taken = &mut self.policy[place];
        *taken = std::hint::select_unpredictable(is_taken, self.origins.len() as u32, *taken);
        self.origins.push(choice as u32);
        self.rewards.push(reward);
        self.first_outcome.push(self.next.len() as u32);
    }

    /// Goes on to the next member.
    #[inline(always)]
    pub(crate) fn end_state(&mut self) {
        self.first_choice.push(self.origins.len() as u32);
    }

    /// Starts a copy of the `members`, with their `values`. Each is then given its choices in turn.
    pub(crate) fn start(&mut self, members: &[u32], values: &[f64]) {
        if self.places.is_empty() {
            self.places = vec![NONE; self.model.state_count()];
        }
        for &state in self.states.iter().filter(|&&state| state != NONE) {
            self.places[state as usize] = NONE;
        }
        self.states.clear();
        self.states.extend(members);
        self.states.push(NONE);
        self.own.clear();
        self.own.extend(0..members.len() as u32);
        self.values.clear();
        for (place, &state) in (0..).zip(members) {
            self.places[state as usize] = place;
            self.values.push(values[state as usize]);
        }
        self.values.push(0.0);
        self.policy.clear();
        self.policy.resize(members.len(), NONE);
        for offsets in [&mut self.first_choice, &mut self.first_outcome] {
            offsets.clear();
            offsets.push(0);
        }
        self.origins.clear();
        self.rewards.clear();
        self.next.clear();
        self.probabilities.clear();
        // Growing by doubling would touch much more memory.
        if members.len() * super::LARGE_SHARE >= self.places.len() {
            self.first_outcome.reserve(self.model.choice_count());
            self.origins.reserve(self.model.choice_count());
            self.rewards.reserve(self.model.choice_count());
            self.next.reserve(self.model.next.len());
            self.probabilities.reserve(self.model.next.len());
        }
    }

    fn add_exit(&mut self, state: usize, value: f64) -> usize {
        self.places[state] = self.states.len() as u32;
        self.states.push(state as u32);
        self.values.push(value);
        self.states.len() - 1
    }

    /// The equations, the model's number for each of their choices, the values and the policy.
    pub(crate) fn split(&mut self) -> (Equations<'_>, &[u32], &mut [f64], &mut [u32]) {
        self.first_choice.resize(self.states.len() + 1, self.origins.len() as u32);
        self.policy.resize(self.states.len(), NONE);
        let rows = Rows {
            first_choice: &self.first_choice,
            first_outcome: &self.first_outcome,
            next: &self.next,
            probabilities: &self.probabilities,
        };
        let equations =
            Equations { rows, rewards: &self.rewards, discount: self.discount, states: &self.own };
        (equations, &self.origins, &mut self.values, &mut self.policy)
    }

    /// Puts the values of the component's states into those of the model.
    pub(crate) fn write_values(&self, values: &mut [f64]) {
        for (&state, &value) in self.states[..self.own.len()].iter().zip(&self.values) {
            values[state as usize] = value;
        }
    }

    /// The same for the values and the policy.
    pub(crate) fn write_back(&self, values: &mut [f64], policy: &mut [u32]) {
        self.write_values(values);
        for (&state, &choice) in self.states[..self.own.len()].iter().zip(&self.policy) {
            policy[state as usize] = self.origins.get(choice as usize).copied().unwrap_or(NONE);
        }
    }
}
