//! Feudal learning against Q-learning, and against shortest paths.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

use feudal_learning::{Feudal, FeudalAgent, Regions, RegionsError};
use mdp_core::learn::{Episodic, Exploration, LearnError, QLearning};
use mdp_core::{FiniteMdp, Partition, Seed, StateId};
use mdp_domains::maze::{Dynamics, Maze};

const LENGTH: u32 = 16;

/// A corridor, and its regions of 8, 4 and 2 cells.
fn corridor(goals: &[usize]) -> (FiniteMdp, Vec<Partition>) {
    let maze: Maze = ".".repeat(LENGTH as usize).parse().unwrap();
    let maze = maze.with_goals(goals.iter().map(|&column| (0, column))).unwrap();
    let levels = [8, 4, 2].map(|side| Partition::from_labels((0..LENGTH).map(|cell| cell / side)));
    (maze.mdp(Dynamics::Slip(0.0)).unwrap(), levels.into())
}

fn greedy() -> Feudal {
    Feudal::new(1.0).exploration(Exploration::GREEDY).penalty(10.0)
}

/// The steps of so many `episodes` from `start`.
fn steps(agent: &mut FeudalAgent, mdp: &FiniteMdp, start: u32, episodes: usize) -> Vec<u32> {
    let rng = &mut Seed::new(0).rng();
    (0..episodes)
        .map(|_| agent.episode_from(mdp, StateId(start), 10_000, rng).unwrap().steps)
        .collect()
}

#[test]
fn with_no_regions_it_is_q_learning() {
    let mdp = "S...\n.#..\n...G".parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.2)).unwrap();
    let regions = Regions::new(&mdp, &[]).unwrap();
    let mut feudal = Feudal::new(0.3).initial_value(-2.0).agent(&regions).unwrap();
    let mut flat = QLearning::tabular(0.3).initial_value(-2.0).agent(&mdp).unwrap();
    let [mut first, mut second] = [Seed::new(4).rng(), Seed::new(4).rng()];
    for _ in 0..100 {
        assert_eq!(feudal.episode(&mdp, 20, &mut first), flat.episode(&mdp, 20, &mut second));
    }
    let values = mdp.states().map(|state| feudal.value(state).unwrap_or(0.0));
    assert_eq!(Vec::from_iter(values), flat.values(&mdp).unwrap());
}

#[test]
fn three_levels_learn_the_shortest_path_and_its_length() {
    let (mdp, levels) = corridor(&[15]);
    let regions = Regions::new(&mdp, &levels).unwrap();
    let mut agent = greedy().agent(&regions).unwrap();
    assert_eq!(steps(&mut agent, &mdp, 0, 500).last(), Some(&15));
    assert_eq!(agent.value(StateId(0)), Some(-15.0));

    // Now a novice below can discredit a good order, and only exploring tries that order again.
    let settings =
        greedy().learn_from_disobedience(true).exploration(Exploration::EpsilonGreedy(0.05));
    let late = steps(&mut settings.agent(&regions).unwrap(), &mdp, 0, 500).split_off(450);
    assert_eq!(late.iter().min(), Some(&15));
}

#[test]
fn what_managers_learned_of_moving_serves_a_new_goal() {
    let (open, levels) = corridor(&[]);
    let regions = Regions::new(&open, &levels).unwrap();
    let mut novice = greedy().agent(&regions).unwrap();
    let mut practised = novice.clone();
    for (goal, start) in [(15, 0), (0, 15)] {
        steps(&mut practised, &corridor(&[goal]).0, start, 300);
        practised.forget_goal();
    }
    assert_eq!(practised.value(StateId(0)), Some(0.0));
    let total =
        |agent: &mut FeudalAgent| steps(agent, &corridor(&[13]).0, 0, 100).iter().sum::<u32>();
    assert!(total(&mut practised) < total(&mut novice));
}

#[test]
fn bad_regions_settings_and_models_are_refused() {
    let (mdp, levels) = corridor(&[15]);
    let upside_down = Regions::new(&mdp, &[levels[1].clone(), levels[0].clone()]);
    assert_eq!(upside_down, Err(RegionsError::NotNested { level: 1, state: StateId(4) }));
    let short = Regions::new(&mdp, &[Partition::from_labels([0, 1])]);
    assert_eq!(short, Err(RegionsError::States { level: 0, expected: 16, found: 2 }));

    let regions = Regions::new(&mdp, &levels).unwrap();
    for settings in [Feudal::new(-1.0), greedy().patience(0.0), greedy().penalty(f64::NAN)] {
        assert!(matches!(settings.agent(&regions), Err(LearnError::Setting { .. })));
    }
    let rng = &mut Seed::new(0).rng();
    // The regions' own goal has no actions, so it cannot be walked through.
    let past_the_goal =
        greedy().agent(&regions).unwrap().episode_from(&corridor(&[0]).0, StateId(15), 9, rng);
    assert_eq!(past_the_goal, Err(LearnError::OtherModel));
    let mut wild = Feudal::new(50.0).agent(&regions).unwrap();
    let failure = (0..1000).find_map(|_| wild.episode_from(&mdp, StateId(0), 1000, rng).err());
    assert!(matches!(failure, Some(LearnError::Diverged { .. })));
}
