//! Maps of a grid: a colour for each cell, with walls, markers and arrows.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use maud::{Markup, html};

use super::FigureError;
use crate::{Table, significant};

pub(super) const NARROW_PAGE_WIDTH: f64 = 420.0;
pub(super) const PAGE_WIDTH: f64 = 960.0;
const GAP: f64 = 26.0;
const TITLE_HEIGHT: f64 = 24.0;
const SCALE_HEIGHT: f64 = 44.0;
const AXIS_ROOM: f64 = 40.0;
const KEY_HEIGHT: f64 = 24.0;
const LARGEST_CELL: f64 = 32.0;
const SMALLEST_CELL_WITH_ARROW: f64 = 5.0;
const SMALLEST_CELL_WITH_NUMBER: f64 = 18.0;
/// Cells of one shade share a path, which keeps a map of a million cells small.
const SHADES: usize = 96;
const SOLID: &str = "#3c3c3c";
const FLOOR: &str = "#ffffff";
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

/// The meaning of a map's colours. They run through viridis, or from blue through white to red if
/// the range is symmetric about 0.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourScale {
    /// What the colour stands for.
    pub label: String,
    /// The values of the first and the last colour.
    pub range: [f64; 2],
}

impl ColourScale {
    /// A scale from the least to the greatest finite one of `values`.
    pub fn spanning<'a>(
        label: impl Into<String>,
        values: impl IntoIterator<Item = &'a f64>,
    ) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite()).map(|&value| [value; 2]);
        let range = finite.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        Self { label: label.into(), range }
    }

    fn colour(&self, shade: usize) -> String {
        let colour = if self.is_signed() {
            colorous::RED_BLUE.eval_rational(SHADES - 1 - shade, SHADES)
        } else {
            colorous::VIRIDIS.eval_rational(shade, SHADES)
        };
        format!("#{colour:x}")
    }

    fn is_dark(&self, shade: usize) -> bool {
        if self.is_signed() { shade.abs_diff(SHADES / 2) > SHADES / 3 } else { shade < SHADES / 2 }
    }

    fn is_signed(&self) -> bool {
        self.range[1] > 0.0 && self.range[0] == -self.range[1]
    }

    fn shade(&self, value: f64) -> Option<usize> {
        let [low, high] = self.range;
        // Colours must not magnify rounding errors into a pattern.
        let is_flat = high - low <= 1e-12 * low.abs().max(high.abs());
        let share = if is_flat { 0.5 } else { (value - low) / (high - low) };
        value.is_finite().then(|| (share.clamp(0.0, 1.0) * (SHADES - 1) as f64).round() as usize)
    }
}

/// A sign on one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Marker {
    /// A star.
    Goal,
    /// A ring.
    Start,
}

/// One panel that shows a [`Grid`].
#[derive(Clone, Debug, PartialEq)]
pub struct Map<'a> {
    title: String,
    grid: &'a Grid,
    colours: Option<(Vec<f64>, ColourScale)>,
    shows_numbers: bool,
    axes: Option<[(String, [f64; 2]); 2]>,
    markers: Vec<((usize, usize), Marker)>,
    arrows: Vec<((usize, usize), (isize, isize))>,
}

impl<'a> Map<'a> {
    /// The bare grid.
    pub fn new(title: impl Into<String>, grid: &'a Grid) -> Self {
        let (markers, arrows) = (Vec::new(), Vec::new());
        Self {
            title: title.into(),
            grid,
            colours: None,
            shows_numbers: false,
            axes: None,
            markers,
            arrows,
        }
    }

    /// Colours the grid's open cells, with one value for each. An infinite value is grey.
    #[must_use]
    pub fn values(self, values: impl Into<Vec<f64>>, scale: ColourScale) -> Self {
        Self { colours: Some((values.into(), scale)), ..self }
    }

