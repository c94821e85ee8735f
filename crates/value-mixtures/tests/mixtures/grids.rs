//! Grids of rooms with doors anywhere.

use mdp_core::{Rng, Seed};
use mdp_domains::maze::Maze;
use rand::RngExt;
use value_mixtures::{FlatMixture, FragmentSearch, HierarchicalMixture, TrainingGoals};

use crate::{agreement, steps};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Doors {
    Centred,
    Anywhere,
    InCorners,
}

/// Rooms of these `heights` and `widths` with a door in every wall, above the lines of `annex`. Also
/// the room of each cell but the doors and the annex.
pub(crate) fn grid(
    heights: &[usize],
    widths: &[usize],
    doors: Doors,
    annex: &str,
    rng: &mut Rng,
) -> (Maze, Vec<Option<usize>>) {
    let span = |sides: &[usize]| sides.iter().sum::<usize>() + sides.len();
    let mut cells = vec![vec!['#'; span(widths) - 1]; span(heights) - 1];
    let mut rooms = vec![vec![None; span(widths) - 1]; span(heights) - 1];
    let mut door = |side: usize| match doors {
        Doors::Centred => side / 2,
        Doors::Anywhere => rng.random_range(0..side),
        Doors::InCorners => (side - 1) * rng.random_range(0..2),
    };
    for (down, &height) in heights.iter().enumerate() {
        for (across, &width) in widths.iter().enumerate() {
            let (top, left) = (span(&heights[..down]), span(&widths[..across]));
            for row in top..top + height {
                cells[row][left..left + width].fill('.');
                rooms[row][left..left + width].fill(Some(down * widths.len() + across));
            }
            if down > 0 {
                cells[top - 1][left + door(width)] = '.';
            }
            if across > 0 {
                cells[top + door(height)][left - 1] = '.';
            }
        }
    }
    let mut lines = Vec::from_iter(cells.iter().map(String::from_iter));
    lines.extend(annex.lines().map(|line| format!("{line:#<0$}", span(widths) - 1)));
    let maze: Maze = lines.join("\n").parse().unwrap();
    let room = |&(row, column): &(usize, usize)| rooms.get(row)?[column];
    let rooms = maze.cells().iter().map(room).collect();
    (maze, rooms)
}

#[test]
fn the_search_finds_the_rooms_of_any_grid() {
    let sizes = [(2, 2), (3, 3), (3, 4), (4, 4), (4, 5), (5, 5), (6, 6)];
    for (case, (down, across)) in sizes.into_iter().cycle().take(21).enumerate() {
        let seed = Seed::new(1).child("grid", case);
        let rng = &mut seed.rng();
        let doors = [Doors::Centred, Doors::Anywhere, Doors::InCorners][case % 3];
        let mut sides = |count| Vec::from_iter((0..count).map(|_| rng.random_range(4..=12)));
        let (mut heights, mut widths) = (sides(down), sides(across));
        if case % 2 == 0 {
            (heights, widths) = (vec![heights[0]; down], vec![widths[0]; across]);
        }
        let (maze, rooms) = grid(&heights, &widths, doors, "", rng);
        let values = steps(&maze, if case % 8 == 0 { 0.2 } else { 0.0 }, 64, case as u64);
        let found = FragmentSearch::new(100).fit(&values, seed).unwrap();
        let index = agreement(&found.fragments.labels(), &rooms);
        assert!(index >= 0.9, "{heights:?} by {widths:?}, {doors:?}: {index}");
        let shortest = found.lengths.iter().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert_eq!(shortest.0, found.fragments.count());
    }
}

#[test]
fn a_given_number_finds_the_rooms_and_other_numbers_respect_their_walls() {
    let rng = &mut Seed::new(2).rng();
    let (maze, rooms) = grid(&[4, 9, 6, 11], &[10, 5, 7, 4], Doors::Anywhere, "", rng);
    for count in [5, 16, 40] {
        let values = steps(&maze, 0.0, TrainingGoals::PER_FRAGMENT * count, 2);
        let labels = FlatMixture::new(count).fit(&values, Seed::new(2)).unwrap().labels();
        let pairs =
            labels.into_iter().zip(&rooms).filter_map(|(label, &room)| Some((label, room?)));
        // Whole rooms joined, or single rooms divided, overlap in just this many ways.
        assert_eq!(std::collections::BTreeSet::from_iter(pairs).len(), count.max(16));
    }
}

#[test]
fn children_are_the_rooms_of_their_parent() {
    let (maze, rooms) = grid(&[5, 5], &[6, 6], Doors::Anywhere, "", &mut Seed::new(3).rng());
    let mixture = HierarchicalMixture::new(FlatMixture::new(2), 2);
    let fit = mixture.fit(&steps(&maze, 0.0, 16, 3), Seed::new(3)).unwrap();
    assert!(agreement(&fit.children.labels(), &rooms) > 0.99);
    let [top, first, second] =
        [fit.top.membership(0), fit.children.membership(0), fit.children.membership(1)];
    assert!((0..top.len()).all(|x| (first[x] + second[x] - top[x]).abs() < 1e-9));
}

#[test]
fn corridors_and_open_rooms_are_one_fragment_and_divide_evenly() {
    for (height, width) in [(1, 40), (1, 5000), (3, 40), (7, 7), (10, 30), (30, 30)] {
        let (maze, _) = grid(&[height], &[width], Doors::Centred, "", &mut Seed::new(0).rng());
        let values = steps(&maze, 0.0, 64, 4);
        assert_eq!(FragmentSearch::new(100).survey(&values, Seed::new(4)).unwrap().count(), 1);
        let sizes = FlatMixture::new(4).fit(&values, Seed::new(4)).unwrap().partition().sizes();
        assert!(
            sizes
                .iter()
                .all(|size| (0.15..0.35).contains(&(*size as f64 / (height * width) as f64))),
            "{sizes:?}"
        );
    }
}

#[test]
fn a_door_that_widens_passes_through_a_near_tie() {
    let choices = Vec::from_iter((1..=12).map(|door| {
        let line = |row| format!("{0}{1}{0}\n", ".".repeat(12), if row < door { '.' } else { '#' });
        let maze: Maze = String::from_iter((0..12).map(line)).parse().unwrap();
        let values = steps(&maze, 0.0, 64, 5);
        let survey = FragmentSearch::new(100).survey(&values, Seed::new(5)).unwrap();
        (survey.count(), survey.near_ties().to_vec())
    }));
    assert_eq!((&choices[0], &choices[11]), (&(2, vec![]), &(1, vec![])));
    assert!(choices.contains(&(2, vec![1])) || choices.contains(&(1, vec![2])), "{choices:?}");
}
