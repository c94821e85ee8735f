//! Running a planned task on its model, as a check that is independent of the linear solves.

use mdp_core::hierarchy::{HierarchyError, TaskId};
use mdp_core::{Rng, Seed, StateId};
use mdp_experiments::paper::{Context, Result};
use mdp_report::Estimate;
use rand::RngExt;

use crate::settings::RollOuts;
use crate::world::World;

pub(crate) struct RollOut {
    pub(crate) start: StateId,
    pub(crate) exit: StateId,
    /// γ to the power of the duration.
    pub(crate) discount: f64,
    /// The discounted total of the root's rewards.
    pub(crate) reward: f64,
}

fn roll_out(world: &World, task: TaskId, start: StateId, rng: &mut Rng) -> Result<RollOut> {
    let World { mdp, hierarchy, plan, .. } = world;
    let choose = |task, &state: &StateId, _: &[usize], _: &mut Rng| {
        let child = plan.task(task).and_then(|solved| solved.child(state));
        child.ok_or_else(|| HierarchyError::Stuck(hierarchy.name(task).to_owned()))
    };
    let root = hierarchy.task(hierarchy.root());
    let (mut discount, mut reward) = (1.0, 0.0);
    let mut run = hierarchy.execute(mdp, task, start, u32::MAX);
    // Under a heavy discount a policy may circle for ever, so stop once the rest cannot count.
    while discount > f64::EPSILON
        && let Some(call) = run.next_call(rng, choose)?
    {
        if let Some(action) = hierarchy.task(call.child).action() {
            reward += discount * root.reward(&call.state, action, &call.next, call.reward);
            discount *= world.discount;
        }
    }
    Ok(RollOut { start, exit: *run.state(), discount, reward })
}

/// The mean of each of the `measures` over roll-outs of `task`, from starts drawn evenly.
pub(crate) fn means<const N: usize>(
    context: Context,
    roll_outs: &RollOuts,
    world: &World,
    task: &str,
    measures: impl Fn(&RollOut) -> [f64; N] + Sync,
) -> Result<Vec<Estimate>> {
    // These words name the seed, so a change to them changes the numbers.
    let stage = format!("{}: roll-outs of {task}", world.title);
    let (task, solved) = world.task(task)?;
    let starts = Vec::from_iter(world.mdp.states().filter(|&state| solved.model().covers(state)));
    let batch = |_, seed: Seed| -> Result<[f64; N]> {
        let rng = &mut seed.rng();
        let mut sums = [0.0; N];
        for _ in 0..roll_outs.batch_size {
            let start = starts[rng.random_range(0..starts.len() as u32) as usize];
            let measured = measures(&roll_out(world, task, start, rng)?);
            sums.iter_mut().zip(measured).for_each(|(sum, one)| *sum += one);
        }
        Ok(sums.map(|sum| sum / f64::from(roll_outs.batch_size)))
    };
    let batches = context.run(context.seed.child(&stage, 0), roll_outs.batches, batch)?;
    (0..N).map(|at| Ok(Estimate::mean(&Vec::from_iter(batches.iter().map(|b| b[at])))?)).collect()
}
