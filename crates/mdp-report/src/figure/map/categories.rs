//! Colours, outlines and numbers for things that have no order, such as rooms.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use maud::{Markup, html};

use super::key::swatch;
use super::{Grid, SMALLEST_CELL_WITH_NUMBER};
use crate::figure::pixels;

/// Light enough for black text, and far from the white, grey and black that mean other things. The
/// first seven are Okabe and Ito's, lightened where need be, which colour-blind readers can tell apart.
const PALETTE: [[u8; 3]; 16] = [
    [86, 180, 233],
    [230, 159, 0],
    [38, 178, 138],
    [240, 228, 66],
    [204, 121, 167],
    [226, 104, 52],
    [66, 128, 208],
    [176, 223, 138],
    [197, 176, 255],
    [255, 190, 190],
    [168, 126, 84],
    [160, 240, 236],
    [150, 160, 40],
    [150, 106, 214],
    [255, 218, 160],
    [240, 90, 130],
];
/// Outlines round smaller cells would hide them.
const SMALLEST_OUTLINED_CELL: f64 = 2.0;
/// A category gets a number if its cells cover a square of about this many pixels a side.
const SMALLEST_NUMBERED_SIDE: f64 = 20.0;

/// A colour for each of some categories, and the names that the key lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Categories {
    colours: Vec<[u8; 3]>,
    names: Vec<String>,
}

impl Categories {
    /// Colours for `count` categories, of which the pairs of `neighbours` lie side by side.
    ///
    /// Up to 16 get clearly different colours. More share those hues in slightly different tints,
    /// and neighbours get hues that are far apart.
    pub fn new(count: usize, neighbours: &BTreeSet<(usize, usize)>) -> Self {
        let mut earlier_neighbours = vec![Vec::new(); count];
        for &(a, b) in neighbours.iter().filter(|(a, b)| a != b && *a.max(b) < count) {
            earlier_neighbours[a.max(b)].push(a.min(b));
        }
        let mut uses = [0; PALETTE.len()];
        let mut colours = Vec::<[u8; 3]>::new();
        for beside in earlier_neighbours {
            let contrast = |hue: usize| {
                beside.iter().map(|&other| distance(PALETTE[hue], colours[other])).min()
            };
            let hue = if count <= PALETTE.len() {
                colours.len()
            } else {
                /// Beyond this squared distance, colours are plainly different, and variety matters more.
                const ENOUGH: u32 = 110 * 110;
                let merit = |&hue: &usize| {
                    (contrast(hue).map_or(ENOUGH, |it| it.min(ENOUGH)), usize::MAX - uses[hue])
                };
                (0..PALETTE.len()).rev().max_by_key(merit).unwrap_or(0)
            };
            colours.push(tint(PALETTE[hue], uses[hue]));
            uses[hue] += 1;
        }
        Self { colours, names: Vec::new() }
    }

    /// Lists the first categories in the key, under these `names`.
    #[must_use]
    pub fn named(self, names: Vec<String>) -> Self {
        Self { names, ..self }
    }

    pub(super) fn colour(&self, category: usize) -> String {
        let [red, green, blue] = self.colours.get(category).copied().unwrap_or([u8::MAX; 3]);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    pub(super) fn entries(&self) -> impl ExactSizeIterator<Item = (&str, Markup)> {
        self.names.iter().enumerate().map(|(at, name)| (name.as_str(), swatch(&self.colour(at))))
    }
}

fn distance(a: [u8; 3], b: [u8; 3]) -> u32 {
    a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

/// The `colour` for its use of this `number`, from 0. Each digit in base 4 darkens one channel.
fn tint(colour: [u8; 3], number: usize) -> [u8; 3] {
    std::array::from_fn(|channel| {
        colour[channel].saturating_sub(7 * (number >> (2 * channel) & 3) as u8)
    })
}

/// The edges between neighbouring cells of different categories, in units of cells.
pub(super) fn outlines(grid: &Grid, of_cells: &[Option<usize>], cell: f64) -> Markup {
    if cell < SMALLEST_OUTLINED_CELL {
        return html! {};
    }
    let mut outline = String::new();
    let mut last_in_column = BTreeMap::new();
    let mut last = None;
    for (&(row, column), &category) in grid.cells.iter().zip(of_cells) {
        if last
            .replace(((row, column + 1), category))
            .is_some_and(|it| it.0 == (row, column) && it.1 != category)
        {
            let _ = write!(outline, "M{column} {row}v1");
        }
        if last_in_column
            .insert(column, (row + 1, category))
            .is_some_and(|it| it.0 == row && it.1 != category)
        {
            let _ = write!(outline, "M{column} {row}h1");
        }
    }
    let width = format!("{:.3}", (1.2 / cell).min(0.25));
    html! { path d=(outline) fill="none" stroke="#222" stroke-linecap="square" stroke-width=(width) {} }
}

/// Each category's number: in all its cells if they are large, or else once, near its middle.
pub(super) fn numbers(grid: &Grid, of_cells: &[Option<usize>], cell: f64) -> Markup {
    let mut members = BTreeMap::<usize, Vec<[f64; 2]>>::new();
    for (&(row, column), category) in grid.cells.iter().zip(of_cells) {
        if let Some(category) = *category {
            members
                .entry(category)
                .or_default()
                .push([column, row].map(|at| (at as f64 + 0.5) * cell));
        }
    }
    let digits = members.keys().last().map_or(1, |last| last.to_string().len());
    let mut size = (0.42 * cell).min(1.5 * cell / digits as f64);
    if cell < SMALLEST_CELL_WITH_NUMBER {
        size = 12.0;
        members.retain(|_, cells| cell * (cells.len() as f64).sqrt() >= SMALLEST_NUMBERED_SIDE);
        for cells in members.values_mut() {
            let [x, y] = [0, 1]
                .map(|axis| cells.iter().map(|it| it[axis]).sum::<f64>() / cells.len() as f64);
            let away = |it: &[f64; 2]| (it[0] - x) * (it[0] - x) + (it[1] - y) * (it[1] - y);
            let middle = cells.iter().copied().min_by(|a, b| away(a).total_cmp(&away(b)));
            *cells = Vec::from_iter(middle);
        }
    }
    html! {
        g text-anchor="middle" font-size=(pixels(size)) {
            @for (category, cells) in &members {
                @for &[x, y] in cells { text x=(pixels(x)) y=(pixels(y + 0.36 * size)) { (category) } }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_a_hundred_rooms_has_its_own_colour_and_differs_plainly_from_those_beside_it() {
        let beside = (0..100).flat_map(|room| [(room, room + 1), (room, room + 10)]);
        let pairs = BTreeSet::from_iter(beside.filter(|pair| pair.1 < 100));
        let colours = Categories::new(100, &pairs).colours;
        assert_eq!(BTreeSet::from_iter(&colours).len(), 100);
        assert!(pairs.iter().all(|&(a, b)| distance(colours[a], colours[b]) > 80 * 80));
    }
}
