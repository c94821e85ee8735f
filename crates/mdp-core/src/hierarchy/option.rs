//! Options of a finite model, as plain data.

use std::collections::BTreeMap;

use super::{Hierarchy, HierarchyBuilder, HierarchyError, Task};
use crate::table::{check_length, check_rows};
use crate::{ActionId, FiniteMdp, ShapeError, StateId};

/// What an option does, with one entry for each state.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Aim {
    /// It takes these actions. `None` marks a state outside its scope.
    Policy(Vec<Option<ActionId>>),
    /// It maximises the model's rewards, plus this value of the state in which it ends.
    Subgoal(Vec<f64>),
    /// It maximises these rewards for a step from each state, in place of the model's.
    Rewards(Vec<f64>),
}

/// An option over primitive actions (Sutton, Precup and Singh, 1999): an initiation set, a fixed
/// policy or a subgoal, and a chance of ending in each state that it reaches.
///
/// [`HierarchyBuilder::option`] makes it a task. An option that calls other options is a [`Task`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parts")
)]
pub struct MarkovOption(Parts);

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Parts {
    initiation: Vec<bool>,
    aim: Aim,
    termination: Vec<f64>,
}

impl MarkovOption {
    /// Takes, for each state, whether the option can start, its aim, and β.
    ///
    /// # Errors
    /// If the lengths differ or are 0, a reward is not finite, or a β is not a probability.
    pub fn new(initiation: Vec<bool>, aim: Aim, termination: Vec<f64>) -> Result<Self, ShapeError> {
        Parts { initiation, aim, termination }.try_into()
    }

    /// An option that takes these `actions`. It can start in a state that has one, and ends in any other.
    ///
    /// # Errors
    /// If there is no state.
    pub fn of_policy(actions: Vec<Option<ActionId>>) -> Result<Self, ShapeError> {
        let initiation = actions.iter().map(Option::is_some).collect();
        let termination = actions.iter().map(|action| f64::from(action.is_none())).collect();
        Self::new(initiation, Aim::Policy(actions), termination)
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.0.initiation.len()
    }

    /// Whether it can start in each state.
    pub fn initiation(&self) -> &[bool] {
        &self.0.initiation
    }

    /// Its policy or subgoal.
    pub fn aim(&self) -> &Aim {
        &self.0.aim
    }

    /// The chance that it ends on reaching each state.
    pub fn termination(&self) -> &[f64] {
        &self.0.termination
    }
}

impl TryFrom<Parts> for MarkovOption {
    type Error = ShapeError;

    fn try_from(parts: Parts) -> Result<Self, ShapeError> {
        let states = parts.initiation.len();
        check_length(states, parts.termination.len())?;
        check_rows(&parts.termination, 1, |chance| (0.0..=1.0).contains(&chance))?;
        match &parts.aim {
            Aim::Policy(actions) => check_length(states, actions.len())?,
            Aim::Subgoal(rewards) | Aim::Rewards(rewards) => {
                check_length(states, rewards.len())?;
                check_rows(rewards, 1, f64::is_finite)?;
            }
        }
        Ok(Self(parts))
    }
}

impl HierarchyBuilder {
    /// Adds `option` as a task that calls the primitives added so far. In a state past its last, it
    /// ends and cannot start.
    #[must_use]
    pub fn option(self, name: impl Into<String>, option: MarkovOption) -> Self {
        let Parts { initiation, aim, termination } = option.0;
        let at = |table: &[f64], state: &StateId| table.get(state.index()).copied();
        let task = Task::calling(self.primitives().map(|(name, _)| name))
            .when(move |state: &StateId| initiation.get(state.index()) == Some(&true))
            .ending(move |state| at(&termination, state).unwrap_or(1.0));
        let task = match aim {
            Aim::Policy(actions) => {
                let positions: BTreeMap<ActionId, usize> =
                    self.primitives().map(|(_, &action)| action).zip(0..).collect();
                let policy: Vec<_> =
                    actions.into_iter().map(|action| positions.get(&action?).copied()).collect();
                task.following(move |state| *policy.get(state.index())?)
            }
            Aim::Subgoal(values) => task.pseudo_rewarding(move |s| at(&values, s).unwrap_or(0.0)),
            Aim::Rewards(own) => task.rewarding(move |s, _, _| at(&own, s).unwrap_or(0.0)),
        };
        self.task(name, task)
    }
}

impl Hierarchy {
    /// A task called `root` that chooses among the actions of `mdp`, called `action 0` and so on,
    /// and then the named `options`.
    ///
    /// # Errors
    /// If an option has another number of states, a name is repeated, or there is no action.
    pub fn with_options(
        mdp: &FiniteMdp,
        options: impl IntoIterator<Item = (String, MarkovOption)>,
    ) -> Result<Self, HierarchyError> {
        let mut names: Vec<_> = (0..mdp.action_count()).map(|id| format!("action {id}")).collect();
        let mut builder = Self::builder().actions(&names);
        for (name, option) in options {
            let (expected, found) = (mdp.state_count(), option.state_count());
            if expected != found {
                return Err(HierarchyError::OptionSize { name, expected, found });
            }
            builder = builder.option(&name, option);
            names.push(name);
        }
        builder.task("root", Task::calling(names)).build("root")
    }
}
