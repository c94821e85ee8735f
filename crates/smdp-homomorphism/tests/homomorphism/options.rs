use mdp_core::hierarchy::{Aim, Hierarchy, HierarchyError, MarkovOption, Task};
use mdp_core::{ActionId, FiniteMdp, Seed, StateId};
use mdp_domains::taxi::Taxi;
use rand::RngExt;
use smdp_homomorphism::{HomomorphismError, Planner};

use crate::{coarse_model, model, open_grid, solver};

fn waiting(chance: f64) -> (FiniteMdp, MarkovOption) {
    let option = MarkovOption::new(vec![true], Aim::Policy(vec![Some(ActionId(0))]), vec![chance]);
    (model([vec![vec![(0, 1.0, -1.0)]]]), option.unwrap())
}

#[test]
fn the_discount_is_averaged_over_durations() {
    for (chance, discount, mass, reward) in [
        (0.5, 0.9, 9.0 / 11.0, -20.0 / 11.0),
        (0.5, 0.0, 0.0, -1.0),
        (0.0, 0.9, 0.0, -10.0),
        (1e-30, 1.0, 1.0, -1e30),
    ] {
        let (mdp, option) = waiting(chance);
        let task = Planner::new(discount).plan_option(&mdp, &option).unwrap();
        assert!((task.model().mass(StateId(0)).unwrap() - mass).abs() < 1e-15);
        assert!((task.model().reward(StateId(0)).unwrap() / reward - 1.0).abs() < 1e-15);
    }
}

/// Three levels on a 4 × 4 grid, each with a β between 0 and 1, and two with rewards of their own.
pub(crate) fn nested() -> (FiniteMdp, Hierarchy) {
    let drift = Task::calling(["south", "east"]).following(|s: &StateId| Some(s.index() % 2));
    let hierarchy = Hierarchy::builder()
        .actions(["north", "south", "east", "west"])
        .task("drift", drift.ending(|s| if s.0 < 8 { 0.3 } else { 0.7 }))
        .task(
            "roam",
            Task::calling(["drift"])
                .and_where("north", |s: &StateId| s.0 > 10)
                .rewarding(|s, _, next| f64::from(s.0 % 3) - 0.1 * f64::from(next.0))
                .pseudo_rewarding(|s| f64::from(s.0 % 2))
                .ending(|s| 0.2 + 0.2 * f64::from(s.0 % 4)),
        )
        .task(
            "root",
            Task::calling(["roam"])
                .and_where("west", |s: &StateId| s.0 % 4 == 3)
                .rewarding(|_, action: &ActionId, _| -f64::from(action.0))
                .ending(|_| 0.4),
        );
    (open_grid(4, (3, 3)), hierarchy.build("root").unwrap())
}

#[test]
fn models_match_roll_outs_at_every_level() {
    const RUNS: usize = 20_000;
    let ((mdp, hierarchy), rng) = (nested(), &mut Seed::new(6).rng());
    let tasks = ["drift", "roam", "root"].map(|name| hierarchy.find(name).unwrap());
    for (discount, start) in [(0.9, StateId(0)), (1.0, StateId(6))] {
        let plan = Planner::new(discount).plan(&mdp, &hierarchy).unwrap();
        for (level, &task) in tasks.iter().enumerate() {
            // Sums and sums of squares: 16 exits, the model's reward, then each ancestor's.
            let mut moments = vec![[0.0; 2]; 20 - level];
            for _ in 0..RUNS {
                let (mut run, mut moves) = (hierarchy.execute(&mdp, task, start, u32::MAX), vec![]);
                let choose = |task, &state: &StateId, _: &[usize], _: &mut _| {
                    Ok::<_, HierarchyError>(plan.task(task).unwrap().child(state).unwrap())
                };
                while let Some(call) = run.next_call(rng, choose).unwrap() {
                    if let Some(&action) = hierarchy.task(call.child).action() {
                        moves.push((call.state, action, call.next, call.reward));
                    }
                }
                let (mut sample, mut weight) = (vec![0.0; moments.len()], 1.0);
                for (state, action, next, reward) in moves {
                    sample[16] += weight * reward;
                    for (total, &judge) in sample[17..].iter_mut().zip(&tasks[level..]) {
                        *total +=
                            weight * hierarchy.task(judge).reward(&state, &action, &next, reward);
                    }
                    weight *= discount;
                }
                sample[run.state().index()] = weight;
                for ([sum, squares], x) in moments.iter_mut().zip(sample) {
                    (*sum, *squares) = (*sum + x / RUNS as f64, *squares + x * x / RUNS as f64);
                }
            }
            let model = plan.task(task).unwrap().model();
            let mut exact = vec![0.0; 16];
            model.exits(start).for_each(|(exit, mass)| exact[exit.index()] = mass);
            exact.push(model.reward(start).unwrap());
            exact.extend(tasks[level..].iter().map(|&up| model.reward_for(up, start).unwrap()));
            for (exact, [mean, square]) in exact.into_iter().zip(moments) {
                let error = ((square - mean * mean).abs() / RUNS as f64).sqrt();
                assert!((exact - mean).abs() <= 4.5 * error + 2e-4, "{level}: {exact} {mean}");
            }
            assert!(tasks[..level].iter().all(|&below| model.reward_for(below, start).is_none()));
        }
    }
}

