//! The whole command line.

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use crate::console::exit_status;
use crate::{
    Basis, Compare, Completions, Convert, Evaluate, Failure, Fragment, List, Minimize, Options,
    Plan, Reproduce, Solve, Threads,
};

/// Find and use structure in Markov decision processes.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Subcommand)]
enum Command {
    /// Find a model's optimal values and actions, with a proven bound on the error
    #[command(after_help = "Examples:
  mdp-lab solve builtin:taxi
  mdp-lab solve machine.csv --discount 0.95 --objective min --json
  mdp-lab solve maze.txt --goal 3,12 --slip 0.2 --out results
  mdp-lab solve robot.tra --goal done --objective min
  mdp-lab solve lake.json --goal 15 --reach --horizon 100
  mdp-lab solve samples.csv --format log --average --q-values")]
    Solve(Solve),
    /// Find what a given policy earns from each state, and how far that is from the optimum
    #[command(after_help = "Examples:
  mdp-lab evaluate builtin:taxi --policy uniform --discount 0.95
  mdp-lab evaluate machine.csv --policy trained.csv --average --json
  mdp-lab evaluate lake.json --policy results/solution.csv --goal 15 --reach --horizon 100")]
    Evaluate(Evaluate),
    /// Write a model in another format, and say what that format cannot hold
    #[command(after_help = "Examples:
  mdp-lab convert builtin:taxi taxi.csv
  mdp-lab convert maze.txt maze.json --slip 0.2
  mdp-lab convert large.csv large.mdpb")]
    Convert(Convert),
    /// Find the lowest eigenvectors of a model's graph Laplacian: its proto-value functions
    #[command(after_help = "Examples:
  mdp-lab basis maze.txt -k 8 --out results
  mdp-lab basis builtin:taxi -k 20 --laplacian directed --json")]
    Basis(Basis),
    /// Merge the states that are alike, into the smallest model that loses nothing
    #[command(after_help = "Examples:
  mdp-lab minimize builtin:taxi
  mdp-lab minimize maze.txt --slip 0.2 --out results
  mdp-lab minimize estimated.csv --epsilon 0.01 --discount 0.95 --json")]
    Minimize(Minimize),
    /// Find the regions of a model, such as rooms, whose values rise and fall together
    #[command(after_help = "Examples:
  mdp-lab fragment builtin:four-rooms --fragments auto --out results
  mdp-lab fragment maze.txt --fragments 4 --children 2 --slip 0.2 --json
  mdp-lab fragment model.csv --fragments 3 --values values.csv")]
    Fragment(Fragment),
    /// Discover options: exits from fragments, eigenoptions, or ways to bottlenecks
    #[command(after_help = "Examples:
  mdp-lab options builtin:four-rooms --from fragments --out results
  mdp-lab options maze.txt --from fragments --count 4 --children 2
  mdp-lab options model.csv --from bottlenecks --variables x,y,key --json")]
    Options(Options),
    /// Plan with a hierarchy or with options, and see what that loses and saves
    #[command(after_help = "Examples:
  mdp-lab plan builtin:taxi-classic --hierarchy taxi.toml --discount 0.95 --out results
  mdp-lab plan builtin:four-rooms --options results/options.csv
  mdp-lab plan model.csv --variables place,key --start hall_0 --hierarchy tasks.toml --json")]
    Plan(Plan),
    /// Find out which features, options or hierarchy speed up learning on a model, with each tuned alike
    #[command(after_help = "Examples:
  mdp-lab compare builtin:four-rooms --out results
  mdp-lab compare maze.txt --features fragments,mine=features.csv --agent actor-critic
  mdp-lab compare builtin:taxi-classic --options fragments,eigen --hierarchy taxi.toml
  mdp-lab compare machine.csv --discount 0.95 --runs 20 --json")]
    Compare(Compare),
    /// Show the built-in models and the papers
    #[command(after_help = "Examples:\n  mdp-lab list\n  mdp-lab list --json")]
    List(List),
    /// Run a paper's experiments, and write a report with a verdict on each claim
    #[command(
        after_help = "Examples:\n  mdp-lab reproduce foster-dayan\n  mdp-lab reproduce all --quick --seed 1 --out results"
    )]
    Reproduce(Reproduce),
    /// Print a script that completes this command's arguments in a shell
    #[command(after_help = "Examples:
  source <(mdp-lab completions bash)
  mdp-lab completions fish > ~/.config/fish/completions/mdp-lab.fish")]
    Completions(Completions),
}

/// Runs the `mdp-lab` command on these `arguments`, of which the first is its name, and gives its exit
/// status. It starts the process's pool of threads, so call it once. After `--help` or a wrong argument
/// it ends the process.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    exit_status(run(Cli::parse_from(arguments)))
}

fn run(cli: Cli) -> Result<(), Failure> {
    cli.threads.start()?;
    match cli.command {
        Command::Solve(command) => command.run(),
        Command::Evaluate(command) => command.run(),
        Command::Convert(command) => command.run(),
        Command::Basis(command) => command.run(),
        Command::Minimize(command) => command.run(),
        Command::Fragment(command) => command.run(),
        Command::Options(command) => command.run(),
        Command::Plan(command) => command.run(),
        Command::Compare(command) => command.run(),
        Command::List(command) => command.run(),
        Command::Reproduce(command) => command.run().map(drop),
        Command::Completions(command) => command.run(Cli::command()),
    }
}
