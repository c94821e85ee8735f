//! What the intervals show, in words.

use super::results::is_above_zero;
use super::{Compared, Effect, Measured, Oracle, Representation, Role};

/// What can be said of a contender.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Helped,
    HelpedButEndedWorse,
    FasterButEndedWorse,
    BeatOnlyTheBaseline,
    Slower,
    EndedWorse,
    Undecided,
}

/// The words that come before the names. `{}` stands for the baseline.
const FINDINGS: [(Finding, &str); 7] = [
    (Finding::Helped, "These helped"),
    (Finding::HelpedButEndedWorse, "These sped up learning, but ended worse than {}"),
    (
        Finding::FasterButEndedWorse,
        "These learned faster than {} but ended worse, and did not clearly beat the controls",
    ),
    (Finding::BeatOnlyTheBaseline, "These beat {}, but not clearly the controls that know nothing"),
    (Finding::Slower, "These slowed learning"),
    (Finding::EndedWorse, "These were not clearly faster than {}, and ended worse"),
    (Finding::Undecided, "These did not clearly differ from {}"),
];

impl Finding {
    fn of(result: &Measured) -> Self {
        let is_faster = result.over_table.is_some_and(is_above_zero);
        match (result.effect(), result.ends_worse()) {
            (Some(Effect::Hurt), _) => Self::Slower,
            (Some(Effect::Helped), false) => Self::Helped,
            (Some(Effect::Helped), true) => Self::HelpedButEndedWorse,
            (_, false) if is_faster => Self::BeatOnlyTheBaseline,
            (_, true) if is_faster => Self::FasterButEndedWorse,
            (_, true) => Self::EndedWorse,
            (_, false) => Self::Undecided,
        }
    }
}

impl Compared {
    /// What the intervals show of each contender. They do not rank contenders, so neither does this.
    pub fn conclusion(&self) -> String {
        let mut sentences = self.findings();
        if let Some(names) = listed(self.skipped.iter().map(|it| it.name.as_str())) {
            sentences.push(format!("These could not be run: {names}."));
        }
        sentences.join(" ")
    }

    /// A few words on one of the results, for a table.
    pub fn verdict(&self, result: &Measured) -> String {
        match result.effect() {
            Some(effect) if result.role == Role::Contender => {
                if !self.has_learned {
                    "no verdict".to_owned()
                } else if result.ends_worse() {
                    format!("{effect}, ends worse")
                } else {
                    effect.to_string()
                }
            }
            _ => result.role.to_string(),
        }
    }

    fn findings(&self) -> Vec<String> {
        if self.oracle.is_some_and(Oracle::is_random_optimal) {
            return vec!["No verdict: acting at random is already optimal.".to_owned()];
        }
        if !self.has_learned {
            let start = match self.oracle.and_then(|oracle| oracle.random_return) {
                Some(_) => "acting at random",
                None => "its first episode",
            };
            return vec![format!(
                "No verdict: nothing clearly ended above {start}. Try more episodes or more runs."
            )];
        }
        let baseline = self.baseline_name();
        let contenders = self.with_role(Role::Contender);
        let mut sentences = Vec::new();
        if contenders.clone().next().is_none() {
            sentences.push(format!("No contender was compared with {baseline}."));
        } else if contenders.clone().all(|it| it.effect() != Some(Effect::Helped)) {
            sentences.push("Nothing clearly helped.".to_owned());
        }
        for (finding, words) in FINDINGS {
            let found = contenders.clone().filter(|it| Finding::of(it) == finding);
            if let Some(names) = listed(found.map(|it| it.name.as_str())) {
                sentences.push(format!("{}: {names}.", words.replace("{}", baseline)));
            }
        }
        sentences
    }

    /// The baseline, as a sentence names it.
    pub(super) fn baseline_name(&self) -> &str {
        match self.with_role(Role::Baseline).next() {
            Some(baseline) if baseline.name != Representation::Table.name() => &baseline.name,
            _ => "the table",
        }
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    match Vec::from_iter(names).split_last()? {
        (last, []) => Some((*last).to_owned()),
        (last, others) => Some(format!("{} and {last}", others.join(", "))),
    }
}
