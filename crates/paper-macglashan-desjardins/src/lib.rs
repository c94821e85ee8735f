#![doc = include_str!("../README.md")]

mod chimp;
mod chimp_world;
mod curriculum;
mod pictures;
mod rivals;
mod skill_learning;
mod taxi;
mod taxi_world;

use mdp_experiments::paper::{Context, Reproduction, Result};
use mdp_report::{Findings, Table, Untested};

/// The paper, ready to be reproduced.
pub const PAPER: Reproduction = Reproduction {
    name: "macglashan-desjardins",
    title: "Hierarchical Skill Learning for High-Level Planning",
    citation: "James MacGlashan and Marie desJardins, ICML/UAI/COLT Workshop on Abstraction in Reinforcement \
        Learning, 2009",
    experiments,
};

const SUMMARY: [&str; 2] = [
    "The paper proposes Skill Bootstrapping and runs no experiment, and the first half of its text was not available. \
     The algorithm, the domains' details and every margin here are therefore our own design, and a verdict says whether \
     that design does what the paper expects. Each agent sees only a stream of problems: nothing tells it which skills \
     to make, or when.",
    "Search is counted in calls of the model, those inside skills and during execution too. Both sides of every \
     comparison use the same heuristic. Ranking skills takes many calls of that heuristic, so a second verdict counts \
     those too. A planner with skills gives up shortest plans, so a third compares it with a planner that does the \
     same without skills, by trusting the heuristic more.",
];

const DEVIATIONS: [&str; 7] = [
    "The planner is A* in which a primitive and a skill each cost 1, while the heuristic counts primitives. With skills \
     it is therefore greedy. A refused action counts as a call of the model. A skill that keeps failing in a search \
     falls back in its queue.",
    "Ten plans of one type make a skill, which learns by linear Q-learning (discount 0.95, step 0.5, exploration 0.2) \
     from ten backward replays of those plans and then from practice in the model. Practice is also told again \
     for the goals that it met by chance, and rehearsed. A skill fails after 30 decisions, or on its fifth return to a \
     state. One that keeps failing is trained again, and may then call younger skills, but never one that calls it.",
    "The domains supply features for each predicate, the properties of objects, and the heuristic. That is knowledge \
     that the agent did not learn. It includes, for the chimp, which box is the nearest that can be spared.",
    "The taxi has one seat. Its heuristic adds the Manhattan distances of the rides, the pickups and putdowns, and the \
     way to the nearest passenger; it ignores walls and fuel. Noise sends a fifth of the moves sideways.",
    "The paper's chimp moves legs, arms and hands. Ours turns, walks, climbs, lifts and places boxes, raises its arm and \
     grasps, in a room of 4 × 4 cells with three boxes. Its heuristic counts the boxes still to be moved, the steps to \
     the banana by way of a box, and the grasp. Both heuristics never overestimate.",
    "Each run trains one agent on its own curriculum and tests it, frozen, on problems of its own. Intervals are over \
     runs. We developed the design on these same kinds of problem, at other seeds, so it may suit them better than others.",
    "Where the heuristic's weight is tuned, both planners get the one that needs the fewest calls of the model and the \
     heuristic, on problems apart from those reported.",
];

const QUESTIONS: [[&str; 2]; 5] = [
    [
        "Which planner, and how do heuristics treat skills?",
        "A*, which ranks a skill as if it achieved just its own goal, and simulates it only when it is the best candidate.",
    ],
    [
        "How is uncertainty in the model handled?",
        "The agent plans again on any surprise, and skills absorb most surprises; making a skill for one unreliable action stays open.",
    ],
    [
        "How is the library organised, and how are subgoals found?",
        "Plans are filed by their goal's predicates; a subgoal is an atom about the goal's objects that the plan makes true, and its plan is the prefix less every action that it can do without.",
    ],
    [
        "How does a skill cope with a varying number of objects?",
        "It sees only its own arguments and their properties, so one Transport serves any number of passengers; a skill for a goal about all objects stays open.",
    ],
    [
        "How is training structured?",
        "An instructor orders problems from easy to hard, and the agent invents practice goals for the skills that arise; a curriculum found by exploration alone stays open.",
    ],
];

const UNTESTED: [(&str, &str); 1] = [(
    "Section 4",
    "One skill can stand for a collection of macro-actions. We built no macro-action planner to compare with.",
)];

fn experiments(context: Context) -> Result<Findings> {
    let mut findings = Findings {
        summary: SUMMARY.map(str::to_owned).into(),
        deviations: DEVIATIONS.map(str::to_owned).into(),
        untested: UNTESTED.map(Untested::from).into(),
        ..Findings::default()
    };
    let runs = context.scale.pick(30, 6);
    let drivers = taxi::experiments(context, runs, &mut findings)?;
    skill_learning::experiments(context, &drivers, &mut findings)?;
    chimp::experiments(context, runs, &mut findings)?;

    let mut answers = Table::new(["Question", "Our answer"]);
    QUESTIONS.into_iter().for_each(|row| answers.push(row.map(Into::into)));
    findings.tables.push(("The five research questions of section 5.".into(), answers));
    Ok(findings)
}
