//! The options that name a model, which every command on a model shares.

use std::path::PathBuf;

use mdp_analysis::{InputFormat, ModelSource};

use crate::values::{finite, unit_interval};

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct ModelOptions {
    /// A file (.csv, .tsv, .json, .tra, .drn, .mdpb, or else a maze), or a built-in such as builtin:taxi
    model: PathBuf,
    /// Read MODEL in this format, whatever its extension; a log of samples is read only with --format log
    #[arg(long, ignore_case = true, help_heading = "Model")]
    format: Option<Format>,
    /// A state, a maze's ROW,COLUMN or a label at which runs end; repeatable; replaces a maze's goals, but adds to the ends of any other model, even one converted from a maze
    #[arg(long, value_name = "STATE", allow_negative_numbers = true, help_heading = "Model")]
    goal: Vec<String>,
    /// Where runs start, given like --goal; repeatable; replaces the file's own
    #[arg(long, value_name = "STATE", allow_negative_numbers = true, help_heading = "Model")]
    start: Vec<String>,
    /// In a maze, the chance that a move is drawn from the unblocked ones instead [default: 0]
    #[arg(long, value_name = "P", allow_negative_numbers = true, value_parser = unit_interval, help_heading = "Model")]
    slip: Option<f64>,
    /// In a maze, what entering a pit pays [default: -100]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = finite, help_heading = "Model")]
    pit_reward: Option<f64>,
    /// The labels of a .tra file [default: the .lab beside it]
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    labels: Option<PathBuf>,
    /// Rewards of a .tra file; repeatable, and they add [default: the .srew and .trew beside it]
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    rewards: Vec<PathBuf>,
    /// Which of several reward structures to read, in a .drn file or beside a .tra file
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    reward_structure: Option<String>,
    /// Make every step pay 1 in place of its reward, so that a total is a number of steps
    #[arg(long, help_heading = "Model")]
    count_steps: bool,
    /// Names for the parts of states such as 3_1_0 or (3, 1, 0), or a table with a row for each state
    #[arg(long, value_name = "X,Y,…|FILE.csv", help_heading = "Model")]
    variables: Option<String>,
    /// Draw over these one or two variables [default: row and column, x and y, or those with the most values]
    #[arg(long, value_name = "X[,Y]", value_delimiter = ',', help_heading = "Pictures")]
    plot: Vec<String>,
    /// Give each value of these variables a panel, or keep one value with VARIABLE=VALUE [default: the other variables, up to 36 panels]
    #[arg(
        long,
        value_name = "VARIABLE[=VALUE],…",
        value_delimiter = ',',
        help_heading = "Pictures"
    )]
    facet: Vec<String>,
    /// The seed behind anything random, such as builtin:garnet
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "tsv")]
    Csv,
    Log,
    #[value(alias = "json")]
    Gymnasium,
    #[value(alias = "storm")]
    Prism,
    Drn,
    Stored,
    Maze,
}

impl ModelOptions {
    pub(crate) fn source(&self) -> ModelSource {
        let mut source = ModelSource::new(&self.model);
        source.format = self.format.map(|format| match format {
            Format::Csv => InputFormat::Csv,
            Format::Gymnasium => InputFormat::Gymnasium,
            Format::Prism => InputFormat::Prism,
            Format::Drn => InputFormat::Drn,
            Format::Log => InputFormat::Log,
            Format::Stored => InputFormat::Stored,
            Format::Maze => InputFormat::Maze,
        });
        source.goals = self.goal.clone();
        source.starts = self.start.clone();
        source.slip = self.slip;
        source.labels = self.labels.clone();
        source.rewards = self.rewards.clone();
        source.reward_structure = self.reward_structure.clone();
        source.pit_reward = self.pit_reward;
        source.count_steps = self.count_steps;
        source.variables = self.variables.as_deref().map(Into::into);
        source.plot = self.plot.clone();
        source.facets = self.facet.clone();
        source.seed = self.seed;
        source
    }
}
