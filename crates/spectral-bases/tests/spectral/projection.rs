//! Errors of least squares against closed forms.

use mdp_core::{FeatureTable, Partition, StateId};
use spectral_bases::{Projection, SpectralError};

use crate::assert_close;

#[test]
fn polynomials_leave_the_known_errors_of_a_parabola() {
    // The third feature repeats the second, and so must change nothing.
    let places = (-10..=10).map(f64::from);
    let rows = places.clone().flat_map(|x| [1.0, x + 3.0, 2.0 * x + 6.0, x * x]);
    let features = FeatureTable::dense(4, rows.collect()).unwrap();
    let projection = Projection::new(&features, &Vec::from_iter((0..21).map(StateId))).unwrap();
    let errors = projection.errors(&Vec::from_iter(places.map(|x| x * x + x))).unwrap();
    // Over n points, x has the variance (n² − 1) / 12, and x² has (n² − 1)(n² − 4) / 180.
    let (of_line, of_square) = (440.0 / 12.0, 440.0 * 437.0 / 180.0);
    let squares =
        [of_line * of_line + of_line + of_square, of_line + of_square, of_square, of_square, 0.0];
    assert_close(&errors, &squares.map(f64::sqrt), 1e-9);
}

#[test]
fn only_the_given_states_count() {
    let features = Partition::from_labels([0, 0, 1, 1]).features().unwrap();
    let projection = Projection::new(&features, &[0, 1].map(StateId)).unwrap();
    assert_close(&projection.errors(&[1.0, 7.0]).unwrap(), &[5.0, 3.0, 3.0], 1e-12);
    assert!(matches!(projection.errors(&[1.0]), Err(SpectralError::Shape(_))));
    let outside = Projection::new(&features, &[StateId(4)]);
    assert_eq!(outside, Err(SpectralError::UnknownState(StateId(4))));
}
