//! What graph reduction saves the eigensolver on larger Taxi maps. It needs no peer.

use mdp_domains::taxi::Taxi;
use spectral_bases::{CreateBasis, Eigensolver, TaskGraphs};

use crate::Result;
use crate::measure::best_of_three;

const COUNT: usize = 10;

pub(crate) fn run() -> Result {
    println!("Ten eigenvectors of the normalized Laplacian, in milliseconds");
    println!("  cells  task      vertices     solve  reduced    reduce     solve");
    for scale in [1, 2, 4, 8, 16, 32] {
        let taxi = Taxi::scaled(scale)?;
        let (mdp, hierarchy, space) = (taxi.mdp()?, taxi.hierarchy(), taxi.space());
        let graphs = TaskGraphs::of_model(&hierarchy, &mdp)?;
        for name in ["navigate", "get"] {
            let task = hierarchy.find_all(name)?[0];
            let measure = |settings: CreateBasis| -> Result<_> {
                let (preparing, graph) = best_of_three(|| {
                    Ok(settings.graph(&graphs, task).ok_or("no graph")?.weighted()?)
                })?;
                let solver = Eigensolver::new(COUNT.min(graph.vertex_count()));
                let (solving, _) = best_of_three(|| Ok(solver.solve(&graph)?))?;
                Ok((graph.vertex_count(), 1e3 * preparing, 1e3 * solving))
            };
            let (vertices, _, whole) = measure(CreateBasis::new(COUNT))?;
            let (left, reducing, reduced) = measure(CreateBasis::new(COUNT).reduce(space.clone()))?;
            let cells = taxi.map().cells().len();
            println!(
                "{cells:7}  {name:<9}{vertices:9} {whole:9.2} {left:8} {reducing:9.2} {reduced:9.2}"
            );
        }
    }
    Ok(())
}
