//! Taking an agent through a stream of problems, and what that costs.

use mdp_core::Seed;
use mdp_experiments::paper::Result;
use skill_bootstrap::{Agent, Bootstrap, Domain, Term};

#[derive(Clone, Debug)]
pub(crate) struct Problem<S> {
    pub(crate) start: S,
    pub(crate) goal: Vec<Term>,
}

/// A domain with names for people.
pub(crate) trait Named: Domain<State: Send + Sync> + Clone + Sync + Send {
    /// The paper's name, or ours, for the skill of each predicate.
    const SKILLS: &[&str];

    fn object_name(&self, kind: usize, index: usize) -> String;

    fn skill_name(goal_type: &[usize]) -> String {
        match goal_type {
            [predicate] => Self::SKILLS[*predicate].into(),
            _ => format!("{} × {}", Self::SKILLS[goal_type[0]], goal_type.len()),
        }
    }
}

/// An agent, and for each problem that it has solved, the model calls.
#[derive(Clone)]
pub(crate) struct Pupil<D: Domain> {
    pub(crate) agent: Agent<D>,
    pub(crate) solving: Vec<f64>,
    pub(crate) learning: Vec<f64>,
    /// What A* without skills needs for the same problems.
    pub(crate) primitive: Vec<f64>,
    /// Each skill's goal type, and the number of the problem that gave it.
    pub(crate) births: Vec<(Vec<usize>, usize)>,
}

impl<D: Domain> Pupil<D> {
    pub(crate) fn new(settings: Bootstrap) -> Result<Self> {
        let [solving, learning, primitive] = [const { Vec::new() }; 3];
        Ok(Self { agent: settings.agent()?, solving, learning, primitive, births: Vec::new() })
    }

    /// Solves so many more problems, each drawn from a seed of its own.
    pub(crate) fn study(
        mut self,
        domain: &D,
        problems: usize,
        seed: Seed,
        draw: impl Fn(Seed) -> Problem<D::State>,
    ) -> Result<Self> {
        let novice = Bootstrap::new().agent()?;
        for _ in 0..problems {
            let number = self.solving.len() + 1;
            let seed = seed.child("problem", number);
            let Problem { start, goal } = draw(seed);
            let (execution, lesson) = self.agent.solve(domain, &start, &goal, seed)?;
            self.solving.push(execution.effort.model_calls as f64);
            self.learning.push(lesson.effort.model_calls as f64);
            self.primitive.push(novice.plan(domain, &start, &goal)?.effort.model_calls as f64);
            self.births.extend(lesson.new_skills.into_iter().map(|goal_type| (goal_type, number)));
        }
        Ok(self)
    }

    /// All model calls so far: those for solving the curriculum, and those for learning from it.
    pub(crate) fn cost(&self) -> f64 {
        self.solving.iter().chain(&self.learning).sum()
    }

    /// Whether the skill for the predicate `caller` calls that for `callee`.
    pub(crate) fn calls(&self, caller: usize, callee: usize) -> bool {
        let mut skills = self.agent.skills().iter();
        skills.any(|skill| skill.goal_type() == [caller] && skill.skills_called().contains(&callee))
    }
}

/// The mean of `measure` over the `items`.
pub(crate) fn mean_over<T>(
    items: impl IntoIterator<Item = T>,
    measure: impl FnMut(T) -> Result<f64>,
) -> Result<f64> {
    Ok(mdp_report::mean(&items.into_iter().map(measure).collect::<Result<Vec<_>>>()?))
}
