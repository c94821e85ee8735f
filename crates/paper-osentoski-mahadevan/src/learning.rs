//! Figure 7: how fast MAXQ learns with each representation.

use mdp_core::FeatureTable;
use mdp_domains::taxi::Taxi;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list, check_range};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table, mean,
};
use spectral_bases::TaskGraphs;

use crate::bases;
use crate::bases::Method::{
    self, Directed, DoubledRbf, Orthonormal, Rbf, Recursive, WithoutChildren,
};
use crate::sampling::{Sampling, Totals};
use crate::settings::{Candidate, Figure7, MAX_STEP_SIZE, Settings, check_trials};
use crate::trial::{Trial, stretches};
use crate::world::World;

/// The least ratio of scores that counts as "substantially" or "greatly".
const SUBSTANTIALLY: f64 = 1.1;

/// The last episode of each of the first stretches over which the curves are averaged.
const STRETCHES: [usize; 15] = [1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200];
/// What a delivery pays, with the step that it saves: an episode's return is this less its steps.
const FARE: f64 = 21.0;
const OPTIMUM_STYLE: usize = 7;

#[derive(Clone, Debug)]
pub(crate) struct Learning {
    /// Of each of [`Method::ALL`].
    outcomes: Vec<Outcome>,
    optimal_steps: f64,
    /// It is judged against the tuned trials, which cost too much to run twice.
    sampling: Sampling,
}

#[derive(Clone, Debug)]
struct Outcome {
    best: Candidate,
    /// The number of features of each task, unless it keeps a table.
    dimensions: Vec<usize>,
    tuned: Vec<Trial>,
    customary: Vec<Trial>,
}

fn scores(trials: &[Trial]) -> Vec<f64> {
    trials.iter().map(|trial| mean(&trial.steps)).collect()
}

impl Experiment for Learning {
    type Settings = Settings;

    const NAME: &str = "fig7";
    const PROSE: &str = include_str!("../prose/fig7.md");
    const COST: f64 = 12.0;

