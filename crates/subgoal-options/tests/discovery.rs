//! Each method against something independent of it.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

use mdp_core::observe::{EventLimit, Silent, Stopped};
use mdp_core::rand::RngExt;
use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Seed, StateId};
use mdp_domains::maze::{BuiltInMaze, Dynamics, Maze};
use subgoal_options::{DiscoveryError, betweenness, bottlenecks, exits, options_to};

/// A state for each row, with a certain move to each state in it.
fn graph(rows: &[Vec<usize>]) -> FiniteMdp {
    let mut builder = MdpBuilder::new(rows.len());
    for (state, row) in (0..).map(StateId).zip(rows) {
        for (action, &next) in (0..).map(ActionId).zip(row) {
            builder.action(state, action, [Outcome::new(StateId(next as u32), 1.0, 0.0)]).unwrap();
        }
    }
    builder.build().unwrap()
}

fn four_rooms(slip: f64) -> (Maze, FiniteMdp) {
    let maze = BuiltInMaze::FourRooms.maze().with_goals([]).unwrap();
    let mdp = maze.mdp(Dynamics::Slip(slip)).unwrap();
    (maze, mdp)
}

/// Lists every shortest path from `from` to `to`.
fn shortest_paths(rows: &[Vec<usize>], from: usize, to: usize) -> Vec<Vec<usize>> {
    let mut paths = vec![vec![from]];
    while !paths.is_empty() && paths.iter().all(|path| !path.contains(&to)) {
        let longer = |path: &Vec<usize>| {
            let next = rows[path[path.len() - 1]].iter().filter(|next| !path.contains(next));
            Vec::from_iter(next.map(|&next| [&path[..], &[next]].concat()))
        };
        paths = paths.iter().flat_map(longer).collect();
    }
    paths.retain(|path| path.contains(&to));
    paths
}

#[test]
fn betweenness_is_the_share_of_the_listed_shortest_paths() {
    let rng = &mut Seed::new(1).rng();
    for _ in 0..40 {
        let count = rng.random_range(2..9);
        let rows = Vec::from_iter(
            (0..count).map(|_| (0..count).filter(|_| rng.random_bool(0.3)).collect()),
        );
        let mut expected = vec![0.0; count];
        for (from, to) in
            (0..count).flat_map(|a| (0..count).map(move |b| (a, b))).filter(|it| it.0 != it.1)
        {
            let paths = shortest_paths(&rows, from, to);
            for &state in paths.iter().flat_map(|path| &path[1..path.len() - 1]) {
                expected[state] += 1.0 / (paths.len() * count * (count - 1)) as f64;
            }
        }
        let found = betweenness(&graph(&rows), Seed::new(0), &Silent).unwrap();
        assert_eq!(found.len(), count);
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{rows:?}");
    }
}

#[test]
fn more_paths_than_a_double_holds_are_still_counted() {
    // A chain of diamonds, each of which doubles the paths. Every third state is a waist.
    const DIAMONDS: usize = 1100;
    let diamond = |at: usize| [vec![3 * at + 1, 3 * at + 2], vec![3 * at + 3], vec![3 * at + 3]];
    let rows = Vec::from_iter((0..DIAMONDS).flat_map(diamond).chain([Vec::new()]));
    let shares = betweenness(&graph(&rows), Seed::new(0), &Silent).unwrap();
    let (waist, count) = (3 * DIAMONDS / 2, rows.len());
    let expected = (waist * (count - 1 - waist)) as f64 / (count * (count - 1)) as f64;
    assert!((shares[waist] - expected).abs() < 1e-12);
}

