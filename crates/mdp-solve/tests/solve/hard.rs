//! Models on which plain sweeps or plain graph analysis take for ever, against closed forms.

use mdp_model::{ActionId, FiniteMdp, Outcome, Seed, StateId};
use mdp_solve::{AbsorbingChain, EndlessRuns, Objective, SolveError, Solver};
use rand::RngExt;

use crate::{grid, model, solves_to};

/// Rewards under which `values` are optimal: action 0 earns them, and the others fall short.
fn with_values(mdp: &FiniteMdp, discount: f64, values: &[f64]) -> FiniteMdp {
    model(mdp.state_count(), |state| {
        let action = |choice: mdp_model::Choice| {
            let shortfall = f64::from(choice.action.0) / 64.0;
            let reward = |next: usize| values[state] - discount * values[next] - shortfall;
            choice
                .outcomes()
                .map(|o| (o.next.index(), o.probability, reward(o.next.index())))
                .collect()
        };
        mdp.choices(StateId(state as u32)).map(action).collect()
    })
}

#[test]
fn tiny_leaks_keep_their_digits() {
    for leak in [1e-6, 1e-9, 1e-13, 1e-40] {
        for length in [1, 2, 7, 1000] {
            let ring = model(length + 1, |state| match state {
                _ if state == length => vec![],
                _ => vec![vec![((state + 1) % length, 1.0 - leak, -1.0), (length, leak, -1.0)]],
            });
            solves_to(
                Solver::new(),
                &ring,
                |state| if state == length { 0.0 } else { -1.0 / leak },
            );
        }
    }
}

#[test]
fn rings_at_any_discount() {
    let length = 20_000;
    let ring = model(length, |state| {
        let next = (state + 1) % length;
        vec![vec![(state, 1.0, 0.0)], vec![(next, 1.0, f64::from(next == 0))]]
    });
    for discount in [0.5, 0.99, 0.999_999, 1.0 - 1e-12] {
        let power = |steps: usize| libm::log1p(discount - 1.0) * steps as f64;
        let truth = |state| libm::exp(power(length - 1 - state)) / -libm::expm1(power(length));
        solves_to(Solver::new().discount(discount), &ring, truth);
    }
}

#[test]
fn a_long_random_walk() {
    let end = 20_000;
    let walk = model(end + 1, |state| match state % end {
        0 => vec![],
        _ => vec![vec![(state - 1, 0.5, 1.0), (state + 1, 0.5, 1.0)]],
    });
    for objective in [Objective::Min, Objective::Max] {
        solves_to(Solver::new().objective(objective), &walk, |state| {
            (state * (end - state)) as f64
        });
    }
}

#[test]
fn a_fair_game_with_a_free_loop_in_every_state() {
    let end = 20_000;
    let game = model(2 * end + 2, |state| match state / 2 {
        purse if purse % end == 0 => vec![],
        purse => {
            let prize = f64::from(purse + 1 == end);
            vec![vec![(state ^ 1, 1.0, 0.0)], vec![(state - 2, 0.5, 0.0), (state + 2, 0.5, prize)]]
        }
    });
    let solution = solves_to(Solver::new(), &game, |state| (state / 2 % end) as f64 / end as f64);
    for state in (2..2 * end as u32).step_by(2) {
        let bets = |state| solution.action(StateId(state)) == Some(ActionId(1));
        assert!(bets(state) || bets(state + 1));
        assert_eq!(solution.optimal_actions(StateId(state)).len(), 2);
    }
}

#[test]
fn a_trap_at_the_end_of_a_long_chain() {
    let end = 50_000;
    let chain = model(end + 1, |state| match state {
        0 => vec![vec![(0, 1.0, -1.0)]],
        _ if state == end => vec![],
        _ => vec![vec![(state, 1.0, -1.0)], vec![(state - 1, 0.5, -1.0), (state + 1, 0.5, -1.0)]],
    });
    let truth = |state| if state == end { 0.0 } else { f64::NEG_INFINITY };
    let solution = solves_to(Solver::new(), &chain, truth);
    assert_eq!(solution.action(StateId(7)), Some(ActionId(1)));
}

