//! Graphs that fill in, against closed forms and the factor.

use mdp_core::{ActionId, MdpBuilder, Outcome, Seed, StateId};
use rand::RngExt;
use spectral_bases::Laplacian::{Combinatorial, Directed, Normalized};
use spectral_bases::{Eigensolver, Graph, Method, SpectralError, Weights};

use crate::assert_close;
use crate::spectra::{assert_lowest, graph, grid_edges, hypercube, path_values, solve};

fn random_edges(size: usize, degree: usize, seed: u64) -> Vec<(usize, usize)> {
    let mut rng = Seed::new(seed).rng();
    (0..size * degree).map(|at| (at / degree, rng.random_range(0..size as u32) as usize)).collect()
}

#[track_caller]
fn assert_like_the_factor(graph: &Graph, laplacian: spectral_bases::Laplacian, count: usize) {
    let [factor, filter] =
        [Method::Sparse, Method::Filtered].map(|m| solve(graph, laplacian, count, m));
    assert_close(filter.values(), factor.values(), 1e-10);
    assert_eq!(filter.split(), factor.split());
    assert_close(&filter.vectors().concat(), &factor.vectors().concat(), 1e-5);
}

#[test]
fn a_hypercube_keeps_and_counts_every_repeat() {
    let cube = hypercube(10);
    for count in [2, 11, 12, 20, 56, 60] {
        let values = (0..1024_u32).map(|at| 2.0 * f64::from(at.count_ones()));
        assert_lowest(&solve(&cube, Combinatorial, count, Method::Filtered), values);
    }
    assert_like_the_factor(&cube, Normalized, 20);
}

#[test]
fn a_grid_of_three_dimensions_matches_its_closed_form() {
    let side = 12;
    let layer = side * side;
    let within = (0..side)
        .flat_map(|at| grid_edges(side, side).map(move |(a, b)| (at * layer + a, at * layer + b)));
    let grid = graph(side * layer, within.chain((layer..side * layer).map(|at| (at - layer, at))));
    let sums =
        |a: f64| path_values(side).flat_map(move |b| path_values(side).map(move |c| a + b + c));
    for count in [2, 13, 20, 45] {
        assert_lowest(
            &solve(&grid, Combinatorial, count, Method::Filtered),
            path_values(side).flat_map(sums),
        );
    }
}

#[test]
fn random_graphs_match_the_factor() {
    for seed in 0..12 {
        let mut rng = Seed::new(seed).rng();
        let edges = random_edges(700, 2 + seed as usize % 3, seed).into_iter();
        let edges = edges
            .map(|(a, b)| (a, b, if seed % 2 == 0 { 1.0 } else { rng.random_range(0.1..3.0) }));
        let graph = Graph::new(700, edges).unwrap();
        for laplacian in [Combinatorial, Normalized, Directed] {
            assert_like_the_factor(&graph, laplacian, 2 + 3 * seed as usize);
        }
    }
}

#[test]
fn eigenvalues_far_below_the_rest_cost_no_accuracy() {
    for (link, scale) in [(1.0, 1.0), (1e-6, 1.0), (1e-30, 1.0), (1e-3, 1e80), (1e-3, 1e-80)] {
        let cluster = |at: usize| {
            random_edges(150, 4, at as u64)
                .into_iter()
                .map(move |(a, b)| (150 * at + a, 150 * at + b, scale))
        };
        let links = (1..5).map(|at| (0, 150 * at, link * scale));
        let graph = Graph::new(750, (0..5).flat_map(cluster).chain(links)).unwrap();
        let [dense, filter] =
            [Method::Dense, Method::Filtered].map(|m| solve(&graph, Combinatorial, 12, m));
        assert_close(filter.values(), dense.values(), 1e-9 * scale);
    }
}

#[test]
fn an_eigenspace_wider_than_any_block_is_left_to_the_factor() {
    let star = graph(600, (1..600).map(|leaf| (0, leaf)));
    let refusal = Eigensolver::new(3).method(Method::Filtered).solve(&star);
    assert!(matches!(refusal, Err(SpectralError::NotConverged(_))));
    assert_eq!(solve(&star, Normalized, 3, Method::Automatic).split(), Some(1..599));
}

#[test]
fn the_path_follows_the_graph_and_no_bit_follows_the_threads() {
    let random = graph(6000, random_edges(6000, 4, 0));
    let maze = graph(40_000, grid_edges(200, 200));
    for (graph, method) in [(random, Method::Filtered), (maze, Method::Sparse)] {
        let on = |threads, method| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| solve(&graph, Normalized, 10, method))
        };
        assert!(on(1, Method::Automatic) == on(3, method), "{method:?}");
    }
}

#[test]
fn a_thick_mesh_keeps_the_factor_though_its_first_vertex_is_in_the_middle() {
    let side: usize = 70;
    let number =
        |row: usize, column: usize| (row + side / 2) % side * side + (column + side / 2) % side;
    let near = |at: usize| at.saturating_sub(2)..side.min(at + 3);
    let pairs = || (0..side).flat_map(|at| near(at).map(move |other| (at, other)));
    let edges = pairs().flat_map(|(a, b)| pairs().map(move |(c, d)| (number(a, c), number(b, d))));
    let mesh = graph(side * side, edges);
    assert!(
        solve(&mesh, Normalized, 6, Method::Automatic)
            == solve(&mesh, Normalized, 6, Method::Sparse)
    );
}

#[test]
fn a_random_walk_all_but_ignores_a_move_that_never_happens() {
    // One action steps round a ring or stays, and the other stays. Either may jump anywhere.
    let size = 30;
    let mut builder = MdpBuilder::new(size as usize);
    for state in 0..size {
        for (action, next) in [(0, (state + 1) % size), (1, state)] {
            let likely = [next, state].map(|next| Outcome::new(StateId(next), 0.5, 0.0));
            let jumps = (0..size).map(|next| Outcome::new(StateId(next), 1e-16, 0.0));
            builder.action(StateId(state), ActionId(action), jumps.chain(likely)).unwrap();
        }
    }
    let mdp = builder.build().unwrap();
    let lowest = |weights, laplacian| {
        let graph = Graph::of_model_for(&mdp, weights, laplacian).unwrap();
        solve(&graph, laplacian, 3, Method::Automatic)
    };
    assert_lowest(&lowest(Weights::Unit, Combinatorial), [0.0].into_iter().chain([30.0; 29]));
    let angles = (0..size).map(|at| std::f64::consts::TAU * f64::from(at) / f64::from(size));
    let ring = angles.map(|angle| 0.25 * (1.0 - libm::cos(angle)));
    assert_lowest(&lowest(Weights::RandomWalk, Combinatorial), ring.clone());
    assert_lowest(&lowest(Weights::RandomWalk, Normalized), ring.clone());
    let damped = ring.skip(1).map(|value| 1.0 - 0.99 * (1.0 - value));
    assert_lowest(&lowest(Weights::RandomWalk, Directed), damped.chain([0.0]));
}
