//! A call's keywords as the settings of `mdp-analysis`.

use std::path::PathBuf;

use mdp_analysis::{InputFormat, ModelSource, SolveSettings};
use mdp_core::solve::Objective;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A dictionary in which `None` stands for the default.
pub(crate) struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(object.cast::<PyDict>()?.to_owned()))
    }
}

impl<'py> Keywords<'py> {
    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        value.extract::<T>().map(Some).map_err(|error| {
            let error: PyErr = error.into();
            let cause = error.value(self.0.py()).to_string();
            PyValueError::new_err(format!("{name} cannot be {value:?}: {cause}"))
        })
    }

    /// A flag, a list or a number, whose default is false, empty or 0.
    pub(crate) fn or_default<T: FromPyObjectOwned<'py> + Default>(
        &self,
        name: &str,
    ) -> PyResult<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// A whole number from 1.
    pub(crate) fn count<T: FromPyObjectOwned<'py> + Default + PartialEq>(
        &self,
        name: &str,
    ) -> PyResult<Option<T>> {
        match self.get(name)? {
            Some(count) if count == T::default() => Err(PyValueError::new_err(format!(
                "{name} cannot be 0: give a whole number from 1"
            ))),
            count => Ok(count),
        }
    }

    /// The one of the `choices` whose word was given, in any letter case.
    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        self.get::<String>(name)?.map(|word| choose(name, &word, choices)).transpose()
    }

    pub(crate) fn objective(&self) -> PyResult<Option<Objective>> {
        self.choice("objective", &[("max", Objective::Max), ("min", Objective::Min)])
    }

    pub(crate) fn question(&self) -> PyResult<SolveSettings> {
        Ok(SolveSettings {
            discount: self.get("discount")?,
            objective: self.objective()?,
            tolerance: self.get("tolerance")?,
            horizon: self.count("horizon")?,
            reach: self.or_default("reach")?,
            average: self.or_default("average")?,
        })
    }

    /// Adds the options of a model to `source`.
    pub(crate) fn source(&self, mut source: ModelSource) -> PyResult<ModelSource> {
        source.format = self.format()?;
        source.goals = self.or_default("goal")?;
        source.starts = self.or_default("start")?;
        source.slip = self.get("slip")?;
        source.pit_reward = self.get("pit_reward")?;
        source.labels = self.get("labels")?;
        source.rewards = self.or_default("rewards")?;
        source.reward_structure = self.get("reward_structure")?;
        source.count_steps = self.or_default("count_steps")?;
        source.variables =
            self.get::<PathBuf>("variables")?.map(|it| (*it.to_string_lossy()).into());
        source.plot = self.or_default("plot")?;
        source.facets = self.or_default("facet")?;
        source.seed = self.get("seed")?.unwrap_or(source.seed);
        Ok(source)
    }

    fn format(&self) -> PyResult<Option<InputFormat>> {
        use InputFormat::{Csv, Drn, Gymnasium, Log, Maze, Prism, Stored};
        let formats = [
            ("csv", Csv),
            ("log", Log),
            ("gymnasium", Gymnasium),
            ("prism", Prism),
            ("drn", Drn),
            ("stored", Stored),
            ("maze", Maze),
        ];
        self.choice("format", &formats)
    }
}

/// The one of the `choices` for `name` that this `word` stands for. `_` may stand for `-`.
pub(crate) fn choose<T: Copy>(name: &str, word: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found =
        choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&word.replace('_', "-")));
    found.map(|choice| choice.1).ok_or_else(|| {
        let words = Vec::from_iter(choices.iter().map(|choice| format!("{:?}", choice.0)));
        PyValueError::new_err(format!(
            "{name} cannot be {word:?}: give one of {}",
            words.join(", ")
        ))
    })
}
