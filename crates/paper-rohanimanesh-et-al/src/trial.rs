//! One run on the printed pendulum, and how it ended.

use actor_critic::gaussian::{ActorCritic, Deviation, GaussianError, Rates};
use mdp_core::features::Rescaled;
use mdp_core::learn::LearnError;
use mdp_core::{CompressedRows, FeatureVector, Features, Seed};
use mdp_experiments::paper::{Context, Result, check_range, with_commas};
use mdp_report::{Estimate, Field, mean, significant};

use crate::feature_sets::{PAPER_RUNS, Set};
use crate::lab::{AT_REST, Lab, State};
use crate::settings::{Settings, TrialSettings};

/// Once the mean torque is this many times the motor's limit, nearly every action is clipped.
const SATURATED: f64 = 2.0;
/// The most windows of one run, which are all kept.
const MAX_WINDOWS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The policy has stopped changing, and costs little more than the untrained one, or less.
    Converged,
    /// The policy has stopped changing only because all its actions are clipped.
    Saturated,
    /// The policy still changes, or costs too much.
    Drifted,
    /// The weights diverged.
    BlewUp,
}

#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub(crate) ending: Ending,
    /// The mean cost of each window, unless the run blew up.
    pub(crate) costs: Option<Vec<f64>>,
}

/// Checks all that [`run`] uses but the rates.
pub(crate) fn check(settings: &Settings) -> Result<()> {
    Lab::check(settings)?;
    check_range("learner.lambda", settings.learner.lambda, 0.0..=0.999)?;
    check_range("learner.initial_spread", settings.learner.initial_spread, 0.0..=1.0)?;
    let TrialSettings { steps, window, judged, .. } = settings.trial;
    check_range("trial.steps", steps, 1..=1_000_000)?;
    check_range("trial.window", window, steps.div_ceil(MAX_WINDOWS)..=steps)?;
    check_range("trial.judged", judged, 1..=steps)?;
    if !steps.is_multiple_of(window) || !judged.is_multiple_of(window) {
        return Err("trial.window must divide trial.steps and trial.judged".into());
    }
    check_range("trial.blown_up", settings.trial.blown_up, 10.0..=1e12)?;
    check_range("trial.max_torque_change", settings.trial.max_torque_change, 0.0..=1e6)?;
    Ok(check_range("trial.max_extra_cost", settings.trial.max_extra_cost, 0.0..=1e6)?)
}

/// The paper's learner, as we reconstruct it.
pub(crate) fn learner(lab: &Lab, rates: Rates) -> ActorCritic {
    let Settings { learner, trial, .. } = lab.settings;
    ActorCritic::compatible(0.0, 0.0)
        .rates(rates)
        .lambda(learner.lambda)
        .bounded(false)
        .initial_average(-lab.pendulum.cost(AT_REST, 0.0))
        .deviation(Deviation::Fixed(learner.deviation))
        .initial_spread(learner.initial_spread)
        .weight_limit(trial.blown_up)
}

impl TrialSettings {
    /// The mean cost at the end of a run, from the `costs` of all its windows.
    pub(crate) fn final_cost(&self, costs: &[f64]) -> f64 {
        mean(&costs[(self.steps - self.judged) / self.window..])
    }

    /// The final cost of each of the `trials` that did not blow up.
    pub(crate) fn final_costs(&self, trials: &[Trial]) -> Vec<f64> {
        trials
            .iter()
            .filter_map(|trial| trial.costs.as_deref())
            .map(|costs| self.final_cost(costs))
            .collect()
    }

    /// The number of judged steps, for a sentence.
    pub(crate) fn judged_text(&self) -> String {
        with_commas(self.judged as u64)
    }
}

/// The least and the greatest percentage that agree with so many `converged` of the paper's runs.
pub(crate) fn bounds_of_paper(converged: usize) -> Result<[f64; 2]> {
    let bounds = Estimate::proportion(converged, PAPER_RUNS)?.bounds();
    Ok(bounds.map(|end| (1000.0 * end).round() / 10.0))
}

/// The percentage of the `trials` with this `ending`.
pub(crate) fn percent(trials: &[Trial], ending: Ending) -> Result<Estimate> {
    let count = trials.iter().filter(|trial| trial.ending == ending).count();
    percent_of(count, trials.len())
}

pub(crate) fn percent_of(count: usize, runs: usize) -> Result<Estimate> {
    Ok(Estimate::proportion(count, runs)?.map(|share| 100.0 * share))
}

/// A percentage for a table, with its interval on the same line.
pub(crate) fn shown(percent: Estimate) -> Field {
    let [low, high] = percent.bounds();
    format!("{}\u{a0}[{low:.0},\u{a0}{high:.0}]", significant(percent.value, 3)).into()
}

/// So many `runs` of `set`, rescaled to each of the `sizes`. Different sets share their seeds.
pub(crate) fn run_at_sizes(
    context: Context,
    lab: &Lab,
    set: Set,
    sizes: &[f64],
    runs: usize,
) -> Result<Vec<Vec<Trial>>> {
    let features = set.features(lab, context.seed)?;
    let to_size_one = Rescaled::to_mean_square(features, &lab.untrained_states, 1.0)?.factor();
    context.run_each(context.seed, sizes, runs, |size, _, seed| {
        let features = Rescaled::new(set.features(lab, seed)?, to_size_one * size.sqrt())?;
        run(lab, &features, lab.settings.learner.rates, seed)
    })
}

pub(crate) fn run(
    lab: &Lab,
    features: &dyn Features<State>,
    rates: Rates,
    seed: Seed,
) -> Result<Trial> {
    let Settings { trial, pendulum, .. } = lab.settings;
    let TrialSettings { steps, window, judged, .. } = *trial;
    let mut rng = seed.rng();
    let mut agent = learner(lab, rates).agent(features.dimension(), seed)?;
    let mut run = agent.run(&lab.pendulum, features, AT_REST)?;
    let mut costs = vec![0.0; steps / window];
    // The policy before the judged steps, and the features that those steps meet.
    let mut earlier = None;
    let (mut indices, mut values) = (CompressedRows::new(), CompressedRows::new());
    for step in 0..steps {
        if step == steps - judged {
            earlier = Some(run.agent().policy().clone());
        }
        if earlier.is_some() {
            run.features().for_each(|at, value| {
                indices.push(at as u32);
                values.push(value);
            });
            indices.end_row();
            values.end_row();
        }
        let transition = match run.step(&mut rng) {
            Err(GaussianError::Learn(LearnError::Diverged { .. })) => {
                return Ok(Trial { ending: Ending::BlewUp, costs: None });
            }
            other => other?,
        };
        costs[step / window] -= transition.reward / window as f64;
    }

    let earlier = earlier.ok_or("the run is too short to judge")?;
    let (mut squared_change, mut squared_torque) = (0.0, 0.0);
    for (indices, values) in indices.iter().zip(values.iter()) {
        let features = FeatureVector::Sparse { indices, values };
        let ([now], [before]) = (agent.policy().mean(features)?, earlier.mean(features)?);
        squared_change += (now - before) * (now - before);
        squared_torque += now * now;
    }
    let [change, torque] = [squared_change, squared_torque].map(|sum| (sum / judged as f64).sqrt());
    let has_settled = change < trial.max_torque_change
        && trial.final_cost(&costs) <= lab.untrained_cost + trial.max_extra_cost;
    let ending = match (has_settled, torque > SATURATED * pendulum.max_torque) {
        (true, false) => Ending::Converged,
        (true, true) => Ending::Saturated,
        (false, _) => Ending::Drifted,
    };
    Ok(Trial { ending, costs: Some(costs) })
}
