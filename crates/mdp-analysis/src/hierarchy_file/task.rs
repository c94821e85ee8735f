//! One `[task.NAME]` table.

use mdp_core::StateId;
use mdp_core::hierarchy::{Abstraction, HierarchyBuilder, Task};
use mdp_formats::variables::Variables;
use toml_edit::{Item, TableLike};

use super::condition::{States, list, number_of, states_where, text_of, variable};
use crate::Loaded;

const KEYS: [&str; 6] = ["calls", "until", "when", "sees", "targets", "bonus"];

/// A task as written, before its names are looked up in the model.
pub(super) struct Definition<'a> {
    pub(super) name: &'a str,
    pub(super) calls: Vec<String>,
    targets: Vec<(&'a str, &'a Item)>,
    table: &'a dyn TableLike,
}

impl<'a> Definition<'a> {
    pub(super) fn read(name: &'a str, item: &'a Item) -> Result<Self, String> {
        let fault = |cause: &str| format!("task {name:?}: {cause}");
        let table = item
            .as_table_like()
            .ok_or_else(|| fault("it must be a table, as [task.NAME] begins"))?;
        if let Some((key, _)) = table.iter().find(|(key, _)| !KEYS.contains(key)) {
            if key == "root" {
                return Err(fault("root must stand above the first [task.NAME]"));
            }
            return Err(fault(&format!(
                "there is no key {key:?}; choose from {}",
                KEYS.join(", ")
            )));
        }
        let calls = table.get("calls").and_then(names).filter(|calls| !calls.is_empty());
        let calls = calls
            .ok_or_else(|| fault("it needs calls = [\"NAME\", …], with its tasks or actions"))?;
        let mut targets = Vec::new();
        if let Some(item) = table.get("targets") {
            let all = item.as_table_like().filter(|all| !all.is_empty());
            let all = all
                .ok_or_else(|| fault("write each target as targets.NAME = { VARIABLE = VALUE }"))?;
            targets.extend(all.iter());
        }
        Ok(Self { name, calls, targets, table })
    }

    pub(super) fn instance_count(&self) -> usize {
        self.targets.len().max(1)
    }

    /// The names by which it can be called.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let instances = self.targets.iter().map(|(target, _)| format!("{}({target})", self.name));
        [self.name.to_owned()].into_iter().chain(instances)
    }

    pub(super) fn add_to(
        &self,
        builder: HierarchyBuilder,
        loaded: &Loaded,
    ) -> Result<HierarchyBuilder, String> {
        let fault = |key: &str, cause: String| format!("task {:?}: {key}: {cause}", self.name);
        let condition = |key: &str| {
            let states = self.table.get(key).map(|item| states_where(item, loaded));
            states.transpose().map_err(|cause| fault(key, cause))
        };
        let when = condition("when")?;
        let until = condition("until")?;
        let sees = self.table.get("sees").map(|item| abstraction(item, loaded));
        let sees = sees.transpose().map_err(|cause| fault("sees", cause))?;
        let bonus = self.bonus().map_err(|cause| fault("bonus", cause.to_owned()))?;
        let task = |ends: Option<States>| {
            let mut task = Task::calling(&self.calls);
            if let Some(when) = when.clone() {
                task = task.when(move |&state: &StateId| when.contains(state));
            }
            if let Some(sees) = &sees {
                task = task.seeing(sees.clone());
            }
            if let (Some(ends), Some(bonus)) = (ends.clone(), bonus) {
                task = task
                    .pseudo_rewarding(move |&state| if ends.contains(state) { bonus } else { 0.0 });
            }
            if let Some(ends) = ends {
                task = task.until(move |&state| ends.contains(state));
            }
            task
        };
        if self.targets.is_empty() {
            return Ok(builder.task(self.name, task(until.clone())));
        }
        let mut ends = Vec::new();
        for &(target, item) in &self.targets {
            let there = states_where(item, loaded)
                .map_err(|cause| fault(&format!("targets.{target}"), cause))?;
            ends.push(match &until {
                Some(until) => there.or(until),
                None => there,
            });
        }
        let targets = self.targets.iter().map(|(target, _)| target);
        Ok(builder.parameterised(self.name, targets, |at| task(Some(ends[at].clone()))))
    }

    fn bonus(&self) -> Result<Option<f64>, &'static str> {
        let Some(item) = self.table.get("bonus") else { return Ok(None) };
        if self.targets.is_empty() && !self.table.contains_key("until") {
            return Err("it is paid where until or a target holds, and this task has neither");
        }
        let number = item.as_value().and_then(number_of);
        number.filter(|number| number.is_finite()).map(Some).ok_or("it must be a finite number")
    }
}

/// One name or a list of them. An action may be named by a number.
fn names(item: &Item) -> Option<Vec<String>> {
    list(item.as_value()?).map(text_of).collect()
}

fn abstraction(item: &Item, loaded: &Loaded) -> Result<Abstraction, String> {
    let names =
        names(item).ok_or("it must be a list of variables, such as [\"row\", \"column\"]")?;
    let kept = names.iter().map(|name| variable(name, loaded)).collect::<Result<Vec<_>, _>>()?;
    // The state that `done` transitions lead to comes after the named ones.
    Ok(Variables::project(&kept, loaded.model.state_names().len() + 1).into())
}
