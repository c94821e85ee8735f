//! Figure 1: the cost along the runs of Table 1, and the paper's ranking by it.

use mdp_experiments::Curves;
use mdp_report::{Axis, Chart, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use super::feature_sets::{Lab, Set};
use super::trial::{STEPS, Trial, WINDOW, final_cost};
use crate::claims::Claims;
use crate::paper::Result;

const PERTURBED: Set = Set::Noise(0.1);
const SETS: [Set; 4] = [Set::Pvf, Set::Barycentric, Set::Unit, PERTURBED];
/// So many first windows count as "initially": 1,000 steps.
const EARLY: usize = 5;

pub(super) fn figure_1(
    lab: &Lab,
    rows: &[(Set, Vec<Trial>)],
    least_cost: f64,
    findings: &mut Findings,
) -> Result<()> {
    // Runs are paired by their seeds, so one that blew up with any of the sets is left out of all.
    let trials = |set: Set| rows.iter().filter(move |row| row.0 == set).flat_map(|row| &row.1);
    let all_survive = |run: usize| {
        SETS.iter().all(|&set| trials(set).nth(run).is_some_and(|trial| trial.costs.is_some()))
    };
    let runs = |set: Set| -> Vec<&[f64]> {
        let kept = trials(set).enumerate().filter(|&(run, _)| all_survive(run));
        kept.filter_map(|(_, trial)| trial.costs.as_deref()).collect()
    };
    let mut series = Vec::new();
    for set in SETS {
        let ends = (WINDOW..=STEPS).step_by(WINDOW).map(|step| step as f64);
        let curves = Curves::new(ends, runs(set).into_iter().map(<[f64]>::to_vec).collect())?;
        findings.metric(format!("fig1.{}.mean_cost", set.id()), mean(&curves.run_means()));
        series.push(Series::line(set.name(), set.style(), curves.mean()?));
    }
    let level = |name, style, cost| {
        Series::line(name, style, [WINDOW, STEPS].map(|x| (x as f64, Estimate::exact(cost))))
    };
    series.push(level("Untrained", 7, lab.untrained_cost));
    let chart = |title: &str, series| Chart {
        title: title.into(),
        x: Axis::linear("Steps"),
        y: Axis::linear("Cost a step"),
        series,
    };
    let close = chart("The paper's four sets", series.clone());
    series.push(level("The best policy", 6, least_cost));
    findings.figures.push(Figure::charts("fig01", &[close, chart("Beside what can be reached", series)])?.captioned(
        "Figure 1",
        "The mean cost of each 200 steps of the runs of Table 1, with 95% bands. The settings are fitted. Upright and \
         at rest, the cost would be 0.",
    ));

    let scores =
        |set, score: &dyn Fn(&[f64]) -> f64| runs(set).into_iter().map(score).collect::<Vec<_>>();
    let early = |costs: &[f64]| mean(&costs[..EARLY]);
    let lead = |set: Set, rivals: &[Set]| -> Result<Estimate> {
        let over =
            |&rival: &Set| Estimate::paired_difference(&scores(rival, &mean), &scores(set, &mean));
        Ok(Estimate::least(&rivals.iter().map(over).collect::<Result<Vec<_>, _>>()?)?)
    };
    Claims::new(findings, "Figure 1", Setting::Fitted)
        .add(
            "fig1.pvfs_are_best",
            "PVFs perform best.",
            "mean cost of the best other set less that of PVFs",
            Rule::Above(0.0),
            lead(Set::Pvf, &[Set::Barycentric, Set::Unit, PERTURBED])?,
        )
        .add(
            "fig1.barycentric_beats_the_rest",
            "Barycentric features come ahead of unit features and perturbed PVFs.",
            "mean cost of the better of those two less that of barycentric features",
            Rule::Above(0.0),
            lead(Set::Barycentric, &[Set::Unit, PERTURBED])?,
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
