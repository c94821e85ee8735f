//! A comparison as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_experiments::compare::Compared;
use mdp_report::significant;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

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
        writeln!(out, "{}: {}, discount {}", loaded.name(), loaded.size(), compared.discount)?;
        summarise(compared, out)
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        let compared = &self.compared;
        let page = compared.html(&self.loaded.name().to_string()).map_err(Failure::other)?;
        let figure = compared.figure().map_err(Failure::other)?;
        folder.write("compare.html", |out| out.write_all(page.as_bytes()))?;
        folder.write("results.csv", |out| compared.table().write_csv(out))?;
        folder.write("curves.svg", |out| out.write_all(figure.svg.as_bytes()))?;
        folder.write("curves.csv", |out| figure.data.write_csv(out))
    }
}

/// It leaves out the times, so that it is the same to the byte for the same seed.
fn as_json(compared: &Compared) -> Value {
    let results = compared.results.iter().map(|result| {
        json!({
            "features": result.representation.name(),
            "mean_return": result.mean_return.value,
            "interval": result.mean_return.interval,
            "final_return": result.final_return.value,
            "difference": result.over_table.map(|difference| difference.value),
            "difference_interval": result.over_table.map(|difference| difference.interval),
            "effect": result.effect().map(|effect| effect.to_string()),
            "dimension": result.dimension,
            "knowledge": result.knowledge,
            "diverged_runs": result.diverged_runs,
        })
    });
    json!({
        "optimal_return": compared.optimal_return,
        "results": Vec::from_iter(results),
        "conclusion": compared.conclusion(),
        "agent": compared.learner.to_string(),
        "discount": compared.discount,
        "runs": compared.runs,
        "episodes": compared.episodes,
        "step_limit": compared.step_limit,
    })
}

fn summarise(compared: &Compared, out: &mut dyn Write) -> io::Result<()> {
    let Compared { learner, runs, episodes, .. } = compared;
    let optimum = significant(compared.optimal_return, 5);
    writeln!(
        out,
        "{learner}, {runs} runs of {episodes} episodes; the optimal return is {optimum}\n"
    )?;
    let mut line = |[name, effect, mean, gain, last, cost]: [&str; 6]| {
        writeln!(out, "{name:10} {effect:8} {mean:26} {gain:28} {last:8} {cost}")
    };
    line([
        "features",
        "effect",
        "mean return [95%]",
        "minus the table's [95%]",
        "final",
        "built in",
    ])?;
    for result in &compared.results {
        line([
            result.representation.name(),
            &result.effect().map(|effect| effect.to_string()).unwrap_or_default(),
            &format!("{:.3}", result.mean_return),
            &result.over_table.map(|gain| format!("{gain:.3}")).unwrap_or_default(),
            &significant(result.final_return.value, 4),
            &format!("{:.3} s", result.build_seconds),
        ])?;
    }
    writeln!(out, "\n{}", compared.conclusion())
}
