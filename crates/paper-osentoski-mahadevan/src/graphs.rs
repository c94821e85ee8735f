//! Figures 2, 5 and 6: the hierarchy, and the graph of get before and after its reduction.

use std::collections::BTreeSet;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use mdp_experiments::hierarchy_diagram;
use mdp_experiments::paper::Result;
use mdp_report::{
    Claims, Diagram, Emphasis, Estimate, Figure, Findings, Rule, Setting, Table, significant,
};
use spectral_bases::{Eigensolver, StateGraph};

use crate::world::{TASKS, World};

const LANDMARKS: [&str; 4] = ["R", "G", "Y", "B"];
/// The label of get's edges that a pickup causes: its position among the children.
const PICKUP: u32 = 0;
const EIGENVALUES_SHOWN: usize = 10;

/// What all the states of a vertex of get's graph have in common.
#[derive(Clone, Copy)]
struct Vertex {
    /// The landmark at which the passenger waits, or `None` once aboard.
    passenger: Option<usize>,
    /// The taxi's cell.
    cell: Option<usize>,
    /// The landmark in that cell.
    landmark: Option<usize>,
}

pub(crate) fn figures(world: &World, findings: &mut Findings) -> Result<()> {
    let hierarchy = Figure::diagram("fig02", &hierarchy_diagram(&world.hierarchy)?)?;
    findings.figures.push(hierarchy.captioned("Figure 2", "The task graph of Taxi."));

    let graphs = world.graphs()?;
    let mut table =
        Table::new(["Task", "Vertices", "Reduced", "Lowest eigenvalues of the reduced graph"]);
    for task in TASKS {
        let [whole, reduced] = world.whole_and_reduced(&graphs, task)?;
        let [before, after] = [&whole, &reduced].map(StateGraph::vertex_count);
        findings.metric(format!("{task}.vertices"), before as f64);
        findings.metric(format!("{task}.reduced_vertices"), after as f64);
        let values = eigenvalues(&reduced)?;
        findings.metric(format!("{task}.second_eigenvalue"), values[1]);
        let shown: Vec<_> =
            values.iter().take(EIGENVALUES_SHOWN).map(|&x| significant(x, 4)).collect();
        table.push([task.into(), before.into(), after.into(), shown.join(", ").into()]);
    }
    findings.tables.push(("Each task's graph, with the normalized Laplacian.".into(), table));

    let [whole, reduced] = world.whole_and_reduced(&graphs, "get")?;
    findings.figures.push(Figure::diagram("fig05", &figure_5(world, &whole))?.captioned(
        "Figure 5",
        "The state-abstracted graph of get, as computed. Each ring is one place of the passenger. Its dark vertices \
         have the taxi at a landmark, where every navigate ends. The thick edges are pickups.",
    ));
    findings.figures.push(Figure::diagram("fig06", &figure_6(world, &reduced))?.captioned(
        "Figure 6",
        "The reduced graph of get, as computed. Each vertex is named after the variables on which its states agree.",
    ));

    let [of_put, _] = world.whole_and_reduced(&graphs, "put")?;
    let (of_get, of_put) = (eigenvalues(&whole)?, eigenvalues(&of_put)?);
    let equal = of_get.iter().zip(&of_put).filter(|(a, b)| (*a - *b).abs() < 1e-9).count();
    Claims::new(findings, "Figure 6", Setting::Fitted).add(
        "fig6.nine_vertices",
        "The graph of get reduces to nine vertices.",
        "vertices of the reduced graph",
        Rule::Between(9.0, 9.0),
        Estimate::exact(reduced.vertex_count() as f64),
    );
    Claims::new(findings, "Section 5", Setting::Reconstructed).add(
        "get_and_put_have_like_graphs",
        "Subtasks at one level have graphs of a similar topology.",
        "share of eigenvalues that the unreduced graphs of get and put have in common",
        Rule::AtLeast(1.0),
        Estimate::exact(equal as f64 / of_get.len().max(of_put.len()) as f64),
    );
    Ok(())
}

