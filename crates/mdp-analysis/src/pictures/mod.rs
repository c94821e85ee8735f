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
pub(crate) use view::View;

use crate::{Failure, Folder, Loaded};

/// How one model's states are laid out.
pub(crate) struct Canvas<'a> {
    loaded: &'a Loaded,
    layout: Layout<'a>,
}

enum Layout<'a> {
    Maps(Atlas),
    Lines(Lines<'a>),
}

impl<'a> Canvas<'a> {
    /// The layout that the model's source asks for, or else the one that suits the model. If there is
    /// none, a note in the `folder` says how to get one.
    pub(crate) fn of(loaded: &'a Loaded, folder: &mut Folder<'_>) -> Result<Option<Self>, Failure> {
        let layout = if let Some(maze) = loaded.maze.as_ref().filter(|_| !loaded.has_chosen_view())
        {
            Layout::Maps(Atlas::of_maze(maze))
        } else if let Some(view) = View::of(loaded)? {
            match Lines::of(&view) {
                Some(lines) => Layout::Lines(lines),
                None => Layout::Maps(plane::atlas(loaded.model.table(), &view)),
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
        let layers = &mut layers.into_iter();
        let drawn = match &self.layout {
            Layout::Maps(atlas) => atlas.draw(self.loaded, layers, in_a_row),
            Layout::Lines(lines) => lines.draw(&self.loaded.model, layers),
        };
        let Some(svg) = drawn.map_err(Failure::other)? else { return Ok(()) };
        if layers.next().is_some() {
            folder.note(format!("{name} has room for only its first pictures; --facet VARIABLE=VALUE makes each smaller"));
        }
        folder.write(name, |out| out.write_all(svg.as_bytes()))
    }
}
