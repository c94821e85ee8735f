//! Taxi's task graph.

use mdp_core::hierarchy::{Abstraction, Hierarchy, Task};
use mdp_core::{Partition, StateId};

use super::Taxi;

const MOVES: [&str; 4] = ["north", "south", "east", "west"];

impl Taxi {
    /// The usual task graph, over the states and actions of [`Self::mdp`].
    ///
    /// | Task | Calls | Until | Sees |
    /// |---|---|---|---|
    /// | `root` | `get`, `put` | the run ends | all |
    /// | `get` | `pickup`, `navigate` | the passenger is aboard | taxi, passenger |
    /// | `put` | `putdown`, `navigate` | the passenger is not | taxi, destination, undecided |
    /// | `navigate(p)` | the four moves | the taxi is at landmark p | taxi |
    ///
    /// Four landmarks are called `R`, `G`, `Y` and `B`; any other number of them, `0`, `1` and so on.
    /// A primitive sees only what it will pay. With fuel, every task sees the tank too, and the root
    /// may call `refuel`, which calls `refill` and `navigate(station)` until the tank is full.
    pub fn hierarchy(&self) -> Hierarchy {
        let space = self.space();
        let variable = |name| space.variable(name).ok();
        let seeing = |names: &[&'static str]| {
            let present = names.iter().chain(&["fuel"]).filter(|name| variable(name).is_some());
            Abstraction::from(space.project(present).expect("the names were just checked"))
        };
        let is = |name, value| {
            let variable = variable(name);
            move |&state: &StateId| variable.is_some_and(|variable| variable.of(state) == value)
        };
        let is_aboard = is("passenger", self.landmarks.len());

        let mut places: Vec<String> = match self.landmarks.len() {
            4 => ["R", "G", "Y", "B"].map(String::from).into(),
            count => (0..count).map(|place| place.to_string()).collect(),
        };
        let navigates: Vec<_> = places.iter().map(|place| format!("navigate({place})")).collect();
        let with_navigates =
            |own| Task::calling([own].into_iter().chain(navigates.iter().map(String::as_str)));
        let targets: Vec<_> = self.landmarks.iter().copied().chain(self.station()).collect();
        places.extend(self.station().map(|_| "station".to_owned()));
        let jobs = ["get", "put"].into_iter().chain(self.station().map(|_| "refuel"));
        let cell = seeing(&["taxi"]);

        let mut builder = Hierarchy::builder()
            .task("root", Task::calling(jobs).seeing(Abstraction::identity(self.state_count())))
            .task(
                "get",
                with_navigates("pickup").until(is_aboard).seeing(seeing(&["taxi", "passenger"])),
            )
            .task(
                "put",
                with_navigates("putdown").until(move |state| !is_aboard(state)).seeing(seeing(&[
                    "taxi",
                    "destination",
                    "undecided",
                ])),
            )
            .parameterised("navigate", places, |place| {
                Task::calling(MOVES).until(is("taxi", targets[place].index())).seeing(cell.clone())
            });
        if let Some(fuel) = &self.fuel {
            let refuel = Task::calling(["refill", "navigate(station)"]);
            builder = builder.task("refuel", refuel.until(is("fuel", fuel.tank)).seeing(cell));
        }
        for action in self.actions() {
            let pay = self.states().map(|state| self.outcomes(state, action)[0].reward.to_bits());
            let primitive = Task::primitive(action.id()).seeing(Partition::from_labels(pay));
            builder = builder.task(action.name(), primitive);
        }
        builder.build("root").expect("a test builds the graph of every variant")
    }
}
