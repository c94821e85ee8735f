//! Running what has been learned.

use mdp_core::learn::{Episode, Exploration, LearnError};
use mdp_core::{Rng, Simulator};

use crate::Agent;
use crate::agent::Scratch;

/// When a task gets to choose again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// When its child has ended, as during learning.
    Hierarchical,
    /// After every primitive step, from the root down. It can drop a subtask that has become
    /// pointless, and with exact values and no pseudo-rewards it is never worse. It asks tasks in the
    /// states that their children only passed through, so learn with
    /// [`all_states`](crate::Maxq::all_states).
    Polling,
}

impl<S: Clone, A: Clone> Agent<S, A> {
    /// Acts greedily, with random ties and without learning, from a `start` that is not terminal.
    /// A greedy policy can loop for ever, so it stops after `limit` steps.
    ///
    /// # Errors
    /// If a task has nothing to call or cannot see a state, or learning has diverged.
    pub fn run(
        &self,
        simulator: &impl Simulator<State = S, Action = A>,
        control: Control,
        start: S,
        limit: u32,
        rng: &mut Rng,
    ) -> Result<Episode, LearnError> {
        let root = self.hierarchy.root();
        let mut scratch = Scratch::default();
        let mut run = self.hierarchy.execute(simulator, root, start, limit);
        if control == Control::Polling {
            run = run.polling();
        }
        let mut choose = |task, state: &S, choices: &[usize], rng: &mut Rng| {
            self.choose(&simulator, (task, state, choices), Exploration::GREEDY, &mut scratch, rng)
        };
        while run.next_call(rng, &mut choose)?.is_some() {}
        Ok(run.episode())
    }
}
