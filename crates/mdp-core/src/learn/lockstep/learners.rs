//! The learners in the lanes, as an update rule sees them.

use super::lanes::transpose;
use super::seats::{Seats, States};
use super::{LANES, Lanes, PerLane, Positions, Trainee};
use crate::learn::{GROUP, Real, gradient_step};
use crate::simd::portable::mask32x16;
use crate::simd::portable::prelude::*;
use crate::{ActionId, StateId};

/// How a kind of learner acts and learns, in all lanes at once.
///
/// Mark each method `#[inline(always)]`, so that it is compiled for the instruction set `S`. A step
/// must make the same draws whatever the lanes hold, or one lane's results would depend on another's.
pub trait UpdateRule: Sized + Clone {
    /// Takes one action with [`Learners::take`], and learns from it. Returns the temporal-difference
    /// error, or NaN if anything else has overflowed. A step that takes no action, or a position
    /// without one, counts as divergence.
    fn step<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S>;

    /// Replaces the `values` of a state's actions by the odds that the frozen policy gives them, and
    /// returns their sum.
    fn frozen_odds<S: Simd>(
        values: &mut [[Lanes<S>; GROUP]],
        parameters: [Lanes<S>; 3],
    ) -> Lanes<S>;

    /// What the state [`At::Here`] is worth to the learners.
    fn value<S: Simd>(learners: &mut Learners<S, Self>) -> Lanes<S>;
}

/// One of the two states of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum At {
    /// The state that the step starts from.
    Here,
    /// The state that [`Learners::take`] led to.
    Next,
}

/// What an action did in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Move<S: Simd> {
    /// What it paid.
    pub reward: Lanes<S>,
    pub(super) has_ended: mask32x16<S>,
}

impl<S: Simd> Move<S> {
    /// The `next_value` of the state that the action led to, or 0 where that is terminal.
    #[inline(always)]
    pub fn unless_ended(self, next_value: Lanes<S>) -> Lanes<S> {
        self.has_ended.select(next_value.constant(0.0), next_value)
    }
}

/// The trainees in the lanes. Their tables and sparse features are looked up lane by lane, and all
/// else is done for all lanes at once.
#[derive(Debug)]
pub struct Learners<'a, 'm, S: Simd, R> {
    simd: S,
    pub(super) seats: &'a mut Seats<'m, R>,
    values: Vec<[Lanes<S>; GROUP]>,
    /// Room for one lane's values, side by side.
    row: Vec<f32>,
    /// Where the last action stands in its row, and in the whole table.
    taken: Positions<S>,
    places: PerLane<u32>,
    pub(super) last_move: Move<S>,
    has_moved: bool,
}

impl<'a, 'm, S: Simd, R> Learners<'a, 'm, S, R> {
    #[inline(always)]
    pub(super) fn new(simd: S, seats: &'a mut Seats<'m, R>) -> Self {
        let last_move =
            Move { reward: Lanes::splat(simd, 0.0), has_ended: mask32x16::splat(simd, false) };
        let taken = Positions::splat(simd, 0);
        Self {
            simd,
            seats,
            values: Vec::new(),
            row: Vec::new(),
            taken,
            places: PerLane::default(),
            last_move,
            has_moved: false,
        }
    }

    /// The numbers that each lane's [`Trainee::new`] was given.
    #[inline(always)]
    pub fn parameters(&self) -> [Lanes<S>; 3] {
        let [a, b, c] = &self.seats.parameters;
        [a.load(self.simd), b.load(self.simd), c.load(self.simd)]
    }

    /// A uniform draw from [0, 1). Any positive number times it is less than that number.
    #[inline(always)]
    pub fn uniform(&mut self) -> Lanes<S> {
        let draws = self.seats.generators.next(self.simd);
        Lanes::from_bits((draws >> 9) | 1_f32.to_bits()) - 1.0
    }

