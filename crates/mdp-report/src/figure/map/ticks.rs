//! Names for the columns and rows of a map.

use maud::{Markup, html};

use super::{CHARACTER, Grid, LINE};
use crate::figure::{longest, pixels};

/// Longer names stand upright where they do not fit side by side. Shorter ones are thinned out.
const LONGEST_THINNED: usize = 5;

/// What the columns or the rows of a map stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ticks {
    /// The name of the axis.
    pub label: String,
    /// The name of each column from the left, or of each row from the top.
    pub names: Vec<String>,
}

impl Ticks {
    fn width(&self) -> f64 {
        CHARACTER * longest(&self.names) as f64
    }

    fn stands_upright(&self, cell: f64) -> bool {
        let is_word = |name: &String| name.parse::<f64>().is_err();
        self.width() > cell
            && (longest(&self.names) > LONGEST_THINNED || self.names.iter().any(is_word))
    }

    /// The names that fit if each needs so many pixels, with the middle of their cells.
    fn thinned(&self, needed: f64, cell: f64) -> impl Iterator<Item = (String, &String)> {
        let least = (needed / cell).ceil().max(1.0) as usize;
        let power = 10_usize.pow(least.ilog10());
        let round = [power, 2 * power, 5 * power].into_iter().find(|&stride| stride >= least);
        let shown = self.names.iter().enumerate().step_by(round.unwrap_or(10 * power));
        shown.map(move |(index, name)| (pixels((index as f64 + 0.5) * cell), name))
    }
}

pub(super) fn room_beside(rows: &Ticks) -> f64 {
    rows.width() + LINE
}

pub(super) fn room_below(columns: &Ticks, cell: f64) -> f64 {
    LINE + 6.0 + if columns.stands_upright(cell) { columns.width() } else { LINE }
}

pub(super) fn draw([columns, rows]: &[Ticks; 2], grid: &Grid, cell: f64) -> Markup {
    let [width, height] = [grid.columns, grid.rows].map(|count| count as f64 * cell);
    html! {
        g font-size="12" text-anchor="end" {
            @for (y, name) in rows.thinned(LINE, cell) { text x="-6" y=(y) dy="4" { (name) } }
            @if columns.stands_upright(cell) {
                @for (x, name) in columns.thinned(LINE, cell) {
                    text transform="rotate(-90)" x=(pixels(-height - 6.0)) y=(x) dy="4" { (name) }
                }
            } @else {
                @let needed = if longest(&columns.names) > 1 { columns.width() + CHARACTER } else { CHARACTER + 3.0 };
                @for (x, name) in columns.thinned(needed, cell) {
                    text x=(x) y=(pixels(height + LINE)) text-anchor="middle" { (name) }
                }
            }
        }
        g text-anchor="middle" font-style="italic" {
            text x=(pixels(width / 2.0)) y=(pixels(height + room_below(columns, cell) - 5.0)) { (columns.label) }
            text transform="rotate(-90)" x=(pixels(-height / 2.0)) y=(pixels(-rows.width() - 12.0)) { (rows.label) }
        }
    }
}
