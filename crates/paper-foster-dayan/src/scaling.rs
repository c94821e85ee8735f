//! Figure 7's claims: the same fragments on four times the states, in fewer iterations.

use mdp_core::Partition;
use mdp_domains::maze::Cell;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::fits::{Fits, agreement};
use crate::settings::{ALIKE, flat_mixture};

/// A fit counts as learned roughly, or finely, once this share of the membership is left to move.
const LEARNED: [(&str, f64); 2] = [("roughly", 0.1), ("finely", 0.01)];
const SHOWN_ITERATIONS: usize = 300;

pub(crate) fn claims(
    context: Context,
    small: &Fits,
    large: &Fits,
    findings: &mut Findings,
) -> Result<()> {
    let halved = |&(row, column): &Cell| small.world.maze.state((row / 2, column / 2));
    let originals = large.world.maze.cells().iter().map(halved).collect::<Result<Vec<_>, _>>()?;
    let double = |partition: Partition| {
        Partition::from_labels(originals.iter().map(|&state| partition.block_of(state)))
    };
    let doubled: Vec<Partition> = small.partitions().into_iter().map(double).collect();
    let likeness = Estimate::median(&agreement(&large.partitions(), &doubled)?)?;
    findings.metric("fig7.ari", likeness.value);
    Claims::new(findings, "Figure 7", Setting::Reconstructed).add(
        "fig7.same_fragments",
        "A maze of the same shape with four times the states gives the same fragments.",
        "median ARI against a fit of Figure 5 with each cell doubled",
        ALIKE,
        likeness,
    );

    let histories = [left_to_move(context, small)?, left_to_move(context, large)?];
    for (how, share) in LEARNED {
        let settled = |left: &Vec<f64>| {
            left.iter().rposition(|&left| left > share).map_or(1, |at| at + 2) as f64
        };
        let [on_small, on_large] =
            histories.each_ref().map(|fits| fits.iter().map(settled).collect::<Vec<_>>());
        findings.metric(format!("fig7.98_states.iterations_{how}"), mean(&on_small));
        findings.metric(format!("fig7.392_states.iterations_{how}"), mean(&on_large));
        Claims::new(findings, "Figure 7", Setting::Reconstructed).add(
            &format!("fig7.fewer_iterations_{how}"),
            &format!("The larger maze is learned in fewer iterations: {how}."),
            &format!("mean iterations until at most {share} of the membership is left to move, 392 states minus 98"),
            Rule::Below(0.0),
            Estimate::difference(&on_large, &on_small)?,
        );
    }

    let line = |(style, name): (usize, &str)| {
        let shown = histories[style].iter().map(|left| left[..SHOWN_ITERATIONS].to_vec()).collect();
        Ok(Series::line(
            name,
            style,
            Curves::new((1..=SHOWN_ITERATIONS).map(|i| i as f64), shown)?.mean()?,
        ))
    };
    let chart = Chart {
        title: "How fast the fragments settle".into(),
        x: Axis::logarithmic("iterations"),
        y: Axis::logarithmic("share of membership left to move"),
        series: ["98 states", "392 states"]
            .into_iter()
            .enumerate()
            .map(line)
            .collect::<Result<_>>()?,
    };
    findings.figures.push(Figure::charts("fig07-iterations", &[chart])?.captioned(
        "Figure 7, iterations",
        format!(
            "The distance of the memberships from where they stand after 1,000 iterations, for the goals of Figures 5 \
             and 7. In the larger maze, a few states between fragments never stop changing sides. The paper has no \
             such plot. Bands are 95% intervals over {} fits.",
            small.fits.len()
        ),
    ));
    Ok(())
}

/// For new fits, the mean total-variation distance of the memberships from their final ones after
/// each iteration.
fn left_to_move(context: Context, fits: &Fits) -> Result<Vec<Vec<f64>>> {
    let (values, states) = (fits.world.training_set(fits.goals)?, fits.world.maze.cells().len());
    let stage = format!("Figure 7: iterations on {states} states");
    context.runner.run(&stage, context.seed.child(&stage, 0), fits.fits.len(), |_, seed| {
        let history = flat_mixture(4).history(&values, seed)?;
        let last = history.last().ok_or("the fit made no iteration")?;
        let moves = |shares: &Vec<f64>| {
            shares.iter().zip(last).map(|(now, end)| (now - end).max(0.0)).sum::<f64>()
        };
        Ok(history.iter().map(|shares| moves(shares) / states as f64).collect())
    })
}
