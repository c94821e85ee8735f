//! Two variants of one experiment, on the same seeds.

use mdp_core::Seed;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, mean};

/// Each run's measurement in two variants, of which a claim expects the first to measure more.
#[derive(Clone, Debug)]
pub(crate) struct Variants {
    /// It names the seed, the metrics and the claim.
    id: &'static str,
    runs: Vec<Vec<f64>>,
}

/// What a report says of [`Variants`].
pub(crate) struct Wording<'a> {
    /// The ends of the names of the two metrics.
    pub(crate) metrics: [&'a str; 2],
    pub(crate) source: &'a str,
    pub(crate) statement: &'a str,
    pub(crate) quantity: &'a str,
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

    pub(crate) fn judge(&self, wording: &Wording, findings: &mut Findings) -> Result<()> {
        for (metric, runs) in wording.metrics.iter().zip(&self.runs) {
            findings.metric(format!("{}.{metric}", self.id), mean(runs));
        }
        let difference = Estimate::paired_difference(&self.runs[0], &self.runs[1])?;
        Claims::new(findings, wording.source, Setting::Reconstructed).add(
            self.id,
            wording.statement,
            wording.quantity,
            Rule::Above(0.0),
            difference,
        );
        Ok(())
    }
}