#[test]
fn each_door_of_four_rooms_has_one_bottleneck_and_its_option_arrives() {
    let (maze, mdp) = four_rooms(0.0);
    let peaks =
        Vec::from_iter(bottlenecks(&mdp, Seed::new(0), &Silent).unwrap().iter().map(|it| it.state));
    let cells = Vec::from_iter(peaks.iter().map(|peak| maze.cells()[peak.index()]));
    for door in [(3_usize, 6_usize), (6, 2), (7, 9), (10, 6)] {
        let beside =
            cells[..4].iter().filter(|it| it.0.abs_diff(door.0) + it.1.abs_diff(door.1) <= 1);
        assert_eq!(beside.count(), 1, "{door:?} in {cells:?}");
    }
    let policies = options_to(&mdp, &peaks[..4], &Silent).unwrap();
    assert_eq!(policies.len(), 4);
    for (policy, &goal) in policies.iter().zip(&peaks) {
        assert!((40..70).contains(&policy.len()), "two rooms, not {}", policy.len());
        for &(start, _) in policy {
            let step = |state: &StateId| {
                let action = policy.iter().find(|step| step.0 == *state)?.1;
                Some(mdp.find_choice(*state, action)?.next[0])
            };
            assert_eq!(std::iter::successors(Some(start), step).take(30).last(), Some(goal));
        }
    }
}

#[test]
fn an_exit_takes_a_shortest_way_within_its_region() {
    let rng = &mut Seed::new(2).rng();
    for _ in 0..60 {
        let rows = Vec::from_iter(
            (0..9).map(|_| (0..9).filter(|_| rng.random_bool(0.25)).collect::<Vec<_>>()),
        );
        let region_of = Vec::from_iter((0..9).map(|_| Some(rng.random_range(0..3))));
        let found = exits(&graph(&rows), &region_of, &Silent).unwrap();
        for (start, to) in (0..9).flat_map(|start| (0..3).map(move |to| (start, Some(to)))) {
            let from = region_of[start];
            // Only the start's region has moves.
            let within =
                (0..9).map(|it| if region_of[it] == from { rows[it].clone() } else { Vec::new() });
            let within = Vec::from_iter(within);
            let goals = (0..9).filter(|&goal| region_of[goal] == to && from != to);
            let shortest = goals
                .flat_map(|goal| shortest_paths(&within, start, goal))
                .map(|it| it.len())
                .min();

            let exit = found.iter().find(|exit| (Some(exit.from), Some(exit.to)) == (from, to));
            let step = |&state: &usize| {
                let (_, action) = exit?.policy.iter().find(|step| step.0.index() == state)?;
                Some(rows[state][action.index()])
            };
            let path = Vec::from_iter(std::iter::successors(Some(start), step).take(20));
            assert_eq!(Some(path.len()).filter(|&length| length > 1), shortest);
            assert!(shortest.is_none() || region_of[path[path.len() - 1]] == to);
        }
    }
}

#[test]
fn an_exit_goes_round_a_likely_failure() {
    let mut builder = MdpBuilder::new(4);
    let to = |next, chance| Outcome::new(StateId(next), chance, 0.0);
    builder.action(StateId(0), ActionId(0), [to(2, 0.8), to(3, 0.2)]).unwrap();
    builder.action(StateId(0), ActionId(1), [to(1, 1.0)]).unwrap();
    builder.action(StateId(1), ActionId(0), [to(2, 1.0)]).unwrap();
    let found =
        exits(&builder.build().unwrap(), &[Some(0), Some(0), Some(1), None], &Silent).unwrap();
    assert_eq!(found[0].policy[0], (StateId(0), ActionId(1)));
}

#[test]
fn wrong_input_is_refused_and_the_work_can_be_stopped() {
    let (maze, mdp) = four_rooms(0.1);
    assert!(matches!(exits(&mdp, &[Some(0)], &Silent), Err(DiscoveryError::Regions { .. })));
    assert!(matches!(options_to(&mdp, &[StateId(999)], &Silent), Err(DiscoveryError::Model(_))));
    let halves = Vec::from_iter(maze.cells().iter().map(|cell| Some(cell.1 / 7)));
    assert_eq!(exits(&mdp, &halves, &EventLimit::new(0)), Err(Stopped.into()));
    assert_eq!(bottlenecks(&mdp, Seed::new(0), &EventLimit::new(1)), Err(Stopped));
}
