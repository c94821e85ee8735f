use std::collections::BTreeSet;

use mdp_core::Seed;
use skill_bootstrap::{Bootstrap, BootstrapError, Domain, Macros, Term};

use crate::world::{Blocks, ON, Towers, problem};
use crate::{Rigged, replays_to, satisfies};

fn unstack(block: usize) -> Term {
    Term::new(0, [block])
}

fn stack(block: usize, onto: usize) -> Term {
    Term::new(1, [block, onto])
}

/// Clear a block and move it, with one block in the way or with two.
fn library() -> Macros {
    let plans = [
        vec![unstack(3), stack(1, 2)],
        vec![unstack(0), stack(2, 1)],
        vec![unstack(4), unstack(0), stack(2, 1)],
        vec![unstack(1), unstack(2), stack(0, 3)],
        vec![stack(0, 1), stack(2, 0)],
    ];
    Macros::learn::<Rigged>(&plans, 10).unwrap()
}

#[test]
fn the_commonest_pairs_become_macros_whatever_their_objects() {
    let (short, long) = ([unstack(0), stack(1, 2)], [unstack(0), unstack(1), stack(2, 3)]);
    assert_eq!(Vec::from_iter(library().sequences()), [&short[..], &long]);
    assert_eq!(Vec::from_iter(library().first(1).sequences()), [short]);
    assert_eq!(
        Macros::learn::<Rigged>(&[vec![Term::new(2, [])]], 1),
        Err(BootstrapError::Action(2))
    );
}

#[test]
fn without_macros_the_search_is_that_of_an_agent_without_skills() {
    let (settings, mut rng) = (Bootstrap::new(), Seed::new(0).rng());
    for _ in 0..20 {
        let (start, goal) = problem(5, &mut rng);
        let theirs = settings.agent().unwrap().plan(&Blocks, &start, &goal).unwrap();
        let ours = Macros::default().plan(&settings, &Blocks, &start, &goal).unwrap();
        assert_eq!((ours.steps.concat(), ours.effort), (theirs.actions, theirs.effort));
    }
}

/// The fewest steps, by breadth-first search, if a step is any action or a move after up to two `Unstack`s.
fn fewest_steps(start: &Towers, goal: &[Term]) -> usize {
    let blocks = start.len();
    let after = |from: &BTreeSet<Towers>, actions: &[Term]| {
        let next = from.iter().flat_map(|at| actions.iter().filter_map(|&it| Blocks.apply(at, it)));
        BTreeSet::from_iter(next)
    };
    let unstacks = Vec::from_iter((0..blocks).map(unstack));
    let moves = Vec::from_iter((0..blocks * blocks).map(|at| stack(at / blocks, at % blocks)));
    let mut layer = BTreeSet::from([start.clone()]);
    let mut steps = 0;
    while !layer.iter().any(|towers| satisfies(towers, goal)) {
        let once = after(&layer, &unstacks);
        let before_a_move = &(&layer | &once) | &after(&once, &unstacks);
        layer = &once | &after(&before_a_move, &moves);
        steps += 1;
    }
    steps
}

#[test]
fn plans_have_as_few_steps_as_breadth_first_searchs_and_every_call_is_counted() {
    let (macros, mut rng) = (library(), Seed::new(1).rng());
    let goal = [Term::new(ON, [0, 1]), Term::new(ON, [2, 3])];
    for _ in 0..20 {
        let (domain, (start, _)) = (Rigged::default(), problem(5, &mut rng));
        let plan = macros.plan(&Bootstrap::new(), &domain, &start, &goal).unwrap();
        assert!(replays_to(&goal, &start, &plan.steps.concat()));
        assert_eq!(plan.steps.len(), fewest_steps(&start, &goal));
        assert_eq!(plan.effort.model_calls, domain.calls.get());
    }
}

#[test]
fn sequences_that_begin_alike_share_their_calls() {
    // With two blocks on the table, no `Unstack` can be taken, so every macro fails at its first action.
    let (start, goal) = (vec![None; 2], [Term::new(ON, [0, 1])]);
    let calls = |macros: Macros| {
        macros.plan(&Bootstrap::new(), &Blocks, &start, &goal).unwrap().effort.model_calls
    };
    assert_eq!(calls(library()), calls(Macros::default()));
}

#[test]
fn macros_with_too_many_objects_are_refused_at_once() {
    let (start, goal) = problem(100, &mut Seed::new(0).rng());
    let refusal = library().plan(&Bootstrap::new(), &Blocks, &start, &goal);
    assert!(matches!(refusal, Err(BootstrapError::Setting { value, .. }) if value >= 1e8));
}
