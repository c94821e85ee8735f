//! Horizons, probabilities and averages against all policies of small random models.

use mdp_model::{FiniteMdp, Policy, Seed, StateId};
use mdp_solve::{Criterion, EndlessRuns, Objective, Solution, Solver};
use rand::RngExt;

use crate::brute_force::{build, covering, random_case, with_strangers};
use crate::enumeration::{Model, Setting, UNDISCOUNTED, evaluate, policies};

const CASES: usize = 3000;
/// The references are in doubles, with rounding of their own.
const SLACK: f64 = 1e-13;

/// A random model, and the same as an MDP.
fn case(index: usize) -> (Model, FiniteMdp) {
    let (model, setting) = random_case(index);
    let mdp = build(&model, setting, 1, 0);
    (model, mdp)
}

fn outcomes(model: &Model, state: usize, action: usize) -> impl Iterator<Item = (usize, f64, f64)> {
    let outcomes = model[state].get(action).into_iter().flatten();
    outcomes.map(|&(next, eighths, reward)| (next, eighths as f64 / 8.0, reward as f64))
}

/// The best of several vectors of values, state by state.
fn best(objective: Objective, all: &[Vec<f64>]) -> Vec<f64> {
    let pick = if objective == Objective::Max { f64::max } else { f64::min };
    (0..all[0].len()).map(|s| all.iter().map(|values| values[s]).reduce(pick).unwrap()).collect()
}

fn actions(solution: &Solution, count: usize) -> Vec<usize> {
    solution.policy()[..count].iter().map(|action| action.map_or(0, |it| it.index())).collect()
}

/// The states of a covering have the values of those that they copy.
#[track_caller]
fn assert_values(solution: &Solution, count: usize, truth: &[f64], case: &str) {
    for state in 0..count {
        let (value, bound) = (solution.values()[state], solution.error_bounds()[state]);
        let truth = truth[state % truth.len()];
        assert!(bound <= 1e-6, "{case}: state {state} has the bound {bound}");
        assert!((value - truth).abs() <= bound + SLACK, "{case}: {state}: {value} is not {truth}");
    }
}

/// Checks `solve` against the values of `all` policies, on the model and on a large covering of it.
/// `earned` gives the values of a policy.
fn check_stationary(
    index: usize,
    solve: impl Fn(Objective, &FiniteMdp) -> Solution,
    earned: impl Fn(&[usize]) -> Vec<f64>,
) {
    let (model, mdp) = case(index);
    let all = Vec::from_iter(policies(&model).map(|policy| earned(&policy)));
    for objective in [Objective::Max, Objective::Min] {
        let case = &format!("case {index}, {objective:?}: {model:?}");
        let truth = best(objective, &all);
        let solution = solve(objective, &mdp);
        assert_values(&solution, model.len(), &truth, case);
        assert_values(&solution, model.len(), &earned(&actions(&solution, model.len())), case);
        for state in mdp.states() {
            let q_values = solution.q_values(&mdp, state).unwrap();
            let value = solution.values()[state.index()];
            let is_listed = |action| solution.optimal_actions(state).contains(&action);
            assert!(solution.action(state).is_none_or(is_listed), "{case}");
            for (action, q) in q_values {
                assert!(!is_listed(action) || (q - value).abs() <= 2e-6, "{case}");
            }
        }
        if !index.is_multiple_of(4) {
            continue;
        }
        let copies = if index.is_multiple_of(400) { 3000 } else { 60 };
        let large = covering(&mdp, copies, Seed::new(6).child("cover", index));
        let solution = solve(objective, &large);
        assert_values(&solution, large.state_count(), &truth, case);
        // A goal has no action, though the model may offer some there.
        let action = |state| solution.action(state).or(large.actions(state).first().copied());
        let chain = Policy::deterministic(&large, action).unwrap().chain().unwrap();
        assert_values(&solve(objective, &chain), large.state_count(), &truth, case);
    }
}

/// The limit of the powers of (I + P) / 2, times the rewards. Staying put half of the time changes
/// no long-run share, and removes any period.
fn gains(model: &Model, policy: &[usize]) -> Vec<f64> {
    let count = model.len();
    let mut matrix = [[0.0; 6]; 6];
    let mut rewards = [0.0; 6];
    for state in 0..count {
        matrix[state][state] = if model[state].is_empty() { 1.0 } else { 0.5 };
        for (next, probability, reward) in outcomes(model, state, policy[state]) {
            matrix[state][next] += probability / 2.0;
            rewards[state] += probability * reward;
        }
    }
    for _ in 0..24 {
        let old = matrix;
        for (row, old_row) in matrix.iter_mut().zip(&old).take(count) {
            *row = std::array::from_fn(|to| (0..6).map(|via| old_row[via] * old[via][to]).sum());
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|share| *share /= sum);
        }
    }
    matrix[..count].iter().map(|row| (0..6).map(|to| row[to] * rewards[to]).sum()).collect()
}

