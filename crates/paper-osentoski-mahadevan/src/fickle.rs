//! Flat Q-learning beside MAXQ, both with tables, on Dietterich's fickle Taxi.

use hrl_maxq::Maxq;
use mdp_core::Seed;
use mdp_core::hierarchy::Abstraction;
use mdp_core::learn::Exploration::{self, Boltzmann, EpsilonGreedy};
use mdp_core::learn::{Episode, Episodic, QLearning};
use mdp_domains::taxi::Taxi;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::commitment::best_return;
use crate::world::{LIMIT, World};

const EPISODES: usize = 3000;
/// So many episodes count as the end of a run.
const LAST: usize = 500;
/// The last episode of each stretch over which the curves are averaged.
const STRETCHES: [usize; 16] =
    [1, 3, 10, 20, 30, 50, 100, 200, 300, 500, 700, 1000, 1500, 2000, EPISODES - LAST, EPISODES];
/// The curves of return start here, where they are near enough to the optimum to share its axis.
const LATE: f64 = 700.0;
const DECAY: f64 = 0.999;
const STEP_SIZES: [f64; 5] = [0.1, 0.2, 0.35, 0.6, 1.0];
const EXPLORATIONS: [Exploration; 3] = [Exploration::GREEDY, EpsilonGreedy(0.05), Boltzmann(0.3)];

/// A step size, and a way to explore.
type Settings = (f64, Exploration);
type Learner = fn(&World, Settings, Seed) -> Result<Vec<Episode>>;

const LEARNERS: [(&str, &str, Learner); 3] = [
    ("maxq", "MAXQ with state abstraction", maxq),
    ("flat", "Flat Q-learning", flat),
    ("unabstracted", "MAXQ without it", unabstracted),
];

fn maxq(world: &World, (step_size, exploration): Settings, seed: Seed) -> Result<Vec<Episode>> {
    learn(world, &Maxq::new(&world.hierarchy, step_size).exploration(exploration), seed)
}

/// Every task sees the whole state, as the flat learner does.
fn unabstracted(
    world: &World,
    (step_size, exploration): Settings,
    seed: Seed,
) -> Result<Vec<Episode>> {
    let (hierarchy, all) = (&world.hierarchy, Abstraction::identity(world.mdp.state_count()));
    let settings = Maxq::new(hierarchy, step_size).exploration(exploration);
    learn(
        world,
        &hierarchy.tasks().fold(settings, |settings, task| {
            settings.abstraction_of(hierarchy.name(task), all.clone())
        }),
        seed,
    )
}

fn learn(world: &World, settings: &Maxq, seed: Seed) -> Result<Vec<Episode>> {
    let (mut agent, mut rng) = (settings.agent()?, seed.rng());
    (0..EPISODES).map(|_| Ok(agent.episode(&world.mdp, LIMIT, &mut rng)?)).collect()
}

/// The mean return at the end of a run of MAXQ that goes on as long again, with shrinking steps.
fn settled(world: &World, (step_size, exploration): Settings, seed: Seed) -> Result<f64> {
    let settings = Maxq::new(&world.hierarchy, step_size).exploration(exploration);
    let (mut agent, mut rng, mut returns) = (settings.agent()?, seed.rng(), Vec::new());
    for episode in 0..2 * EPISODES {
        agent.decay_step_sizes(if episode < EPISODES { 1.0 } else { DECAY })?;
        returns.push(agent.episode(&world.mdp, LIMIT, &mut rng)?.reward);
    }
    Ok(mean(&returns[returns.len() - LAST..]))
}

fn flat(world: &World, (step_size, exploration): Settings, seed: Seed) -> Result<Vec<Episode>> {
    let settings = QLearning::tabular(step_size).exploration(exploration);
    let (mut agent, mut rng) = (settings.agent(&world.mdp)?, seed.rng());
    (0..EPISODES).map(|_| Ok(agent.episode(&world.mdp, LIMIT, &mut rng)?)).collect()
}

fn returns(run: &[Episode]) -> Vec<f64> {
    run.iter().map(|episode| episode.reward).collect()
}

