//! Recursive Laplacian bases for the tasks of a hierarchy.

use std::sync::Arc;
use std::time::Instant;

use mdp_core::hierarchy::{Hierarchy, TaskId};
use mdp_core::{FeatureTable, FiniteMdp, Seed};
use spectral_bases::{CreateBasis, SpectralError, TaskGraphs};

use crate::compare::Origin;

/// The features of each task that is no primitive.
#[derive(Clone, Default)]
pub(super) struct Bases(pub(super) Vec<(TaskId, Arc<FeatureTable>)>);

impl Bases {
    /// Gives each task up to `count` eigenvectors of its own graph, and those of the tasks below it.
    pub(super) fn fit(
        hierarchy: &Hierarchy,
        mdp: &FiniteMdp,
        count: usize,
        seed: Seed,
    ) -> Result<(Self, Origin), SpectralError> {
        let started = Instant::now();
        let fitted = CreateBasis::new(count).fit(&TaskGraphs::of_model(hierarchy, mdp)?, seed)?;
        let mut bases = Vec::new();
        // The instances of a parameterised task share a table, and keep sharing it once scaled.
        let mut scaled: Vec<(&FeatureTable, Arc<FeatureTable>)> = Vec::new();
        for task in hierarchy.tasks() {
            let Some(table) = fitted.features(task) else { continue };
            let at = match scaled.iter().position(|(other, _)| std::ptr::eq(*other, table)) {
                Some(at) => at,
                None => {
                    scaled.push((table, Arc::new(table.clone().with_unit_rows())));
                    scaled.len() - 1
                }
            };
            bases.push((task, Arc::clone(&scaled[at].1)));
        }
        let origin = Origin {
            dimension: fitted.features(hierarchy.root()).map_or(0, FeatureTable::dimension),
            knowledge: "the hierarchy, transitions and where episodes end",
            build_seconds: started.elapsed().as_secs_f64(),
        };
        Ok((Self(bases), origin))
    }
}
