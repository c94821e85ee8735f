//! Section 11: the paper's homomorphisms against those that also match each duration.

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::hierarchy::{Hierarchy, Task, TaskId};
use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};
use mdp_experiments::paper::Result;
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, Table};
use smdp_homomorphism::{Minimizer, Planner};

use crate::world::World;

const LONGEST: usize = 40;
/// Marks a duration, as a reward that no call has.
const MARK: f64 = 1000.0;

/// For each start, `(duration, exit, probability)`.
type Timed = Vec<Vec<(usize, StateId, f64)>>;

pub(crate) fn claims(taxis: [&World; 2], findings: &mut Findings) -> Result<()> {
    let mut table = Table::new(["model", "task", "states", "time-indexed blocks", "blocks"]);
    let mut saved = |world: &World, names: &[&str]| -> Result<f64> {
        let (timed, mut saved) = (timed_models(world)?, 0.0);
        for &name in names {
            let (task, solved) = world.task(name)?;
            let (theirs, ours) = (blocks(world, task, &timed)?, solved.block_count());
            let states = solved.state_count();
            table.push([
                world.title.into(),
                name.into(),
                states.into(),
                theirs.into(),
                ours.into(),
            ]);
            saved += theirs as f64 - ours as f64;
        }
        Ok(saved)
    };
    let roads = two_roads()?;
    let on_roads = saved(&roads, &["root"])?;
    let parents = ["get", "put", "root"];
    let on_taxis = saved(taxis[0], &parents)? + saved(taxis[1], &parents)?;

    let at_other_discount = Planner::new(0.9).plan(&roads.mdp, &roads.hierarchy)?;
    findings.metric("two_roads.blocks", roads.plan.root().block_count() as f64);
    findings
        .metric("two_roads.blocks_at_discount_0.9", at_other_discount.root().block_count() as f64);
    Claims::new(findings, "Section 11", Setting::Fitted).add(
        "time_indexed.can_be_finer",
        "Matching options duration by duration is more restrictive than it need be.",
        "time-indexed blocks minus the paper's, on two roads built to agree at discount 0.95",
        Rule::Above(0.0),
        Estimate::exact(on_roads),
    );
    Claims::new(findings, "Section 11", Setting::Extension).add(
        "time_indexed.is_finer_on_taxi",
        "That restriction costs blocks on the paper's own example.",
        "time-indexed blocks minus the paper's, summed over get, put and root in both Taxis",
        Rule::Above(0.0),
        Estimate::exact(on_taxis),
    );
    let caption = "Homomorphisms that match each duration, and the paper's. One road takes 2 steps; the other takes \
        1 with probability 19/39, and otherwise 3. They merge at discount 0.95, and not at 0.9. A summary is a power \
        series in the discount, so options with different durations can agree only at isolated discounts.";
    findings.tables.push((caption.into(), table));
    Ok(())
}

/// States 0 and 1 start two roads to state 5, from which one more step ends the run.
fn two_roads() -> Result<World> {
    let mut builder = MdpBuilder::new(7);
    let short = 19.0 / 39.0;
    let steps = [
        &[(2, 1.0)][..],
        &[(5, short), (3, 1.0 - short)],
        &[(5, 1.0)],
        &[(4, 1.0)],
        &[(5, 1.0)],
        &[(6, 1.0)],
    ];
    for (state, steps) in (0..).map(StateId).zip(steps) {
        let outcomes = steps.iter().map(|&(next, p)| Outcome::new(StateId(next), p, -1.0));
        builder.action(state, ActionId(0), outcomes)?;
    }
    let has_crossed = |state: &StateId| state.0 == 5;
    let root = Task::calling(["cross"]).and_where("step", has_crossed).when(|state| state.0 < 2);
    let hierarchy = Hierarchy::builder()
        .actions(["step"])
        .task("cross", Task::calling(["step"]).until(has_crossed))
        .task("root", root);
    World::new("two_roads", "Two roads", builder.build()?, hierarchy.build("root")?)
}

/// The timed model of each task below the root, by following its calls forward in time.
fn timed_models(world: &World) -> Result<Vec<Timed>> {
    let (hierarchy, count) = (&world.hierarchy, world.mdp.state_count());
    let mut models: Vec<Timed> = Vec::new();
    for task in hierarchy.tasks().take(hierarchy.root().index()) {
        let from = |start: StateId| -> Result<Vec<_>> {
            let Some(solved) = world.plan.task(task) else {
                let outcomes = world.choice(task, start).into_iter().flat_map(|c| c.outcomes());
                return Ok(outcomes.map(|o| (1, o.next, o.probability)).collect());
            };
            let (mut running, mut exits) = (vec![vec![0.0; count]; LONGEST + 1], BTreeMap::new());
            running[0][start.index()] = 1.0;
            for now in 0..LONGEST {
                let present = world.mdp.states().zip(std::mem::take(&mut running[now]));
                for (state, chance) in present.filter(|&(_, chance)| chance > 0.0) {
                    let Some(at) = solved.child(state) else { continue };
                    let calls = &models[hierarchy.children(task)[at].index()][state.index()];
                    for &(steps, next, p) in calls.iter().filter(|call| now + call.0 <= LONGEST) {
                        let ends = world.termination(task, next)?;
                        running[now + steps][next.index()] += chance * p * (1.0 - ends);
                        if ends > 0.0 {
                            *exits.entry((now + steps, next)).or_insert(0.0) += chance * p * ends;
                        }
                    }
                }
            }
            Ok(exits.into_iter().map(|((steps, exit), p)| (steps, exit, p)).collect())
        };
        let model = world.mdp.states().map(from).collect::<Result<_>>()?;
        models.push(model);
    }
    Ok(models)
}

/// The number of time-indexed blocks of `task`. Each call goes by way of a state that pays for its
/// duration, so that an ordinary homomorphism has to match durations.
fn blocks(world: &World, task: TaskId, timed: &[Timed]) -> Result<usize> {
    let option_mdp = world.plan.task(task).ok_or("a primitive has no plan")?.option_mdp();
    let (count, end) = (option_mdp.state_count(), StateId(world.mdp.state_count() as u32));
    let by_way_of = |steps: usize, next: StateId| StateId((steps * count + next.index()) as u32);
    let mut builder = MdpBuilder::new(count * (LONGEST + 1));
    for state in option_mdp.states() {
        for choice in option_mdp.choices(state) {
            let child = world.hierarchy.children(task)[choice.action.index()];
            // Halving leaves a remainder that is far larger than its rounding.
            let mut steps = Vec::new();
            for &(duration, next, p) in &timed[child.index()][state.index()] {
                let ends = world.termination(task, next)?;
                steps.push((by_way_of(duration, next), p / 2.0 * (1.0 - ends)));
                steps.push((by_way_of(duration, end), p / 2.0 * ends));
            }
            steps.push((end, 1.0 - steps.iter().map(|step| step.1).sum::<f64>()));
            let outcomes =
                steps.into_iter().map(|(next, p)| Outcome::new(next, p, choice.rewards[0]));
            builder.action(state, choice.action, outcomes)?;
        }
        for duration in 1..=LONGEST {
            let outcome = Outcome::new(state, 1.0, MARK + duration as f64);
            builder.action(by_way_of(duration, state), ActionId(0), [outcome])?;
        }
    }
    let quotient = Minimizer::new().minimize(&builder.build()?)?;
    let live = option_mdp.states().filter(|&state| !option_mdp.is_terminal(state));
    Ok(BTreeSet::from_iter(live.map(|state| quotient.partition().block_of(state))).len())
}
