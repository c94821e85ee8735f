//! Maximal end components: the sets of states in which a run can stay for ever.

use mdp_model::StateId;

use super::{AdjacencyList, ChoiceGraph, Components, NONE};
use crate::rows::{RowIndexing as _, Rows};

/// The steps that the first search from a state may take. Each later one may take four times more.
const FIRST_SEARCH: usize = 16;

pub(crate) struct EndComponents {
    /// For each state, one fixed member of its component, or itself if it is in none.
    pub(crate) leader: Vec<u32>,
    /// Whether each choice belongs to a component, and so cannot leave it.
    pub(crate) inside: Vec<bool>,
}

/// Whether a run can take only the given `choices` for ever. This is much quicker than finding where.
pub(crate) fn has_an_end_component(rows: Rows, choices: &[u32]) -> bool {
    let graph = ChoiceGraph::among(rows, choices.iter().copied());
    let mut left = vec![0u32; rows.state_count()];
    choices.iter().for_each(|&choice| left[graph.owner(choice as usize)] += 1);
    // A state without choices is in no component, and nor is a choice that can lead to it.
    let mut is_outside: Vec<bool> = left.iter().map(|&count| count == 0).collect();
    graph.mark_forced(&mut is_outside, left);
    is_outside.contains(&false)
}

impl EndComponents {
    /// No components, as if no choice were allowed.
    pub(crate) fn none(graph: &ChoiceGraph) -> Self {
        let leader = (0..graph.rows.state_count() as u32).collect();
        Self { leader, inside: vec![false; graph.rows.choice_count()] }
    }

    /// The maximal end components of a whole model.
    pub(crate) fn of_model(rows: Rows) -> Self {
        // Mostly no state can choose between staying in its strongly connected component and leaving
        // it. Those that cannot be left are then the end components, and one search finds them.
        let count = rows.state_count();
        let pieces = Components::among(count, 0..count as u32, |state| rows.next_of_state(state));
        let mut found =
            Self { leader: vec![NONE; count], inside: vec![false; rows.choice_count()] };
        let mut unclear = Vec::new();
        for piece in pieces.iter() {
            piece.iter().for_each(|&state| found.leader[state as usize] = piece[0]);
            let choices = piece.iter().flat_map(|&state| rows.choices_of(state as usize));
            let is_member = |next: &StateId| found.leader[next.index()] == piece[0];
            let mut is_closed = true;
            for choice in choices {
                found.inside[choice] =
                    piece.len() == count || rows.next_of(choice).iter().all(is_member);
                is_closed &= found.inside[choice];
            }
            if piece.len() > 1 && !is_closed {
                unclear.push(piece.to_vec());
            }
        }
        if unclear.is_empty() {
            return found;
        }
        let states = unclear.iter().flatten().map(|&state| state as usize);
        states.clone().for_each(|state| found.leader[state] = state as u32);
        let choices = states.flat_map(|state| rows.choices_of(state));
        let staying = choices.filter(|&choice| found.inside[choice]).map(|choice| choice as u32);
        let staying = Vec::from_iter(staying);
        if !has_an_end_component(rows, &staying) {
            staying.iter().for_each(|&choice| found.inside[choice as usize] = false);
            return found;
        }
        let graph = ChoiceGraph::among(rows, staying.into_iter());
        found.refined(&graph, unclear)
    }

    /// The maximal end components that the `allowed` choices form.
    ///
    /// Splitting into strongly connected components until no choice crosses between two takes
    /// quadratic time on a chain, which loses one link a round. So between rounds, short searches
    /// from the states that lost a choice split off the small closed sets.
    pub(crate) fn new(graph: &ChoiceGraph, allowed: Vec<bool>) -> Self {
        let leader = Vec::from_iter(0..graph.rows.state_count() as u32);
        let pending = if allowed.contains(&true) { vec![leader.clone()] } else { Vec::new() };
        Self { leader, inside: allowed }.refined(graph, pending)
    }

    /// Finds the components within the `pending` sets of states, which no choice that is inside leaves.
    fn refined(self, graph: &ChoiceGraph, pending: Vec<Vec<u32>>) -> Self {
        let count = graph.rows.state_count();
        let mut search = Search {
            graph,
            pending,
            found: self,
            label: vec![0; count],
            split_off: vec![false; count],
            seen: vec![false; count],
            level: vec![NONE; count],
        };
        while let Some(part) = search.pending.pop() {
            search.split(&part);
        }
        search.found
    }
}

