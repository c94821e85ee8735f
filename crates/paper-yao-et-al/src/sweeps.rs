//! Figures 3 and 4, and the number of planning steps: the error as one setting varies.

use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table,
};

use crate::MUCH;

use crate::methods::{Learner, Method, error_curves};

const EARLY: u32 = 10;
const LATE: u32 = 100;

/// A method, and its RMSE in the paper's plot at the first and the last setting.
type Printed = (Method, [f64; 2]);

const FIGURE_3: [Printed; 4] = [
    (Method::GradientDyna, [0.227, 0.211]),
    (Method::Dyna(1), [0.205, 0.177]),
    (Method::Dyna(3), [0.196, 0.174]),
    (Method::InfiniteDyna, [0.182, 0.172]),
];

const FIGURE_4: [Printed; 3] = [
    (Method::Dyna(3), [0.181, 0.200]),
    (Method::Dyna(5), [0.181, 0.195]),
    (Method::Dyna(10), [0.182, 0.191]),
];

/// Several methods at several values of one setting, on shared trajectories.
struct Sweep {
    methods: Vec<Method>,
    settings: Vec<f64>,
    curves: Vec<Curves>,
    sets: usize,
}

impl Sweep {
    fn run(
        context: Context,
        stage: &str,
        chain: &BoyanChain,
        methods: &[Method],
        settings: &[f64],
        vary: fn(Learner, f64) -> Learner,
    ) -> Result<Self> {
        let sets = context.scale.pick(100, 40);
        let variants = |method: &Method| {
            let printed = method.as_printed();
            settings.iter().map(move |&setting| vary(printed, setting))
        };
        let learners: Vec<Learner> = methods.iter().flat_map(variants).collect();
        let curves = error_curves(context, stage, chain, &learners, &[EARLY, LATE], sets)?;
        Ok(Self { methods: methods.into(), settings: settings.into(), curves, sets })
    }

    fn errors(&self, (method, setting): (Method, f64), episodes: u32) -> Result<Vec<f64>> {
        let row = self.methods.iter().position(|&other| other == method);
        let column = self.settings.iter().position(|&other| other == setting);
        let (row, column) = row.zip(column).ok_or("the sweep did not cover this learner")?;
        Ok(self.curves[row * self.settings.len() + column].at(episodes.into())?)
    }

    /// The least of the ratios of errors between `pairs` of a slower and a faster learner.
    fn least_ratio(
        &self,
        episodes: u32,
        pairs: impl IntoIterator<Item = [(Method, f64); 2]>,
    ) -> Result<Estimate> {
        let ratio = |[slower, faster]: [_; 2]| -> Result<Estimate> {
            Ok(Estimate::paired_ratio(
                &self.errors(slower, episodes)?,
                &self.errors(faster, episodes)?,
            )?)
        };
        Ok(Estimate::least(&pairs.into_iter().map(ratio).collect::<Result<Vec<_>>>()?)?)
    }

    /// Shared trajectories make differences far surer than means, so bands would only mislead.
    fn chart(&self, x: Axis, episodes: u32) -> Result<Chart> {
        let line = |&method: &Method| -> Result<Series> {
            let point = |&setting: &f64| -> Result<_> {
                Ok((
                    setting,
                    Estimate::exact(mdp_report::mean(&self.errors((method, setting), episodes)?)),
                ))
            };
            Ok(Series::line(
                method.name(),
                method.style(),
                self.settings.iter().map(point).collect::<Result<Vec<_>>>()?,
            ))
        };
        let series = self.methods.iter().map(line).collect::<Result<_>>()?;
        Ok(Chart {
            title: format!("After {episodes} episodes"),
            x,
            y: Axis::linear("Mean RMSE"),
            series,
        })
    }

    /// The figure with the paper's values marked, the table of both, and their metrics.
    fn report(
        &self,
        number: u32,
        label: &str,
        printed: &[Printed],
        findings: &mut Findings,
    ) -> Result<()> {
        let mut table =
            Table::new(["Method", label, "RMSE in the paper", "Our RMSE", "95% from", "to"]);
        let (ends, mut marks) =
            ([self.settings[0], self.settings[self.settings.len() - 1]], Vec::new());
        for &(method, values) in printed {
            let mut means = Vec::new();
            let name = format!("{}, read off the paper's plot", method.name());
            marks.push(Series::marks(
                name,
                method.style(),
                ends.into_iter().zip(values.map(Estimate::exact)),
            ));
            for (setting, value) in ends.into_iter().zip(values) {
                let ours = Estimate::mean(&self.errors((method, setting), LATE)?)?;
                let [low, high] = ours.bounds();
                table.push(
                    [method.name().into()]
                        .into_iter()
                        .chain([setting, value, ours.value, low, high].map(Field::from)),
                );

                means.push(ours.value);
            }
            findings.metric(format!("fig{number}.{}.rmse_at_first_setting", method.id()), means[0]);
            findings.metric(format!("fig{number}.{}.rmse_rise", method.id()), means[1] - means[0]);
        }
        let mut late = self.chart(Axis::linear(label), LATE)?;
        late.series.extend(marks);
        let figure = Figure::charts(
            format!("fig{number:02}"),
            &[late, self.chart(Axis::linear(label), EARLY)?],
        )?;
        let caption = format!(
            "Means over {} shared sets of trajectories; other settings are those of Figure 2. All curves of a panel \
             move together with the sets drawn, by as much as the intervals in the table below, while their \
             differences hardly do. The paper's values rest on sets of its own.",
            self.sets
        );
        findings.figures.push(figure.captioned(format!("Figure {number}"), caption));
        findings
            .tables
            .push((format!("Figure {number} beside the paper's, after {LATE} episodes."), table));
        Ok(())
    }
}

