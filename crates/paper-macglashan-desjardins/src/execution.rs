//! Sections 2 and 5: what closed loops and action values gain when skills are executed.

use mdp_core::Seed;
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::Findings;
use skill_bootstrap::{Bootstrap, Selection};

use crate::curriculum::{Problem, Pupil, mean_over};
use crate::settings::{MAX_PROBLEMS, Settings};
use crate::taxi::{curriculum_seed, learn_deliveries, learn_drives};
use crate::taxi_world::{PASSENGER_AT, TaxiWorld};
use crate::variants::{Variants, Wording};

#[derive(Clone, Debug)]
pub(crate) struct Execution {
    /// Under noise, without skills and with them.
    replans: Variants,
    /// Of one Transport, by looking ahead and by action values.
    model_calls: Variants,
}

impl Experiment for Execution {
    type Settings = Settings;

    const NAME: &str = "execution";
    const PROSE: &str = include_str!("../prose/execution.md");
    const COST: f64 = 1.6;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_training()?;
        // With fewer problems than a skill needs plans, there is no Transport to execute.
        let plans = settings.skills.plans as usize;
        check_range("taxi.problems", settings.taxi.problems, plans..=MAX_PROBLEMS)?;
        Ok(check_range("execution.slip", settings.execution.slip, 0.0..=0.6)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let world = TaxiWorld::new(Taxi::classic());
        // These are the agents of the Taxi experiment, after its first two stages.
        let agents =
            context.share(0.6).run(curriculum_seed(context), settings.runs, |_, seed| {
                let novice = Pupil::new(settings.skills.bootstrap())?;
                let pupil = learn_drives(settings, &world, novice, seed)?;
                let agent = learn_deliveries(settings, &world, pupil, 1, seed)?.agent;
                if !agent.skills().iter().any(|skill| skill.goal_type() == [PASSENGER_AT]) {
                    return Err(
                        "no Transport arose; raise taxi.problems or lower skills.plans".into()
                    );
                }
                Ok(agent)
            })?;

        let noisy = TaxiWorld::new(Taxi::classic().with_slip(settings.execution.slip)?);
        let novice = Bootstrap::new().agent()?;
        let replans = |&has_skills: &bool, run: usize, seed: Seed| {
            let agent = if has_skills { &agents[run] } else { &novice };
            mean_over(noisy.every_delivery().enumerate(), |(number, Problem { start, goal })| {
                Ok(agent
                    .execute(&noisy, &start, &goal, seed.child("problem", number))?
                    .replans
                    .into())
            })
        };
        let model_calls = |&selection: &Selection, run: usize, _| {
            mean_over(world.every_delivery(), |Problem { start, goal }| {
                let trial = agents[run].try_skill(&world, &start, &goal, selection)?;
                Ok(trial.effort.model_calls as f64)
            })
        };
        let selections = [Selection::LookAhead, Selection::ActionValues];
        let context = context.share(0.2);
        Ok(Self {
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
        let noise = Wording {
            metrics: ["primitive.replans", "skills.replans"],
            source: "Section 5",
            statement: "Skills absorb noise that makes a planner with primitives plan again.",
            quantity: "replans in a noisy delivery, without skills minus with them,",
        };
        self.replans.judge(&noise, findings)?;
        let action_values = Wording {
            metrics: ["look_ahead.model_calls", "q.model_calls"],
            source: "Section 2",
            statement: "In nested skills, choosing by Q(s, a) is cheaper than looking ahead over V(s).",
            quantity: "model calls of one Transport, looking ahead minus by Q,",
        };
        self.model_calls.judge(&action_values, findings)
    }

    fn draw(&self, _: &Settings, _: &mut Section) -> Result<()> {
        Ok(())
    }
}
