//! Options that climb the eigenvectors of a model's Laplacian.

use mdp_core::hierarchy::{Aim, MarkovOption};
use mdp_core::observe::{Observer, Progress, Silent};
use mdp_core::{ActionId, FiniteMdp, MdpBuilder, Outcome, Seed, Solver, StateId};

use crate::{Eigensolver, Graph, Laplacian, SpectralError, Weights};

/// Purposes are scaled to a largest size of 1 and rounded to multiples of one over this, so that no
/// policy depends on the last bits of an eigenvector.
const GRID: f64 = (1_u64 << 26) as f64;
/// Below the value of any real climb on that grid.
const TOLERANCE: f64 = 1e-11;

/// The settings of eigenoptions (Machado, Bellemare and Bowling, 2017).
///
/// Each eigenvector above the eigenvalue 0 gives two options, one for each sign. An option is paid
/// the rise of its vector at every step, and ends where going on is worth nothing. So it always ends.
///
/// ```
/// use mdp_domains::maze::{Dynamics, Maze};
/// use spectral_bases::Eigenoptions;
///
/// let corridor = ".....".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
/// let options = Eigenoptions::new(2).find(&corridor)?;
/// assert_eq!(options[0].option.termination(), [1.0, 0.0, 0.0, 0.0, 0.0]);
/// assert_eq!(options[1].option.termination(), [0.0, 0.0, 0.0, 0.0, 1.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eigenoptions<O = Silent> {
    count: usize,
    laplacian: Laplacian,
    weights: Weights,
    discount: f64,
    seed: Seed,
    observer: O,
}

/// One eigenoption, and where it comes from.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Eigenoption {
    /// The position of its eigenvector in the ascending spectrum, from 0.
    pub eigenvector: usize,
    /// Whether it descends that vector.
    pub is_negated: bool,
    /// What it climbs in each state, from −1 to 1. A normalized or directed Laplacian's vector is
    /// divided by the null vector, since the factor of the degree would stop an option at each door.
    pub purpose: Vec<f64>,
    /// A fixed policy that can start wherever it does not end.
    pub option: MarkovOption,
}

impl Eigenoption {
    /// Its action in `state`, or `None` where it ends.
    pub fn action(&self, state: StateId) -> Option<ActionId> {
        let Aim::Policy(actions) = self.option.aim() else { return None };
        *actions.get(state.index())?
    }
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Eigenoption {
    eigenvector: usize,
    is_negated: bool,
    purpose: Vec<f64>,
    option: MarkovOption,
});

#[cfg(feature = "serde")]
impl Eigenoption {
    fn is_sound(&self) -> bool {
        self.purpose.len() == self.option.state_count()
            && self.eigenvector < self.purpose.len()
            && self.purpose.iter().all(|height| height.is_finite())
    }
}

impl Eigenoptions {
    /// The first `count` options of the normalized Laplacian, at discount 0.9.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            laplacian: Laplacian::default(),
            weights: Weights::default(),
            discount: 0.9,
            seed: Seed::new(0),
            observer: Silent,
        }
    }
}

impl<O: Observer> Eigenoptions<O> {
    /// Sets the Laplacian.
    #[must_use]
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian, ..self }
    }

    /// Sets what the edges of the model's graph weigh.
    #[must_use]
    pub fn weights(self, weights: Weights) -> Self {
        Self { weights, ..self }
    }

    /// Sets the discount of an option's own rewards, below 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { discount, ..self }
    }

    /// As [`Eigensolver::seed`].
    #[must_use]
    pub fn seed(self, seed: Seed) -> Self {
        Self { seed, ..self }
    }

    /// Tells `observer` how many options are found, also while the eigenvectors are sought.
    /// If it replies `Stopped`, the call fails with [`SpectralError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> Eigenoptions<&dyn Observer> {
        let Self { count, laplacian, weights, discount, seed, .. } = self;
        Eigenoptions { count, laplacian, weights, discount, seed, observer }
    }

    /// The options of `mdp`, from the smoothest eigenvector on.
    ///
    /// # Errors
    /// On a setting out of range, or if the eigensolver or the solver fails.
    pub fn find(&self, mdp: &FiniteMdp) -> Result<Vec<Eigenoption>, SpectralError> {
        SpectralError::check_discount(self.discount)?;
        let graph = Graph::of_model_for(mdp, self.weights, self.laplacian)?;
        let zeros = match self.laplacian {
            Laplacian::Directed => 1,
            _ => graph.component_count(),
        };
        let most = 2 * (mdp.state_count() - zeros);
        if !(1..=most).contains(&self.count) {
            return Err(SpectralError::OptionCount { count: self.count, most });
        }
        let solver = Eigensolver::new(zeros + self.count.div_ceil(2)).laplacian(self.laplacian);
        let progress = |found: usize| {
            Progress::new("Solving", found as u64, "eigenoptions").of(self.count as u64)
        };
        let spectrum = solver
            .seed(self.seed)
            .observer(&progress(0).repeated_to(&self.observer))
            .solve(&graph)?;
        // Each null vector is positive on its own part of the graph, and 0 elsewhere.
        let null = |at: usize| spectrum.vectors()[..zeros].iter().map(|null| null[at]).sum::<f64>();
        let null: Vec<f64> = (0..mdp.state_count()).map(null).collect();

        let option = |index: usize| {
            let eigenvector = zeros + index / 2;
            let is_negated = index % 2 == 1;
            let smooth =
                spectrum.vectors()[eigenvector].iter().zip(&null).map(|(x, null)| x / null);
            let size = smooth.clone().fold(0.0, |size: f64, x| size.max(x.abs()));
            let scale = if is_negated { -GRID } else { GRID } / size;
            let purpose: Vec<f64> = smooth.map(|x| (x * scale).round() / GRID + 0.0).collect();
            let option = self.climb(mdp, &purpose, &progress(index).repeated_to(&self.observer))?;
            progress(index + 1).report(&self.observer)?;
            Ok(Eigenoption { eigenvector, is_negated, purpose, option })
        };
        (0..self.count).map(option).collect()
    }

    /// Solves the model that pays the rise of `purpose`, with one more action that stops.
    fn climb(
        &self,
        mdp: &FiniteMdp,
        purpose: &[f64],
        observer: &dyn Observer,
    ) -> Result<MarkovOption, SpectralError> {
        let stop = ActionId(mdp.action_count() as u32);
        let end = StateId(purpose.len() as u32);
        let mut builder = MdpBuilder::new(purpose.len() + 1);
        for state in mdp.states() {
            let rise = |next: StateId| purpose[next.index()] - purpose[state.index()];
            for choice in mdp.choices(state) {
                let outcomes = choice.outcomes().map(|o| Outcome { reward: rise(o.next), ..o });
                builder.action(state, choice.action, outcomes)?;
            }
            builder.action(state, stop, [Outcome::new(end, 1.0, 0.0)])?;
        }
        let solver =
            Solver::new().discount(self.discount).tolerance(TOLERANCE / (1.0 - self.discount));
        let solution = solver.observer(observer).solve(&builder.build()?)?;
        let action = |state| {
            let best = solution.optimal_actions(state);
            best.first().copied().filter(|_| !best.contains(&stop))
        };
        Ok(MarkovOption::of_policy(mdp.states().map(action).collect())?)
    }
}
