//! Bounds on the best gain of a run that stays in one end component.
//!
//! For any relative values h, it lies between the least and the most, over the component's states, of
//! max (r + P h − h), and the choices that attain those maxima earn at least the least (Odoni, 1969).
//! That is the whole proof. The methods only propose h.

use super::mixing;
use super::round::Round;
use crate::SolveError;
use crate::double_double::DoubleDouble;
use crate::graph::{EndComponents, NONE};
use crate::meter::Meter;
use crate::numbers::{larger, smaller};
use crate::problem::{Problem, SMALL_MODEL};
use crate::residual::ROUND_UP;
use crate::rows::RowIndexing as _;
use crate::tolerance::Tolerance;

/// The gains are found this many times more exactly than asked. That leaves room for the choice among
/// the components, and shows which choices tie.
const FINER: f64 = 100.0;
/// 1 − γ in the first round. A round divides the bounds' gap by about 1 / (1 − γ) over the mixing time.
const FIRST_LEAK: f64 = 1e-7;
/// With a smaller leak, the values of a round would have no digits left for their differences.
const LAST_LEAK: f64 = 1e-14;
/// A round that does not divide the gap by this much divides the leak by it.
const PROGRESS: f64 = 30.0;
/// It gives up when so many rounds at the last leak have not halved the gap.
const PATIENCE: usize = 3;

/// What is proven of one component.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub(super) low: f64,
    pub(super) high: f64,
    /// The largest rounding that they include.
    pub(super) rounding: f64,
    /// The size of the largest reward of the policy.
    pub(super) scale: f64,
}

impl Bounds {
    const EMPTY: Self =
        Self { low: f64::INFINITY, high: f64::NEG_INFINITY, rounding: 0.0, scale: 0.0 };

    pub(super) fn gain(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub(super) fn error(self) -> f64 {
        ((self.high - self.low) / 2.0 + f64::EPSILON * self.gain().abs()) * ROUND_UP
    }

    /// The error to work towards. A policy that is never paid has no scale of its own.
    pub(super) fn aim(self, tolerance: Tolerance, least_reward: f64) -> f64 {
        tolerance.aim(self.gain(), larger(self.scale, least_reward))
    }
}

pub(super) struct Search<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) loops: &'a EndComponents,
    pub(super) tolerance: Tolerance,
    /// h. It can grow so large that plain doubles would lose its differences.
    pub(super) relative: Vec<DoubleDouble>,
    /// r + P h − h for each choice in a component, and otherwise −∞.
    pub(super) advantages: Vec<f64>,
    /// For the leader of each component.
    pub(super) bounds: Vec<Option<Bounds>>,
    pub(super) policy: Vec<u32>,
    /// The states that are in a component.
    pub(super) members: Vec<usize>,
}

impl<'a> Search<'a> {
    /// Narrows the bounds of every component as far as relative values can.
    pub(super) fn run(
        problem: &'a Problem<'a>,
        loops: &'a EndComponents,
        tolerance: Tolerance,
        meter: &mut Meter,
    ) -> Result<Self, SolveError> {
        let count = problem.state_count();
        let inside_of = |state: usize| &loops.inside[problem.mdp.choices_of(state)];
        let members = Vec::from_iter((0..count).filter(|&state| inside_of(state).contains(&true)));
        let mut search = Self {
            problem,
            loops,
            tolerance,
            relative: vec![DoubleDouble::default(); count],
            advantages: vec![f64::NEG_INFINITY; problem.mdp.choice_count()],
            bounds: vec![None; count],
            policy: vec![NONE; count],
            members: members.clone(),
        };
        let stays = |&state: &usize| !inside_of(state).contains(&false);
        if members.len() > SMALL_MODEL && members.iter().all(stays) {
            let span = tolerance.aim(0.0, problem.extremes.least_size) / FINER;
            let values = mixing::relative_values(problem, &members, span, meter)?;
            members.iter().for_each(|&state| search.relative[state] = values[state].into());
        }
        search.narrow(members, meter)?;
        Ok(search)
    }

    /// Whether the bounds of the component of `state` are too far apart.
    pub(super) fn is_stalled(&self, state: usize) -> bool {
        let bounds = self.bounds_of(state);
        bounds.error() > bounds.aim(self.tolerance, self.problem.extremes.least_size) / 4.0
    }

    pub(super) fn bounds_of(&self, state: usize) -> Bounds {
        self.bounds[self.loops.leader[state] as usize].unwrap_or(Bounds::EMPTY)
    }

