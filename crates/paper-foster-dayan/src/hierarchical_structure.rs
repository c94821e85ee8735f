//! Figure 10: the fragments that the hierarchical model finds.

use std::iter::repeat;

use mdp_core::Partition;
use mdp_domains::maze::{Cell, Maze};
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Claims, Estimate, Figure, Findings, Map, Rule, Setting};
use value_mixtures::HierarchicalFragments;

use crate::fits::{ALIKE, agreement, likeliest, median_agreement, median_difference};
use crate::layout;
use crate::settings::Settings;
use crate::world::{World, reading_order};

/// What metrics and figures call the fits to one, two, four and all goals.
const PANELS: [(&str, &str); 4] = [
    ("one_goal", "fig10a"),
    ("two_goals", "fig10b"),
    ("four_goals", "fig10c"),
    ("all_goals", "fig10d"),
];

/// Independent fits to the same goals.
#[derive(Clone, Debug)]
struct Levels {
    goals: Vec<Cell>,
    /// Each fit's most probable fragments, at both levels.
    top: Vec<Partition>,
    lower: Vec<Partition>,
    likeliest: HierarchicalFragments,
}

#[derive(Clone, Debug)]
pub(crate) struct HierarchicalStructure {
    world: World,
    panels: [Levels; 4],
    /// From four goals in one room.
    crowded: Levels,
}

/// Checks what Figures 10 and 11 share.
pub(crate) fn check_maze_c(Settings { maze_c, mixture, .. }: &Settings) -> Result<Maze> {
    let maze = layout::check_with_goals("maze_c", maze_c)?;
    if maze_c.training_goals.len() != 4 {
        return Err("maze_c.training_goals must name four cells".into());
    }
    mixture.check("maze_c", maze_c.fragments)?;
    if maze_c.fragments * mixture.children > maze.cells().len() {
        return Err(
            "maze_c.fragments times mixture.children is more than the maze has cells".into()
        );
    }
    Ok(maze)
}

impl Experiment for HierarchicalStructure {
    type Settings = Settings;

    const NAME: &str = "fig10";
    const PROSE: &str = include_str!("../prose/fig10.md");
    const COST: f64 = 1.5;

    fn check(settings: &Settings) -> Result<()> {
        let goals = &settings.fig10.goals_in_one_room;
        layout::check_goals("fig10.goals_in_one_room", &check_maze_c(settings)?, goals)
    }

    fn run(Settings { maze_c, mixture, fig10, .. }: &Settings, context: Context) -> Result<Self> {
        let world = World::of(maze_c)?;
        let fit = |label: &str, goals: &[Cell]| -> Result<Levels> {
            let values = world.training_set(goals)?;
            let seed = context.seed.child(&format!("Figure 10: {label}"), 0);
            let fits = context.share(0.2).run(seed, mixture.fits, |_, seed| {
                Ok(mixture.hierarchical(maze_c.fragments).fit(&values, seed)?)
            })?;
            let both_levels =
                fits.iter().map(|fit| fit.top.log_likelihood() + fit.children.log_likelihood());
            Ok(Levels {
                goals: goals.to_vec(),
                top: fits.iter().map(|fit| fit.top.partition()).collect(),
                lower: fits.iter().map(|fit| fit.children.partition()).collect(),
                likeliest: fits[likeliest(both_levels)].clone(),
            })
        };
        let goals = &maze_c.training_goals;
        let panels = [
            fit("one goal", &goals[..1])?,
            fit("two goals", &goals[..2])?,
            fit("four goals", goals)?,
            fit("all goals", &[])?,
        ];
        let crowded = fit("four goals in one room", &fig10.goals_in_one_room)?;
        Ok(Self { world, panels, crowded })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let Self { world, panels, crowded } = self;
        for (levels, (key, _)) in panels.iter().zip(PANELS) {
            let room_ari = median_agreement(&levels.top, repeat(&world.rooms))?;
            findings.metric(format!("fig10.{key}.room_ari"), room_ari.value);
        }
        let [one, _, four, all] = panels;
        let top_ari = |levels: &Levels| agreement(&levels.top, &all.top);
        let lower_ari = agreement(&four.lower, &all.lower)?;
        // Each all-goals fit against the next shows how much equal fits differ.
        let between_equals = agreement(&all.lower, all.lower.iter().cycle().skip(1))?;
        findings.metric("fig10.four_goals.lower_ari", Estimate::median(&lower_ari)?.value);
        findings
            .metric("fig10.all_goals.lower_ari_between_fits", mdp_report::mean(&between_equals));
        Claims::new(findings, "Figure 10", Setting::Reconstructed)
            .add(
                "fig10.top_level_is_the_rooms",
                "From all goals, the upper level is the four rooms.",
                "median ARI of the upper level against the rooms",
                ALIKE,
                median_agreement(&all.top, repeat(&world.rooms))?,
            )
            .add(
                "fig10.more_goals_come_closer",
                "One goal gives a rather different decomposition, and with more goals it comes to resemble that from all.",
                "median ARI of the upper level against an all-goals fit, four goals minus one",
                Rule::Above(0.0),
                median_difference(&top_ari(four)?, &top_ari(one)?)?,
            )
            .add(
                "fig10.four_goals_suffice_above",
                "At the upper level, four goals and all goals give closely alike decompositions.",
                "median ARI of the upper level against an all-goals fit",
                ALIKE,
                Estimate::median(&top_ari(four)?)?,
            )
            .add(
                "fig10.goals_in_one_room_are_poorer",
                "More goals would be needed if several shared a room.",
                "median ARI of the upper level against an all-goals fit, four goals in four rooms minus four in one",
                Rule::Above(0.0),
                median_difference(&top_ari(four)?, &top_ari(crowded)?)?,
            );
        Claims::new(findings, "Figure 10", Setting::Extension).add(
            "fig10.four_goals_suffice_below",
            "Do our four goals also fix the lower level as well as all goals do?",
            "mean ARI of the lower level against an all-goals fit, four goals minus another all-goals fit",
            Rule::AtLeast(0.0),
            Estimate::difference(&lower_ari, &between_equals)?,
        );
        Ok(())
    }

    fn draw(&self, Settings { maze_c, .. }: &Settings, section: &mut Section) -> Result<()> {
        for (levels, (_, id)) in self.panels.iter().zip(PANELS) {
            section.figure(Figure::maps(id, maze_c.fragments, &levels.maps(&self.world))?)?;
        }
        Ok(())
    }
}

impl Levels {
    /// The likeliest fit: a row of parents, and then a row for each of their children.
    fn maps<'a>(&self, world: &'a World) -> Vec<Map<'a>> {
        let HierarchicalFragments { top, children, .. } = &self.likeliest;
        let parents = reading_order(world, top);
        let mut maps = Vec::new();
        for (number, &parent) in (1..).zip(&parents) {
            maps.push(world.membership_map(format!("Fragment {number}"), top, parent, &self.goals));
        }
        let siblings = children.count() / top.count();
        for (child, suffix) in (0..siblings).zip('a'..) {
            for (number, parent) in (1..).zip(&parents) {
                let title = format!("Child {number}{suffix}");
                let fragment = siblings * parent + child;
                maps.push(world.membership_map(title, children, fragment, &self.goals));
            }
        }
        maps
    }
}
