//! A group of states in words, such as "key = 1, door = closed".

use std::collections::BTreeMap;

use mdp_core::StateId;
use mdp_formats::variables::{Variable, Variables};

use crate::Loaded;
use crate::text::printable;

/// An inexact description is given only if the Jaccard index of its states and the group's is at least this.
const LEAST_OVERLAP: f64 = 0.75;
/// An inexact description drops a value whose count in the group is at most this share of the commonest's.
const RARE: f64 = 0.3;
/// A longer list of values or ranges, or of variables, says no more than the states' names do.
const MOST_TERMS: usize = 4;
/// A set of variables is a bit mask, so any after these are ignored.
const MOST_VARIABLES: usize = u64::BITS as usize;

/// Each group takes a pass over the states, so the JSON describes at most this many.
pub(crate) const MOST_DESCRIBED: usize = 100;

/// The first few `names` of a group that has no description.
pub(crate) fn members_in_brief<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 6;
    let shown = Vec::from_iter(names.by_ref().take(SHOWN).map(printable)).join("  ");
    if names.next().is_some() { shown + "  …" } else { shown }
}

/// A description of each of the `groups` by the model's variables, where a short one fits. `group_of`
/// gives each named state's group. A group takes a pass over the states.
pub(crate) fn describe(
    loaded: &Loaded,
    group_of: impl Fn(StateId) -> usize,
    groups: impl IntoIterator<Item = usize>,
) -> Vec<Option<String>> {
    let mut all = None;
    let words = |group| {
        let variables = loaded.variables()?;
        let all = all.get_or_insert_with(|| Vec::from_iter(states(loaded, variables)));
        let (members, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&state| group_of(state) == group);
        let exact = Terms::fit(variables, &members, &others, 0.0)?;
        if exact.overlap == 1.0 {
            return exact.words();
        }
        let rough = Terms::fit(variables, &members, &others, RARE)?;
        let best = if rough.overlap > exact.overlap { rough } else { exact };
        best.words()
            .filter(|_| best.overlap >= LEAST_OVERLAP)
            .map(|words| format!("mostly {words}"))
    };
    groups.into_iter().map(words).collect()
}

/// The states that have any values. A terminal one counts neither for nor against a description.
fn states<'a>(loaded: &'a Loaded, variables: &'a Variables) -> impl Iterator<Item = StateId> {
    let table = loaded.model.table();
    let has_values = |state| variables.all().iter().any(|variable| variable.of(state).is_some());
    table.states().filter(move |&state| !table.is_terminal(state) && has_values(state))
}

/// Some variables, each with the values that it is allowed.
struct Terms<'a> {
    allowed: Vec<(&'a Variable, Vec<bool>)>,
    /// The Jaccard index of the group and the states that meet every term.
    overlap: f64,
}

impl<'a> Terms<'a> {
    /// Allows the values that are not `rare` among the `members`, and then drops each variable that
    /// keeps no further state out.
    fn fit(
        variables: &'a Variables,
        members: &[StateId],
        others: &[StateId],
        rare: f64,
    ) -> Option<Self> {
        if members.is_empty() {
            return None;
        }
        let mut allowed = Vec::new();
        for variable in variables.all().iter().take(MOST_VARIABLES) {
            let mut counts = vec![0_usize; variable.values().len()];
            for value in members.iter().filter_map(|&state| variable.of(state)) {
                counts[value] += 1;
            }
            let least = rare * counts.iter().copied().max().unwrap_or(0) as f64;
            allowed
                .push((variable, Vec::from_iter(counts.iter().map(|&count| count as f64 > least))));
        }
        // The longest terms are the first to be dropped.
        allowed.sort_by_key(|(variable, values)| std::cmp::Reverse(runs(variable, values).len()));

        // For each set of terms that some states break, how many of those are outside and inside the group.
        let mut breaking = BTreeMap::<u64, [usize; 2]>::new();
        for (side, states) in [others, members].into_iter().enumerate() {
            for &state in states {
                let mut broken = 0;
                for (bit, (variable, values)) in allowed.iter().enumerate() {
                    broken |= u64::from(!variable.of(state).is_some_and(|at| values[at])) << bit;
                }
                breaking.entry(broken).or_default()[side] += 1;
            }
        }
        let overlap = |kept: u64| {
            let fitting = breaking.iter().filter(|&(broken, _)| broken & kept == 0);
            let [outside, inside] =
                fitting.fold([0, 0], |sum, (_, it)| [sum[0] + it[0], sum[1] + it[1]]);
            inside as f64 / (members.len() + outside) as f64
        };
        let mut kept = u64::MAX;
        for bit in 0..allowed.len() {
            if overlap(kept & !(1 << bit)) >= overlap(kept) {
                kept &= !(1 << bit);
            }
        }
        let terms = allowed.into_iter().enumerate().filter(|(bit, _)| kept >> bit & 1 == 1);
        let mut allowed = Vec::from_iter(terms.map(|(_, term)| term));
        allowed
            .sort_by_key(|term| variables.all().iter().position(|it| it.name() == term.0.name()));
        Some(Self { allowed, overlap: overlap(kept) })
    }

    fn words(&self) -> Option<String> {
        let term = |(variable, values): &(&Variable, Vec<bool>)| {
            let name = printable(variable.name());
            let taken = runs(variable, values);
            let left = runs(variable, &Vec::from_iter(values.iter().map(|is_allowed| !is_allowed)));
            if left.len() == 1 && taken.len() > 2 {
                return Some(format!("{name} ≠ {}", left[0]));
            }
            (1..=MOST_TERMS)
                .contains(&taken.len())
                .then(|| format!("{name} = {}", taken.join(" or ")))
        };
        let terms: Vec<String> = self.allowed.iter().map(term).collect::<Option<_>>()?;
        (1..=MOST_TERMS).contains(&terms.len()).then(|| terms.join(", "))
    }
}

/// The `allowed` values, with three or more numbers in a row as a range.
fn runs(variable: &Variable, allowed: &[bool]) -> Vec<String> {
    let text = |at: usize| printable(&variable.values()[at]);
    let positions = Vec::from_iter((0..allowed.len()).filter(|&at| allowed[at]));
    let mut runs = Vec::new();
    for run in positions.chunk_by(|a, b| a + 1 == *b) {
        match *run {
            [first, _, .., last] if variable.numbers().is_some() => {
                runs.push(format!("{} to {}", text(first), text(last)));
            }
            _ => runs.extend(run.iter().map(|&at| text(at))),
        }
    }
    runs
}
