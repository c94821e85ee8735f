//! Section 3.1: DriveTo and Transport arise, shorten plans and cut search.

use mdp_core::Seed;
use mdp_domains::taxi::{Fuel, Taxi};
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting};
use skill_bootstrap::{Agent, Bootstrap, Selection};

use crate::curriculum::{Problem, Pupil, mean_over};
use crate::pictures;
use crate::rivals::Contest;
use crate::taxi_world::{PASSENGER_AT, TAXI_AT, TaxiWorld};

const PROBLEMS_IN_A_STAGE: usize = 30;

/// One agent after each stage of its curriculum, and another that saw only deliveries.
pub(crate) struct Driver {
    after_drives: Pupil<TaxiWorld>,
    pub(crate) after_deliveries: Pupil<TaxiWorld>,
    after_three_passengers: Pupil<TaxiWorld>,
    from_deliveries_alone: Pupil<TaxiWorld>,
}

impl Driver {
    fn train(world: &TaxiWorld, seed: Seed) -> Result<Self> {
        let (novice, cells) = (Pupil::new(Bootstrap::new())?, world.cells());
        let deliver = |pupil: &Pupil<_>, passengers| {
            pupil.clone().study(world, PROBLEMS_IN_A_STAGE, seed, |seed| {
                world.random_deliveries(passengers, seed)
            })
        };
        let after_drives = novice
            .clone()
            .study(world, PROBLEMS_IN_A_STAGE, seed, |seed| world.random_drive(&cells, seed))?;
        let after_deliveries = deliver(&after_drives, 1)?;
        let after_three_passengers = deliver(&after_deliveries, 3)?;
        Ok(Self {
            after_drives,
            after_deliveries,
            after_three_passengers,
            from_deliveries_alone: deliver(&novice, 1)?,
        })
    }
}

pub(crate) fn experiments(
    context: Context,
    runs: usize,
    findings: &mut Findings,
) -> Result<Vec<Driver>> {
    let world = TaxiWorld::new(Taxi::classic());
    let drivers =
        context.runner.run("Taxi curriculum", context.seed.child("taxi", 0), runs, |_, seed| {
            Driver::train(&world, seed)
        })?;
    plan_lengths(context, &world, &drivers, findings)?;

    let graduates: Vec<_> = drivers.iter().map(|driver| &driver.after_three_passengers).collect();
    let stages = format!(
        "{PROBLEMS_IN_A_STAGE} drives to any cell, as many single deliveries, and as many problems with three passengers"
    );
    pictures::curriculum("taxi", "Taxi", &stages, &graduates, findings)?;
    pictures::hierarchy("taxi", "Taxi", graduates[0], findings)?;

    let pupils: Vec<_> = drivers.iter().map(|driver| &driver.after_deliveries).collect();
    let three = |seed| world.random_deliveries(3, seed);
    let agents =
        [("DriveTo", &drivers[0].after_drives.agent), ("DriveTo and Transport", &pupils[0].agent)];
    pictures::plans(
        "a delivery",
        &world,
        &world.random_deliveries(1, context.seed.child("shown", 0)),
        &agents,
        findings,
    )?;
    Contest {
        id: "three_passengers",
        name: "three passengers",
        source: "Section 3.1",
        training: "the drives and single deliveries of the curriculum, without fuel",
        domain: &world,
        draw: &three,
    }
    .hold(context, &pupils, findings)?;

    let thirsty = TaxiWorld::new(Taxi::classic().with_fuel(Fuel::CLASSIC)?);
    let one = |seed| thirsty.random_deliveries(1, seed);
    Contest {
        id: "fuel",
        name: "a delivery with fuel",
        source: "Section 3.1",
        training: "the drives and single deliveries of the curriculum, without fuel",
        domain: &thirsty,
        draw: &one,
    }
    .hold(context, &pupils, findings)?;
    let unaided = mean_over(thirsty.every_delivery(), |Problem { start, goal }| {
        Ok(100.0
            * f64::from(
                pupils[0]
                    .agent
                    .try_skill(&thirsty, &start, &goal, Selection::ActionValues)?
                    .reached,
            ))
    })?;
    findings.metric("fuel.transport_alone_succeeds", unaided);
    Ok(drivers)
}

fn plan_lengths(
    context: Context,
    world: &TaxiWorld,
    drivers: &[Driver],
    findings: &mut Findings,
) -> Result<()> {
    let length = |agent: &Agent<TaxiWorld>| {
        mean_over(world.every_delivery(), |Problem { start, goal }| {
            Ok(agent.plan(world, &start, &goal)?.operators.len() as f64)
        })
    };
    let lengths = |stage: &str, pupil: fn(&Driver) -> &Pupil<TaxiWorld>| -> Result<Estimate> {
        let lengths = context.runner.run(stage, context.seed, drivers.len(), |run, _| {
            length(&pupil(&drivers[run]).agent)
        })?;
        Ok(Estimate::mean(&lengths)?)
    };
    let with_drive_to = lengths("Plans with DriveTo", |driver| &driver.after_drives)?;
    let with_transport = lengths("Plans with Transport", |driver| &driver.after_deliveries)?;
    findings.metric("taxi.primitive.plan_length", length(&Bootstrap::new().agent()?)?);
    findings.metric("taxi.drive_to.plan_length", with_drive_to.value);
    findings.metric("taxi.transport.plan_length", with_transport.value);

    let nested = drivers
        .iter()
        .filter(|driver| driver.from_deliveries_alone.calls(PASSENGER_AT, TAXI_AT))
        .count();
    let nested = Estimate::proportion(nested, drivers.len())?.map(|share| 100.0 * share);
    findings.metric("taxi.hierarchy_from_deliveries_alone", nested.value);
    let operators = "mean operators in a plan, over the 300 starts,";
    Claims::new(findings, "Section 3.1", Setting::Reconstructed)
        .add(
            "taxi.drive_to_gives_four_actions",
            "With DriveTo, a delivery is a plan of four actions, where primitives need 13.07.",
            operators,
            Rule::Between(3.5, 4.5),
            with_drive_to,
        )
        .add("taxi.transport_gives_one_action", "With Transport, it is a plan of one.", operators, Rule::Below(1.5), with_transport)
        .add(
            "taxi.hierarchy_arises",
            "DriveTo, and a Transport that calls it, arise from the agent's own plans.",
            &format!("percent of agents that have both after {PROBLEMS_IN_A_STAGE} deliveries and no other problem"),
            Rule::Above(50.0),
            nested,
        );
    Ok(())
}
