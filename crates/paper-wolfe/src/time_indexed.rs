//! Section 11: the paper's homomorphisms against those that also match each duration.

use std::collections::{BTreeMap, BTreeSet};

use mdp_core::hierarchy::{Hierarchy, Task, TaskId};
use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, Table};
use smdp_homomorphism::{Minimizer, Planner};

use crate::settings::Settings;
use crate::world::World;

/// The discount at which the two roads are built to agree, and one at which they do not.
const ROADS_AGREE_AT: f64 = 0.95;
const ROADS_DIFFER_AT: f64 = 0.9;
/// The state that stands for a duration pays this plus the duration, which is more than any call pays.
const DURATION_REWARD: f64 = 1000.0;
/// The most probability that a call may have past the longest duration, since states that differ only
/// there are merged. The margin is ours.
const MOST_CUT_OFF: f64 = 0.01;

/// For each start, `(duration, exit, probability)`.
type Timed = Vec<Vec<(usize, StateId, f64)>>;

#[derive(Clone, Debug)]
pub(crate) struct TimeIndexed {
    roads: TaskSize,
    roads_blocks_at_other_discount: usize,
    /// Get, put and root, in both Taxis.
    taxis: Vec<TaskSize>,
}

#[derive(Clone, Debug)]
struct TaskSize {
    model: String,
    task: &'static str,
    states: usize,
    time_indexed_blocks: usize,
    blocks: usize,
}

impl TaskSize {
    fn measure(world: &World, name: &'static str, timed: &[Timed], longest: usize) -> Result<Self> {
        let (task, solved) = world.task(name)?;
        Ok(Self {
            model: world.title.clone(),
            task: name,
            states: solved.state_count(),
            time_indexed_blocks: blocks(world, task, timed, longest)?,
            blocks: solved.block_count(),
        })
    }

    fn extra_blocks(&self) -> f64 {
        self.time_indexed_blocks as f64 - self.blocks as f64
    }
}

impl Experiment for TimeIndexed {
    type Settings = Settings;

