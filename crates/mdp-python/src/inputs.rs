//! What goes with a model into a command: files, or their text.

use std::path::PathBuf;
use std::sync::Arc;

use mdp_analysis::{Failure, Loaded, ModelSource};
use mdp_core::hierarchy::{Hierarchy, OptionSet};
use mdp_core::observe::Observer;
use mdp_formats::option_table;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::model::Model;

/// A file, or what one would hold.
#[derive(FromPyObject)]
pub(crate) enum Given {
    Contents(PyBackedBytes),
    File(PathBuf),
}

/// A model for one call. It is copied if a file is read for it, since it then records that file, so
/// that no output replaces it.
pub(crate) struct Own {
    shared: Arc<Loaded>,
    copy: Option<Loaded>,
}

impl Own {
    pub(crate) fn of(model: &Model) -> Self {
        Self { shared: model.0.clone(), copy: None }
    }

    pub(crate) fn reader(&mut self, observer: &dyn Observer) -> Result<&mut Loaded, Failure> {
        let copy = match self.copy.take() {
            Some(copy) => copy,
            None => no_change(&self.shared).change(&self.shared, observer)?,
        };
        Ok(self.copy.insert(copy))
    }

    pub(crate) fn hierarchy(
        &mut self,
        given: &Given,
        observer: &dyn Observer,
    ) -> Result<Hierarchy, Failure> {
        match given {
            Given::File(path) => self.reader(observer)?.read_hierarchy(path, observer),
            Given::Contents(text) => {
                self.shared.parse_hierarchy("hierarchy", &String::from_utf8_lossy(text), observer)
            }
        }
    }

    pub(crate) fn options(
        &mut self,
        given: &Given,
        observer: &dyn Observer,
    ) -> Result<OptionSet, Failure> {
        match given {
            Given::File(path) => self.reader(observer)?.read_options(path, observer),
            Given::Contents(text) => match option_table::read(&text[..], self.shared.model()) {
                Ok((options, _)) => Ok(options),
                Err(error) => Err(Failure::input(format!("options: {error}"))),
            },
        }
    }

    pub(crate) fn shared(self) -> Arc<Loaded> {
        self.copy.map_or(self.shared, Arc::new)
    }
}

/// The source that changes nothing in `loaded`.
pub(crate) fn no_change(loaded: &Loaded) -> ModelSource {
    let mut source = ModelSource::default();
    source.seed = loaded.source().seed;
    source
}
