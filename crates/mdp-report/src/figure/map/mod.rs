//! Maps of a grid: a colour for each cell, with walls, markers and arrows.

mod categories;
mod key;
mod network;
mod page;
mod scale;
mod ticks;

use std::collections::BTreeMap;
use std::fmt::Write as _;

pub use categories::Categories;
pub use key::Marker;
use maud::{Markup, html};
pub use network::Network;
pub(super) use page::{NARROW_PAGE_WIDTH, PAGE_WIDTH, draw};
pub use scale::ColourScale;
pub use ticks::Ticks;

use super::{FigureError, pixels};
use crate::{Table, significant};

const LARGEST_CELL: f64 = 32.0;
const SMALLEST_CELL_WITH_ARROW: f64 = 5.0;
const SMALLEST_CELL_WITH_NUMBER: f64 = 18.0;
/// A generous width of one character, and the height of a line, since no font is at hand to measure.
const CHARACTER: f64 = 7.2;
const LINE: f64 = 16.0;
const SOLID: &str = "#3c3c3c";
const BLANK: &str = "#ffffff";
const INFINITE: &str = "#c9c9c9";

/// The cells of a map, and the thin walls between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The height in cells.
    pub rows: usize,
    /// The width in cells.
    pub columns: usize,
    /// The (row, column) of each open cell, row by row. All others are drawn solid.
    pub cells: Vec<(usize, usize)>,
    /// Walls as pairs of (row, column) corners, where corner (0, 0) is the top left of the grid.
    pub walls: Vec<[(usize, usize); 2]>,
}

/// What the cells' colours show.
#[derive(Clone, Debug, PartialEq)]
enum Paint<'a> {
    Nothing,
    Values(Vec<f64>, ColourScale),
    Categories(Vec<Option<usize>>, &'a Categories),
}

#[derive(Clone, Copy, PartialEq)]
enum Fill {
    Blank,
    Infinite,
    /// A shade of the scale, or a category.
    Coloured(usize),
}

/// One panel that shows a [`Grid`].
#[derive(Clone, Debug, PartialEq)]
pub struct Map<'a> {
    title: String,
    grid: &'a Grid,
    heading: Option<String>,
    paint: Paint<'a>,
    ticks: Option<&'a [Ticks; 2]>,
    network: Option<&'a Network>,
    steps: Vec<(usize, usize)>,
    shows_numbers: bool,
    axes: Option<[(String, [f64; 2]); 2]>,
    markers: Vec<((usize, usize), Marker)>,
    arrows: Vec<((usize, usize), (isize, isize))>,
}

impl<'a> Map<'a> {
    /// The bare grid. The title may have several lines.
    pub fn new(title: impl Into<String>, grid: &'a Grid) -> Self {
        Self {
            title: title.into(),
            grid,
            heading: None,
            paint: Paint::Nothing,
            ticks: None,
            network: None,
            steps: Vec::new(),
            shows_numbers: false,
            axes: None,
            markers: Vec::new(),
            arrows: Vec::new(),
        }
    }

    /// Colours the grid's open cells, with one value for each. An infinite value is grey, and NaN
    /// leaves its cell blank.
    #[must_use]
    pub fn values(self, values: impl Into<Vec<f64>>, scale: ColourScale) -> Self {
        Self { paint: Paint::Values(values.into(), scale), ..self }
    }

    /// Colours and outlines the grid's open cells by category. A cell in none stays blank.
    #[must_use]
    pub fn categories(self, of_cells: Vec<Option<usize>>, categories: &'a Categories) -> Self {
        Self { paint: Paint::Categories(of_cells, categories), ..self }
    }

    /// Starts a new row of panels, under a `heading`.
    #[must_use]
    pub fn headed(self, heading: impl Into<String>) -> Self {
        Self { heading: Some(heading.into()), ..self }
    }

    /// Names the columns, and then the rows.
    #[must_use]
    pub fn ticked(self, ticks: &'a [Ticks; 2]) -> Self {
        Self { ticks: Some(ticks), ..self }
    }

    /// Draws the open cells as the nodes of a `network`, on no background. The `steps` are edges
    /// that stand out.
    #[must_use]
    pub fn as_network(self, network: &'a Network, steps: Vec<(usize, usize)>) -> Self {
        Self { network: Some(network), steps, ..self }
    }

    /// Writes each finite value or category's number in its cell too, if the cells are large enough.
    #[must_use]
    pub fn numbered(self) -> Self {
        Self { shows_numbers: true, ..self }
    }

    /// Adds labelled axes with ticks, for a grid that samples a plane. The ranges run from left to
    /// right and from bottom to top.
    #[must_use]
    pub fn axes(self, across: (&str, [f64; 2]), upwards: (&str, [f64; 2])) -> Self {
        Self { axes: Some([across, upwards].map(|(label, range)| (label.into(), range))), ..self }
    }

