//! Figure 10: the fragments that the hierarchical model finds.

use std::iter::repeat;

use mdp_core::Partition;
use mdp_domains::maze::Cell;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting};
use value_mixtures::HierarchicalFragments;

use crate::fits::{agreement, likeliest, median_difference};
use crate::settings::{ALIKE, ALIKE_ARI, FIGURE_10_GOALS, fits, hierarchical_mixture};
use crate::world::{World, reading_order};

const GOALS_IN_ONE_ROOM: [Cell; 4] = [(1, 1), (1, 6), (6, 1), (6, 6)];

/// The most probable fragments of independent fits, at both levels.
struct Levels {
    top: Vec<Partition>,
    lower: Vec<Partition>,
}

pub(crate) fn figure_10(context: Context, world: &World, findings: &mut Findings) -> Result<()> {
    let mut fit = |key: &str, goals: &[Cell], panel: Option<(char, &str)>| -> Result<Levels> {
        let (stage, values) =
            (format!("Figure 10: {}", key.replace('_', " ")), world.training_set(goals)?);
        let seed = context.seed.child(&stage, 0);
        let fits = context.runner.run(&stage, seed, fits(context.scale), |_, seed| {
            hierarchical_mixture().fit(&values, seed)
        })?;
        let levels = Levels {
            top: fits.iter().map(|fit| fit.top.partition()).collect(),
            lower: fits.iter().map(|fit| fit.children.partition()).collect(),
        };
        if let Some((letter, source)) = panel {
            findings.figures.push(picture(world, &fits, goals, letter, source)?);
            let room_ari = Estimate::median(&agreement(&levels.top, repeat(&world.rooms))?)?;
            findings.metric(format!("fig10.{key}.room_ari"), room_ari.value);
        }
        Ok(levels)
    };
    let one = fit("one_goal", &FIGURE_10_GOALS[..1], Some(('A', "one goal")))?;
    let two = fit("two_goals", &FIGURE_10_GOALS[..2], Some(('B', "two goals")))?;
    let four = fit("four_goals", &FIGURE_10_GOALS, Some(('C', "four goals")))?;
    let all = fit("all_goals", &[], Some(('D', "all goals")))?;
    let crowded = fit("four_goals_in_one_room", &GOALS_IN_ONE_ROOM, None)?;

    let top_ari = |levels: &Levels| agreement(&levels.top, &all.top);
    let lower_ari = Estimate::median(&agreement(&four.lower, &all.lower)?)?;
    let (first_half, second_half) = all.lower.split_at(all.lower.len() / 2);
    findings.metric("fig10.four_goals.lower_ari", lower_ari.value);
    findings.metric(
        "fig10.all_goals.lower_ari_between_fits",
        mdp_report::mean(&agreement(first_half, second_half)?),
    );
    Claims::new(findings, "Figure 10", Setting::Reconstructed)
        .add(
            "fig10.top_level_is_the_rooms",
            "From all goals, the upper level is the four rooms.",
            "median ARI of the upper level against the rooms",
            ALIKE,
            Estimate::median(&agreement(&all.top, repeat(&world.rooms))?)?,
        )
        .add(
            "fig10.one_goal_differs",
            "One goal gives a rather different decomposition.",
            "median ARI of the upper level against an all-goals fit",
            Rule::Below(ALIKE_ARI),
            Estimate::median(&top_ari(&one)?)?,
        )
        .add(
            "fig10.two_goals_come_closer",
            "With more goals, the decomposition comes to resemble that from all goals: from one goal to two.",
            "median ARI of the upper level against an all-goals fit, two goals minus one",
            Rule::Above(0.0),
            median_difference(&top_ari(&two)?, &top_ari(&one)?)?,
        )
        .add(
            "fig10.four_goals_come_closer",
            "With more goals, the decomposition comes to resemble that from all goals: from two goals to four.",
            "median ARI of the upper level against an all-goals fit, four goals minus two",
            Rule::Above(0.0),
            median_difference(&top_ari(&four)?, &top_ari(&two)?)?,
        )
        .add(
            "fig10.four_goals_suffice_above",
            "Four goals and all goals give closely alike decompositions: at the upper level.",
            "median ARI of the upper level against an all-goals fit",
            ALIKE,
            Estimate::median(&top_ari(&four)?)?,
        )
        .add(
            "fig10.four_goals_suffice_below",
            "Four goals and all goals give closely alike decompositions: at the lower level.",
            "median ARI of the lower level against an all-goals fit",
            ALIKE,
            lower_ari,
        );
    Claims::new(findings, "Section 4.1", Setting::Extension).add(
        "fig10.goals_in_one_room_are_poorer",
        "Four goals would not suffice if they shared a room.",
        "median ARI of the upper level against an all-goals fit, from four goals in one room",
        Rule::Below(ALIKE_ARI),
        Estimate::median(&top_ari(&crowded)?)?,
    );
    Ok(())
}

fn picture(
    world: &World,
    fits: &[HierarchicalFragments],
    goals: &[Cell],
    letter: char,
    source: &str,
) -> Result<Figure> {
    let fit = &fits[likeliest(
        fits.iter().map(|fit| fit.top.log_likelihood() + fit.children.log_likelihood()),
    )];
    let parents = || (1..).zip(reading_order(world, &fit.top));
    let mut maps: Vec<_> = parents()
        .map(|(number, parent)| {
            world.membership_map(format!("Fragment {number}"), &fit.top, parent, goals)
        })
        .collect();
    for (child, suffix) in ['a', 'b'].into_iter().enumerate() {
        let map = |(number, parent)| {
            world.membership_map(
                format!("Child {number}{suffix}"),
                &fit.children,
                2 * parent + child,
                goals,
            )
        };
        maps.extend(parents().map(map));
    }
    let caption = format!(
        "The hierarchy of maze C from {source}: the likeliest of {} fits. The top row is the upper level, and under each \
         fragment stand its two children.",
        fits.len()
    );
    let id = format!("fig10{}", letter.to_ascii_lowercase());
    Ok(Figure::maps(id, 4, &maps)?.captioned(format!("Figure 10{letter}"), caption))
}
