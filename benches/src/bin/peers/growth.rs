//! How the time and memory of solving and minimising grow with the model. It needs no peer.

use std::process::Command;

use mdp_core::{FiniteMdp, Solver};
use smdp_homomorphism::Minimizer;

use crate::measure::{best_of_three, peak_megabytes};
use crate::{Result, models};

/// Each figure comes from a process of its own, so that the peak memory is that model's alone.
pub(crate) const MEASURE: &str = "--measure";

const DECADES: [usize; 3] = [10_000, 100_000, 1_000_000];
const MODELS: [(&str, &[usize]); 6] = [
    ("maze", &DECADES),
    ("garnet", &DECADES),
    ("ring-0.99", &[10_000, 100_000, 200_000, 1_000_000]),
    ("ring-0.999999", &[10_000, 100_000, 200_000, 1_000_000]),
    ("corridor-first", &DECADES),
    ("corridor-last", &DECADES),
];

const MINIMIZED: [(&str, &[usize]); 5] = [
    ("minimize-grid", &DECADES),
    ("minimize-shuffled", &DECADES),
    ("minimize-corridor", &DECADES),
    ("minimize-garnet", &DECADES),
    ("minimize-epsilon", &DECADES),
];

pub(crate) fn run() -> Result {
    table(&MODELS, "bound")
}

pub(crate) fn run_minimize() -> Result {
    table(&MINIMIZED, "blocks")
}

fn table(models: &[(&str, &[usize])], result: &str) -> Result {
    println!("model               states  seconds  µs/state  peak MB {result:>8}");
    for (model, sizes) in models {
        for states in sizes.iter().map(usize::to_string) {
            let mut child = Command::new(std::env::current_exe()?);
            if !child.args([MEASURE, model, &states]).status()?.success() {
                return Err(format!("{model} with {states} states was not solved").into());
            }
        }
    }
    Ok(())
}

pub(crate) fn measure(model: &str, states: &str) -> Result {
    let states: usize = states.parse()?;
    let solver = Solver::new().tolerance(1e-6);
    let (mdp, solver) = match model.split_once('-').unwrap_or((model, "")) {
        ("maze", _) => (models::maze(states.isqrt())?, solver),
        ("garnet", _) => (models::garnet(states)?, solver.discount(0.99)),
        ("ring", discount) => (models::ring(states)?, solver.discount(discount.parse()?)),
        ("corridor", "first") => (models::corridor(states, 0)?, solver.tolerance(0.01)),
        ("corridor", "last") => (models::corridor(states, states - 1)?, solver.tolerance(0.01)),
        ("minimize", shape) => return measure_minimize(model, shape, states),
        _ => return Err(format!("there is no model {model}").into()),
    };
    row(model, states, &mdp, || Ok(format!("{:.0e}", solver.solve(&mdp)?.error_bound())))
}

fn measure_minimize(model: &str, shape: &str, states: usize) -> Result {
    let grid = || models::open_grid(states.isqrt());
    let exact = Minimizer::new();
    let (mdp, minimizer) = match shape {
        "grid" => (grid()?, exact),
        "shuffled" => (models::shuffled(&grid()?)?, exact),
        "corridor" => (models::corridor(states, 0)?, exact),
        "garnet" => (mdp_domains::garnet(states, 4, 3, mdp_core::Seed::new(0))?, exact),
        "epsilon" => (grid()?, exact.approximate(0.01, 0.95)),
        _ => return Err(format!("there is no model {model}").into()),
    };
    row(model, states, &mdp, || Ok(minimizer.minimize(&mdp)?.mdp().state_count().to_string()))
}

/// Prints the best of three times for `work`, and its result.
fn row(model: &str, states: usize, mdp: &FiniteMdp, work: impl Fn() -> Result<String>) -> Result {
    let (seconds, result) = best_of_three(work)?;
    let each = 1e6 * seconds / mdp.state_count() as f64;
    let peak = peak_megabytes();
    println!("{model:<17} {states:8} {seconds:8.3} {each:9.2} {peak:>8} {result:>8}");
    Ok(())
}
