//! Sections 9 and 10: how large a Krylov basis is, and how exact.

use std::collections::BTreeMap;

use mdp_core::StateId;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table,
    significant,
};
use smdp_homomorphism::{Krylov, Recurrence, SolvedTask};

use crate::margins::{AGREES, NEGLIGIBLE, distance, largest};
use crate::settings::{Settings, check_cell};
use crate::world::{TASKS, World, open_grid};

/// A curve solves a dense system for each dimension, so its time grows as a high power of the side.
const MAX_SIDE: usize = 25;

#[derive(Clone, Debug)]
pub(crate) struct KrylovBases {
    tasks: Vec<TaskBases>,
    curves: Vec<ErrorCurves>,
}

/// What the methods make of the equations of one task.
#[derive(Clone, Debug)]
struct TaskBases {
    model: String,
    task: &'static str,
    /// The start of its metrics' names.
    id: String,
    states: usize,
    blocks: usize,
    /// Of the reward's basis, by each of the [`methods`].
    dimensions: [usize; 3],
    /// The error in the reward, within Algorithm 2's basis.
    printed_reward_error: f64,
    /// The error in each of the [`equations`], by the stable method and by Algorithm 2.
    stable_errors: Vec<f64>,
    printed_errors: Vec<f64>,
}

#[derive(Clone, Debug)]
struct ErrorCurves {
    model: String,
    /// For each of the [`methods`], the error within its first vector, its first two, and so on.
    errors: Vec<Vec<f64>>,
}

impl Experiment for KrylovBases {
    type Settings = Settings;

    const NAME: &str = "krylov";
    const PROSE: &str = include_str!("../prose/krylov.md");
    const COST: f64 = 0.28;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_taxis()?;
        settings.check_grids()?;
        check_range("krylov.side", settings.krylov.side, 2..=MAX_SIDE)?;
        check_cell("krylov.off_centre_goal", settings.krylov.off_centre_goal, settings.krylov.side)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let side = settings.krylov.side;
        let grid = |name: &str, place: &str, goal| {
            let mdp = open_grid(side, goal)?.mdp(settings.grid_dynamics())?;
            let title = format!("{side} × {side}, {place}");
            World::flat(&format!("grid{side}{name}"), &title, mdp, settings.discount)
        };
        let [classic, noisy] = World::taxis(settings)?;
        let corner = grid("", "corner goal", (0, 0))?;
        let goal = settings.krylov.off_centre_goal;
        let off_centre = grid("_off_centre", &format!("goal at {goal:?}"), goal)?;
        let worlds = [classic, noisy, corner, off_centre];

        let mut jobs = Vec::new();
        for world in &worlds {
            for (name, key) in TASKS {
                if world.hierarchy.find(name).is_ok() {
                    jobs.push((world, name, key));
                }
            }
        }
        let context = context.share(0.5);
        let tasks = context.run(context.seed, jobs.len(), |index, _| {
            let (world, name, key) = jobs[index];
            TaskBases::measure(world, name, key)
        })?;
        let curves = context
            .run(context.seed, worlds.len(), |index, _| ErrorCurves::measure(&worlds[index]))?;
        Ok(Self { tasks, curves })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let mut shares = Vec::new();
        let mut below_the_root = Vec::new();
        let mut missed = Vec::new();
        for task in &self.tasks {
            let [stable, _, printed] = task.dimensions.map(|dimension| dimension as f64);
            findings.metric(format!("{}.krylov_dimension", task.id), stable);
            let share = Estimate::exact(stable / task.blocks as f64);
            shares.push(share);
            if task.task != "root" {
                below_the_root.push(share);
            }
            missed.push(1.0 - printed / stable);
        }
        let stable =
            Vec::from_iter(self.tasks.iter().flat_map(|task| &task.stable_errors).copied());
        let printed = self.tasks.iter().flat_map(|task| &task.printed_errors).copied();
        let quantity = format!(
            "largest error of P d̄, over the {} equations for the values, rewards and exits of both Taxis' tasks and two grids",
            stable.len()
        );
        let smaller = shares.iter().filter(|share| share.value < 1.0).count();
        findings.metric("krylov.least_ratio_with_the_root", Estimate::least(&shares)?.value);
        Claims::new(findings, "Section 7", Setting::Reconstructed).add(
            "section7.krylov_is_smaller",
            "Once a policy is fixed, a more compressed basis than the one for control can be used.",
            &format!("least ratio of a reward's Krylov dimension to its task's blocks, below the root (it is under 1 for {smaller} of all {} tasks)", shares.len()),
            Rule::Below(1.0),
            Estimate::least(&below_the_root)?,
        );
        Claims::new(findings, "Theorem 10.1", Setting::Reconstructed).add(
            "theorem10_1.exact",
            "The solution within the Krylov subspace is the true one.",
            &quantity,
            AGREES,
            largest(stable),
        );
        Claims::new(findings, "Algorithm 2", Setting::Extension)
            .add(
                "algorithm2.finds_the_basis",
                "In double precision, does Algorithm 2 find a basis of the whole Krylov subspace?",
                "largest share of a reward's numerical Krylov dimension that Algorithm 2 misses (the margin is ours)",
                Rule::AtMost(0.1),
                largest(missed),
            )
            .add(
                "algorithm2.solves_accurately",
                "Are the vectors that it finds enough for an accurate solution, even if it stops early?",
                "the same error as for Theorem 10.1, within Algorithm 2's vectors",
                AGREES,
                largest(printed),
            );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table = Table::new([
            "model",
            "task",
            "states",
            "blocks",
            "stable",
            "Arnoldi alone",
            "Algorithm 2",
            "Algorithm 2's error",
            "stable over blocks",
        ]);
        for task in &self.tasks {
            let [stable, alone, printed] = task.dimensions;
            let mut row: Vec<Field> = vec![task.model.as_str().into(), task.task.into()];
            row.extend([task.states, task.blocks, stable, alone, printed].map(Field::from));
            row.push(significant(task.printed_reward_error, 2).into());
            row.push(significant(stable as f64 / task.blocks as f64, 2).into());
            table.push(row);
        }
        section.table("table", table)?;
        let charts = Vec::from_iter(self.curves.iter().map(ErrorCurves::chart));
        section.figure(Figure::charts("krylov-error", &charts)?)
    }
}

