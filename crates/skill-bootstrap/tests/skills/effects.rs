//! Raw features and learned effects, in a world whose true effects are known.

use mdp_core::Seed;
use skill_bootstrap::{
    Agent, Attributes, Bootstrap, Domain, Effects, FeatureSet, Object, Operator, Selection, Symbol,
    Term,
};

const PLACES: usize = 6;
const AT: usize = 0;
const LIT: usize = 1;

/// A corridor with a lamp at each place, which can be lit only from there.
#[derive(Default)]
struct Lamps {
    effects: Effects,
}

/// The robot's place, and the lamps.
type Hall = (usize, [bool; PLACES]);

impl Domain for Lamps {
    type State = Hall;
    const ACTIONS: &[Symbol] =
        &[Symbol::new("Left", &[]), Symbol::new("Right", &[]), Symbol::new("Light", &[])];
    const PREDICATES: &[Symbol] = &[Symbol::new("At", &[0]), Symbol::new("Lit", &[0])];

    fn count(&self, _: &Hall, _: usize) -> usize {
        PLACES
    }

    fn apply(&self, &(place, mut lamps): &Hall, action: Term) -> Option<Hall> {
        let next = [place.checked_sub(1), Some(place + 1), Some(place)][action.symbol]?;
        lamps[place] |= next == place;
        (next < PLACES).then_some((next, lamps))
    }

    fn holds(&self, (place, lamps): &Hall, atom: Term) -> bool {
        if atom.symbol == AT { *place == atom.arguments[0] } else { lamps[atom.arguments[0]] }
    }

    fn features(&self, hall: &Hall, atom: Term, features: &mut FeatureSet) {
        features.add_attributes(self, hall, atom);
    }

    fn heuristic(&self, hall: &Hall, goal: &[Term]) -> u32 {
        let to_do = goal.iter().filter(|&&atom| !self.holds(hall, atom));
        to_do
            .map(|atom| (hall.0.abs_diff(atom.arguments[0]) + atom.symbol) as u32)
            .max()
            .unwrap_or(0)
    }

    fn assume(&self, hall: &Hall, atom: Term) -> Option<Hall> {
        self.effects.predict(self, hall, atom)
    }
}

impl Attributes for Lamps {
    fn attributes(&self, (place, lamps): &Hall, owner: Option<Object>) -> Vec<usize> {
        owner.map_or(vec![*place], |lamp| vec![lamp.index, lamps[lamp.index].into()])
    }

    fn set_attribute(&self, hall: &mut Hall, owner: Option<Object>, _: usize, value: usize) {
        match owner {
            None => hall.0 = value,
            Some(lamp) => hall.1[lamp.index] = value == 1,
        }
    }
}

/// An agent that has reached `predicate` for every target from every place, twice.
fn trained(predicate: usize) -> Agent<Lamps> {
    let mut agent = Bootstrap::new().agent().unwrap();
    for number in 0..2 * PLACES * PLACES {
        let (start, goal) = ((number % PLACES, [false; PLACES]), number / PLACES % PLACES);
        let seed = Seed::new(number as u64);
        agent.solve(&Lamps::default(), &start, &[Term::new(predicate, [goal])], seed).unwrap();
    }
    agent
}

#[test]
fn raw_features_teach_the_skills_and_learned_effects_are_the_true_ones() {
    let (agent, lamps) = (trained(LIT), Lamps::default());
    let effects = agent.learn_effects(&lamps, Seed::new(0));
    assert!(effects.effort().model_calls > 0);
    for (from, to) in (0..PLACES * PLACES).map(|pair| (pair / PLACES, pair % PLACES)) {
        let start = (from, [false; PLACES]);
        let (go, light) = (Term::new(AT, [to]), Term::new(LIT, [to]));
        assert!(
            agent.try_skill(&lamps, &start, &[light], Selection::ActionValues).unwrap().reached
        );
        assert_eq!(effects.predict(&lamps, &start, go), Some((to, start.1)));
        let lit = std::array::from_fn(|lamp| lamp == to);
        assert_eq!(effects.predict(&lamps, &start, light), Some((to, lit)));
    }
    assert_eq!(effects.predict(&lamps, &(0, [false; PLACES]), Term::new(2, [])), None);
}

#[test]
fn learned_effects_lead_the_planner_to_a_skill_whose_atom_is_not_in_the_goal() {
    let agent = trained(AT);
    let informed = Lamps { effects: agent.learn_effects(&Lamps::default(), Seed::new(0)) };
    let (start, goal) = ((0, [false; PLACES]), [Term::new(LIT, [5])]);
    let plan = |lamps: &Lamps| agent.plan(lamps, &start, &goal).unwrap();
    let expected =
        [Operator::Skill(vec![Term::new(AT, [5])]), Operator::Primitive(Term::new(2, []))];
    assert_eq!(plan(&informed).operators, expected);
    assert_eq!(plan(&informed).effort.expansions, 2);
    assert!(plan(&Lamps::default()).effort.expansions > 2);
}
