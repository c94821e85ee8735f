//! Table 1 and Figure 1: how often each feature set converges, and what the same runs cost.

use actor_critic::Diagnosis;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_runs};
use mdp_report::{
    Claims, Estimate, Field, Figure, Findings, Rule, Setting, Table, mean, significant,
};

use crate::costs::{Costs, PERTURBED};
use crate::feature_sets::{IN_THE_PAPER, PAPER_RUNS, Set};
use crate::lab::Lab;
use crate::limits::{check_planning, least_cost};
use crate::settings::{Settings, check_rates};
use crate::trial::{self, Ending, Trial, agrees_with, percent, shown};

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
        for Row { set, printed, mean_square, trials } in &self.rows {
            let id = format!("table1.{}", set.id());
            findings.metric(format!("{id}.mean_square"), *mean_square);
            for (name, ending) in ENDINGS {
                findings.metric(format!("{id}.{name}"), percent(trials, ending)?.value);
            }
            Claims::new(findings, "Table 1", Setting::Fitted).add(
                &id,
                &format!(
                    "{}: {printed} of {PAPER_RUNS} runs converge.",
                    set.name(&settings.features)
                ),
                "percent of runs that converge",
                agrees_with(*printed)?,
                percent(trials, Ending::Converged)?,
            );
        }
        self.judge_figure_1(settings, findings)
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

        let close = costs.chart("The paper's four sets", self.untrained_cost)?;
        let mut wide = costs.chart("Beside what can be reached", self.untrained_cost)?;
        wide.series.push(costs.level("The best policy", 6, self.least_cost));
        section.figure(Figure::charts("fig01", &[close, wide])?)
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

    fn judge_figure_1(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let costs = self.costs(settings)?;
        costs.record("fig1", findings);
        let early = |set| costs.scores(set, |run| settings.trial.early_cost(run));
        let late = |set| costs.scores(set, |run| settings.trial.final_cost(run));
        let steps = settings.trial.judged_text();
        Claims::new(findings, "Figure 1", Setting::Fitted)
        .add(
            "fig1.pvfs_are_best",
            "PVFs perform best, at the sizes that we gave the sets. Unit eigenvectors are too small to learn with.",
            "mean cost of the best other set less that of PVFs",
            Rule::Above(0.0),
            costs.lead( Set::Pvf, &[Set::Barycentric, Set::Unit, PERTURBED])?,
        )
        .add(
            "fig1.barycentric_beats_the_rest",
            "Barycentric features come ahead of unit features and perturbed PVFs.",
            "mean cost of the better of those two less that of barycentric features",
            Rule::Above(0.0),
            costs.lead( Set::Barycentric, &[Set::Unit, PERTURBED])?,
        )
        .add(
            "fig1.perturbed_starts_ahead_of_unit",
            "Perturbed PVFs do better than unit features at first.",
            &format!("cost of unit features less that of perturbed PVFs, over the first {steps} steps,"),
            Rule::Above(0.0),
            Estimate::paired_difference(&early(Set::Unit), &early(PERTURBED))?,
        )
        .add(
            "fig1.perturbed_degrades",
            "Perturbed PVFs get worse with time.",
            &format!("their cost over the last {steps} steps less that over the first"),
            Rule::Above(0.0),
            Estimate::paired_difference(
                &late(PERTURBED),
                &early(PERTURBED),
            )?,
        );

        let gain =
            |cost| 100.0 * (self.untrained_cost - cost) / (self.untrained_cost - self.least_cost);
        Claims::new(findings, "Section 6", Setting::Fitted).add(
        "pvfs_reach_a_minimum",
        "With PVFs the learner converges efficiently to a minimum of the cost.",
        &format!("percent of the way from the untrained cost to the least, over the last {steps} steps,"),
        Rule::AtLeast(50.0),
        Estimate::mean(&late(Set::Pvf))?.map(gain),
    );
        Ok(())
    }
}
