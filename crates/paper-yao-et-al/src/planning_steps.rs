//! Section 6: the error as the number of planning steps varies.

use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list};
use mdp_report::{Axis, Claims, Estimate, Figure, Findings, Rule, Setting};

use crate::methods::{Learner, Method};
use crate::settings::{MAX_PLANNING_STEPS, Settings};
use crate::sweeps::Sweep;

const METHODS: [Method; 4] =
    [Method::GradientDyna, Method::Dyna(1), Method::Dyna(10), Method::InfiniteDyna];

#[derive(Clone, Debug)]
pub(crate) struct PlanningSteps(Sweep);

impl Experiment for PlanningSteps {
    type Settings = Settings;

    const NAME: &str = "planning";
    const PROSE: &str = include_str!("../prose/planning.md");
    const COST: f64 = 2.2;

    fn check(settings: &Settings) -> Result<()> {
        Sweep::check(settings)?;
        check_list("planning.steps", &settings.planning.steps, 1..=MAX_PLANNING_STEPS)?;
        if !settings.planning.steps[1..].contains(&settings.planning.judged_steps) {
            return Err(
                "planning.judged_steps must be one of planning.steps, and not the first".into()
            );
        }
        Ok(())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let steps = Vec::from_iter(settings.planning.steps.iter().copied().map(f64::from));
        let vary = |learner, steps: f64| Learner { planning_steps: steps as u32, ..learner };
        Sweep::run(settings, context, "Planning steps", &METHODS, &steps, vary).map(Self)
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let Self(sweep) = self;
        let [few, _] = sweep.ends();
        let many = f64::from(settings.planning.judged_steps);
        let steps = if few == 1.0 { "step" } else { "steps" };
        let (early, late) = (settings.sweeps.early, settings.sweeps.late);
        let pairs = METHODS.map(|method| [(method, few), (method, many)]);
        Claims::new(findings, "Section 6", Setting::Reconstructed).add(
            "more_planning_is_faster",
            "Dyna is faster when it plans more steps.",
            &format!("RMSE with {few} planning {steps} over that with {many}, for the Dyna that gains least, at episode {early} or {late}, whichever is less,"),
            Rule::Above(1.0),
            Estimate::least(&[sweep.least_ratio(early, pairs)?, sweep.least_ratio(late, pairs)?])?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let chart = |episodes| {
            self.0.chart(Axis::logarithmic("Planning steps for each transition"), episodes)
        };
        let charts = [chart(settings.sweeps.early)?, chart(settings.sweeps.late)?];
        section.figure(Figure::charts("planning-steps", &charts)?)
    }
}
