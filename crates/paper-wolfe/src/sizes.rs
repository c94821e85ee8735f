//! Sections 2 and 8: how many blocks there are, and that they lose nothing.

use mdp_core::{FiniteMdp, Solver, StateId};
use mdp_domains::maze::Dynamics;
use mdp_domains::taxi::{Taxi, TaxiState};
use mdp_experiments::paper::{Context, Result};
use mdp_experiments::{maze_grid, maze_map};
use mdp_report::{Claims, ColourScale, Estimate, Figure, Findings, Map, Rule, Setting, Table};
use smdp_homomorphism::{Minimizer, Quotient, Recurrence};

use crate::world::{AGREES, DISCOUNT, SLIP, World, distance, largest, open_grid};

/// Each task, and its name in metrics.
pub(crate) const TASKS: [(&str, &str); 7] = [
    ("navigate(R)", "navigate_red"),
    ("navigate(G)", "navigate_green"),
    ("navigate(Y)", "navigate_yellow"),
    ("navigate(B)", "navigate_blue"),
    ("get", "get"),
    ("put", "put"),
    ("root", "root"),
];

/// The largest error in the lifted values, and in the values that the lifted policy earns.
fn lifting_error(mdp: &FiniteMdp, quotient: &Quotient) -> Result<f64> {
    let solver = Solver::new().discount(DISCOUNT).tolerance(1e-10);
    let (flat, small) = (solver.solve(mdp)?, solver.solve(quotient.mdp())?);
    let policy = Recurrence::of_policy(mdp, &quotient.lift_policy(small.policy())?, DISCOUNT)?;
    let earned = distance(solver.solve(policy.chain())?.values(), flat.values());
    Ok(earned.max(distance(&quotient.lift_values(small.values())?, flat.values())))
}

fn without_recoding(mdp: &FiniteMdp) -> Result<usize> {
    Ok(Minimizer::new().recoding(false).minimize(mdp)?.partition().block_count())
}

pub(crate) fn of_taxis(worlds: [&World; 2], findings: &mut Findings) -> Result<()> {
    let mut table = Table::new(["model", "task", "states", "blocks without recoding", "blocks"]);
    let mut errors = Vec::new();
    for world in worlds {
        let (id, flat) = (world.id, World::flat("", "", world.mdp.clone())?);
        let tasks = TASKS.into_iter().map(|(name, key)| Ok((name, key, world.task(name)?.1)));
        let mut tasks = tasks.collect::<Result<Vec<_>>>()?;
        tasks.push(("no hierarchy", "flat", flat.plan.root()));
        for (name, key, task) in tasks {
            let (named, blocks) = (without_recoding(task.option_mdp())? - 1, task.block_count());
            findings.metric(format!("{id}.{key}.blocks"), blocks as f64);
            findings.metric(format!("{id}.{key}.blocks_without_recoding"), named as f64);
            let states = task.state_count();
            table.push([
                world.title.into(),
                name.into(),
                states.into(),
                named.into(),
                blocks.into(),
            ]);
            errors.push(lifting_error(task.option_mdp(), task.quotient())?);
        }

        let values = world.values(world.plan.root());
        let mean = world.mdp.starts().iter().map(|&(start, p)| p * values[start.index()]).sum();
        findings.metric(format!("{id}.mean_value"), mean);
        let lost = distance(&values, &flat.values(flat.plan.root()));
        findings.metric(format!("{id}.lost_by_the_hierarchy"), lost);
        let (navigate, centre) = (world.task("navigate(R)")?.1.model(), state((2, 2), Some(0))?);
        for (key, figure) in [("reward", navigate.reward(centre)), ("mass", navigate.mass(centre))]
        {
            findings.metric(format!("{id}.navigate_red.{key}"), figure.ok_or("it cannot start")?);
        }

        let share = world.plan.root().block_count() as f64 / world.plan.root().state_count() as f64;
        Claims::new(findings, "Section 1", Setting::Reconstructed).add(
            &format!("{id}.root_shrinks"),
            &format!("Abstraction over options makes a problem much smaller: {}.", world.title),
            "the root's blocks as a share of its states (the margin is ours)",
            Rule::AtMost(0.5),
            Estimate::exact(share),
        );
    }
    Claims::new(findings, "Section 8", Setting::Reconstructed).add(
        "section8.lifting",
        "An SMDP homomorphism preserves a task's optimal values and policy.",
        "largest error of a lifted value or policy, over every task of both Taxis",
        AGREES,
        largest(errors),
    );
    findings.tables.push(("The size of every task of both Taxis.".into(), table));
    findings.figures.push(taxi_blocks(worlds)?);
    Ok(())
}

