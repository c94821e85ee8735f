//! Discovered options as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_core::StateId;
use mdp_core::hierarchy::OptionSet;
use mdp_formats::option_table;
use mdp_report::{Field, Marker, Table};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::Discovery;
use crate::describe::describe;
use crate::json::StreamedMap;
use crate::pictures::{Canvas, Layer, MOST_LISTED};
use crate::text::{counted, printable};
use crate::{Answer, Failure, Folder, Loaded};

const OPTIONS_SHOWN: usize = 24;
const SUBGOALS_SHOWN: usize = 4;
/// More marks would hide the fragments, whose outlines show the ends anyway.
const MOST_ENDS_MARKED: usize = 400;
const MAPS_IN_A_ROW: usize = 3;

/// The options that were discovered in a model.
#[derive(Debug)]
pub struct OptionsAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) from: Discovery,
    /// The options, over the states of [`mdp_formats::Model::mdp`].
    pub options: OptionSet,
    /// For each option, the named states that it heads for.
    pub subgoals: Vec<Vec<StateId>>,
    pub(super) regions: Option<Regions>,
    /// The time that finding them took.
    pub seconds: f64,
}

/// The fragments that the options leave.
#[derive(Debug)]
pub(super) struct Regions {
    labels: Vec<usize>,
    count: usize,
    /// The descriptions of the first [`MOST_LISTED`].
    descriptions: Vec<Option<String>>,
}

impl Regions {
    pub(super) fn new(loaded: &Loaded, labels: Vec<usize>, count: usize) -> Self {
        let descriptions =
            describe(loaded, |state| labels[state.index()], 0..count.min(MOST_LISTED));
        Self { labels, count, descriptions }
    }
}

#[derive(serde::Serialize)]
struct Row<'a, Actions> {
    option: &'a str,
    states: usize,
    subgoals: Vec<&'a str>,
    actions: Actions,
}

impl Serialize for OptionsAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let row = |option: usize| Row {
            option: self.options.name(option),
            states: self.options.policy(option).len(),
            subgoals: self.named_subgoals(option).collect(),
            actions: StreamedMap(move || self.named_policy(option)),
        };
        let mut object = json.serialize_struct("Answer", 4)?;
        object.serialize_field("from", &self.from)?;
        object.serialize_field("fragments", &self.regions.as_ref().map(|regions| regions.count))?;
        object.serialize_field("options", &Vec::from_iter((0..self.options.len()).map(row)))?;
        object.serialize_field("solve_seconds", &self.seconds)?;
        object.end()
    }
}

impl Answer for OptionsAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.loaded.heading())?;
        let between =
            self.regions.as_ref().map(|it| format!(" between {}", counted(it.count, "fragment")));
        let count = counted(self.options.len(), "option");
        writeln!(out, "Found {count}{} in {:.3} s", between.unwrap_or_default(), self.seconds)?;
        let descriptions = self.regions.as_ref().map_or(&[][..], |regions| &regions.descriptions);
        if descriptions.iter().any(Option::is_some) {
            writeln!(out, "\nfragment")?;
            for (fragment, words) in descriptions.iter().enumerate() {
                writeln!(
                    out,
                    "{fragment:8}  {}",
                    words.as_deref().unwrap_or("(no short description)")
                )?;
            }
        }

        let shown = self.options.len().min(OPTIONS_SHOWN);
        let names = Vec::from_iter((0..shown).map(|option| printable(self.options.name(option))));
        let width = names.iter().map(|name| name.chars().count()).fold("option".len(), usize::max);
        writeln!(out, "\n{:width$}   states  heads for", "option")?;
        for (option, name) in names.iter().enumerate() {
            let mut goals =
                Vec::from_iter(self.named_subgoals(option).take(SUBGOALS_SHOWN).map(printable));
            match self.subgoals[option].len() {
                0 => goals.push("the end of the run".to_owned()),
                count if count > SUBGOALS_SHOWN => goals.push("…".to_owned()),
                _ => {}
            }
            writeln!(
                out,
                "{name:width$}  {:7}  {}",
                self.options.policy(option).len(),
                goals.join("  ")
            )?;
        }
        if self.options.len() > shown {
            writeln!(out, "… and {} more", self.options.len() - shown)?;
        }
        writeln!(out, "\n--out DIR writes options.csv, for plan --options")
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        folder.may_hold(&["options.svg", "subgoals.svg"]);
        let rows = (0..self.options.len()).flat_map(|option| {
            let name = self.options.name(option);
            self.named_policy(option)
                .map(move |(state, action)| [name, state, action].map(Field::from))
        });
        folder.write("options.csv", |out| Table::stream_csv(out, &option_table::COLUMNS, rows))?;

        let Some(canvas) = Canvas::of(self.loaded, folder)? else { return Ok(()) };
        let overview = match &self.regions {
            Some(Regions { labels, descriptions, count }) => Layer::groups(
                "The fragments that the options leave",
                "fragment",
                labels.iter().copied(),
                if *count <= MOST_LISTED { descriptions } else { &[] },
            ),
            None => Layer::bare("Where the options end"),
        };
        let ends = self.subgoals.iter().flatten().copied();
        let is_crowded = self.regions.is_some() && ends.clone().count() > MOST_ENDS_MARKED;
        let overview = if is_crowded { overview } else { overview.marked(Marker::End, ends) };
        canvas.write(folder, "subgoals.svg", [overview], 1)?;
        let layer = |option| {
            let layer = Layer::option(printable(self.options.name(option)), &self.options, option);
            layer.marked(Marker::End, self.subgoals[option].iter().copied())
        };
        canvas.write(
            folder,
            "options.svg",
            (0..self.options.len().min(OPTIONS_SHOWN)).map(layer),
            MAPS_IN_A_ROW,
        )
    }
}

impl OptionsAnswer<'_> {
    fn named_policy(&self, option: usize) -> impl Iterator<Item = (&str, &str)> {
        let steps = self.options.policy(option).iter();
        steps.map(|&(state, action)| {
            (self.loaded.state_name(state), self.loaded.action_name(action))
        })
    }

    fn named_subgoals(&self, option: usize) -> impl Iterator<Item = &str> {
        self.subgoals[option].iter().map(|&state| self.loaded.state_name(state))
    }
}
