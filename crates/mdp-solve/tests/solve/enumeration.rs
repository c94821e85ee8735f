//! The exact values of small models, by trying every policy in integer arithmetic.

use std::cmp::Ordering;

use mdp_solve::{EndlessRuns, Objective};

/// Probabilities are eighths and discounts sixty-fourths, so Cramer's rule is exact in integers.
pub(crate) const EIGHTHS: i128 = 8;
pub(crate) const UNDISCOUNTED: i128 = 64;

/// `(next, eighths, reward)` for each outcome of each action of each state.
pub(crate) type Model = Vec<Vec<Vec<(usize, i128, i128)>>>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub(crate) discount: i128,
    pub(crate) objective: Objective,
    pub(crate) endless_runs: EndlessRuns,
}

/// A fraction. With a denominator of 0 it is ±∞, or undefined if the numerator is 0 too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exact(i128, i128);

impl Exact {
    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Exact(0, 0), _) | (_, Exact(0, 0)) => None,
            (Exact(a, 0), Exact(b, 0)) => Some(a.cmp(&b)),
            (Exact(a, b), Exact(c, d)) => Some((a * d).cmp(&(c * b))),
        }
    }

    pub(crate) fn is_finite(self) -> bool {
        self.1 != 0
    }

    pub(crate) fn double(self) -> f64 {
        self.0 as f64 / self.1 as f64
    }

    pub(crate) fn is_within(self, bound: f64, value: f64) -> bool {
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

pub(crate) fn evaluate(model: &Model, policy: &[usize], setting: Setting) -> Vec<Exact> {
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

/// Every way to pick one action in each state.
pub(crate) fn policies(model: &Model) -> impl Iterator<Item = Vec<usize>> {
    let counts = || model.iter().map(|actions| actions.len().max(1));
    (0..counts().product()).map(move |mut code: usize| {
        let digit = |count| (code % count, code /= count).0;
        counts().map(digit).collect()
    })
}

/// The optimal values, and whether some policy's value is undefined.
pub(crate) fn optimum(model: &Model, setting: Setting) -> (Vec<Exact>, bool) {
    let (better, worst) = match setting.objective {
        Objective::Max => (Ordering::Greater, Exact(-1, 0)),
        Objective::Min => (Ordering::Less, Exact(1, 0)),
    };
    let (mut best, mut undefined) = (vec![worst; model.len()], false);
    for policy in policies(model) {
        for (best, value) in best.iter_mut().zip(evaluate(model, &policy, setting)) {
            undefined |= value.compare(*best).is_none();
            *best = if value.compare(*best) == Some(better) { value } else { *best };
        }
    }
    (best, undefined)
}