    /// The value of each action of a state, in a buffer that the caller may overwrite. A position
    /// without an action holds −∞.
    #[inline(always)]
    pub fn action_values(&mut self, at: At) -> &mut [[Lanes<S>; GROUP]] {
        let (simd, seats) = (self.simd, &*self.seats);
        let states = if at == At::Here { &seats.here } else { &seats.next };
        let groups = if seats.model.is_by_action {
            seats.model.mdp.action_count().div_ceil(GROUP) as u32
        } else {
            states.groups.0[..seats.trainees.len()].iter().copied().fold(0, u32::max)
        };
        // A push inside the loop could allocate, which would keep the sums out of the registers.
        self.values.resize(groups as usize, [Lanes::splat(simd, 0.0); GROUP]);
        for (group, values) in (0..).zip(&mut self.values) {
            let first = states.first.load(simd);
            let is_there = states.groups.load(simd).simd_gt(group);
            let places = is_there.select(first + group, first.simd.splat_u32x16(0)).to_array();
            let mut rows = PerLane::<[f32; GROUP]>::default();
            for ((row, place), trainee) in rows.0.iter_mut().zip(&places).zip(&seats.trainees) {
                *row = trainee.actions.table.weights.as_chunks().0[*place as usize];
            }
            let own = transpose(simd, &rows);
            *values = seats.action_weights.add_to(own, group as usize, &states.features);
        }
        if seats.has_sparse_blocks {
            let values = self.values.as_flattened_mut();
            for (lane, trainee) in seats.trainees.iter().enumerate() {
                let state = StateId(states.ids.0[lane]);
                let offered = seats.model.mdp.actions(state);
                if let Some(first) = long_range_start(offered) {
                    let own = &mut values[seats.model.position(0, offered[0])..][..offered.len()];
                    self.row.clear();
                    self.row.extend(own.iter().map(|lanes| lanes[lane]));
                    trainee.add_sparse_to_range(state, first, &mut self.row);
                    own.iter_mut().zip(&self.row).for_each(|(lanes, &sum)| lanes[lane] = sum);
                } else {
                    let add = |at: usize, term| values[at][lane] += term;
                    trainee.sparse_action_values(seats.model, state, add);
                }
            }
        }
        &mut self.values
    }

    /// The value of a state, whether or not it is terminal.
    #[inline(always)]
    pub fn state_value(&self, at: At) -> Lanes<S> {
        let seats = &*self.seats;
        let states = if at == At::Here { &seats.here } else { &seats.next };
        let mut own = PerLane::<f32>::default();
        for ((value, &state), trainee) in own.0.iter_mut().zip(&states.ids.0).zip(&seats.trainees) {
            *value = trainee.states.table.weights[state as usize];
        }
        if seats.has_sparse_blocks {
            for ((value, &state), trainee) in
                own.0.iter_mut().zip(&states.ids.0).zip(&seats.trainees)
            {
                *value += trainee.sparse_state_value(StateId(state));
            }
        }
        // The table's entries come last, so that the sum need not wait for them.
        let [dense] =
            seats.state_weights.add_to([Lanes::splat(self.simd, 0.0)], 0, &states.features);
        dense + own.load(self.simd)
    }

    /// Takes the action at each lane's position among the [`Self::action_values`] of [`At::Here`].
    #[inline(always)]
    pub fn take(&mut self, positions: Positions<S>) -> Move<S> {
        let simd = self.simd;
        let Seats { model, trainees, here, next, generators, feature_rows, .. } = &mut *self.seats;
        // Weights that have run away may choose any position.
        self.taken = positions.min(here.groups.load(simd) * GROUP as u32 - 1);
        self.places.store(here.first.load(simd) * GROUP as u32 + self.taken);
        let draws = generators.next(simd).to_array();
        let mut rewards = PerLane::<f32>::default();
        for (lane, &draw) in draws.iter().enumerate().take(trainees.len()) {
            let (state, reward) = model.outcome(self.places.0[lane], draw);
            let row = model.rows[state.index()];
            next.ids.0[lane] = state.0;
            next.first.0[lane] = row.first;
            next.groups.0[lane] = row.groups;
            rewards.0[lane] = reward;
        }
        look_up_features(simd, next, trainees, feature_rows);

        let is_goal = next.ids.load(simd).simd_eq(self.seats.goals.load(simd));
        self.last_move = Move {
            reward: is_goal.select(self.seats.goal_rewards.load(simd), rewards.load(simd)),
            has_ended: is_goal | self.seats.next.groups.load(simd).simd_eq(0),
        };
        self.has_moved = true;
        self.last_move
    }

