use mdp_core::hierarchy::{Aim, Hierarchy, MarkovOption};
use mdp_core::{ActionId, FiniteMdp, Partition, Seed, StateId, StateSpace};
use mdp_domains::maze::{Dynamics, Maze};
use mdp_domains::taxi::{Fuel, Taxi};
use spectral_bases::{
    CreateBasis, Eigensolver, Laplacian, SpectralError, StateGraph, TaskBases, TaskGraphs,
    TaskSamples,
};

use crate::{assert_close, assert_orthonormal};

fn fit(settings: &CreateBasis) -> (Hierarchy, TaskBases) {
    let taxi = Taxi::classic();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let bases = settings.fit(&TaskGraphs::of_model(&hierarchy, &mdp).unwrap(), Seed::new(0));
    (hierarchy, bases.unwrap())
}

fn recursive() -> CreateBasis {
    CreateBasis::new(10).count_of("put", 7).reduce(Taxi::classic().space())
}

fn room(text: &str) -> FiniteMdp {
    text.parse::<Maze>().unwrap().mdp(Dynamics::Slip(0.0)).unwrap()
}

#[test]
fn get_and_put_reduce_to_nine_vertices_on_any_map() {
    for (taxi, cells) in [(Taxi::noisy(), 25), (Taxi::scaled(3).unwrap(), 225)] {
        let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
        let graphs = TaskGraphs::of_model(&hierarchy, &mdp).unwrap();
        let sizes = |name| {
            let task = hierarchy.find(name).unwrap();
            let reduced = CreateBasis::new(1).reduce(taxi.space()).graph(&graphs, task).unwrap();
            [graphs.graph(task).unwrap().vertex_count(), reduced.vertex_count()]
        };
        assert_eq!([sizes("get"), sizes("put")], [[4 * cells + 1, 9]; 2]);
        assert_eq!(sizes("navigate(G)"), [cells; 2]);
    }
}

#[test]
fn taxis_spectra_match_an_independent_computation() {
    let values = |settings: &CreateBasis, name| {
        let (hierarchy, bases) = fit(settings);
        let spectrum = bases.spectrum(hierarchy.find(name).unwrap()).unwrap();
        (spectrum.values().to_vec(), spectrum.split())
    };
    // The reduced graph is a spider with four legs of length 2.
    let [low, high] = [-1.0, 1.0].map(|sign| 1.0 + sign * 0.5_f64.sqrt());
    let spider = [0.0, low, low, low, 1.0, high, high, high, 2.0];
    assert_close(&values(&recursive(), "get").0, &spider, 1e-12);
    assert_eq!(values(&recursive(), "put").1, Some(5..8));
    let navigate = values(&recursive(), "navigate(R)").0;
    assert_close(&navigate[..5], &[0.0, 0.0249, 0.0699, 0.0915, 0.0955], 5e-5);
    let (directed, split) = values(&CreateBasis::new(10).laplacian(Laplacian::Directed), "get");
    assert_close(&directed[..6], &[0.0, 0.056, 0.056, 0.056, 0.6024, 1.0], 5e-4);
    assert_eq!(split, Some(5..85));
}

#[test]
fn a_parent_appends_each_basis_below_it_once() {
    let columns = |settings: &CreateBasis, name| {
        let (hierarchy, bases) = fit(settings);
        let features = bases.features(hierarchy.find(name).unwrap()).unwrap();
        (0..features.dimension()).map(|at| features.column(at)).collect::<Vec<_>>()
    };
    assert_eq!(columns(&recursive(), "put")[7..], columns(&recursive(), "navigate(B)"));
    assert_eq!(columns(&recursive(), "root").len(), 10 + 9 + 7 + 10);
    assert_eq!(columns(&recursive().with_children(false), "get").len(), 9);

    // Get is never active at its last vertex, and navigate's constant adds nothing.
    let orthogonal = columns(&recursive().orthogonal(true), "get");
    assert_eq!(orthogonal.len(), 8 + 9);
    assert_orthonormal(&orthogonal);
}

