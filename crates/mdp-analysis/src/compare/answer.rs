//! A comparison as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_experiments::compare::Compared;
use mdp_report::{Estimate, significant};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::summary::write_columns;
use crate::{Answer, Failure, Folder, Loaded};

/// How each representation changed learning on a model.
#[derive(Debug)]
pub struct CompareAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    /// The returns, their differences and the curves.
    pub compared: Compared,
}

impl Serialize for CompareAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        as_json(&self.compared).serialize(json)
    }
}

impl Answer for CompareAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { loaded, compared } = self;
        writeln!(out, "{}, discount {}", loaded.heading(), compared.discount)?;
        summarise(compared, out)
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        let compared = &self.compared;
        let page = compared.html(&self.loaded.name().to_string()).map_err(Failure::other)?;
        let curves = compared.figure().map_err(Failure::other)?;
        let differences = compared.differences().map_err(Failure::other)?;
        folder.write_text("compare.html", &page)?;
        folder.write("results.csv", |out| compared.table().write_csv(out))?;
        folder.write("runs.csv", |out| compared.run_table().write_csv(out))?;
        for figure in [curves].iter().chain(&differences) {
            folder.write_text(&format!("{}.svg", figure.id), &figure.svg)?;
            folder.write(format!("{}.csv", figure.id), |out| figure.data.write_csv(out))?;
        }
        Ok(())
    }
}

/// It leaves out the times, so that it is the same to the byte for the same seed.
fn as_json(compared: &Compared) -> Value {
    let results = compared.results.iter().map(|result| {
        json!({
            "features": result.name,
            "role": result.role.to_string(),
            "mean_return": result.mean_return.value,
            "interval": result.mean_return.interval,
            "final_return": result.final_return.value,
            "difference": result.over_table.map(|difference| difference.value),
            "difference_interval": result.over_table.map(|difference| difference.interval),
            "control": result.best_control,
            "control_difference": result.over_control.map(|difference| difference.value),
            "control_interval": result.over_control.map(|difference| difference.interval),
            "final_difference": result.final_over_table.map(|difference| difference.value),
            "final_difference_interval": result.final_over_table.map(|it| it.interval),
            "ends_worse": result.ends_worse(),
            "near_optimal_share": result.arrived_share(),
            "episodes_to_near_optimal": result.median_arrival().map(|arrival| arrival.episodes),
            "steps_to_near_optimal": result.median_arrival().map(|arrival| arrival.steps),
            "effect": result.effect().map(|effect| effect.to_string()),
            "dimension": result.origin.dimension,
            "knowledge": result.origin.knowledge,
            "diverged_runs": result.diverged_runs(),
        })
    });
    let skipped = compared.skipped.iter().map(|it| json!({"features": it.name, "cause": it.cause}));
    json!({
        "optimal_return": compared.optimal_return(),
        "random_return": compared.oracle.and_then(|oracle| oracle.random_return),
        "learned": compared.has_learned,
        "skipped": Vec::from_iter(skipped),
        "cautions": compared.cautions,
        "results": Vec::from_iter(results),
        "conclusion": compared.conclusion(),
        "agent": compared.learner.map(|learner| learner.to_string()),
        "option_learning": compared.option_update.map(|update| update.to_string()),
        "discount": compared.discount,
        "runs": compared.runs,
        "episodes": compared.episodes,
        "step_limit": compared.step_limit,
    })
}

fn summarise(compared: &Compared, out: &mut dyn Write) -> io::Result<()> {
    if let (Some(learner), Some(optimum)) = (compared.learner, compared.optimal_return()) {
        let Compared { runs, episodes, .. } = compared;
        let optimum = significant(optimum, 5);
        writeln!(
            out,
            "{learner}, {runs} runs of {episodes} episodes; the optimal return is {optimum}\n"
        )?;
    }
    let header = [
        "features",
        "effect",
        "mean return",
        "minus the table",
        "minus best control",
        "final",
        "near optimum",
    ];
    let mut rows = vec![Vec::from(header.map(str::to_owned))];
    let text = |lead: Option<Estimate>| lead.map(|it| format!("{it:.3}")).unwrap_or_default();
    for result in &compared.results {
        let mut arrivals = format!("{}/{}", result.arrived_runs(), result.runs.len());
        if let Some(arrival) = result.median_arrival() {
            arrivals += &format!(", half by episode {}", arrival.episodes);
        }
        rows.push(vec![
            result.name.clone(),
            compared.verdict(result),
            significant(result.mean_return.value, 4),
            text(result.over_table),
            text(result.over_control),
            significant(result.final_return.value, 4),
            arrivals,
        ]);
    }
    write_columns(out, &rows, None)?;
    writeln!(out, "\n{}", compared.conclusion())
}
