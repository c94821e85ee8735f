//! Eigenoptions as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_formats::option_table;
use mdp_report::{ColourScale, Field, Marker, Table};
use serde::ser::{Serialize, Serializer};
use serde_json::json;
use spectral_bases::Eigenoption;

use crate::pictures::{Canvas, Layer};
use crate::text::counted;
use crate::{Failure, Folder, Loaded};

const SHOWN: usize = 24;
/// The two options of an eigenvector stand side by side.
const MAPS_IN_A_ROW: usize = 2;

#[derive(Debug)]
pub(super) struct Options<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) found: Vec<Eigenoption>,
}

pub(crate) fn eigenoption_name(found: &Eigenoption) -> String {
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
        let states = self.loaded.model.table().states();
        states.map(|state| Some(self.loaded.action_name(found.action(state)?)))
    }

    pub(super) fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "\noption  goes")?;
        for (index, found) in self.found.iter().enumerate().take(SHOWN) {
            let ends = counted(self.actions(found).filter(Option::is_none).count(), "state");
            writeln!(out, "{index:6}  {}, and ends in {ends}", eigenoption_name(found))?;
        }
        Ok(())
    }

    pub(super) fn write(
        &self,
        folder: &mut Folder<'_>,
        canvas: Option<&Canvas<'_>>,
    ) -> Result<(), Failure> {
        let rows = self.found.iter().enumerate().flat_map(|(index, found)| {
            let states = self.loaded.model.state_names().iter().zip(self.actions(found));
            states.map(move |(state, action)| [Field::from(index), state.into(), action.into()])
        });
        folder.write("eigenoptions.csv", |out| {
            Table::stream_csv(out, &option_table::COLUMNS, rows)
        })?;

        let Some(canvas) = canvas else { return Ok(()) };
        let layer = |(index, found): (usize, &Eigenoption)| {
            let scale = ColourScale { label: "what the option climbs".into(), range: [-1.0, 1.0] };
            let states = self.loaded.model.table().states();
            Layer::values(
                format!("{index}: {}", eigenoption_name(found)),
                found.purpose.clone(),
                scale,
            )
            .acting(states.clone().map(|state| found.action(state)).collect())
            .marked(Marker::End, states.filter(|&state| found.action(state).is_none()))
        };
        let layers = self.found.iter().enumerate().take(SHOWN).map(layer);
        canvas.write(folder, "eigenoptions.svg", layers, MAPS_IN_A_ROW)
    }
}
