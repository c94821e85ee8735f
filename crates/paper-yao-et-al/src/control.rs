//! Section 7's future work: Dyna(k) for control, on mountain car.

use dyna_lambda::{Controller, Dyna, DynaError, Evaluator, Horizon, Lstd, Schedule, Td};
use mdp_core::features::Tiles;
use mdp_core::learn::{Episodic, Exploration, LearnError};
use mdp_core::{Rng, Seed, Simulated};
use mdp_domains::MountainCar;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range, check_runs};
use mdp_experiments::{Curves, Search, Trial, log_uniform};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, Table, mean,
    significant,
};

use crate::methods::Method;
use crate::settings::{
    ControlRanges, ControlSettings, MAX_PLANNING_STEPS, MAX_RATE, Settings, check_ranges,
};

/// What a [`Controller`] learns its Q-values with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Evaluation {
    Sarsa,
    SarsaLambda,
    GradientDyna,
    SingleStepDyna,
    InfiniteDyna,
    Lstd,
}

impl Evaluation {
    const ALL: [Self; 6] = [
        Self::Sarsa,
        Self::SarsaLambda,
        Self::GradientDyna,
        Self::SingleStepDyna,
        Self::InfiniteDyna,
        Self::Lstd,
    ];

    /// Its id, its name and its style.
    fn labels(self) -> (String, String, usize) {
        let method = match self {
            Self::Sarsa => return ("sarsa".into(), "Sarsa".into(), Method::Td.style()),
            Self::SarsaLambda => return ("sarsa_lambda".into(), "Sarsa(λ)".into(), 2),
            Self::GradientDyna => Method::GradientDyna,
            Self::SingleStepDyna => Method::Dyna(1),
            Self::InfiniteDyna => Method::InfiniteDyna,
            Self::Lstd => Method::Lstd,
        };
        (method.id(), method.name(), method.style())
    }
}

/// A method reads the settings that it has ranges for.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    rate: f64,
    trace_decay: f64,
    model_rate: f64,
    planning_rate: f64,
    regularisation: f64,
    recency: f64,
}

impl Candidate {
    fn draw(ranges: &ControlRanges, rng: &mut Rng) -> Self {
        let mut draw = |ends: Option<[f64; 2]>| ends.map_or(0.0, |ends| log_uniform(ends, rng));
        Self {
            rate: draw(ranges.rate),
            trace_decay: 1.0 - draw(ranges.trace_loss),
            model_rate: draw(ranges.model_rate),
            planning_rate: draw(ranges.planning_rate),
            regularisation: draw(ranges.regularisation),
            recency: draw(ranges.recency),
        }
    }
}

/// One run.
#[derive(Clone, Debug)]
struct Drive {
    /// The steps of each episode.
    steps: Vec<f64>,
    has_diverged: bool,
    multiply_adds: f64,
}

/// One run to be made.
struct Job<'a> {
    control: &'a ControlSettings,
    seed: Seed,
    /// The run stops once it has taken more steps than this.
    hopeless: f64,
}

impl Job<'_> {
    fn run(&self, evaluation: Evaluation, candidate: Candidate) -> Result<Drive> {
        let ControlSettings { discount, planning_steps, .. } = *self.control;
        let rate = Schedule::constant(candidate.rate);
        let model_rate = Schedule::constant(candidate.model_rate);
        let td = Td::new(rate).discount(discount);
        let lstd = Lstd::new().discount(discount).regularisation(candidate.regularisation);
        let multi_step = |horizon| {
            let recency = Schedule::AVERAGE.at_least(candidate.recency);
            Dyna::new(horizon).regularisation(candidate.regularisation).recency(recency)
        };
        let dyna = match evaluation {
            Evaluation::Sarsa => return self.drive(|size| td.learner(size)),
            Evaluation::SarsaLambda => {
                return self.drive(|size| td.lambda(candidate.trace_decay).learner(size));
            }
            Evaluation::Lstd => return self.drive(|size| lstd.learner(size)),
            Evaluation::GradientDyna => Dyna::gradient(model_rate),
            Evaluation::SingleStepDyna => multi_step(Horizon::Steps(1)).model_rate(model_rate),
            Evaluation::InfiniteDyna => multi_step(Horizon::Infinite),
        };
        let dyna = dyna
            .discount(discount)
            .rate(rate)
            .planning_rate(Schedule::constant(candidate.planning_rate))
            .planning_steps(planning_steps);
        self.drive(|size| dyna.learner(size, self.seed.child("planning", 0)))
    }

    /// The episodes that follow divergence or a hopeless start count as if they reached the limit.
    fn drive<V: Evaluator>(
        &self,
        build: impl FnOnce(usize) -> Result<V, DynaError>,
    ) -> Result<Drive> {
        let ControlSettings { tiles, tilings, episodes, step_limit, .. } = *self.control;
        let tiles = Tiles::new(MountainCar::RANGES, tiles, tilings)?;
        // Weights of 0 are optimistic here, which is exploration enough.
        let mut learner =
            Controller::new(&Simulated::new(&MountainCar), tiles, Exploration::GREEDY, build)?;
        let mut rng = self.seed.rng();
        let mut steps = Vec::new();
        let mut total = 0.0_f64;
        let mut has_diverged = false;
        while steps.len() < episodes && !has_diverged && total <= self.hopeless {
            match learner.episode(&MountainCar, step_limit, &mut rng) {
                Ok(episode) => {
                    steps.push(f64::from(episode.steps));
                    total += f64::from(episode.steps);
                }
                Err(LearnError::Diverged { .. }) => has_diverged = true,
                Err(error) => return Err(error.into()),
            }
        }
        let work = learner.evaluator().multiply_adds() as f64;
        let multiply_adds = work / total.max(1.0);
        steps.resize(episodes, f64::from(step_limit));
        Ok(Drive { steps, has_diverged, multiply_adds })
    }
}

