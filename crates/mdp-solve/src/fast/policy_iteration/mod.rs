//! Policy iteration, in which Gauss-Seidel sweeps improve the policy.
//!
//! Sweeps and evaluations get work in a fixed proportion, so a model that suits only one of them
//! loses little to the other.

mod cycles;
mod jacobi;
mod ordered;
mod reorder;

use cycles::Cycles;
use jacobi::Jacobi;
use mdp_model::observe::Stopped;
use ordered::Effort;

use super::sweep::{Sweep, Sweeper};
use super::{Aim, Equations};
use crate::meter::Meter;
use crate::numbers::larger;

/// A policy that is still changing is evaluated until its residual is this part of the last change.
const EVALUATE_TO: f64 = 0.03;
/// Without a discount, the first is evaluated further. A small residual says little there until the
/// values have their right size.
const EVALUATE_FIRST_TO: f64 = 1e-3;
/// The sweeps of a round may cost this many times what its evaluation did.
const SWEEP_SHARE: usize = 2;
/// They go on only while the number of states that switch falls to this part in two sweeps.
const FEWER_SWITCHES: f64 = 0.8;
/// It gives up when so many rounds have not halved the largest change. That happens on long chains,
/// where each round moves the border between two actions by only a few states.
const PATIENCE: usize = 40;

pub(crate) struct PolicyIteration<'a> {
    equations: Equations<'a>,
    is_known: &'a [bool],
    aim: Aim,
    sweeper: Sweeper<'a>,
    /// The states in the opposite order, made when first needed.
    reversed: Vec<u32>,
    /// The evaluation for models that mix quickly, for as long as it is quick.
    jacobi: Option<Jacobi<'a>>,
    /// The work space of the other evaluation, which follows the order of the policy.
    cycles: Cycles,
    /// What the last evaluation cost, in transitions, and the residual that it left.
    evaluation_work: usize,
    residual: f64,
    /// The residual that would do in the end, as far as is known.
    needed: f64,
}

impl<'a> PolicyIteration<'a> {
    pub(crate) fn new(equations: Equations<'a>, is_known: &'a [bool], aim: Aim) -> Self {
        let sweeper = Sweeper::new(equations);
        Self {
            equations,
            is_known,
            aim,
            jacobi: Jacobi::new(equations, is_known, sweeper.outcomes_per_choice()),
            sweeper,
            reversed: Vec::new(),
            cycles: Cycles::default(),
            evaluation_work: 0,
            residual: f64::MAX,
            needed: 0.0,
        }
    }

    /// Makes up first values and a first policy. It needs a discount.
    pub(super) fn guess(&mut self, values: &mut [f64], policy: &mut [u32]) {
        self.sweeper.take_best_rewards(policy);
        // If the model may mix quickly, the rewards are guide enough.
        if self.jacobi.is_some() {
            self.equations.members().for_each(|state| values[state] = 0.0);
        } else {
            self.sweeper.start_low(self.is_known, values);
            self.sweeper.sweep(self.equations.states, 0.0, values, policy);
        }
    }

    /// Evaluates and improves the `policy`, and returns whether the aim was met. Either way, the
    /// policy then ends its runs. `None` if the given one does not, or cannot be evaluated.
    pub(crate) fn run(
        &mut self,
        values: &mut [f64],
        policy: &mut [u32],
        meter: &mut Meter,
    ) -> Result<Option<bool>, Stopped> {
        let equations = self.equations;
        let mut residual = 0.0;
        for state in equations.members() {
            let look_ahead = equations.look_ahead(policy[state] as usize, values);
            residual = larger(residual, (look_ahead - values[state]).abs());
        }
        let (smallest, largest) = equations.sizes(values);
        self.needed = self.aim.residual(smallest, larger(largest, residual));
        let part = if equations.discount < 1.0 { EVALUATE_TO } else { EVALUATE_FIRST_TO };
        if residual.is_infinite() || !self.evaluate(part * residual, values, policy, meter)? {
            return Ok(None);
        }
        self.rounds(values, policy, meter).map(Some)
    }

