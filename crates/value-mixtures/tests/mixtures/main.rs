//! Training goals, large and infinite inputs, the choice of a number, and linear fragments.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod deep;
mod fits;
mod grids;
mod observers;
mod robustness;

use mdp_core::{
    ActionId, FeatureTable, FiniteMdp, MdpBuilder, Outcome, Partition, Seed, Solver, StateId,
    ValueSet,
};
use mdp_domains::maze::{Dynamics, Maze};
use rand::RngExt;
use value_mixtures::{
    FlatMixture, FragmentSearch, HierarchicalMixture, LinearMixture, TrainingGoals,
};

/// A square of `across` × `across` rooms with centred doors, and the room of each cell but the doors.
fn rooms(side: usize, across: usize) -> (Maze, Vec<Option<usize>>) {
    let wall = |number: usize| (side + 1) * number / across;
    let is_wall = |at: usize| (1..across).any(|number| wall(number) == at + 1);
    let is_door =
        |at: usize| (0..across).any(|number| wall(number).midpoint(wall(number + 1)) == at + 1);
    let is_solid = |a, b| is_wall(a) && !is_door(b) || is_wall(b) && !is_door(a);
    let line = |row| (0..side).map(move |column| if is_solid(row, column) { '#' } else { '.' });
    let maze: Maze =
        String::from_iter((0..side).flat_map(|row| line(row).chain(['\n']))).parse().unwrap();
    let band = |at: usize| (!is_wall(at)).then(|| (1..across).filter(|&n| wall(n) <= at).count());
    let rooms = maze.cells().iter().map(|&(row, column)| Some(band(row)? * across + band(column)?));
    (maze.clone(), rooms.collect())
}

fn agreement(found: &[usize], rooms: &[Option<usize>]) -> f64 {
    let (found, rooms): (Vec<usize>, Vec<usize>) =
        found.iter().zip(rooms).filter_map(|(&label, &room)| Some((label, room?))).unzip();
    Partition::from_labels(found).adjusted_rand_index(&Partition::from_labels(rooms)).unwrap()
}

fn steps(maze: &Maze, slip: f64, goals: usize, seed: u64) -> ValueSet {
    TrainingGoals::spread(&maze.mdp(Dynamics::Slip(slip)).unwrap(), goals, Seed::new(seed))
        .unwrap()
        .steps
}

