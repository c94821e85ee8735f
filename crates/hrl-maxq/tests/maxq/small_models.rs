use hrl_maxq::Maxq;
use mdp_core::hierarchy::{Abstraction, Hierarchy, HierarchyError, Task};
use mdp_core::learn::{Episodic, Exploration};
use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Seed, Solver, StateId};
use mdp_domains::garnet;

use crate::train;

const FIRST: StateId = StateId(0);

/// Takes (state, action, next, reward).
fn model(states: usize, rows: &[(u32, u32, u32, f64)]) -> FiniteMdp {
    let mut builder = MdpBuilder::new(states);
    for &(state, action, next, reward) in rows {
        let outcome = Outcome::new(StateId(next), 1.0, reward);
        builder.action(StateId(state), ActionId(action), [outcome]).unwrap();
    }
    builder.build().unwrap()
}

fn with_subtask(subtask: Task) -> Hierarchy {
    let builder = Hierarchy::builder().actions(["a", "b"]).task("sub", subtask);
    builder.task("root", Task::calling(["sub"])).build("root").unwrap()
}

fn tables(hierarchy: &Hierarchy, mdp: &FiniteMdp, step_size: f64) -> Maxq {
    Maxq::new(hierarchy, step_size).default_abstraction(Abstraction::identity(mdp.state_count()))
}

#[test]
fn a_time_limit_does_not_bias_learning() {
    let endless = model(1, &[(0, 0, 0, 1.0)]);
    let ring = model(2, &[(0, 0, 1, 1.0), (1, 0, 0, 1.0)]);
    let lap = Task::calling(["a"]).ending(|&state| f64::from(state == FIRST));
    // The limit cuts a subtask that never ends, and every third lap of the ring.
    for (mdp, subtask) in [(endless, Task::calling(["a"])), (ring, lap)] {
        let hierarchy = with_subtask(subtask);
        let agent = train(&tables(&hierarchy, &mdp, 0.5).discount(0.9), &mdp, 500, 5);
        assert!((agent.value(&mdp, hierarchy.root(), &FIRST).unwrap() - 10.0).abs() < 1e-9);
    }
}

#[test]
fn one_task_over_all_actions_learns_the_optimal_values() {
    let mdp = garnet(12, 3, 1, Seed::new(0)).unwrap();
    let hierarchy = Hierarchy::with_options(&mdp, []).unwrap();
    let settings = tables(&hierarchy, &mdp, 1.0).exploration(Exploration::EpsilonGreedy(1.0));
    let agent = train(&settings.discount(0.8), &mdp, 3000, 10);
    let optimum = Solver::new().discount(0.8).solve(&mdp).unwrap();
    for (state, exact) in mdp.states().zip(optimum.values()) {
        assert!((agent.value(&mdp, hierarchy.root(), &state).unwrap() - exact).abs() < 1e-5);
    }
}

#[test]
fn a_subtask_that_ends_by_a_coin_learns_its_expected_value() {
    let mdp = model(1, &[(0, 0, 0, 1.0)]);
    let hierarchy = with_subtask(Task::calling(["a"]).ending(|_| 0.5));
    let mut agent = tables(&hierarchy, &mdp, 0.1).discount(0.9).agent().unwrap();
    let mut rng = Seed::new(0).rng();
    for _ in 0..50 {
        agent.episode(&mdp, 5000, &mut rng).unwrap();
        agent.decay_step_sizes(0.88).unwrap();
    }
    let value = |name| agent.value(&mdp, hierarchy.find(name).unwrap(), &FIRST).unwrap();
    assert!((value("sub") - 1.0 / (1.0 - 0.45)).abs() < 0.03, "{}", value("sub"));
    assert!((value("root") - 10.0).abs() < 0.2, "{}", value("root"));
}

/// A corridor in which `walk` leads to state 2, from where only the root can take the prize.
fn walk_to_a_prize(walk: Task) -> (FiniteMdp, Hierarchy) {
    let mdp = model(4, &[(0, 0, 1, 0.0), (1, 0, 2, 0.0), (2, 1, 3, 8.0)]);
    let walk = walk.until(|&state| state == StateId(2));
    let builder = Hierarchy::builder().actions(["a", "b"]).task("walk", walk);
    let hierarchy = builder.task("root", Task::calling(["walk", "b"])).build("root").unwrap();
    (mdp.with_starts([(FIRST, 1.0)]).unwrap(), hierarchy)
}

