use mdp_core::Seed;
use skill_bootstrap::{Bootstrap, BootstrapError, Selection, Term};

use crate::world::{CLEAR, ON, problem};
use crate::{Rigged, replays_to, satisfies, shortest, trained};

fn tower() -> [Term; 3] {
    [Term::new(ON, [1, 2]), Term::new(CLEAR, [0]), Term::new(ON, [0, 1])]
}

#[test]
fn without_skills_plans_are_as_short_as_breadth_first_searchs() {
    let (agent, mut rng) = (Bootstrap::new().agent().unwrap(), Seed::new(0).rng());
    for round in 0..60 {
        let domain = Rigged { has_heuristic: round % 2 == 0, ..Rigged::default() };
        let (start, _) = problem(4, &mut rng);
        let plan = agent.plan(&domain, &start, &tower()).unwrap();
        assert_eq!(Some(plan.operators.len()), shortest(&start, &tower()));
        assert!(replays_to(&tower(), &start, &plan.actions));
    }
}

#[test]
fn every_plan_with_skills_reaches_its_goal_when_replayed() {
    let (agent, mut rng) = (trained(Bootstrap::new(), 0), Seed::new(1).rng());
    for _ in 0..100 {
        let (start, _) = problem(7, &mut rng);
        let plan = agent.plan(&Rigged::default(), &start, &tower()).unwrap();
        assert!(replays_to(&tower(), &start, &plan.actions));
        assert_eq!(plan.states.len(), plan.operators.len());
    }
}

#[test]
fn a_sabotaged_skill_costs_time_but_no_solvable_problem() {
    let (honest, lying) = (Rigged::default(), Rigged { lies: true, ..Rigged::default() });
    let (settings, mut rng) = (Bootstrap::new().budget(40_000), Seed::new(2).rng());
    let (novice, agent) = (settings.agent().unwrap(), trained(Bootstrap::new().budget(400_000), 0));
    let (mut failed, mut calls) = (0, [0, 0]);
    for _ in 0..100 {
        let (start, goal) = problem(5, &mut rng);
        assert!(novice.plan(&honest, &start, &goal).is_ok());
        let plans = [&honest, &lying].map(|domain| agent.plan(domain, &start, &goal).unwrap());
        assert!(replays_to(&goal, &start, &plans[1].actions));
        failed += u32::from(
            !agent.try_skill(&lying, &start, &goal, Selection::ActionValues).unwrap().reached,
        );
        calls = [0, 1].map(|side| calls[side] + plans[side].effort.model_calls);
    }
    assert!(failed > 10 && calls[1] > calls[0], "{failed} failures, and calls of {calls:?}");
}

#[test]
fn a_search_that_skills_lead_astray_begins_again_without_them() {
    let (novice, lying) =
        (Bootstrap::new().agent().unwrap(), Rigged { lies: true, ..Rigged::default() });
    let (mut agent, mut rng) = (trained(Bootstrap::new(), 0), Seed::new(3).rng());
    let mut fall_backs = 0;
    for _ in 0..20 {
        let (start, _) = problem(5, &mut rng);
        // The budget is just enough for primitives, and the search with skills gets a tenth of it.
        let needed = novice.plan(&lying, &start, &tower()).unwrap().effort;
        let budget = needed.model_calls + needed.heuristic_calls + 1;
        agent = agent.with_settings(Bootstrap::new().budget(budget)).unwrap();
        let plan = agent.plan(&lying, &start, &tower()).unwrap();
        assert!(replays_to(&tower(), &start, &plan.actions));
        if plan.effort.fall_backs == 1 {
            fall_backs += 1;
            assert_eq!(Some(plan.actions.len()), shortest(&start, &tower()));
            assert!(plan.effort.model_calls > needed.model_calls);
        }
    }
    assert!(fall_backs >= 5, "{fall_backs} searches began again");
}

#[test]
fn an_unsolvable_problem_and_a_spent_budget_are_told_apart() {
    let (domain, start) = (Rigged::default(), vec![None; 4]);
    let cycle = [Term::new(ON, [0, 1]), Term::new(ON, [1, 0])];
    for agent in [Bootstrap::new().agent().unwrap(), trained(Bootstrap::new(), 0)] {
        let error = agent.plan(&domain, &start, &cycle).unwrap_err();
        // Four blocks can stand in 73 ways.
        assert!(
            matches!(error, BootstrapError::Unsolvable { effort } if effort.expansions == 73),
            "{error}"
        );
    }
    let error =
        Bootstrap::new().budget(100).agent().unwrap().plan(&domain, &start, &cycle).unwrap_err();
    assert!(
        matches!(error, BootstrapError::BudgetSpent { effort, .. } if effort.model_calls < 130),
        "{error}"
    );
}

#[test]
fn execution_plans_again_after_each_surprise() {
    let (domain, start) =
        (Rigged { fumbles: 0.5, ..Rigged::default() }, vec![None, Some(0), Some(1), Some(2)]);
    let (novice, expert) = (Bootstrap::new().agent().unwrap(), trained(Bootstrap::new(), 0));
    let (goal, mut replans) = ([Term::new(ON, [0, 1])], [0, 0]);
    for seed in (0..200).map(Seed::new) {
        let runs =
            [&novice, &expert].map(|agent| agent.execute(&domain, &start, &goal, seed).unwrap());
        assert!(runs.iter().all(|run| satisfies(&run.end, &goal)));
        assert_eq!(runs[0].actions.len(), 4 + runs[0].replans as usize);
        replans = [0, 1].map(|side| replans[side] + runs[side].replans);
    }
    assert!((700..900).contains(&replans[0]) && replans[1] == 0, "{replans:?}");

    let stuck = Rigged { fumbles: 1.0, ..domain };
    let error =
        Bootstrap::new().replans(7).agent().unwrap().execute(&stuck, &start, &goal, Seed::new(0));
    assert!(matches!(error, Err(BootstrapError::TooManySurprises { replans: 7, .. })));
}

#[test]
fn bad_goals_and_settings_are_refused() {
    let (agent, domain, start) =
        (Bootstrap::new().agent().unwrap(), Rigged::default(), vec![None; 3]);
    for atom in [Term::new(2, []), Term::new(ON, [0, 3]), Term::new(CLEAR, [0, 1])] {
        assert_eq!(
            agent.plan(&domain, &start, &[Term::new(CLEAR, [0]), atom]),
            Err(BootstrapError::Goal(1))
        );
    }
    assert_eq!(agent.plan(&domain, &start, &[]).unwrap().operators, []);
    assert_eq!(
        agent.try_skill(&domain, &start, &tower(), Selection::LookAhead),
        Err(BootstrapError::NoSkill)
    );
    for settings in [
        Bootstrap::new().discount(1.0),
        Bootstrap::new().exploration(f64::NAN),
        Bootstrap::new().decisions(0),
    ] {
        assert!(matches!(settings.agent::<Rigged>(), Err(BootstrapError::Setting { .. })));
    }
}