fn model(states: usize, rows: &[(u32, &[(u32, f64)])]) -> FiniteMdp {
    let mut builder = MdpBuilder::new(states);
    for (action, &(state, outcomes)) in (0..).map(ActionId).zip(rows) {
        let outcomes = outcomes.iter().map(|&(next, p)| Outcome::new(StateId(next), p, 7.0));
        builder.action(StateId(state), action, outcomes).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn the_defaults_find_the_rooms_at_any_size() {
    for (side, across, seeds) in [(11, 2, 10), (30, 2, 3), (100, 2, 2), (17, 3, 3)] {
        let ((maze, rooms), count) = (rooms(side, across), across * across);
        for seed in 0..seeds {
            let values = steps(&maze, 0.0, TrainingGoals::PER_FRAGMENT * count, seed);
            let fit = FlatMixture::new(count).fit(&values, Seed::new(seed)).unwrap();
            assert!(agreement(&fit.labels(), &rooms) >= 0.9, "side {side}, seed {seed}");
        }
    }
}

#[test]
fn steps_are_the_solvers_with_and_without_slip_and_islands() {
    let maze: Maze = ".#....\n##.#..\n...#.#\n.#....".parse().unwrap();
    for slip in [0.0, 0.3] {
        let mdp = maze.mdp(Dynamics::Slip(slip)).unwrap();
        let training = TrainingGoals::spread(&mdp, 99, Seed::new(0)).unwrap();
        let mut goals = training.goals.clone();
        goals.sort();
        assert_eq!((goals, training.is_optimistic), (mdp.states().collect(), false));
        for (&goal, steps) in training.goals.iter().zip(training.steps.tasks()) {
            let solution = Solver::new().solve(&mdp.with_goals(&[goal]).unwrap()).unwrap();
            for (steps, value) in steps.iter().zip(solution.values()) {
                assert!(*steps == -value || (steps + value).abs() < 0.01, "{steps} and {value}");
            }
        }
    }
}

#[test]
fn goals_lie_apart_and_small_islands_get_none() {
    let maze: Maze = format!("{}#.#.", ".".repeat(60)).parse().unwrap();
    let training = TrainingGoals::spread(&maze.mdp(Dynamics::Slip(0.0)).unwrap(), 5, Seed::new(0));
    let mut goals = Vec::from_iter(training.unwrap().goals.iter().map(|goal| goal.0));
    goals.sort_unstable();
    assert!(goals[4] < 60 && goals.is_sorted_by(|a, b| a + 7 <= *b), "{goals:?}");
}

#[test]
fn a_risk_that_can_be_avoided_costs_the_detour_and_one_that_cannot_counts_as_tries() {
    let steps_to_2 = |mdp: &FiniteMdp| {
        let training = TrainingGoals::spread(mdp, 4, Seed::new(0)).unwrap();
        let task = training.goals.iter().position(|goal| goal.0 == 2).unwrap();
        (training.steps.task(task).to_vec(), training.is_optimistic)
    };
    let gamble: (u32, &[_]) = (0, &[(2, 0.8), (3, 0.2)]);
    assert_eq!(
        steps_to_2(&model(4, &[gamble])),
        (vec![1.25, f64::INFINITY, 0.0, f64::INFINITY], true)
    );
    let detour = model(4, &[gamble, (0, &[(1, 1.0)]), (1, &[(2, 1.0)]), (1, &[(3, 1.0)])]);
    assert_eq!(steps_to_2(&detour), (vec![2.0, 1.0, 0.0, f64::INFINITY], false));
}

#[test]
fn parts_that_cannot_reach_each_other_become_fragments() {
    let maze: Maze = "....#....#....\n".repeat(4).parse().unwrap();
    let (values, parts) = (steps(&maze, 0.2, 12, 0), maze.cells().iter().map(|cell| cell.1 / 5));
    assert!(values.tasks().flatten().any(|steps| steps.is_infinite()));
    let parts = Partition::from_labels(parts);
    for values in [values.clone(), values.map(|steps| -steps).unwrap()] {
        let fit =
            HierarchicalMixture::new(FlatMixture::new(3), 2).fit(&values, Seed::new(0)).unwrap();
        assert_eq!(fit.top.partition(), parts);
    }
}

/// State s is in group s mod `count`, and each group has its own level in each task.
fn planted(count: usize, states: usize, tasks: usize, noise: f64) -> ValueSet {
    let rng = &mut Seed::new(count as u64).rng();
    let mut task = |_| {
        let levels = Vec::from_iter((0..count).map(|_| rng.random_range(0.0..100.0)));
        Vec::from_iter((0..states).map(|s| levels[s % count] + rng.random_range(-noise..noise)))
    };
    ValueSet::from_tasks((0..tasks).map(&mut task)).unwrap()
}

#[test]
fn the_search_finds_a_planted_number() {
    for (count, states, noise) in [
        (1, 60, 9.0),
        (2, 40, 9.0),
        (3, 600, 3.0),
        (5, 80, 15.0),
        (7, 70, 5.0),
        (8, 32, 3.0),
        (30, 300, 9.0),
    ] {
        let search = FragmentSearch::new(count + 2);
        let found = search.fit(&planted(count, states, 16, noise), Seed::new(0)).unwrap();
        assert_eq!(found.fragments.count(), count, "{:?}", found.lengths);
        assert_eq!(
            found.fragments.partition(),
            Partition::from_labels((0..states).map(|s| s % count))
        );
    }
}

#[test]
fn the_search_counts_rooms() {
    for (side, across) in [(9, 1), (13, 2), (14, 3)] {
        let values = steps(&rooms(side, across).0, 0.1, 48, 1);
        let found = FragmentSearch::new(11).fit(&values, Seed::new(1)).unwrap();
        assert_eq!(found.fragments.count(), across * across, "{:?}", found.lengths);
    }
}

#[test]
fn a_sampled_fit_is_as_likely_as_a_whole_one_and_reports_to_the_end() {
    let small = planted(3, 30, 8, 5.0);
    let large = ValueSet::from_tasks(small.tasks().map(|task| task.repeat(80))).unwrap();
    let mixture = FlatMixture::new(3).restarts(2);
    // Two restarts of 300 steps on the sample, and then ten chunks of states.
    let sampled = observers::counting_to(610, |observer| {
        mixture.observer(observer).fit(&large, Seed::new(0))
    });
    let (sampled, whole) = (sampled.unwrap(), mixture.fit(&small, Seed::new(0)).unwrap());
    assert_eq!(sampled.partition().sizes(), [800; 3]);
    assert!((sampled.log_likelihood() - whole.log_likelihood()).abs() < 0.01);
}

/// Two halves of a 10 × 6 grid, each a plane of its own in every task, and a useless coordinate.
fn planes() -> (ValueSet, FeatureTable) {
    let place = |state: u32| [f64::from(state / 6), 1000.0 * f64::from(state % 6), 5.0];
    let rng = &mut Seed::new(0).rng();
    let mut task = |_| {
        let halves = [0.0, 60.0]
            .map(|level| [level, rng.random_range(-2.0..2.0), rng.random_range(-0.002..0.002)]);
        let value = |s: u32| (halves[s as usize / 30], place(s));
        Vec::from_iter((0..60).map(value).map(|([e, a, b], [x, y, _])| e + a * x + b * y))
    };
    let values = ValueSet::from_tasks((0..6).map(&mut task)).unwrap();
    (values, FeatureTable::dense(3, (0..60).flat_map(place).collect()).unwrap())
}

#[test]
fn linear_fragments_recover_planted_planes() {
    let ((values, places), flat) = (planes(), FlatMixture::new(2).variance(9.0));
    let fit = LinearMixture::new(flat).fit(&values, &places, Seed::new(0)).unwrap();
    assert_eq!(fit.partition(), Partition::from_labels((0..60).map(|state| state / 30)));
    // With no residual, only the Gaussian's constant is left.
    assert!((fit.log_likelihood() + 0.5 * libm::log(std::f64::consts::TAU * 9.0)).abs() < 0.01);
    assert!(fit.log_likelihood() > flat.fit(&values, Seed::new(0)).unwrap().log_likelihood() + 0.1);
    let means = fit.mean_values().unwrap();
    assert!(
        means.tasks().flatten().zip(values.tasks().flatten()).all(|(a, b)| (a - b).abs() < 0.5)
    );
    assert_eq!(fit.features().unwrap().dimension(), 8);
}

#[cfg(feature = "serde")]
#[test]
fn linear_and_chosen_fragments_survive_serde() {
    let ((values, places), config) = (planes(), bincode::config::standard());
    let linear = LinearMixture::new(FlatMixture::new(2)).fit(&values, &places, Seed::new(0));
    let fits = (linear.unwrap(), FragmentSearch::new(3).fit(&values, Seed::new(0)).unwrap());
    let bytes = bincode::serde::encode_to_vec(&fits, config).unwrap();
    let copies: (value_mixtures::LinearFragments, value_mixtures::ChosenFragments) =
        bincode::serde::decode_from_slice(&bytes, config).unwrap().0;
    assert_eq!(copies, fits);
    assert_eq!(copies.0.features().unwrap(), fits.0.features().unwrap());
    assert_eq!(copies.0.mean_values().unwrap(), fits.0.mean_values().unwrap());
}
