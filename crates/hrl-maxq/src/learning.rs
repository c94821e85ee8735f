//! The updates of MAXQ-Q: Table 4 of Dietterich (2000).

use mdp_core::hierarchy::{Call, Hierarchy, Move, TaskId, World};
use mdp_core::learn::{Episode, LearnError, Learner, Rollout};
use mdp_core::{Environment, Rng, Simulator};

use crate::Agent;
use crate::agent::Scratch;

/// What V or C should be, and what C̃ should be.
#[derive(Clone, Copy)]
struct Targets {
    outer: f64,
    inner: f64,
}

impl<E: Environment<Action: Clone>> Learner<E> for Agent<E::State, E::Action> {
    /// If the root task ends before the episode does, it is called again.
    fn learn_episode(
        &mut self,
        rollout: &mut Rollout<'_, E>,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        while rollout.is_running() {
            let (start, limit) = (rollout.state().clone(), rollout.steps_left());
            self.learn_root(&mut *rollout, start, limit, rng)?;
        }
        Ok(())
    }
}

impl<S: Clone, A: Clone> Agent<S, A> {
    /// Learns from one run of the root task, of at most `limit` primitive steps, from a start that the
    /// simulator draws. The limit only stops the episode: a call that it cuts short teaches nothing.
    ///
    /// # Errors
    /// If learning diverges, or a task has nothing to call or cannot see a state.
    pub fn episode(
        &mut self,
        simulator: &impl Simulator<State = S, Action = A>,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        self.episode_from(simulator, simulator.start(rng), limit, rng)
    }

    /// Like [`Self::episode`], from `start`.
    ///
    /// # Errors
    /// As [`Self::episode`].
    pub fn episode_from(
        &mut self,
        simulator: &impl Simulator<State = S, Action = A>,
        start: S,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        if simulator.ends_at_start(&start) {
            return Ok(Episode { steps: 0, reward: 0.0, finished: true });
        }
        self.learn_root(simulator, start, limit, rng)
    }

    fn learn_root(
        &mut self,
        world: impl World<State = S, Action = A>,
        start: S,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        // The run borrows the hierarchy while the weights change, so it gets a handle of its own.
        let hierarchy = self.hierarchy.clone();
        let mut run = hierarchy.execute(world, hierarchy.root(), start, limit);
        let mut scratch = Scratch::default();
        while let Some(call) = run.next_call_in_world(rng, |world, task, state, choices, rng| {
            let exploration = self.learners[task.index()].exploration;
            self.choose(world, (task, state, choices), exploration, &mut scratch, rng)
        })? {
            self.learn_call(&hierarchy, run.world(), &call, run.moves(), &mut scratch)?;
        }
        Ok(run.episode())
    }

    fn learn_call(
        &mut self,
        hierarchy: &Hierarchy<S, A>,
        world: &impl World<State = S, Action = A>,
        call: &Call<S>,
        moves: &[Move<S>],
        scratch: &mut Scratch,
    ) -> Result<(), LearnError> {
        let task = hierarchy.task(call.task);
        if hierarchy.children(call.child).is_empty() {
            // V(a, s) ← r.
            self.weights.steps += 1;
            self.weights.watch.saw(call.reward);
            let targets = Targets { outer: call.reward, inner: call.reward };
            self.update(call.child, 0, &call.state, targets, scratch)?;
        }

        // C̃(i, s, a) ← γᴺ (R̃(s′) + C̃(i, s′, a*) + V(a*, s′)), and C(i, s, a) ← γᴺ (C(i, s′, a*) + V(a*, s′)),
        // where a* is greedy by C̃. Where the task ends only R̃ counts, and elsewhere it is 0.
        let mut targets = if call.task_ends {
            let inner = task.pseudo_reward(&call.next);
            self.weights.watch.saw(inner);
            Targets { outer: 0.0, inner }
        } else {
            let best = self.best(world, call.task, &call.next, scratch)?;
            Targets { outer: best.value(), inner: best.preference() }
        };
        let mut next = &call.next;
        for (earlier, Move { state, primitive, reward }) in moves.iter().enumerate().rev() {
            // The child's V counts the model's rewards, so C̃ makes up the difference to the task's own.
            let action = hierarchy.task(*primitive).action();
            let own = action.map_or(*reward, |action| task.reward(state, action, next, *reward));
            self.weights.watch.saw(own);
            targets.outer *= self.discount;
            targets.inner = self.discount * targets.inner + (own - reward);
            let could_call = || {
                let mut choices =
                    hierarchy.choices_where(call.task, state, |action| world.allows(state, action));
                !task.is_done(state) && choices.any(|position| position == call.position)
            };
            if earlier == 0 || self.all_states && could_call() {
                self.update(call.task, call.position, state, targets, scratch)?;
            }
            next = state;
        }
        Ok(())
    }

    /// One gradient step on the squared errors of a task's values for the child at `position`.
    fn update(
        &mut self,
        task: TaskId,
        position: usize,
        state: &S,
        targets: Targets,
        scratch: &mut Scratch,
    ) -> Result<(), LearnError> {
        let learner = &self.learners[task.index()];
        let features = learner.features(&self.hierarchy, task, state, &mut scratch.buffer)?;
        let outer = &mut self.weights.outer;
        let inner = &mut self.weights.inner;
        let mut is_sound = true;
        for (weights, target) in [(outer, targets.outer), (inner, targets.inner)] {
            let own = position * learner.dimension..(position + 1) * learner.dimension;
            // A task without an aim of its own has no inner weights.
            if let Some(weights) = weights[task.index()].get_mut(own) {
                let error = target - (learner.initial_value + features.dot(weights));
                is_sound &= self.weights.watch.accepts(error);
                features.add_to(weights, learner.step_size * error);
            }
        }
        if is_sound { Ok(()) } else { Err(self.diverged()) }
    }
}
