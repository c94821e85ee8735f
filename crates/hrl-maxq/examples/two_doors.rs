//! A pseudo-reward changes which door a subtask takes.
//!
//! ```text
//! . . . D . . G
//! . . . # . . .
//! . . . # . . .
//! . . S # . . .
//! . . . D . . .
//! ```
//!
//! Left to itself, `leave` takes the lower door, which is nearer to S but further from the goal.
#![expect(clippy::print_stdout, reason = "an example shows its result")]

use std::error::Error;

use hrl_maxq::{Control, Maxq};
use mdp_core::hierarchy::{Abstraction, Hierarchy, Task};
use mdp_core::learn::Exploration;
use mdp_core::{Rng, Seed, Simulator, Step, UnavailableAction};

/// A row and a column, or a change in them.
type Cell = (i32, i32);

const START: Cell = (3, 2);
const GOAL: Cell = (0, 6);
const UPPER_DOOR: Cell = (0, 3);
const LOWER_DOOR: Cell = (4, 3);
const MOVES: [&str; 4] = ["north", "south", "east", "west"];

struct Rooms;

impl Simulator for Rooms {
    type State = Cell;
    type Action = Cell;

    fn start(&self, _: &mut Rng) -> Cell {
        START
    }

    fn step(&self, &at: &Cell, by: Cell, _: &mut Rng) -> Result<Step<Cell>, UnavailableAction> {
        let to = (at.0 + by.0, at.1 + by.1);
        let is_wall = to.1 == 3 && to != UPPER_DOOR && to != LOWER_DOOR;
        let is_floor = (0..5).contains(&to.0) && (0..7).contains(&to.1) && !is_wall;
        let next = if is_floor { to } else { at };
        Ok(Step { next, reward: -1.0, terminal: next == GOAL })
    }
}

/// Learns with a pseudo-reward for the lower door. Returns the door taken and the learned return.
fn learn(lower_door: f64) -> Result<(&'static str, f64), Box<dyn Error>> {
    let leave = Task::calling(MOVES)
        .until(|&(_, column): &Cell| column >= 3)
        .pseudo_rewarding(move |&door| if door == LOWER_DOOR { lower_door } else { 0.0 });
    let hierarchy = Hierarchy::builder()
        .task("root", Task::calling(["leave", "finish"]))
        .task("leave", leave)
        .task("finish", Task::calling(MOVES).when(|&(_, column): &Cell| column >= 3))
        .primitive("north", (-1, 0))
        .primitive("south", (1, 0))
        .primitive("east", (0, 1))
        .primitive("west", (0, -1))
        .build("root")?;

    let cells = Abstraction::new(35, |&(row, column): &Cell| (7 * row + column) as usize);
    let mut agent = Maxq::new(&hierarchy, 0.5).default_abstraction(cells).agent()?;
    let mut rng = Seed::new(0).rng();
    for episode in 0..1000 {
        // The root learns what follows the door that `leave` really takes, so exploration must fade.
        agent.set_exploration(Exploration::EpsilonGreedy(if episode < 900 { 0.3 } else { 0.0 }))?;
        agent.episode(&Rooms, 200, &mut rng)?;
    }

    let steps = agent.run(&Rooms, Control::Hierarchical, START, 200, &mut rng)?.steps;
    let value = agent.decompose(&Rooms, &START)?;
    // The lower door is 2 steps away and the upper one 4. No pseudo-reward enters this value.
    let door = match agent.value(&Rooms, hierarchy.find("leave")?, &START)?.round() {
        -2.0 => "lower",
        -4.0 => "upper",
        _ => return Err("leave has not learned a shortest way".into()),
    };
    println!("Pseudo-reward {lower_door}: the {door} door, {steps} steps\n{value}\n");
    Ok((door, value.total().round()))
}

fn main() -> Result<(), Box<dyn Error>> {
    assert_eq!(learn(0.0)?, ("lower", -9.0));
    assert_eq!(learn(-4.0)?, ("upper", -7.0));
    Ok(())
}

#[test]
fn the_pseudo_reward_changes_the_door() -> Result<(), Box<dyn Error>> {
    main()
}
