//! A learning step allocates nothing.

use actor_critic::features::{Barycentric, MeshAxis, Perturbed, Polynomial, Rescaled};
use actor_critic::gaussian;
use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::continuous::{Interpolated, PointCloud};
use mdp_core::learn::Episodic;
use mdp_core::{Features, Partition, Rbf, Seed};
use mdp_domains::Pendulum;
use mdp_domains::maze::{BuiltInMaze, Dynamics};

#[test]
fn a_long_episode_allocates_no_more_than_a_short_one() {
    let mdp = BuiltInMaze::FosterDayanB.maze().mdp(Dynamics::FosterDayan).unwrap();
    let (features, rates) =
        (Partition::from_labels((0..98).map(|x| x % 4)).features().unwrap(), Rates::new(0.1, 0.1));
    let mut agent = ActorCritic::tabular(rates).augment(features, rates).agent(&mdp).unwrap();
    let mut rng = Seed::new(0).rng();
    let mut allocations = |steps| {
        let episode = || assert_eq!(agent.episode(&mdp, steps, &mut rng).unwrap().steps, steps);
        allocation_counter::measure(episode).count_total
    };
    assert!(allocations(1) >= allocations(10_000));
}

#[test]
fn a_gaussian_step_allocates_nothing_with_any_features() {
    let mesh =
        Barycentric::new([MeshAxis::periodic(-3.0, 3.0, 16), MeshAxis::bounded(-1.0, 1.0, 10)])
            .unwrap();
    let units =
        Interpolated::units(PointCloud::new(mesh.points()).unwrap(), &[49, 50], 20).unwrap();
    let all: [&dyn Features<[f64; 2]>; 5] = [
        &mesh,
        &units,
        &Rbf::grid(&[(-2.0, 2.0, 3); 2], &[1.0; 2]).unwrap(),
        &Rescaled::new(Polynomial::new(2, 4).unwrap(), 0.01).unwrap(),
        &Rescaled::new(Perturbed::new(&units, 0.1, Seed::new(0)).unwrap(), 0.5).unwrap(),
    ];
    let state_value = gaussian::ActorCritic::state_value(Rates { critic: 0.01, actor: 0.01 }, 0.9);
    let learned = gaussian::Deviation::Learned { least: 0.1, greatest: 1.0 };
    for settings in [
        gaussian::ActorCritic::compatible(0.01, 0.01),
        state_value,
        state_value.lambda(0.5).deviation(learned),
    ] {
        for features in all {
            let (pendulum, mut rng) = (Pendulum::default(), Seed::new(0).rng());
            let mut agent = settings.agent(features.dimension(), Seed::new(0)).unwrap();
            let mut run = agent.run(&pendulum, features, [Pendulum::HANGING, 0.0]).unwrap();
            let steps = || assert!((0..1000).all(|_| run.step(&mut rng).is_ok()));
            assert_eq!(allocation_counter::measure(steps).count_total, 0);
        }
    }
}
