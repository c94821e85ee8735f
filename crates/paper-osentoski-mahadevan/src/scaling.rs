//! The size of the eigenproblems on larger maps and with more landmarks, with and without the reduction.

use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting};

use crate::world::{TASKS, World};

/// The least ratio of vertices that counts as "greatly" smaller.
const GREATLY: f64 = 10.0;

/// The landmarks are varied on the map of this scale, which has 100 cells.
const SCALE_FOR_LANDMARKS: usize = 2;

/// The vertices in one domain, each as [whole, reduced].
struct Sizes {
    cells: f64,
    landmarks: f64,
    of_get: [f64; 2],
    of_largest: [f64; 2],
}

impl Sizes {
    /// By what factor the reduction shrinks the largest eigenproblem.
    fn saving(&self) -> f64 {
        self.of_largest[0] / self.of_largest[1]
    }
}

pub(crate) fn larger_domains(
    Context { seed, scale, runner }: Context,
    findings: &mut Findings,
) -> Result<()> {
    let scales: &[usize] = scale.pick(&[1, 2, 4, 8, 16, 32], &[1, 2, 4, 8]);
    let counts: &[usize] = scale.pick(&[2, 4, 8, 16, 32], &[2, 4, 8]);
    let maps = runner
        .run("Larger maps", seed, scales.len(), |at, _| measure(Taxi::scaled(scales[at])?))?;
    let landmarks = runner
        .run("More landmarks", seed, counts.len(), |at, _| measure(with_landmarks(counts[at])?))?;

    let charts = [
        chart("Larger maps, 4 landmarks", "Cells of the map", &maps, |sizes| sizes.cells),
        chart("More landmarks, 100 cells", "Landmarks", &landmarks, |sizes| sizes.landmarks),
    ];
    findings.figures.push(Figure::charts("scaling", &charts)?.captioned(
        "Scaling",
        "Taxi with each cell split into a square of cells, and with more landmarks. Get's whole graph has a vertex for \
         each cell and landmark. Navigate's has one for each cell, does not reduce, and becomes the largest. So the \
         reduction divides the largest eigenproblem by the number of landmarks, on any map: the two verdicts on \
         scaling follow from how Taxi is built, and say nothing of other domains.",
    ));

    let Sizes { cells, of_get, of_largest, .. } = maps[maps.len() - 1];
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
    for (id, growth, sizes) in
        [("cells", "a larger map", &maps), ("landmarks", "more landmarks", &landmarks)]
    {
        let (first, last) = (&sizes[0], &sizes[sizes.len() - 1]);
        findings.metric(format!("scaling.saving_with_most_{id}"), last.saving());
        Claims::new(findings, "Section 5", Setting::Extension).add(
            &format!("reduction_scales_with_{id}"),
            &format!("The approach scales to large domains, where large means {growth}."),
            "factor by which the largest eigenproblem shrinks, in the largest domain over that in the smallest,",
            Rule::Above(1.0),
            Estimate::exact(last.saving() / first.saving()),
        );
    }
    Ok(())
}

fn chart(title: &str, across: &str, sizes: &[Sizes], x: fn(&Sizes) -> f64) -> Chart {
    let line = |name, style, y: fn(&Sizes) -> f64| {
        Series::line(name, style, sizes.iter().map(|sizes| (x(sizes), Estimate::exact(y(sizes)))))
    };
    let series = vec![
        line("Get, whole", 0, |sizes| sizes.of_get[0]),
        line("Largest graph after reduction", 1, |sizes| sizes.of_largest[1]),
        line("Get, reduced", 2, |sizes| sizes.of_get[1]),
    ];
    Chart {
        title: title.into(),
        x: Axis::logarithmic(across),
        y: Axis::logarithmic("Vertices"),
        series,
    }
}

/// So many landmarks, spread evenly through the list of cells.
fn with_landmarks(count: usize) -> Result<Taxi> {
    let taxi = Taxi::scaled(SCALE_FOR_LANDMARKS)?;
    let cells = taxi.map().cells();
    Ok(Taxi::on_map(taxi.map().clone(), (0..count).map(|at| cells[at * cells.len() / count]))?)
}

fn measure(taxi: Taxi) -> Result<Sizes> {
    let world = World::new(taxi)?;
    let graphs = world.graphs()?;
    let mut sizes = Sizes {
        cells: world.taxi.map().cells().len() as f64,
        landmarks: world.taxi.landmarks().len() as f64,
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
