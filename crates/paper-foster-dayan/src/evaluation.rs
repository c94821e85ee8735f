//! The paper's measure of a frozen actor: its mean steps to the goal over all starts, with a time-out.
//!
//! The paper samples one walk from each state. This computes what such walks take on average, which
//! has none of their noise and costs a tenth as much.
//!
//! With P the actor's chain away from the goal and L the time-out, the steps are Σₜ Pᵗ 1 over t < L.
//! Summing that takes L passes. But R = (I + τ(I − P))⁻¹ stands for a stage of τ steps on average, and
//! one elimination applies it any number of times. With D = I − R⁻¹,
//!
//! Pᴸ = Rᴷ (I − D)ᴷ (I + D/τ)ᴸ
//!
//! holds exactly. Cutting the last two factors off at a low power of D leaves a polynomial in R, which
//! is a Padé approximant with a single pole. A cruder cut shows the error, and where that is not small
//! the sum is taken pass by pass.

use mdp_core::learn::lockstep::{LANES, Lanes, PerLane};
use mdp_core::simd::level;
use mdp_core::simd::portable::prelude::*;
use mdp_core::simd::portable::{dispatch, f64x8};
use mdp_core::{FiniteMdp, StateId};

use crate::elimination::{Elimination, Factors};

/// K, L/τ and the highest power of D. For walks that end at a constant rate, whatever it is, these
/// keep the error under 0.02%.
const STAGES: usize = 16;
const STAGES_IN_TIME_OUT: f64 = 11.25;
const ORDER: usize = 5;
const CRUDE_ORDER: usize = 3;
/// The two orders may differ by this share. Nearly all of that is the crude one's error.
const TOLERANCE: f64 = 0.003;

/// A good actor's walks have all ended soon after it can cross the maze, and both orders miss that
/// sudden end alike if the time-out is near it. So a time-out within this many crossings is summed
/// pass by pass.
const FEW_CROSSINGS: u32 = 4;

/// Measures policies of one maze, each for a goal of its own.
pub(crate) struct Evaluator<'a> {
    mdp: &'a FiniteMdp,
    time_out: u32,
    is_time_out_short: bool,
    elimination: Elimination,
    /// For each outcome of the model, its entry in the elimination.
    entries: Vec<u32>,
    /// What the mean of Rᵏ 1 counts for, for k from 1, at the order and at the crude one.
    weights: [[f64; STAGES]; 2],
}

/// Room to work in, which one call leaves to the next.
#[derive(Default)]
pub(crate) struct Workspace {
    factors: Factors,
    values: Vec<PerLane>,
}

impl<'a> Evaluator<'a> {
    /// `mdp` must name no goal.
    pub(crate) fn new(mdp: &'a FiniteMdp, time_out: u32) -> Self {
        let edges = || {
            mdp.states().flat_map(|state| {
                let next = mdp.choices(state).flat_map(|choice| choice.next);
                next.map(move |next| (state.index(), next.index()))
            })
        };
        let elimination = Elimination::new(mdp.state_count(), edges());
        let entries = edges().map(|(from, to)| elimination.entry(from, to)).collect();
        let weights = [ORDER, CRUDE_ORDER].map(|order| stage_weights(time_out, order));
        let is_time_out_short = time_out <= FEW_CROSSINGS * diameter_bound(mdp);
        Self { mdp, time_out, is_time_out_short, elimination, entries, weights }
    }

    /// For the policy in each lane, the mean over all states of the expected steps to that lane's goal.
    pub(crate) fn mean_steps(
        &self,
        policies: &[PerLane],
        goals: &[StateId],
        workspace: &mut Workspace,
    ) -> Vec<f64> {
        let mut is_away = vec![PerLane([1.0; LANES]); self.mdp.state_count()];
        for (lane, goal) in goals.iter().enumerate() {
            is_away[goal.index()].0[lane] = 0.0;
        }
        let pass_by_pass =
            || dispatch!(level(), simd => self.pass_by_pass(simd, policies, &is_away));
        if self.is_time_out_short {
            return pass_by_pass()[..goals.len()].to_vec();
        }
        let [mut steps, crude] =
            dispatch!(level(), simd => self.by_stages(simd, policies, &is_away, workspace));
        let is_in_doubt = |lane: usize| (steps[lane] - crude[lane]).abs() > TOLERANCE * steps[lane];
        let in_doubt = Vec::from_iter((0..goals.len()).filter(|&lane| is_in_doubt(lane)));
        if !in_doubt.is_empty() {
            let summed = pass_by_pass();
            for lane in in_doubt {
                steps[lane] = summed[lane];
            }
        }
        steps[..goals.len()].to_vec()
    }

