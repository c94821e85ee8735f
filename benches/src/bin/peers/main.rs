//! Times mdp-lab and its fastest peers on the same models. Run it as `cargo xtask peers`.
//!
//! To add a workload, write a module here and a script in `benches/peers`, and list it in `WORKLOADS`.
#![expect(
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "the tables are this program's output"
)]

mod all_goals;
mod dyna;
mod eigen;
mod eigen_filled;
mod families;
mod garnet;
mod growth;
mod lockstep;
mod maze;
mod measure;
mod minimize;
mod models;
mod options;
mod peer;
mod python;
mod q_learning;
mod race;
mod reading;
mod reduction;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Workload = (&'static str, fn() -> Result);

const WORKLOADS: &[Workload] = &[
    ("maze", maze::run),
    ("maze-1000", maze::run_large),
    ("all-goals", all_goals::run),
    ("garnet", garnet::run),
    ("families", families::run),
    ("more-families", families::run_more),
    ("families-growth", families::run_growth),
    ("criteria", families::run_criteria),
    ("python", python::run),
    ("every-call", python::run_every_call),
    ("eigen", eigen::run),
    ("eigen-1000", eigen::run_large),
    ("eigen-filled", eigen_filled::run),
    ("reading", reading::run),
    ("reduction", reduction::run),
    ("q-learning", q_learning::run),
    ("options", options::run),
    ("lockstep", lockstep::run),
    ("dyna", dyna::run),
    ("growth", growth::run),
    ("minimize", minimize::run),
    ("minimize-growth", growth::run_minimize),
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match &arguments[..] {
        [] => WORKLOADS.iter().try_for_each(|(_, run)| run()),
        [flag, model, states] if flag == growth::MEASURE => growth::measure(model, states),
        [flag, folder, question @ ..] if flag == families::SOLVE => {
            families::solve(folder.as_ref(), question)
        }
        names => match WORKLOADS.iter().find(|(name, _)| names == [*name]) {
            Some((_, run)) => run(),
            None => {
                let known: Vec<_> = WORKLOADS.iter().map(|(name, _)| *name).collect();
                eprintln!("error: name one workload of {}, or none for all", known.join(", "));
                return ExitCode::from(2);
            }
        },
    };
    result.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}
