//! Figures 2, 5 and 6: the hierarchy, and the graph of get before and after its reduction.

use std::collections::BTreeSet;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use mdp_domains::maze::Cell;
use mdp_domains::taxi::Taxi;
use mdp_experiments::hierarchy_diagram;
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{
    Claims, Diagram, Emphasis, Estimate, Figure, Findings, Rule, Setting, Table, significant,
};
use spectral_bases::{Eigensolver, StateGraph};

use crate::settings::Settings;
use crate::world::{TASKS, World};

const LANDMARKS: [&str; 4] = ["R", "G", "Y", "B"];
/// The label of get's edges that a pickup causes: its position among the children.
const PICKUP: u32 = 0;
const EIGENVALUES_SHOWN: usize = 10;

/// What all the states of a vertex of get's graph have in common.
#[derive(Clone, Copy, Debug)]
struct Vertex {
    /// The landmark at which the passenger waits, or `None` once aboard.
    passenger: Option<usize>,
    /// The taxi's cell.
    cell: Option<Cell>,
    /// The landmark in that cell.
    landmark: Option<usize>,
}

/// A graph of get, as the figures show it.
#[derive(Clone, Debug)]
struct GetGraph {
    vertices: Vec<Vertex>,
    edges: BTreeSet<Edge>,
}

/// An undirected edge. Pickups sort last, so that they are drawn on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    is_pickup: bool,
    from: u32,
    to: u32,
}

#[derive(Clone, Debug)]
struct TaskGraph {
    task: &'static str,
    vertices: usize,
    /// Of the reduced graph, which has as many vertices.
    eigenvalues: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Graphs {
    tasks: Vec<TaskGraph>,
    whole: GetGraph,
    reduced: GetGraph,
}

impl Experiment for Graphs {
    type Settings = Settings;

    const NAME: &str = "fig2-6";
    const PROSE: &str = include_str!("../prose/fig2-6.md");
    const COST: f64 = 0.01;

    fn check(_: &Settings) -> Result<()> {
        Ok(())
    }

    fn run(_: &Settings, _: Context) -> Result<Self> {
        let world = World::new(Taxi::classic())?;
        let graphs = world.graphs()?;
        let mut tasks = Vec::new();
        for task in TASKS {
            let [whole, reduced] = world.whole_and_reduced(&graphs, task)?;
            tasks.push(TaskGraph {
                task,
                vertices: whole.vertex_count(),
                eigenvalues: eigenvalues(&reduced)?,
            });
        }
        let [whole, reduced] = world.whole_and_reduced(&graphs, "get")?;
        Ok(Self {
            tasks,
            whole: GetGraph::of(&world, &whole),
            reduced: GetGraph::of(&world, &reduced),
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        for TaskGraph { task, vertices, eigenvalues } in &self.tasks {
            findings.metric(format!("{task}.vertices"), *vertices as f64);
            findings.metric(format!("{task}.reduced_vertices"), eigenvalues.len() as f64);
            findings.metric(format!("{task}.second_eigenvalue"), eigenvalues[1]);
        }
        Claims::new(findings, "Figure 6", Setting::Fitted)
            .add(
                "fig6.nine_vertices",
                "The graph of get reduces to nine vertices.",
                "vertices of the reduced graph",
                Rule::Between(9.0, 9.0),
                Estimate::exact(self.reduced.vertices.len() as f64),
            )
            .in_paper(9.0);
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        section
            .figure(Figure::diagram("fig02", &hierarchy_diagram(&Taxi::classic().hierarchy())?)?)?;
        section.figure(Figure::diagram("fig05", &figure_5(&self.whole))?)?;
        section.figure(Figure::diagram("fig06", &figure_6(&self.reduced))?)?;

        let mut table =
            Table::new(["Task", "Vertices", "Reduced", "Lowest eigenvalues of the reduced graph"]);
        for graph in &self.tasks {
            let lowest = graph.eigenvalues.iter().take(EIGENVALUES_SHOWN);
            let shown = Vec::from_iter(lowest.map(|&value| significant(value, 4))).join(", ");
            table.push([
                graph.task.into(),
                graph.vertices.into(),
                graph.eigenvalues.len().into(),
                shown.into(),
            ]);
        }
        section.table("table", table)
    }
}

fn eigenvalues(graph: &StateGraph) -> Result<Vec<f64>> {
    Ok(Eigensolver::new(graph.vertex_count()).solve(&graph.weighted()?)?.values().to_vec())
}

impl GetGraph {
    fn of(world: &World, graph: &StateGraph) -> Self {
        let landmarks = world.taxi.landmarks();
        let vertex = |shared: Vec<Option<usize>>| Vertex {
            passenger: shared[1].filter(|&place| place < landmarks.len()),
            cell: shared[0].map(|cell| world.taxi.map().cells()[cell]),
            landmark: landmarks.iter().position(|landmark| Some(landmark.index()) == shared[0]),
        };
        let vertices = graph.shared_values(&world.taxi.space()).into_iter().map(vertex).collect();
        let edges = graph.edges().iter().map(|edge| Edge {
            is_pickup: edge.label == PICKUP,
            from: edge.from.min(edge.to),
            to: edge.from.max(edge.to),
        });
        Self { vertices, edges: edges.collect() }
    }
}

/// The direction of a landmark's corner of the picture, which is its corner of the map.
fn bearing(landmark: usize) -> f64 {
    [-3.0, -1.0, 3.0, 1.0][landmark] * FRAC_PI_4
}

fn towards((x, y): (f64, f64), angle: f64, distance: f64) -> (f64, f64) {
    (x + distance * libm::cos(angle), y + distance * libm::sin(angle))
}

fn figure_5(graph: &GetGraph) -> Diagram {
    let on_ring = Taxi::classic().map().cells().len() - LANDMARKS.len();
    let (mut diagram, mut placed) = (Diagram::new(), [0; LANDMARKS.len()]);
    for &Vertex { passenger, cell, landmark } in &graph.vertices {
        let Some((passenger, cell)) = passenger.zip(cell) else {
            diagram.node("aboard", (0.0, 0.0), Emphasis::Normal);
            continue;
        };
        let (centre, inward) =
            (towards((0.0, 0.0), bearing(passenger), 5.0), bearing(passenger) + TAU / 2.0);
        let name = format!("passenger at {}, taxi at {cell:?}", LANDMARKS[passenger]);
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

fn figure_6(graph: &GetGraph) -> Diagram {
    let mut diagram = Diagram::new();
    for &Vertex { passenger, landmark, .. } in &graph.vertices {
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

fn with_edges(mut diagram: Diagram, graph: &GetGraph, of_navigate: Emphasis) -> Diagram {
    for &Edge { is_pickup, from, to } in &graph.edges {
        diagram.line(
            from as usize,
            to as usize,
            if is_pickup { Emphasis::Strong } else { of_navigate },
        );
    }
    diagram
}
