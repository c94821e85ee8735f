//! The linear models of a chain that is known, computed rather than learned.

use mdp_core::learn::LearnError;
use mdp_core::{FeatureTable, Policy, StateId};
use nalgebra::{DMatrix, DVector};

use crate::matrix::Square;
use crate::{DynaError, Horizon, LinearModel};

/// The order of the largest system that is solved, for states or for features.
const LARGEST_SYSTEM: usize = 4096;

/// A pivot this much smaller than the largest is taken for rounding error.
const SMALLEST_PIVOT: f64 = 1e-12;

/// Why a chain has no exact model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum ExactError {
    #[error(transparent)]
    Learn(#[from] LearnError),
    #[error(transparent)]
    Model(#[from] DynaError),
    #[error("each state needs a weight that is finite and not negative")]
    Weights,
    #[error(
        "the distribution of {0} states is not computed, as the limit is 4,096; pass their weights"
    )]
    TooManyStates(usize),
    #[error("the chain has no single long-run distribution; pass the weights of its states")]
    NoDistribution,
    #[error("the features are linearly dependent on the states that have weight")]
    DependentFeatures,
    #[error("the chain has no single TD fixed point; without a discount, every run must end")]
    NoFixedPoint,
}

/// The best linear models of the chain that a policy makes of its MDP (sections 2.2 and 4).
///
/// A terminal state has the zero vector for features, whatever its row of the table holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ExactModels {
    discount: f64,
    distribution: Vec<f64>,
    one_step: LinearModel,
    fixed_point: Vec<f64>,
}

impl ExactModels {
    /// The models that learners approach on the policy's own trajectories: each state weighs as
    /// much as it is visited in the long run, where a new episode follows each that ends.
    ///
    /// # Errors
    /// With more than 4,096 states, if that share depends on chance, or as [`Self::weighted`].
    pub fn new(
        policy: &Policy,
        features: &FeatureTable,
        discount: f64,
    ) -> Result<Self, ExactError> {
        Self::weighted(policy, features, discount, &long_run_distribution(policy)?)
    }

    /// The models under the given `weights` of the states, the diagonal of D.
    ///
    /// # Errors
    /// If a size does not fit, there are more than 4,096 features or dependent ones, or the TD fixed
    /// point does not exist.
    pub fn weighted(
        policy: &Policy,
        features: &FeatureTable,
        discount: f64,
        weights: &[f64],
    ) -> Result<Self, ExactError> {
        let mdp = policy.mdp();
        let order = features.dimension();
        LearnError::check_share("discount", discount)?;
        DynaError::check_dimension(order, LARGEST_SYSTEM)?;
        LearnError::check_rows(features, mdp)?;
        if weights.len() != mdp.state_count() || !weights.iter().all(|&w| w >= 0.0 && w.is_finite())
        {
            return Err(ExactError::Weights);
        }

        // ΦᵀDΦ, and beside each other ΦᵀDPΦ and ΦᵀDR.
        let mut gram = DMatrix::zeros(order, order);
        let mut sides = DMatrix::zeros(order, order + 1);
        let mut expected = vec![0.0; order + 1];
        for state in mdp.states().filter(|&state| !mdp.is_terminal(state)) {
            expected.fill(0.0);
            for outcome in policy.outcomes(state) {
                expected[order] += outcome.probability * outcome.reward;
                if !mdp.is_terminal(outcome.next) {
                    features.row(outcome.next).add_to(&mut expected, outcome.probability);
                }
            }
            features.row(state).for_each(|row, value| {
                let weight = weights[state.index()] * value;
                features.row(state).for_each(|at, value| gram[(row, at)] += weight * value);
                (0..=order).for_each(|at| sides[(row, at)] += weight * expected[at]);
            });
        }

        // Features of unit length make the test of dependence blind to their units.
        let units = DMatrix::from_diagonal(&gram.diagonal().map(|square: f64| 1.0 / square.sqrt()));
        let scaled = solve(&units * gram * &units, &units * sides);
        let scaled = scaled.ok_or(ExactError::DependentFeatures)?;
        let transitions = scaled.columns(0, order) * &units;
        let bellman = DMatrix::identity(order, order) - transitions * discount;
        let fixed_point = solve(bellman, scaled.columns(order, 1).into_owned());
        let fixed_point = &units * fixed_point.ok_or(ExactError::NoFixedPoint)?;

        let model = units * scaled;
        let successors = Square::from_fn(order, |row, column| model[(row, column)]);
        let total: f64 = weights.iter().sum();
        Ok(Self {
            discount,
            distribution: weights.iter().map(|weight| weight / total).collect(),
            one_step: LinearModel::new(successors, model.column(order).iter().copied().collect()),
            fixed_point: fixed_point.as_slice().into(),
        })
    }

