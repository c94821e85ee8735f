//! Running a hierarchy on a simulator or in an environment.

use rand::RngExt;

use super::{Hierarchy, HierarchyError, TaskId, World};
use crate::learn::Episode;
use crate::{EnvironmentError, Rng, Step};

/// A finished call of a child by a task: one transition of the task's semi-Markov process.
#[derive(Clone, Debug, PartialEq)]
pub struct Call<S> {
    /// The caller.
    pub task: TaskId,
    /// The state in which it made the call.
    pub state: S,
    /// The task called.
    pub child: TaskId,
    /// The child's place among [`Hierarchy::children`].
    pub position: usize,
    /// The model's rewards during the call, discounted to its start.
    pub reward: f64,
    /// The state to which the child returned.
    pub next: S,
    /// The number of primitive steps, at least 1.
    pub duration: u32,
    /// Whether the caller ends here too.
    pub task_ends: bool,
    /// Whether the episode is over.
    pub terminal: bool,
}

/// One primitive step.
#[derive(Clone, Debug, PartialEq)]
pub struct Move<S> {
    /// The state before it.
    pub state: S,
    /// The primitive taken.
    pub primitive: TaskId,
    /// What the model paid.
    pub reward: f64,
}

/// A run of one task, which yields every call at any depth as it returns.
///
/// A time limit is not an end: the calls that it cuts short are never yielded.
#[derive(Debug)]
pub struct Execution<'a, M: World> {
    hierarchy: &'a Hierarchy<M::State, M::Action>,
    world: M,
    discount: f64,
    limit: u32,
    polling: bool,
    state: M::State,
    /// The task that chooses next, or the one that has ended and is about to return.
    active: TaskId,
    active_has_ended: bool,
    callers: Vec<Caller>,
    /// The steps since the top task's latest call began.
    moves: Vec<Move<M::State>>,
    latest_duration: usize,
    choices: Vec<usize>,
    steps: u32,
    reward: f64,
    terminal: bool,
}

#[derive(Debug)]
struct Caller {
    task: TaskId,
    position: usize,
    first_move: usize,
}

impl<S: Clone, A: Clone> Hierarchy<S, A> {
    /// Starts `task` in `state`, which is not terminal, for at most `limit` primitive steps. The
    /// task's initiation set is not consulted. The `world` is a `&simulator`, or a `&mut rollout`
    /// that is in `state`.
    pub fn execute<M: World<State = S, Action = A>>(
        &self,
        world: M,
        task: TaskId,
        state: S,
        limit: u32,
    ) -> Execution<'_, M> {
        Execution {
            hierarchy: self,
            world,
            discount: 1.0,
            limit,
            polling: false,
            state,
            active: task,
            active_has_ended: false,
            callers: Vec::new(),
            moves: Vec::new(),
            latest_duration: 0,
            choices: Vec::new(),
            steps: 0,
            reward: 0.0,
            terminal: false,
        }
    }
}

