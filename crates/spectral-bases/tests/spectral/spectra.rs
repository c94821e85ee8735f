use std::f64::consts::PI;

use mdp_core::Seed;
use rand::RngExt;
use spectral_bases::Laplacian::{Combinatorial, Directed, Normalized};
use spectral_bases::{Eigensolver, Graph, Laplacian, Method, SpectralError, Spectrum};

use crate::{assert_close, assert_orthonormal, dot};

pub(crate) fn graph(vertices: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Graph {
    Graph::new(vertices, edges.into_iter().map(|(from, to)| (from, to, 1.0))).unwrap()
}

pub(crate) fn grid_edges(rows: usize, columns: usize) -> impl Iterator<Item = (usize, usize)> {
    let cells = rows * columns;
    let across = (0..cells).filter(move |at| (at + 1) % columns != 0).map(|at| (at, at + 1));
    across.chain((columns..cells).map(move |at| (at - columns, at)))
}

pub(crate) fn hypercube(dimension: usize) -> Graph {
    let flips = |at: usize| (0..dimension).map(move |bit| (at, at ^ 1 << bit));
    graph(1 << dimension, (0..1 << dimension).flat_map(flips))
}

pub(crate) fn path_values(length: usize) -> impl Iterator<Item = f64> + Clone {
    (0..length).map(move |at| (2.0 * libm::sin(0.5 * PI * at as f64 / length as f64)).powi(2))
}

fn grid_values(rows: usize, columns: usize) -> impl Iterator<Item = f64> + Clone {
    path_values(rows).flat_map(move |down| path_values(columns).map(move |across| down + across))
}

pub(crate) fn solve(graph: &Graph, laplacian: Laplacian, count: usize, method: Method) -> Spectrum {
    let spectrum =
        Eigensolver::new(count).laplacian(laplacian).method(method).solve(graph).unwrap();
    assert_orthonormal(spectrum.vectors());
    assert!(spectrum.values().is_sorted());
    spectrum
}

/// Both methods give the same values, the same vectors and the same warning.
#[track_caller]
fn solve_both_ways(graph: &Graph, laplacian: Laplacian, count: usize) -> Spectrum {
    let [dense, sparse] =
        [Method::Dense, Method::Sparse].map(|m| solve(graph, laplacian, count, m));
    assert_close(sparse.values(), dense.values(), 1e-10);
    assert_eq!(sparse.split(), dense.split());
    assert_close(&sparse.vectors().concat(), &dense.vectors().concat(), 1e-6);
    sparse
}

#[track_caller]
pub(crate) fn assert_lowest(spectrum: &Spectrum, all: impl IntoIterator<Item = f64>) {
    let (mut all, count) = (all.into_iter().collect::<Vec<_>>(), spectrum.values().len());
    all.sort_by(f64::total_cmp);
    assert_close(spectrum.values(), &all[..count], 1e-11);
    let below = all.partition_point(|value| *value < all[count - 1] - 1e-12);
    let up_to = all.partition_point(|value| *value < all[count - 1] + 1e-12);
    assert_eq!(spectrum.split(), (up_to > count).then_some(below..up_to));
}

#[test]
fn paths_match_their_closed_form() {
    for (length, count) in [(1, 1), (2, 2), (3, 3), (9, 9), (50, 7), (300, 20)] {
        let path = graph(length, grid_edges(1, length));
        assert_lowest(&solve_both_ways(&path, Combinatorial, count), path_values(length));
        let angles = (0..length).map(|at| PI * at as f64 / (length - 1).max(1) as f64);
        assert_lowest(
            &solve_both_ways(&path, Normalized, count),
            angles.map(|a| 1.0 - libm::cos(a)),
        );
    }
}

#[test]
fn a_long_path_keeps_its_tiny_eigenvalues_apart() {
    let length = 100_000;
    let spectrum =
        solve(&graph(length, grid_edges(1, length)), Combinatorial, 6, Method::Automatic);
    for (found, exact) in spectrum.values().iter().zip(path_values(length)).skip(1) {
        assert!((found / exact - 1.0).abs() < 1e-6, "{found} is not {exact}");
    }
    let wave =
        |at| libm::cos(PI * (at as f64 + 0.5) / length as f64) * (2.0 / length as f64).sqrt();
    assert_close(&spectrum.vectors()[1], &(0..length).map(wave).collect::<Vec<_>>(), 1e-7);
}

#[test]
fn cycles_match_their_closed_form() {
    for (length, count) in [(3, 2), (8, 8), (101, 10), (240, 21)] {
        let cycle = graph(length, (0..length).map(|at| (at, (at + 1) % length)));
        let cosines = || (0..length).map(|at| libm::cos(2.0 * PI * at as f64 / length as f64));
        assert_lowest(&solve_both_ways(&cycle, Normalized, count), cosines().map(|cos| 1.0 - cos));
        let damped = cosines().skip(1).map(|cos| 1.0 - 0.99 * cos);
        assert_lowest(&solve_both_ways(&cycle, Directed, count), damped.chain([0.0]));
    }
}

#[test]
fn a_long_directed_cycle_is_solved_though_its_eigenvalues_crowd() {
    for (length, count) in [(5000, 9), (60_000, 31)] {
        let cycle = graph(length, (0..length).map(|at| (at, (at + 1) % length)));
        let values =
            (1..length).map(|at| 1.0 - 0.99 * libm::cos(2.0 * PI * at as f64 / length as f64));
        assert_lowest(&solve(&cycle, Directed, count, Method::Automatic), values.chain([0.0]));
    }
}

#[test]
fn grids_match_their_closed_form() {
    for (rows, columns, count) in [(4, 4, 16), (7, 13, 12), (12, 12, 80), (18, 18, 20)] {
        let grid = graph(rows * columns, grid_edges(rows, columns));
        assert_lowest(&solve_both_ways(&grid, Combinatorial, count), grid_values(rows, columns));
    }
    let large = solve(&graph(10_000, grid_edges(100, 100)), Combinatorial, 30, Method::Automatic);
    assert_lowest(&large, grid_values(100, 100));
}

fn twenty_rooms() -> impl Iterator<Item = (usize, usize)> {
    (0..20).flat_map(|room| grid_edges(4, 5).map(move |(a, b)| (20 * room + a, 20 * room + b)))
}

#[test]
fn a_factor_that_is_solved_in_branches_matches_the_closed_form() {
    let grid = graph(50_000, grid_edges(200, 250));
    assert_lowest(&solve(&grid, Combinatorial, 12, Method::Sparse), grid_values(200, 250));
}

#[test]
fn twenty_disjoint_rooms_repeat_every_eigenvalue_twenty_times() {
    for count in [7, 20, 21, 40, 65] {
        let spectrum = solve_both_ways(&graph(400, twenty_rooms()), Combinatorial, count);
        assert_lowest(&spectrum, (0..20).flat_map(|_| grid_values(4, 5)));
    }
}

#[test]
fn twenty_rooms_around_a_hall_repeat_eigenvalues_within_one_part() {
    let hall = graph(401, twenty_rooms().chain((0..20).map(|room| (400, 20 * room))));
    for laplacian in [Combinatorial, Normalized, Directed] {
        for count in [3, 12, 20, 25, 45] {
            solve_both_ways(&hall, laplacian, count);
        }
    }
    assert_eq!(solve(&hall, Normalized, 3, Method::Sparse).split(), Some(1..20));
}

#[test]
fn highly_symmetric_graphs_lose_no_repeat() {
    let cube = hypercube(8);
    let star = graph(300, (1..300).map(|leaf| (0, leaf)));
    let complete = graph(60, (0..60).flat_map(|a| (0..a).map(move |b| (a, b))));
    for count in [2, 9, 10, 37, 50] {
        let cube_values = (0..256_u32).map(|at| 2.0 * f64::from(at.count_ones()));
        assert_lowest(&solve_both_ways(&cube, Combinatorial, count), cube_values);
        let star_values = [0.0, 2.0].into_iter().chain([1.0; 298]);
        assert_lowest(&solve_both_ways(&star, Normalized, count), star_values);
        let complete_values = [0.0].into_iter().chain([60.0; 59]);
        assert_lowest(&solve_both_ways(&complete, Combinatorial, count), complete_values);
    }
    let huge_star = graph(50_000, (1..50_000).map(|leaf| (0, leaf)));
    assert_eq!(solve(&huge_star, Normalized, 5, Method::Automatic).split(), Some(1..49_999));
}

fn random_graph(seed: u64) -> (Graph, usize) {
    let mut rng = Seed::new(seed).rng();
    let size = rng.random_range(2..150_u32);
    let (edges, count) = (rng.random_range(size / 2..4 * size), rng.random_range(1..=size.min(25)));
    let mut edge = || {
        let weight = if seed.is_multiple_of(2) { 1.0 } else { rng.random_range(0.01..3.0) };
        (rng.random_range(0..size) as usize, rng.random_range(0..size) as usize, weight)
    };
    (Graph::new(size as usize, (0..edges).map(|_| edge())).unwrap(), count as usize)
}

#[test]
fn the_sparse_method_matches_the_dense_one_on_random_graphs() {
    for seed in 0..150 {
        let (graph, count) = random_graph(seed);
        for laplacian in [Combinatorial, Normalized, Directed] {
            solve_both_ways(&graph, laplacian, count);
        }
    }
}

#[test]
fn the_directed_laplacian_is_chungs() {
    for (graph, count) in (0..6).map(random_graph) {
        let size = graph.vertex_count();
        let row = |from| {
            let degree: f64 = graph.edges(from).map(|(_, weight)| weight).sum();
            let mut row = vec![if degree > 0.0 { 0.01 } else { 1.0 } / size as f64; size];
            graph.edges(from).for_each(|(to, weight)| row[to] += 0.99 * weight / degree);
            row
        };
        let walk: Vec<Vec<f64>> = (0..size).map(row).collect();
        let mut mass = vec![1.0; size];
        for _ in 0..3000 {
            mass = (0..size).map(|to| (0..size).map(|at| mass[at] * walk[at][to]).sum()).collect();
        }
        let half = |a: usize, b: usize| 0.5 * walk[a][b] * (mass[a] / mass[b]).sqrt();
        let entry = |a, b| f64::from(a == b) - half(a, b) - half(b, a);
        let spectrum = solve(&graph, Directed, count, Method::Sparse);
        for (value, vector) in spectrum.values().iter().zip(spectrum.vectors()) {
            let image = |a| dot(&(0..size).map(|b| entry(a, b)).collect::<Vec<_>>(), vector);
            let scaled: Vec<f64> = vector.iter().map(|entry| value * entry).collect();
            assert_close(&(0..size).map(image).collect::<Vec<_>>(), &scaled, 1e-8);
        }
    }
}

#[test]
fn weak_links_and_extreme_weights_cost_no_accuracy() {
    for (link, scale) in [(1e-6, 1.0), (1e-11, 1.0), (1e-30, 1.0), (1e-3, 1e80), (1e-3, 1e-80)] {
        let rooms = twenty_rooms().take(3 * 31).map(|(a, b)| (a, b, scale));
        let links = [(0, 20, link * scale), (25, 40, link * scale)];
        let graph = Graph::new(60, rooms.chain(links)).unwrap();
        let spectrum = solve(&graph, Combinatorial, 9, Method::Sparse);
        let dense = solve(&graph, Combinatorial, 9, Method::Dense);
        assert_close(spectrum.values(), dense.values(), 1e-9 * scale);
    }
}

#[test]
fn a_seed_turns_only_the_basis_of_a_repeated_eigenvalue() {
    let grid = graph(25, grid_edges(5, 5));
    let [a, b] = [0, 1].map(|seed| Eigensolver::new(4).seed(Seed::new(seed)).solve(&grid).unwrap());
    let overlap = |i: usize, j: usize| dot(&a.vectors()[i], &b.vectors()[j]);
    assert!(overlap(1, 1).abs() < 0.999);
    assert_close(&[overlap(1, 1).hypot(overlap(1, 2)), overlap(3, 3)], &[1.0; 2], 1e-12);
}

#[test]
fn bad_input_is_refused() {
    let pair = graph(2, [(0, 1)]);
    for count in [0, 3] {
        let refusal = SpectralError::Count { count, vertices: 2 };
        assert_eq!(Eigensolver::new(count).solve(&pair), Err(refusal));
    }
    for edge in [(0, 2, 1.0), (0, 1, -1.0), (0, 1, f64::NAN), (0, 1, f64::INFINITY)] {
        assert!(Graph::new(2, [edge]).is_err());
    }
    let too_many = Eigensolver::new(20_000).solve(&graph(20_000, []));
    assert!(matches!(too_many, Err(SpectralError::TooLarge { .. })));
}
