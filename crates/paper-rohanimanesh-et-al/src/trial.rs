//! One run of 4,000 steps on the printed pendulum, and how it ended.

use actor_critic::gaussian::{ActorCritic, Deviation, GaussianError};
use mdp_core::learn::LearnError;
use mdp_core::{FeatureBuffer, Features, Seed};
use mdp_domains::Pendulum;
use mdp_experiments::paper::Result;
use mdp_report::{Estimate, Field, mean, significant};

use crate::feature_sets::{AT_REST, Lab, State};

/// Fitted to Table 1.
pub(crate) const DEVIATION: f64 = 0.3;
/// Fitted to Table 1.
pub(crate) const RATE: f64 = 0.01;
/// Fitted to Table 1.
const LAMBDA: f64 = 0.5;

pub(crate) const STEPS: usize = 4000;
/// Costs are kept as means over so many steps, as in Figure 1.
pub(crate) const WINDOW: usize = 200;
/// A run is judged by so many last steps.
const JUDGED: usize = 1000;
const BLOWN_UP: f64 = 1e6;
const MAX_TORQUE_CHANGE: f64 = 0.1;
const MAX_EXTRA_COST: f64 = 0.02;
/// Over three deviations past the motor's limit of 1, so that nearly every action is clipped.
const SATURATED: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Converged,
    /// It stands still only because its actions are all clipped, and so teach it nothing.
    Saturated,
    Drifted,
    BlewUp,
}

pub(crate) struct Trial {
    pub(crate) ending: Ending,
    /// The mean cost of each window, unless the run blew up.
    pub(crate) costs: Option<Vec<f64>>,
}

/// The paper's learner, as we reconstruct it.
fn learner(rate: f64) -> ActorCritic {
    let settings = ActorCritic::compatible(rate, rate).lambda(LAMBDA).bounded(false);
    let at_rest = Pendulum::default().cost(AT_REST, 0.0);
    settings
        .initial_average(-at_rest)
        .deviation(Deviation::Fixed(DEVIATION))
        .initial_spread(0.01)
        .weight_limit(BLOWN_UP)
}

/// The mean cost of the judged steps, from the costs of all windows.
pub(crate) fn final_cost(costs: &[f64]) -> f64 {
    mean(&costs[(STEPS - JUDGED) / WINDOW..])
}

/// The percentage of the `trials` with this `ending`.
pub(crate) fn percent(trials: &[Trial], ending: Ending) -> Result<Estimate> {
    let count = trials.iter().filter(|trial| trial.ending == ending).count();
    Ok(Estimate::proportion(count, trials.len())?.map(|share| 100.0 * share))
}

/// A percentage for a table, with its interval on the same line.
pub(crate) fn shown(percent: Estimate) -> Field {
    let [low, high] = percent.bounds();
    format!("{}\u{a0}[{low:.0},\u{a0}{high:.0}]", significant(percent.value, 3)).into()
}

/// The costs of the trials that did not blow up.
pub(crate) fn survivors(trials: &[Trial]) -> Vec<&[f64]> {
    trials.iter().filter_map(|trial| trial.costs.as_deref()).collect()
}

pub(crate) fn run(
    lab: &Lab,
    features: &dyn Features<State>,
    rate: f64,
    seed: Seed,
) -> Result<Trial> {
    let (pendulum, mut rng) = (Pendulum::default(), seed.rng());
    let mut agent = learner(rate).agent(features.dimension(), seed)?;
    let mut run = agent.run(&pendulum, features, AT_REST)?;
    let (mut costs, mut earlier, mut states) = (vec![0.0; STEPS / WINDOW], None, Vec::new());
    for step in 0..STEPS {
        if step == STEPS - JUDGED {
            earlier = Some(run.agent().policy().clone());
        }
        let transition = match run.step(&mut rng) {
            Err(GaussianError::Learn(LearnError::Diverged { .. })) => {
                return Ok(Trial { ending: Ending::BlewUp, costs: None });
            }
            other => other?,
        };
        costs[step / WINDOW] -= transition.reward / WINDOW as f64;
        states.extend(earlier.is_some().then_some(transition.state));
    }

    let (earlier, mut buffer) =
        (earlier.ok_or("the run is too short to judge")?, FeatureBuffer::default());
    let (mut squared_change, mut squared_torque) = (0.0, 0.0);
    for state in &states {
        let features = features.vector(state, &mut buffer);
        let ([now], [before]) = (agent.policy().mean(features)?, earlier.mean(features)?);
        squared_change += (now - before) * (now - before);
        squared_torque += now * now;
    }
    let [change, torque] = [squared_change, squared_torque].map(|sum| (sum / JUDGED as f64).sqrt());
    let has_settled =
        change < MAX_TORQUE_CHANGE && final_cost(&costs) <= lab.untrained_cost + MAX_EXTRA_COST;
    let ending = match (has_settled, torque > SATURATED) {
        (true, false) => Ending::Converged,
        (true, true) => Ending::Saturated,
        (false, _) => Ending::Drifted,
    };
    Ok(Trial { ending, costs: Some(costs) })
}
