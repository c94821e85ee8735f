//! CreateBasis: Figure 3 and section 3.1.2 of Osentoski and Mahadevan (2009).

use std::collections::BTreeSet;

use mdp_core::hierarchy::{Hierarchy, TaskId};
use mdp_core::{FeatureTable, Seed, StateSpace};

use crate::projection::gram_schmidt;
use crate::task_graphs::is_live;
use crate::{Eigensolver, Laplacian, SpectralError, Spectrum, StateGraph, TaskGraphs};

/// The settings of CreateBasis, which gives each task the lowest eigenvectors of its own graph,
/// followed by those of the tasks below it.
///
/// A task that calls only primitives keeps a loop for each action that changes nothing, as in a
/// random walk. Any other task ignores such actions when it reduces its graph, and then drops all
/// loops.
#[derive(Clone, Debug, PartialEq)]
pub struct CreateBasis {
    count: usize,
    counts: Vec<(String, usize)>,
    laplacian: Laplacian,
    space: Option<StateSpace>,
    with_children: bool,
    orthogonal: bool,
}

/// The features of each task, with a row for each state of the model.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct TaskBases {
    groups: Vec<(Vec<TaskId>, Spectrum, FeatureTable)>,
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(TaskBases {
    groups: Vec<(Vec<TaskId>, Spectrum, FeatureTable)>,
});

#[cfg(feature = "serde")]
impl TaskBases {
    fn is_sound(&self) -> bool {
        let mut seen = BTreeSet::new();
        self.groups.iter().all(|(tasks, _, features)| {
            features.state_count() == self.groups[0].2.state_count()
                && !tasks.is_empty()
                && tasks.iter().all(|task| seen.insert(task))
        })
    }
}

impl TaskBases {
    /// The features of `task`, unless it is a primitive.
    pub fn features(&self, task: TaskId) -> Option<&FeatureTable> {
        self.groups.iter().find(|group| group.0.contains(&task)).map(|group| &group.2)
    }

    /// The eigenpairs of the task's own graph, unless it is a primitive.
    pub fn spectrum(&self, task: TaskId) -> Option<&Spectrum> {
        self.groups.iter().find(|group| group.0.contains(&task)).map(|group| &group.1)
    }
}

impl CreateBasis {
    /// `count` eigenvectors of the normalized Laplacian for each task, or all if its graph is smaller.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            counts: Vec::new(),
            laplacian: Laplacian::default(),
            space: None,
            with_children: true,
            orthogonal: false,
        }
    }

    /// Sets another count for the task or the parameterised task called `name`.
    #[must_use]
    pub fn count_of(mut self, name: impl Into<String>, count: usize) -> Self {
        self.counts.push((name.into(), count));
        self
    }

    /// Sets the Laplacian.
    #[must_use]
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian, ..self }
    }

    /// Reduces each graph first, by the variables of `space`: see [`StateGraph::reduced`].
    #[must_use]
    pub fn reduce(self, space: StateSpace) -> Self {
        Self { space: Some(space), ..self }
    }

    /// Sets whether the bases of the tasks below are appended. The default is that they are.
    #[must_use]
    pub fn with_children(self, with_children: bool) -> Self {
        Self { with_children, ..self }
    }

    /// Sets whether a task's features are made orthonormal over the states in which it can be
    /// active, by Gram-Schmidt, without the dependent ones. The default is that they are not.
    #[must_use]
    pub fn orthogonal(self, orthogonal: bool) -> Self {
        Self { orthogonal, ..self }
    }

    /// The graph whose eigenvectors `task` gets, unless it is a primitive.
    pub fn graph(&self, graphs: &TaskGraphs, task: TaskId) -> Option<StateGraph> {
        Some(self.prepare(graphs.hierarchy, task, graphs.graph(task)?))
    }

    /// The features of every task. `seed` picks the basis within repeated eigenvalues.
    ///
    /// # Errors
    /// On an unknown task, a count of 0, an empty graph, or a failure of the eigensolver.
    pub fn fit(&self, graphs: &TaskGraphs, seed: Seed) -> Result<TaskBases, SpectralError> {
        let &TaskGraphs { hierarchy, mdp, ref groups } = graphs;
        let mut counts = vec![self.count; hierarchy.tasks().len()];
        for (name, count) in &self.counts {
            hierarchy.find_all(name)?.iter().for_each(|task| counts[task.index()] = *count);
        }
        // For each group so far, the columns of its own graph, and the groups whose columns it appends.
        let mut own: Vec<Vec<Vec<f64>>> = Vec::new();
        let mut below: Vec<BTreeSet<usize>> = Vec::new();
        let mut bases = TaskBases { groups: Vec::new() };
        for (index, (tasks, graph)) in groups.iter().enumerate() {
            let graph = self.prepare(hierarchy, tasks[0], graph);
            if graph.vertex_count() == 0 {
                return Err(SpectralError::NoTransitions(hierarchy.name(tasks[0]).to_owned()));
            }
            let count = tasks.iter().fold(0, |most, task| counts[task.index()].max(most));
            let solver =
                Eigensolver::new(count.min(graph.vertex_count())).laplacian(self.laplacian);
            let spectrum = solver.seed(seed.child("task", index)).solve(&graph.weighted()?)?;
            let features = graph.features(&spectrum)?;
            own.push((0..features.dimension()).map(|at| features.column(at)).collect());

            let children = hierarchy.children(tasks[0]);
            let is_child = |&other: &usize| groups[other].0.iter().any(|t| children.contains(t));
            let mut appended = BTreeSet::new();
            if self.with_children {
                for child in (0..index).filter(is_child) {
                    appended.insert(child);
                    appended.extend(below[child].iter().copied());
                }
            }
            below.push(appended);
            let parts = [&index].into_iter().chain(&below[index]);
            let mut columns: Vec<Vec<f64>> = parts.flat_map(|&at| own[at].clone()).collect();
            if self.orthogonal {
                let is_live =
                    |state| tasks.iter().any(|&task| is_live(hierarchy, mdp, task, state));
                columns = orthonormal(columns, &mdp.states().map(is_live).collect::<Vec<_>>());
            }
            bases.groups.push((tasks.clone(), spectrum, FeatureTable::from_columns(&columns)?));
        }
        Ok(bases)
    }

    fn prepare(&self, hierarchy: &Hierarchy, task: TaskId, graph: &StateGraph) -> StateGraph {
        let is_primitive = |&child: &TaskId| hierarchy.children(child).is_empty();
        let children = hierarchy.children(task);
        let has_subtasks = !children.iter().all(is_primitive);
        let is_idle = |label: u32| has_subtasks && is_primitive(&children[label as usize]);
        let mut graph = graph.clone().without_loops(is_idle);
        if let Some(space) = &self.space {
            graph = graph.reduced(space);
        }
        graph.without_loops(|_| has_subtasks)
    }
}

/// Gram-Schmidt over the rows that are `kept`. The other rows become 0.
fn orthonormal(mut columns: Vec<Vec<f64>>, kept: &[bool]) -> Vec<Vec<f64>> {
    for column in &mut columns {
        column.iter_mut().zip(kept).filter(|(_, kept)| !**kept).for_each(|(entry, _)| *entry = 0.0);
    }
    gram_schmidt(columns).into_iter().flatten().collect()
}
