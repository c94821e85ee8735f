use std::collections::BTreeSet;

use mdp_core::hierarchy::{Hierarchy, Task, TaskId};
use mdp_core::observe::Silent;
use mdp_core::{FiniteMdp, Rng, Seed, StateId};
use rand::RngExt;
use smdp_homomorphism::{HomomorphismError, Planner, Scope};

use crate::{coarse_model, model};

/// Three levels, of which the lowest is shared.
fn random_hierarchy(mdp: &FiniteMdp, rng: &mut Rng) -> Hierarchy {
    let mut task = |calls: &[&str]| {
        let ends = Vec::from_iter(mdp.states().map(|_| rng.random_bool(0.35)));
        Task::calling(calls.iter().copied()).until(move |state: &StateId| ends[state.index()])
    };
    let builder = Hierarchy::builder().actions(["a", "b", "c"]).task("low", task(&["a", "b"]));
    let builder = builder.task("left", task(&["low", "a"])).task("right", task(&["low", "c", "a"]));
    builder.task("root", Task::calling(["left", "right", "a"])).build("root").unwrap()
}

/// The stack of running tasks, with a state.
type Moment = (Vec<TaskId>, StateId);

/// Every moment that can follow `start`, and whether its first task can end.
fn moments(mdp: &FiniteMdp, hierarchy: &Hierarchy, start: Moment) -> (BTreeSet<Moment>, bool) {
    let (mut seen, mut open, mut can_end) = (BTreeSet::new(), vec![start], false);
    while let Some((stack, state)) = open.pop() {
        if !seen.insert((stack.clone(), state)) {
            continue;
        }
        let task = stack[stack.len() - 1];
        for child in hierarchy.choices(mdp, task, &state).map(|at| hierarchy.children(task)[at]) {
            let Some(&action) = hierarchy.task(child).action() else {
                open.push(([&stack[..], &[child]].concat(), state));
                continue;
            };
            for &next in mdp.find_choice(state, action).unwrap().next {
                let mut stack = stack.clone();
                while stack
                    .pop_if(|it| mdp.is_terminal(next) || hierarchy.task(*it).is_done(&next))
                    .is_some()
                {}
                if stack.is_empty() { can_end = true } else { open.push((stack, next)) }
            }
        }
    }
    (seen, can_end)
}

#[test]
fn the_scope_is_that_of_a_search_over_stacks_of_calls() {
    let rng = &mut Seed::new(12).rng();
    let mut outcomes = [0; 2];
    for _ in 0..1500 {
        let mdp = coarse_model(rng).with_starts([(StateId(0), 1.0)]).unwrap();
        if mdp.is_terminal(StateId(0)) {
            continue;
        }
        let hierarchy = random_hierarchy(&mdp, rng);
        let (all, _) = moments(&mdp, &hierarchy, (vec![hierarchy.root()], StateId(0)));
        let runs =
            BTreeSet::from_iter(all.iter().map(|(stack, state)| (stack[stack.len() - 1], *state)));
        let can_end = |task, state| moments(&mdp, &hierarchy, (vec![task], state)).1;
        match Scope::explore(&mdp, &hierarchy, &Silent) {
            Ok(scope) => {
                for (task, state) in
                    hierarchy.tasks().flat_map(|t| mdp.states().map(move |s| (t, s)))
                {
                    assert_eq!(scope.contains(task, state), runs.contains(&(task, state)));
                }
                // The lowest task calls only actions, so it can end wherever those lead to an end.
                let low = hierarchy.find("low").unwrap();
                let mut in_low = runs.iter().filter(|run| run.0 == low).peekable();
                let has_ends = mdp.states().any(|state| hierarchy.task(low).is_done(&state));
                assert!(
                    !has_ends || in_low.peek().is_none() || in_low.any(|it| can_end(low, it.1))
                );
                Planner::new(0.9).plan_within(&mdp, &hierarchy, &scope).unwrap();
                outcomes[0] += 1;
            }
            Err(HomomorphismError::CannotEnd { task, state }) => {
                let task = hierarchy.find(&task).unwrap();
                assert!(runs.contains(&(task, state)) && !can_end(task, state));
                outcomes[1] += 1;
            }
            Err(other) => panic!("every state offers the first action, but {other}"),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 30), "{outcomes:?}");
}

/// A corridor of four cells whose last is terminal. Moves are free.
fn corridor() -> FiniteMdp {
    let moves =
        |cell: usize| vec![vec![(cell.saturating_sub(1), 1.0, 0.0)], vec![(cell + 1, 1.0, 0.0)]];
    model([moves(0), moves(1), moves(2), vec![]])
}

#[test]
fn a_task_may_be_stuck_where_no_run_comes() {
    let root = Task::calling::<&str>([]).and_where("right", |cell: &StateId| cell.0 > 0);
    let hierarchy =
        Hierarchy::builder().actions(["left", "right"]).task("root", root).build("root").unwrap();
    let from = |start| corridor().with_starts([(StateId(start), 1.0)]).unwrap();
    let stuck = HomomorphismError::Stuck { task: "root".into(), state: StateId(0) };
    assert_eq!(Scope::explore(&from(0), &hierarchy, &Silent), Err(stuck.clone()));
    assert_eq!(Planner::new(1.0).plan(&from(1), &hierarchy), Err(stuck));
    let scope = Scope::explore(&from(1), &hierarchy, &Silent).unwrap();
    let plan = Planner::new(1.0).plan_within(&from(1), &hierarchy, &scope).unwrap();
    assert_eq!(plan.root().state_count(), 2);
}

#[test]
fn where_steps_are_free_a_task_can_prefer_to_finish() {
    let task = Task::calling(["left", "right"]).until(|cell: &StateId| cell.0 == 2);
    let hierarchy =
        Hierarchy::builder().actions(["left", "right"]).task("go", task).build("go").unwrap();
    let mass = |prefers| {
        let plan = Planner::new(0.5).prefer_finishing(prefers).plan(&corridor(), &hierarchy);
        plan.unwrap().root().model().mass(StateId(0))
    };
    assert_eq!([mass(false), mass(true)], [Some(0.0), Some(0.25)]);
}
