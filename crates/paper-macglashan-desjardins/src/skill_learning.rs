//! What makes skills work: seeding, features that transfer, closed loops and action values.

use mdp_core::{Seed, StateId};
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, mean};
use rand::seq::SliceRandom;
use skill_bootstrap::{Agent, Bootstrap, BootstrapError, Selection};

use crate::curriculum::{Problem, Pupil, mean_over};
use crate::taxi::Driver;
use crate::taxi_world::TaxiWorld;

const TRAINED_TARGETS: usize = 15;

/// Two variants of one experiment, of which the claim expects the first to measure more.
struct Pair<'a> {
    id: &'a str,
    variants: [&'a str; 2],
    source: &'a str,
    statement: &'a str,
    quantity: &'a str,
}

impl Pair<'_> {
    /// `measure` gets whether it is the first variant, the number of the run, and its seed.
    fn test(
        &self,
        context: Context,
        runs: usize,
        findings: &mut Findings,
        measure: impl Fn(bool, usize, Seed) -> Result<f64> + Sync,
    ) -> Result<()> {
        let seed = context.seed.child(self.id, 0);
        let results = context.runner.run_each(
            &format!("Testing {}", self.id.replace('_', " ")),
            seed,
            &[true, false],
            runs,
            |&is_first, run, seed| measure(is_first, run, seed),
        )?;
        for (variant, results) in self.variants.iter().zip(&results) {
            findings.metric(format!("{}.{variant}", self.id), mean(results));
        }
        let difference = Estimate::paired_difference(&results[0], &results[1])?;
        Claims::new(findings, self.source, Setting::Reconstructed).add(
            self.id,
            self.statement,
            self.quantity,
            Rule::Above(0.0),
            difference,
        );
        Ok(())
    }
}

/// The percent of drives, from every other cell to each of the `targets`, that DriveTo makes alone.
fn success(agent: &Agent<TaxiWorld>, world: &TaxiWorld, targets: &[StateId]) -> Result<f64> {
    let cells = world.cells();
    let drives = targets.iter().flat_map(|&to| {
        cells.iter().filter(move |&&from| from != to).map(move |&from| TaxiWorld::drive(from, to))
    });
    mean_over(drives, |Problem { start, goal }| {
        match agent.try_skill(world, &start, &goal, Selection::ActionValues) {
            Ok(trial) => Ok(100.0 * f64::from(trial.reached)),
            Err(BootstrapError::NoSkill) => Ok(0.0),
            Err(error) => Err(error.into()),
        }
    })
}

pub(crate) fn experiments(
    context: Context,
    drivers: &[Driver],
    findings: &mut Findings,
) -> Result<()> {
    let (world, runs) = (TaxiWorld::new(Taxi::classic()), drivers.len());
    Pair {
        id: "seeding",
        variants: ["seeded.success", "unseeded.success"],
        source: "The proposal",
        statement: "Seeding a skill with the stored plans makes it learn faster.",
        quantity: "percent of drives to a landmark that succeed after ten plans and 100 episodes, seeded minus unseeded,",
    }
    .test(context, 4 * runs, findings, |is_seeded, _, seed| {
        let settings = Bootstrap::new().practice(100).invents_goals(false).replays(if is_seeded { 10 } else { 0 });
        let landmarks = world.taxi.landmarks();
        let mut pupil = Pupil::new(settings)?;
        while pupil.agent.skills().is_empty() && pupil.solving.len() < 100 {
            pupil = pupil.study(&world, 1, seed, |seed| world.random_drive(landmarks, seed))?;
        }
        success(&pupil.agent, &world, landmarks)
    })?;

    Pair {
        id: "transfer",
        variants: ["shared_features.success", "table.success"],
        source: "Section 3.1",
        statement: "A parameterised skill with shared features reaches targets that it never trained on.",
        quantity: "percent of drives to 10 unseen cells that succeed, with shared features minus with a table,",
    }
    .test(context, runs, findings, |transfers, _, seed| {
        let (world, mut cells) = (TaxiWorld { transfers, ..world.clone() }, world.cells());
        cells.shuffle(&mut seed.child("targets", 0).rng());
        let (seen, unseen) = cells.split_at(TRAINED_TARGETS);
        let pupil = Pupil::new(Bootstrap::new().invents_goals(false))?.study(&world, 60, seed, |seed| world.random_drive(seen, seed))?;
        success(&pupil.agent, &world, unseen)
    })?;

    let (noisy, novice) = (TaxiWorld::new(Taxi::noisy()), Bootstrap::new().agent()?);
    Pair {
        id: "noise",
        variants: ["primitive.replans", "skills.replans"],
        source: "Section 5",
        statement: "Skills absorb noise that makes a planner with primitives plan again.",
        quantity: "replans in a noisy delivery, without skills minus with them,",
    }
    .test(context, runs, findings, |is_novice, run, seed| {
        let agent = if is_novice { &novice } else { &drivers[run].after_deliveries.agent };
        mean_over(noisy.every_delivery().enumerate(), |(number, Problem { start, goal })| {
            Ok(agent.execute(&noisy, &start, &goal, seed.child("problem", number))?.replans.into())
        })
    })?;

    Pair {
        id: "action_values",
        variants: ["look_ahead.model_calls", "q.model_calls"],
        source: "Section 2",
        statement: "In nested skills, choosing by Q(s, a) is cheaper than looking ahead over V(s).",
        quantity: "model calls of one Transport, looking ahead minus by Q,",
    }
    .test(context, runs, findings, |looks_ahead, run, _| {
        let selection = if looks_ahead { Selection::LookAhead } else { Selection::ActionValues };
        mean_over(world.every_delivery(), |Problem { start, goal }| {
            Ok(drivers[run]
                .after_deliveries
                .agent
                .try_skill(&world, &start, &goal, selection)?
                .effort
                .model_calls as f64)
        })
    })
}
