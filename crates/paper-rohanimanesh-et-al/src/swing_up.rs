//! Beyond the paper: a swing-up that is really learned, on a pendulum with less friction.

use std::f64::consts::{PI, TAU};

use actor_critic::gaussian::{ActorCritic, Deviation, GaussianError, GaussianPolicy};
use mdp_core::features::{Barycentric, MeshAxis};
use mdp_core::learn::LearnError;
use mdp_core::{FeatureBuffer, Features, Seed};
use mdp_domains::{Pendulum, PendulumSettings};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{
    Axis, Chart, Claims, ColourScale, Estimate, Figure, Findings, Grid, Map, Marker, Rule, Series,
    Setting, Table,
};

use crate::balance::{NEAR, Test};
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
    fn mesh(self) -> Result<Barycentric> {
        let speeds = MeshAxis::bounded(-TOP_SPEED, TOP_SPEED, self.cells[1]);
        Ok(Barycentric::new([MeshAxis::periodic(-PI, PI, self.cells[0]), speeds])?)
    }

    /// Learns without resets, and then tests. There is nothing to test if learning diverges.
    fn run(self, swing_up: &SwingUpSettings, seed: Seed) -> Result<Option<Learned>> {
        let settings =
            PendulumSettings { damping: self.damping, wraps_error: true, ..Default::default() };
        let pendulum = Pendulum::new(settings)?;
        let mesh = self.mesh()?;
        let mut rng = seed.rng();
        let learner = ActorCritic::state_value(swing_up.rates, swing_up.discount)
            .deviation(Deviation::Fixed(swing_up.deviation));
        let mut agent = learner.agent(mesh.points().len(), seed)?;
        match agent.learn(&pendulum, &mesh, swing_up.steps, &mut rng) {
            Err(GaussianError::Learn(LearnError::Diverged { .. })) => return Ok(None),
            other => other?,
        };
        let (policy, mut buffer) = (agent.policy().clone(), FeatureBuffer::default());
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
        check_range("swing_up.runs", settings.swing_up.runs, 2..=1000)?;
        check_range("swing_up.variant_runs", settings.swing_up.variant_runs, 2..=1000)?;
        check_range("swing_up.steps", settings.swing_up.steps, 1..=100_000_000)?;
        check_range("swing_up.damping", settings.swing_up.damping, 0.0..=MAX_DAMPING)?;
        check_range("swing_up.more_damping", settings.swing_up.more_damping, 0.0..=MAX_DAMPING)?;
        check_mesh("swing_up.mesh", settings.swing_up.mesh, 200)?;
        check_mesh("swing_up.coarse_mesh", settings.swing_up.coarse_mesh, 200)?;
        check_rates("swing_up.rates", settings.swing_up.rates)?;
        check_range("swing_up.discount", settings.swing_up.discount, 0.0..=0.9999)?;
        check_range("swing_up.deviation", settings.swing_up.deviation, 1e-3..=10.0)?;
        Ok(check_range("swing_up.test_noise", settings.swing_up.test_noise, 0.0..=10.0)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let swing_up = &settings.swing_up;
        let main = Variant { id: "swing_up", damping: swing_up.damping, cells: swing_up.mesh };
        let variants = [
            main,
            Variant { id: "swing_up.coarse_mesh", cells: swing_up.coarse_mesh, ..main },
            Variant { id: "swing_up.more_friction", damping: swing_up.more_damping, ..main },
        ];
        let seed = context.seed.child("swing-up", 0);
        let mut all = Vec::new();
        let total = swing_up.runs + 2 * swing_up.variant_runs;
        for variant in variants {
            let runs = if variant.id == main.id { swing_up.runs } else { swing_up.variant_runs };
            let context = context.share(runs as f64 / total as f64);
            all.push(context.run(seed, runs, |_, seed| variant.run(swing_up, seed))?);
        }

        let mut outcomes = Vec::new();
        for (variant, runs) in variants.into_iter().zip(&all) {
            let balanced = runs.iter().flatten().filter(|learned| learned.test.balances()).count();
            outcomes.push(Outcome {
                variant,
                percent_balanced: Estimate::proportion(balanced, runs.len())?
                    .map(|share| 100.0 * share),
                blew_up: runs.iter().filter(|run| run.is_none()).count(),
            });
        }
        let mut example = None;
        if let Some(learned) = all[0].iter().flatten().find(|learned| learned.test.balances()) {
            example = Some(Example {
                torques: torques(&learned.policy, &main.mesh()?)?,
                states: learned.test.states.clone(),
            });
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
    let mut from_hanging = 0.0;
    let unwrapped = |pair: &[State]| {
        let point = [from_hanging, pair[0][1]];
        from_hanging += Pendulum::wrap(pair[1][0] - pair[0][0]);
        point
    };
    let path: Vec<State> = states.windows(2).map(unwrapped).collect();
    let angle = || Axis::linear(ANGLE);
    let line = |points: Vec<(f64, f64)>| {
        vec![Series::line("Test run", 0, points.into_iter().map(|(x, y)| (x, Estimate::exact(y))))]
    };
    let phases = line(path.iter().map(|&[angle, speed]| (angle, speed)).collect());
    let in_time =
        line((0..).zip(&path).map(|(step, point)| (f64::from(step) / 10.0, point[0])).collect());
    let charts = [
        Chart {
            title: "Phase portrait".into(),
            x: angle(),
            y: Axis::linear(SPEED),
            series: phases,
        },
        Chart { title: "In time".into(), x: Axis::linear("Seconds"), y: angle(), series: in_time },
    ];
    Ok(Figure::charts("swing_up_path", &charts)?)
}
