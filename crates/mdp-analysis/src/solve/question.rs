//! What `solve` and `evaluate` ask of a model.

use std::fmt;

use mdp_core::observe::{Observer, Stopped};
use mdp_core::solve::{Criterion, EndlessRuns, Objective, Stage};
use mdp_core::{FiniteMdp, Solution, SolveError, Solver, StateId};

use crate::model::{Purpose, can_end, choices, ends};
use crate::summary::rounded;
use crate::{Failure, Loaded};

/// The settings of [`solve`](crate::solve) and [`evaluate`](crate::evaluate).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SolveSettings {
    /// From 0 to 1. Without one nothing is discounted, and a model whose runs cannot end is refused.
    pub discount: Option<f64>,
    /// By default rewards are sought. A PRISM or Storm model has no default.
    pub objective: Option<Objective>,
    /// The largest error in any value. By default, in each state, 1e-6 or 1e-10 of its value.
    pub tolerance: Option<f64>,
    /// Counts only the first so many steps.
    pub horizon: Option<u32>,
    /// Asks for the probability of reaching a goal, in place of any reward.
    pub reach: bool,
    /// Asks for the long-run reward a step.
    pub average: bool,
}

impl SolveSettings {
    /// Refuses settings that cannot go together.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        let is_discounted = self.discount.is_some_and(|discount| discount != 1.0);
        let conflict = if self.average && self.horizon.is_some() {
            "--average is over endless time, so it cannot go with --horizon"
        } else if self.average && self.reach {
            "--average counts rewards and --reach ignores them, so they cannot go together"
        } else if self.average && is_discounted {
            "--average weighs all steps alike, so it cannot go with --discount"
        } else if self.reach && is_discounted {
            "--reach gives a probability, so it cannot go with --discount"
        } else {
            return Ok(());
        };
        Err(Failure::input(format!("{conflict}; leave one out")))
    }

    fn criterion(&self) -> Criterion {
        match self.horizon {
            Some(steps) => Criterion::Horizon(steps),
            None if self.average => Criterion::Average,
            None => Criterion::Total,
        }
    }

    /// Whether the values are totals of whole runs, which alone can be infinite.
    pub(crate) fn is_total(&self) -> bool {
        self.criterion() == Criterion::Total && !self.reach
    }

    pub(crate) fn purpose(&self) -> Purpose {
        if self.reach {
            return Purpose::Probabilities;
        }
        Purpose::Values { is_plain_total: self.is_total() && self.discount.unwrap_or(1.0) == 1.0 }
    }
}

/// Settings that have been checked against a model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Question<'a> {
    pub(crate) settings: SolveSettings,
    pub(crate) objective: Objective,
    solver: Solver,
    /// Only for a probability.
    goals: Option<&'a [StateId]>,
}

const AN_OBJECTIVE: &str = "--objective min or --objective max";

impl<'a> Question<'a> {
    pub(crate) fn new(loaded: &'a Loaded, settings: &SolveSettings) -> Result<Self, Failure> {
        settings.check()?;
        require_a_goal(loaded, settings)?;
        let objective = match settings.objective {
            // A maze's minimum is refused only for the total of a whole run.
            Some(objective) if loaded.maze.is_some() && !settings.is_total() => objective,
            // Rewards play no part, so a forbidden action stays forbidden under either objective.
            Some(objective) if settings.reach => objective,
            None if settings.reach && !is_of_a_model_checker(loaded) => Objective::Max,
            asked => objective_for(loaded, asked)?,
        };
        let mut solver = Solver::new()
            .criterion(settings.criterion())
            .discount(settings.discount.unwrap_or(1.0))
            .objective(objective)
            .endless_runs(loaded.model.endless_runs());
        if let Some(tolerance) = settings.tolerance {
            solver = solver.tolerance(tolerance);
        }
        let goals = settings.reach.then_some(&loaded.goals[..]);
        Ok(Self { settings: *settings, objective, solver, goals })
    }

    pub(crate) fn solve(
        &self,
        mdp: &FiniteMdp,
        observer: &dyn Observer,
    ) -> Result<Solution, SolveError> {
        let solver = self.solver.observer(observer);
        match self.goals {
            Some(goals) => solver.reaching(goals).solve(mdp),
            None => solver.solve(mdp),
        }
    }

