//! The `basis` command.

mod answer;
mod options;
mod search;

use std::time::Instant;

use mdp_core::observe::{Observer, note};
use mdp_domains::maze::Dynamics;
use spectral_bases::{Eigensolver, Graph, Laplacian, SpectralError, Weights};

use crate::memory::Needs;
use crate::text::counted;
use crate::{Failure, Loaded, memory};
pub use answer::BasisAnswer;
use options::Options;
pub(crate) use options::eigenoption_name;
pub(crate) use search::eigenoptions;

/// A maze without its goals, the graph, and its symmetric copy. The eigensolver is checked later.
const GRAPH: Needs = Needs { per_state: 100.0, per_choice: 60.0, per_transition: 0.0 };

/// The settings of [`basis`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasisSettings {
    /// How many of the lowest eigenpairs to find. By default those behind the options, or else one.
    pub count: Option<usize>,
    /// Which matrix of the state graph.
    pub laplacian: Laplacian,
    /// What the edges of the state graph weigh.
    pub weights: Weights,
    /// How many options to find, two for each eigenvector above 0.
    pub eigenoptions: Option<usize>,
}

/// Finds the lowest eigenvectors of the state graph's Laplacian. A maze's goals are ordinary cells.
///
/// # Errors
/// If a count is out of range or does not fit in memory, or the eigensolver fails.
pub fn basis<'a>(
    loaded: &'a Loaded,
    settings: &BasisSettings,
    observer: &dyn Observer,
) -> Result<BasisAnswer<'a>, Failure> {
    let started = Instant::now();
    let graph = state_graph(loaded, settings)?;
    let solver = |count: usize| Eigensolver::new(count).laplacian(settings.laplacian);
    if let Some(count) = settings.count {
        memory::require(
            solver(count).memory_needed(&graph),
            format_args!("{}: -k {count}", loaded.name()),
            "give a smaller -k, or use a smaller model",
        )?;
    }
    let mut options = None;
    if let Some(count) = settings.eigenoptions {
        let found = search::find(loaded, settings, &graph, count, "--eigenoptions", observer)?;
        options = Some(Options { loaded, found });
    }
    let last_option = options.as_ref().and_then(|options| options.found.last());
    let count = settings.count.unwrap_or(last_option.map_or(1, |last| last.eigenvector + 1));
    let spectrum = solver(count).seed(loaded.seed()).observer(observer).solve(&graph);
    let spectrum = spectrum.map_err(|error| explain(error, loaded))?;
    if let Some(repeats) = spectrum.split() {
        let fewer =
            if repeats.start > 0 { format!("-k {} or ", repeats.start) } else { String::new() };
        let may_be_blurred = settings.weights == Weights::Unit && loaded.maze.is_none();
        let other = if may_be_blurred {
            ", or if rare moves link most states, --weights random-walk"
        } else {
            ""
        };
        note(
            observer,
            format_args!(
                "warning: {}: -k {} cuts through an eigenvalue that occurs {} times, so its vectors \
                 are an arbitrary part of its eigenspace; use {fewer}-k {}{other}",
                loaded.name(),
                count,
                repeats.len(),
                repeats.end,
            ),
        )?;
    }
    let seconds = started.elapsed().as_secs_f64();
    Ok(BasisAnswer {
        loaded,
        laplacian: settings.laplacian,
        weights: settings.weights,
        spectrum,
        options,
        seconds,
    })
}

/// The graph of the moves between a model's named states. A maze's goals are ordinary cells.
fn state_graph(loaded: &Loaded, settings: &BasisSettings) -> Result<Graph, Failure> {
    GRAPH.require(loaded.model.table(), format_args!("{}: its graph", loaded.name()))?;
    let open = match loaded.maze.as_ref().filter(|maze| !maze.goals().is_empty()) {
        // Slip adds no edge, and the model without it is smaller.
        Some(maze) if settings.weights == Weights::Unit => {
            let open = maze.clone().with_goals([]).map_err(Failure::other)?;
            Some(open.mdp(Dynamics::Slip(0.0)).map_err(Failure::other)?)
        }
        Some(_) => loaded.maze_without_goals()?,
        None => None,
    };
    let mdp = open.as_ref().unwrap_or(loaded.model.table());
    Graph::of_model_for(mdp, settings.weights, settings.laplacian).map_err(Failure::input)
}

fn explain(error: SpectralError, loaded: &Loaded) -> Failure {
    match error {
        SpectralError::Count { count, vertices } => loaded.refuse(format!(
            "-k {count} is more than its {}; give at most -k {vertices}",
            counted(vertices, "state")
        )),
        SpectralError::TooLarge { .. } => loaded.refuse(format!("{error}; give a smaller -k")),
        SpectralError::TooConnected { .. } => loaded.refuse(error),
        SpectralError::Stopped(stopped) => stopped.into(),
        _ => loaded.fail(error),
    }
}
