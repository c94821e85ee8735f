//! A comparison in pictures.

use mdp_report::{Axis, Chart, Estimate, Figure, Forest, Series};

use super::search::checkpoints;
use super::{CompareError, Compared, Measured, Role};

/// The grey of the optimum's line, which no entry gets.
const OPTIMUM_STYLE: usize = 7;

impl Compared {
    /// The learning curves and, if any have, the share of runs that have come near the optimum.
    ///
    /// # Errors
    /// If they cannot be drawn.
    pub fn figure(&self) -> Result<Figure, CompareError> {
        let (mut returns, mut arrivals) = (Vec::new(), Vec::new());
        for (style, result) in self.styled() {
            let name = match result.role {
                Role::Control => format!("{} (control)", result.name),
                _ => result.name.clone(),
            };
            // A band may reach where no mean can, and would then take the room of the curves.
            let ceiling = self.optimal_return().unwrap_or(f64::INFINITY);
            let curve = result.curves.mean()?.into_iter().map(|(episodes, mean)| {
                let interval =
                    mean.interval.map(|[low, high]| [low, high.min(ceiling.max(mean.value))]);
                (episodes, Estimate { interval, ..mean })
            });
            returns.push(Series::line(&name, style, curve).faint());
            arrivals.push(Series::line(name, style, self.arrivals(result)));
        }
        let chart = |title: &str, y, series| Chart {
            title: title.to_owned(),
            x: Axis::logarithmic("episodes"),
            y,
            series,
        };
        let mut caption =
            "Each point is the mean return of the episodes since the last, exploration \
                           included. Bands are Student's 95% intervals over the runs."
                .to_owned();
        let mut charts = vec![chart("Return", Axis::linear("return of an episode"), returns)];
        if let Some(optimum) = self.optimal_return() {
            let ends = [1, self.episodes].map(|end| (end as f64, Estimate::exact(optimum)));
            charts[0].series.push(Series::line("optimum", OPTIMUM_STYLE, ends));
            caption += " They are cut at the optimum.";
        }
        if self.results.iter().any(|result| result.arrived_runs() > 0) {
            let share = Axis::linear("% of the runs").including(100.0);
            charts.push(chart("Runs that have come near the optimum", share, arrivals));
            caption += &format!(" {}", self.meaning_of_near());
        }
        Ok(Figure::charts("curves", &charts)?.captioned("Learning curves", caption))
    }

    /// Each difference with its interval, against the baseline and against the best control. `None` if
    /// the baseline stands alone.
    ///
    /// # Errors
    /// If they cannot be drawn.
    pub fn differences(&self) -> Result<Option<Figure>, CompareError> {
        let label = "difference in mean return";
        let mut forests = vec![
            Forest::new(format!("Against {}", self.baseline_name()), label),
            Forest::new("Against the best control", label),
        ];
        for (style, result) in self.styled() {
            for (forest, lead) in forests.iter_mut().zip([result.over_table, result.over_control]) {
                if let Some(lead) = lead {
                    forest.push(&result.name, style, lead);
                }
            }
        }
        forests.retain(|forest| !forest.is_empty());
        if forests.is_empty() {
            return Ok(None);
        }
        let caption = format!(
            "Right of 0 is faster learning, and a filled mark's interval excludes 0. {}",
            self.meaning_of_intervals()
        );
        Ok(Some(Figure::forests("differences", &forests)?.captioned("Differences", caption)))
    }

    /// The results, each with the style that it has in every figure.
    fn styled(&self) -> impl Iterator<Item = (usize, &Measured)> {
        (0..).filter(|&style| style != OPTIMUM_STYLE).zip(&self.results)
    }

    /// The percentage of the runs that had come near the optimum by each checkpoint.
    fn arrivals(&self, result: &Measured) -> impl Iterator<Item = (f64, Estimate)> {
        checkpoints(self.episodes).into_iter().map(|episodes| {
            let arrivals = result.runs.iter().filter_map(|run| run.arrival);
            let count = arrivals.filter(|arrival| arrival.episodes <= episodes).count();
            (episodes as f64, Estimate::exact(100.0 * count as f64 / result.runs.len() as f64))
        })
    }
}
