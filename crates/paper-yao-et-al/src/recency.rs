//! Section 5.1: more weight on recent experience, on a chain that changes.

use dyna_lambda::{DynaError, Schedule};
use mdp_core::{Rng, Seed};
use mdp_domains::BoyanChain;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_experiments::{Curves, log_uniform};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::methods::{Learner, Method, error_on, learn_episode, loss};
use crate::settings::{MAX_RATE, RecencySettings, Settings, check_ranges};

/// The error is drawn as means over this many stretches of each period.
const STRETCHES: usize = 10;

/// A method, and whether its recency weight has a floor.
#[derive(Clone, Copy, Debug)]
struct Tracker {
    id: &'static str,
    name: &'static str,
    style: usize,
    method: Method,
    forgets: bool,
}

const DYNA: Tracker = Tracker {
    id: "dyna_inf",
    name: "Dyna(∞), recency",
    style: 0,
    method: Method::InfiniteDyna,
    forgets: true,
};
const TRACKERS: [Tracker; 5] = [
    DYNA,
    Tracker {
        id: "dyna_inf_average",
        name: "Dyna(∞), equal weights",
        style: 4,
        forgets: false,
        ..DYNA
    },
    Tracker {
        id: "lstd",
        name: "LSTD, equal weights",
        style: 3,
        method: Method::Lstd,
        forgets: false,
    },
    Tracker {
        id: "lstd_recency",
        name: "LSTD, recency",
        style: 1,
        method: Method::Lstd,
        forgets: true,
    },
    Tracker { id: "td", name: "TD(0)", style: 7, method: Method::Td, forgets: false },
];

/// Two chains that take turns.
struct Changing {
    chains: [BoyanChain; 2],
    /// The episodes of a turn.
    period: usize,
    turns: usize,
}

impl Changing {
    /// The error after each episode, against the values of the chain that it came from.
    fn errors(&self, learner: &Learner, seed: Seed) -> Result<Vec<f64>, DynaError> {
        let dimension = self.chains[0].features().dimension();
        let mut evaluator = learner.evaluator(dimension, seed.child("planning", 0))?;
        let mut rng = seed.child("trajectories", 0).rng();
        let mut errors = Vec::new();
        for episode in 0..self.turns * self.period {
            let chain = &self.chains[episode / self.period % 2];
            learn_episode(&mut *evaluator, chain, &mut rng)?;
            errors.push(error_on(chain, &*evaluator)?);
        }
        Ok(errors)
    }

    /// The mean of the `errors` from the first change on.
    fn score(&self, errors: &[f64]) -> f64 {
        mean(&errors[self.period..])
    }
}

/// How one method did at one period.
#[derive(Clone, Debug)]
struct Outcome {
    /// The [score](Changing::score) of each search.
    scores: Vec<f64>,
    curves: Curves,
}

#[derive(Clone, Debug)]
pub(crate) struct Recency {
    /// For each period, of each of [`TRACKERS`].
    outcomes: Vec<Vec<Outcome>>,
}

impl Recency {
    /// The error of the tracker whose id is `rival` over that of the one whose id is `own`, at each period.
    fn ratios(&self, rival: &str, own: &str) -> Result<Vec<Estimate>> {
        let place = |id| TRACKERS.iter().position(|it| it.id == id).ok_or("a method was not run");
        let (rival, own) = (place(rival)?, place(own)?);
        let ratio =
            |at: &Vec<Outcome>| Ok(Estimate::paired_ratio(&at[rival].scores, &at[own].scores)?);
        self.outcomes.iter().map(ratio).collect()
    }
}

impl Experiment for Recency {
    type Settings = Settings;

    const NAME: &str = "recency";
    const PROSE: &str = include_str!("../prose/recency.md");
    const COST: f64 = 1.5;

