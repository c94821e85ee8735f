//! Taxi as Skill Bootstrapping sees it.

use mdp_core::{Rng, Seed, StateId};
use mdp_domains::maze::Direction::{East, North, South, West};
use mdp_domains::taxi::{Passenger, Shift, ShiftAction, Taxi, TaxiAction};
use mdp_experiments::paper::Result;
use rand::seq::IndexedRandom;
use skill_bootstrap::{Agent, BootstrapError, Domain, FeatureSet, Object, Selection, Symbol, Term};

use crate::advice::Advice;
use crate::curriculum::{Named, Problem, mean_over};

const CELL: usize = 0;
const PASSENGER: usize = 1;
const STATION: usize = 2;

pub(crate) const TAXI_AT: usize = 0;
pub(crate) const PASSENGER_AT: usize = 1;

#[derive(Clone, Debug)]
pub(crate) struct TaxiWorld {
    pub(crate) taxi: Taxi,
    /// Whether DriveTo has features that different targets share, besides its table.
    pub(crate) transfers: bool,
    /// Whether the planner is told what each skill does.
    pub(crate) tells_effects: bool,
}

impl TaxiWorld {
    pub(crate) fn new(taxi: Taxi) -> Self {
        Self { taxi, transfers: true, tells_effects: true }
    }

    pub(crate) fn cells(&self) -> Vec<StateId> {
        (0..self.taxi.map().cells().len() as u32).map(StateId).collect()
    }

    pub(crate) fn drive(from: StateId, to: StateId) -> Problem<Shift> {
        let start = Shift { taxi: from, fuel: 0, passengers: Vec::new() };
        Problem { start, goal: vec![Term::new(TAXI_AT, [to.index()])] }
    }

    pub(crate) fn random_drive(&self, targets: &[StateId], seed: Seed) -> Problem<Shift> {
        let mut rng = seed.rng();
        let from = self.taxi.random_shift(0, &mut rng).taxi;
        Self::drive(from, targets.choose(&mut rng).copied().unwrap_or(from))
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
        let here = shift.taxi.index();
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
            }
            (_, [passenger, target, ..]) => {
                let cell = shift.passengers[passenger].cell;
                features.add((cell.is_none(), cell == Some(shift.taxi), here == target));
            }
        }
    }

    fn properties(&self, shift: &Shift, object: Object) -> Vec<Object> {
        Advice::Hint.count();
        if object.kind != PASSENGER {
            return Vec::new();
        }
        let cell = shift.passengers[object.index].cell.unwrap_or(shift.taxi);
        vec![Object { kind: CELL, index: cell.index() }]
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
        if !self.tells_effects {
            return None;
        }
        Advice::Effect.count();
        let mut assumed = shift.clone();
        match (atom.symbol, atom.arguments) {
            (TAXI_AT, [cell, ..]) => assumed.taxi = StateId(cell as u32),
            (_, [passenger, cell, ..]) => {
                // A passenger leaves the taxi nowhere else.
                assumed.taxi = Some(shift.passengers[passenger].destination)
                    .filter(|at| at.index() == cell)?;
                assumed.passengers[passenger].cell = Some(assumed.taxi);
            }
        }
        Some(assumed)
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

impl Named for TaxiWorld {
    const SKILLS: &[&str] = &["DriveTo", "Transport"];

    fn without_effects(&self) -> Self {
        Self { tells_effects: false, ..self.clone() }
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
}
