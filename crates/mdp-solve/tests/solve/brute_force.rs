//! Every solver against the exact values of all policies of small random models.

use mdp_model::{ActionId, FiniteMdp, Seed, StateId};
use mdp_solve::{EndlessRuns, Objective, Solution, SolveError, Solver};
use rand::RngExt;

use crate::enumeration::{EIGHTHS, Exact, Model, Setting, UNDISCOUNTED, evaluate, optimum};
use crate::{Actions, actions_of};

pub(crate) fn random_case(index: usize) -> (Model, Setting) {
    let mut rng = Seed::new(3).child("model", index).rng();
    let setting = Setting {
        discount: [0, 32, 63, 64, 64, 64, 64, 64][rng.random_range(0..8)],
        objective: [Objective::Max, Objective::Min][rng.random_range(0..2)],
        endless_runs: [EndlessRuns::TotalReward, EndlessRuns::Infinite][rng.random_range(0..4) / 3],
    };
    let palettes: [&[i128]; 6] =
        [&[0, 0, 1], &[1, 2], &[0, 0, -1], &[-1, -2], &[0, 0, 0, 0, 1, -1], &[-3, -1, 0, 2]];
    let choices = if setting.endless_runs == EndlessRuns::Infinite { 2 } else { 6 };
    let palette = palettes[rng.random_range(0..choices)];
    let active = rng.random_range(1..=5);
    let count = active + rng.random_range(0..4).min(1);
    let mut model = vec![Vec::new(); count];
    for actions in &mut model[..active] {
        for _ in 0..rng.random_range(1..=3) {
            let split: &[i128] =
                [&[8][..], &[8], &[4, 4], &[7, 1], &[2, 3, 3]][rng.random_range(0..5)];
            let outcome = |&eighths| {
                let next = rng.random_range(0..count);
                let bonus = if next == active { rng.random_range(0..3) } else { 0 };
                (next, eighths, bonus + palette[rng.random_range(0..palette.len())])
            };
            actions.push(split.iter().map(outcome).collect());
        }
    }
    (model, setting)
}

/// Copies that never meet have the same values, but the solver picks its method by size and depth.
/// With `depth`, a line of that many states also leads to state 0, at a loss.
pub(crate) fn build(model: &Model, setting: Setting, copies: usize, depth: usize) -> FiniteMdp {
    let line = model.len() * copies;
    crate::model(line + depth, |state| {
        if state >= line {
            let next = if state == line { 0 } else { state - 1 };
            return vec![vec![(next, 1.0, loss(setting))]];
        }
        let first = state - state % model.len();
        let outcome = |&(next, p, reward): &(usize, i128, i128)| {
            (first + next, p as f64 / EIGHTHS as f64, reward as f64)
        };
        model[state - first].iter().map(|action| action.iter().map(outcome).collect()).collect()
    })
}

/// A reward that the `setting` avoids, or else the only sign that it allows.
fn loss(setting: Setting) -> f64 {
    let is_cost =
        setting.objective == Objective::Min || setting.endless_runs == EndlessRuns::Infinite;
    if is_cost { 1.0 } else { -1.0 }
}

fn solver(setting: Setting) -> Solver {
    Solver::new()
        .discount(setting.discount as f64 / UNDISCOUNTED as f64)
        .objective(setting.objective)
        .endless_runs(setting.endless_runs)
}

fn check(
    model: &Model,
    setting: Setting,
    best: &[Exact],
    solution: &Solution,
) -> Result<(), String> {
    let id = |state: usize| StateId(state as u32);
    let action = |state| solution.action(id(state)).map_or(0, ActionId::index);
    let earned = evaluate(model, &(0..model.len()).map(action).collect::<Vec<_>>(), setting);
    let discount = setting.discount as f64 / UNDISCOUNTED as f64;
    let future = |next: usize| if discount == 0.0 { 0.0 } else { discount * best[next].double() };
    for (state, actions) in model.iter().enumerate() {
        let (value, truth) = (solution.values()[state], best[state].double());
        let bound = solution.error_bounds()[state];
        let look_ahead = |action: usize| {
            let terms =
                actions[action].iter().map(|&(next, p, r)| p as f64 * (r as f64 + future(next)));
            terms.sum::<f64>() / EIGHTHS as f64
        };
        let ties = |&action: &usize| {
            look_ahead(action) == truth || (look_ahead(action) - truth).abs() <= 1e-11
        };
        // The enumeration leaves out loops with gains and losses. One that gains on average shows here.
        let sign = if setting.objective == Objective::Max { 1.0 } else { -1.0 };
        let is_beaten =
            (0..actions.len()).any(|action| sign * (look_ahead(action) - truth) > 1e-11);
        let optimal: Vec<_> = (0..actions.len()).filter(ties).map(|a| ActionId(a as u32)).collect();
        let faults = [
            (bound > 1e-6, "bound"),
            (is_beaten, "optimum"),
            (!best[state].is_within(bound, value), "value"),
            (!earned[state].is_within(bound, value), "policy"),
            (solution.action(id(state)).is_none() != actions.is_empty(), "action"),
            (solution.optimal_actions(id(state)) != optimal, "optimal actions"),
        ];
        if let Some((_, fault)) = faults.iter().find(|(is_wrong, _)| *is_wrong) {
            return Err(format!("wrong {fault} in state {state}, worth {truth}: {solution:?}"));
        }
    }
    check_ending(model, solution)
}