struct Search<'a> {
    graph: &'a ChoiceGraph<'a>,
    /// Sets of states that no remaining choice leaves.
    pending: Vec<Vec<u32>>,
    found: EndComponents,
    label: Vec<u32>,
    split_off: Vec<bool>,
    seen: Vec<bool>,
    /// The queue in which a state waits for a search, or `NONE`.
    level: Vec<u32>,
}

impl Search<'_> {
    fn split(&mut self, part: &[u32]) {
        let rows = self.graph.rows;
        (0..).zip(part).for_each(|(position, &state)| self.label[state as usize] = position);
        let mut edges = AdjacencyList::new();
        for &state in part {
            for choice in rows.choices_of(state as usize).filter(|&c| self.found.inside[c]) {
                rows.next_of(choice).iter().for_each(|next| edges.push(self.label[next.index()]));
            }
            edges.end_row();
        }
        let pieces = Components::new(&edges);
        for (label, piece) in (0..).zip(pieces.iter()) {
            piece.iter().for_each(|&member| self.label[part[member as usize] as usize] = label);
        }
        for state in part.iter().map(|&state| state as usize) {
            self.split_off[state] = false;
            self.level[state] = NONE;
            for choice in rows.choices_of(state) {
                let crosses = |(next, _): (usize, f64)| self.label[next] != self.label[state];
                if self.found.inside[choice] && rows.steps_of(choice).any(crosses) {
                    self.found.inside[choice] = false;
                    self.level[state] = 0;
                }
            }
        }
        for piece in pieces.iter().filter(|piece| piece.len() > 1) {
            let mut states: Vec<u32> = piece.iter().map(|&member| part[member as usize]).collect();
            if states.iter().all(|&state| self.level[state as usize] == NONE) {
                states.iter().for_each(|&state| self.found.leader[state as usize] = states[0]);
                continue;
            }
            self.split_off_closed_sets(&states);
            states.retain(|&state| !self.split_off[state as usize]);
            self.pending.push(states);
        }
    }

    /// Always runs the shortest search that waits, until failed ones have cost one pass.
    fn split_off_closed_sets(&mut self, states: &[u32]) {
        let size = |&state: &u32| self.graph.rows.outcomes_of_state(state as usize).len();
        let mut allowance: usize = states.iter().map(size).sum();
        let changed = states.iter().copied().filter(|&state| self.level[state as usize] == 0);
        let mut queues = vec![changed.collect::<Vec<_>>()];
        let mut set = Vec::new();
        while let Some((level, state)) =
            queues.iter_mut().enumerate().find_map(|(level, queue)| Some((level, queue.pop()?)))
        {
            if self.split_off[state as usize] || self.level[state as usize] != level as u32 {
                continue;
            }
            let limit = FIRST_SEARCH << (2 * level);
            if self.find_closed_set(state, limit, &mut set) {
                self.detach(&set, &mut queues[0]);
                continue;
            }
            if level > 0 {
                let Some(left) = allowance.checked_sub(limit) else { return };
                allowance = left;
            }
            self.level[state as usize] += 1;
            queues.resize_with(queues.len().max(level + 2), Vec::new);
            queues[level + 1].push(state);
        }
    }

    /// Whether all that `start` can reach was collected in `set` within `limit` steps.
    fn find_closed_set(&mut self, start: u32, limit: usize, set: &mut Vec<u32>) -> bool {
        let rows = self.graph.rows;
        set.clear();
        set.push(start);
        self.seen[start as usize] = true;
        let (mut done, mut steps) = (0, 0);
        'search: while let Some(&state) = set.get(done) {
            for choice in rows.choices_of(state as usize) {
                let targets = if self.found.inside[choice] { rows.next_of(choice) } else { &[] };
                steps += targets.len().max(1);
                if steps > limit {
                    break 'search;
                }
                for next in targets {
                    if !std::mem::replace(&mut self.seen[next.index()], true) {
                        set.push(next.0);
                    }
                }
            }
            done += 1;
        }
        set.iter().for_each(|&state| self.seen[state as usize] = false);
        done == set.len()
    }

    /// No run returns from a closed set, so no choice that enters it is in an end component.
    fn detach(&mut self, set: &[u32], changed: &mut Vec<u32>) {
        set.iter().for_each(|&state| self.split_off[state as usize] = true);
        for choice in set.iter().flat_map(|&state| self.graph.incoming(state as usize)) {
            let owner = self.graph.owner(choice);
            if self.found.inside[choice] && !self.split_off[owner] {
                self.found.inside[choice] = false;
                if std::mem::replace(&mut self.level[owner], 0) != 0 {
                    changed.push(owner as u32);
                }
            }
        }
        if set.len() > 1 {
            self.pending.push(set.to_vec());
        }
    }
}
