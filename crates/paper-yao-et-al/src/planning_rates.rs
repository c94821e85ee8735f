//! Figure 3: the error as the planning step size varies.

use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting};

use crate::learning_curves::MUCH;
use crate::methods::{Learner, Method};
use crate::settings::{MAX_RATE, Settings};
use crate::sweeps::{Plot, Sweep};

const PLOT: Plot = Plot {
    label: "Planning step size",
    ends: [0.1, 1.0],
    errors: &[
        (Method::GradientDyna, [0.227, 0.211]),
        (Method::Dyna(1), [0.205, 0.177]),
        (Method::Dyna(3), [0.196, 0.174]),
        (Method::InfiniteDyna, [0.182, 0.172]),
    ],
};
const METHODS: [Method; 4] =
    [Method::GradientDyna, Method::Dyna(1), Method::Dyna(3), Method::InfiniteDyna];

#[derive(Clone, Debug)]
pub(crate) struct PlanningRates(Sweep);

impl Experiment for PlanningRates {
    type Settings = Settings;

    const NAME: &str = "fig3";
    const PROSE: &str = include_str!("../prose/fig3.md");
    const COST: f64 = 1.7;

    fn check(settings: &Settings) -> Result<()> {
        Sweep::check(settings)?;
        Ok(check_list("fig3.planning_rates", &settings.fig3.planning_rates, 1e-9..=MAX_RATE)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let vary = |learner, planning_rate| Learner { planning_rate, ..learner };
        Sweep::run(settings, context, "Figure 3", &METHODS, &settings.fig3.planning_rates, vary)
            .map(Self)
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let Self(sweep) = self;
        let (early, late) = (settings.sweeps.early, settings.sweeps.late);
        sweep.record("fig3", &PLOT, late, findings)?;

        let [least, most] = sweep.ends();
        let across_rates = |method| {
            Vec::from_iter(settings.fig3.planning_rates.iter().map(|&rate| (method, rate)))
        };
        let (single_step, multi_step) = METHODS.split_at(2);
        let mut leads = Vec::new();
        for &single in single_step {
            for &multi in multi_step {
                leads.push(sweep.pooled_ratio(
                    late,
                    &across_rates(single),
                    &across_rates(multi),
                )?);
            }
        }
        Claims::new(findings, "Figure 3", Setting::Fitted)
            .add(
                "fig3.larger_steps_are_much_faster",
                "The results suggest that Dyna is much faster with a larger planning step.",
                &format!("RMSE at step {least} over that at step {most}, at episode {early}, for the Dyna that gains least,"),
                Rule::AtLeast(MUCH),
                sweep.least_ratio(early, METHODS.map(|method| [(method, least), (method, most)]))?,
            )
            .add(
                "fig3.multi_step_is_generally_faster",
                "Looking several steps ahead generally gives a significant lead, across planning step sizes.",
                &format!("RMSE of a single-step Dyna over that of a multi-step one, each averaged over all step sizes, at episode {late}, for the closest pair,"),
                Rule::Above(1.0),
                Estimate::least(&leads)?,
            );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        self.0.draw("fig03", &PLOT, &settings.sweeps, section)
    }
}
