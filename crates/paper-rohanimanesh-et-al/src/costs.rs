//! Figure 1: the cost along the runs of Table 1, and the paper's ranking by it.

use actor_critic::Diagnosis;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::feature_sets::{Lab, Set, mesh};
use crate::scale;
use crate::trial::{STEPS, Trial, WINDOW, final_cost};

const PERTURBED: Set = Set::Noise(0.1);
const SETS: [Set; 4] = [Set::Pvf, Set::Barycentric, Set::Unit, PERTURBED];
/// So many first windows count as "initially": 1,000 steps.
const EARLY: usize = 5;

/// The costs of the runs of `set`. Runs are paired by their seeds, so one that blew up with any of the
/// paper's four sets is left out of all.
fn paired_runs(rows: &[(Set, Vec<Trial>)], set: Set) -> Vec<&[f64]> {
    let compared = || rows.iter().filter(|row| SETS.contains(&row.0));
    let trials = compared().filter(|row| row.0 == set).flat_map(|row| &row.1);
    let kept =
        trials.enumerate().filter(|&(run, _)| compared().all(|row| row.1[run].costs.is_some()));
    kept.filter_map(|(_, trial)| trial.costs.as_deref()).collect()
}

fn curves(rows: &[(Set, Vec<Trial>)], set: Set) -> Result<Curves> {
    let ends = (WINDOW..=STEPS).step_by(WINDOW).map(|step| step as f64);
    Ok(Curves::new(ends, paired_runs(rows, set).into_iter().map(<[f64]>::to_vec).collect())?)
}

fn level(name: &str, style: usize, cost: f64) -> Series {
    Series::line(name, style, [WINDOW, STEPS].map(|x| (x as f64, Estimate::exact(cost))))
}

fn chart(title: &str, series: Vec<Series>) -> Chart {
    Chart { title: title.into(), x: Axis::linear("Steps"), y: Axis::linear("Cost a step"), series }
}

/// By how much the mean cost of `set` is below that of the best of its `rivals`.
fn lead(rows: &[(Set, Vec<Trial>)], set: Set, rivals: &[Set]) -> Result<Estimate> {
    let own = curves(rows, set)?.run_means();
    let over =
        |&rival: &Set| Ok(Estimate::paired_difference(&curves(rows, rival)?.run_means(), &own)?);
    Ok(Estimate::least(&rivals.iter().map(over).collect::<Result<Vec<_>>>()?)?)
}

/// Figure 1 again, with every set at the size of the barycentric features.
pub(crate) fn at_equal_size(context: Context, lab: &Lab, findings: &mut Findings) -> Result<()> {
    let size = Diagnosis::of(&mesh()?, &lab.untrained_states)?.mean_square;
    let (runs, mut rows) = (context.scale.pick(200, 40), Vec::new());
    for set in [Set::Pvf, Set::Barycentric, PERTURBED] {
        let trials = scale::run(context, lab, set, &[size], runs)?;
        rows.extend(trials.into_iter().map(|(_, trials)| (set, trials)));
    }
    let mut series = Vec::new();
    for &(set, _) in &rows {
        let curves = curves(&rows, set)?;
        findings
            .metric(format!("fig1.equal_size.{}.mean_cost", set.id()), mean(&curves.run_means()));
        series.push(Series::line(set.name(), set.style(), curves.mean()?));
    }
    series.push(level("Untrained", 7, lab.untrained_cost));
    findings.figures.push(Figure::charts("fig01_equal_size", &[chart("Sets of one size", series)])?.captioned(
        "Figure 1 at equal size",
        format!(
            "Each set is rescaled to the barycentric features' mean ‖ρ‖² of {size:.2}, in {runs} runs with 95% bands. \
             Unit features have no size to rescale. Perturbed PVFs are rescaled with their noise, which is nearly all \
             of their size."
        ),
    ));
    Claims::new(findings, "Figure 1", Setting::Extension).add(
        "fig1.pvfs_are_best_at_equal_size",
        "PVFs perform best, when all sets have the same size.",
        "mean cost of the best other set less that of PVFs",
        Rule::Above(0.0),
        lead(&rows, Set::Pvf, &[Set::Barycentric, PERTURBED])?,
    );
    Ok(())
}

pub(crate) fn figure_1(
    lab: &Lab,
    rows: &[(Set, Vec<Trial>)],
    least_cost: f64,
    findings: &mut Findings,
) -> Result<()> {
    let mut series = Vec::new();
    for set in SETS {
        let curves = curves(rows, set)?;
        findings.metric(format!("fig1.{}.mean_cost", set.id()), mean(&curves.run_means()));
        series.push(Series::line(set.name(), set.style(), curves.mean()?));
    }
    series.push(level("Untrained", 7, lab.untrained_cost));
    let close = chart("The paper's four sets", series.clone());
    series.push(level("The best policy", 6, least_cost));
    findings.figures.push(Figure::charts("fig01", &[close, chart("Beside what can be reached", series)])?.captioned(
        "Figure 1",
        "The mean cost of each 200 steps of the runs of Table 1, with 95% bands. The settings are fitted. PVFs, unit \
         features and perturbed PVFs learn nothing, so their three curves hide under \"Untrained\". Upright and at rest, the cost would be 0.",
    ));

    let scores = |set, score: &dyn Fn(&[f64]) -> f64| {
        paired_runs(rows, set).into_iter().map(score).collect::<Vec<_>>()
    };
    let early = |costs: &[f64]| mean(&costs[..EARLY]);
    Claims::new(findings, "Figure 1", Setting::Fitted)
        .add(
            "fig1.pvfs_are_best",
            "PVFs perform best, at the sizes that we gave the sets. Unit eigenvectors are too small to learn with.",
            "mean cost of the best other set less that of PVFs",
            Rule::Above(0.0),
            lead(rows, Set::Pvf, &[Set::Barycentric, Set::Unit, PERTURBED])?,
        )
        .add(
            "fig1.barycentric_beats_the_rest",
            "Barycentric features come ahead of unit features and perturbed PVFs.",
            "mean cost of the better of those two less that of barycentric features",
            Rule::Above(0.0),
            lead(rows, Set::Barycentric, &[Set::Unit, PERTURBED])?,
        )
        .add(
            "fig1.perturbed_starts_ahead_of_unit",
            "Perturbed PVFs do better than unit features at first.",
            "cost of unit features less that of perturbed PVFs, over the first 1,000 steps,",
            Rule::Above(0.0),
            Estimate::paired_difference(&scores(Set::Unit, &early), &scores(PERTURBED, &early))?,
        )
        .add(
            "fig1.perturbed_degrades",
            "Perturbed PVFs get worse with time.",
            "their cost over the last 1,000 steps less that over the first",
            Rule::Above(0.0),
            Estimate::paired_difference(
                &scores(PERTURBED, &final_cost),
                &scores(PERTURBED, &early),
            )?,
        );

    let gain = |cost| 100.0 * (lab.untrained_cost - cost) / (lab.untrained_cost - least_cost);
    Claims::new(findings, "Section 6", Setting::Fitted).add(
        "pvfs_reach_a_minimum",
        "With PVFs the learner converges efficiently to a minimum of the cost.",
        "percent of the way from the untrained cost to the least, over the last 1,000 steps,",
        Rule::AtLeast(50.0),
        Estimate::mean(&scores(Set::Pvf, &final_cost))?.map(gain),
    );
    Ok(())
}
