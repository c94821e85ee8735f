//! The least cost and the widest swing that any policy can reach on the printed pendulum.

use std::f64::consts::PI;

use mdp_core::features::{Barycentric, MeshAxis};
use mdp_core::{ActionId, FeatureBuffer, Features, MdpBuilder, Outcome, Solver, StateId};
use mdp_domains::{Pendulum, PendulumSettings};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, Table, significant};

use crate::lab::{AT_REST, State};
use crate::settings::{MAX_DAMPING, Planning, Settings};

/// They narrow a threshold to about the four digits that the table shows.
const BISECTIONS: usize = 16;
/// An average cost is over this many steps, after as many to settle.
const AVERAGED_STEPS: usize = 1000;
/// This torque exceeds gravity's, so it lifts the pendulum whatever the friction.
const LIFTING_TORQUE: f64 = 10.0;
/// Feedback can hold any constant torque, so a plan that costs this many times as much is not the best.
const TOO_COSTLY: f64 = 1.01;

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    widest_swing: f64,
    /// Where the pendulum begins to swing up, as either setting changes. The first is infinite if no
    /// allowed friction stops it.
    most_damping: f64,
    least_torque: f64,
    cost_without_torque: f64,
    best_constant_cost: f64,
    planned_cost: f64,
}

impl Experiment for Limits {
    type Settings = Settings;

    const NAME: &str = "limits";
    const PROSE: &str = include_str!("../prose/limits.md");
    const COST: f64 = 0.17;

    fn check(settings: &Settings) -> Result<()> {
        check_planning(settings)
    }

