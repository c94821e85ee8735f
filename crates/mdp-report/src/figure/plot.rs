//! Drawing line charts.

use std::ops::Range;

use plotters::chart::MeshStyle;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::chart::Point;
use super::overlap::{Pixel, marks_where_hidden};
use super::{Axis, Chart, FigureError, Series};
use crate::significant;

/// Plotters snaps to whole pixels, so we draw this many times larger than we show.
pub(super) const ZOOM: i32 = 4;
pub(super) const PANEL_WIDTH: i32 = 480 * ZOOM;
const PLOT_HEIGHT: i32 = 330 * ZOOM;
const LEGEND_ROW: i32 = 19 * ZOOM;
const LEFT_MARGIN: i32 = 66 * ZOOM;
pub(super) const FONT: &str = "sans-serif";
/// An axis spans at least this part of its numbers, so that its labels of six digits differ.
/// Plotters would fill an axis of a few rounding errors with millions of ticks.
const NARROWEST_AXIS: f64 = 2e-4;
/// Beyond this, the length of an axis could overflow.
const LARGEST_ON_AN_AXIS: f64 = f64::MAX / 16.0;

/// Okabe and Ito's colours, each with its own (dash, gap) so that grey prints work too.
const STYLES: [(RGBColor, Option<(i32, i32)>); 8] = [
    (RGBColor(0, 114, 178), None),
    (RGBColor(213, 94, 0), Some((9, 4))),
    (RGBColor(0, 158, 115), Some((2, 3))),
    (RGBColor(204, 121, 167), Some((16, 4))),
    (RGBColor(230, 159, 0), Some((5, 3))),
    (RGBColor(86, 180, 233), Some((9, 9))),
    (RGBColor(0, 0, 0), Some((2, 6))),
    (RGBColor(120, 120, 120), Some((24, 3))),
];

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

impl<E: std::error::Error + Send + Sync> From<DrawingAreaErrorKind<E>> for FigureError {
    fn from(error: DrawingAreaErrorKind<E>) -> Self {
        Self::Drawing(error.to_string())
    }
}

pub(super) fn colour(style: usize) -> RGBColor {
    STYLES[style % STYLES.len()].0
}

pub(super) fn draw(charts: &[Chart], columns: usize) -> Result<String, FigureError> {
    let longest_legend =
        charts.iter().map(|chart| chart.series.len()).max().ok_or(FigureError::Empty)?;
    let height = PLOT_HEIGHT + LEGEND_ROW * (longest_legend as i32 + 1);
    draw_panels(charts, columns, height, |chart, panel, page| {
        let (plot, legend) = panel.split_vertically(PLOT_HEIGHT);
        let are_marked = draw_plot(chart, &plot, page)?;
        draw_legend(chart, &are_marked, &legend)
    })
}

/// Lays out the `panels`, so many to a row. `draw` gets each with its own area and the whole page.
pub(super) fn draw_panels<T>(
    panels: &[T],
    columns: usize,
    panel_height: i32,
    draw: impl Fn(&T, &Area, &Area) -> Result<(), FigureError>,
) -> Result<String, FigureError> {
    let (rows, columns) = (panels.len().div_ceil(columns), panels.len().min(columns));
    let (width, height) = (PANEL_WIDTH * columns as i32, panel_height * rows as i32);

    let mut svg = String::new();
    {
        let page =
            SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
        page.fill(&WHITE)?;
        for (panel, area) in panels.iter().zip(page.split_evenly((rows, columns))) {
            draw(panel, &area, &page)?;
        }
        page.present()?;
    }
    let size = |width, height| format!(r#"width="{width}" height="{height}""#);
    Ok(svg.replacen(&size(width, height), &size(width / ZOOM, height / ZOOM), 1))
}

/// Sets the lines and the fonts of a grid and its axes.
pub(super) fn in_house_style<'m, 'a, 'b, 'svg, Y: Ranged<ValueType = f64>>(
    mesh: &'m mut MeshStyle<'a, 'b, Ruler, Y, SVGBackend<'svg>>,
) -> &'m mut MeshStyle<'a, 'b, Ruler, Y, SVGBackend<'svg>> {
    mesh.max_light_lines(0)
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(226, 226, 226).stroke_width(ZOOM as u32))
        .axis_style(BLACK.stroke_width(ZOOM as u32))
        .set_all_tick_mark_size(4 * ZOOM)
        .label_style((FONT, 15 * ZOOM))
        .axis_desc_style((FONT, 16 * ZOOM))
}

