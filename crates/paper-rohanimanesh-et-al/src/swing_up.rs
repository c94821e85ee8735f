//! Beyond the paper: a swing-up that is really learned, on a pendulum with less friction.

use std::f64::consts::{PI, TAU};

use actor_critic::gaussian::{ActorCritic, Deviation, GaussianError, GaussianPolicy, Rates};
use mdp_core::features::{Barycentric, MeshAxis};
use mdp_core::learn::LearnError;
use mdp_core::math::normal_pair;
use mdp_core::{FeatureBuffer, Features, Seed};
use mdp_domains::{Pendulum, PendulumSettings};
use mdp_experiments::paper::{Context, Result};
use mdp_report::{
    Axis, Chart, Claims, ColourScale, Estimate, Figure, Findings, Grid, Map, Marker, Rule, Series,
    Setting, Table,
};

use crate::feature_sets::{AT_REST, State};
use crate::trial;

const LEARNING_STEPS: u64 = 500_000;
const TOP_SPEED: f64 = 8.0;
const TEST_STEPS: usize = 1000;
const TEST_NOISE: f64 = 0.05;
/// Within so many radians of upright, the pendulum counts as up.
const NEAR: f64 = 0.5;
/// The (rows, columns) of the policy map. Odd counts put hanging at rest in the middle of a cell.
const MAP: (usize, usize) = (61, 97);
const ANGLE: &str = "Angle from hanging (rad)";
const SPEED: &str = "Speed (rad/s)";

#[derive(Clone, Copy)]
struct Variant {
    id: &'static str,
    damping: f64,
    cells: [usize; 2],
}

const MAIN: Variant = Variant { id: "swing_up", damping: 0.1, cells: [32, 20] };
const VARIANTS: [Variant; 3] = [
    MAIN,
    Variant { id: "swing_up.coarse_mesh", cells: [16, 10], ..MAIN },
    Variant { id: "swing_up.more_friction", damping: 0.2, ..MAIN },
];

/// A learned policy, and its test from hanging.
struct Learned {
    policy: GaussianPolicy<1>,
    states: Vec<State>,
}

impl Learned {
    /// Whether it is up for most of the second half of the test.
    fn balances(&self) -> bool {
        let is_up = |state: &&State| Pendulum::wrap(state[0] - Pendulum::UPRIGHT).abs() < NEAR;
        4 * self.states[TEST_STEPS / 2..].iter().filter(is_up).count() > TEST_STEPS
    }
}

impl Variant {
    fn mesh(self) -> Result<Barycentric> {
        let speeds = MeshAxis::bounded(-TOP_SPEED, TOP_SPEED, self.cells[1]);
        Ok(Barycentric::new([MeshAxis::periodic(-PI, PI, self.cells[0]), speeds])?)
    }

    /// Learns without resets, and then tests. There is nothing to test if learning diverges.
    fn run(self, seed: Seed) -> Result<Option<Learned>> {
        let settings =
            PendulumSettings { damping: self.damping, wraps_error: true, ..Default::default() };
        let (pendulum, mesh, mut rng) = (Pendulum::new(settings)?, self.mesh()?, seed.rng());
        let learner = ActorCritic::state_value(Rates { critic: 0.1, actor: 0.0018 }, 0.98)
            .deviation(Deviation::Fixed(0.6));
        let mut agent = learner.agent(mesh.points().len(), seed)?;
        match agent.learn(&pendulum, &mesh, LEARNING_STEPS, &mut rng) {
            Err(GaussianError::Learn(LearnError::Diverged { .. })) => return Ok(None),
            other => other?,
        };
        let (policy, mut buffer) = (agent.policy().clone(), FeatureBuffer::default());
        let (mut state, mut states) = (AT_REST, vec![AT_REST]);
        while states.len() < TEST_STEPS {
            let [torque] = policy.mean(mesh.vector(&state, &mut buffer))?;
            state = pendulum.advance(state, torque + TEST_NOISE * normal_pair(&mut rng)[0]);
            states.push(state);
        }
        Ok(Some(Learned { policy, states }))
    }
}

