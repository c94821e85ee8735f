//! The episodes of the trainees that are in the lanes.

use std::collections::VecDeque;

use super::seats::Seats;
use super::{LANES, Lanes, Move, PerLane, Trainee};
use crate::learn::DivergenceWatch;
use crate::simd::portable::f64x8;
use crate::simd::portable::prelude::*;

/// How one episode went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The actions taken.
    pub steps: u32,
    /// The sum of the rewards, at the [batch's discount](super::Batch::discount).
    pub discounted_return: f64,
    /// Whether it ended within its limit.
    pub finished: bool,
}

/// The episodes that one trainee was pushed for.
#[derive(Debug)]
pub(super) struct Lesson {
    /// Where the batch keeps its tag.
    pub(super) ticket: usize,
    pub(super) episodes: usize,
    pub(super) scores: Vec<Score>,
}

/// A lesson for each lane that is in use, with its episode in progress.
#[derive(Debug)]
pub(super) struct Lessons<R> {
    step_limit: u32,
    pub(super) discount: f64,
    current: Vec<Lesson>,
    steps: PerLane<u32>,
    returns: PerLane<f64>,
    /// What the next reward counts for: γᵗ.
    weights: PerLane<f64>,
    /// The largest error that is no divergence.
    error_limits: PerLane,
    pub(super) trained: VecDeque<(Trainee<R>, Lesson)>,
}

/// After a step, a bit for each lane.
#[derive(Clone, Copy)]
pub(super) struct Stops {
    /// Its episode is over, for any reason.
    pub(super) are_over: u64,
    have_ended: u64,
    have_diverged: u64,
}

impl<R> Lessons<R> {
    pub(super) fn new(step_limit: u32) -> Self {
        Self {
            step_limit,
            discount: 1.0,
            current: Vec::new(),
            steps: PerLane::default(),
            returns: PerLane::default(),
            weights: PerLane::default(),
            error_limits: PerLane::default(),
            trained: VecDeque::new(),
        }
    }

    /// Seats `trainee` in the first free lane.
    pub(super) fn begin(&mut self, seats: &mut Seats<R>, trainee: Trainee<R>, lesson: Lesson) {
        let lane = self.current.len();
        self.error_limits.0[lane] = DivergenceWatch::limit(trainee.scale) as f32;
        self.current.push(lesson);
        seats.add(trainee);
        self.begin_episode(seats, lane);
    }

    /// Adds a step to every episode.
    #[inline(always)]
    pub(super) fn record<S: Simd>(&mut self, step: Move<S>, errors: Lanes<S>) -> Stops {
        let simd = errors.simd;
        let (low, high) = step.reward.widen();
        let halves = self.returns.0.chunks_mut(LANES / 2).zip(self.weights.0.chunks_mut(LANES / 2));
        for ((returns, weights), rewards) in halves.zip(&[low, high]) {
            let weight = f64x8::from_slice(simd, weights);
            (f64x8::from_slice(simd, returns) + weight * *rewards).store_slice(returns);
            (weight * self.discount).store_slice(weights);
        }
        let steps = self.steps.load(simd) + 1;
        self.steps.store(steps);

        // NaN passes no comparison, so it counts as divergence.
        let have_diverged =
            !errors.abs().simd_le(self.error_limits.load(simd)) | step.reward.is_nan();
        let are_over = step.has_ended | have_diverged | steps.simd_ge(self.step_limit);
        Stops {
            are_over: are_over.to_bitmask() & ((1 << self.current.len()) - 1),
            have_ended: step.has_ended.to_bitmask(),
            have_diverged: have_diverged.to_bitmask(),
        }
    }

    #[inline(never)]
    pub(super) fn end_episodes(&mut self, seats: &mut Seats<R>, mut stops: Stops) {
        // From the last lane down, since one that leaves is replaced by the last.
        while let Some(lane) = stops.are_over.checked_ilog2() {
            let (bit, lane) = (1 << lane, lane as usize);
            stops.are_over -= bit;
            let steps = self.steps.0[lane];
            seats.trainees[lane].steps += u64::from(steps);
            if stops.have_diverged & bit != 0 {
                seats.trainees[lane].has_diverged = true;
                self.dismiss(seats, lane);
            } else {
                let finished = stops.have_ended & bit != 0;
                let score = Score { steps, discounted_return: self.returns.0[lane], finished };
                self.current[lane].scores.push(score);
                self.begin_episode(seats, lane);
            }
        }
    }

    /// Begins the next episode that takes a step, or dismisses the trainee if it has had them all.
    fn begin_episode(&mut self, seats: &mut Seats<R>, lane: usize) {
        let lesson = &mut self.current[lane];
        while lesson.scores.len() < lesson.episodes {
            let trainee = &mut seats.trainees[lane];
            let start = trainee.draw_start(seats.model);
            let finished = trainee.ends_in(seats.model, start);
            if !finished && self.step_limit > 0 {
                seats.place(lane, start);
                self.steps.0[lane] = 0;
                self.returns.0[lane] = 0.0;
                self.weights.0[lane] = 1.0;
                return;
            }
            lesson.scores.push(Score { steps: 0, discounted_return: 0.0, finished });
        }
        self.dismiss(seats, lane);
    }

    /// Frees `lane`. The lanes in use stay at the front, so that look-ups need not skip any.
    fn dismiss(&mut self, seats: &mut Seats<R>, lane: usize) {
        let trainee = seats.swap_remove(lane);
        let lesson = self.current.swap_remove(lane);
        let last = self.current.len();
        self.steps.0[lane] = self.steps.0[last];
        self.returns.0[lane] = self.returns.0[last];
        self.weights.0[lane] = self.weights.0[last];
        self.error_limits.0[lane] = self.error_limits.0[last];
        // An idle lane's γᵗ would otherwise fall to subnormal numbers, which are slow.
        self.weights.0[last] = 0.0;
        self.trained.push_back((trainee, lesson));
    }
}
