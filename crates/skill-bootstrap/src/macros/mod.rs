//! Macro-actions, the rival that section 4 names: fixed sequences of actions, mined from plans.

mod search;

use std::collections::BTreeMap;

use crate::domain::MOST_ARGUMENTS;
use crate::{BootstrapError, Domain, Effort, Object, Term};

/// A library of macro-actions. Unlike a skill, a macro takes the same actions in every state.
///
/// Its objects are variables, so one macro serves any objects of the same kinds. It has at most four.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Macros(Vec<Macro>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Macro {
    /// Their arguments are variables, numbered in the order in which they first occur.
    actions: Vec<Term>,
    /// The kind of each variable.
    kinds: Vec<usize>,
}

/// A way to a goal by primitives and macros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroPlan {
    /// The primitive actions of each step.
    pub steps: Vec<Vec<Term>>,
    /// What the search cost.
    pub effort: Effort,
}

impl Macro {
    /// The `actions` with variables for their objects. It is `None` if they have too many, or one is
    /// not the domain's.
    fn of<D: Domain>(actions: &[Term]) -> Option<Self> {
        let mut objects = Vec::new();
        let mut lifted = Vec::new();
        for action in actions {
            let kinds = D::ACTIONS.get(action.symbol)?.parameters;
            let mut term = Term::new(action.symbol, []);
            for ((variable, &kind), index) in
                term.arguments.iter_mut().zip(kinds).zip(action.arguments)
            {
                let object = Object { kind, index };
                *variable =
                    objects.iter().position(|&known| known == object).unwrap_or(objects.len());
                if *variable == objects.len() {
                    objects.push(object);
                }
            }
            lifted.push(term);
        }
        let kinds = Vec::from_iter(objects.iter().map(|object| object.kind));
        (kinds.len() <= MOST_ARGUMENTS).then_some(Self { actions: lifted, kinds })
    }
}

impl Macros {
    /// Mines at most `most` macros from `plans`, as byte-pair encoding mines words from text.
    ///
    /// The commonest pair of neighbouring steps becomes a macro, and one step wherever it occurs. That
    /// is repeated while some pair occurs twice. So a smaller library is the start of a larger one.
    ///
    /// # Errors
    /// If a plan has an action that the domain does not.
    pub fn learn<D: Domain>(plans: &[Vec<Term>], most: usize) -> Result<Self, BootstrapError> {
        if let Some(action) = plans.iter().flatten().find(|it| it.symbol >= D::ACTIONS.len()) {
            return Err(BootstrapError::Action(action.symbol));
        }
        // Where each step of each plan begins, and where the last one ends.
        let mut cuts = Vec::from_iter(plans.iter().map(|plan| Vec::from_iter(0..=plan.len())));
        let mut macros = Vec::new();
        while macros.len() < most {
            let mut counts: BTreeMap<Macro, usize> = BTreeMap::new();
            for (plan, cuts) in plans.iter().zip(&cuts) {
                for pair in cuts.windows(3).filter_map(|at| Macro::of::<D>(&plan[at[0]..at[2]])) {
                    *counts.entry(pair).or_default() += 1;
                }
            }
            let Some((best, 2..)) = counts.into_iter().max_by_key(|&(_, count)| count) else {
                break;
            };
            for (plan, cuts) in plans.iter().zip(&mut cuts) {
                let mut step = 0;
                while let Some(&end) = cuts.get(step + 2) {
                    if Macro::of::<D>(&plan[cuts[step]..end]).as_ref() == Some(&best) {
                        cuts.remove(step + 1);
                    }
                    step += 1;
                }
            }
            if !macros.contains(&best) {
                macros.push(best);
            }
        }
        Ok(Self(macros))
    }

    /// The library of the first `count` macros, or of all if there are fewer.
    #[must_use]
    pub fn first(&self, count: usize) -> Self {
        Self(self.0.iter().take(count).cloned().collect())
    }

    /// The actions of each macro, in the order in which the macros were mined. Their arguments are
    /// variables, numbered from 0 in each macro.
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = &[Term]> {
        self.0.iter().map(|it| it.actions.as_slice())
    }
}
