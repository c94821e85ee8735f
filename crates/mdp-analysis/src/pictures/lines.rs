//! States along one variable whose values are numbers.

use mdp_core::{CompressedRows, StateId};
use mdp_formats::Model;
use mdp_formats::variables::Variable;
use mdp_report::{Axis, Chart, Estimate, Figure, FigureError, Series};

use super::layer::{Layer, Paint, commonest, mean};
use super::view::View;
use crate::text::printable;

/// A chart has only this many styles of line.
const SERIES_IN_A_CHART: usize = 8;
/// A file takes no further layer once it has this many charts.
const MOST_CHARTS: usize = 48;
/// A chart is too narrow to show more points, so a longer line is sampled evenly.
const MOST_POINTS: usize = 1000;

pub(super) struct Lines<'a> {
    variable: &'a Variable,
    lines: Vec<Line>,
    remark: String,
}

struct Line {
    name: String,
    places: Vec<f64>,
    /// The states at each of the places.
    members: CompressedRows<StateId>,
}

impl<'a> Lines<'a> {
    /// The lines of a `view` over one variable of numbers.
    pub(super) fn of(view: &View<'a>) -> Option<Self> {
        let variable = view.across;
        let numbers = variable.numbers().filter(|_| view.upright.is_none())?;
        let mut lines = Vec::new();
        for facet in &view.facets {
            let placed =
                facet.states.iter().filter_map(|&state| Some((variable.of(state)?, state)));
            let mut placed = Vec::from_iter(placed);
            placed.sort_unstable();
            let points = Vec::from_iter(placed.chunk_by(|a, b| a.0 == b.0));
            let name = facet.values.join(", ");
            let mut line = Line { name, places: Vec::new(), members: CompressedRows::new() };
            for together in points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)) {
                line.places.push(numbers[together[0].0]);
                line.members.push_row(together.iter().map(|&(_, state)| state));
            }
            lines.push(line);
        }
        Some(Self { variable, lines, remark: view.remark.clone() })
    }

    /// The SVG of as many `layers` as there is room for, unless none has a finite point.
    pub(super) fn draw(
        &self,
        model: &Model,
        layers: &mut dyn Iterator<Item = Layer>,
    ) -> Result<Option<String>, FigureError> {
        let mut charts = Vec::new();
        while charts.len() < MOST_CHARTS
            && let Some(mut layer) = layers.next()
        {
            Layer::paint_actions(std::slice::from_mut(&mut layer), model.action_names());
            charts.extend(self.charts(&layer).into_iter().filter(|chart| !chart.series.is_empty()));
        }
        if charts.is_empty() {
            return Ok(None);
        }
        Ok(Some(Figure::charts("", &charts)?.svg))
    }

    fn charts(&self, layer: &Layer) -> Vec<Chart> {
        let chart = |title: &str, upright: &str, series: Vec<Series>| Chart {
            title: format!("{title}{}", self.remark),
            x: Axis::linear(printable(self.variable.name())),
            y: Axis::linear(upright),
            series,
        };
        match &layer.paint {
            Paint::Nothing => Vec::new(),
            Paint::Values(values, scale) => {
                let series = |(style, line): (usize, &Line)| {
                    let points = line
                        .points(|states| Some(mean(values, states)).filter(|it| it.is_finite()));
                    let name = if line.name.is_empty() { &scale.label } else { &line.name };
                    match points.len() {
                        0 => None,
                        1 => Some(Series::marks(name, style, points)),
                        _ => Some(Series::line(name, style, points)),
                    }
                };
                let all_series =
                    |lines: &[Line]| lines.iter().enumerate().filter_map(series).collect();
                let batches = self.lines.chunks(SERIES_IN_A_CHART);
                batches.map(|lines| chart(&layer.title, &scale.label, all_series(lines))).collect()
            }
            Paint::Categories { of_states, names, noun } => {
                let one_chart = |line: &Line| {
                    let title = if line.name.is_empty() {
                        &layer.title
                    } else {
                        &format!("{}: {}", layer.title, line.name)
                    };
                    let noun = noun.unwrap_or("place in the key");
                    chart(title, noun, line.categories(of_states, names, noun))
                };
                self.lines.iter().map(one_chart).collect()
            }
        }
    }
}

impl Line {
    fn points(&self, height: impl Fn(&[StateId]) -> Option<f64>) -> Vec<(f64, Estimate)> {
        let all = self.places.iter().zip(self.members.iter());
        all.filter_map(|(&place, states)| Some((place, Estimate::exact(height(states)?)))).collect()
    }

    /// Marks at the height of each category's number: a series for each that has a name, and one for the rest.
    fn categories(&self, of_states: &[Option<usize>], names: &[String], noun: &str) -> Vec<Series> {
        let named = names.iter().map(String::as_str).chain([noun]).enumerate();
        let series = named.filter_map(|(style, name)| {
            let points = self.points(|states| {
                let category = commonest(of_states, states)?;
                (category.min(names.len()) == style).then_some(category as f64)
            });
            (!points.is_empty()).then(|| Series::marks(name, style, points))
        });
        series.collect()
    }
}
