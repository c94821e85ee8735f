//! `mdp_lab._core`: turns arrays and keywords into calls of `mdp-analysis`, and failures into exceptions.
//!
//! What users call is in `python/mdp_lab`, and `_core.pyi` there lists what is here.
#![cfg(feature = "extension")]

mod answer;
mod arrays;
mod commands;
mod compare;
mod inputs;
mod keywords;
mod learner;
mod model;
mod parts;
mod reproduce;
mod work;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `mdp-lab` command, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mdp_lab::main(arguments))
}

/// The name and description of each built-in model, and the name and title of each paper.
#[pyfunction]
fn catalogue() -> [Vec<(String, String)>; 2] {
    let models = mdp_analysis::built_ins().map(|(name, about)| (name, about.to_owned()));
    let papers = mdp_papers::PAPERS.iter().map(|it| (it.name.to_owned(), it.title.to_owned()));
    [models.collect(), papers.collect()]
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::answer::Answer;
    #[pymodule_export]
    use super::arrays::{from_dense, from_sparse};
    #[pymodule_export]
    use super::commands::{basis, evaluate, fragment, minimize, options, plan, solve};
    #[pymodule_export]
    use super::compare::compare;
    #[pymodule_export]
    use super::model::{Model, from_bytes, load, unpickled};
    #[pymodule_export]
    use super::reproduce::{reproduce, show_settings};
    #[pymodule_export]
    use super::{catalogue, main};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
