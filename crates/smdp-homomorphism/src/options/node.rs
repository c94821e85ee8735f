//! The option MDP and the model of one task, whose children are solved already.

use mdp_core::hierarchy::{Hierarchy, Task, TaskId};
use mdp_core::observe::Observer;
use mdp_core::solve::AbsorbingChain;
use mdp_core::{ActionId, Choice, FiniteMdp, MdpBuilder, Outcome, SolveError, StateId};

use super::model::{Columns, Rows, entry};
use super::{OptionModel, SolvedTask};
use crate::rounding::{SparseAccumulator, expected_reward};
use crate::scope::termination;
use crate::{HomomorphismError, Scope};

pub(super) struct Node<'a> {
    pub(super) mdp: &'a FiniteMdp,
    pub(super) hierarchy: &'a Hierarchy,
    /// Where tasks are planned, if not wherever they can start.
    pub(super) scope: Option<&'a Scope>,
    pub(super) task: TaskId,
    /// By task, and `None` for a primitive.
    pub(super) solved_tasks: &'a [Option<SolvedTask>],
    pub(super) discount: f64,
}

/// A child, started in a state.
#[derive(Clone, Copy)]
enum Call<'a> {
    Action(StateId, Choice<'a>),
    Option(StateId, &'a OptionModel),
}

impl Call<'_> {
    /// Visits each state in which the call can end, with M / γ. Returns 1 minus the sum of those
    /// weights, which is the mass lost to the discount.
    fn arrivals(self, mut visit: impl FnMut(StateId, f64)) -> f64 {
        match self {
            Self::Action(_, choice) => {
                choice.outcomes().for_each(|outcome| visit(outcome.next, outcome.probability));
                0.0
            }
            Self::Option(state, model) => {
                model.arrivals(state).for_each(|(exit, weight)| visit(exit, weight));
                entry(&model.totals, state, model.columns.lost_mass())
            }
        }
    }
}

/// The states that `roots` lead to, where `expand` names the successors of a state.
fn reachable(
    count: usize,
    roots: impl Iterator<Item = StateId>,
    mut expand: impl FnMut(StateId, &mut Vec<StateId>),
) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    let mut open = Vec::new();
    for root in roots {
        open.push(root);
        while let Some(state) = open.pop() {
            if is_reached.get(state.index()) == Some(&false) {
                is_reached[state.index()] = true;
                expand(state, &mut open);
            }
        }
    }
    is_reached
}

