//! Control, against a plain Sarsa and the solver.

use dyna_lambda::{Controller, Dyna, DynaError, Evaluator, Horizon, Lstd, Schedule, Td};
use mdp_core::learn::{Episodic, Exploration, LearnError};
use mdp_core::{ActionId, FeatureTable, FiniteMdp, Seed, Simulated, Simulator, Solver};
use mdp_domains::maze::{Dynamics, Maze};

use crate::{DISCOUNT, gap};

fn maze(slip: f64) -> FiniteMdp {
    "S..\n.#.\n..G".parse::<Maze>().unwrap().mdp(Dynamics::Slip(slip)).unwrap()
}

fn table(mdp: &FiniteMdp) -> FeatureTable {
    FeatureTable::sparse(mdp.state_count(), mdp.states().map(|state| vec![(state.0, 1.0)])).unwrap()
}

/// The weights after so many `episodes` of at most 12 steps.
fn learn<V: Evaluator>(
    mdp: &FiniteMdp,
    exploration: Exploration,
    episodes: usize,
    build: impl FnOnce(usize) -> Result<V, DynaError>,
) -> Result<Vec<f64>, LearnError> {
    let mut learner = Controller::new(&Simulated::new(mdp), table(mdp), exploration, build)?;
    let mut rng = Seed::new(0).rng();
    for _ in 0..episodes {
        learner.episode(mdp, 12, &mut rng)?;
    }
    Ok(learner.evaluator().weights().to_vec())
}

#[test]
fn with_td_0_or_with_no_planning_it_is_sarsa() {
    let mdp = maze(0.2);
    let exploration = Exploration::EpsilonGreedy(0.2);
    let mut q = vec![vec![0.0; mdp.action_count()]; mdp.state_count()];
    let mut rng = Seed::new(0).rng();
    for _ in 0..50 {
        let mut state = mdp.start(&mut rng);
        let mut action = exploration.choose(&q[state.index()], &mut rng);
        for _ in 0..12 {
            let step = mdp.step(&state, ActionId(action as u32), &mut rng).unwrap();
            let row = &q[step.next.index()];
            let next = if step.terminal { 0 } else { exploration.choose(row, &mut rng) };
            let error = step.reward + DISCOUNT * row[next] - q[state.index()][action];
            q[state.index()][action] += 0.5 * error;
            if step.terminal {
                break;
            }
            (state, action) = (step.next, next);
        }
    }
    let by_action = (0..mdp.action_count()).flat_map(|at| q.iter().map(move |row| row[at]));
    let expected = Vec::from_iter(by_action);

    let rate = Schedule::constant(0.5);
    let td = Td::new(rate).discount(DISCOUNT);
    let dyna = Dyna::new(Horizon::Steps(3)).discount(DISCOUNT).rate(rate).planning_steps(0);
    for weights in [
        learn(&mdp, exploration, 50, |size| td.learner(size)),
        learn(&mdp, exploration, 50, |size| dyna.learner(size, Seed::new(1))),
    ] {
        assert!(gap(&weights.unwrap(), &expected) < 1e-12);
    }
}

#[test]
fn planning_alone_finds_the_optimal_value_for_every_k() {
    let mdp = maze(0.0);
    let start = mdp.starts()[0].0.index();
    let optimal = Solver::new().discount(DISCOUNT).solve(&mdp).unwrap().values()[start];
    for horizon in [Horizon::Steps(1), Horizon::Steps(5), Horizon::Infinite] {
        let dyna = Dyna::new(horizon)
            .discount(DISCOUNT)
            .rate(Schedule::constant(0.0))
            .recency(Schedule::AVERAGE.at_least(0.01))
            .planning_rate(Schedule::constant(1.0))
            .planning_steps(50);
        let build = |size| dyna.learner(size, Seed::new(1));
        let weights = learn(&mdp, Exploration::GREEDY, 300, build).unwrap();
        let q_values = weights[start..].iter().step_by(mdp.state_count());
        let best = q_values.copied().fold(f64::NEG_INFINITY, f64::max);
        assert!((best - optimal).abs() < 1e-2, "{horizon:?}: {best} for {optimal}");
    }
}

#[test]
fn a_wrong_size_a_bad_setting_and_an_overflow_are_errors() {
    let mdp = maze(0.0);
    let lstd = Lstd::new().discount(DISCOUNT);
    let wrong_size = learn(&mdp, Exploration::GREEDY, 1, |_| lstd.learner(3));
    assert!(matches!(wrong_size, Err(LearnError::OtherFeatures { expected: 3, .. })));
    let bad_setting = learn(&mdp, Exploration::EpsilonGreedy(2.0), 1, |size| lstd.learner(size));
    assert!(matches!(bad_setting, Err(LearnError::Setting { .. })));
    // The goal's features never occur, so forgetting lets their part of the inverse grow.
    let forgetful = lstd.recency(Schedule::constant(0.5));
    let overflow = learn(&mdp, Exploration::GREEDY, 1000, |size| forgetful.learner(size));
    assert!(matches!(overflow, Err(LearnError::Diverged { .. })));
}
