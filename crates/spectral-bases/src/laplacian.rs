//! The Laplacians of a graph, as matrices for the eigensolver.

use crate::Graph;
use crate::eigen::{Matrix, dot};

/// The chance that the walk behind the directed Laplacian jumps to a random vertex.
const TELEPORTATION: f64 = 0.01;

/// Which matrix of a graph with weights W and degrees D. An isolated vertex has eigenvalue 0 in the
/// first two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Laplacian {
    /// D − W.
    Combinatorial,
    /// D^−½ (D − W) D^−½.
    #[default]
    Normalized,
    /// Chung's (2005) I − (Φ^½ P Φ^−½ + Φ^−½ Pᵀ Φ^½) / 2, where Φ is the stationary distribution of
    /// a walk P. The walk jumps to a random vertex with probability 0.01, and wherever it has no
    /// edge to follow.
    Directed,
}

/// A Laplacian as independent blocks, each of which has the eigenvalue 0 exactly once.
pub(crate) struct Blocks {
    /// The vertices of each block, ascending.
    pub(crate) members: Vec<Vec<u32>>,
    pub(crate) matrices: Vec<Matrix>,
}

impl Laplacian {
    pub(crate) fn blocks(self, graph: &Graph) -> Blocks {
        if self == Self::Directed {
            let members = vec![(0..graph.vertex_count() as u32).collect()];
            return Blocks { members, matrices: vec![directed(graph)] };
        }
        let graph = graph.undirected();
        let members = graph.components();
        let degrees = graph.degrees();
        let mut place = vec![0; graph.vertex_count()];
        for members in &members {
            (0..).zip(members).for_each(|(at, &vertex)| place[vertex as usize] = at);
        }
        // The matrix is M⁻¹ (D − W) M⁻¹ for this diagonal M, which makes M's diagonal a null vector.
        let mass = |vertex: usize| match self {
            Self::Normalized if degrees[vertex] > 0.0 => degrees[vertex].sqrt(),
            _ => 1.0,
        };
        let block = |members: &Vec<u32>| {
            let row_of = |at: usize, row: &mut Vec<_>| {
                let vertex = members[at] as usize;
                let others = graph.edges(vertex).filter(|&(other, _)| other != vertex);
                let outward: f64 = others.clone().map(|(_, weight)| weight).sum();
                let entries = others.map(|(other, weight)| (other, -weight));
                for (other, entry) in entries.chain([(vertex, outward)]) {
                    row.push((place[other], entry / (mass(vertex) * mass(other))));
                }
            };
            let null = members.iter().map(|&vertex| mass(vertex as usize)).collect();
            Matrix::new(Graph::from_rows(members.len(), row_of, f64::max), Vec::new(), null)
        };
        Blocks { matrices: members.iter().map(block).collect(), members }
    }
}

/// The walk is a sparse part plus the jumps, which have rank 1, so the Laplacian is sparse plus rank 2.
fn directed(graph: &Graph) -> Matrix {
    let size = graph.vertex_count();
    let degrees = graph.degrees();
    let walk = graph.reweighted(|from, _, weight| (1.0 - TELEPORTATION) * weight / degrees[from]);
    let roots: Vec<f64> = visits(&walk).into_iter().map(f64::sqrt).collect();

    let halves = walk.reweighted(|from, to, chance| -0.5 * chance * roots[from] / roots[to]);
    let halves = halves.symmetric(|a, b| a + b);
    let row_of = |vertex, row: &mut Vec<_>| {
        row.extend(halves.edges(vertex).chain([(vertex, 1.0)]).map(|(to, x)| (to as u32, x)));
    };
    let sparse = Graph::from_rows(size, row_of, |a, b| a + b);

    // −(abᵀ + baᵀ)/2 = qqᵀ − ppᵀ, with p = (a + b)/2 and q = (a − b)/2. Equal norms keep both small.
    let jump = |degree: f64| if degree > 0.0 { TELEPORTATION } else { 1.0 };
    let a: Vec<f64> = roots.iter().zip(&degrees).map(|(root, &d)| root * jump(d)).collect();
    let b: Vec<f64> = roots.iter().map(|root| 1.0 / (root * size as f64)).collect();
    let balance = (dot(&b, &b) / dot(&a, &a)).sqrt().sqrt();
    let term = |sign: f64| {
        (sign, a.iter().zip(&b).map(|(a, b)| 0.5 * (a * balance - sign * b / balance)).collect())
    };
    Matrix::new(sparse, vec![term(1.0), term(-1.0)], roots)
}

/// The stationary distribution up to a factor: the solution of x = 1 + xP for the walk without its
/// jumps. Gauss-Seidel sweeps only ever raise x, also in floating point, so they come to rest.
fn visits(walk: &Graph) -> Vec<f64> {
    let arrivals = walk.reversed();
    let mut visits = vec![1.0; walk.vertex_count()];
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for vertex in 0..visits.len() {
            let sum = arrivals.edges(vertex).fold(1.0, |sum, (from, p)| sum + p * visits[from]);
            has_changed |= sum > visits[vertex];
            visits[vertex] = sum;
        }
    }
    visits
}