#[test]
fn many_stiff_components_in_a_row() {
    let (pairs, leak) = (5_000, 1e-7);
    let row = model(2 * pairs + 1, |state| match state {
        0 => vec![],
        _ if state % 2 == 0 => vec![vec![(state - 1, 1.0, 0.0)]],
        _ => [2.0, 1.0].map(|r| vec![(state + 1, 1.0 - leak, -r), (state - 1, leak, -r)]).to_vec(),
    });
    solves_to(Solver::new(), &row, |state| -(state.div_ceil(2) as f64) / leak);
}

#[test]
fn a_deep_stopping_problem() {
    let end = 100_000;
    let line = model(end + 1, |state| match state {
        _ if state == end => vec![],
        _ => vec![vec![(end, 1.0, 0.5)], vec![(state + 1, 1.0, 1.0)]],
    });
    solves_to(Solver::new(), &line, |state| (end - state) as f64);
}

#[test]
fn a_border_between_two_actions_that_has_far_to_go() {
    // Stop a fair walk for nothing, or pay for each step in the hope of the prize at its end.
    let end = 20_000;
    let reach = (end / 2) as f64;
    let walk = model(end + 1, |state| match state % end {
        0 => vec![],
        _ => {
            let prize = f64::from(state + 1 == end) * reach * reach;
            vec![vec![(0, 1.0, 0.0)], vec![(state - 1, 0.5, -1.0), (state + 1, 0.5, prize - 1.0)]]
        }
    });
    solves_to(Solver::new(), &walk, |state| ((state % end) as f64 - reach).max(0.0).powi(2));
}

#[test]
fn runs_of_astronomical_length() {
    // Haddad and Monmege (2014): the middle is worth 0.7, and sweeps need 2ⁿ steps to notice.
    for arm in [10, 40, 60, 300] {
        let chain = model(2 * arm + 1, |state| match state {
            _ if state % (2 * arm) == 0 => vec![],
            _ if state == arm => vec![vec![(arm - 1, 0.7, 0.0), (arm + 1, 0.3, 0.0)]],
            _ if state < arm => {
                vec![vec![(state - 1, 0.5, f64::from(state == 1)), (arm, 0.5, 0.0)]]
            }
            _ => vec![vec![(state + 1, 0.5, 0.0), (arm, 0.5, 0.0)]],
        });
        let chance = |steps: usize| 0.5f64.powi(steps as i32);
        solves_to(Solver::new(), &chain, |state| match state {
            0 => 0.0,
            _ if state <= arm => 0.7 + if state < arm { 0.3 * chance(state) } else { 0.0 },
            _ => 0.7 - 0.7 * chance(2 * arm - state),
        });
    }
    // The expected number of tosses until 200 heads in a row.
    let tosses = model(201, |heads| match heads {
        200 => vec![],
        _ => vec![vec![(heads + 1, 0.5, 1.0), (0, 0.5, 1.0)]],
    });
    solves_to(Solver::new(), &tosses, |heads| 2f64.powi(201) - 2f64.powi(heads as i32 + 1));
}

#[test]
fn plateaus_on_which_every_action_ties() {
    let side = 30;
    let open = grid(side, 0.2, &[0], |_, next| f64::from(next == 0) / 3.0);
    solves_to(Solver::new(), &open, |state| f64::from(state > 0) / 3.0);

    // A pit has no closed form, but sweeps from 0 rise to the chance of winning, and do so quickly.
    let pits = [0, 1, side * side / 2 + side / 2, side * side - 1];
    let risky = grid(side, 0.2, &pits, |_, next| f64::from(next == 0));
    let mut values = vec![0.0; side * side];
    for state in (0..1000).flat_map(|_| risky.states()) {
        let worth = |o: Outcome| o.probability * (o.reward + values[o.next.index()]);
        let look_aheads = risky.choices(state).map(|choice| choice.outcomes().map(worth).sum());
        values[state.index()] = look_aheads.fold(0.0, f64::max);
    }
    let solution = Solver::new().solve(&risky).unwrap();
    assert!(values.iter().zip(solution.values()).all(|(a, b)| (a - b).abs() < 1e-6));
}