    /// Writes each finite value in its cell too, if the cells are large enough.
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
        self.colours.as_ref().map(|(_, scale)| scale)
    }

    fn draw(&self, cell: f64) -> Markup {
        let Grid { rows, columns, walls, .. } = self.grid;
        let mut wall_path = format!("M0 0H{columns}V{rows}H0z");
        for [(top, left), (bottom, right)] in walls {
            let _ = write!(wall_path, "M{left} {top}L{right} {bottom}");
        }
        html! {
            text y="-7" { (self.title) }
            g transform=(format!("scale({cell:.4})")) {
                rect width=(columns) height=(rows) fill=(SOLID) {}
                @for (fill, outline) in self.fills() {
                    path d=(outline) fill=(fill) shape-rendering="crispEdges" {}
                }
                @if self.colours.is_none() && cell >= SMALLEST_CELL_WITH_ARROW {
                    path d=(grid_lines(*rows, *columns)) stroke="#bbb" stroke-width=(format!("{:.3}", 0.7 / cell)) {}
                }
                // The white edge keeps a wall visible on the darkest cells.
                @for (colour, width) in [("#fff", 4.5), ("#000", 2.5)] {
                    path d=(wall_path) fill="none" stroke=(colour) stroke-linecap="square"
                        stroke-width=(format!("{:.3}", (width / cell).min(width / 8.0))) {}
                }
                (self.draw_arrows(cell))
            }
            (self.draw_axes(cell))
            @if self.shows_numbers && cell >= SMALLEST_CELL_WITH_NUMBER { (self.draw_numbers(cell)) }
            @for &((row, column), marker) in &self.markers {
                (sign(marker, (column as f64 + 0.5) * cell, (row as f64 + 0.5) * cell, (0.5 * cell).max(7.0)))
            }
        }
    }

    fn draw_axes(&self, cell: f64) -> Markup {
        let Some([across, upwards]) = &self.axes else { return html! {} };
        let [width, height] = [self.grid.columns, self.grid.rows].map(|count| count as f64 * cell);
        let tick = |[low, high]: [f64; 2], share: f64| significant(low + share * (high - low), 3);
        let at = |place: f64| format!("{place:.1}");
        html! {
            @for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
                @let (x, y) = (share * width, (1.0 - share) * height);
                path d=(format!("M{x:.1} {height:.1}v6M0 {y:.1}h-6")) stroke="#000" {}
                text x=(at(x)) y=(at(height + 20.0)) text-anchor="middle" { (tick(across.1, share)) }
                text x="-9" y=(at(y + 4.0)) text-anchor="end" { (tick(upwards.1, share)) }
            }
            text x=(at(width / 2.0)) y=(at(height + 37.0)) text-anchor="middle" { (across.0) }
            text transform="rotate(-90)" x=(at(-height / 2.0)) y="-42" text-anchor="middle" { (upwards.0) }
        }
    }

    /// For each colour, the outline of its cells, with neighbours in a row merged.
    fn fills(&self) -> BTreeMap<String, String> {
        let shade =
            |index: usize| self.colours.as_ref().map(|(values, scale)| scale.shade(values[index]));
        let shaded: Vec<_> =
            self.grid.cells.iter().enumerate().map(|(i, &cell)| (cell, shade(i))).collect();
        let mut outlines = BTreeMap::<String, String>::new();
        for run in shaded.chunk_by(|a, b| a.1 == b.1 && (a.0.0, a.0.1 + 1) == b.0) {
            let ((row, column), shade) = run[0];
            let fill = match shade.zip(self.scale()) {
                Some((Some(shade), scale)) => scale.colour(shade),
                Some((None, _)) => INFINITE.to_owned(),
                None => FLOOR.to_owned(),
            };
            let _ =
                write!(outlines.entry(fill).or_default(), "M{column} {row}h{0}v1h-{0}z", run.len());
        }
        outlines
    }

    fn draw_numbers(&self, cell: f64) -> Markup {
        let Some((values, scale)) = &self.colours else { return html! {} };
        let at = |index: usize, offset: f64| format!("{:.1}", (index as f64 + offset) * cell);
        html! {
            g text-anchor="middle" font-size=(format!("{:.1}", 0.42 * cell)) {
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

pub(super) fn draw(maps: &[Map], columns: usize, page_width: f64) -> Result<String, FigureError> {
    if maps.is_empty()
        || columns == 0
        || maps.iter().any(|map| map.grid.rows * map.grid.columns == 0)
    {
        return Err(FigureError::Empty);
    }
    for map in maps {
        let expected = map.grid.cells.len();
        if let Some(found) =
            map.colours.as_ref().map(|(values, _)| values.len()).filter(|&n| n != expected)
        {
            return Err(FigureError::MapSize { map: map.title.clone(), expected, found });
        }
    }

    let margin = if maps.iter().any(|map| map.axes.is_some()) { AXIS_ROOM } else { 0.0 };
    let room = (page_width - GAP) / columns as f64 - GAP - margin;
    let widest =
        maps.iter().map(|map| map.cell_size(room) * map.grid.columns as f64).fold(0.0, f64::max);
    let pitch = widest.max(room.min(300.0)) + GAP + margin;
    let shared_scale =
        maps[0].scale().filter(|&first| maps.iter().all(|map| map.scale() == Some(first)));

    let mut parts = Vec::new();
    let mut place = |x: f64, y: f64, part: Markup| {
        parts.push(html! { g transform=(format!("translate({x:.1} {y:.1})")) { (part) } });
    };
    let mut top = 0.0;
    for row in maps.chunks(columns) {
        top += TITLE_HEIGHT + 6.0;
        let mut row_height: f64 = 0.0;
        for (column, map) in row.iter().enumerate() {
            let (left, cell) = (GAP + margin + column as f64 * pitch, map.cell_size(room));
            let mut height = cell * map.grid.rows as f64 + margin;
            place(left, top, map.draw(cell));
            if let (Some(scale), None) = (map.scale(), shared_scale) {
                place(left, top + height, colour_bar(scale, (pitch - GAP - margin).min(300.0)));
                height += SCALE_HEIGHT;
            }
            row_height = row_height.max(height);
        }
        top += row_height;
    }
    if let Some(scale) = shared_scale {
        place(GAP, top, colour_bar(scale, 300.0));
        top += SCALE_HEIGHT;
    }
    place(GAP, top + KEY_HEIGHT - 6.0, key(maps));

    let width = (GAP + pitch * columns.min(maps.len()) as f64).max(page_width.min(480.0)).ceil();
    let height = (top + KEY_HEIGHT + 8.0).ceil();
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox=(format!("0 0 {width} {height}")) font-family="sans-serif" font-size="13" {
            rect width="100%" height="100%" fill="#fff" {}
            @for part in parts { (part) }
        }
    };
    Ok(picture.into_string())
}

pub(super) fn data(maps: &[Map]) -> Table {
    let mut table = Table::new(["panel", "row", "column", "value"]);
    for map in maps {
        for (index, &(row, column)) in map.grid.cells.iter().enumerate() {
            let value = map.colours.as_ref().map(|(values, _)| values[index]);
            table.push([map.title.as_str().into(), row.into(), column.into(), value.into()]);
        }
    }
    table
}

fn grid_lines(rows: usize, columns: usize) -> String {
    let across = (1..rows).map(|row| format!("M0 {row}H{columns}"));
    across.chain((1..columns).map(|column| format!("M{column} 0V{rows}"))).collect()
}

fn colour_bar(scale: &ColourScale, width: f64) -> Markup {
    let [low, high] = scale.range.map(|end| significant(end, 3));
    html! {
        g transform=(format!("translate(0 10) scale({:.4} 10)", width / SHADES as f64)) shape-rendering="crispEdges" {
            @for shade in 0..SHADES { rect x=(shade) width="1" height="1" fill=(scale.colour(shade)) {} }
        }
        text y="35" { (low) }
        text x=(format!("{:.1}", width / 2.0)) y="35" text-anchor="middle" { (scale.label) }
        text x=(format!("{width:.1}")) y="35" text-anchor="end" { (high) }
    }
}

fn sign(marker: Marker, x: f64, y: f64, radius: f64) -> Markup {
    const STAR: &str = "M0-1L.26-.36.95-.31.42.14.59.81 0 .44-.59.81-.42.14-.95-.31-.26-.36z";
    html! {
        g transform=(format!("translate({x:.1} {y:.1}) scale({radius:.1})")) fill="#fff" stroke="#000" stroke-width="0.12" {
            @match marker {
                Marker::Goal => path d=(STAR) {},
                Marker::Start => circle r="0.7" fill="none" stroke="#d55e00" stroke-width="0.3" {},
            }
        }
    }
}

/// Explains each sign that some map uses.
fn key(maps: &[Map]) -> Markup {
    let swatch = |fill: &str| html! { rect y="-11" width="14" height="14" fill=(fill) {} };
    let has = |marker| maps.iter().flat_map(|map| &map.markers).any(|&(_, used)| used == marker);
    let has_solid = maps.iter().any(|map| map.grid.cells.len() < map.grid.rows * map.grid.columns);
    let has_thin_walls = maps.iter().any(|map| !map.grid.walls.is_empty());
    let mut values = maps.iter().flat_map(|map| &map.colours).flat_map(|(values, _)| values);
    let entries = [
        (
            !has_solid && has_thin_walls,
            "wall",
            html! { path d="M0-4h14" stroke="#000" stroke-width="2.5" {} },
        ),
        (has_solid, "wall", swatch(SOLID)),
        (has(Marker::Goal), "goal", sign(Marker::Goal, 7.0, -4.0, 8.0)),
        (has(Marker::Start), "start", sign(Marker::Start, 7.0, -4.0, 8.0)),
        (
            maps.iter().any(|map| !map.arrows.is_empty()),
            "action",
            html! { path d="M13-4L1 1V-9z" fill="#fff" stroke="#000" {} },
        ),
        (values.any(|value| !value.is_finite()), "infinite", swatch(INFINITE)),
    ];
    html! {
        @for (index, (_, name, symbol)) in entries.into_iter().filter(|entry| entry.0).enumerate() {
            g transform=(format!("translate({} 0)", index * 84)) { (symbol) text x="20" { (name) } }
        }
    }
}