    /// Moves the value of the state [`At::Here`] along the gradient, by `error`.
    #[inline(always)]
    pub fn learn_state_value(&mut self, error: Lanes<S>) {
        let Seats { trainees, here, state_step_size, state_weights, .. } = &mut *self.seats;
        let changes =
            gradient_step(state_step_size.load(self.simd), error.constant(1.0), error).to_array();
        for ((change, &state), trainee) in changes.iter().zip(&here.ids.0).zip(trainees) {
            trainee.states.table.weights[state as usize] += change;
        }
        state_weights.learn([error], 0, &here.features);
        if self.seats.has_sparse_blocks {
            let (errors, ids) = (error.to_array(), &self.seats.here.ids.0);
            for (lane, trainee) in self.seats.trainees.iter_mut().enumerate() {
                trainee.learn_sparse(StateId(ids[lane]), None, errors[lane]);
            }
        }
    }

    /// Moves the value of the action that was taken along the gradient, by `error`.
    #[inline(always)]
    pub fn learn_action_value(&mut self, error: Lanes<S>) {
        let Seats { model, trainees, here, action_step_size, action_weights, .. } =
            &mut *self.seats;
        let changes =
            gradient_step(action_step_size.load(self.simd), error.constant(1.0), error).to_array();
        for ((change, &place), trainee) in changes.iter().zip(&self.places.0).zip(trainees) {
            trainee.actions.table.weights[place as usize] += change;
        }
        if !here.features.is_empty() {
            for group in 0..model.mdp.action_count().div_ceil(GROUP) {
                let mut errors = [error.constant(0.0); GROUP];
                for (at, own) in errors.iter_mut().enumerate() {
                    *own = self.taken.simd_eq((group * GROUP + at) as u32).select(error, *own);
                }
                action_weights.learn(errors, group, &here.features);
            }
        }
        if self.seats.has_sparse_blocks {
            let (errors, ids) = (error.to_array(), &self.seats.here.ids.0);
            let actions = self.seats.model.actions.as_flattened();
            for (lane, trainee) in self.seats.trainees.iter_mut().enumerate() {
                if let Some(action) = actions[self.places.0[lane] as usize] {
                    trainee.learn_sparse(StateId(ids[lane]), Some(action), errors[lane]);
                }
            }
        }
    }

    /// Puts every learner into `state`.
    #[inline(always)]
    pub(super) fn place_all(&mut self, state: StateId) {
        let Seats { model, trainees, here, feature_rows, .. } = &mut *self.seats;
        let row = model.rows[state.index()];
        here.ids.0 = [state.0; LANES];
        here.first.0 = [row.first; LANES];
        here.groups.0 = [row.groups; LANES];
        look_up_features(self.simd, here, trainees, feature_rows);
    }

    /// Makes the state that the last action led to the current one, if the step took an action.
    #[inline(always)]
    pub(super) fn move_on(&mut self) -> bool {
        if !std::mem::take(&mut self.has_moved) {
            return false;
        }
        let Seats { here, next, .. } = &mut *self.seats;
        here.ids = next.ids;
        here.first = next.first;
        here.groups = next.groups;
        std::mem::swap(&mut here.features, &mut next.features);
        true
    }
}

/// The first of the `actions`, if they are many and their ids are consecutive. Their weights then lie
/// side by side, and it pays to copy their values out of the lanes.
#[inline(always)]
fn long_range_start(actions: &[ActionId]) -> Option<usize> {
    const FEWEST: usize = 16;
    let is_range = actions.len() >= FEWEST && actions.is_sorted_by(|a, b| a.0 + 1 == b.0);
    is_range.then(|| actions[0].index())
}

#[inline(always)]
fn look_up_features<S: Simd, R>(
    simd: S,
    states: &mut States,
    trainees: &[Trainee<R>],
    rows: &mut [PerLane<[f32; GROUP]>],
) {
    if rows.is_empty() {
        return;
    }
    for (lane, trainee) in (0..LANES).zip(trainees) {
        for (rows, group) in rows.iter_mut().zip(trainee.features.row(StateId(states.ids.0[lane])))
        {
            rows.0[lane] = *group;
        }
    }
    for (features, rows) in states.features.iter_mut().zip(rows) {
        for (feature, lanes) in features.iter_mut().zip(&transpose(simd, rows)) {
            feature.store(*lanes);
        }
    }
}
