//! The model on which tasks are planned.

use std::borrow::Cow;

use mdp_core::observe::Observer;
use mdp_core::solve::Objective;
use mdp_core::{Choice, FiniteMdp, MdpBuilder, Solution, StateId};
use smdp_homomorphism::{HomomorphismError, SweepCounter};

use super::explain;
use crate::model::episodic;
use crate::text::counted;
use crate::{Failure, Loaded};

/// A model whose optimal values are all finite, with the settings of the plan.
pub(super) struct Ground<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) mdp: Cow<'a, FiniteMdp>,
    pub(super) optimum: &'a Solution,
    pub(super) discount: f64,
    pub(super) objective: Objective,
    pub(super) observer: &'a dyn Observer,
}

impl<'a> Ground<'a> {
    /// Leaves out the states of infinite value and the actions that can lead to them, since a task
    /// has no model there.
    pub(super) fn new(
        loaded: &'a Loaded,
        optimum: &'a Solution,
        discount: f64,
        objective: Objective,
        observer: &'a dyn Observer,
    ) -> Result<Self, Failure> {
        let mut mdp = episodic(loaded)?;
        let is_finite = |state: &StateId| optimum.values()[state.index()].is_finite();
        if let Some(first) = mdp.states().find(|state| !is_finite(state)) {
            let infinite_start = mdp.starts().iter().map(|start| start.0).find(|it| !is_finite(it));
            let can_act = mdp.states().any(|state| is_finite(&state) && !mdp.is_terminal(state));
            if infinite_start.is_some() || !can_act {
                return Err(loaded.refuse(format!(
                    "the value of state {:?} is infinite, so there is no plan to compare; give a --discount below 1",
                    loaded.state_name(infinite_start.unwrap_or(first))
                )));
            }
            let mut builder = MdpBuilder::new(mdp.state_count());
            for state in mdp.states().filter(is_finite) {
                for choice in mdp.choices(state).filter(|choice| choice.next.iter().all(is_finite))
                {
                    builder
                        .action(state, choice.action, choice.outcomes())
                        .map_err(Failure::other)?;
                }
            }
            let count = counted(mdp.states().filter(|state| !is_finite(state)).count(), "state");
            loaded.note(
                observer,
                format_args!(
                    "the plan leaves out {count} of infinite value, and every action that risks one"
                ),
            )?;
            let finite =
                builder.build().and_then(|it| it.with_starts(mdp.starts().iter().copied()));
            mdp = Cow::Owned(finite.map_err(Failure::other)?);
        }
        Ok(Self { loaded, mdp, optimum, discount, objective, observer })
    }

    /// −1 if the model's rewards are costs, and else 1.
    pub(super) fn sign(&self) -> f64 {
        sign(self.objective)
    }

    /// Starts from the worst reward at every step. Without a discount that has no bound, so it starts
    /// from twice the worst value of the optimum or of the `planned` ones. It never starts above 0.
    pub(super) fn sweep_counter(&self, planned: &[Option<f64>]) -> SweepCounter {
        let worst = |worst: f64, amount: f64| worst.min(self.sign() * amount);
        let start = if self.discount < 1.0 {
            let choices = (0..self.mdp.choice_count()).map(|choice| self.mdp.choice(choice));
            choices.map(Choice::expected_reward).fold(0.0, worst) / (1.0 - self.discount)
        } else {
            let values = self.optimum.values().iter().chain(planned.iter().flatten());
            2.0 * values.copied().filter(|value| value.is_finite()).fold(0.0, worst)
        };
        // The division can overflow for a penalty that no good policy pays.
        SweepCounter::new(self.discount, start.max(f64::MIN))
    }

    pub(super) fn explain(&self, error: &HomomorphismError) -> Failure {
        explain(error, self.loaded, self.loaded.name())
    }
}

pub(super) fn sign(objective: Objective) -> f64 {
    if objective == Objective::Min { -1.0 } else { 1.0 }
}
