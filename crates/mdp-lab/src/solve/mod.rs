//! The `solve` command.

mod answer;
mod infinite;

use std::time::Instant;

use mdp_core::solve::{EndlessRuns, Objective};
use mdp_core::{FiniteMdp, Solution, SolveError, Solver};
use mdp_formats::Model;

use crate::console::{Spinner, print_json};
use crate::memory::Needs;
use crate::model::{self, Loaded, ModelOptions, unit_interval};
use crate::output::OutputOptions;
use crate::{Failure, note, print};
use answer::Answer;
pub(crate) use infinite::only_idles;

/// That of the solver's leanest methods. Which one a model needs is not known beforehand.
const MEMORY: Needs = Needs { per_state: 200.0, per_choice: 16.0, per_transition: 0.0 };

/// The arguments of `solve`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Solve {
    /// What a reward one step later is worth, from 0 to 1 [default: 1]
    #[arg(long, value_name = "G", allow_negative_numbers = true, value_parser = unit_interval)]
    discount: Option<f64>,
    /// Seek rewards, or avoid them as costs [default: max; a .tra file has none]
    #[arg(long, ignore_case = true)]
    objective: Option<Aim>,
    /// The largest error in any value [default: in each state 1e-6, or 1e-10 of its value if that is more]
    #[arg(long, value_name = "E", allow_negative_numbers = true, value_parser = positive)]
    tolerance: Option<f64>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Aim {
    Max,
    Min,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && number.is_finite())
        .ok_or("give a positive number, such as 1e-6")
}

fn can_end(mdp: &FiniteMdp) -> bool {
    mdp.states().any(|state| mdp.is_terminal(state))
}

impl Solve {
    /// Solves the model, and prints and writes the result.
    ///
    /// # Errors
    /// If the model is refused, the tolerance is not met, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let discount = self.discount.unwrap_or(1.0);
        let loaded = self.model.load_for_discount(Some(discount))?;
        let solver = self.solver(&loaded)?.discount(discount);
        let folder = self.output.folder(&loaded.files)?;

        let started = Instant::now();
        let solution = self.solve(solver, &loaded.model)?;
        let answer = Answer { loaded: &loaded, solution, seconds: started.elapsed().as_secs_f64() };

        if let Some(mut folder) = folder {
            answer.write(&mut folder)?;
            note(format_args!("Wrote {}", folder.commit()?.join(", ")));
        }
        if self.output.json {
            return print_json(&answer);
        }
        print(|out| {
            writeln!(out, "{}: {}, discount {discount}", self.model.name(), loaded.size())?;
            answer.summarise(out)
        })
    }

    fn solver(&self, Loaded { model, maze, .. }: &Loaded) -> Result<Solver, Failure> {
        if maze.is_some() && self.objective == Some(Aim::Min) {
            return Err(self.model.refuse("a maze pays −1 a move, so the shortest way is the maximum; leave out --objective min"));
        }
        if model.endless_runs() == EndlessRuns::Infinite {
            let mut wanted = Vec::new();
            if !self.model.has_goal() && !can_end(model.table()) {
                wanted.push(format!("--goal LABEL ({})", model::choices(model)));
            }
            if self.objective.is_none() {
                wanted.push("--objective min or --objective max".to_owned());
            }
            if !wanted.is_empty() {
                return Err(self
                    .model
                    .refuse(format!("a PRISM or Storm model needs {}", wanted.join(" and "))));
            }
        }
        self.model.check_objective(model, self.objective())?;
        let solver = Solver::new().objective(self.objective()).endless_runs(model.endless_runs());
        Ok(self.tolerance.map_or(solver, |tolerance| solver.tolerance(tolerance)))
    }

    fn objective(&self) -> Objective {
        if self.objective == Some(Aim::Min) { Objective::Min } else { Objective::Max }
    }

    fn solve(&self, solver: Solver, model: &Model) -> Result<Solution, Failure> {
        let mdp = model.mdp().map_err(Failure::other)?;
        MEMORY.require(&mdp, format_args!("{}: solving it", self.model.name()))?;
        let mut spinner = Spinner::new();
        let solved = solver.solve_with_progress(&mdp, |progress| {
            spinner.update(|| match progress.error_bound {
                f64::INFINITY => format!("Solving: sweep {}, no bound yet", progress.sweeps),
                bound => format!("Solving: sweep {}, error at most {bound:.1e}", progress.sweeps),
            });
        });
        let solution = solved.map_err(|error| explain(&error, model, &self.model))?;
        if self.discount.is_none()
            && !can_end(&mdp)
            && solution.values().iter().all(|value| value.is_infinite())
        {
            return Err(self.model.refuse(
                "no run can end, so no value is finite; give a --discount below 1, or a --goal",
            ));
        }
        if let Some(why) =
            infinite::explain(&mdp, &solution, self.objective(), model.endless_runs())
        {
            note(format_args!("note: {}: {why}", self.model.name()));
        }
        Ok(solution)
    }
}

/// The solver's error, with names for numbers and options for settings.
pub(crate) fn explain(error: &SolveError, model: &Model, options: &ModelOptions) -> Failure {
    let mut message = error.to_string();
    if let SolveError::NegativeReward { state, action, .. }
    | SolveError::MixedRewards { state, action, .. } = *error
    {
        let names = (&model.state_names()[state.index()], &model.action_names()[action.index()]);
        let place = format!("state {:?}, action {:?}", names.0, names.1);
        message = message.replacen(&format!("state {state}, action {action}"), &place, 1);
        message.push_str(" (see --discount and --goal)");
    } else if matches!(error, SolveError::NotConverged { .. }) {
        message.push_str(" (see --tolerance)");
    }
    if error.is_bad_input() {
        options.refuse(message)
    } else {
        Failure::other(format!("{}: {message}", options.name()))
    }
}