impl Node<'_> {
    pub(super) fn definition(&self) -> &Task {
        self.hierarchy.task(self.task)
    }

    pub(super) fn name(&self) -> String {
        self.hierarchy.name(self.task).to_owned()
    }

    /// β in each state.
    pub(super) fn termination(&self) -> Result<Vec<f64>, HomomorphismError> {
        let chance = |state| termination(self.mdp, self.hierarchy, self.task, state);
        self.mdp.states().map(chance).collect()
    }

    /// Section 4, with the children as actions. Each call lasts at least a step, so γ is taken out
    /// of its model, and what later steps lose to the discount leads to the termination state.
    pub(super) fn option_mdp(&self, termination: &[f64]) -> Result<FiniteMdp, HomomorphismError> {
        let count = self.mdp.state_count();
        let is_live = reachable(count, self.starts(), |state, open| {
            for (_, call) in self.calls(state) {
                call.arrivals(|next, _| {
                    if termination[next.index()] < 1.0 {
                        open.push(next);
                    }
                });
            }
        });
        let mut builder = MdpBuilder::new(count + 1);
        let mut outcomes = Vec::new();
        for state in self.mdp.states().filter(|state| is_live[state.index()]) {
            let mut calls = self.calls(state).peekable();
            if calls.peek().is_none() {
                return Err(HomomorphismError::Stuck { task: self.name(), state });
            }
            for (position, call) in calls {
                let (mut ends, mut pseudo_reward) = (0.0, 0.0);
                let lost_mass = call.arrivals(|next, weight| {
                    let chance = termination[next.index()];
                    if chance < 1.0 {
                        outcomes.push((next, weight * (1.0 - chance)));
                    }
                    if chance > 0.0 {
                        ends += weight * chance;
                        pseudo_reward += weight * chance * self.definition().pseudo_reward(&next);
                    }
                });
                let reward =
                    self.reward(call, self.judge(self.task))? + self.discount * pseudo_reward;
                if !reward.is_finite() {
                    return Err(HomomorphismError::Reward { task: self.name(), state });
                }
                outcomes.push((StateId(count as u32), ends + lost_mass));
                // An iterative solve can make a weight that is nearly 0 slightly negative.
                let outcome = |(next, p): (_, f64)| Outcome::new(next, p.max(0.0), reward);
                builder.action(state, position, outcomes.drain(..).map(outcome))?;
            }
        }
        let starts = self.mdp.starts().iter().filter(|start| is_live[start.0.index()]);
        Ok(builder.build()?.with_starts(starts.copied())?)
    }

    /// Solves equations 5 and 6 for the `policy`, on ground states: the option MDP forgets where
    /// the option ends.
    pub(super) fn model(
        &self,
        termination: &[f64],
        option_mdp: &FiniteMdp,
        policy: &[Option<ActionId>],
        observer: &dyn Observer,
    ) -> Result<OptionModel, HomomorphismError> {
        let count = self.mdp.state_count();
        let discount = self.discount;
        let scope = reachable(count, self.starts(), |state, open| {
            let choice =
                policy[state.index()].and_then(|child| option_mdp.find_choice(state, child));
            if let Some(choice) = choice {
                open.extend(choice.next);
            }
        });
        let columns = Columns { states: count as u32 };
        let ancestors = self.self_and_ancestors();
        let own_aims = ancestors.iter().filter_map(|&task| self.judge(task));
        let judges: Vec<_> = [None].into_iter().chain(own_aims.map(Some)).collect();

        let mut chain = AbsorbingChain::new();
        let mut first_calls = Rows::default();
        let mut exits = SparseAccumulator::new(count);
        let mut weights = Vec::new();
        let mut right = Vec::new();
        for state in self.mdp.states() {
            let child = policy[state.index()].filter(|_| scope[state.index()]);
            let mut leak = 1.0;
            if let Some(call) = child.and_then(|child| self.call(state, child.index())) {
                let (mut ends, mut goes_on) = (0.0, 0.0);
                let lost_mass = call.arrivals(|next, weight| {
                    let weight = weight.max(0.0);
                    let chance = termination[next.index()];
                    exits.add(next.0, weight * chance);
                    weights.push((next, discount * weight * (1.0 - chance)));
                    ends += weight * chance;
                    goes_on += weight * (1.0 - chance);
                });
                let lost_mass = lost_mass.max(0.0) + (1.0 - discount) * goes_on;
                leak = ends + lost_mass;
                right.extend(exits.drain().chain([(columns.lost_mass(), lost_mass)]));
                for &judge in &judges {
                    right.push((columns.reward(judge), self.reward(call, judge)?));
                }
                right.retain(|entry| entry.1 != 0.0);
                right.sort_unstable_by_key(|entry| entry.0);
            }
            first_calls.push_row(right.iter().copied());
            chain.push(weights.drain(..), leak, right.drain(..));
        }
        let solved = chain.solve_observed(observer).map_err(|cause| match cause {
            SolveError::Endless { state } => {
                HomomorphismError::NeverEnds { task: self.name(), state }
            }
            cause => HomomorphismError::in_task(self.name(), cause),
        })?;
        let mut totals = Rows::default();
        for state in self.mdp.states() {
            totals.push_row(solved.of(state).iter().copied());
        }
        let judges =
            ancestors.iter().map(|&task| (task, columns.reward(self.judge(task)))).collect();
        Ok(OptionModel { discount, columns, scope, judges, totals, first_calls })
    }

    /// What the task earns by its own rewards and pseudo-rewards.
    pub(super) fn values(&self, model: &OptionModel) -> Vec<Option<f64>> {
        let on_exit = |(exit, mass)| mass * self.definition().pseudo_reward(&exit);
        let value = |state| {
            Some(model.reward_for(self.task, state)? + model.exits(state).map(on_exit).sum::<f64>())
        };
        self.mdp.states().map(value).collect()
    }

    fn starts(&self) -> impl Iterator<Item = StateId> {
        self.mdp.states().filter(|&state| {
            !self.mdp.is_terminal(state)
                && self.definition().can_start(&state)
                && self.scope.is_none_or(|scope| scope.contains(self.task, state))
        })
    }

    /// Visits each state in which the child at `position` can end, with M / γ.
    pub(super) fn arrivals(
        &self,
        state: StateId,
        position: usize,
        visit: impl FnMut(StateId, f64),
    ) {
        if let Some(call) = self.call(state, position) {
            call.arrivals(visit);
        }
    }

    /// The children that can start in `state`, each with its position.
    fn calls(&self, state: StateId) -> impl Iterator<Item = (ActionId, Call<'_>)> {
        let positions = Vec::from_iter(self.hierarchy.choices(self.mdp, self.task, &state));
        positions
            .into_iter()
            .filter_map(move |at| Some((ActionId(at as u32), self.call(state, at)?)))
    }

    fn call(&self, state: StateId, position: usize) -> Option<Call<'_>> {
        let child = self.hierarchy.children(self.task)[position];
        Some(match self.hierarchy.task(child).action() {
            Some(&action) => Call::Action(state, self.mdp.find_choice(state, action)?),
            None => Call::Option(state, &self.solved_tasks[child.index()].as_ref()?.model),
        })
    }

    /// `task`, if it has rewards of its own. Tasks that count the model's rewards share one column,
    /// which `None` stands for.
    fn judge(&self, task: TaskId) -> Option<TaskId> {
        self.hierarchy.task(task).has_own_aim().then_some(task)
    }

    fn reward(&self, call: Call, judge: Option<TaskId>) -> Result<f64, HomomorphismError> {
        match (call, judge) {
            (Call::Option(state, model), _) => {
                Ok(entry(&model.totals, state, model.columns.reward(judge)))
            }
            (Call::Action(_, choice), None) => Ok(expected_reward(choice)),
            (Call::Action(state, choice), Some(judge)) => {
                let task = self.hierarchy.task(judge);
                let own = |o: Outcome| task.reward(&state, &choice.action, &o.next, o.reward);
                let rewards: Vec<f64> = choice.outcomes().map(own).collect();
                if !rewards.iter().all(|reward| reward.is_finite()) {
                    return Err(HomomorphismError::Reward {
                        task: self.hierarchy.name(judge).into(),
                        state,
                    });
                }
                Ok(expected_reward(Choice { rewards: &rewards, ..choice }))
            }
        }
    }

    fn self_and_ancestors(&self) -> Vec<TaskId> {
        let mut found = vec![self.task];
        for task in self.hierarchy.tasks().filter(|&task| task > self.task) {
            if self.hierarchy.children(task).iter().any(|child| found.binary_search(child).is_ok())
            {
                found.push(task);
            }
        }
        found
    }
}
