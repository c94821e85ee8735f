//! A* over primitives and skills.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use crate::model::Trace;
use crate::performer::{Ending, Performer};
use crate::{Bootstrap, BootstrapError, Domain, Effort, Skill, Term, skill};

/// A search with skills gets this fraction of the budget, before one without them takes over.
const SHARE_FOR_SKILLS: u64 = 10;

/// So many setbacks of a skill in one search put all its candidates back by one. A skill that does not
/// suit the problem then gives way to primitives, and one that fails only for some arguments does not.
const SETBACKS_FOR_A_DOUBT: u64 = 8;

/// One step of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operator {
    /// An action of the domain.
    Primitive(Term),
    /// The skill for this goal.
    Skill(Vec<Term>),
}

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
        match Search::new(settings, skills, domain, goal).run(
            start,
            settings.budget / SHARE_FOR_SKILLS,
            effort,
        ) {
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
    /// For a skill not yet simulated, the doubt that its place in the queue allows for.
    doubt: u64,
}

/// The estimated total, the estimated rest, and the node's place, which is its age.
type Rank = (u64, u32, usize);

struct Search<'a, D: Domain> {
    performer: Performer<'a, D>,
    goal: &'a [Term],
    weight: u64,
    nodes: Vec<Node<D::State>>,

    open: BinaryHeap<Reverse<Rank>>,
    least_costs: HashMap<D::State, u32>,
    /// For each goal type, how often its skill has failed or led nowhere new.
    setbacks: BTreeMap<Vec<usize>, u64>,
}

impl<'a, D: Domain> Search<'a, D> {
    fn new(settings: &Bootstrap, skills: &'a [Skill], domain: &'a D, goal: &'a [Term]) -> Self {
        Self {
            performer: Performer::new(domain, skills, settings.decisions),
            goal,
            weight: settings.heuristic_weight.into(),
            nodes: Vec::new(),
            open: BinaryHeap::new(),
            least_costs: HashMap::new(),
            setbacks: BTreeMap::new(),
        }
    }

    /// `earlier` is what was already spent on this problem, and does not count against the `budget`.
    fn run(
        mut self,
        start: &D::State,
        budget: u64,
        mut earlier: Effort,
    ) -> Result<Plan<D::State>, BootstrapError> {
        let (actions, skill_goals) = (self.performer.model.actions(start), self.skill_goals(start));
        self.reach(start.clone(), None, Vec::new());
        let mut is_spent = false;
        while let Some(Reverse(rank @ (_, _, index))) = self.open.pop() {
            let Node { state, cost, .. } = &self.nodes[index];
            match state {
                Some(state) if self.performer.model.satisfies(state, self.goal) => {
                    earlier += self.performer.model.effort;
                    return Ok(self.plan_to(index, earlier));
                }
                Some(state) if self.least_costs[state] < *cost => continue,
                _ => {}
            }
            let Effort { model_calls, heuristic_calls, .. } = self.performer.model.effort;
            is_spent = model_calls + heuristic_calls >= budget;
            match state.clone() {
                _ if is_spent => break,
                Some(state) => self.expand(index, &state, &actions, &skill_goals),
                None => self.simulate(rank),
            }
        }
        earlier += self.performer.model.effort;
        Err(match is_spent {
            true => BootstrapError::BudgetSpent { budget, effort: earlier },
            false => BootstrapError::Unsolvable { effort: earlier },
        })
    }

    /// A skill for one atom is tried with all arguments; one for a conjunction only on the goal itself.
    fn skill_goals(&self, state: &D::State) -> Vec<Vec<Term>> {
        let Performer { model, skills, .. } = &self.performer;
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
        self.performer.model.effort.expansions += 1;
        for &action in actions {
            if let Some(next) = self.performer.model.apply(state, action) {
                self.reach(next, Some((index, Operator::Primitive(action))), Vec::new());
            }
        }
        for atoms in skill_goals {
            if !self.performer.model.satisfies(state, atoms) {
                let rest = self.estimate_after(state, atoms);
                let origin = Some((index, Operator::Skill(atoms.clone())));
                self.push(
                    Node {
                        state: None,
                        origin,
                        skill_actions: Vec::new(),
                        cost: self.nodes[index].cost + 1,
                        doubt: 0,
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
        let (parent, goal_type) = (*parent, skill::goal_type(atoms));
        let doubt = self.setbacks.get(&goal_type).map_or(0, |count| count / SETBACKS_FOR_A_DOUBT);
        if doubt > node.doubt {
            let raised = total + doubt - std::mem::replace(&mut node.doubt, doubt);
            return self.open.push(Reverse((raised, rest, index)));
        }
        let operator = operator.clone();
        let Some(mut trace) = self.nodes[parent].state.as_ref().map(Trace::new) else { return };
        match self.performer.step(&operator, &mut trace) {
            Ending::Done if !self.least_costs.contains_key(trace.end()) => {
                return self.reach(trace.end().clone(), Some((parent, operator)), trace.actions);
            }
            Ending::Done => {}
            Ending::Failed | Ending::Refused => self.performer.model.effort.failed_skills += 1,
        }
        *self.setbacks.entry(goal_type).or_default() += 1;
    }

    fn reach(
        &mut self,
        state: D::State,
        origin: Option<(usize, Operator)>,
        skill_actions: Vec<Term>,
    ) {
        let cost = origin.as_ref().map_or(0, |&(parent, _)| self.nodes[parent].cost + 1);
        // Only a search that promises a shortest plan gains from opening a state twice.
        let is_exact = self.weight <= 1 && self.performer.skills.is_empty();
        if self.least_costs.get(&state).is_some_and(|&least| least <= cost || !is_exact) {
            return;
        }
        self.least_costs.insert(state.clone(), cost);
        let rest = self.estimate(&state, self.goal);
        self.push(Node { state: Some(state), origin, skill_actions, cost, doubt: 0 }, rest);
    }

    fn push(&mut self, node: Node<D::State>, rest: u32) {
        let total = u64::from(node.cost) + self.weight * u64::from(rest);
        self.open.push(Reverse((total, rest, self.nodes.len())));
        self.nodes.push(node);
    }

    /// With skills it is at least the number of false atoms, which guides them where a domain has no
    /// heuristic. Without them that could overestimate, and cost the shortest plan.
    fn estimate(&mut self, state: &D::State, goal: &[Term]) -> u32 {
        let Performer { model, skills, .. } = &mut self.performer;
        let estimate = model.heuristic(state, goal);
        if skills.is_empty() {
            return estimate;
        }
        estimate.max(goal.iter().filter(|&&atom| !model.domain.holds(state, atom)).count() as u32)
    }

    /// The estimate if a skill achieved its `atoms` and nothing else.
    fn estimate_after(&mut self, state: &D::State, atoms: &[Term]) -> u32 {
        let domain = self.performer.model.domain;
        let rest: Vec<Term> =
            self.goal.iter().copied().filter(|atom| !atoms.contains(atom)).collect();
        match atoms.iter().try_fold(state.clone(), |state, &atom| domain.assume(&state, atom)) {
            Some(assumed) => self.estimate(&assumed, self.goal),
            None if rest.is_empty() => 0,
            None => self.estimate(state, &rest),
        }
    }

    fn plan_to(mut self, mut index: usize, effort: Effort) -> Plan<D::State> {
        let (mut operators, mut states, mut actions) = (Vec::new(), Vec::new(), Vec::new());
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
