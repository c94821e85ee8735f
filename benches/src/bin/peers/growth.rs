//! How the solver's time and memory grow with the model. It needs no peer.

use std::process::Command;
use std::time::Instant;

use mdp_core::Solver;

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

pub(crate) fn run() -> Result {
    println!("model             states  seconds  µs/state  peak MB    bound");
    for (model, sizes) in MODELS {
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
    let (states, solver): (usize, _) = (states.parse()?, Solver::new().tolerance(1e-6));
    let (mdp, solver) = match model.split_once('-').unwrap_or((model, "")) {
        ("maze", _) => (models::maze(states.isqrt())?, solver),
        ("garnet", _) => (models::garnet(states)?, solver.discount(0.99)),
        ("ring", discount) => (models::ring(states)?, solver.discount(discount.parse()?)),
        ("corridor", "first") => (models::corridor(states, 0)?, solver.tolerance(0.01)),
        ("corridor", "last") => (models::corridor(states, states - 1)?, solver.tolerance(0.01)),
        _ => return Err(format!("there is no model {model}").into()),
    };
    let (mut seconds, mut bound) = (f64::INFINITY, 0.0);
    for _ in 0..3 {
        let start = Instant::now();
        bound = solver.solve(&mdp)?.error_bound();
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    let each = 1e6 * seconds / mdp.state_count() as f64;
    let peak = peak_megabytes().map_or("unknown".to_owned(), |peak| format!("{peak:.0}"));
    println!("{model:<15} {states:8} {seconds:8.3} {each:9.2} {peak:>8} {bound:8.0e}");
    Ok(())
}

/// The peak resident memory, where Linux reports it.
pub(crate) fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
