//! One trial of MAXQ on Taxi.

use hrl_maxq::Maxq;
use mdp_core::learn::{Exploration, LearnError};
use mdp_core::{FeatureTable, Seed, Simulator};
use mdp_experiments::paper::Result;

use crate::settings::{Candidate, Settings};
use crate::world::{TASKS, World};

#[derive(Clone, Debug)]
pub(crate) struct Trial {
    /// For each episode. Those after a trial was stopped count as the limit.
    pub(crate) steps: Vec<f64>,
    pub(crate) was_stopped: bool,
}

impl Candidate {
    /// Learns with the `features` of each of [`TASKS`], or with tables if there are none. It stops
    /// once the weights diverge or the steps pass the `budget`.
    pub(crate) fn run(
        self,
        settings: &Settings,
        world: &World,
        features: &[FeatureTable],
        budget: u64,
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
        let mut agent = maxq.agent()?;
        let mut rng = seed.rng();
        // Every method meets the same starts, which makes paired trials more alike.
        let mut starts = seed.child("starts", 0).rng();
        let episodes = settings.fig7.episodes;
        let (mut steps, mut spent) = (Vec::new(), 0);
        while steps.len() < episodes && spent <= budget {
            let start = world.mdp.start(&mut starts);
            match agent.episode_from(&world.mdp, start, settings.step_limit, &mut rng) {
                Ok(episode) => {
                    spent += u64::from(episode.steps);
                    steps.push(f64::from(episode.steps));
                }
                Err(LearnError::Diverged { .. }) => break,
                Err(error) => return Err(error.into()),
            }
        }
        let was_stopped = steps.len() < episodes;
        steps.resize(episodes, f64::from(settings.step_limit));
        Ok(Trial { steps, was_stopped })
    }
}
