//! Every method, on random models of the shape and size at which the solver picks it.
//!
//! No enumeration reaches such sizes, so each model is built around its answer. Values are whole
//! numbers and probabilities are sixteenths, so the rewards that make those values optimal are exact.

use mdp_model::{ActionId, FiniteMdp, Rng, Seed, StateId};
use mdp_solve::{Objective, Solution, Solver};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{Actions, actions_of, model};

/// For each action of each state, its next states with their probabilities in sixteenths.
type Shape = Vec<Vec<Vec<(usize, u32)>>>;

const DISCOUNTS: [f64; 3] = [0.5, 1.0 - 1.0 / 64.0, 1.0 - 1.0 / 1024.0];

fn spread(next: &[usize], rng: &mut Rng) -> Vec<(usize, u32)> {
    let mut outcomes: Vec<(usize, u32)> = next.iter().map(|&next| (next, 1)).collect();
    for _ in next.len()..16 {
        outcomes[rng.random_range(0..next.len())].1 += 1;
    }
    outcomes
}

/// State 0 is terminal, and every action can step to a lower state, so every run ends. Its other
/// outcomes come from `others`.
fn ending(
    count: usize,
    actions: usize,
    rng: &mut Rng,
    others: impl Fn(usize, &mut Rng) -> Vec<usize>,
) -> Shape {
    let mut shape = vec![Vec::new()];
    for state in 1..count {
        let action = |_| {
            let lower = state.saturating_sub(rng.random_range(1..4));
            let mut next = others(state, rng);
            next.extend([lower; 3]);
            spread(&next, rng)
        };
        let own = 1 + state % actions;
        shape.push((0..own).map(action).collect());
    }
    shape
}

/// Moves slip to any neighbour. The first cell is a goal, and so are `holes` others.
fn grid(side: usize, holes: usize, rng: &mut Rng) -> Shape {
    let cell = |state: usize| {
        let moves = crate::moves(side, state);
        moves.map(|aim| moves.iter().map(|&next| (next, 1)).chain([(aim, 12)]).collect()).to_vec()
    };
    let mut shape: Shape = (0..side * side).map(cell).collect();
    shape[0].clear();
    for _ in 0..holes {
        shape[rng.random_range(0..side * side)].clear();
    }
    shape
}

/// No state is terminal, and each action leads anywhere.
fn mixing(count: usize, actions: usize, outcomes: usize, rng: &mut Rng) -> Shape {
    let mut action = |_| {
        let next: Vec<usize> = (0..outcomes).map(|_| rng.random_range(0..count)).collect();
        spread(&next, rng)
    };
    (0..count).map(|_| (0..actions).map(&mut action).collect()).collect()
}

/// An action sets the stock, and chance then acts on that alone.
fn stocks(count: usize, actions: usize, rng: &mut Rng) -> Shape {
    let fall = |stock: usize| spread(&[0, 1, 2, 3].map(|by| stock.saturating_sub(by)), rng);
    let after: Vec<_> = (0..count).map(fall).collect();
    (0..count)
        .map(|state| (0..actions).map(|more| after[(state + more) % count].clone()).collect())
        .collect()
}

fn shuffled(shape: Shape, rng: &mut Rng) -> Shape {
    let mut names: Vec<usize> = (0..shape.len()).collect();
    names.shuffle(rng);
    let mut renamed = vec![Vec::new(); shape.len()];
    for (state, mut actions) in shape.into_iter().enumerate() {
        actions.iter_mut().flatten().for_each(|outcome| outcome.0 = names[outcome.0]);
        renamed[names[state]] = actions;
    }
    renamed
}

/// A model, its values, and by how much each action falls short of them.
struct Planted {
    mdp: FiniteMdp,
    values: Vec<f64>,
    gaps: Vec<Vec<f64>>,
}

