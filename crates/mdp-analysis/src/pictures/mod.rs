//! Pictures of anything that is known of each state, for any model.

mod atlas;
mod graph;
mod layer;
mod lines;
mod plane;
mod view;

use atlas::Atlas;
pub(crate) use layer::{Layer, MOST_LISTED};
use lines::Lines;
use mdp_core::StateId;
use mdp_report::Marker;
pub(crate) use view::View;

use crate::model::only_idles;
use crate::{Failure, Folder, Loaded};

/// The most cells in a map of one row, which are then about 6 pixels wide.
const LONGEST_STRIP: usize = 150;
/// More starts or ends than this would hide the picture, unless the user drew them in a maze.
const MOST_MARKS: usize = 40;

/// How one model's states are laid out.
pub(crate) struct Canvas<'a> {
    loaded: &'a Loaded,
    layout: Layout<'a>,
}

enum Layout<'a> {
    Maps(Atlas),
    /// Charts for numbers, and maps of one row for categories unless their cells would be too small.
    Lines(Lines<'a>, Option<Atlas>),
}

impl<'a> Canvas<'a> {
    /// The layout that the model's source asks for, or else the one that suits the model. If there is
    /// none, a note in the `folder` says how to get one.
    pub(crate) fn of(loaded: &'a Loaded, folder: &mut Folder<'_>) -> Result<Option<Self>, Failure> {
        let layout = if let Some(maze) = loaded.maze.as_ref().filter(|_| !loaded.has_chosen_view())
        {
            Layout::Maps(Atlas::of_maze(maze))
        } else if let Some(view) = View::of(loaded)? {
            let atlas = || plane::atlas(loaded.model.table(), &view);
            match Lines::of(&view) {
                Some(lines) => {
                    Layout::Lines(lines, (view.across.values().len() <= LONGEST_STRIP).then(atlas))
                }
                None => Layout::Maps(atlas()),
            }
        } else if loaded.model.state_names().len() <= graph::MOST_STATES {
            Layout::Maps(graph::atlas(loaded)?)
        } else {
            folder.note(format!(
                "a model of over {} states is drawn only if it has --variables",
                graph::MOST_STATES
            ));
            return Ok(None);
        };
        Ok(Some(Self { loaded, layout }))
    }

    /// Draws the `layers` into the file called `name`, and as many as `in_a_row` side by side if each
    /// has one panel. Layers are taken only while there is room.
    pub(crate) fn write(
        &self,
        folder: &mut Folder<'_>,
        name: &str,
        layers: impl IntoIterator<Item = Layer>,
        in_a_row: usize,
    ) -> Result<(), Failure> {
        let model = &self.loaded.model;
        let layers =
            &mut layers.into_iter().map(|layer| layer.without_idling(model.table())).peekable();
        let shows_numbers =
            layers.peek().is_some_and(|layer| layer.shows_numbers(model.action_names()));
        let drawn = match &self.layout {
            Layout::Lines(_, Some(atlas)) if !shows_numbers => {
                atlas.draw(self.loaded, layers, in_a_row)
            }
            Layout::Lines(lines, _) => lines.draw(model, layers),
            Layout::Maps(atlas) => atlas.draw(self.loaded, layers, in_a_row),
        };
        let Some(svg) = drawn.map_err(Failure::other)? else { return Ok(()) };
        if layers.next().is_some() {
            folder.note(format!("{name} has room for only its first pictures; --facet VARIABLE=VALUE makes each smaller"));
        }
        folder.write_text(name, &svg)
    }

    /// Draws one `layer` into the file called `name`, with the model's starts and ends marked.
    pub(crate) fn write_one(
        &self,
        folder: &mut Folder<'_>,
        name: &str,
        mut layer: Layer,
    ) -> Result<(), Failure> {
        layer.marks.extend(task_marks(self.loaded));
        self.write(folder, name, [layer], 1)
    }
}

/// Where the model's runs start and end.
fn task_marks(loaded: &Loaded) -> Vec<(StateId, Marker)> {
    let table = loaded.model.table();
    let starts = Vec::from_iter(table.starts().iter().map(|start| start.0));
    let mut marks: Vec<(StateId, Marker)> = Vec::new();
    let mut mark = |states: &[StateId], marker: Marker| {
        marks.extend(states.iter().map(|&state| (state, marker)));
    };
    if let Some(maze) = &loaded.maze {
        mark(&starts, Marker::Start);
        mark(maze.goals(), Marker::Goal);
        mark(maze.pits(), Marker::Pit);
    } else {
        let ends = Vec::from_iter(table.states().filter(|&state| only_idles(table, state)));
        for (states, marker) in [(starts, Marker::Start), (ends, Marker::End)] {
            if states.len() <= MOST_MARKS {
                mark(&states, marker);
            }
        }
    }
    marks
}