    fn check(settings: &Settings) -> Result<()> {
        check_trials(settings, "fig7", settings.fig7.trials, settings.fig7.episodes)?;
        check_range("fig7.last", settings.fig7.last, 1..=settings.fig7.episodes - 1)?;
        check_range(
            "fig7.customary.navigate_step",
            settings.fig7.customary.navigate_step,
            1e-6..=MAX_STEP_SIZE,
        )?;
        check_range(
            "fig7.customary.parent_step",
            settings.fig7.customary.parent_step,
            1e-6..=MAX_STEP_SIZE,
        )?;
        check_range("fig7.customary.epsilon", settings.fig7.customary.epsilon, 0.0..=1.0)?;
        check_list("fig7.step_sizes", &settings.fig7.step_sizes, 1e-6..=MAX_STEP_SIZE)?;
        check_list("fig7.epsilons", &settings.fig7.epsilons, 0.0..=1.0)?;
        check_range("fig7.tuning_runs", settings.fig7.tuning_runs, 1..=100)?;
        let candidates = settings.fig7.candidates().len();
        check_range(
            "the candidates from fig7.step_sizes and fig7.epsilons",
            candidates,
            1..=10_000,
        )?;
        // The best policy takes 13 steps an episode.
        check_range("fig7.tuning_budget", settings.fig7.tuning_budget, 14..=1_000_000)?;
        bases::check(settings)?;
        Sampling::check(settings)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let world = World::new(Taxi::classic())?;
        let graphs = world.graphs()?;
        let mut outcomes = Vec::new();
        for method in Method::ALL {
            outcomes.push(tune_and_run(
                settings,
                context.branch("learning"),
                &world,
                &graphs,
                method,
            )?);
        }
        Ok(Self {
            outcomes,
            optimal_steps: FARE - world.optimal_return()?,
            sampling: Sampling::run(settings, context.branch("sampling").share(0.2), &world)?,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("optimal_steps", self.optimal_steps);
        for (method, outcome) in Method::ALL.into_iter().zip(&self.outcomes) {
            let Outcome { best, tuned, customary, .. } = outcome;
            for (name, value) in [
                ("mean_steps", Estimate::mean(&scores(tuned))?.value),
                ("final_steps", outcome.final_steps(&settings.fig7)?),
                ("diverged", outcome.diverged()),
                ("navigate_step", best.navigate_step),
                ("parent_step", best.parent_step),
                ("epsilon", best.epsilon),
                ("untuned_mean_steps", Estimate::mean(&scores(customary))?.value),
            ] {
                findings.metric(format!("fig7.{}.{name}", method.id()), value);
            }
        }
        claims(&self.outcomes, findings)?;
        let totals = |method: Method| {
            self.outcomes[method as usize]
                .tuned
                .iter()
                .map(|trial| trial.steps.iter().sum())
                .collect()
        };
        self.sampling
            .judge(&Totals { recursive: totals(Recursive), table: totals(Method::Table) }, findings)
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let fig7 = &settings.fig7;
        let chart = |title: &str, methods: &[Method], trials: fn(&Outcome) -> &[Trial]| {
            let mut series = Vec::new();
            for &method in methods {
                let curves = curves(fig7, trials(&self.outcomes[method as usize]))?;
                series.push(Series::line(method.name(), method as usize, curves.mean()?));
            }
            let ends = [1, fig7.episodes]
                .map(|episode| (episode as f64, Estimate::exact(self.optimal_steps)));
            series.push(Series::line("Optimum", OPTIMUM_STYLE, ends));
            let (x, y) = (Axis::logarithmic("Episode"), Axis::logarithmic("Steps"));
            Result::<_>::Ok(Chart { title: title.into(), x, y, series })
        };
        let of_paper = &Method::ALL[..4];
        let charts = [
            chart("Each method tuned", of_paper, |outcome| &outcome.tuned)?,
            chart(
                &format!("One setting for all: {}", describe(fig7.customary)),
                of_paper,
                |outcome| &outcome.customary,
            )?,
            chart(
                "Variants of the recursive bases, tuned",
                &[Recursive, WithoutChildren, Orthonormal],
                |outcome| &outcome.tuned,
            )?,
            chart("Twice the RBFs, tuned", &[Rbf, DoubledRbf], |outcome| &outcome.tuned)?,
        ];
        section.fill("candidates", fig7.candidates().len());
        section.figure(Figure::charts("fig07", &charts)?)?;
        section.table("table", table(&self.outcomes, fig7)?)?;
        self.sampling.draw(section)
    }
}

fn tune_and_run(
    settings: &Settings,
    context: Context,
    world: &World,
    graphs: &TaskGraphs,
    method: Method,
) -> Result<Outcome> {
    let (fig7, seed) = (&settings.fig7, context.seed);
    let features =
        context.run(seed.child("bases", 0), fig7.tuning_runs + fig7.trials, |_, seed| {
            method.features(settings, world, graphs, seed)
        })?;
    let (for_tuning, for_trials) = features.split_at(fig7.tuning_runs);

    let budget = fig7.tuning_budget * fig7.episodes as u64;
    let loss = |candidate: &Candidate, run: usize, seed| {
        let trial = candidate.run(settings, world, &for_tuning[run], budget, seed)?;
        Ok(if trial.was_stopped { f64::INFINITY } else { mean(&trial.steps) })
    };
    let share = 0.55 / Method::ALL.len() as f64;
    let best = context.share(share).screen(seed, &fig7.candidates(), fig7.tuning_runs, loss)?.best;

    let trials = |candidate: Candidate| {
        context.run(seed, fig7.trials, |run, seed| {
            candidate.run(settings, world, &for_trials[run], u64::MAX, seed)
        })
    };
    Ok(Outcome {
        best,
        dimensions: features[0].iter().map(FeatureTable::dimension).collect(),
        tuned: trials(best)?,
        customary: trials(fig7.customary)?,
    })
}

impl Outcome {
    /// The mean steps of the last episodes of the tuned trials.
    fn final_steps(&self, fig7: &Figure7) -> Result<f64> {
        Ok(mean(&curves(fig7, &self.tuned)?.at(fig7.episodes as f64)?))
    }

    fn diverged(&self) -> f64 {
        self.tuned.iter().filter(|trial| trial.was_stopped).count() as f64
    }
}

fn curves(fig7: &Figure7, trials: &[Trial]) -> Result<Curves> {
    let runs: Vec<&[f64]> = trials.iter().map(|trial| &trial.steps[..]).collect();
    Ok(Curves::of_stretches(&stretches(&STRETCHES, fig7.last, fig7.episodes), &runs)?)
}

fn describe(Candidate { navigate_step, parent_step, epsilon }: Candidate) -> String {
    if navigate_step == parent_step {
        format!("α = {navigate_step}, ε = {epsilon}")
    } else {
        format!("α = {navigate_step} and {parent_step}, ε = {epsilon}")
    }
}

fn table(outcomes: &[Outcome], fig7: &Figure7) -> Result<Table> {
    let mut table = Table::new([
        "Method",
        "Features of navigate, get, put",
        "Step of navigate",
        "Step of parents",
        "ε",
        "Steps an episode",
        &format!("In the last {}", fig7.last),
        "Diverged",
        &format!("Steps with {}", describe(fig7.customary)),
    ]);
    for (method, outcome) in Method::ALL.into_iter().zip(outcomes) {
        let Outcome { best, dimensions, tuned, customary } = outcome;
        let score = Estimate::mean(&scores(tuned))?;
        let untuned = Estimate::mean(&scores(customary))?;
        let dimensions: Vec<String> = dimensions.iter().map(usize::to_string).collect();
        let row: [Field; 9] = [
            method.name().into(),
            dimensions.join(", ").into(),
            best.navigate_step.into(),
            best.parent_step.into(),
            best.epsilon.into(),
            format!("{score:.3}").into(),
            outcome.final_steps(fig7)?.into(),
            outcome.diverged().into(),
            format!("{untuned:.3}").into(),
        ];
        table.push(row);
    }
    Ok(table)
}

fn claims(outcomes: &[Outcome], findings: &mut Findings) -> Result<()> {
    let ratio = |slower: Method, faster: Method| -> Result<Estimate> {
        let [slower, faster] =
            [slower, faster].map(|method| scores(&outcomes[method as usize].tuned));
        Ok(Estimate::paired_ratio(&slower, &faster)?)
    };
    let rivals = [
        (Directed, "eigenvectors of the unreduced directed graphs"),
        (Rbf, "RBFs"),
        (Method::Table, "tables"),
    ];
    let mut against_rivals = Vec::new();
    for (rival, name) in rivals {
        let estimate = ratio(rival, Recursive)?;
        against_rivals.push(estimate);
        Claims::new(findings, "Our question", Setting::Reconstructed).add(
            &format!("fig7.recursive_beats_{}", rival.id()),
            &format!("In Figure 7, recursive bases learn quicker than {name}."),
            "steps of the rival over those of recursive bases",
            Rule::Above(1.0),
            estimate,
        );
    }
    Claims::new(findings, "Section 5", Setting::Reconstructed).add(
        "fig7.substantially_quicker",
        "The approach makes hierarchical learning substantially quicker.",
        "steps of the best of the three rivals over those of recursive bases",
        Rule::AtLeast(SUBSTANTIALLY),
        Estimate::least(&against_rivals)?,
    );
    Claims::new(findings, "Section 4", Setting::Reconstructed).add(
        "doubling_rbfs_barely_helps",
        "Doubling the number of RBFs does not improve learning greatly.",
        "steps of RBFs over those of doubled RBFs",
        Rule::Below(SUBSTANTIALLY),
        ratio(Rbf, DoubledRbf)?,
    );
    Claims::new(findings, "Our question", Setting::Extension).add(
        "child_bases_help",
        "Appending the bases of the tasks below makes learning quicker.",
        "steps without child bases over those with them",
        Rule::Above(1.0),
        ratio(WithoutChildren, Recursive)?,
    );
    Claims::new(findings, "Our question", Setting::Extension).add(
        "orthonormal_bases_do_no_harm",
        "Making the joined bases orthonormal does not slow learning greatly.",
        "steps of orthonormal bases over those of the bases as joined",
        Rule::Below(SUBSTANTIALLY),
        ratio(Orthonormal, Recursive)?,
    );
    Ok(())
}
