//! Section 3.1: DriveTo and Transport arise, shorten plans and cut search.

use mdp_core::Seed;
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, Table, mean};
use skill_bootstrap::{Agent, Bootstrap};

use crate::curriculum::{History, Problem, Pupil, mean_over};
use crate::pictures::{self, ShownPlan, SkillOutline};
use crate::rivals::{Contest, Standings};
use crate::settings::{MAX_PROBLEMS, Settings};
use crate::taxi_world::{PASSENGER_AT, TAXI_AT, TaxiWorld};

#[derive(Clone, Debug)]
pub(crate) struct TaxiSkills {
    /// The mean steps in a plan for a delivery, without skills.
    primitive_length: f64,
    /// For each run, the steps in the plan for every delivery: after the drives, and after the
    /// single deliveries.
    lengths_with_drive_to: Vec<Vec<f64>>,
    lengths_with_transport: Vec<Vec<f64>>,
    /// The runs in which deliveries alone give a Transport that calls DriveTo.
    runs_with_hierarchy: usize,
    histories: Vec<History>,
    /// Those of the first run.
    skills: Vec<SkillOutline>,
    plans: Vec<ShownPlan>,
    three_passengers: Standings,
    fuel: Standings,
    /// The percent of deliveries with fuel that the first run's Transport makes alone.
    transport_alone: f64,
}

impl Experiment for TaxiSkills {
    type Settings = Settings;

    const NAME: &str = "taxi";
    const PROSE: &str = include_str!("../prose/taxi.md");
    const COST: f64 = 5.5;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_training()?;
        settings.check_contest()?;
        check_range("taxi.problems", settings.taxi.problems, 1..=MAX_PROBLEMS)?;
        settings.taxi.fuel.check()
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let world = TaxiWorld::new(Taxi::classic());
        let drivers =
            context.share(0.6).run(curriculum_seed(context), settings.runs, |_, seed| {
                Driver::train(settings, &world, seed)
            })?;
        let lengths = |pupil: fn(&Driver) -> &Pupil<TaxiWorld>| {
            context.run(context.seed, drivers.len(), |run, _| {
                let pupil = pupil(&drivers[run]);
                plan_lengths(&pupil.view(&world), &pupil.agent)
            })
        };
        let first = &drivers[0];
        let shown = world.random_deliveries(1, context.seed.child("shown", 0));
        let shown_pupils =
            [("DriveTo", &first.after_drives), ("DriveTo and Transport", &first.after_deliveries)];

