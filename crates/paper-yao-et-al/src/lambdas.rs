//! Figure 4: the error as λ varies.

use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list};
use mdp_report::{Claims, Findings, Rule, Setting};

use crate::methods::{Learner, Method};
use crate::settings::Settings;
use crate::sweeps::{Plot, Sweep};

const PLOT: Plot = Plot {
    label: "λ",
    ends: [0.1, 0.95],
    errors: &[
        (Method::Dyna(3), [0.181, 0.200]),
        (Method::Dyna(5), [0.181, 0.195]),
        (Method::Dyna(10), [0.182, 0.191]),
    ],
};
const MULTI_STEP: [Method; 3] = [Method::Dyna(3), Method::Dyna(5), Method::Dyna(10)];

#[derive(Clone, Debug)]
pub(crate) struct Lambdas(Sweep);

impl Experiment for Lambdas {
    type Settings = Settings;

    const NAME: &str = "fig4";
    const PROSE: &str = include_str!("../prose/fig4.md");
    const COST: f64 = 2.1;

    fn check(settings: &Settings) -> Result<()> {
        Sweep::check(settings)?;
        Ok(check_list("fig4.lambdas", &settings.fig4.lambdas, 0.0..=1.0)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let methods = [&[Method::Dyna(1)], &MULTI_STEP[..]].concat();
        let vary = |learner, lambda| Learner { lambda, ..learner };
        Sweep::run(settings, context, "Figure 4", &methods, &settings.fig4.lambdas, vary).map(Self)
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let Self(sweep) = self;
        let late = settings.sweeps.late;
        sweep.record("fig4", &PLOT, late, findings)?;

        let [small, large] = sweep.ends();
        Claims::new(findings, "Figure 4", Setting::Fitted)
            .add(
                "fig4.smaller_lambda_is_better",
                "A smaller λ gives a smaller error.",
                &format!("RMSE at λ = {large} over that at {small}, at episode {late}, for the multi-step Dyna that gains least,"),
                Rule::Above(1.0),
                sweep.least_ratio(late, MULTI_STEP.map(|method| [(method, large), (method, small)]))?,
            )
            .in_paper(0.191 / 0.182)
            .add(
                "fig4.close_at_small_lambda",
                "At a small λ, the multi-step Dynas have nearly the same error.",
                &format!("RMSE of Dyna(3) over that of Dyna(10), at λ = {small} and episode {late},"),
                Rule::Between(0.98, 1.02),
                sweep.least_ratio(late, [[(Method::Dyna(3), small), (Method::Dyna(10), small)]])?,
            )
            .in_paper(0.181 / 0.182)
            .add(
                "fig4.multi_step_is_faster_at_large_lambda",
                "At a large λ, looking several steps ahead gives a significant lead over one step.",
                &format!("RMSE of Dyna(1) over that of the closest of Dyna(3), (5) and (10), at λ = {large} and episode {late},"),
                Rule::Above(1.0),
                sweep.least_ratio(late, MULTI_STEP.map(|method| [(Method::Dyna(1), large), (method, large)]))?,
            )
            // Dyna(1) has no λ, so its error is that of Figure 3.
            .in_paper(0.205 / 0.200);
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        self.0.draw("fig04", &PLOT, &settings.sweeps, section)
    }
}
