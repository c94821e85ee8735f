//! Diagrams of nodes and edges.

use maud::{Markup, html};

use super::{FigureError, longest, pixels};
use crate::{Field, Table};

/// The pixels in one unit of a position.
const UNIT: f64 = 40.0;
const MARGIN: f64 = 16.0;
/// A generous width of one character, since no font is at hand to measure.
const CHARACTER: f64 = 7.6;
const LINE: f64 = 16.0;
const DOT: f64 = 6.0;
/// The distance between the rows of [`Diagram::layered`], in units.
const ROW: f64 = 2.0;
/// Edges pass a box at these distances in turn, so that few overlap. All lie within the margin.
const LANES: [f64; 4] = [6.0, 9.0, 12.0, 15.0];
/// Finding detours takes cubic time, so a diagram with more nodes keeps its edges straight.
const MOST_ROUTED: usize = 200;

/// How much a node or an edge stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Emphasis {
    /// A white node, or a thin grey edge.
    Faint,
    /// A tinted node, or a plain edge.
    Normal,
    /// A dark node, or a thick edge.
    Strong,
}

/// Nodes at given places, and straight edges between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagram {
    nodes: Vec<Node>,
    edges: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq)]
struct Node {
    name: String,
    /// In pixels.
    centre: [f64; 2],
    is_dot: bool,
    emphasis: Emphasis,
}

#[derive(Clone, Debug, PartialEq)]
struct Link {
    ends: [usize; 2],
    /// Its corners from one border to the other, in pixels. Empty if it is straight.
    detour: Vec<[f64; 2]>,
    has_head: bool,
    emphasis: Emphasis,
}

impl Diagram {
    /// A diagram with nothing in it. Positions are (right, down), in units of 40 pixels.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays out an acyclic graph, such as a hierarchy, with each node in the row below its lowest
    /// parent. Each of the `nodes` is a name and the positions of its children in the list.
    ///
    /// # Errors
    /// On a cycle, or a child that is not in the list.
    pub fn layered(nodes: &[(String, Vec<usize>)]) -> Result<Self, FigureError> {
        let links =
            || (0..).zip(nodes).flat_map(|(at, node)| node.1.iter().map(move |&to| (at, to)));
        let mut rows = vec![0; nodes.len()];
        let mut has_moved = true;
        while has_moved {
            has_moved = false;
            for (parent, child) in links() {
                let below = rows[parent] + 1;
                let row = rows.get_mut(child).filter(|_| below < nodes.len());
                let row = row.ok_or(FigureError::Edge { from: parent, to: child })?;
                has_moved |= *row < below;
                *row = below.max(*row);
            }
        }
        let mut diagram = Self::new();
        for ((name, children), &row) in nodes.iter().zip(&rows) {
            let emphasis = if children.is_empty() { Emphasis::Faint } else { Emphasis::Normal };
            diagram.node(name, (0.0, ROW * row as f64), emphasis);
        }
        for row in 0..=rows.iter().copied().max().unwrap_or(0) {
            // A row is centred, and ordered by where each node's parents are.
            let barycentre = |node: usize| {
                let parents = links().filter(|link| link.1 == node);
                let places: Vec<f64> =
                    parents.map(|link| diagram.nodes[link.0].centre[0]).collect();
                if places.is_empty() { 0.0 } else { crate::mean(&places) }
            };
            let members = (0..nodes.len()).filter(|&node| rows[node] == row);
            let mut members: Vec<_> = members.map(|node| (barycentre(node), node)).collect();
            members.sort_by(|a, b| a.0.total_cmp(&b.0));
            diagram.spread(members.into_iter().map(|(_, node)| node).collect());
        }
        for (index, (parent, child)) in links().enumerate() {
            diagram.arrow(parent, child, Emphasis::Normal);
            if nodes.len() <= MOST_ROUTED {
                diagram.edges[index].detour =
                    diagram.detour([parent, child], LANES[index % LANES.len()]);
            }
        }
        Ok(diagram)
    }

    /// Adds a box that shows its `name`, which may have several lines. Returns its number.
    pub fn node(&mut self, name: impl Into<String>, at: (f64, f64), emphasis: Emphasis) -> usize {
        let centre = [at.0 * UNIT, at.1 * UNIT];
        self.nodes.push(Node { name: name.into(), centre, is_dot: false, emphasis });
        self.nodes.len() - 1
    }

