//! The successor representation against a dense inverse, and eigenoptions against their definition.

use std::collections::BTreeSet;

use mdp_core::hierarchy::Aim;
use mdp_core::{ActionId, FeatureTable, FiniteMdp, MdpBuilder, Outcome, Policy, Seed, StateId};
use mdp_domains::maze::{Dynamics, Maze};
use smdp_homomorphism::Planner;
use spectral_bases::{Eigenoptions, Eigensolver, Graph, Laplacian, SpectralError, Successor};

use crate::dot;

const ROOMS: &str = ".....#.....\n.....#.....\n...........\n.....#.....\n.....#.....";

fn maze(text: &str, slip: f64) -> FiniteMdp {
    text.parse::<Maze>().unwrap().mdp(Dynamics::Slip(slip)).unwrap()
}

/// (I − γP)⁻¹ by Gauss-Jordan elimination, which needs no pivoting here.
fn direct_inverse(policy: &Policy, discount: f64) -> Vec<Vec<f64>> {
    let size = policy.mdp().state_count();
    let mut rows = vec![vec![0.0; 2 * size]; size];
    for (state, row) in policy.mdp().states().zip(&mut rows) {
        (row[state.index()], row[size + state.index()]) = (1.0, 1.0);
        policy.outcomes(state).for_each(|o| row[o.next.index()] -= discount * o.probability);
    }
    for at in 0..size {
        let pivot: Vec<f64> = rows[at].iter().map(|entry| entry / rows[at][at]).collect();
        for row in &mut rows {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
        rows[at] = pivot;
    }
    rows.into_iter().map(|row| row[size..].to_vec()).collect()
}

/// Directed, with a terminal state, and large enough for the sparse eigensolver.
fn models() -> [FiniteMdp; 3] {
    let garnet = |states| mdp_domains::garnet(states, 2, 2, Seed::new(1)).unwrap();
    [garnet(30), maze(&ROOMS.replacen('.', "G", 1), 0.2), garnet(230)]
}

#[test]
fn the_matrix_and_its_features_match_the_direct_inverse() {
    for (mdp, discount) in models().iter().zip([0.0, 0.99, 0.9]) {
        let policy = Policy::uniform(mdp);
        let successor = Successor::new(&policy, discount).unwrap();
        let signal = Vec::from_iter(mdp.states().map(|state| f64::from(state.0 % 7) - 3.0));
        let features = FeatureTable::dense(1, signal.clone()).unwrap();
        let (matrix, sums) =
            (successor.matrix().unwrap(), successor.features_of(&features).unwrap());
        for (state, expected) in mdp.states().zip(direct_inverse(&policy, discount)) {
            let mut gap = expected.clone();
            matrix.row(state).add_to(&mut gap, -1.0);
            assert!(dot(&gap, &gap).sqrt() < 1e-9);
            assert!((sums.row(state).dot(&[1.0]) - dot(&expected, &signal)).abs() < 1e-9);
        }
    }
}

#[test]
fn the_low_rank_basis_holds_the_largest_singular_vectors_of_the_direct_inverse() {
    for mdp in &models() {
        let policy = Policy::uniform(mdp);
        let (successor, inverse) =
            (Successor::new(&policy, 0.9).unwrap(), direct_inverse(&policy, 0.9));
        let (few, all) =
            (successor.low_rank(6).unwrap(), successor.low_rank(inverse.len()).unwrap());
        let squares: f64 = inverse.iter().map(|row| dot(row, row)).sum();
        assert!((dot(all.values(), all.values()) / squares - 1.0).abs() < 1e-9);
        assert!(all.values().is_sorted_by(|a, b| a >= b));
        for ((value, vector), in_all) in few.values().iter().zip(few.vectors()).zip(all.values()) {
            let column = |at: usize| inverse.iter().zip(vector).map(|(row, x)| row[at] * x).sum();
            let image: Vec<f64> = (0..vector.len()).map(column).collect();
            for (row, entry) in inverse.iter().zip(vector) {
                assert!((dot(row, &image) / (value * value) - entry).abs() < 1e-6);
            }
            assert!((value - in_all).abs() < 1e-7);
        }
        // At full rank, the features have the lengths of the rows.
        let features = all.features().unwrap();
        for (state, row) in mdp.states().zip(&inverse) {
            let mut square = 0.0;
            features.row(state).for_each(|_, entry| square += entry * entry);
            assert!((square / dot(row, row) - 1.0).abs() < 1e-3);
        }
    }
}

#[test]
fn on_a_regular_graph_the_vectors_are_the_laplacians() {
    for (rows, columns) in [(5, 7), (15, 19)] {
        let mut torus = MdpBuilder::new((rows * columns) as usize);
        for state in 0..rows * columns {
            let moves = [(1, 0), (rows - 1, 0), (0, 1), (0, columns - 1)];
            for (action, (down, right)) in (0..).map(ActionId).zip(moves) {
                let next = (state / columns + down) % rows * columns + (state + right) % columns;
                torus
                    .action(StateId(state), action, [Outcome::new(StateId(next), 1.0, 0.0)])
                    .unwrap();
            }
        }
        let torus = torus.build().unwrap();
        let spectrum = Eigensolver::new(9).solve(&Graph::of_model(&torus).unwrap()).unwrap();
        let basis = Successor::new(&Policy::uniform(&torus), 0.95).unwrap().low_rank(9).unwrap();
        for (at, vector) in basis.vectors().iter().enumerate() {
            let own = spectrum.values()[at];
            assert!((basis.values()[at] - 1.0 / (0.05 + 0.95 * own)).abs() < 1e-7);
            let pairs = spectrum.values().iter().zip(spectrum.vectors());
            let eigenspace = pairs.filter(|(value, _)| (*value - own).abs() < 1e-9);
            let inside: f64 = eigenspace.map(|(_, other)| dot(vector, other).powi(2)).sum();
            assert!((inside - 1.0).abs() < 1e-9, "vector {at}: {inside}");
        }
    }
}

#[test]
fn eigenoptions_have_models_and_end_higher_than_they_start() {
    let kinds = [Laplacian::Normalized, Laplacian::Combinatorial, Laplacian::Directed];
    for (mdp, laplacian) in models().iter().flat_map(|mdp| kinds.map(|kind| (mdp, kind))) {
        for found in Eigenoptions::new(5).laplacian(laplacian).find(mdp).unwrap() {
            // At discount 1, the planner refuses an option that may never end.
            let task = Planner::new(1.0).plan_option(mdp, &found.option).unwrap();
            let starts = mdp.states().filter(|state| found.option.initiation()[state.index()]);
            for start in starts {
                let exits = task.model().exits(start);
                let height: f64 = exits.map(|(exit, p)| p * found.purpose[exit.index()]).sum();
                assert!((task.model().mass(start).unwrap() - 1.0).abs() < 1e-9);
                assert!(height > found.purpose[start.index()]);
            }
        }
    }
}

#[test]
fn the_first_two_eigenoptions_cross_to_the_far_wall_of_each_room() {
    let (layout, mdp) = (ROOMS.parse::<Maze>().unwrap(), maze(ROOMS, 0.0));
    let options = Eigenoptions::new(2).find(&mdp).unwrap();
    for (found, column) in options.iter().zip([0, 10]) {
        let Aim::Policy(actions) = found.option.aim() else { panic!("it has no policy") };
        let ends = layout.cells().iter().zip(actions).filter(|(_, action)| action.is_none());
        assert_eq!(ends.map(|(cell, _)| cell.1).collect::<BTreeSet<_>>(), [column].into());
    }
}

#[test]
fn settings_are_checked_and_islands_give_no_constant_option() {
    let islands = maze("...#..", 0.0);
    let found = Eigenoptions::new(6).find(&islands).unwrap();
    assert!(found.iter().all(|found| found.option.initiation().contains(&true)));
    let too_many = Eigenoptions::new(7).find(&islands);
    assert_eq!(too_many, Err(SpectralError::OptionCount { count: 7, most: 6 }));
    assert!(Eigenoptions::new(1).discount(1.0).find(&islands).is_err());
    assert!(Successor::new(&Policy::uniform(&islands), 1.0).is_err());
    assert!(Successor::new(&Policy::uniform(&islands), 0.5).unwrap().low_rank(6).is_err());
}

#[cfg(feature = "serde")]
#[test]
fn serde_keeps_bases_and_options() {
    let (mdp, config) = (maze(ROOMS, 0.2), bincode::config::standard());
    let basis = Successor::new(&Policy::uniform(&mdp), 0.9).unwrap().low_rank(3).unwrap();
    let found = (basis, Eigenoptions::new(2).find(&mdp).unwrap());
    let bytes = bincode::serde::encode_to_vec(&found, config).unwrap();
    assert_eq!(found, bincode::serde::decode_from_slice(&bytes, config).unwrap().0);
}

#[test]
fn the_top_singular_value_is_right_or_refused_as_the_discount_nears_1() {
    let mdp = maze(ROOMS, 0.0);
    for digits in 1..=15 {
        let discount = 1.0 - 0.1f64.powi(digits);
        // The walk is symmetric, so the constant is a singular vector.
        match Successor::new(&Policy::uniform(&mdp), discount).unwrap().low_rank(2) {
            Ok(basis) => assert!((basis.values()[0] * (1.0 - discount) - 1.0).abs() < 1e-3),
            Err(error) => assert!(digits > 6, "{digits}: {error}"),
        }
    }
}
