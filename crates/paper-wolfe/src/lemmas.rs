//! Section 4 and Lemmas 6.1 to 6.3, on a hierarchy that uses all their generality.

use mdp_core::hierarchy::{Hierarchy, Task, TaskId};
use mdp_core::{ActionId, Solver, StateId};
use mdp_domains::taxi::{Taxi, TaxiAction};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Estimate, Findings, Setting};

use crate::margins::{AGREES, SAME_MASS, SAME_REWARD, distance, largest};
use crate::roll_outs::means;
use crate::settings::Settings;
use crate::world::{MOVES, World};

const SETTING: &str =
    "in a noisy Taxi whose navigate and get may give up, and whose root has rewards of its own";

/// Navigate may give up after each step, and get after each call. The root pays double for
/// driving south.
fn restless_taxi(settings: &Settings) -> Result<World> {
    let taxi = Taxi::classic().with_slip(settings.taxi.slip)?;
    let navigate_gives_up = settings.lemmas.navigate_gives_up;
    let get_gives_up = settings.lemmas.get_gives_up;
    let space = taxi.space();
    let (cell, passenger) = (space.variable("taxi")?, space.variable("passenger")?);
    // A passenger in the taxi comes after the landmarks, and the terminal state after all others.
    let aboard = taxi.landmarks().len();
    let delivered = taxi.state_count();
    let is_aboard = move |&state: &StateId| passenger.of(state) == aboard;
    let root =
        Task::calling(["get", "put"]).rewarding(move |_, &action: &ActionId, next: &StateId| {
            let fare = if next.index() == delivered { 20.0 } else { -1.0 };
            if action == TaxiAction::South.id() { 2.0 * fare } else { fare }
        });
    let hierarchy = Hierarchy::builder()
        .actions(TaxiAction::ALL.map(TaxiAction::name))
        .parameterised("navigate", ["R", "G", "Y", "B"], |place| {
            let landmark = taxi.landmarks()[place].index();
            Task::calling(MOVES)
                .until(move |&state| cell.of(state) == landmark)
                .ending(move |_| navigate_gives_up)
        })
        .task(
            "get",
            Task::calling(["pickup", "navigate"]).until(is_aboard).ending(move |_| get_gives_up),
        )
        .task("put", Task::calling(["putdown", "navigate"]).until(move |state| !is_aboard(state)))
        .task("root", root);
    World::new(
        "restless_taxi",
        "Restless Taxi",
        taxi.mdp()?,
        hierarchy.build("root")?,
        settings.discount,
    )
}

#[derive(Clone, Debug)]
pub(crate) struct Lemmas {
    /// For each task, the gap between equation 7 and the values of its option MDP.
    option_mdp_gaps: Vec<f64>,
    /// The same for the values of its policy.
    policy_gaps: Vec<f64>,
    /// The model of get minus its roll-outs.
    exit_error: Estimate,
    reward_error: Estimate,
}

impl Experiment for Lemmas {
    type Settings = Settings;

    const NAME: &str = "lemmas";
    const PROSE: &str = include_str!("../prose/lemmas.md");
    const COST: f64 = 0.77;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_taxis()?;
        settings.roll_outs.check()?;
        check_range("lemmas.navigate_gives_up", settings.lemmas.navigate_gives_up, 0.0..=1.0)?;
        Ok(check_range("lemmas.get_gives_up", settings.lemmas.get_gives_up, 0.0..=1.0)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let world = &restless_taxi(settings)?;
        let (mut option_mdp_gaps, mut policy_gaps) = (Vec::new(), Vec::new());
        for (task, solved) in world.tasks() {
            let best = equation_7(world, task)?;
            let solver = Solver::new().discount(world.discount).tolerance(1e-10);
            option_mdp_gaps.push(distance(&best, solver.solve(solved.option_mdp())?.values()));
            policy_gaps.push(distance(&best, &world.values(solved)));
        }

        let model = world.task("get")?.1.model();
        let root = world.hierarchy.root();
        // A weight that differs between exits tests where the option ends, and not only when.
        let weight = |exit: StateId| f64::from(exit.0 % 7 + 1) / 7.0;
        let errors = means(context.share(0.9), &settings.roll_outs, world, "get", |run| {
            let exits: f64 = model.exits(run.start).map(|(exit, mass)| mass * weight(exit)).sum();
            let reward = model.reward_for(root, run.start).unwrap_or(f64::NAN);
            [exits - run.discount * weight(run.exit), reward - run.reward]
        })?;
        Ok(Self { option_mdp_gaps, policy_gaps, exit_error: errors[0], reward_error: errors[1] })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        Claims::new(findings, "Section 4", Setting::Reconstructed).add(
            "section4.option_mdp",
            "Termination can be folded into the transitions, without changing any value.",
            &format!("largest gap between an option MDP's values and value iteration with β explicit, {SETTING}"),
            AGREES,
            largest(self.option_mdp_gaps.iter().copied()),
        );
        Claims::new(findings, "Lemma 6.1", Setting::Reconstructed).add(
            "lemma6_1.policy",
            "Once a task's children are closed, its policy can be found.",
            "largest gap between the value of a task's policy and value iteration on equation 7, in that Taxi",
            AGREES,
            largest(self.policy_gaps.iter().copied()),
        );
        Claims::new(findings, "Lemma 6.2", Setting::Reconstructed).add(
            "lemma6_2.transitions",
            "The transition function can then be extended to the task (with our repair of equation 5).",
            "discounted exits of get in that Taxi, each with a weight of its own, model minus roll-out",
            SAME_MASS,
            self.exit_error,
        );
        Claims::new(findings, "Lemma 6.3", Setting::Reconstructed).add(
            "lemma6_3.rewards",
            "So can the reward function of each ancestor (with our repair of equation 6).",
            "the root's discounted reward during get in that Taxi, model minus roll-out",
            SAME_REWARD,
            self.reward_error,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, _: &mut Section) -> Result<()> {
        Ok(())
    }
}

/// The best values of `task`, by value iteration on ground states.
fn equation_7(world: &World, task: TaskId) -> Result<Vec<f64>> {
    let World { mdp, hierarchy, .. } = world;
    let mut calls = vec![Vec::new(); mdp.state_count()];
    for state in mdp.states().filter(|s| !mdp.is_terminal(*s) && hierarchy.task(task).can_start(s))
    {
        for position in hierarchy.choices(mdp, task, &state) {
            let child = hierarchy.children(task)[position];
            calls[state.index()].push(world.call(task, child, state)?);
        }
    }
    let ends =
        mdp.states().map(|state| world.termination(task, state)).collect::<Result<Vec<_>>>()?;
    let mut values = vec![0.0; mdp.state_count()];
    for _ in 0..world.sweeps() {
        for (state, calls) in calls.iter().enumerate() {
            let later = |&(x, m): &(StateId, f64)| m * (1.0 - ends[x.index()]) * values[x.index()];
            let q_values =
                calls.iter().map(|(reward, exits)| reward + exits.iter().map(later).sum::<f64>());
            values[state] = q_values.reduce(f64::max).unwrap_or(0.0);
        }
    }
    Ok(values)
}
