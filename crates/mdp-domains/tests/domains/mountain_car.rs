//! Mountain car against physics.

use std::f64::consts::{FRAC_PI_6, TAU};

use mdp_core::{ActionId, Seed, Simulator};
use mdp_domains::MountainCar;

/// The states of up to 1,000 steps from `start`, until the goal.
fn drive(start: [f64; 2], policy: impl Fn([f64; 2]) -> u32) -> Vec<[f64; 2]> {
    let mut rng = Seed::new(0).rng();
    let mut states = vec![start];
    for time in 0..1000 {
        let action = ActionId(policy(states[time]));
        let step = MountainCar.step(&states[time], action, &mut rng).unwrap();
        states.push(step.next);
        if step.terminal {
            break;
        }
    }
    states
}

#[test]
fn a_coasting_car_swings_about_the_bottom_with_the_period_of_a_spring() {
    let states = drive([-FRAC_PI_6 + 0.001, 0.0], |_| 1);
    let turns = (1..states.len()).filter(|&at| states[at - 1][1] > 0.0 && states[at][1] <= 0.0);
    let turns = Vec::from_iter(turns);
    let period = (turns[10] - turns[0]) as f64 / 10.0;
    assert!((period - TAU / (3.0 * 0.0025_f64).sqrt()).abs() < 0.2, "{period}");
}

#[test]
fn only_a_car_that_first_backs_away_reaches_the_goal() {
    assert_eq!(drive([-0.5, 0.0], |_| 2).len(), 1001);
    let pumped = drive([-0.5, 0.0], |[_, speed]| if speed < 0.0 { 0 } else { 2 });
    assert!(pumped.len() < 130);
    assert_eq!(drive([-1.19, -0.05], |_| 0)[1], [-1.2, 0.0], "the wall stops the car");
    assert!(MountainCar.step(&[0.0; 2], ActionId(3), &mut Seed::new(0).rng()).is_err());
}
