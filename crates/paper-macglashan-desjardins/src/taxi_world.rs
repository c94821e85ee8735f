//! Taxi as Skill Bootstrapping sees it.

use mdp_core::{Rng, Seed, StateId};
use mdp_domains::maze::Direction::{East, North, South, West};
use mdp_domains::taxi::{Passenger, Shift, ShiftAction, Taxi, TaxiAction};
use mdp_experiments::paper::Result;
use rand::seq::IndexedRandom;
use skill_bootstrap::{
    Agent, Attributes, BootstrapError, Domain, FeatureSet, Object, Selection, Symbol, Term,
};

use crate::advice::{Advice, EffectModel};
use crate::curriculum::{Problem, World, mean_over};

const CELL: usize = 0;
const PASSENGER: usize = 1;
const STATION: usize = 2;

pub(crate) const TAXI_AT: usize = 0;
pub(crate) const PASSENGER_AT: usize = 1;

/// What the skills see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FeatureKind {
    /// The features that we wrote.
    Written,
    /// Those, and the fuel.
    Fuel,
    /// The raw attributes.
    Raw,
}

#[derive(Clone, Debug)]
pub(crate) struct TaxiWorld {
    pub(crate) taxi: Taxi,
    /// Whether DriveTo has features that different targets share, besides its table.
    pub(crate) transfers: bool,
    pub(crate) feature_kind: FeatureKind,
    pub(crate) effect_model: EffectModel,
    /// The station's cell, if skills are told of it.
    pub(crate) station: Option<StateId>,
}

impl TaxiWorld {
    pub(crate) fn new(taxi: Taxi) -> Self {
        Self {
            taxi,
            transfers: true,
            feature_kind: FeatureKind::Written,
            effect_model: EffectModel::Learned(None),
            station: None,
        }
    }

    pub(crate) fn cells(&self) -> Vec<StateId> {
        (0..self.taxi.map().cells().len() as u32).map(StateId).collect()
    }

    fn drive(from: StateId, to: StateId) -> Problem<Shift> {
        let start = Shift { taxi: from, fuel: 0, passengers: Vec::new() };
        Problem { start, goal: vec![Term::new(TAXI_AT, [to.index()])] }
    }

    pub(crate) fn random_drive(&self, targets: &[StateId], seed: Seed) -> Problem<Shift> {
        let mut rng = seed.rng();
        let start = self.taxi.random_shift(0, &mut rng);
        let target = targets.choose(&mut rng).copied().unwrap_or(start.taxi);
        Problem { goal: Self::drive(start.taxi, target).goal, start }
    }

    pub(crate) fn random_deliveries(&self, passengers: usize, seed: Seed) -> Problem<Shift> {
        deliveries(self.taxi.random_shift(passengers, &mut seed.rng()))
    }

    /// The 300 starts of the classic problem.
    pub(crate) fn every_delivery(&self) -> impl Iterator<Item = Problem<Shift>> {
        let landmarks = self.taxi.landmarks();
        self.taxi.starts().map(|start| {
            let passenger = Passenger {
                cell: start.passenger.map(|at| landmarks[at]),
                destination: landmarks[start.destination],
            };
            deliveries(Shift { taxi: start.taxi, fuel: start.fuel, passengers: vec![passenger] })
        })
    }

    /// The percent of drives, from every other cell to each of the `targets`, that DriveTo makes alone.
    pub(crate) fn percent_reached(&self, agent: &Agent<Self>, targets: &[StateId]) -> Result<f64> {
        let cells = self.cells();
        let drives = targets.iter().flat_map(|&to| {
            cells.iter().filter(move |&&from| from != to).map(move |&from| Self::drive(from, to))
        });
        mean_over(drives, |problem| self.skill_score(agent, &problem))
    }

    /// 100 if a skill of `agent` solves the `problem` alone, and else 0.
    pub(crate) fn skill_score(&self, agent: &Agent<Self>, problem: &Problem<Shift>) -> Result<f64> {
        match agent.try_skill(self, &problem.start, &problem.goal, Selection::ActionValues) {
            Ok(trial) => Ok(100.0 * f64::from(trial.reached)),
            Err(BootstrapError::NoSkill) => Ok(0.0),
            Err(error) => Err(error.into()),
        }
    }

    fn place(&self, cell: usize) -> (i32, i32) {
        let (row, column) = self.taxi.map().cells()[cell];
        (row as i32, column as i32)
    }

    fn distance(&self, from: usize, to: usize) -> u32 {
        let (from, to) = (self.place(from), self.place(to));
        from.0.abs_diff(to.0) + from.1.abs_diff(to.1)
    }
}

fn deliveries(start: Shift) -> Problem<Shift> {
    let delivered = |(number, passenger): (usize, &Passenger)| {
        Term::new(PASSENGER_AT, [number, passenger.destination.index()])
    };
    Problem { goal: start.passengers.iter().enumerate().map(delivered).collect(), start }
}

