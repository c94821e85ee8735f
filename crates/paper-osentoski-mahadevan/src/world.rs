//! A Taxi with its model and its task graph.

use mdp_core::hierarchy::Hierarchy;
use mdp_core::{FiniteMdp, Solver};
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::Result;
use spectral_bases::{CreateBasis, StateGraph, TaskGraphs};

/// The tasks that get features. The root never has a choice.
pub(crate) const TASKS: [&str; 3] = ["navigate", "get", "put"];

/// An episode's return is this less its steps, since its last step pays 20 and each other costs 1.
const FARE: f64 = 21.0;

pub(crate) struct World {
    pub(crate) taxi: Taxi,
    pub(crate) mdp: FiniteMdp,
    pub(crate) hierarchy: Hierarchy,
}

impl World {
    pub(crate) fn new(taxi: Taxi) -> Result<Self> {
        Ok(Self { mdp: taxi.mdp()?, hierarchy: taxi.hierarchy(), taxi })
    }

    pub(crate) fn graphs(&self) -> Result<TaskGraphs<'_>> {
        Ok(TaskGraphs::of_model(&self.hierarchy, &self.mdp)?)
    }

    /// The graph whose eigenvectors `task` gets, before and after the reduction.
    pub(crate) fn whole_and_reduced(
        &self,
        graphs: &TaskGraphs,
        task: &str,
    ) -> Result<[StateGraph; 2]> {
        let task = self.hierarchy.find_all(task)?[0];
        let graph =
            |settings: CreateBasis| settings.graph(graphs, task).ok_or("a primitive has no graph");
        let whole = CreateBasis::new(1);
        Ok([graph(whole.clone())?, graph(whole.reduce(self.taxi.space()))?])
    }

    /// The fewest steps that an episode takes on average.
    pub(crate) fn optimal_steps(&self) -> Result<f64> {
        Ok(FARE - self.optimal_return()?)
    }

    /// The best expected return from the starts.
    pub(crate) fn optimal_return(&self) -> Result<f64> {
        Ok(Solver::new().solve(&self.mdp)?.start_value().ok_or("Taxi has starts")?)
    }
}
