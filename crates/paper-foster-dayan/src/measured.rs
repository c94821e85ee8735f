//! The learning curves of one learner, and how two are compared and drawn.

use std::error::Error;

use mdp_core::observe::Stopped;
use mdp_experiments::Curves;
use mdp_experiments::paper::Result;
use mdp_report::{Axis, Chart, Estimate, Figure, Findings, Series, mean};

use crate::settings::Learning;

/// What metrics and charts call a learner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label {
    pub(crate) key: &'static str,
    pub(crate) name: &'static str,
    pub(crate) style: usize,
}

impl Label {
    pub(crate) const fn new(key: &'static str, name: &'static str, style: usize) -> Self {
        Self { key, name, style }
    }

    /// Says which learner met an `error`.
    pub(crate) fn blame(self, error: Box<dyn Error + Send + Sync>) -> Box<dyn Error + Send + Sync> {
        if error.is::<Stopped>() {
            error
        } else {
            format!("the learner \"{}\": {error}", self.name).into()
        }
    }
}

pub(crate) const TUNED_AUGMENTED: Label = Label::new("augmented", "learned fragments, tuned", 0);
pub(crate) const TUNED_RANDOM: Label = Label::new("random", "random fragments, tuned", 2);
pub(crate) const TUNED_CONVENTIONAL: Label = Label::new("conventional", "a table alone, tuned", 1);
pub(crate) const CONVENTIONAL: Label = Label::new("conventional", "conventional: a table alone", 1);

#[derive(Clone, Debug)]
pub(crate) struct Measured {
    pub(crate) label: Label,
    pub(crate) curves: Curves,
}

impl Measured {
    /// Takes each run's curve.
    pub(crate) fn new(label: Label, learning: Learning, runs: Vec<Vec<f64>>) -> Result<Self> {
        let every = learning.checkpoint_every;
        let checkpoints = (every..=learning.trials).step_by(every).map(|trial| trial as f64);
        Ok(Self { label, curves: Curves::new(checkpoints, runs)? })
    }

    /// Records the metric `PREFIX.KEY.mean_steps`.
    pub(crate) fn record(&self, prefix: &str, findings: &mut Findings) {
        let name = format!("{prefix}.{}.mean_steps", self.label.key);
        findings.metric(name, mean(&self.curves.run_means()));
    }

    /// How many more steps this learner takes than `other`, over the whole of learning. Their runs
    /// must be paired.
    pub(crate) fn minus(&self, other: &Self) -> Result<Estimate> {
        Ok(Estimate::paired_difference(&self.curves.run_means(), &other.curves.run_means())?)
    }

    /// How many fewer steps this learner takes than the best of its `rivals`, as [`Self::minus`].
    pub(crate) fn lead_over(&self, rivals: &[&Self]) -> Result<Estimate> {
        let leads = rivals.iter().map(|rival| rival.minus(self)).collect::<Result<Vec<_>>>()?;
        Ok(Estimate::least(&leads)?)
    }

    /// The ratio of this learner's steps to those of `other`, as [`Self::minus`].
    pub(crate) fn over(&self, other: &Self) -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&self.curves.run_means(), &other.curves.run_means())?)
    }

    /// Each run's steps at the last checkpoint.
    pub(crate) fn final_steps(&self, learning: Learning) -> Result<Vec<f64>> {
        Ok(self.curves.at((learning.checkpoints() * learning.checkpoint_every) as f64)?)
    }
}

/// The curves of the `learners`, beside the excess of the others over the first, which the title calls `first`.
pub(crate) fn learning_figure(id: &str, first: &str, learners: &[&Measured]) -> Result<Figure> {
    let charts = [
        steps_chart("A: Learning curves", learners)?,
        excess_chart(&format!("B: Over {first}"), learners[0], &learners[1..])?,
    ];
    Ok(Figure::charts(id, &charts)?)
}

pub(crate) fn steps_chart(title: &str, learners: &[&Measured]) -> Result<Chart> {
    let mut series = Vec::new();
    for Measured { label, curves } in learners {
        series.push(Series::line(label.name, label.style, curves.mean()?));
    }
    let y = Axis::logarithmic("mean steps to the goal");
    Ok(Chart { title: title.into(), x: trial_axis(), y, series })
}

pub(crate) fn excess_chart(
    title: &str,
    baseline: &Measured,
    learners: &[&Measured],
) -> Result<Chart> {
    let mut series = Vec::new();
    for Measured { label, curves } in learners {
        series.push(Series::line(label.name, label.style, curves.percent_over(&baseline.curves)?));
    }
    let y = Axis::linear("excess steps (%)").including(0.0);
    Ok(Chart { title: title.into(), x: trial_axis(), y, series })
}

fn trial_axis() -> Axis {
    Axis::linear("learning trials").including(0.0)
}
