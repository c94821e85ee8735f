//! A plan as tables and pictures.

use mdp_core::StateId;
use mdp_core::hierarchy::{Hierarchy, TaskId};
use mdp_experiments::hierarchy_diagram;
use mdp_report::{ColourScale, Field, Figure, Marker, Table};
use smdp_homomorphism::{Plan, SolvedTask};

use super::ground::sign;
use super::with_hierarchy::from_the_root;
use super::{Models, PlanAnswer, Safety};
use crate::pictures::{Canvas, Layer};
use crate::tables::write_by_state;
use crate::text::printable;
use crate::{Failure, Folder};

const TASKS_DRAWN: usize = 24;
const MAPS_IN_A_ROW: usize = 3;

pub(super) fn write(answer: &PlanAnswer<'_>, folder: &mut Folder<'_>) -> Result<(), Failure> {
    folder.may_hold(&[
        "policies.csv",
        "hierarchy.svg",
        "plan.svg",
        "calls.svg",
        "loss.svg",
        "tasks.svg",
    ]);
    let header = ["state", "value", "optimal_value", "loss", "call"];
    let row = |at: usize, name: &str| {
        let state = StateId(at as u32);
        let [value, best] = [answer.values[at], Some(answer.optimum.values()[at])]
            .map(|it| Field::from(it.map(|it| it + 0.0)));
        [[name.into(), value, best, answer.loss(state).into(), answer.call(state).into()]]
    };
    folder.write("plan.csv", |out| {
        write_by_state(out, &header, answer.loaded.model.state_names(), row)
    })?;
    let rows = answer.tasks.iter().map(|it| -> [Field; 4] {
        [
            it.task.as_str().into(),
            it.states.into(),
            it.blocks.into(),
            it.abstraction.map(Safety::word).into(),
        ]
    });
    folder.write("tasks.csv", |out| {
        Table::stream_csv(out, &["task", "states", "blocks", "abstraction"], rows)
    })?;
    write_models(answer, folder)?;
    if let Models::Tasks(hierarchy, plan) = &answer.models {
        write_policies(answer, hierarchy, plan, folder)?;
        let figure = hierarchy_diagram(hierarchy).and_then(|it| Figure::diagram("hierarchy", &it));
        match figure {
            Ok(figure) => folder.write_text("hierarchy.svg", &figure.svg)?,
            Err(_) => folder.note(
                "the task graph is not drawn, since tasks with targets call each other".to_owned(),
            ),
        }
    }
    draw(answer, folder)
}

