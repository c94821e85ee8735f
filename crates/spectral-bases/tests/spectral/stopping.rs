//! An observer changes no result, and can stop the work at any event.

use mdp_core::observe::{EventLimit, Stopped};
use mdp_domains::maze::{Dynamics, Maze};
use spectral_bases::{Eigenoptions, Eigensolver, Graph, Method, SpectralError};

use crate::spectra::hypercube;

#[test]
fn the_eigensolver_and_eigenoptions() {
    let maze: Maze = ".......\n".repeat(5).parse().unwrap();
    let mdp = maze.mdp(Dynamics::Slip(0.0)).unwrap();
    let graph = Graph::of_model(&mdp).unwrap();
    let stopped = SpectralError::Stopped(Stopped);

    let cube = hypercube(8);
    for (method, graph, least_events) in
        [(Method::Dense, &graph, 2), (Method::Sparse, &graph, 2), (Method::Filtered, &cube, 4)]
    {
        let solver = Eigensolver::new(4).method(method);
        let all = EventLimit::new(u64::MAX);
        assert_eq!(solver.observer(&all).solve(graph).unwrap(), solver.solve(graph).unwrap());
        assert!(all.heard() >= least_events);
        for limit in (0..all.heard()).map(EventLimit::new) {
            assert_eq!(solver.observer(&limit).solve(graph).unwrap_err(), stopped);
        }
    }

    let options = Eigenoptions::new(2);
    let all = EventLimit::new(u64::MAX);
    assert_eq!(options.observer(&all).find(&mdp).unwrap(), options.find(&mdp).unwrap());
    assert!(all.heard() > 10);
    for limit in (0..all.heard()).map(EventLimit::new) {
        assert_eq!(options.observer(&limit).find(&mdp).unwrap_err(), stopped);
    }
}