        let pupils = Vec::from_iter(drivers.iter().map(|driver| &driver.after_deliveries));
        let with_fuel = TaxiWorld::new(settings.taxi.fuel.taxi()?);
        let fuel = Contest {
            id: "fuel",
            name: "a delivery with fuel",
            settings,
            domain: &with_fuel,
            draw: |world, seed| world.random_deliveries(1, seed),
        };
        Ok(Self {
            primitive_length: mean(&plan_lengths(&world, &Bootstrap::new().agent()?)?),
            lengths_with_drive_to: lengths(|driver| &driver.after_drives)?,
            lengths_with_transport: lengths(|driver| &driver.after_deliveries)?,
            runs_with_hierarchy: drivers
                .iter()
                .filter(|driver| driver.nests_from_deliveries_alone)
                .count(),
            histories: drivers
                .iter()
                .map(|driver| driver.after_three_passengers.history.clone())
                .collect(),
            skills: pictures::outline_skills(&first.after_three_passengers),
            plans: pictures::plans(&world, &shown, &shown_pupils)?,
            three_passengers: three_passengers(settings, &world).hold(context, 0.25, &pupils)?,
            fuel: fuel.hold(context, 0.05, &pupils)?,
            transport_alone: mean_over(with_fuel.every_delivery(), |problem| {
                with_fuel.skill_score(&first.after_deliveries.agent, &problem)
            })?,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let with_drive_to = mean_length(&self.lengths_with_drive_to)?;
        let with_transport = mean_length(&self.lengths_with_transport)?;
        let nested = Estimate::proportion(self.runs_with_hierarchy, settings.runs)?
            .map(|share| 100.0 * share);
        findings.metric("taxi.primitive.plan_length", self.primitive_length);
        findings.metric("taxi.drive_to.plan_length", with_drive_to.value);
        findings.metric("taxi.transport.plan_length", with_transport.value);
        findings.metric("fuel.transport_alone_succeeds", self.transport_alone);
        let problems = settings.taxi.problems;
        findings.metric("taxi.hierarchy_from_deliveries_alone", nested.value);
        let steps =
            "mean steps in a plan over the 300 starts, which must round to the paper's number,";
        // We wrote one predicate for each of the paper's skills, so no other skill could arise.
        Claims::new(findings, "Section 3.1", Setting::Fitted)
            .add(
                "taxi.drive_to_gives_four_actions",
                "Once DriveTo is learned, a delivery would typically be a plan of four actions.",
                steps,
                Rule::Between(3.5, 4.5),
                with_drive_to,
            )
            .in_paper(4.0)
            .add(
                "taxi.transport_gives_one_action",
                "With Transport, a delivery would typically be a plan of one action (the paper says all, and the table gives our share).",
                steps,
                Rule::Below(1.5),
                with_transport,
            )
            .in_paper(1.0)
            .add(
                "taxi.hierarchy_arises",
                "From its own plans the agent develops DriveTo, and might build a Transport on it.",
                &format!("percent of agents that have both after {problems} deliveries and no other problem, given a predicate for each,"),
                Rule::Above(50.0),
                nested,
            );
        self.three_passengers.judge(findings)?;
        self.fuel.record(findings)
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table =
            Table::new(["Skills", "The paper's steps", "% of plans that are no longer"]);
        for (skills, steps, runs) in [
            ("DriveTo", 4.0, &self.lengths_with_drive_to),
            ("DriveTo and Transport", 1.0, &self.lengths_with_transport),
        ] {
            let fits = runs.iter().flatten().map(|&length| 100.0 * f64::from(length <= steps));
            table.push([skills.into(), steps.into(), mean(&Vec::from_iter(fits)).round().into()]);
        }
        section.table("lengths", table)?;
        section.figure(self.three_passengers.figure()?)?;
        section.figure(pictures::curriculum::<TaxiWorld>("taxi-curriculum", &self.histories)?)?;
        section.figure(pictures::hierarchy("taxi-skills", &self.skills)?)?;
        section.table("plans", pictures::plan_table(&self.plans))?;
        self.three_passengers.tabulate(section)?;
        self.fuel.tabulate(section)
    }
}

/// One agent after each stage of its curriculum.
struct Driver {
    after_drives: Pupil<TaxiWorld>,
    after_deliveries: Pupil<TaxiWorld>,
    after_three_passengers: Pupil<TaxiWorld>,
    /// Whether another agent, which saw only deliveries, has a Transport that calls DriveTo.
    nests_from_deliveries_alone: bool,
}

impl Driver {
    fn train(settings: &Settings, world: &TaxiWorld, seed: Seed) -> Result<Self> {
        let deliver =
            |pupil, passengers| learn_deliveries(settings, world, pupil, passengers, seed);
        let novice = Pupil::with_baselines(settings.skills.bootstrap())?;
        let after_drives = learn_drives(settings, world, novice, seed)?;
        let after_deliveries = deliver(after_drives.clone(), 1)?;
        let after_three_passengers = deliver(after_deliveries.clone(), 3)?;
        let other = deliver(Pupil::new(settings.skills.bootstrap())?, 1)?;
        Ok(Self {
            after_drives,
            after_deliveries,
            after_three_passengers,
            nests_from_deliveries_alone: other.calls(PASSENGER_AT, TAXI_AT),
        })
    }
}

pub(crate) fn three_passengers<'a>(
    settings: &'a Settings,
    domain: &'a TaxiWorld,
) -> Contest<'a, TaxiWorld> {
    let draw = |world: &TaxiWorld, seed| world.random_deliveries(3, seed);
    Contest { id: "three_passengers", name: "three passengers", settings, domain, draw }
}

pub(crate) fn curriculum_seed(context: Context) -> Seed {
    context.seed.child("taxi", 0)
}

/// The first stage: a new agent drives to any cell.
fn learn_drives(
    settings: &Settings,
    world: &TaxiWorld,
    novice: Pupil<TaxiWorld>,
    seed: Seed,
) -> Result<Pupil<TaxiWorld>> {
    let cells = world.cells();
    novice.study(world, settings.taxi.problems, seed, |seed| world.random_drive(&cells, seed))
}

/// A later stage, with so many `passengers` in each problem.
fn learn_deliveries(
    settings: &Settings,
    world: &TaxiWorld,
    pupil: Pupil<TaxiWorld>,
    passengers: usize,
    seed: Seed,
) -> Result<Pupil<TaxiWorld>> {
    pupil.study(world, settings.taxi.problems, seed, |seed| {
        world.random_deliveries(passengers, seed)
    })
}

/// The first two stages.
pub(crate) fn learn_drives_and_deliveries(
    settings: &Settings,
    world: &TaxiWorld,
    novice: Pupil<TaxiWorld>,
    seed: Seed,
) -> Result<Pupil<TaxiWorld>> {
    learn_deliveries(settings, world, learn_drives(settings, world, novice, seed)?, 1, seed)
}

/// The steps in the plan for every delivery.
fn plan_lengths(world: &TaxiWorld, agent: &Agent<TaxiWorld>) -> Result<Vec<f64>> {
    let length =
        |Problem { start, goal }| Ok(agent.plan(world, &start, &goal)?.operators.len() as f64);
    world.every_delivery().map(length).collect()
}

fn mean_length(runs: &[Vec<f64>]) -> Result<Estimate> {
    Ok(Estimate::mean(&Vec::from_iter(runs.iter().map(|lengths| mean(lengths))))?)
}
