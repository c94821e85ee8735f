//! The models that need no file.

use std::error::Error;

use mdp_core::{MdpBuilder, Outcome, Seed};
use mdp_domains::maze::BuiltInMaze;
use mdp_domains::taxi::{Taxi, TaxiAction};
use mdp_formats::Model;

use super::{Contents, variables};
use crate::Failure;

pub(super) const PREFIX: &str = "builtin:";

type Made = Result<Contents, Box<dyn Error>>;

struct BuiltIn {
    name: &'static str,
    description: &'static str,
    make: fn(Seed) -> Made,
}

/// The name and a description of each built-in model.
pub fn built_ins() -> impl Iterator<Item = (String, &'static str)> + Clone {
    BUILT_INS.iter().map(|model| (format!("{PREFIX}{}", model.name), model.description))
}

const BUILT_INS: &[BuiltIn] = &[
    BuiltIn {
        name: "taxi",
        description: "Gymnasium's Taxi, with its numbering: 500 states",
        make: |_| taxi(&Taxi::gymnasium()),
    },
    BuiltIn {
        name: "taxi-classic",
        description: "Taxi in which every wrong putdown is refused, as in the papers: 500 states",
        make: |_| taxi(&Taxi::classic()),
    },
    BuiltIn {
        name: "four-rooms",
        description: "A maze of four rooms with a start and a goal: 104 cells",
        make: |_| Ok(BuiltInMaze::FourRooms.maze().into()),
    },
    BuiltIn {
        name: "foster-dayan-a",
        description: "A maze with one barrier: 96 cells; give a --goal",
        make: |_| Ok(BuiltInMaze::FosterDayanA.maze().into()),
    },
    BuiltIn {
        name: "foster-dayan-b",
        description: "A maze of two rooms: 98 cells; give a --goal",
        make: |_| Ok(BuiltInMaze::FosterDayanB.maze().into()),
    },
    BuiltIn {
        name: "foster-dayan-b-doubled",
        description: "The same at twice the size: 392 cells; give a --goal",
        make: |_| Ok(BuiltInMaze::FosterDayanBDoubled.maze().into()),
    },
    BuiltIn {
        name: "foster-dayan-c",
        description: "A maze of four rooms: 256 cells; give a --goal",
        make: |_| Ok(BuiltInMaze::FosterDayanC.maze().into()),
    },
    BuiltIn {
        name: "boyan",
        description: "Boyan's chain: 14 states with its end",
        make: |_| Ok(Model::numbered(mdp_domains::BoyanChain::new(4)?.mdp().clone()).into()),
    },
    BuiltIn {
        name: "garnet",
        description: "Random, by --seed: 1000 states, 4 actions, 5 successors; give a --discount",
        make: |seed| Ok(Model::numbered(mdp_domains::garnet(1000, 4, 5, seed)?).into()),
    },
];

pub(super) fn named(name: &str, seed: u64) -> Result<Contents, Failure> {
    let Some(found) = BUILT_INS.iter().find(|known| known.name.eq_ignore_ascii_case(name)) else {
        let names = BUILT_INS.iter().map(|known| known.name).collect::<Vec<_>>().join(", ");
        return Err(Failure::input(format!(
            "there is no built-in model {name:?}; choose from {names}"
        )));
    };
    (found.make)(Seed::new(seed).child(found.name, 0)).map_err(Failure::other)
}

/// The table as Gymnasium has it: a delivery is `done`, but leads to a state like any other.
fn taxi(taxi: &Taxi) -> Made {
    let states: Vec<_> = taxi.states().collect();
    let mut builder = MdpBuilder::new(states.len());
    for &state in &states {
        for action in TaxiAction::ALL {
            let outcomes = taxi.outcomes(state, action).into_iter();
            let outcomes = outcomes.map(|o| Outcome::new(taxi.id(o.next), o.probability, o.reward));
            builder.action(taxi.id(state), action.id(), outcomes)?;
        }
    }
    let table = builder.build()?.with_starts(taxi.starts().map(|start| (taxi.id(start), 1.0)))?;
    let actions = TaxiAction::ALL.iter().map(|action| action.name()).collect();
    let model = Model::new(table, (0..states.len()).collect(), actions)?.with_done(
        |state, action, outcome| {
            let outcomes = taxi.outcomes(states[state.index()], TaxiAction::ALL[action.index()]);
            outcomes.iter().any(|o| o.done && taxi.id(o.next) == outcome.next)
        },
    );
    Ok(Contents::Table(Box::new(model), Some(variables::of_taxi(taxi)?)))
}