    /// Adds a dot, whose `name` shows only under the pointer and in the data. Returns its number.
    pub fn dot(&mut self, name: impl Into<String>, at: (f64, f64), emphasis: Emphasis) -> usize {
        let node = self.node(name, at, emphasis);
        self.nodes[node].is_dot = true;
        node
    }

    /// Joins two nodes by a line.
    pub fn line(&mut self, from: usize, to: usize, emphasis: Emphasis) {
        self.edges.push(Link { ends: [from, to], detour: Vec::new(), has_head: false, emphasis });
    }

    /// Points an arrow from one node to another.
    pub fn arrow(&mut self, from: usize, to: usize, emphasis: Emphasis) {
        self.edges.push(Link { ends: [from, to], detour: Vec::new(), has_head: true, emphasis });
    }

    /// A way down between the boxes of a layered diagram, if the straight edge would pass behind one.
    fn detour(&self, ends: [usize; 2], clearance: f64) -> Vec<[f64; 2]> {
        let [[x0, y0], [x1, y1]] = ends.map(|end| self.nodes[end].centre);
        let x_at = |y: f64| x0 + (x1 - x0) * (y.clamp(y0, y1) - y0) / (y1 - y0);
        let hides = |(index, node): (usize, &Node)| {
            let [x, y] = node.centre;
            let [wide, high] = node.half_size();
            let [top, bottom] = [y - high, y + high].map(x_at);
            !ends.contains(&index)
                && (y0..=y1).contains(&y)
                && top.min(bottom) < x + wide
                && top.max(bottom) > x - wide
        };
        if !self.nodes.iter().enumerate().any(hides) {
            return Vec::new();
        }
        let mut corners = vec![[x0, y0 + self.nodes[ends[0]].half_size()[1]]];
        for row in 1..((y1 - y0) / (ROW * UNIT)) as usize {
            let y = y0 + ROW * UNIT * row as f64;
            let away = |node: &Node| x_at(y) - node.centre[0];
            let members = self.nodes.iter().filter(|node| node.centre[1] == y);
            if let Some(nearest) = members.min_by(|a, b| away(a).abs().total_cmp(&away(b).abs())) {
                let [wide, high] = nearest.half_size();
                let away = away(nearest);
                let x = nearest.centre[0] + away.abs().max(wide + clearance).copysign(away);
                corners.extend([[x, y - high], [x, y + high]]);
            }
        }
        corners.push([x1, y1 - self.nodes[ends[1]].half_size()[1]]);
        corners
    }

    fn spread(&mut self, row: Vec<usize>) {
        let widths = row.iter().map(|&node| 2.0 * self.nodes[node].half_size()[0]);
        let pitch = widths.fold(2.0 * UNIT, f64::max) + UNIT;
        for (place, &node) in row.iter().enumerate() {
            self.nodes[node].centre[0] = pitch * (place as f64 - (row.len() - 1) as f64 / 2.0);
        }
    }

