use mdp_core::solve::Objective;
use mdp_core::{FiniteMdp, Partition, Seed, StateId};
use rand::RngExt;
use smdp_homomorphism::{HomomorphismError, Minimizer, Quotient};

use crate::{
    actions_of, blown_up, coarse_model, distance, model, open_grid, policy_values, solver,
};

/// The true loss of the lifted policy, and the error of the lifted values.
fn loss(mdp: &FiniteMdp, quotient: &Quotient, discount: f64, objective: Objective) -> [f64; 2] {
    let solver = solver(discount).objective(objective);
    let (flat, small) = (solver.solve(mdp).unwrap(), solver.solve(quotient.mdp()).unwrap());
    let earned = policy_values(mdp, &quotient.lift_policy(small.policy()).unwrap(), discount);
    [earned, quotient.lift_values(small.values()).unwrap()].map(|v| distance(&v, flat.values()))
}

#[test]
fn the_bound_is_never_broken_and_actions_stay_within_epsilon() {
    let (rng, mut lossy) = (&mut Seed::new(4).rng(), 0);
    for case in 0..1500 {
        let (mdp, _) = blown_up(&coarse_model(rng), [0.0, 0.02, 0.3][case % 3], rng);
        let epsilon = [0.0, 0.01, 0.1, 0.5, 2.0][case % 5];
        let discount = [0.0, 0.5, 0.9, 0.99][case % 4];
        let quotient = Minimizer::new().approximate(epsilon, discount).minimize(&mdp).unwrap();
        assert!(epsilon > 0.0 || quotient.loss_bound() == 0.0);
        for objective in [Objective::Max, Objective::Min] {
            let [lost, error] = loss(&mdp, &quotient, discount, objective);
            assert!(
                lost.max(error) <= quotient.loss_bound() + 1e-10,
                "{lost} {error} {quotient:?}"
            );
            lossy += usize::from(lost > 1e-6);
        }

        let blocks = quotient.partition();
        for state in mdp.states() {
            for (choice, (_, image)) in mdp.choices(state).zip(quotient.mapping().images(state)) {
                let block = StateId(blocks.blocks()[state.index()]);
                let merged = quotient.mdp().find_choice(block, image).unwrap();
                let mut gaps = vec![0.0; blocks.block_count()];
                choice.outcomes().for_each(|o| gaps[blocks.block_of(o.next)] += o.probability);
                merged.outcomes().for_each(|o| gaps[o.next.index()] -= o.probability);
                gaps.push(choice.expected_reward() - merged.expected_reward());
                assert!(gaps.iter().all(|gap| gap.abs() <= epsilon + 1e-9), "{gaps:?}");
            }
        }
    }
    assert!(lossy > 500, "only {lossy} cases lost anything");
}

#[test]
fn the_bound_can_be_tight() {
    let mdp = model([vec![vec![(0, 1.0, 1.0)], vec![(0, 1.0, 1.1)]]]);
    let quotient = Minimizer::new().approximate(0.1, 0.9).minimize(&mdp).unwrap();
    let [lost, _] = loss(&mdp, &quotient, 0.9, Objective::Max);
    assert!((lost - 1.0).abs() < 1e-9 && quotient.loss_bound() < 1.001 * lost);
}

#[test]
fn noise_hides_a_symmetry_and_epsilon_finds_it() {
    let (clean, rng) = (open_grid(21, (10, 10)), &mut Seed::new(5).rng());
    let noisy = model(clean.states().map(|state| {
        let mut actions = actions_of(&clean, state);
        for outcomes in &mut actions {
            let shift = 1e-3 * rng.random::<f64>();
            (outcomes[0].1, outcomes[1].1) = (outcomes[0].1 + shift, outcomes[1].1 - shift);
        }
        actions
    }));
    let blocks = |epsilon, mdp| -> Partition {
        Minimizer::new().approximate(epsilon, 0.9).minimize(mdp).unwrap().partition().clone()
    };
    assert_eq!(blocks(0.0, &noisy).block_count(), 441);
    assert_eq!(blocks(0.005, &noisy), blocks(0.0, &clean));
}

#[test]
fn settings_are_checked() {
    let error = |e, g| Minimizer::new().approximate(e, g).minimize(&model([vec![]])).unwrap_err();
    assert_eq!(error(-0.1, 0.9), HomomorphismError::Epsilon(-0.1));
    assert_eq!(error(0.1, 1.0), HomomorphismError::ApproximationDiscount(1.0));
    assert!(matches!(error(f64::NAN, 0.9), HomomorphismError::Epsilon(_)));
}