    fn check(Settings { chain, learner, recency, .. }: &Settings) -> Result<()> {
        chain.check()?;
        learner.check()?;
        check_range("recency.long_steps", recency.long_steps, 0.0..=1.0)?;
        check_list("recency.periods", &recency.periods, STRETCHES..=10_000)?;
        check_range("recency.turns", recency.turns, 2..=100)?;
        check_range("recency.searches", recency.searches, 2..=100)?;
        check_range("recency.candidates", recency.candidates, 1..=10_000)?;
        check_range("recency.tuning_runs", recency.tuning_runs, 1..=100)?;
        check_runs("recency.sets", recency.sets)?;
        let ranges = &recency.ranges;
        check_ranges(
            "recency.ranges",
            &[
                ("rate", ranges.rate, MAX_RATE),
                ("planning_rate", ranges.planning_rate, MAX_RATE),
                ("recency", ranges.recency, 0.5),
            ],
        )
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let RecencySettings { long_steps, ref periods, turns, .. } = settings.recency;
        let first = BoyanChain::new(settings.chain.features)?;
        let second = first.with_long_steps(long_steps).ok_or("recency.long_steps is no chance")?;
        let total = periods.iter().sum::<usize>() * TRACKERS.len();
        let mut outcomes = Vec::new();
        for &period in periods {
            let world = Changing { chains: [first.clone(), second.clone()], period, turns };
            let context = context.share(period as f64 / total as f64);
            let tracked = TRACKERS.map(|tracker| tune_and_run(settings, context, &world, tracker));
            outcomes.push(tracked.into_iter().collect::<Result<_>>()?);
        }
        Ok(Self { outcomes })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        for (period, outcomes) in settings.recency.periods.iter().zip(&self.outcomes) {
            for (tracker, outcome) in TRACKERS.iter().zip(outcomes) {
                let id = format!("recency.every_{period}.{}.rmse", tracker.id);
                findings.metric(id, mean(&outcome.scores));
            }
        }
        // We chose the periods, so a verdict must hold at all of them.
        let spanning = |ratios: Vec<Estimate>| -> Result<Estimate> {
            Ok(Estimate::least(&ratios)?.spanning(&ratios))
        };
        let quantity = |rival: &str| {
            format!(
                "RMSE of {rival} over that of Dyna(∞) with recency, at the least favourable period (the interval spans all)"
            )
        };
        // Each method is set against itself, since a constant TD step alone would beat plain LSTD.
        let gains =
            [self.ratios("dyna_inf_average", DYNA.id)?, self.ratios("lstd", "lstd_recency")?];
        Claims::new(findings, "Section 5.1", Setting::Reconstructed).add(
            "recency.favours_recent_experience",
            "A step β above 1/T puts more weight on recent experience, where LSTD weighs all equally.",
            "RMSE on a changing chain with equal weights over that with recency, for Dyna(∞) or LSTD, whichever gains less, at the least favourable period (the interval spans all)",
            Rule::Above(1.0),
            spanning(gains.concat())?,
        );
        let mut claims = Claims::new(findings, "Our question", Setting::Extension);
        for (id, name) in [("lstd_recency", "LSTD with the same weights"), ("td", "TD(0)")] {
            claims.add(
                &format!("recency.beats_{id}"),
                &format!("Does Dyna(∞) with recency follow a changing chain better than {name}?"),
                &quantity(name),
                Rule::Above(1.0),
                spanning(self.ratios(id, DYNA.id)?)?,
            );
        }
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let mut charts = Vec::new();
        for (period, outcomes) in settings.recency.periods.iter().zip(&self.outcomes) {
            let mut series = Vec::new();
            for (tracker, outcome) in TRACKERS.iter().zip(outcomes) {
                series.push(Series::line(tracker.name, tracker.style, outcome.curves.mean()?));
            }
            charts.push(Chart {
                title: format!("A change every {period} episodes"),
                x: Axis::linear("Episodes"),
                y: Axis::linear("RMSE").including(0.0),
                series,
            });
        }
        section.figure(Figure::charts("recency", &charts)?)
    }
}

fn tune_and_run(
    settings: &Settings,
    context: Context,
    world: &Changing,
    tracker: Tracker,
) -> Result<Outcome> {
    let RecencySettings { searches, candidates, tuning_runs, sets, .. } = settings.recency;
    let episodes = world.turns * world.period;
    let within = context.share(0.0);
    let runs = context.run(context.seed.child("recency", world.period), searches, |_, seed| {
        let mut rng = seed.child("candidates", 0).rng();
        let candidates = Vec::from_iter((0..candidates).map(|_| draw(settings, tracker, &mut rng)));
        let tuned = within.screen(seed, &candidates, tuning_runs, |learner, _, seed| {
            loss(world.errors(learner, seed).map(|errors| world.score(&errors)))
        })?;
        let mut means = vec![0.0; episodes];
        for set in 0..sets {
            let errors = world.errors(&tuned.best, seed.child("set", set))?;
            means.iter_mut().zip(errors).for_each(|(mean, error)| *mean += error / sets as f64);
        }
        Ok(means)
    })?;
    let stretches = 1..=STRETCHES * world.turns;
    let ends = Vec::from_iter(stretches.map(|stretch| stretch * world.period / STRETCHES));
    Ok(Outcome {
        scores: runs.iter().map(|errors| world.score(errors)).collect(),
        curves: Curves::of_stretches(&ends, &runs)?,
    })
}

/// Every setting is drawn for every method, so that all get the same candidates.
fn draw(settings: &Settings, tracker: Tracker, rng: &mut Rng) -> Learner {
    let ranges = &settings.recency.ranges;
    let floor = log_uniform(ranges.recency, rng);
    Learner {
        rate: Schedule::constant(log_uniform(ranges.rate, rng)),
        planning_rate: log_uniform(ranges.planning_rate, rng),
        recency: Schedule::AVERAGE.at_least(if tracker.forgets { floor } else { 0.0 }),
        ..tracker.method.as_printed(&settings.learner)
    }
}
