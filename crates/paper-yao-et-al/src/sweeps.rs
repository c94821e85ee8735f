//! The error of several methods as one setting varies.

use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result, Section, check_range, check_runs};
use mdp_report::{Axis, Chart, Estimate, Figure, Findings, Series, Table, mean};

use crate::methods::{Learner, Method, error_curves};
use crate::settings::{MAX_EPISODES, Settings, Sweeps};

/// The episode at which our errors come closest to the paper's plots.
const PLOTTED_EPISODE: u32 = 100;

/// What we read off one of the paper's plots.
pub(crate) struct Plot {
    /// The name of the setting that varies.
    pub(crate) label: &'static str,
    /// Its first and last value.
    pub(crate) ends: [f64; 2],
    /// Each method, with its RMSE at those ends.
    pub(crate) errors: &'static [(Method, [f64; 2])],
}

/// Several methods at several values of one setting, on shared trajectories.
#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    methods: Vec<Method>,
    values: Vec<f64>,
    /// For each method in turn, the error at each value.
    curves: Vec<Curves>,
}

impl Sweep {
    pub(crate) fn check(settings: &Settings) -> Result<()> {
        settings.chain.check()?;
        settings.learner.check()?;
        check_runs("sweeps.sets", settings.sweeps.sets)?;
        check_range("sweeps.late", settings.sweeps.late, 2..=MAX_EPISODES)?;
        Ok(check_range("sweeps.early", settings.sweeps.early, 1..=settings.sweeps.late - 1)?)
    }

    /// `vary` gives a learner one of the `values`. `stage` names the seed.
    pub(crate) fn run(
        settings: &Settings,
        context: Context,
        stage: &str,
        methods: &[Method],
        values: &[f64],
        vary: fn(Learner, f64) -> Learner,
    ) -> Result<Self> {
        let chain = BoyanChain::new(settings.chain.features)?;
        let mut learners = Vec::new();
        for method in methods {
            let printed = method.as_printed(&settings.learner);
            learners.extend(values.iter().map(|&value| vary(printed, value)));
        }
        let Sweeps { sets, early, late } = settings.sweeps;
        let curves =
            error_curves(context.share(1.0), stage, &chain, &learners, &[early, late], sets)?;
        Ok(Self { methods: methods.into(), values: values.into(), curves })
    }

    /// The first and the last value.
    pub(crate) fn ends(&self) -> [f64; 2] {
        [self.values[0], self.values[self.values.len() - 1]]
    }

    fn errors(&self, (method, setting): (Method, f64), episodes: u32) -> Result<Vec<f64>> {
        let row = self.methods.iter().position(|&other| other == method);
        let column = self.values.iter().position(|&other| other == setting);
        let (row, column) = row.zip(column).ok_or("the sweep did not cover this learner")?;
        Ok(self.curves[row * self.values.len() + column].at(episodes.into())?)
    }

    /// The least of the ratios of errors between `pairs` of a slower and a faster learner.
    pub(crate) fn least_ratio(
        &self,
        episodes: u32,
        pairs: impl IntoIterator<Item = [(Method, f64); 2]>,
    ) -> Result<Estimate> {
        let ratio = |[slower, faster]: [_; 2]| -> Result<Estimate> {
            Ok(Estimate::paired_ratio(
                &self.errors(slower, episodes)?,
                &self.errors(faster, episodes)?,
            )?)
        };
        Ok(Estimate::least(&pairs.into_iter().map(ratio).collect::<Result<Vec<_>>>()?)?)
    }

    /// The ratio of the summed errors of two groups of learners.
    pub(crate) fn pooled_ratio(
        &self,
        episodes: u32,
        slower: &[(Method, f64)],
        faster: &[(Method, f64)],
    ) -> Result<Estimate> {
        let sums = |group: &[(Method, f64)]| -> Result<Vec<f64>> {
            let mut sums = Vec::new();
            for &learner in group {
                let errors = self.errors(learner, episodes)?;
                sums.resize(errors.len(), 0.0);
                for (sum, error) in sums.iter_mut().zip(errors) {
                    *sum += error;
                }
            }
            Ok(sums)
        };
        Ok(Estimate::paired_ratio(&sums(slower)?, &sums(faster)?)?)
    }

    /// Shared trajectories make differences far surer than means, so bands would only mislead.
    pub(crate) fn chart(&self, x: Axis, episodes: u32) -> Result<Chart> {
        let line = |&method: &Method| -> Result<Series> {
            let point = |&setting: &f64| -> Result<_> {
                Ok((setting, Estimate::exact(mean(&self.errors((method, setting), episodes)?))))
            };
            Ok(Series::line(
                method.name(),
                method.style(),
                self.values.iter().map(point).collect::<Result<Vec<_>>>()?,
            ))
        };
        let series = self.methods.iter().map(line).collect::<Result<_>>()?;
        Ok(Chart {
            title: format!("After {episodes} episodes"),
            x,
            y: Axis::linear("Mean RMSE"),
            series,
        })
    }

    /// Records the errors of the methods in the paper's `plot`, after so many `episodes`.
    pub(crate) fn record(
        &self,
        id: &str,
        plot: &Plot,
        episodes: u32,
        findings: &mut Findings,
    ) -> Result<()> {
        for &(method, _) in plot.errors {
            let error = |value| -> Result<f64> {
                Ok(Estimate::mean(&self.errors((method, value), episodes)?)?.value)
            };
            let [first, last] = self.ends();
            findings.metric(format!("{id}.{}.rmse_at_first_setting", method.id()), error(first)?);
            findings
                .metric(format!("{id}.{}.rmse_rise", method.id()), error(last)? - error(first)?);
        }
        Ok(())
    }

    /// Draws the figure `id` and a table, with those of the paper's values that the sweep covers.
    pub(crate) fn draw(
        &self,
        id: &str,
        plot: &Plot,
        sweeps: &Sweeps,
        section: &mut Section,
    ) -> Result<()> {
        let mut table =
            Table::new(["Method", plot.label, "RMSE in the paper", "Ours, with 95% interval"]);
        let mut late = self.chart(Axis::linear(plot.label), sweeps.late)?;
        for &(method, errors) in plot.errors {
            let mut marks = Vec::new();
            for value in self.ends() {
                let end = plot.ends.iter().position(|&end| end == value);
                let printed = end.filter(|_| sweeps.late == PLOTTED_EPISODE).map(|end| errors[end]);
                if let Some(printed) = printed {
                    marks.push((value, Estimate::exact(printed)));
                }
                let ours = Estimate::mean(&self.errors((method, value), sweeps.late)?)?;
                table.push([
                    method.name().into(),
                    value.into(),
                    printed.into(),
                    format!("{ours:.3}").into(),
                ]);
            }
            if !marks.is_empty() {
                let name = format!("{}, read off the paper's plot", method.name());
                late.series.push(Series::marks(name, method.style(), marks));
            }
        }
        let early = self.chart(Axis::linear(plot.label), sweeps.early)?;
        section.figure(Figure::charts(id, &[late, early])?)?;
        section.table("table", table)
    }
}