    /// The mean steps at both orders.
    #[inline(always)]
    fn by_stages<S: Simd>(
        &self,
        simd: S,
        policies: &[PerLane],
        is_away: &[PerLane],
        Workspace { factors, values }: &mut Workspace,
    ) -> [[f64; LANES]; 2] {
        factors.entries.clear();
        factors.entries.resize(self.elimination.entry_count(), PerLane::default());
        let mut entries = self.entries.iter();
        for state in self.mdp.states() {
            for choice in self.mdp.choices(state) {
                let share = policies[choice.index].load(simd) * is_away[state.index()].load(simd);
                for (&probability, &entry) in choice.probabilities.iter().zip(&mut entries) {
                    factors.entries[entry as usize].add(share * probability as f32);
                }
            }
        }
        let leak = Lanes::splat(simd, (STAGES_IN_TIME_OUT / f64::from(self.time_out)) as f32);
        self.elimination.factor(factors, leak);

        values.clear();
        values.extend_from_slice(is_away);
        let mut steps = [[0.0; LANES]; 2];
        for stage in 0..STAGES {
            self.elimination.solve(factors, leak, values);
            let still_walking = mean(simd, values);
            for (steps, weights) in steps.iter_mut().zip(&self.weights) {
                for (steps, share) in steps.iter_mut().zip(still_walking) {
                    *steps += weights[stage] * share;
                }
            }
        }
        steps
    }

    /// The mean steps by backward induction.
    #[inline(always)]
    fn pass_by_pass<S: Simd>(
        &self,
        simd: S,
        policies: &[PerLane],
        is_away: &[PerLane],
    ) -> [f64; LANES] {
        let mut steps = vec![PerLane::<f32>::default(); is_away.len()];
        let mut longer = steps.clone();
        for _ in 0..self.time_out {
            for state in self.mdp.states() {
                // In differences, probabilities that miss 1 by a rounding error do no harm.
                let here = steps[state.index()].load(simd);
                let mut gain = Lanes::splat(simd, 1.0);
                for choice in self.mdp.choices(state) {
                    for (next, &probability) in choice.next.iter().zip(choice.probabilities) {
                        let share = policies[choice.index].load(simd) * probability as f32;
                        gain += share * (steps[next.index()].load(simd) - here);
                    }
                }
                longer[state.index()].store(here + gain * is_away[state.index()].load(simd));
            }
            std::mem::swap(&mut steps, &mut longer);
        }
        mean(simd, &steps)
    }
}

/// No two cells of a connected maze are further apart than this: twice the depth of a breadth-first search.
fn diameter_bound(mdp: &FiniteMdp) -> u32 {
    let mut is_reached = vec![false; mdp.state_count()];
    let mut frontier = vec![StateId(0)];
    let mut depth = 0;
    while !frontier.is_empty() {
        let choices = frontier.iter().flat_map(|&state| mdp.choices(state));
        let next = choices.flat_map(|choice| choice.next).copied();
        frontier =
            next.filter(|to| !std::mem::replace(&mut is_reached[to.index()], true)).collect();
        depth += 1;
    }
    2 * depth
}

/// In `f64`, because the stages' weights are large and nearly cancel.
#[inline(always)]
fn mean<S: Simd>(simd: S, values: &[PerLane]) -> [f64; LANES] {
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for value in values {
        let (low, high) = value.load(simd).widen();
        sums = [sums[0] + low, sums[1] + high];
    }
    std::array::from_fn(|lane| sums[lane / 8][lane % 8] / values.len() as f64)
}

