//! Finite horizons against closed forms.

use mdp_model::{ActionId, Policy, StateId};
use mdp_solve::{Criterion, SolveError, Solver};

use crate::{grid, model, solves_to};

#[test]
fn a_horizon_of_billions_is_quick_where_the_increments_settle() {
    // The mean reward is 3, and the first step of state 0 falls 2 short of it.
    let coin = model(2, |s| vec![vec![(0, 0.5, [1.0, 5.0][s]), (1, 0.5, [1.0, 5.0][s])]]);
    let steps = 4_000_000_000;
    solves_to(Solver::new().horizon(steps), &coin, |s| 3.0 * f64::from(steps) + [-2.0, 2.0][s]);
    solves_to(Solver::new().horizon(steps).discount(0.75), &coin, |s| 12.0 + [-2.0, 2.0][s]);
    let maze = grid(12, 0.0, &[0], |_, _| -1.0);
    solves_to(Solver::new().horizon(steps), &maze, |s| -((s / 12 + s % 12) as f64));
}

#[test]
fn a_million_steps_of_a_periodic_chain_keep_the_tolerance() {
    let seesaw = model(2, |s| vec![vec![(1 - s, 1.0, [0.1, -0.3][s])]]);
    let truth = |s: usize| 500_000.0 * (0.1 - 0.3) + [0.1, -0.3][s];
    solves_to(Solver::new().horizon(1_000_001), &seesaw, truth);
}

#[test]
fn a_faint_chance_keeps_its_own_digits() {
    let rare =
        model(2, |s| if s == 0 { vec![vec![(0, 1.0, 0.0), (1, 1e-20, 0.0)]] } else { vec![] });
    let solution = Solver::new().horizon(500).reaching(&[StateId(1)]).solve(&rare).unwrap();
    assert!((solution.values()[0] / 5e-18 - 1.0).abs() < 1e-12, "{solution:?}");
    assert!(solution.error_bound() < 1e-28);
}

#[test]
fn with_steps_to_spare_the_first_action_still_heads_for_the_goal() {
    let side = 15;
    let maze = grid(side, 0.0, &[side * side - 1], |_, _| 0.0);
    let goal = [StateId((side * side - 1) as u32)];
    let solution = Solver::new().horizon(200).reaching(&goal).solve(&maze).unwrap();
    assert_eq!(solution.optimal_actions(StateId(0)).len(), 4);
    let policy = Policy::deterministic(&maze, |state| solution.action(state)).unwrap();
    let in_time = Solver::new().horizon(2 * side as u32 - 2).reaching(&goal).evaluate(&policy);
    assert_eq!(in_time.unwrap().values()[0], 1.0);
}

#[test]
fn choices_that_share_their_outcomes_give_the_values_of_the_textbook() {
    // An order fills the stock to any higher level, and demand then takes up to three units.
    let size = 60;
    let order = |stock: usize, level: usize| {
        let sale = |demand: usize| {
            let sold = demand.min(level);
            (
                level - sold,
                0.25,
                (5 * sold) as f64 - 0.01 * (level * level) as f64 - f64::from(level > stock) * 9.0,
            )
        };
        Vec::from_iter((0..4).map(sale))
    };
    let mdp = model(size, |stock| (stock..size).map(|level| order(stock, level)).collect());
    let mut truth = vec![0.0; size];
    for _ in 0..30 {
        let worth = |stock, level| {
            order(stock, level).iter().map(|&(next, p, r)| p * (r + truth[next])).sum()
        };
        let best = |stock| (stock..size).map(|level| worth(stock, level)).fold(f64::MIN, f64::max);
        truth = (0..size).map(best).collect();
    }
    solves_to(Solver::new().horizon(30), &mdp, |state| truth[state]);
}

#[test]
fn settings_that_cannot_go_together_are_refused() {
    let mdp = model(1, |_| vec![vec![(0, 1.0, 1e308)]]);
    let (solver, goal) = (Solver::new(), [StateId(0)]);
    let average = solver.criterion(Criterion::Average);
    let refusals = [
        average.discount(0.5).solve(&mdp).err(),
        average.reaching(&goal).solve(&mdp).err(),
        solver.discount(0.5).reaching(&goal).solve(&mdp).err(),
        solver.schedule(&mdp, |_| Ok(())).err(),
        solver.horizon(3).value_iteration(&mdp, 10, |_| {}).err(),
        average.policy_iteration(&mdp, 10, |_| {}).err(),
    ];
    assert!(refusals.iter().all(|it| matches!(it, Some(SolveError::Unsuited(_)))), "{refusals:?}");
    assert_eq!(solver.horizon(0).solve(&mdp), Err(SolveError::Horizon));
    assert_eq!(solver.horizon(3).solve(&mdp), Err(SolveError::Overflow));
    assert!(matches!(solver.reaching(&[StateId(1)]).solve(&mdp), Err(SolveError::Model(_))));
    let small = model(1, |_| vec![vec![(0, 1.0, 1.0)], vec![(0, 1.0, 2.0)]]);
    let q_values = solver.horizon(3).solve(&small).unwrap().q_values(&small, goal[0]).unwrap();
    assert_eq!(q_values, [(ActionId(0), 5.0), (ActionId(1), 6.0)]);
}
