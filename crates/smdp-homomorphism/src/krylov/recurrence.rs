//! The equation that values, rewards and transition models share.

use mdp_core::solve::AbsorbingChain;
use mdp_core::table::check_length;
use mdp_core::{ActionId, Choice, FiniteMdp, MdpBuilder, Outcome, SolveError, StateId};

use crate::HomomorphismError;
use crate::rounding::expected_reward;

/// d = c + γ T d, where T holds a fixed policy's chances of going on (section 10).
///
/// A [`SolvedTask`](crate::SolvedTask) gives those of its value, rewards and exits.
#[derive(Clone, Debug, PartialEq)]
pub struct Recurrence {
    /// One action in each state that is not terminal, and it pays c.
    pub(super) chain: FiniteMdp,
    pub(super) discount: f64,
}

impl Recurrence {
    /// The equation of the value of `policy` (equation 9).
    ///
    /// # Errors
    /// On a discount outside [0, 1], unless the policy gives each state that is not terminal one of
    /// its actions, or if at discount 1 it may never end.
    pub fn of_policy(
        mdp: &FiniteMdp,
        policy: &[Option<ActionId>],
        discount: f64,
    ) -> Result<Self, HomomorphismError> {
        HomomorphismError::check_discount(discount)?;
        check_length(mdp.state_count(), policy.len())?;
        let recurrence = Self::from_choices(mdp, discount, |state| {
            match policy[state.index()].and_then(|action| mdp.find_choice(state, action)) {
                None if !mdp.is_terminal(state) => Err(HomomorphismError::Policy(state)),
                choice => Ok(choice.map(|choice| (choice, expected_reward(choice)))),
            }
        })?;
        if discount == 1.0 {
            recurrence.check_that_runs_end()?;
        }
        Ok(recurrence)
    }

    /// `choice` gives the row of T and the entry of c, where a state has any.
    pub(crate) fn from_choices<'a>(
        mdp: &FiniteMdp,
        discount: f64,
        choice: impl Fn(StateId) -> Result<Option<(Choice<'a>, f64)>, HomomorphismError>,
    ) -> Result<Self, HomomorphismError> {
        let mut builder = MdpBuilder::new(mdp.state_count());
        for state in mdp.states() {
            if let Some((choice, reward)) = choice(state)? {
                let outcomes = choice.outcomes().map(|outcome| Outcome { reward, ..outcome });
                builder.action(state, ActionId(0), outcomes)?;
            }
        }
        Ok(Self { chain: builder.build()?, discount })
    }

    /// The policy as a model with one action, which pays c. Its values are d.
    pub fn chain(&self) -> &FiniteMdp {
        &self.chain
    }

    fn check_that_runs_end(&self) -> Result<(), SolveError> {
        let mut chain = AbsorbingChain::new();
        for state in self.chain.states() {
            let outcomes = self.chain.choices(state).flat_map(Choice::outcomes);
            let leak = f64::from(self.chain.is_terminal(state));
            chain.push(outcomes.map(|outcome| (outcome.next, outcome.probability)), leak, []);
        }
        chain.solve().map(drop)
    }
}