fn methods() -> [(&'static str, Krylov); 3] {
    [
        ("stable: merging, then Arnoldi", Krylov::stable()),
        ("Arnoldi alone", Krylov::stable().lumping(false)),
        ("Algorithm 2 as printed", Krylov::as_printed()),
    ]
}

/// A recurrence, and its solution by elimination.
struct Equation {
    recurrence: Recurrence,
    exact: Vec<f64>,
}

fn reward_equation(world: &World, task: &SolvedTask) -> Result<Equation> {
    let exact = world.mdp.states().map(|state| task.model().reward(state).unwrap_or(0.0));
    Ok(Equation { recurrence: task.reward_recurrence(None)?, exact: exact.collect() })
}

/// Those of the value, the reward and every exit of `task`.
fn equations(world: &World, task: &SolvedTask) -> Result<Vec<Equation>> {
    let value = Equation { recurrence: task.value_recurrence()?, exact: world.values(task) };
    let mut equations = vec![value, reward_equation(world, task)?];
    let mut columns = BTreeMap::<StateId, Vec<f64>>::new();
    for state in world.mdp.states() {
        for (exit, mass) in task.model().exits(state) {
            columns.entry(exit).or_insert_with(|| vec![0.0; world.mdp.state_count()])
                [state.index()] = mass;
        }
    }
    for (exit, exact) in columns {
        equations.push(Equation { recurrence: task.exit_recurrence(exit)?, exact });
    }
    Ok(equations)
}

impl TaskBases {
    fn measure(world: &World, name: &'static str, key: &str) -> Result<Self> {
        let (_, task) = world.task(name)?;
        let (mut stable_errors, mut printed_errors) = (Vec::new(), Vec::new());
        for Equation { recurrence, exact } in equations(world, task)? {
            stable_errors.push(distance(&Krylov::stable().basis(&recurrence)?.solution(), &exact));
            printed_errors
                .push(distance(&Krylov::as_printed().basis(&recurrence)?.solution(), &exact));
        }
        let Equation { recurrence, exact } = reward_equation(world, task)?;
        let [stable, alone, printed] = methods().map(|(_, krylov)| krylov.basis(&recurrence));
        let printed = printed?;
        Ok(Self {
            model: world.title.clone(),
            task: name,
            id: format!("{}.{key}", world.id),
            states: task.state_count(),
            blocks: task.block_count(),
            dimensions: [stable?.dimension(), alone?.dimension(), printed.dimension()],
            printed_reward_error: distance(&printed.solution(), &exact),
            stable_errors,
            printed_errors,
        })
    }
}

impl ErrorCurves {
    fn measure(world: &World) -> Result<Self> {
        let task = world.task("navigate(R)").map_or(world.plan.root(), |found| found.1);
        let Equation { recurrence, exact } = reward_equation(world, task)?;
        let mut errors = Vec::new();
        for (_, krylov) in methods() {
            let basis = krylov.basis(&recurrence)?;
            let error = |dimension| distance(&basis.solution_within(dimension), &exact);
            errors.push((1..=basis.dimension()).map(error).collect());
        }
        Ok(Self { model: world.title.clone(), errors })
    }

    fn chart(&self) -> Chart {
        let mut series = Vec::new();
        for (style, ((name, _), errors)) in methods().into_iter().zip(&self.errors).enumerate() {
            let point = |(dimension, error): (u32, &f64)| {
                (f64::from(dimension), Estimate::exact(error.max(NEGLIGIBLE)))
            };
            let points = Vec::from_iter((1..).zip(errors).map(point));
            series.push(Series::line(name, style, points.iter().copied()));
            series.push(Series::marks(
                format!("… stops at {}", points.len()),
                style,
                points.last().copied(),
            ));
        }
        Chart {
            title: self.model.clone(),
            x: Axis::linear("dimension").including(0.0),
            y: Axis::logarithmic("largest error"),
            series,
        }
    }
}
