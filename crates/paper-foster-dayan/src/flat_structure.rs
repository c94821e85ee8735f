//! Figures 4 to 6: the fragments of maze B, from all goals and from two.

use mdp_core::{Solver, StateId};
use mdp_domains::maze::{Cell, Dynamics};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_runs};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting};
use rand::seq::IndexedRandom;

use crate::fits::{
    ALIKE, Fits, NEARLY_ALL, PURITY, agreement, median_agreement, median_difference,
};
use crate::layout;
use crate::settings::{Figure6, Settings};
use crate::world::World;

/// Fits with this many times the steps of EM show whether the usual number is enough.
const MORE_EM_STEPS: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct FlatStructure {
    world: World,
    /// From all goals, from Figure 5's and from Figure 6's.
    all: Fits,
    far: Fits,
    near: Fits,
    /// From all goals, with more steps of EM.
    patient: Fits,
    /// For random far pairs of goals and for near ones, each fit's ARI against an all-goals fit.
    random_pairs: Vec<Vec<f64>>,
}

impl Experiment for FlatStructure {
    type Settings = Settings;

    const NAME: &str = "fig4-6";
    const PROSE: &str = include_str!("../prose/fig4-6.md");
    const COST: f64 = 0.4;

    fn check(Settings { maze_b, mixture, fig6, .. }: &Settings) -> Result<()> {
        let maze = layout::check_with_goals("maze_b", maze_b)?;
        layout::check_goals("fig6.goals", &maze, &fig6.goals)?;
        check_runs("fig6.pairs", fig6.pairs)?;
        mixture.check("maze_b", maze_b.fragments)?;
        far_and_near_pairs(&World::of(maze_b)?, fig6).map(drop)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, mixture, fig6, .. } = settings;
        let world = World::of(maze_b)?;
        let fits = |label, goals| {
            Fits::new(context.branch(label).share(0.1), &world, mixture, maze_b.fragments, goals)
        };
        let all = fits("Figure 4: all goals", &[])?;
        let far = Fits::of_figure_5(context.share(0.1), &world, settings)?;
        let near = fits("Figure 6: two nearby goals", &fig6.goals)?;

        let mut longer = *mixture;
        longer.em_steps *= MORE_EM_STEPS;
        let patient =
            Fits::new(context.branch("More steps of EM"), &world, &longer, maze_b.fragments, &[])?;

        // One pair of goals proves little, so this draws many of each kind.
        let references = all.partitions();
        let kinds = far_and_near_pairs(&world, fig6)?;
        let seed = context.seed.child("Figure 6: random pairs of goals", 0);
        let random_pairs =
            context.share(0.7).run_each(seed, &kinds, fig6.pairs, |pairs, draw, seed| {
                let goals =
                    pairs.choose(&mut seed.rng()).ok_or("the maze has no such pair of goals")?;
                let fit = mixture.flat(maze_b.fragments).fit(&world.training_set(goals)?, seed)?;
                Ok(fit.partition().adjusted_rand_index(&references[draw % references.len()])?)
            })?;
        Ok(Self { world, all, far, near, patient, random_pairs })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let Self { world, all, far, near, patient, random_pairs } = self;
        let (_, purity) = all.sharpness_and_purity(&world.rooms, "fig4", findings)?;
        Claims::new(findings, "Figure 4", Setting::Reconstructed).add(
            "fig4.follows_the_rooms",
            "Four fragments of maze B respect its rooms.",
            PURITY,
            NEARLY_ALL,
            purity,
        );

        let references = all.partitions();
        Claims::new(findings, "Section 3", Setting::Reconstructed).add(
            "fig4.local_minima_are_harmless",
            "EM's differing local minima cause no trouble in practice.",
            &format!(
                "median ARI against a fit from another start with {MORE_EM_STEPS} times the steps"
            ),
            ALIKE,
            median_agreement(&patient.partitions(), &references)?,
        );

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

        let advantage = Estimate::paired_difference(&random_pairs[0], &random_pairs[1])?;
        findings.metric("fig6.far_minus_near_ari", advantage.value);
        Claims::new(findings, "Figure 6", Setting::Extension).add(
            "fig6.diverse_goals_help",
            "Do diverse goals give better fragments than nearby ones in general, and not only for one pair?",
            "mean ARI against an all-goals fit, random far pairs minus random near pairs",
            Rule::Above(0.0),
            advantage,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        for (id, fits) in [("fig04", &self.all), ("fig05", &self.far), ("fig06", &self.near)] {
            section.figure(Figure::maps(id, 4, &fits.maps(&self.world, "Fragment"))?)?;
        }
        Ok(())
    }
}

fn far_and_near_pairs(world: &World, settings: &Figure6) -> Result<[Vec<[Cell; 2]>; 2]> {
    let certain = world.maze.mdp(Dynamics::Slip(0.0))?;
    let states: Vec<StateId> = certain.states().collect();
    let distances = Solver::new().solve_goals(&certain, &states)?.map(|value| -value.round())?;
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for &a in &states {
        for &b in &states[..a.index()] {
            let pair = [a, b].map(|state| world.maze.cells()[state.index()]);
            let moves = distances.task(a.index())[b.index()];
            let are_apart = world.rooms.block_of(a) != world.rooms.block_of(b);
            if moves <= f64::from(settings.near_moves) {
                near.push(pair);
            } else if moves >= f64::from(settings.far_moves) && are_apart {
                far.push(pair);
            }
        }
    }
    if near.is_empty() {
        return Err("no two cells of maze_b lie within fig6.near_moves".into());
    }
    if far.is_empty() {
        return Err("no two cells in different rooms of maze_b lie fig6.far_moves apart".into());
    }
    Ok([far, near])
}
