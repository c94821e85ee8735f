//! The cost of a learning step on the pendulum with each feature set, and of a neighbour search.

use std::f64::consts::PI;
use std::hint::black_box;

use actor_critic::features::{Barycentric, MeshAxis, Perturbed, Polynomial};
use actor_critic::gaussian::{ActorCritic, Deviation, Rates};
use criterion::{BenchmarkId, Criterion};
use mdp_core::continuous::{Interpolated, PointCloud};
use mdp_core::{FeatureBuffer, Features, Rbf, Seed, Simulator};
use mdp_domains::Pendulum;
use rand::RngExt;
use spectral_bases::{CloudBasis, Rrt};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// So slow that no set diverges, however long it is timed.
const RATE: f64 = 1e-7;

fn steps(criterion: &mut Criterion) -> Result {
    let (pendulum, mut rng) = (Pendulum::default(), Seed::new(0).rng());
    let tree = Rrt::new([(-PI, PI), (-1.0, 1.0)]);
    let cloud = PointCloud::new(tree.grow(
        &pendulum,
        4781,
        |_, rng| [rng.random_range(-1.0..1.0)],
        &mut rng,
    )?)?;
    let pvfs = CloudBasis::new(10).skip(1).fit(cloud.clone())?;
    let sets: [(&str, &dyn Features<[f64; 2]>); 6] = [
        ("unit", &Interpolated::units(cloud, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9], 20)?),
        ("pvf", &pvfs),
        ("perturbed", &Perturbed::new(&pvfs, 0.1, Seed::new(0))?),
        (
            "barycentric",
            &Barycentric::new([MeshAxis::bounded(-PI, PI, 16), MeshAxis::bounded(-1.0, 1.0, 10)])?,
        ),
        (
            "rbf",
            &Rbf::grid(&[(-PI / 2.0, PI / 2.0, 3), (-1.0, 1.0, 3)], &[1.0; 2])?
                .with_constant(1.0)?,
        ),
        ("polynomial", &Polynomial::new(2, 4)?),
    ];
    let critics = [
        ("compatible", ActorCritic::compatible(RATE, RATE)),
        ("state-value", ActorCritic::state_value(Rates { critic: RATE, actor: RATE }, 0.98)),
    ];
    for (critic, settings) in critics {
        let mut group = criterion.benchmark_group(critic);
        for (name, features) in sets {
            let mut agent = settings
                .deviation(Deviation::Fixed(0.3))
                .agent(features.dimension(), Seed::new(0))?;
            let mut run = agent.run(&pendulum, features, pendulum.start(&mut rng))?;
            group.bench_function(name, |b| b.iter(|| run.step(&mut rng).expect("it is stable")));
        }
        group.finish();
    }
    let mut state = pendulum.start(&mut rng);
    criterion.bench_function("pendulum alone", |b| {
        b.iter(|| state = pendulum.advance(black_box(state), 0.3))
    });
    Ok(())
}

fn searches(criterion: &mut Criterion) -> Result {
    let (mut rng, mut buffer) = (Seed::new(0).rng(), FeatureBuffer::default());
    let mut group = criterion.benchmark_group("20 nearest");
    for points in [1000, 10_000, 100_000, 1_000_000] {
        let cloud = PointCloud::new((0..points).map(|_| rng.random::<[f64; 2]>()))?;
        group.bench_function(BenchmarkId::from_parameter(points), |b| {
            b.iter(|| cloud.nearest(&rng.random::<[f64; 2]>(), 20, &mut buffer).points[19]);
        });
    }
    group.finish();
    Ok(())
}

fn main() -> Result {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    steps(&mut criterion)?;
    searches(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
