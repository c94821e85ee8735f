//! Eigenoptions as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_core::hierarchy::Aim;
use mdp_core::{ActionId, StateId};
use mdp_experiments::{maze_grid, policy_arrows};
use mdp_report::{ColourScale, Field, Map, Marker, Table};
use serde::ser::{Serialize, Serializer};
use serde_json::json;
use spectral_bases::Eigenoption;

use crate::Failure;
use crate::Folder;
use crate::Loaded;
use crate::text::counted;

const SHOWN: usize = 24;

#[derive(Debug)]
pub(super) struct Options<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) found: Vec<Eigenoption>,
}

fn action(found: &Eigenoption, state: StateId) -> Option<ActionId> {
    let Aim::Policy(actions) = found.option.aim() else { return None };
    actions[state.index()]
}

fn title(found: &Eigenoption) -> String {
    format!("{} vector {}", if found.is_negated { "down" } else { "up" }, found.eigenvector)
}

impl Serialize for Options<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.found.iter().map(|found| {
            let sign = if found.is_negated { -1 } else { 1 };
            let actions = Vec::from_iter(self.actions(found));
            json!({"vector": found.eigenvector, "sign": sign, "actions": actions})
        }))
    }
}

impl Options<'_> {
    /// The name of the action in each state, or `None` where the option ends.
    fn actions(&self, found: &Eigenoption) -> impl Iterator<Item = Option<&str>> {
        let model = &self.loaded.model;
        model
            .table()
            .states()
            .map(|state| Some(&model.action_names()[action(found, state)?.index()]))
    }

    pub(super) fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\noption  goes")?;
        for (index, found) in self.found.iter().enumerate().take(SHOWN) {
            let ends = counted(self.actions(found).filter(Option::is_none).count(), "state");
            writeln!(out, "{index:6}  {}, and ends in {ends}", title(found))?;
        }
        Ok(())
    }

    pub(super) fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        let rows = self.found.iter().enumerate().flat_map(|(index, found)| {
            let states = self.loaded.model.state_names().iter().zip(self.actions(found));
            states.map(move |(state, action)| [Field::from(index), state.into(), action.into()])
        });
        let header = ["option", "state", "action"];
        folder.write("eigenoptions.csv", |out| Table::stream_csv(out, &header, rows))?;

        let Some(maze) = &self.loaded.maze else { return Ok(()) };
        let grid = maze_grid(maze);
        let map = |(index, found): (usize, &Eigenoption)| {
            let scale = ColourScale { label: "what the option climbs".into(), range: [-1.0, 1.0] };
            let ends = maze.cells().iter().zip(self.actions(found)).filter(|end| end.1.is_none());
            Map::new(format!("{index}: {}", title(found)), &grid)
                .values(found.purpose.clone(), scale)
                .arrows(policy_arrows(maze, |state| action(found, state)))
                .marked(Marker::Goal, ends.map(|(&cell, _)| cell))
        };
        let maps = Vec::from_iter(self.found.iter().enumerate().take(SHOWN).map(map));
        let svg = Map::draw_all(&maps, maps.len().min(2)).map_err(Failure::other)?;
        folder.write("eigenoptions.svg", |out| out.write_all(svg.as_bytes()))
    }
}