fn average(objective: Objective, mdp: &FiniteMdp) -> Solution {
    Solver::new().criterion(Criterion::Average).objective(objective).solve(mdp).unwrap()
}

#[test]
fn averages_agree_with_the_enumeration_of_policies() {
    let mut uneven = 0;
    for index in 0..CASES {
        let (model, mdp) = case(index);
        check_stationary(index, average, |policy| gains(&model, policy));
        let values = average(Objective::Max, &mdp).values().to_vec();
        uneven += usize::from(values.iter().any(|&it| it != 0.0 && (it - values[0]).abs() > 0.01));
    }
    assert!(uneven > 100, "{uneven} models have several gains");
}

#[test]
fn avoidable_penalties_change_no_average() {
    for index in 0..600 {
        let (model, mdp) = case(index);
        let truth = average(Objective::Max, &mdp).values().to_vec();
        // The penalty can end a run, which would be worth having where the gain is negative.
        if truth.iter().any(|&gain| gain < 0.0) {
            continue;
        }
        let tempted = Vec::from_iter((0..model.len()).filter(|&state| !model[state].is_empty()));
        let penalty = [-1e6, -1e9, -1e12, -1e15][index % 4];
        let risky = with_strangers(&mdp, penalty, &tempted[..1], Seed::new(7).child("", index));
        // A way back to state 0 is no gain for state 0 itself.
        let solution = average(Objective::Max, &risky);
        assert!((solution.values()[0] - truth[0]).abs() <= 2e-6, "case {index}: {solution:?}");
    }
}

/// One or two goals, which need not be terminal.
fn goals(index: usize, count: usize) -> Vec<usize> {
    let mut rng = Seed::new(8).child("goals", index).rng();
    (0..rng.random_range(1..=2)).map(|_| rng.random_range(0..count)).collect()
}

/// The model that ends in the `goals`, and pays 1 for entering one.
fn paying_for(model: &Model, goals: &[usize]) -> Model {
    let mut paying = model.clone();
    goals.iter().for_each(|&goal| paying[goal].clear());
    paying.iter_mut().flatten().flatten().for_each(|it| it.2 = goals.contains(&it.0).into());
    paying
}

fn goals_in(mdp: &FiniteMdp, count: usize, goals: &[usize]) -> Vec<StateId> {
    mdp.states().filter(|state| goals.contains(&(state.index() % count))).collect()
}

#[test]
fn probabilities_agree_with_the_enumeration_of_policies() {
    let (objective, endless_runs) = (Objective::Max, EndlessRuns::TotalReward);
    let setting = Setting { discount: UNDISCOUNTED, objective, endless_runs };
    let mut uncertain = 0;
    for index in 0..CASES {
        let (model, mdp) = case(index);
        let goals = goals(index, model.len());
        let paying = paying_for(&model, &goals);
        let earned = |policy: &[usize]| {
            let mut values =
                Vec::from_iter(evaluate(&paying, policy, setting).iter().map(|it| it.double()));
            goals.iter().for_each(|&goal| values[goal] = 1.0);
            values
        };
        let solve = |objective, mdp: &FiniteMdp| {
            let goals = goals_in(mdp, model.len(), &goals);
            let solution = Solver::new().objective(objective).reaching(&goals).solve(mdp).unwrap();
            // No probability of these models is near 0 or 1 without being so, and then it is exact.
            for (&value, &bound) in solution.values().iter().zip(solution.error_bounds()) {
                let is_certain = (value == 0.0 || value == 1.0) && bound == 0.0;
                assert!(is_certain || (1e-5..1.0 - 1e-5).contains(&value), "case {index}: {value}");
            }
            solution
        };
        check_stationary(index, solve, earned);
        uncertain += usize::from(solve(Objective::Max, &mdp).error_bound() > 0.0);
    }
    assert!(uncertain > 100, "{uncertain} models are not decided by their graph");
}

/// The values of taking `policy` once, and then earning `later`.
fn step(model: &Model, discount: f64, policy: &[usize], later: &[f64]) -> Vec<f64> {
    let value = |state: usize| {
        outcomes(model, state, policy[state])
            .map(|(next, p, r)| p * (r + discount * later[next]))
            .sum()
    };
    (0..model.len()).map(value).collect()
}

