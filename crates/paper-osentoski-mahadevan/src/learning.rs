//! Figure 7: how fast MAXQ learns with each representation.

use mdp_core::FeatureTable;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table, mean,
};
use spectral_bases::TaskGraphs;

use crate::SUBSTANTIALLY;
use crate::bases::Method::{
    self, Directed, DoubledRbf, Orthonormal, Rbf, Recursive, WithoutChildren,
};
use crate::trial::{EPISODES, Settings, Trial};
use crate::world::World;

/// The search rules out a candidate that needs more steps than this in any run: 100 an episode.
const TUNING_BUDGET: u32 = 30_000;
/// The last episode of each stretch over which the curves are averaged.
const STRETCHES: [usize; 17] =
    [1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 250, EPISODES];
/// What a delivery pays, with the step that it saves: an episode's return is this less its steps.
const FARE: f64 = 21.0;
const OPTIMUM_STYLE: usize = 7;

/// The steps of each whole trial.
pub(crate) struct Totals {
    pub(crate) recursive: Vec<f64>,
    pub(crate) table: Vec<f64>,
}

struct Outcome {
    best: Settings,
    /// The number of features of each task, unless it keeps a table.
    dimensions: Vec<usize>,
    tuned: Vec<Trial>,
    customary: Vec<Trial>,
}

fn scores(trials: &[Trial]) -> Vec<f64> {
    trials.iter().map(|trial| mean(&trial.steps)).collect()
}

pub(crate) fn figure_7(context: Context, world: &World, findings: &mut Findings) -> Result<Totals> {
    let (tuning_runs, trials) = context.scale.pick((12, 30), (4, 12));
    let graphs = world.graphs()?;
    let outcome = |method| tune_and_run(context, world, &graphs, method, tuning_runs, trials);
    let outcomes = Method::ALL.into_iter().map(outcome).collect::<Result<Vec<_>>>()?;
    let optimum = FARE - world.optimal_return()?;
    findings.metric("optimal_steps", optimum);

    let chart = |title: &str, methods: &[Method], trials: fn(&Outcome) -> &[Trial]| {
        let line = |&method: &Method| {
            Ok(Series::line(
                method.name(),
                method as usize,
                curves(trials(&outcomes[method as usize]))?.mean()?,
            ))
        };
        let mut series = methods.iter().map(line).collect::<Result<Vec<_>>>()?;
        let ends = [1, EPISODES].map(|episode| (episode as f64, Estimate::exact(optimum)));
        series.push(Series::line("Optimum", OPTIMUM_STYLE, ends));
        let (x, y) = (Axis::logarithmic("Episode"), Axis::logarithmic("Steps"));
        Result::<_>::Ok(Chart { title: title.into(), x, y, series })
    };
    let of_paper = &Method::ALL[..4];
    let charts = [
        chart("Each method tuned", of_paper, |outcome| &outcome.tuned)?,
        chart("One setting for all: α = 0.1, ε = 0.1", of_paper, |outcome| &outcome.customary)?,
        chart(
            "Variants of the recursive bases, tuned",
            &[Recursive, WithoutChildren, Orthonormal],
            |o| &o.tuned,
        )?,
        chart("Twice the RBFs, tuned", &[Rbf, DoubledRbf], |outcome| &outcome.tuned)?,
    ];
    findings.figures.push(Figure::charts("fig07", &charts)?.captioned(
        "Figure 7",
        format!(
            "Steps to deliver the passenger, over {trials} trials with 95% bands. Each point is the mean of the episodes \
             since the one before. A tuned method has the best of the same {} settings of two step sizes and ε, each \
             tried in {tuning_runs} trials on other seeds.",
            Settings::candidates(context.scale).len()
        ),
    ));
    tabulate(&outcomes, findings)?;
    claims(&outcomes, findings)?;
    let totals = |method: Method| {
        outcomes[method as usize].tuned.iter().map(|t| t.steps.iter().sum()).collect()
    };
    Ok(Totals { recursive: totals(Recursive), table: totals(Method::Table) })
}

fn tune_and_run(
    Context { seed, scale, runner }: Context,
    world: &World,
    graphs: &TaskGraphs,
    method: Method,
    tuning_runs: usize,
    trials: usize,
) -> Result<Outcome> {
    let (name, all_runs) = (method.name(), tuning_runs + trials);
    let features =
        runner.run(&format!("{name}: features"), seed.child("bases", 0), all_runs, |_, seed| {
            method.features(world, graphs, seed)
        })?;
    let (for_tuning, for_trials) = features.split_at(tuning_runs);

    let loss = |settings: &Settings, run: usize, seed| -> Result<f64> {
        let trial = settings.run(world, &for_tuning[run], TUNING_BUDGET, seed)?;
        Ok(if trial.was_stopped { f64::INFINITY } else { mean(&trial.steps) })
    };
    let tuned = runner.tune(
        &format!("{name}: tuning"),
        seed,
        &Settings::candidates(scale),
        tuning_runs,
        loss,
    );
    let best = tuned.map_err(|error| error.to_string())?.best;

    let run = |stage: &str, settings: Settings| {
        runner.run(&format!("{name}: {stage}"), seed, trials, |run, seed| {
            settings.run(world, &for_trials[run], u32::MAX, seed)
        })
    };
    Ok(Outcome {
        best,
        dimensions: features[0].iter().map(FeatureTable::dimension).collect(),
        tuned: run("tuned trials", best)?,
        customary: run("trials with one setting", Settings::CUSTOMARY)?,
    })
}

fn curves(trials: &[Trial]) -> Result<Curves> {
    let runs: Vec<&[f64]> = trials.iter().map(|trial| &trial.steps[..]).collect();
    Ok(Curves::of_stretches(&STRETCHES, &runs)?)
}

fn tabulate(outcomes: &[Outcome], findings: &mut Findings) -> Result<()> {
    let mut table = Table::new([
        "Method",
        "Features of navigate, get, put",
        "Step of navigate",
        "Step of parents",
        "ε",
        "Steps an episode",
        "In the last 50",
        "Diverged",
        "Steps with α = ε = 0.1",
    ]);
    for (method, Outcome { best, dimensions, tuned, customary }) in
        Method::ALL.into_iter().zip(outcomes)
    {
        let (score, untuned) =
            (Estimate::mean(&scores(tuned))?, Estimate::mean(&scores(customary))?);
        let last = mean(&curves(tuned)?.at(EPISODES as f64)?);
        let diverged = tuned.iter().filter(|trial| trial.was_stopped).count() as f64;
        for (name, value) in [
            ("mean_steps", score.value),
            ("final_steps", last),
            ("diverged", diverged),
            ("navigate_step", best.navigate_step),
            ("parent_step", best.parent_step),
            ("epsilon", best.epsilon),
            ("untuned_mean_steps", untuned.value),
        ] {
            findings.metric(format!("fig7.{}.{name}", method.id()), value);
        }
        let dimensions: Vec<String> = dimensions.iter().map(usize::to_string).collect();
        let row: [Field; 9] = [
            method.name().into(),
            dimensions.join(", ").into(),
            best.navigate_step.into(),
            best.parent_step.into(),
            best.epsilon.into(),
            format!("{score:.3}").into(),
            last.into(),
            diverged.into(),
            format!("{untuned:.3}").into(),
        ];
        table.push(row);
    }
    findings.tables.push((
        "Figure 7: what the search chose, and each score with its 95% interval.".into(),
        table,
    ));
    Ok(())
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
