//! The loop of Skill Bootstrapping: plan, act, store the plan, and make skills of frequent goal types.

use std::fmt;

use mdp_core::{Rng, Seed};

use crate::executor::{Executor, Status};
use crate::library::{self, Example, LONGEST_SKILL_GOAL, PlanSet};
use crate::model::{Model, Trace};
use crate::{
    Attributes, Bootstrap, BootstrapError, Domain, Effects, Effort, Operator, Plan, Selection,
    Skill, Term, planner, skill, training,
};

/// A planner with a library of plans, and the skills that it has made of them.
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(
        try_from = "AgentState<D::State>",
        bound(
            serialize = "D::State: serde::Serialize",
            deserialize = "D::State: serde::Deserialize<'de>"
        )
    )
)]
pub struct Agent<D: Domain>(AgentState<D::State>);

// Deriving these would ask the same of the domain, which an agent does not hold.
impl<D: Domain> Clone for Agent<D> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<D: Domain> PartialEq for Agent<D> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<D: Domain> fmt::Debug for Agent<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Agent").field(&self.0).finish()
    }
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct AgentState<S> {
    settings: Bootstrap,
    library: Vec<PlanSet<S>>,
    skills: Vec<Skill>,
}

impl<D: Domain> TryFrom<AgentState<D::State>> for Agent<D> {
    type Error = BootstrapError;

    fn try_from(memory: AgentState<D::State>) -> Result<Self, BootstrapError> {
        let AgentState { settings, library, skills } = &memory;
        settings.check::<D>()?;
        let is_sound =
            |skill: &Skill| skill.fits::<D>() && !skill::can_call(skills, skill, skill.goal_type());
        let fits = skills.iter().all(is_sound) && library.iter().all(PlanSet::fits::<D>);
        if fits { Ok(Self(memory)) } else { Err(BootstrapError::Damaged) }
    }
}

/// How a goal was reached in the world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution<S> {
    /// The plan that was made at the start.
    pub plan: Plan<S>,
    /// The primitive actions that were really taken.
    pub actions: Vec<Term>,
    /// The state in which the goal was reached.
    pub end: S,
    /// How often the world left the plan, so that another was made.
    pub replans: u32,
    /// The cost of all the searches, and of the skills' use of the model while they ran.
    pub effort: Effort,
}

/// What an agent learned from a problem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lesson {
    /// The goal types that have a skill for the first time.
    pub new_skills: Vec<Vec<usize>>,
    /// The cost of storing the plan and of any training.
    pub effort: Effort,
}

/// How one skill did on its own, in the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// Whether it reached the goal.
    pub reached: bool,
    /// The primitive actions that it took.
    pub actions: Vec<Term>,
    /// What it cost.
    pub effort: Effort,
}

impl Bootstrap {
    /// An agent with no plans and no skills.
    ///
    /// # Errors
    /// On a setting out of range, or a symbol with more than four parameters.
    pub fn agent<D: Domain>(&self) -> Result<Agent<D>, BootstrapError> {
        self.check::<D>()?;
        Ok(Agent(AgentState { settings: *self, library: Vec::new(), skills: Vec::new() }))
    }
}

