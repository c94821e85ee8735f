//! Running operators, in the model or in the world.

use mdp_core::Rng;

use crate::model::{Model, Trace};
use crate::{Domain, FeatureSet, Operator, Skill, Term, skill};

/// A skill that loops back to a state takes its next best choice there. After this many such
/// returns it has failed, since it is unlikely to find its way.
const MAX_REVISITS: u32 = 4;

/// How a skill picks its next operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// By Q(s, a), which needs no model. Agents work this way.
    ActionValues,
    /// By simulating every operator and comparing V(s) after each, which the paper argues against.
    LookAhead,
}

/// How the run of an operator ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Done,
    /// Nothing happened, so the caller can try something else.
    Refused,
    Failed,
}

/// Runs primitives and skills, and counts what that costs.
pub(crate) struct Executor<'a, D> {
    pub(crate) model: Model<'a, D>,
    pub(crate) skills: &'a [Skill],
    pub(crate) selection: Selection,
    /// The source of the world's chance. Without it, actions go as the model expects.
    pub(crate) world: Option<Rng>,
    /// A buffer for the values of one state's choices.
    pub(crate) values: Vec<f64>,
    decisions: u32,
    /// The actions so far that did not go as the model expected.
    surprises: u64,
}

impl<'a, D: Domain> Executor<'a, D> {
    pub(crate) fn new(domain: &'a D, skills: &'a [Skill], decisions: u32) -> Self {
        Self {
            model: Model::new(domain),
            skills,
            selection: Selection::ActionValues,
            world: None,
            values: Vec::new(),
            decisions,
            surprises: 0,
        }
    }

    /// Takes one step of a plan. For a primitive, the plan already holds the model's answer.
    pub(crate) fn follow(
        &mut self,
        operator: &Operator,
        expected: &D::State,
        trace: &mut Trace<D::State>,
    ) {
        match *operator {
            Operator::Primitive(action) => self.act(action, expected.clone(), trace),
            Operator::Skill(_) => _ = self.step(operator, trace),
        }
    }

    fn act(&mut self, action: Term, expected: D::State, trace: &mut Trace<D::State>) {
        let next = match &mut self.world {
            Some(rng) => {
                let next = self.model.domain.act(trace.end(), action, expected.clone(), rng);
                self.surprises += u64::from(next != expected);
                next
            }
            None => expected,
        };
        trace.push(action, next);
    }

    /// Runs `operator` from the end of `trace`. A skill whose goal already holds is refused.
    pub(crate) fn step(&mut self, operator: &Operator, trace: &mut Trace<D::State>) -> Status {
        match operator {
            &Operator::Primitive(action) => {
                let Some(expected) = self.model.apply(trace.end(), action) else {
                    return Status::Refused;
                };
                self.act(action, expected, trace);
                Status::Done
            }
            Operator::Skill(goal) => match skill::find(self.skills, goal) {
                Some(skill) if !self.model.satisfies(trace.end(), goal) => {
                    self.run(skill, goal, trace, &mut Vec::new())
                }
                _ => Status::Refused,
            },
        }
    }

    /// Follows `skill` towards `goal`, and adds each of its own choices to `chosen`.
    pub(crate) fn run(
        &mut self,
        skill: &Skill,
        goal: &[Term],
        trace: &mut Trace<D::State>,
        chosen: &mut Vec<usize>,
    ) -> Status {
        // The time and the choice of each decision since a primitive of its own went astray.
        let mut decided: Vec<(usize, usize)> = Vec::new();
        let start = trace.actions.len();
        let mut returns = 0;
        for _ in 0..self.decisions {
            if self.model.satisfies(trace.end(), goal) {
                break;
            }
            // The same choice in the same state would go round the same loop for ever.
            let here = decided.iter().filter(|&&(at, _)| trace.states[at] == *trace.end());
            let tried: Vec<usize> = here.map(|&(_, choice)| choice).collect();
            returns += u32::from(!tried.is_empty());
            if returns > MAX_REVISITS {
                break;
            }
            let time = trace.actions.len();
            let surprises = self.surprises;
            let choice = match self.selection {
                Selection::ActionValues => self.take_the_best(skill, goal, &tried, trace),
                Selection::LookAhead => self.look_ahead(skill, goal, &tried, trace),
            };
            let Some(choice) = choice else {
                return if trace.actions.len() == start { Status::Refused } else { Status::Failed };
            };
            chosen.push(choice);
            decided.push((time, choice));
            // A child that reached its goal has made up for its own surprises, so a loop through it
            // is no bad luck.
            if self.surprises > surprises && !skill.choices[choice].is_skill {
                decided.clear();
            }
        }
        if self.model.satisfies(trace.end(), goal) { Status::Done } else { Status::Failed }
    }

    /// Takes the choice of highest value that is not refused. A choice of value 0 or less is not tried.
    fn take_the_best(
        &mut self,
        skill: &Skill,
        goal: &[Term],
        tried: &[usize],
        trace: &mut Trace<D::State>,
    ) -> Option<usize> {
        let values =
            skill.values(&FeatureSet::of(self.model.domain, trace.end(), goal), &mut self.values);
        let roles = self.model.roles(trace.end(), goal);
        let mut ranked: Vec<usize> = (0..values.len())
            .filter(|&choice| values[choice] > 0.0 && !tried.contains(&choice))
            .collect();
        ranked.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        for choice in ranked {
            let Some(operator) = skill.choices[choice].operator::<D>(&roles) else { continue };
            match self.step(&operator, trace) {
                Status::Done => return Some(choice),
                Status::Failed => return None,
                Status::Refused => {}
            }
        }
        None
    }