#[test]
fn samples_complete_the_graphs_of_the_model() {
    let mdp = room("....\n.#..");
    let east = Aim::Policy(vec![Some(ActionId(2)); 7]);
    let option = MarkovOption::new(vec![true; 7], east, vec![0.5, 0.5, 0.0, 1.0, 0.5, 0.0, 1.0]);
    let hierarchy = Hierarchy::with_options(&mdp, [("east".to_owned(), option.unwrap())]).unwrap();
    let mut samples = TaskSamples::new(&hierarchy, &mdp);
    let unsampled = CreateBasis::new(2).fit(&samples.graphs().unwrap(), Seed::new(0));
    assert_eq!(unsampled, Err(SpectralError::NoTransitions("east".to_owned())));

    samples.explore(5000, &mut Seed::new(0).rng()).unwrap();
    let (sampled, exact) =
        (samples.graphs().unwrap(), TaskGraphs::of_model(&hierarchy, &mdp).unwrap());
    let root = hierarchy.root();
    assert_eq!(sampled.graph(root), exact.graph(root));
    let by_option =
        exact.graph(root).unwrap().edges().iter().filter(|e| (e.from, e.label) == (0, 4));
    assert!(by_option.map(|edge| edge.to).eq([1, 3]));
}

#[test]
fn the_fuelled_taxi_gets_bases_too() {
    let taxi = Taxi::classic().with_fuel(Fuel { tank: 4, start: 2..=4, ..Fuel::CLASSIC }).unwrap();
    let (mdp, hierarchy) = (taxi.mdp().unwrap(), taxi.hierarchy());
    let graphs = TaskGraphs::of_model(&hierarchy, &mdp).unwrap();
    let bases = CreateBasis::new(3).reduce(taxi.space()).fit(&graphs, Seed::new(0)).unwrap();
    assert_eq!(bases.features(hierarchy.root()).unwrap().dimension(), 5 * 3);
}

#[test]
fn a_sampled_graph_lends_its_features_to_the_whole_block() {
    let samples = [(0, 7, 2), (2, 7, 0), (0, 7, 2)].map(|(a, z, b)| (StateId(a), z, StateId(b)));
    let graph = StateGraph::of_samples(6, samples).unwrap();
    assert_eq!((graph.vertex_count(), graph.edges().len()), (2, 2));
    let graph = graph.abstracted(&Partition::from_labels([0, 0, 1, 1, 2, 2])).unwrap();
    let spectrum = Eigensolver::new(2).solve(&graph.weighted().unwrap()).unwrap();
    let second = graph.features(&spectrum).unwrap().column(1);
    assert_close(&second, &[1.0, 1.0, -1.0, -1.0, 0.0, 0.0].map(|x| x * 0.5_f64.sqrt()), 1e-5);
    assert!(graph.abstracted(&Partition::from_labels(0..6)).is_err());
    assert!(StateGraph::of_samples(2, samples).is_err());
}

#[test]
fn a_room_abstracted_to_its_rows_is_a_path() {
    let space = StateSpace::new([("row", 3), ("column", 4)]).unwrap();
    let graph = StateGraph::of_model(&room("....\n....\n...."));
    let rows = graph.abstracted(&space.project(["row"]).unwrap()).unwrap().without_loops(|_| true);
    let spectrum = Eigensolver::new(3).solve(&rows.weighted().unwrap()).unwrap();
    assert_close(spectrum.values(), &[0.0, 1.0, 2.0], 1e-12);
}

#[test]
fn reduction_needs_equal_labels_and_a_shared_variable() {
    let space = StateSpace::new([("a", 3), ("b", 3)]).unwrap();
    let reduced_size = |edges: &[([usize; 2], u32)]| {
        let samples = edges.iter().map(|(from, z)| (space.state(from).unwrap(), *z, StateId(8)));
        StateGraph::of_samples(9, samples).unwrap().reduced(&space).vertex_count() - 1
    };
    assert_eq!(reduced_size(&[([0, 0], 0), ([0, 1], 0)]), 1);
    assert_eq!(reduced_size(&[([0, 0], 0), ([0, 1], 1)]), 2);
    assert_eq!(reduced_size(&[([0, 0], 0), ([1, 1], 0)]), 2);
    assert_eq!(reduced_size(&[([0, 0], 0), ([1, 0], 0), ([2, 0], 0), ([0, 1], 0)]), 2);
}

#[cfg(feature = "serde")]
#[test]
fn bases_survive_serde() {
    let (bases, config) = (fit(&recursive()).1, bincode::config::standard());
    let bytes = bincode::serde::encode_to_vec(&bases, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice::<TaskBases, _>(&bytes, config).unwrap().0, bases);
}
