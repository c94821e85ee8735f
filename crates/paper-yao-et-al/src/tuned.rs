//! Beyond the paper: equal tuning, equal arithmetic, and a longer chain.

use dyna_lambda::{DynaError, Schedule};
use mdp_core::learn::LearnError;
use mdp_core::{Rng, Seed};
use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};
use rand::RngExt;

use crate::methods::{Checkpoint, Learner, Method, curves, logarithmic_episodes};
use crate::settings::{MAX_EPISODES, MAX_FEATURES, Ranges, Settings};

/// So many first episodes are all measured, so that no method leaves part of its budget unused.
const ALL_MEASURED: u32 = 20;

/// One method's error and arithmetic along its tuned runs.
#[derive(Clone, Debug)]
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

/// The outcome of each of [`Method::ALL`] on one chain.
#[derive(Clone, Debug)]
struct OnChain {
    states: usize,
    features: usize,
    outcomes: Vec<Outcome>,
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    chains: Vec<OnChain>,
}

impl Experiment for Comparison {
    type Settings = Settings;

    const NAME: &str = "tuned";
    const PROSE: &str = include_str!("../prose/tuned.md");
    const COST: f64 = 18.0;

    fn check(settings: &Settings) -> Result<()> {
        settings.learner.check()?;
        check_list("tuned.features", &settings.tuned.features, 2..=MAX_FEATURES)?;
        // The metrics are those of episodes 10 and 100.
        check_range("tuned.episodes", settings.tuned.episodes, 100..=MAX_EPISODES)?;
        check_runs("tuned.searches", settings.tuned.searches)?;
        check_range("tuned.sets", settings.tuned.sets, 1..=1000)?;
        check_range("tuned.candidates", settings.tuned.candidates, 1..=10_000)?;
        check_range("tuned.tuning_runs", settings.tuned.tuning_runs, 1..=100)?;
        check_range("tuned.tuning_episodes", settings.tuned.tuning_episodes, 1..=MAX_EPISODES)?;
        check_range("tuned.judged_episodes", settings.tuned.judged_episodes, 1..=ALL_MEASURED)?;
        settings.tuned.ranges.check()
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        // A run's time grows about as the square of the features.
        let total: usize = settings.tuned.features.iter().map(|count| count * count).sum();
        let mut chains = Vec::new();
        for &features in &settings.tuned.features {
            let chain = BoyanChain::new(features)?;
            let seed = context.seed.child("tuned", features);
            let share = (features * features) as f64 / (total * Method::ALL.len()) as f64;
            let mut outcomes = Vec::new();
            for method in Method::ALL {
                outcomes.push(tune_and_run(settings, context.share(share), &chain, method, seed)?);
            }
            chains.push(OnChain { states: chain.mdp().choice_count(), features, outcomes });
        }
        Ok(Self { chains })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        for OnChain { states, outcomes, .. } in &self.chains {
            for Outcome { method, errors, .. } in outcomes {
                for episodes in [10.0, 100.0] {
                    findings.metric(
                        format!("tuned_{states}.{}.rmse_at_{episodes}", method.id()),
                        mean(&errors.at(episodes)?),
                    );
                }
            }
            claims(*states, outcomes, settings.tuned.judged_episodes.into(), findings)?;
        }
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut charts = Vec::new();
        for OnChain { states, features, outcomes } in &self.chains {
            let (mut by_episodes, mut by_work) = (Vec::new(), Vec::new());
            for Outcome { method, errors, work, .. } in outcomes {
                let points = work
                    .mean()?
                    .into_iter()
                    .zip(errors.mean()?)
                    .map(|((_, work), (_, error))| (work.value, error));
                by_work.push(Series::line(method.name(), method.style(), points));
                by_episodes.push(Series::line(method.name(), method.style(), errors.mean()?));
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
        }
        section.figure(Figure::charts("tuned", &charts)?)
    }
}

fn tune_and_run(
    settings: &Settings,
    context: Context,
    chain: &BoyanChain,
    method: Method,
    seed: Seed,
) -> Result<Outcome> {
    let mut episodes = Vec::from_iter(1..=ALL_MEASURED);
    episodes.extend(
        logarithmic_episodes(settings.tuned.episodes)
            .into_iter()
            .filter(|&episode| episode > ALL_MEASURED),
    );
    // A whole search moves the progress bar. Its own jobs only let the work be stopped.
    let within = context.share(0.0);
    let runs = context.run(seed, settings.tuned.searches, |_, seed| {
        let best = search(settings, within, chain, method, seed)?;
        let sets = within.run(seed, settings.tuned.sets, |set, _| {
            Ok(best.run(chain, &episodes, seed.child("set", set))?)
        })?;
        Ok(mean_run(&sets))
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

fn search(
    Settings { learner, tuned, .. }: &Settings,
    context: Context,
    chain: &BoyanChain,
    method: Method,
    seed: Seed,
) -> Result<Learner> {
    let mut rng = seed.child("candidates", 0).rng();
    let printed = method.as_printed(learner);
    let drawn = (1..tuned.candidates).map(|_| draw(printed, &tuned.ranges, &mut rng));
    let candidates: Vec<Learner> = [printed].into_iter().chain(drawn).collect();
    let early = logarithmic_episodes(tuned.tuning_episodes);
    let loss = |learner: &Learner, _, seed: Seed| match learner.run(chain, &early, seed) {
        Ok(run) => {
            Ok(mean(&run.iter().map(|checkpoint| libm::log(checkpoint.error)).collect::<Vec<_>>()))
        }
        Err(DynaError::Learn(LearnError::Diverged { .. }) | DynaError::Singular { .. }) => {
            Ok(f64::INFINITY)
        }
        Err(error) => Err(error.into()),
    };
    Ok(context.screen(seed, &candidates, tuned.tuning_runs, loss)?.best)
}

/// Every setting is drawn for every method, so that all methods get the same candidates.
fn draw(printed: Learner, ranges: &Ranges, rng: &mut Rng) -> Learner {
    let mut between = |[low, high]: [f64; 2]| low * libm::pow(high / low, rng.random());
    Learner {
        rate: Schedule::by_episode(between(ranges.rate), between(ranges.rate_delay)),
        model_rate: Schedule::by_step(between(ranges.model_rate), between(ranges.model_rate_delay)),
        regularisation: between(ranges.regularisation),
        lambda: between(ranges.lambda),
        planning_rate: between(ranges.planning_rate),
        ..printed
    }
}

fn claims(
    states: usize,
    outcomes: &[Outcome],
    episodes: f64,
    findings: &mut Findings,
) -> Result<()> {
    let [td, _, single, _, infinite, lstd] = outcomes else {
        return Err("six methods are compared".into());
    };
    let at_equal_data = |slower: &Outcome| -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&slower.errors.at(episodes)?, &infinite.errors.at(episodes)?)?)
    };
    let budget = mean(&infinite.work.at(episodes)?);
    let at_equal_work = |slower: &Outcome| -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&slower.errors_within(budget)?, &infinite.errors.at(episodes)?)?)
    };

    let mut claims = Claims::new(findings, "Our question", Setting::Extension);
    for rival in [td, single, lstd] {
        let (id, name) = (rival.method.id(), rival.method.name());
        claims.add(
            &format!("tuned_{states}.beats_{id}"),
            &format!(
                "Multi-step Dyna is faster than {name} when both are tuned, on {states} states."
            ),
            &format!("RMSE of {name} over that of Dyna(∞), at episode {episodes},"),
            Rule::Above(1.0),
            at_equal_data(rival)?,
        );
    }
    for rival in [td, lstd] {
        let (id, name) = (rival.method.id(), rival.method.name());
        claims.add(
            &format!("tuned_{states}.beats_{id}_at_equal_arithmetic"),
            &format!("Multi-step Dyna is faster than {name} for the same arithmetic, on {states} states."),
            &format!("RMSE of {name} over that of Dyna(∞), within the multiply-adds of {episodes} episodes of Dyna(∞),"),
            Rule::Above(1.0),
            at_equal_work(rival)?,
        );
    }
    Ok(())
}
