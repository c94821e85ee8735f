//! Section 4: the exact models are the best ones.

use dyna_lambda::{ExactModels, Horizon};
use mdp_core::{FeatureTable, FiniteMdp, Outcome, Policy, Seed};
use mdp_domains::BoyanChain;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting};
use rand::RngExt;

use crate::settings::Settings;

/// The errors are convex, so an entry that no such nudge improves is within half of it of the best.
const NUDGE: f64 = 1e-4;

/// Residuals below this are rounding, and are reported as this.
const ROUNDING: f64 = 1e-12;

/// What the exact models of one chain achieve.
#[derive(Clone, Debug)]
struct Checks {
    transition_rise: f64,
    reward_rise: f64,
    bellman_residual: f64,
    largest_after_200_steps: f64,
}

impl Checks {
    fn of(mdp: &FiniteMdp, features: &FeatureTable, discount: f64, lambda: f64) -> Result<Self> {
        let policy = Policy::uniform(mdp);
        let exact = ExactModels::new(&policy, features, discount)?;

        // The least rise in ‖Φx − E[target]‖²_D when one entry of x moves, from the chain itself.
        let least_rise = |best: Vec<f64>, target: &dyn Fn(Outcome) -> f64| {
            let error = |x: &[f64]| -> f64 {
                let square = |(state, weight): (_, &f64)| {
                    let expected: f64 =
                        policy.outcomes(state).map(|o| o.probability * target(o)).sum();
                    let miss = features.row(state).dot(x) - expected;
                    weight * miss * miss
                };
                mdp.states().zip(exact.distribution()).map(square).sum()
            };
            let rise = |(at, nudge): (usize, f64)| {
                let mut moved = best.clone();
                moved[at] += nudge;
                (error(&moved) - error(&best)) / (NUDGE * NUDGE)
            };
            (0..best.len())
                .flat_map(|at| [(at, NUDGE), (at, -NUDGE)])
                .map(rise)
                .fold(f64::INFINITY, f64::min)
        };
        // Fᵀθ is linear in θ, as is the best fit, so the unit vectors stand for all θ.
        let for_unit_vector = |feature: usize| {
            let column = features.column(feature);
            least_rise(exact.one_step().successors().map(|row| row[feature]).collect(), &|o| {
                column[o.next.index()]
            })
        };

        let mut models = vec![exact.lambda(Horizon::Infinite, lambda)?];
        for steps in [1, 2, 3, 5, 10] {
            models.extend([exact.iterated(steps), exact.lambda(Horizon::Steps(steps), lambda)?]);
        }
        let mut bellman_residual = ROUNDING;
        for model in &models {
            bellman_residual = bellman_residual
                .max(largest_gap(&model.backup(exact.fixed_point())?, exact.fixed_point()));
        }
        let rises = (0..features.dimension()).map(for_unit_vector);
        Ok(Self {
            transition_rise: rises.fold(f64::INFINITY, f64::min),
            reward_rise: least_rise(exact.one_step().rewards().into(), &|outcome| outcome.reward),
            bellman_residual,
            largest_after_200_steps: exact
                .iterated(200)
                .successors()
                .flatten()
                .fold(0.0, |most, entry| entry.abs().max(most)),
        })
    }

    /// Its features are random, so they cannot hold the true values.
    fn of_a_random_chain(
        Settings { theorems, learner, .. }: &Settings,
        seed: Seed,
    ) -> Result<Self> {
        let mut rng = seed.child("features", 0).rng();
        let entries = (0..theorems.states * theorems.features).map(|_| rng.random()).collect();
        let features = FeatureTable::dense(theorems.features, entries)?;
        let mdp = mdp_domains::garnet(theorems.states, 1, theorems.successors, seed)?;
        Self::of(&mdp, &features, theorems.discount, learner.lambda)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Theorems {
    /// Those of the random chains, and then of Boyan's.
    checks: Vec<Checks>,
}

impl Experiment for Theorems {
    type Settings = Settings;

    const NAME: &str = "theorems";
    const PROSE: &str = include_str!("../prose/theorems.md");
    const COST: f64 = 0.01;

    fn check(settings: &Settings) -> Result<()> {
        let states = settings.theorems.states;
        settings.chain.check()?;
        check_range("learner.lambda", settings.learner.lambda, 0.0..=1.0)?;
        check_range("theorems.chains", settings.theorems.chains, 0..=10_000)?;
        check_range("theorems.states", settings.theorems.states, 2..=300)?;
        check_range("theorems.successors", settings.theorems.successors, 2..=states)?;
        check_range("theorems.features", settings.theorems.features, 1..=states.min(50))?;
        Ok(check_range("theorems.discount", settings.theorems.discount, 0.0..=0.9999)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let seed = context.seed.child("theorems", 0);
        let mut checks = context.share(1.0).run(seed, settings.theorems.chains, |_, seed| {
            Checks::of_a_random_chain(settings, seed)
        })?;
        let chain = BoyanChain::new(settings.chain.features)?;
        checks.push(Checks::of(chain.mdp(), chain.features(), 1.0, settings.learner.lambda)?);
        Ok(Self { checks })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let checks = &self.checks;
        let least = |field: fn(&Checks) -> f64| {
            Estimate::exact(checks.iter().map(field).fold(f64::INFINITY, f64::min))
        };
        let most = |field: fn(&Checks) -> f64| {
            Estimate::exact(checks.iter().map(field).fold(0.0, f64::max))
        };

        let chains = format!("on Boyan's chain and {} random ones,", settings.theorems.chains);
        Claims::new(findings, "Theorem 1", Setting::AsPrinted).add(
            "theorem1",
            "F is the linear model that best predicts the next value, for all weights.",
            &format!("least rise of the squared error when an entry of F moves by ε = ±{NUDGE}, in units of ε², {chains}"),
            Rule::Above(0.0),
            least(|checks| checks.transition_rise),
        );
        Claims::new(findings, "Theorem 2", Setting::AsPrinted).add(
            "theorem2",
            "f is the linear model that best predicts the next reward.",
            &format!("least rise of the squared error when an entry of f moves by ε = ±{NUDGE}, in units of ε², {chains}"),
            Rule::Above(0.0),
            least(|checks| checks.reward_rise),
        );
        Claims::new(findings, "Section 4", Setting::AsPrinted)
            .add(
                "equation3",
                "The TD fixed point solves the k-step Bellman equation of the iterated model and of the λ-model.",
                &format!("largest residual for k up to 10 and ∞, or {ROUNDING:e} if that is more, {chains}"),
                Rule::Below(1e-9),
                most(|checks| checks.bellman_residual),
            )
            .add(
                "iterated_model_vanishes",
                "The iterated transition model vanishes as k grows.",
                &format!("largest entry at k = 200, {chains}"),
                Rule::Below(1e-6),
                most(|checks| checks.largest_after_200_steps),
            );
        Ok(())
    }

    fn draw(&self, _: &Settings, _: &mut Section) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn largest_gap<'a>(
    first: impl IntoIterator<Item = &'a f64>,
    second: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    first.into_iter().zip(second).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
