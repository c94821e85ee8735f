//! The state-abstracted graph of each task of a hierarchy: steps 1 and 2 of Figure 3.

use hashbrown::HashSet;
use mdp_core::hierarchy::{Hierarchy, HierarchyError, TaskId};
use mdp_core::learn::Episode;
use mdp_core::{CompressedRows, FiniteMdp, Rng, Simulator, StateId};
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
    /// In no order, since a graph sorts its edges.
    transitions: Vec<HashSet<Edge>>,
}

impl<'a> TaskSamples<'a> {
    /// No samples yet.
    pub fn new(hierarchy: &'a Hierarchy, mdp: &'a FiniteMdp) -> Self {
        Self { hierarchy, mdp, transitions: vec![HashSet::new(); hierarchy.tasks().len()] }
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
        let of = |task: TaskId| Ok(self.transitions[task.index()].iter().copied().collect());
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
        let mut exits = vec![CompressedRows::new(); hierarchy.tasks().len()];
        Self::new(hierarchy, mdp, |task| {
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
                        edges.extend(
                            exits[child.index()].row(state.index()).iter().copied().map(edge),
                        );
                    }
                }
                SpectralError::check_size("a task's graph", edges.len(), MAX_TRANSITIONS)?;
            }
            if task != hierarchy.root() {
                exits[task.index()] = find_exits(hierarchy, mdp, task, &edges)?;
            }
            Ok(edges)
        })
    }

    /// The graph of `task`, unless it is a primitive.
    pub fn graph(&self, task: TaskId) -> Option<&StateGraph> {
        self.groups.iter().find(|(tasks, _)| tasks.contains(&task)).map(|(_, graph)| graph)
    }

    /// `transitions` gives a task's edges between ground states. It is asked about a task's children
    /// first, and only one task's edges are held at a time.
    fn new(
        hierarchy: &'a Hierarchy,
        mdp: &'a FiniteMdp,
        mut transitions: impl FnMut(TaskId) -> Result<Vec<Edge>, SpectralError>,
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
            let graph = abstracted(hierarchy, mdp, &tasks, &classes, &mut transitions)?;
            Ok((tasks, graph))
        });
        Ok(Self { hierarchy, mdp, groups: groups.collect::<Result<_, SpectralError>>()? })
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

/// The graph that the `tasks` share, over the `classes` of their states.
fn abstracted(
    hierarchy: &Hierarchy,
    mdp: &FiniteMdp,
    tasks: &[TaskId],
    classes: &[Option<usize>],
    mut ground_edges: impl FnMut(TaskId) -> Result<Vec<Edge>, SpectralError>,
) -> Result<StateGraph, SpectralError> {
    let is_live = |state| tasks.iter().any(|&task| is_live(hierarchy, mdp, task, state));
    let labels = mdp.states().map(|state| classes[state.index()].filter(|_| is_live(state)));
    let blocks = mdp_core::Partition::from_labels(labels);

    let mut edges = HashSet::new();
    let mut is_source = vec![false; mdp.state_count()];
    for &task in tasks {
        for edge in ground_edges(task)? {
            is_source[edge.from as usize] = true;
            edges.insert(edge.between(blocks.blocks()));
        }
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
    Ok(StateGraph::of_classes(classes, edges))
}

/// For each state, the exits in which `task` can end if it runs from there. It
/// searches backwards from each exit, through the states in which the task may go on.
fn find_exits(
    hierarchy: &Hierarchy,
    mdp: &FiniteMdp,
    task: TaskId,
    edges: &[Edge],
) -> Result<CompressedRows<u32>, SpectralError> {
    let arrivals = edges.iter().map(|edge| (edge.to, edge.from));
    let sources = CompressedRows::from_pairs(mdp.state_count(), arrivals);
    let ending = |state: u32| match StateId(state) {
        state if mdp.is_terminal(state) => Ok(1.0),
        state => hierarchy.termination(task, &state),
    };
    let mut exits = Vec::new();
    // For each state, the latest exit that it was found to reach.
    let mut reaches = vec![u32::MAX; mdp.state_count()];
    for exit in 0..mdp.state_count() as u32 {
        if sources.row(exit as usize).is_empty() || ending(exit)? == 0.0 {
            continue;
        }
        let mut open = vec![exit];
        while let Some(state) = open.pop() {
            for &source in sources.row(state as usize) {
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
    Ok(CompressedRows::from_pairs(mdp.state_count(), exits.iter().copied()))
}
