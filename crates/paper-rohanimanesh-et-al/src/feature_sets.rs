//! The feature sets of section 5, two dependent ones with their twins, and the samples behind them.

use std::f64::consts::{FRAC_PI_2, PI};

use actor_critic::features::{Barycentric, MeshAxis, Perturbed, Polynomial};
use mdp_core::continuous::{Interpolated, PointCloud};
use mdp_core::math::normal_pair;
use mdp_core::{FeatureTable, Features, Rbf, Rng, Seed, StateId};
use mdp_domains::Pendulum;
use mdp_experiments::paper::Result;
use rand::RngExt;
use spectral_bases::{CloudBasis, Rrt};

use crate::trial::DEVIATION;

pub(crate) type State = [f64; 2];
pub(crate) type AnyFeatures<'a> = Box<dyn Features<State> + Sync + 'a>;

pub(crate) const AT_REST: State = [Pendulum::HANGING, 0.0];
/// The (low, high) of the angle and of the speed, for the tree's targets and for the mesh.
const BOX: [(f64, f64); 2] = [(-PI, PI), (-1.0, 1.0)];
const NODES: usize = 4781;
const NEIGHBOURS: usize = 20;
/// The number of PVFs, of unit features, and of mixtures.
pub(crate) const COUNT: usize = 10;
/// The mixtures are made of so many PVFs.
const MIXED: usize = 3;
const UNTRAINED_STEPS: usize = 400_000;
const UNTRAINED_STATES: usize = 2000;

/// What all the experiments on the printed pendulum share.
pub(crate) struct Lab {
    pub(crate) nodes: Vec<State>,
    pub(crate) cloud: PointCloud,
    pvfs: Interpolated,
    mixtures: Interpolated,
    unmixed: Interpolated,
    rotated: Interpolated,
    /// A sample of the states that the policy with mean 0 visits.
    pub(crate) untrained_states: Vec<State>,
    pub(crate) untrained_cost: f64,
}

impl Lab {
    pub(crate) fn new(seed: Seed) -> Result<Self> {
        let (pendulum, mut rng) = (Pendulum::default(), seed.rng());
        let any_torque = |_: &State, rng: &mut Rng| [rng.random_range(-1.0..1.0)];
        let nodes = Rrt::new(BOX).grow(&pendulum, NODES, any_torque, &mut rng)?;
        let cloud = PointCloud::new(&nodes)?;
        let pvfs = CloudBasis::new(COUNT).skip(1).neighbours(NEIGHBOURS).fit(cloud.clone())?;

        let mut mixture =
            || std::array::from_fn(|at| if at < MIXED { rng.random_range(-1.0..1.0) } else { 0.0 });
        let mixtures: [[f64; COUNT]; COUNT] = std::array::from_fn(|_| mixture());
        let combine = |weights: &[[f64; COUNT]]| -> Result<Interpolated> {
            let of_nodes = (0..NODES as u32).map(|node| pvfs.table().row(StateId(node)));
            let rows = of_nodes.flat_map(|row| weights.iter().map(move |weights| row.dot(weights)));
            let table = FeatureTable::dense(weights.len(), rows.collect())?;
            Ok(Interpolated::new(cloud.clone(), table, NEIGHBOURS)?)
        };
        let identity: [_; MIXED] =
            std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
        let (unmixed, rotated) = (combine(&identity)?, combine(&rotate(&mixtures))?);
        let mixtures = combine(&mixtures)?;

        // A second run with the opposite torques cancels most of the noise in the mean cost.
        let ([mut state, mut mirrored], mut total, mut untrained_states) =
            ([AT_REST; 2], 0.0, Vec::new());
        for step in 1..=UNTRAINED_STEPS {
            let torque = DEVIATION * normal_pair(&mut rng)[0];
            total += f64::midpoint(pendulum.cost(state, torque), pendulum.cost(mirrored, -torque));
            (state, mirrored) =
                (pendulum.advance(state, torque), pendulum.advance(mirrored, -torque));
            untrained_states
                .extend(step.is_multiple_of(UNTRAINED_STEPS / UNTRAINED_STATES).then_some(state));
        }
        Ok(Self {
            nodes,
            cloud,
            pvfs,
            mixtures,
            unmixed,
            rotated,
            untrained_states,
            untrained_cost: total / UNTRAINED_STEPS as f64,
        })
    }
}

