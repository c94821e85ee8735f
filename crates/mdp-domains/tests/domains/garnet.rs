//! Garnet.

use mdp_core::Seed;
use mdp_domains::garnet;

#[test]
fn a_garnet_depends_on_its_seed_alone() {
    let draw = |seed| garnet(20, 3, 4, Seed::new(seed)).unwrap();
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
}

#[test]
fn garnet_successors_are_distinct_and_even() {
    let mdp = garnet(10, 1000, 4, Seed::new(0)).unwrap();
    let mut visits = [0_u32; 10];
    for choice in mdp.states().flat_map(|state| mdp.choices(state)) {
        assert!(choice.next.len() == 4 && choice.next.is_sorted_by(|a, b| a < b));
        choice.next.iter().for_each(|next| visits[next.index()] += 1);
    }
    // Each count is binomial with mean 4000 and deviation 49.
    assert!(visits.iter().all(|count| count.abs_diff(4000) < 200), "{visits:?}");
}

#[test]
fn an_impossible_garnet_is_refused() {
    for (states, actions, successors) in
        [(0, 1, 1), (3, 0, 1), (3, 1, 0), (3, 1, 4), (usize::MAX, 2, 2)]
    {
        assert!(garnet(states, actions, successors, Seed::new(0)).is_err());
    }
}