fn is_true(shift: &Shift, atom: Term) -> bool {
    match (atom.symbol, atom.arguments) {
        (TAXI_AT, [cell, ..]) => shift.taxi.index() == cell,
        (_, [passenger, cell, ..]) => {
            shift.passengers[passenger].cell == Some(StateId(cell as u32))
        }
    }
}

fn written_effect(shift: &Shift, atom: Term) -> Option<Shift> {
    let mut assumed = shift.clone();
    match (atom.symbol, atom.arguments) {
        (TAXI_AT, [cell, ..]) => assumed.taxi = StateId(cell as u32),
        (_, [passenger, cell, ..]) => {
            // A passenger leaves the taxi nowhere else.
            assumed.taxi =
                Some(shift.passengers[passenger].destination).filter(|at| at.index() == cell)?;
            assumed.passengers[passenger].cell = Some(assumed.taxi);
        }
    }
    Some(assumed)
}

fn shift_action(action: Term) -> ShiftAction {
    match action.symbol {
        direction @ 0..4 => ShiftAction::Drive([North, South, East, West][direction]),
        4 => ShiftAction::Pickup(action.arguments[0]),
        5 => ShiftAction::Putdown(action.arguments[0]),
        _ => ShiftAction::Refill,
    }
}

impl Domain for TaxiWorld {
    type State = Shift;
    const ACTIONS: &[Symbol] = &[
        Symbol::new("North", &[]),
        Symbol::new("South", &[]),
        Symbol::new("East", &[]),
        Symbol::new("West", &[]),
        Symbol::new("Pickup", &[PASSENGER]),
        Symbol::new("Putdown", &[PASSENGER]),
        Symbol::new("Refill", &[STATION]),
    ];
    const PREDICATES: &[Symbol] =
        &[Symbol::new("TaxiAt", &[CELL]), Symbol::new("PassengerAt", &[PASSENGER, CELL])];

    fn count(&self, shift: &Shift, kind: usize) -> usize {
        match kind {
            CELL => self.taxi.map().cells().len(),
            PASSENGER => shift.passengers.len(),
            _ => self.taxi.actions().filter(|&action| action == TaxiAction::Refill).count(),
        }
    }

    fn apply(&self, shift: &Shift, action: Term) -> Option<Shift> {
        self.taxi.shift_after(shift, shift_action(action))
    }

    fn holds(&self, shift: &Shift, atom: Term) -> bool {
        Advice::Predicate.count();
        is_true(shift, atom)
    }

    fn features(&self, shift: &Shift, atom: Term, features: &mut FeatureSet) {
        Advice::Hint.count();
        if self.feature_kind == FeatureKind::Raw {
            return features.add_attributes(self, shift, atom);
        }
        let here = shift.taxi.index();
        let gauge = (self.station == Some(shift.taxi), shift.fuel);
        match (atom.symbol, atom.arguments) {
            (TAXI_AT, [target, ..]) => {
                features.add((here, target));
                if self.transfers {
                    let (from, to) = (self.place(here), self.place(target));
                    let direction = ((to.0 - from.0).signum(), (to.1 - from.1).signum());
                    features.add(direction);
                    features.add((here, direction));
                    features.add((here, to.1));
                }
                if self.feature_kind == FeatureKind::Fuel {
                    features.add(gauge);
                }
            }
            (_, [passenger, target, ..]) => {
                let cell = shift.passengers[passenger].cell;
                let stage = (cell.is_none(), cell == Some(shift.taxi), here == target);
                features.add(stage);
                if self.feature_kind == FeatureKind::Fuel {
                    features.add((stage, gauge));
                    features.add((here, cell, target, shift.fuel));
                }
            }
        }
    }

    fn properties(&self, shift: &Shift, object: Object) -> Vec<Object> {
        Advice::Hint.count();
        let of_cell = |cell: StateId| Object { kind: CELL, index: cell.index() };
        match (object.kind, self.station) {
            (PASSENGER, _) => {
                vec![of_cell(shift.passengers[object.index].cell.unwrap_or(shift.taxi))]
            }
            (CELL, Some(station)) => vec![Object { kind: STATION, index: 0 }, of_cell(station)],
            _ => Vec::new(),
        }
    }

    /// With one seat the rides cannot overlap, so their lengths add up.
    fn heuristic(&self, shift: &Shift, goal: &[Term]) -> u32 {
        let here = shift.taxi.index();
        let (mut rides, mut approach, mut drive) = (0, None, 0);
        for &atom in goal.iter().filter(|&&atom| !is_true(shift, atom)) {
            match (atom.symbol, atom.arguments) {
                (TAXI_AT, [target, ..]) => drive = self.distance(here, target),
                (_, [passenger, target, ..]) => {
                    let cell = shift.passengers[passenger].cell;
                    let from = cell.map_or(here, StateId::index);
                    rides += self.distance(from, target) + 1 + u32::from(cell.is_some());
                    approach = Some(self.distance(here, from).min(approach.unwrap_or(u32::MAX)));
                }
            }
        }
        drive.max(rides + approach.unwrap_or(0))
    }

    fn assume(&self, shift: &Shift, atom: Term) -> Option<Shift> {
        self.effect_model.assume(self, shift, atom, written_effect)
    }

