//! A pendulum with a weak motor, as in Rohanimanesh, Roy and Tedrake (2009).

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use mdp_core::{Rng, Simulator, Step, UnavailableAction};

/// The time step of [`Pendulum::widest_swing`], short enough for the motor to switch almost freely.
const FINE_STEP: f64 = 0.002;
/// 200 s at that time step.
const PUMPING_STEPS: usize = 100_000;

/// The constants of a [`Pendulum`]. The defaults are the paper's, with which it cannot swing up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PendulumSettings {
    /// The mass m at the tip: 1.
    pub mass: f64,
    /// The length l: 1.
    pub length: f64,
    /// The viscous friction b: 1.
    pub damping: f64,
    /// The acceleration g of gravity: 9.8.
    pub gravity: f64,
    /// The torque at which the motor is clipped: 1.
    pub max_torque: f64,
    /// How long a torque is held, which is one step of fourth-order Runge-Kutta: 0.1.
    pub time_step: f64,
    /// Whether the cost counts the angle to upright the shorter way round: no.
    pub wraps_error: bool,
}

impl Default for PendulumSettings {
    fn default() -> Self {
        Self {
            mass: 1.0,
            length: 1.0,
            damping: 1.0,
            gravity: 9.8,
            max_torque: 1.0,
            time_step: 0.1,
            wraps_error: false,
        }
    }
}

/// Why constants do not make a pendulum.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum PendulumError {
    #[error("the {name} must be finite and {allowed}, not {value}")]
    Setting { name: &'static str, allowed: &'static str, value: f64 },
    #[error("the time step is too long to follow this pendulum; it may be at most {longest}")]
    TimeStep { longest: f64 },
}

/// The pendulum m l² q̈ = τ − b q̇ − m g l cos q, which never ends an episode.
///
/// A state is `[q, q̇]` with q in [−π, π], and starts at rest at [`Self::HANGING`]. An action is `[τ]`.
/// A step pays minus the cost ½(q − π/2)² + ½q̇² + τ²/10 of the state that it leaves.
///
/// ```
/// use mdp_core::{Seed, Simulator};
/// use mdp_domains::{Pendulum, PendulumSettings};
///
/// let pendulum = Pendulum::new(PendulumSettings { damping: 0.1, ..Default::default() })?;
/// let mut rng = Seed::new(0).rng();
/// let [angle, speed] = pendulum.step(&pendulum.start(&mut rng), [1.0], &mut rng)?.next;
/// assert!(angle > Pendulum::HANGING && speed > 0.09);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pendulum(PendulumSettings);

impl Pendulum {
    /// The angle straight down.
    pub const HANGING: f64 = -FRAC_PI_2;
    /// The angle straight up.
    pub const UPRIGHT: f64 = FRAC_PI_2;

    /// A pendulum with these constants.
    ///
    /// # Errors
    /// If one is negative or not finite, the mass, length or time step is 0, or the time step is longer
    /// than the pendulum takes to respond to friction or gravity.
    pub fn new(settings: PendulumSettings) -> Result<Self, PendulumError> {
        let PendulumSettings { mass, length, damping, gravity, max_torque, time_step, .. } =
            settings;
        for (name, value) in [("mass", mass), ("length", length), ("time step", time_step)] {
            if !(value > 0.0 && value.is_finite()) {
                return Err(PendulumError::Setting { name, allowed: "positive", value });
            }
        }
        for (name, value) in
            [("damping", damping), ("gravity", gravity), ("largest torque", max_torque)]
        {
            if !(value >= 0.0 && value.is_finite()) {
                return Err(PendulumError::Setting { name, allowed: "not negative", value });
            }
        }
        let longest = (mass * length * length / damping).min((length / gravity).sqrt());
        if time_step > longest {
            Err(PendulumError::TimeStep { longest })
        } else {
            Ok(Self(settings))
        }
    }

    /// Its constants.
    pub fn settings(&self) -> PendulumSettings {
        self.0
    }

    /// The same `angle` in [−π, π].
    pub fn wrap(angle: f64) -> f64 {
        if angle.abs() <= PI { angle } else { libm::remainder(angle, TAU) }
    }

    /// The kinetic and potential energy, which is 0 at rest with the rod level.
    pub fn energy(&self, [angle, speed]: [f64; 2]) -> f64 {
        let PendulumSettings { mass, length, gravity, .. } = self.0;
        mass * length * (0.5 * length * speed * speed + gravity * libm::sin(angle))
    }

    /// The cost of a step from a state, with the `torque` clipped.
    pub fn cost(&self, [angle, speed]: [f64; 2], torque: f64) -> f64 {
        let error = angle - Self::UPRIGHT;
        let torque = self.clip(torque);
        let error = if self.0.wraps_error { Self::wrap(error) } else { error };
        0.5 * (error * error + speed * speed) + 0.1 * torque * torque
    }

    /// The state one time step later, with the `torque` clipped.
    pub fn advance(&self, state: [f64; 2], torque: f64) -> [f64; 2] {
        let PendulumSettings { mass, length, damping, gravity, time_step, .. } = self.0;
        let torque = self.clip(torque);
        let mobility = 1.0 / (mass * length * length);
        let slope = |[angle, speed]: [f64; 2]| {
            [
                speed,
                mobility * (torque - damping * speed - mass * gravity * length * libm::cos(angle)),
            ]
        };
        let after =
            |time: f64, slope: [f64; 2]| [state[0] + time * slope[0], state[1] + time * slope[1]];
        let first = slope(state);
        let second = slope(after(0.5 * time_step, first));
        let third = slope(after(0.5 * time_step, second));
        let fourth = slope(after(time_step, third));
        let sum = [0, 1].map(|at| first[at] + 2.0 * (second[at] + third[at]) + fourth[at]);
        let [angle, speed] = after(time_step / 6.0, sum);
        [Self::wrap(angle), speed]
    }

    /// The widest angle from hanging that any policy reaches from rest within 200 s, or π if it can
    /// swing up. A pendulum whose time step is under 2 ms gets 100,000 steps.
    ///
    /// Full torque along the motion adds the most energy to each half swing, so this simulates that.
    pub fn widest_swing(&self) -> f64 {
        let fine = Self(PendulumSettings { time_step: FINE_STEP.min(self.0.time_step), ..self.0 });
        let mut state = [Self::HANGING, 0.0];
        let (mut from_hanging, mut widest) = (0.0, 0.0_f64);
        for _ in 0..PUMPING_STEPS {
            let next = fine.advance(state, self.0.max_torque.copysign(state[1]));
            from_hanging += Self::wrap(next[0] - state[0]);
            widest = widest.max(f64::abs(from_hanging));
            state = next;
            if widest >= PI {
                return PI;
            }
        }
        widest
    }

    fn clip(&self, torque: f64) -> f64 {
        torque.clamp(-self.0.max_torque, self.0.max_torque)
    }
}

impl Simulator for Pendulum {
    type State = [f64; 2];
    type Action = [f64; 1];

    fn start(&self, _: &mut Rng) -> [f64; 2] {
        [Self::HANGING, 0.0]
    }

    fn offers(&self, _: &[f64; 2], [torque]: &[f64; 1]) -> bool {
        !torque.is_nan()
    }

    fn step(
        &self,
        state: &[f64; 2],
        action: [f64; 1],
        _: &mut Rng,
    ) -> Result<Step<[f64; 2]>, UnavailableAction> {
        if !self.offers(state, &action) {
            return Err(UnavailableAction);
        }
        Ok(Step {
            next: self.advance(*state, action[0]),
            reward: -self.cost(*state, action[0]),
            terminal: false,
        })
    }
}
