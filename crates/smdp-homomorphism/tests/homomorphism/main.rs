//! Each part of the crate against something independent of it.
#![expect(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod abstraction;
mod approximate;
mod exact;
mod krylov;
mod options;
mod scope;
mod smdp;
mod stopping;
#[cfg(feature = "serde")]
mod storage;
mod work;

use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Rng, Solver, StateId};
use mdp_domains::maze::{Dynamics, Maze};
use rand::RngExt;
use rand::seq::SliceRandom;

/// `(next, probability, reward)` for each outcome of each action.
type Actions = Vec<Vec<(usize, f64, f64)>>;

fn model(states: impl IntoIterator<Item = Actions>) -> FiniteMdp {
    let states = Vec::from_iter(states);
    let mut builder = MdpBuilder::new(states.len());
    for (state, actions) in (0..).map(StateId).zip(states) {
        for (action, outcomes) in (0..).map(ActionId).zip(actions) {
            let outcome = |(next, p, reward)| Outcome::new(StateId(next as u32), p, reward);
            builder.action(state, action, outcomes.into_iter().map(outcome)).unwrap();
        }
    }
    builder.build().unwrap()
}

fn actions_of(mdp: &FiniteMdp, state: StateId) -> Actions {
    let outcome = |o: Outcome| (o.next.index(), o.probability, o.reward);
    mdp.choices(state).map(|choice| choice.outcomes().map(outcome).collect()).collect()
}

/// A small model in which much coincides: probabilities are tenths, and rewards 0 or 1.
fn coarse_model(rng: &mut Rng) -> FiniteMdp {
    let count = rng.random_range(1..14);
    let action = |rng: &mut Rng| {
        let reward = f64::from(rng.random_bool(0.15));
        let chances = [&[1.0][..], &[0.3, 0.7], &[0.1, 0.2, 0.7]][rng.random_range(0..3)];
        chances.iter().map(|&p| (rng.random_range(0..count), p, reward)).collect()
    };
    let most = rng.random_range(1..4);
    model((0..count).map(|_| {
        let actions = if rng.random_bool(0.1) { 0 } else { rng.random_range(1..=most) };
        (0..actions).map(|_| action(rng)).collect()
    }))
}

/// Copies of each state with their actions shuffled and repeated, and the original of each copy.
/// `noise` moves every probability and reward by up to about that much.
fn blown_up(mdp: &FiniteMdp, noise: f64, rng: &mut Rng) -> (FiniteMdp, Vec<StateId>) {
    let mut originals: Vec<_> =
        mdp.states().flat_map(|s| vec![s; rng.random_range(1..5)]).collect();
    originals.shuffle(rng);
    let copies = |of| Vec::from_iter((0..originals.len()).filter(|&s| originals[s].index() == of));
    let states = originals.iter().map(|&original| {
        let mut actions = actions_of(mdp, original);
        actions.extend(actions.first().cloned().filter(|_| rng.random()));
        actions.shuffle(rng);
        for outcomes in &mut actions {
            let mut parts = Vec::new();
            for &(next, p, reward) in outcomes.iter() {
                let (copies, share) = (copies(next), rng.random::<f64>());
                for share in [share, 1.0 - share] {
                    let [more, richer] = [(); 2].map(|()| noise * rng.random::<f64>());
                    let next = copies[rng.random_range(0..copies.len())];
                    parts.push((next, p * share * (1.0 + more), reward + richer));
                }
            }
            let total: f64 = parts.iter().map(|part| part.1).sum();
            *outcomes = parts.into_iter().map(|(next, p, r)| (next, p / total, r)).collect();
        }
        actions
    });
    (model(Vec::from_iter(states)), originals)
}

/// The model with its states in a random order, and the new place of each.
fn shuffled(mdp: &FiniteMdp, rng: &mut Rng) -> (FiniteMdp, Vec<usize>) {
    let mut places = Vec::from_iter(0..mdp.state_count());
    places.shuffle(rng);
    let mut states = vec![Vec::new(); places.len()];
    for state in mdp.states() {
        let mut actions = actions_of(mdp, state);
        actions.iter_mut().flatten().for_each(|outcome| outcome.0 = places[outcome.0]);
        actions.iter_mut().for_each(|outcomes| outcomes.shuffle(rng));
        states[places[state.index()]] = actions;
    }
    (model(states), places)
}

fn open_grid(side: usize, goal: (usize, usize)) -> FiniteMdp {
    let maze: Maze = format!("{}\n", ".".repeat(side)).repeat(side).parse().unwrap();
    maze.with_goals([goal]).unwrap().mdp(Dynamics::Slip(0.2)).unwrap()
}

fn solver(discount: f64) -> Solver {
    Solver::new().discount(discount).tolerance(1e-11)
}

fn policy_values(mdp: &FiniteMdp, policy: &[Option<ActionId>], discount: f64) -> Vec<f64> {
    let only = |state: StateId| {
        let all = actions_of(mdp, state);
        Vec::from_iter(policy[state.index()].map(|action| all[action.index()].clone()))
    };
    solver(discount).solve(&model(mdp.states().map(only))).unwrap().values().to_vec()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}
