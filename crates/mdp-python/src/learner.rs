//! A learner that is written in Python, as a contender of `compare`.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use mdp_core::learn::{LearnError, Rollout};
use mdp_core::rand::RngExt;
use mdp_core::{ActionId, EnvironmentError, FiniteMdp, Rng, Seed, Simulated, StateId};
use mdp_experiments::Axis;
use mdp_experiments::compare::{OwnAgent, OwnLearner};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::work::Call;

/// A name, a function from settings and a seed to a learner, and each setting's name, range and
/// whether that is logarithmic.
pub(crate) type Description = (String, Py<PyAny>, Vec<(String, f64, f64, bool)>);

pub(crate) struct PythonLearner<'a> {
    name: String,
    make: Py<PyAny>,
    axes: Vec<Axis>,
    /// The number of states that have names.
    named: usize,
    call: &'a Call,
}

/// An [`Axis`] keeps its name for ever, so each name is stored once.
fn lasting(name: String) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(&*name).copied().unwrap_or_else(|| name.leak());
    names.insert(name);
    name
}

impl<'a> PythonLearner<'a> {
    pub(crate) fn new((name, make, axes): Description, named: usize, call: &'a Call) -> Self {
        let axis = |(name, low, high, is_logarithmic)| match is_logarithmic {
            true => Axis::logarithmic(lasting(name), low, high),
            false => Axis::linear(lasting(name), low, high),
        };
        Self { name, make, axes: axes.into_iter().map(axis).collect(), named, call }
    }

    /// Runs the user's code. Its exception ends the whole comparison, and reaches the caller as it is.
    fn attach<T>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, LearnError> {
        let failed = || EnvironmentError::Failed("the comparison was stopped".to_owned()).into();
        if self.call.is_stopped() {
            return Err(failed());
        }
        Python::attach(work).map_err(|error| {
            self.call.interrupt(error);
            failed()
        })
    }

    /// Asks `method` for one of the actions of `state`, which is `own` to the user.
    fn ask(
        &self,
        method: &Bound<'_, PyAny>,
        mdp: &FiniteMdp,
        state: StateId,
        own: StateId,
    ) -> PyResult<ActionId> {
        let offered = PyTuple::new(method.py(), mdp.actions(state).iter().map(|action| action.0))?;
        let answer = method.call1((own.0, &offered))?;
        let action = answer.extract().ok().map(ActionId);
        action.filter(|action| mdp.actions(state).contains(action)).ok_or_else(|| {
            PyValueError::new_err(format!(
                "the learner {:?} chose {answer:?} in state {own}, which offers the actions {offered:?}",
                self.name
            ))
        })
    }
}

impl OwnLearner for PythonLearner<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    fn agent(&self, settings: &[f64], seed: Seed) -> Result<Box<dyn OwnAgent + '_>, LearnError> {
        let seed: u64 = seed.rng().random();
        let object = self.attach(|py| self.make.call1(py, (settings.to_vec(), seed)))?;
        Ok(Box::new(Agent { learner: self, object }))
    }
}

struct Agent<'a> {
    learner: &'a PythonLearner<'a>,
    object: Py<PyAny>,
}

impl OwnAgent for Agent<'_> {
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        states: &[StateId],
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let learner = self.learner;
        let mdp = rollout.environment().simulator();
        // The GIL is taken once an episode, since threads would fight over it at every step.
        learner.attach(|py| {
            let act = self.object.bind(py).getattr(intern!(py, "act"))?;
            let update = self.object.bind(py).getattr(intern!(py, "update"))?;
            while rollout.is_running() && !learner.call.is_stopped() {
                let state = *rollout.state();
                let own = states[state.index()];
                let action = learner.ask(&act, mdp, state, own)?;
                let step = rollout
                    .step(action, rng)
                    .map_err(|error| PyValueError::new_err(error.to_string()))?;
                // The state that `done` leads to has no number of the user's, and nothing follows it.
                let next =
                    Some(states[step.next.index()]).filter(|next| next.index() < learner.named);
                update.call1((
                    own.0,
                    action.0,
                    step.reward,
                    next.unwrap_or(own).0,
                    step.terminal,
                ))?;
            }
            Ok(())
        })
    }

    fn greedy_actions(
        &self,
        mdp: &FiniteMdp,
        states: &[StateId],
    ) -> Result<Option<Vec<Option<ActionId>>>, LearnError> {
        self.learner.attach(|py| {
            let Some(greedy) = self.object.bind(py).getattr_opt("greedy")? else { return Ok(None) };
            let action = |state: StateId| match mdp.is_terminal(state) {
                true => Ok(None),
                false => self.learner.ask(&greedy, mdp, state, states[state.index()]).map(Some),
            };
            mdp.states().map(action).collect::<PyResult<_>>().map(Some)
        })
    }
}
