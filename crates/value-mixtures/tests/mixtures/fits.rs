//! Fits against planted structure, and against the equations written out plainly.

use mdp_core::{Partition, Seed, Solver, StateId, ValueSet};
use mdp_domains::maze::{BuiltInMaze, Dynamics};
use rand::RngExt;
use value_mixtures::{FitError, FlatMixture, HierarchicalMixture};

const STATES: usize = 61;

/// Values that are constant, up to noise, on three scattered groups and on two halves of each.
fn planted(scale: f64, seed: Seed) -> (ValueSet, [Partition; 2]) {
    let rng = &mut seed.rng();
    let leaves: Vec<usize> = (0..STATES).map(|_| rng.random_range(0..6)).collect();
    let mut task = |_| -> Vec<f64> {
        let groups: [f64; 3] = std::array::from_fn(|_| rng.random_range(0.0..100.0));
        let halves: [f64; 6] = std::array::from_fn(|_| rng.random_range(-8.0..8.0));
        let value =
            |&leaf: &usize| scale * (groups[leaf / 2] + halves[leaf] + rng.random_range(-1.0..1.0));
        leaves.iter().map(value).collect()
    };
    let values = ValueSet::from_tasks((0..12).map(&mut task)).expect("the tasks are of one length");
    (values, [2, 1].map(|size| Partition::from_labels(leaves.iter().map(|leaf| leaf / size))))
}

#[test]
fn planted_fragments_are_recovered_at_any_scale() {
    for (case, scale) in [1.0, 1e-6, 1e3, -1e9, 1.0, 1.0].into_iter().enumerate() {
        let seed = Seed::new(case as u64);
        let (values, [groups, _]) = planted(scale, seed);
        assert_eq!(
            FlatMixture::new(3).fit(&values, seed).unwrap().partition(),
            groups,
            "case {case}"
        );
    }
}

#[test]
fn a_planted_hierarchy_is_recovered() {
    for seed in (0..4).map(Seed::new) {
        let (values, [groups, leaves]) = planted(1.0, seed);
        let fit = HierarchicalMixture::new(FlatMixture::new(3), 2)
            .child_variance(4.0)
            .fit(&values, seed)
            .unwrap();
        assert_eq!((fit.top.partition(), fit.children.partition()), (groups, leaves));
        let parents: Vec<usize> = fit.children.labels().iter().map(|child| child / 2).collect();
        assert_eq!(parents, fit.top.labels());
    }
}

#[test]
fn the_default_settings_find_the_four_rooms() {
    let maze = BuiltInMaze::FosterDayanC.maze();
    let goals: Vec<StateId> = (0..256).step_by(5).map(StateId).collect();
    let values =
        Solver::new().solve_goals(&maze.mdp(Dynamics::FosterDayan).unwrap(), &goals).unwrap();
    let rooms =
        Partition::from_labels(maze.cells().iter().map(|(row, column)| (row / 8, column / 8)));
    let found = FlatMixture::new(4).fit(&values, Seed::new(0)).unwrap().partition();
    assert!(found.adjusted_rand_index(&rooms).unwrap() > 0.9);
}

#[test]
fn values_a_thousand_times_too_large_for_the_variance_give_no_nan() {
    let (values, _) = planted(1e3, Seed::new(0));
    let top = FlatMixture::new(5).variance(10.0).restarts(2);
    let fit = HierarchicalMixture::new(top, 2).fit(&values, Seed::new(0)).unwrap();
    for level in [fit.top, fit.children] {
        assert!(
            level.log_likelihood().is_finite() && level.levels().flatten().all(|e| e.is_finite())
        );
        for state in (0..STATES as u32).map(StateId) {
            assert!((level.features().row(state).dot(&[1.0; 10]) - 1.0).abs() < 1e-9);
        }
    }
}

#[test]
fn the_likelihood_and_the_means_are_those_of_equations_4_and_6() {
    let (values, _) = planted(1.0, Seed::new(3));
    // Five fragments divide some groups, and so have soft borders.
    let mixture = FlatMixture::new(5).variance(50.0);
    for mixture in [mixture, mixture.iterations(5)] {
        let fit = mixture.fit(&values, Seed::new(3)).unwrap();
        let (shares, means) =
            ([0, 1, 2, 3, 4].map(|i| fit.membership(i)), fit.mean_values().unwrap());
        let mut total = 0.0;
        for ((task, levels), means) in values.tasks().zip(fit.levels()).zip(means.tasks()) {
            for x in 0..STATES {
                let bell = |e: f64| {
                    libm::exp(-(task[x] - e).powi(2) / 100.0)
                        / (100.0 * std::f64::consts::PI).sqrt()
                };
                total += libm::log((0..5).map(|i| shares[i][x] * bell(levels[i])).sum());
                assert!(
                    (means[x] - (0..5).map(|i| shares[i][x] * levels[i]).sum::<f64>()).abs() < 1e-9
                );
            }
        }
        assert!((fit.log_likelihood() - total / (12 * STATES) as f64).abs() < 1e-10);
    }
}

#[test]
fn restarts_keep_the_likeliest_fit() {
    let (values, _) = planted(1.0, Seed::new(5));
    let fit =
        |restarts| FlatMixture::new(4).iterations(8).restarts(restarts).fit(&values, Seed::new(5));
    let likelihoods: Vec<f64> =
        (1..12).map(|restarts| fit(restarts).unwrap().log_likelihood()).collect();
    assert!(likelihoods.is_sorted() && likelihoods[0] < likelihoods[10], "{likelihoods:?}");
}

#[test]
fn bad_settings_and_values_are_clear_errors() {
    let fit = |mixture: FlatMixture, last: f64| {
        mixture.fit(&ValueSet::from_tasks([[0.0, 1.0, last]]).unwrap(), Seed::new(0)).unwrap_err()
    };
    let two = FlatMixture::new(2);
    assert_eq!(
        fit(FlatMixture::new(0), 2.0).to_string(),
        "the number of fragments must be at least 1"
    );
    assert_eq!(fit(two.restarts(0), 2.0), FitError::Zero("restarts"));
    assert_eq!(
        fit(FlatMixture::new(4), 2.0),
        FitError::TooManyFragments { fragments: 4, states: 3 }
    );
    assert_eq!(
        fit(two.variance(-1.0), 2.0),
        FitError::NotPositive { name: "variance", value: -1.0 }
    );

    assert_eq!(fit(two, 1e300), FitError::Overflow);
}

#[cfg(feature = "serde")]
#[test]
fn a_fit_survives_json_and_bincode() {
    let (values, _) = planted(1.0, Seed::new(0));
    let fit = HierarchicalMixture::new(FlatMixture::new(3).restarts(1), 2)
        .fit(&values, Seed::new(0))
        .unwrap();
    assert_eq!(fit, serde_json::from_str(&serde_json::to_string(&fit).unwrap()).unwrap());

    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&fit, config).unwrap();
    let copy: value_mixtures::HierarchicalFragments =
        bincode::serde::decode_from_slice(&bytes, config).unwrap().0;
    assert_eq!(copy, fit);
    for (copy, level) in [(copy.top, fit.top), (copy.children, fit.children)] {
        assert_eq!(copy.partition(), level.partition());
        assert_eq!(copy.mean_values().unwrap(), level.mean_values().unwrap());
    }
}
