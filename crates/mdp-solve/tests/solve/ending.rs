//! Among actions that tie, the policy heads for an end, on models too large to enumerate.

use mdp_model::{ActionId, FiniteMdp, StateId};
use mdp_solve::{Solution, Solver};

use crate::{actions_of, grid, model, moves};

/// The model in which each state offers only the `kept` actions.
fn restricted(mdp: &FiniteMdp, kept: impl Fn(StateId) -> Vec<ActionId>) -> FiniteMdp {
    model(mdp.state_count(), |state| {
        let actions = actions_of(mdp, state);
        kept(StateId(state as u32)).iter().map(|a| actions[a.index()].clone()).collect()
    })
}

/// The model in which each state offers only the action of the `solution`.
fn chain_of(mdp: &FiniteMdp, solution: &Solution) -> FiniteMdp {
    restricted(mdp, |state| solution.action(state).into_iter().collect())
}

/// The fewest expected steps to a terminal state.
fn steps(mdp: FiniteMdp) -> Vec<f64> {
    discounted_steps(mdp, 1.0)
}

fn discounted_steps(mdp: FiniteMdp, discount: f64) -> Vec<f64> {
    let solution =
        Solver::new().discount(discount).solve(&mdp.map_rewards(|_| -1.0).unwrap()).unwrap();
    solution.values().iter().map(|value| -value).collect()
}

/// Solves `mdp`, and checks that the policy earns the values and ends as soon as any tying one.
#[track_caller]
fn ends_quickly(solver: Solver, mdp: &FiniteMdp) -> Solution {
    ends_quickly_by(steps, solver, mdp)
}

#[track_caller]
fn ends_quickly_by(steps: fn(FiniteMdp) -> Vec<f64>, solver: Solver, mdp: &FiniteMdp) -> Solution {
    let solution = solver.solve(mdp).unwrap();
    let chain = chain_of(mdp, &solution);
    let earned = solver.tolerance(1e-11).solve(&chain).unwrap();
    let fewest = steps(restricted(mdp, |state| solution.optimal_actions(state).to_vec()));
    for (state, taken) in steps(chain).into_iter().enumerate() {
        let loss = (solution.values()[state] - earned.values()[state]).abs();
        let bound = solution.error_bounds()[state];
        assert!(bound <= 1e-6 && loss <= bound + 1e-11, "state {state} loses {loss} of {bound}");
        assert!(taken <= 1.11 * fewest[state], "state {state}: {taken} for {}", fewest[state]);
    }
    solution
}

#[test]
fn far_from_the_goal_under_any_discount() {
    for slip in [0.0, 0.2] {
        for discount in [0.0, 0.3, 0.7, 0.9, 0.99] {
            for side in [9, 50] {
                let maze = grid(side, slip, &[side * side - 1], |_, _| -1.0);
                ends_quickly(Solver::new().discount(discount), &maze);
            }
        }
    }
}

#[test]
fn a_goal_that_only_loops_is_an_end_too() {
    let (side, goal) = (40, 40 * 40 - 1);
    let open = grid(side, 0.2, &[], |_, _| -1.0);
    let arrays = model(side * side, |state| {
        if state == goal { vec![vec![(goal, 1.0, 0.0)]; 4] } else { actions_of(&open, state) }
    });
    let maze = arrays.with_goals(&[StateId(goal as u32)]).unwrap();
    let fewest = steps(maze.clone());
    for discount in [0.3, 0.9] {
        let solution = Solver::new().discount(discount).solve(&arrays).unwrap();
        let action = |state| solution.action(state).filter(|_| !maze.is_terminal(state));
        let taken = steps(restricted(&maze, |state| action(state).into_iter().collect()));
        assert!(taken.iter().zip(&fewest).all(|(taken, fewest)| *taken <= 1.11 * fewest));
    }
}

#[test]
fn with_pits_and_with_uneven_costs() {
    let (side, goal) = (60, 60 * 60 - 1);
    let mut ends: Vec<usize> = (1..goal).filter(|cell| cell * 7919 % 101 == 7).collect();
    ends.push(goal);
    let is_pit = |cell: usize| cell != goal && ends.contains(&cell);
    for mdp in [
        grid(side, 0.2, &ends, |_, next| if is_pit(next) { -100.0 } else { -1.0 }),
        grid(side, 0.2, &ends, |_, next| f64::from(next == goal) - f64::from(is_pit(next))),
        grid(side, 0.2, &[goal], |state, _| if state % side < side / 2 { -1.0 } else { -2.0 }),
    ] {
        // Some states shun every end for 10³⁰ steps, so only the first hundred or so are compared.
        ends_quickly_by(|mdp| discounted_steps(mdp, 0.99), Solver::new().discount(0.8), &mdp);
    }
}

