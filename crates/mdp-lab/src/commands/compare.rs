//! The arguments of `compare`.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use mdp_analysis::CompareSettings;
use mdp_experiments::compare::{Learner, Representation};

use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::{Aim, count, unit_interval};
use crate::{Failure, print};

/// The arguments of `compare`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Compare {
    /// What to try beside the table, with commas between. NAME=FILE.csv gives features of your own, a state
    /// a row. The controls, constant and random, always run [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = FeaturesParser)]
    features: Vec<Features>,
    /// The learner that every representation is given to
    #[arg(long, ignore_case = true, default_value = "q-learning")]
    agent: LearnerName,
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
enum LearnerName {
    QLearning,
    ActorCritic,
}

/// One entry of `--features`.
#[derive(Clone, Debug)]
enum Features {
    Built(Representation),
    File { name: String, path: PathBuf },
}

impl Features {
    fn parse(text: String) -> Result<Self, String> {
        let mut kinds = Representation::ALL.into_iter();
        if let Some(kind) = kinds.find(|kind| kind.name().eq_ignore_ascii_case(text.trim())) {
            return Ok(Self::Built(kind));
        }
        match text.split_once('=') {
            Some((name, path)) if !path.is_empty() => {
                Ok(Self::File { name: name.trim().to_owned(), path: path.into() })
            }
            _ => {
                let names = Representation::ALL.map(Representation::name).join(", ");
                Err(format!("give one of {names}, or NAME=FILE.csv for features of your own"))
            }
        }
    }
}

/// A function could parse too, but could not list the names for the help and for completions.
#[derive(Clone)]
struct FeaturesParser;

impl TypedValueParser for FeaturesParser {
    type Value = Features;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Features, clap::Error> {
        StringValueParser::new().try_map(Features::parse).parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Representation::ALL.into_iter().map(|kind| PossibleValue::new(kind.name()))))
    }
}

impl Compare {
    /// Compares the representations, and prints and writes the result.
    ///
    /// # Errors
    /// If the call or the model is refused, the work fails, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let terminal = Terminal::default();
        let Self { discount, runs, episodes, step_limit, dimension, .. } = *self;
        let mut loaded = self.model.source().load_for_discount(discount, &terminal)?;
        let mut features = Vec::new();
        for asked in &self.features {
            features.push(match asked {
                Features::Built(kind) => (*kind).into(),
                Features::File { name, path } => loaded.read_features(name, path, &terminal)?,
            });
        }
        if features.is_empty() {
            features = CompareSettings::default().features;
        }
        let learner = match self.agent {
            LearnerName::QLearning => Learner::QLearning,
            LearnerName::ActorCritic => Learner::ActorCritic,
        };
        let objective = self.objective.map(Into::into);
        let settings = CompareSettings {
            features,
            learner,
            discount,
            objective,
            runs,
            episodes,
            step_limit,
            dimension,
        };
        let folder = self.output.folder(&loaded)?;
        let shows_no_curves = folder.is_none() && !self.output.json;
        let answer = mdp_analysis::compare(&loaded, &settings, &terminal)?;
        self.output.show(&answer, folder, terminal)?;
        if shows_no_curves {
            print(|out| writeln!(out, "--out DIR writes a page with the learning curves"))?;
        }
        Ok(())
    }
}
