//! States as the cells of maps: a maze, a plane of two variables, or the nodes of a graph.

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::{ActionId, CompressedRows, FiniteMdp, StateId};
use mdp_domains::maze::{Cell, Maze};
use mdp_experiments::maze_grid;
use mdp_report::{Categories, FigureError, Grid, Map, Network, Ticks};

use super::layer::{Layer, Paint, commonest, mean};
use crate::Loaded;

/// A file takes no further layer once it has this many panels.
const MOST_PANELS: usize = 240;
/// The panels of a layer stand in rows of about this many cells, and of at most this many panels.
const CELLS_IN_A_ROW: usize = 70;
const MOST_IN_A_ROW: usize = 5;

pub(super) struct Atlas {
    pub(super) panels: Vec<Panel>,
    pub(super) ground: Ground,
    /// For each action, the way in which it moves on the map, as (down, right), if it has one.
    pub(super) offsets: Vec<Option<(isize, isize)>>,
    /// What follows each layer's title.
    pub(super) remark: String,
}

pub(super) enum Ground {
    Maze,
    Plane([Ticks; 2]),
    Graph(Network),
}

pub(super) struct Panel {
    pub(super) title: String,
    pub(super) grid: Grid,
    /// The states of each open cell.
    pub(super) members: CompressedRows<StateId>,
}

impl Panel {
    /// A panel whose open cells are the states, in order.
    pub(super) fn of_states(grid: Grid) -> Self {
        let mut members = CompressedRows::with_capacity(grid.cells.len(), grid.cells.len());
        for state in 0..grid.cells.len() as u32 {
            members.push_row([StateId(state)]);
        }
        Self { title: String::new(), grid, members }
    }

    fn cells(&self) -> impl Iterator<Item = (Cell, &[StateId])> {
        self.grid.cells.iter().copied().zip(self.members.iter())
    }

    fn shows(&self, layer: &Layer) -> bool {
        self.members.entries().iter().any(|&state| layer.covers(state))
    }
}

impl Atlas {
    pub(super) fn of_maze(maze: &Maze) -> Self {
        Self {
            panels: vec![Panel::of_states(maze_grid(maze))],
            ground: Ground::Maze,
            offsets: maze.directions().iter().map(|direction| Some(direction.offset())).collect(),
            remark: String::new(),
        }
    }

    /// The SVG of as many `layers` as there is room for, unless none shows anything.
    pub(super) fn draw(
        &self,
        loaded: &Loaded,
        layers: &mut dyn Iterator<Item = Layer>,
        in_a_row: usize,
    ) -> Result<Option<String>, FigureError> {
        let mut taken = Vec::new();
        let mut panel_count = 0;
        while panel_count < MOST_PANELS
            && let Some(mut layer) = layers.next()
        {
            layer.marks.sort_unstable();
            panel_count += self.panels_of(&layer).count();
            taken.push(layer);
        }
        if !matches!(self.ground, Ground::Maze) {
            Layer::paint_actions(&mut taken, loaded.model.action_names());
        }
        let categories = self.categories(&taken);

        let is_headed = taken.iter().any(|layer| self.panels_of(layer).count() > 1);
        let mut maps = Vec::new();
        for (layer, categories) in taken.iter().zip(&categories) {
            let title = format!("{}{}", layer.title, self.remark);
            for (index, panel) in self.panels_of(layer).enumerate() {
                let own_title = if is_headed {
                    panel.title.clone()
                } else {
                    format!("{title}\n{}", panel.title)
                };
                let map = Map::new(own_title, &panel.grid);
                let map = self.filled(map, panel, layer, categories.as_ref(), loaded.model.table());
                maps.push(if is_headed && index == 0 { map.headed(&title) } else { map });
            }
        }
        if maps.is_empty() {
            return Ok(None);
        }
        let columns = match self.ground {
            Ground::Graph(_) => in_a_row.min(2),
            _ if self.is_long_strip() => 1,
            _ if is_headed => self.panels_in_a_row(),
            _ => in_a_row,
        };
        Map::draw_all(&maps, columns.min(maps.len())).map(Some)
    }

    /// Of several panels, those in which the layer has something to show.
    fn panels_of(&self, layer: &Layer) -> impl Iterator<Item = &Panel> {
        self.panels.iter().filter(move |panel| self.panels.len() == 1 || panel.shows(layer))
    }

    /// Whether each panel is one row, whose cells would be too small beside another panel.
    fn is_long_strip(&self) -> bool {
        let grid = &self.panels[0].grid;
        grid.rows == 1 && 3 * grid.columns > CELLS_IN_A_ROW
    }