#[test]
fn a_faint_prize_is_still_better_than_a_pit() {
    // Beside the pit, the prize is worth 1e-10.
    let (side, pit, goal) = (40, 0, 40 * 40 - 1);
    let maze = grid(side, 0.0, &[pit, goal], |_, next| f64::from(next == goal));
    let solution = Solver::new().discount(0.74).solve(&maze).unwrap();
    let mut state = StateId(1);
    for _ in 0..2 * side - 3 {
        let choice = maze.find_choice(state, solution.action(state).unwrap()).unwrap();
        state = choice.next[0];
    }
    assert_eq!(state.index(), goal);
}

/// A lake on which a move goes to either side as often as ahead, and only the goal pays.
fn lake(rows: &[&str]) -> FiniteMdp {
    let (cells, side) = (rows.concat().into_bytes(), rows.len());
    model(cells.len(), |state| {
        let [north, south, west, east] = moves(side, state);
        let outcome = |next: usize| (next, 1.0 / 3.0, f64::from(cells[next] == b'G'));
        let ways =
            [[north, west, south], [west, south, east], [south, east, north], [east, north, west]];
        if cells[state] == b'.' {
            ways.map(|way| way.map(outcome).to_vec()).to_vec()
        } else {
            vec![]
        }
    })
}

#[test]
fn where_only_the_outcome_pays() {
    // Gymnasium's FrozenLake8x8. Careful play always wins, and can take any time.
    let frozen = lake(&[
        "........", "........", "...H....", ".....H..", "...H....", ".HH...H.", ".H..H.H.",
        "...H...G",
    ]);
    let solution = ends_quickly(Solver::new(), &frozen);
    let taken = steps(chain_of(&frozen, &solution));
    assert!((solution.values()[0] - 1.0).abs() < 1e-12 && taken[0] < 117.5, "{}", taken[0]);

    let side = 25;
    let row = |row: usize| -> String {
        let cell = |at: usize| if at * 7919 % 23 == 5 { 'H' } else { '.' };
        (row * side..(row + 1) * side)
            .map(|at| if at + 1 == side * side { 'G' } else { cell(at) })
            .collect()
    };
    let rows: Vec<String> = (0..side).map(row).collect();
    ends_quickly(Solver::new(), &lake(&rows.iter().map(String::as_str).collect::<Vec<_>>()));
}

#[test]
fn gaps_that_each_pass_for_a_tie_must_not_add_up() {
    // A hop saves a step and wastes less than the quick methods resolve. All hops together waste more.
    let end = 3000;
    let line = model(end + 1, |state| match state {
        _ if state + 2 > end => vec![vec![(end, 1.0, -1.0)]; usize::from(state < end)],
        _ => vec![
            vec![(state + 1, 0.5, -0.5), (state, 0.5, -0.5)],
            vec![(state + 2, 1.0, -2.0 - 4e-9)],
        ],
    });
    ends_quickly(Solver::new(), &line);
}

#[test]
fn where_a_step_costs_less_than_the_tolerance() {
    let maze = grid(15, 0.6, &[0], |_, _| -1e-9);
    let solution = Solver::new().tolerance(1e-3).solve(&maze).unwrap();
    let taken = steps(chain_of(&maze, &solution));
    assert!(taken.iter().zip(steps(maze.clone())).all(|(&taken, fewest)| taken <= 1.11 * fewest));
}

#[test]
fn where_even_the_quickest_runs_are_astronomical() {
    // Both actions tie. Each tosses a coin of its own, and a tail starts the count of heads again.
    let end = 150;
    let tosses = model(end + 1, |state| {
        let toss = |heads: f64| {
            vec![(state + 1, heads, f64::from(state + 1 == end)), (0, 1.0 - heads, 0.0)]
        };
        if state == end { vec![] } else { vec![toss(0.75), toss(0.8125)] }
    });
    let solution = Solver::new().solve(&tosses).unwrap();
    let taken = steps(chain_of(&tosses, &solution));
    let fewest = (0.8125f64.powi(-(end as i32)) - 1.0) / 0.1875;
    assert!(fewest > 1e14 && taken[0] <= 1.11 * fewest, "{} for {fewest}", taken[0]);
}
