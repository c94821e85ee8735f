//! Figures 3 to 7: the fragments that the flat model finds.

use mdp_core::{Partition, Solver, StateId};
use mdp_domains::maze::{Cell, Dynamics};
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting, mean};
use rand::seq::IndexedRandom;
use value_mixtures::Fragments;

use crate::fits::{Fits, agreement, median_difference};
use crate::scaling;
use crate::settings::{ALIKE, FIGURE_5_GOALS, flat_mixture};
use crate::world::World;

const FIGURE_3_GOAL: [Cell; 1] = [(0, 0)];
const FIGURE_6_GOALS: [Cell; 2] = [(3, 4), (4, 5)];
const FIGURE_7_GOALS: [Cell; 2] = [(6, 2), (6, 25)];
/// Goals are near within so many moves, and far from so many moves on, if in different rooms.
const NEAR_MOVES: f64 = 2.0;
const FAR_MOVES: f64 = 14.0;

/// Our margin for a share to count as nearly all.
const NEARLY_ALL: Rule = Rule::AtLeast(0.9);
const PURITY: &str = "median share of states that lie in their fragment's majority room";

pub(crate) fn figure_3(context: Context, world: &World, findings: &mut Findings) -> Result<()> {
    let all = Fits::new(context, "Figure 3: all goals", world, 2, &[])?;
    let again = Fits::new(context, "Figure 3: all goals, again", world, 2, &[])?;
    let one = Fits::new(context, "Figure 3: one goal", world, 2, &FIGURE_3_GOAL)?;

    let maps = [all.maps("All goals: fragment"), one.maps("One goal: fragment")].concat();
    findings.figures.push(Figure::maps("fig03", 4, &maps)?.captioned(
        "Figure 3",
        format!("Two fragments of maze A, from all goals and from the one marked. Each is the likeliest of {} fits.", all.fits.len()),
    ));

    let (sharpness, purity) = sharpness_and_purity(&all, "fig3", findings)?;
    let repeatability = Estimate::median(&agreement(&again.partitions(), &all.partitions())?)?;
    let from_one_goal = Estimate::median(&agreement(&one.partitions(), &all.partitions())?)?;
    findings.metric("fig3.ari", from_one_goal.value);
    Claims::new(findings, "Figure 3", Setting::Reconstructed)
        .add(
            "fig3.follows_the_barrier",
            "Two fragments of maze A respect its barrier.",
            PURITY,
            NEARLY_ALL,
            purity,
        )
        .add(
            "fig3.memberships_are_extreme",
            "Memberships end near 0 or 1, though nothing forces them to.",
            "median of the states' mean largest membership",
            NEARLY_ALL,
            sharpness,
        )
        .add(
            "fig3.starts_agree",
            "Fits from different random starts are closely alike.",
            "median ARI between two independent fits",
            ALIKE,
            repeatability,
        )
        .add(
            "fig3.one_goal_suffices",
            "One goal gives nearly the fragments that all goals give.",
            "median ARI against an all-goals fit",
            ALIKE,
            from_one_goal,
        );
    Ok(())
}

