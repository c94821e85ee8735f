//! Every solver against the exact values of all policies of small random models.

use std::cmp::Ordering;

use mdp_core::solve::{EndlessRuns, Objective};
use mdp_core::{
    ActionId, FiniteMdp, MdpBuilder, Outcome, Seed, Solution, SolveError, Solver, StateId,
};
use rand::RngExt;

/// Probabilities are eighths and discounts sixty-fourths, so Cramer's rule is exact in integers.
const EIGHTHS: i128 = 8;
const UNDISCOUNTED: i128 = 64;

/// `(next, eighths, reward)` for each outcome of each action of each state.
type Model = Vec<Vec<Vec<(usize, i128, i128)>>>;

#[derive(Clone, Copy, Debug)]
struct Setting {
    discount: i128,
    objective: Objective,
    endless_runs: EndlessRuns,
}

/// A fraction. With a denominator of 0 it is ±∞, or undefined if the numerator is 0 too.
#[derive(Clone, Copy, Debug)]
struct Exact(i128, i128);

impl Exact {
    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Exact(0, 0), _) | (_, Exact(0, 0)) => None,
            (Exact(a, 0), Exact(b, 0)) => Some(a.cmp(&b)),
            (Exact(a, b), Exact(c, d)) => Some((a * d).cmp(&(c * b))),
        }
    }

    fn double(self) -> f64 {
        self.0 as f64 / self.1 as f64
    }

    fn is_within(self, bound: f64, value: f64) -> bool {
        match self.1 {
            0 => self.double() == value,
            whole => (value.mul_add(whole as f64, -self.0 as f64) / whole as f64).abs() <= bound,
        }
    }
}

fn determinant(rows: &[Vec<i128>], free_columns: u32) -> i128 {
    let Some((row, rest)) = rows.split_first() else { return 1 };
    let columns = (0..row.len()).filter(|column| free_columns >> column & 1 == 1);
    let terms = columns.zip([1, -1].into_iter().cycle()).filter(|&(column, _)| row[column] != 0);
    terms.map(|(c, sign)| sign * row[c] * determinant(rest, free_columns ^ (1 << c))).sum()
}

fn evaluate(model: &Model, policy: &[usize], setting: Setting) -> Vec<Exact> {
    let states = 0..model.len();
    let outcomes = |state: usize| model[state].get(policy[state]).into_iter().flatten();
    let reward = |state| outcomes(state).map(|&(_, p, reward)| p * reward).sum::<i128>();
    let mut reach: Vec<u32> = states.clone().map(|state| 1 << state).collect();
    for state in states.clone().cycle().take(model.len().pow(2)) {
        reach[state] = outcomes(state).fold(reach[state], |set, &(next, ..)| set | reach[next]);
    }
    let reached = |from: usize| {
        let set = reach[from];
        states.clone().filter(move |to| set >> to & 1 == 1)
    };
    let recurs = |state: usize| {
        let returns = reached(state).all(|other| reach[other] == reach[state]);
        setting.discount == UNDISCOUNTED && !model[state].is_empty() && returns
    };

    let mut matrix = vec![vec![0; model.len()]; model.len()];
    let mut right = vec![0; model.len()];
    for state in states.clone() {
        matrix[state][state] = EIGHTHS * UNDISCOUNTED;
        if !recurs(state) {
            outcomes(state).for_each(|&(next, p, _)| matrix[state][next] -= p * setting.discount);
            right[state] = reward(state) * UNDISCOUNTED;
        }
    }
    let value = |state: usize| {
        let endless = || reached(state).filter(|&other| recurs(other)).map(reward);
        if setting.endless_runs == EndlessRuns::Infinite && endless().count() > 0 {
            return Exact(1, 0);
        }
        let (gains, loses) = (endless().any(|r| r > 0), endless().any(|r| r < 0));
        if gains || loses {
            return Exact(i128::from(gains) - i128::from(loses), 0);
        }
        let mut replaced = matrix.clone();
        replaced.iter_mut().zip(&right).for_each(|(row, &right)| row[state] = right);
        Exact(determinant(&replaced, u32::MAX), determinant(&matrix, u32::MAX))
    };
    states.clone().map(value).collect()
}

