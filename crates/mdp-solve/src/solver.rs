//! The solver that users call.

use mdp_model::observe::{Observer, Silent, Stopped};
use mdp_model::{FiniteMdp, Policy, StateId};

use crate::induction::{FiniteHorizon, Visit};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::settings::Settings;
use crate::tolerance::Tolerance;
use crate::{
    Criterion, EndlessRuns, Objective, Reach, Solution, SolveError, Stage, average, total,
};

/// Finds optimal values and actions, with a proven bound on the error.
///
/// ```
/// use mdp_solve::{Objective, Solver};
/// use mdp_model::{ActionId, MdpBuilder, Outcome, StateId};
///
/// let (broken, fixed) = (StateId(0), StateId(1));
/// let (replace, retry) = (ActionId(0), ActionId(1));
/// let mut builder = MdpBuilder::new(2);
/// builder.action(broken, replace, [Outcome::new(fixed, 1.0, 5.0)])?;
/// builder.action(broken, retry, [Outcome::new(fixed, 0.25, 1.0), Outcome::new(broken, 0.75, 1.0)])?;
///
/// let solution = Solver::new().objective(Objective::Min).solve(&builder.build()?)?;
/// assert!((solution.values()[broken.index()] - 4.0).abs() <= solution.error_bound());
/// assert_eq!(solution.action(broken), Some(retry));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solver<O = Silent> {
    pub(crate) settings: Settings,
    pub(crate) observer: O,
}

impl Default for Solver {
    fn default() -> Self {
        let settings = Settings {
            criterion: Criterion::Total,
            discount: 1.0,
            objective: Objective::Max,
            endless_runs: EndlessRuns::TotalReward,
            tolerance: Tolerance::DEFAULT,
        };
        Self { settings, observer: Silent }
    }
}

impl Solver {
    /// Maximises the undiscounted reward.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<O: Observer> Solver<O> {
    /// Sets what a value is. By default it is the total reward of a whole run.
    #[must_use]
    pub fn criterion(self, criterion: Criterion) -> Self {
        Self { settings: Settings { criterion, ..self.settings }, ..self }
    }

    /// Counts only the first so many `steps`: short for [`Criterion::Horizon`].
    #[must_use]
    pub fn horizon(self, steps: u32) -> Self {
        self.criterion(Criterion::Horizon(steps))
    }

    /// Asks for the probability of reaching one of the `goals`, within the horizon if there is one.
    /// It comes after all other settings.
    #[must_use]
    pub fn reaching(self, goals: &[StateId]) -> Reach<'_, O> {
        Reach { solver: self, goals }
    }

    /// Sets the discount, in [0, 1]. The default is 1.
    #[must_use]
    pub fn discount(self, discount: f64) -> Self {
        Self { settings: Settings { discount, ..self.settings }, ..self }
    }

    /// Sets whether to maximise or minimise.
    #[must_use]
    pub fn objective(self, objective: Objective) -> Self {
        Self { settings: Settings { objective, ..self.settings }, ..self }
    }

    /// Sets what a run that never ends is worth.
    #[must_use]
    pub fn endless_runs(self, endless_runs: EndlessRuns) -> Self {
        Self { settings: Settings { endless_runs, ..self.settings }, ..self }
    }

    /// Sets the largest error allowed in any value. By default each state is allowed 1e-6, or 1e-10
    /// of its own value if that is more.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self {
            settings: Settings { tolerance: Tolerance::new(tolerance, 0.0), ..self.settings },
            ..self
        }
    }

    /// Reports to `observer` about once for each pass over the model, with the best bound so far.
    /// If it replies `Stopped`, the call fails with [`SolveError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> Solver<&dyn Observer> {
        Solver { settings: self.settings, observer }
    }

    /// The optimal values and actions of `mdp`.
    ///
    /// # Errors
    /// On a setting out of range, on a model whose values are not defined, and if no bound within the
    /// tolerance could be proven.
    pub fn solve(&self, mdp: &FiniteMdp) -> Result<Solution, SolveError> {
        solve(&self.settings, mdp, None, &self.observer)
    }

    /// The values of `policy`. They are those of its [chain](Policy::chain), so the solution's one
    /// action stands for the policy.
    ///
    /// # Errors
    /// As [`Self::solve`].
    pub fn evaluate(&self, policy: &Policy) -> Result<Solution, SolveError> {
        self.solve(&policy.chain()?)
    }

    /// Like [`Self::solve`], and shows `visit` the policy for each number of steps left, from 1 to
    /// the horizon. Together they earn the values. None is stored, so memory does not grow with them.
    ///
    /// ```
    /// use mdp_model::{ActionId, MdpBuilder, Outcome, StateId};
    /// use mdp_solve::Solver;
    ///
    /// let (seed, tree) = (StateId(0), StateId(1));
    /// let (eat, plant) = (ActionId(0), ActionId(1));
    /// let mut builder = MdpBuilder::new(2);
    /// builder.action(seed, eat, [Outcome::new(seed, 1.0, 2.0)])?;
    /// builder.action(seed, plant, [Outcome::new(tree, 1.0, 0.0)])?;
    /// builder.action(tree, eat, [Outcome::new(tree, 1.0, 3.5)])?;
    ///
    /// let mut actions = Vec::new();
    /// let solution = Solver::new().horizon(3).schedule(&builder.build()?, |stage| {
    ///     actions.extend(stage.actions[seed.index()]);
    ///     Ok(())
    /// })?;
    /// assert_eq!(actions, [eat, eat, plant]);
    /// assert_eq!(solution.values(), [7.0, 10.5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::solve`], if there is no horizon, and if `visit` stops the work.
    pub fn schedule(
        &self,
        mdp: &FiniteMdp,
        mut visit: impl FnMut(Stage<'_>) -> Result<(), Stopped>,
    ) -> Result<Solution, SolveError> {
        self.settings.require_a_horizon()?;
        solve(&self.settings, mdp, Some(&mut visit), &self.observer)
    }
}

fn solve(
    settings: &Settings,
    mdp: &FiniteMdp,
    visit: Option<Visit>,
    observer: &dyn Observer,
) -> Result<Solution, SolveError> {
    settings.check_settings()?;
    let meter = &mut Meter::new(mdp.state_count(), observer);
    match settings.criterion {
        Criterion::Total => total::solve(settings, mdp, meter),
        Criterion::Average => average::solve(settings, mdp, meter),
        Criterion::Horizon(steps) => {
            let Settings { discount, tolerance, .. } = *settings;
            let problem = &Problem::new(mdp, discount, settings.sign(), EndlessRuns::TotalReward);
            let last_values = vec![0.0; mdp.state_count()];
            FiniteHorizon { problem, steps, last_values, tolerance }.solve(visit, meter)
        }
    }
}
