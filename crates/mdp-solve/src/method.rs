//! The choice of method for a total reward: plain doubles first, and then graph analysis and
//! double-doubles where those fall short.

use mdp_model::observe::Stopped;

use crate::answer::Answer;
use crate::fast::{self, Aim, Proposal, Verdict};
use crate::meter::Meter;
use crate::numbers::largest;
use crate::problem::{Problem, SMALL_MODEL};
use crate::reduction::Reduction;
use crate::settings::Settings;
use crate::{SolveError, precise, statewise};

/// Each pass asks for smaller residuals than the last. If this many fail, the precise method is quicker.
const MAX_PASSES: usize = 3;
/// How much further a second solve goes. That takes the default tolerance to the rounding of doubles.
pub(crate) const FINER: f64 = 1e6;
/// A second solve may fall this many times short. The slower proof would cost far more than that digit is worth.
const NEAR_MISS: f64 = 8.0;

/// Which methods a solve may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// The fastest that proves the tolerance.
    Fastest,
    /// The same, but it goes on towards more digits.
    Finer,
    /// Only the one that finds every digit of a double.
    Precise,
}

/// What the methods in doubles achieved.
enum Attempt {
    /// An answer that meets the tolerance.
    Proven(Answer),
    /// One that does not, and may have no bound at all.
    Short(Answer),
    /// None, since the model needs graph analysis first.
    Irregular,
}

impl Settings {
    /// Proven values, and some policy that earns them. The methods start from an `earlier` answer, if
    /// there is one.
    pub(crate) fn answer(
        &self,
        problem: &Problem,
        method: Method,
        earlier: Option<&Answer>,
        meter: &mut Meter,
    ) -> Result<Answer, SolveError> {
        let earlier = earlier.filter(|answer| largest(&answer.values).is_finite());
        let zeros = |problem: &Problem| Proposal::cold(vec![0.0; problem.state_count()]);
        let mut attempt = None;
        if method != Method::Precise && problem.state_count() > SMALL_MODEL {
            let start = earlier.map_or_else(|| zeros(problem), Proposal::from);
            match self.in_doubles(problem, method, start, meter)? {
                Attempt::Proven(answer) => return Ok(answer),
                other => attempt = Some(other),
            }
        }
        let guess = |attempt: &Option<Attempt>| match attempt {
            Some(Attempt::Short(answer)) => Some(answer.values.clone()),
            _ => earlier.map(|answer| answer.values.clone()),
        };
        let Some(reduction) = Reduction::new(problem)? else {
            return self.precisely(problem, guess(&attempt), attempt, meter);
        };

        // States of infinite value are solved around, which needs no copy of the model.
        if attempt.is_some()
            && let Some(infinities) = reduction.infinities()
            && largest(infinities) > 0.0
        {
            match self.in_doubles(problem, method, Proposal::cold(infinities.to_vec()), meter)? {
                Attempt::Proven(mut answer) => {
                    reduction.complete(&mut answer.policy);
                    return Ok(answer);
                }
                other => attempt = Some(other),
            }
        }
        let reduced = problem.on(reduction.mdp());
        let may_be_quick = matches!(attempt, Some(Attempt::Irregular))
            || attempt.is_some() && reduction.has_free_loops();
        let solved = if may_be_quick {
            match self.in_doubles(&reduced, method, zeros(&reduced), meter)? {
                Attempt::Proven(answer) => Ok(answer),
                Attempt::Short(answer) => self.precisely(
                    &reduced,
                    Some(answer.values.clone()),
                    Some(Attempt::Short(answer)),
                    meter,
                ),
                Attempt::Irregular => self.precisely(&reduced, None, None, meter),
            }
        } else {
            let guess = guess(&attempt).map(|values| reduction.reduce_values(values));
            self.precisely(&reduced, guess, None, meter)
        };
        match solved {
            Ok(answer) => Ok(reduction.lift(&answer)),
            Err(stopped @ SolveError::Stopped(_)) => Err(stopped),
            Err(failure) => Err(reduction.explain(failure)),
        }
    }

