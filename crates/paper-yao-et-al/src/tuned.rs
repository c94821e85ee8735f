//! Beyond the paper: equal tuning, equal arithmetic, and a longer chain.

use dyna_lambda::{DynaError, Schedule};
use mdp_core::learn::LearnError;
use mdp_core::{Rng, Seed};
use mdp_domains::BoyanChain;
use mdp_experiments::paper::{Context, Result};
use mdp_experiments::{Curves, Runner};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};
use rand::RngExt;

use crate::methods::{Checkpoint, Learner, Method, curves, logarithmic_episodes};

const EPISODES: u32 = 1000;
const TUNING_EPISODES: u32 = 100;
const TUNING_RUNS: usize = 2;
/// The sets of trajectories on which the result of one search is measured.
const SETS: usize = 4;

/// The arithmetic of this many episodes of Dyna(∞) is the budget at which methods are compared.
const BUDGET_EPISODES: f64 = 10.0;

/// One method's error and arithmetic along its tuned runs.
struct Outcome {
    method: Method,
    runs: Vec<Vec<Checkpoint>>,
    errors: Curves,
    work: Curves,
}

impl Outcome {
    /// Each run's error at its last checkpoint within the `budget`.
    fn errors_within(&self, budget: f64) -> Result<Vec<f64>> {
        let last = |run: &Vec<Checkpoint>| {
            let affordable =
                run.iter().rfind(|checkpoint| checkpoint.multiply_adds as f64 <= budget);
            Ok(affordable.ok_or("the budget does not cover one episode")?.error)
        };
        self.runs.iter().map(last).collect()
    }
}

pub(crate) fn comparison(context: Context, findings: &mut Findings) -> Result<()> {
    let (candidates, searches) = context.scale.pick((60, 15), (16, 4));
    let mut charts = Vec::new();
    for features in [4, 25] {
        let chain = BoyanChain::new(features)?;
        let states = chain.mdp().choice_count();
        let context = Context { seed: context.seed.child("tuned", features), ..context };
        let outcome = |method| tune_and_run(context, &chain, method, candidates, searches);
        let outcomes = Method::ALL.into_iter().map(outcome).collect::<Result<Vec<_>>>()?;

        let (mut by_episodes, mut by_work) = (Vec::new(), Vec::new());
        for Outcome { method, errors, work, .. } in &outcomes {
            let points = work
                .mean()?
                .into_iter()
                .zip(errors.mean()?)
                .map(|((_, work), (_, error))| (work.value, error));
            by_work.push(Series::line(method.name(), method.style(), points));
            by_episodes.push(Series::line(method.name(), method.style(), errors.mean()?));
            for episodes in [10.0, 100.0] {
                findings.metric(
                    format!("tuned_{states}.{}.rmse_at_{episodes}", method.id()),
                    mean(&errors.at(episodes)?),
                );
            }
        }
        for (label, series) in [("Episodes", by_episodes), ("Multiply-adds", by_work)] {
            let title = format!("{states} states, {features} features");
            charts.push(Chart {
                title,
                x: Axis::logarithmic(label),
                y: Axis::logarithmic("RMSE"),
                series,
            });
        }
        claims(states, &outcomes, findings)?;
    }
    findings.figures.push(Figure::charts("tuned", &charts)?.captioned(
        "Equal tuning, against data and against arithmetic",
        format!(
            "Each method gets the best of the same {candidates} candidates: the printed settings, and random draws of \
             the step sizes, their decay, λ and the start of A. They are scored on seeds of their own, by the mean \
             logarithm of the RMSE over the first {TUNING_EPISODES} episodes, as spaced on this axis. Every Dyna plans \
             once a transition. The search is made {searches} times, each measured on {SETS} shared sets of trajectories, so the \
             95% bands cover the luck of tuning too. Arithmetic is counted as done, \
 so it gains from a state having at most two features."
        ),
    ));
    Ok(())
}

