//! A* over primitives and skills.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use crate::executor::{Executor, Status};
use crate::model::Trace;
use crate::{Bootstrap, BootstrapError, Domain, Effort, Operator, Skill, Term, skill};

/// The budget of a search with skills is the whole budget divided by this. If the skills mislead it,
/// little is lost before a search without them takes over.
const SKILL_BUDGET_DIVISOR: u64 = 10;

/// After this many failures in one search, a skill's candidates cost one more. A skill that does not
/// suit the problem then gives way to primitives, and one that fails only for some arguments does not.
const FAILURES_PER_PENALTY: u64 = 8;

/// A way to a goal, according to the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan<S> {
    /// Its steps.
    pub operators: Vec<Operator>,
    /// The state that is expected after each step.
    pub states: Vec<S>,
    /// The primitive actions that the steps are expected to come to.
    pub actions: Vec<Term>,
    /// What the search cost.
    pub effort: Effort,
}

/// Searches with the `skills` and, if that takes too long, again without them.
pub(crate) fn plan<D: Domain>(
    settings: &Bootstrap,
    skills: &[Skill],
    domain: &D,
    start: &D::State,
    goal: &[Term],
) -> Result<Plan<D::State>, BootstrapError> {
    let mut effort = Effort::default();
    if !skills.is_empty() {
        let search = Search::new(settings, skills, domain, goal);
        match search.run(start, settings.budget / SKILL_BUDGET_DIVISOR, effort) {
            Err(BootstrapError::BudgetSpent { effort: spent, .. }) => {
                effort = Effort { fall_backs: 1, ..spent }
            }
            answer => return answer,
        }
    }
    Search::new(settings, &[], domain, goal).run(start, settings.budget, effort)
}

struct Node<S> {
    /// `None` for a skill that has not been simulated yet.
    state: Option<S>,
    /// The node before it, and the step from there. The start has neither.
    origin: Option<(usize, Operator)>,
    /// The primitives of that step, if it is a skill.
    skill_actions: Vec<Term>,
    cost: u32,
    /// For a skill not yet simulated, the penalty for failures that its rank already includes.
    penalty: u64,
}

/// The estimated total, the estimated rest, and the node's place, which is its age.
type Rank = (u64, u32, usize);

struct Search<'a, D: Domain> {
    executor: Executor<'a, D>,
    goal: &'a [Term],
    weight: u64,
    nodes: Vec<Node<D::State>>,

    open: BinaryHeap<Reverse<Rank>>,
    least_costs: HashMap<D::State, u32>,
    /// For each goal type, how often its skill has failed or led nowhere new.
    failures: BTreeMap<Vec<usize>, u64>,
}

impl<'a, D: Domain> Search<'a, D> {
    fn new(settings: &Bootstrap, skills: &'a [Skill], domain: &'a D, goal: &'a [Term]) -> Self {
        Self {
            executor: Executor::new(domain, skills, settings.decisions),
            goal,
            weight: settings.heuristic_weight.into(),
            nodes: Vec::new(),
            open: BinaryHeap::new(),
            least_costs: HashMap::new(),
            failures: BTreeMap::new(),
        }
    }

    /// `earlier` is what was already spent on this problem, and does not count against the `budget`.
    fn run(
        mut self,
        start: &D::State,
        budget: u64,
        mut earlier: Effort,
    ) -> Result<Plan<D::State>, BootstrapError> {
        let actions = self.executor.model.actions(start);
        let skill_goals = self.skill_goals(start);
        self.reach(start.clone(), None, Vec::new());
        let mut is_spent = false;
        while let Some(Reverse(rank @ (_, _, index))) = self.open.pop() {
            let Node { state, cost, .. } = &self.nodes[index];
            match state {
                Some(state) if self.executor.model.satisfies(state, self.goal) => {
                    earlier += self.executor.model.effort;
                    return Ok(self.plan_to(index, earlier));
                }
                Some(state) if self.least_costs[state] < *cost => continue,
                _ => {}
            }
            let Effort { model_calls, heuristic_calls, .. } = self.executor.model.effort;
            is_spent = model_calls + heuristic_calls >= budget;
            if is_spent {
                break;
            }
            match state.clone() {
                Some(state) => self.expand(index, &state, &actions, &skill_goals),
                None => self.simulate(rank),
            }
        }
        earlier += self.executor.model.effort;
        if is_spent {
            Err(BootstrapError::BudgetSpent { budget, effort: earlier })
        } else {
            Err(BootstrapError::Unsolvable { effort: earlier })
        }
    }

    /// A skill for one atom is tried with all arguments; one for a conjunction only on the goal itself.
    fn skill_goals(&self, state: &D::State) -> Vec<Vec<Term>> {
        let Executor { model, skills, .. } = &self.executor;
        let mut goals = Vec::new();
        if self.goal.len() > 1 && skill::find(skills, self.goal).is_some() {
            goals.push(self.goal.into());
        }
        for skill in *skills {
            if let &[predicate] = skill.goal_type() {
                goals.extend(
                    model.terms(state, D::PREDICATES, predicate).into_iter().map(|atom| vec![atom]),
                );
            }
        }
        goals
    }

