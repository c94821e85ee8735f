//! Beyond the paper: a swing-up that is really learned, on a pendulum with less friction.

use std::f64::consts::{PI, TAU};

use actor_critic::gaussian::{ActorCritic, Deviation, GaussianError, GaussianPolicy};
use mdp_core::features::Barycentric;
use mdp_core::learn::LearnError;
use mdp_core::{FeatureBuffer, Features, Seed};
use mdp_domains::{Pendulum, PendulumSettings};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{
    Axis, Chart, Claims, ColourScale, Estimate, Figure, Findings, Grid, Map, Marker, Rule, Series,
    Setting, Table,
};

use crate::balance::{NEAR, STEPS_A_SECOND, Test, circle_mesh};
use crate::lab::State;
use crate::settings::{MAX_DAMPING, Settings, SwingUpSettings, check_mesh, check_rates};
use crate::trial;

/// The mesh reaches this speed, which a fall from upright stays below.
const TOP_SPEED: f64 = 8.0;
/// The (rows, columns) of the policy map. Odd counts put hanging at rest in the middle of a cell.
const MAP: (usize, usize) = (61, 97);
const ANGLE: &str = "Angle from hanging (rad)";
const SPEED: &str = "Speed (rad/s)";

#[derive(Clone, Copy, Debug)]
struct Variant {
    id: &'static str,
    damping: f64,
    cells: [usize; 2],
    runs: usize,
}

#[derive(Clone, Debug)]
struct Outcome {
    variant: Variant,
    percent_balanced: Estimate,
    blew_up: usize,
}

/// The first run of the main variant that balances.
#[derive(Clone, Debug)]
struct Example {
    /// Its mean torque in each cell of the policy map, row by row.
    torques: Vec<f64>,
    /// Its test.
    states: Vec<State>,
}

#[derive(Clone, Debug)]
pub(crate) struct SwingUp {
    /// The main variant's comes first.
    outcomes: Vec<Outcome>,
    example: Option<Example>,
}

/// A learned policy, and its test from hanging.
struct Learned {
    policy: GaussianPolicy<1>,
    test: Test,
}

impl Variant {
    /// Learns without resets, and then tests. There is nothing to test if learning diverges.
    fn run(self, swing_up: &SwingUpSettings, seed: Seed) -> Result<Option<Learned>> {
        let settings =
            PendulumSettings { damping: self.damping, wraps_error: true, ..Default::default() };
        let pendulum = Pendulum::new(settings)?;
        let mesh = circle_mesh(self.cells, TOP_SPEED)?;
        let mut rng = seed.rng();
        let learner = ActorCritic::state_value(swing_up.rates, swing_up.discount)
            .deviation(Deviation::Fixed(swing_up.deviation));
        let mut agent = learner.agent(mesh.points().len(), seed)?;
        match agent.learn(&pendulum, &mesh, swing_up.steps, &mut rng) {
            Err(GaussianError::Learn(LearnError::Diverged { .. })) => return Ok(None),
            other => other?,
        };
        let policy = agent.policy().clone();
        let mut buffer = FeatureBuffer::default();
        let torque = |state: &State| Ok(policy.mean(mesh.vector(state, &mut buffer))?[0]);
        let test = Test::run(&pendulum, torque, swing_up.test_noise, &mut rng)?;
        Ok(Some(Learned { policy, test }))
    }
}

impl Experiment for SwingUp {
    type Settings = Settings;

    const NAME: &str = "swing-up";
    const PROSE: &str = include_str!("../prose/swing-up.md");
    const COST: f64 = 4.5;

