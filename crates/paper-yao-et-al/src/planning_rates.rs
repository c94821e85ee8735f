//! Figure 3: the error as the planning step size varies.

use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list};
use mdp_report::{Claims, Findings, Rule, Setting};

use crate::methods::{Learner, MUCH, Method};
use crate::settings::{MAX_RATE, Settings, Sweeps};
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
    const COST: f64 = 0.46;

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
        let Sweeps { early, late, .. } = settings.sweeps;
        sweep.record("fig3", &PLOT, late, findings)?;

        let [least, most] = sweep.ends();
        let ends = METHODS.map(|method| [(method, least), (method, most)]);
        let across_rates = settings
            .fig3
            .planning_rates
            .iter()
            .map(|&rate| [(Method::Dyna(1), rate), (Method::InfiniteDyna, rate)]);
        let at_every_rate: Vec<_> = across_rates.collect();
        for (episodes, setting) in [(early, Setting::Reconstructed), (late, Setting::Fitted)] {
            Claims::new(findings, "Figure 3", setting)
            .add(
                &format!("fig3.larger_steps_are_much_faster_at_{episodes}"),
                &format!("Dyna is much faster with a larger planning step: at episode {episodes}."),
                &format!("RMSE at step {least} over that at step {most}, at episode {episodes}, for the Dyna that gains least,"),
                Rule::AtLeast(MUCH),
                sweep.least_ratio(episodes, ends)?,
            )
            .add(
                &format!("fig3.multi_step_is_faster_at_{episodes}"),
                &format!("At all planning steps, multi-step Dyna is generally the faster: at episode {episodes}."),
                &format!("RMSE of Dyna(1) over that of Dyna(∞), at episode {episodes} and the least favourable step,"),
                Rule::Above(1.0),
                sweep.least_ratio(episodes, at_every_rate.iter().copied())?,
            );
        }
        Claims::new(findings, "Figure 3", Setting::Fitted).add(
        &format!("fig3.larger_steps_are_faster_at_{late}"),
        "Dyna is faster with a larger planning step, by whatever margin.",
        &format!("RMSE at step {least} over that at step {most}, at episode {late}, for the Dyna that gains least,"),
        Rule::Above(1.0),
        sweep.least_ratio(late, ends)?,
    );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        self.0.draw("fig03", &PLOT, &settings.sweeps, section)
    }
}
