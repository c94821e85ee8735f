//! The control that tells the size of features from their independence.

use actor_critic::Diagnosis;
use mdp_core::continuous::Rescaled;
use mdp_report::{
    Axis, Chart, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table, significant,
};

use super::feature_sets::{Lab, Set};
use super::table::IN_THE_PAPER;
use super::trial::{self, Ending, RATE, Trial, percent, shown};
use crate::claims::Claims;
use crate::paper::{Context, Result};

/// The mean ‖ρ‖² at which the claims are judged. The large one is about the polynomials' own.
const SMALL: f64 = 0.1;
const LARGE: f64 = 62.0;
/// The sizes between them, for the figure.
const BETWEEN: [f64; 6] = [0.3, 1.0, 2.0, 4.0, 8.0, 20.0];
/// The percentage of runs that counts as "most".
const MOST: f64 = 50.0;

/// A set's trials at each size, from the small to the large.
struct Row {
    set: Set,
    trials: Vec<(f64, Vec<Trial>)>,
    /// The percent that converge at either end.
    small: Estimate,
    large: Estimate,
}

pub(super) fn control(context: Context, lab: &Lab, findings: &mut Findings) -> Result<()> {
    let (judged_runs, other_runs) = context.scale.pick((200, 80), (20, 5));
    let of_paper = IN_THE_PAPER.map(|(set, _)| set).into_iter().filter(|&set| set != Set::Unit);
    let mut table = Table::new([
        "Features",
        "Number",
        "Rank",
        "Spans 1",
        "Condition",
        "Converged at 0.1",
        "Converged at 62",
    ]);
    let mut rows = Vec::new();
    for set in of_paper.chain(Set::DEPENDENT) {
        let mut trials = run(context, lab, set, &[SMALL, LARGE], judged_runs)?;
        let (small, large) =
            (percent(&trials[0].1, Ending::Converged)?, percent(&trials[1].1, Ending::Converged)?);
        trials.splice(1..1, run(context, lab, set, &BETWEEN, other_runs)?);
        rows.push(Row { set, trials, small, large });
        findings.metric(format!("rescaled.{}.converged", set.id()), small.value);
        findings.metric(format!("enlarged.{}.converged", set.id()), large.value);

        let found = Diagnosis::of(&set.features(lab, context.seed)?, &lab.nodes)?;
        let row: [Field; 7] = [
            set.name().into(),
            format!("{} ({} active)", found.dimension, found.active).into(),
            found.rank.into(),
            if found.spans_constant { "yes" } else { "no" }.into(),
            significant(found.condition, 2).into(),
            shown(small),
            shown(large),
        ];
        table.push(row);
    }
    let caption = format!(
        "Every set rescaled to a mean ‖ρ‖² of {SMALL} and of {LARGE}, in percent of {judged_runs} runs. Rank and \
         condition are over the tree's nodes."
    );
    findings.tables.push((caption, table));

    let mut charts = Vec::new();
    for (ending, label) in [
        (Ending::Converged, "Percent of runs that converge"),
        (Ending::BlewUp, "Percent of runs that blow up"),
    ] {
        for (title, is_noisy) in
            [("Independent and dependent sets", false), ("Perturbed PVFs", true)]
        {
            let line = |row: &Row| {
                let points =
                    row.trials.iter().map(|(size, trials)| Ok((*size, percent(trials, ending)?)));
                Ok(Series::line(
                    row.set.name(),
                    row.set.style(),
                    points.collect::<Result<Vec<_>>>()?,
                ))
            };
            let shown = rows.iter().filter(|row| matches!(row.set, Set::Noise(_)) == is_noisy);
            let (x, y) = (Axis::logarithmic("Mean ‖ρ‖² after rescaling"), Axis::linear(label));
            charts.push(Chart {
                title: title.into(),
                x,
                y,
                series: shown.map(line).collect::<Result<_>>()?,
            });
        }
    }
    findings.figures.push(Figure::charts("scale", &charts)?.captioned(
        "Convergence against the size of the features",
        format!(
            "Each set is multiplied by one factor, which changes no rank. The ends have {judged_runs} runs and the other \
             points {other_runs}, with Wilson's 95% intervals. Unit features are left out: the untrained policy seldom \
             or never comes near their nodes, so they have no size to rescale. Where the curves part, dependence \
             cannot be the cause: a rotation turns a dependent set into fewer, independent features and some zeros, \
             and changes nothing that this learner does."
        ),
    ));
    claims(&rows, findings)
}

fn run(
    context: Context,
    lab: &Lab,
    set: Set,
    sizes: &[f64],
    runs: usize,
) -> Result<Vec<(f64, Vec<Trial>)>> {
    let unit =
        Rescaled::to_mean_square(set.features(lab, context.seed)?, &lab.untrained_states, 1.0)?
            .factor();
    let stage = format!("{} at {} sizes", set.name(), sizes.len());
    let trials = context.runner.run_each(
        &stage,
        context.seed,
        sizes,
        runs,
        |size, _, seed| -> Result<Trial> {
            trial::run(
                lab,
                &Rescaled::new(set.features(lab, seed)?, unit * size.sqrt())?,
                RATE,
                seed,
            )
        },
    )?;
    Ok(sizes.iter().copied().zip(trials).collect())
}

fn claims(rows: &[Row], findings: &mut Findings) -> Result<()> {
    let of = |sets: &[Set], size: fn(&Row) -> Estimate| -> Vec<Estimate> {
        rows.iter().filter(|row| sets.contains(&row.set)).map(size).collect()
    };
    let failing: Vec<Set> =
        IN_THE_PAPER.into_iter().filter(|row| row.1 < 10).map(|row| row.0).collect();
    let all: Vec<Set> = rows.iter().map(|row| row.set).collect();
    Claims::new(findings, "Section 5", Setting::Extension)
        .add(
            "independent_sets_converge_when_large",
            "PVFs and barycentric features converge because they are independent, and so at any size.",
            "percent of runs that converge at a mean ‖ρ‖² of 62, for the better of the two,",
            Rule::Above(MOST),
            Estimate::greatest(&of(&[Set::Pvf, Set::Barycentric], |row| row.large))?,
        )
        .add(
            "failing_sets_fail_when_small",
            "RBFs, polynomials and strongly perturbed PVFs fail by their kind, and so at any size.",
            "percent of runs that converge at a mean ‖ρ‖² of 0.1, for the worst of them,",
            Rule::Below(MOST),
            Estimate::least(&of(&failing, |row| row.small))?,
        );
    Claims::new(findings, "Section 2", Setting::Extension).add(
        "dependent_sets_are_unstable",
        "Linearly dependent features make the learner unstable.",
        "percent of runs that converge at a mean ‖ρ‖² of 0.1, for the worse dependent set,",
        Rule::Below(MOST),
        Estimate::least(&of(&Set::DEPENDENT, |row| row.small))?,
    );
    let worst = Estimate::least(&of(&all, |row| row.small))?;
    findings.metric("rescaled.worst.converged", worst.value);
    findings
        .metric("enlarged.best.converged", Estimate::greatest(&of(&all, |row| row.large))?.value);
    Ok(())
}
