//! The least cost and the widest swing that any policy can reach on the printed pendulum.

use std::f64::consts::PI;

use mdp_core::features::{Barycentric, MeshAxis};
use mdp_core::{ActionId, FeatureBuffer, Features, MdpBuilder, Outcome, Solver, StateId};
use mdp_domains::{Pendulum, PendulumSettings};
use mdp_experiments::paper::Result;
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, Table, significant};

use crate::feature_sets::{AT_REST, State};

/// So short a step that the motor switches almost freely.
const FINE_STEP: f64 = 0.002;
const PUMPING_SECONDS: f64 = 200.0;
const BISECTIONS: usize = 16;
/// The torques from −1 to 1 that dynamic programming chooses from.
const TORQUES: u32 = 11;
const MESH_CELLS: usize = 40;
const DISCOUNT: f64 = 0.999;

/// Returns the least average cost.
pub(crate) fn of_the_pendulum(findings: &mut Findings) -> Result<f64> {
    let printed = PendulumSettings::default();
    let amplitude = widest_swing(printed)?;
    let damping =
        threshold((printed.damping, 0.0), |damping| PendulumSettings { damping, ..printed })?;
    let torque = threshold((printed.max_torque, 10.0), |max_torque| PendulumSettings {
        max_torque,
        ..printed
    })?;
    let constants = (0..TORQUES).map(|action| average_cost(|_| torque_of(ActionId(action))));
    let (constant, planned) = (constants.fold(f64::INFINITY, f64::min), planned_cost()?);

    let mut table = Table::new(["Quantity", "Value", "Method"]);
    for (id, name, value, method) in [
        (
            "max_amplitude",
            "Widest swing from hanging, in radians",
            amplitude,
            "Full torque along the motion",
        ),
        (
            "swing_up.most_damping",
            "Friction below which it can swing up",
            damping,
            "Bisection on that swing",
        ),
        (
            "swing_up.least_torque",
            "Or torque above which it can",
            torque,
            "Bisection on that swing",
        ),
        ("cost.no_torque", "Cost a step without torque", average_cost(|_| 0.0), "Simulation"),
        (
            "cost.best_constant",
            "With the best constant torque",
            constant,
            "Simulation of 11 torques",
        ),
        (
            "cost.planned",
            "With the best feedback",
            planned,
            "Dynamic programming on a 41 × 41 mesh, then simulation",
        ),
    ] {
        findings.metric(id, value);
        table.push([name.into(), significant(value, 4).into(), method.into()]);
    }
    findings.tables.push(("The limits of the printed pendulum.".into(), table));
    Claims::new(findings, "Section 5", Setting::AsPrinted).add(
        "printed_pendulum_can_swing_up",
        "The experiments learn a policy for swinging the pendulum up.",
        "widest swing of any policy, in radians from hanging,",
        Rule::AtLeast(PI),
        Estimate::exact(amplitude),
    );
    Ok(constant.min(planned))
}

/// Full torque along the motion adds the most energy to each half swing, so no policy swings wider.
fn widest_swing(settings: PendulumSettings) -> Result<f64> {
    let pendulum = Pendulum::new(PendulumSettings { time_step: FINE_STEP, ..settings })?;
    let (mut state, mut from_hanging, mut widest) = (AT_REST, 0.0, 0.0_f64);
    for _ in 0..(PUMPING_SECONDS / FINE_STEP) as usize {
        let next = pendulum.advance(state, settings.max_torque.copysign(state[1]));
        from_hanging += Pendulum::wrap(next[0] - state[0]);
        (state, widest) = (next, widest.max(f64::abs(from_hanging)));
        if widest >= PI {
            return Ok(PI);
        }
    }
    Ok(widest)
}

/// Where, between a value that `fails` to swing up and one that `succeeds`, the change lies.
fn threshold(
    (mut fails, mut succeeds): (f64, f64),
    settings: impl Fn(f64) -> PendulumSettings,
) -> Result<f64> {
    for _ in 0..BISECTIONS {
        let middle = f64::midpoint(fails, succeeds);
        *(if widest_swing(settings(middle))? >= PI { &mut succeeds } else { &mut fails }) = middle;
    }
    Ok(f64::midpoint(fails, succeeds))
}

fn torque_of(action: ActionId) -> f64 {
    2.0 * f64::from(action.0) / f64::from(TORQUES - 1) - 1.0
}

/// The mean cost of 1,000 steps, after as many to settle.
fn average_cost(mut policy: impl FnMut(State) -> f64) -> f64 {
    let (pendulum, mut state) = (Pendulum::default(), AT_REST);
    let costs = std::iter::repeat_with(|| {
        let (before, torque) = (state, policy(state));
        state = pendulum.advance(before, torque);
        pendulum.cost(before, torque)
    });
    costs.take(2000).skip(1000).sum::<f64>() / 1000.0
}

/// Solves the pendulum on a mesh that covers all it can reach, with barycentric weights as
/// probabilities (Munos and Moore, 1998), and runs that policy on the real one.
fn planned_cost() -> Result<f64> {
    let angles = MeshAxis::bounded(Pendulum::HANGING - 0.5, Pendulum::HANGING + 0.5, MESH_CELLS);
    let mesh = Barycentric::new([angles, MeshAxis::bounded(-1.5, 1.5, MESH_CELLS)])?;
    let (pendulum, mut buffer) = (Pendulum::default(), FeatureBuffer::default());
    let mut builder = MdpBuilder::new(mesh.points().len());
    for (id, point) in (0..).map(StateId).zip(mesh.points()) {
        for action in (0..TORQUES).map(ActionId) {
            let (state, torque, mut outcomes) =
                ([point[0], point[1]], torque_of(action), Vec::new());
            mesh.vector(&pendulum.advance(state, torque), &mut buffer).for_each(|next, weight| {
                let outcome =
                    Outcome::new(StateId(next as u32), weight, -pendulum.cost(state, torque));
                outcomes.extend((weight > 0.0).then_some(outcome));
            });
            builder.action(id, action, outcomes)?;
        }
    }
    let mdp = builder.build()?;
    let solution = Solver::new().discount(DISCOUNT).solve(&mdp)?;
    let torques: Vec<f64> =
        mdp.states().map(|state| solution.action(state).map_or(0.0, torque_of)).collect();
    Ok(average_cost(|state| mesh.vector(&state, &mut buffer).dot(&torques)))
}