#[test]
fn all_states_updating_teaches_the_states_passed_through() {
    let (mdp, hierarchy) = walk_to_a_prize(Task::calling(["a"]));
    let values = |all_states| {
        let settings = tables(&hierarchy, &mdp, 1.0).discount(0.5).all_states(all_states);
        let agent = train(&settings, &mdp, 2, 10);
        [0, 1].map(|state| agent.value(&mdp, hierarchy.root(), &StateId(state)).unwrap())
    };
    assert_eq!([values(false), values(true)], [[2.0, 0.0], [2.0, 4.0]]);
}

#[test]
fn all_states_updating_skips_states_that_could_not_make_the_call() {
    let (mdp, hierarchy) = walk_to_a_prize(Task::calling(["a"]).when(|&state| state == FIRST));
    let [one, all] = [false, true].map(|all_states| {
        train(&tables(&hierarchy, &mdp, 1.0).discount(0.5).all_states(all_states), &mdp, 2, 10)
    });
    assert_eq!(all.value(&mdp, hierarchy.root(), &FIRST), Ok(2.0));
    assert_eq!(one.weights(), all.weights());
}

#[test]
fn a_tasks_own_aim_steers_it_and_stays_out_of_its_value() {
    // From 0, action a ends for −1. Action b takes two steps to another end, for −2 − 0.5 · 2.
    let mdp = model(4, &[(0, 0, 2, -1.0), (0, 1, 1, -2.0), (1, 1, 3, -2.0)]);
    let plain = || Task::calling(["a", "b"]);
    let prize =
        |size: f64| plain().pseudo_rewarding(move |end: &StateId| size * f64::from(end.0 == 3));
    let likes_b = plain().rewarding(|_, action: &ActionId, _| f64::from(action.0));
    // The prize counts γ² times, so b needs more than 8.
    for (subtask, value) in
        [(plain(), -1.0), (prize(7.9), -1.0), (prize(8.1), -3.0), (likes_b, -3.0)]
    {
        let hierarchy = with_subtask(subtask);
        let settings = tables(&hierarchy, &mdp, 1.0).exploration(Exploration::EpsilonGreedy(1.0));
        let agent = train(&settings.discount(0.5), &mdp, 200, 10);
        assert_eq!(agent.value(&mdp, hierarchy.root(), &FIRST), Ok(value));
    }
}

#[test]
fn a_task_needs_a_way_to_see_and_something_to_call() {
    let (mdp, hierarchy) = (model(1, &[(0, 0, 0, 1.0)]), with_subtask(Task::calling(["b"])));
    let blind = Maxq::new(&hierarchy, 0.5).agent().unwrap_err();
    assert_eq!(blind, HierarchyError::NoRepresentation("b".to_owned()).into());
    let mut agent = tables(&hierarchy, &mdp, 0.5).agent().unwrap();
    let stuck = agent.episode(&mdp, 5, &mut Seed::new(0).rng()).unwrap_err().to_string();
    assert!(stuck.contains("\"sub\"") && stuck.contains("nothing to call"), "{stuck}");
}

#[test]
fn a_root_that_ends_early_is_called_again_and_a_terminal_start_takes_no_step() {
    let mdp = model(4, &[(0, 0, 1, 1.0), (1, 0, 2, 1.0), (2, 0, 3, 1.0)]);
    let root = Task::calling(["a"]).ending(|_| 1.0);
    let hierarchy = Hierarchy::builder().actions(["a"]).task("root", root).build("root").unwrap();
    let (mut agent, rng) =
        (tables(&hierarchy, &mdp, 1.0).agent().unwrap(), &mut Seed::new(0).rng());
    assert_eq!(agent.episode_from(&mdp, FIRST, 9, rng).unwrap().steps, 1);
    assert_eq!(Episodic::episode_from(&mut agent, &mdp, FIRST, 9, rng).unwrap().steps, 3);
    assert_eq!(agent.episode_from(&mdp, StateId(3), 9, rng).unwrap().steps, 0);
}
