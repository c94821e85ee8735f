//! The variables of a model's states: its own, or those that its source names.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mdp_core::observe::Observer;
use mdp_domains::maze::Maze;
use mdp_domains::taxi::Taxi;
use mdp_formats::variables::{self, Variable, Variables};
use mdp_formats::{Names, ReadError};

use super::{Loaded, footprint, pass_on, read_file};
use crate::Failure;
use crate::pictures::View;

/// Where the variables of a model's states come from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VariableSource {
    /// What to call the parts of names such as `3_1_0` or `(3, 1, 0)`. They replace a model's own variables.
    Names(Vec<String>),
    /// A table with a row for each state. Its variables add to a model's own, and replace those of the same name.
    File(PathBuf),
}

impl From<&str> for VariableSource {
    /// A file if the text names one or looks like a path, and else names between commas.
    fn from(text: &str) -> Self {
        let path = Path::new(text);
        let extension = path.extension().unwrap_or_default();
        let is_table = ["csv", "tsv", "txt", "sta", "xlsx"]
            .iter()
            .any(|it| extension.eq_ignore_ascii_case(it));
        if is_table || path.is_file() || text.contains(std::path::is_separator) {
            return Self::File(path.to_owned());
        }
        Self::Names(text.split(',').map(|name| name.trim().to_owned()).collect())
    }
}

impl Loaded {
    /// The variables of the named states, if the model has any. A maze has `row` and `column`.
    pub fn variables(&self) -> Option<&Variables> {
        self.variables.get_or_init(|| of_maze(self.maze.as_ref()?).ok()).as_ref()
    }

    /// Replaces the variables.
    ///
    /// # Errors
    /// If they are of another number of states.
    pub fn with_variables(self, variables: Variables) -> Result<Self, Failure> {
        let (found, expected) = (variables.state_count(), self.model.state_names().len());
        if found != expected {
            return Err(self.refuse(format!(
                "the variables are of {found} states, but the model has {expected}"
            )));
        }
        Ok(Self { variables: OnceLock::from(Some(variables)), ..self })
    }

    /// Whether the source chose the variables of its pictures.
    pub fn has_chosen_view(&self) -> bool {
        !(self.source.plot.is_empty() && self.source.facets.is_empty())
    }

    /// Reads the variables that the source names, and checks its choice for pictures before any long work.
    pub(super) fn with_named_variables(mut self, observer: &dyn Observer) -> Result<Self, Failure> {
        match self.source.variables.clone() {
            None => {}
            Some(VariableSource::Names(names)) => {
                let named = variables::from_names(&self.model, &names);
                let (variables, notes) =
                    named.map_err(|error| self.refuse(format_args!("--variables: {error}")))?;
                pass_on(&self.source.model, &notes, observer)?;
                self = self.with_variables(variables)?;
            }
            Some(VariableSource::File(path)) => {
                footprint::check_value_table(&path)?;
                let (read, notes) =
                    read_file(&path, &mut self.files, |file| variables::read(file, &self.model))?;
                pass_on(&path, &notes, observer)?;
                let own = self.variables().map_or(&[][..], Variables::all).iter();
                let all = own.filter(|it| read.find(it.name()).is_none()).chain(read.all());
                let all = Variables::new(all.cloned().collect()).map_err(Failure::other)?;
                self = self.with_variables(all)?;
            }
        }
        if self.has_chosen_view() {
            View::of(&self)?;
        }
        Ok(self)
    }
}

/// The `row` and `column` of each of the `cells` of a maze.
fn rows_and_columns(
    maze: &Maze,
    cells: impl Iterator<Item = (usize, usize)> + Clone,
) -> Vec<Variable> {
    vec![
        Variable::new("row", (0..maze.rows()).collect(), cells.clone().map(|cell| cell.0)),
        Variable::new("column", (0..maze.columns()).collect(), cells.map(|cell| cell.1)),
    ]
}

fn of_maze(maze: &Maze) -> Result<Variables, ReadError> {
    Variables::new(rows_and_columns(maze, maze.cells().iter().copied()))
}

/// Those of a taxi with four landmarks.
pub(super) fn of_taxi(taxi: &Taxi) -> Result<Variables, ReadError> {
    const PLACES: [&str; 5] = ["R", "G", "Y", "B", "aboard"];
    let states = Vec::from_iter(taxi.states());
    let aboard = taxi.landmarks().len();
    let cells = states.iter().map(|state| taxi.map().cells()[state.taxi.index()]);
    let mut all = rows_and_columns(taxi.map(), cells);
    let passengers = states.iter().map(|state| state.passenger.unwrap_or(aboard));
    all.push(Variable::new("passenger", Names::from_iter(PLACES), passengers));
    let destinations = states.iter().map(|state| state.destination);
    all.push(Variable::new("destination", PLACES.iter().take(aboard).collect(), destinations));
    Variables::new(all)
}
