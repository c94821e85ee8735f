//! Section 5: the paper's research questions, and how our design answers them.

use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Findings, Table};

use crate::settings::Settings;

const QUESTIONS: [[&str; 2]; 5] = [
    [
        "Which planner, and how do heuristics treat skills?",
        "A*, which ranks a skill by its learned effects, and simulates it only when it is the best candidate.",
    ],
    [
        "How is uncertainty in the model handled?",
        "The agent plans again on any surprise, and a skill hides from the planner those that it makes up for; making a skill for one unreliable action stays open.",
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

/// A table alone, with nothing to measure.
#[derive(Clone, Debug)]
pub(crate) struct Questions;

impl Experiment for Questions {
    type Settings = Settings;

    const NAME: &str = "questions";
    const PROSE: &str = include_str!("../prose/questions.md");
    const COST: f64 = 0.01;

    fn check(_: &Settings) -> Result<()> {
        Ok(())
    }

    fn run(_: &Settings, _: Context) -> Result<Self> {
        Ok(Self)
    }

    fn judge(&self, _: &Settings, _: &mut Findings) -> Result<()> {
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table = Table::new(["Question", "Our answer"]);
        for row in QUESTIONS {
            table.push(row.map(Into::into));
        }
        section.table("table", table)
    }
}