/// The policy must end its run wherever one of optimal actions can, and about as quickly.
fn check_ending(model: &Model, solution: &Solution) -> Result<(), String> {
    let states = || (0..model.len()).map(|state| (state, StateId(state as u32)));
    // States of infinite value have a rule of their own.
    let is_finite = |state: usize| solution.values()[state].is_finite();
    let keep = |actions: &dyn Fn(StateId) -> Vec<ActionId>, reward: &dyn Fn(usize) -> i128| {
        let restrict = |(state, id): (usize, StateId)| {
            let outcomes = |action: ActionId| model[state][action.index()].iter();
            let repaid = |a| outcomes(a).map(|&(next, p, _)| (next, p, reward(next))).collect();
            actions(id).into_iter().map(repaid).collect()
        };
        let (objective, endless_runs) = (Objective::Max, EndlessRuns::TotalReward);
        let setting = Setting { discount: UNDISCOUNTED, objective, endless_runs };
        optimum(&states().map(restrict).collect(), setting).0
    };
    let tying = |id| solution.optimal_actions(id).to_vec();
    let taken = |id| solution.action(id).into_iter().collect();
    let (steps, ending) = (|_| -1, |next: usize| i128::from(model[next].is_empty()));
    let (fewest, our_steps) = (keep(&tying, &steps), keep(&taken, &steps));
    let (best_chance, our_chance) = (keep(&tying, &ending), keep(&taken, &ending));
    for state in (0..model.len()).filter(|&state| is_finite(state)) {
        if our_steps[state].double() < 1.11 * fewest[state].double()
            || (our_chance[state].double() == 0.0 && best_chance[state].double() > 0.0)
        {
            return Err(format!("state {state} ends too late: {solution:?}"));
        }
    }
    Ok(())
}

#[test]
fn every_method_agrees_with_the_enumeration_of_policies() {
    let [mut refused, mut infinite, mut finite] = [0; 3];
    for index in 0..6000 {
        let (model, setting) = random_case(index);
        let (best, undefined) = optimum(&model, setting);
        let solver = solver(setting);
        let small = build(&model, setting, 1, 0);
        let results = [
            ("small", solver.solve(&small)),
            ("wide", solver.solve(&build(&model, setting, 101 / model.len() + 1, 0))),
            ("deep", solver.solve(&build(&model, setting, 1, 101))),
            ("value iteration", solver.value_iteration(&small, 1_000_000, |_| {})),
            ("policy iteration", solver.policy_iteration(&small, 100, |_| {})),
        ];
        for (method, result) in results {
            let verdict = match result {
                Ok(solution) => check(&model, setting, &best, &solution),
                Err(SolveError::MixedRewards { .. }) if undefined => {
                    refused += 1;
                    Ok(())
                }
                Err(error) => Err(error.to_string()),
            };
            assert_eq!(verdict, Ok(()), "{method}, case {index}: {setting:?} {model:?}");
        }
        let all_finite = best.iter().all(|value| value.is_finite());
        infinite += usize::from(!all_finite);
        finite += usize::from(all_finite && setting.discount == UNDISCOUNTED);
    }
    assert!(refused > 100 && infinite > 1000 && finite > 1000, "{refused} {infinite} {finite}");
}

/// `mdp` with two more states. The first leads to the second, which pays `reward`, and may lead back
/// into the model. The states in `tempted` get an action that risks them, or pays the reward itself.
pub(crate) fn with_strangers(
    mdp: &FiniteMdp,
    reward: f64,
    tempted: &[usize],
    seed: Seed,
) -> FiniteMdp {
    let (first, mut rng) = (mdp.state_count(), seed.rng());
    let end = first + 2;
    crate::model(first + 3, |state| -> Actions {
        if state == first {
            return vec![vec![(first + 1, 0.5, reward.signum()), (first, 0.5, reward.signum())]];
        } else if state == first + 1 {
            return vec![vec![([end, 0][rng.random_range(0..2)], 1.0, reward)]];
        } else if state == end {
            return vec![];
        }
        let mut actions = actions_of(mdp, state);
        if tempted.contains(&state) {
            actions.push(match rng.random_range(0..3) {
                0 => vec![(first + 1, 1.0, 0.0)],
                1 => vec![(first, 0.125, 0.0), (state, 0.875, 0.0)],
                _ => vec![(end, 0.5, 3.0 * reward), (end, 0.5, 0.0)],
            });
        }
        actions
    })
}

