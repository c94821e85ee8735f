use mdp_core::{FeatureBuffer, FeatureTable, Features, Rbf, StateId, StateSpace};

#[test]
fn a_space_numbers_every_combination_once() {
    let space = StateSpace::new([("a", 2), ("b", 3), ("c", 4)]).unwrap();
    let blocks = space.project(["c", "a"]).unwrap();
    for state in (0..24).map(StateId) {
        let values = space.values(state).unwrap();
        assert_eq!(space.state(&values), Some(state));
        assert_eq!(blocks.block_of(state), 4 * values[0] + values[2]);
    }
    assert_eq!(space.values(StateId(24)), None);
    assert_eq!([space.state(&[0, 3, 0]), space.state(&[0, 0])], [None, None]);
    assert!(space.project(["d"]).unwrap_err().to_string().contains("a, b, c"));
    for sizes in [[("a", 2), ("a", 2)], [("a", 2), ("b", 0)], [("a", 1 << 16), ("b", 1 << 16)]] {
        assert!(StateSpace::new(sizes).is_err());
    }
}

#[test]
fn a_variable_that_is_named_twice_is_projected_on_once() {
    let space = StateSpace::new([("row", 3), ("column", 4)]).unwrap();
    assert_eq!(space.project(["column", "row", "column"]).unwrap().block_count(), 12);
}

#[test]
fn radial_basis_functions_follow_their_formula() {
    let rbf = Rbf::grid(&[(0.0, 1.0, 2), (0.0, 4.0, 1), (-1.0, 1.0, 3)], &[1.0, 2.0, 0.5]).unwrap();
    let (point, mut buffer) = ([0.3, 1.0, 0.2], FeatureBuffer::default());
    assert_eq!(rbf.dimension(), 6);
    rbf.vector(&point, &mut buffer).for_each(|at, value| {
        let distances = [0.3 - (at / 3) as f64, 0.5, (0.2 - ((at % 3) as f64 - 1.0)) / 0.5];
        let expected = libm::exp(-0.5 * distances.iter().map(|d| d * d).sum::<f64>());
        assert!((value - expected).abs() < 1e-15);
    });
    assert!(rbf.vector(&[0.0], &mut buffer).dot(&[1.0; 6]).is_nan());
    assert!(rbf.covers(&point) && !rbf.covers(&[0.0, f64::NAN, 0.0]));
    assert!(!rbf.covers(&[f64::INFINITY; 3]));
    assert!(Rbf::new(&[0.0], &[0.0]).is_err() && Rbf::new(&[0.0; 3], &[1.0; 2]).is_err());
    assert!(Rbf::grid(&[(0.0, 1.0, usize::MAX); 2], &[1.0; 2]).is_err());
    assert!(Rbf::grid(&[], &[]).is_err() && Rbf::grid(&[(0.0, 1.0, 0)], &[1.0]).is_err());
}

#[test]
fn the_longest_row_becomes_a_unit() {
    let expected = FeatureTable::dense(2, vec![0.6, 0.8, 0.0, 0.2]).unwrap();
    // The squares of the last two units are beyond a double.
    for unit in [0, 600, -600].map(|exponent| 2f64.powi(exponent)) {
        let table = FeatureTable::from_columns(&[[3.0 * unit, 0.0], [4.0 * unit, unit]]).unwrap();
        assert_eq!(table.with_unit_rows(), expected);
    }
    assert!(FeatureTable::from_columns(&[vec![1.0, 2.0], vec![3.0]]).is_err());
}
