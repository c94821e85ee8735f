//! One search for a method's settings in Figure 7, and the trials that measure its result.

use mdp_core::{FeatureTable, Seed};
use mdp_experiments::paper::{Context, Result};
use mdp_experiments::{Search, TuningError};
use mdp_report::{Estimate, Field, mean};

use crate::bases::Method;
use crate::settings::{Candidate, Figure7, Settings};
use crate::trial::Trial;
use crate::world::World;

/// The least ratio of excess steps that counts as "substantially". The paper's text has no number.
pub(crate) const SUBSTANTIALLY: f64 = 1.1;

/// What one search chose, and how that did on other seeds.
#[derive(Clone, Debug)]
pub(crate) struct Searched {
    pub(crate) best: Candidate,
    pub(crate) width_factor: f64,
    /// The mean steps of `best` in the tuning runs.
    pub(crate) loss: f64,
    /// How many better candidates diverged in a reported trial.
    pub(crate) replaced: usize,
    /// The number of features of each task, unless it keeps a table.
    pub(crate) dimensions: Vec<usize>,
    /// For each episode, the mean over the trials.
    pub(crate) steps: Vec<f64>,
}

/// The candidates of a `round`, which vary one setting of the `best` so far: equal step sizes,
/// navigate's step size, the parents' step size, and ε.
fn round_of(fig7: &Figure7, round: usize, best: Option<&Candidate>) -> Option<Vec<Candidate>> {
    let steps = fig7.step_sizes.iter().copied();
    let best = *best.unwrap_or(&fig7.customary);
    Some(match round {
        0 => {
            let epsilon = fig7.epsilons[0];
            let equal = |step| Candidate { navigate_step: step, parent_step: step, epsilon };
            steps.map(equal).chain([fig7.customary]).collect()
        }
        1 => steps.map(|navigate_step| Candidate { navigate_step, ..best }).collect(),
        2 => steps.map(|parent_step| Candidate { parent_step, ..best }).collect(),
        3 => fig7.epsilons.iter().map(|&epsilon| Candidate { epsilon, ..best }).collect(),
        _ => return None,
    })
}

/// The features of each tuning run of a search with this `seed`, and then of each of its trials.
pub(crate) fn for_each_run<T: Send>(
    fig7: &Figure7,
    context: Context,
    seed: Seed,
    build: impl Fn(Seed) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    context.run(seed.child("bases", 0), fig7.tuning_runs + fig7.trials, |_, seed| build(seed))
}

/// Searches on the tuning branch of `seed`, and measures the winner on another. It gives `None` if no
/// candidate learns within the budget. `features` are those [`for_each_run`], or one set for all.
pub(crate) fn search(
    settings: &Settings,
    context: Context,
    world: &World,
    features: &[Vec<FeatureTable>],
    width_factor: f64,
    seed: Seed,
) -> Result<Option<Searched>> {
    let fig7 = &settings.fig7;
    let for_tuning = |run: usize| &features[run % features.len()];
    let for_trial = |run: usize| for_tuning(fig7.tuning_runs + run);

    let round = |round, best: Option<&Candidate>| round_of(fig7, round, best);
    let loss = |run: &mdp_experiments::Trial<Candidate>| {
        let budget = (run.hopeless.min(fig7.tuning_budget as f64) * fig7.episodes as f64) as u64;
        let trial = run.variant.run(settings, world, for_tuning(run.run), budget, run.seed)?;
        Ok(if trial.was_stopped { f64::INFINITY } else { mean(&trial.steps) })
    };
    let search = Search::new(fig7.tuning_runs).screen().drop_hopeless();
    let losses = |runs: &[mdp_experiments::Trial<Candidate>]| -> Vec<Result<f64>> {
        runs.iter().map(loss).collect()
    };
    let ranked = match context.with_runner(|runner| search.rank(runner, seed, round, losses)) {
        Ok(ranked) => ranked,
        Err(TuningError::Run(error)) => return Err(error),
        Err(_) => return Ok(None),
    };

    for (replaced, &(best, loss)) in ranked.iter().enumerate() {
        let trials = context.run(seed, fig7.trials, |run, seed| {
            best.run(settings, world, for_trial(run), u64::MAX, seed)
        })?;
        if replaced + 1 == ranked.len() || !trials.iter().any(|trial| trial.was_stopped) {
            let dimensions = features[0].iter().map(FeatureTable::dimension).collect();
            let steps = mean_steps(&trials);
            return Ok(Some(Searched { best, width_factor, loss, replaced, dimensions, steps }));
        }
    }
    Ok(None)
}

/// The ratio of two methods' scores, in steps beyond the `optimum`, which no method can avoid.
pub(crate) fn excess_ratio(slower: &[f64], faster: &[f64], optimum: f64) -> Result<Estimate> {
    let excess = |scores: &[f64]| Vec::from_iter(scores.iter().map(|steps| steps - optimum));
    Ok(Estimate::paired_ratio(&excess(slower), &excess(faster))?)
}

/// For a table, what the `searches` chose: both step sizes, ε, and any factor on the widths.
pub(crate) fn chosen_settings(method: Method, searches: &[&Searched]) -> [Field; 4] {
    [
        chosen(searches, |search| search.best.navigate_step).into(),
        chosen(searches, |search| search.best.parent_step).into(),
        chosen(searches, |search| search.best.epsilon).into(),
        method.is_radial().then(|| chosen(searches, |search| search.width_factor)).into(),
    ]
}

/// The least and the greatest value of a `setting` that the `searches` chose.
fn chosen(searches: &[&Searched], setting: fn(&Searched) -> f64) -> String {
    let mut values = Vec::from_iter(searches.iter().copied().map(setting));
    values.sort_by(f64::total_cmp);
    match values[..] {
        [least, .., most] if least < most => format!("{least} to {most}"),
        [only, ..] => only.to_string(),
        [] => String::new(),
    }
}

fn mean_steps(trials: &[Trial]) -> Vec<f64> {
    let total = |episode: usize| trials.iter().map(|trial| trial.steps[episode]).sum::<f64>();
    (0..trials[0].steps.len()).map(|episode| total(episode) / trials.len() as f64).collect()
}
