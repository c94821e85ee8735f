//! Forest plots: differences with their intervals, one above another.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::plot::{Area, FONT, PANEL_WIDTH, Ruler, ZOOM, colour, draw_panels, in_house_style};
use super::{Axis, FigureError, longest};
use crate::{Estimate, Field, Table};

const ROW_HEIGHT: i32 = 28 * ZOOM;
/// The room for the heading and the axis.
const FRAME_HEIGHT: i32 = 90 * ZOOM;
/// A wide letter's share of the margin that holds the names.
const LETTER_WIDTH: i32 = 9 * ZOOM;
/// Longer names are cut short, so that half of a panel is left for the intervals.
const LONGEST_NAME: usize = (PANEL_WIDTH / 2 / LETTER_WIDTH) as usize;

/// One panel of named differences, each with its interval, and a line at 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    title: String,
    label: String,
    rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
struct Row {
    name: String,
    style: usize,
    difference: Estimate,
}

impl Forest {
    /// A panel without rows, whose axis has this `label`.
    pub fn new(title: impl Into<String>, label: impl Into<String>) -> Self {
        Self { title: title.into(), label: label.into(), rows: Vec::new() }
    }

    /// Adds a row below the others, in the colour that a [`Series`](super::Series) of this `style` has.
    /// Its mark is filled if the interval excludes 0.
    pub fn push(&mut self, name: impl Into<String>, style: usize, difference: Estimate) {
        self.rows.push(Row { name: name.into(), style, difference });
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

pub(super) fn draw(forests: &[Forest], columns: usize) -> Result<String, FigureError> {
    if forests.iter().any(Forest::is_empty) {
        return Err(FigureError::Empty);
    }
    let rows = forests.iter().map(|forest| forest.rows.len()).max().ok_or(FigureError::Empty)?;
    let height = FRAME_HEIGHT + ROW_HEIGHT * rows as i32;
    draw_panels(forests, columns, height, |forest, area, page| {
        draw_forest(forest, rows, area, page)
    })
}

/// The panel has room for so many `rows`, so that its own line up with its neighbour's.
fn draw_forest(forest: &Forest, rows: usize, area: &Area, page: &Area) -> Result<(), FigureError> {
    let mut ends = vec![0.0];
    for Row { name, difference, .. } in &forest.rows {
        let [low, high] = difference.bounds();
        let own = [low, high, difference.value];
        if !own.iter().all(|end| end.is_finite()) {
            return Err(FigureError::Point { series: name.clone() });
        }
        ends.extend(own);
    }
    let x = Ruler::new(&Axis::linear(""), ends.into_iter())?;
    let names = Vec::from_iter(forest.rows.iter().map(|row| shortened(&row.name)));
    let letters = longest(&names);
    let top = rows as f64;
    let mut plot = ChartBuilder::on(area)
        .caption(&forest.title, (FONT, 18 * ZOOM))
        .margin_top(8 * ZOOM)
        .margin_right(20 * ZOOM)
        .margin_left(LETTER_WIDTH * (letters as i32 + 2))
        .x_label_area_size(44 * ZOOM)
        .build_cartesian_2d(x, 0.0..top)?;
    in_house_style(&mut plot.configure_mesh())
        .disable_y_mesh()
        .x_desc(&forest.label)
        .x_labels(6)
        .draw()?;

    let zero = [0.0, top].map(|height| plot.backend_coord(&(0.0, height)));
    page.draw(&PathElement::new(zero, BLACK.stroke_width(ZOOM as u32)))?;
    let left = plot.plotting_area().get_pixel_range().0.start;
    let font = TextStyle::from((FONT, 16 * ZOOM)).pos(Pos::new(HPos::Right, VPos::Center));
    for (index, (row, name)) in forest.rows.iter().zip(&names).enumerate() {
        let at = |value| plot.backend_coord(&(value, top - index as f64 - 0.5));
        let [low, high] = row.difference.bounds();
        let centre = at(row.difference.value);
        let pen = colour(row.style).stroke_width(2 * ZOOM as u32);
        let fill = if low > 0.0 || high < 0.0 { colour(row.style) } else { WHITE };
        page.draw(&PathElement::new([at(low), at(high)], pen))?;
        page.draw(&Circle::new(centre, 4 * ZOOM, fill.filled()))?;
        page.draw(&Circle::new(centre, 4 * ZOOM, pen))?;
        page.draw_text(name, &font, (left - 8 * ZOOM, centre.1))?;
    }
    Ok(())
}

fn shortened(name: &str) -> String {
    if name.chars().count() <= LONGEST_NAME {
        return name.to_owned();
    }
    name.chars().take(LONGEST_NAME - 1).chain(['…']).collect()
}

pub(super) fn data(forests: &[Forest]) -> Table {
    let mut table = Table::new(["panel", "row", "difference", "low", "high"]);
    for Forest { title, rows, .. } in forests {
        for Row { name, difference, .. } in rows {
            let [low, high] = difference.bounds().map(Field::from);
            table.push([
                title.as_str().into(),
                name.as_str().into(),
                difference.value.into(),
                low,
                high,
            ]);
        }
    }
    table
}
