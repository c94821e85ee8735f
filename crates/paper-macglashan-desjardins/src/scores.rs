//! What planners spent on their test problems, and how they compare.

use mdp_experiments::paper::{Result, with_commas};
use mdp_report::{Estimate, Field, Table, mean};
use skill_bootstrap::Effort;

use crate::advice::{Advice, Tally};

/// A planner's weight on the heuristic, and its score in each run.
#[derive(Clone, Debug)]
pub(crate) struct Planner {
    pub(crate) weight: u32,
    pub(crate) scores: Vec<Score>,
}

pub(crate) type Measure = fn(&Score) -> f64;

impl Planner {
    fn column(&self, measure: Measure) -> Vec<f64> {
        self.scores.iter().map(measure).collect()
    }

    pub(crate) fn mean(&self, measure: Measure) -> f64 {
        mean(&self.column(measure))
    }

    pub(crate) fn over(&self, other: &Self, measure: Measure) -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&self.column(measure), &other.column(measure))?)
    }

    /// The mean over the runs.
    pub(crate) fn estimate(&self, measure: Measure) -> Result<Estimate> {
        Ok(Estimate::mean(&self.column(measure))?)
    }

    /// Costs are skewed, and an interval on their logarithms stays above 0.
    pub(crate) fn geometric_mean(&self, measure: Measure) -> Result<Estimate> {
        Ok(Estimate::mean(&self.logarithms(measure))?.map(libm::exp))
    }

    /// How many times the `measure` of `other` must be halved to give this planner's.
    pub(crate) fn halvings_from(&self, other: &Self, measure: Measure) -> Result<Estimate> {
        let fall =
            Estimate::paired_difference(&other.logarithms(measure), &self.logarithms(measure))?;
        Ok(fall.map(|fall| fall / std::f64::consts::LN_2))
    }

    fn logarithms(&self, measure: Measure) -> Vec<f64> {
        self.column(measure).into_iter().map(libm::log).collect()
    }
}

/// The first of the `planners` with the least `measure`.
pub(crate) fn cheapest(planners: &[Planner], measure: Measure) -> &Planner {
    let cheaper = |a: &&Planner, b: &&Planner| a.mean(measure).total_cmp(&b.mean(measure));
    planners.iter().min_by(cheaper).unwrap_or(&planners[0])
}

/// A planner's means over the problems of one run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Score {
    model_calls: f64,
    pub(crate) effect_calls: f64,
    heuristic_calls: f64,
    hint_calls: f64,
    predicate_calls: f64,
    operators: f64,
    pub(crate) actions: f64,
    pub(crate) without_fall_back: f64,
    pub(crate) without_failed_skill: f64,
}

pub(crate) const MODEL_CALLS: Measure = |score| score.model_calls;
pub(crate) const STEPS: Measure = |score| score.operators;
pub(crate) const ALL_CALLS: Measure = |score| {
    score.model_calls
        + score.effect_calls
        + score.heuristic_calls
        + score.hint_calls
        + score.predicate_calls
};

const ROWS: [(&str, Measure); 10] = [
    ("Calls of the primitives' model", MODEL_CALLS),
    ("Calls of the skills' effects", |score| score.effect_calls),
    ("Calls of the heuristic", |score| score.heuristic_calls),
    ("Calls for features and properties", |score| score.hint_calls),
    ("Tests of predicates", |score| score.predicate_calls),
    ("All calls", ALL_CALLS),
    ("Steps in the plan", STEPS),
    ("Primitives executed", |score| score.actions),
    ("% with no fall-back", |score| score.without_fall_back),
    ("% with no failed skill", |score| score.without_failed_skill),
];

/// How a planner solved one problem.
pub(crate) struct Solved {
    pub(crate) effort: Effort,
    /// Of its first plan.
    pub(crate) steps: usize,
    /// The primitives that were executed.
    pub(crate) actions: usize,
}

impl Score {
    /// Adds this `share` of a problem, for which the `tally` was started.
    pub(crate) fn add(&mut self, share: f64, solved: Solved, tally: &Tally) {
        let Solved { effort, steps, actions } = solved;
        self.model_calls += share * effort.model_calls as f64;
        self.effect_calls += share * tally.calls(Advice::Effect);
        self.heuristic_calls += share * effort.heuristic_calls as f64;
        self.hint_calls += share * tally.calls(Advice::Hint);
        self.predicate_calls += share * tally.calls(Advice::Predicate);
        self.operators += share * steps as f64;
        self.actions += share * actions as f64;
        self.without_fall_back += share * 100.0 * f64::from(effort.fall_backs == 0);
        self.without_failed_skill += share * 100.0 * f64::from(effort.failed_skills == 0);
    }
}

/// The `measure` of the best of the `rivals` over that of the best of `ours`. The interval comes from
/// every pair, so it does not rest on one lucky choice.
pub(crate) fn saving(rivals: &[Planner], ours: &[Planner], measure: Measure) -> Result<Estimate> {
    let mut against_each_rival = Vec::new();
    for rival in rivals {
        let ratios = ours.iter().map(|planner| rival.over(planner, measure));
        against_each_rival.push(Estimate::greatest(&ratios.collect::<Result<Vec<_>>>()?)?);
    }
    Ok(Estimate::least(&against_each_rival)?)
}

/// A column for each of the named `planners`.
pub(crate) fn table(planners: &[(&str, &Planner)]) -> Table {
    let titles = planners.iter().map(|(name, it)| format!("{name}, weight {}", it.weight));
    let mut table = Table::new(["For a problem".to_owned()].into_iter().chain(titles));
    for (title, measure) in ROWS {
        let means = planners.iter().map(|(_, planner)| Field::from(planner.mean(measure)));
        table.push([title.into()].into_iter().chain(means));
    }
    table
}

/// So many `calls`, to the nearest hundred, for a sentence.
pub(crate) fn rounded(calls: f64) -> String {
    with_commas(100 * (calls / 100.0).round() as u64)
}
