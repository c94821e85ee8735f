//! The loop of Skill Bootstrapping: plan, act, file the plan, and promote what keeps coming up.

use std::fmt;

use mdp_core::{Rng, Seed};

use crate::library::{self, Example, LONGEST_SKILL_GOAL, Shelf};
use crate::model::{Model, Trace};
use crate::performer::{Ending, Performer};
use crate::{
    Bootstrap, BootstrapError, Domain, Effort, Operator, Plan, Selection, Skill, Term, planner,
    skill, training,
};

/// A planner with a library of plans, and the skills that it has made of them.
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(
        try_from = "Memory<D::State>",
        bound(
            serialize = "D::State: serde::Serialize",
            deserialize = "D::State: serde::Deserialize<'de>"
        )
    )
)]
pub struct Agent<D: Domain>(Memory<D::State>);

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
struct Memory<S> {
    settings: Bootstrap,
    library: Vec<Shelf<S>>,
    skills: Vec<Skill>,
}

impl<D: Domain> TryFrom<Memory<D::State>> for Agent<D> {
    type Error = BootstrapError;

    fn try_from(memory: Memory<D::State>) -> Result<Self, BootstrapError> {
        let Memory { settings, library, skills } = &memory;
        settings.check::<D>()?;
        let is_sound =
            |skill: &Skill| skill.fits::<D>() && !skill::can_call(skills, skill, skill.goal_type());
        let fits = skills.iter().all(is_sound) && library.iter().all(Shelf::fits::<D>);
        fits.then_some(Self(memory)).ok_or(BootstrapError::Damaged)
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

/// What an agent drew from a problem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lesson {
    /// The goal types that have a skill for the first time.
    pub new_skills: Vec<Vec<usize>>,
    /// The cost of filing the plan and of any training.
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

impl<D: Domain> Agent<D> {
    pub(crate) fn new(settings: Bootstrap) -> Self {
        Self(Memory { settings, library: Vec::new(), skills: Vec::new() })
    }

    /// This agent's plans and skills under other `settings`, such as a larger budget.
    ///
    /// # Errors
    /// On a setting out of range.
    pub fn with_settings(self, settings: Bootstrap) -> Result<Self, BootstrapError> {
        settings.check::<D>().map(|()| Self(Memory { settings, ..self.0 }))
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
        planner::plan(
            &self.0.settings,
            &self.0.skills,
            domain,
            start,
            &canonical(domain, start, goal)?,
        )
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
        let (first, mut performer) = (self.plan(domain, start, goal)?, self.performer(domain));
        performer.world = Some(seed.child("world", 0).rng());
        let (mut plan, mut trace, mut replans) = (first.clone(), Trace::new(start), 0);
        loop {
            performer.model.effort += plan.effort;
            for (operator, expected) in plan.operators.iter().zip(&plan.states) {
                performer.follow(operator, expected, &mut trace);
                if trace.end() != expected || performer.model.satisfies(trace.end(), goal) {
                    break;
                }
            }
            let effort = performer.model.effort;
            if performer.model.satisfies(trace.end(), goal) {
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

    /// [Executes](Self::execute) a problem, then learns from its plan: files it and its subgoals, and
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

        // What happened in the world may owe something to luck, so the plan is what is learned.
        let (mut model, mut trace) = (Model::new(domain), Trace::new(start));
        let mut lesson = Lesson::default();
        if execution.plan.actions.iter().all(|&action| model.extend(&mut trace, action)) {
            let mut rng = seed.child("training", 0).rng();
            for (time, atom) in library::subgoals(&model, &goal, &trace) {
                self.file(domain, vec![atom], trace.prefix(time), &mut lesson, &mut rng);
            }
            self.file(domain, goal, trace, &mut lesson, &mut rng);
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
        let (mut performer, mut trace) = (self.performer(domain), Trace::new(start));
        performer.selection = selection;
        let reached = performer.run(skill, &goal, &mut trace, &mut Vec::new()) == Ending::Done;
        Ok(Trial { reached, actions: trace.actions, effort: performer.model.effort })
    }

    fn performer<'a>(&'a self, domain: &'a D) -> Performer<'a, D> {
        Performer::new(domain, &self.0.skills, self.0.settings.decisions)
    }

    /// Shelves one plan, and trains its goal type's skill if that is due.
    fn file(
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
        let Memory { settings, library, skills } = &mut self.0;
        let goal_type = skill::goal_type(&goal);
        let place =
            library.iter().position(|shelf| shelf.goal_type == goal_type).unwrap_or_else(|| {
                library.push(Shelf::new(goal_type.clone()));
                library.len() - 1
            });
        let (shelf, mut performer) =
            (&mut library[place], Performer::new(domain, skills, settings.decisions));

        let (mut by_skill, mut trained) = (Trace::new(&trace.states[0]), None);
        if performer.step(&Operator::Skill(goal.clone()), &mut by_skill) == Ending::Done {
            shelf.add_success(Example { goal, trace: by_skill });
        } else {
            let trace = library::relevant_part(&mut performer.model, &goal, trace);
            if shelf.add_unlearned(Example { goal, trace }, settings.plans_for_a_skill) {
                trained = training::train(settings, &mut performer, shelf, rng);
            }
        }
        lesson.effort += performer.model.effort;

        match (trained, skills.iter_mut().find(|old| old.goal_type() == goal_type)) {
            (Some(skill), Some(old)) => *old = skill,
            (Some(skill), None) => {
                skills.push(skill);
                lesson.new_skills.push(goal_type);
            }
            (None, _) => {}
        }
    }
}

/// The checked `goal` without repeats and in the order of its predicates, so that its type does not
/// depend on how it was written. Atoms of one predicate keep their order.
fn canonical<D: Domain>(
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
