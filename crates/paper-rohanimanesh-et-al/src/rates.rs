//! The claim that polynomials diverge at every learning rate.

use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Series, Setting};

use crate::feature_sets::{Lab, Set};
use crate::table::agrees_with;
use crate::trial::{self, Ending, final_cost, percent, survivors};

const RATES: [f64; 9] = [1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 2e-3, 3e-3, 1e-2, 3e-2];
/// A cost is shown only if so many runs did not blow up.
const LEAST_SURVIVORS: usize = 10;

pub(crate) fn polynomials(
    context: Context,
    lab: &Lab,
    least_cost: f64,
    findings: &mut Findings,
) -> Result<()> {
    let (features, runs) =
        (Set::Polynomial.features(lab, context.seed)?, context.scale.pick(200, 40));
    let trials = context.runner.run_each(
        "Polynomials at other rates",
        context.seed,
        &RATES,
        runs,
        |&rate, _, seed| trial::run(lab, &features, rate, seed),
    )?;

    let shares =
        |ending| trials.iter().map(|trials| percent(trials, ending)).collect::<Result<Vec<_>>>();
    let (converged, blew_up) = (shares(Ending::Converged)?, shares(Ending::BlewUp)?);
    let mut costs = Vec::new();
    for ((rate, trials), converged) in RATES.into_iter().zip(&trials).zip(&converged) {
        findings.metric(format!("polynomial.rate_{rate:e}.converged"), converged.value);
        let finals: Vec<f64> = survivors(trials).into_iter().map(final_cost).collect();
        if finals.len() >= LEAST_SURVIVORS {
            let cost = Estimate::mean(&finals)?;
            findings.metric(format!("polynomial.rate_{rate:e}.final_cost"), cost.value);
            costs.push((rate, cost));
        }
    }

    let over_rates = |name, style, shares: &[Estimate]| {
        Series::line(name, style, RATES.into_iter().zip(shares.to_vec()))
    };
    let level = |name, style, cost| {
        Series::line(name, style, [RATES[0], RATES[8]].map(|x| (x, Estimate::exact(cost))))
    };
    let chart = |title: &str, y, series| Chart {
        title: title.into(),
        x: Axis::logarithmic("Learning rate"),
        y,
        series,
    };
    let endings = vec![
        over_rates("Converged", 0, &converged),
        over_rates("Saturated", 2, &shares(Ending::Saturated)?),
        over_rates("Blew up", 1, &blew_up),
    ];
    let costs = vec![
        Series::marks("Polynomial", Set::Polynomial.style(), costs),
        level("Untrained", 7, lab.untrained_cost),
        level("The best policy", 6, least_cost),
    ];
    let charts = [
        chart("How runs end", Axis::linear("Percent of runs"), endings),
        chart("The last 1,000 steps", Axis::linear("Cost a step"), costs),
    ];
    findings.figures.push(Figure::charts("rates", &charts)?.captioned(
        "Polynomials at other learning rates",
        format!(
            "Each point has {runs} runs, with 95% intervals. Costs leave out the runs that blew up. The best policy is \
             full torque, so a run that saturates or drifts can still reach the least cost."
        ),
    ));
    Claims::new(findings, "Section 5", Setting::Reconstructed).add(
        "polynomials_diverge_at_every_rate",
        "Polynomials diverge at other learning rates too.",
        "percent of runs that converge, at the best rate,",
        agrees_with(0)?,
        Estimate::greatest(&converged)?,
    );
    Ok(())
}
