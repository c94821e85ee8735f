//! Figures: an SVG picture, its caption, and the data behind it.

mod chart;
mod diagram;
mod forest;
mod map;
mod overlap;
mod plot;

pub use chart::{Axis, Chart, Series};
pub use diagram::{Diagram, Emphasis};
pub use forest::Forest;
pub use map::{Categories, ColourScale, Grid, Map, Marker, Network, Ticks};

use crate::Table;

/// Maps with more cells get no second copy for narrow screens, which would double the size of the page.
const MOST_CELLS_DRAWN_TWICE: usize = 20_000;

/// Why a figure cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum FigureError {
    #[error("a figure needs at least one panel, and each panel some data")]
    Empty,
    #[error(
        "series {series:?} has a point that is not finite, or not positive on a logarithmic axis"
    )]
    Point { series: String },
    #[error("map {map:?} has {found} values for {expected} cells")]
    MapSize { map: String, expected: usize, found: usize },
    #[error("the edge from node {from} to node {to} has an unknown end, or is part of a cycle")]
    Edge { from: usize, to: usize },
    #[error("drawing failed: {0}")]
    Drawing(String),
}

/// A picture with its caption and data. Start from [`Self::charts`], [`Self::maps`] or
/// [`Self::diagram`].
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// The name of its files, without an extension.
    pub id: String,
    /// A few words, such as "Figure 8".
    pub title: String,
    /// What it shows, and how it was measured.
    pub caption: String,
    /// The picture. It enters the page as it is, so any text in it must be escaped.
    pub svg: String,
    /// The same picture with its panels stacked, for a narrow screen.
    pub narrow_svg: Option<String>,
    /// The numbers that were drawn.
    pub data: Table,
}

impl Figure {
    /// A figure with a picture of the caller's own making.
    pub fn new(id: impl Into<String>, svg: String, data: Table) -> Self {
        Self {
            id: id.into(),
            title: String::new(),
            caption: String::new(),
            svg,
            narrow_svg: None,
            data,
        }
    }

    /// Line charts, two to a row.
    ///
    /// # Errors
    /// If there is nothing to draw, or a point does not fit its axes.
    pub fn charts(id: impl Into<String>, charts: &[Chart]) -> Result<Self, FigureError> {
        let mut figure = Self::new(id, plot::draw(charts, 2)?, chart::data(charts));
        if charts.len() > 1 {
            figure.narrow_svg = Some(plot::draw(charts, 1)?);
        }
        Ok(figure)
    }

    /// Forest plots, two to a row.
    ///
    /// # Errors
    /// If a plot has no row, or an estimate is not finite.
    pub fn forests(id: impl Into<String>, forests: &[Forest]) -> Result<Self, FigureError> {
        let mut figure = Self::new(id, forest::draw(forests, 2)?, forest::data(forests));
        if forests.len() > 1 {
            figure.narrow_svg = Some(forest::draw(forests, 1)?);
        }
        Ok(figure)
    }

    /// Maps of a grid, `columns` to a row.
    ///
    /// # Errors
    /// If there is nothing to draw, or a map does not fit its grid.
    pub fn maps(id: impl Into<String>, columns: usize, maps: &[Map]) -> Result<Self, FigureError> {
        let mut figure = Self::new(id, map::draw(maps, columns, map::PAGE_WIDTH)?, map::data(maps));
        if maps.len() > 1 && columns > 1 && figure.data.rows.len() <= MOST_CELLS_DRAWN_TWICE {
            let columns = if columns.is_multiple_of(4) { 2 } else { 1 };
            figure.narrow_svg = Some(map::draw(maps, columns, map::NARROW_PAGE_WIDTH)?);
        }
        Ok(figure)
    }

    /// Nodes and edges.
    ///
    /// # Errors
    /// If there is no node, a place is not finite, or an edge has an unknown end.
    pub fn diagram(id: impl Into<String>, diagram: &Diagram) -> Result<Self, FigureError> {
        Ok(Self::new(id, diagram.draw()?, diagram.data()))
    }

    /// Sets the title and the caption.
    #[must_use]
    pub fn captioned(self, title: impl Into<String>, caption: impl Into<String>) -> Self {
        Self { title: title.into(), caption: caption.into(), ..self }
    }
}

/// The number of characters in the longest of the `texts`.
fn longest(texts: impl IntoIterator<Item: AsRef<str>>) -> usize {
    texts.into_iter().map(|text| text.as_ref().chars().count()).max().unwrap_or(0)
}

/// A coordinate or a length in an SVG, to a tenth of a pixel.
fn pixels(length: f64) -> String {
    format!("{length:.1}")
}
