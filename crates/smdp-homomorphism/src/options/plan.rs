//! What planning returns.

use mdp_core::hierarchy::TaskId;
use mdp_core::{ActionId, Choice, FiniteMdp, StateId};

use super::model::{OptionModel, entry};
use crate::{HomomorphismError, Quotient, Recurrence};

/// Every task of a hierarchy, solved and modelled.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Plan {
    pub(super) below: Vec<Option<SolvedTask>>,
    pub(super) root: SolvedTask,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Plan {
    below: Vec<Option<SolvedTask>>,
    root: SolvedTask,
});

#[cfg(feature = "serde")]
impl Plan {
    fn is_sound(&self) -> bool {
        let shared = |task: &SolvedTask| (task.model.columns, task.model.discount);
        self.below.iter().flatten().all(|task| shared(task) == shared(&self.root))
    }
}

impl Plan {
    /// The root, whose values are those of the whole hierarchy.
    pub fn root(&self) -> &SolvedTask {
        &self.root
    }

    /// A task, unless it is a primitive or not of the hierarchy.
    pub fn task(&self, task: TaskId) -> Option<&SolvedTask> {
        match self.below.get(task.index()) {
            Some(solved) => solved.as_ref(),
            None => (task.index() == self.below.len()).then_some(&self.root),
        }
    }
}

/// A task that has become a fixed-policy option, with its model.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct SolvedTask {
    pub(super) option_mdp: FiniteMdp,
    pub(super) quotient: Quotient,
    pub(super) policy: Vec<Option<ActionId>>,
    pub(super) model: OptionModel,
    pub(super) values: Vec<Option<f64>>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(SolvedTask {
    option_mdp: FiniteMdp,
    quotient: Quotient,
    policy: Vec<Option<ActionId>>,
    model: OptionModel,
    values: Vec<Option<f64>>,
});

#[cfg(feature = "serde")]
impl SolvedTask {
    fn is_sound(&self) -> bool {
        let mdp = &self.option_mdp;
        let ground_states = self.model.columns.states as usize;
        let is_offered = |(state, child): (StateId, &Option<ActionId>)| {
            child.is_none_or(|child| mdp.find_choice(state, child).is_some())
        };
        mdp.state_count() == ground_states + 1
            && self.quotient.mapping().is_for(mdp)
            && self.values.len() == ground_states
            && self.policy.len() == mdp.state_count()
            && mdp.states().zip(&self.policy).all(is_offered)
    }
}

impl SolvedTask {
    /// The option MDP (section 4), to be solved at the planner's discount.
    ///
    /// It has the ground states, then the termination state. States in which the task cannot run
    /// are terminal too. Action i is the child at position i. Its probabilities are M (1 − β) / γ,
    /// so a homomorphism of this model is an SMDP homomorphism (equation 8).
    pub fn option_mdp(&self) -> &FiniteMdp {
        &self.option_mdp
    }

    /// The quotient of the option MDP, on which the policy was found.
    pub fn quotient(&self) -> &Quotient {
        &self.quotient
    }

    /// The number of states in which the task can run.
    pub fn state_count(&self) -> usize {
        self.policy.iter().flatten().count()
    }

    /// The number of blocks that hold those states.
    pub fn block_count(&self) -> usize {
        self.quotient.partition().block_count().saturating_sub(1)
    }

    /// The position among the task's children of the one to call, where the task can run.
    pub fn child(&self, state: StateId) -> Option<usize> {
        Some((*self.policy.get(state.index())?)?.index())
    }

    /// What the task earns by its own rewards and pseudo-rewards, where its model covers `state`.
    pub fn value(&self, state: StateId) -> Option<f64> {
        *self.values.get(state.index())?
    }

    /// Where the task ends, and what it pays.
    pub fn model(&self) -> &OptionModel {
        &self.model
    }

    /// The equation of [`Self::value`], over the states of the option MDP.
    ///
    /// # Errors
    /// None in practice: the equation is made from the rows of a valid model.
    pub fn value_recurrence(&self) -> Result<Recurrence, HomomorphismError> {
        self.recurrence(|_, choice| choice.rewards[0])
    }

    /// The equation of [`OptionModel::reward_for`] the `judge`, or else of [`OptionModel::reward`].
    ///
    /// # Errors
    /// If the judge is neither this task nor an ancestor.
    pub fn reward_recurrence(
        &self,
        judge: Option<TaskId>,
    ) -> Result<Recurrence, HomomorphismError> {
        let column = match judge {
            Some(judge) => self.model.column_of(judge).ok_or(HomomorphismError::NotAnAncestor)?,
            None => self.model.columns.reward(None),
        };
        self.recurrence(|state, _| entry(&self.model.first_calls, state, column))
    }

    /// The equation of M(·, `exit`): see [`OptionModel::exits`].
    ///
    /// # Errors
    /// If the exit is not a ground state.
    pub fn exit_recurrence(&self, exit: StateId) -> Result<Recurrence, HomomorphismError> {
        let state_count = self.model.columns.states as usize;
        if exit.index() >= state_count {
            return Err(mdp_core::ModelError::UnknownState { state: exit, state_count }.into());
        }
        self.recurrence(|state, _| {
            self.model.discount * entry(&self.model.first_calls, state, exit.0)
        })
    }

    fn recurrence(
        &self,
        first_term: impl Fn(StateId, Choice) -> f64,
    ) -> Result<Recurrence, HomomorphismError> {
        let choice = |state| {
            let child = self.child(state).filter(|_| self.model.covers(state));
            let choice =
                child.and_then(|at| self.option_mdp.find_choice(state, ActionId(at as u32)));
            Ok(choice.map(|choice| (choice, first_term(state, choice))))
        };
        Recurrence::from_choices(&self.option_mdp, self.model.discount, choice)
    }
}
