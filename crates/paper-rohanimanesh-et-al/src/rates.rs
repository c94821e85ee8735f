//! Polynomials at other learning rates.

use actor_critic::gaussian::Rates;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list, check_runs};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};

use crate::costs::{best_level, untrained_level};
use crate::feature_sets::{PAPER_RUNS, Set};
use crate::lab::Lab;
use crate::limits::{check_planning, least_cost};
use crate::settings::{MAX_RATE, Settings};
use crate::trial::{self, Ending, Trial, bounds_of_paper, percent, percent_of};

/// A cost is shown only if so many runs did not blow up.
const LEAST_SURVIVORS: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct OtherRates {
    /// Each rate, with its trials.
    trials: Vec<(f64, Vec<Trial>)>,
    untrained_cost: f64,
    least_cost: f64,
}

impl OtherRates {
    /// At each rate, the percent of runs with this `ending`.
    fn percents(&self, ending: Ending) -> Result<Vec<(f64, Estimate)>> {
        self.trials.iter().map(|(rate, trials)| Ok((*rate, percent(trials, ending)?))).collect()
    }

    /// The final cost at each rate at which enough runs did not blow up.
    fn final_costs(&self, settings: &Settings) -> Result<Vec<(f64, Estimate)>> {
        let mut costs = Vec::new();
        for (rate, trials) in &self.trials {
            let finals = settings.trial.final_costs(trials);
            if finals.len() >= LEAST_SURVIVORS {
                costs.push((*rate, Estimate::mean(&finals)?));
            }
        }
        Ok(costs)
    }
}

impl Experiment for OtherRates {
    type Settings = Settings;

    const NAME: &str = "rates";
    const PROSE: &str = include_str!("../prose/rates.md");
    const COST: f64 = 0.9;

    fn check(settings: &Settings) -> Result<()> {
        trial::check(settings)?;
        check_planning(settings)?;
        check_runs("rates.runs", settings.rates.runs)?;
        Ok(check_list("rates.rates", &settings.rates.rates, 1e-9..=MAX_RATE)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let lab = Lab::new(settings, context)?;
        let seed = context.seed.child("rates", 0);
        let features = Set::Polynomial.features(&lab, seed)?;
        let rates = &settings.rates.rates;
        let trials =
            context.share(1.0).run_each(seed, rates, settings.rates.runs, |&rate, _, seed| {
                trial::run(&lab, &features, Rates { critic: rate, actor: rate }, seed)
            })?;
        Ok(Self {
            trials: rates.iter().copied().zip(trials).collect(),
            untrained_cost: lab.untrained_cost,
            least_cost: least_cost(settings)?,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        for (rate, share) in self.percents(Ending::Converged)? {
            findings.metric(format!("polynomial.rate_{rate:e}.converged"), share.value);
        }
        for (rate, cost) in self.final_costs(settings)? {
            findings.metric(format!("polynomial.rate_{rate:e}.final_cost"), cost.value);
        }
        let blown_up =
            Vec::from_iter(self.percents(Ending::BlewUp)?.into_iter().map(|(_, share)| share));
        let value = mean(&Vec::from_iter(blown_up.iter().map(|share| share.value)));
        Claims::new(findings, "Section 5", Setting::Fitted).add(
            "polynomials_diverge_at_other_rates",
            "Polynomials diverge quickly at other learning rates too.",
            "percent of runs that blow up, with an interval that spans all our rates \
             (the margin is the interval of 20 runs of 20)",
            Rule::AtLeast(bounds_of_paper(PAPER_RUNS)?[0]),
            Estimate::exact(value).spanning(&blown_up),
        );

        let halfway = (self.untrained_cost + self.least_cost) / 2.0;
        let mut learned = Vec::new();
        for (_, trials) in &self.trials {
            let count =
                settings.trial.final_costs(trials).iter().filter(|&&cost| cost < halfway).count();
            learned.push(percent_of(count, trials.len())?);
        }
        Claims::new(findings, "Section 5", Setting::Extension).add(
            "polynomials_learn_at_some_rate",
            "Is there a smaller rate at which polynomials learn without blowing up?",
            "percent of runs that get over halfway to the least cost, at the best rate,",
            Rule::Above(50.0),
            Estimate::greatest(&learned)?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let rates = &settings.rates.rates;
        let ends = [rates[0], rates[rates.len() - 1]];
        let chart = |title: &str, y, series| Chart {
            title: title.into(),
            x: Axis::logarithmic("Learning rate"),
            y,
            series,
        };
        let endings = vec![
            Series::line("Converged", 0, self.percents(Ending::Converged)?),
            Series::line("Saturated", 2, self.percents(Ending::Saturated)?),
            Series::line("Blew up", 1, self.percents(Ending::BlewUp)?),
        ];
        let costs = vec![
            Series::marks("Polynomial", Set::Polynomial.style(), self.final_costs(settings)?),
            untrained_level(ends, self.untrained_cost),
            best_level(ends, self.least_cost),
        ];
        let charts = [
            chart("How runs end", Axis::linear("Percent of runs"), endings),
            chart(
                &format!("The last {} steps", settings.trial.judged_text()),
                Axis::linear("Cost a step"),
                costs,
            ),
        ];
        section.figure(Figure::charts("rates", &charts)?)
    }
}