/// The solved tasks, from the root down.
fn tasks<'a>(
    hierarchy: &Hierarchy,
    plan: &'a Plan,
) -> impl Iterator<Item = (TaskId, &'a SolvedTask)> + use<'a> {
    from_the_root(hierarchy).into_iter().filter_map(|task| Some((task, plan.task(task)?)))
}

/// A row for each task, state and exit, or one with no exit where the task never ends.
fn write_models(answer: &PlanAnswer<'_>, folder: &mut Folder<'_>) -> Result<(), Failure> {
    let rows_of = |task: &str,
                   state: StateId,
                   reward: f64,
                   exits: &mut dyn Iterator<Item = (StateId, f64)>| {
        let name = |state| answer.loaded.state_name(state);
        let row = |exit: Option<(StateId, f64)>| -> [Field; 5] {
            [
                task.into(),
                name(state).into(),
                (reward + 0.0).into(),
                exit.map(|it| name(it.0)).into(),
                exit.map(|it| it.1).into(),
            ]
        };
        let rows = Vec::from_iter(exits.map(|exit| row(Some(exit))));
        if rows.is_empty() { vec![row(None)] } else { rows }
    };
    let rows_of = &rows_of;
    let rows: Box<dyn Iterator<Item = [Field; 5]>> = match &answer.models {
        Models::Tasks(hierarchy, plan) => {
            Box::new(tasks(hierarchy, plan).flat_map(move |(task, solved)| {
                let model = solved.model();
                let covered = answer
                    .named_states()
                    .filter_map(|(state, _)| Some((state, model.reward(state)?)));
                covered.flat_map(move |(state, reward)| {
                    rows_of(
                        hierarchy.name(task),
                        state,
                        sign(answer.objective) * reward,
                        &mut model.exits(state),
                    )
                })
            }))
        }
        Models::Options(options, smdp) => Box::new((0..options.len()).flat_map(move |option| {
            let covered = options
                .policy(option)
                .iter()
                .filter_map(move |&(state, _)| Some((state, smdp.reward(option, state)?)));
            covered.flat_map(move |(state, reward)| {
                rows_of(options.name(option), state, reward, &mut smdp.exits(option, state))
            })
        })),
    };
    folder.write("models.csv", |out| {
        Table::stream_csv(out, &["task", "state", "reward", "exit", "weight"], rows)
    })
}

fn write_policies(
    answer: &PlanAnswer<'_>,
    hierarchy: &Hierarchy,
    plan: &Plan,
    folder: &mut Folder<'_>,
) -> Result<(), Failure> {
    let rows = tasks(hierarchy, plan).flat_map(|(task, solved)| {
        answer.named_states().filter_map(move |(state, name)| -> Option<[Field; 4]> {
            let call = hierarchy.name(hierarchy.children(task)[solved.child(state)?]);
            let block = solved.quotient().partition().block_of(state);
            Some([hierarchy.name(task).into(), name.into(), call.into(), block.into()])
        })
    });
    folder.write("policies.csv", |out| {
        Table::stream_csv(out, &["task", "state", "call", "block"], rows)
    })
}

fn draw(answer: &PlanAnswer<'_>, folder: &mut Folder<'_>) -> Result<(), Failure> {
    let Some(canvas) = Canvas::of(answer.loaded, folder)? else { return Ok(()) };
    let states = || answer.named_states().map(|(state, _)| state);
    let values =
        Vec::from_iter(states().map(|state| answer.values[state.index()].unwrap_or(f64::NAN)));
    let scale = ColourScale::spanning("value", &values);
    let calls = Layer::choices("What the root calls", answer.calls.clone(), |call| {
        answer.name_of_call(call)
    });
    canvas.write_one(folder, "plan.svg", Layer::values("The plan's values", values, scale))?;
    canvas.write_one(folder, "calls.svg", calls)?;

    let Models::Tasks(hierarchy, plan) = &answer.models else { return Ok(()) };
    let losses = Vec::from_iter(states().map(|state| answer.loss(state).unwrap_or(f64::NAN)));
    let scale = ColourScale::spanning("loss", &losses);
    canvas.write_one(folder, "loss.svg", Layer::values("What the plan loses", losses, scale))?;

    // The root is drawn above. The other tasks share one key, so that a call has one colour.
    let shown = Vec::from_iter(tasks(hierarchy, plan).skip(1).take(TASKS_DRAWN));
    let call =
        |task, solved: &SolvedTask, state| Some(hierarchy.children(task)[solved.child(state)?]);
    let mut called =
        Vec::from_iter(shown.iter().flat_map(|&(task, _)| hierarchy.children(task)).copied());
    called.sort_unstable();
    called.dedup();
    let names = Vec::from_iter(called.iter().map(|&task| hierarchy.name(task)));
    let layer = |&(task, solved): &(TaskId, &SolvedTask)| {
        let positions =
            states().map(|state| called.binary_search(&call(task, solved, state)?).ok());
        let actions =
            states().map(|state| hierarchy.task(call(task, solved, state)?).action().copied());
        let mut ends =
            Vec::from_iter(states().flat_map(|state| solved.model().exits(state)).map(|it| it.0));
        ends.sort_unstable();
        ends.dedup();
        Layer::named(printable(hierarchy.name(task)), positions.collect(), &names)
            .pointing(actions.collect())
            .marked(Marker::End, ends)
    };
    canvas.write(folder, "tasks.svg", shown.iter().map(layer), MAPS_IN_A_ROW)
}