/// Returns the fragments of Figure 5, which the learning experiments use.
pub(crate) fn figures_4_to_7(
    context: Context,
    world: &World,
    doubled: &World,
    findings: &mut Findings,
) -> Result<Fragments> {
    let all = Fits::new(context, "Figure 4: all goals", world, 4, &[])?;
    let far = Fits::new(context, "Figure 5: two goals", world, 4, &FIGURE_5_GOALS)?;
    let near = Fits::new(context, "Figure 6: two nearby goals", world, 4, &FIGURE_6_GOALS)?;
    let large = Fits::new(context, "Figure 7: 392 states", doubled, 4, &FIGURE_7_GOALS)?;
    for (number, fits, source) in [
        (4, &all, "maze B, from all goals"),
        (5, &far, "maze B, from the two goals marked"),
        (6, &near, "maze B, from two goals that lie close together"),
        (7, &large, "maze B with every cell doubled both ways, from the two goals marked"),
    ] {
        let caption =
            format!("Four fragments of {source}: the likeliest of {} fits.", fits.fits.len());
        let figure = Figure::maps(format!("fig{number:02}"), 4, &fits.maps("Fragment"))?;
        findings.figures.push(figure.captioned(format!("Figure {number}"), caption));
    }

    let (_, purity) = sharpness_and_purity(&all, "fig4", findings)?;
    Claims::new(findings, "Figure 4", Setting::Reconstructed).add(
        "fig4.follows_the_rooms",
        "Four fragments of maze B respect its rooms.",
        PURITY,
        NEARLY_ALL,
        purity,
    );

    let references = all.partitions();
    let far_ari = agreement(&far.partitions(), &references)?;
    let from_two_goals = Estimate::median(&far_ari)?;
    findings.metric("fig5.ari", from_two_goals.value);
    Claims::new(findings, "Figure 5", Setting::Reconstructed).add(
        "fig5.two_goals_suffice",
        "Two goals give nearly the fragments that all goals give.",
        "median ARI against an all-goals fit",
        ALIKE,
        from_two_goals,
    );

    let near_ari = agreement(&near.partitions(), &references)?;
    findings.metric("fig6.ari", Estimate::median(&near_ari)?.value);
    Claims::new(findings, "Figure 6", Setting::Reconstructed).add(
        "fig6.near_goals_are_poorer",
        "Two goals close together give poorer fragments than two far apart.",
        "median ARI against an all-goals fit, Figure 5's goals minus Figure 6's",
        Rule::Above(0.0),
        median_difference(&far_ari, &near_ari)?,
    );
    random_pairs(context, world, &references, findings)?;

    scaling::claims(context, &far, &large, findings)?;
    Ok(far.likeliest().clone())
}

fn sharpness_and_purity(
    fits: &Fits,
    figure: &str,
    findings: &mut Findings,
) -> Result<(Estimate, Estimate)> {
    let sharpness = fits.median(|fit| {
        let memberships: Vec<Vec<f64>> =
            (0..fit.count()).map(|fragment| fit.membership(fragment)).collect();
        let largest =
            fit.labels().into_iter().enumerate().map(|(state, label)| memberships[label][state]);
        Ok(mean(&largest.collect::<Vec<_>>()))
    })?;
    let purity = fits.median(|fit| Ok(fit.partition().purity(&fits.world.rooms)?))?;
    findings.metric(format!("{figure}.mean_max_membership"), sharpness.value);
    findings.metric(format!("{figure}.room_purity"), purity.value);
    Ok((sharpness, purity))
}

/// One pair of goals proves little, so this draws many of each kind.
fn random_pairs(
    context: Context,
    world: &World,
    references: &[Partition],
    findings: &mut Findings,
) -> Result<()> {
    let certain = world.maze.mdp(Dynamics::Slip(0.0))?;
    let states: Vec<StateId> = certain.states().collect();
    let moves = Solver::new().solve_goals(&certain, &states)?.map(|value| -value.round())?;
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for (&a, &b) in states.iter().flat_map(|a| states[..a.index()].iter().map(move |b| (a, b))) {
        let pair = [a, b].map(|state| world.maze.cells()[state.index()]);
        match moves.task(a.index())[b.index()] {
            ..=NEAR_MOVES => near.push(pair),
            FAR_MOVES.. if world.rooms.block_of(a) != world.rooms.block_of(b) => far.push(pair),
            _ => {}
        }
    }

    let (stage, draws) = ("Figure 6: random pairs of goals", context.scale.pick(60, 20));
    let ari = context.runner.run_each(
        stage,
        context.seed.child(stage, 0),
        &[far, near],
        draws,
        |pairs, draw, seed| -> Result<f64> {
            let goals =
                pairs.choose(&mut seed.rng()).ok_or("the maze has no such pair of goals")?;
            let fit = flat_mixture(4).fit(&world.training_set(goals)?, seed)?;
            Ok(fit.partition().adjusted_rand_index(&references[draw % references.len()])?)
        },
    )?;
    let advantage = Estimate::paired_difference(&ari[0], &ari[1])?;
    findings.metric("fig6.far_minus_near_ari", advantage.value);
    Claims::new(findings, "Figure 6", Setting::Extension).add(
        "fig6.diverse_goals_help",
        "In general, diverse goals give better fragments than nearby ones.",
        "mean ARI against an all-goals fit, random far pairs minus random near pairs",
        Rule::Above(0.0),
        advantage,
    );
    Ok(())
}