/// Returns, for each series, whether its line got marks.
fn draw_plot(chart: &Chart, area: &Area, page: &Area) -> Result<Vec<bool>, FigureError> {
    let points = || chart.series.iter().flat_map(|series| &series.points);
    let fits = |point: &Point| chart.x.can_show(point.x) && chart.y.can_show(point.y.value);
    for series in &chart.series {
        if !series.points.iter().all(fits) {
            return Err(FigureError::Point { series: series.name.clone() });
        }
    }
    let x = Ruler::new(&chart.x, points().map(|point| point.x))?;
    let heights = points().flat_map(|point| point.y.bounds().into_iter().chain([point.y.value]));
    let y = Ruler::new(&chart.y, heights.filter(|&height| chart.y.can_show(height)))?;
    let visible = y.range();

    let mut plot = ChartBuilder::on(area)
        .caption(&chart.title, (FONT, 18 * ZOOM))
        .margin_top(8 * ZOOM)
        .margin_right(20 * ZOOM)
        .x_label_area_size(44 * ZOOM)
        .y_label_area_size(LEFT_MARGIN)
        .build_cartesian_2d(x, y)?;
    in_house_style(&mut plot.configure_mesh())
        .x_desc(&chart.x.label)
        .y_desc(&chart.y.label)
        .x_labels(8)
        .y_labels(8)
        .draw()?;

    // All bands come first, so that none lies over a line.
    let mut traces = Vec::new();
    for series in &chart.series {
        let trace = |height: &dyn Fn(&Point) -> f64| -> Vec<Pixel> {
            let pixel = |point: &Point| {
                plot.backend_coord(&(point.x, height(point).clamp(visible.start, visible.end)))
            };
            series.points.iter().map(pixel).collect()
        };
        let [lows, highs] = [0, 1].map(|end| trace(&|point| point.y.bounds()[end]));
        let colour = colour(series.style);
        if series.joined {
            let outline: Vec<Pixel> = lows.into_iter().chain(highs.into_iter().rev()).collect();
            page.draw(&Polygon::new(outline, colour.mix(series.band_opacity)))?;
        } else {
            for (low, high) in lows.into_iter().zip(highs) {
                page.draw(&PathElement::new([low, high], colour.stroke_width(ZOOM as u32)))?;
            }
        }
        traces.push(trace(&|point| point.y.value));
    }
    for (series, trace) in chart.series.iter().zip(&traces) {
        draw_series(series, trace.clone(), page)?;
    }

    let lines = chart
        .series
        .iter()
        .zip(&traces)
        .map(|(series, trace)| if series.joined { &trace[..] } else { &[] });
    let marks = marks_where_hidden(&Vec::from_iter(lines), 3 * ZOOM);
    for (series, pixels) in chart.series.iter().zip(&marks) {
        pixels.iter().try_for_each(|&pixel| draw_mark(series.style, pixel, page))?;
    }
    Ok(marks.iter().map(|pixels| !pixels.is_empty()).collect())
}

/// A mark that tells a line from those that run along it.
fn draw_mark(style: usize, pixel: Pixel, area: &Area) -> Result<(), FigureError> {
    let colour = colour(style);
    match style % 3 {
        0 => area.draw(&Circle::new(pixel, 4 * ZOOM, colour.filled()))?,
        1 => area.draw(&TriangleMarker::new(pixel, 5 * ZOOM, colour.filled()))?,
        _ => area.draw(&Cross::new(pixel, 4 * ZOOM, colour.stroke_width(2 * ZOOM as u32)))?,
    }
    Ok(())
}

/// A point that stands alone. It is hollow and has shapes of its own, so that it is not taken for
/// the mark of a line, and hides neither a line nor another point.
fn draw_point(style: usize, (x, y): Pixel, area: &Area) -> Result<(), FigureError> {
    let corners: &[Pixel] = match style % 3 {
        0 => &[(-5, -5), (5, -5), (5, 5), (-5, 5)],
        1 => &[(0, -7), (7, 0), (0, 7), (-7, 0)],
        _ => &[(-7, -4), (7, -4), (0, 8)],
    };
    // Going on past the first corner closes it as sharply as the others.
    let outline = corners.iter().chain(&corners[..2]);
    let outline = Vec::from_iter(outline.map(|(dx, dy)| (x + dx * ZOOM, y + dy * ZOOM)));
    let pen = colour(style).stroke_width(3 * ZOOM as u32 / 2);
    Ok(area.draw(&PathElement::new(outline, pen))?)
}