fn tune_and_run(
    context: Context,
    chain: &BoyanChain,
    method: Method,
    candidates: usize,
    searches: usize,
) -> Result<Outcome> {
    // The first episodes are all measured, so that no method leaves part of its budget unused.
    let later = logarithmic_episodes(EPISODES).into_iter().filter(|&episode| episode > 20);
    let episodes: Vec<u32> = (1..=20).chain(later).collect();
    let stage = format!("Tuning {} with {} features", method.name(), chain.features().dimension());
    let runs = context.runner.run(&stage, context.seed, searches, |_, seed| {
        let best = search(chain, method, candidates, seed)?;
        let sets = (0..SETS).map(|set| best.run(chain, &episodes, seed.child("set", set)));
        Result::<_>::Ok(mean_run(&sets.collect::<Result<Vec<_>, _>>()?))
    })?;
    let errors = curves(&episodes, &runs, |checkpoint| checkpoint.error)?;
    let work = curves(&episodes, &runs, |checkpoint| checkpoint.multiply_adds as f64)?;
    Ok(Outcome { method, runs, errors, work })
}

fn mean_run(runs: &[Vec<Checkpoint>]) -> Vec<Checkpoint> {
    let at = |point: usize| Checkpoint {
        error: runs.iter().map(|run| run[point].error).sum::<f64>() / runs.len() as f64,
        multiply_adds: runs.iter().map(|run| run[point].multiply_adds).sum::<u64>()
            / runs.len() as u64,
    };
    (0..runs[0].len()).map(at).collect()
}

fn search(chain: &BoyanChain, method: Method, candidates: usize, seed: Seed) -> Result<Learner> {
    let mut rng = seed.child("candidates", 0).rng();
    let drawn = (1..candidates).map(|_| draw(method, &mut rng));
    let candidates: Vec<Learner> = [method.as_printed()].into_iter().chain(drawn).collect();
    let early = logarithmic_episodes(TUNING_EPISODES);
    let loss = |learner: &Learner, _, seed: Seed| match learner.run(chain, &early, seed) {
        Ok(run) => {
            Ok(mean(&run.iter().map(|checkpoint| libm::log(checkpoint.error)).collect::<Vec<_>>()))
        }
        Err(DynaError::Learn(LearnError::Diverged { .. }) | DynaError::Singular { .. }) => {
            Ok(f64::INFINITY)
        }
        Err(error) => Result::<_>::Err(error.into()),
    };
    Ok(Runner::silent()
        .tune("", seed, &candidates, TUNING_RUNS, loss)
        .map_err(|error| error.to_string())?
        .best)
}

/// Every setting is drawn for every method, so that all methods get the same candidates.
fn draw(method: Method, rng: &mut Rng) -> Learner {
    let mut between = |low: f64, high: f64| low * libm::pow(high / low, rng.random());
    Learner {
        method,
        rate: Schedule::by_episode(between(0.02, 1.5), between(1.0, 1000.0)),
        model_rate: Schedule::by_step(between(0.1, 1.0), between(10.0, 10_000.0)),
        regularisation: between(1e-4, 1.0),
        lambda: between(0.1, 1.0),
        planning_rate: between(0.1, 1.5),
        planning_steps: 1,
    }
}

fn claims(states: usize, outcomes: &[Outcome], findings: &mut Findings) -> Result<()> {
    let [td, _, single, _, infinite, lstd] = outcomes else {
        return Err("six methods are compared".into());
    };
    let at_episode_10 = |slower: &Outcome| -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&slower.errors.at(10.0)?, &infinite.errors.at(10.0)?)?)
    };
    let budget = mean(&infinite.work.at(BUDGET_EPISODES)?);
    let at_equal_work = |slower: &Outcome| -> Result<Estimate> {
        Ok(Estimate::paired_ratio(
            &slower.errors_within(budget)?,
            &infinite.errors.at(BUDGET_EPISODES)?,
        )?)
    };

    let mut claims = Claims::new(findings, "Our question", Setting::Extension);
    for rival in [td, single, lstd] {
        let (id, name) = (rival.method.id(), rival.method.name());
        claims.add(
            &format!("tuned_{states}.beats_{id}"),
            &format!(
                "Multi-step Dyna is faster than {name} when both are tuned, on {states} states."
            ),
            &format!("RMSE of {name} over that of Dyna(∞), at episode 10,"),
            Rule::Above(1.0),
            at_episode_10(rival)?,
        );
    }
    for rival in [td, lstd] {
        let (id, name) = (rival.method.id(), rival.method.name());
        claims.add(
            &format!("tuned_{states}.beats_{id}_at_equal_arithmetic"),
            &format!("Multi-step Dyna is faster than {name} for the same arithmetic, on {states} states."),
            &format!("RMSE of {name} over that of Dyna(∞), within the multiply-adds of 10 episodes of Dyna(∞),"),
            Rule::Above(1.0),
            at_equal_work(rival)?,
        );
    }
    Ok(())
}
