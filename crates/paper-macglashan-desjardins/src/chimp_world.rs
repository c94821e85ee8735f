//! The chimp's room as Skill Bootstrapping sees it.

use mdp_domains::chimp::{BOXES, ChimpAction, Room, SIDE};
use mdp_domains::maze::Cell;
use skill_bootstrap::{Attributes, Domain, FeatureSet, Object, Symbol, Term};

use crate::advice::{Advice, EffectModel};
use crate::curriculum::{Problem, World};

const CELL: usize = 0;
const HEIGHT: usize = 1;
const BANANA: usize = 2;

const FACING: usize = 0;
const STACK: usize = 1;
const HAS: usize = 2;

const HEADINGS: [(isize, isize); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];

/// What the skills see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FeatureKind {
    /// Our features, which also say which box to fetch, and whether to aim at that or at the stack.
    StackingPolicy,
    /// Our features without that.
    Written,
    /// The raw attributes.
    Raw,
}

#[derive(Clone, Debug)]
pub(crate) struct ChimpWorld {
    feature_kind: FeatureKind,
    effect_model: EffectModel,
}

pub(crate) const WORLD: ChimpWorld = ChimpWorld {
    feature_kind: FeatureKind::StackingPolicy,
    effect_model: EffectModel::Learned(None),
};
pub(crate) const WITHOUT_STACKING_POLICY: ChimpWorld =
    ChimpWorld { feature_kind: FeatureKind::Written, effect_model: EffectModel::Learned(None) };

pub(crate) fn get_the_banana(start: Room) -> Problem<Room> {
    Problem { start, goal: vec![Term::new(HAS, [0])] }
}

fn cell(index: usize) -> Cell {
    (index / SIDE, index % SIDE)
}

fn object((row, column): Cell) -> Object {
    Object { kind: CELL, index: row * SIDE + column }
}

fn distance(from: Cell, to: Cell) -> u32 {
    (from.0.abs_diff(to.0) + from.1.abs_diff(to.1)) as u32
}

fn faces(room: &Room, cell: Cell) -> bool {
    room.beside(room.heading) == Some(cell)
}

/// How much higher than the chimp a cell is: too high to climb, a step, or no higher.
fn rise(room: &Room, cell: Cell) -> u8 {
    room.stack(cell).saturating_sub(room.stack(room.chimp)).min(2)
}

/// The nearest box that is neither on `site` nor under the banana, or `site` if there is none.
fn spare_box(room: &Room, site: Cell) -> Cell {
    let spare =
        Room::cells().filter(|&cell| room.stack(cell) > 0 && cell != site && cell != room.banana);
    spare
        .min_by_key(|&cell| (cell == room.chimp, !faces(room, cell), distance(room.chimp, cell)))
        .unwrap_or(site)
}

fn written_effect(room: &Room, atom: Term) -> Option<Room> {
    let (mut assumed, (row, column)) = (*room, cell(atom.arguments[0]));
    match atom.symbol {
        FACING => {
            let beside = Room::cells().filter(|&cell| distance(cell, (row, column)) == 1);
            assumed.chimp = beside.min_by_key(|&cell| distance(room.chimp, cell))?;
        }
        STACK => (assumed.stacks[row][column], assumed.carries) = (atom.arguments[1] as u8, false),
        _ => assumed.has_banana = true,
    }
    Some(assumed)
}

impl Domain for ChimpWorld {
    type State = Room;
    const ACTIONS: &[Symbol] = &[
        Symbol::new("TurnLeft", &[]),
        Symbol::new("TurnRight", &[]),
        Symbol::new("Forward", &[]),
        Symbol::new("Climb", &[]),
        Symbol::new("Lift", &[]),
        Symbol::new("Place", &[]),
        Symbol::new("ToggleArm", &[]),
        Symbol::new("Grasp", &[]),
    ];
    const PREDICATES: &[Symbol] = &[
        Symbol::new("Facing", &[CELL]),
        Symbol::new("StackAtLeast", &[CELL, HEIGHT]),
        Symbol::new("Has", &[BANANA]),
    ];

