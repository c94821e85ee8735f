use mdp_core::hierarchy::{Aim, Call, Hierarchy, HierarchyError, MarkovOption, Task};
use mdp_core::{ActionId, FiniteMdp, Rng, Seed, StateId};

use crate::corridor;

/// Runs the root from cell 0, always with the last choice.
fn calls(
    hierarchy: &Hierarchy,
    mdp: &FiniteMdp,
    limit: u32,
    rng: &mut Rng,
) -> Result<Vec<Call<StateId>>, HierarchyError> {
    let mut run = hierarchy.execute(mdp, hierarchy.root(), StateId(0), limit).discount(0.9);
    let mut calls = Vec::new();
    while let Some(call) =
        run.next_call(rng, |_, _, choices, _| Ok::<_, HierarchyError>(choices[choices.len() - 1]))?
    {
        assert_eq!((run.moves().len(), run.moves()[0].state), (call.duration as usize, call.state));
        calls.push(call);
    }
    Ok(calls)
}

fn two_legs() -> Hierarchy {
    let builder = Hierarchy::builder()
        .task("root", Task::calling::<&str>([]).and_bound("go", |s: &StateId| (s.0 >= 2).into()))
        .parameterised("go", [2, 9], |leg| {
            Task::calling(["left", "right"]).until(move |s: &StateId| s.0 == [2, 9][leg])
        })
        .task("unused", Task::calling(["left"]))
        .actions(["left", "right"]);
    builder.build("root").expect("a valid hierarchy")
}

#[test]
fn children_come_before_parents_and_unused_tasks_are_left_out() {
    let hierarchy = two_legs();
    let names = hierarchy.tasks().map(|task| hierarchy.name(task));
    assert!(names.eq(["left", "right", "go(2)", "go(9)", "root"]));
    assert_eq!(hierarchy.find_all("go").unwrap().len(), 2);
}

#[test]
fn every_call_is_yielded_as_it_returns_and_the_episode_ends_them_all() {
    let hierarchy = two_legs();
    let calls = calls(&hierarchy, &corridor(4), 100, &mut Seed::new(0).rng()).unwrap();
    let summary = calls.iter().map(|call| {
        let flags = (call.task_ends, call.terminal);
        (call.state.0, hierarchy.name(call.child), call.reward, call.next.0, call.duration, flags)
    });
    assert_eq!(
        summary.collect::<Vec<_>>(),
        [
            (0, "right", -1.0, 1, 1, (false, false)),
            (1, "right", -1.0, 2, 1, (true, false)),
            (0, "go(2)", -1.9, 2, 2, (false, false)),
            (2, "right", -1.0, 3, 1, (true, true)),
            (2, "go(9)", -1.0, 3, 1, (true, true)),
        ]
    );
}

#[test]
fn a_time_limit_ends_no_task() {
    let calls = calls(&two_legs(), &corridor(10), 3, &mut Seed::new(0).rng()).unwrap();
    assert_eq!(calls.len(), 4);
    assert!(!calls[3].task_ends && !calls[3].terminal);
}

#[test]
fn an_option_that_ends_by_a_coin_has_the_mass_of_a_geometric_series() {
    let mdp = corridor(2);
    let wait = Aim::Policy(vec![Some(ActionId(0)), None]);
    let option = MarkovOption::new(vec![true; 2], wait, vec![0.5; 2]).unwrap();
    let hierarchy = Hierarchy::with_options(&mdp, [("wait".to_owned(), option)]).unwrap();
    let mut calls = calls(&hierarchy, &mdp, 100_000, &mut Seed::new(0).rng()).unwrap();
    calls.retain(|call| call.task == hierarchy.root());
    let mass: f64 = calls.iter().map(|call| 0.9_f64.powi(call.duration as i32)).sum();
    assert!((mass / calls.len() as f64 - 9.0 / 11.0).abs() < 0.002);
}

#[test]
fn a_subgoal_option_keeps_its_rewards() {
    let option = |aim| MarkovOption::new(vec![true; 2], aim, vec![0.0, 1.0]).unwrap();
    let options = [("a", Aim::Subgoal(vec![0.0, 5.0])), ("b", Aim::Rewards(vec![3.0, 0.0]))];
    let options = options.map(|(name, aim)| (name.to_owned(), option(aim)));
    let hierarchy = Hierarchy::with_options(&corridor(2), options.clone()).unwrap();
    let (from, to) = (StateId(0), StateId(1));
    let worth = |name| {
        let task = hierarchy.task(hierarchy.find(name).unwrap());
        (task.reward(&from, &ActionId(1), &to, -1.0), task.pseudo_reward(&to))
    };
    assert_eq!([worth("a"), worth("b")], [(-1.0, 5.0), (3.0, 0.0)]);
    assert!(Hierarchy::with_options(&corridor(3), options).is_err());
    assert!(MarkovOption::new(vec![true], Aim::Subgoal(vec![0.0]), vec![1.5]).is_err());
    assert!(MarkovOption::new(vec![true], Aim::Policy(Vec::new()), vec![1.0]).is_err());
}

#[test]
fn a_faulty_graph_is_refused_by_name() {
    let error = |tasks: &[(&str, &[&str])]| {
        let add = |builder: mdp_core::hierarchy::HierarchyBuilder,
                   &(name, calls): &(&str, &[&str])| {
            builder.task(name, Task::calling(calls.iter().copied()))
        };
        let builder = tasks.iter().fold(Hierarchy::builder().actions(["left"]), add);
        builder.build("root").unwrap_err().to_string()
    };
    let cycle = error(&[("root", &["a"]), ("a", &["left", "b"]), ("b", &["a"])]);
    assert!(cycle.ends_with("a calls b calls a"), "{cycle}");
    assert!(error(&[("root", &["root"])]).ends_with("root calls root"));
    assert!(error(&[("root", &["lfet"])]).contains("\"root\" calls \"lfet\""));
    assert!(error(&[("root", &["a"]), ("a", &[])]).contains("\"a\" has nothing to call"));
    assert!(error(&[("root", &["left", "left"])]).contains("twice"));
    assert!(error(&[("root", &["left"]), ("left", &["root"])]).contains("two tasks"));
    assert!(error(&[("top", &["left"])]).contains("no task \"root\""));
}

#[test]
fn a_run_that_cannot_go_on_is_an_error() {
    let error = |root: Task| {
        let builder = Hierarchy::builder().actions(["left", "right", "jump"]).task("root", root);
        calls(&builder.build("root").unwrap(), &corridor(5), 9, &mut Seed::new(0).rng())
            .unwrap_err()
    };
    let stuck = HierarchyError::Stuck("root".to_owned());
    assert_eq!(error(Task::calling(["jump"]).and_where("right", |s: &StateId| s.0 < 2)), stuck);
    let ending = error(Task::calling(["right"]).ending(|_| 2.0));
    assert!(matches!(ending, HierarchyError::Termination { .. }));
}
