//! Hierarchies of any depth, against planted ones and against the two-level model.

use mdp_core::{Partition, Seed, ValueSet};
use rand::RngExt;
use value_mixtures::{DeepMixture, FitError, FlatMixture, HierarchicalMixture};

const STATES: usize = 160;

/// The group of a state at each depth: 2, 4 and 8 of them.
fn group(state: usize, depth: usize) -> usize {
    state % 8 / [4, 2, 1][depth]
}

/// At each depth, a task moves two siblings apart by a distance of that depth's own scale.
fn planted(seed: Seed) -> ValueSet {
    let rng = &mut seed.rng();
    let mut task = |_| -> Vec<f64> {
        let gaps = [1000.0, 100.0, 10.0]
            .map(|scale| [(); 4].map(|()| scale * rng.random_range(-1.0..1.0)));
        let part = |state, depth: usize| {
            let group = group(state, depth);
            gaps[depth][group / 2] * [-1.0, 1.0][group % 2]
        };
        let value = |state| (0..3).map(|depth| part(state, depth)).sum::<f64>();
        (0..STATES).map(|state| 5000.0 + value(state) + rng.random_range(-0.01..0.01)).collect()
    };
    ValueSet::from_tasks((0..12).map(&mut task)).unwrap()
}

/// The default fit, and the paper's gradient ascent.
fn both_fits() -> [FlatMixture; 2] {
    let top = FlatMixture::new(2).variance(40_000.0);
    [top, top.restarts(4).iterations(500)]
}

#[test]
fn three_planted_levels_are_recovered_and_add_up_to_the_values() {
    let values = planted(Seed::new(0));
    for top in both_fits() {
        let mixture = DeepMixture::new(top, [2, 2]).variance_share(0.01);
        let mut left = Vec::from_iter(values.tasks().flatten().copied());
        for (depth, level) in mixture.fit(&values, Seed::new(1)).unwrap().iter().enumerate() {
            let groups = Partition::from_labels((0..STATES).map(|state| group(state, depth)));
            assert_eq!(level.partition(), groups, "depth {depth} of {top:?}");
            let means = level.mean_values().unwrap();
            left.iter_mut().zip(means.tasks().flatten()).for_each(|(left, mean)| *left -= mean);
            // A level's gaps average 500, 50 or 5. What it leaves must be well under its own.
            let error = left.iter().map(|left| left.abs()).sum::<f64>() / left.len() as f64;
            assert!(error < [500.0, 50.0, 5.0][depth] / 3.0, "{error} at depth {depth} of {top:?}");
        }
    }
}

#[test]
fn the_first_two_levels_are_those_of_the_two_level_model() {
    let (values, seed) = (planted(Seed::new(2)), Seed::new(3));
    for top in both_fits() {
        let two = HierarchicalMixture::new(top, 2).fit(&values, seed).unwrap();
        let mixture = DeepMixture::new(top, [2, 3]);
        let three = mixture.fit(&values, seed).unwrap();
        assert_eq!(three, mixture.fit_under(two.top.clone(), &values, seed).unwrap());
        assert_eq!(three[..2], [two.top, two.children]);
        for parent in 0..4 {
            let children = [0, 1, 2].map(|child| three[2].membership(3 * parent + child));
            for (state, share) in three[1].membership(parent).into_iter().enumerate() {
                assert!((children.iter().map(|it| it[state]).sum::<f64>() - share).abs() < 1e-9);
            }
        }
    }
}

#[test]
fn a_bad_level_is_refused() {
    let fit = |mixture: DeepMixture| mixture.fit(&planted(Seed::new(0)), Seed::new(0)).unwrap_err();
    let of = |children: [usize; 2]| DeepMixture::new(FlatMixture::new(2), children);
    assert_eq!(fit(of([2, 0])), FitError::Zero("children"));
    assert_eq!(fit(of([9, 9])), FitError::TooManyFragments { fragments: 162, states: STATES });
    assert!(matches!(fit(of([2, 2]).variance_share(0.0)), FitError::NotPositive { .. }));
}