/// The state with the taxi in `cell`, and the destination Y.
fn state(cell: (usize, usize), passenger: Option<usize>) -> Result<StateId> {
    let taxi = Taxi::classic();
    let cell = taxi.map().state(cell)?;
    Ok(taxi.id(TaxiState { taxi: cell, passenger, destination: 2, undecided: false, fuel: 0 }))
}

fn taxi_blocks(worlds: [&World; 2]) -> Result<Figure> {
    let taxi = Taxi::classic();
    let (grid, mut maps) = (maze_grid(taxi.map()), Vec::new());
    for world in worlds {
        for (name, passenger, note) in [
            ("navigate(G)", Some(0), ""),
            ("get", Some(0), ", from R"),
            ("root", Some(0), ", R to Y"),
            ("root", None, ", aboard to Y"),
        ] {
            let blocks = world.task(name)?.1.quotient().partition();
            let cells = grid.cells.iter().map(|&cell| Ok(blocks.block_of(state(cell, passenger)?)));
            let shown = mdp_core::Partition::from_labels(cells.collect::<Result<Vec<_>>>()?);
            let numbers = Vec::from_iter(shown.blocks().iter().map(|&block| f64::from(block)));
            let scale = ColourScale { label: "block".into(), range: [0.0, 24.0] };
            let title = format!("{}: {name}{note}", world.title);
            maps.push(Map::new(title, &grid).values(numbers, scale).numbered());
        }
    }
    Ok(Figure::maps("taxi-blocks", 4, &maps)?.captioned(
        "Blocks of Taxi's tasks",
        "Each panel fixes the passenger and the destination, and numbers its own blocks: cells with one number are \
         alike. The landmarks R, G and Y are the top left, top right and bottom left corners. Without noise, the root \
         sees only how many steps are left. With noise, nearly every cell differs from every other.",
    ))
}

pub(crate) fn of_flat_models(context: Context, findings: &mut Findings) -> Result<()> {
    let mazes = [
        ("grid12", "12 × 12, corner goal", open_grid(12, (0, 0))?),
        ("grid13_centre", "13 × 13, centre goal", open_grid(13, (6, 6))?),
        ("grid13_off_centre", "13 × 13, goal at (3, 8)", open_grid(13, (3, 8))?),
    ];
    let mut models = Vec::new();
    for (id, title, maze) in &mazes {
        models.push((*id, format!("Grid {title}"), maze.mdp(SLIP)?));
    }
    let certain = mazes[2].2.mdp(Dynamics::Slip(0.0))?;
    models.push(("grid13_off_centre_no_slip", "The same without slip".into(), certain));
    models.push(("hanoi6", "Towers of Hanoi, 6 disks".into(), mdp_domains::hanoi(6)?));
    let garnet = mdp_domains::garnet(200, 4, 3, context.seed.child("garnet", 0))?;
    models.push(("garnet", "Random model (Garnet)".into(), garnet));

    let mut table = Table::new(["model", "states", "blocks without recoding", "blocks"]);
    let (mut errors, mut blocks) = (Vec::new(), Vec::new());
    for (id, title, mdp) in models {
        let quotient = Minimizer::new().minimize(&mdp)?;
        let count = quotient.partition().block_count();
        findings.metric(format!("{id}.blocks"), count as f64);
        table.push([
            title.into(),
            mdp.state_count().into(),
            without_recoding(&mdp)?.into(),
            count.into(),
        ]);
        errors.push(lifting_error(&mdp, &quotient)?);
        blocks.push(Vec::from_iter(quotient.partition().blocks().iter().map(|&b| f64::from(b))));
    }
    Claims::new(findings, "Section 2", Setting::Reconstructed).add(
        "section2.lifting",
        "Optimal values and policies can be lifted from an MDP's homomorphic image.",
        "largest error of a lifted value or policy, over four grids, the Towers of Hanoi and a random model",
        AGREES,
        largest(errors),
    );
    findings.tables.push(("Models without a hierarchy.".into(), table));

    let grids = mazes.each_ref().map(|(_, _, maze)| maze_grid(maze));
    let maps = mazes.iter().zip(&grids).zip(blocks).map(|(((_, title, maze), grid), blocks)| {
        let scale = ColourScale::spanning("block", &blocks);
        maze_map(*title, maze, grid).values(blocks, scale).numbered()
    });
    findings.figures.push(Figure::maps("grid-blocks", 3, &Vec::from_iter(maps))?.captioned(
        "Blocks of open grids",
        "With slip, a grid folds along the mirrors that pass through its goal and no further: one mirror for a \
         corner, four for the centre, and none on the right, where nothing is compressed.",
    ));
    Ok(())
}