impl<D: Domain> Agent<D> {
    /// This agent's plans and skills under other `settings`, such as a larger budget.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn with_settings(self, settings: Bootstrap) -> Result<Self, BootstrapError> {
        settings.check::<D>()?;
        Ok(Self(AgentState { settings, ..self.0 }))
    }

    /// The skills, in the order in which they arose.
    pub fn skills(&self) -> &[Skill] {
        &self.0.skills
    }

    /// Finds a plan that makes every atom of `goal` true.
    ///
    /// # Errors
    /// If the goal is malformed, no plan exists, or the search spends its budget.
    pub fn plan(
        &self,
        domain: &D,
        start: &D::State,
        goal: &[Term],
    ) -> Result<Plan<D::State>, BootstrapError> {
        let goal = canonical(domain, start, goal)?;
        planner::plan(&self.0.settings, &self.0.skills, domain, start, &goal)
    }

    /// Plans, and follows the plan in the world, whose chance comes from `seed`. It plans again
    /// whenever an operator ends in another state than expected. It learns nothing.
    ///
    /// # Errors
    /// As [`Self::plan`], from the start or after a surprise; or after too many surprises.
    pub fn execute(
        &self,
        domain: &D,
        start: &D::State,
        goal: &[Term],
        seed: Seed,
    ) -> Result<Execution<D::State>, BootstrapError> {
        let first = self.plan(domain, start, goal)?;
        let mut executor = self.executor(domain);
        executor.world = Some(seed.child("world", 0).rng());
        let mut plan = first.clone();
        let mut trace = Trace::new(start);
        let mut replans = 0;
        loop {
            executor.model.effort += plan.effort;
            for (operator, expected) in plan.operators.iter().zip(&plan.states) {
                executor.follow(operator, expected, &mut trace);
                if trace.end() != expected || executor.model.satisfies(trace.end(), goal) {
                    break;
                }
            }
            let effort = executor.model.effort;
            if executor.model.satisfies(trace.end(), goal) {
                return Ok(Execution {
                    plan: first,
                    end: trace.end().clone(),
                    actions: trace.actions,
                    replans,
                    effort,
                });
            }
            if replans == self.0.settings.replans {
                return Err(BootstrapError::TooManySurprises { replans, effort });
            }
            replans += 1;
            plan = self.plan(domain, trace.end(), goal)?;
        }
    }

    /// [Executes](Self::execute) a problem, then learns from its plan: stores it and its subgoals, and
    /// trains any skill that is due. Training draws from `seed` too.
    ///
    /// # Errors
    /// As [`Self::execute`]. The agent is then unchanged.
    pub fn solve(
        &mut self,
        domain: &D,
        start: &D::State,
        goal: &[Term],
        seed: Seed,
    ) -> Result<(Execution<D::State>, Lesson), BootstrapError> {
        let goal = canonical(domain, start, goal)?;
        let execution = self.execute(domain, start, &goal, seed)?;

        // The agent learns from the plan, not from what happened, since that may have been luck.
        let mut model = Model::new(domain);
        let mut trace = Trace::new(start);
        let mut lesson = Lesson::default();
        if execution.plan.actions.iter().all(|&action| model.extend(&mut trace, action)) {
            let mut rng = seed.child("training", 0).rng();
            for (time, atom) in library::subgoals(&model, &goal, &trace) {
                self.store_plan(domain, vec![atom], trace.prefix(time), &mut lesson, &mut rng);
            }
            self.store_plan(domain, goal, trace, &mut lesson, &mut rng);
        }
        lesson.effort += model.effort;
        Ok((execution, lesson))
    }

    /// Runs the skill for `goal` in the model, with no planner to help it.
    ///
    /// # Errors
    /// If the goal is malformed, or has no skill.
    pub fn try_skill(
        &self,
        domain: &D,
        start: &D::State,
        goal: &[Term],
        selection: Selection,
    ) -> Result<Trial, BootstrapError> {
        let goal = canonical(domain, start, goal)?;
        let skill = skill::find(&self.0.skills, &goal).ok_or(BootstrapError::NoSkill)?;
        let mut executor = self.executor(domain);
        let mut trace = Trace::new(start);
        executor.selection = selection;
        let reached = executor.run(skill, &goal, &mut trace, &mut Vec::new()) == Status::Done;
        Ok(Trial { reached, actions: trace.actions, effort: executor.model.effort })
    }

    /// Learns what each skill for one atom does, by running it in the model from states along its
    /// stored plans. `seed` draws the states and the arguments.
    pub fn learn_effects(&self, domain: &D, seed: Seed) -> Effects
    where
        D: Attributes,
    {
        Effects::learn(&mut self.executor(domain), &self.0.library, &mut seed.rng())
    }

    fn executor<'a>(&'a self, domain: &'a D) -> Executor<'a, D> {
        Executor::new(domain, &self.0.skills, self.0.settings.decisions)
    }

    /// Adds one plan to the library, and trains its goal type's skill if that is due.
    fn store_plan(
        &mut self,
        domain: &D,
        goal: Vec<Term>,
        trace: Trace<D::State>,
        lesson: &mut Lesson,
        rng: &mut Rng,
    ) {
        // One action needs no skill.
        if trace.actions.len() < 2 || goal.len() > LONGEST_SKILL_GOAL {
            return;
        }
        let AgentState { settings, library, skills } = &mut self.0;
        let goal_type = skill::goal_type(&goal);
        let known = library.iter().position(|plan_set| plan_set.goal_type == goal_type);
        let place = known.unwrap_or_else(|| {
            library.push(PlanSet::new(goal_type.clone()));
            library.len() - 1
        });
        let plan_set = &mut library[place];
        let mut executor = Executor::new(domain, skills, settings.decisions);

        let mut by_skill = Trace::new(&trace.states[0]);
        let mut trained = None;
        if executor.step(&Operator::Skill(goal.clone()), &mut by_skill) == Status::Done {
            plan_set.add_success(Example { goal, trace: by_skill });
        } else {
            let trace = library::relevant_part(&mut executor.model, &goal, trace);
            if plan_set.add_unlearned(Example { goal, trace }, settings.plans_for_a_skill) {
                trained = training::train(settings, &mut executor, plan_set, rng);
            }
        }
        lesson.effort += executor.model.effort;

        let Some(skill) = trained else { return };
        if let Some(old) = skills.iter_mut().find(|old| old.goal_type() == goal_type) {
            *old = skill;
        } else {
            skills.push(skill);
            lesson.new_skills.push(goal_type);
        }
    }
}

/// The checked `goal` without repeats and in the order of its predicates, so that its type does not
/// depend on how it was written. Atoms of one predicate keep their order.
pub(crate) fn canonical<D: Domain>(
    domain: &D,
    state: &D::State,
    goal: &[Term],
) -> Result<Vec<Term>, BootstrapError> {
    let mut atoms = Vec::new();
    for (place, atom) in goal.iter().enumerate() {
        let kinds = D::PREDICATES.get(atom.symbol).ok_or(BootstrapError::Goal(place))?.parameters;
        let count = |at: usize| kinds.get(at).map_or(1, |&kind| domain.count(state, kind));
        if atom.arguments.iter().enumerate().any(|(at, &index)| index >= count(at)) {
            return Err(BootstrapError::Goal(place));
        }
        if !atoms.contains(atom) {
            atoms.push(*atom);
        }
    }
    atoms.sort_by_key(|atom| atom.symbol);
    Ok(atoms)
}
