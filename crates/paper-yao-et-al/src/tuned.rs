//! Beyond the paper: equal tuning, equal arithmetic, and a longer chain.

use dyna_lambda::Schedule;
use mdp_core::{Rng, Seed};
use mdp_domains::BoyanChain;
use mdp_experiments::log_uniform;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, Table, mean};

use crate::methods::{self, Learner, Method};
use crate::settings::{MAX_FEATURES, Ranges, Settings};

/// One method's error once its budget is spent.
#[derive(Clone, Debug)]
struct Outcome {
    method: Method,
    /// For each search, the mean over its sets.
    final_errors: Vec<f64>,
}

/// The outcome of each of [`Method::ALL`] on one chain, tuned for each budget.
#[derive(Clone, Debug)]
struct OnChain {
    states: usize,
    equal_data: Vec<Outcome>,
    equal_work: Vec<Outcome>,
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    chains: Vec<OnChain>,
}

impl Experiment for Comparison {
    type Settings = Settings;

    const NAME: &str = "tuned";
    const PROSE: &str = include_str!("../prose/tuned.md");
    const COST: f64 = 10.0;

    fn check(settings: &Settings) -> Result<()> {
        settings.learner.check()?;
        check_list("tuned.features", &settings.tuned.features, 2..=MAX_FEATURES)?;
        check_runs("tuned.searches", settings.tuned.searches)?;
        check_range("tuned.sets", settings.tuned.sets, 1..=1000)?;
        check_range("tuned.candidates", settings.tuned.candidates, 1..=10_000)?;
        check_range("tuned.tuning_runs", settings.tuned.tuning_runs, 1..=100)?;
        check_range("tuned.judged_episodes", settings.tuned.judged_episodes, 2..=100)?;
        settings.tuned.ranges.check()
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        // A run's time grows about as the square of the features.
        let total: usize = settings.tuned.features.iter().map(|count| count * count).sum();
        let mut chains = Vec::new();
        for &features in &settings.tuned.features {
            let chain = BoyanChain::new(features)?;
            let seed = context.seed.child("tuned", features);
            let share = (features * features) as f64 / (2 * total * Method::ALL.len()) as f64;
            let episodes = settings.tuned.judged_episodes;
            let work = |method: Method| -> Result<u64> {
                let learner = method.as_printed(&settings.learner);
                Ok(learner.run(&chain, &[episodes], seed.child("work", 0))?[0].multiply_adds)
            };
            let outcome = |method, episodes| {
                tune_and_run(settings, context.share(share), &chain, method, episodes, seed)
            };
            let budget = work(Method::InfiniteDyna)?;
            let (mut equal_data, mut equal_work) = (Vec::new(), Vec::new());
            for method in Method::ALL {
                let affordable = (u64::from(episodes) * budget / work(method)?).max(1) as u32;
                let at_equal_data = outcome(method, episodes)?;
                if affordable == episodes {
                    equal_work.push(at_equal_data.clone());
                } else {
                    equal_work.push(outcome(method, affordable)?);
                }
                equal_data.push(at_equal_data);
            }
            let states = chain.mdp().choice_count();
            chains.push(OnChain { states, equal_data, equal_work });
        }
        Ok(Self { chains })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let episodes = settings.tuned.judged_episodes;
        for chain in &self.chains {
            for (data, work) in chain.equal_data.iter().zip(&chain.equal_work) {
                let id = format!("tuned_{}.{}", chain.states, data.method.id());
                findings.metric(format!("{id}.rmse_at_{episodes}"), mean(&data.final_errors));
                findings.metric(format!("{id}.rmse_at_equal_arithmetic"), mean(&work.final_errors));
            }
            claims(chain, episodes, findings)?;
        }
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table =
            Table::new(["States", "Method", "RMSE at equal data", "RMSE at equal arithmetic"]);
        for OnChain { states, equal_data, equal_work } in &self.chains {
            for (data, work) in equal_data.iter().zip(equal_work) {
                table.push([
                    (*states).into(),
                    data.method.name().into(),
                    format!("{:.3}", Estimate::mean(&data.final_errors)?).into(),
                    format!("{:.3}", Estimate::mean(&work.final_errors)?).into(),
                ]);
            }
        }
        section.table("table", table)
    }
}

