//! Planning with macros: the usual search, in a domain whose actions are sequences.

use std::cell::RefCell;

use super::{Macro, MacroPlan, Macros};
use crate::agent::canonical;
use crate::model::{Model, Trace, argument_lists};
use crate::{Bootstrap, BootstrapError, Domain, FeatureSet, Symbol, Term, planner};

/// The kind of object that a sequence is. No domain has so many kinds of its own.
const SEQUENCE: usize = usize::MAX;
/// The most ways to fill in the macros' objects. They take about 2 GB, and are all tried in every state.
const MOST_SEQUENCES: f64 = 1e7;

impl Macros {
    /// Finds a plan for `goal`, in which a primitive and a macro each cost 1, as a skill does. The
    /// `settings` give the heuristic's weight and the budget, against which a macro counts as one call.
    ///
    /// [`Effort::model_calls`](crate::Effort::model_calls) counts every primitive. Sequences that begin
    /// alike share those calls.
    ///
    /// # Errors
    /// As [`Agent::plan`](crate::Agent::plan), or if the macros are of a domain with other actions, or
    /// there are over 10⁷ ways to fill in their objects.
    pub fn plan<D: Domain>(
        &self,
        settings: &Bootstrap,
        domain: &D,
        start: &D::State,
        goal: &[Term],
    ) -> Result<MacroPlan, BootstrapError> {
        settings.check::<D>()?;
        let goal = canonical(domain, start, goal)?;
        let model = Model::new(domain);
        let mut sequences = Vec::from_iter(model.actions(start).into_iter().map(|it| vec![it]));
        for template in &self.0 {
            if Macro::of::<D>(&template.actions).as_ref() != Some(template) {
                return Err(BootstrapError::Damaged);
            }
            let counts = template.kinds.iter().map(|&kind| domain.count(start, kind) as f64);
            let value = sequences.len() as f64 + counts.product::<f64>();
            if value > MOST_SEQUENCES {
                let name = "number of macros with their objects filled in";
                return Err(BootstrapError::Setting { name, allowed: "at most 10⁷", value });
            }
            let objects = |kind| (0..domain.count(start, kind)).collect();
            for objects in argument_lists(&template.kinds, objects) {
                let ground = |action: &Term| {
                    let variables = &action.arguments[..D::ACTIONS[action.symbol].parameters.len()];
                    let arguments = Vec::from_iter(variables.iter().map(|&at| objects[at]));
                    Term::padded(action.symbol, &arguments)
                };
                sequences.push(template.actions.iter().map(ground).collect());
            }
        }
        // Sequences that begin alike then follow each other.
        sequences.sort_unstable();
        sequences.dedup();

        let last = RefCell::new(Attempt { model, trace: Trace::new(start), refused: None });
        let world = Sequences { domain, sequences, last };
        let mut plan = planner::plan(settings, &[], &world, start, &goal);
        if let Ok(crate::Plan { effort, .. })
        | Err(
            BootstrapError::Unsolvable { effort } | BootstrapError::BudgetSpent { effort, .. },
        ) = &mut plan
        {
            effort.model_calls = world.last.borrow().model.effort.model_calls;
        }
        let plan = plan?;
        let steps = plan.actions.iter().map(|step| world.sequences[step.arguments[0]].clone());
        Ok(MacroPlan { steps: steps.collect(), effort: plan.effort })
    }
}

/// A domain whose one action takes any of the `sequences`.
struct Sequences<'a, D: Domain> {
    domain: &'a D,
    sequences: Vec<Vec<Term>>,
    last: RefCell<Attempt<'a, D>>,
}

/// How far the last sequence got.
struct Attempt<'a, D: Domain> {
    model: Model<'a, D>,
    trace: Trace<D::State>,
    /// The action that could not be taken at the end of the trace.
    refused: Option<Term>,
}

impl<D: Domain> Domain for Sequences<'_, D> {
    type State = D::State;
    const ACTIONS: &'static [Symbol] = &[Symbol::new("Take", &[SEQUENCE])];
    const PREDICATES: &'static [Symbol] = D::PREDICATES;

    fn count(&self, state: &D::State, kind: usize) -> usize {
        if kind == SEQUENCE { self.sequences.len() } else { self.domain.count(state, kind) }
    }

    fn apply(&self, state: &D::State, action: Term) -> Option<D::State> {
        let sequence = &self.sequences[action.arguments[0]];
        let Attempt { model, trace, refused } = &mut *self.last.borrow_mut();
        if trace.states[0] != *state {
            *trace = Trace::new(state);
            *refused = None;
        }
        let shared = trace.actions.iter().zip(sequence).take_while(|(a, b)| a == b).count();
        if shared == trace.actions.len()
            && refused.is_some_and(|it| sequence.get(shared) == Some(&it))
        {
            return None;
        }
        trace.truncate(shared);
        *refused = sequence[shared..].iter().copied().find(|&next| !model.extend(trace, next));
        refused.is_none().then(|| trace.end().clone())
    }

    fn holds(&self, state: &D::State, atom: Term) -> bool {
        self.domain.holds(state, atom)
    }

    fn features(&self, _: &D::State, _: Term, _: &mut FeatureSet) {}

    fn heuristic(&self, state: &D::State, goal: &[Term]) -> u32 {
        self.domain.heuristic(state, goal)
    }
}