/// The wₖ for which the steps are about Σₖ wₖ Rᵏ 1, when powers of D above `order` are dropped.
fn stage_weights(time_out: u32, order: usize) -> [f64; STAGES] {
    let limit = f64::from(time_out);
    let stage = limit / STAGES_IN_TIME_OUT;
    // The coefficient of xⁿ in (1 + scale x) to this power.
    let term = |power: f64, scale: f64, n: usize| {
        (0..n).map(|at| scale * (power - at as f64) / (at + 1) as f64).product::<f64>()
    };
    // Pᴸ ≈ Σₖ cₖ Rᵏ, as Rᴷ Dⁿ = Rᴷ (I − R⁻¹)ⁿ.
    let mut coefficients = [0.0; STAGES];
    for n in 0..=order {
        let product = |at: usize| term(limit, 1.0 / stage, at) * term(STAGES as f64, -1.0, n - at);
        let of_power: f64 = (0..=n).map(product).sum();
        for back in 0..=n {
            coefficients[STAGES - 1 - back] += of_power * term(n as f64, -1.0, back);
        }
    }
    // The steps are (I − Pᴸ)(I − P)⁻¹ 1, and (I − Rᵏ)(I − P)⁻¹ = τ (R + … + Rᵏ).
    std::array::from_fn(|k| stage * coefficients[k..].iter().sum::<f64>())
}

#[cfg(test)]
mod tests {
    use actor_critic::softmax::{ActorCritic, Rates};
    use mdp_core::learn::lockstep::{Batch, PackedMdp, Trainee};
    use mdp_core::{Policy, Seed, evaluate};
    use mdp_domains::maze::{BuiltInMaze, Dynamics, Maze};

    use super::*;

    /// The largest share by which the evaluator misses backward induction in `f64`, on the goal's own
    /// model, for actors that learn at rates from gentle to ruinous.
    fn worst_error(maze: &Maze, time_out: u32, trials: usize) -> f64 {
        let mdp = maze.mdp(Dynamics::FosterDayan).unwrap();
        let model = PackedMdp::new(&mdp).unwrap();
        let mut batch = Batch::new(&model, 5000);
        for run in 0..LANES {
            let goal = StateId((run * 37 % mdp.state_count()) as u32);
            let rates = Rates { critic: 0.875, actor: [0.03, 0.3, 3.5, 30.0][run % 4] };
            let trainee =
                ActorCritic::tabular(rates).gain(10.0).trainee(&model, Seed::new(run as u64));
            batch.push(trainee.unwrap().goal(goal, 0.0).unwrap(), trials, goal).unwrap();
        }
        let trained = std::iter::from_fn(|| batch.pop());
        let (trainees, goals): (Vec<_>, Vec<_>) = trained.map(|it| (it.trainee, it.tag)).unzip();
        let policies = Trainee::policies(trainees.clone(), &model).unwrap();
        let found =
            Evaluator::new(&mdp, time_out).mean_steps(&policies, &goals, &mut Workspace::default());

        let mut worst: f64 = 0.0;
        for ((trainee, goal), found) in trainees.iter().zip(goals).zip(found) {
            let task = maze.clone().with_goals([maze.cells()[goal.index()]]).unwrap();
            let task = task.mdp(Dynamics::FosterDayan).unwrap();
            let mut shares = trainee.policy(&model).unwrap().by_choice().to_vec();
            shares.drain(mdp.choice_range(goal));
            let exact = evaluate::truncated_steps(&Policy::new(&task, shares).unwrap(), time_out);
            worst = worst.max((found / mdp_report::mean(&exact) - 1.0).abs());
        }
        worst
    }

    #[test]
    fn mean_steps_match_backward_induction_to_a_thousandth() {
        let corridor: Maze = ".".repeat(120).parse().unwrap();
        for maze in [BuiltInMaze::FosterDayanB.maze(), BuiltInMaze::FosterDayanC.maze(), corridor] {
            for (time_out, trials) in [
                (5000, 0),
                (5000, 3),
                (5000, 200),
                (1000, 200),
                (400, 30),
                (251, 200),
                (60, 200),
                (1, 3),
            ] {
                let error = worst_error(&maze, time_out, trials);
                assert!(error < 1e-3, "{error} with time-out {time_out} after {trials} trials");
            }
        }
    }
}
