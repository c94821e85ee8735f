//! Reproducing a paper.

use std::path::PathBuf;

use mdp_analysis::Failure;
use mdp_experiments::Runner;
use mdp_experiments::paper::Plan;
use mdp_papers::Paper;
use mdp_report::{Scale, StagedFiles};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::keywords::Keywords;
use crate::work::Call;

fn plan(name: &str, keywords: &Keywords<'_>) -> PyResult<(Paper, Plan)> {
    let paper = Paper::named(name).map_err(|error| PyValueError::new_err(error.to_string()))?;
    let scale = if keywords.or_default("quick")? { Scale::Quick } else { Scale::Full };
    let settings: Option<PathBuf> = keywords.get("settings")?;
    let only: Vec<String> = keywords.or_default("only")?;
    let plan = mdp_lab::plan_of(paper, scale, settings.as_deref(), &only);
    Ok((paper, plan.map_err(|failure| PyValueError::new_err(failure.to_string()))?))
}

/// The names of the experiments, and all settings, as TOML.
#[pyfunction]
pub(crate) fn show_settings(paper: &str, keywords: Keywords<'_>) -> PyResult<String> {
    Ok(plan(paper, &keywords)?.1.to_string())
}

/// The report as JSON, as a summary and as a page.
#[pyfunction]
pub(crate) fn reproduce(
    py: Python<'_>,
    paper: &str,
    keywords: Keywords<'_>,
    listener: Py<PyAny>,
) -> PyResult<(String, String, String)> {
    let (paper, plan) = plan(paper, &keywords)?;
    let seed = keywords.or_default("seed")?;
    let folder = keywords.get::<PathBuf>("out")?.map(|out| out.join(paper.name));
    Call::new(listener).run(py, |observer| {
        if let Some(folder) = &folder {
            // Find out now, not after minutes of work.
            StagedFiles::new(folder).map_err(Failure::input)?;
        }
        let report = plan.run(seed, Runner::new(observer)).map_err(Failure::other)?;
        if let Some(folder) = &folder {
            mdp_lab::write_report(&report, folder)?;
        }
        let mut summary = Vec::new();
        mdp_lab::summarise_report(&mut summary, &report).map_err(Failure::other)?;
        let json = serde_json::to_string(&report).map_err(Failure::other)?;
        Ok((json, String::from_utf8(summary).map_err(Failure::other)?, report.html()))
    })
}
