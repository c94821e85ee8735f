//! Section 4: the exact models are the best ones, and the learned models approach them.

use dyna_lambda::{Dyna, ExactModels, Horizon, LinearModel, Schedule, run_episode};
use mdp_core::{ActionId, FeatureTable, FiniteMdp, Outcome, Policy, Seed};
use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting};
use rand::RngExt;

use crate::methods::logarithmic_episodes;

const RANDOM_CHAINS: usize = 50;

/// The errors are convex, so an entry that no such nudge improves is within half of it of the best.
const NUDGE: f64 = 1e-4;

/// Residuals below this are rounding, and are reported as this.
const ROUNDING: f64 = 1e-12;

/// What the exact models of one chain achieve.
struct Checks {
    transition_rise: f64,
    reward_rise: f64,
    bellman_residual: f64,
    largest_after_200_steps: f64,
}

impl Checks {
    fn of(mdp: &FiniteMdp, features: &FeatureTable, discount: f64) -> Result<Self> {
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

        let mut models = vec![exact.lambda(Horizon::Infinite, 0.9)?];
        for steps in [1, 2, 3, 5, 10] {
            models.extend([exact.iterated(steps), exact.lambda(Horizon::Steps(steps), 0.9)?]);
        }
        let mut bellman_residual = ROUNDING;
        for model in &models {
            bellman_residual = bellman_residual
                .max(largest_gap(&model.backup(exact.fixed_point())?, exact.fixed_point()));
        }
        Ok(Self {
            transition_rise: (0..features.dimension())
                .map(for_unit_vector)
                .fold(f64::INFINITY, f64::min),
            reward_rise: least_rise(exact.one_step().rewards().into(), &|outcome| outcome.reward),
            bellman_residual,
            largest_after_200_steps: exact
                .iterated(200)
                .successors()
                .flatten()
                .fold(0.0, |most, entry| entry.abs().max(most)),
        })
    }

    /// Thirty states and five random features, which cannot hold the true values.
    fn of_a_random_chain(seed: Seed) -> Result<Self> {
        let mut rng = seed.child("features", 0).rng();
        let features = FeatureTable::dense(5, (0..30 * 5).map(|_| rng.random()).collect())?;
        Self::of(&mdp_domains::garnet(30, 1, 6, seed)?, &features, 0.9)
    }
}

pub(crate) fn exact_models(
    context: Context,
    chain: &BoyanChain,
    findings: &mut Findings,
) -> Result<()> {
    let seed = context.seed.child("theorems", 0);
    let mut checks = context
        .runner
        .run("Theorems", seed, RANDOM_CHAINS, |_, seed| Checks::of_a_random_chain(seed))?;
    checks.push(Checks::of(chain.mdp(), chain.features(), 1.0)?);
    let least = |field: fn(&Checks) -> f64| {
        Estimate::exact(checks.iter().map(field).fold(f64::INFINITY, f64::min))
    };
    let most =
        |field: fn(&Checks) -> f64| Estimate::exact(checks.iter().map(field).fold(0.0, f64::max));

    let chains = format!("on Boyan's chain and {RANDOM_CHAINS} random ones,");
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

pub(crate) fn learned_models(
    context: Context,
    chain: &BoyanChain,
    findings: &mut Findings,
) -> Result<()> {
    let exact = ExactModels::new(&Policy::uniform(chain.mdp()), chain.features(), 1.0)?;
    let (episodes, sets) = (logarithmic_episodes(10_000), context.scale.pick(30, 10));
    let gaps = |learned: LinearModel| {
        let transitions =
            largest_gap(learned.successors().flatten(), exact.one_step().successors().flatten());
        [transitions, largest_gap(learned.rewards(), exact.one_step().rewards())]
    };
    let runs = context.runner.run(
        "Learned models",
        context.seed.child("models", 0),
        sets,
        |_, seed| {
            let mut dyna =
                Dyna::gradient(Schedule::by_step(0.5, 10.0)).planning_steps(0).learner(4, seed)?;
            let (mut rng, mut measured) = (seed.child("trajectories", 0).rng(), Vec::new());
            for episode in 1..=10_000 {
                run_episode(
                    &mut dyna,
                    chain.mdp(),
                    chain.features(),
                    |_, _| ActionId(0),
                    u32::MAX,
                    &mut rng,
                )?;
                if episodes.contains(&episode) {
                    measured.extend(dyna.one_step_model().map(gaps));
                }
            }
            Result::<_>::Ok(measured)
        },
    )?;

    let mut series = Vec::new();
    for (part, (id, name)) in [("transitions", "F"), ("rewards", "f")].into_iter().enumerate() {
        let of_part = runs.iter().map(|run| run.iter().map(|gaps| gaps[part]).collect()).collect();
        let curves = Curves::new(episodes.iter().copied().map(f64::from), of_part)?;
        series.push(Series::line(format!("Largest error in {name}"), part, curves.mean()?));
        Claims::new(findings, "Equation 1", Setting::AsPrinted).add(
            &format!("learned_{id}_approach_the_exact_ones"),
            &format!("Gradient descent estimates the exact {name}."),
            "its largest error after 10,000 episodes over that after 100",
            Rule::Below(0.5),
            Estimate::paired_ratio(&curves.at(10_000.0)?, &curves.at(100.0)?)?,
        );
    }
    let (x, y) =
        (Axis::logarithmic("Episodes"), Axis::logarithmic("Distance from the exact model"));
    let chart = Chart { title: "The model of gradient Dyna".into(), x, y, series };
    findings.figures.push(Figure::charts("learned-model", &[chart])?.captioned(
        "The learned model",
        format!("How the F and f of equation 1 approach those of Theorems 1 and 2, over {sets} runs, with 95% bands."),
    ));
    Ok(())
}

fn largest_gap<'a>(
    first: impl IntoIterator<Item = &'a f64>,
    second: impl IntoIterator<Item = &'a f64>,
) -> f64 {
    first.into_iter().zip(second).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
