//! Table 1: how often each feature set converges.

use actor_critic::Diagnosis;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Estimate, Field, Findings, Rule, Setting, Table, mean, significant};

use crate::feature_sets::{Lab, Set};
use crate::trial::{self, Ending, RATE, Trial, final_cost, percent, shown, survivors};

const PAPER_RUNS: usize = 20;
/// Each set, and how many of the paper's runs converged.
pub(crate) const IN_THE_PAPER: [(Set, usize); 10] = [
    (Set::Unit, 20),
    (Set::Pvf, 20),
    (Set::Barycentric, 20),
    (Set::Rbf, 2),
    (Set::Noise(0.1), 19),
    (Set::Noise(0.5), 9),
    (Set::Noise(1.0), 0),
    (Set::Noise(1.5), 0),
    (Set::Noise(2.0), 0),
    (Set::Polynomial, 0),
];

/// The percentages that agree with so many `converged` of the paper's runs.
pub(crate) fn agrees_with(converged: usize) -> Result<Rule> {
    let [low, high] = Estimate::proportion(converged, PAPER_RUNS)?
        .bounds()
        .map(|end| (1000.0 * end).round() / 10.0);
    Ok(Rule::Between(low, high))
}

/// Returns the trials of each set.
pub(crate) fn table_1(
    context: Context,
    lab: &Lab,
    findings: &mut Findings,
) -> Result<Vec<(Set, Vec<Trial>)>> {
    let (sets, runs) = (IN_THE_PAPER.map(|(set, _)| set), context.scale.pick(200, 40));
    let trials =
        context.runner.run_each("Table 1", context.seed, &sets, runs, |set, _, seed| {
            trial::run(lab, &set.features(lab, seed)?, RATE, seed)
        })?;

    let mut table = Table::new([
        "Features",
        "Mean ‖ρ‖²",
        "Converged in the paper",
        "Converged",
        "Saturated",
        "Drifted",
        "Blew up",
        "Cost of the last 1,000 steps",
    ]);
    for ((set, printed), trials) in IN_THE_PAPER.into_iter().zip(&trials) {
        let id = format!("table1.{}", set.id());
        let size =
            Diagnosis::of(&set.features(lab, context.seed)?, &lab.untrained_states)?.mean_square;
        findings.metric(format!("{id}.mean_square"), size);
        let mut row: Vec<Field> = vec![
            set.name().into(),
            significant(size, 2).into(),
            (100 * printed / PAPER_RUNS).into(),
        ];
        for (name, ending) in [
            ("converged", Ending::Converged),
            ("saturated", Ending::Saturated),
            ("drifted", Ending::Drifted),
            ("blew_up", Ending::BlewUp),
        ] {
            let share = percent(trials, ending)?;
            findings.metric(format!("{id}.{name}"), share.value);
            row.push(shown(share));
        }
        let costs: Vec<f64> = survivors(trials).into_iter().map(final_cost).collect();
        row.push((!costs.is_empty()).then(|| format!("{:.3}", mean(&costs))).into());
        table.push(row);
        Claims::new(findings, "Table 1", Setting::Fitted).add(
            &id,
            &format!("{}: {printed} of {PAPER_RUNS} runs converge.", set.name()),
            "percent of runs that converge",
            agrees_with(printed)?,
            percent(trials, Ending::Converged)?,
        );
    }
    let caption = format!(
        "Table 1 beside the paper's, in percent of {runs} runs with Wilson's 95% intervals. Norms are over the states \
         of the untrained policy, which costs {:.3} a step. Costs leave out the runs that blew up.",
        lab.untrained_cost
    );
    findings.tables.push((caption, table));
    Ok(sets.into_iter().zip(trials).collect())
}