    /// Proposes values and proves them, and asks for smaller residuals while the proof falls short.
    fn in_doubles(
        &self,
        problem: &Problem,
        method: Method,
        mut proposal: Proposal,
        meter: &mut Meter,
    ) -> Result<Attempt, Stopped> {
        let target =
            if method == Method::Finer { self.tolerance.finer(FINER) } else { self.tolerance };
        let enough =
            if method == Method::Finer { self.tolerance.finer(FINER / NEAR_MISS) } else { target };
        let has_infinities = largest(&proposal.values).is_infinite();
        let mut aim = Aim::new(problem.horizon(), target);
        let mut last_excess = None;
        let mut passes = 0;
        loop {
            if proposal.is_warm {
                aim = aim.near(&proposal.values);
            }
            let verdict = fast::solve(problem, problem, aim, &mut proposal, meter)?;
            passes += 1;
            if verdict == Verdict::Irregular {
                return Ok(Attempt::Irregular);
            }
            let values = std::mem::take(&mut proposal.values);
            let mut answer = match problem.horizon() {
                Some(horizon) => horizon.prove(problem, values, None, has_infinities),
                None => Answer::unproven(values),
            };
            let mut is_met = answer.bound().is_finite() && enough.is_met_by(problem, &answer);
            if !is_met {
                statewise::prove_optimal(problem, &mut answer, self.tolerance, aim, meter)?;
                is_met = self.tolerance.is_met_by(problem, &answer);
            }
            meter.proved(answer.bound())?;
            if is_met {
                return Ok(Attempt::Proven(answer));
            }
            let is_rounding = answer.has_only_rounding_left(problem);
            answer.look_aheads = None;
            let excess = target.excess_over_aim(problem, &answer);
            let is_stuck =
                is_rounding || last_excess.replace(excess).is_some_and(|last| excess >= last);
            if verdict == Verdict::Unsettled || passes == MAX_PASSES || is_stuck {
                return Ok(Attempt::Short(answer));
            }
            proposal.values = answer.values;
            aim = aim.after(excess);
        }
    }

    /// The answer of the precise method, or that of the `attempt` before it if that is better.
    fn precisely(
        &self,
        problem: &Problem,
        guess: Option<Vec<f64>>,
        attempt: Option<Attempt>,
        meter: &mut Meter,
    ) -> Result<Answer, SolveError> {
        let had_a_guess = guess.is_some();
        let mut answer = precise::solve(problem, guess, self.tolerance, meter)?;
        // A guess can start it from a policy whose runs are too long to evaluate.
        if had_a_guess && (answer.bound().is_infinite() || !self.tolerance.allows(&answer)) {
            let afresh = precise::solve(problem, None, self.tolerance, meter)?;
            answer = self.tolerance.better(problem, afresh, answer);
        }
        self.tolerance.accept(match attempt {
            Some(Attempt::Short(short)) => self.tolerance.better(problem, answer, short),
            _ => answer,
        })
    }
}

#[cfg(test)]
mod tests {
    use mdp_model::observe::Silent;
    use mdp_model::{ActionId, MdpBuilder, Outcome, StateId};

    use super::*;
    use crate::Solver;

    #[test]
    fn a_misleading_guess_does_not_make_the_precise_method_refuse() {
        const LAST: u32 = 400;
        // Reaching state 0 pays 1. One action drifts towards it, and the other away. From the guess,
        // the first model gets no bound, and the second a useless one.
        for chances in [[0.7, 0.1], [0.7, 1e-6]] {
            let mut builder = MdpBuilder::new(LAST as usize + 1);
            for state in 1..=LAST {
                for (action, chance) in (0..).map(ActionId).zip(chances) {
                    let nearer = Outcome::new(StateId(state - 1), chance, f64::from(state == 1));
                    let farther = Outcome::new(StateId(LAST.min(state + 1)), 1.0 - chance, 0.0);
                    builder.action(StateId(state), action, [nearer, farther]).unwrap();
                }
            }
            let mdp = builder.build().unwrap();
            let settings = Solver::new().settings;
            let problem = settings.problem(&mdp).unwrap();
            // By this guess it is best to drift away, and runs then last over 9⁴⁰⁰ steps.
            let guess = Vec::from_iter((0..=LAST).map(f64::from));
            let meter = &mut Meter::new(mdp.state_count(), &Silent);
            let answer = settings.precisely(&problem, Some(guess), None, meter).unwrap();
            assert!(answer.values[1..].iter().all(|value| (value - 1.0).abs() <= 1e-6));
        }
    }
}