    /// The weight of each state. They sum to 1.
    pub fn distribution(&self) -> &[f64] {
        &self.distribution
    }

    /// The TD fixed point, which is also the infinite-step model f∞ (equation 5).
    pub fn fixed_point(&self) -> &[f64] {
        &self.fixed_point
    }

    /// The one-step model, which Theorems 1 and 2 show to be the best.
    pub fn one_step(&self) -> &LinearModel {
        &self.one_step
    }

    /// The discounted one-step model applied `steps` times (section 4.2), in O(n³ log `steps`).
    pub fn iterated(&self, steps: u32) -> LinearModel {
        // The powers of [γFᵀ f; 0 1] hold the model of as many steps in the same places.
        let order = self.fixed_point.len();
        let step = DMatrix::from_fn(order + 1, order + 1, |row, column| match (row, column) {
            _ if row == order => f64::from(column == order),
            _ if column == order => self.one_step.rewards()[row],
            _ => self.discount * self.one_step.transposed().row(row)[column],
        });
        let power = step.pow(steps);
        let rewards = (0..order).map(|row| power[(row, order)]).collect();
        LinearModel::new(Square::from_fn(order, |row, column| power[(row, column)]), rewards)
    }

    /// The λ-model of section 4.3.
    ///
    /// # Errors
    /// If the horizon is 0, or `lambda` is outside [0, 1].
    pub fn lambda(&self, horizon: Horizon, lambda: f64) -> Result<LinearModel, ExactError> {
        let factor = horizon.factor(self.discount, lambda)?;
        Ok(LinearModel::with_fixed_point(self.one_step.transposed(), factor, &self.fixed_point))
    }
}

/// The long-run share of each state among those that are left. States out of reach get 0.
fn long_run_distribution(policy: &Policy) -> Result<Vec<f64>, ExactError> {
    let mdp = policy.mdp();
    if mdp.state_count() > LARGEST_SYSTEM {
        return Err(ExactError::TooManyStates(mdp.state_count()));
    }
    let open = |state: &StateId| !mdp.is_terminal(*state);
    let mut starts: Vec<(StateId, f64)> = match mdp.starts() {
        [] => mdp.states().map(|state| (state, 1.0)).collect(),
        starts => starts.into(),
    };
    starts.retain(|(state, weight)| open(state) && *weight > 0.0);
    let total: f64 = starts.iter().map(|(_, weight)| weight).sum();

    let mut reached: Vec<StateId> = Vec::new();
    let mut places = vec![None; mdp.state_count()];
    let mut pending: Vec<StateId> = starts.iter().map(|&(state, _)| state).collect();
    while let Some(state) = pending.pop() {
        if open(&state) && places[state.index()].is_none() {
            places[state.index()] = Some(reached.len());
            reached.push(state);
            let possible = policy.outcomes(state).filter(|outcome| outcome.probability > 0.0);
            pending.extend(possible.map(|outcome| outcome.next));
        }
    }
    if reached.is_empty() {
        return Err(ExactError::NoDistribution);
    }

    // (I − Pᵀ)d = 0 has one equation too many, which gives way to Σd = 1.
    let mut balance = DMatrix::identity(reached.len(), reached.len());
    for (from, &state) in reached.iter().enumerate() {
        let mut flow = |to: StateId, chance: f64| {
            if let Some(to) = places[to.index()] {
                balance[(to, from)] -= chance;
            }
        };
        let mut ending = 0.0;
        for outcome in policy.outcomes(state) {
            flow(outcome.next, outcome.probability);
            ending += if open(&outcome.next) { 0.0 } else { outcome.probability };
        }
        starts.iter().for_each(|&(start, weight)| flow(start, ending * weight / total));
    }
    balance.row_mut(0).fill(1.0);
    let sum = DMatrix::from_fn(reached.len(), 1, |row, _| f64::from(row == 0));
    let shares = solve(balance, sum).ok_or(ExactError::NoDistribution)?;
    Ok(places.iter().map(|place| place.map_or(0.0, |at| shares[at].max(0.0))).collect())
}

/// `None` if the matrix is singular to working precision. Its entries should be of order 1.
fn solve(matrix: DMatrix<f64>, sides: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let factors = matrix.lu();
    let pivots: DVector<f64> = factors.u().diagonal();
    let least = SMALLEST_PIVOT * pivots.amax().max(1.0);
    if pivots.iter().all(|pivot| pivot.abs() > least) { factors.solve(&sides) } else { None }
}
