//! The exact completion functions of Taxi's tasks, and how closely features can fit them.

use std::collections::BTreeSet;

use mdp_core::hierarchy::TaskId;
use mdp_core::{FeatureTable, StateId};
use mdp_experiments::paper::Result;
use smdp_homomorphism::{Plan, Planner, SolvedTask};
use spectral_bases::Projection;

use crate::world::{TASKS, World};

/// C(i, s, a) of the optimal policy, for some tasks i.
pub(crate) struct Completions(Vec<OfTask>);

struct OfTask {
    /// The place of the task's features, as in [`TASKS`].
    table: usize,
    /// One for each class of states that the task can tell apart and runs in.
    states: Vec<StateId>,
    by_child: Vec<Vec<f64>>,
}

impl Completions {
    /// Those of the four navigates, and those of get and put.
    pub(crate) fn of_navigate_and_parents(world: &World) -> Result<[Self; 2]> {
        let plan = Planner::new(1.0).plan(&world.mdp, &world.hierarchy)?;
        let of = |tables: &[usize]| -> Result<Self> {
            let mut tasks = Vec::new();
            for &table in tables {
                for task in world.hierarchy.find_all(TASKS[table])? {
                    tasks.push(OfTask::new(world, &plan, task, table)?);
                }
            }
            Ok(Self(tasks))
        };
        Ok([of(&[0])?, of(&[1, 2])?])
    }

    /// The root mean square error of the best fits, over all tasks and children, without the last so
    /// many features of each task: entry 0 is for all `features`.
    pub(crate) fn errors_without(
        &self,
        features: &[FeatureTable],
        most: usize,
    ) -> Result<Vec<f64>> {
        let (mut squares, mut count) = (vec![0.0; most + 1], 0.0);
        for OfTask { table, states, by_child } in &self.0 {
            let projection = Projection::new(&features[*table], states)?;
            for values in by_child {
                for (sum, error) in squares.iter_mut().zip(projection.errors(values)?.iter().rev())
                {
                    *sum += error * error;
                }
                count += 1.0;
            }
        }
        Ok(squares.into_iter().map(|sum| (sum / count).sqrt()).collect())
    }
}

impl OfTask {
    fn new(world: &World, plan: &Plan, task: TaskId, table: usize) -> Result<Self> {
        let World { mdp, hierarchy, .. } = world;
        let definition = hierarchy.task(task);
        let solved = plan.task(task).ok_or("a primitive has no completion function")?;
        let abstraction =
            definition.abstraction().ok_or("every task of Taxi has an abstraction")?;
        let runs_in = |state: &StateId| !mdp.is_terminal(*state) && !definition.is_done(state);
        let mut seen = BTreeSet::new();
        let states = mdp.states().filter(runs_in);
        let states = Vec::from_iter(states.filter(|state| seen.insert(abstraction.class(state))));

        let value = |state| solved.value(state).filter(|_| runs_in(&state)).unwrap_or(0.0);
        let completion = |child: TaskId, state: StateId| -> f64 {
            let action = hierarchy.task(child).action();
            if let Some(choice) = action.and_then(|&action| mdp.find_choice(state, action)) {
                return choice.outcomes().map(|it| it.probability * value(it.next)).sum();
            }
            match plan.task(child).map(SolvedTask::model).filter(|model| model.covers(state)) {
                Some(model) => model.exits(state).map(|(exit, mass)| mass * value(exit)).sum(),
                // A child that is done already leaves everything to its parent.
                None => value(state),
            }
        };
        let of_child =
            |&child: &TaskId| states.iter().map(|&state| completion(child, state)).collect();
        let by_child = hierarchy.children(task).iter().map(of_child).collect();
        Ok(Self { table, states, by_child })
    }
}

#[cfg(test)]
mod tests {
    use mdp_domains::taxi::Taxi;

    use super::*;

    #[test]
    fn completing_get_takes_the_way_from_the_landmark_to_the_passenger_and_a_pickup() {
        let world = World::new(Taxi::classic()).unwrap();
        let [_, parents] = Completions::of_navigate_and_parents(&world).unwrap();
        let get = &parents.0[0];
        assert_eq!(get.states.len(), 100);
        // The moves from R to R, G, Y and B. Child 1 is navigate(R).
        let moves = [0.0, 8.0, 4.0, 7.0];
        for (&state, completion) in get.states.iter().zip(&get.by_child[1]) {
            let passenger = world.taxi.state(state).unwrap().passenger.unwrap();
            assert!((completion + moves[passenger] + 1.0).abs() < 1e-6, "{completion} in {state}");
        }
    }
}
