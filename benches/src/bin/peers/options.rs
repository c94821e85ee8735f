//! Q-learning with the exits of four rooms through the public API, against simpleoptions.

use mdp_core::Seed;
use mdp_core::hierarchy::OptionSet;
use mdp_core::learn::{Episodic, Exploration};
use mdp_core::observe::Silent;
use mdp_domains::maze::Dynamics;
use option_learning::{OptionLearning, Update};

use crate::Result;
use crate::models::four_rooms;
use crate::peer::{Inputs, Peer};
use crate::race::Race;

const SIDE: usize = 13;
const STEPS: u32 = 200_000;
const STEP_SIZE: f64 = 0.5;
const DISCOUNT: f64 = 0.99;
const EPSILON: f64 = 0.15;

pub(crate) fn run() -> Result {
    let maze = four_rooms(SIDE)?;
    let room = |&(row, column): &(usize, usize)| {
        Some(2 * usize::from(row > SIDE / 2) + usize::from(column > SIDE / 2))
    };
    let rooms = Vec::from_iter(maze.cells().iter().map(room));
    let exits = subgoal_options::exits(&maze.mdp(Dynamics::Slip(0.0))?, &rooms, &Silent)?;
    let start = maze.state((0, 0))?;
    let mdp = maze.with_goals([(SIDE - 1, SIDE - 1)])?.mdp(Dynamics::Slip(0.0))?;
    let named = exits.into_iter().map(|it| (format!("{} to {}", it.from, it.to), it.policy));
    let options = OptionSet::new(&mdp, named)?;
    let entries = mdp.states().flat_map(|state| {
        let starting = options.starting_in(state).iter();
        starting.flat_map(move |&(option, action)| [option, state.0, action.0])
    });
    let inputs = Inputs::new()?
        .model(&mdp)?
        .integers("options", entries)?
        .integers("run", [start.0, STEPS])?
        .floats("settings", [STEP_SIZE, DISCOUNT, EPSILON])?;
    let settings = OptionLearning::new(Update::IntraOption, STEP_SIZE)
        .discount(DISCOUNT)
        .exploration(Exploration::EpsilonGreedy(EPSILON));

    // The generators differ, so the two sides can agree only on what they converge to.
    let title = "options, 200,000 steps";
    let race = Race { title, peer_name: "simpleoptions", turns: 3, agreement: 1e-6 };
    race.run(Peer::start("option_learning", inputs)?, || {
        let (mut agent, mut rng) = (settings.agent(&mdp, &options)?, Seed::new(0).rng());
        let mut steps = 0;
        while steps < STEPS {
            steps += agent.episode_from(&mdp, start, STEPS - steps, &mut rng)?.steps;
        }
        Ok(vec![agent.value(start)])
    })
}
