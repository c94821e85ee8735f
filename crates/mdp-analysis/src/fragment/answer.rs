//! Fragments as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_core::{StateId, ValueSet};
use mdp_report::{ColourScale, Field, Marker, significant};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use value_mixtures::Fragments;

use crate::describe::{MOST_DESCRIBED, describe, members_in_brief};
use crate::json::Streamed;
use crate::pictures::{Canvas, Layer, MOST_LISTED};
use crate::tables::write_by_state;
use crate::text::counted;
use crate::{Answer, Failure, Folder, Loaded};

/// Every fragment that `auto` can find is listed and drawn.
const FRAGMENTS_SHOWN: usize = super::MOST_CHOSEN;
/// The summary gives this many description lengths on each side of the chosen one.
const LENGTHS_BESIDE: usize = 3;
const MAPS_IN_A_ROW: usize = 4;
pub(super) const LEVELS_OF_CHILDREN: usize = 8;
/// The files that not every run writes. Those of the levels of children come first.
const OPTIONAL_FILES: [&str; LEVELS_OF_CHILDREN + 3] = [
    "children.csv",
    "children2.csv",
    "children3.csv",
    "children4.csv",
    "children5.csv",
    "children6.csv",
    "children7.csv",
    "children8.csv",
    "steps.csv",
    "fragments.svg",
    "memberships.svg",
];

/// The regions of a model whose values rise and fall together.
#[derive(Debug)]
pub struct FragmentAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    /// The training goals. Empty if the values are the user's.
    pub goals: Vec<StateId>,
    /// The value functions that were fitted.
    pub values: ValueSet,
    /// The fragments.
    pub top: Fragments,
    /// Their children, if any were asked for.
    pub children: Option<Fragments>,
    /// The levels below those, from the top down.
    pub deeper: Vec<Fragments>,
    /// The description length of each number of fragments, if the number was chosen.
    pub lengths: Vec<(usize, f64)>,
    /// The other numbers that were almost chosen.
    pub near_ties: Vec<usize>,
}

/// The membership of `state` in each fragment of a `level`.
fn memberships(level: &Fragments, state: usize) -> Vec<f64> {
    let mut row = vec![0.0; level.count()];
    level.features().row(StateId(state as u32)).add_to(&mut row, 1.0);
    row
}

/// The memberships of every state, made one row at a time.
fn rows(level: &Fragments) -> impl Serialize {
    let states = level.features().state_count();
    Streamed(move || (0..states).map(move |state| memberships(level, state)))
}

impl Serialize for FragmentAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let mut object = json.serialize_struct("Answer", 11)?;
        object
            .serialize_field("states", &Vec::from_iter(self.loaded.model.state_names().iter()))?;
        object.serialize_field("membership", &rows(&self.top))?;
        object.serialize_field("log_likelihood", &self.top.log_likelihood())?;
        object.serialize_field("fragments", &self.top.count())?;
        object.serialize_field("variance", &self.top.variance())?;
        object.serialize_field("goals", &Vec::from_iter(self.goal_names()))?;
        object.serialize_field("child_membership", &self.children.as_ref().map(rows))?;
        object
            .serialize_field("deeper_memberships", &Vec::from_iter(self.deeper.iter().map(rows)))?;
        object.serialize_field("description_lengths", &self.lengths)?;
        object.serialize_field("near_ties", &self.near_ties)?;
        let descriptions =
            (self.top.count() <= MOST_DESCRIBED).then(|| self.describe(MOST_DESCRIBED));
        object.serialize_field("descriptions", &descriptions)?;
        object.end()
    }
}

