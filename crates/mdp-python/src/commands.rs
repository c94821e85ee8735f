//! The commands on a model, but for `compare`.

use std::path::PathBuf;

use mdp_analysis::{
    BasisSettings, Discovery, Failure, FragmentSettings, GivenPolicy, Laplacian, MinimizeSettings,
    OptionsSettings, PlanSettings, Structure, Weights,
};
use mdp_core::{ActionId, StateId, ValueSet};
use mdp_formats::policy;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::answer::{Answer, Found};
use crate::inputs::{Given, Own};
use crate::keywords::Keywords;
use crate::model::Model;
use crate::work::Call;

/// How much work a sweep of the `model` is.
fn sweep_size(model: &Model) -> usize {
    let table = model.0.model().table();
    table.transition_count() + table.state_count()
}

#[pyfunction]
pub(crate) fn solve(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    let settings = keywords.question()?;
    let shows_q: bool = keywords.or_default("q_values")?;
    let out: Option<PathBuf> = keywords.get("out")?;
    // Files are written on all threads, however small the model is.
    let size = if out.is_some() { usize::MAX } else { sweep_size(model) };
    Call::new(listener).run_on(py, size, |observer| {
        if out.is_some() {
            settings.check_output(&model.0)?;
        }
        Answer::find(model.0.clone(), out, observer, |loaded| {
            let answer = mdp_analysis::solve(loaded, &settings, observer)?;
            Ok(Found::new(if shows_q { answer.with_q_values()? } else { answer }))
        })
    })
}

type Entries<'py> =
    (PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>);

/// The keywords hold the policy's `path`, or the states, actions and probabilities of its `entries`,
/// or neither for the uniform one.
#[pyfunction]
pub(crate) fn evaluate(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    let settings = keywords.question()?;
    let path: Option<PathBuf> = keywords.get("path")?;
    let out = keywords.get("out")?;
    let entries = keywords.get::<Entries>("entries")?;
    let entries = entries.as_ref().map(|it| (it.0.as_array(), it.1.as_array(), it.2.as_array()));
    Call::new(listener).run(py, |observer| {
        let mut own = Own::of(model);
        let policy = match (&path, entries) {
            (Some(path), _) => own.reader(observer)?.read_policy(path, observer)?,
            (None, Some((states, actions, chances))) => {
                let entries = states.iter().zip(actions).zip(chances);
                let entries = entries.map(|((&s, &a), &chance)| (StateId(s), ActionId(a), chance));
                let chances = policy::from_entries(entries, model.0.model());
                GivenPolicy::ByChoice(
                    chances.map_err(|error| Failure::input(format!("policy: {error}")))?,
                )
            }
            (None, None) => GivenPolicy::Uniform,
        };
        Answer::find(own.shared(), out, observer, |loaded| {
            mdp_analysis::evaluate(loaded, policy, &settings, observer).map(Found::new)
        })
    })
}

#[pyfunction]
pub(crate) fn basis(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    use Laplacian::{Combinatorial, Directed, Normalized};
    let laplacians =
        [("normalized", Normalized), ("combinatorial", Combinatorial), ("directed", Directed)];
    let weights = [("unit", Weights::Unit), ("random-walk", Weights::RandomWalk)];
    let settings = BasisSettings {
        count: keywords.count("k")?,
        laplacian: keywords.choice("laplacian", &laplacians)?.unwrap_or(Normalized),
        weights: keywords.choice("weights", &weights)?.unwrap_or(Weights::Unit),
        eigenoptions: keywords.count("eigenoptions")?,
    };
    let out = keywords.get("out")?;
    Call::new(listener).run(py, |observer| {
        Answer::find(model.0.clone(), out, observer, |loaded| {
            mdp_analysis::basis(loaded, &settings, observer).map(Found::new)
        })
    })
}

#[pyfunction]
pub(crate) fn minimize(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    let settings = MinimizeSettings {
        no_recoding: keywords.or_default("no_recoding")?,
        epsilon: keywords.get("epsilon")?,
        discount: keywords.get("discount")?,
    };
    let out = keywords.get("out")?;
    Call::new(listener).run(py, |observer| {
        Answer::find(model.0.clone(), out, observer, |loaded| {
            mdp_analysis::minimize(loaded, &settings, observer).map(Found::new)
        })
    })
}

#[pyfunction]
pub(crate) fn fragment(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    let mut settings = FragmentSettings {
        fragments: keywords.count("fragments")?,
        children: keywords.or_default("children")?,
        train_goals: keywords.count("train_goals")?,
        values: None,
    };
    if let Some(values) = keywords.get::<PyReadonlyArray2<f64>>("values")? {
        let values = values.as_array();
        let by_task = ValueSet::new(values.nrows(), values.t().iter().copied().collect());
        settings.values =
            Some(by_task.map_err(|error| PyValueError::new_err(format!("values: {error}")))?);
    }
    let path: Option<PathBuf> = keywords.get("path")?;
    let out = keywords.get("out")?;
    Call::new(listener).run(py, |observer| {
        let mut own = Own::of(model);
        if let Some(path) = &path {
            settings.values = Some(own.reader(observer)?.read_values(path, observer)?);
        }
        Answer::find(own.shared(), out, observer, |loaded| {
            mdp_analysis::fragment(loaded, settings, observer).map(Found::new)
        })
    })
}

pub(crate) fn discoveries() -> [(&'static str, Discovery); Discovery::ALL.len()] {
    Discovery::ALL.map(|method| (method.name(), method))
}

#[pyfunction]
pub(crate) fn options(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    let settings = OptionsSettings {
        from: keywords.choice("from_", &discoveries())?.unwrap_or_default(),
        count: keywords.count("count")?,
        children: keywords.count("children")?,
    };
    let out = keywords.get("out")?;
    Call::new(listener).run(py, |observer| {
        Answer::find(model.0.clone(), out, observer, |loaded| {
            mdp_analysis::options(loaded, &settings, observer).map(Found::new)
        })
    })
}

#[pyfunction]
pub(crate) fn plan(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    let settings =
        PlanSettings { discount: keywords.get("discount")?, objective: keywords.objective()? };
    let tasks: Option<Given> = keywords.get("hierarchy")?;
    let table: Option<Given> = keywords.get("options")?;
    let out = keywords.get("out")?;
    Call::new(listener).run(py, |observer| {
        let mut own = Own::of(model);
        let (hierarchy, options);
        let structure = match (&tasks, &table) {
            (Some(given), None) => {
                hierarchy = own.hierarchy(given, observer)?;
                Structure::Hierarchy(&hierarchy)
            }
            (None, Some(given)) => {
                options = own.options(given, observer)?;
                Structure::Options(&options)
            }
            _ => return Err(Failure::input("give either --hierarchy or --options")),
        };
        Answer::find(own.shared(), out, observer, |loaded| {
            mdp_analysis::plan(loaded, structure, &settings, observer).map(Found::new)
        })
    })
}