    const NAME: &str = "durations";
    const PROSE: &str = include_str!("../prose/durations.md");
    const COST: f64 = 0.17;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_taxis()?;
        // The longer road takes 3 steps.
        Ok(check_range("durations.longest", settings.durations.longest, 3..=200)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let longest = settings.durations.longest;
        let mut taxis = Vec::new();
        for world in World::taxis(settings)? {
            let timed = timed_models(context.share(0.02), &world, longest)?;
            let parents = ["get", "put", "root"];
            let measure =
                |index: usize, _| TaskSize::measure(&world, parents[index], &timed, longest);
            taxis.extend(context.share(0.25).run(context.seed, parents.len(), measure)?);
        }
        let roads = two_roads()?;
        let timed = timed_models(context, &roads, longest)?;
        let at_other_discount = Planner::new(ROADS_DIFFER_AT).plan(&roads.mdp, &roads.hierarchy)?;
        Ok(Self {
            roads: TaskSize::measure(&roads, "root", &timed, longest)?,
            roads_blocks_at_other_discount: at_other_discount.root().block_count(),
            taxis,
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("two_roads.blocks", self.roads.blocks as f64);
        findings.metric(
            format!("two_roads.blocks_at_discount_{ROADS_DIFFER_AT}"),
            self.roads_blocks_at_other_discount as f64,
        );
        Claims::new(findings, "Section 11", Setting::Fitted).add(
            "time_indexed.can_be_finer",
            "Matching options duration by duration is more restrictive than it need be.",
            "time-indexed blocks minus the paper's, on two roads built to agree at discount 0.95",
            Rule::Above(0.0),
            Estimate::exact(self.roads.extra_blocks()),
        );
        Claims::new(findings, "Section 11", Setting::Extension).add(
            "time_indexed.is_finer_on_taxi",
            "Does matching each duration cost any blocks on Taxi, the paper's own example?",
            "time-indexed blocks minus the paper's, summed over get, put and root in both Taxis",
            Rule::Above(0.0),
            Estimate::exact(self.taxis.iter().map(TaskSize::extra_blocks).sum()),
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table = Table::new(["model", "task", "states", "time-indexed blocks", "blocks"]);
        for size in [&self.roads].into_iter().chain(&self.taxis) {
            table.push([
                size.model.as_str().into(),
                size.task.into(),
                size.states.into(),
                size.time_indexed_blocks.into(),
                size.blocks.into(),
            ]);
        }
        section.table("table", table)
    }
}

/// States 0 and 1 start two roads to state 5, from which one more step ends the run.
fn two_roads() -> Result<World> {
    let mut builder = MdpBuilder::new(7);
    // One road takes 2 steps, and the other 1 or 3. With this chance of 1, which is γ / (1 + γ) at
    // `ROADS_AGREE_AT`, both have the same expected discount.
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
    World::new("two_roads", "Two roads", builder.build()?, hierarchy.build("root")?, ROADS_AGREE_AT)
}

/// The timed model of each task below the root, by following its calls forward in time.
fn timed_models(context: Context, world: &World, longest: usize) -> Result<Vec<Timed>> {
    let hierarchy = &world.hierarchy;
    let count = world.mdp.state_count();
    let mut models: Vec<Timed> = Vec::new();
    for task in hierarchy.tasks().take(hierarchy.root().index()) {
        let from = |start: StateId| -> Result<Vec<_>> {
            let Some(solved) = world.plan.task(task) else {
                let outcomes = world.choice(task, start).into_iter().flat_map(|c| c.outcomes());
                return Ok(outcomes.map(|o| (1, o.next, o.probability)).collect());
            };
            let mut running = vec![vec![0.0; count]; longest + 1];
            let mut exits = BTreeMap::new();
            running[0][start.index()] = 1.0;
            for now in 0..longest {
                let present = world.mdp.states().zip(std::mem::take(&mut running[now]));
                for (state, chance) in present.filter(|&(_, chance)| chance > 0.0) {
                    let Some(at) = solved.child(state) else { continue };
                    let calls = &models[hierarchy.children(task)[at].index()][state.index()];
                    for &(steps, next, p) in calls.iter().filter(|call| now + call.0 <= longest) {
                        let ends = world.termination(task, next)?;
                        running[now + steps][next.index()] += chance * p * (1.0 - ends);
                        if ends > 0.0 {
                            *exits.entry((now + steps, next)).or_insert(0.0) += chance * p * ends;
                        }
                    }
                }
            }
            let cut_off = 1.0 - exits.values().sum::<f64>();
            if solved.child(start).is_some() && cut_off > MOST_CUT_OFF {
                let call = format!("a call of {} in {}", hierarchy.name(task), world.title);
                return Err(format!(
                    "raise durations.longest: {call} outlasts it with probability {cut_off:.3}. Under a heavy discount it may never end; then raise discount"
                )
                .into());
            }
            Ok(exits.into_iter().map(|((steps, exit), p)| (steps, exit, p)).collect())
        };
        let model = context.run(context.seed, count, |start, _| from(StateId(start as u32)))?;
        models.push(model);
    }
    Ok(models)
}

/// The number of time-indexed blocks of `task`. Each call goes by way of a state that pays for its
/// duration, so that an ordinary homomorphism has to match durations.
fn blocks(world: &World, task: TaskId, timed: &[Timed], longest: usize) -> Result<usize> {
    let option_mdp = world.plan.task(task).ok_or("a primitive has no plan")?.option_mdp();
    let count = option_mdp.state_count();
    let end = StateId(world.mdp.state_count() as u32);
    let by_way_of = |steps: usize, next: StateId| StateId((steps * count + next.index()) as u32);
    let mut builder = MdpBuilder::new(count * (longest + 1));
    for state in option_mdp.states() {
        for choice in option_mdp.choices(state) {
            let child = world.hierarchy.children(task)[choice.action.index()];
            // The probability that is left over goes to the end. Halving the others makes it at least
            // ½, so that it is never mere rounding error.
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
        for duration in 1..=longest {
            let outcome = Outcome::new(state, 1.0, DURATION_REWARD + duration as f64);
            builder.action(by_way_of(duration, state), ActionId(0), [outcome])?;
        }
    }
    let quotient = Minimizer::new().minimize(&builder.build()?)?;
    let live = option_mdp.states().filter(|&state| !option_mdp.is_terminal(state));
    Ok(BTreeSet::from_iter(live.map(|state| quotient.partition().block_of(state))).len())
}