pub(crate) fn figure_3(
    context: Context,
    chain: &BoyanChain,
    findings: &mut Findings,
) -> Result<()> {
    let methods = FIGURE_3.map(|(method, _)| method);
    let rates: Vec<f64> = (1..=10).map(|tenths| f64::from(tenths) / 10.0).collect();
    let vary = |learner, planning_rate| Learner { planning_rate, ..learner };
    let sweep = Sweep::run(context, "Figure 3", chain, &methods, &rates, vary)?;
    sweep.report(3, "Planning step size", &FIGURE_3, findings)?;

    let ends = methods.map(|method| [(method, 0.1), (method, 1.0)]);
    let across_rates =
        rates.iter().map(|&rate| [(Method::Dyna(1), rate), (Method::InfiniteDyna, rate)]);
    let at_every_rate: Vec<_> = across_rates.collect();
    for (episodes, setting) in [(EARLY, Setting::Reconstructed), (LATE, Setting::Fitted)] {
        Claims::new(findings, "Figure 3", setting)
            .add(
                &format!("fig3.larger_steps_are_much_faster_at_{episodes}"),
                &format!("Dyna is much faster with a larger planning step: at episode {episodes}."),
                &format!("RMSE at step 0.1 over that at step 1, at episode {episodes}, for the Dyna that gains least,"),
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
        "fig3.larger_steps_are_faster_at_100",
        "Dyna is faster with a larger planning step, by whatever margin.",
        "RMSE at step 0.1 over that at step 1, at episode 100, for the Dyna that gains least,",
        Rule::Above(1.0),
        sweep.least_ratio(LATE, ends)?,
    );
    Ok(())
}

pub(crate) fn figure_4(
    context: Context,
    chain: &BoyanChain,
    findings: &mut Findings,
) -> Result<()> {
    let multi_step = FIGURE_4.map(|(method, _)| method);
    let methods = [&[Method::Dyna(1)], &multi_step[..]].concat();
    let lambdas = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];
    let sweep = Sweep::run(context, "Figure 4", chain, &methods, &lambdas, |learner, lambda| {
        Learner { lambda, ..learner }
    })?;
    sweep.report(4, "λ", &FIGURE_4, findings)?;

    Claims::new(findings, "Figure 4", Setting::Fitted)
        .add(
            "fig4.smaller_lambda_is_better",
            "A smaller λ gives a smaller error.",
            "RMSE at λ = 0.95 over that at 0.1, at episode 100, for the Dyna that gains least,",
            Rule::Above(1.0),
            sweep.least_ratio(LATE, multi_step.map(|method| [(method, 0.95), (method, 0.1)]))?,
        )
        .add(
            "fig4.close_at_small_lambda",
            "At a small λ, the errors of the Dynas are quite close.",
            "RMSE of Dyna(3) over that of Dyna(10), at λ = 0.1 and episode 100,",
            Rule::Between(0.98, 1.02),
            sweep.least_ratio(LATE, [[(Method::Dyna(3), 0.1), (Method::Dyna(10), 0.1)]])?,
        )
        .add(
            "fig4.multi_step_is_faster_at_large_lambda",
            "At a large λ, multi-step Dyna is significantly faster than single-step Dyna.",
            "RMSE of Dyna(1) over that of the closest of Dyna(3), (5) and (10), at λ = 0.95 and episode 100,",
            Rule::Above(1.0),
            sweep.least_ratio(LATE, multi_step.map(|method| [(Method::Dyna(1), 0.95), (method, 0.95)]))?,
        );
    Ok(())
}

pub(crate) fn planning_steps(
    context: Context,
    chain: &BoyanChain,
    findings: &mut Findings,
) -> Result<()> {
    let methods = [Method::GradientDyna, Method::Dyna(1), Method::Dyna(10), Method::InfiniteDyna];
    let vary = |learner, steps: f64| Learner { planning_steps: steps as u32, ..learner };
    let sweep =
        Sweep::run(context, "Planning steps", chain, &methods, &[1.0, 2.0, 5.0, 10.0, 20.0], vary)?;

    let chart =
        |episodes| sweep.chart(Axis::logarithmic("Planning steps for each transition"), episodes);
    findings.figures.push(Figure::charts("planning-steps", &[chart(EARLY)?, chart(LATE)?])?.captioned(
        "More planning steps",
        format!("The paper remarks on this without a figure. Means over {} shared sets of trajectories.", sweep.sets),
    ));
    for episodes in [EARLY, LATE] {
        Claims::new(findings, "Section 6", Setting::Reconstructed).add(
            &format!("more_planning_is_faster_at_{episodes}"),
            &format!("Dyna is faster when it plans more steps: at episode {episodes}."),
            &format!("RMSE with 1 planning step over that with 10, at episode {episodes}, for the Dyna that gains least,"),
            Rule::Above(1.0),
            sweep.least_ratio(episodes, methods.map(|method| [(method, 1.0), (method, 10.0)]))?,
        );
    }
    Ok(())
}