    fn count(&self, _: &Room, kind: usize) -> usize {
        [SIDE * SIDE, usize::from(BOXES) + 1, 1][kind]
    }

    fn apply(&self, room: &Room, action: Term) -> Option<Room> {
        room.after(ChimpAction::ALL[action.symbol])
    }

    fn holds(&self, room: &Room, atom: Term) -> bool {
        Advice::Predicate.count();
        match (atom.symbol, atom.arguments) {
            (FACING, [target, ..]) => faces(room, cell(target)),
            (STACK, [site, height, ..]) => usize::from(room.stack(cell(site))) >= height,
            _ => room.has_banana,
        }
    }

    /// All features are as the chimp sees them, so none depends on the layout of a room.
    fn features(&self, room: &Room, atom: Term, features: &mut FeatureSet) {
        Advice::Hint.count();
        if self.feature_kind == FeatureKind::Raw {
            return features.add_attributes(self, room, atom);
        }
        let (target, arm) = (cell(atom.arguments[0]), room.arm_is_up);
        match atom.symbol {
            FACING => {
                let (down, right) = room.heading;
                let [rows, columns] = [(target.0, room.chimp.0), (target.1, room.chimp.1)]
                    .map(|(to, from)| to as isize - from as isize);
                let (ahead, aside) = (rows * down + columns * right, rows * right - columns * down);
                let bearing = (ahead.clamp(-1, 2), aside.clamp(-2, 2));
                let is_open =
                    |direction| room.beside(direction).is_some_and(|cell| rise(room, cell) < 2);
                let step = room.beside(room.heading).map(|cell| rise(room, cell));
                features.add((arm, bearing));
                features.add((arm, bearing, step));
                features.add((
                    arm,
                    bearing,
                    step,
                    is_open((right, -down)),
                    is_open((-right, down)),
                ));
            }
            STACK if self.feature_kind == FeatureKind::Written => {
                let ahead = room.beside(room.heading).map(|cell| rise(room, cell));
                features.add((arm, room.carries, faces(room, target), ahead));
            }
            STACK => {
                let spare = spare_box(room, target);
                let aim = if room.carries { target } else { spare };
                features.add((arm, room.carries, faces(room, aim).then(|| rise(room, aim))));
            }
            _ => {
                let (is_high_enough, is_there) =
                    (room.stack(room.banana) >= room.height, room.chimp == room.banana);
                let step = faces(room, room.banana).then(|| rise(room, room.banana));
                features.add((
                    arm,
                    is_high_enough,
                    is_there,
                    step.filter(|_| is_high_enough),
                    room.carries && is_high_enough,
                ));
            }
        }
    }

    fn properties(&self, room: &Room, of: Object) -> Vec<Object> {
        Advice::Hint.count();
        match of.kind {
            CELL if self.feature_kind == FeatureKind::StackingPolicy => {
                vec![object(spare_box(room, cell(of.index)))]
            }
            BANANA => vec![
                object(room.banana),
                Object { kind: HEIGHT, index: room.height.min(BOXES).into() },
            ],
            _ => Vec::new(),
        }
    }

