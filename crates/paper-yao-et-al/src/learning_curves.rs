//! Figure 2: the error of every method over 10,000 episodes.

use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Field, Figure, Findings, Rule, Series, Setting, Table,
};

use crate::MUCH;
use crate::methods::{Method, error_curves, logarithmic_episodes};

/// The style of the marks that show the paper's values.
const PAPER_STYLE: usize = 6;

/// Episodes, and the RMSE of each of [`Method::ALL`] in the paper's plot.
const IN_THE_PAPER: [(f64, [f64; 6]); 2] = [
    (10.0, [9.08, 5.78, 4.55, 2.01, 1.21, 0.50]),
    (10_000.0, [0.041, 0.016, 0.015, 0.015, 0.015, 0.015]),
];

pub(crate) fn figure_2(
    context: Context,
    chain: &BoyanChain,
    findings: &mut Findings,
) -> Result<()> {
    let sets = context.scale.pick(30, 10);
    let learners = Method::ALL.map(Method::as_printed);
    let curves =
        error_curves(context, "Figure 2", chain, &learners, &logarithmic_episodes(10_000), sets)?;

    let mut table =
        Table::new(["Method", "Episodes", "RMSE in the paper", "Our RMSE", "95% from", "to"]);
    let (mut series, mut marks) = (Vec::new(), Vec::new());
    for (index, (method, curves)) in Method::ALL.into_iter().zip(&curves).enumerate() {
        series.push(Series::line(method.name(), method.style(), curves.mean()?));
        for (episodes, printed) in IN_THE_PAPER {
            let ours = Estimate::mean(&curves.at(episodes)?)?;
            findings.metric(format!("fig2.{}.rmse_at_{episodes}", method.id()), ours.value);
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
    findings.figures.push(Figure::charts("fig02", &[chart])?.captioned(
        "Figure 2",
        format!(
            "The error of each method, over {sets} shared sets of trajectories, with 95% bands. Every Dyna plans once \
             a transition with step 0.1, and λ is 0.9."
        ),
    ));
    findings.tables.push(("Figure 2 beside the paper's.".into(), table));
    claims(&curves, findings)
}

fn claims(curves: &[Curves], findings: &mut Findings) -> Result<()> {
    let [td, gradient, single, ten, infinite, lstd] = curves else {
        return Err("Figure 2 has six methods".into());
    };
    let ratio = |slower: &Curves, faster: &Curves, episodes| -> Result<Estimate> {
        Ok(Estimate::paired_ratio(&slower.at(episodes)?, &faster.at(episodes)?)?)
    };
    let dynas = [gradient, single, ten, infinite];
    let mut claims = Claims::new(findings, "Figure 2", Setting::AsPrinted);

    for episodes in [10.0, 1000.0] {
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
        dynas.iter().map(|dyna| ratio(dyna, lstd, 10_000.0)).collect::<Result<Vec<_>>>()?;
    claims
        .add(
            "fig2.dyna_catches_up_with_lstd",
            "The Dynas catch up with the accuracy of LSTD.",
            "RMSE of a Dyna over that of LSTD, at episode 10,000, for the slowest Dyna,",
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
    for episodes in [10.0, 100.0, 1000.0] {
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
