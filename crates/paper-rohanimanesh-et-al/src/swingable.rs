//! The paper's learner and feature sets, on a pendulum whose motor is just strong enough.

use actor_critic::gaussian::{Deviation, GaussianError, Rates};
use mdp_core::features::Rescaled;
use mdp_core::learn::LearnError;
use mdp_core::{FeatureBuffer, FeatureVector, Features, Rng, Seed};
use mdp_domains::{Pendulum, PendulumSettings};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_ends, check_range};
use mdp_experiments::{Curves, log_uniform};
use mdp_report::{
    Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, Table, mean,
};

use crate::balance::{NEAR, STEPS_A_SECOND, Test, circle_mesh};
use crate::costs::PERTURBED;
use crate::feature_sets::{AnyFeatures, Set};
use crate::lab::{AT_REST, Lab, State};
use crate::limits::planned_torques;
use crate::settings::{MAX_RATE, Settings, SwingableSettings, check_mesh};
use crate::trial;

const SETS: [Set; 6] =
    [Set::Pvf, Set::Barycentric, Set::Unit, PERTURBED, Set::Rbf, Set::Polynomial];
/// A reported run is tested after each of so many equal parts.
const CHECKPOINTS: usize = 4;

/// Features that see the speed in units of the top speed, so that they cover the whole swing.
struct Stretched<'a> {
    features: Rescaled<AnyFeatures<'a>>,
    top_speed: f64,
}

impl Features<State> for Stretched<'_> {
    fn dimension(&self) -> usize {
        self.features.dimension()
    }

    fn vector<'a>(&'a self, state: &State, buffer: &'a mut FeatureBuffer) -> FeatureVector<'a> {
        self.features.vector(&[state[0], state[1] / self.top_speed], buffer)
    }
}

/// The settings of the learner that are tuned.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    rates: Rates,
    deviation: f64,
    lambda: f64,
}

impl Candidate {
    fn draw(SwingableSettings { ranges, .. }: &SwingableSettings, rng: &mut Rng) -> Self {
        Self {
            rates: Rates {
                critic: log_uniform(ranges.critic, rng),
                actor: log_uniform(ranges.actor, rng),
            },
            deviation: log_uniform(ranges.deviation, rng),
            lambda: 1.0 - log_uniform(ranges.trace_loss, rng),
        }
    }
}

/// The tests of one run, which end early if it blows up.
struct Learned {
    costs: Vec<f64>,
    balances: bool,
}

impl Learned {
    /// The cost at a `checkpoint`. A run that has blown up counts as untrained.
    fn cost(&self, checkpoint: usize, lab: &Lab) -> f64 {
        self.costs.get(checkpoint).copied().unwrap_or(lab.pendulum.cost(AT_REST, 0.0))
    }
}

/// How one set did.
#[derive(Clone, Debug)]
struct Outcome {
    /// For each search, the mean cost of its runs at each checkpoint.
    curves: Curves,
    final_costs: Vec<f64>,
    balanced_runs: usize,
    /// The searches with a run that balances.
    balanced_searches: usize,
    blown_up_runs: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Swingable {
    /// Of each of [`SETS`].
    outcomes: Vec<Outcome>,
    /// Of the policy that dynamic programming finds.
    planned: Test,
    hanging_cost: f64,
    /// The percent of the tree's nodes above the pivot.
    high_nodes: f64,
}

impl Swingable {
    /// The cost with the best other set less that with PVFs, in the median search.
    fn lead_of_pvfs(&self) -> Result<Estimate> {
        let pvfs = &self.outcomes[0].final_costs;
        let mut leads = Vec::new();
        for rival in &self.outcomes[1..] {
            let each = rival.final_costs.iter().zip(pvfs).map(|(theirs, own)| theirs - own);
            leads.push(Estimate::median(&Vec::from_iter(each))?);
        }
        Ok(Estimate::least(&leads)?)
    }
}

impl Experiment for Swingable {
    type Settings = Settings;

    const NAME: &str = "swingable";
    const PROSE: &str = include_str!("../prose/swingable.md");
    const COST: f64 = 4.0;