#[test]
fn unreachable_states_and_avoidable_penalties_change_nothing_else() {
    let mut penalised = 0;
    for index in 0..3000 {
        let (model, setting) = random_case(index);
        let (best, undefined) = optimum(&model, setting);
        if undefined || !best.iter().all(|value| value.is_finite()) {
            continue;
        }
        let seed = Seed::new(5).child("strangers", index);
        let mut rng = seed.child("size", 0).rng();
        let size = [1e6, 1e9, 1e12, 1e15, 1e18, 1e30, 1e100, 1e300][rng.random_range(0..8)];
        // Without a future, a move towards the penalty is free. And some settings seek all rewards.
        let can_avoid = setting.discount > 0
            && (setting.endless_runs, setting.objective) != (EndlessRuns::Infinite, Objective::Max);
        let tempts = |&state: &usize| can_avoid && !model[state].is_empty() && rng.random();
        let tempted: Vec<usize> = (0..model.len()).filter(tempts).collect();
        let may_gain = tempted.is_empty() && setting.endless_runs == EndlessRuns::TotalReward;
        let reward = loss(setting) * if may_gain && rng.random() { -size } else { size };
        penalised += usize::from(!tempted.is_empty());

        for (copies, depth) in [(1, 0), (101 / model.len() + 1, 0), (1, 101)] {
            let mdp =
                with_strangers(&build(&model, setting, copies, depth), reward, &tempted, seed);
            let mut results = vec![solver(setting).solve(&mdp)];
            if mdp.state_count() < 10 {
                results.push(solver(setting).policy_iteration(&mdp, 100, |_| {}));
            }
            for result in results {
                let solution = result.map_err(|error| error.to_string());
                let verdict = solution.and_then(|it| check(&model, setting, &best, &it));
                assert_eq!(verdict, Ok(()), "case {index}, {reward}: {setting:?} {mdp:?}");
            }
        }
    }
    assert!(penalised > 500, "{penalised}");
}

/// Each state becomes so many `copies`, and each outcome leads to a random copy of its next state.
/// All copies have the values of the small model, but its components grow with their number.
pub(crate) fn covering(small: &FiniteMdp, copies: usize, seed: Seed) -> FiniteMdp {
    let (count, mut rng) = (small.state_count(), seed.rng());
    crate::model(count * copies, |state| {
        let mut actions = actions_of(small, state % count);
        for outcome in actions.iter_mut().flatten() {
            outcome.0 += count * rng.random_range(0..copies);
        }
        actions
    })
}

#[test]
fn large_components_have_the_values_of_the_small_models_that_they_cover() {
    let mut solved = 0;
    for index in 0..1500 {
        let (model, setting) = random_case(index);
        let (best, undefined) = optimum(&model, setting);
        if undefined {
            continue;
        }
        let small = build(&model, setting, 1, 0);
        let states = if index % 50 == 0 { 12_000 } else { 400 };
        let mdp = covering(&small, states / model.len(), Seed::new(4).child("cover", index));
        let case = format!("case {index}: {setting:?} {model:?}");
        let reference = solver(setting).solve(&small).expect(&case);
        let solution = solver(setting).solve(&mdp).expect(&case);
        let chain = crate::model(mdp.state_count(), |state| {
            let taken = solution.action(StateId(state as u32));
            Vec::from_iter(taken.map(|action| actions_of(&mdp, state).swap_remove(action.index())))
        });
        let earned = solver(setting).tolerance(1e-9).solve(&chain).expect(&case);
        for state in mdp.states() {
            let original = StateId((state.index() % model.len()) as u32);
            let (value, bound) =
                (solution.values()[state.index()], solution.error_bounds()[state.index()]);
            assert!(bound <= 1e-6 && best[original.index()].is_within(bound, value), "{case}");
            assert_eq!(
                solution.optimal_actions(state),
                reference.optimal_actions(original),
                "{case}"
            );
            let earned = earned.values()[state.index()];
            assert!(earned == value || (earned - value).abs() <= bound + 1e-9, "{case}");
        }
        solved += 1;
    }
    assert!(solved > 1000, "{solved}");
}
