//! Counts of work against closed forms, and Q-learning against the solver.

use mdp_core::learn::LearnError;
use mdp_core::observe::Silent;
use mdp_core::{FiniteMdp, Seed, Solver};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_domains::taxi::Taxi;
use smdp_homomorphism::{Minimizer, Planner, SampledQ, SweepCounter};

use crate::model;

/// Each state leads to the next at a cost of 1, and the last is terminal.
fn chain(length: usize) -> FiniteMdp {
    model((0..length).map(|state| vec![vec![(state + 1, 1.0, -1.0)]]).chain([Vec::new()]))
}

fn ring(length: usize) -> FiniteMdp {
    model((0..length).map(|state| vec![vec![((state + 1) % length, 1.0, -1.0)]]))
}

#[test]
fn minimising_takes_a_fixed_number_of_visits_to_each_link_of_a_ring_or_a_chain() {
    let operations = |mdp| Minimizer::new().minimize_counting(&mdp).unwrap().1;
    // Nothing splits: four passes over the transitions, two over the choices, and one link copied.
    assert_eq!(operations(ring(100)), 6 * 100 + 1);
    // Each link is also weighed, tested, grouped, moved and copied once. The last needs no split.
    let added = operations(chain(200)) - operations(chain(100));
    assert_eq!(added, (6 + 5) * 100);
}

#[test]
fn lean_sweeps_along_a_chain_read_each_link_twice_at_most() {
    let work = SweepCounter::new(0.5, -2.0).count(&chain(20), &Silent).unwrap().unwrap();
    // The first sweep reads all 20 links and raises the last. Each of the next 19 reads and raises the
    // one before, and the final one has nothing to read.
    assert_eq!((work.sweeps, work.transitions), (1 + 19 + 1, 20 + 19));
    for (discount, start) in [(f64::NAN, 0.0), (1.5, 0.0), (0.5, f64::NAN)] {
        assert!(SweepCounter::new(discount, start).count(&chain(20), &Silent).is_err());
    }
}

#[test]
fn q_learning_finds_the_solvers_values_with_and_without_the_quotient() {
    let taxi = Taxi::noisy();
    let hierarchy = taxi.hierarchy();
    let plan = Planner::new(0.9).plan(&taxi.mdp().unwrap(), &hierarchy).unwrap();
    let get = plan.task(hierarchy.find("get").unwrap()).unwrap();
    let grid = "...\n.G.\n...".parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.3)).unwrap();
    for mdp in [get.option_mdp(), &grid] {
        let exact = Solver::new().discount(0.9).solve(mdp).unwrap();
        let quotient = Minimizer::new().minimize(mdp).unwrap();
        let settings = SampledQ::new(0.9, 5.0);
        for agent in [settings.agent(mdp), settings.agent_through(mdp, &quotient)] {
            let mut agent = agent.unwrap();
            agent.learn(400_000, &mut Seed::new(1).rng());
            for (learned, exact) in agent.values().unwrap().iter().zip(exact.values()) {
                assert!((learned - exact).abs() < 0.05, "{learned} is not {exact}");
            }
        }
    }
}

#[test]
fn an_update_counts_its_draw_its_q_values_and_its_mapping() {
    let (mdp, settings) = (ring(5), SampledQ::new(0.5, 1.0));
    let quotient = Minimizer::new().minimize(&mdp).unwrap();
    for (agent, each) in [(settings.agent(&mdp), 2), (settings.agent_through(&mdp, &quotient), 4)] {
        let mut agent = agent.unwrap();
        agent.learn(7, &mut Seed::new(0).rng());
        assert_eq!((agent.updates(), agent.operations()), (7, 7 * each));
    }
}

#[test]
fn bad_settings_and_foreign_quotients_are_refused() {
    let mdp = ring(5);
    for settings in [SampledQ::new(1.5, 1.0), SampledQ::new(0.5, 0.0)] {
        assert!(matches!(settings.agent(&mdp), Err(LearnError::Setting { .. })));
    }
    for other in [ring(6), chain(4)] {
        let quotient = Minimizer::new().minimize(&other).unwrap();
        let refused = SampledQ::new(0.5, 1.0).agent_through(&mdp, &quotient);
        assert_eq!(refused.unwrap_err(), LearnError::OtherModel);
    }
}
