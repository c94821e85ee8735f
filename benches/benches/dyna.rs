//! How the cost of a real step and of a planning step grows with the number of features.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};
use dyna_lambda::{Dyna, Evaluator, Horizon, Lstd, Schedule, Td, Transition};
use mdp_core::{FeatureTable, Seed, StateId};
use rand::RngExt;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const DISCOUNT: f64 = 0.9;

/// Dense random vectors of about unit length, more of them than there are features.
fn features(dimension: usize) -> Result<FeatureTable> {
    let (mut rng, reach) = (Seed::new(0).rng(), (3.0 / dimension as f64).sqrt());
    let values = (0..2 * dimension * dimension).map(|_| rng.random_range(-reach..reach));
    Ok(FeatureTable::dense(dimension, values.collect())?)
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for dimension in [16, 64, 256, 1024] {
        let table = features(dimension)?;
        let mut rng = Seed::new(1).rng();
        let mut draw = || table.row(StateId(rng.random_range(0..2 * dimension as u32)));
        let dyna = |horizon| Dyna::new(horizon).discount(DISCOUNT).learner(dimension, Seed::new(0));
        let (mut finite, mut infinite) = (dyna(Horizon::Steps(10))?, dyna(Horizon::Infinite)?);

        let learners: [(&str, &mut dyn Evaluator); 4] = [
            ("td", &mut Td::new(Schedule::constant(0.1)).discount(DISCOUNT).learner(dimension)?),
            ("lstd", &mut Lstd::new().discount(DISCOUNT).learner(dimension)?),
            ("dyna-10", &mut finite),
            ("dyna-infinite", &mut infinite),
        ];
        let mut group = criterion.benchmark_group("step");
        for (name, learner) in learners {
            group.bench_function(BenchmarkId::new(name, dimension), |b| {
                b.iter(|| {
                    learner
                        .observe(black_box(Transition::new(draw(), 1.0, draw())))
                        .expect("it is stable")
                });
            });
        }
        group.finish();

        // One vector stays in the cache, so that the time is the planning step's own.
        let (mut group, imagined) = (criterion.benchmark_group("plan"), draw());
        for (name, learner) in [("dyna-10", &mut finite), ("dyna-infinite", &mut infinite)] {
            group.bench_function(BenchmarkId::new(name, dimension), |b| {
                b.iter(|| learner.plan_from(black_box(imagined)).expect("it is stable"));
            });
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
