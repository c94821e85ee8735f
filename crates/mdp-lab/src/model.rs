//! The options that name a model, which every command on a model shares.

use std::path::PathBuf;

use mdp_analysis::{InputFormat, ModelSource};

use crate::values::unit_interval;

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct ModelOptions {
    /// A file (.csv, .tsv, .json, .tra, .mdpb, or else a maze), or a built-in such as builtin:taxi
    model: PathBuf,
    /// Read MODEL in this format, whatever its extension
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
    /// The labels of a .tra file [default: the .lab beside it]
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    labels: Option<PathBuf>,
    /// Rewards of a .tra file; repeatable, and they add [default: the .srew and .trew beside it]
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    rewards: Vec<PathBuf>,
    /// The seed behind anything random, such as builtin:garnet
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "tsv")]
    Csv,
    #[value(alias = "json")]
    Gymnasium,
    #[value(alias = "storm")]
    Prism,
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
            Format::Stored => InputFormat::Stored,
            Format::Maze => InputFormat::Maze,
        });
        source.goals = self.goal.clone();
        source.starts = self.start.clone();
        source.slip = self.slip;
        source.labels = self.labels.clone();
        source.rewards = self.rewards.clone();
        source.seed = self.seed;
        source
    }
}
