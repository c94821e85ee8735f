//! Meshes, tiles, polynomials and rescaling, against their definitions.

use mdp_core::features::{Barycentric, FeatureError, MeshAxis, Polynomial, Rescaled, Tiles};
use mdp_core::{Features, Seed};

use crate::points::{assert_near, dense, random_point};

#[test]
fn barycentric_weights_are_a_convex_mix_that_reproduces_linear_functions() {
    let mut rng = Seed::new(0).rng();
    for dimension in 1..=4 {
        let mesh =
            Barycentric::new((0..dimension).map(|axis| MeshAxis::bounded(-1.0, 2.0, 1 + axis)))
                .unwrap();
        let slopes = random_point(dimension, &mut rng);
        let linear =
            |point: &[f64]| point.iter().zip(&slopes).fold(0.7, |sum, (x, slope)| sum + x * slope);
        let at_mesh: Vec<f64> = mesh.points().map(|point| linear(&point)).collect();
        for point in (0..300).map(|_| random_point(dimension, &mut rng)).chain(mesh.points()) {
            let weights = dense(&mesh, &point);
            assert!(weights.iter().all(|&weight| weight >= 0.0));
            assert!(weights.iter().filter(|&&weight| weight > 0.0).count() <= dimension + 1);
            let value = weights.iter().zip(&at_mesh).map(|(weight, value)| weight * value).sum();
            assert_near(&[weights.iter().sum(), value], &[1.0, linear(&point)]);
        }
        for (index, point) in mesh.points().enumerate() {
            assert_near(&[dense(&mesh, &point)[index]], &[1.0]);
        }
    }
}

#[test]
fn a_periodic_axis_wraps_and_a_bounded_one_clamps() {
    let mesh = Barycentric::new([MeshAxis::periodic(0.0, 3.0, 3), MeshAxis::bounded(0.0, 1.0, 1)])
        .unwrap();
    for angle in [2.75, -0.25, 32.75] {
        assert_near(&dense(&mesh, &[angle, 0.5]), &[0.25, 0.5, 0.0, 0.0, 0.25, 0.0]);
        assert_near(&dense(&mesh, &[angle, 9.0]), &[0.0, 0.75, 0.0, 0.0, 0.0, 0.25]);
    }
    assert_near(&dense(&mesh, &[-1e-300, 0.0]), &dense(&mesh, &[3.0, 0.0]));
}

#[test]
fn polynomials_hold_each_monomial_once() {
    assert_eq!(dense(&Polynomial::new(2, 2).unwrap(), &[2.0, 3.0]), [1.0, 2.0, 3.0, 4.0, 6.0, 9.0]);
    assert_eq!(dense(&Polynomial::new(2, 0).unwrap(), &[2.0, 3.0]), [1.0]);
    // Products of primes tell monomials apart.
    let mut values = dense(&Polynomial::new(3, 4).unwrap(), &[2.0, 3.0, 5.0]);
    values.sort_by(f64::total_cmp);
    values.dedup();
    assert_eq!((values.len(), values[34]), (35, 625.0));
}

#[test]
fn rescaling_meets_its_target_through_any_nesting() {
    let mesh = Barycentric::new([MeshAxis::bounded(0.0, 1.0, 1)]).unwrap();
    let scaled =
        Rescaled::to_mean_square(Rescaled::new(mesh, 7.0).unwrap(), &[[0.0], [0.5]], 3.0).unwrap();
    assert_near(&dense(&scaled, &[0.25]), &[1.5, 0.5]);
}

