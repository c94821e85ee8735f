//! The `basis` command.

mod answer;
mod options;

use std::time::Instant;

use mdp_core::Seed;
use mdp_domains::maze::Dynamics;
use spectral_bases::{Eigenoptions, Eigensolver, Graph, Laplacian, SpectralError, Spectrum};

use crate::console::{Spinner, counted, print_json};
use crate::model::{Loaded, ModelOptions, count};
use crate::output::OutputOptions;
use crate::{Failure, memory, note, print};
use answer::Answer;
use options::Options;

/// The arguments of `basis`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Basis {
    /// How many of the lowest eigenpairs to find [default with --eigenoptions: those behind the options]
    #[arg(short = 'k', long, value_name = "K", required_unless_present = "eigenoptions", allow_negative_numbers = true, value_parser = count)]
    count: Option<usize>,
    /// Which matrix of the state graph
    #[arg(long, ignore_case = true, default_value = "normalized")]
    laplacian: Kind,
    /// Also find N options, two for each eigenvector above 0, that climb it up and down
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count)]
    eigenoptions: Option<usize>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    /// D^−½ (D − W) D^−½
    #[value(alias = "normalised")]
    Normalized,
    /// D − W
    Combinatorial,
    /// Chung's, of a walk that teleports with probability 0.01
    Directed,
}

impl From<Kind> for Laplacian {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Normalized => Self::Normalized,
            Kind::Combinatorial => Self::Combinatorial,
            Kind::Directed => Self::Directed,
        }
    }
}

/// The graph of the moves between a model's named states. A maze's goals are ordinary cells.
pub(crate) fn state_graph(loaded: &Loaded) -> Result<Graph, Failure> {
    let graph = match loaded.maze.as_ref().filter(|maze| !maze.goals().is_empty()) {
        Some(maze) => {
            let open = maze.clone().with_goals([]).map_err(Failure::other)?;
            Graph::of_model(&open.mdp(Dynamics::Slip(0.0)).map_err(Failure::other)?)
        }
        None => Graph::of_model(loaded.model.table()),
    };
    graph.map_err(Failure::input)
}

impl Basis {
    /// Finds the eigenpairs, and prints and writes them.
    ///
    /// # Errors
    /// If the model is refused, the eigensolver fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let loaded = self.model.load()?;
        let folder = self.output.folder(&loaded.files)?;

        let started = Instant::now();
        let graph = state_graph(&loaded)?;
        self.require_memory(&graph)?;
        let options = self.eigenoptions.map(|count| self.options(&loaded, count)).transpose()?;
        let last_option = options.as_ref().and_then(|options| options.found.last());
        let count = self.count.unwrap_or(last_option.map_or(1, |last| last.eigenvector + 1));
        let spectrum = self.solve(&graph, count)?;
        let answer =
            Answer { loaded: &loaded, spectrum, options, seconds: started.elapsed().as_secs_f64() };
        if let Some(repeats) = answer.spectrum.split() {
            let fewer =
                if repeats.start > 0 { format!("-k {} or ", repeats.start) } else { String::new() };
            note(format_args!(
                "warning: {}: -k {} cuts through an eigenvalue that occurs {} times, so its vectors \
                 are an arbitrary part of its eigenspace; use {fewer}-k {}",
                self.model.name(),
                count,
                repeats.len(),
                repeats.end,
            ));
        }

        if let Some(mut folder) = folder {
            answer.write(&mut folder)?;
            note(format_args!("Wrote {}", folder.commit()?.join(", ")));
        }
        if self.output.json {
            return print_json(&answer);
        }
        print(|out| {
            let kind = format!("{:?}", self.laplacian).to_lowercase();
            writeln!(out, "{}: {}, {kind} Laplacian", self.model.name(), loaded.size())?;
            answer.summarise(out)
        })
    }

    fn require_memory(&self, graph: &Graph) -> Result<(), Failure> {
        /// An option holds a purpose, an action, and where it starts and ends.
        const BYTES_PER_OPTION_AND_STATE: f64 = 25.0;
        let needed =
            |count| Eigensolver::new(count).laplacian(self.laplacian.into()).memory_needed(graph);
        let name = self.model.name();
        if let Some(count) = self.count {
            memory::require(needed(count), format!("{name}: -k {count}"), "give a smaller -k")?;
        }
        if let Some(count) = self.eigenoptions.filter(|&count| count <= 2 * graph.vertex_count()) {
            let options = BYTES_PER_OPTION_AND_STATE * count as f64 * graph.vertex_count() as f64;
            let bytes = options + needed(1 + count.div_ceil(2));
            let work = format!("{name}: --eigenoptions {count}");
            memory::require(bytes, work, "give a smaller --eigenoptions")?;
        }
        Ok(())
    }

    fn options<'a>(&self, loaded: &'a Loaded, count: usize) -> Result<Options<'a>, Failure> {
        let (open, mut spinner) = (self.model.maze_without_goals(loaded)?, Spinner::new());
        let progress = |done| spinner.update(|| format!("Solving: {done} of {count} eigenoptions"));
        let found = Eigenoptions::new(count)
            .laplacian(self.laplacian.into())
            .seed(Seed::new(self.model.seed))
            .find_with_progress(open.as_ref().unwrap_or(loaded.model.table()), progress);
        let found = found.map_err(|error| match error {
            SpectralError::OptionCount { .. } | SpectralError::TooLarge { .. } => {
                self.model.refuse(format!("{error}; give a smaller --eigenoptions"))
            }
            _ => Failure::other(format!("{}: {error}", self.model.name())),
        })?;
        Ok(Options { loaded, found })
    }

    fn solve(&self, graph: &Graph, count: usize) -> Result<Spectrum, Failure> {
        let solver = Eigensolver::new(count).laplacian(self.laplacian.into());
        let mut spinner = Spinner::new();
        let solved = solver.seed(Seed::new(self.model.seed)).solve_with_progress(graph, |done| {
            spinner.update(|| format!("Solving: {} of {count} eigenvectors", done.found));
        });
        solved.map_err(|error| match error {
            SpectralError::Count { count, vertices } => self.model.refuse(format!(
                "-k {count} is more than its {}; give at most -k {vertices}",
                counted(vertices, "state")
            )),
            SpectralError::TooLarge { .. } => {
                self.model.refuse(format!("{error}; give a smaller -k"))
            }
            SpectralError::TooConnected { .. } => self.model.refuse(error),
            _ => Failure::other(format!("{}: {error}", self.model.name())),
        })
    }
}
