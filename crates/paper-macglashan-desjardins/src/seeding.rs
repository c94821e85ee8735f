//! Whether a skill learns faster when it first replays the plans that gave rise to it.

use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range, check_runs};
use mdp_report::{Claims, Findings, Rule, Setting};

use crate::advice::EffectModel;
use crate::curriculum::{Pupil, World};
use crate::settings::{MAX_PRACTICE, Settings};
use crate::taxi_world::TaxiWorld;
use crate::variants::Variants;

/// A drive may start at its target and so give no plan. A run gives up after this many problems for
/// each plan that a skill needs.
const PROBLEMS_A_PLAN: usize = 10;

/// The percent of drives that succeed, with and without seeding.
#[derive(Clone, Debug)]
pub(crate) struct Seeding(Variants);

impl Experiment for Seeding {
    type Settings = Settings;

    const NAME: &str = "seeding";
    const PROSE: &str = include_str!("../prose/seeding.md");
    const COST: f64 = 1.5;

    fn check(settings: &Settings) -> Result<()> {
        settings.skills.check()?;
        check_runs("seeding.runs", settings.seeding.runs)?;
        Ok(check_range("seeding.practice", settings.seeding.practice, 0..=MAX_PRACTICE)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { skills, seeding, .. } = settings;
        // No plan is made with the skill, so its effects are of no use.
        let world = TaxiWorld::new(Taxi::classic()).with_effect_model(EffectModel::None);
        let landmarks = world.taxi.landmarks();
        let most_problems = PROBLEMS_A_PLAN * skills.plans as usize;
        let measure = |&replays: &u32, _, seed| {
            let bootstrap = skills.bootstrap().practice(seeding.practice).invents_goals(false);
            let mut pupil = Pupil::new(bootstrap.replays(replays))?;
            while pupil.agent.skills().is_empty() && pupil.history.solving.len() < most_problems {
                pupil = pupil.study(&world, 1, seed, |seed| world.random_drive(landmarks, seed))?;
            }
            world.percent_reached(&pupil.agent, landmarks)
        };
        Variants::run(context.share(1.0), "seeding", [skills.replays, 0], seeding.runs, measure)
            .map(Self)
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let quantity = format!(
            "percent of drives to a landmark that succeed after {} plans and {} episodes, seeded minus unseeded,",
            settings.skills.plans, settings.seeding.practice
        );
        self.0.record(["seeded.success", "unseeded.success"], findings);
        Claims::new(findings, "Our question", Setting::Extension).add(
            "seeding",
            "Does a skill learn faster if it first replays the stored plans?",
            &quantity,
            Rule::Above(0.0),
            self.0.difference()?,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let header = ["DriveTo", "% of drives that succeed"];
        section.table("table", self.0.table(header, ["Seeded", "Unseeded"])?)
    }
}
