//! The proof for a component with cycles.

use std::hint::select_unpredictable;

use mdp_model::observe::Stopped;

use super::ceiling::{cap, ceiling};
use super::system::{Steps, System};
use super::{Claim, NOISE, Proof, Residual};
use crate::fast::{Equations, Part};
use crate::graph::NONE;
use crate::meter::Meter;
use crate::numbers::larger;
use crate::rows::RowIndexing as _;

/// A guess that needs more sweeps than this is given up for policy iteration, which costs about as much.
const FEW_SWEEPS: usize = 30;
/// Errors that need more sweeps than this even then are left to the precise method.
const MAX_SWEEPS: usize = 300;

impl Proof<'_> {
    /// Finds errors for the states of a `component`. False if they are not within the tolerance.
    pub(super) fn prove_together(
        &self,
        component: &[u32],
        part: &mut Part,
        policy: &mut [u32],
        errors: &mut [f64],
        meter: &mut Meter,
    ) -> Result<bool, Stopped> {
        let members: Vec<u32> =
            component.iter().copied().filter(|&state| self.is_open(state as usize)).collect();
        if members.is_empty() {
            return Ok(true);
        }
        if !self.copy_inequalities(&members, part, policy, errors) {
            return Ok(false);
        }
        let (equations, origins, own_errors, own_policy) = part.split();
        let values: Vec<f64> = members.iter().map(|&s| self.answer.values[s as usize]).collect();
        let system = System { equations, values: &values, proof: self, least_error: 0.0 };
        let residual = system.ordinary_residual();
        let inherited = own_errors[members.len()..].iter().copied().fold(0.0, larger);

        match self.claim {
            Claim::Earned if !self.answer.is_precise => {
                for (error, &state) in own_errors.iter_mut().zip(&members) {
                    *error = self.answer.errors[state as usize];
                }
            }
            _ => system.guess(residual, inherited, origins, own_errors),
        }
        if system.mend(FEW_SWEEPS, own_errors, meter)? {
            part.write_values(errors);
            return Ok(true);
        }

        let ceiling = self
            .ceiling
            .get_or_init(|| ceiling(self.problem))
            .filter(|_| self.claim == Claim::Optimal);
        let capped = ceiling.and_then(|ceiling| cap(equations, &values, ceiling, own_policy));
        let system = match &capped {
            Some(capped) => System {
                equations: Equations { rewards: &capped.residuals, ..equations },
                least_error: capped.least_error,
                ..system
            },
            None => system,
        };
        for (&state, &choice) in members.iter().zip(&*own_policy) {
            policy[state as usize] = origins[choice as usize];
        }
        let inherited = larger(inherited, system.least_error);
        let steps = system.solve(residual, inherited, own_errors, own_policy, meter)?;
        if steps != Steps::Counted {
            own_errors[..members.len()].fill(system.least_error);
        }
        // Sweeps cannot follow long runs. They succeed only if the residuals along those vanish, and then soon.
        let sweeps = if steps == Steps::TooMany { FEW_SWEEPS } else { MAX_SWEEPS };
        let is_proven = system.mend(sweeps, own_errors, meter)?;
        part.write_values(errors);
        Ok(is_proven)
    }

    /// Copies the choices whose inequalities are in doubt, with their residuals for rewards. False if
    /// one cannot hold at all.
    fn copy_inequalities(
        &self,
        members: &[u32],
        part: &mut Part,
        policy: &mut [u32],
        errors: &[f64],
    ) -> bool {
        let Self { problem, answer, claim, tolerance, .. } = *self;
        let tie = self.tie(answer.values[members[members.len() / 2] as usize].abs());
        part.start(members, errors);
        let mut rivals = Vec::new();
        for state in members.iter().map(|&state| state as usize) {
            rivals.clear();
            let mut shortfall = f64::INFINITY;
            let mut taken = NONE;
            for choice in self.rivals(state, policy[state]) {
                let Residual { gain, rounding, .. } =
                    Residual::new(problem, &answer.values, state, choice, errors);
                if (gain + rounding).is_nan() || gain + rounding == f64::INFINITY {
                    return false;
                }
                taken = select_unpredictable(rounding - gain < shortfall, choice as u32, taken);
                shortfall = shortfall.min(rounding - gain);
                rivals.push((choice, gain, rounding));
            }
            if taken == NONE {
                return false;
            }
            policy[state] = taken;
            for &(choice, gain, rounding) in &rivals {
                let allowed = |(next, p): (usize, f64)| {
                    p * tolerance.allowed(answer.values[next].abs().min(f64::MAX))
                };
                let is_taken = choice as u32 == taken;
                let is_tie = is_taken
                    || -gain <= larger(larger(tie, rounding), NOISE * answer.values[state].abs());
                let residual = match claim {
                    Claim::Earned => larger(0.0, shortfall),
                    Claim::Optimal if is_tie => gain.abs() + rounding,
                    Claim::Optimal => gain + rounding,
                };
                if residual > -tolerance.absolute
                    || residual + 2.0 * problem.mdp.steps_of(choice).map(allowed).sum::<f64>()
                        >= 0.0
                {
                    part.offer(choice, residual, || residual, is_taken, errors);
                }
            }
            part.end_state();
        }
        true
    }
}
