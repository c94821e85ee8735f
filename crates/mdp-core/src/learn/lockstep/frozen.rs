//! What trainees have learned so far.

use super::seats::Seats;
use super::{At, LANES, Learners, PackedMdp, PerLane, Trainee, UpdateRule};
use crate::Policy;
use crate::learn::{LearnError, Real};
use crate::simd::level;
use crate::simd::portable::dispatch;
use crate::simd::portable::prelude::*;

impl<R: UpdateRule> Trainee<R> {
    /// The frozen policies of up to [`LANES`] `trainees`, one in each lane: the probability of every
    /// choice, by [`Choice::index`](crate::Choice::index). The other lanes hold 0.
    ///
    /// # Errors
    /// If there are too many trainees, or one has diverged or was built for another model.
    pub fn policies(trainees: Vec<Self>, model: &PackedMdp) -> Result<Vec<PerLane>, LearnError> {
        let count = trainees.len();
        LearnError::check("number of policies", "at most `LANES`", count as f64, count <= LANES)?;
        let mut seats = Seats::new(model);
        for trainee in trainees {
            trainee.check(model)?;
            seats.add(trainee);
        }
        let mut probabilities = vec![PerLane::default(); model.mdp.choice_count()];
        if count == 0 {
            return Ok(probabilities);
        }
        let overflowed =
            dispatch!(level(), simd => fill_policies(simd, &mut seats, &mut probabilities));
        match seats.trainees.get(overflowed.trailing_zeros() as usize) {
            Some(trainee) => Err(LearnError::Diverged { step: trainee.steps }),
            None => Ok(probabilities),
        }
    }

    /// The policy as it stands, frozen. It knows of no [goal](Self::goal), and acts there too.
    ///
    /// # Errors
    /// If learning has diverged, or the trainee was built for another model.
    pub fn policy<'m>(&self, model: &PackedMdp<'m>) -> Result<Policy<'m>, LearnError> {
        let policies = Self::policies(vec![self.clone()], model)?;
        let mut shares = Vec::from_iter(policies.iter().map(|lanes| f64::from(lanes.0[0])));
        for state in model.mdp.states() {
            // Shares that sum to 1 as `f32`s do not quite as `f64`s.
            let row = &mut shares[model.mdp.choice_range(state)];
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|share| *share /= sum);
        }
        Policy::new(model.mdp, shares).map_err(|_| LearnError::Diverged { step: self.steps })
    }

    /// What each state is worth to the trainee, or 0 where an episode is over.
    ///
    /// # Errors
    /// As [`Self::policy`].
    pub fn values(&self, model: &PackedMdp) -> Result<Vec<f64>, LearnError> {
        self.check(model)?;
        let mut seats = Seats::new(model);
        seats.add(self.clone());
        let mut values = vec![0.0; model.mdp.state_count()];
        dispatch!(level(), simd => {
            let mut learners = Learners::new(simd, &mut seats);
            for state in model.mdp.states().filter(|&state| !self.ends_in(model, state)) {
                learners.place_all(state);
                values[state.index()] = f64::from(R::value(&mut learners)[0]);
            }
        });
        if !values.iter().all(|value| value.is_finite()) {
            return Err(LearnError::Diverged { step: self.steps });
        }
        Ok(values)
    }
}

/// Returns a bit for each lane whose odds are not numbers.
#[inline(always)]
fn fill_policies<S: Simd, R: UpdateRule>(
    simd: S,
    seats: &mut Seats<R>,
    probabilities: &mut [PerLane],
) -> u64 {
    let model = seats.model;
    let is_in_use = SimdMask::from_bitmask(simd, (1 << seats.trainees.len()) - 1);
    let mut learners = Learners::new(simd, seats);
    let parameters = learners.parameters();
    let mut overflowed = 0;
    for state in model.mdp.states().filter(|&state| !model.mdp.is_terminal(state)) {
        learners.place_all(state);
        let odds = learners.action_values(At::Here);
        let total = R::frozen_odds(odds, parameters);
        overflowed |= (!total.simd_gt(0.0)).to_bitmask();
        let scale = total.constant(1.0) / total;
        let row = probabilities[model.mdp.choice_range(state)].iter_mut();
        for (position, (probability, &action)) in row.zip(model.mdp.actions(state)).enumerate() {
            let share = scale * odds.as_flattened()[model.position(position, action)];
            probability.store(simd.select_f32x16(is_in_use, share, share.constant(0.0)));
        }
    }
    overflowed
}
