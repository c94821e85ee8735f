//! Q-learning with options, as a contender.

use std::borrow::Cow;

use mdp_core::hierarchy::OptionSet;
use mdp_core::learn::{Exploration, LearnError};
use mdp_core::{FiniteMdp, Simulated, StateId};
use option_learning::{Call, OptionAgent, OptionLearning, Update};

use super::numbering::Numbering;
use super::random_options::RandomOptions;
use crate::compare::Learner;
use crate::compare::learner::Tuning;
use crate::compare::task::Task;
use crate::greedy::{Chain, Move, chain_return};
use crate::{Axis, Contender, Job, Protocol, Run};

/// Where a run gets its options.
pub(super) enum Source<'a> {
    Fixed(OptionSet),
    /// Each seed draws its own, so that the control does not rest on one lucky draw.
    Drawn(RandomOptions<'a>),
}

/// A learner with a table over the model's actions and some options.
pub(super) struct WithOptions<'a> {
    name: String,
    task: &'a Task,
    update: Update,
    source: Source<'a>,
    axes: Vec<Axis>,
}

impl<'a> WithOptions<'a> {
    pub(super) fn new(name: String, task: &'a Task, update: Update, source: Source<'a>) -> Self {
        Self { name, task, update, source, axes: Tuning::axes(task, Learner::QLearning) }
    }

    fn run(&self, protocol: &Protocol<Simulated<FiniteMdp>>, job: &Job) -> Result<Run, LearnError> {
        let Task { ref mdp, discount, .. } = *self.task;
        let options = match &self.source {
            Source::Fixed(options) => Cow::Borrowed(options),
            Source::Drawn(random) => Cow::Owned(random.draw(mdp, job.seed.child("options", 0))?),
        };
        let tuning = Tuning::of(job);
        let mut agent = OptionLearning::new(self.update, tuning.step_size)
            .exploration(Exploration::EpsilonGreedy(tuning.policy_rate))
            .initial_value(tuning.initial_value)
            .discount(discount)
            .agent(mdp, &options)?;
        protocol.train_in(&mut protocol.environment(), job, &mut agent, |agent, run| {
            run.evaluate_with(job, |floor| {
                let chain = OptionChain::new(agent, mdp, &options);
                chain_return(chain, mdp, discount, protocol.step_limit, floor)
            })
        })
    }
}

impl<'m> Contender<Simulated<'m, FiniteMdp>> for WithOptions<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn axes(&self) -> &[Axis] {
        &self.axes
    }

    fn run_batch(
        &self,
        protocol: &Protocol<'_, Simulated<'m, FiniteMdp>>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Run, LearnError>> {
        jobs.iter().map(|job| self.run(protocol, job)).collect()
    }
}

/// The greedy policy of an agent, which follows each option to its end and shares ties evenly.
struct OptionChain<'a> {
    agent: &'a OptionAgent<'a>,
    mdp: &'a FiniteMdp,
    options: &'a OptionSet,
    /// A state, and the option that is under way.
    nodes: Numbering<(StateId, Option<usize>)>,
}

impl<'a> OptionChain<'a> {
    fn new(agent: &'a OptionAgent<'a>, mdp: &'a FiniteMdp, options: &'a OptionSet) -> Self {
        Self { agent, mdp, options, nodes: Numbering::new() }
    }
}

impl Chain for OptionChain<'_> {
    fn start(&mut self, state: StateId) -> usize {
        self.nodes.number((state, None))
    }

    fn step(&mut self, node: usize, moves: &mut Vec<Move>) -> Result<f64, LearnError> {
        let Self { agent, mdp, options, .. } = *self;
        let (state, option) = *self.nodes.key(node);
        let calls = match option.and_then(|option| options.action(option, state)) {
            Some(action) => vec![Call { option, action }],
            None => agent.greedy_calls(state).collect(),
        };
        let share = 1.0 / calls.len() as f64;
        let mut reward = 0.0;
        for Call { option, action } in calls {
            let choice = mdp.find_choice(state, action).ok_or(LearnError::OtherModel)?;
            reward += share * choice.expected_reward();
            for outcome in choice.outcomes().filter(|outcome| !mdp.is_terminal(outcome.next)) {
                let going_on = option.filter(|&it| options.action(it, outcome.next).is_some());
                let next = self.nodes.number((outcome.next, going_on));
                moves.push((next, share * outcome.probability));
            }
        }
        Ok(reward)
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::Seed;
    use mdp_core::learn::{Episodic, Rollout};
    use mdp_domains::maze::{Dynamics, Maze};

    use super::*;

    #[test]
    fn the_exact_return_is_the_mean_of_greedy_episodes() {
        let mdp = "S...\n.#..\n...G".parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.2)).unwrap();
        let (discount, limit, samples) = (0.95, 15, 40_000);
        for case in 0..6 {
            let rng = &mut Seed::new(case).rng();
            let options = RandomOptions::like(&[vec![6; 4]], &mdp).draw(&mdp, Seed::new(case));
            let options = options.unwrap();
            let settings = OptionLearning::new(Update::Smdp, 0.5).discount(discount);
            let mut agent = settings.agent(&mdp, &options).unwrap();
            // After so few episodes, many calls still tie.
            for _ in 0..case * case {
                agent.episode(&mdp, limit, rng).unwrap();
            }
            let chain = OptionChain::new(&agent, &mdp, &options);
            let exact = chain_return(chain, &mdp, discount, limit, f64::NEG_INFINITY).unwrap();

            let frozen = OptionLearning::new(Update::Smdp, 0.0).exploration(Exploration::GREEDY);
            let mut frozen = frozen.resume(&mdp, &options, agent.table().to_vec()).unwrap();
            let (mut environment, mut total) = (Simulated::new(&mdp), 0.0);
            for _ in 0..samples {
                let rollout = Rollout::start(&mut environment, limit, rng).unwrap();
                let mut rollout = rollout.discount(discount);
                rollout.train(&mut frozen, rng).unwrap();
                total += rollout.discounted_return();
            }
            let mean = total / f64::from(samples);
            assert!((exact - mean).abs() < 0.05, "{case}: {exact} against {mean}");
        }
    }
}
