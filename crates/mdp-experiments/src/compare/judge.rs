//! From runs to intervals and verdicts.

use mdp_core::Seed;
use mdp_report::{Estimate, StatisticsError, significant};

use super::oracle::RESOLUTION;
use super::results::{is_above_zero, is_below_zero};
use super::search::{Ending, Outcome, checkpoints};
use super::{CompareError, Compared, Effect, Measured, MeasuredRun, Oracle, Origin, Role};
use crate::{Axis, Curves, bootstrap_mean};

/// To count as learning, a gain over acting at random must be this share of all there is to gain.
const LEAST_PROGRESS: f64 = 0.01;

/// An entry that has had its runs.
pub(super) struct Entrant<'a> {
    pub(super) name: &'a str,
    pub(super) role: Role,
    pub(super) kind: &'a str,
    pub(super) origin: &'a Origin,
    pub(super) axes: &'a [Axis],
    pub(super) runs: Vec<Outcome>,
}

/// Fills in the results and the cautions of `compared`.
pub(super) fn judge(
    compared: &mut Compared,
    entrants: &[Entrant],
    seed: Seed,
) -> Result<(), CompareError> {
    compared.is_exact = entrants.iter().flat_map(|it| &it.runs).all(|run| run.exact.is_some());
    for entrant in entrants {
        compared.has_learned |= has_learned(entrant, compared.oracle)?;
    }
    let contenders = entrants.iter().filter(|it| it.role == Role::Contender).count();
    let judge = Judge { compared, entrants, contenders, seed };
    let results = entrants.iter().map(|entrant| judge.measure(entrant));
    compared.results = results.collect::<Result<_, _>>()?;
    compared.cautions = cautions(compared);
    Ok(())
}

/// Either measure will do: a greedy policy may loop where exploration still gets a learner through.
fn has_learned(entrant: &Entrant, oracle: Option<Oracle>) -> Result<bool, StatisticsError> {
    if oracle.is_some_and(Oracle::is_random_optimal) {
        return Ok(false);
    }
    let random = oracle.and_then(|oracle| oracle.random_return);
    let margin = LEAST_PROGRESS * oracle.and_then(Oracle::lead).unwrap_or(0.0);
    let gains = |ending: fn(&Outcome) -> Ending| {
        let gain = |run| ending(run).final_return - random.unwrap_or(run.curve[0]) - margin;
        Estimate::mean(&Vec::from_iter(entrant.runs.iter().map(gain))).map(is_above_zero)
    };
    Ok(gains(|run| run.sampled)? || gains(|run| run.exact.unwrap_or(run.sampled))?)
}

struct Judge<'a> {
    compared: &'a Compared,
    entrants: &'a [Entrant<'a>],
    contenders: usize,
    seed: Seed,
}

impl Judge<'_> {
    fn measure(&self, entrant: &Entrant) -> Result<Measured, CompareError> {
        let mean_return = |run: &Outcome| run.mean_return;
        let final_return = |run: &Outcome| self.ending(run).final_return;
        let (mut over_table, mut final_over_table) = (None, None);
        if entrant.role != Role::Baseline
            && let Some(baseline) = self.entrants.iter().find(|it| it.role == Role::Baseline)
        {
            over_table = Some(self.difference(entrant, baseline, mean_return)?);
            final_over_table = Some(self.difference(entrant, baseline, final_return)?);
        }
        let (best_control, over_control) = self.against_controls(entrant)?.unzip();
        let runs = Vec::from_iter(entrant.runs.iter().map(|run| MeasuredRun {
            settings: run.settings.clone(),
            mean_return: run.mean_return,
            final_return: final_return(run),
            steps: run.steps,
            arrival: self.ending(run).arrival,
            has_diverged: run.has_diverged,
        }));
        let mean_of = |measure: fn(&MeasuredRun) -> f64| {
            bootstrap_mean(&Vec::from_iter(runs.iter().map(measure)), self.seed)
        };
        let ends = checkpoints(self.compared.episodes).into_iter().map(|end| end as f64);
        Ok(Measured {
            name: entrant.name.to_owned(),
            role: entrant.role,
            origin: *entrant.origin,
            mean_return: mean_of(|run| run.mean_return)?,
            final_return: mean_of(|run| run.final_return)?,
            over_table,
            best_control,
            over_control,
            final_over_table,
            curves: Curves::new(ends, entrant.runs.iter().map(|run| run.curve.clone()).collect())?,
            axes: entrant.axes.to_vec(),
            runs,
            effect: over_table.map(|it| self.effect(entrant.role, it, over_control)),
        })
    }

    /// Helping takes a win in every test, so the tests of one contender need no correction among
    /// themselves: that is an intersection-union test.
    fn effect(&self, role: Role, over_table: Estimate, over_control: Option<Estimate>) -> Effect {
        let beats_all = is_above_zero(over_table) && over_control.is_none_or(is_above_zero);
        if !self.compared.has_learned {
            Effect::Unclear
        } else if is_below_zero(over_table) {
            Effect::Hurt
        } else if beats_all && role == Role::Contender {
            Effect::Helped
        } else {
            Effect::Unclear
        }
    }

    /// The name of the best control of a contender's kind, and the lead over it.
    fn against_controls(
        &self,
        entrant: &Entrant,
    ) -> Result<Option<(String, Estimate)>, StatisticsError> {
        if entrant.role != Role::Contender {
            return Ok(None);
        }
        let mut leads = Vec::new();
        for control in self.entrants {
            if control.role == Role::Control && control.kind == entrant.kind {
                leads.push((control.name, self.difference(entrant, control, |it| it.mean_return)?));
            }
        }
        let lowest = leads.iter().map(|(_, lead)| lead.bounds()[0]).fold(f64::INFINITY, f64::min);
        let least = leads.iter().min_by(|a, b| a.1.value.total_cmp(&b.1.value));
        Ok(least.map(|&(name, lead)| {
            (name.to_owned(), Estimate { interval: Some([lowest, lead.bounds()[1]]), ..lead })
        }))
    }

    fn difference(
        &self,
        first: &Entrant,
        second: &Entrant,
        measure: impl Fn(&Outcome) -> f64,
    ) -> Result<Estimate, StatisticsError> {
        // A rounding error that every run repeats would otherwise be a clear difference.
        let gap = |(a, b): (&Outcome, &Outcome)| {
            let (a, b) = (measure(a), measure(b));
            if (a - b).abs() <= RESOLUTION * a.abs() { 0.0 } else { a - b }
        };
        let gaps = Vec::from_iter(first.runs.iter().zip(&second.runs).map(gap));
        Estimate::mean_among(&gaps, self.contenders)
    }

    fn ending(&self, run: &Outcome) -> Ending {
        run.exact.filter(|_| self.compared.is_exact).unwrap_or(run.sampled)
    }
}

fn cautions(compared: &Compared) -> Vec<String> {
    let mut cautions = Vec::new();
    for result in &compared.results {
        let name = &result.name;
        let diverged = result.diverged_runs();
        if result.role == Role::Baseline
            && compared.has_learned
            && compared.oracle.is_some()
            && result.median_arrival().is_none()
        {
            cautions.push(format!(
                "Most runs of {} never came near the optimum, and they end at {} on average. More episodes may change the conclusion.",
                compared.baseline_name(),
                significant(result.final_return.value, 4)
            ));
        }
        if diverged > 0 {
            cautions.push(format!(
                "With {name}, {diverged} of the runs diverged, and count as acting at random."
            ));
        }
    }
    cautions
}
