//! Fragments as maps of a maze.

use std::collections::{BTreeMap, BTreeSet};

use mdp_report::{ColourScale, Grid, Map};
use value_mixtures::Fragments;

/// Up to this many colours of the scale can be told apart when they lie side by side.
const MOST_ORDERED_COLOURS: usize = 8;

/// Colours each cell by its most probable fragment.
pub(super) fn most_probable<'a>(title: &str, grid: &'a Grid, level: &Fragments) -> Map<'a> {
    let labels = level.labels();
    let count = level.count();
    let range = [0.0, (count - 1) as f64];
    if count <= MOST_ORDERED_COLOURS {
        let numbers = Vec::from_iter(labels.into_iter().map(|label| label as f64));
        let scale = ColourScale { label: "fragment".into(), range };
        return Map::new(title, grid).values(numbers, scale).numbered();
    }
    let shades = contrasting_shades(count, &neighbours(grid, &labels));
    let shades = Vec::from_iter(labels.into_iter().map(|label| shades[label] as f64));
    let scale = ColourScale { label: "one colour each, in no order".into(), range };
    Map::new(title, grid).values(shades, scale)
}

/// How much each cell belongs to `fragment`.
pub(super) fn membership<'a>(grid: &'a Grid, level: &Fragments, fragment: usize) -> Map<'a> {
    let scale = ColourScale { label: "membership".into(), range: [0.0, 1.0] };
    Map::new(format!("Fragment {fragment}"), grid).values(level.membership(fragment), scale)
}

/// The pairs of labels that follow each other in a row or a column, across any wall.
fn neighbours(grid: &Grid, labels: &[usize]) -> BTreeSet<(usize, usize)> {
    let (mut last_in_row, mut last_in_column) = (BTreeMap::new(), BTreeMap::new());
    let mut pairs = BTreeSet::new();
    for (&(row, column), &label) in grid.cells.iter().zip(labels) {
        for before in [last_in_row.insert(row, label), last_in_column.insert(column, label)] {
            if let Some(before) = before.filter(|&before| before != label) {
                pairs.insert((before, label));
            }
        }
    }
    pairs
}

/// A different shade for each of `count` labels, swapped about until the `neighbours` contrast.
fn contrasting_shades(count: usize, neighbours: &BTreeSet<(usize, usize)>) -> Vec<usize> {
    let mut beside = vec![Vec::new(); count];
    for &(a, b) in neighbours {
        beside[a].push(b);
        beside[b].push(a);
    }
    let mut shades = Vec::from_iter(0..count);
    // Whole numbers, so that each swap lowers the total and the loop ends.
    let likeness = |shades: &[usize], label: usize| -> usize {
        let gaps = beside[label].iter().map(|&other| shades[label].abs_diff(shades[other]));
        gaps.map(|gap| (count / 2).saturating_sub(gap).pow(3)).sum()
    };
    let mut has_improved = true;
    while has_improved {
        has_improved = false;
        for a in 0..count {
            for b in 0..a {
                let before = likeness(&shades, a) + likeness(&shades, b);
                shades.swap(a, b);
                if likeness(&shades, a) + likeness(&shades, b) < before {
                    has_improved = true;
                } else {
                    shades.swap(a, b);
                }
            }
        }
    }
    shades
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_rooms_get_distant_shades() {
        let cells = Vec::from_iter((0..25).map(|room| (room / 5, room % 5)));
        let grid = Grid { rows: 5, columns: 5, cells, walls: Vec::new() };
        let pairs = neighbours(&grid, &Vec::from_iter(0..25));
        assert_eq!(pairs.len(), 40);
        let shades = contrasting_shades(25, &pairs);
        assert_eq!(BTreeSet::from_iter(&shades).len(), 25);
        assert!(pairs.iter().all(|&(a, b)| shades[a].abs_diff(shades[b]) >= 5), "{shades:?}");
    }
}
