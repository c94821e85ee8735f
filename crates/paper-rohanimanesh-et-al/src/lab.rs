//! A pendulum, the samples of its states, and the features that are made from them.

use std::f64::consts::PI;

use mdp_core::continuous::{Interpolated, PointCloud};
use mdp_core::math::normal_pair;
use mdp_core::{FeatureTable, Rng, StateId};
use mdp_domains::Pendulum;
use mdp_experiments::paper::{Context, Result, check_range};
use rand::RngExt;
use spectral_bases::{CloudBasis, Rrt};

use crate::settings::{FeatureSettings, Settings, check_mesh};

pub(crate) type State = [f64; 2];

pub(crate) const AT_REST: State = [Pendulum::HANGING, 0.0];
/// The (low, high) of the angle and of the speed, for the tree's targets and for the mesh.
pub(crate) const BOX: [(f64, f64); 2] = [(-PI, PI), (-1.0, 1.0)];
/// The untrained policy's cost is a mean over so many steps, of which so many states are kept.
const UNTRAINED_STEPS: usize = 400_000;
const UNTRAINED_STATES: usize = 2000;

/// What the experiments start from. Each one on the printed pendulum builds the same.
pub(crate) struct Lab<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) pendulum: Pendulum,
    pub(crate) nodes: Vec<State>,
    pub(crate) cloud: PointCloud,
    pub(crate) pvfs: Interpolated,
    pub(crate) mixtures: Interpolated,
    pub(crate) unmixed: Interpolated,
    pub(crate) rotated: Interpolated,
    /// A sample of the states that the policy with mean 0 visits.
    pub(crate) untrained_states: Vec<State>,
    pub(crate) untrained_cost: f64,
}

impl<'a> Lab<'a> {
    pub(crate) fn check(settings: &Settings) -> Result<()> {
        settings.pendulum.check()?;
        check_range("features.nodes", settings.features.nodes, 200..=50_000)?;
        check_range("features.neighbours", settings.features.neighbours, 5..=100)?;
        check_range("features.count", settings.features.count, 1..=100)?;
        check_range("features.mixed", settings.features.mixed, 1..=settings.features.count)?;
        // The ranks of the propositions take time as the cube of the mesh's points.
        check_mesh("features.mesh", settings.features.mesh, 32)?;
        check_range("features.rbf_width", settings.features.rbf_width, 0.01..=100.0)?;
        check_range("features.polynomial_degree", settings.features.polynomial_degree, 1..=10)?;
        Ok(check_range("learner.deviation", settings.learner.deviation, 1e-3..=10.0)?)
    }

    /// `context` must have the paper's own seed, and no branch of it.
    pub(crate) fn new(settings: &'a Settings, context: Context) -> Result<Self> {
        Self::on(settings.pendulum.build()?, 1.0, settings, context)
    }

    /// For any `pendulum`. The nodes, and so the features, have their speeds in units of `top_speed`.
    pub(crate) fn on(
        pendulum: Pendulum,
        top_speed: f64,
        settings: &'a Settings,
        context: Context,
    ) -> Result<Self> {
        let FeatureSettings { count, mixed, neighbours, .. } = settings.features;
        let limit = pendulum.settings().max_torque;
        let mut rng = context.seed.child("lab", 0).rng();
        let any_torque = |_: &State, rng: &mut Rng| [rng.random_range(-limit..limit)];
        let tree = Rrt::new([BOX[0], (-top_speed, top_speed)]);
        let mut nodes = tree.grow(&pendulum, settings.features.nodes, any_torque, &mut rng)?;
        for [_, speed] in &mut nodes {
            *speed /= top_speed;
        }
        let cloud = PointCloud::new(&nodes)?;
        let pvfs = CloudBasis::new(count).skip(1).neighbours(neighbours).fit(cloud.clone())?;

        // Each row holds the weight of every PVF in one new feature.
        let mut mixtures = vec![vec![0.0; count]; count];
        for row in &mut mixtures {
            row[..mixed].fill_with(|| rng.random_range(-1.0..1.0));
        }
        let mut identity = vec![vec![0.0; count]; mixed];
        for (index, row) in identity.iter_mut().enumerate() {
            row[index] = 1.0;
        }
        let combine = |weights: &[Vec<f64>]| -> Result<Interpolated> {
            let of_nodes = (0..nodes.len() as u32).map(|node| pvfs.table().row(StateId(node)));
            let rows = of_nodes.flat_map(|row| weights.iter().map(move |weights| row.dot(weights)));
            let table = FeatureTable::dense(weights.len(), rows.collect())?;
            Ok(Interpolated::new(cloud.clone(), table, neighbours)?)
        };
        let unmixed = combine(&identity)?;
        let rotated = combine(&rotate(&mixtures, mixed))?;
        let mixtures = combine(&mixtures)?;

        // A second run with the opposite torques cancels most of the noise in the mean cost.
        let [mut state, mut mirrored] = [AT_REST; 2];
        let mut total = 0.0;
        let mut untrained_states = Vec::new();
        for step in 1..=UNTRAINED_STEPS {
            let torque = settings.learner.deviation * normal_pair(&mut rng)[0];
            total += f64::midpoint(pendulum.cost(state, torque), pendulum.cost(mirrored, -torque));
            state = pendulum.advance(state, torque);
            mirrored = pendulum.advance(mirrored, -torque);
            if step.is_multiple_of(UNTRAINED_STEPS / UNTRAINED_STATES) {
                untrained_states.push(state);
            }
        }
        Ok(Self {
            settings,
            pendulum,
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
fn rotate(mixtures: &[Vec<f64>], mixed: usize) -> Vec<Vec<f64>> {
    // Cholesky's factorisation of WᵀW.
    let mut rows = vec![vec![0.0; mixtures.len()]; mixed];
    for i in 0..mixed {
        for j in i..mixed {
            let product = |rows: &[Vec<f64>]| rows.iter().map(|row| row[i] * row[j]).sum::<f64>();
            let rest = product(mixtures) - product(&rows[..i]);
            rows[i][j] = if i == j { rest.sqrt() } else { rest / rows[i][i] };
        }
    }
    rows
}
