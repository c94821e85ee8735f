//! The state-abstracted graph of each task of a hierarchy: steps 1 and 2 of Figure 3.

use std::collections::BTreeSet;

use mdp_core::hierarchy::{Hierarchy, HierarchyError, TaskId};
use mdp_core::learn::Episode;
use mdp_core::{FiniteMdp, Rng, Simulator, StateId};
use rand::RngExt;

use crate::{Edge, SpectralError, StateGraph};

/// The most transitions that one task may have between ground states.
const MAX_TRANSITIONS: usize = 200_000_000;

/// A graph for each task that calls others.
///
/// A vertex is a class of the task's abstraction, or a state if it has none. All the states in
/// which the task is done or the episode is over form one more vertex. An edge is labelled with the
/// position of the child that caused it, and a subtask that is already done counts as a loop.
///
/// The graphs ignore rewards, so the instances of a parameterised task share one if they see the
/// same and call the same children.
#[derive(Debug)]
pub struct TaskGraphs<'a> {
    pub(crate) hierarchy: &'a Hierarchy,
    pub(crate) mdp: &'a FiniteMdp,
    /// The tasks that share each graph, from the leaves up.
    pub(crate) groups: Vec<(Vec<TaskId>, StateGraph)>,
}

/// The distinct transitions of each task that a uniformly random policy has met.
#[derive(Debug)]
pub struct TaskSamples<'a> {
    hierarchy: &'a Hierarchy,
    mdp: &'a FiniteMdp,
    transitions: Vec<BTreeSet<Edge>>,
}

impl<'a> TaskSamples<'a> {
    /// No samples yet.
    pub fn new(hierarchy: &'a Hierarchy, mdp: &'a FiniteMdp) -> Self {
        Self { hierarchy, mdp, transitions: vec![BTreeSet::new(); hierarchy.tasks().len()] }
    }

    /// Runs the hierarchy for an episode of at most `limit` steps, with every choice at random.
    ///
    /// # Errors
    /// If a task has nothing to call.
    pub fn explore(&mut self, limit: u32, rng: &mut Rng) -> Result<Episode, SpectralError> {
        let start = self.mdp.start(rng);
        if self.mdp.is_terminal(start) {
            return Ok(Episode { steps: 0, reward: 0.0, finished: true });
        }
        let mut run = self.hierarchy.execute(self.mdp, self.hierarchy.root(), start, limit);
        while let Some(call) = run.next_call(rng, |_, _, choices, rng| {
            Ok::<_, HierarchyError>(choices[rng.random_range(0..choices.len() as u32) as usize])
        })? {
            let edge = Edge { from: call.state.0, to: call.next.0, label: call.position as u32 };
            self.transitions[call.task.index()].insert(edge);
        }
        Ok(run.episode())
    }

    /// The graphs of the samples so far. That of a task which has not run is empty.
    ///
    /// # Errors
    /// If an abstraction does not cover a state.
    pub fn graphs(&self) -> Result<TaskGraphs<'a>, SpectralError> {
        let of = |task: TaskId| self.transitions[task.index()].iter().copied();
        TaskGraphs::new(self.hierarchy, self.mdp, of)
    }
}

impl<'a> TaskGraphs<'a> {
    /// The complete graphs: a child leads wherever some policy of its own can make it end.
    ///
    /// # Errors
    /// If an abstraction does not cover a state, a chance of ending is not a probability, or a task
    /// has over 2 · 10⁸ transitions.
    pub fn of_model(hierarchy: &'a Hierarchy, mdp: &'a FiniteMdp) -> Result<Self, SpectralError> {
        let (mut transitions, mut exits) = (Vec::new(), Vec::<Vec<(u32, u32)>>::new());
        for task in hierarchy.tasks() {
            let mut edges = Vec::new();
            for state in mdp.states().filter(|&state| is_live(hierarchy, mdp, task, state)) {
                for position in hierarchy.choices(mdp, task, &state) {
                    let child = hierarchy.children(task)[position];
                    let edge = |to| Edge { from: state.0, to, label: position as u32 };
                    let action = hierarchy.task(child).action();
                    if let Some(choice) = action.and_then(|&action| mdp.find_choice(state, action))
                    {
                        edges.extend(choice.next.iter().map(|next| edge(next.0)));
                    } else {
                        edges.extend(starting_with(&exits[child.index()], state.0).map(edge));
                    }
                }
                SpectralError::check_size("a task's graph", edges.len(), MAX_TRANSITIONS)?;
            }
            let is_called = task != hierarchy.root();
            exits.push(if is_called {
                find_exits(hierarchy, mdp, task, &edges)?
            } else {
                Vec::new()
            });
            transitions.push(edges);
        }
        Self::new(hierarchy, mdp, |task| transitions[task.index()].iter().copied())
    }

    /// The graph of `task`, unless it is a primitive.
    pub fn graph(&self, task: TaskId) -> Option<&StateGraph> {
        self.groups.iter().find(|(tasks, _)| tasks.contains(&task)).map(|(_, graph)| graph)
    }

