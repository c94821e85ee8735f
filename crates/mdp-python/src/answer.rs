//! A command's answer, kept so that its pictures and its larger parts are made only if they are wanted.

use std::path::PathBuf;
use std::sync::Arc;

use mdp_analysis::{Failure, Folder, Loaded, Picture};
use mdp_core::observe::Observer;
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyKeyError, PyRuntimeError};
use pyo3::prelude::*;
use self_cell::self_cell;

use crate::model::Model;
use crate::work::Call;

/// One part of an answer, as Python will get it.
pub(crate) enum Part {
    Number(Option<f64>),
    Floats(Vec<f64>),
    Integers(Vec<i64>),
    Flags(Vec<bool>),
    Matrix(Array2<f64>),
    Model(Box<Loaded>),
    Nothing,
}

/// What the binding asks of any answer.
pub(crate) trait Kept: mdp_analysis::Answer + Send + Sync {
    /// The part of this `name`, or `None` if the answer has no such part.
    fn part(&self, _loaded: &Loaded, _name: &str) -> Result<Option<Part>, Failure> {
        Ok(None)
    }
}

/// [`Kept`] in a form that can be `dyn`, which a serialisable trait cannot.
trait Erased: Send + Sync {
    fn part(&self, loaded: &Loaded, name: &str) -> Result<Option<Part>, Failure>;
    fn json(&self) -> Result<String, Failure>;
    fn summary(&self) -> Result<String, Failure>;
    fn pictures(&self) -> Result<Vec<Picture>, Failure>;
    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure>;
}

impl<A: Kept> Erased for A {
    fn part(&self, loaded: &Loaded, name: &str) -> Result<Option<Part>, Failure> {
        Kept::part(self, loaded, name)
    }

    fn json(&self) -> Result<String, Failure> {
        serde_json::to_string(self).map_err(Failure::other)
    }

    fn summary(&self) -> Result<String, Failure> {
        let mut text = Vec::new();
        self.summarise(&mut text).map_err(Failure::other)?;
        String::from_utf8(text).map_err(Failure::other)
    }

    fn pictures(&self) -> Result<Vec<Picture>, Failure> {
        Folder::pictures_of(self)
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        mdp_analysis::Answer::write(self, folder)
    }
}

/// An answer of any kind, which borrows its model.
pub(crate) struct Found<'a>(Box<dyn Erased + 'a>);

impl<'a> Found<'a> {
    pub(crate) fn new(answer: impl Kept + 'a) -> Self {
        Self(Box::new(answer))
    }
}

self_cell!(
    struct WithModel {
        owner: Arc<Loaded>,
        #[covariant]
        dependent: Found,
    }
);

/// An answer with its model.
#[pyclass(frozen, module = "mdp_lab._core")]
pub(crate) struct Answer(WithModel);

impl Answer {
    /// Finds an answer, and writes its files into `out` if there is such a folder.
    pub(crate) fn find(
        loaded: Arc<Loaded>,
        out: Option<PathBuf>,
        observer: &dyn Observer,
        find: impl for<'a> FnOnce(&'a Loaded) -> Result<Found<'a>, Failure>,
    ) -> Result<Self, Failure> {
        let folder = out.map(|path| Folder::new(&path, &loaded)).transpose()?;
        let answer = Self(WithModel::try_new(loaded.clone(), |loaded| find(loaded))?);
        if let Some(mut folder) = folder {
            answer.found().write(&mut folder)?;
            folder.commit(observer)?;
        }
        Ok(answer)
    }

    fn found(&self) -> &dyn Erased {
        &*self.0.borrow_dependent().0
    }
}

#[pymethods]
impl Answer {
    fn model(&self) -> Model {
        Model(self.0.borrow_owner().clone())
    }

    /// An array, a number or a model of the answer.
    fn part<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let part = self.found().part(self.0.borrow_owner(), name);
        let part = part.map_err(|failure| PyRuntimeError::new_err(failure.to_string()))?;
        Ok(match part.ok_or_else(|| PyKeyError::new_err(name.to_owned()))? {
            Part::Number(number) => number.into_pyobject(py)?,
            Part::Floats(floats) => PyArray1::from_vec(py, floats).into_any(),
            Part::Integers(integers) => PyArray1::from_vec(py, integers).into_any(),
            Part::Flags(flags) => PyArray1::from_vec(py, flags).into_any(),
            Part::Matrix(matrix) => matrix.into_pyarray(py).into_any(),
            Part::Model(loaded) => Bound::new(py, Model::from(*loaded))?.into_any(),
            Part::Nothing => py.None().into_bound(py),
        })
    }

    /// What the command prints with `--json`.
    fn json(&self, py: Python<'_>, listener: Py<PyAny>) -> PyResult<String> {
        Call::new(listener).run(py, |_| self.found().json())
    }

    /// What the command prints without it.
    fn summary(&self, py: Python<'_>, listener: Py<PyAny>) -> PyResult<String> {
        Call::new(listener).run(py, |_| self.found().summary())
    }

    /// The name and the text of each picture and page.
    fn pictures(&self, py: Python<'_>, listener: Py<PyAny>) -> PyResult<Vec<(String, String)>> {
        let pictures = Call::new(listener).run(py, |_| self.found().pictures())?;
        Ok(pictures.into_iter().map(|picture| (picture.name, picture.text)).collect())
    }
}
