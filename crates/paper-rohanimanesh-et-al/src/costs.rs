//! The cost along the runs of several feature sets, as Figure 1 compares it.

use mdp_experiments::Curves;
use mdp_experiments::paper::Result;
use mdp_report::{Axis, Chart, Estimate, Findings, Series, mean};

use crate::feature_sets::Set;
use crate::settings::{Settings, TrialSettings};
use crate::trial::Trial;

pub(crate) const PERTURBED: Set = Set::Noise(0.1);

/// The cost of each window of each run, for several sets.
pub(crate) struct Costs<'a> {
    settings: &'a Settings,
    sets: Vec<(Set, Vec<&'a [f64]>)>,
}

impl<'a> Costs<'a> {
    /// Runs are paired by their seeds, so one that blew up with any of the sets is left out of all.
    pub(crate) fn new(settings: &'a Settings, trials: &[(Set, &'a [Trial])]) -> Result<Self> {
        let is_kept = |run: usize| trials.iter().all(|(_, trials)| trials[run].costs.is_some());
        let mut sets = Vec::new();
        for &(set, trials) in trials {
            let kept = (0..trials.len()).filter(|&run| is_kept(run));
            let runs = Vec::from_iter(kept.filter_map(|run| trials[run].costs.as_deref()));
            if runs.len() < 2 {
                return Err(
                    "too many runs blew up to compare their costs; lower learner.rates".into()
                );
            }
            sets.push((set, runs));
        }
        Ok(Self { settings, sets })
    }

    /// The `score` of each run of `set`.
    pub(crate) fn scores(&self, set: Set, score: impl Fn(&[f64]) -> f64) -> Vec<f64> {
        let of_set = self.sets.iter().filter(|(other, _)| *other == set);
        of_set.flat_map(|(_, runs)| runs).map(|costs| score(costs)).collect()
    }

    pub(crate) fn mean_cost(&self, set: Set) -> f64 {
        mean(&self.scores(set, mean))
    }

    /// Records each set's mean cost, under a name that begins with `prefix`.
    pub(crate) fn record(&self, prefix: &str, findings: &mut Findings) {
        for &(set, _) in &self.sets {
            findings.metric(format!("{prefix}.{}.mean_cost", set.id()), self.mean_cost(set));
        }
    }

    /// By how much the mean cost of `set` is below that of the best of its `rivals`.
    pub(crate) fn lead(&self, set: Set, rivals: &[Set]) -> Result<Estimate> {
        let own = self.scores(set, mean);
        let mut leads = Vec::new();
        for &rival in rivals {
            leads.push(Estimate::paired_difference(&self.scores(rival, mean), &own)?);
        }
        Ok(Estimate::least(&leads)?)
    }

    /// By how much each run of `set` costs less than that of its `rival`, at the start and at the end.
    pub(crate) fn leads_at_the_ends(&self, set: Set, rival: Set) -> [Vec<f64>; 2] {
        let trial = &self.settings.trial;
        let leads = |score: &dyn Fn(&[f64]) -> f64| -> Vec<f64> {
            let pairs = self.scores(rival, score).into_iter().zip(self.scores(set, score));
            pairs.map(|(theirs, own)| theirs - own).collect()
        };
        let first_cost = |costs: &[f64]| mean(&costs[..trial.judged / trial.window]);
        let final_cost = |costs: &[f64]| trial.final_cost(costs);
        [leads(&first_cost), leads(&final_cost)]
    }

    /// The level of the untrained policy, and over it the curve of each of the `shown` sets.
    pub(crate) fn chart(&self, title: &str, shown: &[Set], untrained_cost: f64) -> Result<Chart> {
        let TrialSettings { steps, window, .. } = self.settings.trial;
        let mut series = vec![untrained_level(self.ends(), untrained_cost)];
        for (set, runs) in self.sets.iter().filter(|(set, _)| shown.contains(set)) {
            let ends = (window..=steps).step_by(window).map(|step| step as f64);
            let curves = Curves::new(ends, runs.iter().map(|costs| costs.to_vec()).collect())?;
            let name = set.name(&self.settings.features);
            series.push(Series::line(name, set.style(), curves.mean()?));
        }
        Ok(Chart {
            title: title.into(),
            x: Axis::linear("Steps"),
            y: Axis::linear("Cost a step"),
            series,
        })
    }

    /// The first and the last step that a chart shows.
    pub(crate) fn ends(&self) -> [f64; 2] {
        [self.settings.trial.window as f64, self.settings.trial.steps as f64]
    }
}

pub(crate) fn untrained_level(ends: [f64; 2], cost: f64) -> Series {
    Series::line("Untrained", 7, ends.map(|x| (x, Estimate::exact(cost))))
}

pub(crate) fn best_level(ends: [f64; 2], cost: f64) -> Series {
    Series::line("The best policy", 6, ends.map(|x| (x, Estimate::exact(cost))))
}
