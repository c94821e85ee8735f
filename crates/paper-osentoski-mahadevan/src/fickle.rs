//! Flat Q-learning beside MAXQ, both with tables, on Dietterich's fickle Taxi.

use hrl_maxq::Maxq;
use mdp_core::Seed;
use mdp_core::hierarchy::Abstraction;
use mdp_core::learn::Exploration::{self, Boltzmann, EpsilonGreedy};
use mdp_core::learn::{Episode, Episodic, QLearning};
use mdp_domains::taxi::Taxi;
use mdp_experiments::Curves;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, with_commas,
};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::commitment::best_return;
use crate::curves::{OPTIMUM_STYLE, stretches};
use crate::settings::{FickleSettings, Settings, check_trials};
use crate::world::World;

/// The last episode of each of the first stretches over which the curves are averaged.
const STRETCHES: [usize; 14] = [1, 3, 10, 20, 30, 50, 100, 200, 300, 500, 700, 1000, 1500, 2000];

#[derive(Clone, Copy, Debug)]
struct Candidate {
    step_size: f64,
    exploration: Exploration,
}

#[derive(Clone, Copy, Debug)]
enum Learner {
    Maxq,
    Flat,
    /// MAXQ in which every task sees the whole state, as the flat learner does.
    Unabstracted,
}

/// One learner's trials with its best candidate.
#[derive(Clone, Debug)]
struct Outcome {
    best: Candidate,
    steps: Curves,
    returns: Curves,
    /// Each trial's mean return, over all its episodes and over the last.
    mean_returns: Vec<f64>,
    final_returns: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fickle {
    optimal_return: f64,
    best_hierarchical_return: f64,
    maxq: Outcome,
    flat: Outcome,
    unabstracted: Outcome,
    /// For each trial, what [`settled_return`] gives.
    settled_returns: Vec<f64>,
}

impl Experiment for Fickle {
    type Settings = Settings;

    const NAME: &str = "fickle";
    const PROSE: &str = include_str!("../prose/fickle.md");
    const COST: f64 = 6.3;

