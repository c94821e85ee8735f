use dyna_lambda::{ExactError, ExactModels, Horizon};
use mdp_core::learn::LearnError;
use mdp_core::{FeatureTable, Partition, Solver, StateId, evaluate};

use crate::{DISCOUNT, Problem, gap};

#[test]
fn boyans_chain_has_its_known_weights_and_visits() {
    let exact = Problem::boyan().exact();
    assert!(gap(exact.fixed_point(), &[-24.0, -16.0, -8.0, 0.0]) < 1e-12);

    // A state j below the start is visited with chance 2/3 + (−1/2)ʲ/3, and state 0 always.
    let visits =
        |state: i32| if state == 0 { 1.0 } else { (2.0 + (-0.5f64).powi(12 - state)) / 3.0 };
    let total: f64 = (0..13).map(visits).sum();
    let shares: Vec<f64> = (0..13).map(|state| visits(state) / total).chain([0.0]).collect();
    assert!(gap(exact.distribution(), &shares) < 1e-14);
}

#[test]
fn the_k_step_bellman_equation_holds_for_every_exact_model() {
    for problem in (0..10).map(|seed| Problem::random(seed, 3)).chain([Problem::boyan()]) {
        let exact = problem.exact();
        let mut models = vec![exact.lambda(Horizon::Infinite, 0.5).unwrap()];
        for steps in [1, 2, 3, 10, 77] {
            models.push(exact.iterated(steps));
            models.extend([0.0, 0.3, 1.0].map(|l| exact.lambda(Horizon::Steps(steps), l).unwrap()));
        }
        for model in models {
            assert!(gap(&model.backup(exact.fixed_point()).unwrap(), exact.fixed_point()) < 1e-10);
        }
    }
}

#[test]
fn the_lambda_model_runs_from_the_one_step_model_to_the_fixed_point() {
    let exact = Problem::random(1, 3).exact();
    let (single, iterated) = (exact.lambda(Horizon::Steps(1), 0.4).unwrap(), exact.iterated(1));
    assert!(gap(single.successors().flatten(), iterated.successors().flatten()) < 1e-14);
    assert!(gap(single.rewards(), exact.one_step().rewards()) < 1e-12);

    let third = exact.lambda(Horizon::Steps(3), 0.5).unwrap();
    let expected: Vec<f64> = single.successors().flatten().map(|entry| 0.16 * entry).collect();
    assert!(gap(third.successors().flatten(), &expected) < 1e-14);
    assert!(gap(exact.iterated(500).rewards(), exact.fixed_point()) < 1e-10);
}

#[test]
fn with_a_table_the_models_are_the_chains_own() {
    let mut problem = Problem::random(2, 3);
    problem.features = Partition::from_labels(0..12).features().unwrap();
    let exact = problem.exact();
    let solver = Solver::new().discount(DISCOUNT).tolerance(1e-10);
    let values = solver.evaluate(&problem.policy()).unwrap();
    assert!(gap(exact.fixed_point(), values.values()) < 1e-9);
    let four_steps = evaluate::truncated_return(&problem.policy(), DISCOUNT, 4).unwrap();
    assert!(gap(exact.iterated(4).rewards(), &four_steps) < 1e-12);

    let (next, _) = exact.one_step().predict(problem.features.row(StateId(5))).unwrap();
    for outcome in problem.policy().outcomes(StateId(5)) {
        assert!((next[outcome.next.index()] - outcome.probability).abs() < 1e-12);
    }
}

#[test]
fn the_units_of_a_feature_change_only_its_weight() {
    let mut problem = Problem::random(3, 3);
    let plain = problem.exact();
    let units = [1e-9, 1.0, 1e9];
    let columns = [0, 1, 2].map(|feature| problem.features.column(feature));
    let rescaled = (0..36).map(|at| columns[at % 3][at / 3] * units[at % 3]).collect();
    problem.features = FeatureTable::dense(3, rescaled).unwrap();
    let weights: Vec<f64> =
        problem.exact().fixed_point().iter().zip(units).map(|(w, u)| w * u).collect();
    assert!(gap(&weights, plain.fixed_point()) < 1e-9);
}

#[test]
fn a_chain_without_a_model_says_why() {
    let problem = Problem::random(4, 3);
    let error = |features: &FeatureTable, discount| {
        ExactModels::new(&problem.policy(), features, discount).unwrap_err()
    };
    let twice = FeatureTable::dense(2, (0..24).map(|at| f64::from(at / 2)).collect()).unwrap();
    assert_eq!(error(&twice, 0.5), ExactError::DependentFeatures);
    let unused = FeatureTable::sparse(2, [[(0, 1.0)]; 12]).unwrap();
    assert_eq!(error(&unused, 0.5), ExactError::DependentFeatures);
    assert_eq!(
        error(&FeatureTable::dense(1, vec![1.0; 12]).unwrap(), 1.0),
        ExactError::NoFixedPoint
    );
    let short = FeatureTable::dense(1, vec![1.0; 5]).unwrap();
    assert_eq!(error(&short, 0.5), LearnError::FeatureRows { rows: 5, states: 12 }.into());
}
