//! The feature sets of section 5, and two dependent ones with their twins.

use std::f64::consts::FRAC_PI_2;

use actor_critic::features::Perturbed;
use mdp_core::continuous::Interpolated;
use mdp_core::features::{Barycentric, MeshAxis, Polynomial};
use mdp_core::{Features, Rbf, Seed};
use mdp_experiments::paper::Result;

use crate::lab::{BOX, Lab, State};
use crate::settings::FeatureSettings;

pub(crate) type AnyFeatures<'a> = Box<dyn Features<State> + Sync + 'a>;

pub(crate) const PAPER_RUNS: usize = 20;
/// Each set, and how many of the paper's runs converged.
pub(crate) const IN_THE_PAPER: [(Set, usize); 10] = [
    (Set::Unit, 20),
    (Set::Pvf, 20),
    (Set::Barycentric, 20),
    (Set::Rbf, 2),
    (Set::Noise(0.1), 19),
    (Set::Noise(0.5), 9),
    (Set::Noise(1.0), 0),
    (Set::Noise(1.5), 0),
    (Set::Noise(2.0), 0),
    (Set::Polynomial, 0),
];

pub(crate) fn mesh(features: &FeatureSettings) -> Result<Barycentric> {
    Ok(Barycentric::new(
        BOX.into_iter()
            .zip(features.mesh)
            .map(|((low, high), cells)| MeshAxis::bounded(low, high, cells)),
    )?)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Set {
    Unit,
    Pvf,
    Barycentric,
    Rbf,
    /// PVFs with noise of this deviation.
    Noise(f64),
    Polynomial,
    /// Many mixtures of a few PVFs.
    Mixtures,
    /// Those few PVFs.
    Unmixed,
    /// The mixtures, rotated into as many independent features as those PVFs, and zeros, which are dropped.
    Rotated,
    /// The RBFs with every centre twice.
    RepeatedRbf,
}

impl Set {
    pub(crate) fn id(self) -> String {
        match self {
            Self::Noise(deviation) => format!("noise_{deviation:.1}").replace('.', "_"),
            Self::RepeatedRbf => "repeated_rbf".into(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    pub(crate) fn name(self, FeatureSettings { count, mixed, .. }: &FeatureSettings) -> String {
        match self {
            Self::Pvf => "PVF".into(),
            Self::Rbf => "RBF".into(),
            Self::Noise(deviation) => format!("PVF + noise {deviation}"),
            Self::Mixtures => format!("{count} mixtures of {mixed} PVFs"),
            Self::Unmixed => format!("The {mixed} PVFs"),
            Self::Rotated => format!("The mixtures rotated into {mixed}"),
            Self::RepeatedRbf => "Every RBF twice".into(),
            _ => format!("{self:?}"),
        }
    }

    /// Sets that share a chart have different styles.
    pub(crate) fn style(self) -> usize {
        match self {
            Self::Pvf => 0,
            Self::Barycentric => 1,
            Self::Rbf | Self::Unit => 2,
            Self::Polynomial => 3,
            Self::Mixtures => 4,
            Self::RepeatedRbf => 5,
            Self::Unmixed => 6,
            Self::Rotated => 7,
            Self::Noise(deviation) => 3 + (2.0 * deviation) as usize,
        }
    }

    /// The features of one run, whose `seed` draws the unit features' nodes and the noise.
    pub(crate) fn features<'a>(self, lab: &'a Lab, seed: Seed) -> Result<AnyFeatures<'a>> {
        let settings = &lab.settings.features;
        let rbf = |copies| -> Result<Rbf> {
            let centres = [-FRAC_PI_2, 0.0, FRAC_PI_2]
                .map(|angle| [-1.0, 0.0, 1.0].map(|speed| [angle, speed]));
            let centres = centres.as_flattened().as_flattened().repeat(copies);
            Ok(Rbf::new(&centres, &[settings.rbf_width; 2])?.with_constant(1.0)?)
        };
        Ok(match self {
            Self::Unit => {
                let rng = &mut seed.child("nodes", 0).rng();
                let nodes =
                    rand::seq::index::sample(rng, settings.nodes, settings.count).into_vec();
                Box::new(Interpolated::units(lab.cloud.clone(), &nodes, settings.neighbours)?)
            }
            Self::Pvf => Box::new(&lab.pvfs),
            Self::Barycentric => Box::new(mesh(settings)?),
            Self::Rbf => Box::new(rbf(1)?),
            Self::Noise(deviation) => Box::new(Perturbed::new(&lab.pvfs, deviation, seed)?),
            Self::Polynomial => Box::new(Polynomial::new(2, settings.polynomial_degree)?),
            Self::Mixtures => Box::new(&lab.mixtures),
            Self::Unmixed => Box::new(&lab.unmixed),
            Self::Rotated => Box::new(&lab.rotated),
            Self::RepeatedRbf => Box::new(rbf(2)?),
        })
    }
}
