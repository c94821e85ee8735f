//! Figure 3: the fragments of a maze with one barrier.

use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Claims, Figure, Findings, Setting};

use crate::fits::{ALIKE, Fits, NEARLY_ALL, PURITY, median_agreement};
use crate::layout;
use crate::settings::Settings;
use crate::world::World;

#[derive(Clone, Debug)]
pub(crate) struct OneBarrier {
    world: World,
    /// From all goals, twice over, and from the training goal.
    all: Fits,
    again: Fits,
    one: Fits,
}

impl Experiment for OneBarrier {
    type Settings = Settings;

    const NAME: &str = "fig3";
    const PROSE: &str = include_str!("../prose/fig3.md");
    const COST: f64 = 0.1;

    fn check(Settings { maze_a, mixture, .. }: &Settings) -> Result<()> {
        layout::check_with_goals("maze_a", maze_a)?;
        mixture.check("maze_a", maze_a.fragments)
    }

    fn run(Settings { maze_a, mixture, .. }: &Settings, context: Context) -> Result<Self> {
        let world = World::of(maze_a)?;
        let fits = |label, goals| {
            Fits::new(context.branch(label).share(0.33), &world, mixture, maze_a.fragments, goals)
        };
        let all = fits("Figure 3: all goals", &[])?;
        let again = fits("Figure 3: all goals, again", &[])?;
        let one = fits("Figure 3: one goal", &maze_a.training_goals)?;
        Ok(Self { world, all, again, one })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let Self { world, all, again, one } = self;
        let (sharpness, purity) = all.sharpness_and_purity(&world.rooms, "fig3", findings)?;
        let repeatability = median_agreement(&again.partitions(), &all.partitions())?;
        let from_one_goal = median_agreement(&one.partitions(), &all.partitions())?;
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

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let Self { world, all, one, .. } = self;
        let maps = [all.maps(world, "All goals: fragment"), one.maps(world, "One goal: fragment")];
        section.figure(Figure::maps("fig03", 4, &maps.concat())?)
    }
}