    /// Improves h in the components of the `open` states until their bounds are close, or stay apart.
    fn narrow(&mut self, mut open: Vec<usize>, meter: &mut Meter) -> Result<(), SolveError> {
        let least_reward = self.problem.extremes.least_size;
        let mut leak = FIRST_LEAK;
        let mut last_excess = f64::INFINITY;
        let mut patience = PATIENCE;
        let mut is_warm = false;
        loop {
            self.prove(&open);
            meter.count(self.problem.state_count())?;
            if open.iter().any(|&state| !self.bounds_of(state).error().is_finite()) {
                return Err(SolveError::Overflow);
            }
            let excess_of = |state: usize| {
                let bounds = self.bounds_of(state);
                let floor = 2.0 * (bounds.rounding + f64::EPSILON * bounds.gain().abs());
                bounds.error() / larger(bounds.aim(self.tolerance, least_reward) / FINER, floor)
            };
            open.retain(|&state| excess_of(state) > 1.0);
            let excess = open.iter().map(|&state| excess_of(state)).fold(0.0, larger);
            if leak == LAST_LEAK && excess > last_excess / 2.0 {
                patience -= 1;
            }
            if open.is_empty() || patience == 0 {
                return Ok(());
            }
            if excess > last_excess / PROGRESS {
                leak = (leak / PROGRESS).max(LAST_LEAK);
            }
            last_excess = last_excess.min(excess);
            Round::new(self, &open, leak).improve(self, is_warm, meter)?;
            is_warm = true;
        }
    }

    /// Finds the advantages, the policy and the bounds of the components of these `states`.
    fn prove(&mut self, states: &[usize]) {
        let Self { problem, loops, .. } = *self;
        states.iter().for_each(|&state| self.bounds[loops.leader[state] as usize] = None);
        // Rounding below this could not matter, at any scale of the model.
        let harmless = self.tolerance.aim(0.0, problem.extremes.least_size) / (8.0 * FINER);
        let mut rough = Vec::new();
        for &state in states {
            let mut bounds = self.bounds_of(state);
            let choices = problem.mdp.choices_of(state).filter(|&choice| loops.inside[choice]);
            rough.clear();
            rough.extend(choices.clone().map(|choice| self.advantage(state, choice)));
            let least_best = rough.iter().map(|(advantage, rounding)| advantage - rounding);
            let least_best = least_best.fold(f64::NEG_INFINITY, larger);
            let mut sure = f64::NEG_INFINITY;
            let mut own_rounding = 0.0;
            for (choice, &(mut advantage, mut rounding)) in choices.zip(&rough) {
                if rounding > harmless && advantage + rounding >= least_best {
                    (advantage, rounding) = self.precise_advantage(state, choice);
                }
                self.advantages[choice] = advantage;
                // After an overflow the advantage is NaN, which must not pass for a small one.
                let most = if advantage.is_nan() { f64::INFINITY } else { advantage + rounding };
                bounds.high = larger(bounds.high, most);
                if advantage - rounding > sure {
                    (sure, own_rounding) = (advantage - rounding, rounding);
                    self.policy[state] = choice as u32;
                }
            }
            bounds.low = smaller(bounds.low, sure);
            bounds.rounding = larger(bounds.rounding, own_rounding);
            let reward = problem.rewards.get(self.policy[state] as usize);
            bounds.scale = larger(bounds.scale, reward.map_or(0.0, |reward| reward.abs()));
            self.bounds[loops.leader[state] as usize] = Some(bounds);
        }
    }

    /// r + Σ p (h′ − h), and a bound on its rounding. That grows with the differences of h, and not with h.
    #[inline(always)]
    fn advantage(&self, state: usize, choice: usize) -> (f64, f64) {
        let own = self.relative[state];
        let mut sum = self.problem.rewards[choice];
        let mut size = self.problem.reward_size(choice) + f64::EPSILON * own.high.abs();
        for (next, probability) in self.problem.mdp.steps_of(choice) {
            let term = probability * self.relative[next].rough_difference(own);
            sum += term;
            size += term.abs();
        }
        (sum, self.problem.rounding_of(choice, size))
    }

    fn precise_advantage(&self, state: usize, choice: usize) -> (f64, f64) {
        let difference = |next: usize| self.relative[next] - self.relative[state];
        let (advantage, rounding) = self.problem.precise_look_ahead(choice, difference);
        (advantage.high, rounding + 2.0 * f64::EPSILON * advantage.high.abs())
    }
}
