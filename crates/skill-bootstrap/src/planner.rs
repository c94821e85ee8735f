//! A* over primitives and skills.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::executor::{Executor, Status};
use crate::model::Trace;
use crate::{Bootstrap, BootstrapError, Domain, Effort, Operator, Skill, Term, skill};

/// The budget of a search with skills is the whole budget divided by this. If the skills mislead it,
/// little is lost before a search without them takes over.
const SKILL_BUDGET_DIVISOR: u64 = 10;

/// After this many failures in one search, a skill's candidates cost one more. A skill that does not
/// suit the problem then gives way to primitives, and one that fails only for some arguments does not.
const FAILURES_PER_PENALTY: u32 = 8;

/// Nodes are numbered in 32 bits. This many nodes take over 100 GB, and count as a spent budget.
const MAX_NODES: usize = 1 << 31;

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

/// An operator, by its place among those that a search tries. That keeps a node small.
#[derive(Clone, Copy)]
enum Step {
    Primitive(u32),
    Skill(u32),
}

struct Node<S> {
    /// `None` for a skill that has not been simulated yet.
    state: Option<S>,
    /// The node before it, and the step from there. The start has neither.
    origin: Option<(u32, Step)>,
    cost: u32,
    /// For a skill not yet simulated, the penalty for failures that its rank already includes.
    penalty: u32,
    /// Whether a later node has reached the same state for less.
    is_beaten: bool,
}

/// The estimated total, the estimated rest, and the node's place, which is its age. As one number
/// they are compared without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u128);

impl Rank {
    fn new(total: u64, rest: u32, node: u32) -> Self {
        Self(u128::from(total) << 64 | u128::from(rest) << 32 | u128::from(node))
    }

    fn node(self) -> u32 {
        self.0 as u32
    }

    /// The same, with this much `more` in the total.
    fn raised(self, more: u32) -> Self {
        Self(self.0 + (u128::from(more) << 64))
    }
}

struct Search<'a, D: Domain> {
    executor: Executor<'a, D>,
    goal: &'a [Term],
    weight: u64,
    actions: Vec<Term>,
    skill_goals: Vec<Vec<Term>>,
    nodes: Vec<Node<D::State>>,
    /// For each node that a skill has reached, the primitives that it took.
    skill_actions: BTreeMap<u32, Vec<Term>>,
    open: BinaryHeap<Reverse<Rank>>,
    /// For each state that was reached, its hash and its cheapest node.
    cheapest: HashTable<(u64, u32)>,
    hasher: DefaultHashBuilder,
    /// For each goal type, how often its skill has failed or led nowhere new.
    failures: BTreeMap<Vec<usize>, u32>,
}