    fn check(settings: &Settings) -> Result<()> {
        let swing_up = &settings.swing_up;
        check_range("swing_up.runs", swing_up.runs, 2..=1000)?;
        check_range("swing_up.variant_runs", swing_up.variant_runs, 2..=1000)?;
        check_range("swing_up.steps", swing_up.steps, 1..=100_000_000)?;
        check_range("swing_up.damping", swing_up.damping, 0.0..=MAX_DAMPING)?;
        check_range("swing_up.more_damping", swing_up.more_damping, 0.0..=MAX_DAMPING)?;
        check_mesh("swing_up.mesh", swing_up.mesh, 200)?;
        check_mesh("swing_up.coarse_mesh", swing_up.coarse_mesh, 200)?;
        check_rates("swing_up.rates", swing_up.rates)?;
        check_range("swing_up.discount", swing_up.discount, 0.0..=0.9999)?;
        check_range("swing_up.deviation", swing_up.deviation, 1e-3..=10.0)?;
        Ok(check_range("swing_up.test_noise", swing_up.test_noise, 0.0..=10.0)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let swing_up = &settings.swing_up;
        let SwingUpSettings { damping, mesh, runs, .. } = *swing_up;
        let main = Variant { id: "swing_up", damping, cells: mesh, runs };
        let other = Variant { runs: swing_up.variant_runs, ..main };
        let variants = [
            main,
            Variant { id: "swing_up.coarse_mesh", cells: swing_up.coarse_mesh, ..other },
            Variant { id: "swing_up.more_friction", damping: swing_up.more_damping, ..other },
        ];
        let seed = context.seed.child("swing-up", 0);
        let all_runs = main.runs + 2 * other.runs;
        let mut outcomes = Vec::new();
        let mut example = None;
        for variant in variants {
            let context = context.share(variant.runs as f64 / all_runs as f64);
            let runs = context.run(seed, variant.runs, |_, seed| variant.run(swing_up, seed))?;
            let balanced = Vec::from_iter(runs.iter().flatten().filter(|run| run.test.balances()));
            outcomes.push(Outcome {
                variant,
                percent_balanced: trial::percent_of(balanced.len(), runs.len())?,
                blew_up: runs.iter().filter(|run| run.is_none()).count(),
            });
            if variant.id == main.id
                && let Some(learned) = balanced.first()
            {
                example = Some(Example {
                    torques: torques(&learned.policy, &circle_mesh(mesh, TOP_SPEED)?)?,
                    states: learned.test.states.clone(),
                });
            }
        }
        Ok(Self { outcomes, example })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        for Outcome { variant, percent_balanced, .. } in &self.outcomes {
            findings.metric(format!("{}.balanced", variant.id), percent_balanced.value);
        }
        let damping = settings.swing_up.damping;
        // The printed friction is 1.
        let friction =
            if damping == 0.1 { "a tenth of".to_owned() } else { format!("{damping} times") };
        let statement = format!(
            "With {friction} the friction, can barycentric features and a state-value critic learn the swing-up?"
        );
        Claims::new(findings, "Our question", Setting::Extension).add(
            "swing_up.is_learned",
            &statement,
            "percent of runs that swing up and balance",
            Rule::Above(50.0),
            self.outcomes[0].percent_balanced,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table =
            Table::new(["Friction", "Mesh", "Percent that balance", "Runs that blew up"]);
        for &Outcome { variant, percent_balanced, blew_up } in &self.outcomes {
            table.push([
                variant.damping.into(),
                format!("{} × {}", variant.cells[0], variant.cells[1]).into(),
                trial::shown(percent_balanced),
                blew_up.into(),
            ]);
        }
        section.fill("near", NEAR).table("table", table)?;
        // Only a failure of every run leaves nothing to draw, and the claim then says so.
        if let Some(example) = &self.example {
            section.figure(policy_map(&example.torques)?)?;
            section.figure(motion(&example.states)?)?;
        }
        Ok(())
    }
}

/// The mean torque of `policy` in the middle of each cell of the map.
fn torques(policy: &GaussianPolicy<1>, mesh: &Barycentric) -> Result<Vec<f64>> {
    let (rows, columns) = MAP;
    let mut buffer = FeatureBuffer::default();
    let mut torques = Vec::new();
    for row in 0..rows {
        for column in 0..columns {
            let angle = Pendulum::HANGING - PI + TAU * (column as f64 + 0.5) / columns as f64;
            let speed = TOP_SPEED * (1.0 - 2.0 * (row as f64 + 0.5) / rows as f64);
            let [torque] = policy.mean(mesh.vector(&[angle, speed], &mut buffer))?;
            torques.push(torque.clamp(-1.0, 1.0));
        }
    }
    Ok(torques)
}

fn policy_map(torques: &[f64]) -> Result<Figure> {
    let (rows, columns) = MAP;
    let cells = (0..rows * columns).map(|at| (at / columns, at % columns)).collect();
    let grid = Grid { rows, columns, cells, walls: Vec::new() };
    let map = Map::new("The learned torque", &grid)
        .axes((ANGLE, [-PI, PI]), (SPEED, [-TOP_SPEED, TOP_SPEED]))
        .values(torques, ColourScale { label: "mean torque, clipped".into(), range: [-1.0, 1.0] })
        .marked(Marker::Start, [(rows / 2, columns / 2)])
        .marked(Marker::Goal, [(rows / 2, 0), (rows / 2, columns - 1)]);
    Ok(Figure::maps("swing_up_policy", 1, &[map])?)
}

fn motion(states: &[State]) -> Result<Figure> {
    // The angle is summed step by step, so that it does not jump where the state wraps round.
    let mut angle = 0.0;
    let (mut phases, mut in_time) = (Vec::new(), Vec::new());
    for (step, pair) in states.windows(2).enumerate() {
        phases.push((angle, Estimate::exact(pair[0][1])));
        in_time.push((step as f64 / STEPS_A_SECOND, Estimate::exact(angle)));
        angle += Pendulum::wrap(pair[1][0] - pair[0][0]);
    }
    let chart = |title: &str, x: &str, y: &str, points: Vec<(f64, Estimate)>| Chart {
        title: title.into(),
        x: Axis::linear(x),
        y: Axis::linear(y),
        series: vec![Series::line("Test run", 0, points)],
    };
    let charts = [
        chart("Phase portrait", ANGLE, SPEED, phases),
        chart("In time", "Seconds", ANGLE, in_time),
    ];
    Ok(Figure::charts("swing_up_path", &charts)?)
}
