//! The greedy policy of a hierarchy as a Markov chain, for its exact return.

use hrl_maxq::Agent;
use mdp_core::hierarchy::{Hierarchy, TaskId};
use mdp_core::learn::LearnError;
use mdp_core::{FiniteMdp, StateId};

use super::numbering::Numbering;
use crate::greedy::{Chain, Move};

/// Each task follows its call to the end, and shares ties evenly. A root that ends is called again.
pub(super) struct TaskChain<'a> {
    agent: &'a Agent,
    hierarchy: &'a Hierarchy,
    mdp: &'a FiniteMdp,
    /// A state, and the tasks under way from the root down. The last one is about to choose.
    nodes: Numbering<(StateId, Vec<TaskId>)>,
}

impl<'a> TaskChain<'a> {
    pub(super) fn new(agent: &'a Agent, hierarchy: &'a Hierarchy, mdp: &'a FiniteMdp) -> Self {
        Self { agent, hierarchy, mdp, nodes: Numbering::new() }
    }

    /// With this `chance`, a step has led to `state`. The tasks of the `stack` that end there
    /// return, from the last one up.
    fn arrive(
        &mut self,
        state: StateId,
        stack: &[TaskId],
        mut chance: f64,
        moves: &mut Vec<Move>,
    ) -> Result<(), LearnError> {
        for depth in (0..stack.len()).rev() {
            let ends =
                if depth == 0 { 0.0 } else { self.hierarchy.termination(stack[depth], &state)? };
            if ends < 1.0 {
                let node = self.nodes.number((state, stack[..=depth].to_vec()));
                moves.push((node, chance * (1.0 - ends)));
            }
            if ends == 0.0 {
                break;
            }
            chance *= ends;
        }
        Ok(())
    }
}

impl Chain for TaskChain<'_> {
    fn start(&mut self, state: StateId) -> usize {
        self.nodes.number((state, vec![self.hierarchy.root()]))
    }

    fn step(&mut self, node: usize, moves: &mut Vec<Move>) -> Result<f64, LearnError> {
        let Self { agent, hierarchy, mdp, .. } = *self;
        let (state, stack) = self.nodes.key(node).clone();
        let mut open = vec![(stack, 1.0)];
        let mut reward = 0.0;
        while let Some((stack, chance)) = open.pop() {
            let calls = agent.greedy_calls(mdp, stack[stack.len() - 1], &state)?;
            let share = chance / calls.len() as f64;
            for child in calls {
                let Some(&action) = hierarchy.task(child).action() else {
                    open.push(([&stack[..], &[child]].concat(), share));
                    continue;
                };
                let choice = mdp.find_choice(state, action).ok_or(LearnError::OtherModel)?;
                reward += share * choice.expected_reward();
                for outcome in choice.outcomes().filter(|outcome| !mdp.is_terminal(outcome.next)) {
                    self.arrive(outcome.next, &stack, share * outcome.probability, moves)?;
                }
            }
        }
        Ok(reward)
    }
}

#[cfg(test)]
mod tests {
    use hrl_maxq::{Control, Maxq};
    use mdp_core::hierarchy::{Abstraction, Task};
    use mdp_core::{Seed, Simulator};
    use mdp_domains::maze::{Dynamics, Maze};

    use super::*;
    use crate::greedy::chain_return;

    #[test]
    fn the_exact_return_is_the_mean_of_greedy_runs() {
        let mdp = "S..\n...\n..G".parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.2)).unwrap();
        // Two parents share a task, and tasks end for sure or by chance, at two depths.
        let hierarchy = Hierarchy::builder()
            .actions(["a", "b", "c", "d"])
            .task("root", Task::calling(["outer", "inner", "d"]))
            .task("outer", Task::calling(["inner", "a"]).until(|state: &StateId| state.0 == 4))
            .task("inner", Task::calling(["b", "c"]).ending(|_| 0.4))
            .build("root")
            .unwrap();
        let (limit, samples) = (12, 30_000);
        for episodes in [0, 2, 10, 100] {
            let rng = &mut Seed::new(episodes).rng();
            let settings = Maxq::new(&hierarchy, 0.5).initial_value(-1.0);
            let mut agent = settings.default_abstraction(Abstraction::identity(9)).agent().unwrap();
            for _ in 0..episodes {
                agent.episode(&mdp, limit, rng).unwrap();
            }
            let chain = TaskChain::new(&agent, &hierarchy, &mdp);
            let exact = chain_return(chain, &mdp, 1.0, limit, f64::NEG_INFINITY).unwrap();
            let run = |_| agent.run(&mdp, Control::Hierarchical, mdp.start(rng), limit, rng);
            let total: f64 = (0..samples).map(run).map(|it| it.unwrap().reward).sum();
            let mean = total / f64::from(samples);
            assert!((exact - mean).abs() < 0.08, "{episodes}: {exact} against {mean}");
        }
    }
}
