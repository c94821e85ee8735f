//! Many independent fits of one mixture, and how alike they are.

use mdp_core::Partition;
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Estimate, Map};
use value_mixtures::Fragments;

use crate::settings::{fits, flat_mixture};
use crate::world::{World, reading_order};

/// Independent flat fits to the same training goals.
pub(crate) struct Fits<'a> {
    pub(crate) world: &'a World,
    pub(crate) goals: &'a [Cell],
    pub(crate) fits: Vec<Fragments>,
}

impl<'a> Fits<'a> {
    /// Fits so many `fragments` to the `goals`, or to all goals if none is named.
    pub(crate) fn new(
        context: Context,
        stage: &str,
        world: &'a World,
        fragments: usize,
        goals: &'a [Cell],
    ) -> Result<Self> {
        let values = world.training_set(goals)?;
        let fit = |_, seed| flat_mixture(fragments).fit(&values, seed);
        let fits =
            context.runner.run(stage, context.seed.child(stage, 0), fits(context.scale), fit)?;
        Ok(Self { world, goals, fits })
    }

    pub(crate) fn partitions(&self) -> Vec<Partition> {
        self.fits.iter().map(Fragments::partition).collect()
    }

    pub(crate) fn likeliest(&self) -> &Fragments {
        &self.fits[likeliest(self.fits.iter().map(Fragments::log_likelihood))]
    }

    /// A map of each fragment of the likeliest fit.
    pub(crate) fn maps(&self, label: &str) -> Vec<Map<'a>> {
        let fit = self.likeliest();
        let map = |(number, fragment)| {
            self.world.membership_map(format!("{label} {number}"), fit, fragment, self.goals)
        };
        (1..).zip(reading_order(self.world, fit)).map(map).collect()
    }

    /// The median over the fits of `measure`.
    pub(crate) fn median(&self, measure: impl Fn(&Fragments) -> Result<f64>) -> Result<Estimate> {
        Ok(Estimate::median(&self.fits.iter().map(measure).collect::<Result<Vec<_>>>()?)?)
    }
}

/// The position of the greatest likelihood.
pub(crate) fn likeliest(log_likelihoods: impl Iterator<Item = f64>) -> usize {
    log_likelihoods
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(position, _)| position)
}

/// The adjusted Rand index of each partition with its own reference.
pub(crate) fn agreement<'a>(
    partitions: &[Partition],
    references: impl IntoIterator<Item = &'a Partition>,
) -> Result<Vec<f64>> {
    partitions
        .iter()
        .zip(references)
        .map(|(found, reference)| Ok(found.adjusted_rand_index(reference)?))
        .collect()
}

/// The median of `first − second`, fit by fit.
pub(crate) fn median_difference(first: &[f64], second: &[f64]) -> Result<Estimate> {
    Ok(Estimate::median(&first.iter().zip(second).map(|(a, b)| a - b).collect::<Vec<_>>())?)
}
