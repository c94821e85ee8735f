//! Two variants of one experiment, on the same seeds.

use mdp_core::Seed;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Estimate, Findings, Table, mean};

/// Each run's measurement in two variants.
#[derive(Clone, Debug)]
pub(crate) struct Variants {
    /// It names the seed and the metrics.
    id: &'static str,
    runs: Vec<Vec<f64>>,
}

impl Variants {
    /// `measure` gets the variant, the number of the run, and its seed.
    pub(crate) fn run<V: Sync>(
        context: Context,
        id: &'static str,
        variants: [V; 2],
        runs: usize,
        measure: impl Fn(&V, usize, Seed) -> Result<f64> + Sync,
    ) -> Result<Self> {
        Ok(Self {
            id,
            runs: context.run_each(context.seed.child(id, 0), &variants, runs, measure)?,
        })
    }

    /// Records each variant's mean, as a metric whose name ends as in `metrics`.
    pub(crate) fn record(&self, metrics: [&str; 2], findings: &mut Findings) {
        for (metric, runs) in metrics.iter().zip(&self.runs) {
            findings.metric(format!("{}.{metric}", self.id), mean(runs));
        }
    }

    /// The first variant minus the second.
    pub(crate) fn difference(&self) -> Result<Estimate> {
        Ok(Estimate::paired_difference(&self.runs[0], &self.runs[1])?)
    }

    /// A row for each variant, with its name and its mean.
    pub(crate) fn table(&self, header: [&str; 2], names: [&str; 2]) -> Result<Table> {
        let mut table = Table::new(header);
        for (name, runs) in names.into_iter().zip(&self.runs) {
            table.push([name.into(), format!("{:.3}", Estimate::mean(runs)?).into()]);
        }
        Ok(table)
    }
}
