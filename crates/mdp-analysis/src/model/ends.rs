//! Giving a model the goals and starts that its source names.

use std::fmt;

use mdp_core::{StateId, parallel};
use mdp_domains::maze::{Cell, Maze};
use mdp_formats::{Model, numeric_id};

use super::{Loader, Purpose, footprint};
use crate::Failure;
use crate::text::some;

impl Loader<'_> {
    pub(super) fn apply_to_maze(&self, mut maze: Maze) -> Result<(Model, Maze), Failure> {
        if self.source.count_steps {
            return Err(self.refuse("a maze pays −1 a move already; leave out --count-steps"));
        }
        if !self.source.goals.is_empty() {
            let goals = self.cells("--goal", &self.source.goals)?;
            maze =
                maze.with_goals(goals).map_err(|error| self.refuse(format!("--goal: {error}")))?;
        }
        if !self.source.starts.is_empty() {
            let starts = self.cells("--start", &self.source.starts)?;
            maze = maze
                .with_starts(starts)
                .map_err(|error| self.refuse(format!("--start: {error}")))?;
        }
        if let Some(reward) = self.source.pit_reward {
            if maze.pits().is_empty() {
                self.note("--pit-reward changes nothing, since this maze has no pit (H or 4)")?;
            }
            maze = maze.with_pit_reward(reward).map_err(|error| self.refuse(error))?;
        }
        let dynamics = self.source.dynamics();
        footprint::check_moves(&maze, dynamics, &self.source.model)?;
        let name = |&(row, column): &Cell| fmt::from_fn(move |f| write!(f, "{row},{column}"));
        let (mdp, states) =
            parallel::join(|| maze.mdp(dynamics), || maze.cells().iter().map(name).collect());
        let mdp = mdp.map_err(|error| self.refuse(error))?;
        let actions = maze.directions().iter().map(|direction| direction.name()).collect();
        let mut model = Model::new(mdp, states, actions).map_err(Failure::other)?;
        // A copy in another format would otherwise take every end for a goal.
        if !maze.pits().is_empty() {
            for (name, states) in [("goal", maze.goals()), ("pit", maze.pits())] {
                model = model.with_label(name, states).map_err(Failure::other)?;
            }
        }
        Ok((model, maze))
    }

    fn cells(&self, option: &str, names: &[String]) -> Result<Vec<Cell>, Failure> {
        let index = |text: &str| text.parse().ok().or_else(|| numeric_id(text)?.try_into().ok());
        let cell = |name: &str| {
            let (row, column) = name.trim_matches(['(', ')', ' ']).split_once(',')?;
            index(row.trim()).zip(index(column.trim()))
        };
        let refusal = |name| {
            self.refuse(format!(
                "{option} {name:?} is not a cell; write ROW,COLUMN, from 0,0 at the top left"
            ))
        };
        names.iter().map(|name| cell(name).ok_or_else(|| refusal(name))).collect()
    }

    /// Also returns the goals, ascending and each once.
    pub(super) fn apply_to_table(
        &self,
        mut model: Model,
    ) -> Result<(Model, Vec<StateId>), Failure> {
        if self.source.slip.is_some() {
            return Err(self.refuse("--slip is only for mazes; leave it out"));
        }
        if self.source.pit_reward.is_some() {
            return Err(self.refuse("--pit-reward is only for mazes; leave it out"));
        }
        if self.source.count_steps {
            model = model.counting_steps().map_err(Failure::other)?;
        }
        let mut goals = self.states(&model, "--goal", &self.source.goals)?;
        goals.sort_unstable();
        goals.dedup();
        if !self.source.goals.is_empty() {
            model = model.with_goals(&goals).map_err(Failure::other)?;
            self.note_other_ends(&model, &goals)?;
        }
        if !self.source.starts.is_empty() {
            let starts = self.states(&model, "--start", &self.source.starts)?;
            model = model.with_starts(&starts).map_err(Failure::other)?;
        }
        Ok((model, goals))
    }

    /// A table has no moves out of its old goals, so `--goal` cannot turn them into ordinary states.
    fn note_other_ends(&self, model: &Model, goals: &[StateId]) -> Result<(), Failure> {
        let mut others = model.end_states();
        others.retain(|state| goals.binary_search(state).is_err());
        // Where a probability is asked for, other ends are what one expects.
        if !others.is_empty() && !matches!(self.purpose, Purpose::Probabilities | Purpose::Changing)
        {
            self.note(format_args!(
                "--goal adds to this model's own ends, so runs still end at {}",
                some(others.iter().map(|state| &model.state_names()[state.index()]))
            ))?;
        }
        Ok(())
    }

    /// The states that bear each label, or else each name.
    fn states(
        &self,
        model: &Model,
        option: &str,
        names: &[String],
    ) -> Result<Vec<StateId>, Failure> {
        let mut states = Vec::new();
        for name in names {
            if let Some(label) = model.labels().iter().find(|label| label.name == *name) {
                if label.states.is_empty() {
                    self.note(format_args!("no state has the label {name:?}"))?;
                }
                states.extend(&label.states);
            } else {
                let unknown = || {
                    self.refuse(format!(
                        "{option} {name:?} is not in the model; {}",
                        choices(model)
                    ))
                };
                states.push(model.state(name).ok_or_else(unknown)?);
            }
        }
        Ok(states)
    }
}

/// The first few states in which a run can end, if there are any.
pub(crate) fn ends(model: &Model) -> Option<String> {
    let ends = model.end_states();
    (!ends.is_empty()).then(|| some(ends.iter().map(|state| &model.state_names()[state.index()])))
}

/// What `--goal` and `--start` could name.
pub(crate) fn choices(model: &Model) -> String {
    match model.labels() {
        [] => format!("its states are {}", some(model.state_names().iter())),
        labels => {
            format!("its labels are {}", some(labels.iter().map(|label| label.name.as_str())))
        }
    }
}