#[test]
fn well_connected_models_that_mix_slowly() {
    let (count, rare) = (2_000, 1.0 / (1 << 30) as f64);
    let mut rng = Seed::new(1).rng();
    let values: Vec<f64> =
        (0..count).map(|_| rng.random_range(0..1000).into()).chain([0.0]).collect();
    for (clusters, discount) in [(1, 1.0), (4, 1.0), (1, 1.0 - rare), (20, 1.0 - rare)] {
        let size = count / clusters;
        let shape = model(count + 1, |state| {
            let mut action = |_| {
                let mut near = |p| (state / size * size + rng.random_range(0..size), p, 0.0);
                let mut outcomes =
                    vec![near(0.25), near(0.25), near(0.25), near(0.25 - 2.0 * rare)];
                outcomes.extend([(rng.random_range(0..count), rare, 0.0), (count, rare, 0.0)]);
                outcomes
            };
            (0..if state == count { 0 } else { 3 }).map(&mut action).collect()
        });
        let mdp = with_values(&shape, discount, &values);
        solves_to(Solver::new().discount(discount), &mdp, |state| values[state]);
    }
}

#[test]
fn the_three_methods_agree_on_grids() {
    let costs = |state: usize, _| -1.0 - (state * 7919 % 13) as f64;
    let prize = |_, next| if next == 5 { 100.0 } else { -0.04 };
    for slip in [0.0, 0.2, 0.9] {
        for mdp in [grid(16, slip, &[5], costs), grid(16, slip, &[5, 77], prize)] {
            for solver in [0.9, 0.9999, 1.0].map(|discount| Solver::new().discount(discount)) {
                let fast = solver.solve(&mdp).unwrap();
                let by_values = solver.value_iteration(&mdp, 100_000, |_| {}).unwrap();
                for other in [by_values, solver.policy_iteration(&mdp, 100, |_| {}).unwrap()] {
                    let bound = fast.error_bound() + other.error_bound();
                    let mut pairs = fast.values().iter().zip(other.values());
                    assert!(bound <= 2e-6 && pairs.all(|(a, b)| (a - b).abs() <= bound));
                }
            }
        }
    }
}

#[test]
fn each_goal_is_solved_as_if_alone() {
    let goals = [0, 17, 143, 1, 17, 70, 13, 2, 3, 4, 14].map(StateId);
    for (reward, discount) in [(-1.0, 1.0), (-1.0, 0.9), (1.0, 0.9), (0.0, 1.0)] {
        let mdp = grid(12, 0.2, &[70], |_, _| reward);
        let solver = Solver::new().discount(discount).tolerance(1e-9);
        let Ok(all) = solver.solve_goals(&mdp, &goals) else { panic!("{reward} {discount}") };
        for (goal, values) in goals.into_iter().zip(all.tasks()) {
            let alone = solver.solve(&mdp.with_goals(&[goal]).unwrap()).unwrap();
            assert!(alone.values().iter().zip(values).all(|(a, b)| (a - b).abs() <= 2e-9));
        }
    }
}

#[test]
fn sweeps_handle_states_with_many_actions_and_successors() {
    let (count, mut rng) = (300, Seed::new(2).rng());
    let mdp = model(count, |state| {
        let mut action = |_| {
            let mut step = |_| {
                let next = (state + rng.random_range(0..12)).saturating_sub(6).min(count - 1);
                (next, 1.0 / 3.0, -rng.random_range(1.0..2.0))
            };
            (0..3).map(&mut step).collect()
        };
        (0..9).map(&mut action).collect()
    });
    let goals = [0, 1, 2, 150].map(StateId);
    let all = Solver::new().solve_goals(&mdp, &goals).unwrap();
    for (goal, values) in goals.into_iter().zip(all.tasks()) {
        let alone = mdp.with_goals(&[goal]).unwrap();
        let exact = Solver::new().policy_iteration(&alone, 1000, |_| {}).unwrap();
        for values in [values, Solver::new().solve(&alone).unwrap().values()] {
            assert!(exact.values().iter().zip(values).all(|(a, b)| (a - b).abs() <= 2e-6));
        }
    }
}

