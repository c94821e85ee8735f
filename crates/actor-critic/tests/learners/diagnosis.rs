//! Diagnoses of features whose answers are known.

use actor_critic::features::Polynomial;
use actor_critic::{Diagnosis, DiagnosisError};
use mdp_core::{FeatureTable, StateId};

fn of_rows<const N: usize>(rows: &[[f64; N]]) -> Diagnosis {
    let states: Vec<StateId> = (0..rows.len() as u32).map(StateId).collect();
    Diagnosis::of(&FeatureTable::dense(N, rows.as_flattened().to_vec()).unwrap(), &states).unwrap()
}

#[test]
fn a_shear_has_the_golden_ratio_squared_as_its_condition() {
    let found = of_rows(&[[1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]]);
    assert_eq!((found.dimension, found.active, found.rank, found.spans_constant), (3, 2, 2, false));
    assert!((found.condition - (3.0 + 5.0_f64.sqrt()) / 2.0).abs() < 1e-12);
    assert_eq!((found.mean_square, found.largest_square), (1.0, 2.0));
    assert!(found.to_string().starts_with("3 features, 2 active, of rank 2, without the constant"));
}

#[test]
fn rank_sees_dependence_and_ignores_size() {
    let dependent = of_rows(&[[0.1, 0.2, 0.3], [0.7, 0.1, 0.8], [0.4, 0.9, 1.3], [0.3, 0.3, 0.6]]);
    assert_eq!((dependent.rank, dependent.condition), (2, f64::INFINITY));
    let uneven = of_rows(&[[1e-9, 0.0], [0.0, 1e9], [0.0, 1e9]]);
    assert_eq!((uneven.rank, uneven.spans_constant), (2, true));
    assert_eq!((of_rows(&[[0.0; 2]]).rank, of_rows(&[[0.0; 2]]).spans_constant), (0, false));
}

#[test]
fn polynomials_on_a_circle_lose_the_rank_that_algebra_predicts() {
    let circle: Vec<[f64; 2]> =
        (0..200).map(f64::from).map(|at| [libm::cos(at), libm::sin(at)]).collect();
    let found = Diagnosis::of(&Polynomial::new(2, 4).unwrap(), &circle).unwrap();
    assert_eq!((found.dimension, found.rank, found.spans_constant), (15, 9, true));
}

#[test]
fn a_bad_sample_is_refused() {
    let features = Polynomial::new(1, 4).unwrap();
    assert_eq!(Diagnosis::of::<[f64; 1]>(&features, &[]), Err(DiagnosisError::NoStates));
    for bad in [f64::NAN, 1e100] {
        assert_eq!(Diagnosis::of(&features, &[[0.0], [bad]]), Err(DiagnosisError::Uncovered(1)));
    }
    let many = Polynomial::new(1, 2000).unwrap();
    assert_eq!(Diagnosis::of(&many, &[[1.0]]), Err(DiagnosisError::TooMany(2001)));
}
