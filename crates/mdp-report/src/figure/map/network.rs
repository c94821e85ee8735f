//! A map whose cells are the nodes of a graph.

use std::fmt::Write as _;

use maud::{Markup, html};

use super::{CHARACTER, LINE, Map, Marker, key};
use crate::figure::{longest, pixels};

const LARGEST_RADIUS: f64 = 13.0;
/// A node's radius, as a share of the length of a short edge.
const RADIUS: f64 = 0.28;
const SMALLEST_RADIUS: f64 = 2.5;

/// Names for the open cells of a [`Grid`](super::Grid), and edges between them. The grid only places
/// the nodes, so it can be fine and almost empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Network {
    /// The name of each node, in the order of the grid's cells.
    pub names: Vec<String>,
    /// Each edge, from one node to another. It has a head unless its reverse is an edge too.
    pub edges: Vec<(usize, usize)>,
}

impl Network {
    pub(super) fn draw(&self, map: &Map, cell: f64) -> Markup {
        let centre =
            |(row, column): (usize, usize)| [column, row].map(|at| (at as f64 + 0.5) * cell);
        let lengths = self.edges.iter().map(|&(from, to)| {
            let [[x, y], [next_x, next_y]] = [from, to].map(|node| centre(map.grid.cells[node]));
            ((x - next_x) * (x - next_x) + (y - next_y) * (y - next_y)).sqrt()
        });
        let mut lengths = Vec::from_iter(lengths);
        lengths.sort_by(f64::total_cmp);
        // Nodes are about as far apart as short edges are long, or as they would be if spread evenly.
        let side = cell * map.grid.rows.max(map.grid.columns) as f64;
        let even = 0.7 * side / (self.names.len() as f64).sqrt();
        let spacing = lengths.get(lengths.len() / 4).map_or(even, |short| short.min(even));
        let radius = (RADIUS * spacing).clamp(SMALLEST_RADIUS, LARGEST_RADIUS);
        // Names that would run into each other show only under the pointer.
        let name_width = CHARACTER * longest(&self.names) as f64;
        let has_room_for_names = spacing >= name_width.max(2.0 * radius + LINE);
        let mut sorted = self.edges.clone();
        sorted.sort_unstable();
        let lines = |edges: &[(usize, usize)], is_plain: &dyn Fn(usize, usize) -> bool| {
            let mut path = String::new();
            for &(from, to) in edges {
                let ends = [from, to].map(|node| centre(map.grid.cells[node]));
                if !is_plain(from, to) {
                    push_edge(&mut path, ends, radius, 0.7 * radius);
                } else if from < to {
                    push_edge(&mut path, ends, radius, 0.0);
                }
            }
            path
        };
        html! {
            path d=(lines(&sorted, &|from, to| sorted.binary_search(&(to, from)).is_ok())) stroke="#b4b4b4" fill="#b4b4b4" {}
            @if !map.steps.is_empty() { path d=(lines(&map.steps, &|_, _| false)) stroke="#000" stroke-width="1.4" {} }
            @for (node, name) in self.names.iter().enumerate() {
                @let [x, y] = centre(map.grid.cells[node]);
                circle cx=(pixels(x)) cy=(pixels(y)) r=(pixels(radius)) fill=(map.colour(map.fill(node))) stroke="#222" { title { (name) } }
            }
            @for &(place, marker) in &map.markers {
                @let [x, y] = centre(place);
                (key::sign(marker, x, y, if marker == Marker::Start { 1.7 * radius } else { 0.85 * radius }))
            }
            @if has_room_for_names {
                g font-size="12" text-anchor="middle" stroke="#fff" stroke-width="3" paint-order="stroke" {
                    @for (name, &place) in self.names.iter().zip(&map.grid.cells) {
                        @let [x, y] = centre(place);
                        text x=(pixels(x)) y=(pixels(y + radius + 13.0)) { (name) }
                    }
                }
            }
        }
    }
}

/// Adds a line that stops at the rim of its last node, with a `head` of that length unless it is 0.
fn push_edge(path: &mut String, [from, to]: [[f64; 2]; 2], radius: f64, head: f64) {
    let [dx, dy] = [0, 1].map(|axis| to[axis] - from[axis]);
    let length = (dx * dx + dy * dy).sqrt();
    if length <= radius {
        return;
    }
    let mut point = |command: char, back: f64, across: f64| {
        let x = to[0] - (back * dx + across * dy) / length;
        let y = to[1] - (back * dy - across * dx) / length;
        let _ = write!(path, "{command}{x:.1} {y:.1}");
    };
    point('M', length, 0.0);
    point('L', radius, 0.0);
    if head > 0.0 {
        point('M', radius + 1.0, 0.0);
        point('L', radius + 1.0 + head, 0.35 * head);
        point('L', radius + 1.0 + head, -0.35 * head);
        path.push('z');
    }
}