/// Tunes `method` for its error after the `last` episode, and measures that error.
fn tune_and_run(
    settings: &Settings,
    context: Context,
    chain: &BoyanChain,
    method: Method,
    last: u32,
    seed: Seed,
) -> Result<Outcome> {
    // A whole search moves the progress bar. Its own jobs only let the work be stopped.
    let within = context.share(0.0);
    let final_errors = context.run(seed, settings.tuned.searches, |_, seed| {
        let best = search(settings, within, chain, method, last, seed)?;
        let sets = within.run(seed, settings.tuned.sets, |set, _| {
            Ok(best.run(chain, &[last], seed.child("set", set))?[0].error)
        })?;
        Ok(mean(&sets))
    })?;
    Ok(Outcome { method, final_errors })
}

fn search(
    Settings { learner, tuned, .. }: &Settings,
    context: Context,
    chain: &BoyanChain,
    method: Method,
    episodes: u32,
    seed: Seed,
) -> Result<Learner> {
    let mut rng = seed.child("candidates", 0).rng();
    let printed = method.as_printed(learner);
    let drawn = (1..tuned.candidates).map(|_| draw(printed, &tuned.ranges, &mut rng));
    let candidates: Vec<Learner> = [printed].into_iter().chain(drawn).collect();
    let loss = |learner: &Learner, _, seed: Seed| {
        methods::loss(learner.run(chain, &[episodes], seed).map(|run| run[0].error))
    };
    Ok(context.screen(seed, &candidates, tuned.tuning_runs, loss)?.best)
}

/// Every setting is drawn for every method, so that all methods get the same candidates.
fn draw(printed: Learner, ranges: &Ranges, rng: &mut Rng) -> Learner {
    let mut between = |ends| log_uniform(ends, rng);
    Learner {
        rate: Schedule::by_episode(between(ranges.rate), between(ranges.rate_delay)),
        model_rate: Schedule::by_step(between(ranges.model_rate), between(ranges.model_rate_delay)),
        regularisation: between(ranges.regularisation),
        lambda: between(ranges.lambda),
        planning_rate: between(ranges.planning_rate),
        ..printed
    }
}

fn claims(chain: &OnChain, episodes: u32, findings: &mut Findings) -> Result<()> {
    let ratio = |outcomes: &[Outcome], rival: Method| -> Result<Estimate> {
        let errors = |method| {
            let outcome = outcomes.iter().find(|outcome| outcome.method == method);
            outcome.map(|outcome| &outcome.final_errors).ok_or("a method was not run")
        };
        Ok(Estimate::paired_ratio(errors(rival)?, errors(Method::InfiniteDyna)?)?)
    };
    let states = chain.states;
    let mut claims = Claims::new(findings, "Our question", Setting::Extension);
    for rival in [Method::Td, Method::Dyna(1), Method::Lstd] {
        let (id, name) = (rival.id(), rival.name());
        claims.add(
            &format!("tuned_{states}.beats_{id}"),
            &format!("Is Dyna(∞) faster than {name} when both are tuned, on {states} states?"),
            &format!("RMSE of {name} over that of Dyna(∞), at episode {episodes},"),
            Rule::Above(1.0),
            ratio(&chain.equal_data, rival)?,
        );
    }
    for rival in [Method::Td, Method::Lstd] {
        let (id, name) = (rival.id(), rival.name());
        claims.add(
            &format!("tuned_{states}.beats_{id}_at_equal_arithmetic"),
            &format!("Is Dyna(∞) faster than {name} for the same arithmetic, on {states} states?"),
            &format!("RMSE of {name} over that of Dyna(∞), within the multiply-adds of {episodes} episodes of Dyna(∞),"),
            Rule::Above(1.0),
            ratio(&chain.equal_work, rival)?,
        );
    }
    Ok(())
}
