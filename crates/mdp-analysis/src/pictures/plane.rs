//! States on a plane of two variables, with the moves and walls that the transitions show.

use std::collections::BTreeSet;

use mdp_core::{CompressedRows, FiniteMdp, StateId};
use mdp_domains::maze::Cell;
use mdp_formats::variables::Variable;
use mdp_report::{Grid, Ticks};

use super::atlas::{Atlas, Ground, Panel};
use super::view::{Facet, View, is_row};
use crate::text::printable;

/// An action gets an arrow if this share of its moves go to a cell that touches their own, and if
/// its mean move is this long. A lake that slips two times in three has a mean move of a third.
const LEAST_LOCAL_SHARE: f64 = 0.8;
const LEAST_DRIFT: f64 = 0.25;
/// A part of the mean move below this share of the other does not make the arrow diagonal.
const DIAGONAL: f64 = 0.6;

pub(super) fn atlas(mdp: &FiniteMdp, view: &View<'_>) -> Atlas {
    let plane = Plane { across: view.across, upright: view.upright };
    let offsets = plane.offsets(mdp);
    // Only where actions walk along both axes does a missing move mean a wall.
    let is_floor =
        [(0, 1), (0, -1), (1, 0), (-1, 0)].iter().all(|&way| offsets.contains(&Some(way)));
    let panel = |facet: &Facet| {
        let mut panel = plane.panel(facet);
        if is_floor {
            panel.grid.walls = plane.walls(mdp, &panel);
        }
        panel
    };
    let ticks = |variable: &Variable| Ticks {
        label: printable(variable.name()),
        names: variable.values().iter().map(printable).collect(),
    };
    let mut rows = view.upright.map(ticks).unwrap_or_default();
    if plane.counts_upwards() {
        rows.names.reverse();
    }
    Atlas {
        panels: view.facets.iter().map(panel).collect(),
        ground: Ground::Plane([ticks(view.across), rows]),
        offsets,
        remark: view.remark.clone(),
    }
}

struct Plane<'a> {
    across: &'a Variable,
    upright: Option<&'a Variable>,
}

impl Plane<'_> {
    fn counts_upwards(&self) -> bool {
        self.upright.is_some_and(|variable| variable.numbers().is_some() && !is_row(variable))
    }

    fn rows(&self) -> usize {
        self.upright.map_or(1, |variable| variable.values().len())
    }

    fn cell(&self, state: StateId) -> Option<Cell> {
        let height = self.upright.map_or(Some(0), |variable| variable.of(state))?;
        let row = if self.counts_upwards() { self.rows() - 1 - height } else { height };
        Some((row, self.across.of(state)?))
    }

    fn panel(&self, facet: &Facet) -> Panel {
        let placed = facet.states.iter().filter_map(|&state| Some((self.cell(state)?, state)));
        let mut placed = Vec::from_iter(placed);
        placed.sort_unstable();
        let columns = self.across.values().len();
        let mut grid = Grid { rows: self.rows(), columns, cells: Vec::new(), walls: Vec::new() };
        let mut members = CompressedRows::new();
        for together in placed.chunk_by(|a, b| a.0 == b.0) {
            grid.cells.push(together[0].0);
            members.push_row(together.iter().map(|&(_, state)| state));
        }
        Panel { title: facet.values.join("\n"), grid, members }
    }

    /// The way in which each action moves, where its moves agree.
    fn offsets(&self, mdp: &FiniteMdp) -> Vec<Option<(isize, isize)>> {
        #[derive(Clone, Copy, Default)]
        struct Moves {
            all: f64,
            local: f64,
            drift: [f64; 2],
        }
        if self.across.numbers().is_none() || self.upright.is_none_or(|it| it.numbers().is_none()) {
            return Vec::new();
        }
        let mut by_action = vec![Moves::default(); mdp.action_count()];
        for state in mdp.states() {
            let Some(from) = self.cell(state) else { continue };
            for choice in mdp.choices(state) {
                let moves = &mut by_action[choice.action.index()];
                for outcome in choice.outcomes() {
                    let Some(to) = self.cell(outcome.next).filter(|&to| to != from) else {
                        continue;
                    };
                    moves.all += outcome.probability;
                    if from.0.abs_diff(to.0) <= 1 && from.1.abs_diff(to.1) <= 1 {
                        moves.local += outcome.probability;
                        moves.drift[0] += outcome.probability * (to.0 as f64 - from.0 as f64);
                        moves.drift[1] += outcome.probability * (to.1 as f64 - from.1 as f64);
                    }
                }
            }
        }
        let offset = |Moves { all, local, drift }| {
            let longer = drift[0].abs().max(drift[1].abs());
            let sign =
                |part: f64| if part.abs() < DIAGONAL * longer { 0 } else { part.signum() as isize };
            let has_way = local > LEAST_LOCAL_SHARE * all && longer > LEAST_DRIFT * all;
            has_way.then(|| (sign(drift[0]), sign(drift[1])))
        };
        by_action.into_iter().map(offset).collect()
    }

    /// The edges between open cells that no move from the panel crosses either way.
    fn walls(&self, mdp: &FiniteMdp, panel: &Panel) -> Vec<[Cell; 2]> {
        let cells = &panel.grid.cells;
        let mut crossed = BTreeSet::new();
        let mut can_move = vec![false; cells.len()];
        for (index, (&from, states)) in cells.iter().zip(panel.members.iter()).enumerate() {
            let next = states.iter().flat_map(|&state| mdp.choices(state)).flat_map(|it| it.next);
            for to in next.filter_map(|&next| self.cell(next)).filter(|&to| to != from) {
                can_move[index] = true;
                crossed.insert((from.min(to), from.max(to)));
            }
        }
        let mut walls = Vec::new();
        for (index, &(row, column)) in cells.iter().enumerate() {
            for beyond in [(row + 1, column), (row, column + 1)] {
                if let Ok(other) = cells.binary_search(&beyond)
                    && (can_move[index] || can_move[other])
                    && !crossed.contains(&((row, column), beyond))
                {
                    walls.push([beyond, (row + 1, column + 1)]);
                }
            }
        }
        walls
    }
}