/// The optimal values, and whether some policy's value is undefined.
fn optimum(model: &Model, setting: Setting) -> (Vec<Exact>, bool) {
    let (better, worst) = match setting.objective {
        Objective::Max => (Ordering::Greater, Exact(-1, 0)),
        Objective::Min => (Ordering::Less, Exact(1, 0)),
    };
    let (mut best, mut undefined) = (vec![worst; model.len()], false);
    let counts = || model.iter().map(|actions| actions.len().max(1));
    for mut code in 0..counts().product() {
        let digit = |count| (code % count, code /= count).0;
        let policy: Vec<usize> = counts().map(digit).collect();
        for (best, value) in best.iter_mut().zip(evaluate(model, &policy, setting)) {
            undefined |= value.compare(*best).is_none();
            *best = if value.compare(*best) == Some(better) { value } else { *best };
        }
    }
    (best, undefined)
}

fn random_case(index: usize) -> (Model, Setting) {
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
fn build(
    model: &Model,
    copies: usize,
    depth: usize,
    loss: f64,
) -> Result<FiniteMdp, mdp_core::ModelError> {
    let id = |state: usize| StateId(state as u32);
    let line = model.len() * copies;
    let mut builder = MdpBuilder::new(line + depth);
    for first in (0..line).step_by(model.len()) {
        for (state, actions) in model.iter().enumerate() {
            for (action, outcomes) in (0..).zip(actions) {
                let outcome = |&(next, p, reward): &(usize, i128, i128)| {
                    Outcome::new(id(first + next), p as f64 / EIGHTHS as f64, reward as f64)
                };
                builder.action(
                    id(first + state),
                    ActionId(action),
                    outcomes.iter().map(outcome),
                )?;
            }
        }
    }
    for state in line..line + depth {
        let next = if state == line { 0 } else { state - 1 };
        builder.action(id(state), ActionId(0), [Outcome::new(id(next), 1.0, loss)])?;
    }
    builder.build()
}

fn check(
    model: &Model,
    setting: Setting,
    best: &[Exact],
    solution: &Solution,
) -> Result<(), String> {
    let bound = solution.error_bound();
    let id = |state: usize| StateId(state as u32);
    let action = |state| solution.action(id(state)).map_or(0, ActionId::index);
    let earned = evaluate(model, &(0..model.len()).map(action).collect::<Vec<_>>(), setting);
    let discount = setting.discount as f64 / UNDISCOUNTED as f64;
    let future = |next: usize| if discount == 0.0 { 0.0 } else { discount * best[next].double() };
    for (state, actions) in model.iter().enumerate() {
        let (value, truth) = (solution.values()[state], best[state].double());
        let ties = |&action: &usize| {
            let terms =
                actions[action].iter().map(|&(next, p, r)| p as f64 * (r as f64 + future(next)));
            let look_ahead = terms.sum::<f64>() / EIGHTHS as f64;
            look_ahead == truth || (look_ahead - truth).abs() <= 1e-11
        };
        let optimal: Vec<_> = (0..actions.len()).filter(ties).map(|a| ActionId(a as u32)).collect();
        let faults = [
            (bound > 1e-6, "bound"),
            (!best[state].is_within(bound, value), "value"),
            (!earned[state].is_within(bound, value), "policy"),
            (solution.action(id(state)).is_none() != actions.is_empty(), "action"),
            (solution.optimal_actions(id(state)) != optimal, "optimal actions"),
        ];
        if let Some((_, fault)) = faults.iter().find(|(is_wrong, _)| *is_wrong) {
            return Err(format!("wrong {fault} in state {state}, worth {truth}: {solution:?}"));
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
        let solver = Solver::new()
            .discount(setting.discount as f64 / UNDISCOUNTED as f64)
            .objective(setting.objective)
            .endless_runs(setting.endless_runs);
        let gains =
            setting.objective == Objective::Min || setting.endless_runs == EndlessRuns::Infinite;
        let loss = if gains { 1.0 } else { -1.0 };
        let small = build(&model, 1, 0, loss).unwrap();
        let results = [
            ("small", solver.solve(&small)),
            ("wide", solver.solve(&build(&model, 101 / model.len() + 1, 0, loss).unwrap())),
            ("deep", solver.solve(&build(&model, 1, 101, loss).unwrap())),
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
        let all_finite = best.iter().all(|value| value.1 != 0);
        infinite += usize::from(!all_finite);
        finite += usize::from(all_finite && setting.discount == UNDISCOUNTED);
    }
    assert!(refused > 100 && infinite > 1000 && finite > 1000, "{refused} {infinite} {finite}");
}