    fn check(settings: &Settings) -> Result<()> {
        let fickle = &settings.fickle;
        let episodes = fickle.episodes;
        check_trials(settings, "fickle", fickle.trials, episodes)?;
        check_range("fickle.last", fickle.last, 1..=episodes - 1)?;
        check_range("fickle.late", fickle.late, 1..=episodes)?;
        check_range("fickle.slip", fickle.slip, 0.0..=0.6)?;
        check_range("fickle.fickleness", fickle.fickleness, 0.0..=1.0)?;
        check_range("fickle.decay", fickle.decay, 0.9..=1.0)?;
        check_list("fickle.step_sizes", &fickle.step_sizes, 1e-6..=1.0)?;
        check_list("fickle.epsilons", &fickle.epsilons, 0.0..=1.0)?;
        check_list("fickle.temperatures", &fickle.temperatures, 1e-6..=1e6)?;
        Ok(check_range("fickle.tuning_runs", fickle.tuning_runs, 1..=100)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let fickle = &settings.fickle;
        let world = World::new(
            Taxi::dietterich().with_slip(fickle.slip)?.with_fickleness(fickle.fickleness)?,
        )?;
        let context = context.branch("fickle").share(1.0 / 7.0);
        let outcome = |learner: Learner| learner.tune_and_run(settings, context, &world);
        let maxq = outcome(Learner::Maxq)?;
        let settled_returns = context.run(context.seed, fickle.trials, |_, seed| {
            settled_return(settings, &world, maxq.best, seed)
        })?;
        Ok(Self {
            optimal_return: world.optimal_return()?,
            best_hierarchical_return: best_return(&world)?,
            maxq,
            flat: outcome(Learner::Flat)?,
            unabstracted: outcome(Learner::Unabstracted)?,
            settled_returns,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let Self { maxq, flat, unabstracted, .. } = self;
        findings.metric("fickle.optimal_return", self.optimal_return);
        findings.metric("fickle.best_hierarchical_return", self.best_hierarchical_return);
        findings.metric("fickle.maxq.settled_return", mean(&self.settled_returns));
        for (id, outcome) in [("maxq", maxq), ("flat", flat), ("unabstracted", unabstracted)] {
            findings.metric(format!("fickle.{id}.mean_return"), mean(&outcome.mean_returns));
            findings.metric(format!("fickle.{id}.final_return"), mean(&outcome.final_returns));
            findings.metric(format!("fickle.{id}.step_size"), outcome.best.step_size);
        }

        let episodes = with_commas(settings.fickle.episodes as u64);
        let quantity = &format!(
            "mean return of MAXQ less that of flat Q-learning, over {episodes} episodes of the fickle Taxi,"
        );
        Claims::new(findings, "Our question", Setting::Extension)
            .add(
                "hierarchy_speeds_learning",
                "Does a task hierarchy with state abstraction speed up learning?",
                quantity,
                Rule::Above(0.0),
                Estimate::paired_difference(&maxq.mean_returns, &flat.mean_returns)?,
            )
            .add(
                "hierarchy_alone_speeds_learning",
                "Does the hierarchy speed up learning without state abstraction too?",
                quantity,
                Rule::Above(0.0),
                Estimate::paired_difference(&unabstracted.mean_returns, &flat.mean_returns)?,
            )
            .add(
                "hierarchy_ends_ahead",
                "Could the hierarchy, however it is tuned, be ahead at the end?",
                &format!("best expected return of the hierarchy less the return of flat Q-learning in its last {} episodes", settings.fickle.last),
                Rule::Above(0.0),
                Estimate::mean(&flat.final_returns)?.map(|flat| self.best_hierarchical_return - flat),
            );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let fickle = &settings.fickle;
        let (mut series, mut late) = (Vec::new(), Vec::new());
        for (name, style, outcome) in [
            ("MAXQ with state abstraction", 0, &self.maxq),
            ("Flat Q-learning", 1, &self.flat),
            ("MAXQ without it", 2, &self.unabstracted),
        ] {
            series.push(Series::line(name, style, outcome.steps.mean()?));
            let mut returns = outcome.returns.mean()?;
            returns.retain(|&(episode, _)| episode >= fickle.late as f64);
            late.push(Series::line(name, style, returns));
        }
        for (name, style, level) in [
            ("Optimum", OPTIMUM_STYLE, self.optimal_return),
            ("Best for the hierarchy", 6, self.best_hierarchical_return),
        ] {
            let ends = [fickle.late, fickle.episodes].map(|x| (x as f64, Estimate::exact(level)));
            late.push(Series::line(name, style, ends));
        }
        let (x, y) = (Axis::logarithmic("Episode"), Axis::logarithmic("Steps"));
        let whole = Chart { title: "The fickle Taxi".into(), x, y, series };
        let (x, y) = (Axis::linear("Episode"), Axis::linear("Return"));
        let late = Chart { title: "Late in learning".into(), x, y, series: late };

        section.fill("candidates", candidates(fickle).len());
        for (name, value) in [
            ("flat", mean(&self.flat.final_returns)),
            ("maxq", mean(&self.maxq.final_returns)),
            ("optimum", self.optimal_return),
            ("committed", self.best_hierarchical_return),
            ("settled", mean(&self.settled_returns)),
        ] {
            section.fill(name, format!("{value:.2}"));
        }
        section.figure(Figure::charts("fickle", &[whole, late])?)
    }
}

fn candidates(fickle: &FickleSettings) -> Vec<Candidate> {
    let mut explorations = vec![Exploration::GREEDY];
    explorations.extend(fickle.epsilons.iter().copied().map(EpsilonGreedy));
    explorations.extend(fickle.temperatures.iter().copied().map(Boltzmann));
    let mut candidates = Vec::new();
    for &step_size in &fickle.step_sizes {
        for &exploration in &explorations {
            candidates.push(Candidate { step_size, exploration });
        }
    }
    candidates
}

impl Learner {
    fn tune_and_run(self, settings: &Settings, context: Context, world: &World) -> Result<Outcome> {
        let fickle = &settings.fickle;
        let seed = context.seed;
        let loss = |&candidate: &Candidate, _, seed| {
            Ok(-mean(&returns(&self.trial(settings, world, candidate, seed)?)))
        };
        let best = context.screen(seed, &candidates(fickle), fickle.tuning_runs, loss)?.best;
        let trials =
            context.run(seed, fickle.trials, |_, seed| self.trial(settings, world, best, seed))?;

        let ends = stretches(&STRETCHES, fickle.last, fickle.episodes);
        let all_steps = Vec::from_iter(trials.iter().map(|trial| steps(trial)));
        let all_returns = Vec::from_iter(trials.iter().map(|trial| returns(trial)));
        let returns = Curves::of_stretches(&ends, &all_returns)?;
        Ok(Outcome {
            best,
            steps: Curves::of_stretches(&ends, &all_steps)?,
            mean_returns: all_returns.iter().map(|trial| mean(trial)).collect(),
            final_returns: returns.at(fickle.episodes as f64)?,
            returns,
        })
    }

    fn trial(
        self,
        settings: &Settings,
        world: &World,
        Candidate { step_size, exploration }: Candidate,
        seed: Seed,
    ) -> Result<Vec<Episode>> {
        let World { mdp, hierarchy, .. } = world;
        let episodes = 0..settings.fickle.episodes;
        let limit = settings.step_limit;
        let mut rng = seed.rng();
        if let Self::Flat = self {
            let mut agent = QLearning::tabular(step_size).exploration(exploration).agent(mdp)?;
            return episodes.map(|_| Ok(agent.episode(mdp, limit, &mut rng)?)).collect();
        }
        let mut maxq = Maxq::new(hierarchy, step_size).exploration(exploration);
        if let Self::Unabstracted = self {
            let whole_state = Abstraction::identity(mdp.state_count());
            for task in hierarchy.tasks() {
                maxq = maxq.abstraction_of(hierarchy.name(task), whole_state.clone());
            }
        }
        let mut agent = maxq.agent()?;
        episodes.map(|_| Ok(agent.episode(mdp, limit, &mut rng)?)).collect()
    }
}

/// The mean return at the end of a trial of MAXQ that goes on as long again, with shrinking steps.
fn settled_return(
    settings: &Settings,
    world: &World,
    candidate: Candidate,
    seed: Seed,
) -> Result<f64> {
    let FickleSettings { episodes, last, decay, .. } = settings.fickle;
    let maxq = Maxq::new(&world.hierarchy, candidate.step_size).exploration(candidate.exploration);
    let mut agent = maxq.agent()?;
    let mut rng = seed.rng();
    let mut returns = Vec::new();
    for episode in 0..2 * episodes {
        if episode >= episodes {
            agent.decay_step_sizes(decay)?;
        }
        returns.push(agent.episode(&world.mdp, settings.step_limit, &mut rng)?.reward);
    }
    Ok(mean(&returns[returns.len() - last..]))
}

fn returns(run: &[Episode]) -> Vec<f64> {
    run.iter().map(|episode| episode.reward).collect()
}

fn steps(run: &[Episode]) -> Vec<f64> {
    run.iter().map(|episode| f64::from(episode.steps)).collect()
}