impl<'a, D: Domain> Search<'a, D> {
    fn new(settings: &Bootstrap, skills: &'a [Skill], domain: &'a D, goal: &'a [Term]) -> Self {
        Self {
            executor: Executor::new(domain, skills, settings.decisions),
            goal,
            weight: settings.heuristic_weight.into(),
            actions: Vec::new(),
            skill_goals: Vec::new(),
            nodes: Vec::new(),
            skill_actions: BTreeMap::new(),
            open: BinaryHeap::new(),
            cheapest: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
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
        self.actions = self.executor.model.actions(start);
        self.skill_goals = self.skill_goals(start);
        self.reach(start.clone(), None);
        let mut is_spent = false;
        while let Some(Reverse(rank)) = self.open.pop() {
            let index = rank.node();
            let Node { state, is_beaten, .. } = &self.nodes[index as usize];
            match state {
                Some(state) if self.executor.model.satisfies(state, self.goal) => {
                    earlier += self.executor.model.effort;
                    return Ok(self.plan_to(index, earlier));
                }
                Some(_) if *is_beaten => continue,
                _ => {}
            }
            let Effort { model_calls, heuristic_calls, .. } = self.executor.model.effort;
            is_spent = model_calls + heuristic_calls >= budget || self.nodes.len() > MAX_NODES;
            if is_spent {
                break;
            }
            match state.clone() {
                Some(state) => self.expand(index, &state),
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

    fn expand(&mut self, index: u32, state: &D::State) {
        self.executor.model.effort.expansions += 1;
        for place in 0..self.actions.len() {
            if let Some(next) = self.executor.model.apply(state, self.actions[place]) {
                self.reach(next, Some((index, Step::Primitive(place as u32))));
            }
        }
        // The goals are moved out for the loop, which borrows the rest of the search mutably.
        let skill_goals = std::mem::take(&mut self.skill_goals);
        for (place, atoms) in (0..).zip(&skill_goals) {
            if !self.executor.model.satisfies(state, atoms) {
                let rest = self.estimate_after(state, atoms);
                self.push(None, Some((index, Step::Skill(place))), rest);
            }
        }
        self.skill_goals = skill_goals;
    }

    /// Finds out what the skill of a node really does, side effects included.
    fn simulate(&mut self, rank: Rank) {
        let node = &mut self.nodes[rank.node() as usize];
        let origin = node.origin;
        let Some((parent, Step::Skill(place))) = origin else { return };
        let goal_type = skill::goal_type(&self.skill_goals[place as usize]);
        let penalty = self.failures.get(&goal_type).map_or(0, |count| count / FAILURES_PER_PENALTY);
        if penalty > node.penalty {
            self.open.push(Reverse(rank.raised(penalty - node.penalty)));
            node.penalty = penalty;
            return;
        }
        let Some(mut trace) = self.nodes[parent as usize].state.as_ref().map(Trace::new) else {
            return;
        };
        match self.executor.step(&self.operator(Step::Skill(place)), &mut trace) {
            Status::Done => {
                let index = self.nodes.len() as u32;
                if self.reach(trace.end().clone(), origin) {
                    self.skill_actions.insert(index, trace.actions);
                    return;
                }
            }
            Status::Failed | Status::Refused => self.executor.model.effort.failed_skills += 1,
        }
        *self.failures.entry(goal_type).or_default() += 1;
    }

    /// Opens a node for `state` unless that gains nothing, and returns whether it did.
    fn reach(&mut self, state: D::State, origin: Option<(u32, Step)>) -> bool {
        let cost = self.cost_after(origin);
        let index = self.nodes.len() as u32;
        let hash = self.hasher.hash_one(&state);
        let is_same =
            |&(_, node): &(u64, u32)| self.nodes[node as usize].state.as_ref() == Some(&state);
        if let Some((_, cheapest)) = self.cheapest.find_mut(hash, is_same) {
            // Only a search that promises a shortest plan gains from opening a state twice.
            let is_exact = self.weight <= 1 && self.executor.skills.is_empty();
            let earlier = &mut self.nodes[*cheapest as usize];
            if earlier.cost <= cost || !is_exact {
                return false;
            }
            earlier.is_beaten = true;
            *cheapest = index;
        } else {
            self.cheapest.insert_unique(hash, (hash, index), |&(hash, _)| hash);
        }
        let rest = self.estimate(&state, self.goal);
        self.push(Some(state), origin, rest);
        true
    }

    fn push(&mut self, state: Option<D::State>, origin: Option<(u32, Step)>, rest: u32) {
        let cost = self.cost_after(origin);
        let total = u64::from(cost) + self.weight * u64::from(rest);
        self.open.push(Reverse(Rank::new(total, rest, self.nodes.len() as u32)));
        self.nodes.push(Node { state, origin, cost, penalty: 0, is_beaten: false });
    }

    fn cost_after(&self, origin: Option<(u32, Step)>) -> u32 {
        origin.map_or(0, |(parent, _)| self.nodes[parent as usize].cost + 1)
    }

    fn operator(&self, step: Step) -> Operator {
        match step {
            Step::Primitive(place) => Operator::Primitive(self.actions[place as usize]),
            Step::Skill(place) => Operator::Skill(self.skill_goals[place as usize].clone()),
        }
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

    fn plan_to(mut self, mut index: u32, effort: Effort) -> Plan<D::State> {
        let mut operators = Vec::new();
        let mut states = Vec::new();
        let mut actions = Vec::new();
        while let Some((parent, step)) = self.nodes[index as usize].origin {
            let operator = self.operator(step);
            match operator {
                Operator::Primitive(action) => actions.push(action),
                Operator::Skill(_) => actions.extend(self.skill_actions[&index].iter().rev()),
            }
            states.extend(self.nodes[index as usize].state.take());
            operators.push(operator);
            index = parent;
        }
        operators.reverse();
        states.reverse();
        actions.reverse();
        Plan { operators, states, actions, effort }
    }
}