    /// As many as fit, or fewer if that fills every row.
    fn panels_in_a_row(&self) -> usize {
        let grid = &self.panels[0].grid;
        let most = (CELLS_IN_A_ROW / grid.columns.max(grid.rows)).clamp(2, MOST_IN_A_ROW);
        let even = (3..=most).rev().find(|&count| self.panels.len().is_multiple_of(count));
        even.unwrap_or(most)
    }

    /// The colours of each layer that has categories. Those of actions are the same in all.
    fn categories(&self, layers: &[Layer]) -> Vec<Option<Categories>> {
        let colours = |layer: &Layer| {
            let Paint::Categories { of_states, names, noun } = &layer.paint else { return None };
            let count = of_states.iter().flatten().max().map_or(0, |last| last + 1);
            let neighbours =
                if noun.is_some() { self.neighbours(of_states) } else { BTreeSet::new() };
            // On a grid the numbers are in the cells, so a key is needed only to add words.
            let only_numbers = names.iter().all(|name| name.parse::<usize>().is_ok());
            let is_needless =
                noun.is_some() && only_numbers && !matches!(self.ground, Ground::Graph(_));
            let names = if is_needless { Vec::new() } else { names.clone() };
            Some(Categories::new(count.max(names.len()), &neighbours).named(names))
        };
        layers.iter().map(colours).collect()
    }

    /// The pairs of categories that share an edge, or follow each other in a row or a column, across any wall.
    fn neighbours(&self, of_states: &[Option<usize>]) -> BTreeSet<(usize, usize)> {
        if let Ground::Graph(network) = &self.ground {
            let pair = |&(from, to): &(usize, usize)| of_states[from].zip(of_states[to]);
            return network.edges.iter().filter_map(pair).collect();
        }
        let mut pairs = BTreeSet::new();
        for panel in &self.panels {
            let (mut last_in_row, mut last_in_column) = (BTreeMap::new(), BTreeMap::new());
            for ((row, column), states) in panel.cells() {
                let Some(category) = commonest(of_states, states) else { continue };
                let before =
                    [last_in_row.insert(row, category), last_in_column.insert(column, category)];
                let others = before.into_iter().flatten().filter(|&other| other != category);
                pairs.extend(others.map(|other| (other, category)));
            }
        }
        pairs
    }

    fn filled<'a>(
        &'a self,
        mut map: Map<'a>,
        panel: &Panel,
        layer: &Layer,
        categories: Option<&'a Categories>,
        mdp: &FiniteMdp,
    ) -> Map<'a> {
        if let Paint::Values(values, scale) = &layer.paint {
            let means = panel.members.iter().map(|states| mean(values, states));
            map = map.values(Vec::from_iter(means), scale.clone());
        }
        if let (Paint::Categories { of_states, noun, .. }, Some(categories)) =
            (&layer.paint, categories)
        {
            let of_cells = panel.members.iter().map(|states| commonest(of_states, states));
            map = map.categories(of_cells.collect(), categories);
            if noun.is_some() {
                map = map.numbered();
            }
        }
        if !layer.marks.is_empty() {
            for (cell, states) in panel.cells() {
                for &state in states {
                    let first = layer.marks.partition_point(|mark| mark.0 < state);
                    for &(_, marker) in layer.marks[first..].iter().take_while(|it| it.0 == state) {
                        map = map.marked(marker, [cell]);
                    }
                }
            }
        }
        let actions = layer.actions.as_deref();
        if let Some(actions) = actions {
            map = map.arrows(panel.cells().filter_map(|(cell, states)| {
                Some((cell, (*self.offsets.get(commonest(actions, states)?.index())?)?))
            }));
        }
        match &self.ground {
            Ground::Maze => map,
            Ground::Plane(ticks) => map.ticked(ticks),
            Ground::Graph(network) => {
                map.as_network(network, actions.map_or(Vec::new(), |it| likeliest_steps(mdp, it)))
            }
        }
    }
}

/// From each state to the likeliest other state under its action.
fn likeliest_steps(mdp: &FiniteMdp, actions: &[Option<ActionId>]) -> Vec<(usize, usize)> {
    let step = |state: StateId| {
        let outcomes = mdp.find_choice(state, actions[state.index()]?)?.outcomes();
        let moves = outcomes.filter(|outcome| outcome.next != state);
        let likeliest = moves.max_by(|a, b| a.probability.total_cmp(&b.probability))?;
        Some((state.index(), likeliest.next.index()))
    };
    mdp.states().filter_map(step).collect()
}
