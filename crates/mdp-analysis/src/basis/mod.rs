//! The `basis` command.

mod answer;
mod options;
mod search;

use std::time::Instant;

use mdp_core::observe::{Observer, note};
use mdp_domains::maze::Dynamics;
use spectral_bases::{Eigensolver, Graph, Laplacian, SpectralError, Spectrum, Weights};

use crate::memory::Needs;
use crate::text::counted;
use crate::{Failure, Loaded, memory};
pub use answer::BasisAnswer;
use options::Options;
pub(crate) use options::eigenoption_name;
use search::Search;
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
    let job = Job { loaded, settings, observer };
    let graph = state_graph(loaded, settings)?;
    job.require_memory(&graph)?;
    let find =
        |count| Search { loaded, settings, flag: "--eigenoptions", observer }.find(&graph, count);
    let options =
        settings.eigenoptions.map(find).transpose()?.map(|found| Options { loaded, found });
    let last_option = options.as_ref().and_then(|options| options.found.last());
    let count = settings.count.unwrap_or(last_option.map_or(1, |last| last.eigenvector + 1));
    let spectrum = job.solve(&graph, count)?;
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

struct Job<'a, 'b> {
    loaded: &'a Loaded,
    settings: &'b BasisSettings,
    observer: &'b dyn Observer,
}

impl Job<'_, '_> {
    fn require_memory(&self, graph: &Graph) -> Result<(), Failure> {
        let name = self.loaded.name();
        if let Some(count) = self.settings.count {
            memory::require(
                Eigensolver::new(count).laplacian(self.settings.laplacian).memory_needed(graph),
                format!("{name}: -k {count}"),
                "give a smaller -k, or use a smaller model",
            )?;
        }
        Ok(())
    }

    fn solve(&self, graph: &Graph, count: usize) -> Result<Spectrum, Failure> {
        let solver = Eigensolver::new(count).laplacian(self.settings.laplacian);
        let solved = solver.seed(self.loaded.seed()).observer(self.observer).solve(graph);
        solved.map_err(|error| match error {
            SpectralError::Count { count, vertices } => self.loaded.refuse(format!(
                "-k {count} is more than its {}; give at most -k {vertices}",
                counted(vertices, "state")
            )),
            SpectralError::TooLarge { .. } => {
                self.loaded.refuse(format!("{error}; give a smaller -k"))
            }
            SpectralError::TooConnected { .. } => self.loaded.refuse(error),
            SpectralError::Stopped(stopped) => stopped.into(),
            _ => self.loaded.fail(error),
        })
    }
}
