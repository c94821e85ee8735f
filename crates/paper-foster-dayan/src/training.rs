//! How the paper trains and measures an actor-critic.

use actor_critic::softmax::{ActorCritic, Agent, Rates};
use mdp_core::learn::Episodic;
use mdp_core::math::exp;
use mdp_core::{FeatureTable, FiniteMdp, Rng, Seed, evaluate};
use mdp_experiments::paper::Result;
use mdp_report::mean;
use rand::RngExt;

use crate::settings::Learning;
use crate::world::Task;

impl Learning {
    /// A learner with a table and one block for each of the `features`. The first rates are the table's.
    pub(crate) fn learner(self, rates: &[Rates], features: &[&FeatureTable]) -> ActorCritic {
        let mut learner = ActorCritic::tabular(rates[0]).gain(self.gain);
        for (&block, &rates) in features.iter().zip(&rates[1..]) {
            learner = learner.augment(block.clone(), rates);
        }
        learner
    }

    /// Trains `agent` on one goal. At each checkpoint, the frozen actor walks once from each state,
    /// and the mean of its steps is the measurement.
    pub(crate) fn curve(self, agent: &mut Agent, mdp: &FiniteMdp, seed: Seed) -> Result<Vec<f64>> {
        let rng = &mut seed.rng();
        let mut policies = Vec::with_capacity(self.trials / self.checkpoint_every);
        for trial in 1..=self.trials {
            agent.episode(mdp, self.time_out, rng)?;
            if trial % self.checkpoint_every == 0 {
                policies.push(agent.policy(mdp)?);
            }
        }
        let walks = evaluate::sampled_steps(&policies, self.time_out, seed.child("evaluation", 0))?;
        let mean_steps = |steps: &Vec<u32>| {
            steps.iter().map(|&steps| f64::from(steps)).sum::<f64>() / steps.len() as f64
        };
        Ok(walks.iter().map(mean_steps).collect())
    }

    /// One simulation run: a new agent for each of the `tasks`, and the mean of their curves.
    pub(crate) fn run_over_goals<'a>(
        self,
        learner: &ActorCritic,
        tasks: impl IntoIterator<Item = &'a Task>,
        seed: Seed,
    ) -> Result<Vec<f64>> {
        let curve = |Task { goal, mdp }: &Task| {
            self.curve(&mut learner.agent(mdp)?, mdp, seed.child("goal", goal.index()))
        };
        Ok(mean_of_rows(&tasks.into_iter().map(curve).collect::<Result<Vec<_>>>()?))
    }
}

/// Section 3.2's control: memberships from logits that are uniform in [0, 0.5).
pub(crate) fn random_memberships(fragments: usize, rng: &mut Rng) -> Vec<f64> {
    let odds: Vec<f64> = (0..fragments).map(|_| exp(rng.random_range(0.0..0.5))).collect();
    odds.iter().map(|share| share / odds.iter().sum::<f64>()).collect()
}

pub(crate) fn mean_of_rows(rows: &[Vec<f64>]) -> Vec<f64> {
    let column = |index: usize| mean(&rows.iter().map(|row| row[index]).collect::<Vec<_>>());
    (0..rows.first().map_or(0, Vec::len)).map(column).collect()
}