    /// Simulates every choice, and takes the one that leads to the highest V(s). It reuses that
    /// simulation, so that look-ahead is charged no more calls of the model than it needs.
    fn look_ahead(
        &mut self,
        skill: &Skill,
        goal: &[Term],
        tried: &[usize],
        trace: &mut Trace<D::State>,
    ) -> Option<usize> {
        let roles = self.model.roles(trace.end(), goal);
        let mut best_value = 0.0;
        let mut best = None;
        for (choice, template) in skill.choices.iter().enumerate() {
            if tried.contains(&choice) {
                continue;
            }
            let Some(operator) = template.operator::<D>(&roles) else { continue };
            let mut ahead = Trace::new(trace.end());
            if self.step(&operator, &mut ahead) != Status::Done {
                continue;
            }
            let value = if self.model.satisfies(ahead.end(), goal) {
                f64::INFINITY
            } else {
                let features = FeatureSet::of(self.model.domain, ahead.end(), goal);
                skill.value(&features, &mut self.values)
            };
            if value > best_value {
                best_value = value;
                best = Some((choice, ahead));
            }
        }
        let (choice, ahead) = best?;
        trace.actions.extend(ahead.actions);
        trace.states.extend(ahead.states.into_iter().skip(1));
        Some(choice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Symbol;
    use crate::skill::Choice;

    struct Lamp;

    impl Domain for Lamp {
        type State = bool;
        const ACTIONS: &[Symbol] = &[Symbol::new("wait", &[]), Symbol::new("switch", &[])];
        const PREDICATES: &[Symbol] = &[Symbol::new("lit", &[])];

        fn count(&self, _: &bool, _: usize) -> usize {
            0
        }

        fn apply(&self, &is_lit: &bool, action: Term) -> Option<bool> {
            Some(is_lit != (action.symbol == 1))
        }

        fn holds(&self, &is_lit: &bool, _: Term) -> bool {
            is_lit
        }

        fn features(&self, is_lit: &bool, _: Term, features: &mut FeatureSet) {
            features.add(is_lit);
        }
    }

    #[test]
    fn a_skill_that_comes_back_to_a_state_tries_its_next_best_choice() {
        let goal = [Term::new(0, [])];
        let mut skill = Skill::untrained(vec![0], vec![Choice::primitive(0), Choice::primitive(1)]);
        let dark = FeatureSet::of(&Lamp, &false, &goal);
        skill.learn(&dark, 0, 0.9, 1.0);
        skill.learn(&dark, 1, 0.5, 1.0);
        let mut chosen = Vec::new();
        let status =
            Executor::new(&Lamp, &[], 20).run(&skill, &goal, &mut Trace::new(&false), &mut chosen);
        assert_eq!((status, chosen), (Status::Done, vec![0, 1]));
    }

    /// Two rooms and a lamp. The door between them sticks at every first push, which the model
    /// does not know.
    struct Door;

    impl Domain for Door {
        /// Whether the agent is inside, the door is loose, and the lamp is lit.
        type State = [bool; 3];
        const ACTIONS: &[Symbol] = &[Symbol::new("push", &[]), Symbol::new("switch", &[])];
        const PREDICATES: &[Symbol] =
            &[Symbol::new("inside", &[]), Symbol::new("outside", &[]), Symbol::new("lit", &[])];

        fn count(&self, _: &[bool; 3], _: usize) -> usize {
            0
        }

        fn apply(&self, &[inside, loose, lit]: &[bool; 3], action: Term) -> Option<[bool; 3]> {
            Some([[!inside, false, lit], [inside, loose, true]][action.symbol])
        }

        fn holds(&self, &[inside, _, lit]: &[bool; 3], atom: Term) -> bool {
            [inside, !inside, lit][atom.symbol]
        }

        fn features(&self, _: &[bool; 3], _: Term, features: &mut FeatureSet) {
            features.add(());
        }

        fn act(
            &self,
            state: &[bool; 3],
            action: Term,
            expected: [bool; 3],
            _: &mut Rng,
        ) -> [bool; 3] {
            let &[inside, loose, lit] = state;
            if action.symbol == 0 && !loose { [inside, true, lit] } else { expected }
        }
    }

    #[test]
    fn surprises_inside_its_children_do_not_keep_a_skill_in_a_loop() {
        let (start, goal) = ([false; 3], [Term::new(2, [])]);
        let features = FeatureSet::of(&Door, &start, &goal);
        let preferring = |predicate, choices: Vec<Choice>| {
            let mut skill = Skill::untrained(vec![predicate], choices);
            for choice in 0..skill.choices.len() {
                skill.learn(&features, choice, 1.0 / (choice + 1) as f64, 1.0);
            }
            skill
        };
        let children = [0, 1].map(|side| preferring(side, vec![Choice::primitive(0)]));
        let calls = (0..2).flat_map(|side| Choice::all::<Door>(true, side, &[]));
        let parent = preferring(2, calls.chain([Choice::primitive(1)]).collect());

        let mut executor = Executor::new(&Door, &children, 20);
        executor.world = Some(mdp_core::Seed::new(0).rng());
        let mut chosen = Vec::new();
        let status = executor.run(&parent, &goal, &mut Trace::new(&start), &mut chosen);
        assert_eq!((status, chosen, executor.surprises), (Status::Done, vec![0, 1, 2], 2));
    }
}