fn eigenvalues(graph: &StateGraph) -> Result<Vec<f64>> {
    Ok(Eigensolver::new(graph.vertex_count()).solve(&graph.weighted()?)?.values().to_vec())
}

fn vertices(world: &World, graph: &StateGraph) -> Vec<Vertex> {
    let landmarks = world.taxi.landmarks();
    let vertex = |shared: Vec<Option<usize>>| Vertex {
        passenger: shared[1].filter(|&place| place < landmarks.len()),
        cell: shared[0],
        landmark: landmarks.iter().position(|landmark| Some(landmark.index()) == shared[0]),
    };
    graph.shared_values(&world.taxi.space()).into_iter().map(vertex).collect()
}

/// The direction of a landmark's corner of the picture, which is its corner of the map.
fn bearing(landmark: usize) -> f64 {
    [-3.0, -1.0, 3.0, 1.0][landmark] * FRAC_PI_4
}

fn towards((x, y): (f64, f64), angle: f64, distance: f64) -> (f64, f64) {
    (x + distance * libm::cos(angle), y + distance * libm::sin(angle))
}

fn figure_5(world: &World, graph: &StateGraph) -> Diagram {
    let vertices = vertices(world, graph);
    let on_ring = world.taxi.map().cells().len() - LANDMARKS.len();
    let (mut diagram, mut placed) = (Diagram::new(), [0; LANDMARKS.len()]);
    for Vertex { passenger, cell, landmark } in vertices {
        let Some((passenger, cell)) = passenger.zip(cell) else {
            diagram.node("aboard", (0.0, 0.0), Emphasis::Normal);
            continue;
        };
        let (centre, inward) =
            (towards((0.0, 0.0), bearing(passenger), 5.0), bearing(passenger) + TAU / 2.0);
        let name = format!(
            "passenger at {}, taxi at {:?}",
            LANDMARKS[passenger],
            world.taxi.map().cells()[cell]
        );
        if let Some(landmark) = landmark {
            let turns = (landmark + LANDMARKS.len() - passenger) % LANDMARKS.len();
            diagram.dot(
                name,
                towards(centre, inward + turns as f64 * FRAC_PI_2, 1.3),
                Emphasis::Strong,
            );
        } else {
            let angle = inward + TAU * (f64::from(placed[passenger]) + 0.5) / on_ring as f64;
            placed[passenger] += 1;
            diagram.dot(name, towards(centre, angle, 3.0), Emphasis::Faint);
        }
    }
    with_edges(diagram, graph, Emphasis::Faint)
}

fn figure_6(world: &World, graph: &StateGraph) -> Diagram {
    let mut diagram = Diagram::new();
    for Vertex { passenger, landmark, .. } in vertices(world, graph) {
        let Some(passenger) = passenger else {
            diagram.node("aboard", (0.0, 0.0), Emphasis::Normal);
            continue;
        };
        let waiting = format!("passenger at {}", LANDMARKS[passenger]);
        let (name, distance, emphasis) = match landmark {
            Some(landmark) => {
                (format!("{waiting}\ntaxi at {}", LANDMARKS[landmark]), 3.0, Emphasis::Normal)
            }
            None => (waiting, 6.0, Emphasis::Faint),
        };
        let (x, y) = towards((0.0, 0.0), bearing(passenger), distance);
        diagram.node(name, (1.6 * x, y), emphasis);
    }
    with_edges(diagram, graph, Emphasis::Normal)
}

fn with_edges(mut diagram: Diagram, graph: &StateGraph, of_navigate: Emphasis) -> Diagram {
    let undirected =
        graph.edges().iter().map(|e| (e.label == PICKUP, e.from.min(e.to), e.from.max(e.to)));
    for (is_pickup, from, to) in undirected.collect::<BTreeSet<_>>() {
        diagram.line(
            from as usize,
            to as usize,
            if is_pickup { Emphasis::Strong } else { of_navigate },
        );
    }
    diagram
}
