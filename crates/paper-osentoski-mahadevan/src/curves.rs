//! Learning curves, averaged over stretches of episodes.

use mdp_experiments::Curves;
use mdp_experiments::paper::Result;
use mdp_report::{Axis, Chart, Estimate, Series};

use crate::settings::Figure7;

/// The last episode of each of the first stretches of Figure 7.
const STRETCHES: [usize; 15] = [1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200];
pub(crate) const OPTIMUM_STYLE: usize = 7;

pub(crate) fn curves(fig7: &Figure7, runs: &[&[f64]]) -> Result<Curves> {
    Ok(Curves::of_stretches(&stretches(&STRETCHES, fig7.last, fig7.episodes), runs)?)
}

/// The learning curves of some `series`, above the `optimum`.
pub(crate) fn steps_chart(
    title: &str,
    fig7: &Figure7,
    mut series: Vec<Series>,
    optimum: f64,
) -> Chart {
    let ends = [1, fig7.episodes].map(|episode| (episode as f64, Estimate::exact(optimum)));
    series.push(Series::line("Optimum", OPTIMUM_STYLE, ends));
    let (x, y) = (Axis::logarithmic("Episode"), Axis::logarithmic("Steps"));
    Chart { title: title.into(), x, y, series }
}

/// The last episode of each stretch over which curves are averaged. The `early` ones go on by
/// doubling, and the final stretch holds the `last` of the `episodes`, which must be fewer than all.
pub(crate) fn stretches(early: &[usize], last: usize, episodes: usize) -> Vec<usize> {
    let mut ends = early.to_vec();
    while let Some(&end) = ends.last()
        && end < episodes
    {
        ends.push(2 * end);
    }
    ends.retain(|&end| end < episodes - last);
    ends.extend([episodes - last, episodes]);
    ends
}
