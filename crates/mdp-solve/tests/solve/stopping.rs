//! An observer changes no result, and can stop every method.

use std::fmt::Debug;

use mdp_model::observe::{EventLimit, Stopped};
use mdp_model::{FiniteMdp, StateId};
use mdp_solve::{AbsorbingChain, SolveError, Solver};

use crate::{grid, model};

/// The stops to try in each run, spread evenly over its events.
const STOPS: u64 = 25;

#[track_caller]
fn can_be_stopped<T: Debug + PartialEq>(
    unobserved: Result<T, SolveError>,
    run: impl Fn(&EventLimit) -> Result<T, SolveError>,
) {
    let all = EventLimit::new(u64::MAX);
    assert_eq!(run(&all), unobserved);
    assert!(all.heard() > 1);
    for passed in (0..=STOPS).map(|stop| stop * (all.heard() - 1) / STOPS) {
        let limit = EventLimit::new(passed);
        assert_eq!(run(&limit).err(), Some(SolveError::Stopped(Stopped)), "after {passed}");
        assert_eq!(limit.heard(), passed + 1, "the work went on");
    }
}

/// Each state leads to a few others far away, so that elimination fills in.
fn well_connected(count: usize, leak: f64) -> FiniteMdp {
    model(count + 1, |state| {
        let action = |step: usize| {
            let next = |factor: usize| {
                ((state * factor + step) % count, (1.0 - leak) / 3.0, (state % 7) as f64)
            };
            vec![next(3), next(17), next(101), (count, leak, 0.0)]
        };
        if state == count { vec![] } else { vec![action(1), action(2)] }
    })
}

#[test]
fn every_route_through_a_solve() {
    let goal = 20 * 20 - 1;
    let steps = grid(20, 0.2, &[goal], |_, _| -1.0);
    let prize = grid(20, 0.2, &[goal], |_, next| f64::from(next == goal));
    let mixed_loop = |loss: f64| {
        model(3, |state| match state {
            0 => vec![vec![(1, 1.0, 1.0)], vec![(2, 1.0, 0.0)]],
            1 => vec![vec![(0, 1.0, -loss)]],
            _ => vec![],
        })
    };
    let cases = [
        // Sweeps, then a second solve for more digits.
        (1.0, &steps),
        // Ties far from the goal, among which the policy heads for it.
        (0.3, &steps),
        (0.5, &prize),
        // Plateaus and free loops.
        (1.0, &prize),
        // Modified policy iteration, and the Krylov method.
        (0.9, &well_connected(600, 0.0)),
        (1.0, &well_connected(600, 1e-3)),
        // A stop must not pass for the refusal of a loop that gains.
        (1.0, &mixed_loop(2.0)),
        (1.0, &mixed_loop(0.5)),
    ];
    for (discount, mdp) in cases {
        let solver = Solver::new().discount(discount);
        can_be_stopped(solver.solve(mdp), |limit| solver.observer(limit).solve(mdp));
    }
}

#[test]
fn goals_and_the_textbook_methods() {
    let solver = Solver::new();
    let goals = [0, 1, 77, 143].map(StateId);
    // Goals are solved side by side if every step costs, and otherwise one by one.
    for cost in [1.0, 0.0] {
        let mdp = &grid(12, 0.2, &[], |state, _| if state % 2 == 0 { -cost } else { -1.0 });
        can_be_stopped(solver.solve_goals(mdp, &goals), |limit| {
            solver.observer(limit).solve_goals(mdp, &goals)
        });
    }
    let mdp = &grid(6, 0.2, &[35], |_, next| f64::from(next == 35));
    can_be_stopped(solver.value_iteration(mdp, 999, |_| {}), |limit| {
        solver.observer(limit).value_iteration(mdp, 999, |_| {})
    });
    can_be_stopped(solver.policy_iteration(mdp, 999, |_| {}), |limit| {
        solver.observer(limit).policy_iteration(mdp, 999, |_| {})
    });
}

#[test]
fn a_chain_with_many_exits() {
    let mut ring = AbsorbingChain::new();
    (0..50).for_each(|state| ring.push([(StateId((state + 1) % 50), 0.5)], 0.5, [(state, 0.5)]));
    let first = |totals: mdp_solve::Totals| totals.of(StateId(0)).to_vec();
    can_be_stopped(ring.solve().map(first), |limit| ring.solve_observed(limit).map(first));
}
