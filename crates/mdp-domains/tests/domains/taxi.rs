//! Taxi's variants and its hierarchy.

use mdp_core::{Solver, StateId};
use mdp_domains::maze::Direction;
use mdp_domains::taxi::{Fuel, Taxi, TaxiAction, TaxiState};

fn optimal_return(taxi: &Taxi) -> f64 {
    let mdp = taxi.mdp().expect("a valid model");
    let solution = Solver::new().solve(&mdp).expect("a solvable model");
    mdp.starts().iter().map(|&(start, p)| p * solution.values()[start.index()]).sum()
}

fn fuelled() -> Taxi {
    Taxi::classic().with_fuel(Fuel::CLASSIC).expect("the station is on the map")
}

#[test]
fn the_noisy_taxi_needs_its_known_number_of_steps() {
    // Every step pays −1 but the last, which pays 20.
    assert!((21.0 - optimal_return(&Taxi::noisy()) - 17.0454).abs() < 1e-4);
}

#[test]
fn ids_states_and_the_space_agree_in_every_variant() {
    let all = Taxi::fickle().with_fuel(Fuel::CLASSIC).unwrap();
    for (taxi, states, starts) in [
        (Taxi::classic(), 500, 300),
        (Taxi::dietterich(), 500, 400),
        (Taxi::fickle(), 1000, 400),
        (fuelled(), 7500, 2400),
        (Taxi::scaled(3).unwrap(), 4500, 2700),
        (all, 15_000, 3200),
    ] {
        let space = taxi.space();
        assert_eq!((space.state_count(), taxi.starts().count()), (states, starts));
        let destination = space.variable("destination").unwrap();
        for (id, state) in (0..).map(StateId).zip(taxi.states()) {
            assert_eq!((taxi.id(state), taxi.state(id)), (id, Some(state)));
            assert_eq!(destination.of(id), state.destination);
        }
        assert_eq!(taxi.mdp().unwrap().action_count(), taxi.actions().count());
        let hierarchy = taxi.hierarchy();
        let primitives = hierarchy.tasks().filter(|&task| hierarchy.children(task).is_empty());
        assert_eq!(primitives.count(), taxi.actions().count());
    }
}

#[test]
fn gymnasium_differs_in_the_twelve_wrong_putdowns() {
    let (classic, gymnasium) = (Taxi::classic(), Taxi::gymnasium());
    let pairs = classic.states().flat_map(|state| TaxiAction::ALL.map(|action| (state, action)));
    let different: Vec<_> =
        pairs.filter(|&(s, a)| classic.outcomes(s, a) != gymnasium.outcomes(s, a)).collect();
    assert_eq!(different.len(), 12);
    assert!(different.iter().all(|&(_, action)| action == TaxiAction::Putdown));
}

#[test]
fn a_fickle_passenger_decides_once_on_leaving_the_pickup() {
    let taxi = Taxi::fickle().with_slip(0.0).unwrap();
    let waiting = taxi.starts().next().unwrap();
    let aboard = taxi.outcomes(waiting, TaxiAction::Pickup)[0].next;
    assert_eq!(taxi.outcomes(aboard, TaxiAction::North)[0].next, aboard, "a wall changes nothing");
    let outcomes = taxi.outcomes(aboard, TaxiAction::South);
    for (outcome, chance) in outcomes.iter().zip([0.7, 0.1, 0.1, 0.1]) {
        assert!((outcome.probability - chance).abs() < 1e-15);
        assert_eq!(taxi.outcomes(outcome.next, TaxiAction::South).len(), 1);
    }
}

#[test]
fn fuel_runs_out_and_is_refilled() {
    let taxi = fuelled();
    let start = taxi.starts().next().unwrap();
    assert_eq!(taxi.outcomes(start, TaxiAction::South)[0].next.fuel, start.fuel - 1);
    let stranded = taxi.outcomes(TaxiState { fuel: 0, ..start }, TaxiAction::South)[0];
    assert!(stranded.done && stranded.reward == -20.0);
    assert_eq!(taxi.outcomes(start, TaxiAction::Refill)[0].reward, -10.0);
    let at_station = TaxiState { taxi: taxi.map().state((3, 2)).unwrap(), ..start };
    assert_eq!(taxi.outcomes(at_station, TaxiAction::Refill)[0].next.fuel, 14);

    assert!(optimal_return(&taxi) < 7.0);
    let ample = Taxi::classic().with_fuel(Fuel { tank: 16, start: 16..=16, ..Fuel::CLASSIC });
    assert!((optimal_return(&ample.unwrap()) - 7.93).abs() < 1e-6);
}

#[test]
fn a_scaled_map_keeps_its_walls_and_corners() {
    let taxi = Taxi::scaled(2).unwrap();
    let map = taxi.map();
    let cells: Vec<_> = taxi.landmarks().iter().map(|at| map.cells()[at.index()]).collect();
    assert_eq!(cells, [(0, 0), (0, 9), (9, 0), (9, 7)]);
    let blocked = (0..100).filter(|&at| map.neighbour(StateId(at), Direction::East).is_none());
    assert_eq!(blocked.count(), 10 + 2 * 6);
}

#[test]
fn impossible_settings_are_refused() {
    let (taxi, map) = (Taxi::classic, || Taxi::classic().map().clone());
    for refused in [
        Taxi::scaled(0),
        Taxi::scaled(usize::MAX),
        Taxi::on_map(map(), [(0, 0)]),
        Taxi::on_map(map(), [(0, 0), (0, 0)]),
        Taxi::on_map(map(), [(0, 0), (9, 9)]),
        taxi().with_slip(f64::NAN),
        taxi().with_fickleness(1.5),
        taxi().with_fuel(Fuel { tank: 4, ..Fuel::CLASSIC }),
        taxi().with_fuel(Fuel { tank: usize::MAX, ..Fuel::CLASSIC }),
    ] {
        assert!(refused.is_err());
    }
}

#[test]
fn an_errand_that_ends_in_a_delivery_takes_the_steps_of_that_ride() {
    for (taxi, known) in [(Taxi::classic(), 13.07), (Taxi::noisy(), 17.0454)] {
        let errands = taxi.errands().unwrap();
        assert_eq!(errands.state_count(), 125);
        let landmarks = taxi.landmarks().iter().enumerate();
        let goals = Vec::from_iter(landmarks.map(|(at, &cell)| taxi.errand_state(cell, Some(at))));
        let values = Solver::new().solve_goals(&errands, &goals).unwrap();
        let steps = |start: TaxiState| {
            -values.task(start.destination)[taxi.errand_state(start.taxi, start.passenger).index()]
        };
        assert!((taxi.starts().map(steps).sum::<f64>() / 300.0 - known).abs() < 1e-4);
    }
}