    fn rounds(
        &mut self,
        values: &mut [f64],
        policy: &mut [u32],
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let equations = self.equations;
        let mut evaluated = Vec::new();
        let mut least_change = f64::INFINITY;
        let mut rounds_left = PATIENCE;
        let mut was_undone = false;
        while rounds_left > 0 {
            if equations.discount == 1.0 {
                evaluated.clear();
                evaluated.extend(equations.members().map(|state| policy[state]));
            }
            let (smallest, largest) = equations.sizes(values);
            if largest > self.aim.limit {
                break;
            }
            self.needed = self.aim.residual(smallest, largest);
            let Sweep { change, switches, .. } = self.improve(values, policy, meter)?;
            if change <= self.needed || switches == 0 && self.residual <= self.needed / 2.0 {
                return Ok(true);
            }
            if change < least_change / 2.0 {
                (least_change, rounds_left) = (change, PATIENCE);
            }
            rounds_left -= 1;
            // The fewer states still switch, the likelier this policy is the last.
            let part = EVALUATE_TO.min(switches as f64 / equations.states.len() as f64);
            let accuracy = part * change;
            if self.evaluate(if was_undone { 0.0 } else { accuracy }, values, policy, meter)? {
                continue;
            }
            // Values that were too rough can lure the policy into a loop. If exact ones do, it gains.
            for (state, &choice) in equations.members().zip(&evaluated) {
                policy[state] = choice;
            }
            if equations.discount < 1.0
                || was_undone
                || !self.evaluate(0.0, values, policy, meter)?
            {
                break;
            }
            was_undone = true;
        }
        Ok(false)
    }

    /// Sweeps while that is a cheap way to improve the policy. Returns the last change, and the
    /// switches of all sweeps.
    fn improve(
        &mut self,
        values: &mut [f64],
        policy: &mut [u32],
        meter: &mut Meter,
    ) -> Result<Sweep, Stopped> {
        let mut switches = 0;
        let mut last_switches = [f64::INFINITY; 2];
        let mut work = 0;
        let mut is_backward = false;
        loop {
            // Sweeps both ways carry an improvement far, whichever way it has to travel.
            if is_backward && self.reversed.is_empty() {
                self.reversed.extend(self.equations.states.iter().rev());
            }
            let order = match &self.jacobi {
                Some(jacobi) => jacobi.states(),
                None if is_backward => &self.reversed,
                None => self.equations.states,
            };
            let taken_worths = self.jacobi.as_ref().map(Jacobi::look_aheads);
            let sweep =
                self.sweeper.sweep_knowing(taken_worths, order, self.needed / 2.0, values, policy);
            meter.count(order.len())?;
            switches += sweep.switches;
            work += self.sweeper.work();
            let earlier = std::mem::replace(
                &mut last_switches[usize::from(is_backward)],
                sweep.switches as f64,
            );
            let is_fruitful =
                sweep.switches > 0 && sweep.switches as f64 <= FEWER_SWITCHES * earlier;
            let is_cheap = work + self.sweeper.work() <= SWEEP_SHARE * self.evaluation_work;
            if sweep.change <= self.needed || !(is_fruitful && is_cheap) {
                return Ok(Sweep { switches, ..sweep });
            }
            is_backward = !is_backward;
        }
    }

    /// False if the policy does not end its runs, or its values could not be found.
    fn evaluate(
        &mut self,
        accuracy: f64,
        values: &mut [f64],
        policy: &[u32],
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let finest = self.needed / 2.0;
        // The next sweep can triple a residual, and a few more of Jacobi's cost less than a failed proof.
        // After an overflow the accuracy is NaN, which this ignores.
        let accuracy = larger(finest / 4.0, accuracy);
        if let Some(jacobi) = &mut self.jacobi {
            if jacobi.evaluate(policy, accuracy, values, meter)? {
                self.residual = accuracy;
                return Ok(true);
            }
            self.jacobi = None;
        }
        let is_first = self.evaluation_work == 0;
        let mut effort = Effort {
            accuracy: larger(finest, accuracy),
            finest,
            spare: self.sweeper.work(),
            may_stop_short: is_first && self.equations.discount < 1.0 && accuracy > self.needed,
            work: 0,
            residual: 0.0,
        };
        if !ordered::evaluate(self.equations, &mut self.cycles, policy, &mut effort, values, meter)?
        {
            return Ok(false);
        }
        self.evaluation_work = effort.work;
        self.residual = effort.residual;
        Ok(self.equations.members().all(|state| values[state].is_finite()))
    }
}
