//! Models: loading, changing and reading them.

use std::path::PathBuf;
use std::sync::Arc;

use mdp_analysis::{Failure, Loaded, ModelSource};
use mdp_core::observe::{Observer, Silent, note};
use mdp_core::solve::Objective;
use mdp_core::{ActionId, StateId};
use mdp_formats::{Note, ReadError, gymnasium, log, stored};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::inputs::no_change;
use crate::keywords::Keywords;
use crate::work::Call;

pub(crate) type Integers<'py> = Bound<'py, PyArray1<i64>>;

/// A model that is ready for the commands.
#[pyclass(frozen, module = "mdp_lab._core")]
pub(crate) struct Model(pub(crate) Arc<Loaded>);

impl From<Loaded> for Model {
    fn from(loaded: Loaded) -> Self {
        Self(Arc::new(loaded))
    }
}

/// What a reader gave, as a model that messages call by `name`.
pub(crate) fn named(
    name: &str,
    read: Result<(mdp_formats::Model, Vec<Note>), ReadError>,
    observer: &dyn Observer,
) -> Result<Model, Failure> {
    let (model, notes) = read.map_err(|error| Failure::input(format!("{name}: {error}")))?;
    for text in notes {
        note(observer, format_args!("note: {name}: {text}"))?;
    }
    Ok(Loaded::new(name, model, 0).into())
}

/// Reads a file or a built-in, for the values that `question` asks for if there is one.
#[pyfunction]
pub(crate) fn load(
    py: Python<'_>,
    path: PathBuf,
    options: Keywords<'_>,
    question: Option<Keywords<'_>>,
    listener: Py<PyAny>,
) -> PyResult<Model> {
    let source = options.source(ModelSource::new(path))?;
    let question = question.map(|keywords| keywords.question()).transpose()?;
    let loaded = Call::new(listener).run(py, |observer| match question {
        Some(settings) => source.load_to_solve(&settings, observer),
        None => source.load(observer),
    });
    loaded.map(Model::from)
}

/// Reads the `contents` of a log, or of Gymnasium's table.
#[pyfunction]
pub(crate) fn from_bytes(
    py: Python<'_>,
    name: &str,
    format: &str,
    contents: &[u8],
    listener: Py<PyAny>,
) -> PyResult<Model> {
    Call::new(listener).run(py, |observer| {
        let read = if format == "log" { log::read(contents) } else { gymnasium::read(contents) };
        named(name, read, observer)
    })
}

/// A `.mdpb` file, and what that lacks: the name, the goals, the seed, and whether infinite rewards
/// allow only a minimum or only a maximum.
type Pickled = (Vec<u8>, String, Vec<String>, u64, Option<bool>);

#[pyfunction]
pub(crate) fn unpickled(pickled: Pickled) -> PyResult<Model> {
    let (contents, name, goals, seed, is_a_minimum) = pickled;
    let objective = is_a_minimum.map(|is| if is { Objective::Min } else { Objective::Max });
    let model = stored::read(&contents[..]).map_err(|it| PyValueError::new_err(it.to_string()))?;
    let loaded = Loaded::new(&name, model.with_implied_objective(objective), seed);
    let mut source = no_change(&loaded);
    source.goals = goals;
    let changed = source.change(&loaded, &Silent);
    Ok(changed.map_err(|it| PyValueError::new_err(it.to_string()))?.into())
}

#[pymethods]
impl Model {
    fn name(&self) -> String {
        self.0.source().model.display().to_string()
    }

    /// The numbers of states, actions and transitions.
    fn size(&self) -> (usize, usize, usize) {
        let model = self.0.model();
        (model.state_names().len(), model.action_names().len(), model.table().transition_count())
    }

    fn states(&self) -> Vec<&str> {
        self.0.model().state_names().iter().collect()
    }

    fn actions(&self) -> Vec<&str> {
        self.0.model().action_names().iter().collect()
    }

    /// The state and the action of each choice.
    fn choices<'py>(&self, py: Python<'py>) -> (Integers<'py>, Integers<'py>) {
        let table = self.0.model().table();
        let states = table.states().flat_map(|s| table.actions(s).iter().map(move |_| s.0.into()));
        let actions = table.sparse_rows().actions.iter().map(|action| action.0.into());
        (PyArray1::from_iter(py, states), PyArray1::from_iter(py, actions))
    }

    /// The probability that a run starts in each state. All are 0 if the model has no start.
    fn starts<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        let table = self.0.model().table();
        let mut chances = vec![0.0; table.state_count()];
        for &(state, chance) in table.starts() {
            chances[state.index()] = chance;
        }
        PyArray1::from_vec(py, chances)
    }

    /// The actions that `state` offers.
    fn offers(&self, state: u32) -> PyResult<Vec<u32>> {
        let table = self.0.model().table();
        table
            .check_state(StateId(state))
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(table.actions(StateId(state)).iter().map(|action| action.0).collect())
    }

    /// The probability, next state and reward of each outcome, and whether it ends the run.
    fn outcomes(&self, state: u32, action: u32) -> Vec<(f64, u32, f64, bool)> {
        let (model, table) = (self.0.model(), self.0.model().table());
        let Some(choice) = table.find_choice(StateId(state), ActionId(action)) else {
            return Vec::new();
        };
        let outcomes = choice.outcomes().zip(model.done_flags(choice));
        outcomes
            .map(|(o, done)| (o.probability, o.next.0, o.reward, done || table.is_terminal(o.next)))
            .collect()
    }

    /// A copy with these `options`.
    fn changed(
        &self,
        py: Python<'_>,
        options: Keywords<'_>,
        listener: Py<PyAny>,
    ) -> PyResult<Self> {
        let source = options.source(no_change(&self.0))?;
        Call::new(listener).run(py, |observer| source.change(&self.0, observer)).map(Self::from)
    }

    /// A copy of a model that no file stands behind, with a weight for each state as a start.
    fn starting(&self, weights: PyReadonlyArray1<'_, f64>) -> PyResult<Self> {
        let weights = (0..).map(StateId).zip(weights.as_array().to_vec());
        let model = self.0.model().clone().with_start_weights(weights);
        let model = model.map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Loaded::new(&self.name(), model, self.0.source().seed).into())
    }

    /// Writes the model, and gives the paths of its files.
    fn save(&self, py: Python<'_>, path: PathBuf, listener: Py<PyAny>) -> PyResult<Vec<String>> {
        let converted =
            Call::new(listener).run(py, |observer| mdp_analysis::convert(&self.0, &path, observer));
        Ok(converted?.files)
    }

    fn pickled(&self) -> PyResult<Pickled> {
        if self.0.variables().is_some() {
            return Err(PyTypeError::new_err(
                "a maze or a model with variables cannot be pickled, since they would be lost; load it again where it is needed",
            ));
        }
        let mut bytes = Vec::new();
        stored::write(self.0.model(), &mut bytes)?;
        let is_a_minimum = self.0.model().implied_objective().map(|it| it == Objective::Min);
        let source = self.0.source();
        Ok((bytes, self.name(), source.goals.clone(), source.seed, is_a_minimum))
    }
}
