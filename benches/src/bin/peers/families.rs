//! Families of models that are not mazes, against Storm and QuantEcon.
//!
//! The models are written in Python, so `solver_race.py` leads, and calls this program to solve each.

use std::fs;
use std::path::Path;
use std::time::Instant;

use mdp_core::solve::{Criterion, Objective};
use mdp_core::{ActionId, MdpBuilder, Outcome, Solver, StateId};

use crate::{Result, peer};

/// The flag by which the script calls back.
pub(crate) const SOLVE: &str = "--solve";

pub(crate) fn run() -> Result {
    race("solver_race", "families")
}

pub(crate) fn run_more() -> Result {
    race("solver_race", "more")
}

pub(crate) fn run_growth() -> Result {
    race("solver_race", "growth")
}

pub(crate) fn run_criteria() -> Result {
    race("criteria_race", "all")
}

fn race(script: &str, name: &str) -> Result {
    let mut script = peer::script(script)?;
    peer::run(script.arg(name).arg(std::env::current_exe()?).arg(SOLVE))
}

/// Writes the values of the model in `folder`, and prints the best time of up to three.
///
/// The `question` is empty for a total, or `horizon STEPS`, `reach GOAL max`, `reach GOAL min` or `average`.
pub(crate) fn solve(folder: &Path, question: &[String]) -> Result {
    let floats = |name: &str| peer::read_floats(&folder.join(name));
    let integers = |name: &str| peer::read_integers(&folder.join(name));
    let &[states, discount] = &floats("settings")?[..] else {
        return Err("the settings are not the states and the discount".into());
    };
    let (next, probabilities) = (integers("next")?, floats("probabilities")?);
    let (owners, first_outcome) = (integers("owners")?, integers("first_outcome")?);
    let mut builder = MdpBuilder::new(states as usize);
    for (choice, reward) in floats("rewards")?.into_iter().enumerate() {
        let owner = owners[choice];
        let action = choice - owners.partition_point(|&other| other < owner);
        let outcomes = first_outcome[choice] as usize..first_outcome[choice + 1] as usize;
        let outcomes =
            outcomes.map(|at| Outcome::new(StateId(next[at]), probabilities[at], reward));
        builder.action(StateId(owner), ActionId(action as u32), outcomes)?;
    }
    let mdp = builder.build()?;

    let mut solver = Solver::new().discount(discount);
    let mut goal = None;
    match Vec::from_iter(question.iter().map(String::as_str))[..] {
        [] => {}
        ["horizon", steps] => solver = solver.horizon(steps.parse()?),
        ["average"] => solver = solver.criterion(Criterion::Average),
        ["reach", state, aim] => {
            goal = Some([StateId(state.parse()?)]);
            solver = solver.objective(if aim == "min" { Objective::Min } else { Objective::Max });
        }
        _ => return Err("this is no question".into()),
    }
    let mut times: Vec<f64> = Vec::new();
    while times.len() < 3 && times.iter().sum::<f64>() < 0.5 {
        let start = Instant::now();
        let solution = match &goal {
            Some(goal) => solver.reaching(goal).solve(&mdp)?,
            None => solver.solve(&mdp)?,
        };
        times.push(start.elapsed().as_secs_f64());
        let bytes = solution.values().iter().flat_map(|value| value.to_le_bytes());
        fs::write(folder.join("answer"), Vec::from_iter(bytes))?;
    }
    println!("{}", times.into_iter().fold(f64::INFINITY, f64::min));
    Ok(())
}
