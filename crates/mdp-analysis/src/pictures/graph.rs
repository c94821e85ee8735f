//! The states of a small model as a graph, placed by its eigenvectors.

use std::collections::VecDeque;

use mdp_report::{Grid, Network};
use spectral_bases::{Eigensolver, Graph, Laplacian, SpectralError};

use super::atlas::{Atlas, Ground, Panel};
use crate::text::printable;
use crate::{Failure, Loaded};

/// A graph of more states is a blur.
pub(super) const MOST_STATES: usize = 300;
/// More edges than this for each state would hide the nodes, so only each state's likeliest are drawn.
const MOST_EDGES_FROM_A_STATE: usize = 8;
/// The nodes are placed on a grid whose longer side has this many cells a node, up to a limit.
/// A cell is drawn at a limited size, so a few nodes make a small picture.
const CELLS_FOR_A_NODE: f64 = 4.0;
const MOST_CELLS: f64 = 400.0;
/// The room round the nodes, for their names, as a share of the longer side.
const MARGIN: f64 = 0.09;
/// Rounds of stress majorization. The layout hardly moves after these.
const ROUNDS: usize = 60;

pub(super) fn atlas(loaded: &Loaded) -> Result<Atlas, Failure> {
    let mdp = loaded.model.table();
    let mut edges = Vec::new();
    for state in mdp.states() {
        let outcomes = mdp.choices(state).flat_map(|choice| choice.outcomes());
        let mut moves = Vec::from_iter(outcomes.filter(|outcome| outcome.next != state));
        moves.sort_by(|a, b| a.next.cmp(&b.next).then(b.probability.total_cmp(&a.probability)));
        moves.dedup_by_key(|outcome| outcome.next);
        moves.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        moves.truncate(MOST_EDGES_FROM_A_STATE);
        edges.extend(moves.iter().map(|outcome| (state.index(), outcome.next.index())));
    }
    let places = places(mdp.state_count(), &edges, loaded).map_err(|error| loaded.fail(error))?;
    let names = loaded.model.state_names().iter().map(printable).collect();
    Ok(Atlas {
        panels: vec![Panel::of_states(grid_of(&places))],
        ground: Ground::Graph(Network { names, edges }),
        offsets: Vec::new(),
        remark: String::new(),
    })
}

/// The two smoothest eigenvectors give the shape, but put the leaves of one node on one spot, and
/// crowd the ends of a chain. So the distances are then fitted to the numbers of steps.
fn places(
    count: usize,
    edges: &[(usize, usize)],
    loaded: &Loaded,
) -> Result<Vec<[f64; 2]>, SpectralError> {
    let mut neighbours = vec![Vec::new(); count];
    let join = |neighbours: &mut [Vec<usize>], a: usize, b: usize| {
        neighbours[a].push(b);
        neighbours[b].push(a);
    };
    for &(from, to) in edges {
        join(&mut neighbours, from, to);
    }
    // Parts with no edge between them hang side by side, on edges that are not drawn.
    while let Some(apart) = steps_from(0, &neighbours).iter().position(Option::is_none) {
        join(&mut neighbours, apart - 1, apart);
    }
    let links =
        neighbours.iter().enumerate().flat_map(|(a, row)| row.iter().map(move |&b| (a, b, 1.0)));
    let solver = Eigensolver::new(count.min(3)).laplacian(Laplacian::Combinatorial);
    let spectrum = solver.seed(loaded.seed()).solve(&Graph::new(count, links)?)?;
    let entry =
        |vector: usize, node: usize| spectrum.vectors().get(vector).map_or(0.0, |it| it[node]);
    let place = |node: usize| {
        // A nudge that differs from node to node parts those that share a spot.
        let nudge = [node * 37 % 101, node * 59 % 103].map(|it| 1e-4 * it as f64);
        [0, 1].map(|axis| count as f64 * entry(axis + 1, node) + nudge[axis])
    };
    let mut places = Vec::from_iter((0..count).map(place));
    let steps = Vec::from_iter((0..count).map(|node| steps_from(node, &neighbours)));
    for _ in 0..ROUNDS {
        for node in 0..count {
            places[node] = least_stress(node, &places, &steps[node]);
        }
    }
    Ok(places)
}

/// The breadth-first distance of each node that `source` reaches.
fn steps_from(source: usize, neighbours: &[Vec<usize>]) -> Vec<Option<f64>> {
    let mut steps = vec![None; neighbours.len()];
    let mut open = VecDeque::from([(source, 0.0)]);
    while let Some((node, distance)) = open.pop_front() {
        if steps[node].is_none() {
            steps[node] = Some(distance);
            open.extend(neighbours[node].iter().map(|&next| (next, distance + 1.0)));
        }
    }
    steps
}

/// One step of stress majorization (Gansner, Koren and North, 2004): each other node asks for a place
/// at its number of `steps`, and nearer nodes count for more.
fn least_stress(node: usize, places: &[[f64; 2]], steps: &[Option<f64>]) -> [f64; 2] {
    let (mut sum, mut total_weight) = ([0.0; 2], 0.0);
    for (other, wanted) in places.iter().zip(steps) {
        let Some(wanted) = wanted.filter(|&wanted| wanted > 0.0) else { continue };
        let away = [0, 1].map(|axis| places[node][axis] - other[axis]);
        let length = (away[0] * away[0] + away[1] * away[1]).sqrt().max(f64::EPSILON);
        let weight = 1.0 / (wanted * wanted);
        (0..2).for_each(|axis| sum[axis] += weight * (other[axis] + wanted * away[axis] / length));
        total_weight += weight;
    }
    if total_weight > 0.0 { sum.map(|sum| sum / total_weight) } else { places[node] }
}

/// A grid whose open cells are at the `places`, in their order.
fn grid_of(places: &[[f64; 2]]) -> Grid {
    let [across, down] = [0, 1].map(|axis| {
        let all = places.iter().map(|place| place[axis]);
        let low = all.clone().fold(f64::INFINITY, f64::min);
        (low, all.fold(low, f64::max) - low)
    });
    let longer = across.1.max(down.1).max(1.0);
    let side = (CELLS_FOR_A_NODE * places.len() as f64).min(MOST_CELLS);
    let cell = |distance: f64| (side * (distance / longer + MARGIN)).round() as usize;
    let cells = places.iter().map(|[x, y]| (cell(y - down.0), cell(x - across.0))).collect();
    let [rows, columns] = [down.1, across.1].map(|span| cell(span + MARGIN * longer) + 1);
    Grid { rows, columns, cells, walls: Vec::new() }
}
