//! Section 11: the work that quotients save in planning and in learning, less that of finding them.

use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_list, check_range, check_runs,
};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table, mean,
};

use crate::margins::largest;
use crate::settings::Settings;
use crate::work::{Both, Learned, Work};
use crate::world::{TASKS, World};

const BREAK_EVEN_STYLE: usize = 7;

/// The classic Taxi, and the noisy one.
#[derive(Clone, Debug)]
pub(crate) struct Saving {
    taxis: Vec<OneTaxi>,
}

#[derive(Clone, Debug)]
struct OneTaxi {
    id: String,
    title: String,
    /// Of each of [`TASKS`].
    tasks: Vec<Work>,
}

#[derive(Clone, Copy)]
enum Method {
    FullSweeps,
    LeanSweeps,
    QLearning,
}

impl Method {
    /// Each with its name in metrics, and in figures.
    const ALL: [(Self, &str, &str); 3] = [
        (Self::FullSweeps, "full_sweeps", "full sweeps"),
        (Self::LeanSweeps, "lean_sweeps", "lean sweeps"),
        (Self::QLearning, "q_learning", "Q-learning"),
    ];

    /// The operations of each run. Sweeps have one.
    fn operations(self, work: &Work) -> Vec<Both<f64>> {
        let of_run = |run: &Both<Learned>| Both {
            ground: run.ground.operations,
            quotient: run.quotient.operations,
        };
        match self {
            Self::FullSweeps => vec![work.full_sweeps],
            Self::LeanSweeps => vec![work.lean_sweeps],
            Self::QLearning => work.learning.iter().map(of_run).collect(),
        }
    }

    /// The operations on the states of these `tasks`, over those of finding and using their quotients.
    fn gain(self, tasks: &[Work]) -> Result<Estimate> {
        let runs = self.operations(&tasks[0]).len();
        let (mut ground, mut quotient) = (vec![0.0; runs], vec![0.0; runs]);
        for work in tasks {
            for (run, operations) in self.operations(work).into_iter().enumerate() {
                ground[run] += operations.ground;
                quotient[run] += work.finding + operations.quotient;
            }
        }
        if runs == 1 {
            return Ok(Estimate::exact(ground[0] / quotient[0]));
        }
        Ok(Estimate::paired_ratio(&ground, &quotient)?)
    }
}

impl Experiment for Saving {
    type Settings = Settings;

    const NAME: &str = "saving";
    const PROSE: &str = include_str!("../prose/saving.md");
    const COST: f64 = 3.5;

