//! The best probability of reaching a goal.
//!
//! The graph decides where it is 0 or 1. The other states form a model of their own, which pays 1
//! for a step to a sure state, and whose total reward is the probability.

mod acyclic;
mod certainty;

use std::borrow::Cow;

use certainty::Certainty;
use mdp_model::observe::{Observer, Silent, Stopped};
use mdp_model::{Columns, CompressedRows, FiniteMdp, MdpBuilder, ModelError, Policy, StateId};

use crate::answer::Answer;
use crate::graph::NONE;
use crate::induction::{FiniteHorizon, Visit};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::settings::Settings;
use crate::ties::Ties;
use crate::{Criterion, EndlessRuns, Solution, SolveError, Solver, Stage, ending, total};

/// A [`Solver`] for the probability of reaching a goal, made by [`Solver::reaching`].
///
/// Runs end in a goal, whose value is 1. Any other terminal state has 0, and rewards play no part.
/// Without a horizon, a value is 0 or 1 exactly where the probability is.
///
/// ```
/// use mdp_model::{ActionId, MdpBuilder, Outcome, StateId};
/// use mdp_solve::Solver;
///
/// let [playing, won, lost] = [0, 1, 2].map(StateId);
/// let toss = [(playing, 0.5), (won, 0.125), (lost, 0.375)];
/// let mut builder = MdpBuilder::new(3);
/// builder.action(playing, ActionId(0), toss.map(|(next, p)| Outcome::new(next, p, 0.0)))?;
/// let mdp = builder.build()?;
///
/// assert_eq!(Solver::new().reaching(&[won]).solve(&mdp)?.values(), [0.25, 1.0, 0.0]);
/// assert_eq!(Solver::new().horizon(2).reaching(&[won]).solve(&mdp)?.values()[0], 0.1875);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach<'a, O = Silent> {
    pub(crate) solver: Solver<O>,
    pub(crate) goals: &'a [StateId],
}

impl<O: Observer> Reach<'_, O> {
    /// The best probability from each state, and the actions that give it.
    ///
    /// # Errors
    /// On an unknown goal, a discount or the average criterion, and if no bound within the tolerance
    /// could be proven.
    pub fn solve(&self, mdp: &FiniteMdp) -> Result<Solution, SolveError> {
        solve(&self.solver.settings, mdp, self.goals, None, &self.solver.observer)
    }

    /// The probability that `policy` reaches a goal. See [`Solver::evaluate`].
    ///
    /// # Errors
    /// As [`Self::solve`].
    pub fn evaluate(&self, policy: &Policy) -> Result<Solution, SolveError> {
        self.solve(&policy.chain()?)
    }

    /// Like [`Self::solve`], and shows each stage of the horizon to `visit`. See [`Solver::schedule`].
    ///
    /// # Errors
    /// As [`Self::solve`], if there is no horizon, and if `visit` stops the work.
    pub fn schedule(
        &self,
        mdp: &FiniteMdp,
        mut visit: impl FnMut(Stage<'_>) -> Result<(), Stopped>,
    ) -> Result<Solution, SolveError> {
        self.solver.settings.require_a_horizon()?;
        solve(&self.solver.settings, mdp, self.goals, Some(&mut visit), &self.solver.observer)
    }
}

fn solve(
    settings: &Settings,
    original: &FiniteMdp,
    goals: &[StateId],
    visit: Option<Visit>,
    observer: &dyn Observer,
) -> Result<Solution, SolveError> {
    settings.check_settings()?;
    if settings.discount != 1.0 || settings.criterion == Criterion::Average {
        return Err(SolveError::Unsuited("a probability has no discount and no average"));
    }
    let mut is_goal = vec![false; original.state_count()];
    for &goal in goals {
        original.check_state(goal)?;
        is_goal[goal.index()] = true;
    }
    let mut mdp = Cow::Borrowed(original);
    if !goals.iter().all(|&goal| original.is_terminal(goal)) {
        mdp = Cow::Owned(original.with_goals(goals)?);
    }
    let meter = &mut Meter::new(mdp.state_count(), observer);
    let problem = &Problem::unpaid(&mdp, settings.sign());
    let solution = if let Criterion::Horizon(steps) = settings.criterion {
        let last_values = is_goal.iter().map(|&is| problem.sign * f64::from(is)).collect();
        let tolerance = settings.tolerance;
        FiniteHorizon { problem, steps, last_values, tolerance }.solve(visit, meter)?
    } else if problem.components().is_acyclic() {
        finish(settings, problem, acyclic::solve(problem, &is_goal, meter)?)?
    } else {
        finish(settings, problem, with_cycles(settings, problem, &is_goal, meter)?)?
    };
    Ok(solution.of_probabilities(original))
}