    pub(super) fn draw(&self) -> Result<String, FigureError> {
        if let Some(node) =
            self.nodes.iter().find(|node| !node.centre.iter().all(|x| x.is_finite()))
        {
            return Err(FigureError::Point { series: node.name.clone() });
        }
        let is_known = |&end: &usize| end < self.nodes.len();
        if let Some(link) = self.edges.iter().find(|link| !link.ends.iter().all(is_known)) {
            return Err(FigureError::Edge { from: link.ends[0], to: link.ends[1] });
        }
        let extent = |axis: usize| {
            let ends = self.nodes.iter().map(|node| {
                [-1.0, 1.0].map(|side| node.centre[axis] + side * (node.half_size()[axis] + MARGIN))
            });
            let ends = ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            ends.map(|[low, high]| (low.floor(), (high - low).ceil())).ok_or(FigureError::Empty)
        };
        let ((left, width), (top, height)) = (extent(0)?, extent(1)?);
        let mut edges = self.edges.clone();
        edges.sort_by_key(|link| link.emphasis);
        let picture = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox=(format!("{left} {top} {width} {height}")) font-family="sans-serif" font-size="13" {
                rect x=(left) y=(top) width=(width) height=(height) fill="#fff" {}
                @for link in edges { (self.draw_link(link)) }
                @for node in &self.nodes { (node.draw()) }
            }
        };
        Ok(picture.into_string())
    }

    /// A row for each edge, and for each node that has none.
    pub(super) fn data(&self) -> Table {
        let mut table = Table::new(["from", "to"]);
        let name = |node: usize| Field::from(self.nodes[node].name.replace('\n', ", "));
        let mut is_alone = vec![true; self.nodes.len()];
        for link in &self.edges {
            table.push(link.ends.map(name));
            link.ends.iter().for_each(|&end| is_alone[end] = false);
        }
        let alone = (0..self.nodes.len()).filter(|&node| is_alone[node]);
        alone.for_each(|node| table.push([name(node), Field::Empty]));
        table
    }

    fn draw_link(&self, Link { ends, detour, has_head, emphasis }: Link) -> Markup {
        let [from, to] = ends.map(|end| &self.nodes[end]);
        let (before, start, target) = match detour.as_slice() {
            [before @ .., start, target] => (before, *start, *target),
            _ => (&[][..], from.centre, to.centre),
        };
        let before = String::from_iter(before.iter().map(|[x, y]| format!("{x:.1} {y:.1}L")));
        let fill = if before.is_empty() { None } else { Some("none") };
        let [dx, dy] = [0, 1].map(|axis| target[axis] - start[axis]);
        let length = (dx * dx + dy * dy).sqrt();
        if length == 0.0 {
            return html! {};
        }
        let (dx, dy) = (dx / length, dy / length);
        let [wide, high] = to.half_size();
        let border = if !detour.is_empty() {
            0.0
        } else if to.is_dot {
            DOT
        } else {
            (wide / dx.abs()).min(high / dy.abs())
        };
        let point = |back: f64, across: f64| {
            let [x, y] = target;
            format!("{:.1} {:.1}", x - back * dx - across * dy, y - back * dy + across * dx)
        };
        let (colour, width) = [("#a9a9a9", 0.7), ("#444", 1.3), ("#000", 2.6)][emphasis as usize];
        let head = 6.0 + 2.0 * width;
        let end = if has_head { border + head } else { 0.0 };
        html! {
            path d=(format!("M{before}{}L{}", point(length, 0.0), point(end, 0.0))) fill=[fill] stroke=(colour) stroke-width=(width) {}
            @if has_head {
                path d=(format!("M{}L{}L{}z", point(border, 0.0), point(end, 0.4 * head), point(end, -0.4 * head))) fill=(colour) {}
            }
        }
    }
}

impl Node {
    /// Half the width and half the height.
    fn half_size(&self) -> [f64; 2] {
        if self.is_dot {
            return [DOT; 2];
        }
        let lines = self.name.lines().count();
        [
            CHARACTER * longest(self.name.lines()) as f64 / 2.0 + 10.0,
            LINE * lines as f64 / 2.0 + 7.0,
        ]
    }

    fn draw(&self) -> Markup {
        let (fill, ink) =
            [("#fff", "#000"), ("#d6ebf8", "#000"), ("#004a75", "#fff")][self.emphasis as usize];
        let [x, y] = self.centre;
        let [wide, high] = self.half_size();
        html! {
            g transform=(format!("translate({x:.1} {y:.1})")) {
                @if self.is_dot {
                    circle r=(DOT) fill=(fill) stroke="#000" { title { (self.name) } }
                } @else {
                    rect x=(pixels(-wide)) y=(pixels(-high)) width=(pixels(2.0 * wide)) height=(pixels(2.0 * high))
                        rx="6" fill=(fill) stroke="#000" {}
                    @for (index, line) in self.name.lines().enumerate() {
                        text y=(pixels(LINE * index as f64 - high + 19.5)) text-anchor="middle" fill=(ink) { (line) }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_that_skips_rows_passes_beside_their_boxes() {
        // The first task calls all the others, which stand in one column below it.
        let calls = [vec![1, 2, 3], vec![2], vec![3], vec![]];
        let diagram = Diagram::layered(&calls.map(|it| ("a long name".to_owned(), it))).unwrap();
        for link in &diagram.edges {
            let centres = link.ends.map(|end| diagram.nodes[end].centre);
            let corners = if link.detour.is_empty() { &centres[..] } else { &link.detour };
            for (leg, step) in corners.windows(2).flat_map(|leg| (0..=20).map(move |k| (leg, k))) {
                let share = f64::from(step) / 20.0;
                let point = [0, 1].map(|axis| leg[0][axis] + share * (leg[1][axis] - leg[0][axis]));
                for (index, node) in diagram.nodes.iter().enumerate() {
                    let is_within = |axis: usize| {
                        (point[axis] - node.centre[axis]).abs() < node.half_size()[axis]
                    };
                    assert!(
                        link.ends.contains(&index) || !(is_within(0) && is_within(1)),
                        "{link:?}"
                    );
                }
            }
        }
    }
}
