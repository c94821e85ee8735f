//! Many independent fits of one mixture, and how alike they are.

use mdp_core::{FeatureTable, Partition};
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Estimate, Findings, Map, Rule, mean};
use value_mixtures::Fragments;

use crate::settings::{Mixture, Settings};
use crate::world::{World, reading_order};

/// The paper judges by eye. An adjusted Rand index of 0.8 is the usual mark of a good recovery of clusters.
pub(crate) const ALIKE: Rule = Rule::AtLeast(0.8);
/// Our margin for a share to count as nearly all.
pub(crate) const NEARLY_ALL: Rule = Rule::AtLeast(0.9);
pub(crate) const PURITY: &str = "median share of states that lie in their fragment's majority room";

/// Independent flat fits to the same training goals.
#[derive(Clone, Debug)]
pub(crate) struct Fits {
    goals: Vec<Cell>,
    fits: Vec<Fragments>,
}

impl Fits {
    /// Fits so many `fragments` to the `goals`, or to all goals if none is named.
    pub(crate) fn new(
        context: Context,
        world: &World,
        mixture: &Mixture,
        fragments: usize,
        goals: &[Cell],
    ) -> Result<Self> {
        let values = world.training_set(goals)?;
        let fit = |_, seed| Ok(mixture.flat(fragments).fit(&values, seed)?);
        Ok(Self { goals: goals.to_vec(), fits: context.run(context.seed, mixture.fits, fit)? })
    }

    /// The fits of maze B to its training goals.
    pub(crate) fn of_figure_5(
        context: Context,
        world: &World,
        settings: &Settings,
    ) -> Result<Self> {
        let Settings { maze_b, mixture, .. } = settings;
        let context = context.branch("Figure 5: two goals");
        Self::new(context, world, mixture, maze_b.fragments, &maze_b.training_goals)
    }

    pub(crate) fn partitions(&self) -> Vec<Partition> {
        self.fits.iter().map(Fragments::partition).collect()
    }

    pub(crate) fn likeliest(&self) -> &Fragments {
        &self.fits[likeliest(self.fits.iter().map(Fragments::log_likelihood))]
    }

    /// A map of each fragment of the likeliest fit.
    pub(crate) fn maps<'a>(&self, world: &'a World, label: &str) -> Vec<Map<'a>> {
        let fit = self.likeliest();
        let map = |(number, fragment)| {
            world.membership_map(format!("{label} {number}"), fit, fragment, &self.goals)
        };
        (1..).zip(reading_order(world, fit)).map(map).collect()
    }

    /// The medians of how sharp the memberships are and of how well they keep to the `rooms`. They
    /// are recorded as metrics of this `figure`.
    pub(crate) fn sharpness_and_purity(
        &self,
        rooms: &Partition,
        figure: &str,
        findings: &mut Findings,
    ) -> Result<(Estimate, Estimate)> {
        let sharpness = self.median(|fit| {
            let memberships = Vec::from_iter((0..fit.count()).map(|at| fit.membership(at)));
            let labels = fit.labels().into_iter().enumerate();
            Ok(mean(&Vec::from_iter(labels.map(|(state, label)| memberships[label][state]))))
        })?;
        let purity = self.median(|fit| Ok(fit.partition().purity(rooms)?))?;
        findings.metric(format!("{figure}.mean_max_membership"), sharpness.value);
        findings.metric(format!("{figure}.room_purity"), purity.value);
        Ok((sharpness, purity))
    }

    /// The median over the fits of `measure`.
    fn median(&self, measure: impl Fn(&Fragments) -> Result<f64>) -> Result<Estimate> {
        Ok(Estimate::median(&self.fits.iter().map(measure).collect::<Result<Vec<_>>>()?)?)
    }
}

/// So many fragmentations like Figure 5's, each from a fit of its own. Runs that share no fit give
/// intervals that cover the luck of fitting.
pub(crate) fn fresh_fragments(
    context: Context,
    world: &World,
    Settings { maze_b, mixture, .. }: &Settings,
    count: usize,
) -> Result<Vec<FeatureTable>> {
    let values = world.training_set(&maze_b.training_goals)?;
    context.run(context.seed.child("fragments", 0), count, |_, seed| {
        Ok(mixture.flat(maze_b.fragments).fit(&values, seed)?.features().clone())
    })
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

/// The median of their [`agreement`].
pub(crate) fn median_agreement<'a>(
    partitions: &[Partition],
    references: impl IntoIterator<Item = &'a Partition>,
) -> Result<Estimate> {
    Ok(Estimate::median(&agreement(partitions, references)?)?)
}

/// The median of `first − second`, fit by fit.
pub(crate) fn median_difference(first: &[f64], second: &[f64]) -> Result<Estimate> {
    Ok(Estimate::median(&first.iter().zip(second).map(|(a, b)| a - b).collect::<Vec<_>>())?)
}
