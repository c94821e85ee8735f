//! Whether a task can be solved from what it sees.

use mdp_core::hierarchy::Abstraction;
use mdp_core::observe::Observer;
use mdp_core::{ActionId, StateId};

use super::SolvedTask;
use super::policy::solver_for;
use crate::HomomorphismError;

/// Beyond the errors of the solver, values are equal if they differ by this part of their size.
const ROUNDING: f64 = 1e-9;

/// Two states that a task cannot tell apart, but in which it needs different values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conflict {
    /// The two states.
    pub states: [StateId; 2],
    /// The position of the child whose Q-values differ, or `None` if the states' own values do.
    pub child: Option<usize>,
    /// The value in each of the states.
    pub values: [f64; 2],
}

/// A value in a state, with the bound on its error.
#[derive(Clone, Copy)]
struct Valued {
    class: usize,
    child: Option<ActionId>,
    state: StateId,
    value: f64,
    error: f64,
}

impl SolvedTask {
    /// Checks that `abstraction` is safe for this task: in all states of one class, the task has the
    /// same optimal value, and each child the same Q-value (Li, Walsh and Littman's Q*-irrelevance).
    /// Only states in which the task can run and for which `matters` holds are compared.
    ///
    /// It gives a conflict between the states' own values if there is one, or else between Q-values.
    ///
    /// # Errors
    /// If the task's quotient cannot be solved, or `observer` stops the work.
    pub fn conflict(
        &self,
        abstraction: &Abstraction,
        matters: impl Fn(StateId) -> bool,
        observer: &dyn Observer,
    ) -> Result<Option<Conflict>, HomomorphismError> {
        let discount = self.model.discount;
        let solver = solver_for(self.quotient.mdp(), discount);
        let solution = solver.observer(observer).solve(self.quotient.mdp())?;
        let values = self.quotient.lift_values(solution.values())?;
        let errors = self.quotient.lift_values(solution.error_bounds())?;

        let mut entries = Vec::new();
        for state in self.option_mdp.states() {
            if self.option_mdp.is_terminal(state) || !matters(state) {
                continue;
            }
            let Some(class) = abstraction.class(&state) else { continue };
            let (value, error) = (values[state.index()], errors[state.index()]);
            entries.push(Valued { class, child: None, state, value, error });
            for choice in self.option_mdp.choices(state) {
                let mut value = choice.rewards[0];
                let mut error = ROUNDING * value.abs();
                for outcome in choice.outcomes() {
                    let (weight, next) = (discount * outcome.probability, outcome.next.index());
                    value += weight * values[next];
                    error += weight * (errors[next] + ROUNDING * values[next].abs());
                }
                entries.push(Valued { class, child: Some(choice.action), state, value, error });
            }
        }
        entries.sort_by_key(|entry| (entry.child, entry.class));
        let mut groups = entries.chunk_by(|a, b| (a.child, a.class) == (b.child, b.class));
        Ok(groups.find_map(conflict_within))
    }
}

/// The least and the greatest of the values that should be one, if they are not.
fn conflict_within(group: &[Valued]) -> Option<Conflict> {
    let low = group.iter().min_by(|a, b| a.value.total_cmp(&b.value))?;
    let high = group.iter().max_by(|a, b| a.value.total_cmp(&b.value))?;
    let is_equal = if low.value.is_finite() && high.value.is_finite() {
        let size = low.value.abs().max(high.value.abs());
        high.value - low.value <= low.error + high.error + ROUNDING * size
    } else {
        low.value == high.value
    };
    (!is_equal).then(|| Conflict {
        states: [high.state, low.state],
        child: low.child.map(ActionId::index),
        values: [high.value, low.value],
    })
}
