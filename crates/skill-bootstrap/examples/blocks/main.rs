//! An agent solves small problems in blocks world, and its skills then solve a large one.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

mod world;

use mdp_core::Seed;
use skill_bootstrap::{Bootstrap, BootstrapError, Domain};
use world::{Blocks, problem};

fn main() -> Result<(), BootstrapError> {
    let names = |places: &[usize]| -> Vec<_> {
        places.iter().map(|&place| Blocks::PREDICATES[place].name).collect()
    };
    let seed = Seed::new(0);
    let mut rng = seed.rng();
    let mut agent = Bootstrap::new().agent()?;
    let novice = agent.clone();
    for number in 1..=60 {
        let (start, goal) = problem(6, &mut rng);
        let (_, lesson) = agent.solve(&Blocks, &start, &goal, seed.child("problem", number))?;
        for goal_type in lesson.new_skills {
            println!("Problem {number} gave a skill for {:?}.", names(&goal_type));
        }
    }
    for skill in agent.skills() {
        println!("{:?} calls {:?}.", names(skill.goal_type()), names(&skill.skills_called()));
    }

    let (start, goal) = problem(20, &mut rng);
    for (name, agent) in [("Without skills", novice), ("With skills", agent)] {
        match agent.plan(&Blocks, &start, &goal) {
            Ok(plan) => {
                println!("{name}, 20 blocks take {} calls of the model.", plan.effort.model_calls)
            }
            Err(error) => println!("{name}, on 20 blocks, {error}."),
        }
    }
    Ok(())
}
