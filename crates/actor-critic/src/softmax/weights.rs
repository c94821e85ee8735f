//! What an agent learns: a table, and the weights of its features.

use mdp_core::learn::{GROUP, gradient_step};
use mdp_core::{ActionId, FiniteMdp, StateId};

use super::Rates;

/// uˢ for each state, and zˢ for each state-action pair.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Table {
    layout: u64,
    pub(super) critic: Vec<f64>,
    pub(super) actor: Vec<f64>,
}

impl Table {
    pub(super) fn new(mdp: &FiniteMdp) -> Self {
        let (critic, actor) = (vec![0.0; mdp.state_count()], vec![0.0; mdp.choice_count()]);
        Self { layout: mdp.layout(), critic, actor }
    }

    /// A decoded table may have the right layout and the wrong lengths.
    pub(super) fn fits(&self, mdp: &FiniteMdp) -> bool {
        (self.layout, self.critic.len(), self.actor.len())
            == (mdp.layout(), mdp.state_count(), mdp.choice_count())
    }
}

/// The features of all blocks as one sparse row for each state.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rows {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Rows {
    /// The features that are not 0 in `state`, with their values.
    #[inline(always)]
    pub(super) fn of(&self, state: StateId) -> &[(usize, f64)] {
        &self.entries[self.starts[state.index()]..self.starts[state.index() + 1]]
    }
}

/// uᶠ for each feature, and zᶠ for each feature and action.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct FeatureWeights {
    pub(super) rows: Rows,
    rates: Vec<Rates>,
    critic: Vec<f64>,
    /// Feature by feature, the groups of its actions.
    actor: Vec<[f64; GROUP]>,
    groups: usize,
}

impl FeatureWeights {
    pub(super) fn new(action_count: usize) -> Self {
        let groups = action_count.div_ceil(GROUP);
        Self {
            rows: Rows::default(),
            rates: Vec::new(),
            critic: Vec::new(),
            actor: Vec::new(),
            groups,
        }
    }

    pub(super) fn covers(&self, mdp: &FiniteMdp) -> bool {
        mdp.action_count().div_ceil(GROUP) <= self.groups
            && self.rows.starts.len() == mdp.state_count() + 1
    }

    /// Adds `count` features with weights of 0, and returns the number of the first.
    pub(super) fn add(&mut self, count: usize, rates: Rates) -> usize {
        let first = self.critic.len();
        self.rates.resize(first + count, rates);
        self.critic.resize(first + count, 0.0);
        self.actor.resize((first + count) * self.groups, [0.0; GROUP]);
        first
    }

    /// Replaces the rows. `describe` passes each feature of a state, and its value, to the callback.
    pub(super) fn set_rows(
        &mut self,
        states: impl Iterator<Item = StateId>,
        describe: impl Fn(StateId, &mut dyn FnMut(usize, f64)),
    ) {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for state in states {
            describe(state, &mut |feature, value| {
                if value != 0.0 {
                    entries.push((feature, value));
                }
            });
            starts.push(entries.len());
        }
        self.rows = Rows { starts, entries };
    }

    /// Σᵢ πᵢ(x) uᵢᶠ, the sum in equation 10, for the state whose features are `row`.
    #[inline(always)]
    pub(super) fn value(&self, row: &[(usize, f64)]) -> f64 {
        let mut sum = 0.0;
        for &(feature, value) in row {
            sum += value * self.critic[feature];
        }
        sum
    }

    /// Equation 14 for up to [`GROUP`] ascending `actions`, whose entries in the table are `own`.
    /// Places without an action hold −∞.
    #[inline(always)]
    pub(super) fn preferences(
        &self,
        row: &[(usize, f64)],
        actions: &[ActionId],
        own: &[f64],
    ) -> [f64; GROUP] {
        // Where a state offers a whole group of actions, their weights lie side by side.
        if let (&[first, .., last], Ok(mut sums)) = (actions, <[f64; GROUP]>::try_from(own))
            && first.index() / GROUP == last.index() / GROUP
        {
            for &(feature, value) in row {
                let weights = self.actor[feature * self.groups + first.index() / GROUP];
                for (sum, weight) in sums.iter_mut().zip(weights) {
                    *sum += value * weight;
                }
            }
            return sums;
        }
        let (mut sums, weights) = ([f64::NEG_INFINITY; GROUP], self.actor.as_flattened());
        for ((sum, action), &own) in sums.iter_mut().zip(actions).zip(own) {
            let term = |&(feature, value): &(usize, f64)| {
                value * weights[feature * self.groups * GROUP + action.index()]
            };
            *sum = row.iter().map(term).fold(own, |sum, term| sum + term);
        }
        sums
    }

    /// Learns from the `error` of `action` in the state whose features are `row`.
    #[inline(always)]
    pub(super) fn update(&mut self, row: &[(usize, f64)], action: ActionId, error: f64) {
        let Self { rates, critic, actor, groups, .. } = self;
        update(rates, critic, actor, *groups, row, action, error);
    }

    /// As [`Self::update`], with the stored row of `state`.
    #[inline(always)]
    pub(super) fn update_state(&mut self, state: StateId, action: ActionId, error: f64) {
        let Self { rows, rates, critic, actor, groups } = self;
        update(rates, critic, actor, *groups, rows.of(state), action, error);
    }
}

/// Equations 12 and 16.
#[inline(always)]
fn update(
    rates: &[Rates],
    critic: &mut [f64],
    actor: &mut [[f64; GROUP]],
    groups: usize,
    row: &[(usize, f64)],
    action: ActionId,
    error: f64,
) {
    let (group, lane) = (action.index() / GROUP, action.index() % GROUP);
    // Writing the whole group lets the next step read it back without a stall.
    let errors: [f64; GROUP] = std::array::from_fn(|other| if other == lane { error } else { 0.0 });
    for &(feature, value) in row {
        let rates = rates[feature];
        critic[feature] += gradient_step(rates.critic, value, error);
        for (weight, error) in actor[feature * groups + group].iter_mut().zip(errors) {
            *weight += gradient_step(rates.actor, value, error);
        }
    }
}

#[cfg(feature = "serde")]
impl Rows {
    /// Whether there are `states` rows, and every feature in them is below `features`.
    pub(super) fn fit(&self, states: usize, features: usize) -> bool {
        self.starts.len() == states + 1
            && self.starts.is_sorted()
            && self.starts.last() == Some(&self.entries.len())
            && self.entries.iter().all(|&(feature, value)| feature < features && value.is_finite())
    }
}

#[cfg(feature = "serde")]
impl FeatureWeights {
    pub(super) fn count(&self) -> usize {
        self.critic.len()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.rates.len() == self.count()
            && self.rates.iter().all(|rates| rates.check().is_ok())
            && self.count().checked_mul(self.groups) == Some(self.actor.len())
            && self.rows.fit(self.rows.starts.len().saturating_sub(1), self.count())
    }
}
