//! The ways to represent the completion functions of navigate, get and put.

use mdp_core::{FeatureBuffer, FeatureTable, Features, Rbf, Seed};
use mdp_domains::taxi::TaxiState;
use mdp_experiments::paper::Result;
use spectral_bases::{CreateBasis, Laplacian, TaskGraphs};

use crate::world::{TASKS, World};

/// The coordinate of the map's last row and column.
const EDGE: f64 = 4.0;
/// So narrow along the axis of the passenger or the destination that each has RBFs of its own.
const APART: f64 = 0.01;
const CONSTANT: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Recursive,
    Directed,
    Rbf,
    Table,
    WithoutChildren,
    Orthonormal,
    DoubledRbf,
}

impl Method {
    /// In the order of their discriminants. The first four are the paper's.
    pub(crate) const ALL: [Self; 7] = [
        Self::Recursive,
        Self::Directed,
        Self::Rbf,
        Self::Table,
        Self::WithoutChildren,
        Self::Orthonormal,
        Self::DoubledRbf,
    ];

    pub(crate) fn id(self) -> &'static str {
        ["recursive", "directed", "rbf", "table", "without_children", "orthonormal", "doubled_rbf"]
            [self as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        [
            "Recursive bases",
            "Directed bases",
            "RBFs",
            "Tables",
            "Without child bases",
            "Orthonormal bases",
            "Doubled RBFs",
        ][self as usize]
    }

    /// The features of each of [`TASKS`], or none for tables. `seed` picks the basis within repeated
    /// eigenvalues.
    pub(crate) fn features(
        self,
        world: &World,
        graphs: &TaskGraphs,
        seed: Seed,
    ) -> Result<Vec<FeatureTable>> {
        // The root's features are never used, and its first eigenvector costs nothing.
        let ten_each = CreateBasis::new(10).count_of("root", 1);
        let recursive =
            ten_each.clone().count_of("get", 9).count_of("put", 7).reduce(world.taxi.space());
        let settings = match self {
            Self::Recursive => recursive,
            Self::WithoutChildren => recursive.with_children(false),
            Self::Orthonormal => recursive.orthogonal(true),
            Self::Directed => ten_each.laplacian(Laplacian::Directed).with_children(false),
            Self::Table => return Ok(Vec::new()),
            Self::Rbf => {
                let corners_and_middle =
                    [[0.0, 0.0], [0.0, EDGE], [EDGE, 0.0], [EDGE, EDGE], [EDGE / 2.0; 2]];
                return radial(world, (&square(4), 0.7), (&corners_and_middle, 2.0));
            }
            Self::DoubledRbf => {
                return radial(world, (&square(6), 0.42), (&square(3), std::f64::consts::SQRT_2));
            }
        };
        let bases = settings.fit(graphs, seed)?;
        let of = |task| {
            let features = bases.features(world.hierarchy.find_all(task)?[0]);
            Ok(features.ok_or("a primitive has no bases")?.clone().with_unit_rows())
        };
        TASKS.into_iter().map(of).collect()
    }
}

/// An even grid over the map.
fn square(side: usize) -> Vec<[f64; 2]> {
    let place = |at: usize| EDGE * at as f64 / (side - 1) as f64;
    (0..side * side).map(|at| [place(at / side), place(at % side)]).collect()
}

/// Takes the centres and the width for navigate, and for its parents.
fn radial(
    world: &World,
    of_navigate: (&[[f64; 2]], f64),
    of_parents: (&[[f64; 2]], f64),
) -> Result<Vec<FeatureTable>> {
    let landmarks = world.taxi.landmarks().len();
    let table = |(centres, width): (&[[f64; 2]], f64),
                 copies,
                 copy_of: &dyn Fn(TaxiState) -> usize| {
        let copy = |copy| centres.iter().flat_map(move |&[row, column]| [row, column, copy as f64]);
        let centres: Vec<f64> = (0..copies).flat_map(copy).collect();
        let rbf = Rbf::new(&centres, &[width, width, APART])?.with_constant(CONSTANT)?;
        let (mut rows, mut buffer) = (Vec::new(), FeatureBuffer::default());
        for state in world.taxi.states() {
            let (row, column) = world.taxi.map().cells()[state.taxi.index()];
            let point = [row, column, copy_of(state)].map(|coordinate| coordinate as f64);
            rbf.vector(&point, &mut buffer).for_each(|_, value| rows.push(value));
        }
        Ok(FeatureTable::dense(rbf.dimension(), rows)?.with_unit_rows())
    };
    [
        table(of_navigate, 1, &|_| 0),
        table(of_parents, landmarks, &|state| state.passenger.unwrap_or(landmarks)),
        table(of_parents, landmarks, &|state| state.destination),
    ]
    .into_iter()
    .collect()
}