    fn check(settings: &Settings) -> Result<()> {
        let saving = &settings.saving;
        settings.check_taxis()?;
        check_runs("saving.runs", saving.runs)?;
        check_range("saving.tolerance", saving.tolerance, 1e-6..=100.0)?;
        check_range("saving.most_updates", saving.most_updates, 1..=1_000_000_000)?;
        Ok(check_list("saving.half_lives", &saving.half_lives, 0.01..=1e12)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let mut taxis = Vec::new();
        for world in World::taxis(settings)? {
            let context =
                context.branch("Saving").branch(&world.id).share(0.5 / TASKS.len() as f64);
            let mut tasks = Vec::new();
            for (name, _) in TASKS {
                tasks.push(Work::measure(settings, context.branch(name), world.task(name)?.1)?);
            }
            taxis.push(OneTaxi { id: world.id, title: world.title, tasks });
        }
        Ok(Self { taxis })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let all_tasks = || self.taxis.iter().flat_map(|taxi| &taxi.tasks);
        Claims::new(findings, "Section 11", Setting::Reconstructed).add(
            "saving.q_learning_applies",
            "Once a state abstraction is found, Q-learning can learn the optimal values on it.",
            "mean error of the lifted values where learning stops, in the worst run of any task of both Taxis",
            Rule::AtMost(settings.saving.tolerance),
            largest(all_tasks().flat_map(|work| &work.learning).map(|run| run.quotient.error)),
        );
        for OneTaxi { id, title, tasks } in &self.taxis {
            let finding = tasks.iter().map(|work| work.finding).sum();
            findings.metric(format!("saving.{id}.finding"), finding);
            for (method, key, _) in Method::ALL {
                findings.metric(format!("saving.{id}.{key}.gain"), method.gain(tasks)?.value);
            }
            Claims::new(findings, "Section 11", Setting::Extension)
                .add(
                    &format!("saving.{id}.in_planning"),
                    &format!("{title}: do quotients save value iteration more work than it takes to find them?"),
                    "operations of all tasks on their states over those of finding and solving their quotients, \
                     with full sweeps and an interval that spans lean ones",
                    Rule::Above(1.0),
                    Method::FullSweeps.gain(tasks)?.spanning(&[Method::LeanSweeps.gain(tasks)?]),
                )
                .add(
                    &format!("saving.{id}.in_learning"),
                    &format!("{title}: do quotients save Q-learning more work than it takes to find them?"),
                    "operations of all tasks on their states over those of finding their quotients and learning on them",
                    Rule::Above(1.0),
                    Method::QLearning.gain(tasks)?,
                );
        }
        let gains = all_tasks().map(|work| Method::FullSweeps.gain(std::slice::from_ref(work)));
        Claims::new(findings, "Section 11", Setting::Extension).add(
            "saving.in_every_task",
            "Does the quotient of every task repay its cost in one solution by value iteration?",
            "operations on a task's states over those of finding and solving its quotient, with full sweeps, \
             in the worst task of both Taxis",
            Rule::Above(1.0),
            Estimate::least(&gains.collect::<Result<Vec<_>>>()?)?,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let charts = self.taxis.iter().map(OneTaxi::chart).collect::<Result<Vec<_>>>()?;
        section.figure(Figure::charts("saving", &charts)?)?;

        let of_methods = Method::ALL
            .iter()
            .flat_map(|(_, _, name)| [format!("{name}, on states"), format!("{name}, on blocks")]);
        let first = ["model", "task", "states", "blocks", "finding the blocks"].map(String::from);
        let mut table = Table::new(first.into_iter().chain(of_methods));
        for taxi in &self.taxis {
            for ((name, _), work) in TASKS.into_iter().zip(&taxi.tasks) {
                let mut row: Vec<Field> = vec![
                    taxi.title.as_str().into(),
                    name.into(),
                    work.states.ground.into(),
                    work.states.quotient.into(),
                    work.finding.into(),
                ];
                for (method, ..) in Method::ALL {
                    let runs = method.operations(work).into_iter();
                    let (ground, quotient): (Vec<_>, Vec<_>) =
                        runs.map(|run| (run.ground, run.quotient)).unzip();
                    row.extend([ground, quotient].map(|runs| Field::from(mean(&runs).round())));
                }
                table.push(row);
            }
        }
        section.table("operations", table)
    }
}

impl OneTaxi {
    fn chart(&self) -> Result<Chart> {
        let shrinkage = |work: &Work| work.states.ground as f64 / work.states.quotient as f64;
        let mut series = Vec::new();
        for (style, (method, _, name)) in Method::ALL.into_iter().enumerate() {
            let point = |work| Ok((shrinkage(work), method.gain(std::slice::from_ref(work))?));
            let points = self.tasks.iter().map(point).collect::<Result<Vec<_>>>()?;
            series.push(Series::marks(name, style, points));
        }
        let ends = [1.0, self.tasks.iter().map(shrinkage).fold(1.0, f64::max)];
        let even = ends.map(|end| (end, Estimate::exact(1.0)));
        series.push(Series::line("break-even", BREAK_EVEN_STYLE, even));
        Ok(Chart {
            title: self.title.clone(),
            x: Axis::logarithmic("states for each block"),
            y: Axis::logarithmic("work on states over work with blocks"),
            series,
        })
    }
}
