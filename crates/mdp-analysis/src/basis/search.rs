//! Finding eigenoptions, for `basis` and for `options`.

use mdp_core::observe::Observer;
use spectral_bases::{Eigenoption, Eigenoptions, Eigensolver, Graph, SpectralError, Weights};

use super::state_graph;
use crate::{BasisSettings, Failure, Loaded, memory};

/// An option holds a purpose, an action, and where it starts and ends.
const BYTES_PER_OPTION_AND_STATE: f64 = 25.0;
/// Four eigenvectors, each up and down.
const DEFAULT_COUNT: usize = 8;

/// The eigenoptions of the default Laplacian: `count` of them, or else 8 or as many as there are.
pub(crate) fn eigenoptions(
    loaded: &Loaded,
    count: Option<usize>,
    observer: &dyn Observer,
) -> Result<Vec<Eigenoption>, Failure> {
    // Under unit weights, moves that hardly ever happen would link all states alike. A maze has none.
    let weights = if loaded.maze.is_some() { Weights::Unit } else { Weights::RandomWalk };
    let settings = &BasisSettings { weights, ..BasisSettings::default() };
    let graph = state_graph(loaded, settings)?;
    let most = || 2 * (graph.vertex_count() - graph.component_count());
    match count.unwrap_or_else(|| DEFAULT_COUNT.min(most())) {
        0 => Ok(Vec::new()),
        count => find(loaded, settings, &graph, count, "--count", observer),
    }
}

/// Finds `count` eigenoptions of the model's `graph`. Messages call the count by its `flag`.
pub(super) fn find(
    loaded: &Loaded,
    settings: &BasisSettings,
    graph: &Graph,
    count: usize,
    flag: &str,
    observer: &dyn Observer,
) -> Result<Vec<Eigenoption>, Failure> {
    let remedy = format!("give a smaller {flag}");
    if count <= 2 * graph.vertex_count() {
        let options = BYTES_PER_OPTION_AND_STATE * count as f64 * graph.vertex_count() as f64;
        let solver = Eigensolver::new(1 + count.div_ceil(2)).laplacian(settings.laplacian);
        let work = format!("{}: {flag} {count}", loaded.name());
        memory::require(options + solver.memory_needed(graph), work, &remedy)?;
    }
    let open = loaded.maze_without_goals()?;
    let found = Eigenoptions::new(count)
        .laplacian(settings.laplacian)
        .weights(settings.weights)
        .seed(loaded.seed())
        .observer(observer)
        .find(open.as_ref().unwrap_or(loaded.model.table()));
    found.map_err(|error| match error {
        SpectralError::OptionCount { .. } | SpectralError::TooLarge { .. } => {
            loaded.refuse(format!("{error}; {remedy}"))
        }
        SpectralError::Stopped(stopped) => stopped.into(),
        _ => loaded.fail(error),
    })
}