/// The first action of each state is optimal, and so is about one in `ties` of the others.
fn plant(shape: &Shape, discount: f64, sign: f64, ties: u32, rng: &mut Rng) -> Planted {
    let value =
        |actions: &Vec<_>| if actions.is_empty() { 0.0 } else { rng.random_range(-50..50).into() };
    let values: Vec<f64> = shape.iter().map(value).collect();
    let mut gap = |action| {
        let is_optimal = action == 0 || rng.random_ratio(1, ties);
        if is_optimal { 0.0 } else { 0.5f64.powi(rng.random_range(0..10)) }
    };
    let gaps: Vec<Vec<f64>> =
        shape.iter().map(|actions| (0..actions.len()).map(&mut gap).collect()).collect();
    let mdp = model(shape.len(), |state| {
        let action = |(outcomes, gap): (&Vec<(usize, u32)>, &f64)| {
            let chances =
                || outcomes.iter().map(|&(next, sixteenths)| (next, f64::from(sixteenths) / 16.0));
            let future: f64 = chances().map(|(next, p)| p * values[next]).sum();
            let reward = values[state] - discount * future - sign * gap;
            chances().map(|(next, p)| (next, p, reward)).collect()
        };
        shape[state].iter().zip(&gaps[state]).map(action).collect()
    });
    Planted { mdp, values, gaps }
}

/// Only the method of last resort, which is far slower, finds every digit.
#[track_caller]
fn assert_in_doubles(solution: &Solution, case: &str) {
    assert!(solution.error_bound() > 1e-15, "{case} fell back on double-doubles");
}

#[track_caller]
fn check(name: &str, discounts: &[f64], shape: impl Fn(&mut Rng) -> Shape) {
    for (index, &discount) in discounts.iter().enumerate() {
        for (objective, sign, ties) in [(Objective::Max, 1.0, 3), (Objective::Min, -1.0, 1000)] {
            let case = format!("{name} at {discount}, {objective:?}");
            let mut rng = Seed::new(7).child(name, 2 * index + usize::from(sign < 0.0)).rng();
            let Planted { mdp, values, gaps } =
                plant(&shape(&mut rng), discount, sign, ties, &mut rng);
            let solution =
                Solver::new().discount(discount).objective(objective).solve(&mdp).expect(&case);
            assert_in_doubles(&solution, &case);
            for (state, gaps) in gaps.iter().enumerate() {
                let (id, bound) = (StateId(state as u32), solution.error_bounds()[state]);
                let error = (solution.values()[state] - values[state]).abs();
                assert!(
                    error <= bound && bound <= 1e-6,
                    "{case}, state {state}: {error} of {bound}"
                );
                let optimal =
                    (0..).zip(gaps).filter(|pair| *pair.1 == 0.0).map(|pair| ActionId(pair.0));
                assert_eq!(
                    solution.optimal_actions(id),
                    Vec::from_iter(optimal),
                    "{case}, state {state}"
                );
                assert!(
                    solution.action(id).is_none_or(|action| gaps[action.index()] == 0.0),
                    "{case}"
                );
            }
        }
    }
}

#[test]
fn single_states() {
    let nearby = |state: usize, rng: &mut Rng| vec![state - rng.random_range(0..=state.min(9))];
    check("acyclic", &[0.5, 1.0], |rng| ending(12_000, 3, rng, nearby));
    check("shuffled acyclic", &[1.0], |rng| shuffled(ending(12_000, 3, rng, nearby), rng));
}

#[test]
fn many_small_components() {
    let in_stage = |state: usize, rng: &mut Rng| vec![state / 20 * 20 + rng.random_range(0..20)];
    check("stages", &[DISCOUNTS[1], 1.0], |rng| ending(2000, 3, rng, in_stage));
}

#[test]
fn one_large_component_with_a_direction() {
    let count = 12_000;
    let back = |state: usize, rng: &mut Rng| vec![(state + rng.random_range(0..3)).min(count - 1)];
    let restart = |state: usize, _: &mut Rng| if state < 5 { vec![count - 1] } else { vec![] };
    let anywhere = |_, rng: &mut Rng| vec![rng.random_range(0..count)];
    check("restarts", &[DISCOUNTS[2], 1.0], |rng| ending(count, 2, rng, restart));
    check("many actions", &[1.0], |rng| ending(count, 8, rng, back));
    // Without a discount, this one is solved on a copy in another order.
    check("scattered", &[DISCOUNTS[1], 1.0], |rng| shuffled(ending(count, 3, rng, anywhere), rng));
}

#[test]
fn grids() {
    check("grid", &DISCOUNTS, |rng| grid(30, 0, rng));
    check("lake", &[DISCOUNTS[2], 1.0], |rng| grid(30, 90, rng));
    // The window outgrows the cache here.
    check("wide lake", &[DISCOUNTS[1]], |rng| grid(190, 2000, rng));
}

