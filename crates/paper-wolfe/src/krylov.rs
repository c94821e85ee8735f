//! Sections 9 and 10: how large a Krylov basis is, and how exact.

use mdp_core::StateId;
use mdp_experiments::paper::Result;
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table,
    significant,
};
use smdp_homomorphism::{Krylov, Recurrence, SolvedTask};

use crate::sizes::TASKS;
use crate::world::{AGREES, NEGLIGIBLE, SLIP, World, distance, largest, open_grid};

/// An equation, and its solution by elimination.
type Case = (Recurrence, Vec<f64>);

fn reward_case(world: &World, task: &SolvedTask) -> Result<Case> {
    let exact = world.mdp.states().map(|state| task.model().reward(state).unwrap_or(0.0));
    Ok((task.reward_recurrence(None)?, exact.collect()))
}

/// The value, the reward and every exit of `task`.
fn cases(world: &World, task: &SolvedTask) -> Result<Vec<Case>> {
    let mut cases = vec![(task.value_recurrence()?, world.values(task)), reward_case(world, task)?];
    let mut columns = std::collections::BTreeMap::<StateId, Vec<f64>>::new();
    for state in world.mdp.states() {
        for (exit, mass) in task.model().exits(state) {
            columns.entry(exit).or_insert_with(|| vec![0.0; world.mdp.state_count()])
                [state.index()] = mass;
        }
    }
    for (exit, exact) in columns {
        cases.push((task.exit_recurrence(exit)?, exact));
    }
    Ok(cases)
}

pub(crate) fn claims(taxis: [&World; 2], findings: &mut Findings) -> Result<()> {
    let grid = |id, title, goal| World::flat(id, title, open_grid(15, goal)?.mdp(SLIP)?);
    let corner = grid("grid15", "15 × 15, corner goal", (0, 0))?;
    let off_centre = grid("grid15_off_centre", "15 × 15, goal at (3, 9)", (3, 9))?;
    let worlds = [taxis[0], taxis[1], &corner, &off_centre];

    let mut table = Table::new([
        "model",
        "task",
        "states",
        "blocks",
        "stable",
        "Arnoldi alone",
        "Algorithm 2",
        "Algorithm 2's error",
    ]);
    let (mut errors, mut shares, mut missed) = ([Vec::new(), Vec::new()], Vec::new(), Vec::new());
    for world in worlds {
        for (name, key) in TASKS.into_iter().filter(|task| world.hierarchy.find(task.0).is_ok()) {
            let task = world.task(name)?.1;
            for (recurrence, exact) in cases(world, task)? {
                for (errors, krylov) in
                    errors.iter_mut().zip([Krylov::stable(), Krylov::as_printed()])
                {
                    errors.push(distance(&krylov.basis(&recurrence)?.solution(), &exact));
                }
            }
            let (recurrence, exact) = reward_case(world, task)?;
            let [stable, alone, printed] = methods().map(|(_, krylov)| krylov.basis(&recurrence));
            let bases = [stable?, alone?, printed?];
            let [stable, alone, printed] = bases.each_ref().map(|basis| basis.dimension());
            findings.metric(format!("{}.{key}.krylov_dimension", world.id), stable as f64);
            shares.push(stable as f64 / task.block_count() as f64);
            missed.push(1.0 - printed as f64 / stable as f64);
            let sizes =
                [task.state_count(), task.block_count(), stable, alone, printed].map(Field::from);
            let error = significant(distance(&bases[2].solution(), &exact), 2);
            table.push(
                [world.title.into(), name.into()].into_iter().chain(sizes).chain([error.into()]),
            );
        }
    }

    let [stable, printed] = errors;
    let quantity = format!(
        "largest error of P d̄, over the {} equations for the values, rewards and exits of both Taxis' tasks and two grids",
        stable.len()
    );
    Claims::new(findings, "Section 7", Setting::Reconstructed).add(
        "section7.krylov_is_smaller",
        "Once a policy is fixed, a smaller representation than the one for control will do.",
        "largest ratio of a reward's numerical Krylov dimension to its task's blocks, over both Taxis' tasks and two grids",
        Rule::Below(1.0),
        largest(shares),
    );
    Claims::new(findings, "Theorem 10.1", Setting::Reconstructed).add(
        "theorem10_1.exact",
        "The solution within the Krylov subspace is the true one.",
        &quantity,
        AGREES,
        largest(stable),
    );
    Claims::new(findings, "Algorithm 2", Setting::Reconstructed)
        .add(
            "algorithm2.finds_the_basis",
            "Testing raw powers for independence finds a basis of the whole Krylov subspace, here in double precision.",
            "largest share of a reward's numerical Krylov dimension that Algorithm 2 misses (the margin is ours)",
            Rule::AtMost(0.1),
            largest(missed),
        )
        .add(
            "algorithm2.solves_accurately",
            "The vectors that Algorithm 2 finds, even if it stops early, are enough for an accurate solution.",
            "the same error as for Theorem 10.1, within Algorithm 2's vectors",
            AGREES,
            largest(printed),
        );
    let caption = "The numerical dimension of the Krylov subspace of each task's reward; rounding can put it above \
        the exact rank. The stable method merges equivalent states and then runs Arnoldi's. Where Algorithm 2's basis \
        is much smaller, it has stopped early.";
    findings.tables.push((caption.into(), table));

    let charts = worlds.into_iter().map(chart).collect::<Result<Vec<_>>>()?;
    findings.figures.push(Figure::charts("krylov-error", &charts)?.captioned(
        "Krylov error against dimension",
        "The largest error in the reward of navigate(R), or in a grid's optimal values, within the first vectors of \
         a basis. Each curve ends where its method stops, and errors below 1e-9 are drawn at that level. On the grids \
         a whole basis saves little or nothing over the blocks, but a fraction of it is already accurate.",
    ));
    Ok(())
}

fn methods() -> [(&'static str, Krylov); 3] {
    [
        ("stable: merging, then Arnoldi", Krylov::stable()),
        ("Arnoldi alone", Krylov::stable().lumping(false)),
        ("Algorithm 2 as printed", Krylov::as_printed()),
    ]
}

fn chart(world: &World) -> Result<Chart> {
    let task = world.task("navigate(R)").map_or(world.plan.root(), |found| found.1);
    let (recurrence, exact) = reward_case(world, task)?;
    let mut series = Vec::new();
    for (style, (name, krylov)) in methods().into_iter().enumerate() {
        let basis = krylov.basis(&recurrence)?;
        let point = |dimension: usize| {
            let error = distance(&basis.solution_within(dimension), &exact).max(NEGLIGIBLE);
            (dimension as f64, Estimate::exact(error))
        };
        series.push(Series::line(name, style, (1..=basis.dimension()).map(point)));
        series.push(Series::marks(
            format!("… stops at {}", basis.dimension()),
            style,
            [point(basis.dimension())],
        ));
    }
    let (x, y) = (Axis::linear("dimension").including(0.0), Axis::logarithmic("largest error"));
    Ok(Chart { title: world.title.into(), x, y, series })
}
