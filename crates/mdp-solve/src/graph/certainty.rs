//! The states whose chance of reaching a goal is exactly 0 or 1 (Baier and Katoen, 2008, section 10.6).

use super::{ChoiceGraph, EndComponents, NONE, traps};
use crate::rows::RowIndexing as _;

/// The search for sure states mostly ends in two rounds, but a chain of loops loses one in each.
/// After this many, the end components decide at once.
const MOST_ROUNDS: usize = 4;

/// What the graph decides of the best chance to reach a goal.
pub(crate) struct Certainty {
    pub(crate) is_zero: Vec<bool>,
    pub(crate) is_one: Vec<bool>,
    /// In those states, whether a choice gives the certainty away.
    pub(crate) is_risky: Vec<bool>,
    /// Where the goal is sought and sure, a choice that reaches it. Otherwise `NONE`.
    pub(crate) policy: Vec<u32>,
}

impl Certainty {
    /// For the greatest chance. The goals are terminal.
    pub(crate) fn seeking(graph: &ChoiceGraph, is_goal: &[bool]) -> Self {
        let is_zero = negated(&graph.reaching(is_goal, |_| true));
        let mut is_unsure = is_zero.clone();
        let mut rounds = 0;
        let mut is_risky = loop {
            let is_risky = spread_where_forced(graph, &mut is_unsure);
            let cut_off = negated(&graph.reaching(is_goal, |choice| !is_risky[choice]));
            if cut_off == is_unsure {
                break is_risky;
            }
            is_unsure = cut_off;
            rounds += 1;
            if rounds == MOST_ROUNDS {
                let loops = EndComponents::new(graph, vec![true; graph.rows.choice_count()]);
                let (doomed, is_risky) = traps(graph, &loops, |state| is_goal[state]);
                is_unsure = doomed;
                break is_risky;
            }
        };
        let mut policy = vec![NONE; is_goal.len()];
        graph.attract(&mut is_goal.to_vec(), &mut policy, |choice| !is_risky[choice]);
        for state in (0..is_zero.len()).filter(|&state| is_zero[state]) {
            is_risky[graph.rows.choices_of(state)].fill(false);
        }
        Self { is_zero, is_one: negated(&is_unsure), is_risky, policy }
    }

    /// For the least chance. The goals are terminal.
    pub(crate) fn avoiding(graph: &ChoiceGraph, is_goal: &[bool]) -> Self {
        let mut may_reach = is_goal.to_vec();
        let mut is_risky = spread_where_forced(graph, &mut may_reach);
        let is_zero = negated(&may_reach);
        let is_one = negated(&graph.reaching(&is_zero, |_| true));
        for state in (0..is_one.len()).filter(|&state| is_one[state]) {
            is_risky[graph.rows.choices_of(state)].fill(false);
        }
        Self { is_zero, is_one, is_risky, policy: vec![NONE; is_goal.len()] }
    }
}

fn negated(flags: &[bool]) -> Vec<bool> {
    flags.iter().map(|flag| !flag).collect()
}

/// Marks each state all of whose choices can lead to a `marked` state. Returns the choices that can.
fn spread_where_forced(graph: &ChoiceGraph, marked: &mut [bool]) -> Vec<bool> {
    let rows = graph.rows;
    let mut leads_there = vec![false; rows.choice_count()];
    let mut left = Vec::from_iter(rows.first_choice.windows(2).map(|ends| ends[1] - ends[0]));
    let mut waiting = Vec::from_iter((0..marked.len()).filter(|&state| marked[state]));
    while let Some(state) = waiting.pop() {
        for choice in graph.incoming(state) {
            if std::mem::replace(&mut leads_there[choice], true) {
                continue;
            }
            let owner = graph.owner(choice);
            left[owner] -= 1;
            if left[owner] == 0 && !std::mem::replace(&mut marked[owner], true) {
                waiting.push(owner);
            }
        }
    }
    leads_there
}
