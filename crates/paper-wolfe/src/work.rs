//! The operations that one task takes to solve, on its own states and on their quotient.

use mdp_core::observe::Silent;
use mdp_core::{FiniteMdp, Seed, Solver};
use mdp_experiments::paper::{Context, Result};
use mdp_experiments::{Search, Trial};
use mdp_report::mean;
use smdp_homomorphism::{Minimizer, Quotient, SampledQ, SolvedTask, SweepCounter};

use crate::settings::Settings;

/// Q-learning's error is checked whenever its updates have grown by one part in this many, which is
/// how precisely its work is measured.
const CHECK_GROWTH: u64 = 30;
/// The fewest updates between two checks.
const CHECK_INTERVAL: u64 = 100;

/// One figure on the task's own states, and the same on its quotient.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Both<T> {
    pub(crate) ground: T,
    pub(crate) quotient: T,
}

/// Where a run of Q-learning stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Learned {
    pub(crate) operations: f64,
    /// The mean error of the values, over the states in which the task runs.
    pub(crate) error: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Work {
    pub(crate) states: Both<usize>,
    /// The operations that it takes to find the quotient.
    pub(crate) finding: f64,
    /// Value iteration that backs up every state in every sweep.
    pub(crate) full_sweeps: Both<f64>,
    /// Value iteration that skips the states whose successors have not changed.
    pub(crate) lean_sweeps: Both<f64>,
    pub(crate) learning: Vec<Both<Learned>>,
}

impl Work {
    pub(crate) fn measure(
        settings: &Settings,
        context: Context,
        task: &SolvedTask,
    ) -> Result<Self> {
        let mdp = task.option_mdp();
        let (quotient, finding) = Minimizer::new().minimize_counting(mdp)?;
        let [full, lean] = sweeps(mdp, settings.discount)?;
        let [small_full, small_lean] = sweeps(quotient.mdp(), settings.discount)?;

        let exact = Solver::new().discount(settings.discount).tolerance(1e-9).solve(mdp)?;
        let ground = Learning { settings, mdp, quotient: None, exact: exact.values() };
        let small = Learning { quotient: Some(&quotient), ..ground };
        let learning = context.run(context.seed, settings.saving.runs, |_, seed| {
            let context = context.share(0.0);
            Ok(Both { ground: ground.tuned(context, seed)?, quotient: small.tuned(context, seed)? })
        })?;
        Ok(Self {
            states: Both { ground: task.state_count(), quotient: task.block_count() },
            finding: finding as f64,
            full_sweeps: Both { ground: full, quotient: small_full },
            lean_sweeps: Both { ground: lean, quotient: small_lean },
            learning,
        })
    }
}

/// The transitions that value iteration reads with full sweeps, and with lean ones.
fn sweeps(mdp: &FiniteMdp, discount: f64) -> Result<[f64; 2]> {
    let rewards = (0..mdp.choice_count()).map(|choice| mdp.choice(choice).expected_reward());
    let worst = rewards.fold(0.0, f64::min) / (1.0 - discount);
    let work = SweepCounter::new(discount, worst).count(mdp, &Silent)?;
    let work = work.ok_or("value iteration did not converge")?;
    Ok([work.sweeps * mdp.transition_count() as u64, work.transitions].map(|count| count as f64))
}

#[derive(Clone, Copy)]
struct Learning<'a> {
    settings: &'a Settings,
    mdp: &'a FiniteMdp,
    quotient: Option<&'a Quotient>,
    exact: &'a [f64],
}

impl Learning<'_> {
    /// Searches for the half-life on the tuning branch of `seed`, and runs the best on `seed` itself.
    fn tuned(self, context: Context, seed: Seed) -> Result<Learned> {
        // The middle half-life runs first, so that its loss can cut the others' runs short.
        let mut others = self.settings.saving.half_lives.clone();
        let middle = others.remove((others.len() - 1) / 2);
        let mut rounds = [vec![middle], others].into_iter();
        let loss = |it: &Trial<f64>| Ok(self.run(*it.variant, it.hopeless, it.seed)?.operations);
        let tuned = context.search(
            Search::new(1).drop_hopeless(),
            seed,
            |_| rounds.next().unwrap_or_default(),
            |trials| trials.iter().map(loss).collect(),
        )?;
        self.run(tuned.best, f64::INFINITY, seed)
    }

    /// Learns until the error is within the tolerance, or the operations pass `hopeless`.
    fn run(self, half_life: f64, hopeless: f64, seed: Seed) -> Result<Learned> {
        let Settings { discount, saving, .. } = self.settings;
        let learner = SampledQ::new(*discount, half_life);
        let mut agent = match self.quotient {
            Some(quotient) => learner.agent_through(self.mdp, quotient)?,
            None => learner.agent(self.mdp)?,
        };
        let rng = &mut seed.rng();
        loop {
            agent.learn(CHECK_INTERVAL.max(agent.updates() / CHECK_GROWTH), rng);
            let values = agent.values()?;
            let live = self.mdp.states().filter(|&state| !self.mdp.is_terminal(state));
            let errors =
                live.map(|state| (values[state.index()] - self.exact[state.index()]).abs());
            let error = mean(&Vec::from_iter(errors));
            let operations = agent.operations() as f64;
            let is_spent = operations > hopeless || agent.updates() >= saving.most_updates;
            if error <= saving.tolerance || is_spent {
                return Ok(Learned { operations, error });
            }
        }
    }
}
