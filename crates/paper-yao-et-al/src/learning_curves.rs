//! Figure 2: the error of every method as episodes go by.

use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_range, check_runs, with_commas,
};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table,
};

use crate::methods::{MUCH, Method, error_curves, logarithmic_episodes};
use crate::settings::{MAX_EPISODES, Settings};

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
}

impl Experiment for LearningCurves {
    type Settings = Settings;

    const NAME: &str = "fig2";
    const PROSE: &str = include_str!("../prose/fig2.md");
    const COST: f64 = 1.6;

    fn check(settings: &Settings) -> Result<()> {
        settings.chain.check()?;
        settings.learner.check()?;
        check_runs("fig2.sets", settings.fig2.sets)?;
        // The first claims are about episode 10.
        Ok(check_range("fig2.episodes", settings.fig2.episodes, 10..=MAX_EPISODES)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let chain = BoyanChain::new(settings.chain.features)?;
        let learners = Method::ALL.map(|method| method.as_printed(&settings.learner));
        let episodes = logarithmic_episodes(settings.fig2.episodes);
        Ok(Self {
            curves: error_curves(
                context,
                "Figure 2",
                &chain,
                &learners,
                &episodes,
                settings.fig2.sets,
            )?,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let last = settings.fig2.episodes;
        for (method, curves) in Method::ALL.into_iter().zip(&self.curves) {
            for episodes in [10, last] {
                let error = Estimate::mean(&curves.at(episodes.into())?)?;
                findings.metric(format!("fig2.{}.rmse_at_{episodes}", method.id()), error.value);
            }
        }
        claims(&self.curves, last, findings)
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let mut table =
            Table::new(["Method", "Episodes", "RMSE in the paper", "Our RMSE", "95% from", "to"]);
        let (mut series, mut marks) = (Vec::new(), Vec::new());
        for (index, (method, curves)) in Method::ALL.into_iter().zip(&self.curves).enumerate() {
            series.push(Series::line(method.name(), method.style(), curves.mean()?));
            for (episodes, printed) in IN_THE_PAPER {
                if episodes > settings.fig2.episodes.into() {
                    break;
                }
                let ours = Estimate::mean(&curves.at(episodes)?)?;

                marks.push((episodes, Estimate::exact(printed[index])));
                let [low, high] = ours.bounds();
                let numbers = [episodes, printed[index], ours.value, low, high].map(Field::from);
                table.push([method.name().into()].into_iter().chain(numbers));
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

/// Claims about an episode after the `last` are left out.
fn claims(curves: &[Curves], last: u32, findings: &mut Findings) -> Result<()> {
    let [td, gradient, single, ten, infinite, lstd] = curves else {
        return Err("Figure 2 has six methods".into());
    };
    let ratio = |slower: &Curves, faster: &Curves, episodes| -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&slower.at(episodes)?, &faster.at(episodes)?)?)
    };
    let is_reached = |episodes: &f64| *episodes <= last.into();
    let dynas = [gradient, single, ten, infinite];
    let mut claims = Claims::new(findings, "Figure 2", Setting::AsPrinted);

    for episodes in [10.0, 1000.0].into_iter().filter(is_reached) {
        let ratios =
            dynas.iter().map(|dyna| ratio(td, dyna, episodes)).collect::<Result<Vec<_>>>()?;
        claims.add(
            &format!("fig2.dyna_beats_td_at_{episodes}"),
            &format!("Every Dyna is significantly faster than TD(0): at episode {episodes}."),
            &format!(
                "RMSE of TD(0) over that of a Dyna, at episode {episodes}, for the slowest Dyna,"
            ),
            Rule::Above(1.0),
            Estimate::least(&ratios)?,
        );
    }
    let ratios =
        dynas.iter().map(|dyna| ratio(dyna, lstd, last.into())).collect::<Result<Vec<_>>>()?;
    claims
        .add(
            "fig2.dyna_catches_up_with_lstd",
            "The Dynas catch up with the accuracy of LSTD.",
            &format!(
                "RMSE of a Dyna over that of LSTD, at episode {}, for the slowest Dyna,",
                with_commas(last.into())
            ),
            Rule::AtMost(1.25),
            Estimate::greatest(&ratios)?,
        )
        .add(
            "fig2.gradient_dyna_is_a_little_slower",
            "Gradient Dyna is a little slower than Dyna(1).",
            "RMSE of gradient Dyna over that of Dyna(1), at episode 10,",
            Rule::Between(1.0, MUCH),
            ratio(gradient, single, 10.0)?,
        );
    for episodes in [10.0, 100.0, 1000.0].into_iter().filter(is_reached) {
        let pairs = [(gradient, ten), (gradient, infinite), (single, ten), (single, infinite)];
        let ratios = pairs
            .iter()
            .map(|(slow, fast)| ratio(slow, fast, episodes))
            .collect::<Result<Vec<_>>>()?;
        claims.add(
            &format!("fig2.multi_step_is_much_faster_at_{episodes}"),
            &format!("Multi-step Dyna is much faster than both single-step Dynas: at episode {episodes}."),
            &format!("RMSE of a single-step Dyna over that of a multi-step one, at episode {episodes}, for the closest pair,"),
            Rule::AtLeast(MUCH),
            Estimate::least(&ratios)?,
        );
    }
    Ok(())
}
