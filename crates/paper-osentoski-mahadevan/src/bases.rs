//! The ways to represent the completion functions of navigate, get and put.

use mdp_core::{FeatureBuffer, FeatureTable, Features, Rbf, Seed};
use mdp_domains::taxi::TaxiState;
use mdp_experiments::paper::{Result, check_range};
use spectral_bases::{CreateBasis, Laplacian, TaskGraphs};

use crate::settings::{Figure7, Settings};
use crate::world::{TASKS, World};

/// The coordinate of the last row and column of any map, so that RBFs grow with it.
const EDGE: f64 = 4.0;
/// The width along the axis of the passenger or the destination. It is so small that each of their
/// values has RBFs of its own.
const APART: f64 = 0.01;
/// The value of the constant feature beside the RBFs.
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

    /// Whether the method has widths to tune.
    pub(crate) fn is_radial(self) -> bool {
        matches!(self, Self::Rbf | Self::DoubledRbf)
    }

    /// The factors on its widths, each of which gets a search of its own.
    pub(crate) fn width_factors(self, fig7: &Figure7) -> &[f64] {
        if self.is_radial() { &fig7.width_factors[..] } else { &[1.0] }
    }

    /// The features of each of [`TASKS`], or none for tables. `seed` picks the basis within repeated
    /// eigenvalues, and `width_factor` scales all RBFs.
    pub(crate) fn features(
        self,
        Settings { bases, rbf, doubled_rbf, .. }: &Settings,
        world: &World,
        graphs: &TaskGraphs,
        width_factor: f64,
        seed: Seed,
    ) -> Result<Vec<FeatureTable>> {
        // The root's features are never used, and its first eigenvector costs nothing.
        let each = |count| CreateBasis::new(count).count_of("root", 1);
        let recursive = each(bases.navigate)
            .count_of("get", bases.get)
            .count_of("put", bases.put)
            .reduce(world.taxi.space());
        let layout =
            |centres: Vec<[f64; 2]>, width: f64| Layout { centres, width: width_factor * width };
        let settings = match self {
            Self::Recursive => recursive,
            Self::WithoutChildren => recursive.with_children(false),
            Self::Orthonormal => recursive.orthogonal(true),
            Self::Directed => {
                each(bases.directed).laplacian(Laplacian::Directed).with_children(false)
            }
            Self::Table => return Ok(Vec::new()),
            Self::Rbf => {
                let corners_and_middle =
                    [[0.0, 0.0], [0.0, EDGE], [EDGE, 0.0], [EDGE, EDGE], [EDGE / 2.0; 2]];
                let navigate = layout(square(rbf.side), rbf.width);
                let parents = layout(corners_and_middle.to_vec(), rbf.parent_width);
                return radial(world, &navigate, &parents);
            }
            Self::DoubledRbf => {
                let navigate = layout(square(doubled_rbf.side), doubled_rbf.width);
                let parents = layout(square(doubled_rbf.parent_side), doubled_rbf.parent_width);
                return radial(world, &navigate, &parents);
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

pub(crate) fn check(settings: &Settings) -> Result<()> {
    // Navigate's graph has 25 vertices, and the reduced graphs of get and put have 9.
    check_range("bases.navigate", settings.bases.navigate, 1..=25)?;
    check_range("bases.get", settings.bases.get, 1..=9)?;
    check_range("bases.put", settings.bases.put, 1..=9)?;
    check_range("bases.directed", settings.bases.directed, 1..=25)?;
    check_range("rbf.side", settings.rbf.side, 2..=10)?;
    check_range("doubled_rbf.side", settings.doubled_rbf.side, 2..=10)?;
    check_range("doubled_rbf.parent_side", settings.doubled_rbf.parent_side, 2..=10)?;
    check_range("rbf.width", settings.rbf.width, 0.01..=100.0)?;
    check_range("rbf.parent_width", settings.rbf.parent_width, 0.01..=100.0)?;
    check_range("doubled_rbf.width", settings.doubled_rbf.width, 0.01..=100.0)?;
    Ok(check_range("doubled_rbf.parent_width", settings.doubled_rbf.parent_width, 0.01..=100.0)?)
}

/// Where on the map the RBFs of one task lie, and how wide they are.
struct Layout {
    centres: Vec<[f64; 2]>,
    width: f64,
}

/// An even grid over the map.
fn square(side: usize) -> Vec<[f64; 2]> {
    let place = |at: usize| EDGE * at as f64 / (side - 1) as f64;
    (0..side * side).map(|at| [place(at / side), place(at % side)]).collect()
}

/// Get has a copy of its RBFs for each place of the passenger, and put for each destination.
fn radial(world: &World, of_navigate: &Layout, of_parents: &Layout) -> Result<Vec<FeatureTable>> {
    let landmarks = world.taxi.landmarks().len();
    let cell_size = EDGE / (world.taxi.map().rows() - 1) as f64;
    let table = |Layout { centres, width }: &Layout,
                 copies,
                 copy_of: &dyn Fn(TaxiState) -> usize| {
        let copy = |copy| centres.iter().flat_map(move |&[row, column]| [row, column, copy as f64]);
        let centres: Vec<f64> = (0..copies).flat_map(copy).collect();
        let rbf = Rbf::new(&centres, &[*width, *width, APART])?.with_constant(CONSTANT)?;
        let (mut rows, mut buffer) = (Vec::new(), FeatureBuffer::default());
        for state in world.taxi.states() {
            let (row, column) = world.taxi.map().cells()[state.taxi.index()];
            let point = [row as f64 * cell_size, column as f64 * cell_size, copy_of(state) as f64];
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