#[test]
fn horizons_agree_with_the_enumeration_of_policies_that_change_with_time() {
    for index in 0..CASES {
        let (model, mdp) = case(index);
        let count = model.len();
        let goals = if index % 3 == 0 { goals(index, count) } else { Vec::new() };
        let discount = if goals.is_empty() { [1.0, 0.5, 0.0, 1.0][index % 4] } else { 1.0 };
        let paying = if goals.is_empty() { model.clone() } else { paying_for(&model, &goals) };
        let rules = Vec::from_iter(policies(&paying));
        let mut all = vec![vec![0.0; count]];
        let mut steps = 0;
        while steps < 6 && all.len() * rules.len() <= 1000 {
            let longer = |later| {
                rules.iter().map(|rule| step(&paying, discount, rule, later)).collect::<Vec<_>>()
            };
            all = all.iter().flat_map(|later| longer(later)).collect();
            steps += 1;
        }
        let with_goals = |mut values: Vec<f64>| {
            goals.iter().for_each(|&goal| values[goal] = 1.0);
            values
        };
        for objective in [Objective::Max, Objective::Min] {
            let case = &format!("case {index}, {objective:?}, {steps} steps: {model:?}");
            let solver = Solver::new().discount(discount).objective(objective).horizon(steps);
            let mut earned = vec![0.0; count];
            let follow = |stage: mdp_solve::Stage| {
                let rule =
                    Vec::from_iter(stage.actions.iter().map(|it| it.map_or(0, |it| it.index())));
                earned = step(&paying, discount, &rule, &earned);
                Ok(())
            };
            let ids = goals_in(&mdp, count, &goals);
            let solution = match goals[..] {
                [] => solver.schedule(&mdp, follow).unwrap(),
                _ => solver.reaching(&ids).schedule(&mdp, follow).unwrap(),
            };
            assert_values(&solution, count, &with_goals(best(objective, &all)), case);
            assert_values(&solution, count, &with_goals(earned), case);
            for state in mdp.states() {
                let value = solution.values()[state.index()];
                let q_values = solution.q_values(&mdp, state).unwrap().into_iter();
                let tied = q_values.filter(|it| (it.1 - value).abs() <= SLACK).map(|it| it.0);
                assert_eq!(solution.optimal_actions(state), Vec::from_iter(tied), "{case}");
            }
        }
    }
}

#[test]
fn long_horizons_agree_with_the_textbook_in_every_layout_and_arithmetic() {
    for index in 0..1200 {
        let (model, mdp) = case(index);
        let steps = [13, 60, 400][index % 3];
        let discount = [1.0, 1.0, 0.75, 0.999][index % 4];
        let objective = [Objective::Max, Objective::Min][index / 12 % 2];
        let mut truth = vec![0.0; model.len()];
        for _ in 0..steps {
            let rule =
                |action: usize| Vec::from_iter(model.iter().map(|all| action % all.len().max(1)));
            truth = best(objective, &[0, 1, 2].map(|it| step(&model, discount, &rule(it), &truth)));
        }
        let solver = Solver::new().discount(discount).objective(objective).horizon(steps);
        let seed = Seed::new(9).child("cover", index);
        // The huge reward of a state that nothing leads to asks for double-doubles.
        let strange = with_strangers(&mdp, [1e18, -1e100][index % 2], &[], seed);
        for (mdp, count) in [(covering(&mdp, 7, seed), 7 * model.len()), (strange, model.len())] {
            let mut earned = vec![0.0; mdp.state_count()];
            let follow = |stage: mdp_solve::Stage| {
                let value = |(state, action): (StateId, &Option<_>)| {
                    let outcomes = action
                        .iter()
                        .flat_map(|&it| mdp.find_choice(state, it).unwrap().outcomes());
                    outcomes
                        .map(|o| o.probability * (o.reward + discount * earned[o.next.index()]))
                        .sum()
                };
                earned = mdp.states().zip(stage.actions).map(value).collect();
                assert!(
                    (0..count).all(|s| (earned[s] - stage.values[s]).abs() <= 1e-9),
                    "case {index}"
                );
                Ok(())
            };
            let solution = solver.schedule(&mdp, follow).unwrap();
            assert_eq!(solver.solve(&mdp).unwrap(), solution);
            for state in 0..count {
                let miss = (solution.values()[state] - truth[state % model.len()]).abs();
                assert!(miss <= solution.error_bounds()[state] + 1e-10, "case {index}: {miss}");
            }
        }
    }
}