    /// Puts `marker` on each (row, column).
    #[must_use]
    pub fn marked(
        mut self,
        marker: Marker,
        cells: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        self.markers.extend(cells.into_iter().map(|cell| (cell, marker)));
        self
    }

    /// Puts on each (row, column) an arrow that points (down, right). A grid of more than about 180
    /// cells a side shows them on a regular sample of its cells.
    #[must_use]
    pub fn arrows(
        mut self,
        arrows: impl IntoIterator<Item = ((usize, usize), (isize, isize))>,
    ) -> Self {
        self.arrows.extend(arrows);
        self
    }

    /// The SVG of [`Figure::maps`](super::Figure::maps) without its table, which is large for large maps.
    ///
    /// # Errors
    /// If there is nothing to draw, or a map does not fit its grid.
    pub fn draw_all(maps: &[Self], columns: usize) -> Result<String, FigureError> {
        draw(maps, columns, PAGE_WIDTH)
    }

    fn cell_size(&self, width: f64) -> f64 {
        (width / self.grid.rows.max(self.grid.columns) as f64).min(LARGEST_CELL)
    }

    fn scale(&self) -> Option<&ColourScale> {
        if let Paint::Values(_, scale) = &self.paint { Some(scale) } else { None }
    }

    /// The number of cells that are painted, if any are.
    fn painted_count(&self) -> Option<usize> {
        match &self.paint {
            Paint::Nothing => None,
            Paint::Values(values, _) => Some(values.len()),
            Paint::Categories(of_cells, _) => Some(of_cells.len()),
        }
    }

    /// The colour of the open cell at `index`, which neighbours of equal colour share.
    fn fill(&self, index: usize) -> Fill {
        match &self.paint {
            Paint::Nothing => Fill::Blank,
            Paint::Values(values, _) if values[index].is_nan() => Fill::Blank,
            Paint::Values(values, scale) => {
                scale.shade(values[index]).map_or(Fill::Infinite, Fill::Coloured)
            }
            Paint::Categories(of_cells, _) => of_cells[index].map_or(Fill::Blank, Fill::Coloured),
        }
    }

    fn colour(&self, fill: Fill) -> String {
        match (fill, &self.paint) {
            (Fill::Coloured(shade), Paint::Values(_, scale)) => scale.colour(shade),
            (Fill::Coloured(category), Paint::Categories(_, all)) => all.colour(category),
            (Fill::Infinite, _) => INFINITE.to_owned(),
            _ => BLANK.to_owned(),
        }
    }

    fn draw(&self, cell: f64) -> Markup {
        let lines = self.title.lines().count();
        html! {
            @for (index, line) in self.title.lines().enumerate() {
                text y=(-7.0 - LINE * (lines - 1 - index) as f64) { (line) }
            }
            @if let Some(network) = self.network { (network.draw(self, cell)) } @else { (self.draw_grid(cell)) }
        }
    }

    fn draw_grid(&self, cell: f64) -> Markup {
        let Grid { rows, columns, walls, .. } = self.grid;
        let mut wall_path = format!("M0 0H{columns}V{rows}H0z");
        for [(top, left), (bottom, right)] in walls {
            let _ = write!(wall_path, "M{left} {top}L{right} {bottom}");
        }
        html! {
            g transform=(format!("scale({cell:.4})")) {
                rect width=(columns) height=(rows) fill=(SOLID) {}
                @for (fill, outline) in self.fills() {
                    path d=(outline) fill=(fill) shape-rendering="crispEdges" {}
                }
                @if self.paint == Paint::Nothing && cell >= SMALLEST_CELL_WITH_ARROW {
                    path d=(grid_lines(*rows, *columns)) stroke="#bbb" stroke-width=(format!("{:.3}", 0.7 / cell)) {}
                }
                @if let Paint::Categories(of_cells, _) = &self.paint { (categories::outlines(self.grid, of_cells, cell)) }
                // The white edge keeps a wall visible on the darkest cells.
                @for (colour, width) in [("#fff", 4.5), ("#000", 2.5)] {
                    path d=(wall_path) fill="none" stroke=(colour) stroke-linecap="square"
                        stroke-width=(format!("{:.3}", (width / cell).min(width / 8.0))) {}
                }
                (self.draw_arrows(cell))
            }
            (self.draw_axes(cell))
            @if let Some(ticks) = self.ticks { (ticks::draw(ticks, self.grid, cell)) }
            @if self.shows_numbers { (self.draw_numbers(cell)) }
            @for &((row, column), marker) in &self.markers {
                (key::sign(marker, (column as f64 + 0.5) * cell, (row as f64 + 0.5) * cell, (0.5 * cell).max(7.0)))
            }
        }
    }

