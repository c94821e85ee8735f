//! Laying out maps in rows, with their scales and keys.

use maud::{Markup, html};

use super::scale::colour_bar;
use super::{CHARACTER, ColourScale, LINE, Map, Paint, key, ticks};
use crate::figure::{FigureError, longest};

pub(in crate::figure) const NARROW_PAGE_WIDTH: f64 = 420.0;
pub(in crate::figure) const PAGE_WIDTH: f64 = 960.0;
const GAP: f64 = 26.0;
const TITLE_HEIGHT: f64 = 24.0;
const HEADING_HEIGHT: f64 = 30.0;
const SCALE_HEIGHT: f64 = 44.0;
/// The width of a colour bar, unless its panel is narrower. Panels leave room for it.
const SCALE_WIDTH: f64 = 300.0;
const AXIS_ROOM: f64 = 40.0;
const KEY_HEIGHT: f64 = 24.0;
const KEY_PITCH: f64 = 84.0;

/// Parts of a picture, each at its place.
#[derive(Default)]
struct Page {
    parts: Vec<Markup>,
    /// Where the next row begins.
    top: f64,
}

impl Page {
    fn place(&mut self, x: f64, y: f64, part: Markup) {
        self.parts.push(html! { g transform=(format!("translate({x:.1} {y:.1})")) { (part) } });
    }

    /// Lists named signs side by side, in as many lines as a page of this `width` needs.
    fn list(&mut self, entries: Vec<(&str, Markup)>, width: f64) {
        let characters = longest(entries.iter().map(|entry| entry.0));
        let pitch = KEY_PITCH.max(CHARACTER * characters as f64 + GAP);
        let in_a_line = ((width - GAP) / pitch).max(1.0) as usize;
        let lines = entries.len().div_ceil(in_a_line).max(1);
        for (index, (name, symbol)) in entries.into_iter().enumerate() {
            let x = GAP + pitch * (index % in_a_line) as f64;
            let y = self.top + KEY_HEIGHT * (index / in_a_line + 1) as f64 - 6.0;
            self.place(x, y, html! { (symbol) text x="20" { (name) } });
        }
        self.top += KEY_HEIGHT * lines as f64;
    }
}

pub(in crate::figure) fn draw(
    maps: &[Map],
    columns: usize,
    page_width: f64,
) -> Result<String, FigureError> {
    check(maps, columns)?;
    let margin = maps.iter().map(left_margin).fold(0.0, f64::max);
    let room = (page_width - GAP) / columns as f64 - GAP - margin;
    let widest =
        maps.iter().map(|map| map.cell_size(room) * map.grid.columns as f64).fold(0.0, f64::max);
    let pitch = widest.max(room.min(SCALE_WIDTH)) + GAP + margin;
    let shared_scale = common_scale(maps);

    let mut page = Page::default();
    for group in maps.chunk_by(|_, next| next.heading.is_none()) {
        if let Some(heading) = &group[0].heading {
            page.top += HEADING_HEIGHT;
            page.place(
                GAP,
                page.top - 4.0,
                html! { text font-size="15" font-weight="bold" { (heading) } },
            );
        }
        let group_scale = common_scale(group);
        for row in group.chunks(columns) {
            let title_lines = row.iter().map(|map| map.title.lines().count()).fold(1, usize::max);
            page.top += TITLE_HEIGHT + 6.0 + LINE * (title_lines - 1) as f64;
            let mut row_height: f64 = 0.0;
            for (column, map) in row.iter().enumerate() {
                let left = GAP + margin + column as f64 * pitch;
                let cell = map.cell_size(room);
                let below = map.ticks.map_or(margin, |both| ticks::room_below(&both[0], cell));
                let mut height = cell * map.grid.rows as f64 + below;
                page.place(left, page.top, map.draw(cell));
                if let (Some(scale), None) = (map.scale(), group_scale) {
                    let width = (pitch - GAP - margin).min(SCALE_WIDTH);
                    page.place(left, page.top + height, colour_bar(scale, width));
                    height += SCALE_HEIGHT;
                }
                row_height = row_height.max(height);
            }
            page.top += row_height;
        }
        if let (Some(scale), None) = (group_scale, shared_scale) {
            page.place(GAP, page.top, colour_bar(scale, SCALE_WIDTH));
            page.top += SCALE_HEIGHT;
        }
    }
    if let Some(scale) = shared_scale {
        page.place(GAP, page.top, colour_bar(scale, SCALE_WIDTH));
        page.top += SCALE_HEIGHT;
    }

    let mut width = (GAP + pitch * columns.min(maps.len()) as f64).max(page_width.min(480.0));
    let mut legends = Vec::new();
    for map in maps {
        if let Paint::Categories(_, categories) = map.paint
            && !legends.contains(&categories)
        {
            legends.push(categories);
        }
    }
    let names = legends.iter().flat_map(|categories| categories.entries()).map(|entry| entry.0);
    let headings = maps.iter().filter_map(|map| map.heading.as_deref());
    width = width.max(2.0 * GAP + 1.2 * CHARACTER * longest(names.chain(headings)) as f64).ceil();
    for categories in legends.into_iter().filter(|categories| categories.entries().len() > 0) {
        page.top += 6.0;
        page.list(categories.entries().collect(), width);
    }
    page.list(key::entries(maps), width);

    let height = (page.top + 8.0).ceil();
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox=(format!("0 0 {width} {height}")) font-family="sans-serif" font-size="13" {
            rect width="100%" height="100%" fill="#fff" {}
            @for part in page.parts { (part) }
        }
    };
    Ok(picture.into_string())
}

/// The scale of the `maps`, if they all have the same.
fn common_scale<'a>(maps: &'a [Map<'_>]) -> Option<&'a ColourScale> {
    maps[0].scale().filter(|&first| maps.iter().all(|map| map.scale() == Some(first)))
}

fn check(maps: &[Map], columns: usize) -> Result<(), FigureError> {
    if maps.is_empty()
        || columns == 0
        || maps.iter().any(|map| map.grid.rows * map.grid.columns == 0)
    {
        return Err(FigureError::Empty);
    }
    for map in maps {
        let expected = map.grid.cells.len();
        let counts = [map.painted_count(), map.network.map(|network| network.names.len())];
        if let Some(found) = counts.into_iter().flatten().find(|&count| count != expected) {
            return Err(FigureError::MapSize { map: map.title.clone(), expected, found });
        }
        let mut edges = map.network.iter().flat_map(|network| &network.edges).chain(&map.steps);
        if let Some(&(from, to)) = edges.find(|(from, to)| *from.max(to) >= expected) {
            return Err(FigureError::Edge { from, to });
        }
    }
    Ok(())
}

fn left_margin(map: &Map) -> f64 {
    match map.ticks {
        Some([_, rows]) => ticks::room_beside(rows),
        None if map.axes.is_some() => AXIS_ROOM,
        None => 0.0,
    }
}
