//! Contenders whose choices last several steps: options, and a hierarchy.

mod bases;
mod maxq;
mod numbering;
mod options;
mod random_options;
mod task_chain;

use mdp_core::hierarchy::{Hierarchy, OptionSet};
use mdp_core::{FiniteMdp, Simulated};

use super::features::FeatureBuilder;
use super::representation::fault_of_name;
use super::task::Task;
use super::{CompareError, Entry, FeatureSet, Learner, OptionUpdate, Origin, Role, Skipped};
use crate::Contender;
use bases::Bases;
use maxq::WithHierarchy;
use options::{Source, WithOptions};
use random_options::RandomOptions;

/// The kind of all these entries.
const KIND: &str = "options";
const RANDOM: &str = "random";
const MAXQ: &str = "maxq";
const MAXQ_WITH_BASES: &str = "maxq+laplacian";

/// Options to put through a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedOptions {
    name: String,
    options: OptionSet,
    knowledge: &'static str,
    build_seconds: f64,
}

impl NamedOptions {
    /// The `options` of the row `options:NAME`.
    pub fn new(name: impl Into<String>, options: OptionSet) -> Self {
        let knowledge = "whatever their maker knew";
        Self { name: name.into(), options, knowledge, build_seconds: 0.0 }
    }

    /// Sets what the results say was known in making them, and how long that took.
    #[must_use]
    pub fn made_from(self, knowledge: &'static str, build_seconds: f64) -> Self {
        Self { knowledge, build_seconds, ..self }
    }

    /// What the results call the options of this `name`.
    pub fn row_name(name: &str) -> String {
        format!("options:{name}")
    }

    /// The options over the states of `task`, without those that no run can start.
    fn restricted(&self, task: &Task) -> Result<OptionSet, String> {
        let Self { options, .. } = self;
        let restrict = |option| {
            let steps = options.policy(option).iter();
            let kept = steps.filter_map(|&(state, action)| {
                let state = task.reachable.new_id(state)?;
                (!task.mdp.is_terminal(state)).then_some((state, action))
            });
            (options.name(option).to_owned(), Vec::from_iter(kept))
        };
        let usable = (0..options.len()).map(restrict).filter(|(_, policy)| !policy.is_empty());
        let restricted = OptionSet::new(&task.mdp, usable).map_err(|error| error.to_string())?;
        if restricted.is_empty() {
            return Err("no option can start in a state that a run reaches".to_owned());
        }
        Ok(restricted)
    }
}

/// The options and the hierarchy that a comparison was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Temporal {
    pub(super) options: Vec<NamedOptions>,
    pub(super) update: OptionUpdate,
    pub(super) hierarchy: Option<Hierarchy>,
}

impl Temporal {
    pub(super) fn is_empty(&self) -> bool {
        self.options.is_empty() && self.hierarchy.is_none()
    }

    /// Checks them for a model of so many `states`, beside the rest of the comparison.
    pub(super) fn check(
        &self,
        states: usize,
        learner: Learner,
        features: &[FeatureSet],
    ) -> Result<(), CompareError> {
        if self.is_empty() {
            return Ok(());
        }
        if learner != Learner::QLearning {
            return Err(CompareError::NeedsQLearning);
        }
        let mut rows = vec![NamedOptions::row_name(RANDOM), MAXQ.into(), MAXQ_WITH_BASES.into()];
        for NamedOptions { name, options, .. } in &self.options {
            let row = NamedOptions::row_name(name);
            let repeat = rows.contains(&row).then_some("other options have that name");
            if let Some(cause) = fault_of_name(name).or(repeat) {
                return Err(CompareError::OptionsName { name: name.clone(), cause });
            }
            CompareError::check_count("states of options", options.state_count(), [states; 2])?;
            rows.push(row);
        }
        match rows.into_iter().find(|row| features.iter().any(|it| it.name() == row)) {
            Some(name) => Err(CompareError::Name { name, cause: "another row has that name" }),
            None => Ok(()),
        }
    }

    /// Builds their rows for the `whole` model. Those that cannot be built join the `skipped`.
    pub(super) fn contenders<'a>(
        &self,
        whole: &FiniteMdp,
        builder: &'a FeatureBuilder<'a>,
        skipped: &mut Vec<Skipped>,
    ) -> Result<TemporalRows<'a>, CompareError> {
        let task = builder.task;
        let mut rows = TemporalRows::default();
        // For each contender, the number of states of each of its options or subtasks.
        let mut sizes = Vec::new();
        for named in &self.options {
            let name = NamedOptions::row_name(&named.name);
            match named.restricted(task) {
                Ok(options) => {
                    let NamedOptions { knowledge, build_seconds, .. } = *named;
                    let origin = Origin { dimension: options.len(), knowledge, build_seconds };
                    let size = |option| options.policy(option).len();
                    sizes.push(Vec::from_iter((0..options.len()).map(size)));
                    let learner = WithOptions::new(name, task, self.update, Source::Fixed(options));
                    rows.options.push((learner, origin));
                }
                Err(cause) => skipped.push(Skipped { name, cause }),
            }
        }

        if let Some(hierarchy) = &self.hierarchy {
            let tables = WithHierarchy::new(MAXQ, task, whole, hierarchy)?;
            let subtasks = tables.subtask_sizes();
            let knowledge = "the hierarchy";
            let origin = Origin { dimension: subtasks.len(), knowledge, build_seconds: 0.0 };
            sizes.push(subtasks);
            rows.hierarchies.push((tables.clone(), origin));
            match Bases::fit(hierarchy, tables.mdp(), builder.dimension, builder.seed) {
                Ok((bases, origin)) => {
                    rows.hierarchies.push((tables.augmented(MAXQ_WITH_BASES, bases), origin));
                }
                Err(cause) => skipped
                    .push(Skipped { name: MAXQ_WITH_BASES.to_owned(), cause: cause.to_string() }),
            }
        }

        if !sizes.is_empty() {
            let moves = builder.goal_free.as_ref().unwrap_or(&task.mdp);
            let random = RandomOptions::like(&sizes, moves);
            let knowledge = "transitions, but not which states matter";
            let origin = Origin { dimension: random.count(), knowledge, build_seconds: 0.0 };
            let name = NamedOptions::row_name(RANDOM);
            let learner = WithOptions::new(name, task, self.update, Source::Drawn(random));
            rows.control = Some((learner, origin));
        }
        Ok(rows)
    }
}

/// The contenders of a [`Temporal`], and their control.
#[derive(Default)]
pub(super) struct TemporalRows<'a> {
    options: Vec<(WithOptions<'a>, Origin)>,
    hierarchies: Vec<(WithHierarchy<'a>, Origin)>,
    control: Option<(WithOptions<'a>, Origin)>,
}

impl TemporalRows<'_> {
    pub(super) fn contenders(&self) -> Vec<Entry<'_, Simulated<'_, FiniteMdp>>> {
        let options = self.options.iter().map(|it| entry(Role::Contender, it));
        options.chain(self.hierarchies.iter().map(|it| entry(Role::Contender, it))).collect()
    }

    pub(super) fn control(&self) -> Option<Entry<'_, Simulated<'_, FiniteMdp>>> {
        self.control.as_ref().map(|it| entry(Role::Control, it))
    }
}

fn entry<'a>(
    role: Role,
    (learner, origin): &'a (impl Contender<Simulated<'a, FiniteMdp>>, Origin),
) -> Entry<'a, Simulated<'a, FiniteMdp>> {
    Entry::new(role, learner).kind(KIND).origin(*origin)
}
