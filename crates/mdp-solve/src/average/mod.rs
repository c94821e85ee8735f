//! The best long-run reward a step, which is called the gain, in any model.
//!
//! A run that goes on for ever stays in one maximal end component at last. So each component's own
//! best gain is found first. What remains is to choose where to stay, which is a total reward on the
//! model in which each component is one state that may stop for its gain (Ashok et al., 2017).

mod gains;
mod mixing;
mod round;
mod search;
mod stalled;

use gains::Gains;
use mdp_model::{ActionId, CompressedRows, FiniteMdp, StateId};

use crate::answer::Answer;
use crate::graph::{EndComponents, NONE};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::settings::Settings;
use crate::submodel::Submodel;
use crate::tolerance::Tolerance;
use crate::{EndlessRuns, Objective, Solution, SolveError, ending, total};

pub(crate) fn solve(
    settings: &Settings,
    mdp: &FiniteMdp,
    meter: &mut Meter,
) -> Result<Solution, SolveError> {
    if settings.discount != 1.0 {
        return Err(SolveError::Unsuited("an average has no discount"));
    }
    let problem = &Problem::new(mdp, 1.0, settings.sign(), EndlessRuns::TotalReward);
    let loops = &EndComponents::of_model(mdp.rows());
    let gains = &meter.aside(|meter| Gains::new(problem, loops, settings.tolerance, meter))?;
    let average = Average { problem, loops, gains, settings };

    let mut exits = average.exits(0.0, settings.tolerance, meter)?;
    let mut answer = average.answer(&exits);
    let worst = gains.largest_error();
    for (state, error) in answer.errors.iter_mut().enumerate() {
        if !mdp.choices_of(state).is_empty() {
            *error = (*error + worst) * ROUND_UP;
        }
    }
    // A huge gain has a large error, which must count only where a run may end up with that gain.
    if !settings.tolerance.allows(&answer) {
        let tolerance = settings.tolerance.finer(4.0);
        let upper = average.answer(&average.exits(1.0, tolerance, meter)?);
        exits = average.exits(-1.0, tolerance, meter)?;
        answer = average.answer(&exits);
        for (state, (high, error)) in upper.values_and_errors().enumerate() {
            let low = answer.values[state];
            let middle = low.midpoint(high);
            let reach = (high - middle + error).max(middle - low + answer.errors[state]);
            (answer.values[state], answer.errors[state]) = (middle, reach * ROUND_UP);
        }
        answer = settings.tolerance.accept(answer)?;
    }
    let optimal = average.choose(&exits, &mut answer, meter)?;
    Ok(Solution::new(problem, answer, &optimal.into()).of_gains())
}

struct Average<'a> {
    problem: &'a Problem<'a>,
    loops: &'a EndComponents,
    gains: &'a Gains,
    settings: &'a Settings,
}

/// Where to stay, and how to get there.
enum Exits {
    /// Every state has its component's gain, since no choice leaves one. The gains are moved by `side` times their errors.
    Closed { side: f64 },
    /// All runs end up with this gain, so any way there will do.
    Level(f64),
    /// The solution of the model of whole components, and the original of each of its choices.
    Chosen { solution: Box<Solution>, origins: Vec<u32> },
}

