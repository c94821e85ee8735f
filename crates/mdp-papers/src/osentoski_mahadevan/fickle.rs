//! Flat Q-learning beside MAXQ, both with tables, on Dietterich's fickle Taxi.

use hrl_maxq::Maxq;
use mdp_core::Seed;
use mdp_core::learn::Exploration::{self, Boltzmann, EpsilonGreedy};
use mdp_core::learn::{Episode, QLearning};
use mdp_domains::taxi::Taxi;
use mdp_experiments::Curves;
use mdp_report::{Axis, Chart, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use super::world::{LIMIT, World};
use crate::claims::Claims;
use crate::paper::{Context, Result};

const EPISODES: usize = 3000;
/// The last episode of each stretch over which the curves are averaged.
const STRETCHES: [usize; 16] =
    [1, 3, 10, 20, 30, 50, 100, 200, 300, 500, 700, 1000, 1500, 2000, 2500, EPISODES];
const STEP_SIZES: [f64; 5] = [0.1, 0.2, 0.35, 0.6, 1.0];
const EXPLORATIONS: [Exploration; 3] = [Exploration::GREEDY, EpsilonGreedy(0.05), Boltzmann(0.3)];

/// A step size, and a way to explore.
type Settings = (f64, Exploration);
type Learner = fn(&World, Settings, Seed) -> Result<Vec<Episode>>;

const LEARNERS: [(&str, &str, Learner); 2] =
    [("maxq", "MAXQ", maxq), ("flat", "Flat Q-learning", flat)];

fn maxq(world: &World, (step_size, exploration): Settings, seed: Seed) -> Result<Vec<Episode>> {
    let settings = Maxq::new(&world.hierarchy, step_size).exploration(exploration);
    let (mut agent, mut rng) = (settings.agent()?, seed.rng());
    (0..EPISODES).map(|_| Ok(agent.episode(&world.mdp, LIMIT, &mut rng)?)).collect()
}

fn flat(world: &World, (step_size, exploration): Settings, seed: Seed) -> Result<Vec<Episode>> {
    let settings = QLearning::tabular(step_size).exploration(exploration);
    let (mut agent, mut rng) = (settings.agent(&world.mdp)?, seed.rng());
    (0..EPISODES).map(|_| Ok(agent.episode(&world.mdp, LIMIT, &mut rng)?)).collect()
}

fn returns(run: &[Episode]) -> Vec<f64> {
    run.iter().map(|episode| episode.reward).collect()
}

pub(super) fn comparison(
    Context { seed, scale, runner }: Context,
    findings: &mut Findings,
) -> Result<()> {
    let (tuning_runs, trials) = scale.pick((4, 30), (1, 6));
    let world = World::new(Taxi::fickle())?;
    findings.metric("fickle.optimal_return", world.optimal_return()?);
    let candidates = STEP_SIZES.map(|step| EXPLORATIONS.map(|exploration| (step, exploration)));
    let candidates = candidates.as_flattened();

    let (mut series, mut scores) = (Vec::new(), Vec::new());
    for (style, (id, name, learner)) in LEARNERS.into_iter().enumerate() {
        let loss = |&settings: &Settings, _, seed| {
            learner(&world, settings, seed).map(|run| -mean(&returns(&run)))
        };
        let tuned = runner.tune(
            &format!("Fickle Taxi: tuning {name}"),
            seed,
            candidates,
            tuning_runs,
            loss,
        );
        let best = tuned.map_err(|error| error.to_string())?.best;
        let runs = runner.run(&format!("Fickle Taxi: {name}"), seed, trials, |_, seed| {
            learner(&world, best, seed)
        })?;

        let steps =
            |run: &Vec<Episode>| run.iter().map(|episode| f64::from(episode.steps)).collect();
        let steps: Vec<Vec<f64>> = runs.iter().map(steps).collect();
        series.push(Series::line(name, style, Curves::of_stretches(&STRETCHES, &steps)?.mean()?));
        let returns: Vec<Vec<f64>> = runs.iter().map(|run| returns(run)).collect();
        let last = Curves::of_stretches(&STRETCHES, &returns)?.at(EPISODES as f64)?;
        let whole: Vec<f64> = returns.iter().map(|run| mean(run)).collect();
        findings.metric(format!("fickle.{id}.mean_return"), mean(&whole));
        findings.metric(format!("fickle.{id}.final_return"), mean(&last));
        findings.metric(format!("fickle.{id}.step_size"), best.0);
        scores.push(whole);
    }
    let (x, y) = (Axis::logarithmic("Episode"), Axis::logarithmic("Steps"));
    let chart = Chart { title: "The fickle Taxi".into(), x, y, series };
    findings.figures.push(Figure::charts("fickle", &[chart])?.captioned(
        "With and without a hierarchy",
        format!(
            "Moves slip, and the passenger may change the destination. Both learners keep tables, and get the best of \
             the same {} settings of step size and exploration, by their mean return on other seeds. Means over \
             {trials} trials, with 95% bands.",
            candidates.len()
        ),
    ));
    Claims::new(findings, "Section 1", Setting::Extension).add(
        "hierarchy_speeds_learning",
        "A task hierarchy speeds up learning.",
        "mean return of MAXQ less that of flat Q-learning, over 3,000 episodes of the fickle Taxi,",
        Rule::Above(0.0),
        Estimate::paired_difference(&scores[0], &scores[1])?,
    );
    Ok(())
}
