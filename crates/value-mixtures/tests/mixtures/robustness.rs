//! What must not spoil a fit: pockets, outliers, units, and steps that are astronomical.

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Partition, Seed, StateId, ValueSet};
use rand::RngExt;
use value_mixtures::{FlatMixture, FragmentSearch, Fragments, TrainingGoals};

use crate::grids::{Doors, grid};
use crate::{agreement, planted, steps};

/// The fits with the number chosen and with the number given.
fn both_fits(values: &ValueSet, count: usize, seed: u64) -> [Fragments; 2] {
    let chosen = FragmentSearch::new(100).fit(values, Seed::new(seed)).unwrap().fragments;
    [chosen, FlatMixture::new(count).fit(values, Seed::new(seed)).unwrap()]
}

#[test]
fn walled_off_cells_leave_the_rooms_alone() {
    let annexes = [
        "#\n.",
        "#\n.#.",
        "#\n.#.#.",
        "#\n.#.#.#.#.#.",
        "#\n..#.",
        "#\n...\n...",
        "#\n.#.#.#.#.\n#\n.#..#.#.",
    ];
    for (seed, annex) in (0..).zip(annexes) {
        for across in [2, 3] {
            let (sides, count) = (vec![5; across], across * across);
            let (maze, rooms) =
                grid(&sides, &sides, Doors::Anywhere, annex, &mut Seed::new(seed).rng());
            for goals in [TrainingGoals::PER_FRAGMENT * count, 64] {
                for fit in both_fits(&steps(&maze, 0.1, goals, seed), count, seed) {
                    let index = agreement(&fit.labels(), &rooms);
                    assert!(index > 0.95, "{annex:?}, {count} rooms, {goals} goals: {index}");
                }
            }
        }
    }
}

#[test]
fn outliers_and_idle_tasks_leave_the_rooms_alone() {
    for seed in 0..12 {
        let rng = &mut Seed::new(seed).rng();
        let (sides, count) = if seed % 2 == 0 { (vec![5; 2], 4) } else { (vec![6; 3], 9) };
        let (maze, rooms) = grid(&sides, &sides, Doors::Anywhere, "", rng);
        let clean = steps(&maze, 0.0, TrainingGoals::PER_FRAGMENT * count, seed);
        let mut tasks = Vec::from_iter(clean.tasks().map(<[f64]>::to_vec));
        let states = clean.state_count();
        tasks.extend([vec![7e9; states], vec![f64::INFINITY; states]]);
        tasks.push((0..states).map(|_| rng.random_range(0.0..1e6)).collect());
        for wild in [1e3, -1e12, 1e300, f64::INFINITY, f64::NEG_INFINITY] {
            tasks[rng.random_range(0..clean.task_count())][rng.random_range(0..states)] = wild;
        }
        let wild_state = rng.random_range(0..states);
        tasks[..clean.task_count()].iter_mut().for_each(|task| task[wild_state] = 1e9);
        for fit in both_fits(&ValueSet::from_tasks(tasks).unwrap(), count, seed) {
            let index = agreement(&fit.labels(), &rooms);
            assert!(
                fit.count() == count && index > 0.9,
                "seed {seed}: {} with {index}",
                fit.count()
            );
        }
    }
}

#[test]
fn the_units_and_origin_of_a_task_change_only_its_levels() {
    let values = planted(4, 90, 8, 10.0);
    let plain = both_fits(&values, 4, 0);
    for (factor, offset) in [(1e6, 0.0), (1e-9, 0.0), (-1e200, 0.0), (1.0, 1e11), (50.0, -1e4)] {
        let mut tasks = Vec::from_iter(values.tasks().map(<[f64]>::to_vec));
        tasks[3].iter_mut().for_each(|value| *value = factor * *value + offset);
        for (fit, plain) in
            both_fits(&ValueSet::from_tasks(tasks).unwrap(), 4, 0).iter().zip(&plain)
        {
            assert_eq!(fit.partition(), Partition::from_labels((0..90).map(|state| state % 4)));
            let levels = fit.levels().nth(3).unwrap().iter().zip(plain.levels().nth(3).unwrap());
            assert!(
                levels
                    .into_iter()
                    .all(|(level, plain)| ((level - offset) / factor - plain).abs() < 1e-3)
            );
        }
    }
}

#[test]
fn the_least_inputs_get_the_groups_that_they_have() {
    let cases: [(&[f64], &[usize]); 5] = [
        (&[3.0], &[0]),
        (&[2.0; 9], &[0; 9]),
        (&[f64::INFINITY; 3], &[0; 3]),
        (&[0.0, 0.1, 9.0, 9.2], &[0, 0, 1, 1]),
        (&[1.5, 2.25, 1.75, 9.5, 10.25, 11.0], &[0, 0, 0, 1, 1, 1]),
    ];
    for (task, groups) in cases {
        let (values, groups) =
            (ValueSet::from_tasks([task]).unwrap(), Partition::from_labels(groups));
        for fit in both_fits(&values, groups.block_count(), 0) {
            assert_eq!(fit.partition(), groups, "{task:?}");
        }
        let each_alone = FlatMixture::new(task.len()).fit(&values, Seed::new(0)).unwrap();
        assert!(each_alone.count() == task.len() && each_alone.log_likelihood().is_finite());
    }
}

#[test]
fn more_groups_than_allowed_are_joined() {
    let values = planted(10, 200, 12, 3.0);
    let survey = FragmentSearch::new(4).survey(&values, Seed::new(0)).unwrap();
    let labels = survey.fit().unwrap().labels();
    assert!(survey.has_more() && (2..=4).contains(&survey.count()));
    assert!((10..200).all(|state| labels[state] == labels[state - 10]));
}

/// A chain that moves up with this chance, and otherwise to where `fall` says.
fn chain(states: u32, up: f64, fall: impl Fn(u32) -> u32) -> FiniteMdp {
    let mut builder = MdpBuilder::new(states as usize);
    for state in 0..states {
        let moves = [((state + 1).min(states - 1), up), (fall(state), 1.0 - up)];
        let outcomes = moves.map(|(next, chance)| Outcome::new(StateId(next), chance, 0.0));
        builder.action(StateId(state), ActionId(0), outcomes).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn astronomical_steps_give_way_to_shortest_paths() {
    let queue = |states| (chain(states, 0.25, |state| state.saturating_sub(1)), 0.25);
    let forest = |states| (chain(states, 0.8, |_| 0), 0.8);
    for (mdp, up) in [queue(30), queue(45), queue(3000), forest(300), forest(5000)] {
        let training = TrainingGoals::spread(&mdp, 8, Seed::new(0)).unwrap();
        assert!(training.is_optimistic);
        for (goal, steps) in training.goals.iter().zip(training.steps.tasks()) {
            assert_eq!(steps[0], f64::from(goal.0) / up);
        }
    }
    assert!(!TrainingGoals::spread(&queue(8).0, 8, Seed::new(0)).unwrap().is_optimistic);
}
