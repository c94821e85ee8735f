//! Table 1 and Figure 1: how often each feature set converges, and what the same runs cost.

use actor_critic::Diagnosis;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_runs};
use mdp_report::{
    Claims, Estimate, Field, Figure, Findings, Rule, Setting, Table, mean, significant,
};

use crate::costs::{Costs, PERTURBED, best_level};
use crate::feature_sets::{IN_THE_PAPER, PAPER_RUNS, Set};
use crate::lab::Lab;
use crate::limits::{check_planning, least_cost};
use crate::settings::{Settings, check_rates};
use crate::trial::{self, Ending, Trial, bounds_of_paper, percent, shown};

const IN_FIGURE_1: [Set; 4] = [Set::Pvf, Set::Barycentric, Set::Unit, PERTURBED];
/// Each way to end, and its name in metrics.
const ENDINGS: [(&str, Ending); 4] = [
    ("converged", Ending::Converged),
    ("saturated", Ending::Saturated),
    ("drifted", Ending::Drifted),
    ("blew_up", Ending::BlewUp),
];

#[derive(Clone, Debug)]
pub(crate) struct Table1 {
    rows: Vec<Row>,
    untrained_cost: f64,
    least_cost: f64,
}

#[derive(Clone, Debug)]
struct Row {
    set: Set,
    /// How many of the paper's runs converged.
    printed: usize,
    mean_square: f64,
    trials: Vec<Trial>,
}

impl Experiment for Table1 {
    type Settings = Settings;

    const NAME: &str = "table1";
    const PROSE: &str = include_str!("../prose/table1.md");
    const COST: f64 = 2.6;