impl Answer for FragmentAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.loaded.heading())?;
        let tasks = if self.goals.is_empty() { "value function" } else { "goal" };
        writeln!(
            out,
            "{} from {}; log-likelihood {} a value",
            counted(self.top.count(), "fragment"),
            counted(self.values.task_count(), tasks),
            significant(self.top.log_likelihood(), 4)
        )?;
        if !self.lengths.is_empty() {
            let chosen = self.lengths.partition_point(|entry| entry.0 < self.top.count());
            let near = self.lengths.iter().skip(chosen.saturating_sub(LENGTHS_BESIDE));
            let lengths = near
                .take(2 * LENGTHS_BESIDE + 1)
                .map(|(count, length)| format!("{count}: {length:.2}"));
            writeln!(
                out,
                "Description lengths, in nats a state:  {}",
                Vec::from_iter(lengths).join("  ")
            )?;
        }
        for (depth, counts) in self.counts().windows(2).enumerate() {
            let whose = if depth == 0 { "Each" } else { "Each of those" };
            writeln!(out, "{whose} has {} children", counts[1] / counts[0])?;
        }
        writeln!(out, "\nfragment   states")?;
        let labels = self.top.labels();
        let names = self.loaded.model.state_names();
        for (fragment, (size, words)) in
            self.sizes().into_iter().zip(self.describe(FRAGMENTS_SHOWN)).enumerate()
        {
            let members = names.iter().zip(&labels).filter(|it| *it.1 == fragment).map(|it| it.0);
            writeln!(
                out,
                "{fragment:8}  {size:7}  {}",
                words.unwrap_or_else(|| members_in_brief(members))
            )?;
        }
        writeln!(out, "\n--json or --out DIR gives every membership")
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        folder.may_hold(&OPTIONAL_FILES);
        self.write_level(folder, "memberships.csv", &self.top, &|at| at.to_string())?;
        let counts = self.counts();
        for ((depth, level), file) in (1..).zip(self.lower_levels()).zip(OPTIONAL_FILES) {
            self.write_level(folder, file, level, &|at| path(&counts[..=depth], at))?;
        }
        if !self.goals.is_empty() {
            let goals = self.goal_names().map(|name| format!("steps to {name}"));
            let header = Vec::from_iter(["state".to_owned()].into_iter().chain(goals));
            let row = |state: usize, name: &str| {
                let steps = self.values.tasks().map(|task| Field::from(task[state]));
                [Vec::from_iter([name.into()].into_iter().chain(steps))]
            };
            folder.write("steps.csv", |out| {
                write_by_state(out, &header, self.loaded.model.state_names(), row)
            })?;
        }
        self.draw(folder)
    }
}

/// The name of a `fragment` of the last level, such as `2_0_1`: its ancestors' places among their
/// siblings, and then its own. `counts` has the number of fragments on each level.
fn path(counts: &[usize], fragment: usize) -> String {
    match *counts {
        [.., parents, own] => {
            let siblings = own / parents;
            format!(
                "{}_{}",
                path(&counts[..counts.len() - 1], fragment / siblings),
                fragment % siblings
            )
        }
        _ => fragment.to_string(),
    }
}

impl FragmentAnswer<'_> {
    fn lower_levels(&self) -> impl Iterator<Item = &Fragments> {
        self.children.iter().chain(&self.deeper)
    }

    /// The number of fragments on each level.
    fn counts(&self) -> Vec<usize> {
        [&self.top].into_iter().chain(self.lower_levels()).map(Fragments::count).collect()
    }

    fn goal_names(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().map(|&goal| self.loaded.state_name(goal))
    }

    /// The number of states that prefer each fragment.
    pub(super) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.top.count()];
        for label in self.top.labels() {
            sizes[label] += 1;
        }
        sizes
    }

    fn write_level(
        &self,
        folder: &mut Folder<'_>,
        file: &str,
        level: &Fragments,
        name: &(dyn Fn(usize) -> String + Sync),
    ) -> Result<(), Failure> {
        let columns = (0..level.count()).map(|at| format!("fragment_{}", name(at)));
        let header =
            Vec::from_iter(["state", "fragment"].map(str::to_owned).into_iter().chain(columns));
        let labels = level.labels();
        let row = |at: usize, state: &str| {
            let shares = memberships(level, at).into_iter().map(Field::from);
            [Vec::from_iter([state.into(), name(labels[at]).into()].into_iter().chain(shares))]
        };
        folder.write(file, |out| write_by_state(out, &header, self.loaded.model.state_names(), row))
    }

    fn draw(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        let Some(canvas) = Canvas::of(self.loaded, folder)? else { return Ok(()) };
        let descriptions =
            self.describe(if self.top.count() <= MOST_LISTED { MOST_LISTED } else { 0 });
        let mut overview = vec![Layer::groups(
            "Most probable fragment",
            "fragment",
            self.top.labels(),
            &descriptions,
        )];
        for (number, level) in (2..).zip(self.lower_levels()) {
            let suffix = if number == 2 { String::new() } else { format!(" on level {number}") };
            overview.push(Layer::groups(
                format!("Most probable child{suffix}"),
                "child",
                level.labels(),
                &[],
            ));
        }
        if !self.goals.is_empty() && self.loaded.maze.is_some() {
            overview.push(
                Layer::bare("Training goals").marked(Marker::Goal, self.goals.iter().copied()),
            );
        }
        canvas.write(folder, "fragments.svg", overview, MAPS_IN_A_ROW)?;
        let membership = |fragment| {
            let scale = ColourScale { label: "membership".into(), range: [0.0, 1.0] };
            Layer::values(format!("Fragment {fragment}"), self.top.membership(fragment), scale)
        };
        let shown = 0..self.top.count().min(FRAGMENTS_SHOWN);
        canvas.write(folder, "memberships.svg", shown.map(membership), MAPS_IN_A_ROW)
    }

    /// Descriptions of at most the first `most` fragments.
    fn describe(&self, most: usize) -> Vec<Option<String>> {
        let labels = self.top.labels();
        describe(self.loaded, |state| labels[state.index()], 0..self.top.count().min(most))
    }
}
