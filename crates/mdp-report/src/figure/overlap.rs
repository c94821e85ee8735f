//! Keeping lines that run together apart for the eye.

pub(super) type Pixel = (i32, i32);

/// Lines are compared at so many places, and count as hidden if they touch at a third of them.
const SAMPLES: i32 = 24;
const MARKS: i32 = 3;

/// For each of the `lines`, where to mark it. Lines that run within `near` pixels of another get
/// marks, each at places of its own, and the rest get none.
pub(super) fn marks_where_hidden(lines: &[&[Pixel]], near: i32) -> Vec<Vec<Pixel>> {
    let runs_along = |line: &[Pixel], other: &[Pixel]| {
        let touches = |sample: &i32| {
            let Some((x, y)) = point_along(line, 2 * sample + 1, 2 * SAMPLES) else { return false };
            height_at(other, x).is_some_and(|height| (height - y).abs() <= near)
        };
        3 * (0..SAMPLES).filter(touches).count() >= SAMPLES as usize
    };
    let is_hidden = |&at: &usize| {
        (0..lines.len()).any(|other| other != at && runs_along(lines[at], lines[other]))
    };
    let hidden = Vec::from_iter((0..lines.len()).filter(is_hidden));

    let mut marks = vec![Vec::new(); lines.len()];
    let count = hidden.len() as i32;
    for (turn, at) in (0..).zip(hidden) {
        let place =
            |mark: i32| point_along(lines[at], 2 * (mark * count + turn) + 1, 2 * MARKS * count);
        marks[at] = (0..MARKS).filter_map(place).collect();
    }
    marks
}

/// The point of `line` that lies so many `parts` of the `whole` across.
fn point_along(line: &[Pixel], parts: i32, whole: i32) -> Option<Pixel> {
    let (left, right) = (line.first()?.0, line.last()?.0);
    let x = left + (right - left) * parts / whole;
    Some((x, height_at(line, x)?))
}

fn height_at(line: &[Pixel], x: i32) -> Option<i32> {
    let &[(x0, y0), (x1, y1)] =
        line.array_windows().find(|[from, to]| (from.0..to.0).contains(&x))?;
    Some(y0 + (y1 - y0) * (x - x0) / (x1 - x0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_that_run_together_are_marked_and_never_at_one_place() {
        let (low, twin, crossing) =
            ([(0, 0), (600, 0)], [(0, 1), (600, 1)], [(0, -300), (600, 300)]);
        let marks = marks_where_hidden(&[&low, &crossing, &twin, &[]], 3);
        assert_eq!(marks[0], [(50, 0), (250, 0), (450, 0)]);
        assert_eq!(marks[2], [(150, 1), (350, 1), (550, 1)]);
        assert!(marks[1].is_empty() && marks[3].is_empty());
    }
}