#[test]
fn rewards_of_any_size() {
    for size in [1e-200, 1e-12, 1e12, 1e300] {
        let mdp = model(3, |state| match state {
            2 => vec![],
            _ => [2.0, 1.0]
                .map(|r| vec![(1 - state, 0.75, -r * size), (2, 0.25, -r * size)])
                .to_vec(),
        });
        let solution = solves_to(Solver::new(), &mdp, |state| f64::from(state < 2) * -4.0 * size);
        assert_eq!(solution.optimal_actions(StateId(0)), [ActionId(1)], "{size}");
    }
    let too_large = model(1, |_| vec![vec![(0, 1.0, 1e308)]]);
    assert_eq!(Solver::new().discount(0.9).solve(&too_large), Err(SolveError::Overflow));
}

#[test]
fn overflow_in_a_model_that_mixes_quickly_is_an_error() {
    let ring = model(200, |state| {
        let reward = [1.89e307, 1.7e307][state % 2];
        vec![(1..=20).map(|step| ((state + step) % 200, 0.05, reward)).collect()]
    });
    assert_eq!(Solver::new().discount(0.9).solve(&ring), Err(SolveError::Overflow));
}

#[test]
fn a_bet_that_is_fair_in_decimals_is_a_free_loop() {
    let bet = model(1, |_| {
        vec![vec![(0, 0.1, 9.0), (0, 0.9, -1.0)], vec![(0, 0.3, 7.0), (0, 0.7, -3.0)]]
    });
    solves_to(Solver::new(), &bet, |_| 0.0);
}

#[test]
fn q_values_are_those_that_the_model_was_built_to_have() {
    let values: Vec<f64> = (0..144).map(|state| f64::from(state * 7 % 11)).collect();
    let mdp = with_values(&grid(12, 0.2, &[0], |_, _| 0.0), 0.9, &values);
    let solution = Solver::new().discount(0.9).solve(&mdp).unwrap();
    for state in mdp.states() {
        let q_values = solution.q_values(&mdp, state).unwrap();
        assert_eq!(q_values.len(), mdp.actions(state).len());
        for (action, q) in q_values {
            assert!((q - (values[state.index()] - f64::from(action.0) / 64.0)).abs() <= 1e-6);
        }
    }
    let other = grid(12, 0.2, &[1], |_, _| 0.0);
    assert_eq!(solution.q_values(&other, StateId(2)), Err(SolveError::OtherModel));
}

#[test]
fn a_loop_of_gains_and_losses_is_solved_only_if_it_loses() {
    for length in [2, 500] {
        let lap = |toll: f64| {
            model(length + 1, |state| match state {
                _ if state == length => vec![],
                0 => vec![vec![(length, 1.0, 0.0)], vec![(1, 1.0, -toll)]],
                _ => vec![vec![((state + 1) % length, 1.0, 1.0)]],
            })
        };
        let gains = (length - 1) as f64;
        solves_to(Solver::new(), &lap(gains + 1e-9), |state| ((length - state) % length) as f64);
        for toll in [gains, gains - 1e-9, 0.5] {
            let error = Solver::new().solve(&lap(toll)).unwrap_err();
            assert!(matches!(error, SolveError::MixedRewards { .. }), "{toll}: {error}");
        }
    }
}

#[test]
fn failures_say_whose_they_are() {
    let mdp =
        model(
            2,
            |state| if state == 0 { vec![vec![(0, 0.25, -1.0), (1, 0.75, -1.0)]] } else { vec![] },
        );
    let (state, action) = (StateId(0), ActionId(0));
    for (solver, error) in [
        (Solver::new().discount(1.5), SolveError::Discount(1.5)),
        (Solver::new().tolerance(0.0), SolveError::Tolerance(0.0)),
        (
            Solver::new().endless_runs(EndlessRuns::Infinite),
            SolveError::NegativeReward { state, action, reward: -1.0 },
        ),
    ] {
        assert!(error.is_bad_input());
        assert_eq!(solver.solve(&mdp), Err(error));
    }
    // No double is within 1e-30 of −4/3.
    let error = Solver::new().tolerance(1e-30).solve(&mdp).unwrap_err();
    assert!(matches!(error, SolveError::NotConverged { error_bound, .. } if error_bound < 1e-15));
    assert!(!error.is_bad_input());

    let mut seen = Vec::new();
    let cut_short = Solver::new().value_iteration(&mdp, 2, |sweep| seen.push(sweep.values[0]));
    assert_eq!(seen, [-1.0, -1.25]);
    assert!(
        matches!(cut_short, Err(SolveError::NotConverged { error_bound, .. }) if error_bound > 0.08)
    );
}

