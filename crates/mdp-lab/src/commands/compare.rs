//! The arguments of `compare`.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use mdp_analysis::{CompareSettings, Discovery, OptionSource};
use mdp_experiments::compare::{Learner, OptionUpdate, Representation};

use crate::model::ModelOptions;
use crate::output::OutputOptions;
use crate::terminal::Terminal;
use crate::values::{ObjectiveName, count, unit_interval};
use crate::{Failure, print};

/// The arguments of `compare`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Compare {
    /// What to try beside the table, with commas between. NAME=FILE.csv gives features of your own, a state
    /// a row. The controls, constant and random, always run [default: all, or none with --options or --hierarchy]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = FEATURES)]
    features: Vec<Listed<Representation>>,
    /// Options to try beside the actions, with commas between. NAME=FILE.csv gives options of your own.
    /// Options to random subgoals run as their control
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = OPTIONS)]
    options: Vec<Listed<Discovery>>,
    /// How the values of options are learned
    #[arg(long, value_name = "UPDATE", ignore_case = true, default_value = "intra-option")]
    option_learning: UpdateName,
    /// A hierarchy for MAXQ to learn with tables, and with tables plus recursive Laplacian bases
    #[arg(long, value_name = "FILE.toml")]
    hierarchy: Option<PathBuf>,
    /// The learner that every representation is given to
    #[arg(long, ignore_case = true, default_value = "q-learning")]
    agent: LearnerName,
    /// What a reward one step later is worth, from 0 to 1
    #[arg(long, value_name = "G", default_value_t = 1.0, allow_negative_numbers = true, value_parser = unit_interval)]
    discount: f64,
    /// With min, rewards are costs, and returns are their negatives [default: max; a .tra or .drn file has none]
    #[arg(long, ignore_case = true)]
    objective: Option<ObjectiveName>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum UpdateName {
    /// After each step, for every option that would have taken it
    IntraOption,
    /// Once the chosen option has ended, for that option alone
    Smdp,
}

/// One entry of `--features` or `--options`.
#[derive(Clone, Debug)]
enum Listed<K> {
    Built(K),
    File { name: String, path: PathBuf },
}

const FEATURES: ListParser<Representation> =
    ListParser { noun: "features", kinds: &Representation::ALL, name: Representation::name };
const OPTIONS: ListParser<Discovery> =
    ListParser { noun: "options", kinds: &Discovery::ALL, name: Discovery::name };

/// A function could parse too, but could not list the names for the help and for completions.
#[derive(Clone, Copy)]
struct ListParser<K: 'static> {
    noun: &'static str,
    kinds: &'static [K],
    name: fn(K) -> &'static str,
}

impl<K: Copy> ListParser<K> {
    fn entry(self, text: &str) -> Result<Listed<K>, String> {
        let Self { noun, kinds, name } = self;
        if let Some(&kind) = kinds.iter().find(|&&it| name(it).eq_ignore_ascii_case(text.trim())) {
            return Ok(Listed::Built(kind));
        }
        match text.split_once('=') {
            Some((name, path)) if !path.is_empty() => {
                Ok(Listed::File { name: name.trim().to_owned(), path: path.into() })
            }
            _ => {
                let names = Vec::from_iter(kinds.iter().copied().map(name)).join(", ");
                Err(format!("give one of {names}, or NAME=FILE.csv for {noun} of your own"))
            }
        }
    }
}

impl<K: Copy + Send + Sync> TypedValueParser for ListParser<K> {
    type Value = Listed<K>;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Listed<K>, clap::Error> {
        let parser = *self;
        let entries = StringValueParser::new().try_map(move |text| parser.entry(&text));
        entries.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.kinds.iter().map(|&kind| PossibleValue::new((self.name)(kind)))))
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
                Listed::Built(kind) => (*kind).into(),
                Listed::File { name, path } => loaded.read_features(name, path, &terminal)?,
            });
        }
        let mut options = Vec::new();
        for asked in &self.options {
            options.push(match asked {
                Listed::Built(method) => OptionSource::Discovered(*method),
                Listed::File { name, path } => {
                    let options = loaded.read_options(path, &terminal)?;
                    OptionSource::Own { name: name.clone(), options }
                }
            });
        }
        let hierarchy = self.hierarchy.as_ref().map(|path| loaded.read_hierarchy(path, &terminal));
        let hierarchy = hierarchy.transpose()?;
        let option_update = match self.option_learning {
            UpdateName::IntraOption => OptionUpdate::IntraOption,
            UpdateName::Smdp => OptionUpdate::Smdp,
        };
        if features.is_empty() && options.is_empty() && hierarchy.is_none() {
            features = CompareSettings::default().features;
        }
        let learner = match self.agent {
            LearnerName::QLearning => Learner::QLearning,
            LearnerName::ActorCritic => Learner::ActorCritic,
        };
        let objective = self.objective.map(Into::into);
        let settings = CompareSettings {
            features,
            options,
            option_update,
            hierarchy,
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
