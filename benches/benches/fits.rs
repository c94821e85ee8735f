//! Foster and Dayan's gradient ascent with the paper's settings, on all goals of maze C.

use std::hint::black_box;

use criterion::Criterion;
use mdp_core::{FeatureTable, Seed, Solver};
use mdp_domains::maze::{BuiltInMaze, Dynamics};
use value_mixtures::{FlatMixture, HierarchicalMixture, LinearMixture};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let maze = BuiltInMaze::FosterDayanC.maze();
    let mdp = maze.mdp(Dynamics::FosterDayan)?;
    let values = Solver::new().solve_goals(&mdp, &Vec::from_iter(mdp.states()))?;
    let places = maze.cells().iter().flat_map(|&(row, column)| [row as f64, column as f64]);
    let places = FeatureTable::dense(2, places.collect())?;
    let flat = FlatMixture::new(4).variance(10.0).iterations(1000).restarts(1);
    let (hierarchy, linear) = (HierarchicalMixture::new(flat, 2), LinearMixture::new(flat));
    let seed = Seed::new(0);

    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("fit");
    group.bench_function("maze-c/flat", |b| b.iter(|| flat.fit(black_box(&values), seed)));
    group.bench_function("maze-c/hierarchical", |b| {
        b.iter(|| hierarchy.fit(black_box(&values), seed))
    });
    group.bench_function("maze-c/linear", |b| {
        b.iter(|| linear.fit(black_box(&values), &places, seed))
    });
    group.finish();
    criterion.final_summary();
    Ok(())
}