fn draw_series(series: &Series, pixels: Vec<Pixel>, area: &Area) -> Result<(), FigureError> {
    let colour = colour(series.style);
    // Past the first round of styles, each colour takes another's dashes.
    let dashes =
        STYLES[(series.style % STYLES.len() + series.style / STYLES.len()) % STYLES.len()].1;
    let pen = colour.stroke_width(2 * ZOOM as u32);
    match dashes {
        _ if !series.joined => {
            for pixel in pixels {
                draw_point(series.style, pixel, area)?;
            }
        }
        Some((dash, gap)) => {
            area.draw(&DashedPathElement::new(pixels, dash * ZOOM, gap * ZOOM, pen))?
        }
        None => area.draw(&PathElement::new(pixels, pen))?,
    }
    Ok(())
}

/// The legend lies under the plot, where it can hide no curve.
fn draw_legend(chart: &Chart, are_marked: &[bool], area: &Area) -> Result<(), FigureError> {
    let font = TextStyle::from((FONT, 16 * ZOOM)).pos(Pos::new(HPos::Left, VPos::Center));
    for ((row, series), &is_marked) in (1..).zip(&chart.series).zip(are_marked) {
        let at = |x| (LEFT_MARGIN + x * ZOOM, row * LEGEND_ROW - LEGEND_ROW / 4);
        draw_series(series, if series.joined { vec![at(0), at(38)] } else { vec![at(19)] }, area)?;
        if is_marked {
            draw_mark(series.style, at(19), area)?;
        }
        area.draw_text(&series.name, &font, at(46))?;
    }
    Ok(())
}

/// Either kind of plotters axis as one type, since charts choose at run time.
pub(super) enum Ruler {
    Linear(RangedCoordf64),
    Logarithmic(LogCoord<f64>),
}

impl Ruler {
    pub(super) fn new(axis: &Axis, values: impl Iterator<Item = f64>) -> Result<Self, FigureError> {
        let extra = axis.includes.filter(|&value| axis.can_show(value));
        let ends = values.chain(extra).map(|value| (value, value));
        let (low, high) =
            ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).ok_or(FigureError::Empty)?;
        let size = low.abs().max(high.abs());
        if size > LARGEST_ON_AN_AXIS {
            return Err(FigureError::Drawing(format!("{size:e} is too large for an axis")));
        }
        if axis.logarithmic {
            let margin = 1.1;
            return Ok(Self::Logarithmic((low / margin..high * margin).log_scale().into()));
        }
        if high == low {
            let margin = size.max(1.0);
            return Ok(Self::Linear((low - margin..high + margin).into()));
        }
        let margin = (0.03 * (high - low)).max((NARROWEST_AXIS * size - (high - low)) / 2.0);
        let start = if extra == Some(low) { low } else { low - margin };
        Ok(Self::Linear((start..high + margin).into()))
    }
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        match self {
            Self::Linear(axis) => axis.map(value, limit),
            Self::Logarithmic(axis) => axis.map(value, limit),
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let Range { start, end } = self.range();
        let evenly = RangedCoordf64::from(start..end).key_points(hint.bold_points().max(2));
        let Self::Logarithmic(axis) = self else { return evenly };
        match end / start {
            ..6.0 => evenly,
            // Plotters would mark only the powers of ten, too few to read a short axis by.
            ..1000.0 => {
                let decades =
                    (start.log10().floor() as i32..=end.log10() as i32).map(|n| 10f64.powi(n));
                let ticks = decades.flat_map(|decade| [decade, 2.0 * decade, 5.0 * decade]);
                ticks.filter(|tick| (start..=end).contains(tick)).collect()
            }
            _ => axis.key_points(hint.bold_points().max(2)),
        }
    }

    fn range(&self) -> Range<f64> {
        match self {
            Self::Linear(axis) => axis.range(),
            Self::Logarithmic(axis) => axis.range(),
        }
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format(value: &f64) -> String {
        if value.abs() >= 1e6 { format!("{value:e}") } else { significant(*value, 6) }
    }
}
