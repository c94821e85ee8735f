//! The `compare` command.

use std::path::PathBuf;

use mdp_analysis::{CompareSettings, Failure, OptionSource};
use mdp_core::FeatureTable;
use mdp_experiments::compare::{FeatureSet, Learner, OptionUpdate, OwnLearner, Representation};
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::answer::{Answer, Found};
use crate::commands::discoveries;
use crate::inputs::{Given, Own};
use crate::keywords::{Keywords, choose};
use crate::learner::{Description, PythonLearner};
use crate::model::Model;
use crate::work::Call;

#[derive(FromPyObject)]
enum GivenFeatures<'py> {
    Array(PyReadonlyArray2<'py, f64>),
    File(PathBuf),
}

/// What is at hand, or has still to be read for the model.
enum Entry<T, File> {
    Ready(T),
    Unread(String, File),
}

fn features(name: String, given: Option<GivenFeatures>) -> PyResult<Entry<FeatureSet, PathBuf>> {
    Ok(match given {
        None => Entry::Ready(
            choose("features", &name, &Representation::ALL.map(|it| (it.name(), it)))?.into(),
        ),
        Some(GivenFeatures::File(path)) => Entry::Unread(name, path),
        Some(GivenFeatures::Array(array)) => {
            let array = array.as_array();
            let table = FeatureTable::dense(array.ncols(), array.iter().copied().collect());
            let table = table
                .map_err(|error| PyValueError::new_err(format!("features {name:?}: {error}")))?;
            Entry::Ready(FeatureSet::own(&name, table))
        }
    })
}

fn options(name: String, given: Option<Given>) -> PyResult<Entry<OptionSource, Given>> {
    Ok(match given {
        None => Entry::Ready(OptionSource::Discovered(choose("options", &name, &discoveries())?)),
        Some(given) => Entry::Unread(name, given),
    })
}

#[pyfunction]
pub(crate) fn compare(
    py: Python<'_>,
    model: &Model,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<Answer> {
    let agents = [("q-learning", Learner::QLearning), ("actor-critic", Learner::ActorCritic)];
    let updates = [("intra-option", OptionUpdate::IntraOption), ("smdp", OptionUpdate::Smdp)];
    let default = CompareSettings::default();
    let mut settings = CompareSettings {
        features: Vec::new(),
        learner: keywords.choice("agent", &agents)?.unwrap_or(default.learner),
        option_update: keywords
            .choice("option_learning", &updates)?
            .unwrap_or(default.option_update),
        discount: keywords.get("discount")?.unwrap_or(default.discount),
        objective: keywords.objective()?,
        runs: keywords.count("runs")?,
        episodes: keywords.count("episodes")?,
        step_limit: keywords.count("step_limit")?,
        dimension: keywords.count("dimension")?,
        ..CompareSettings::default()
    };
    let asked = keywords.or_default::<Vec<_>>("features")?.into_iter();
    let all_features =
        asked.map(|(name, given)| features(name, given)).collect::<PyResult<Vec<_>>>()?;
    let asked = keywords.or_default::<Vec<_>>("options")?.into_iter();
    let all_options =
        asked.map(|(name, given)| options(name, given)).collect::<PyResult<Vec<_>>>()?;
    let tasks: Option<Given> = keywords.get("hierarchy")?;
    let out = keywords.get("out")?;

    let call = Call::new(listener);
    let named = model.0.model().state_names().len();
    let learners = keywords.or_default::<Vec<Description>>("learners")?.into_iter();
    let learners = Vec::from_iter(learners.map(|it| PythonLearner::new(it, named, &call)));
    if all_features.is_empty() && all_options.is_empty() && tasks.is_none() && learners.is_empty() {
        settings.features = default.features;
    }
    call.run(py, |observer| -> Result<Answer, Failure> {
        let mut own = Own::of(model);
        for entry in all_features {
            settings.features.push(match entry {
                Entry::Ready(features) => features,
                Entry::Unread(name, path) => {
                    own.reader(observer)?.read_features(&name, &path, observer)?
                }
            });
        }
        for entry in all_options {
            settings.options.push(match entry {
                Entry::Ready(options) => options,
                Entry::Unread(name, given) => {
                    OptionSource::Own { name, options: own.options(&given, observer)? }
                }
            });
        }
        settings.hierarchy = tasks.map(|given| own.hierarchy(&given, observer)).transpose()?;
        let learners = Vec::from_iter(learners.iter().map(|it| it as &dyn OwnLearner));
        Answer::find(own.shared(), out, observer, |loaded| {
            mdp_analysis::compare_learners(loaded, &settings, &learners, observer).map(Found::new)
        })
    })
}
