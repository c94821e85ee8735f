//! The size of the eigenproblems on larger maps, with and without the reduction.

use mdp_domains::taxi::Taxi;
use mdp_report::{Axis, Chart, Estimate, Figure, Findings, Rule, Series, Setting};

use super::world::{TASKS, World};
use crate::claims::Claims;
use crate::paper::{Context, Result};

/// The least ratio of vertices that counts as "greatly" smaller.
const GREATLY: f64 = 10.0;

/// The vertices on one map, each as [whole, reduced].
struct Sizes {
    cells: f64,
    of_get: [f64; 2],
    of_largest: [f64; 2],
}

pub(super) fn larger_maps(context: Context, findings: &mut Findings) -> Result<()> {
    let scales: &[usize] = context.scale.pick(&[1, 2, 4, 8, 16, 32], &[1, 2, 4, 8]);
    let sizes = context
        .runner
        .run("Larger maps", context.seed, scales.len(), |at, _| measure(scales[at]))?;

    let line = |name, style, of: fn(&Sizes) -> f64| {
        Series::line(
            name,
            style,
            sizes.iter().map(|sizes| (sizes.cells, Estimate::exact(of(sizes)))),
        )
    };
    let series = vec![
        line("Get, whole", 0, |sizes| sizes.of_get[0]),
        line("Largest graph after reduction", 1, |sizes| sizes.of_largest[1]),
        line("Get, reduced", 2, |sizes| sizes.of_get[1]),
    ];
    let (x, y) = (Axis::logarithmic("Cells of the map"), Axis::logarithmic("Vertices"));
    let chart = Chart { title: "Eigenproblems on larger maps".into(), x, y, series };
    findings.figures.push(Figure::charts("scaling", &[chart])?.captioned(
        "Scaling",
        "Taxi with each cell split into a square of cells. The reduced graphs of get and put do not grow, but that of \
         navigate has a vertex for each cell, and becomes the largest.",
    ));

    let Sizes { cells, of_get, of_largest } = sizes[sizes.len() - 1];
    findings.metric("scaling.cells", cells);
    findings.metric("scaling.get.vertices", of_get[0]);
    findings.metric("scaling.get.reduced_vertices", of_get[1]);
    findings.metric("scaling.largest.reduced_vertices", of_largest[1]);
    Claims::new(findings, "Section 3.1.2", Setting::Extension).add(
        "reduction_shrinks_get",
        "The reduced graph can make an eigenproblem far smaller.",
        &format!("vertices of get's whole graph over those of its reduced one, on {cells} cells,"),
        Rule::AtLeast(GREATLY),
        Estimate::exact(of_get[0] / of_get[1]),
    );
    Claims::new(findings, "Section 5", Setting::Extension).add(
        "reduction_shrinks_the_largest_problem",
        "The approach scales to domains whose eigenproblems would otherwise be prohibitive.",
        &format!("vertices of the largest whole graph over those of the largest reduced one, on {cells} cells,"),
        Rule::AtLeast(GREATLY),
        Estimate::exact(of_largest[0] / of_largest[1]),
    );
    Ok(())
}

fn measure(scale: usize) -> Result<Sizes> {
    let world = World::new(Taxi::scaled(scale)?)?;
    let graphs = world.graphs()?;
    let mut sizes = Sizes {
        cells: world.taxi.map().cells().len() as f64,
        of_get: [0.0; 2],
        of_largest: [0.0; 2],
    };
    for task in TASKS {
        let vertices =
            world.whole_and_reduced(&graphs, task)?.map(|graph| graph.vertex_count() as f64);
        sizes.of_largest = [0, 1].map(|which| sizes.of_largest[which].max(vertices[which]));
        if task == "get" {
            sizes.of_get = vertices;
        }
    }
    Ok(sizes)
}