/// How one method did.
#[derive(Clone, Debug)]
struct Outcome {
    evaluation: Evaluation,
    /// For each search, the mean steps of its runs in each episode.
    curves: Curves,
    diverged_runs: usize,
    /// The mean multiply-adds of a step.
    multiply_adds: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Control {
    /// Of each of [`Evaluation::ALL`].
    outcomes: Vec<Outcome>,
}

impl Control {
    /// The steps of the `first` method over those of the `second`.
    fn ratio(&self, first: Evaluation, second: Evaluation) -> Result<Estimate> {
        let [first, second] =
            [first, second].map(|it| self.outcomes[it as usize].curves.run_means());
        Ok(Estimate::paired_ratio(&first, &second)?)
    }
}

impl Experiment for Control {
    type Settings = Settings;

    const NAME: &str = "control";
    const PROSE: &str = include_str!("../prose/control.md");
    const COST: f64 = 9.0;

    fn check(Settings { control, .. }: &Settings) -> Result<()> {
        check_range("control.tiles", control.tiles, 1..=12)?;
        check_range("control.tilings", control.tilings, 1..=16)?;
        check_range("control.discount", control.discount, 0.0..=1.0)?;
        check_range("control.planning_steps", control.planning_steps, 0..=MAX_PLANNING_STEPS)?;
        check_range("control.episodes", control.episodes, 2..=1000)?;
        check_range("control.step_limit", control.step_limit, 1..=100_000)?;
        check_runs("control.searches", control.searches)?;
        check_range("control.candidates", control.candidates, 1..=1000)?;
        check_range("control.runs", control.runs, 1..=100)?;
        for (id, ranges) in &control.ranges {
            for (name, ends, most) in [
                ("rate", ranges.rate, MAX_RATE),
                ("trace_loss", ranges.trace_loss, 1.0),
                ("model_rate", ranges.model_rate, MAX_RATE),
                ("planning_rate", ranges.planning_rate, MAX_RATE),
                ("regularisation", ranges.regularisation, 1e9),
                ("recency", ranges.recency, 0.5),
            ] {
                if let Some(ends) = ends {
                    check_ranges(&format!("control.ranges.{id}"), &[(name, ends, most)])?;
                }
            }
        }
        Ok(())
    }