impl Average<'_> {
    fn prize(&self, leader: usize, side: f64) -> Option<f64> {
        self.gains.of(leader).map(|(gain, error)| gain + side * error)
    }

    /// Solves the model of whole components, whose gains are moved by `side` times their errors.
    fn exits(
        &self,
        side: f64,
        tolerance: Tolerance,
        meter: &mut Meter,
    ) -> Result<Exits, SolveError> {
        let Self { problem, loops, .. } = *self;
        if !loops.inside.contains(&false) {
            return Ok(Exits::Closed { side });
        }
        let stop = |leader| self.prize(leader, side);
        let mut prizes = (0..problem.state_count()).filter_map(stop);
        let can_end = problem.terminals().next().is_some();
        match prizes.next() {
            None => return Ok(Exits::Level(0.0)),
            Some(first) if !can_end && prizes.all(|prize| prize == first) => {
                return Ok(Exits::Level(first));
            }
            Some(_) => {}
        }
        let quotient = Submodel::stopping_quotient(problem.mdp, &loops.leader, stop);
        let settings = Settings {
            objective: Objective::Max,
            endless_runs: EndlessRuns::TotalReward,
            tolerance,
            ..*self.settings
        };
        let solution = total::solve(&settings, &quotient.mdp, meter)?;
        Ok(Exits::Chosen { solution: Box::new(solution), origins: quotient.origins })
    }

    /// The values and their errors, if the components' gains were exact. It has no policy yet.
    fn answer(&self, exits: &Exits) -> Answer {
        let of_leader = |&leader: &u32| match exits {
            Exits::Closed { side } => (self.prize(leader as usize, *side).unwrap_or(0.0), 0.0),
            Exits::Level(gain) => (*gain, 0.0),
            Exits::Chosen { solution, .. } => {
                (solution.values()[leader as usize], solution.error_bounds()[leader as usize])
            }
        };
        let (values, errors) = self.loops.leader.iter().map(of_leader).unzip();
        Answer::new(values, errors, vec![NONE; self.problem.state_count()])
    }

    /// Gives `answer` its policy, and returns the optimal choices.
    fn choose(
        &self,
        exits: &Exits,
        answer: &mut Answer,
        meter: &mut Meter,
    ) -> Result<CompressedRows<u32>, SolveError> {
        let Self { problem, loops, gains, .. } = *self;
        let (mdp, count) = (problem.mdp, problem.state_count());
        let is_level = matches!(exits, Exits::Level(_));
        let mut is_tied_exit =
            Vec::from_iter(loops.inside.iter().map(|inside| is_level && !inside));
        let mut exit_of = vec![NONE; count];
        if let Exits::Chosen { solution, origins } = exits {
            let origin = |action: ActionId| origins[action.index()];
            for (leader, exit) in (0..).map(StateId).zip(&mut exit_of) {
                *exit = solution.action(leader).map_or(NONE, origin);
                let tied = solution.optimal_actions(leader).iter().copied().map(origin);
                tied.filter(|&it| it != NONE).for_each(|it| is_tied_exit[it as usize] = true);
            }
        }

        let mut optimal = CompressedRows::with_capacity(count, count);
        // The choices among which states look for the quickest way to where the run stays.
        let mut free = CompressedRows::with_capacity(count, 0);
        for state in 0..count {
            let leader = loops.leader[state];
            let exit = exit_of[leader as usize];
            let is_inside = |choice: usize| {
                loops.inside[choice] && (exit != NONE || gains.keeps_the_gain(choice))
            };
            let choices = mdp.choices_of(state);
            optimal.push_row(
                choices.clone().filter(|&c| is_inside(c) || is_tied_exit[c]).map(|c| c as u32),
            );
            if is_level && gains.of(leader as usize).is_none() {
                free.push_row(choices.map(|choice| choice as u32));
                continue;
            }
            if exit == NONE || gains.of(leader as usize).is_none() {
                answer.policy[state] = if exit == NONE { gains.policy[state] } else { exit };
                free.end_row();
                continue;
            }
            // A tie with the chosen exit is not proof enough, but an exit that ends the run earns exactly 0.
            let stays_or_ends =
                |next: &StateId| loops.leader[next.index()] == leader || mdp.is_terminal(*next);
            let is_as_good = |choice: usize| {
                answer.values[state] <= 0.0 && mdp.next_of(choice).iter().all(stays_or_ends)
            };
            let is_free = |&c: &usize| {
                loops.inside[c] || c == exit as usize || is_tied_exit[c] && is_as_good(c)
            };
            free.push_row(choices.filter(is_free).map(|choice| choice as u32));
        }
        let policy = std::mem::take(&mut answer.policy);
        answer.policy = ending::quickest_among(problem, &free.into(), policy, meter)?;
        Ok(optimal)
    }
}
