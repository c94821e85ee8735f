//! Features of points, against their definitions and brute force.

use mdp_core::continuous::{CloudError, Interpolated, PointCloud};
use mdp_core::math::normal_pair;
use mdp_core::{FeatureBuffer, FeatureTable, Features, Seed};

use crate::points::{assert_near, dense, random_point};

#[test]
fn the_nearest_points_are_those_of_brute_force() {
    let (mut rng, mut buffer) = (Seed::new(0).rng(), FeatureBuffer::default());
    for dimension in 1..=5 {
        let mut points: Vec<_> = (0..200).map(|_| random_point(dimension, &mut rng)).collect();
        let mut cloud = PointCloud::new(&points).unwrap();
        for count in (0..400).map(|round| [1, 7, 1000][round % 3]) {
            // Rounding makes ties and repeated points.
            let point: Vec<f64> =
                random_point(dimension, &mut rng).iter().map(|x| (4.0 * x).round() / 2.0).collect();
            let square = |other: &Vec<f64>| {
                other.iter().zip(&point).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()
            };
            let mut squares: Vec<f64> = points.iter().map(square).collect();
            squares.sort_by(f64::total_cmp);
            squares.truncate(count);
            let nearest = cloud.nearest(&point, count, &mut buffer);
            assert_eq!(nearest.squared_distances, squares);
            assert!(nearest.points.iter().map(|&at| square(&points[at as usize])).eq(squares));
            cloud.push(&point).unwrap();
            points.push(point);
        }
    }
}

#[test]
fn interpolation_weighs_by_inverse_distance() {
    let cloud = PointCloud::new([[0.0], [4.0], [100.0]]).unwrap();
    let units = Interpolated::units(cloud, &[1, 0, 2], 2).unwrap();
    assert_near(&dense(&units, &[1.0]), &[0.25, 0.75, 0.0]);
    assert_eq!(dense(&units, &[4.0]), [1.0, 0.0, 0.0]);
}

#[test]
fn normal_draws_have_the_normal_distribution() {
    let mut rng = Seed::new(0).rng();
    let draws: Vec<f64> = (0..100_000).flat_map(|_| normal_pair(&mut rng)).collect();
    for limit in [-3.0, -1.0, 0.0, 0.5, 2.0] {
        let share = draws.iter().filter(|&&draw| draw < limit).count() as f64 / 200_000.0;
        let wanted = 0.5 * libm::erfc(-limit / std::f64::consts::SQRT_2);
        assert!(
            (share - wanted).abs() < 4.0 * (wanted * (1.0 - wanted) / 200_000.0).sqrt(),
            "{limit}"
        );
    }
}

#[test]
fn bad_settings_are_refused_and_bad_states_are_not_covered() {
    assert_eq!(PointCloud::new([&[0.0][..], &[0.0, 1.0]]), Err(CloudError::Point(1)));
    assert!(PointCloud::new([[0.0; 1]; 0]).is_err() && PointCloud::new([[f64::NAN]]).is_err());

    let cloud = PointCloud::new([[0.0], [1.0]]).unwrap();
    assert!(Interpolated::units(cloud.clone(), &[2], 1).is_err());
    assert!(
        Interpolated::new(cloud.clone(), FeatureTable::dense(1, vec![1.0]).unwrap(), 1).is_err()
    );
    let units = Interpolated::units(cloud, &[0], 1).unwrap();
    for state in [&[f64::NAN][..], &[0.0, 0.0]] {
        assert!(!units.covers(state) && dense(&units, state)[0].is_nan());
    }
}

#[cfg(feature = "serde")]
#[test]
fn interpolated_features_survive_serde() {
    let units =
        Interpolated::units(PointCloud::new([[0.0, 1.0], [2.0, 3.0]]).unwrap(), &[1], 2).unwrap();
    let config = bincode::config::standard();
    let mut bytes = bincode::serde::encode_to_vec(&units, config).unwrap();
    let stored: Interpolated = bincode::serde::decode_from_slice(&bytes, config).unwrap().0;
    assert_eq!((dense(&stored, &[0.5, 0.5]), &stored), (dense(&units, &[0.5, 0.5]), &units));
    *bytes.last_mut().unwrap() = 0;
    assert!(bincode::serde::decode_from_slice::<Interpolated, _>(&bytes, config).is_err());
}
