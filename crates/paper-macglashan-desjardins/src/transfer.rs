//! Section 3.1: whether shared features take a skill to targets that it never trained on.

use mdp_core::Seed;
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::Findings;
use rand::seq::SliceRandom;

use crate::curriculum::Pupil;
use crate::settings::{MAX_PROBLEMS, Settings};
use crate::taxi_world::TaxiWorld;
use crate::variants::Variants;

/// The percent of drives that succeed, with shared features and with a table.
#[derive(Clone, Debug)]
pub(crate) struct Transfer(Variants);

impl Experiment for Transfer {
    type Settings = Settings;

    const NAME: &str = "transfer";
    const PROSE: &str = include_str!("../prose/transfer.md");
    const COST: f64 = 1.2;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_training()?;
        let transfer = &settings.transfer;
        check_range("transfer.problems", transfer.problems, 1..=MAX_PROBLEMS)?;
        let cells = Taxi::classic().map().cells().len();
        Ok(check_range("transfer.trained_targets", transfer.trained_targets, 1..=cells - 1)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { runs, skills, transfer, .. } = settings;
        let worlds = [true, false]
            .map(|transfers| TaxiWorld { transfers, ..TaxiWorld::new(Taxi::classic()) });
        let measure = |world: &TaxiWorld, _, seed: Seed| {
            let mut cells = world.cells();
            cells.shuffle(&mut seed.child("targets", 0).rng());
            let (seen, unseen) = cells.split_at(transfer.trained_targets);
            let novice = Pupil::new(skills.bootstrap().invents_goals(false))?;
            let pupil = novice
                .study(world, transfer.problems, seed, |seed| world.random_drive(seen, seed))?;
            world.percent_reached(&pupil.agent, unseen)
        };
        Variants::run(context.share(1.0), "transfer", worlds, *runs, measure).map(Self)
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        self.0.record(["shared_features.success", "table.success"], findings);
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let header = ["Features", "% of drives that succeed"];
        section.table("table", self.0.table(header, ["Shared between targets", "A table"])?)
    }
}