#[test]
fn each_policy_is_optimal_in_its_ground_option_mdp() {
    let taxi = Taxi::fickle();
    for (mdp, hierarchy) in [nested(), (taxi.mdp().unwrap(), taxi.hierarchy())] {
        for discount in [0.9, 1.0] {
            let plan = Planner::new(discount).plan(&mdp, &hierarchy).unwrap();
            for task in hierarchy.tasks().filter_map(|task| plan.task(task)) {
                let flat = solver(discount).solve(task.option_mdp()).unwrap();
                for (state, best) in mdp.states().zip(flat.values()) {
                    assert!((task.value(state).unwrap_or(0.0) - best).abs() < 1e-8);
                }
                assert_eq!(task.quotient().mapping().check(task.option_mdp()), Ok(()));
            }
        }
    }
}

#[test]
fn options_beside_all_the_actions_leave_the_values_as_they_are() {
    let rng = &mut Seed::new(7).rng();
    for _ in 0..300 {
        let mdp = coarse_model(rng);
        let mut table = || Vec::from_iter(mdp.states().map(|_| rng.random::<f64>()));
        let aims = [Aim::Subgoal(table()), Aim::Rewards(table())];
        let options = aims.into_iter().enumerate().map(|(index, aim)| {
            let starts = table().iter().map(|&draw| draw < 0.7).collect();
            (index.to_string(), MarkovOption::new(starts, aim, table()).unwrap())
        });
        let Ok(hierarchy) = Hierarchy::with_options(&mdp, options) else { continue };
        let plan = Planner::new(0.9).plan(&mdp, &hierarchy).unwrap();
        for (state, best) in mdp.states().zip(solver(0.9).solve(&mdp).unwrap().values()) {
            assert!((plan.root().value(state).unwrap_or(0.0) - best).abs() < 1e-8);
        }
    }
}

#[test]
fn an_option_that_may_never_end_has_no_model_at_discount_1() {
    // State 0 can end the run, or risk the trap in state 1.
    let mdp = model([
        vec![vec![(2, 1.0, -1.0)], vec![(1, 0.5, 0.0), (2, 0.5, 0.0)]],
        vec![vec![(1, 1.0, -1.0)]],
        vec![],
    ]);
    let plan = |aim| {
        let option = MarkovOption::new(vec![true, false, false], aim, vec![0.0; 3]).unwrap();
        Planner::new(1.0).plan_option(&mdp, &option)
    };
    let (task, state) = ("option".to_owned(), StateId(1));
    let risky = |in_trap| Aim::Policy(vec![Some(ActionId(1)), in_trap, None]);
    assert_eq!(
        plan(risky(Some(ActionId(0)))),
        Err(HomomorphismError::NeverEnds { task: task.clone(), state })
    );
    assert_eq!(plan(risky(None)), Err(HomomorphismError::Stuck { task, state }));
    let careful = plan(Aim::Subgoal(vec![0.0, 0.0, 5.0])).unwrap();
    assert_eq!([0, 1].map(|state| careful.value(StateId(state))), [Some(4.0), None]);

    let (mdp, option) = waiting(0.5);
    assert_eq!(Planner::new(1.5).plan_option(&mdp, &option), Err(HomomorphismError::Discount(1.5)));
    assert!(Planner::new(0.9).plan_option(&open_grid(2, (0, 0)), &option).is_err());
}