pub(crate) fn comparison(
    Context { seed, scale, runner }: Context,
    findings: &mut Findings,
) -> Result<()> {
    let (tuning_runs, trials) = scale.pick((4, 30), (1, 6));
    let world = World::new(Taxi::fickle())?;
    let (optimum, committed) = (world.optimal_return()?, best_return(&world)?);
    findings.metric("fickle.optimal_return", optimum);
    findings.metric("fickle.best_hierarchical_return", committed);
    let candidates = STEP_SIZES.map(|step| EXPLORATIONS.map(|exploration| (step, exploration)));
    let candidates = candidates.as_flattened();

    let (mut series, mut late) = (Vec::new(), Vec::new());
    let (mut scores, mut ends, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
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
        let curves = Curves::of_stretches(&STRETCHES, &returns)?;
        late.push(Series::line(name, style, curves.mean()?.into_iter().filter(|at| at.0 >= LATE)));
        let last = curves.at(EPISODES as f64)?;
        let whole: Vec<f64> = returns.iter().map(|run| mean(run)).collect();
        findings.metric(format!("fickle.{id}.mean_return"), mean(&whole));
        findings.metric(format!("fickle.{id}.final_return"), mean(&last));
        findings.metric(format!("fickle.{id}.step_size"), best.0);
        scores.push(whole);
        ends.push(last);
        chosen.push(best);
    }
    let settled = runner.run("Fickle Taxi: shrinking steps", seed, trials, |_, seed| {
        settled(&world, chosen[0], seed)
    })?;
    findings.metric("fickle.maxq.settled_return", mean(&settled));

    for (name, style, level) in [("Optimum", 7, optimum), ("Best for the hierarchy", 6, committed)]
    {
        late.push(Series::line(
            name,
            style,
            [LATE, EPISODES as f64].map(|x| (x, Estimate::exact(level))),
        ));
    }
    let (x, y) = (Axis::logarithmic("Episode"), Axis::logarithmic("Steps"));
    let whole = Chart { title: "The fickle Taxi".into(), x, y, series };
    let (x, y) = (Axis::linear("Episode"), Axis::linear("Return"));
    let late = Chart { title: "Late in learning".into(), x, y, series: late };
    findings.figures.push(Figure::charts("fickle", &[whole, late])?.captioned(
        "With and without a hierarchy",
        format!(
            "Moves slip, and the passenger may change the destination. All learners keep tables, and get the best of \
             the same {} settings of step size and exploration, by their mean return on other seeds. Means over \
             {trials} trials, with 95% bands. Over the last {LAST} episodes the flat learner returns {:.2} and MAXQ with \
             abstraction {:.2}, where the optimum is {optimum:.2}. A navigate cannot turn round when the passenger \
             changes the destination, so the hierarchy can reach only {committed:.2}, computed exactly. With as many \
             episodes again and shrinking step sizes, MAXQ comes to {:.2}.",
            candidates.len(),
            mean(&ends[1]),
            mean(&ends[0]),
            mean(&settled),
        ),
    ));
    claims(&scores, &ends, findings)
}

/// Takes each trial's mean return, over all its episodes and over the last, for each of [`LEARNERS`].
fn claims(scores: &[Vec<f64>], ends: &[Vec<f64>], findings: &mut Findings) -> Result<()> {
    let quantity =
        "mean return of MAXQ less that of flat Q-learning, over 3,000 episodes of the fickle Taxi,";
    Claims::new(findings, "Section 1", Setting::Extension).add(
        "hierarchy_speeds_learning",
        "A task hierarchy with state abstraction speeds up learning.",
        quantity,
        Rule::Above(0.0),
        Estimate::paired_difference(&scores[0], &scores[1])?,
    );
    Claims::new(findings, "Our question", Setting::Extension)
        .add(
            "hierarchy_alone_speeds_learning",
            "The hierarchy speeds up learning without state abstraction too.",
            quantity,
            Rule::Above(0.0),
            Estimate::paired_difference(&scores[2], &scores[1])?,
        )
        .add(
            "hierarchy_ends_ahead",
            "With state abstraction, the hierarchy is still ahead at the end.",
            "the same difference over the last 500 episodes",
            Rule::Above(0.0),
            Estimate::paired_difference(&ends[0], &ends[1])?,
        );
    Ok(())
}
