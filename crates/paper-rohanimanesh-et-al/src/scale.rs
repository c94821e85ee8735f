//! The control that tells the size of features from their independence.

use actor_critic::Diagnosis;
use actor_critic::features::Rescaled;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table,
    significant,
};

use crate::feature_sets::{Lab, Set};
use crate::table::IN_THE_PAPER;
use crate::trial::{self, Ending, RATE, Trial, percent, shown};

/// The mean ‖ρ‖² at which the claims are judged. The large one is about the polynomials' own.
const SMALL: f64 = 0.1;
const LARGE: f64 = 62.0;
/// Where dependent sets meet their twins: runs begin to fail here, so that a difference can show.
const MIDDLE: f64 = 1.0;
/// The sizes between them, for the figure.
const BETWEEN: [f64; 5] = [0.3, 2.0, 4.0, 8.0, 20.0];
/// The percentage of runs that counts as "most".
const MOST: f64 = 50.0;
/// The least loss of converging runs, in points, that counts as "less stable".
const MARGIN: f64 = 10.0;
/// Each dependent set, with an independent one that spans the same functions.
const TWINS: [(Set, Set); 3] =
    [(Set::Mixtures, Set::Unmixed), (Set::Mixtures, Set::Rotated), (Set::RepeatedRbf, Set::Rbf)];
const ADDED: [Set; 4] = [Set::Mixtures, Set::Unmixed, Set::Rotated, Set::RepeatedRbf];

/// A set's trials at each size, from the small to the large.
struct Row {
    set: Set,
    trials: Vec<(f64, Vec<Trial>)>,
    /// The percent that converge at either end.
    small: Estimate,
    large: Estimate,
    /// For each run at the middle size, 100 if it converged and else 0.
    middle: Vec<f64>,
}

pub(crate) fn control(context: Context, lab: &Lab, findings: &mut Findings) -> Result<()> {
    let (judged_runs, twin_runs, other_runs) = context.scale.pick((200, 200, 80), (20, 40, 5));
    let of_paper = IN_THE_PAPER.map(|(set, _)| set).into_iter().filter(|&set| set != Set::Unit);
    let mut table = Table::new([
        "Features",
        "Number",
        "Rank",
        "Spans 1",
        "Condition",
        "Converged at 0.1",
        "Converged at 1",
        "Converged at 62",
    ]);
    let mut rows = Vec::new();
    for set in of_paper.chain(ADDED) {
        let mut trials = run(context, lab, set, &[SMALL, LARGE], judged_runs)?;
        let (small, large) =
            (percent(&trials[0].1, Ending::Converged)?, percent(&trials[1].1, Ending::Converged)?);
        let is_twin = TWINS.iter().any(|pair| set == pair.0 || set == pair.1);
        trials.extend(run(
            context,
            lab,
            set,
            &[MIDDLE],
            if is_twin { twin_runs } else { other_runs },
        )?);
        let at_middle = percent(&trials[2].1, Ending::Converged)?;
        let middle = trials[2]
            .1
            .iter()
            .map(|trial| 100.0 * f64::from(trial.ending == Ending::Converged))
            .collect();
        trials.extend(run(context, lab, set, &BETWEEN, other_runs)?);
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        rows.push(Row { set, trials, small, large, middle });
        findings.metric(format!("size_1.{}.converged", set.id()), at_middle.value);
        findings.metric(format!("rescaled.{}.converged", set.id()), small.value);
        findings.metric(format!("enlarged.{}.converged", set.id()), large.value);

        let found = Diagnosis::of(&set.features(lab, context.seed)?, &lab.nodes)?;
        let row: [Field; 8] = [
            set.name().into(),
            format!("{} ({} active)", found.dimension, found.active).into(),
            found.rank.into(),
            if found.spans_constant { "yes" } else { "no" }.into(),
            significant(found.condition, 2).into(),
            shown(small),
            shown(at_middle),
            shown(large),
        ];
        table.push(row);
    }
    let caption = format!(
        "Every set rescaled to a mean ‖ρ‖² of {SMALL}, {MIDDLE} and {LARGE}, in percent of {judged_runs} runs. At \
         {MIDDLE}, the dependent sets and their twins have {twin_runs} runs and the others {other_runs}. Rank and \
         condition are over the tree's nodes."
    );
    findings.tables.push((caption, table));

    findings.figures.push(Figure::charts("scale", &charts(&rows)?)?.captioned(
        "Convergence against the size of the features",
        format!(
            "Each set is multiplied by one factor, which changes no rank. The ends have {judged_runs} runs and the other \
             points at least {other_runs}, with Wilson's 95% intervals. Unit features are left out: the untrained policy \
             seldom or never comes near their nodes, so they have no size to rescale. The rotated mixtures are three \
             independent features with the same inner products as the ten dependent ones. So where the mixtures part \
             from the three PVFs but not from these, the cause is the weight that they give each PVF, not dependence."
        ),
    ));
    claims(&rows, findings)
}

fn charts(rows: &[Row]) -> Result<Vec<Chart>> {
    let plain: fn(Set) -> bool = |set| !matches!(set, Set::Noise(_)) && !ADDED.contains(&set);
    let noisy: fn(Set) -> bool = |set| matches!(set, Set::Noise(_));
    let twins: fn(Set) -> bool = |set| set == Set::Rbf || ADDED.contains(&set);
    let panels = [
        ("The paper's sets", plain, Ending::Converged, "converge"),
        ("Perturbed PVFs", noisy, Ending::Converged, "converge"),
        ("The paper's sets", plain, Ending::BlewUp, "blow up"),
        ("Perturbed PVFs", noisy, Ending::BlewUp, "blow up"),
        ("The paper's sets", plain, Ending::Saturated, "saturate"),
        ("Dependent sets and their twins", twins, Ending::Converged, "converge"),
    ];
    let mut charts = Vec::new();
    for (title, is_shown, ending, verb) in panels {
        let line = |row: &Row| {
            let points =
                row.trials.iter().map(|(size, trials)| Ok((*size, percent(trials, ending)?)));
            Ok(Series::line(row.set.name(), row.set.style(), points.collect::<Result<Vec<_>>>()?))
        };
        charts.push(Chart {
            title: format!("{title}: runs that {verb}"),
            x: Axis::logarithmic("Mean ‖ρ‖² after rescaling"),
            y: Axis::linear("Percent of runs"),
            series: rows.iter().filter(|row| is_shown(row.set)).map(line).collect::<Result<_>>()?,
        });
    }
    Ok(charts)
}

/// So many `runs` of `set` at each mean ‖ρ‖² of `sizes`. Runs of different sets share their seeds.
pub(crate) fn run(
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
    let middle = |set| rows.iter().find(|row| row.set == set).map_or(&[][..], |row| &row.middle);
    for (dependent, twin) in TWINS {
        Claims::new(findings, "Our question", Setting::Extension).add(
            &format!("{}_less_stable_than_{}", dependent.id(), twin.id()),
            &format!("A dependent set is less stable than its independent twin: \"{}\" against \"{}\".", dependent.name(), twin.name()),
            "percent of runs that converge at a mean ‖ρ‖² of 1, for the twin less that for the dependent set,",
            Rule::AtLeast(MARGIN),
            Estimate::paired_difference(middle(twin), middle(dependent))?,
        );
    }
    let worst = Estimate::least(&of(&all, |row| row.small))?;
    findings.metric("rescaled.worst.converged", worst.value);
    findings
        .metric("enlarged.best.converged", Estimate::greatest(&of(&all, |row| row.large))?.value);
    Ok(())
}
