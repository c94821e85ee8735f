//! The lowest eigenpairs of graphs whose factor fills in, against SciPy.

use mdp_core::Seed;
use rand::RngExt;
use spectral_bases::{Eigensolver, Graph};

use crate::Result;
use crate::peer::{Inputs, Peer};
use crate::race::Race;

const COUNT: usize = 20;

type Edges = Vec<(u32, u32)>;

pub(crate) fn run() -> Result {
    compare("eigen, random 10⁴", &random(10_000), None, false)?;
    let dimension = 14;
    let exact =
        (0..1_u32 << dimension).map(|at| f64::from(2 * at.count_ones()) / f64::from(dimension));
    compare("eigen, hypercube 2¹⁴", &hypercube(dimension), Some(exact.collect()), false)?;
    compare("eigen, grid 30³", &cubic_grid(30), None, true)
}

/// Each vertex has edges to four others.
fn random(size: u32) -> Edges {
    let mut rng = Seed::new(0).rng();
    (0..4 * size).map(|at| (at / 4, (at / 4 + rng.random_range(1..size)) % size)).collect()
}

fn hypercube(dimension: u32) -> Edges {
    (0..1 << dimension).flat_map(|at| (0..dimension).map(move |bit| (at, at ^ 1 << bit))).collect()
}

fn cubic_grid(side: u32) -> Edges {
    let back = |at: u32| {
        let strides = [1, side, side * side].into_iter();
        strides
            .filter(move |stride| !(at / stride).is_multiple_of(side))
            .map(move |stride| (at, at - stride))
    };
    (0..side.pow(3)).flat_map(back).collect()
}

/// SciPy takes a call that finds the `exact` eigenvalues, or where none are known, ours. It tries
/// a factor only if it `may_factor`, since that can take minutes.
fn compare(title: &str, edges: &Edges, exact: Option<Vec<f64>>, may_factor: bool) -> Result {
    let size = edges.iter().map(|&(from, _)| from as usize + 1).max().unwrap_or(0);
    let mut distinct = edges.clone();
    distinct.sort_unstable();
    distinct.dedup();
    let graph =
        Graph::new(size, distinct.iter().map(|&(from, to)| (from as usize, to as usize, 1.0)))?;
    let ours = || Ok(Eigensolver::new(COUNT).solve(&graph)?.values().to_vec());
    let mut wanted = exact.map_or_else(ours, Ok)?;
    wanted.sort_by(f64::total_cmp);
    let inputs = Inputs::new()?
        .integers("from", distinct.iter().map(|edge| edge.0))?
        .integers("to", distinct.iter().map(|edge| edge.1))?
        .integers("may_factor", [u32::from(may_factor)])?
        .floats("eigenvalues", wanted.into_iter().take(COUNT))?;
    let race = Race { title, peer_name: "SciPy", turns: 3, agreement: 1e-10 };
    race.run(Peer::start("eigen_filled", inputs)?, ours)
}
