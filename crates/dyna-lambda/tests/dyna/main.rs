//! The learners and the exact models, against closed forms, direct solves and each other.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod control;
mod exact;
mod failures;
mod learners;
#[cfg(feature = "serde")]
mod serde;

use dyna_lambda::{Evaluator, ExactModels, run_episode};
use mdp_core::{ActionId, FeatureTable, FiniteMdp, Policy, Seed};
use mdp_domains::BoyanChain;
use rand::RngExt;

const DISCOUNT: f64 = 0.8;

/// A chain, and the features that a learner sees it through.
struct Problem {
    mdp: FiniteMdp,
    features: FeatureTable,
    discount: f64,
}

impl Problem {
    fn boyan() -> Self {
        let chain = BoyanChain::new(4).unwrap();
        Self { mdp: chain.mdp().clone(), features: chain.features().clone(), discount: 1.0 }
    }

    /// A chain that never ends, with too few features to hold its values.
    fn random(seed: u64, dimension: usize) -> Self {
        let seed = Seed::new(seed);
        let mut rng = seed.child("features", 0).rng();
        let scale = 1.0 / (dimension as f64).sqrt();
        let states = 4 * dimension;
        let values = (0..states * dimension).map(|_| scale * rng.random_range(-1.0..1.5)).collect();
        Self {
            mdp: mdp_domains::garnet(states, 1, 6, seed).unwrap(),
            features: FeatureTable::dense(dimension, values).unwrap(),
            discount: DISCOUNT,
        }
    }

    fn policy(&self) -> Policy<'_> {
        Policy::uniform(&self.mdp)
    }

    fn exact(&self) -> ExactModels {
        ExactModels::new(&self.policy(), &self.features, self.discount).unwrap()
    }

    /// Feeds so many transitions, which are the same for every learner.
    fn feed<E: Evaluator>(&self, mut learner: E, mut steps: u32) -> E {
        let mut rng = Seed::new(99).rng();
        while steps > 0 {
            let Self { mdp, features, .. } = self;
            steps -= run_episode(&mut learner, mdp, features, |_, _| ActionId(0), steps, &mut rng)
                .unwrap();
        }
        learner
    }
}

fn gap<'a>(
    first: impl IntoIterator<Item = &'a f64>,
    second: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    let (first, second): (Vec<_>, Vec<_>) =
        (first.into_iter().collect(), second.into_iter().collect());
    assert!(first.len() == second.len() && !first.is_empty());
    first.into_iter().zip(second).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}