#[test]
fn starts_of_opposite_infinities_have_no_mean() {
    let mdp = model(2, |state| vec![vec![(state, 1.0, [1.0, -1.0][state])]]);
    let start_value = |starts: &[u32]| {
        let mdp = mdp.clone().with_starts(starts.iter().map(|&state| (StateId(state), 1.0)));
        Solver::new().solve(&mdp.unwrap()).unwrap().start_value()
    };
    assert_eq!([start_value(&[]), start_value(&[0, 1])], [None, None]);
    assert_eq!(start_value(&[1]), Some(f64::NEG_INFINITY));
}

/// A walk from `s` steps left or right, until it leaves `0..count` and pays column 0 or 1.
#[test]
fn a_chain_gives_the_gamblers_ruin() {
    let count = 100_000;
    let mut chain = AbsorbingChain::new();
    for state in 0..count {
        let ends = [(0, state == 0), (1, state == count - 1)].into_iter().filter(|end| end.1);
        let inside = [state - 1, state + 1].into_iter().filter(|next| (0..count).contains(next));
        chain.push(
            inside.map(|next| (StateId(next as u32), 0.5)),
            0.5 * ends.clone().count() as f64,
            ends.map(|(column, _)| (column, 0.5)).chain([(7, 1.0)]),
        );
    }
    let totals = chain.solve().unwrap();
    for state in 0..count {
        let (behind, ahead) = (f64::from(state + 1), f64::from(count - state));
        let whole = behind + ahead;
        let truth = [(0, ahead / whole), (1, behind / whole), (7, behind * ahead)];
        let found = totals.of(StateId(state as u32));
        assert_eq!(found.len(), 3);
        for (found, truth) in found.iter().zip(truth) {
            assert!(found.0 == truth.0 && (found.1 / truth.1 - 1.0).abs() < 1e-12, "{found:?}");
        }
    }
}

#[test]
fn a_chain_too_dense_to_eliminate_is_still_solved() {
    let (count, mut rng) = (3000, Seed::new(4).rng());
    let truth: Vec<f64> = (0..count).map(|_| rng.random()).collect();
    let mut chain = AbsorbingChain::new();
    for value in &truth {
        let next: [usize; 4] = std::array::from_fn(|_| rng.random_range(0..count));
        let b = value - next.iter().map(|&next| 0.24 * truth[next]).sum::<f64>();
        chain.push(next.map(|next| (StateId(next as u32), 0.24)), 0.04, [(0, b)]);
    }
    let totals = chain.solve().unwrap();
    assert!((0..).zip(truth).all(|(s, value)| (totals.of(StateId(s))[0].1 - value).abs() < 1e-13));
}

#[test]
fn a_chain_must_be_one_and_must_end() {
    let solve = |next, weight, leak| {
        let mut chain = AbsorbingChain::new();
        chain.push([(StateId(next), weight)], leak, []);
        chain.solve().unwrap_err()
    };
    let state = StateId(0);
    assert_eq!(solve(0, 1.0, 0.0), SolveError::Endless { state });
    for error in [solve(1, 0.5, 0.5), solve(0, 0.5, 0.4), solve(0, f64::NAN, 1.0)] {
        assert_eq!(error, SolveError::ChainRow { state });
    }
}

#[test]
fn a_chain_with_too_many_totals_is_refused_before_they_are_found() {
    // Each state of a ring has an exit of its own, and can reach all the others.
    const STATES: u32 = 30_000;
    let mut ring = AbsorbingChain::new();
    for state in 0..STATES {
        ring.push([(StateId((state + 1) % STATES), 0.5)], 0.5, [(state, 0.5)]);
    }
    assert_eq!(ring.solve().err(), Some(SolveError::TooManyTotals));
}
