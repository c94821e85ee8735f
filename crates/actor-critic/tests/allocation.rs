//! A learning step allocates nothing.

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::{Partition, Seed};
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
