//! Joining and dividing groups of weighted points, so that the sum of squares within them stays low.

use mdp_core::Rng;
use rand::seq::IndexedRandom;

use crate::cloud::{Points, least};
use crate::communities::{members, renumber};

/// The best of this many runs of k-means is kept.
const RUNS: usize = 4;
/// Lloyd's algorithm gains little after this many rounds.
const MOST_ROUNDS: usize = 25;
/// A group under this share of the mean mass is joined first. It is usually a walled-off pocket, and
/// so far from the rest that it would otherwise keep a fragment while two large groups shared one.
pub(crate) const SMALL_GROUP: f64 = 0.5;

/// Joins the groups in `labels` until `count` are left, by Ward's method.
pub(crate) fn join(points: &Points, masses: &[usize], labels: &mut [usize], count: usize) {
    let mut groups = renumber(labels);
    let mut distances = Vec::new();
    while groups > count {
        let (centres, sizes) = centres(points, masses, labels, groups);
        let smallest = least(&sizes);
        let mean_size = sizes.iter().sum::<f32>() / groups as f32;
        let is_small = f64::from(sizes[smallest] / mean_size) < SMALL_GROUP;
        let mut best = (f32::INFINITY, 0, 1);
        for a in if is_small { smallest..smallest + 1 } else { 0..groups } {
            centres.squared_distances(centres.get(a), &mut distances);
            for b in (0..groups).filter(|&b| b != a) {
                let cost = distances[b] * sizes[a] * sizes[b] / (sizes[a] + sizes[b]);
                if cost < best.0 {
                    best = (cost, a, b);
                }
            }
        }
        for label in labels.iter_mut().filter(|label| **label == best.1) {
            *label = best.2;
        }
        groups = renumber(labels);
    }
}

/// Divides the groups in `labels` by k-means until there are `count`, or each point is alone.
pub(crate) fn divide(
    points: &Points,
    masses: &[usize],
    labels: &mut [usize],
    count: usize,
    rng: &mut Rng,
) {
    let group_count = renumber(labels);
    let groups = members(labels, group_count);
    let own = |group: &[usize]| {
        (points.select(group), Vec::from_iter(group.iter().map(|&at| masses[at])))
    };
    let spread = |group: &Vec<usize>| {
        let (points, masses) = own(group);
        k_means(&points, &masses, points.select(&[0])).1
    };
    let spreads = Vec::from_iter(groups.iter().map(spread));

    // On a surface, the sum of squares falls as 1/pieces. Each piece goes where it saves the most.
    let mut pieces = vec![1; group_count];
    for _ in group_count..count {
        let saving = |at: usize| spreads[at] / (pieces[at] * (pieces[at] + 1)) as f64;
        let divisible = (0..group_count).filter(|&at| pieces[at] < groups[at].len());
        let Some(best) = divisible.max_by(|&a, &b| saving(a).total_cmp(&saving(b))) else { break };
        pieces[best] += 1;
    }

    let mut first = 0;
    for (group, pieces) in groups.iter().zip(pieces) {
        let (points, masses) = own(group);
        let runs =
            (0..RUNS).map(|_| k_means(&points, &masses, seeds(&points, &masses, pieces, rng)));
        if let Some((best, _)) = runs.min_by(|a, b| a.1.total_cmp(&b.1)) {
            for (&point, piece) in group.iter().zip(best) {
                labels[point] = first + piece;
            }
        }
        first += pieces;
    }
    renumber(labels);
}

/// The starting centres of k-means++ (Arthur and Vassilvitskii, 2007).
fn seeds(points: &Points, masses: &[usize], count: usize, rng: &mut Rng) -> Points {
    let all = Vec::from_iter(0..points.len());
    let mut nearest = vec![f32::MAX; points.len()];
    let (mut chosen, mut distances) = (Vec::new(), Vec::new());
    while chosen.len() < count {
        let weight = |&at: &usize| masses[at] as f64 * f64::from(nearest[at]);
        // All weights are 0 once every point is a centre, to within rounding.
        let Ok(&next) = all.choose_weighted(rng, weight) else { break };
        chosen.push(next);
        points.squared_distances(points.get(next), &mut distances);
        for (nearest, &distance) in nearest.iter_mut().zip(&distances) {
            *nearest = nearest.min(distance);
        }
    }
    points.select(&chosen)
}

/// Lloyd's algorithm: the label of each point, and the sum of squares.
fn k_means(points: &Points, masses: &[usize], mut means: Points) -> (Vec<usize>, f64) {
    let mut labels = Vec::new();
    let mut sum_of_squares = 0.0;
    let mut distances = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let mut next = Vec::with_capacity(points.len());
        sum_of_squares = 0.0;
        for (point, &mass) in points.iter().zip(masses) {
            means.squared_distances(point, &mut distances);
            let nearest = least(&distances);
            next.push(nearest);
            sum_of_squares += mass as f64 * f64::from(distances[nearest]);
        }
        let count = renumber(&mut next);
        if next == labels {
            break;
        }
        labels = next;
        means = centres(points, masses, &labels, count).0;
    }
    (labels, sum_of_squares)
}

/// The mean and the mass of each of `count` groups, none of which is empty.
fn centres(
    points: &Points,
    masses: &[usize],
    labels: &[usize],
    count: usize,
) -> (Points, Vec<f32>) {
    let width = points.width;
    let (mut coordinates, mut sizes) = (vec![0.0; count * width], vec![0.0; count]);
    for ((point, &mass), &label) in points.iter().zip(masses).zip(labels) {
        sizes[label] += mass as f32;
        for (sum, x) in coordinates[label * width..].iter_mut().zip(point) {
            *sum += mass as f32 * x;
        }
    }
    for (centre, size) in coordinates.chunks_exact_mut(width).zip(&sizes) {
        centre.iter_mut().for_each(|sum| *sum /= size);
    }
    (Points { width, coordinates }, sizes)
}