/// The rows of R in W = QR, for the `mixtures` W. Q is a rotation, and R has full rank.
fn rotate(mixtures: &[[f64; COUNT]; COUNT]) -> [[f64; COUNT]; MIXED] {
    // Cholesky's factorisation of WᵀW.
    let mut rows = [[0.0; COUNT]; MIXED];
    for i in 0..MIXED {
        for j in i..MIXED {
            let product =
                |rows: &[[f64; COUNT]]| rows.iter().map(|row| row[i] * row[j]).sum::<f64>();
            let rest = product(mixtures) - product(&rows[..i]);
            rows[i][j] = if i == j { rest.sqrt() } else { rest / rows[i][i] };
        }
    }
    rows
}

/// The mesh of 16 by 10 cells.
pub(crate) fn mesh() -> Result<Barycentric> {
    Ok(Barycentric::new(
        BOX.into_iter()
            .zip([16, 10])
            .map(|((low, high), cells)| MeshAxis::bounded(low, high, cells)),
    )?)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Set {
    Unit,
    Pvf,
    Barycentric,
    Rbf,
    /// PVFs with noise of this deviation.
    Noise(f64),
    Polynomial,
    /// Ten mixtures of three PVFs.
    Mixtures,
    /// Those three PVFs.
    Unmixed,
    /// The mixtures, rotated into three independent features and seven zeros, which are dropped.
    Rotated,
    /// The RBFs with every centre twice.
    RepeatedRbf,
}

impl Set {
    pub(crate) fn id(self) -> String {
        match self {
            Self::Noise(deviation) => format!("noise_{deviation:.1}").replace('.', "_"),
            Self::RepeatedRbf => "repeated_rbf".into(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::Pvf => "PVF".into(),
            Self::Rbf => "RBF".into(),
            Self::Noise(deviation) => format!("PVF + noise {deviation}"),
            Self::Mixtures => "10 mixtures of 3 PVFs".into(),
            Self::Unmixed => "The 3 PVFs".into(),
            Self::Rotated => "The mixtures rotated into 3".into(),
            Self::RepeatedRbf => "Every RBF twice".into(),
            _ => format!("{self:?}"),
        }
    }

    /// Sets that share a chart have different styles.
    pub(crate) fn style(self) -> usize {
        match self {
            Self::Pvf => 0,
            Self::Barycentric => 1,
            Self::Rbf | Self::Unit => 2,
            Self::Polynomial => 3,
            Self::Mixtures => 4,
            Self::RepeatedRbf => 5,
            Self::Unmixed => 6,
            Self::Rotated => 7,
            Self::Noise(deviation) => 3 + (2.0 * deviation) as usize,
        }
    }

    /// The features of one run, whose `seed` draws the unit features' nodes and the noise.
    pub(crate) fn features(self, lab: &Lab, seed: Seed) -> Result<AnyFeatures<'_>> {
        let rbf = |copies| -> Result<Rbf> {
            let centres = [-FRAC_PI_2, 0.0, FRAC_PI_2]
                .map(|angle| [-1.0, 0.0, 1.0].map(|speed| [angle, speed]));
            Ok(Rbf::new(&centres.as_flattened().as_flattened().repeat(copies), &[1.0; 2])?
                .with_constant(1.0)?)
        };
        Ok(match self {
            Self::Unit => {
                let nodes =
                    rand::seq::index::sample(&mut seed.child("nodes", 0).rng(), NODES, COUNT)
                        .into_vec();
                Box::new(Interpolated::units(lab.cloud.clone(), &nodes, NEIGHBOURS)?)
            }
            Self::Pvf => Box::new(&lab.pvfs),
            Self::Barycentric => Box::new(mesh()?),
            Self::Rbf => Box::new(rbf(1)?),
            Self::Noise(deviation) => Box::new(Perturbed::new(&lab.pvfs, deviation, seed)?),
            Self::Polynomial => Box::new(Polynomial::new(2, 4)?),
            Self::Mixtures => Box::new(&lab.mixtures),
            Self::Unmixed => Box::new(&lab.unmixed),
            Self::Rotated => Box::new(&lab.rotated),
            Self::RepeatedRbf => Box::new(rbf(2)?),
        })
    }
}
