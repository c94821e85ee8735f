//! What Taxi's hierarchy can reach at best, given that nothing interrupts a navigate.

use mdp_core::{ActionId, MdpBuilder, Outcome, Solver, StateId};
use mdp_domains::taxi::TaxiAction::{self, East, North, Pickup, Putdown, South, West};
use mdp_domains::taxi::{Taxi, TaxiState};
use mdp_experiments::paper::Result;

use crate::world::World;

const MOVES: [TaxiAction; 4] = [South, North, East, West];

/// The best expected return if each navigate takes its quickest route to the end.
///
/// It solves a model with a copy of the states for each navigate under way, and one for none.
pub(crate) fn best_return(World { taxi, mdp, .. }: &World) -> Result<f64> {
    let (count, landmarks) = (taxi.state_count(), taxi.landmarks());
    let routes = landmarks.iter().map(|&to| route(taxi, to)).collect::<Result<Vec<_>>>()?;
    let end = StateId(((landmarks.len() + 1) * count) as u32);
    let id = |state: TaxiState, target: Option<usize>| {
        let under_way = target.filter(|&target| landmarks[target] != state.taxi);
        StateId(taxi.id(state).0 + under_way.map_or(0, |target| (target + 1) * count) as u32)
    };
    let mut builder = MdpBuilder::new(end.index() + 1);
    for state in taxi.states() {
        let outcomes = |action, target| {
            taxi.outcomes(state, action).into_iter().map(move |outcome| {
                let next = if outcome.done { end } else { id(outcome.next, target) };
                Outcome::new(next, outcome.probability, outcome.reward)
            })
        };
        let own = if state.passenger.is_some() { Pickup } else { Putdown };
        builder.action(id(state, None), ActionId(0), outcomes(own, None))?;
        for (target, route) in routes.iter().enumerate() {
            let Some(action) = route[taxi.id(state).index()] else { continue };
            for from in [id(state, None), id(state, Some(target))] {
                builder.action(
                    from,
                    ActionId(target as u32 + 1),
                    outcomes(action, Some(target)),
                )?;
            }
        }
    }
    let model = builder.build()?.with_starts(mdp.starts().iter().copied())?;
    Ok(Solver::new().solve(&model)?.start_value().ok_or("Taxi has starts")?)
}

/// For each state, the move that reaches the cell `to` soonest, unless the taxi is there.
fn route(taxi: &Taxi, to: StateId) -> Result<Vec<Option<TaxiAction>>> {
    let mut builder = MdpBuilder::new(taxi.state_count());
    for state in taxi.states().filter(|state| state.taxi != to) {
        for (id, action) in (0..).map(ActionId).zip(MOVES) {
            let outcomes = taxi.outcomes(state, action).into_iter();
            let outcomes =
                outcomes.map(|it| Outcome::new(taxi.id(it.next), it.probability, it.reward));
            builder.action(taxi.id(state), id, outcomes)?;
        }
    }
    let mdp = builder.build()?;
    let solution = Solver::new().solve(&mdp)?;
    Ok(mdp.states().map(|state| solution.action(state).map(|id| MOVES[id.index()])).collect())
}
