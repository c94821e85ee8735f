use mdp_core::Seed;
use skill_bootstrap::{Bootstrap, Operator, Selection, Term};

use crate::world::{CLEAR, ON, problem};
use crate::{Rigged, replays_to, trained};

#[test]
fn skills_arise_from_subgoals_call_each_other_and_carry_over_to_more_blocks() {
    for seed in 0..10 {
        let (agent, mut rng) = (trained(Bootstrap::new(), seed), Seed::new(seed).rng());
        let mut goal_types: Vec<_> = agent.skills().iter().map(|skill| skill.goal_type()).collect();
        goal_types.sort_unstable();
        assert_eq!(goal_types, [[CLEAR], [ON]], "no problem asked for Clear");
        for _ in 0..20 {
            let (start, goal) = problem(25, &mut rng);
            let trial = agent
                .try_skill(&Rigged::default(), &start, &goal, Selection::ActionValues)
                .unwrap();
            assert!(trial.reached && replays_to(&goal, &start, &trial.actions));
        }
    }
    let calls = |seed| {
        trained(Bootstrap::new(), seed)
            .skills()
            .iter()
            .any(|skill| skill.skills_called() == [CLEAR])
    };
    assert!((0..10).any(calls));
}

#[test]
fn the_tenth_plan_of_a_type_makes_its_skill() {
    let (mut agent, domain) = (Bootstrap::new().agent().unwrap(), Rigged::default());
    let (start, goal) = (vec![None, Some(0), Some(1), Some(2)], [Term::new(CLEAR, [0])]);
    for number in 1..=11 {
        let (execution, lesson) = agent.solve(&domain, &start, &goal, Seed::new(number)).unwrap();
        assert_eq!(lesson.new_skills.contains(&vec![CLEAR]), number == 10);
        assert_eq!(execution.plan.operators == [Operator::Skill(goal.into())], number == 11);
    }
}

#[test]
fn replaying_the_plans_alone_teaches_them_and_practice_alone_does_too() {
    let (start, goal) = (vec![None, Some(0), Some(1), Some(2)], [Term::new(ON, [0, 1])]);
    let reaches = |replays, practice| {
        let agent = trained(Bootstrap::new().replays(replays).practice(practice), 1);
        agent
            .try_skill(&Rigged::default(), &start, &goal, Selection::ActionValues)
            .is_ok_and(|trial| trial.reached)
    };
    assert_eq!([reaches(10, 0), reaches(0, 500), reaches(0, 0)], [true, true, false]);
}

#[test]
fn a_conjunction_becomes_a_skill_whatever_the_order_of_its_atoms() {
    let (mut agent, domain) = (trained(Bootstrap::new(), 0), Rigged::default());
    let mut goal = [Term::new(ON, [0, 1]), Term::new(CLEAR, [2])];
    for number in 0..40 {
        goal.reverse();
        let (start, _) = problem(6, &mut Seed::new(number).rng());
        agent.solve(&domain, &start, &goal, Seed::new(number)).unwrap();
    }
    let goal_types: Vec<_> = agent.skills().iter().map(|skill| skill.goal_type()).collect();
    assert_eq!(goal_types[2..], [[CLEAR, ON]]);
}

#[test]
fn effort_counts_every_call_of_the_model() {
    let (mut agent, domain) =
        (Bootstrap::new().agent().unwrap(), Rigged { fumbles: 0.1, ..Rigged::default() });
    let mut counted = 0;
    for seed in (0..40).map(Seed::new) {
        let (start, goal) = problem(6, &mut seed.rng());
        let (execution, lesson) = agent.solve(&domain, &start, &goal, seed).unwrap();
        counted += execution.effort.model_calls + lesson.effort.model_calls;
    }
    assert!(!agent.skills().is_empty());
    assert_eq!(counted, domain.calls.get());
}

#[test]
fn the_seed_alone_decides_what_is_learned() {
    assert_eq!(trained(Bootstrap::new(), 4), trained(Bootstrap::new(), 4));
    assert_ne!(trained(Bootstrap::new(), 4), trained(Bootstrap::new(), 5));
}
