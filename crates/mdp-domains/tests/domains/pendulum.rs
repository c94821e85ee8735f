//! The pendulum against physics.

use std::f64::consts::PI;

use mdp_core::{Seed, Simulator};
use mdp_domains::{Pendulum, PendulumError, PendulumSettings};

fn after(settings: PendulumSettings, start: [f64; 2], torque: f64, seconds: f64) -> [f64; 2] {
    let pendulum = Pendulum::new(settings).unwrap();
    (0..(seconds / settings.time_step).round() as u32)
        .fold(start, |state, _| pendulum.advance(state, torque))
}

#[test]
fn without_friction_it_keeps_its_energy() {
    for (time_step, tolerance) in [(0.1, 1e-2), (0.01, 1e-6)] {
        let settings = PendulumSettings {
            damping: 0.0,
            mass: 2.0,
            length: 1.5,
            time_step,
            ..Default::default()
        };
        let energy = |state| Pendulum::new(settings).unwrap().energy(state);
        // The second start goes over the top, and so through the wrap.
        for start in [[-0.5, 0.0], [Pendulum::HANGING, 6.0]] {
            let end = after(settings, start, 0.0, 10.0);
            assert!(end != start && end[0].abs() <= PI);
            assert!((energy(end) / energy(start) - 1.0).abs() < tolerance, "{end:?}");
        }
    }
}

#[test]
fn a_small_swing_follows_the_damped_oscillator() {
    let settings = PendulumSettings { time_step: 0.01, ..Default::default() };
    let [angle, _] = after(settings, [Pendulum::HANGING, 1e-4], 0.0, 3.0);
    let frequency = (9.8_f64 - 0.25).sqrt();
    let wanted = 1e-4 * libm::exp(-1.5) * libm::sin(3.0 * frequency) / frequency;
    assert!((angle - Pendulum::HANGING - wanted).abs() < 1e-11);
}

#[test]
fn a_clipped_torque_settles_where_it_balances_gravity() {
    let [angle, speed] = after(PendulumSettings::default(), [Pendulum::HANGING, 0.0], 50.0, 60.0);
    assert!((9.8 * libm::cos(angle) - 1.0).abs() < 1e-9 && speed.abs() < 1e-9);
}

#[test]
fn the_cost_wraps_only_if_asked() {
    let wrapping =
        Pendulum::new(PendulumSettings { wraps_error: true, ..Default::default() }).unwrap();
    let reward = |pendulum: Pendulum| {
        pendulum.step(&[-PI, 2.0], [-7.0], &mut Seed::new(0).rng()).unwrap().reward
    };
    assert!((reward(Pendulum::default()) + 9.0 * PI * PI / 8.0 + 2.1).abs() < 1e-12);
    assert!((reward(wrapping) + PI * PI / 8.0 + 2.1).abs() < 1e-12);
}

#[test]
fn impossible_constants_and_torques_are_refused() {
    let sound = PendulumSettings::default();
    for settings in [
        PendulumSettings { mass: 0.0, ..sound },
        PendulumSettings { max_torque: f64::NAN, ..sound },
    ] {
        assert!(matches!(Pendulum::new(settings), Err(PendulumError::Setting { .. })));
    }
    let stiff = Pendulum::new(PendulumSettings { damping: 100.0, ..sound });
    assert_eq!(stiff, Err(PendulumError::TimeStep { longest: 0.01 }));
    assert!(Pendulum::default().step(&[0.0; 2], [f64::NAN], &mut Seed::new(0).rng()).is_err());
}

#[test]
fn a_weak_motor_swings_it_as_wide_as_it_would_a_spring_and_a_strong_one_to_the_top() {
    let widest = |max_torque| {
        Pendulum::new(PendulumSettings { max_torque, ..Default::default() }).unwrap().widest_swing()
    };
    // Each half swing keeps this share of its distance from where the torque balances gravity.
    let kept = libm::exp(-0.5 * PI / (9.8_f64 - 0.25).sqrt());
    let expected = 0.01 / 9.8 * (1.0 + kept) / (1.0 - kept);
    assert!((widest(0.01) / expected - 1.0).abs() < 1e-3);
    assert_eq!(widest(9.9), PI);
}
