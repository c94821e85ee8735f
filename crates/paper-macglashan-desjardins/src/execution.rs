//! Sections 2 and 5: what closed loops and action values gain when skills are executed.

use mdp_core::Seed;
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::Findings;
use skill_bootstrap::{Bootstrap, Selection};

use crate::curriculum::{Problem, Pupil, mean_over};
use crate::rivals::{Contest, Standings};
use crate::settings::{MAX_PROBLEMS, Settings};
use crate::taxi::{curriculum_seed, learn_drives_and_deliveries};
use crate::taxi_world::{PASSENGER_AT, TaxiWorld};
use crate::variants::Variants;

#[derive(Clone, Debug)]
pub(crate) struct Execution {
    /// Under noise, without skills and with them.
    replans: Variants,
    /// Of one Transport, by looking ahead and by action values.
    model_calls: Variants,
    under_noise: Standings,
}

impl Experiment for Execution {
    type Settings = Settings;

    const NAME: &str = "execution";
    const PROSE: &str = include_str!("../prose/execution.md");
    const COST: f64 = 2.8;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_training()?;
        settings.check_contest()?;
        // With fewer problems than a skill needs plans, there is no Transport to execute.
        let plans = settings.skills.plans as usize;
        check_range("taxi.problems", settings.taxi.problems, plans..=MAX_PROBLEMS)?;
        Ok(check_range("execution.slip", settings.execution.slip, 0.0..=0.6)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let world = TaxiWorld::new(Taxi::classic());
        // These are the agents of the Taxi experiment, after its first two stages.
        let pupils =
            context.share(0.6).run(curriculum_seed(context), settings.runs, |_, seed| {
                let novice = Pupil::new(settings.skills.bootstrap())?;
                let pupil = learn_drives_and_deliveries(settings, &world, novice, seed)?;
                if !pupil.agent.skills().iter().any(|skill| skill.goal_type() == [PASSENGER_AT]) {
                    return Err(
                        "no Transport arose; raise taxi.problems or lower skills.plans".into()
                    );
                }
                Ok(pupil)
            })?;

        let noisy = TaxiWorld::new(Taxi::classic().with_slip(settings.execution.slip)?);
        let novice = Pupil::new(Bootstrap::new())?;
        let replans = |&has_skills: &bool, run: usize, seed: Seed| {
            let pupil = if has_skills { &pupils[run] } else { &novice };
            let view = pupil.view(&noisy);
            mean_over(noisy.every_delivery().enumerate(), |(number, Problem { start, goal })| {
                let seed = seed.child("problem", number);
                Ok(f64::from(pupil.agent.execute(&view, &start, &goal, seed)?.replans))
            })
        };
        let model_calls = |&selection: &Selection, run: usize, _| {
            mean_over(world.every_delivery(), |Problem { start, goal }| {
                let trial = pupils[run].agent.try_skill(&world, &start, &goal, selection)?;
                Ok(trial.effort.model_calls as f64)
            })
        };
        let selections = [Selection::LookAhead, Selection::ActionValues];
        let contest = Contest {
            id: "noisy_delivery",
            name: "a delivery under noise",
            settings,
            domain: &noisy,
            draw: |world, seed| world.random_deliveries(1, seed),
        };
        let under_noise = contest.hold(context, 0.1, &Vec::from_iter(&pupils))?;
        let context = context.share(0.15);
        Ok(Self {
            under_noise,
            replans: Variants::run(context, "noise", [false, true], settings.runs, replans)?,
            model_calls: Variants::run(
                context,
                "action_values",
                selections,
                settings.runs,
                model_calls,
            )?,
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        self.replans.record(["primitive.replans", "skills.replans"], findings);
        self.model_calls.record(["look_ahead.model_calls", "q.model_calls"], findings);
        self.under_noise.judge(findings)
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        self.under_noise.tabulate(section)?;
        let replans = self.replans.table(["Planner", "Replans"], ["No skills", "Skills"])?;
        section.table("replans", replans)?;
        let choices = ["By looking ahead over V(s)", "By Q(s, a)"];
        section.table("choices", self.model_calls.table(["Choice", "Model calls"], choices)?)
    }
}
