//! Large models whose states differ in scale: no state may blur another.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use mdp_model::observe::Event;
use mdp_model::{ActionId, FiniteMdp, Seed, StateId};
use mdp_solve::{Solution, Solver};
use rand::RngExt;

use crate::{actions_of, grid, model, solves_to};

/// `mdp` with a state `crash`, which pays `reward` and leads to `after`. Every tenth state can jump there.
fn with_crash(mdp: &FiniteMdp, reward: f64, after: usize, is_reachable: bool) -> FiniteMdp {
    let crash = mdp.state_count();
    model(crash + 1, |state| {
        if state == crash {
            return vec![vec![(after, 1.0, reward)]];
        }
        let mut actions = actions_of(mdp, state);
        if is_reachable && state % 10 == 3 && !actions.is_empty() {
            actions.push(vec![(crash, 0.25, 0.0), (state, 0.75, 0.0)]);
        }
        actions
    })
}

#[track_caller]
fn assert_same(plain: &Solution, other: &Solution, unit: f64, case: &str) {
    for (state, (a, b)) in plain.values().iter().zip(other.values()).enumerate() {
        let id = StateId(state as u32);
        assert!((a - b).abs() <= 2e-4 * unit, "{case}, state {state}: {a} became {b}");
        assert_eq!(plain.optimal_actions(id), other.optimal_actions(id), "{case}, state {state}");
    }
}

#[test]
fn a_crash_of_any_size_changes_no_other_state() {
    let side = 40;
    let goal = side * side - 1;
    for unit in [1.0, 1e-12] {
        // On an open grid, the gaps between actions come in every size down to 0.
        let mdp = grid(side, 0.2, &[goal], |_, _| -unit);
        for solver in [1.0, 0.95].map(|discount| Solver::new().discount(discount)) {
            let plain = solver.solve(&mdp).unwrap();
            for size in [1e4 * unit, 1e6, 1e12, 1e18, 1e300] {
                for after in [goal, 0] {
                    for (reward, is_reachable) in [(-size, true), (-size, false), (size, false)] {
                        let case = format!("{solver:?} {unit} {reward} {after} {is_reachable}");
                        let changed = with_crash(&mdp, reward, after, is_reachable);
                        assert_same(&plain, &solver.solve(&changed).expect(&case), unit, &case);
                    }
                }
            }
        }
    }
}

#[test]
fn a_crash_changes_nothing_in_a_model_that_mixes_quickly() {
    let (count, mut rng) = (500, Seed::new(6).rng());
    let mdp = model(count, |_| {
        let mut outcome = |_| (rng.random_range(0..count), 0.25, rng.random::<f64>());
        (0..3).map(|_| (0..4).map(&mut outcome).collect()).collect()
    });
    let solver = Solver::new().discount(0.99);
    let plain = solver.solve(&mdp).unwrap();
    for size in [1e6, 1e12, 1e300] {
        let changed = solver.solve(&with_crash(&mdp, -size, 0, true)).unwrap();
        assert_same(&plain, &changed, 0.1, &format!("{size}"));
    }
}

#[test]
fn a_risk_too_small_to_matter_beside_a_cost_that_makes_it_matter() {
    // Each step risks a crash that costs 1 on average, and the crash leads back to the start.
    for chance in [1e-20, 1e-100, 1e-250] {
        let (end, crash) = (200, 201);
        let line = model(202, |state| match state {
            _ if state == end => vec![],
            _ if state == crash => vec![vec![(0, 1.0, -1.0 / chance)]],
            _ => vec![
                vec![(state + 1, 1.0, -2.5)],
                vec![(state + 1, 1.0, -1.0), (crash, chance, -1.0)],
            ],
        });
        let truth = |s| if s == crash { -1.0 / chance } else { -2.0 * (end - s) as f64 };
        let solution = solves_to(Solver::new(), &line, truth);
        assert_eq!(solution.optimal_actions(StateId(0)), [ActionId(1)]);
    }
}

#[test]
fn values_that_grow_by_a_factor_at_each_state_all_get_their_digits() {
    // V(s) = −3ˢ, by construction. The second action wastes a thousandth of that.
    let end = 150;
    let value = |state: usize| if state == 0 { 0.0 } else { -(3f64.powi(state as i32)) };
    let ladder = model(end + 1, |state| {
        let steps = [(state.saturating_sub(1), 0.875), ((state + 1).min(end), 0.125)];
        let reward = value(state) - steps.iter().map(|&(next, p)| p * value(next)).sum::<f64>();
        let action = |waste: f64| steps.map(|(next, p)| (next, p, reward + waste)).to_vec();
        if state == 0 { vec![] } else { vec![action(0.0), action(value(state) / 1e3)] }
    });
    let solution = solves_to(Solver::new(), &ladder, value);
    assert!(
        (1..=end as u32).all(|state| solution.optimal_actions(StateId(state)) == [ActionId(0)])
    );
}

#[test]
fn a_crash_beside_the_goal_of_a_large_grid_costs_few_sweeps() {
    let (side, goal) = (100, 100 * 100 - 1);
    let mdp = grid(side, 0.2, &[goal], |_, _| -1.0);
    let plain = Solver::new().solve(&mdp).unwrap();
    for size in [1e12, 1e300] {
        let changed = with_crash(&mdp, -size, goal, true);
        let sweeps = AtomicU64::new(0);
        let observer = |event: Event<'_>| {
            if let Event::Progress(progress) = event {
                sweeps.store(progress.done, Relaxed);
            }
            Ok(())
        };
        let solved = Solver::new().observer(&observer).solve(&changed).unwrap();
        let sweeps = sweeps.into_inner();
        for (state, value) in plain.values().iter().enumerate() {
            let doubt = plain.error_bounds()[state] + solved.error_bounds()[state];
            assert!((value - solved.values()[state]).abs() <= doubt && doubt <= 2e-6);
        }
        // Only the precise method, which is hundreds of times slower, finds every digit.
        assert!(solved.error_bounds()[0] > 1e-12 && sweeps < 2000, "{sweeps}");
    }
}