/// Keeps 0 and 1 for the states that the graph decided, which alone have no error.
fn finish(
    settings: &Settings,
    problem: &Problem,
    (mut answer, ties): (Answer, Ties),
) -> Result<Solution, SolveError> {
    for (value, error) in answer.values.iter_mut().zip(&mut answer.errors).filter(|it| *it.1 > 0.0)
    {
        let inside =
            problem.sign * (problem.sign * *value).clamp(f64::MIN_POSITIVE, 1.0_f64.next_down());
        *error += (inside - *value).abs();
        *value = inside;
    }
    Ok(Solution::new(problem, settings.tolerance.accept(answer)?, &ties))
}

fn with_cycles(
    settings: &Settings,
    problem: &Problem,
    is_goal: &[bool],
    meter: &mut Meter,
) -> Result<(Answer, Ties), SolveError> {
    let mdp = problem.mdp;
    let certainty = Certainty::new(problem, is_goal, settings.objective);
    let Certainty { is_zero, is_one } = &certainty;
    let is_open = |state: usize| !(is_zero[state] || is_one[state]);
    let open = Vec::from_iter(mdp.states().filter(|state| is_open(state.index())));
    let settings = Settings { endless_runs: EndlessRuns::TotalReward, ..*settings };
    let rest = total::solve(&settings, &model_of(mdp, &open, is_one)?, meter)?;

    let count = mdp.state_count();
    let mut answer = Answer::new(vec![0.0; count], vec![0.0; count], vec![NONE; count]);
    let mut optimal = CompressedRows::with_capacity(count, count);
    // The choices among which a state may look for the quickest end. An end has none.
    let mut free = CompressedRows::with_capacity(count, 0);
    let mut place = StateId(0);
    for (state, &is_sure) in is_one.iter().enumerate() {
        let choices = mdp.choices_of(state);
        if is_open(state) {
            let choice = |action| mdp.find_choice(StateId(state as u32), action);
            let choice = |action| choice(action).map_or(NONE, |choice| choice.index as u32);
            answer.values[state] = problem.sign * rest.values()[place.index()];
            answer.errors[state] = rest.error_bounds()[place.index()].max(f64::MIN_POSITIVE);
            answer.policy[state] = rest.action(place).map_or(NONE, choice);
            optimal.push_row(rest.optimal_actions(place).iter().copied().map(choice));
            free.end_row();
            place.0 += 1;
            continue;
        }
        answer.values[state] = problem.sign * f64::from(is_sure);
        let safe = choices.filter(|&choice| certainty.is_kept_by(mdp.rows(), state, choice));
        optimal.push_row(safe.map(|choice| choice as u32));
        let safe = optimal.row(state);
        answer.policy[state] = safe.first().copied().unwrap_or(NONE);
        if mdp.is_sink(state) {
            free.end_row();
        } else {
            free.push_row(safe.iter().copied());
        }
    }
    answer.policy = ending::quickest_among(problem, &free.into(), answer.policy, meter)?;
    Ok((answer, optimal.into()))
}

/// The model of the `open` states, in their order. All others become one terminal state.
fn model_of(mdp: &FiniteMdp, open: &[StateId], is_one: &[bool]) -> Result<FiniteMdp, ModelError> {
    let mut places = vec![StateId(open.len() as u32); mdp.state_count()];
    (0..).zip(open).for_each(|(place, state)| places[state.index()] = StateId(place));
    let choices = open.iter().map(|state| mdp.choices_of(state.index()).len()).sum();
    let outcomes = open.iter().map(|state| mdp.outcomes_of_state(state.index()).len()).sum();
    let mut columns = Columns::with_capacity(choices, outcomes);
    for &state in open {
        for choice in mdp.choices(state) {
            columns.states.push(places[state.index()]);
            columns.actions.push(choice.action);
            columns.next.extend(choice.next.iter().map(|next| places[next.index()]));
            columns.probabilities.extend_from_slice(choice.probabilities);
            columns.rewards.extend(choice.next.iter().map(|next| f64::from(is_one[next.index()])));
            columns.first_outcome.push(columns.next.len() as u32);
        }
    }
    MdpBuilder::from_columns(open.len() + 1, columns)?.build()
}
