//! Signs on cells, and the key that explains them.

use maud::{Markup, html};

use super::{BLANK, INFINITE, Map, Paint, SOLID};

/// A sign on one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Marker {
    /// A star.
    Goal,
    /// A ring.
    Start,
    /// A cross, for an end that is to be avoided.
    Pit,
    /// A diamond, for where an option or a task ends.
    End,
}

pub(super) fn sign(marker: Marker, x: f64, y: f64, radius: f64) -> Markup {
    const STAR: &str = "M0-1L.26-.36.95-.31.42.14.59.81 0 .44-.59.81-.42.14-.95-.31-.26-.36z";
    const CROSS: &str = "M0-.3l.5-.5.3.3-.5.5.5.5-.3.3-.5-.5-.5.5-.3-.3.5-.5-.5-.5.3-.3z";
    html! {
        g transform=(format!("translate({x:.1} {y:.1}) scale({radius:.1})")) fill="#fff" stroke="#000" stroke-width="0.12" {
            @match marker {
                Marker::Goal => path d=(STAR) {},
                Marker::Start => circle r="0.7" fill="none" stroke="#d55e00" stroke-width="0.3" {},
                Marker::Pit => path d=(CROSS) fill="#000" stroke="#fff" {},
                Marker::End => path d="M0-.7L.7 0 0 .7-.7 0z" {},
            }
        }
    }
}

pub(super) fn swatch(fill: &str) -> Markup {
    html! { rect y="-11" width="14" height="14" fill=(fill) stroke=[(fill == BLANK).then_some("#999")] {} }
}

/// Each sign that some map uses, with its name.
pub(super) fn entries(maps: &[Map]) -> Vec<(&'static str, Markup)> {
    let mut entries = Vec::new();
    let has_gaps = |map: &&Map| {
        map.network.is_none() && map.grid.cells.len() < map.grid.rows * map.grid.columns
    };
    if let Some(map) = maps.iter().find(has_gaps) {
        entries.push((if map.ticks.is_some() { "no state" } else { "wall" }, swatch(SOLID)));
    } else if maps.iter().any(|map| !map.grid.walls.is_empty()) {
        entries.push(("wall", html! { path d="M0-4h14" stroke="#000" stroke-width="2.5" {} }));
    }
    for (marker, name) in [
        (Marker::Goal, "goal"),
        (Marker::Start, "start"),
        (Marker::Pit, "pit"),
        (Marker::End, "end"),
    ] {
        if maps.iter().flat_map(|map| &map.markers).any(|&(_, used)| used == marker) {
            entries.push((name, sign(marker, 7.0, -4.0, 8.0)));
        }
    }
    if maps.iter().any(|map| !map.arrows.is_empty()) {
        entries.push(("action", html! { path d="M13-4L1 1V-9z" fill="#fff" stroke="#000" {} }));
    }
    let has = |is_wanted: fn(&f64) -> bool| {
        maps.iter().any(
            |map| matches!(&map.paint, Paint::Values(values, _) if values.iter().any(is_wanted)),
        )
    };
    if has(|value| value.is_infinite()) {
        entries.push(("infinite", swatch(INFINITE)));
    }
    let lacks_category =
        |map: &Map| matches!(&map.paint, Paint::Categories(of, _) if of.contains(&None));
    if has(|value| value.is_nan()) || maps.iter().any(lacks_category) {
        entries.push(("none", swatch(BLANK)));
    }
    entries
}
