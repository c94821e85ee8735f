//! Taking an agent through a stream of problems, and what that costs.

use mdp_core::Seed;
use mdp_experiments::paper::Result;
use mdp_report::mean;
use skill_bootstrap::{Agent, Attributes, Bootstrap, Domain, Effects, Term};

use crate::advice::{Advice, EffectModel, Tally};

/// With this weight on the heuristic, a search is in effect greedy.
const GREEDY: u32 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Problem<S> {
    pub(crate) start: S,
    pub(crate) goal: Vec<Term>,
}

/// A domain with names for the report, whose features and effects an experiment can replace.
pub(crate) trait World: Attributes<State: Send + Sync> + Clone + Sync + Send {
    /// The paper's name, or ours, for the skill of each predicate.
    const SKILLS: &[&str];

    fn object_name(&self, kind: usize, index: usize) -> String;

    fn effect_model(&self) -> &EffectModel;

    /// The same domain, but `Domain::assume` answers from this `effect_model`.
    fn with_effect_model(&self, effect_model: EffectModel) -> Self;

    /// The same domain, but its features and properties are its raw attributes.
    fn with_raw_features(&self) -> Self;

    fn skill_name(goal_type: &[usize]) -> String {
        match goal_type {
            [predicate] => Self::SKILLS[*predicate].into(),
            _ => format!("{} × {}", Self::SKILLS[goal_type[0]], goal_type.len()),
        }
    }
}

/// The model calls for each problem that an agent has solved, and when its skills arose.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// These include the calls of the skills' effects.
    pub(crate) solving: Vec<f64>,
    pub(crate) learning: Vec<f64>,
    /// What A* and greedy search need for the same problems, if the pupil has baselines.
    pub(crate) baselines: [Vec<f64>; 2],
    /// The plans of that A*.
    pub(crate) shortest_plans: Vec<Vec<Term>>,
    /// In the order of the agent's skills.
    pub(crate) births: Vec<Birth>,
}

#[derive(Clone, Debug)]
pub(crate) struct Birth {
    pub(crate) goal_type: Vec<usize>,
    /// The number, from 1, of the problem after which the skill arose.
    pub(crate) problem: usize,
}

/// An agent, with its history.
#[derive(Clone)]
pub(crate) struct Pupil<D: Domain> {
    pub(crate) agent: Agent<D>,
    /// What it has learned of its skills' effects.
    pub(crate) effects: Effects,
    pub(crate) history: History,
    baselines: Vec<Agent<D>>,
}

impl<D: World> Pupil<D> {
    pub(crate) fn new(settings: Bootstrap) -> Result<Self> {
        Ok(Self {
            agent: settings.agent()?,
            effects: Effects::default(),
            history: History::default(),
            baselines: Vec::new(),
        })
    }

    /// A pupil whose problems are also planned without skills, for the picture of its curriculum.
    pub(crate) fn with_baselines(settings: Bootstrap) -> Result<Self> {
        let baselines =
            vec![Bootstrap::new().agent()?, Bootstrap::new().heuristic_weight(GREEDY).agent()?];
        Ok(Self { baselines, ..Self::new(settings)? })
    }

    /// The `domain` as this pupil plans in it: with its own effects, if the domain uses learned ones.
    pub(crate) fn view(&self, domain: &D) -> D {
        match domain.effect_model() {
            EffectModel::Learned(_) => {
                domain.with_effect_model(EffectModel::Learned(Some(self.effects.clone())))
            }
            EffectModel::Written | EffectModel::None => domain.clone(),
        }
    }

    /// Solves so many more problems, each drawn from a seed of its own. It learns its skills' effects
    /// anew with each new skill, and after the last problem.
    pub(crate) fn study(
        mut self,
        domain: &D,
        problems: usize,
        seed: Seed,
        draw: impl Fn(Seed) -> Problem<D::State>,
    ) -> Result<Self> {
        let mut view = self.view(domain);
        for left in (0..problems).rev() {
            let number = self.history.solving.len() + 1;
            let seed = seed.child("problem", number);
            let Problem { start, goal } = draw(seed);
            let tally = Tally::start();
            let (execution, lesson) = self.agent.solve(&view, &start, &goal, seed)?;
            self.history
                .solving
                .push(execution.effort.model_calls as f64 + tally.calls(Advice::Effect));
            let mut learning = lesson.effort;
            let is_due = left == 0 || !lesson.new_skills.is_empty();
            if is_due && matches!(domain.effect_model(), EffectModel::Learned(_)) {
                self.effects = self.agent.learn_effects(domain, seed.child("effects", 0));
                learning += self.effects.effort();
                view = self.view(domain);
            }
            self.history.learning.push(learning.model_calls as f64);
            for (place, novice) in self.baselines.iter().enumerate() {
                let plan = novice.plan(domain, &start, &goal)?;
                self.history.baselines[place].push(plan.effort.model_calls as f64);
                if place == 0 {
                    self.history.shortest_plans.push(plan.actions);
                }
            }
            for goal_type in lesson.new_skills {
                self.history.births.push(Birth { goal_type, problem: number });
            }
        }
        Ok(self)
    }

    /// All model calls so far: those for solving the curriculum, and those for learning from it.
    pub(crate) fn cost(&self) -> f64 {
        self.history.solving.iter().chain(&self.history.learning).sum()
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
    Ok(mean(&items.into_iter().map(measure).collect::<Result<Vec<_>>>()?))
}
