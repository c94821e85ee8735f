//! Figure 2: the error of every method as episodes go by.

use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_range, check_runs, with_commas,
};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, Table};

use crate::methods::{Method, error_curves, logarithmic_episodes};
use crate::settings::{Figure2, MAX_EPISODES, Settings};

/// The ratio of errors that parts "a little" from "much". The paper's plot has 1.27 for the one
/// and 2.26 for the other.
pub(crate) const MUCH: f64 = 1.5;

/// The greatest ratio of errors that counts as having caught up. It is under the 1.27 that the
/// paper calls a little slower.
const CAUGHT_UP: f64 = 1.25;

/// The episode at which we ask whether the early lead lasts.
const LATER: f64 = 100.0;

/// The style of the marks that show the paper's values.
const PAPER_STYLE: usize = 6;

/// Episodes, and the RMSE of each of [`Method::ALL`] in the paper's plot.
const IN_THE_PAPER: [(f64, [f64; 6]); 2] = [
    (10.0, [9.08, 5.78, 4.55, 2.01, 1.21, 0.50]),
    (10_000.0, [0.041, 0.016, 0.015, 0.015, 0.015, 0.015]),
];

#[derive(Clone, Debug)]
pub(crate) struct LearningCurves {
    /// The error of each of [`Method::ALL`].
    curves: Vec<Curves>,
    /// The last error of gradient Dyna over that of LSTD. It is the noisiest such ratio, so it has
    /// sets of its own.
    gradient_over_lstd: Estimate,
}

impl Experiment for LearningCurves {
    type Settings = Settings;

    const NAME: &str = "fig2";
    const PROSE: &str = include_str!("../prose/fig2.md");
    const COST: f64 = 11.0;