pub(crate) fn learn(context: Context, findings: &mut Findings) -> Result<()> {
    let runs = context.scale.pick(40, 6);
    let all = context.runner.run_each(
        "Swing-up",
        context.seed,
        &VARIANTS,
        runs,
        |variant, _, seed| variant.run(seed),
    )?;

    let mut table = Table::new(["Friction", "Mesh", "Percent that balance", "Runs that blew up"]);
    let mut shares = Vec::new();
    for (variant, results) in VARIANTS.into_iter().zip(&all) {
        let balanced = results.iter().flatten().filter(|learned| learned.balances()).count();
        let share = Estimate::proportion(balanced, runs)?.map(|share| 100.0 * share);
        findings.metric(format!("{}.balanced", variant.id), share.value);
        table.push([
            variant.damping.into(),
            format!("{} × {}", variant.cells[0], variant.cells[1]).into(),
            trial::shown(share),
            results.iter().filter(|result| result.is_none()).count().into(),
        ]);
        shares.push(share);
    }
    let caption = format!(
        "Swing-up with the angle error wrapped, in {runs} runs of 500,000 steps. A policy balances if, from hanging and \
         with noise {TEST_NOISE}, it is within {NEAR} rad of upright for most of steps 500 to 1,000. The state-value \
         critic has γ = 0.98, σ = 0.6, and the rates 0.1 and, for the actor, 0.0018. They were tuned for the first row \
         alone, so the other rows show how fragile they are, and not what can be learned there."
    );
    findings.tables.push((caption, table));

    Claims::new(findings, "Our question", Setting::Extension)
        .add(
            "swing_up.is_learned",
            "With a tenth of the friction, barycentric features and a state-value critic learn the swing-up.",
            "percent of runs that swing up and balance",
            Rule::Above(50.0),
            shares[0],
        );
    // Only a failure of every run leaves nothing to draw, and the claim then says so.
    all[0]
        .iter()
        .flatten()
        .find(|learned| learned.balances())
        .map_or(Ok(()), |learned| draw(learned, findings))
}

fn draw(Learned { policy, states }: &Learned, findings: &mut Findings) -> Result<()> {
    let ((rows, columns), mesh, mut buffer) = (MAP, MAIN.mesh()?, FeatureBuffer::default());
    let cells = (0..rows * columns).map(|at| (at / columns, at % columns)).collect();
    let grid = Grid { rows, columns, cells, walls: Vec::new() };
    let torque = |&(row, column): &(usize, usize)| {
        let angle = Pendulum::HANGING - PI + TAU * (column as f64 + 0.5) / columns as f64;
        let speed = TOP_SPEED * (1.0 - 2.0 * (row as f64 + 0.5) / rows as f64);
        Ok(policy.mean(mesh.vector(&[angle, speed], &mut buffer))?[0].clamp(-1.0, 1.0))
    };
    let torques = grid.cells.iter().map(torque).collect::<Result<Vec<f64>>>()?;
    let map = Map::new("The learned torque", &grid)
        .axes((ANGLE, [-PI, PI]), (SPEED, [-TOP_SPEED, TOP_SPEED]))
        .values(torques, ColourScale { label: "mean torque, clipped".into(), range: [-1.0, 1.0] })
        .marked(Marker::Start, [(rows / 2, columns / 2)])
        .marked(Marker::Goal, [(rows / 2, 0), (rows / 2, columns - 1)]);
    findings.figures.push(Figure::maps("swing_up_policy", 1, &[map])?.captioned(
        "A learned swing-up: the policy",
        "The first run that balances. The start is hanging, and the goal upright. States that it never met keep the \
         torque 0.",
    ));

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
    findings.figures.push(
        Figure::charts("swing_up_path", &charts)?
            .captioned("A learned swing-up: the motion", "The same policy's test. Upright is ±π."),
    );
    Ok(())
}
