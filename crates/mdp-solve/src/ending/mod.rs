//! Among actions that tie, the policy heads for an end, and quickly.
//!
//! Far from a goal, a discount makes walking into a wall as good as walking on. And where only the
//! outcome pays, a detour costs nothing. Such policies are optimal, but useless.

mod earnings;
mod quickest;
mod stiff;

use mdp_model::observe::Stopped;
pub(crate) use quickest::quickest_among;

use crate::answer::Answer;
use crate::extremes::Extremes;
use crate::meter::Meter;
use crate::method::FINER;
use crate::numbers::larger;
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::settings::Settings;
use crate::ties::Ties;

/// A value counts as significant if its error is at most this fraction of it.
const OWN_DIGITS: f64 = 1e-6;

/// Values that count steps show the quickest policy if their errors are at most this part of them.
const ROUGH: f64 = 0.01;

/// Improves the policy of `answer`, and widens its errors to cover what the new one may lose.
/// A state keeps its old choice if the quicker one loses more than the tolerance.
pub(crate) fn head_for_an_end(
    settings: &Settings,
    problem: &Problem,
    ties: &Ties,
    answer: &mut Answer,
    meter: &mut Meter,
) -> Result<(), Stopped> {
    meter.aside(|meter| {
        if let Some(policy) = proposal(settings, problem, ties, answer, meter)? {
            earnings::adopt_where_proven(settings, problem, policy, answer, meter)?;
        }
        Ok(())
    })
}

/// Like [`head_for_an_end`], but changes nothing and returns false if the quick proof fails. If it
/// `needs_digits`, it also does so where a choice would change in a state whose value is not
/// significant.
pub(crate) fn try_to_head_for_an_end(
    settings: &Settings,
    problem: &Problem,
    ties: &Ties,
    answer: &mut Answer,
    needs_digits: bool,
    meter: &mut Meter,
) -> Result<bool, Stopped> {
    meter.aside(|meter| {
        let Some(policy) = proposal(settings, problem, ties, answer, meter)? else {
            return Ok(true);
        };
        // More digits would not take an error below this.
        let finest = settings.tolerance.finer(FINER).aim(0.0, answer.size());
        // Far from a discounted prize, every action is within the tolerance, even a jump into a pit.
        let is_a_guess = |state: usize| {
            policy[state] != answer.policy[state]
                && answer.errors[state] > larger(OWN_DIGITS * answer.values[state].abs(), finest)
        };
        if needs_digits && (0..policy.len()).any(is_a_guess) {
            return Ok(false);
        }
        // Small gaps that each pass for a tie can also add up over a long run.
        earnings::try_to_adopt(settings, problem, policy, answer, meter)
    })
}

/// A quicker policy than that of `answer`, if there is one.
fn proposal(
    settings: &Settings,
    problem: &Problem,
    ties: &Ties,
    answer: &Answer,
    meter: &mut Meter,
) -> Result<Option<Vec<u32>>, Stopped> {
    let has_a_tie = |state: usize| {
        ties.of(state).len() > 1
            && answer.values[state].is_finite()
            && differ(problem, ties.of(state))
    };
    let counts_steps = pays_by_the_step(problem)
        && answer.values_and_errors().all(|(value, error)| error <= ROUGH * value.abs());
    if counts_steps || !(0..problem.state_count()).any(has_a_tie) {
        return Ok(None);
    }
    let policy = quickest::policy(problem, ties, answer, settings.tolerance, meter)?;
    Ok((policy != answer.policy).then_some(policy))
}

/// Whether the `choices` differ in more than which terminal states they reach. Many ties are two
/// names for one move, as at the edge of a grid, and nothing depends on which is taken.
fn differ(problem: &Problem, mut choices: impl Iterator<Item = usize>) -> bool {
    let mdp = problem.mdp;
    let going_on =
        |choice| mdp.steps_of(choice).filter(|&(next, _)| !mdp.choices_of(next).is_empty());
    let Some(first) = choices.next() else { return false };
    choices.any(|other| !going_on(other).eq(going_on(first)))
}

/// Whether the values count the steps to an end. An optimal policy is then a quickest one already.
fn pays_by_the_step(problem: &Problem) -> bool {
    /// Costs this close together differ only by the rounding of expected rewards.
    const SAME_COST: f64 = 1e-9;
    let Extremes { highest_reward, lowest_reward, .. } = problem.extremes;
    problem.discount == 1.0
        && highest_reward < 0.0
        && highest_reward - lowest_reward <= SAME_COST * highest_reward.abs()
}
