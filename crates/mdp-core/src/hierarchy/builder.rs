//! From named tasks to a checked hierarchy.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Hierarchy, HierarchyError, Node, Task, TaskId};
use crate::{ActionId, StateId};

/// Collects the tasks of a [`Hierarchy`] by name, in any order.
pub struct HierarchyBuilder<S = StateId, A = ActionId> {
    /// Until [`Self::build`], children are positions in this list.
    nodes: Vec<Node<S, A>>,
}

impl<S, A> HierarchyBuilder<S, A> {
    pub(super) fn new() -> Self {
        Self { nodes: Vec::new() }
    }

    /// Adds a task.
    #[must_use]
    pub fn task(mut self, name: impl Into<String>, task: Task<S, A>) -> Self {
        let name = name.into();
        self.push(name.clone(), name, 0, task);
        self
    }

    /// Adds a primitive `action`.
    #[must_use]
    pub fn primitive(self, name: impl Into<String>, action: A) -> Self {
        self.task(name, Task::primitive(action))
    }

    /// Adds the task `name(value)` for each of the `values`, which `task` makes from the value's
    /// position.
    #[must_use]
    pub fn parameterised(
        mut self,
        name: &str,
        values: impl IntoIterator<Item: fmt::Display>,
        mut task: impl FnMut(usize) -> Task<S, A>,
    ) -> Self {
        for (parameter, value) in values.into_iter().enumerate() {
            self.push(format!("{name}({value})"), name.to_owned(), parameter, task(parameter));
        }
        self
    }

    /// The hierarchy of the task called `root` and all that it can reach.
    ///
    /// # Errors
    /// On a cycle, an unknown or repeated name, or a task with nothing to call.
    pub fn build(mut self, root: &str) -> Result<Hierarchy<S, A>, HierarchyError> {
        let named = self.by_name()?;
        for index in 0..self.nodes.len() {
            self.link(index, &named)?;
        }
        let root = match named.get(root).map(Vec::as_slice) {
            None => return Err(HierarchyError::UnknownTask(root.to_owned())),
            Some(&[only]) if self.nodes[only].task.action.is_none() => only,
            Some(_) => return Err(HierarchyError::Root(root.to_owned())),
        };
        // The root's descendants come first; the others are visited only to find their cycles.
        let order = self.children_first(std::iter::once(root).chain(0..self.nodes.len()))?;
        let mut ids = vec![TaskId(0); order.len()];
        (0..).zip(&order).for_each(|(id, &index)| ids[index] = TaskId(id));

        let mut kept: Vec<_> = ids.iter().zip(self.nodes).filter(|n| *n.0 <= ids[root]).collect();
        kept.sort_by_key(|&(id, _)| id);
        let mut nodes: Vec<_> = kept.into_iter().map(|(_, node)| node).collect();
        for child in nodes.iter_mut().flat_map(|node| &mut node.children) {
            *child = ids[child.index()];
        }
        Ok(Hierarchy { nodes: nodes.into() })
    }

    /// The primitives added so far, with their names.
    pub(super) fn primitives(&self) -> impl Iterator<Item = (&str, &A)> {
        self.nodes.iter().filter_map(|node| Some((node.name.as_str(), node.task.action()?)))
    }

    fn push(&mut self, name: String, family: String, parameter: usize, task: Task<S, A>) {
        let (children, guards) = (Vec::new(), Vec::new());
        self.nodes.push(Node { name, family, parameter, task, children, guards });
    }

    /// The tasks that each name stands for.
    fn by_name(&self) -> Result<BTreeMap<String, Vec<usize>>, HierarchyError> {
        let mut named = BTreeMap::<String, Vec<usize>>::new();
        for (index, node) in self.nodes.iter().enumerate() {
            if named.insert(node.name.clone(), vec![index]).is_some() {
                return Err(HierarchyError::RepeatedName(node.name.clone()));
            }
            if node.family != node.name {
                let instances = named.entry(node.family.clone()).or_default();
                if instances.len() != node.parameter {
                    return Err(HierarchyError::RepeatedName(node.family.clone()));
                }
                instances.push(index);
            }
        }
        Ok(named)
    }

    fn link(
        &mut self,
        index: usize,
        named: &BTreeMap<String, Vec<usize>>,
    ) -> Result<(), HierarchyError> {
        let node = &self.nodes[index];
        let task = node.name.clone();
        match (&node.task.action, node.task.calls.is_empty()) {
            (None, true) => return Err(HierarchyError::NoChildren(task)),
            (Some(_), false) => return Err(HierarchyError::PrimitiveWithChildren(task)),
            _ => {}
        }
        let (mut children, mut guards) = (Vec::new(), Vec::new());
        let mut seen = BTreeSet::new();
        for (name, guard) in &node.task.calls {
            let Some(instances) = named.get(name) else {
                return Err(HierarchyError::UnknownChild { task, child: name.clone() });
            };
            for &instance in instances {
                if !seen.insert(instance) {
                    let child = self.nodes[instance].name.clone();
                    return Err(HierarchyError::RepeatedChild { task, child });
                }
                children.push(TaskId(instance as u32));
                guards.push(guard.clone());
            }
        }
        self.nodes[index].children = children;
        self.nodes[index].guards = guards;
        Ok(())
    }

    /// A depth-first search from each of the `starts`, which lists a task when it leaves it.
    fn children_first(
        &self,
        starts: impl Iterator<Item = usize>,
    ) -> Result<Vec<usize>, HierarchyError> {
        let (mut order, mut path) = (Vec::new(), Vec::new());
        let mut is_listed = vec![false; self.nodes.len()];
        let mut visited_children = vec![0; self.nodes.len()];
        for start in starts {
            path.push(start);
            while let Some(&index) = path.last() {
                let Some(child) = self.nodes[index].children.get(visited_children[index]) else {
                    if !std::mem::replace(&mut is_listed[index], true) {
                        order.push(index);
                    }
                    path.pop();
                    continue;
                };
                visited_children[index] += 1;
                let child = child.index();
                if visited_children[child] > 0 && !is_listed[child] {
                    let cycle = path.iter().skip_while(|&&task| task != child).chain([&child]);
                    let names = cycle.map(|&task| self.nodes[task].name.clone());
                    return Err(HierarchyError::Cycle(names.collect()));
                }
                path.push(child);
            }
        }
        Ok(order)
    }
}

impl<S> HierarchyBuilder<S, ActionId> {
    /// Adds a primitive for each of the `names`: the first is action 0, and so on.
    #[must_use]
    pub fn actions(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        (0..).zip(names).fold(self, |builder, (id, name)| builder.primitive(name, ActionId(id)))
    }
}

impl<S, A> fmt::Debug for HierarchyBuilder<S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.nodes.iter().map(|node| &node.name)).finish()
    }
}