    /// `transitions` gives a task's edges between ground states.
    fn new<I: Iterator<Item = Edge>>(
        hierarchy: &'a Hierarchy,
        mdp: &'a FiniteMdp,
        transitions: impl Fn(TaskId) -> I,
    ) -> Result<Self, SpectralError> {
        let mut groups: Vec<(Vec<TaskId>, Vec<Option<usize>>)> = Vec::new();
        for task in hierarchy.tasks().filter(|&task| !hierarchy.children(task).is_empty()) {
            let abstraction = hierarchy.task(task).abstraction();
            let class = |state: StateId| match abstraction {
                _ if mdp.is_terminal(state) => None,
                Some(abstraction) => abstraction.class(&state),
                None => Some(state.index()),
            };
            let classes: Vec<_> = mdp.states().map(class).collect();
            let is_missed = |state: StateId| {
                classes[state.index()].is_none() && is_live(hierarchy, mdp, task, state)
            };
            if mdp.states().any(is_missed) {
                return Err(HierarchyError::Abstraction(hierarchy.name(task).to_owned()).into());
            }
            let kind = |task| (hierarchy.family(task), hierarchy.children(task));
            match groups
                .iter_mut()
                .find(|group| kind(group.0[0]) == kind(task) && group.1 == classes)
            {
                Some((tasks, _)) => tasks.push(task),
                None => groups.push((vec![task], classes)),
            }
        }
        let groups = groups.into_iter().map(|(tasks, classes)| {
            let edges = tasks.iter().flat_map(|&task| transitions(task));
            let graph = abstracted(hierarchy, mdp, &tasks, &classes, edges);
            (tasks, graph)
        });
        Ok(Self { hierarchy, mdp, groups: groups.collect() })
    }
}

/// Whether `task` may have to choose in `state`.
pub(crate) fn is_live(
    hierarchy: &Hierarchy,
    mdp: &FiniteMdp,
    task: TaskId,
    state: StateId,
) -> bool {
    !(mdp.is_terminal(state) || hierarchy.task(task).is_done(&state))
}

fn abstracted(
    hierarchy: &Hierarchy,
    mdp: &FiniteMdp,
    tasks: &[TaskId],
    classes: &[Option<usize>],
    ground_edges: impl Iterator<Item = Edge>,
) -> StateGraph {
    let is_live = |state| tasks.iter().any(|&task| is_live(hierarchy, mdp, task, state));
    let labels = mdp.states().map(|state| classes[state.index()].filter(|_| is_live(state)));
    let blocks = mdp_core::Partition::from_labels(labels);

    let (mut edges, mut is_source) = (Vec::new(), vec![false; mdp.state_count()]);
    for edge in ground_edges {
        is_source[edge.from as usize] = true;
        edges.push(edge.between(blocks.blocks()));
    }
    for state in mdp.states().filter(|state| is_source[state.index()]) {
        let block = blocks.block_of(state) as u32;
        let children = (0..).zip(hierarchy.children(tasks[0]));
        let done = children.filter(|&(_, &child)| hierarchy.task(child).is_done(&state));
        edges.extend(done.map(|(label, _)| Edge { from: block, to: block, label }));
    }
    let mut is_used = vec![false; blocks.block_count()];
    edges.iter().flat_map(|edge| [edge.from, edge.to]).for_each(|at| is_used[at as usize] = true);
    let classes = blocks.blocks().iter().map(|&block| is_used[block as usize].then_some(block));
    StateGraph::of_classes(classes, edges)
}

/// The ascending pairs (state, exit) where `task` can run from the state and end in the exit. It
/// searches backwards from each exit, through the states in which the task may go on.
fn find_exits(
    hierarchy: &Hierarchy,
    mdp: &FiniteMdp,
    task: TaskId,
    edges: &[Edge],
) -> Result<Vec<(u32, u32)>, SpectralError> {
    let mut arrivals: Vec<(u32, u32)> = edges.iter().map(|edge| (edge.to, edge.from)).collect();
    arrivals.sort_unstable();
    arrivals.dedup();
    let ending = |state: u32| match StateId(state) {
        state if mdp.is_terminal(state) => Ok(1.0),
        state => hierarchy.termination(task, &state),
    };
    let (mut exits, mut reaches) = (Vec::new(), vec![u32::MAX; mdp.state_count()]);
    for exit in arrivals.chunk_by(|a, b| a.0 == b.0).map(|arrivals| arrivals[0].0) {
        let mut open = if ending(exit)? > 0.0 { vec![exit] } else { continue };
        while let Some(state) = open.pop() {
            for source in starting_with(&arrivals, state) {
                if std::mem::replace(&mut reaches[source as usize], exit) != exit {
                    exits.push((source, exit));
                    if ending(source)? < 1.0 {
                        open.push(source);
                    }
                }
            }
        }
        SpectralError::check_size("a task's graph", exits.len(), MAX_TRANSITIONS)?;
    }
    exits.sort_unstable();
    Ok(exits)
}

/// The second items of the ascending `pairs` whose first is `first`.
fn starting_with(pairs: &[(u32, u32)], first: u32) -> impl Iterator<Item = u32> {
    let from_first = &pairs[pairs.partition_point(|pair| pair.0 < first)..];
    from_first.iter().take_while(move |pair| pair.0 == first).map(|pair| pair.1)
}
