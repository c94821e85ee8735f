//! The size of the eigenproblems on larger maps and with more landmarks, with and without the reduction.

use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list, check_range};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting};

use crate::settings::Settings;
use crate::world::{TASKS, World};

/// The least ratio of vertices that counts as "greatly" smaller. The paper's own example has 101 to 9.
const GREATLY: f64 = 10.0;

/// The most states of one Taxi. Its model and graphs then take about a gigabyte.
const MAX_STATES: usize = 1_000_000;

/// The vertices in one domain, each as [whole, reduced].
#[derive(Clone, Debug)]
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

#[derive(Clone, Debug)]
pub(crate) struct Scaling {
    maps: Vec<Sizes>,
    landmarks: Vec<Sizes>,
}

impl Experiment for Scaling {
    type Settings = Settings;

    const NAME: &str = "scaling";
    const PROSE: &str = include_str!("../prose/scaling.md");
    const COST: f64 = 2.5;

    fn check(settings: &Settings) -> Result<()> {
        let scaling = &settings.scaling;
        // With its 4 landmarks, the classic map has 500 states.
        let largest = (MAX_STATES / 500).isqrt();
        check_list("scaling.scales", &scaling.scales, 1..=largest)?;
        check_range("scaling.scale_for_landmarks", scaling.scale_for_landmarks, 1..=largest)?;
        // A state is a cell, a destination, and a landmark or the taxi for the passenger.
        let cells = 25 * scaling.scale_for_landmarks.pow(2);
        let most = (MAX_STATES / cells).isqrt().min(cells).min(64);
        Ok(check_list("scaling.landmarks", &scaling.landmarks, 2..=most)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let scaling = &settings.scaling;
        let maps = context.share(0.7).run(context.seed, scaling.scales.len(), |at, _| {
            measure(Taxi::scaled(scaling.scales[at])?)
        })?;
        let landmarks =
            context.share(0.3).run(context.seed, scaling.landmarks.len(), |at, _| {
                measure(with_landmarks(scaling.scale_for_landmarks, scaling.landmarks[at])?)
            })?;
        Ok(Self { maps, landmarks })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let Self { maps, landmarks } = self;
        let Sizes { cells, of_get, of_largest, .. } = maps[maps.len() - 1];
        findings.metric("scaling.cells", cells);
        findings.metric("scaling.get.vertices", of_get[0]);
        findings.metric("scaling.get.reduced_vertices", of_get[1]);
        findings.metric("scaling.largest.reduced_vertices", of_largest[1]);
        Claims::new(findings, "Section 3.1.2", Setting::Fitted).add(
            "reduction_shrinks_get",
            "Reduction can make a task's eigenproblem far smaller: here that of get, though not the hierarchy's largest.",
            &format!(
                "vertices of get's whole graph over those of its reduced one, on {cells} cells,"
            ),
            Rule::AtLeast(GREATLY),
            Estimate::exact(of_get[0] / of_get[1]),
        );
        for (id, sizes) in [("cells", maps), ("landmarks", landmarks)] {
            findings
                .metric(format!("scaling.saving_with_most_{id}"), sizes[sizes.len() - 1].saving());
        }
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let title = format!("More landmarks, {} cells", self.landmarks[0].cells);
        let charts = [
            chart("Larger maps, 4 landmarks", "Cells of the map", &self.maps, |sizes| sizes.cells),
            chart(&title, "Landmarks", &self.landmarks, |sizes| sizes.landmarks),
        ];
        section.figure(Figure::charts("scaling", &charts)?)
    }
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
fn with_landmarks(scale: usize, count: usize) -> Result<Taxi> {
    let taxi = Taxi::scaled(scale)?;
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
