//! The method for mazes and grids: Gauss-Seidel sweeps in layers, outward from the goals.

mod blocks;
mod layering;
mod slide;

pub(crate) use blocks::Blocks;
use layering::Layering;
use mdp_model::observe::Stopped;
pub(crate) use slide::Window;

use super::anderson::Anderson;
use super::value_iteration::{Allowance, iterate};
use super::{Aim, Equations};
use crate::graph::{NONE, is_reversible, sample};
use crate::meter::Meter;
use crate::rows::RowIndexing as _;

/// In a smaller component, laying out the blocks costs more than the sweeps save.
const LEAST_STATES: usize = 256;
/// A sample of this many states shows whether steps can be taken back.
const SAMPLES: usize = 128;
/// With more neighbours a state than this, its actions share too few for blocks to pay.
const NEIGHBOURS: usize = 14;
/// Whole sweeps are made this many at a time, while their blocks are in the cache.
const STRIDE: usize = 8;
/// Policy iteration on a grid costs about as much as this many strides.
const STRIDES: usize = 300;
/// Whole sweeps go on while they seem to need at most this many more strides. Unless the solve is
/// hasty, a model with more layers is allowed more, up to `STRIDES`.
const FEW_STRIDES: usize = 24;
/// They make at least this many, so that even a hasty solve finds the ends that are near.
const FIRST_STRIDES: usize = 8;

/// Whether the component is large, may have exits, has few neighbours a state, and most of its steps
/// can be taken back. Then each layer reads only those beside it. Elsewhere the flow has a direction,
/// which other methods follow better.
pub(super) fn suits(equations: Equations, is_known: &[bool]) -> bool {
    let count = equations.states.len();
    let states = sample(count, SAMPLES).map(|place| equations.states[place] as usize);
    let neighbours = |state: usize| {
        let mut next = equations.rows.next_of_state(state).to_vec();
        next.sort_unstable();
        next.dedup();
        next.len()
    };
    (LEAST_STATES..is_known.len()).contains(&count)
        && is_reversible(equations.rows, states.clone(), |next| is_known[next])
        && states.map(neighbours).sum::<usize>() <= NEIGHBOURS * SAMPLES
}

/// Whether the sweeps settled, or `None` if there is nowhere for them to start. Without a discount,
/// that means that some state cannot leave.
pub(super) fn solve(
    equations: Equations,
    is_known: &[bool],
    aim: Aim,
    is_warm: bool,
    values: &mut [f64],
    meter: &mut Meter,
) -> Result<Option<bool>, Stopped> {
    let Some(Layering { mut layers, best_rewards, only_gains }) =
        Layering::new(equations, is_known, values)
    else {
        return Ok(None);
    };
    // Rows follow the layers. The states that are in no layer come last, and count as 0.
    let layered = layers.order.len();
    let mut rows = std::mem::take(&mut layers.depth);
    (0..).zip(&layers.order).for_each(|(row, &state)| rows[state as usize] = row);
    for (row, unplaced) in (layered as u32..).zip(rows.iter_mut().filter(|row| **row == NONE)) {
        *unplaced = row;
    }
    let known = |state: usize| is_known[state].then_some(values[state]);
    let blocks = &Blocks::new(equations, &layers.order, &rows, known);
    let mut by_row = vec![[0.0]; rows.len()];
    for (state, &row) in rows.iter().enumerate() {
        let counts = (is_known[state] || is_warm) && (row as usize) < layered;
        if counts && values[state].is_finite() {
            by_row[row as usize] = [values[state]];
        }
    }
    let rewards: Vec<f64> =
        layers.order.iter().map(|&state| best_rewards[state as usize]).collect();
    drop(best_rewards);
    for state in layers.order.iter_mut().chain(&mut layers.parents) {
        *state = rows[*state as usize];
    }
    let window = Window {
        discount: equations.discount,
        blocks,
        layers: &layers,
        // Where nothing loses, 0 is a low guess already.
        rewards: (!is_warm && !only_gains).then_some(&rewards[..]),
        goals: [None],
    };
    let excess = |values: &[[f64; 1]], _: &mut Meter| Ok(window.excess(values, aim));
    // Where dawdling is free, a value that acceleration has pushed too high would never fall again.
    // And after a hasty solve, plain sweeps leave values that are right for the runs that end soon.
    let accelerates = !aim.is_hasty && (!only_gains || equations.discount < 1.0);
    // Without choices, policy iteration is one evaluation, which costs less than whole sweeps.
    let has_choices =
        || equations.members().any(|state| equations.rows.choices_of(state).len() > 1);
    let is_settled = window.run(aim, &mut by_row, meter, excess)?
        || (aim.is_hasty || has_choices())
            && sweep_whole(&window, aim, accelerates, by_row.as_flattened_mut(), meter)?;
    for state in (0..rows.len()).filter(|&state| !is_known[state]) {
        [values[state]] = by_row[rows[state] as usize];
    }
    Ok(Some(is_settled))
}

/// Accelerated sweeps over all layers, for a window that has stopped sliding. False if they gave up.
fn sweep_whole(
    window: &Window<1>,
    aim: Aim,
    accelerates: bool,
    values: &mut [f64],
    meter: &mut Meter,
) -> Result<bool, Stopped> {
    let layers = window.layers;
    // Changes need not shrink until values have crossed the layers and come back. On a long thin
    // model that would take too long, and elimination is cheap there.
    let crossing = (2 * layers.len()).min(8 * layers.order.len() / layers.len());
    let first_steps = FIRST_STRIDES.max(crossing / STRIDE);
    let allowance = if aim.is_hasty {
        Allowance { first_steps: first_steps.min(FEW_STRIDES), steps: FEW_STRIDES }
    } else {
        Allowance { first_steps, steps: (crossing / 2).clamp(FEW_STRIDES, STRIDES) }
    };
    iterate(values, allowance, accelerates.then_some(&mut Anderson::default()), |values| {
        let change = window.sweep_all(STRIDE, values.as_chunks_mut().0);
        meter.count(STRIDE * layers.order.len())?;
        Ok(if change == 0.0 { 0.0 } else { change / slide::needed(values, aim) })
    })
}
