//! The lowest eigenpairs of a maze's normalized Laplacian, against SciPy.

use std::time::Instant;

use spectral_bases::{Eigensolver, Graph};

use crate::peer::{Inputs, Peer};
use crate::race::Race;
use crate::{Result, measure, models};

const COUNT: usize = 20;

fn graph(side: usize) -> Result<Graph> {
    Ok(Graph::of_model(&models::four_rooms(side)?.mdp(models::SLIP)?)?)
}

pub(crate) fn run() -> Result {
    let graph = graph(316)?;
    let edges = || {
        (0..graph.vertex_count()).flat_map(|from| graph.edges(from).map(move |(to, _)| (from, to)))
    };
    let inputs = Inputs::new()?
        .integers("from", edges().map(|(from, _)| from as u32))?
        .integers("to", edges().map(|(_, to)| to as u32))?
        .integers("count", [COUNT as u32])?;
    let race = Race {
        title: "eigen 316 × 316, 20 lowest",
        peer_name: "SciPy",
        turns: 3,
        agreement: 1e-10,
    };
    race.run(Peer::start("eigen", inputs)?, || {
        Ok(Eigensolver::new(COUNT).solve(&graph)?.values().to_vec())
    })
}

/// Needs no peer. The peak memory is the whole process's, so run it alone.
pub(crate) fn run_large() -> Result {
    let graph = graph(1000)?;
    let start = Instant::now();
    Eigensolver::new(COUNT).solve(&graph)?;
    let peak = measure::peak_megabytes();
    println!("eigen 1000 × 1000, 20 lowest {:.1} s, peak {peak} MB", start.elapsed().as_secs_f64());
    Ok(())
}