    fn run(Settings { control, .. }: &Settings, context: Context) -> Result<Self> {
        let context = context.branch("control");
        let outcomes = Evaluation::ALL.map(|evaluation| tune_and_run(control, context, evaluation));
        Ok(Self { outcomes: outcomes.into_iter().collect::<Result<_>>()? })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        for outcome in &self.outcomes {
            let (id, ..) = outcome.evaluation.labels();
            findings.metric(format!("control.{id}.mean_steps"), mean(&outcome.curves.run_means()));
        }
        let episodes = settings.control.episodes;
        let mut claims = Claims::new(findings, "Section 7", Setting::Extension);
        for rival in [
            Evaluation::Sarsa,
            Evaluation::SarsaLambda,
            Evaluation::GradientDyna,
            Evaluation::SingleStepDyna,
        ] {
            let (id, name, _) = rival.labels();
            claims.add(
                &format!("control.beats_{id}"),
                &format!(
                    "Does Dyna(∞) learn mountain car faster than {name}, when both are tuned?"
                ),
                &format!(
                    "steps of {name} over those of Dyna(∞), in the first {episodes} episodes,"
                ),
                Rule::Above(1.0),
                self.ratio(rival, Evaluation::InfiniteDyna)?,
            );
        }
        // The paper only cites this, and our runs are short, so a miss here is no fault of its own.
        Claims::new(findings, "Section 5.1", Setting::Extension).add(
            "control.lstd_is_poor",
            "Is LSTD, which weighs all experience equally, poor at learning mountain car?",
            &format!("its steps over those of Sarsa(λ) or Sarsa, whichever needs more, in the first {episodes} episodes,"),
            Rule::Above(1.0),
            Estimate::least(&[self.ratio(Evaluation::Lstd, Evaluation::Sarsa)?, self.ratio(Evaluation::Lstd, Evaluation::SarsaLambda)?])?,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut series = Vec::new();
        let mut table = Table::new([
            "Method",
            "Steps an episode",
            "Over those of Dyna(∞)",
            "Multiply-adds a step",
            "Diverged runs",
        ]);
        for Outcome { evaluation, curves, diverged_runs, multiply_adds } in &self.outcomes {
            let (_, name, style) = evaluation.labels();
            series.push(Series::line(&name, style, curves.mean()?).faint());
            table.push([
                name.into(),
                format!("{:.3}", Estimate::mean(&curves.run_means())?).into(),
                format!("{:.3}", self.ratio(*evaluation, Evaluation::InfiniteDyna)?).into(),
                significant(*multiply_adds, 2).into(),
                (*diverged_runs).into(),
            ]);
        }
        let chart = Chart {
            title: "Mountain car".into(),
            x: Axis::linear("Episode"),
            y: Axis::linear("Steps to the goal").including(0.0),
            series,
        };
        section.figure(Figure::charts("control", &[chart])?)?;
        section.table("table", table)
    }
}

/// Makes each search on a seed of its own, and runs its best candidate on others.
fn tune_and_run(
    control: &ControlSettings,
    context: Context,
    evaluation: Evaluation,
) -> Result<Outcome> {
    let seed = context.seed;
    let ranges = control.ranges.get(&evaluation.labels().0).ok_or("a method has no ranges")?;
    let mut tried = vec![0; control.searches];
    // Rounds of one candidate let each run stop as soon as it is far behind the best so far.
    let propose = |search: usize, _: Option<&Candidate>| {
        tried[search] += 1;
        if tried[search] > control.candidates {
            return Vec::new();
        }
        let mut rng = seed.child("candidates", search).child("number", tried[search]).rng();
        vec![Candidate::draw(ranges, &mut rng)]
    };
    let loss = |&Trial { variant, seed, hopeless, .. }: &Trial<Candidate>| -> Result<f64> {
        Ok(Job { control, seed, hopeless }.run(evaluation, *variant)?.steps.iter().sum())
    };
    let share = 1.0 / (Evaluation::ALL.len() * (control.candidates + 1)) as f64;
    let context = context.share(share);
    let best = context.with_runner(|runner| {
        let search = Search::new(control.searches).drop_hopeless();
        search.run_separately(runner, "", seed, propose, |trials| trials.iter().map(loss).collect())
    })?;

    let searches = context.run(seed, control.searches, |search, seed| {
        let candidate = best[search].ok_or("a search tried no candidate")?;
        let job = |run| Job { control, seed: seed.child("run", run), hopeless: f64::INFINITY };
        (0..control.runs).map(|run| job(run).run(evaluation, candidate)).collect::<Result<Vec<_>>>()
    })?;
    let mean_steps = |runs: &Vec<Drive>| {
        let at = |episode: usize| mean(&Vec::from_iter(runs.iter().map(|run| run.steps[episode])));
        Vec::from_iter((0..control.episodes).map(at))
    };
    let episodes = (1..=control.episodes).map(|episode| episode as f64);
    let drives = || searches.iter().flatten();
    Ok(Outcome {
        evaluation,
        curves: Curves::new(episodes, searches.iter().map(mean_steps).collect())?,
        diverged_runs: drives().filter(|drive| drive.has_diverged).count(),
        multiply_adds: mean(&Vec::from_iter(drives().map(|drive| drive.multiply_adds))),
    })
}