    fn draw_axes(&self, cell: f64) -> Markup {
        let Some([across, upwards]) = &self.axes else { return html! {} };
        let [width, height] = [self.grid.columns, self.grid.rows].map(|count| count as f64 * cell);
        let tick = |[low, high]: [f64; 2], share: f64| significant(low + share * (high - low), 3);
        html! {
            @for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
                @let (x, y) = (share * width, (1.0 - share) * height);
                path d=(format!("M{x:.1} {height:.1}v6M0 {y:.1}h-6")) stroke="#000" {}
                text x=(pixels(x)) y=(pixels(height + 20.0)) text-anchor="middle" { (tick(across.1, share)) }
                text x="-9" y=(pixels(y + 4.0)) text-anchor="end" { (tick(upwards.1, share)) }
            }
            text x=(pixels(width / 2.0)) y=(pixels(height + 37.0)) text-anchor="middle" { (across.0) }
            text transform="rotate(-90)" x=(pixels(-height / 2.0)) y="-42" text-anchor="middle" { (upwards.0) }
        }
    }

    /// For each colour, the outline of its cells, with neighbours in a row merged.
    fn fills(&self) -> BTreeMap<String, String> {
        let shaded: Vec<_> =
            self.grid.cells.iter().enumerate().map(|(i, &cell)| (cell, self.fill(i))).collect();
        let mut outlines = BTreeMap::<String, String>::new();
        for run in shaded.chunk_by(|a, b| a.1 == b.1 && (a.0.0, a.0.1 + 1) == b.0) {
            let ((row, column), fill) = run[0];
            let _ = write!(
                outlines.entry(self.colour(fill)).or_default(),
                "M{column} {row}h{0}v1h-{0}z",
                run.len()
            );
        }
        outlines
    }

    fn draw_numbers(&self, cell: f64) -> Markup {
        let (values, scale) = match &self.paint {
            Paint::Values(values, scale) if cell >= SMALLEST_CELL_WITH_NUMBER => (values, scale),
            Paint::Categories(of_cells, _) => {
                return categories::numbers(self.grid, of_cells, cell);
            }
            _ => return html! {},
        };
        let at = |index: usize, offset: f64| pixels((index as f64 + offset) * cell);
        html! {
            g text-anchor="middle" font-size=(pixels(0.42 * cell)) {
                @for (&(row, column), &value) in self.grid.cells.iter().zip(values) {
                    @if let Some(shade) = scale.shade(value) {
                        text x=(at(column, 0.5)) y=(at(row, 0.65)) fill=(if scale.is_dark(shade) { "#fff" } else { "#000" }) {
                            (significant(value, 3))
                        }
                    }
                }
            }
        }
    }

    fn draw_arrows(&self, cell: f64) -> Markup {
        let stride = if cell >= SMALLEST_CELL_WITH_ARROW { 1 } else { (16.0 / cell) as usize };
        let size = stride as f64;
        let mut outline = String::new();
        for &((row, column), (down, right)) in &self.arrows {
            if row % stride == stride / 2
                && column % stride == stride / 2
                && (down, right) != (0, 0)
            {
                let length = ((down * down + right * right) as f64).sqrt();
                let (dx, dy) = (size * right as f64 / length, size * down as f64 / length);
                for (command, along, across) in
                    [('M', 0.32, 0.0), ('L', -0.24, 0.2), ('L', -0.24, -0.2)]
                {
                    let x = column as f64 + 0.5 + along * dx - across * dy;
                    let y = row as f64 + 0.5 + along * dy + across * dx;
                    let _ = write!(outline, "{command}{x:.2} {y:.2}");
                }
                outline.push('z');
            }
        }
        html! { @if !outline.is_empty() { path d=(outline) fill="#fff" stroke="#000" stroke-width=(0.04 * size) {} } }
    }
}

pub(super) fn data(maps: &[Map]) -> Table {
    let mut table = Table::new(["panel", "row", "column", "value"]);
    for map in maps {
        for (index, &(row, column)) in map.grid.cells.iter().enumerate() {
            let value = match &map.paint {
                Paint::Nothing => None,
                Paint::Values(values, _) => Some(values[index]),
                Paint::Categories(of_cells, _) => of_cells[index].map(|category| category as f64),
            };
            table.push([map.title.as_str().into(), row.into(), column.into(), value.into()]);
        }
    }
    table
}

fn grid_lines(rows: usize, columns: usize) -> String {
    let across = (1..rows).map(|row| format!("M0 {row}H{columns}"));
    across.chain((1..columns).map(|column| format!("M{column} 0V{rows}"))).collect()
}