impl<M: World<State: Clone, Action: Clone>> Execution<'_, M> {
    /// Sets the discount of [`Call::reward`]. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// Makes every subtask end after one primitive step, so that the top task chooses anew each time.
    #[must_use]
    pub fn polling(self) -> Self {
        Self { polling: true, ..self }
    }

    /// Runs until a call returns, or gives `None` once the top task has ended or the time is up.
    ///
    /// Where a task has several [`Hierarchy::choices`], `choose` gets the task, the state and those
    /// positions, and returns one of them.
    ///
    /// # Errors
    /// If a task has nothing to call, or `choose` fails or returns another position.
    pub fn next_call<E: From<HierarchyError>>(
        &mut self,
        rng: &mut Rng,
        mut choose: impl FnMut(TaskId, &M::State, &[usize], &mut Rng) -> Result<usize, E>,
    ) -> Result<Option<Call<M::State>>, E> {
        self.next_call_in_world(rng, |_, task, state, choices, rng| {
            choose(task, state, choices, rng)
        })
    }

    /// As [`Self::next_call`], and `choose` first gets the world, to ask what it offers.
    ///
    /// # Errors
    /// As [`Self::next_call`].
    pub fn next_call_in_world<E: From<HierarchyError>>(
        &mut self,
        rng: &mut Rng,
        mut choose: impl FnMut(&M, TaskId, &M::State, &[usize], &mut Rng) -> Result<usize, E>,
    ) -> Result<Option<Call<M::State>>, E> {
        let hierarchy = self.hierarchy;
        while !self.active_has_ended {
            if self.steps >= self.limit {
                return Ok(None);
            }
            if let Some(action) = hierarchy.task(self.active).action() {
                self.act(action.clone(), rng)?;
                break;
            }
            let task = self.active;
            let name = || hierarchy.name(task).to_owned();
            self.choices.clear();
            let is_offered = |action: &M::Action| self.world.allows(&self.state, action);
            for position in hierarchy.choices_where(task, &self.state, is_offered) {
                self.choices.push(position);
            }
            let position = match self.choices[..] {
                [] => return Err(HierarchyError::Stuck(name()).into()),
                [only] => only,
                _ => choose(&self.world, task, &self.state, &self.choices, rng)?,
            };
            if !self.choices.contains(&position) {
                return Err(HierarchyError::Unavailable { task: name(), position }.into());
            }
            if self.callers.is_empty() {
                self.moves.clear();
                self.latest_duration = 0;
            }
            self.callers.push(Caller { task, position, first_move: self.moves.len() });
            self.active = hierarchy.children(task)[position];
        }
        Ok(self.callers.pop().map(|caller| self.return_to(&caller, rng)).transpose()?)
    }

    /// The primitive steps of the call that was just yielded.
    pub fn moves(&self) -> &[Move<M::State>] {
        &self.moves[self.moves.len() - self.latest_duration..]
    }

    /// What it acts on.
    pub fn world(&self) -> &M {
        &self.world
    }

    /// The current state.
    pub fn state(&self) -> &M::State {
        &self.state
    }

    /// The steps and the rewards so far, and whether the top task has ended.
    pub fn episode(&self) -> Episode {
        let finished = self.active_has_ended && self.callers.is_empty();
        Episode { steps: self.steps, reward: self.reward, finished }
    }

    fn act(&mut self, action: M::Action, rng: &mut Rng) -> Result<(), HierarchyError> {
        let Step { next, reward, terminal } = match self.world.act(&self.state, action, rng) {
            Ok(step) => step,
            Err(EnvironmentError::Action(_)) => {
                return Err(HierarchyError::Refused(self.hierarchy.name(self.active).to_owned()));
            }
            Err(other) => return Err(HierarchyError::Environment(other)),
        };
        let state = std::mem::replace(&mut self.state, next);
        self.moves.push(Move { state, primitive: self.active, reward });
        self.steps += 1;
        self.reward += reward;
        self.terminal = terminal;
        self.active_has_ended = true;
        Ok(())
    }

    fn return_to(
        &mut self,
        &Caller { task, position, first_move }: &Caller,
        rng: &mut Rng,
    ) -> Result<Call<M::State>, HierarchyError> {
        let must_end = self.terminal || self.polling && !self.callers.is_empty();
        let chance = if must_end { 1.0 } else { self.hierarchy.termination(task, &self.state)? };
        self.active_has_ended = chance == 1.0 || chance > 0.0 && rng.random::<f64>() < chance;
        let moves = &self.moves[first_move..];
        self.latest_duration = moves.len();
        Ok(Call {
            task,
            state: moves[0].state.clone(),
            child: std::mem::replace(&mut self.active, task),
            position,
            reward: moves.iter().rfold(0.0, |later, step| step.reward + self.discount * later),
            next: self.state.clone(),
            duration: moves.len() as u32,
            task_ends: self.active_has_ended,
            terminal: self.terminal,
        })
    }
}
