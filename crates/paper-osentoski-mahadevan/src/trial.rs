//! One trial of MAXQ on Taxi, and the settings that the search tries.

use hrl_maxq::Maxq;
use mdp_core::learn::{Exploration, LearnError};
use mdp_core::{FeatureTable, Seed, Simulator};
use mdp_experiments::paper::Result;
use mdp_report::Scale;

use crate::world::{LIMIT, TASKS, World};

pub(crate) const EPISODES: usize = 300;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) navigate_step: f64,
    pub(crate) parent_step: f64,
    pub(crate) epsilon: f64,
}

pub(crate) struct Trial {
    /// For each episode. Those after a trial was stopped count as the limit.
    pub(crate) steps: Vec<f64>,
    pub(crate) was_stopped: bool,
}

impl Settings {
    /// What one might pick without a search.
    pub(crate) const CUSTOMARY: Self = Self { navigate_step: 0.1, parent_step: 0.1, epsilon: 0.1 };

    pub(crate) fn candidates(scale: Scale) -> Vec<Self> {
        let steps: &[f64] =
            scale.pick(&[0.5, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0], &[1.0, 1.25, 1.5, 2.0, 2.5]);
        let mut candidates = vec![Self::CUSTOMARY];
        for &epsilon in scale.pick(&[0.0, 0.03][..], &[0.0]) {
            for &navigate_step in steps {
                candidates.extend(steps.iter().map(|&parent_step| Self {
                    navigate_step,
                    parent_step,
                    epsilon,
                }));
            }
        }
        candidates
    }

    /// Learns with the `features` of each of [`TASKS`], or with tables if there are none. It stops
    /// once the weights diverge or the steps pass the `budget`.
    pub(crate) fn run(
        self,
        world: &World,
        features: &[FeatureTable],
        budget: u32,
        seed: Seed,
    ) -> Result<Trial> {
        let mut maxq = Maxq::new(&world.hierarchy, 1.0)
            .step_size_of("navigate", self.navigate_step)
            .step_size_of("get", self.parent_step)
            .step_size_of("put", self.parent_step)
            .exploration(Exploration::EpsilonGreedy(self.epsilon));
        for (task, features) in TASKS.into_iter().zip(features) {
            maxq = maxq.features_of(task, features.clone());
        }
        let (mut agent, mut rng) = (maxq.agent()?, seed.rng());
        // Every method meets the same starts, which makes paired trials more alike.
        let mut starts = seed.child("starts", 0).rng();
        let (mut steps, mut spent) = (Vec::new(), 0);
        while steps.len() < EPISODES && spent <= budget {
            let start = world.mdp.start(&mut starts);
            match agent.episode_from(&world.mdp, start, LIMIT, &mut rng) {
                Ok(episode) => {
                    spent += episode.steps;
                    steps.push(f64::from(episode.steps));
                }
                Err(LearnError::Diverged { .. }) => break,
                Err(error) => return Err(error.into()),
            }
        }
        let was_stopped = steps.len() < EPISODES;
        steps.resize(EPISODES, f64::from(LIMIT));
        Ok(Trial { steps, was_stopped })
    }
}