    /// Shows `visit` the policy for each number of steps left.
    pub(crate) fn schedule(
        &self,
        mdp: &FiniteMdp,
        visit: impl FnMut(Stage<'_>) -> Result<(), Stopped>,
    ) -> Result<Solution, SolveError> {
        match self.goals {
            Some(goals) => self.solver.reaching(goals).schedule(mdp, visit),
            None => self.solver.schedule(mdp, visit),
        }
    }

    /// As [`rounded`]. A probability shows as 0 or 1 only if it is.
    pub(crate) fn rounded(&self, value: f64, error: f64) -> String {
        let text = rounded(value, error);
        let only_rounds = (text == "0" || text == "1") && value != 0.0 && value != 1.0;
        if self.settings.reach && only_rounds { format!("almost {text}") } else { text }
    }

    /// The start value of a `solution` of `mdp`, rounded to its error.
    pub(crate) fn start_value(&self, mdp: &FiniteMdp, solution: &Solution) -> Option<String> {
        let errors = solution.error_bounds();
        let error =
            mdp.starts().iter().map(|&(start, weight)| weight * errors[start.index()]).sum();
        Some(self.rounded(solution.start_value()?, error))
    }

    /// What a value is, in a word or two.
    pub(crate) fn noun(&self) -> &'static str {
        if self.settings.reach {
            "probability"
        } else if self.settings.average {
            "average reward"
        } else {
            "value"
        }
    }
}

impl fmt::Display for Question<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SolveSettings { discount, horizon, reach, average, .. } = self.settings;
        if reach {
            f.write_str("probability of reaching a goal")?;
        } else if average {
            f.write_str("long-run reward a step")?;
        } else {
            write!(f, "discount {}", discount.unwrap_or(1.0))?;
        }
        if let Some(steps) = horizon {
            write!(f, ", horizon {steps}")?;
        }
        Ok(())
    }
}

fn is_of_a_model_checker(loaded: &Loaded) -> bool {
    loaded.model.endless_runs() == EndlessRuns::Infinite
}

fn require_a_goal(loaded: &Loaded, settings: &SolveSettings) -> Result<(), Failure> {
    if loaded.has_goal() || !loaded.goals.is_empty() {
        return Ok(());
    }
    let model = &loaded.model;
    let lacks_an_objective = settings.objective.is_none() && is_of_a_model_checker(loaded);
    let also = if lacks_an_objective { format!(" and {AN_OBJECTIVE}") } else { String::new() };
    if settings.reach {
        let wanted = match ends(model) {
            _ if loaded.maze.is_some() => "ROW,COLUMN, or a goal in the maze".to_owned(),
            Some(ends) if model.labels().is_empty() => format!("STATE (runs can end at {ends})"),
            _ => format!("STATE or LABEL ({})", choices(model)),
        };
        return Err(loaded.refuse(format!("--reach needs --goal {wanted}{also}")));
    }
    if settings.is_total() && is_of_a_model_checker(loaded) && !can_end(model.table()) {
        let goals = choices(model);
        return Err(loaded.refuse(format!(
            "a PRISM or Storm model needs --goal LABEL ({goals}){also}; --horizon N and --average need no goal"
        )));
    }
    Ok(())
}

/// The objective that was `asked` for, or the default, if it suits the model.
pub(crate) fn objective_for(
    loaded: &Loaded,
    asked: Option<Objective>,
) -> Result<Objective, Failure> {
    if asked.is_none() && is_of_a_model_checker(loaded) {
        return Err(loaded.refuse(format!("a PRISM or Storm model needs {AN_OBJECTIVE}")));
    }
    if asked == Some(Objective::Min) && loaded.maze.is_some() {
        return Err(loaded.refuse(
            "a maze pays −1 a move, so the shortest way is the maximum; leave out --objective min",
        ));
    }
    let objective = asked.unwrap_or_default();
    // Actions of infinite reward were left out on reading, which is right for only one objective.
    match (loaded.model.implied_objective(), objective) {
        (Some(Objective::Min), Objective::Max) => Err(loaded.refuse(
            "a reward of inf is infinitely good when rewards are sought; if the numbers are costs, give --objective min, and otherwise forbid an action with -inf",
        )),
        (Some(Objective::Max), Objective::Min) => Err(loaded.refuse(
            "a cost of -inf is infinitely good under --objective min; forbid an action with a cost of inf",
        )),
        _ => Ok(objective),
    }
}