#[test]
fn bad_settings_are_refused_and_bad_states_are_not_covered() {
    let bad_axes = [
        MeshAxis::bounded(1.0, 0.0, 2),
        MeshAxis::bounded(0.0, f64::NAN, 2),
        MeshAxis::periodic(0.0, 1.0, 1),
    ];
    for axis in bad_axes {
        assert_eq!(Barycentric::new([axis]), Err(FeatureError::Axis(0)));
    }
    assert_eq!(Barycentric::new([MeshAxis::bounded(0.0, 1.0, 9); 40]), Err(FeatureError::TooMany));
    assert_eq!(Polynomial::new(50, 50), Err(FeatureError::TooMany));
    assert_eq!(Polynomial::new(usize::MAX, 1), Err(FeatureError::TooMany));

    let mesh = Barycentric::new([MeshAxis::bounded(0.0, 1.0, 1)]).unwrap();
    let zero = Rescaled::new(&mesh, 0.0).unwrap();
    assert_eq!(Rescaled::to_mean_square(zero, &[[1.0]], 1.0), Err(FeatureError::NoScale));
    let all: [&dyn Features<[f64]>; 2] = [&mesh, &Polynomial::new(1, 2).unwrap()];
    for (features, state) in all.iter().flat_map(|all| [(all, &[f64::NAN][..]), (all, &[0.0, 0.0])])
    {
        assert!(!features.covers(state) && dense(features, state)[0].is_nan());
    }
}

#[cfg(feature = "serde")]
#[test]
fn rescaled_features_survive_serde() {
    type Both = (Rescaled<Polynomial>, Rescaled<Barycentric>);
    let (states, config) = ([[0.3, -2.0], [1.5, 0.4]], bincode::config::standard());
    let mesh = Barycentric::new([MeshAxis::periodic(0.0, 2.0, 3), MeshAxis::bounded(-3.0, 1.0, 2)]);
    let fitted: Both = (
        Rescaled::to_mean_square(Polynomial::new(2, 3).unwrap(), &states, 0.1).unwrap(),
        Rescaled::to_mean_square(mesh.unwrap(), &states, 0.1).unwrap(),
    );
    let decode = |bytes: &[u8]| bincode::serde::decode_from_slice::<Both, _>(bytes, config);
    let mut bytes = bincode::serde::encode_to_vec(&fitted, config).unwrap();
    assert_eq!(decode(&bytes).unwrap().0, fitted);

    // The last byte holds the sign of a factor.
    *bytes.last_mut().unwrap() |= 0x80;
    assert!(decode(&bytes).unwrap_err().to_string().contains("factor"));
}

#[test]
fn the_overlap_of_tiles_falls_in_a_line_with_distance_along_either_axis() {
    // Each of these cuts an axis into thirteen parts, and a tile is as many parts wide as there are tilings.
    let coding = |across, tilings| Tiles::new([(0.0, 13.0); 2], across, tilings).unwrap();
    for (across, tilings, axis) in [(4, 4, 0), (4, 4, 1), (5, 3, 1), (3, 6, 1)] {
        let tiles = coding(across, tilings);
        let at = |part: u32| {
            let mut point = [4.5; 2];
            point[axis] = f64::from(part) + 0.5;
            dense(&tiles, &point)
        };
        for (first, second) in (0..169).map(|pair| (pair / 13, pair % 13)) {
            let overlap = at(first).iter().zip(at(second)).map(|(a, b)| a * b).sum();
            let expected = 1.0 - f64::from(first.abs_diff(second)) / tilings as f64;
            assert_near(&[overlap], &[expected.max(0.0)]);
        }
    }
    let tiles = coding(4, 4);
    assert_eq!(dense(&tiles, &[-3.0, 1e9]), dense(&tiles, &[0.0, 13.0]));
    assert!(!tiles.covers(&[f64::NAN, 0.0]) && !tiles.covers(&[0.0]));
}

#[test]
fn tiles_refuse_an_empty_box_and_counts_out_of_range() {
    assert_eq!(Tiles::new([], 2, 2), Err(FeatureError::NoCoordinates));
    assert_eq!(Tiles::new([(0.0, 1.0), (1.0, 1.0)], 2, 2), Err(FeatureError::Axis(1)));
    assert_eq!(Tiles::new([(0.0, 1.0); 3], usize::MAX, 2), Err(FeatureError::TooMany));
    for (across, tilings) in [(0, 1), (1, 0)] {
        assert!(matches!(Tiles::new([(0.0, 1.0)], across, tilings), Err(FeatureError::Setting(_))));
    }
}
