//! A learner of the caller's, as a contender on a finite model.

use mdp_core::learn::{LearnError, Learner, Rollout};
use mdp_core::{ActionId, FiniteMdp, Policy, Rng, Seed, Simulated, StateId};

use super::representation::fault_of_name;
use super::task::Task;
use super::{CompareError, Entry, Origin, Role};
use crate::{Axis, Contender, Job, Protocol, Run};

/// No control has this kind, so such a learner need only beat the table.
const KIND: &str = "learner";

/// A way to make agents, which [`Comparison::run_with`](super::Comparison::run_with) tunes as it
/// does the table.
pub trait OwnLearner: Sync {
    /// What results call it.
    fn name(&self) -> &str;

    /// The settings to tune.
    fn axes(&self) -> &[Axis];

    /// A new agent, with one of the `settings` for each axis.
    ///
    /// # Errors
    /// Any that should leave this learner out of the results.
    fn agent(&self, settings: &[f64], seed: Seed) -> Result<Box<dyn OwnAgent + '_>, LearnError>;
}

/// One run's agent. It meets only the states that a run can reach, numbered anew, and `states` gives
/// each one's number in the caller's model.
pub trait OwnAgent {
    /// As [`Learner::learn_episode`].
    ///
    /// # Errors
    /// Likewise.
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'_, FiniteMdp>>,
        states: &[StateId],
        rng: &mut Rng,
    ) -> Result<(), LearnError>;

    /// The greedy action in each state of `mdp` that is not terminal, for exact evaluation. Without
    /// them, every row of the comparison is judged by its latest episodes.
    ///
    /// # Errors
    /// Any that should leave this learner out of the results.
    fn greedy_actions(
        &self,
        _mdp: &FiniteMdp,
        _states: &[StateId],
    ) -> Result<Option<Vec<Option<ActionId>>>, LearnError> {
        Ok(None)
    }
}

/// Refuses a name that cannot head a row, or that another of the `rows` has.
pub(super) fn check_names<'a>(
    learners: &[&'a dyn OwnLearner],
    rows: impl Iterator<Item = &'a str>,
) -> Result<(), CompareError> {
    let mut taken = Vec::from_iter(rows);
    for name in learners.iter().map(|learner| learner.name()) {
        let repeat = taken.contains(&name).then_some("another row has that name");
        if let Some(cause) = fault_of_name(name).or(repeat) {
            return Err(CompareError::LearnerName { name: name.to_owned(), cause });
        }
        taken.push(name);
    }
    Ok(())
}

/// An [`OwnLearner`] on the states of a task.
pub(super) struct OnTask<'a> {
    pub(super) learner: &'a dyn OwnLearner,
    pub(super) task: &'a Task,
}

impl OnTask<'_> {
    pub(super) fn entry(&self) -> Entry<'_, Simulated<'_, FiniteMdp>> {
        let origin = Origin { knowledge: "whatever its maker knew", ..Origin::default() };
        Entry::new(Role::Contender, self).kind(KIND).origin(origin)
    }

    fn run(&self, protocol: &Protocol<Simulated<FiniteMdp>>, job: &Job) -> Result<Run, LearnError> {
        let mdp = &self.task.mdp;
        let states = &self.task.reachable.states[..];
        let agent = self.learner.agent(job.settings, job.seed.child("learner", 0))?;
        let mut agent = Renumbered { agent, states };
        protocol.train_in(&mut protocol.environment(), job, &mut agent, |it, run| {
            // Tuning has no checkpoints, and must not pay for a policy that nothing reads.
            if !job.checkpoints.contains(&run.returns.len()) {
                return Ok(());
            }
            let Some(actions) = it.agent.greedy_actions(mdp, states)? else { return Ok(()) };
            let action = |state: StateId| actions.get(state.index()).copied().flatten();
            let policy = || Policy::deterministic(mdp, action).map_err(|_| LearnError::OtherModel);
            run.evaluate(job, protocol, policy)
        })
    }
}

impl<'m> Contender<Simulated<'m, FiniteMdp>> for OnTask<'_> {
    fn name(&self) -> &str {
        self.learner.name()
    }

    fn axes(&self) -> &[Axis] {
        self.learner.axes()
    }

    fn run_batch(
        &self,
        protocol: &Protocol<'_, Simulated<'m, FiniteMdp>>,
        jobs: &[Job<'_>],
    ) -> Vec<Result<Run, LearnError>> {
        jobs.iter().map(|job| self.run(protocol, job)).collect()
    }
}

struct Renumbered<'a> {
    agent: Box<dyn OwnAgent + 'a>,
    states: &'a [StateId],
}

impl<'m> Learner<Simulated<'m, FiniteMdp>> for Renumbered<'_> {
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, Simulated<'m, FiniteMdp>>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        self.agent.learn_episode(rollout, self.states, rng)
    }
}
