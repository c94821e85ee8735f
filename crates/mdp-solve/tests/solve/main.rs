//! The solver, against answers that it had no part in.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod average;
mod brute_force;
mod criteria;
mod ending;
mod enumeration;
mod hard;
mod horizon;
mod large;
mod reach;
mod scales;
mod stopping;

use mdp_model::{ActionId, FiniteMdp, MdpBuilder, Outcome, StateId};
use mdp_solve::{Solution, Solver};

/// `(next, probability, reward)` for each outcome of each action.
type Actions = Vec<Vec<(usize, f64, f64)>>;

fn model(count: usize, mut actions_of: impl FnMut(usize) -> Actions) -> FiniteMdp {
    let mut builder = MdpBuilder::new(count);
    for state in 0..count {
        for (action, outcomes) in (0..).zip(actions_of(state)) {
            let outcomes =
                outcomes.iter().map(|&(next, p, r)| Outcome::new(StateId(next as u32), p, r));
            builder
                .action(StateId(state as u32), ActionId(action), outcomes)
                .expect("a valid action");
        }
    }
    builder.build().expect("a valid model")
}

#[track_caller]
fn solves_to(solver: Solver, mdp: &FiniteMdp, truth: impl Fn(usize) -> f64) -> Solution {
    let solution = solver.solve(mdp).expect("a solution");
    for (state, &value) in solution.values().iter().enumerate() {
        let (truth, bound) = (truth(state), solution.error_bounds()[state]);
        assert!(bound <= (1e-10 * value.abs()).max(1e-6), "state {state}: {value} ± {bound}");
        // The closed forms have rounding of their own.
        let is_near = (value - truth).abs() <= bound + 1e-13 * value.abs().min(truth.abs());
        assert!(value == truth || is_near, "state {state}: {value} is not {truth} ± {bound}");
    }
    solution
}

/// Where the moves north, south, west and east lead on a square grid.
fn moves(side: usize, state: usize) -> [usize; 4] {
    let (row, column) = (state / side, state % side);
    [
        if row > 0 { state - side } else { state },
        if row + 1 < side { state + side } else { state },
        if column > 0 { state - 1 } else { state },
        if column + 1 < side { state + 1 } else { state },
    ]
}

/// A square grid whose moves slip to a random neighbour with the given probability.
fn grid(side: usize, slip: f64, ends: &[usize], reward: impl Fn(usize, usize) -> f64) -> FiniteMdp {
    model(side * side, |state| {
        let moves = moves(side, state);
        let action = |aim| {
            let chances = moves.iter().map(|&next| (next, slip / 4.0)).chain([(aim, 1.0 - slip)]);
            chances.map(|(next, p)| (next, p, reward(state, next))).collect()
        };
        if ends.contains(&state) { vec![] } else { moves.map(action).to_vec() }
    })
}

/// The actions of a state of `mdp`, in the form that [`model`] takes.
fn actions_of(mdp: &FiniteMdp, state: usize) -> Actions {
    let outcome = |o: Outcome| (o.next.index(), o.probability, o.reward);
    mdp.choices(StateId(state as u32)).map(|c| c.outcomes().map(outcome).collect()).collect()
}
