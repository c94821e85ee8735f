//! Probabilities of reaching a goal in large models, against closed forms.

use mdp_model::{Policy, Seed, StateId};
use mdp_solve::{Objective, Solver};
use rand::RngExt as _;

use crate::{grid, model};

#[test]
fn a_gambler_is_ruined_as_the_formula_says() {
    let last = 400;
    let bet = |s: usize, p: f64| vec![(s + 1, p, -3.0), (s - 1, 1.0 - p, 7.0)];
    let mdp = model(last + 1, |s| {
        if s == 0 || s == last {
            vec![]
        } else {
            vec![bet(s, 0.5), bet(s, 0.49), vec![(s, 1.0, 9.0)]]
        }
    });
    let goal = [StateId(last as u32)];
    let best = Solver::new().reaching(&goal).solve(&mdp).unwrap();
    for (state, value) in best.values().iter().enumerate() {
        assert!((value - state as f64 / last as f64).abs() <= best.error_bounds()[state] + 1e-15);
    }
    let worst = Solver::new().objective(Objective::Min).reaching(&goal).solve(&mdp).unwrap();
    assert!(worst.values()[..last].iter().all(|&value| value == 0.0) && worst.error_bound() == 0.0);
}

#[test]
fn a_chain_of_loops_that_each_risk_the_next_is_nowhere_sure() {
    // Each pair of states can circle for ever, or try for the goal and risk falling to the pair below.
    let (goal, pairs) = (0, 20);
    let mdp = model(2 * pairs + 2, |s| match s {
        0 | 1 => vec![],
        _ => vec![vec![(s ^ 1, 1.0, 0.0)], vec![(goal, 0.5, 0.0), ((s - 2) | 1, 0.5, 0.0)]],
    });
    let solution = Solver::new().reaching(&[StateId(0)]).solve(&mdp).unwrap();
    for state in 2..mdp.state_count() {
        let truth = 1.0 - 1.0 / f64::from(1 << (state / 2));
        assert!((solution.values()[state] - truth).abs() <= 1e-14, "state {state}");
    }
}

#[test]
fn a_chance_that_only_rounds_to_0_or_1_is_neither() {
    // Each of 1,100 steps has an even chance to end in state 0. After the last, state 1 follows.
    for has_cycles in [false, true] {
        let mdp = model(1102, |s| match s {
            0 | 1 => vec![],
            1101 if has_cycles => vec![vec![(0, 0.5, 0.0), (1100, 0.5, 0.0)]],
            1100 if has_cycles => vec![vec![(0, 0.5, 0.0), (1099, 0.25, 0.0), (1101, 0.25, 0.0)]],
            _ => vec![vec![(0, 0.5, 0.0), (s - 1, 0.5, 0.0)]],
        });
        for goal in [0, 1] {
            let value =
                Solver::new().reaching(&[StateId(goal)]).solve(&mdp).unwrap().values()[1101];
            assert!(
                0.0 < value && value < 1.0 && (value - f64::from(1 - goal)).abs() < 1e-9,
                "{value}"
            );
        }
    }
}

#[test]
fn a_sure_policy_is_also_quick() {
    let maze = grid(30, 0.3, &[465], |_, _| -1.0);
    let solution = Solver::new().reaching(&[StateId(465)]).solve(&maze).unwrap();
    assert!(solution.values().iter().all(|&value| value == 1.0) && solution.error_bound() == 0.0);
    let policy = Policy::deterministic(&maze, |state| solution.action(state)).unwrap();
    let (taken, fewest) =
        (Solver::new().evaluate(&policy).unwrap(), Solver::new().solve(&maze).unwrap());
    assert!(
        taken.values().iter().zip(fewest.values()).all(|(taken, fewest)| *taken >= 1.1 * fewest)
    );
}

#[test]
fn the_bound_covers_the_rounding_of_a_long_way_without_cycles() {
    // Each step towards the goal, state 1, may end in state 0 instead.
    let onward = 0.9999;
    let mdp = model(20_000, |s| match s {
        0 | 1 => vec![],
        _ => vec![vec![(s - 1, onward, 0.0), (0, 1.0 - onward, 0.0)]],
    });
    let solution = Solver::new().reaching(&[StateId(1)]).solve(&mdp).unwrap();
    for state in 2..mdp.state_count() {
        let truth = libm::pow(onward, (state - 1) as f64);
        let (value, bound) = (solution.values()[state], solution.error_bounds()[state]);
        // The power has a rounding of its own.
        let is_near = (value - truth).abs() <= bound + f64::EPSILON * truth;
        assert!(is_near, "state {state}: {value} is not {truth} ± {bound}");
    }
}

#[test]
fn the_goal_can_be_shunned_only_above_a_broken_rung() {
    // A state may climb down a ladder to the goal, or jump there or to any rung. The jumps scramble
    // the order of the states, so that a few passes cannot follow the ladder.
    let (goal, pit, broken, count) = (1, 0, 300, 400);
    let mut rng = Seed::new(0).rng();
    let mdp = model(count, |s| {
        let jump = vec![(goal, 0.5, 0.0), (rng.random_range(2..count), 0.5, 0.0)];
        let climb = |next| vec![(next, 1.0, 0.0)];
        match s {
            0 | 1 => vec![],
            _ => vec![jump, climb(if s == broken { pit } else { s - 1 })],
        }
    });
    let goals = [StateId(goal as u32)];
    let worst = Solver::new().objective(Objective::Min).reaching(&goals).solve(&mdp).unwrap();
    for (state, &value) in worst.values().iter().enumerate().skip(2) {
        assert!(if state < broken { value > 0.49 } else { value == 0.0 }, "state {state}: {value}");
    }
}
