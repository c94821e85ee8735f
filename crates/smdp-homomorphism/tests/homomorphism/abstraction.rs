use mdp_core::hierarchy::{Abstraction, Hierarchy, Task};
use mdp_core::observe::Silent;
use mdp_core::{FiniteMdp, Rng, Seed, StateId};
use rand::RngExt;
use smdp_homomorphism::Planner;

use crate::{actions_of, model};

const DISCOUNT: f64 = 0.8;
/// A state is three digits in this base, and each digit is a variable.
const BASE: usize = 3;
const STATES: usize = BASE * BASE * BASE;

fn digits(state: usize) -> [usize; 3] {
    [state % BASE, state / BASE % BASE, state / BASE / BASE]
}

/// What the variables in the bits of `mask` show of `state`.
fn seen(state: usize, mask: usize) -> usize {
    (0..3).fold(0, |class, at| class * BASE + digits(state)[at] * (mask >> at & 1))
}

/// Each of three actions may change one variable. Its chance and its reward depend on few variables.
fn factored_model(rng: &mut Rng) -> FiniteMdp {
    let rules = Vec::from_iter((0..3).map(|changed| {
        let parents = (0..3).fold(0, |mask, at| mask | usize::from(rng.random_bool(0.2)) << at);
        let effect = |_| ([0.5, 1.0][rng.random_range(0..2)], -f64::from(rng.random_range(1..3)));
        (changed, parents, Vec::from_iter((0..STATES).map(effect)))
    }));
    model((0..STATES).map(|state| {
        let action = |(changed, parents, effects): &(usize, usize, Vec<(f64, f64)>)| {
            let (chance, reward) = effects[seen(state, *parents)];
            let mut next = digits(state);
            next[*changed] = (next[*changed] + 1) % BASE;
            let next = next[0] + BASE * (next[1] + BASE * next[2]);
            vec![(next, chance, reward), (state, 1.0 - chance, reward)]
        };
        rules.iter().map(action).collect()
    }))
}

/// The Q-value of each of the `actions` where the task goes on until `is_done`, by plain iteration.
fn q_values(mdp: &FiniteMdp, actions: &[usize], is_done: impl Fn(usize) -> bool) -> Vec<Vec<f64>> {
    let all = Vec::from_iter(mdp.states().map(|state| actions_of(mdp, state)));
    let mut q = vec![vec![0.0; actions.len()]; STATES];
    for _ in 0..150 {
        let best = |state: usize| q[state].iter().copied().fold(f64::MIN, f64::max);
        let values = Vec::from_iter((0..STATES).map(|it| if is_done(it) { 0.0 } else { best(it) }));
        for (row, offered) in q.iter_mut().zip(&all) {
            for (q, &action) in row.iter_mut().zip(actions) {
                *q = offered[action]
                    .iter()
                    .map(|&(next, p, r)| p * (r + DISCOUNT * values[next]))
                    .sum();
            }
        }
    }
    q
}

#[test]
fn the_check_agrees_with_comparing_every_pair_of_states() {
    let rng = &mut Seed::new(11).rng();
    let mut verdicts = [0; 2];
    for _ in 0..120 {
        let mdp = factored_model(rng);
        let (goal, other) = (rng.random_range(0..3), rng.random_range(1..3));
        let actions = [goal, (goal + other) % 3];
        let is_done = move |state: usize| digits(state)[goal] == 0;
        let q = q_values(&mdp, &actions, is_done);
        let task = Task::calling(actions.map(|it| it.to_string()))
            .until(move |it: &StateId| is_done(it.index()));
        let hierarchy =
            Hierarchy::builder().actions(["0", "1", "2"]).task("task", task).build("task");
        let plan = Planner::new(DISCOUNT).plan(&mdp, &hierarchy.unwrap()).unwrap();
        for mask in 0..8 {
            let clash = |a: usize, b: usize| {
                let differs = q[a].iter().zip(&q[b]).any(|(a, b)| (a - b).abs() > 1e-8);
                !is_done(a) && !is_done(b) && seen(a, mask) == seen(b, mask) && differs
            };
            let is_unsafe = (0..STATES).any(|a| (0..a).any(|b| clash(a, b)));
            let abstraction = Abstraction::new(STATES, move |it: &StateId| seen(it.index(), mask));
            let conflict = plan.root().conflict(&abstraction, |_| true, &Silent).unwrap();
            assert_eq!(conflict.is_some(), is_unsafe);
            assert!(conflict.is_none_or(|it| clash(it.states[0].index(), it.states[1].index())));
            verdicts[usize::from(is_unsafe)] += usize::from(mask != 7);
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn equal_values_are_not_enough_where_the_best_calls_differ() {
    // The goal lies between two states, so both are worth −1.
    let step = |next| vec![(next, 1.0, -1.0)];
    let mdp = model([vec![step(0), step(1)], vec![], vec![step(1), step(2)]]);
    let root = Task::calling(["left", "right"]);
    let hierarchy =
        Hierarchy::builder().actions(["left", "right"]).task("root", root).build("root");
    let plan = Planner::new(1.0).plan(&mdp, &hierarchy.unwrap()).unwrap();
    let check = |matters: fn(StateId) -> bool| {
        plan.root().conflict(&Abstraction::blind(), matters, &Silent).unwrap()
    };
    let conflict = check(|_| true).unwrap();
    assert_eq!(
        (conflict.states, conflict.child, conflict.values),
        ([StateId(2), StateId(0)], Some(0), [-1.0, -2.0])
    );
    assert_eq!(check(|state| state.0 > 0), None);
}
