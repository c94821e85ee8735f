//! How far a quotient shrinks a model, and whether it loses anything.

use mdp_core::{FiniteMdp, Partition, Solver};
use mdp_experiments::paper::Result;
use smdp_homomorphism::{Minimizer, Quotient, Recurrence};

use crate::margins::distance;

/// The largest error in the lifted values, and in the values that the lifted policy earns.
pub(crate) fn lifting_error(mdp: &FiniteMdp, quotient: &Quotient, discount: f64) -> Result<f64> {
    let solver = Solver::new().discount(discount).tolerance(1e-10);
    let (flat, small) = (solver.solve(mdp)?, solver.solve(quotient.mdp())?);
    let policy = Recurrence::of_policy(mdp, &quotient.lift_policy(small.policy())?, discount)?;
    let earned = distance(solver.solve(policy.chain())?.values(), flat.values());
    Ok(earned.max(distance(&quotient.lift_values(small.values())?, flat.values())))
}

/// The number of blocks if only actions of the same name may match.
pub(crate) fn without_recoding(mdp: &FiniteMdp) -> Result<usize> {
    Ok(Minimizer::new().recoding(false).minimize(mdp)?.partition().block_count())
}

/// The block of each state, as the values of a map.
pub(crate) fn block_numbers(partition: &Partition) -> Vec<f64> {
    partition.blocks().iter().map(|&block| f64::from(block)).collect()
}
