//! The two ways to evaluate a policy, against closed forms and each other.

use mdp_core::evaluate::{truncated_return, truncated_steps};
use mdp_core::{
    ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, Policy, PolicyError, Rng, Seed, Solver,
    StateId,
};
use rand::RngExt;

fn distribution(size: usize, rng: &mut Rng) -> Vec<f64> {
    // Squaring makes some shares tiny and others dominant.
    let weights: Vec<f64> = (0..size).map(|_| rng.random_range(0.01..1.0f64).powi(2)).collect();
    weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
}

/// Two terminal states, and others with uneven numbers of actions and outcomes.
fn random_model(rng: &mut Rng) -> Result<FiniteMdp, ModelError> {
    let states = rng.random_range(3..24);
    let mut builder = MdpBuilder::new(states as usize);
    for state in (0..states - 2).map(StateId) {
        for action in (0..rng.random_range(1..4)).map(|action| ActionId(2 * action)) {
            let shares = distribution(rng.random_range(1..7), rng);
            let outcome = |p| {
                Outcome::new(StateId(rng.random_range(0..states)), p, rng.random_range(-2.0..1.0))
            };
            builder.action(state, action, shares.into_iter().map(outcome))?;
        }
    }
    builder.build()
}

fn random_policy<'a>(mdp: &'a FiniteMdp, rng: &mut Rng) -> Result<Policy<'a>, PolicyError> {
    Policy::new(
        mdp,
        mdp.states().flat_map(|state| distribution(mdp.actions(state).len(), rng)).collect(),
    )
}

/// Each step pays 2, and ends the run with chance `leak`.
fn leaky_loop(leak: f64) -> Result<FiniteMdp, ModelError> {
    let mut builder = MdpBuilder::new(2);
    let outcomes = [Outcome::new(StateId(0), 1.0 - leak, 2.0), Outcome::new(StateId(1), leak, 2.0)];
    builder.action(StateId(0), ActionId(0), outcomes)?;
    builder.build()
}

#[test]
fn a_leaky_loop_follows_the_geometric_series() {
    let mdp = leaky_loop(0.1).unwrap();
    let policy = Policy::uniform(&mdp);
    for limit in [0, 1, 7, 5000] {
        let series = |ratio: f64| (1.0 - ratio.powi(limit as i32)) / (1.0 - ratio);
        assert!((truncated_steps(&policy, limit)[0] - series(0.9)).abs() < 1e-12);
        assert!(
            (truncated_return(&policy, 0.5, limit).unwrap()[0] - 2.0 * series(0.45)).abs() < 1e-12
        );
    }
    assert!((Solver::new().evaluate(&policy).unwrap().values()[0] - 20.0).abs() < 1e-6);
}

#[test]
fn a_walk_that_cannot_end_takes_exactly_the_limit() {
    let mdp = leaky_loop(0.0).unwrap();
    for limit in [0, 1, 9, 5000] {
        assert_eq!(truncated_steps(&Policy::uniform(&mdp), limit), [f64::from(limit), 0.0]);
    }
}

#[test]
fn the_exact_value_is_the_limit_of_the_truncated_one() {
    for case in 0..100 {
        let rng = &mut Seed::new(1).child("model", case).rng();
        let mdp = random_model(rng).unwrap();
        let policy = random_policy(&mdp, rng).unwrap();
        let solution = Solver::new().discount(0.9).evaluate(&policy).unwrap();
        for (solved, summed) in
            solution.values().iter().zip(truncated_return(&policy, 0.9, 400).unwrap())
        {
            assert!((solved - summed).abs() < 1e-6, "case {case}: {solved} against {summed}");
        }
    }
}

#[test]
fn what_is_no_policy_is_refused() {
    let mdp = leaky_loop(0.5).unwrap();
    let state = StateId(0);
    assert_eq!(Policy::new(&mdp, vec![]), Err(PolicyError::Size { expected: 1, found: 0 }));
    assert_eq!(Policy::new(&mdp, vec![0.9]), Err(PolicyError::Probabilities { state }));
    assert_eq!(Policy::new(&mdp, vec![f64::NAN]), Err(PolicyError::Probabilities { state }));
    assert_eq!(
        Policy::deterministic(&mdp, |_| Some(ActionId(1))),
        Err(PolicyError::Action { state })
    );
}
