//! A hierarchy of tasks, from a TOML file.

mod condition;
mod task;

use std::collections::BTreeSet;
use std::path::Path;

use mdp_core::hierarchy::Hierarchy;
use mdp_core::observe::Observer;
use smdp_homomorphism::Scope;
use task::Definition;
use toml_edit::{DocumentMut, Item};

use crate::model::{episodic, note_on, read_file};
use crate::plan::explain;
use crate::text::{counted, some};
use crate::{Failure, Loaded, memory};

const MAX_BYTES: usize = 16 << 20;
/// Each target counts as a task. The time to link and draw them grows faster than their number.
const MOST_TASKS: usize = 5000;
/// Where a task may start and where it ends, its classes, and the states that the check has seen.
const BYTES_A_TASK_AND_STATE: f64 = 10.0;

impl Loaded {
    /// Reads a hierarchy over this model's actions and variables, as [`Self::parse_hierarchy`] does.
    ///
    /// # Errors
    /// As [`Self::parse_hierarchy`], and if the file cannot be read.
    pub fn read_hierarchy(
        &mut self,
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<Hierarchy, Failure> {
        let text =
            read_file(path, &mut self.files, |file| mdp_formats::read_text(file, MAX_BYTES))?;
        self.parse_hierarchy(&path.display().to_string(), &text, observer)
    }

    /// The hierarchy that a TOML `text` describes, over the states of [`mdp_formats::Model::mdp`].
    /// Messages call the text by `name`. A primitive, and a task without `sees`, has no abstraction.
    ///
    /// Every run from the model's starts is checked. A state whose actions only loop for a reward of
    /// 0 counts as an end of the run.
    ///
    /// # Errors
    /// On a cycle, an unknown key, action, variable or value, a task that can never end, or one that
    /// can come to a state where it has nothing to call. The message names the task.
    pub fn parse_hierarchy(
        &self,
        name: &str,
        text: &str,
        observer: &dyn Observer,
    ) -> Result<Hierarchy, Failure> {
        let refuse = |message: String| Failure::input(format!("{name}: {message}"));
        let document: DocumentMut =
            text.parse().map_err(|error| refuse(format!("{error}").trim_end().to_owned()))?;
        let definitions = definitions(&document).map_err(refuse)?;
        let count: usize = definitions.iter().map(Definition::instance_count).sum();
        if count > MOST_TASKS {
            return Err(refuse(format!(
                "{count} tasks and targets are over the limit of {MOST_TASKS}"
            )));
        }
        let states = self.model.state_names().len();
        let work =
            format_args!("{name}: {} over {}", counted(count, "task"), counted(states, "state"));
        memory::require(
            BYTES_A_TASK_AND_STATE * count as f64 * states as f64,
            work,
            "write fewer",
        )?;

        let hierarchy = self.build(&document, &definitions).map_err(refuse)?;
        let used = BTreeSet::from_iter(hierarchy.tasks().map(|task| hierarchy.family(task)));
        let unused =
            Vec::from_iter(definitions.iter().map(|it| it.name).filter(|it| !used.contains(it)));
        if !unused.is_empty() {
            let unused = some(unused.into_iter());
            note_on(name, format_args!("the root never calls {unused}"), observer)?;
        }
        Scope::explore(&*episodic(self)?, &hierarchy, observer)
            .map_err(|it| explain(&it, self, name))?;
        Ok(hierarchy)
    }

    fn build(
        &self,
        document: &DocumentMut,
        definitions: &[Definition<'_>],
    ) -> Result<Hierarchy, String> {
        let actions = self.model.action_names();
        let mut callable = BTreeSet::from_iter(actions.iter().map(str::to_owned));
        for definition in definitions {
            if let Some(taken) = definition.names().find(|name| !callable.insert(name.clone())) {
                return Err(format!(
                    "task {taken:?} has the name of an action or of another task; rename it"
                ));
            }
        }
        let mut builder = Hierarchy::builder().actions(actions.iter());
        for definition in definitions {
            if let Some(unknown) = definition.calls.iter().find(|&call| !callable.contains(call)) {
                return Err(format!(
                    "task {:?} calls {unknown:?}, which is no task or action; the actions are {}, and the tasks {}",
                    definition.name,
                    some(actions.iter()),
                    some(definitions.iter().map(|it| it.name)),
                ));
            }
            builder = definition.add_to(builder, self)?;
        }
        builder.build(root(document, definitions)?).map_err(|error| error.to_string())
    }
}

fn definitions(document: &DocumentMut) -> Result<Vec<Definition<'_>>, String> {
    const LAYOUT: &str = "write root = \"NAME\" and a table [task.NAME] for each task";
    if let Some((key, _)) = document.iter().find(|(key, _)| !["root", "task"].contains(key)) {
        return Err(format!("there is no key {key:?}; {LAYOUT}"));
    }
    let tasks = document.get("task").and_then(Item::as_table_like).filter(|it| !it.is_empty());
    let tasks = tasks.ok_or_else(|| format!("there is no table of tasks; {LAYOUT}"))?;
    tasks.iter().map(|(name, item)| Definition::read(name, item)).collect()
}

/// The task that `root` names, or else the only one that no other calls.
fn root<'a>(document: &'a DocumentMut, definitions: &[Definition<'a>]) -> Result<&'a str, String> {
    let known = || some(definitions.iter().map(|it| it.name));
    if let Some(item) = document.get("root") {
        let name = item.as_str().ok_or("root must be the name of a task, in quotes")?;
        if !definitions.iter().any(|it| it.names().any(|known| known == name)) {
            return Err(format!("the root {name:?} is no task; choose from {}", known()));
        }
        return Ok(name);
    }
    let called = BTreeSet::from_iter(definitions.iter().flat_map(|it| &it.calls));
    let uncalled = definitions.iter().filter(|it| !it.names().any(|name| called.contains(&name)));
    match Vec::from_iter(uncalled)[..] {
        [only] => Ok(only.name),
        // Every task is called, so there is a cycle, which building from any root names.
        [] => Ok(definitions[0].name),
        _ => Err(format!("write root = \"NAME\" above the tasks, with one of {}", known())),
    }
}
