//! An observer changes no result, and can stop the work at any event.

use mdp_core::observe::{EventLimit, Stopped};
use mdp_domains::taxi::Taxi;
use smdp_homomorphism::{HomomorphismError, Minimizer, Planner};

#[test]
fn minimising_and_planning() {
    let taxi = Taxi::noisy();
    let mdp = taxi.mdp().unwrap();
    let stopped = HomomorphismError::Stopped(Stopped);
    let limits = |all: &EventLimit| {
        let last = all.heard() - 1;
        [0, 1, last / 3, last / 2, last - 1, last].map(EventLimit::new)
    };

    for minimizer in [Minimizer::new(), Minimizer::new().approximate(0.5, 0.9)] {
        let all = EventLimit::new(u64::MAX);
        assert_eq!(
            minimizer.observer(&all).minimize(&mdp).unwrap(),
            minimizer.minimize(&mdp).unwrap()
        );
        for limit in limits(&all) {
            assert_eq!(minimizer.observer(&limit).minimize(&mdp).unwrap_err(), stopped);
        }
    }

    let planner = Planner::new(0.95);
    let hierarchy = taxi.hierarchy();
    let all = EventLimit::new(u64::MAX);
    let observed = planner.observer(&all).plan(&mdp, &hierarchy).unwrap();
    assert_eq!(observed, planner.plan(&mdp, &hierarchy).unwrap());
    for limit in limits(&all) {
        assert_eq!(planner.observer(&limit).plan(&mdp, &hierarchy).unwrap_err(), stopped);
    }
}
