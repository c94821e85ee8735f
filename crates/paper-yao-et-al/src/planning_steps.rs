//! Section 6: the error as the number of planning steps varies.

use dyna_lambda::{Dyna, Evaluator, Horizon, Schedule};
use mdp_core::{FeatureVector, Seed};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list};
use mdp_report::{Axis, Claims, Estimate, Figure, Findings, Rule, Setting};

use crate::methods::{Learner, Method};
use crate::settings::{MAX_PLANNING_STEPS, Settings};
use crate::sweeps::Sweep;

const METHODS: [Method; 4] =
    [Method::GradientDyna, Method::Dyna(1), Method::Dyna(10), Method::InfiniteDyna];

/// The cost of a planning step is counted for this many features, and for twice as many.
const COUNTED_FEATURES: usize = 100;

#[derive(Clone, Debug)]
pub(crate) struct PlanningSteps {
    sweep: Sweep,
    /// The power of n by which the cost of a step grows, in single-step Dyna and in Dyna(∞).
    cost_powers: [f64; 2],
}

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
        let single_step = Dyna::gradient(Schedule::constant(0.1));
        Ok(Self {
            sweep: Sweep::run(settings, context, "Planning steps", &METHODS, &steps, vary)?,
            cost_powers: [
                cost_power(&single_step, context.seed)?,
                cost_power(&Dyna::new(Horizon::Infinite), context.seed)?,
            ],
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let Self { sweep, cost_powers: [single_step, infinite] } = self;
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
        Claims::new(findings, "Section 5.1", Setting::AsPrinted).add(
            "planning_is_cheaper_by_a_factor_of_n",
            "A planning step costs O(n) in Dyna(∞), and O(n²) in single-step Dyna.",
            &format!("the greater distance from 1 and from 2 of the powers of n by which the multiply-adds of a step from dense features grow, as n doubles from {COUNTED_FEATURES},"),
            Rule::Below(0.5),
            Estimate::exact((single_step - 2.0).abs().max((infinite - 1.0).abs())),
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let chart = |episodes| {
            self.sweep.chart(Axis::logarithmic("Planning steps for each transition"), episodes)
        };
        let charts = [chart(settings.sweeps.early)?, chart(settings.sweeps.late)?];
        section.figure(Figure::charts("planning-steps", &charts)?)
    }
}

/// The power of n by which the multiply-adds of a planning step from n dense features grow.
fn cost_power(dyna: &Dyna, seed: Seed) -> Result<f64> {
    let cost = |features: usize| -> Result<f64> {
        let mut learner = dyna.learner(features, seed)?;
        learner.plan_from(FeatureVector::Dense(&vec![1.0; features]))?;
        Ok(learner.multiply_adds() as f64)
    };
    Ok(libm::log2(cost(2 * COUNTED_FEATURES)? / cost(COUNTED_FEATURES)?))
}