    /// For the banana: boxes must be put under it, and on a neighbour from which to climb onto them.
    fn heuristic(&self, room: &Room, goal: &[Term]) -> u32 {
        if room.has_banana || !goal.iter().any(|atom| atom.symbol == HAS) {
            return 0;
        }
        let underfoot = room.stack(room.chimp);
        if room.chimp == room.banana && underfoot >= room.height {
            return 1 + u32::from(!room.arm_is_up) + u32::from(room.carries);
        }
        let neighbours = Room::cells().filter(|&cell| distance(cell, room.banana) == 1);
        let stair = neighbours.map(|cell| room.stack(cell)).max().unwrap_or(0);
        let under_the_banana = room.height.saturating_sub(room.stack(room.banana));
        let placings = u32::from(under_the_banana + room.height.saturating_sub(stair + 1));
        let handlings = (2 * placings).abs_diff(room.carries.into());

        let mut moves =
            distance(room.chimp, room.banana).max(room.height.saturating_sub(underfoot).into());
        if placings > u32::from(room.carries) {
            // The chimp lifts a box from the next cell, which saves at most a step each way.
            let boxes = Room::cells().filter(|&cell| room.stack(cell) > 0);
            let by_way_of =
                |cell| (distance(room.chimp, cell) + distance(cell, room.banana)).saturating_sub(2);
            let spare = boxes.filter(|&cell| cell != room.banana || room.stack(cell) > room.height);
            moves = moves.max(spare.map(by_way_of).min().unwrap_or(0));
        }
        handlings + moves + 2 + u32::from(room.arm_is_up)
    }

    fn assume(&self, room: &Room, atom: Term) -> Option<Room> {
        self.effect_model.assume(self, room, atom, written_effect)
    }
}

impl Attributes for ChimpWorld {
    fn attributes(&self, room: &Room, owner: Option<Object>) -> Vec<usize> {
        match owner {
            None => {
                let heading = HEADINGS.iter().position(|&it| it == room.heading).unwrap_or(0);
                vec![object(room.chimp).index, heading, room.carries.into(), room.arm_is_up.into()]
            }
            Some(Object { kind: CELL, index }) => vec![room.stack(cell(index)).into(), index],
            Some(Object { kind: HEIGHT, index }) => vec![index],
            Some(_) => vec![room.has_banana.into()],
        }
    }

    fn set_attribute(&self, room: &mut Room, owner: Option<Object>, place: usize, value: usize) {
        match (owner, place) {
            (None, 0) if value < SIDE * SIDE => room.chimp = cell(value),
            (None, 1) if value < HEADINGS.len() => room.heading = HEADINGS[value],
            (None, 2) => room.carries = value > 0,
            (None, 3) => room.arm_is_up = value > 0,
            (Some(Object { kind: CELL, index }), 0) if value <= BOXES.into() => {
                let (row, column) = cell(index);
                room.stacks[row][column] = value as u8;
            }
            (Some(Object { kind: BANANA, .. }), 0) => room.has_banana = value > 0,
            _ => {}
        }
    }
}

impl World for ChimpWorld {
    const SKILLS: &[&str] = &["WalkUpTo", "StackBoxes", "GetBanana"];

    fn effect_model(&self) -> &EffectModel {
        &self.effect_model
    }

    fn with_effect_model(&self, effect_model: EffectModel) -> Self {
        Self { effect_model, feature_kind: self.feature_kind }
    }

    fn with_raw_features(&self) -> Self {
        Self { feature_kind: FeatureKind::Raw, ..self.clone() }
    }

    fn object_name(&self, kind: usize, index: usize) -> String {
        match kind {
            CELL => format!("{:?}", cell(index)),
            HEIGHT => format!("{index} high"),
            _ => "banana".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::Seed;
    use skill_bootstrap::Bootstrap;

    use super::*;

    #[test]
    fn the_heuristic_never_overestimates_along_a_shortest_plan() {
        let (blind, mut rng) =
            (Bootstrap::new().heuristic_weight(0).agent().unwrap(), Seed::new(0).rng());
        for height in [0, 1, 1, 1, 2].repeat(12) {
            let Problem { start, goal } = get_the_banana(Room::random(height, &mut rng));
            let plan = blind.plan(&WORLD, &start, &goal).unwrap();
            for (left, room) in plan.states.iter().rev().chain([&start]).enumerate() {
                assert!(WORLD.heuristic(room, &goal) as usize <= left, "{room:?}");
            }
        }
    }
}
