//! Gauss-Seidel sweeps that also improve a policy: V ← max (r + γ P V), one state after another.

mod afterstates;
mod screen;

use std::hint::select_unpredictable;
use std::ops::Range;

pub(crate) use afterstates::Afterstates;
use screen::Screen;

use crate::fast::Equations;
use crate::graph::NONE;
use crate::numbers::{highest, larger, place_of_highest, select, smaller};
use crate::rows::RowIndexing as _;

/// With this many transitions a state, a sweep costs many times what one policy's transitions do.
const WIDE: usize = 32;
/// With this many outcomes a choice as well, keeping records of the choices costs less than it saves.
const LONG: f64 = 3.0;
/// From this many choices, a state's best is found by a scan that seldom branches.
const MANY_CHOICES: usize = 32;

/// What a sweep did.
#[derive(Clone, Copy, Default)]
pub(super) struct Sweep {
    /// The largest change of a value, beyond its rounding.
    pub(super) change: f64,
    /// How many states took another choice.
    pub(super) switches: usize,
    /// The range of the sizes of the new values.
    pub(super) smallest: f64,
    pub(super) largest: f64,
}

pub(super) struct Sweeper<'a> {
    equations: Equations<'a>,
    choices: usize,
    transitions: usize,
    shortcut: Option<Shortcut>,
}

/// A way to read fewer transitions in a sweep.
enum Shortcut {
    Afterstates(Afterstates),
    Screen(Screen),
}

impl<'a> Sweeper<'a> {
    /// A sweeper that costs nothing to set up.
    pub(super) fn plain(equations: Equations<'a>) -> Self {
        let mut choices = 0;
        let mut transitions = 0;
        for state in equations.members() {
            choices += equations.rows.choices_of(state).len();
            transitions += equations.rows.outcomes_of_state(state).len();
        }
        Self { equations, choices, transitions, shortcut: None }
    }

    /// A sweeper for many sweeps.
    pub(super) fn new(equations: Equations<'a>) -> Self {
        let mut sweeper = Self::plain(equations);
        if sweeper.is_wide() && sweeper.outcomes_per_choice() >= LONG {
            sweeper.shortcut = Some(match Afterstates::new(equations, sweeper.choices) {
                Some(afterstates) => Shortcut::Afterstates(afterstates),
                None => Shortcut::Screen(Screen::new(equations)),
            });
        }
        sweeper
    }

    /// Whether a sweep costs many times what one policy's transitions do.
    pub(super) fn is_wide(&self) -> bool {
        self.transitions >= WIDE * self.equations.states.len()
    }

    pub(super) fn choices_per_state(&self) -> f64 {
        self.choices as f64 / self.equations.states.len() as f64
    }

    pub(super) fn outcomes_per_choice(&self) -> f64 {
        self.transitions as f64 / self.choices.max(1) as f64
    }

    /// What a sweep costs, in transitions. A choice costs as much as two.
    pub(super) fn work(&self) -> usize {
        let for_one = 2 + self.transitions / self.choices.max(1);
        match &self.shortcut {
            Some(Shortcut::Afterstates(afterstates)) => self.choices + afterstates.len() * for_one,
            Some(Shortcut::Screen(screen)) => self.choices / 4 + screen.tried * for_one,
            None => 2 * self.choices + self.transitions + self.equations.states.len(),
        }
    }

    /// Gives each state the choice of the best reward.
    pub(super) fn take_best_rewards(&self, policy: &mut [u32]) {
        for state in self.equations.members() {
            let choices = self.equations.rows.choices_of(state);
            policy[state] =
                (choices.start + place_of_highest(&self.equations.rewards[choices]).0) as u32;
        }
    }

    /// First values that err on the low side. A value that is too high attracts the policy, and takes
    /// many sweeps to fall.
    pub(super) fn start_low(&self, is_known: &[bool], values: &mut [f64]) {
        /// Without a discount, runs are taken to last at most this many steps in one component.
        const STEPS: usize = 1000;
        /// The lowest reward is estimated from about this many states.
        const SAMPLES: usize = 256;
        let Equations { rows, rewards, discount, states } = self.equations;
        let best_reward = |place: usize| highest(&rewards[rows.choices_of(states[place] as usize)]);
        let places = (0..states.len()).step_by(1 + states.len() / SAMPLES);
        let reward = places.map(best_reward).filter(|r| r.is_finite()).fold(f64::MAX, f64::min);
        let floor = if discount < 1.0 {
            reward / (1.0 - discount)
        } else {
            let known =
                std::iter::zip(is_known, &*values).filter(|pair| *pair.0 && pair.1.is_finite());
            let exit = known.map(|pair| *pair.1).fold(0.0, f64::min);
            exit + reward.min(0.0) * states.len().min(STEPS) as f64
        };
        self.equations.members().for_each(|state| values[state] = floor);
    }

