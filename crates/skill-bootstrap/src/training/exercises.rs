//! Problems to practise on, made from stored plans and random walks away from them.

use mdp_core::Rng;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::library::{Example, PlanSet};
use crate::model::Model;
use crate::{Domain, Term};

/// The steps of a random walk away from a stored plan: enough to leave the states that the plan shows.
const WALK_LENGTH: usize = 30;

pub(super) struct Exercise<S> {
    pub(super) start: S,
    pub(super) goal: Vec<Term>,
}

pub(super) struct Exercises<'a, S> {
    /// Each stored plan, and states that follow one another: part of the plan, then a random walk.
    paths: Vec<(&'a Example<S>, Vec<S>)>,
    invents_goals: bool,
}

impl<'a, S: Clone> Exercises<'a, S> {
    pub(super) fn new<D: Domain<State = S>>(
        model: &mut Model<D>,
        plan_set: &'a PlanSet<S>,
        invents_goals: bool,
        rng: &mut Rng,
    ) -> Self {
        let walk = |example: &'a Example<S>| {
            let mut path = example.trace.prefix(below(example.trace.states.len(), rng));
            let mut actions = model.actions(path.end());
            for _ in 0..WALK_LENGTH {
                actions.shuffle(rng);
                if !actions.iter().any(|&action| model.extend(&mut path, action)) {
                    break;
                }
            }
            (example, path.states)
        };
        Self { paths: plan_set.examples.iter().map(walk).collect(), invents_goals }
    }

    /// The stored plans' own problems.
    pub(super) fn stored(&self) -> Vec<Exercise<S>> {
        self.paths.iter().map(|(example, _)| own_problem(example)).collect()
    }

    /// An invented goal holds later on the same path, so it can be reached.
    pub(super) fn draw<D: Domain<State = S>>(
        &self,
        model: &Model<D>,
        rng: &mut Rng,
    ) -> Exercise<S> {
        let (example, path) = &self.paths[below(self.paths.len(), rng)];
        let time = below(path.len(), rng);
        let (start, later) = (&path[time], &path[time + below(path.len() - time, rng)]);
        let mut goal = example.goal.clone();
        if let [atom] = &mut goal[..]
            && self.invents_goals
            && rng.random()
        {
            let mut achieved = model.terms(start, D::PREDICATES, atom.symbol);
            achieved.retain(|&atom| {
                model.domain.holds(later, atom) && !model.domain.holds(start, atom)
            });
            *atom = achieved.choose(rng).copied().unwrap_or(*atom);
        }
        if model.satisfies(start, &goal) {
            own_problem(example)
        } else {
            Exercise { start: start.clone(), goal }
        }
    }
}

fn own_problem<S: Clone>(example: &Example<S>) -> Exercise<S> {
    Exercise { start: example.trace.states[0].clone(), goal: example.goal.clone() }
}

fn below(count: usize, rng: &mut Rng) -> usize {
    rng.random_range(0..count as u32) as usize
}