    fn expand(
        &mut self,
        index: usize,
        state: &D::State,
        actions: &[Term],
        skill_goals: &[Vec<Term>],
    ) {
        self.executor.model.effort.expansions += 1;
        for &action in actions {
            if let Some(next) = self.executor.model.apply(state, action) {
                self.reach(next, Some((index, Operator::Primitive(action))), Vec::new());
            }
        }
        for atoms in skill_goals {
            if !self.executor.model.satisfies(state, atoms) {
                let rest = self.estimate_after(state, atoms);
                let origin = Some((index, Operator::Skill(atoms.clone())));
                self.push(
                    Node {
                        state: None,
                        origin,
                        skill_actions: Vec::new(),
                        cost: self.nodes[index].cost + 1,
                        penalty: 0,
                    },
                    rest,
                );
            }
        }
    }

    /// Finds out what the skill of a node really does, side effects included.
    fn simulate(&mut self, (total, rest, index): Rank) {
        let node = &mut self.nodes[index];
        let Some((parent, operator @ Operator::Skill(atoms))) = &node.origin else { return };
        let parent = *parent;
        let goal_type = skill::goal_type(atoms);
        let penalty = self.failures.get(&goal_type).map_or(0, |count| count / FAILURES_PER_PENALTY);
        if penalty > node.penalty {
            let raised = total + penalty - std::mem::replace(&mut node.penalty, penalty);
            return self.open.push(Reverse((raised, rest, index)));
        }
        let operator = operator.clone();
        let Some(mut trace) = self.nodes[parent].state.as_ref().map(Trace::new) else { return };
        match self.executor.step(&operator, &mut trace) {
            Status::Done if !self.least_costs.contains_key(trace.end()) => {
                return self.reach(trace.end().clone(), Some((parent, operator)), trace.actions);
            }
            Status::Done => {}
            Status::Failed | Status::Refused => self.executor.model.effort.failed_skills += 1,
        }
        *self.failures.entry(goal_type).or_default() += 1;
    }

    fn reach(
        &mut self,
        state: D::State,
        origin: Option<(usize, Operator)>,
        skill_actions: Vec<Term>,
    ) {
        let cost = origin.as_ref().map_or(0, |&(parent, _)| self.nodes[parent].cost + 1);
        // Only a search that promises a shortest plan gains from opening a state twice.
        let is_exact = self.weight <= 1 && self.executor.skills.is_empty();
        if self.least_costs.get(&state).is_some_and(|&least| least <= cost || !is_exact) {
            return;
        }
        self.least_costs.insert(state.clone(), cost);
        let rest = self.estimate(&state, self.goal);
        self.push(Node { state: Some(state), origin, skill_actions, cost, penalty: 0 }, rest);
    }

    fn push(&mut self, node: Node<D::State>, rest: u32) {
        let total = u64::from(node.cost) + self.weight * u64::from(rest);
        self.open.push(Reverse((total, rest, self.nodes.len())));
        self.nodes.push(node);
    }

    /// The heuristic. With skills it is raised to the number of false atoms, which guides the search
    /// where a domain has no heuristic. Without skills it is not, since that could lose the shortest plan.
    fn estimate(&mut self, state: &D::State, goal: &[Term]) -> u32 {
        let Executor { model, skills, .. } = &mut self.executor;
        let estimate = model.heuristic(state, goal);
        if skills.is_empty() {
            return estimate;
        }
        estimate.max(goal.iter().filter(|&&atom| !model.domain.holds(state, atom)).count() as u32)
    }

    /// The estimate if a skill achieved its `atoms` and nothing else.
    fn estimate_after(&mut self, state: &D::State, atoms: &[Term]) -> u32 {
        let domain = self.executor.model.domain;
        let rest: Vec<Term> =
            self.goal.iter().copied().filter(|atom| !atoms.contains(atom)).collect();
        match atoms.iter().try_fold(state.clone(), |state, &atom| domain.assume(&state, atom)) {
            Some(assumed) => self.estimate(&assumed, self.goal),
            None if rest.is_empty() => 0,
            None => self.estimate(state, &rest),
        }
    }

    fn plan_to(mut self, mut index: usize, effort: Effort) -> Plan<D::State> {
        let mut operators = Vec::new();
        let mut states = Vec::new();
        let mut actions = Vec::new();
        while let Some((parent, operator)) = self.nodes[index].origin.take() {
            let node = &mut self.nodes[index];
            match operator {
                Operator::Primitive(action) => actions.push(action),
                Operator::Skill(_) => actions.extend(node.skill_actions.iter().rev()),
            }
            states.extend(node.state.take());
            operators.push(operator);
            index = parent;
        }
        operators.reverse();
        states.reverse();
        actions.reverse();
        Plan { operators, states, actions, effort }
    }
}
