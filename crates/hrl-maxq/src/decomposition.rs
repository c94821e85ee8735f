//! A value as its sum down the hierarchy.

use std::fmt;

use mdp_core::Simulator;
use mdp_core::learn::LearnError;

use crate::Agent;
use crate::agent::Scratch;

/// V(root, s) along the greedy path: the reward of the primitive at its end, plus the completion
/// value of each task above it. It prints as that sum, one term a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Decomposition {
    /// From the root down to the primitive.
    pub terms: Vec<Term>,
}

/// One term of a [`Decomposition`].
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// The name of the task.
    pub task: String,
    /// What the task expects after its child has ended, or what a primitive expects to be paid.
    pub value: f64,
}

impl Decomposition {
    /// V(root, s).
    pub fn total(&self) -> f64 {
        self.terms.iter().rfold(0.0, |below, term| below + term.value)
    }
}

impl fmt::Display for Decomposition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        for (at, Term { task, value }) in self.terms.iter().enumerate().rev() {
            match self.terms.get(at + 1) {
                Some(child) => writeln!(f, "+ {value:9.digits$}  {task}, after {}", child.task)?,
                None => writeln!(f, "  {value:9.digits$}  {task}")?,
            }
        }
        write!(f, "= {:9.digits$}", self.total())
    }
}

impl<S, A> Agent<S, A> {
    /// The root's value in `state`, term by term.
    ///
    /// # Errors
    /// As [`Self::value`].
    pub fn decompose(
        &self,
        simulator: &impl Simulator<State = S, Action = A>,
        state: &S,
    ) -> Result<Decomposition, LearnError> {
        let hierarchy = &self.hierarchy;
        let mut scratch = Scratch::default();
        let term = |task, value| Term { task: hierarchy.name(task).to_owned(), value };
        let mut task = hierarchy.root();
        let mut terms = Vec::new();
        while !hierarchy.children(task).is_empty() {
            let best = self.best(&simulator, task, state, &mut scratch)?;
            terms.push(term(task, best.outer));
            task = hierarchy.children(task)[best.position];
        }
        terms.push(term(task, self.value(simulator, task, state)?));
        Ok(Decomposition { terms })
    }
}
