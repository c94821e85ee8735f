//! Long-run averages of slow, stiff and periodic models, against closed forms.

use mdp_model::{ActionId, Policy, StateId};
use mdp_solve::{Criterion, Objective, Solver};

use crate::{grid, model, solves_to};

fn average() -> Solver {
    Solver::new().criterion(Criterion::Average)
}

#[test]
fn a_long_cycle_earns_its_mean() {
    let count = 20_000;
    let cycle = model(count, |s| vec![vec![((s + 1) % count, 1.0, s as f64)]]);
    solves_to(average(), &cycle, |_| (count - 1) as f64 / 2.0);
}

#[test]
fn a_long_walk_without_drift_is_everywhere_equally_often() {
    let count = 20_000;
    let step = |s: usize, next: usize| (next.min(count - 1), 0.5, s as f64);
    let walk = model(count, |s| vec![vec![step(s, s.saturating_sub(1)), step(s, s + 1)]]);
    solves_to(average(), &walk, |_| (count - 1) as f64 / 2.0);
}

#[test]
fn a_queue_is_served_as_fast_or_as_slowly_as_can_be() {
    let count = 5000;
    let serve = |s: usize, rate: f64| {
        let moves = [((s + 1).min(count - 1), 0.25), (s.saturating_sub(1), rate), (s, 0.75 - rate)];
        moves.map(|(next, p)| (next, p, s as f64)).to_vec()
    };
    let queue = model(count, |s| vec![serve(s, 0.375), serve(s, 0.5), serve(s, 0.3125)]);
    // With a load of ρ, the mean length is ρ / (1 − ρ).
    solves_to(average().objective(Objective::Min), &queue, |_| 1.0);
    solves_to(average(), &queue, |_| 4.0);
}

#[test]
fn rare_switches_weigh_two_regimes() {
    for rare in [1e-4, 1e-8, 1e-12] {
        let stay = |s: usize, leaves: f64| {
            vec![(s, 1.0 - leaves, [8.0, 0.0][s]), (1 - s, leaves, [8.0, 0.0][s])]
        };
        let regimes = model(2, |s| vec![stay(s, [rare, 3.0 * rare][s]), stay(s, 2.0 * rare)]);
        solves_to(average(), &regimes, |_| 6.0);
    }
}

#[test]
fn a_far_and_slightly_better_loop_is_worth_any_journey() {
    let count = 3000;
    let line = model(count, |s| {
        let rest = if s == 0 {
            1.0
        } else if s == count - 1 {
            1.0001
        } else {
            0.0
        };
        let walks =
            [s.saturating_sub(1), (s + 1).min(count - 1)].map(|next| vec![(next, 1.0, -50.0)]);
        [vec![vec![(s, 1.0, rest)]], walks.to_vec()].concat()
    });
    let solution = solves_to(average(), &line, |_| 1.0001);
    assert_eq!(solution.optimal_actions(StateId(0)), [ActionId(2)]);
}

#[test]
fn a_slippery_grid_agrees_with_its_own_policy_and_with_a_long_horizon() {
    let side = 40;
    let mdp = grid(side, 0.4, &[], |state, _| libm::sin((state * state) as f64));
    let solution = average().solve(&mdp).unwrap();
    let policy = Policy::deterministic(&mdp, |state| solution.action(state)).unwrap();
    let gain = solution.values()[0];
    assert!((average().evaluate(&policy).unwrap().values()[7] - gain).abs() <= 2e-6);
    let [short, long] = [3000, 4000].map(|steps| Solver::new().horizon(steps).solve(&mdp).unwrap());
    assert!(((long.values()[0] - short.values()[0]) / 1000.0 - gain).abs() <= 1e-5);
}

#[test]
fn a_huge_gain_elsewhere_loosens_no_other_bound() {
    let mdp = model(4, |s| match s {
        0 => vec![vec![(1, 1.0, 0.0)], vec![(2, 1.0, 0.0)]],
        1 => vec![vec![(1, 1.0, 0.3)]],
        _ => vec![vec![(5 - s, 1.0, -1e15 * s as f64)]],
    });
    solves_to(average(), &mdp, |state| if state < 2 { 0.3 } else { -2.5e15 });
}

#[test]
fn where_every_step_costs_the_policy_takes_the_shortest_way_to_an_end() {
    let maze = grid(20, 0.0, &[210], |_, _| -1.0);
    let solution = solves_to(average(), &maze, |_| 0.0);
    let policy = Policy::deterministic(&maze, |state| solution.action(state)).unwrap();
    let shortest = Solver::new().solve(&maze).unwrap();
    assert_eq!(
        Solver::new().evaluate(&policy).unwrap().values()[..]
            .iter()
            .map(|it| it.round())
            .sum::<f64>(),
        shortest.values().iter().map(|it| it.round()).sum::<f64>()
    );
}

#[test]
fn a_prize_behind_a_lock_of_any_length_is_won_at_last() {
    for count in [60, 3000] {
        // Giving up pays a little for ever, and every wrong guess starts the lock again.
        let lock = model(count, |s| match s {
            _ if s == count - 1 => vec![vec![(s, 1.0, 1.0)], vec![(0, 1.0, 0.0)]],
            _ => vec![vec![(0, 1.0, 0.25)], vec![(0, 0.5, 0.0), (s + 1, 0.5, 0.0)]],
        });
        let solution = solves_to(average(), &lock, |_| 1.0);
        let guesses = |state| solution.action(StateId(state)) == Some(ActionId(1));
        assert!((0..count as u32 - 1).all(guesses));
        solves_to(average().objective(Objective::Min), &lock, |_| 0.0);
    }
}

#[test]
fn two_deep_wells_are_weighed_by_their_depths() {
    // The walk drifts towards the nearer end, and each step of height is 4 times less likely.
    let (left, right) = (40, 41);
    let count = left + right;
    let down = |s: usize| if s < left { 0.8 } else { 0.2 };
    let pay = |s: usize| if s < left { 3.0 } else { -1.0 };
    let wells = model(count, |s| {
        let up = (s + 1).min(count - 1);
        vec![vec![(s.saturating_sub(1), down(s), pay(s)), (up, 1.0 - down(s), pay(s))]]
    });
    // Detailed balance gives the stationary distribution.
    let mut weights = vec![1.0];
    (1..count).for_each(|s| weights.push(weights[s - 1] * (1.0 - down(s - 1)) / down(s)));
    let paid: f64 = weights.iter().enumerate().map(|(s, weight)| weight * pay(s)).sum();
    solves_to(average(), &wells, |_| paid / weights.iter().sum::<f64>());
}

#[test]
fn any_toll_is_worth_paying_once_for_a_better_loop() {
    let mdp = model(3, |s| match s {
        0 => vec![vec![(0, 1.0, 1.0)], vec![(1, 1.0, 0.0)]],
        1 => vec![vec![(2, 1.0, -1e18)]],
        _ => vec![vec![(2, 1.0, 2.0)], vec![(0, 1.0, 0.0)]],
    });
    assert_eq!(solves_to(average(), &mdp, |_| 2.0).action(StateId(0)), Some(ActionId(1)));
}