    fn check(settings: &Settings) -> Result<()> {
        trial::check(settings)?;
        let swingable = &settings.swingable;
        check_range("swingable.max_torque", swingable.max_torque, 0.2..=10.0)?;
        check_range("swingable.top_speed", swingable.top_speed, 0.1..=20.0)?;
        check_range("swingable.steps", swingable.steps, CHECKPOINTS..=100_000_000)?;
        // The interval of a median needs six.
        check_range("swingable.searches", swingable.searches, 6..=1000)?;
        check_range("swingable.candidates", swingable.candidates, 1..=1000)?;
        check_range("swingable.runs", swingable.runs, 1..=100)?;
        check_range("swingable.test_noise", swingable.test_noise, 0.0..=10.0)?;
        check_mesh("swingable.planning.mesh", swingable.planning.mesh, 200)?;
        check_range("swingable.planning.torques", swingable.planning.torques, 2..=101)?;
        check_range("swingable.planning.discount", swingable.planning.discount, 0.5..=0.9999)?;
        let ranges = &swingable.ranges;
        for (name, ends, most) in [
            ("critic", ranges.critic, MAX_RATE),
            ("actor", ranges.actor, MAX_RATE),
            ("deviation", ranges.deviation, 10.0),
            ("trace_loss", ranges.trace_loss, 1.0),
        ] {
            check_ends(&format!("swingable.ranges.{name}"), ends, 1e-9..=most)?;
        }
        Ok(())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let SwingableSettings { max_torque, top_speed, .. } = settings.swingable;
        let pendulum =
            Pendulum::new(PendulumSettings { max_torque, ..settings.pendulum.settings() })?;
        let lab = Lab::on(pendulum, top_speed, settings, context)?;
        let context = context.branch("swingable").share(1.0 / SETS.len() as f64);
        let outcomes = SETS.into_iter().map(|set| tune_and_run(context, &lab, set));
        let high_nodes = lab.nodes.iter().filter(|[angle, _]| *angle > 0.0).count();
        Ok(Self {
            outcomes: outcomes.collect::<Result<_>>()?,
            planned: plan(&lab, context.seed.child("planned", 0))?,
            hanging_cost: pendulum.cost(AT_REST, 0.0),
            high_nodes: 100.0 * high_nodes as f64 / lab.nodes.len() as f64,
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("swingable.planned.cost", self.planned.cost);
        findings.metric("swingable.nodes_above_the_pivot", self.high_nodes);
        let mut balanced = Vec::new();
        for (set, outcome) in SETS.iter().zip(&self.outcomes) {
            let cost = Estimate::median(&outcome.final_costs)?.value;
            findings.metric(format!("swingable.{}.cost", set.id()), cost);
            balanced
                .push(trial::percent_of(outcome.balanced_searches, settings.swingable.searches)?);
        }
        let pvfs = &self.outcomes[0].final_costs;
        Claims::new(findings, "Our question", Setting::Extension)
            .add(
                "swingable.can_swing_up",
                "With the stronger motor, does a planned policy swing the pendulum up and hold it?",
                "its cost a step, which only a pendulum near upright keeps so low,",
                Rule::Below(0.5 * NEAR * NEAR),
                Estimate::exact(self.planned.cost),
            )
            .add(
                "swingable.is_learned",
                "Does the paper's learner learn that swing-up, with any of the paper's feature sets?",
                "percent of searches with a run that swings up and balances, for the best set,",
                Rule::Above(50.0),
                Estimate::greatest(&balanced)?,
            )
            .add(
                "swingable.pvfs_lower_the_cost",
                "Does it lower the cost there with PVFs?",
                "the cost of hanging at rest less that of the learned policy, in the median search,",
                Rule::Above(0.0),
                Estimate::median(pvfs)?.map(|cost| self.hanging_cost - cost),
            );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let mut series = Vec::new();
        let mut table =
            Table::new(["Features", "Cost a step", "Runs that balance", "Runs that blew up"]);
        for (style, (set, outcome)) in SETS.iter().zip(&self.outcomes).enumerate() {
            let name = set.name(&settings.features);
            let mut points = vec![(0.0, Estimate::exact(self.hanging_cost))];
            for steps in checkpoints(&settings.swingable) {
                points.push((steps, Estimate::median(&outcome.curves.at(steps)?)?));
            }
            series.push(Series::line(&name, style, points).faint());
            table.push([
                name.into(),
                format!("{:.4}", Estimate::median(&outcome.final_costs)?).into(),
                outcome.balanced_runs.into(),
                outcome.blown_up_runs.into(),
            ]);
        }
        let height = |(step, state): (u32, &State)| {
            let angle = Pendulum::wrap(state[0] - Pendulum::HANGING).abs();
            (f64::from(step) / STEPS_A_SECOND, Estimate::exact(angle))
        };
        let swing = (0..).zip(&self.planned.states[..self.planned.states.len() / 2]).map(height);
        let charts = [
            Chart {
                title: "What the learner finds".into(),
                x: Axis::linear("Steps of learning"),
                y: Axis::linear("Cost a step"),
                series,
            },
            Chart {
                title: "What is possible".into(),
                x: Axis::linear("Seconds"),
                y: Axis::linear("Angle from hanging, either way (rad)"),
                series: vec![Series::line("The planned policy", 0, swing)],
            },
        ];
        section
            .fill("planned", format!("{:.4}", self.planned.cost))
            .fill("lead", format!("{:.2}", self.lead_of_pvfs()?))
            .fill("hanging", format!("{:.2}", self.hanging_cost))
            .fill("high", format!("{:.1}", self.high_nodes))
            .figure(Figure::charts("swingable", &charts)?)?;
        section.table("table", table)
    }
}

/// Tests the policy that dynamic programming finds on a mesh of the whole circle.
fn plan(lab: &Lab, seed: Seed) -> Result<Test> {
    let SwingableSettings { top_speed, test_noise, ref planning, .. } = lab.settings.swingable;
    let mesh = circle_mesh(planning.mesh, top_speed)?;
    let torques = planned_torques(&lab.pendulum, &mesh, planning.torques, planning.discount)?;
    let mut buffer = FeatureBuffer::default();
    let policy = |state: &State| Ok(mesh.vector(state, &mut buffer).dot(&torques));
    Test::run(&lab.pendulum, policy, test_noise, &mut seed.rng())
}

/// The steps after which a reported run is tested.
fn checkpoints(swingable: &SwingableSettings) -> impl Iterator<Item = f64> {
    (1..=CHECKPOINTS).map(|part| (part * swingable.steps / CHECKPOINTS) as f64)
}

fn tune_and_run(context: Context, lab: &Lab, set: Set) -> Result<Outcome> {
    let swingable = &lab.settings.swingable;
    let within = context.share(0.0);
    let searches = context.run(context.seed, swingable.searches, |_, seed| {
        // The runs of one search share the nodes of their unit features, and so their scale.
        let factor = Rescaled::to_mean_square(set.features(lab, seed)?, &lab.nodes, 1.0)?.factor();
        let run = |candidate: Candidate, checkpoints, run_seed| {
            let features = set.features(lab, if set == Set::Unit { seed } else { run_seed })?;
            let features = Rescaled::new(features, factor)?;
            let features = Stretched { features, top_speed: swingable.top_speed };
            learn(lab, &features, candidate, checkpoints, run_seed)
        };
        let mut rng = seed.child("candidates", 0).rng();
        let candidates = (0..swingable.candidates).map(|_| Candidate::draw(swingable, &mut rng));
        let loss = |&candidate: &Candidate, _, seed| Ok(run(candidate, 1, seed)?.cost(0, lab));
        let best = within.tune(seed, &Vec::from_iter(candidates), 1, loss)?.best;
        within.run(seed, swingable.runs, |_, seed| run(best, CHECKPOINTS, seed))
    })?;

    let mean_costs = |runs: &Vec<Learned>| {
        let at =
            |checkpoint| mean(&Vec::from_iter(runs.iter().map(|run| run.cost(checkpoint, lab))));
        Vec::from_iter((0..CHECKPOINTS).map(at))
    };
    let curves = Curves::new(checkpoints(swingable), searches.iter().map(mean_costs).collect())?;
    let runs = || searches.iter().flatten();
    Ok(Outcome {
        final_costs: curves.at(swingable.steps as f64)?,
        curves,
        balanced_runs: runs().filter(|run| run.balances).count(),
        balanced_searches: searches
            .iter()
            .filter(|runs| runs.iter().any(|run| run.balances))
            .count(),
        blown_up_runs: runs().filter(|run| run.costs.len() < CHECKPOINTS).count(),
    })
}

/// Learns without resets, and tests the mean policy at so many evenly spaced `checkpoints`.
fn learn(
    lab: &Lab,
    features: &Stretched,
    candidate: Candidate,
    checkpoints: usize,
    seed: Seed,
) -> Result<Learned> {
    let SwingableSettings { steps, test_noise, .. } = lab.settings.swingable;
    let mut agent = trial::learner(lab, candidate.rates)
        .lambda(candidate.lambda)
        .deviation(Deviation::Fixed(candidate.deviation))
        .agent(features.dimension(), seed)?;
    let mut run = agent.run(&lab.pendulum, features, AT_REST)?;
    let mut rng = seed.rng();
    let mut buffer = FeatureBuffer::default();
    let mut learned = Learned { costs: Vec::new(), balances: false };
    for part in 0..checkpoints {
        for _ in part * steps / checkpoints..(part + 1) * steps / checkpoints {
            match run.step(&mut rng) {
                Err(GaussianError::Learn(LearnError::Diverged { .. })) => {
                    return Ok(Learned { balances: false, ..learned });
                }
                other => other?,
            };
        }
        let policy = |state: &State| {
            let [torque] = run.agent().policy().mean(features.vector(state, &mut buffer))?;
            Ok(torque)
        };
        let test =
            Test::run(&lab.pendulum, policy, test_noise, &mut seed.child("test", part).rng())?;
        learned.costs.push(test.cost);
        learned.balances = test.balances();
    }
    Ok(learned)
}
