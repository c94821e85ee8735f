//! What a line chart shows.

use crate::{Estimate, Field, Table};

/// One panel of curves over two axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// The heading.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The curves, in the order of the legend.
    pub series: Vec<Series>,
}

/// An axis, whose range follows the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(super) label: String,
    pub(super) logarithmic: bool,
    pub(super) includes: Option<f64>,
}

impl Axis {
    /// An evenly spaced axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), logarithmic: false, includes: None }
    }

    /// A logarithmic axis, for positive data.
    pub fn logarithmic(label: impl Into<String>) -> Self {
        Self { logarithmic: true, ..Self::linear(label) }
    }

    /// Widens the range to show `value`, such as 0.
    #[must_use]
    pub fn including(self, value: f64) -> Self {
        Self { includes: Some(value), ..self }
    }

    pub(super) fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.logarithmic)
    }
}

/// A measurement `y` at `x`. Its interval is drawn as a band or a bar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: Estimate,
}

/// A named curve or set of points.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(super) name: String,
    pub(super) style: usize,
    pub(super) joined: bool,
    pub(super) band_opacity: f64,
    pub(super) points: Vec<Point>,
}

impl Series {
    /// A curve with a band. `style` picks one of eight pairs of colour and dash that colour-blind
    /// readers can tell apart: give a method the same style in every chart.
    pub fn line(
        name: impl Into<String>,
        style: usize,
        points: impl IntoIterator<Item = (f64, Estimate)>,
    ) -> Self {
        let points = points.into_iter().map(|(x, y)| Point { x, y }).collect();
        Self { name: name.into(), style, joined: true, band_opacity: 0.22, points }
    }

    /// Draws its band more lightly, for a chart in which many overlap.
    #[must_use]
    pub fn faint(self) -> Self {
        Self { band_opacity: 0.09, ..self }
    }

    /// Separate hollow marks with error bars, in the colour and the shape of `style`.
    pub fn marks(
        name: impl Into<String>,
        style: usize,
        points: impl IntoIterator<Item = (f64, Estimate)>,
    ) -> Self {
        Self { joined: false, ..Self::line(name, style, points) }
    }
}

pub(super) fn data(charts: &[Chart]) -> Table {
    let mut table = Table::new(["panel", "series", "x", "y", "low", "high"]);
    for chart in charts {
        for series in &chart.series {
            for &Point { x, y } in &series.points {
                let [low, high] = [0, 1].map(|end| Field::from(y.interval.map(|ends| ends[end])));
                let (panel, name) = (chart.title.as_str(), series.name.as_str());
                table.push([panel.into(), name.into(), x.into(), y.value.into(), low, high]);
            }
        }
    }
    table
}