    /// A state switches only to a choice that is better by the `margin`, and by more than rounding.
    pub(super) fn sweep(
        &mut self,
        order: &[u32],
        margin: f64,
        values: &mut [f64],
        policy: &mut [u32],
    ) -> Sweep {
        self.sweep_knowing(None, order, margin, values, policy)
    }

    /// The same, where the look-aheads of the choices that are taken may be known, in the same `order`.
    pub(super) fn sweep_knowing(
        &mut self,
        taken_worths: Option<&[f64]>,
        order: &[u32],
        margin: f64,
        values: &mut [f64],
        policy: &mut [u32],
    ) -> Sweep {
        let noise = f64::EPSILON * (2.0 + self.outcomes_per_choice().sqrt());
        let sweep = Sweep { smallest: f64::MAX, ..Sweep::default() };
        let mut update = Update { margin, noise, sweep };
        let equations = self.equations;
        match &mut self.shortcut {
            Some(Shortcut::Afterstates(afterstates)) => {
                afterstates.sweep(equations, order, &mut update, values, policy);
            }
            Some(Shortcut::Screen(screen)) => {
                screen.sweep(equations, order, taken_worths, &mut update, values, policy);
            }
            None => return plain_sweep(equations, order, update, values, policy),
        }
        update.sweep
    }
}

/// Kept out of line, so that the record of the sweep stays in registers.
#[inline(never)]
fn plain_sweep(
    equations: Equations,
    order: &[u32],
    mut update: Update,
    values: &mut [f64],
    policy: &mut [u32],
) -> Sweep {
    for state in order.iter().map(|&state| state as usize) {
        let best = Best::among(
            equations.rows.choices_of(state),
            policy[state],
            #[inline(always)]
            |choice| equations.look_ahead(choice, values),
        );
        update.apply(best, &mut values[state], &mut policy[state]);
    }
    update.sweep
}

/// The best of a state's choices so far, beside the one that it takes.
struct Best {
    choice: u32,
    worth: f64,
    taken: u32,
    taken_worth: f64,
}

impl Best {
    #[inline(always)]
    fn new(taken: u32) -> Self {
        Self { choice: NONE, worth: f64::NEG_INFINITY, taken, taken_worth: f64::NEG_INFINITY }
    }

    #[inline(always)]
    fn among(choices: Range<usize>, taken: u32, worth: impl Fn(usize) -> f64) -> Self {
        let mut best = Self::new(taken);
        if choices.len() < MANY_CHOICES || taken == NONE {
            for choice in choices {
                best.compare(choice as u32, worth(choice));
            }
            return best;
        }
        // Few choices beat the one that is taken, so this branch is easy to predict.
        best.compare(taken, worth(taken as usize));
        for choice in choices {
            let worth = worth(choice);
            if worth > best.worth {
                std::hint::cold_path();
                (best.choice, best.worth) = (choice as u32, worth);
            }
        }
        best
    }

    #[inline(always)]
    fn compare(&mut self, choice: u32, worth: f64) {
        self.taken_worth = select(choice == self.taken, worth, self.taken_worth);
        self.choice = select_unpredictable(worth > self.worth, choice, self.choice);
        self.worth = larger(self.worth, worth);
    }
}

/// The update of one state, and the record of all so far.
struct Update {
    margin: f64,
    /// The part of a value by which rounding moves a typical look-ahead.
    noise: f64,
    sweep: Sweep,
}

impl Update {
    #[inline(always)]
    fn apply(&mut self, best: Best, value: &mut f64, taken: &mut u32) {
        let sweep = &mut self.sweep;
        let size = smaller(f64::MAX, best.worth.abs());
        sweep.smallest = smaller(sweep.smallest, size);
        sweep.largest = larger(sweep.largest, size);
        let rounding = self.noise * size;
        let switches = best.worth > best.taken_worth + self.margin + rounding;
        *taken = select_unpredictable(switches, best.choice, *taken);
        sweep.switches += usize::from(switches);
        let new = select(switches, best.worth, best.taken_worth);
        sweep.change = larger(sweep.change, (new - *value).abs() - rounding);
        *value = new;
    }
}