    fn check(settings: &Settings) -> Result<()> {
        settings.chain.check()?;
        settings.learner.check()?;
        check_runs("fig2.sets", settings.fig2.sets)?;
        check_runs("fig2.catch_up_sets", settings.fig2.catch_up_sets)?;
        // The first claims are about episode 10.
        Ok(check_range("fig2.episodes", settings.fig2.episodes, 10..=MAX_EPISODES)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let chain = BoyanChain::new(settings.chain.features)?;
        let learners = Method::ALL.map(|method| method.as_printed(&settings.learner));
        let episodes = logarithmic_episodes(settings.fig2.episodes);
        let Figure2 { sets, catch_up_sets, episodes: last } = settings.fig2;
        let curves =
            error_curves(context.share(0.15), "Figure 2", &chain, &learners, &episodes, sets)?;
        let pair = [Method::GradientDyna, Method::Lstd].map(|it| it.as_printed(&settings.learner));
        let ends = error_curves(
            context.share(0.85),
            "Catching up",
            &chain,
            &pair,
            &[last],
            catch_up_sets,
        )?;
        let gradient_over_lstd =
            Estimate::paired_ratio(&ends[0].at(last.into())?, &ends[1].at(last.into())?)?;
        Ok(Self { curves, gradient_over_lstd })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let last = settings.fig2.episodes;
        for (method, curves) in Method::ALL.into_iter().zip(&self.curves) {
            for episodes in [10, last] {
                let error = Estimate::mean(&curves.at(episodes.into())?)?;
                findings.metric(format!("fig2.{}.rmse_at_{episodes}", method.id()), error.value);
            }
        }
        claims(self, last, findings)
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let mut table =
            Table::new(["Method", "Episodes", "RMSE in the paper", "Ours, with 95% interval"]);
        let (mut series, mut marks) = (Vec::new(), Vec::new());
        for (index, (method, curves)) in Method::ALL.into_iter().zip(&self.curves).enumerate() {
            series.push(Series::line(method.name(), method.style(), curves.mean()?));
            for (episodes, printed) in IN_THE_PAPER {
                if episodes > settings.fig2.episodes.into() {
                    break;
                }
                let ours = Estimate::mean(&curves.at(episodes)?)?;
                marks.push((episodes, Estimate::exact(printed[index])));
                table.push([
                    method.name().into(),
                    episodes.into(),
                    printed[index].into(),
                    format!("{ours:.3}").into(),
                ]);
            }
        }
        series.push(Series::marks("Read off the paper's plot", PAPER_STYLE, marks));
        let title = "Boyan's chain, printed settings".into();
        let chart =
            Chart { title, x: Axis::logarithmic("Episodes"), y: Axis::logarithmic("RMSE"), series };
        section.figure(Figure::charts("fig02", &[chart])?)?;
        section.table("table", table)
    }
}

fn claims(results: &LearningCurves, last: u32, findings: &mut Findings) -> Result<()> {
    let curves = &results.curves;
    // Positions in `Method::ALL`.
    let [td, gradient, single, ten, infinite, lstd] = [0, 1, 2, 3, 4, 5];
    let dynas = [gradient, single, ten, infinite];
    let ratios = |pairs: &[(usize, usize)], episodes: f64| -> Result<Vec<Estimate>> {
        let ratio = |&(slower, faster): &(usize, usize)| {
            Ok(Estimate::paired_ratio(
                &curves[slower].at(episodes)?,
                &curves[faster].at(episodes)?,
            )?)
        };
        pairs.iter().map(ratio).collect()
    };
    let [(early, plotted_early), (plotted_last, plotted_late)] = IN_THE_PAPER;
    let end = with_commas(last.into());
    let last = f64::from(last);
    let mut claims = Claims::new(findings, "Figure 2", Setting::AsPrinted);

    let against_td = dynas.map(|dyna| (td, dyna));
    claims
        .add(
            "fig2.dyna_beats_td",
            "All Dynas are significantly faster than TD(0).",
            &format!("RMSE of TD(0) over that of the slowest Dyna, at episode {early} or {end}, whichever is less,"),
            Rule::Above(1.0),
            Estimate::least(&[ratios(&against_td, early)?, ratios(&against_td, last)?].concat())?,
        )
        .in_paper(plotted_early[td] / plotted_early[gradient]);
    let mut behind_lstd = ratios(&[(single, lstd), (ten, lstd), (infinite, lstd)], last)?;
    behind_lstd.push(results.gradient_over_lstd);
    claims.add(
        "fig2.dyna_catches_up_with_lstd",
        "Given enough episodes, every Dyna can become about as accurate as LSTD.",
        &format!("RMSE of the slowest Dyna over that of LSTD, at episode {end},"),
        Rule::AtMost(CAUGHT_UP),
        Estimate::greatest(&behind_lstd)?,
    );
    if last == plotted_last {
        claims.in_paper(plotted_late[gradient] / plotted_late[lstd]);
    }
    let by_horizon = [(gradient, ten), (gradient, infinite), (single, ten), (single, infinite)];
    let lead = |episodes| {
        format!(
            "RMSE of a single-step Dyna over that of a multi-step one, at episode {episodes}, for the closest pair,"
        )
    };
    claims
        .add(
            "fig2.gradient_dyna_is_a_little_slower",
            "Dyna(1) has a small lead over gradient Dyna.",
            &format!("RMSE of gradient Dyna over that of Dyna(1), at episode {early},"),
            Rule::Between(1.0, MUCH),
            ratios(&[(gradient, single)], early)?[0],
        )
        .in_paper(plotted_early[gradient] / plotted_early[single])
        .add(
            "fig2.multi_step_is_much_faster",
            "Early in learning, looking several steps ahead is much faster than either single-step Dyna.",
            &lead(early),
            Rule::AtLeast(MUCH),
            Estimate::least(&ratios(&by_horizon, early)?)?,
        )
        .in_paper(plotted_early[single] / plotted_early[ten]);
    if last >= LATER {
        Claims::new(findings, "Our question", Setting::Extension).add(
            "fig2.large_lead_lasts",
            &format!("Does multi-step Dyna still have a large lead after {LATER} episodes?"),
            &lead(LATER),
            Rule::AtLeast(MUCH),
            Estimate::least(&ratios(&by_horizon, LATER)?)?,
        );
    }
    Ok(())
}
