//! The methods that are compared, their settings, and one run of any of them.

use dyna_lambda::{Dyna, DynaError, Evaluator, Horizon, Lstd, Schedule, Td, run_episode};
use mdp_core::learn::LearnError;
use mdp_core::{ActionId, Rng, Seed};
use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};

use crate::settings::Printed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Td,
    GradientDyna,
    Dyna(u32),
    InfiniteDyna,
    Lstd,
}

impl Method {
    /// Those of Figure 2, from the slowest.
    pub(crate) const ALL: [Self; 6] = [
        Self::Td,
        Self::GradientDyna,
        Self::Dyna(1),
        Self::Dyna(10),
        Self::InfiniteDyna,
        Self::Lstd,
    ];

    pub(crate) fn id(self) -> String {
        match self {
            Self::Td => "td".into(),
            Self::GradientDyna => "gradient_dyna".into(),
            Self::Dyna(steps) => format!("dyna_{steps}"),
            Self::InfiniteDyna => "dyna_inf".into(),
            Self::Lstd => "lstd".into(),
        }
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::Td => "TD(0)".into(),
            Self::GradientDyna => "Gradient Dyna".into(),
            Self::Dyna(steps) => format!("Dyna({steps})"),
            Self::InfiniteDyna => "Dyna(∞)".into(),
            Self::Lstd => "LSTD".into(),
        }
    }

    /// Dyna(5) never shares a chart with TD(0), nor Dyna(3) with LSTD.
    pub(crate) fn style(self) -> usize {
        match self {
            Self::Td | Self::Dyna(5) => 7,
            Self::GradientDyna => 1,
            Self::Dyna(1) => 4,
            Self::Dyna(10) => 2,
            Self::InfiniteDyna => 0,
            Self::Lstd | Self::Dyna(_) => 3,
        }
    }

    /// The method with the settings of section 6.
    pub(crate) fn as_printed(self, printed: &Printed) -> Learner {
        Learner {
            method: self,
            rate: Schedule::by_episode(printed.rate.initial, printed.rate.delay),
            model_rate: Schedule::by_step(printed.model_rate.initial, printed.model_rate.delay),
            regularisation: printed.regularisation,
            recency: Schedule::AVERAGE,
            lambda: printed.lambda,
            planning_rate: printed.planning_rate,
            planning_steps: printed.planning_steps,
        }
    }
}

/// A method with its settings, of which it reads those that it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Learner {
    pub(crate) method: Method,
    pub(crate) rate: Schedule,
    pub(crate) model_rate: Schedule,
    pub(crate) regularisation: f64,
    pub(crate) recency: Schedule,
    pub(crate) lambda: f64,
    pub(crate) planning_rate: f64,
    pub(crate) planning_steps: u32,
}

/// Where a run stands after some episodes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checkpoint {
    pub(crate) error: f64,
    pub(crate) multiply_adds: u64,
}

impl Learner {
    pub(crate) fn evaluator(
        &self,
        dimension: usize,
        seed: Seed,
    ) -> Result<Box<dyn Evaluator>, DynaError> {
        let dyna = match self.method {
            Method::Td => return Ok(Box::new(Td::new(self.rate).learner(dimension)?)),
            Method::Lstd => {
                let lstd = Lstd::new().regularisation(self.regularisation).recency(self.recency);
                return Ok(Box::new(lstd.learner(dimension)?));
            }
            Method::GradientDyna => Dyna::gradient(self.model_rate),
            Method::Dyna(steps) => Dyna::new(Horizon::Steps(steps)).model_rate(self.model_rate),
            Method::InfiniteDyna => Dyna::new(Horizon::Infinite),
        };
        let dyna = dyna
            .rate(self.rate)
            .regularisation(self.regularisation)
            .recency(self.recency)
            .lambda(self.lambda)
            .planning_rate(Schedule::constant(self.planning_rate))
            .planning_steps(self.planning_steps);
        Ok(Box::new(dyna.learner(dimension, seed)?))
    }

    /// One run, measured after each of the ascending numbers of `episodes`. The trajectories depend
    /// on `seed` alone.
    pub(crate) fn run(
        &self,
        chain: &BoyanChain,
        episodes: &[u32],
        seed: Seed,
    ) -> Result<Vec<Checkpoint>, DynaError> {
        let dimension = chain.features().dimension();
        let mut evaluator = self.evaluator(dimension, seed.child("planning", 0))?;
        let mut rng = seed.child("trajectories", 0).rng();
        let mut done = 0;
        let mut checkpoints = Vec::new();
        for &checkpoint in episodes {
            for _ in done..checkpoint {
                learn_episode(&mut *evaluator, chain, &mut rng)?;
            }
            done = checkpoint;
            let error = error_on(chain, &*evaluator)?;
            checkpoints.push(Checkpoint { error, multiply_adds: evaluator.multiply_adds() });
        }
        Ok(checkpoints)
    }
}

/// The RMSE of the `evaluator`'s values on the `chain`.
pub(crate) fn error_on(chain: &BoyanChain, evaluator: &dyn Evaluator) -> Result<f64, LearnError> {
    let dimension = chain.features().dimension();
    chain.error(evaluator.weights()).ok_or(LearnError::VectorSize { dimension })
}

/// The `error` of a run as its loss in a search. A run that broke down rules its candidate out.
pub(crate) fn loss(error: Result<f64, DynaError>) -> Result<f64> {
    match error.map_err(LearnError::from) {
        Err(LearnError::Diverged { .. }) => Ok(f64::INFINITY),
        other => Ok(other?),
    }
}

/// Shows `evaluator` one episode of the `chain`, which has only one action.
pub(crate) fn learn_episode(
    evaluator: &mut (impl Evaluator + ?Sized),
    chain: &BoyanChain,
    rng: &mut Rng,
) -> Result<(), DynaError> {
    run_episode(evaluator, chain.mdp(), chain.features(), |_, _| ActionId(0), u32::MAX, rng)?;
    Ok(())
}

/// The error curves of each learner, on shared sets of trajectories. `stage` names their seed.
pub(crate) fn error_curves(
    context: Context,
    stage: &str,
    chain: &BoyanChain,
    learners: &[Learner],
    episodes: &[u32],
    sets: usize,
) -> Result<Vec<Curves>> {
    let errors = |learner: &Learner, _: usize, seed: Seed| -> Result<Vec<f64>> {
        Ok(learner.run(chain, episodes, seed)?.iter().map(|checkpoint| checkpoint.error).collect())
    };
    let results = context.run_each(context.seed.child(stage, 0), learners, sets, errors)?;
    let curves = |runs: Vec<Vec<f64>>| -> Result<Curves> {
        Ok(Curves::new(episodes.iter().copied().map(f64::from), runs)?)
    };
    results.into_iter().map(curves).collect()
}

/// Ten numbers to a decade, evenly spaced on a logarithmic axis, from 1 to `last`.
pub(crate) fn logarithmic_episodes(last: u32) -> Vec<u32> {
    let steps = (0..).map(|step| libm::pow(10.0, f64::from(step) / 10.0).round() as u32);
    let mut episodes: Vec<u32> = steps.take_while(|&episode| episode < last).collect();
    episodes.push(last);
    episodes.dedup();
    episodes
}
