//! The `compare` command.

mod task;

use std::io::{self, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use mdp_core::Seed;
use mdp_experiments::Runner;
use mdp_experiments::compare::{CompareError, Compared, Comparison, Learner, Representation};
use mdp_report::significant;
use serde_json::{Value, json};

use crate::console::{StageBar, print_json};
use crate::memory::Needs;
use crate::model::{Loaded, ModelOptions, count, unit_interval};
use crate::output::OutputOptions;
use crate::solve::{Aim, explain};
use crate::{Failure, note, print};

/// Two copies of the model, the solver, and one learner's table. Features take more.
const MEMORY: Needs = Needs { per_state: 210.0, per_choice: 40.0, per_transition: 40.0 };

/// The arguments of `compare`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Compare {
    /// What to try beside the table, with commas between [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = representation())]
    features: Vec<Representation>,
    /// The learner that every representation is given to
    #[arg(long, ignore_case = true, default_value = "q-learning")]
    agent: Agent,
    /// What a reward one step later is worth, from 0 to 1
    #[arg(long, value_name = "G", default_value_t = 1.0, allow_negative_numbers = true, value_parser = unit_interval)]
    discount: f64,
    /// With min, rewards are costs, and returns are their negatives [default: max; a .tra file has none]
    #[arg(long, ignore_case = true)]
    objective: Option<Aim>,
    /// Independent runs of each representation, each with its own tuning [default: 10]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count)]
    runs: Option<usize>,
    /// Episodes in a run [default: as many as the table needs, by a pilot]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = count)]
    episodes: Option<usize>,
    /// The most steps of an episode [default: four times what the optimal policy needs, from 200]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u32).range(1..))]
    step_limit: Option<u32>,
    /// How many features of each kind [default: the square root of the states, at most 16]
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = count)]
    dimension: Option<usize>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Agent {
    QLearning,
    ActorCritic,
}

fn representation() -> impl TypedValueParser<Value = Representation> {
    PossibleValuesParser::new(Representation::ALL.map(Representation::name)).try_map(|name| {
        let mut all = Representation::ALL.into_iter();
        all.find(|kind| kind.name().eq_ignore_ascii_case(&name)).ok_or("there are no such features")
    })
}

impl Compare {
    /// Compares the representations, and prints and writes the result.
    ///
    /// # Errors
    /// If the call or the model is refused, features cannot be built, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let loaded = self.model.load_for_discount(Some(self.discount))?;
        let (name, folder) = (self.model.name().to_string(), self.output.folder(&loaded.files)?);
        MEMORY.require(loaded.model.table(), format_args!("{name}: a comparison"))?;
        let (mdp, comparison, bar) =
            (self.task(&loaded)?, self.comparison(&loaded)?, StageBar::new());
        let compared = comparison.run(&mdp, Seed::new(self.model.seed), Runner::new(&bar));
        drop(bar);
        let compared = compared.map_err(|error| self.explain(&error, &loaded))?;

        let has_page = folder.is_some();
        if let Some(mut folder) = folder {
            let page = compared.html(&name).map_err(Failure::other)?;
            let figure = compared.figure().map_err(Failure::other)?;
            folder.write("compare.html", |out| out.write_all(page.as_bytes()))?;
            folder.write("results.csv", |out| compared.table().write_csv(out))?;
            folder.write("curves.svg", |out| out.write_all(figure.svg.as_bytes()))?;
            folder.write("curves.csv", |out| figure.data.write_csv(out))?;
            note(format_args!("Wrote {}", folder.commit()?.join(", ")));
        }
        compared.cautions.iter().for_each(|caution| note(format_args!("note: {name}: {caution}")));
        if self.output.json {
            return print_json(&as_json(&compared));
        }
        print(|out| {
            writeln!(out, "{name}: {}, discount {}", loaded.size(), self.discount)?;
            summarise(&compared, out)?;
            if has_page {
                Ok(())
            } else {
                writeln!(out, "--out DIR writes a page with the learning curves")
            }
        })
    }

    fn comparison(&self, loaded: &Loaded) -> Result<Comparison, Failure> {
        let features =
            if self.features.is_empty() { &Representation::ALL[..] } else { &self.features };
        let learner = match self.agent {
            Agent::QLearning => Learner::QLearning,
            Agent::ActorCritic => Learner::ActorCritic,
        };
        let all =
            Comparison::new(features.iter().copied()).learner(learner).discount(self.discount);
        let all = self.runs.into_iter().fold(all, Comparison::runs);
        let all = self.episodes.into_iter().fold(all, Comparison::episodes);
        let all = self.step_limit.into_iter().fold(all, Comparison::step_limit);
        let all = self.dimension.into_iter().fold(all, Comparison::dimension);
        Ok(self.model.maze_without_goals(loaded)?.into_iter().fold(all, Comparison::goal_free))
    }

    fn explain(&self, error: &CompareError, loaded: &Loaded) -> Failure {
        let advice = match error {
            CompareError::Solve(error) => return explain(error, &loaded.model, &self.model),
            CompareError::Count { .. } => "",
            CompareError::NothingToLearn => "; give another --start",
            CompareError::Endless => {
                "; give a --discount below 1, a --goal, or a --start that can reach one"
            }
            CompareError::Features { .. } => "; leave them out of --features",
            _ => return Failure::other(format!("{}: {error}", self.model.name())),
        };
        self.model.refuse(format!("{error}{advice}"))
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