    fn run(settings: &Settings, _: Context) -> Result<Self> {
        let printed = settings.pendulum.settings();
        let [most_damping, least_torque] = thresholds(printed)?;
        let [best_constant_cost, planned_cost] = best_costs(settings)?;
        Ok(Self {
            widest_swing: widest_swing(printed)?,
            most_damping,
            least_torque,
            cost_without_torque: average_cost(&settings.pendulum.build()?, |_| 0.0),
            best_constant_cost,
            planned_cost,
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("max_amplitude", self.widest_swing);
        if self.most_damping.is_finite() {
            findings.metric("swing_up.most_damping", self.most_damping);
        }
        findings.metric("swing_up.least_torque", self.least_torque);
        findings.metric("cost.no_torque", self.cost_without_torque);
        findings.metric("cost.best_constant", self.best_constant_cost);
        findings.metric("cost.planned", self.planned_cost);
        Claims::new(findings, "Section 5", Setting::Extension).add(
            "printed_pendulum_can_swing_up",
            "Can any policy swing the pendulum up, with the constants in our copy of the paper?",
            "widest swing of any policy, in radians from hanging,",
            Rule::AtLeast(PI),
            Estimate::exact(self.widest_swing),
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let constants = format!("Simulation of {} torques", settings.limits.torques);
        let points = settings.limits.cells + 1;
        let planning =
            format!("Dynamic programming on a {points} × {points} mesh, then simulation");
        let mut table = Table::new(["Quantity", "Value", "Method"]);
        for (name, value, method) in [
            (
                "Widest swing from hanging, in radians",
                self.widest_swing,
                "Full torque along the motion",
            ),
            ("Friction below which it can swing up", self.most_damping, "Bisection on that swing"),
            ("Or torque above which it can", self.least_torque, "Bisection on that swing"),
            ("Cost a step without torque", self.cost_without_torque, "Simulation"),
            ("With the best constant torque", self.best_constant_cost, &constants),
            ("With the best feedback", self.planned_cost, &planning),
        ] {
            let value = if value.is_finite() { significant(value, 4) } else { "any".to_owned() };
            table.push([name.into(), value.into(), method.into()]);
        }
        section.fill("can", if self.widest_swing >= PI { "can" } else { "cannot" });
        section.fill("widest", format!("{:.2}", self.widest_swing)).table("table", table)
    }
}

/// Checks what [`least_cost`] uses.
pub(crate) fn check_planning(settings: &Settings) -> Result<()> {
    settings.pendulum.check()?;
    check_range("limits.torques", settings.limits.torques, 2..=101)?;
    check_range("limits.cells", settings.limits.cells, 2..=200)?;
    check_range("limits.angle", settings.limits.angle, 0.01..=4.0)?;
    check_range("limits.speed", settings.limits.speed, 0.01..=20.0)?;
    check_range("limits.discount", settings.limits.discount, 0.5..=0.9999)?;
    let widest = widest_swing(settings.pendulum.settings())?;
    if settings.limits.angle < widest {
        return Err(
            format!("limits.angle must cover this pendulum's widest swing, {widest:.3}").into()
        );
    }
    Ok(())
}

/// The least average cost of any policy.
pub(crate) fn least_cost(settings: &Settings) -> Result<f64> {
    let [constant, planned] = best_costs(settings)?;
    Ok(constant.min(planned))
}

/// The average cost of the best constant torque, and that of the best feedback.
fn best_costs(settings: &Settings) -> Result<[f64; 2]> {
    let constant = best_constant_cost(settings)?;
    let planned = planned_cost(settings)?;
    if planned > TOO_COSTLY * constant {
        let advice = "raise limits.cells, or fit limits.speed to the pendulum's";
        return Err(format!("the planned policy is worse than a constant torque; {advice}").into());
    }
    Ok([constant, planned])
}

fn best_constant_cost(settings: &Settings) -> Result<f64> {
    let pendulum = settings.pendulum.build()?;
    let torques = settings.limits.torques;
    let cost =
        |action| average_cost(&pendulum, |_| torque_of(&pendulum, torques, ActionId(action)));
    Ok((0..torques).map(cost).fold(f64::INFINITY, f64::min))
}

fn widest_swing(settings: PendulumSettings) -> Result<f64> {
    Ok(Pendulum::new(settings)?.widest_swing())
}

/// The most damping with which the `pendulum` can swing up, and the least torque.
fn thresholds(pendulum: PendulumSettings) -> Result<[f64; 2]> {
    let with_damping = |damping| PendulumSettings { damping, ..pendulum };
    let with_torque = |max_torque| PendulumSettings { max_torque, ..pendulum };
    Ok(if widest_swing(with_damping(MAX_DAMPING))? >= PI {
        [f64::INFINITY, threshold(0.0, pendulum.max_torque, with_torque)?]
    } else if widest_swing(pendulum)? >= PI {
        [
            threshold(MAX_DAMPING, pendulum.damping, with_damping)?,
            threshold(0.0, pendulum.max_torque, with_torque)?,
        ]
    } else {
        [
            threshold(pendulum.damping, 0.0, with_damping)?,
            threshold(pendulum.max_torque, LIFTING_TORQUE, with_torque)?,
        ]
    })
}

/// Where, between a value that `fails` to swing up and one that `succeeds`, the change lies.
fn threshold(
    mut fails: f64,
    mut succeeds: f64,
    settings: impl Fn(f64) -> PendulumSettings,
) -> Result<f64> {
    for _ in 0..BISECTIONS {
        let middle = f64::midpoint(fails, succeeds);
        if widest_swing(settings(middle))? >= PI {
            succeeds = middle;
        } else {
            fails = middle;
        }
    }
    Ok(f64::midpoint(fails, succeeds))
}

/// The torque of an `action`, among so many `torques` spread evenly over the motor's range.
fn torque_of(pendulum: &Pendulum, torques: u32, action: ActionId) -> f64 {
    let share = 2.0 * f64::from(action.0) / f64::from(torques - 1) - 1.0;
    share * pendulum.settings().max_torque
}

fn average_cost(pendulum: &Pendulum, mut policy: impl FnMut(State) -> f64) -> f64 {
    let mut state = AT_REST;
    let mut total = 0.0;
    for step in 0..2 * AVERAGED_STEPS {
        let torque = policy(state);
        if step >= AVERAGED_STEPS {
            total += pendulum.cost(state, torque);
        }
        state = pendulum.advance(state, torque);
    }
    total / AVERAGED_STEPS as f64
}

/// Solves the pendulum on a mesh that covers all it can reach, and runs that policy on the real one.
fn planned_cost(settings: &Settings) -> Result<f64> {
    let Planning { torques, cells, angle, speed, discount } = settings.limits;
    let angles = MeshAxis::bounded(Pendulum::HANGING - angle, Pendulum::HANGING + angle, cells);
    let mesh = Barycentric::new([angles, MeshAxis::bounded(-speed, speed, cells)])?;
    let pendulum = settings.pendulum.build()?;
    let torques = planned_torques(&pendulum, &mesh, torques, discount)?;
    let mut buffer = FeatureBuffer::default();
    Ok(average_cost(&pendulum, |state| mesh.vector(&state, &mut buffer).dot(&torques)))
}

/// The best of so many `torques` at each point of the `mesh`, with barycentric weights as
/// probabilities (Munos and Moore, 1998).
pub(crate) fn planned_torques(
    pendulum: &Pendulum,
    mesh: &Barycentric,
    torques: u32,
    discount: f64,
) -> Result<Vec<f64>> {
    let torque_of = |action| torque_of(pendulum, torques, action);
    let mut buffer = FeatureBuffer::default();
    let mut builder = MdpBuilder::new(mesh.points().len());
    for (id, point) in (0..).map(StateId).zip(mesh.points()) {
        for action in (0..torques).map(ActionId) {
            let state = [point[0], point[1]];
            let torque = torque_of(action);
            let reward = -pendulum.cost(state, torque);
            let mut outcomes = Vec::new();
            mesh.vector(&pendulum.advance(state, torque), &mut buffer).for_each(|next, weight| {
                if weight > 0.0 {
                    outcomes.push(Outcome::new(StateId(next as u32), weight, reward));
                }
            });
            builder.action(id, action, outcomes)?;
        }
    }
    let mdp = builder.build()?;
    let solution = Solver::new().discount(discount).solve(&mdp)?;
    Ok(mdp.states().map(|state| solution.action(state).map_or(0.0, torque_of)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_is_the_same_from_either_side() {
        let printed = PendulumSettings::default();
        let [damping, torque] = thresholds(printed).unwrap();
        let [from_below, _] = thresholds(PendulumSettings { damping: 0.05, ..printed }).unwrap();
        let [_, from_above] = thresholds(PendulumSettings { max_torque: 6.0, ..printed }).unwrap();
        assert!((from_below - damping).abs() < 0.01, "{from_below} against {damping}");
        assert!((from_above - torque).abs() < 0.01, "{from_above} against {torque}");
        let lifting = PendulumSettings { max_torque: LIFTING_TORQUE, ..printed };
        assert_eq!(thresholds(lifting).unwrap()[0], f64::INFINITY);
    }
}