#[test]
fn models_that_never_end() {
    check("deterministic", &DISCOUNTS, |rng| mixing(300, 40, 1, rng));
    check("sparse", &DISCOUNTS, |rng| mixing(2000, 2, 2, rng));
    check("well mixed", &DISCOUNTS, |rng| mixing(1000, 8, 10, rng));
    check("large and well mixed", &DISCOUNTS[1..2], |rng| mixing(12_000, 3, 3, rng));
    check("stocks", &DISCOUNTS, |rng| stocks(400, 30, rng));
    check("torus", &DISCOUNTS[1..], |rng| {
        let around = |state: usize| [1, 39, 40, 1560].map(|step| (state + step) % 1600);
        (0..1600)
            .map(|state| vec![spread(&around(state), rng), spread(&around(state), rng)])
            .collect()
    });
}

/// The model of this `shape`, in which entering a state pays its `reward`.
fn paying(shape: &Shape, reward: impl Fn(usize) -> f64) -> FiniteMdp {
    let outcome =
        |&(next, sixteenths): &(usize, u32)| (next, f64::from(sixteenths) / 16.0, reward(next));
    model(shape.len(), |state| {
        shape[state].iter().map(|action| action.iter().map(outcome).collect()).collect()
    })
}

#[test]
fn a_sure_prize_is_proven_by_the_prize_itself() {
    let mdp =
        paying(&grid(60, 0, &mut Seed::new(0).rng()), |next| if next == 0 { 3.0 } else { 0.0 });
    let solution =
        crate::solves_to(Solver::new(), &mdp, |state| if state == 0 { 0.0 } else { 3.0 });
    assert_in_doubles(&solution, "a plateau");
}

#[test]
fn states_of_infinite_value_change_no_other() {
    let maze = paying(&grid(40, 0, &mut Seed::new(0).rng()), |_| -1.0);
    let trap = maze.state_count();
    let with_trap = model(trap + 2, |state| -> Actions {
        if state >= trap {
            return vec![vec![(2 * trap + 1 - state, 1.0, -1.0)]];
        }
        let mut actions = actions_of(&maze, state);
        if state % 7 == 3 {
            actions.push(vec![(0, 0.999, 0.0), (trap, 0.001, 0.0)]);
        }
        actions
    });
    let plain = Solver::new().policy_iteration(&maze, 100, |_| {}).unwrap();
    let solution = Solver::new().solve(&with_trap).unwrap();
    assert_in_doubles(&solution, "a trap");
    assert_eq!(solution.values()[trap..], [f64::NEG_INFINITY; 2]);
    assert_eq!(solution.action(StateId(trap as u32)), Some(ActionId(0)));
    for (state, value) in plain.values().iter().enumerate() {
        let doubt = plain.error_bounds()[state] + solution.error_bounds()[state];
        assert!((value - solution.values()[state]).abs() <= doubt && doubt <= 2e-6);
    }
}

#[test]
fn a_refusal_names_the_states_of_the_model_and_not_of_a_copy() {
    let mut rng = Seed::new(1).rng();
    let anywhere = |_, rng: &mut Rng| vec![rng.random_range(0..12_000)];
    let mdp = paying(&shuffled(ending(12_000, 3, &mut rng, anywhere), &mut rng), |_| -1.0);
    let (first, second) = (500, 9000);
    let with_loop = model(mdp.state_count(), |state| {
        let mut actions = actions_of(&mdp, state);
        if state == first || state == second {
            actions.push(vec![(
                first + second - state,
                1.0,
                if state == first { 2.0 } else { -1.0 },
            )]);
        }
        actions
    });
    let error = Solver::new().solve(&with_loop).unwrap_err();
    assert!(
        matches!(error, mdp_solve::SolveError::MixedRewards { state, .. } if state.index() == first),
        "{error}"
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let mut rng = Seed::new(2).rng();
    let mdp = plant(&mixing(70_000, 2, 2, &mut rng), 0.5, 1.0, 3, &mut rng).mdp;
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Solver::new().discount(0.5).solve(&mdp).unwrap())
    });
    assert!(one == three);
}
