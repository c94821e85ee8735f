//! How the paper trains and measures an actor-critic, and how two learners are compared.

use actor_critic::softmax::{ActorCritic, Agent, Rates};
use mdp_core::learn::Episodic;
use mdp_core::math::exp;
use mdp_core::{FeatureTable, FiniteMdp, Rng, Seed, evaluate};
use mdp_experiments::Curves;
use mdp_experiments::paper::Result;
use mdp_report::{Axis, Chart, Estimate, Findings, Series, mean};
use rand::RngExt;

use crate::settings::{GAIN, TIME_OUT, TRIALS};
use crate::world::Task;

pub(crate) const CHECKPOINT_EVERY: usize = 10;

/// A learner with a table and one block for each of the `features`. The first rates are the table's.
pub(crate) fn learner(rates: &[Rates], features: &[&FeatureTable]) -> ActorCritic {
    let table = ActorCritic::tabular(rates[0]).gain(GAIN);
    features
        .iter()
        .zip(&rates[1..])
        .fold(table, |learner, (&block, &rates)| learner.augment(block.clone(), rates))
}

/// Section 3.2's control: memberships from logits that are uniform in [0, 0.5).
pub(crate) fn random_memberships(fragments: usize, rng: &mut Rng) -> Vec<f64> {
    let odds: Vec<f64> = (0..fragments).map(|_| exp(rng.random_range(0.0..0.5))).collect();
    odds.iter().map(|share| share / odds.iter().sum::<f64>()).collect()
}

/// Trains `agent` on one goal. After `every` so many trials, the frozen actor walks once from each
/// state, and the mean of its steps is the measurement.
pub(crate) fn learning_curve(
    agent: &mut Agent,
    mdp: &FiniteMdp,
    every: usize,
    seed: Seed,
) -> Result<Vec<f64>> {
    let rng = &mut seed.rng();
    let mut policies = Vec::with_capacity(TRIALS / every);
    for trial in 1..=TRIALS {
        agent.episode(mdp, TIME_OUT, rng)?;
        if trial % every == 0 {
            policies.push(agent.policy(mdp)?);
        }
    }
    let walks = evaluate::sampled_steps(&policies, TIME_OUT, seed.child("evaluation", 0))?;
    Ok(walks
        .iter()
        .map(|steps| f64::from(steps.iter().sum::<u32>()) / steps.len() as f64)
        .collect())
}

/// One simulation run: a new agent for each of the `tasks`, and the mean of their curves.
pub(crate) fn run_over_goals<'a>(
    learner: &ActorCritic,
    tasks: impl IntoIterator<Item = &'a Task>,
    seed: Seed,
) -> Result<Vec<f64>> {
    let curve = |Task { goal, mdp }: &Task| {
        learning_curve(
            &mut learner.agent(mdp)?,
            mdp,
            CHECKPOINT_EVERY,
            seed.child("goal", goal.index()),
        )
    };
    Ok(mean_of_rows(&tasks.into_iter().map(curve).collect::<Result<Vec<_>>>()?))
}

pub(crate) fn mean_of_rows(rows: &[Vec<f64>]) -> Vec<f64> {
    let column = |index: usize| mean(&rows.iter().map(|row| row[index]).collect::<Vec<_>>());
    (0..rows.first().map_or(0, Vec::len)).map(column).collect()
}

/// The curves of one learner, with how it is shown.
pub(crate) struct Measured {
    pub(crate) name: &'static str,
    pub(crate) style: usize,
    pub(crate) curves: Curves,
}

impl Measured {
    /// Takes each run's curve, and records their mean as the metric `KEY.mean_steps`.
    pub(crate) fn new(
        (key, name, style): (&str, &'static str, usize),
        runs: Vec<Vec<f64>>,
        findings: &mut Findings,
    ) -> Result<Self> {
        let checkpoints = runs.first().map_or(1, Vec::len);
        let curves = Curves::new(
            (1..=checkpoints).map(|index| (index * TRIALS / checkpoints) as f64),
            runs,
        )?;
        findings.metric(format!("{key}.mean_steps"), mean(&curves.run_means()));
        Ok(Self { name, style, curves })
    }

    /// How many more steps this learner takes than `other`, over the whole of learning, in the runs
    /// that both have.
    pub(crate) fn minus(&self, other: &Self) -> Result<Estimate> {
        let [own, others] = [self, other].map(|measured| measured.curves.run_means());
        let shared = own.len().min(others.len());
        Ok(Estimate::paired_difference(&own[..shared], &others[..shared])?)
    }
}

pub(crate) fn steps_chart(title: &str, learners: &[&Measured]) -> Result<Chart> {
    let line =
        |learner: &&Measured| Ok(Series::line(learner.name, learner.style, learner.curves.mean()?));
    let series = learners.iter().map(line).collect::<Result<_>>()?;
    Ok(Chart {
        title: title.into(),
        x: trial_axis(),
        y: Axis::logarithmic("mean steps to the goal"),
        series,
    })
}

pub(crate) fn excess_chart(
    title: &str,
    baseline: &Measured,
    learners: &[&Measured],
) -> Result<Chart> {
    let line = |learner: &&Measured| {
        Ok(Series::line(
            learner.name,
            learner.style,
            learner.curves.percent_over(&baseline.curves)?,
        ))
    };
    let series = learners.iter().map(line).collect::<Result<_>>()?;
    Ok(Chart {
        title: title.into(),
        x: trial_axis(),
        y: Axis::linear("excess steps (%)").including(0.0),
        series,
    })
}

fn trial_axis() -> Axis {
    Axis::linear("learning trials").including(0.0)
}