    fn act(&self, shift: &Shift, action: Term, expected: Shift, rng: &mut Rng) -> Shift {
        match shift_action(action) {
            ShiftAction::Drive(aim) => {
                Shift { taxi: self.taxi.sample_move(shift.taxi, aim, rng), ..expected }
            }
            _ => expected,
        }
    }
}

/// The taxi has a cell and fuel, a passenger a cell and a destination, and anything else its number.
/// A passenger in the taxi is in the cell after the map's last.
impl Attributes for TaxiWorld {
    fn attributes(&self, shift: &Shift, owner: Option<Object>) -> Vec<usize> {
        match owner {
            None => vec![shift.taxi.index(), shift.fuel],
            Some(Object { kind: PASSENGER, index }) => {
                let Passenger { cell, destination } = shift.passengers[index];
                vec![cell.map_or(self.count(shift, CELL), StateId::index), destination.index()]
            }
            Some(object) => vec![object.index],
        }
    }

    fn set_attribute(&self, shift: &mut Shift, owner: Option<Object>, place: usize, value: usize) {
        let cell = (value < self.count(shift, CELL)).then_some(StateId(value as u32));
        match (owner, place) {
            (None, 0) => shift.taxi = cell.unwrap_or(shift.taxi),
            (None, _) => shift.fuel = value,
            (Some(Object { kind: PASSENGER, index }), 0) => shift.passengers[index].cell = cell,
            _ => {}
        }
    }
}

impl World for TaxiWorld {
    const SKILLS: &[&str] = &["DriveTo", "Transport"];

    fn effect_model(&self) -> &EffectModel {
        &self.effect_model
    }

    fn with_effect_model(&self, effect_model: EffectModel) -> Self {
        Self { effect_model, ..self.clone() }
    }

    fn with_raw_features(&self) -> Self {
        Self { feature_kind: FeatureKind::Raw, ..self.clone() }
    }

    fn object_name(&self, kind: usize, index: usize) -> String {
        let landmark = self.taxi.landmarks().iter().position(|landmark| landmark.index() == index);
        match (kind, landmark) {
            (CELL, Some(landmark)) => ["Red", "Green", "Yellow", "Blue"][landmark].into(),
            (CELL, None) => format!("{:?}", self.place(index)),
            (PASSENGER, _) => format!("passenger {}", index + 1),
            _ => "station".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use mdp_domains::taxi::Fuel;
    use skill_bootstrap::Bootstrap;

    use super::*;
    use crate::curriculum::Pupil;

    #[test]
    fn the_heuristic_never_costs_a_shortest_plan() {
        let [guided, blind] =
            [1, 0].map(|weight| Bootstrap::new().heuristic_weight(weight).agent().unwrap());
        let with_fuel = Taxi::classic().with_fuel(Fuel::CLASSIC).unwrap();
        for (world, passengers) in
            [(TaxiWorld::new(Taxi::classic()), 3), (TaxiWorld::new(with_fuel), 1)]
        {
            for seed in (0..100).map(Seed::new) {
                let Problem { start, goal } = world.random_deliveries(passengers, seed);
                let length =
                    |agent: &Agent<_>| agent.plan(&world, &start, &goal).unwrap().actions.len();
                assert_eq!(length(&guided), length(&blind));
            }
        }
    }

    fn trained(world: &TaxiWorld) -> Agent<TaxiWorld> {
        let novice = Pupil::new(Bootstrap::new()).unwrap();
        novice
            .study(world, 40, Seed::new(0), |seed| world.random_deliveries(1, seed))
            .unwrap()
            .agent
    }

    #[test]
    fn learned_effects_are_the_written_ones() {
        let world = TaxiWorld::new(Taxi::classic());
        let effects = trained(&world).learn_effects(&world, Seed::new(0));
        for seed in (0..20).map(Seed::new) {
            let shift = world.random_deliveries(3, seed).start;
            for cell in 0..world.cells().len() {
                for atom in [Term::new(TAXI_AT, [cell]), Term::new(PASSENGER_AT, [2, cell])] {
                    assert_eq!(effects.predict(&world, &shift, atom), written_effect(&shift, atom));
                }
            }
        }
    }

    #[test]
    fn a_transport_that_trained_with_fuel_refills_where_a_delivery_needs_that() {
        let taxi = Taxi::classic().with_fuel(Fuel::CLASSIC).unwrap();
        let station = taxi.map().state(Fuel::CLASSIC.station).ok();
        let world = TaxiWorld { station, feature_kind: FeatureKind::Fuel, ..TaxiWorld::new(taxi) };
        let agent = trained(&world);
        // The heuristic is at most the moves, a pickup and a putdown.
        let is_short =
            |it: &Problem<Shift>| world.heuristic(&it.start, &it.goal) > it.start.fuel as u32 + 2;
        let problems = world.every_delivery().filter(is_short);
        assert!(mean_over(problems, |it| world.skill_score(&agent, &it)).unwrap() > 25.0);
    }
}