    fn check(settings: &Settings) -> Result<()> {
        trial::check(settings)?;
        check_rates("learner.rates", settings.learner.rates)?;
        check_planning(settings)?;
        Ok(check_runs("table1.runs", settings.table1.runs)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let lab = Lab::new(settings, context)?;
        let seed = context.seed.child("table", 0);
        let trials = context.share(1.0).run_each(
            seed,
            &IN_THE_PAPER,
            settings.table1.runs,
            |(set, _), _, seed| {
                trial::run(&lab, &set.features(&lab, seed)?, settings.learner.rates, seed)
            },
        )?;
        let mut rows = Vec::new();
        for ((set, printed), trials) in IN_THE_PAPER.into_iter().zip(trials) {
            let diagnosis = Diagnosis::of(&set.features(&lab, seed)?, &lab.untrained_states)?;
            rows.push(Row { set, printed, mean_square: diagnosis.mean_square, trials });
        }
        Ok(Self { rows, untrained_cost: lab.untrained_cost, least_cost: least_cost(settings)? })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("untrained_cost", self.untrained_cost);
        for Row { set, mean_square, trials, .. } in &self.rows {
            let id = format!("table1.{}", set.id());
            findings.metric(format!("{id}.mean_square"), *mean_square);
            for (name, ending) in ENDINGS {
                findings.metric(format!("{id}.{name}"), percent(trials, ending)?.value);
            }
        }

        let converged = |sets: &[Set]| -> Result<Vec<Estimate>> {
            let rows = self.rows.iter().filter(|row| sets.contains(&row.set));
            rows.map(|row| percent(&row.trials, Ending::Converged)).collect()
        };
        let covered = converged(&[Set::Unit, Set::Pvf, Set::Barycentric])?;
        let noisy = converged(&[Set::Noise(1.0), Set::Noise(1.5), Set::Noise(2.0)])?;
        Claims::new(findings, "Table 1", Setting::Fitted)
            .add(
                "table1.covered_sets_converge",
                "Unit features, PVFs and barycentric features converge, as often as 20 runs of 20 imply.",
                "percent of runs that converge, for the worst of the three (the margin is the interval of the paper's 20 of 20)",
                Rule::AtLeast(bounds_of_paper(PAPER_RUNS)?[0]),
                Estimate::least(&covered)?,
            )
            .in_paper(100.0)
            .add(
                "table1.polynomials_fail",
                "Polynomials converge in none of 20 runs.",
                "percent of runs that converge (the margin is the interval of the paper's 0 of 20)",
                Rule::AtMost(bounds_of_paper(0)?[1]),
                Estimate::greatest(&converged(&[Set::Polynomial])?)?,
            )
            .in_paper(0.0)
            .add(
                "table1.noisy_pvfs_fail",
                "With noise of 1 or more, PVFs converge in none of 20 runs.",
                "percent of runs that converge, for the best of the three (the margin is the interval of the paper's 0 of 20)",
                Rule::AtMost(bounds_of_paper(0)?[1]),
                Estimate::greatest(&noisy)?,
            )
            .in_paper(0.0);
        // The RBFs' width is ours, so a miss here is no fault of the paper.
        Claims::new(findings, "Table 1", Setting::Extension)
            .add(
                "table1.rbfs_match",
                "Do our fitted settings make RBFs converge as rarely as the paper's 2 runs of 20?",
                "percent of runs that converge (the margin is the interval of the paper's 2 of 20)",
                Rule::AtMost(bounds_of_paper(2)?[1]),
                Estimate::greatest(&converged(&[Set::Rbf])?)?,
            )
            .in_paper(10.0);

        let costs = self.costs(settings)?;
        costs.record("fig1", findings);
        Claims::new(findings, "Figure 1", Setting::Extension).add(
            "fig1.unit_eigenvectors_are_best",
            "Do PVFs perform best even as unit eigenvectors, which are far smaller than the other features?",
            "mean cost of the best other set less that of PVFs",
            Rule::Above(0.0),
            costs.lead(Set::Pvf, &[Set::Barycentric, Set::Unit, PERTURBED])?,
        );
        let [at_first, at_last] = costs.leads_at_the_ends(PERTURBED, Set::Unit);
        Claims::new(findings, "Figure 1", Setting::Extension).add(
            "fig1.perturbed_pvfs_lead_and_fade",
            "With our fitted settings, do perturbed PVFs beat unit features at first and then get worse, as in the paper?",
            &format!("the lesser of their lead in the first {} steps and its fall by the last", settings.trial.judged_text()),
            Rule::Above(0.0),
            Estimate::least(&[Estimate::mean(&at_first)?, Estimate::paired_difference(&at_first, &at_last)?])?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let costs = self.costs(settings)?;
        for (name, cost) in [
            ("unit", costs.mean_cost(Set::Unit)),
            ("pvf", costs.mean_cost(Set::Pvf)),
            ("untrained", self.untrained_cost),
            ("least", self.least_cost),
        ] {
            section.fill(name, format!("{cost:.3}"));
        }

        let mut table = Table::new([
            "Features",
            "Mean ‖ρ‖²",
            "Converged in the paper",
            "Converged",
            "Saturated",
            "Drifted",
            "Blew up",
            &format!("Cost of the last {} steps", settings.trial.judged_text()),
        ]);
        for Row { set, printed, mean_square, trials } in &self.rows {
            let mut row: Vec<Field> = vec![
                set.name(&settings.features).into(),
                significant(*mean_square, 2).into(),
                (100 * printed / PAPER_RUNS).into(),
            ];
            for (_, ending) in ENDINGS {
                row.push(shown(percent(trials, ending)?));
            }
            let finals = settings.trial.final_costs(trials);
            row.push((!finals.is_empty()).then(|| format!("{:.3}", mean(&finals))).into());
            table.push(row);
        }
        section.table("table", table)?;

        // Three of the sets learn nothing, and would hide one another in one panel.
        let mut charts = Vec::new();
        for set in IN_FIGURE_1 {
            let mut chart =
                costs.chart(&set.name(&settings.features), &[set], self.untrained_cost)?;
            chart.series.push(best_level(costs.ends(), self.least_cost));
            charts.push(chart);
        }
        section.figure(Figure::charts("fig01", &charts)?)
    }
}

impl Table1 {
    fn costs<'a>(&'a self, settings: &'a Settings) -> Result<Costs<'a>> {
        let mut trials = Vec::new();
        for set in IN_FIGURE_1 {
            if let Some(row) = self.rows.iter().find(|row| row.set == set) {
                trials.push((set, row.trials.as_slice()));
            }
        }
        Costs::new(settings, &trials)
    }
}
