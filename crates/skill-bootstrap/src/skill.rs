//! A skill: what it can choose from, and the value of each choice.

use std::collections::HashMap;

use hashbrown::DefaultHashBuilder;

use crate::model::argument_lists;
use crate::{Domain, Object, Operator, Symbol, Term};

/// A learned policy for every goal of one type.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Skill {
    goal_type: Vec<usize>,
    pub(crate) choices: Vec<Choice>,
    /// For each feature that was met, its weight in the value of each choice.
    #[cfg_attr(feature = "serde", serde(serialize_with = "in_order"))]
    weights: Weights,
    /// Which choices led to success when the skill was last evaluated.
    pub(crate) used: Vec<bool>,
}

type Weights = HashMap<u64, Vec<Weight>, DefaultHashBuilder>;

/// Equal skills are stored as the same bytes.
#[cfg(feature = "serde")]
fn in_order<S: serde::Serializer>(weights: &Weights, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(std::collections::BTreeMap::from_iter(weights))
}

#[cfg(feature = "serde")]
mdp_core::deserialize_checked!(Skill {
    goal_type: Vec<usize>,
    choices: Vec<Choice>,
    weights: Weights,
    used: Vec<bool>,
});

#[cfg(feature = "serde")]
impl Skill {
    fn is_sound(&self) -> bool {
        let is_row = |row: &Vec<Weight>| {
            row.len() == self.choices.len() && row.iter().all(|weight| weight.value.is_finite())
        };
        !self.goal_type.is_empty()
            && self.used.len() == self.choices.len()
            && self.weights.values().all(is_row)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Weight {
    value: f64,
    updates: u32,
}

/// A primitive or another skill, with a role in place of each argument.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Choice {
    pub(crate) is_skill: bool,
    pub(crate) symbol: usize,
    roles: Vec<usize>,
}

impl Choice {
    /// An action without arguments.
    #[cfg(test)]
    pub(crate) fn primitive(symbol: usize) -> Self {
        Self { is_skill: false, symbol, roles: Vec::new() }
    }

    /// The action or the skill `symbol`, with every assignment of `roles` that has the right kinds.
    pub(crate) fn all<D: Domain>(
        is_skill: bool,
        symbol: usize,
        roles: &[Object],
    ) -> impl Iterator<Item = Self> + use<D> {
        let of_kind = |kind| (0..roles.len()).filter(|&role| roles[role].kind == kind).collect();
        let lists = argument_lists(symbols::<D>(is_skill)[symbol].parameters, of_kind);
        lists.into_iter().map(move |roles| Self { is_skill, symbol, roles })
    }

    /// `None` if the domain did not keep its promise that roles keep their kinds.
    pub(crate) fn term<D: Domain>(&self, roles: &[Object]) -> Option<Term> {
        let mut term = Term::new(self.symbol, []);
        let kinds = symbols::<D>(self.is_skill)[self.symbol].parameters;
        for ((argument, &role), &kind) in term.arguments.iter_mut().zip(&self.roles).zip(kinds) {
            *argument = roles.get(role).filter(|object| object.kind == kind)?.index;
        }
        Some(term)
    }

    pub(crate) fn operator<D: Domain>(&self, roles: &[Object]) -> Option<Operator> {
        let term = self.term::<D>(roles)?;
        Some(if self.is_skill { Operator::Skill(vec![term]) } else { Operator::Primitive(term) })
    }
}

fn symbols<D: Domain>(of_skills: bool) -> &'static [Symbol] {
    if of_skills { D::PREDICATES } else { D::ACTIONS }
}

impl Skill {
    pub(crate) fn untrained(goal_type: Vec<usize>, choices: Vec<Choice>) -> Self {
        Self { goal_type, used: vec![false; choices.len()], choices, weights: Weights::default() }
    }

    /// The predicates of its goal, by their place in [`Domain::PREDICATES`].
    pub fn goal_type(&self) -> &[usize] {
        &self.goal_type
    }

    /// The predicates whose skills it was seen to call when it was last evaluated, in ascending order.
    pub fn skills_called(&self) -> Vec<usize> {
        self.symbols_used(true)
    }

    /// The primitive actions that it was seen to take itself, in ascending order.
    pub fn actions_taken(&self) -> Vec<usize> {
        self.symbols_used(false)
    }

    fn symbols_used(&self, of_skills: bool) -> Vec<usize> {
        let used = self
            .choices
            .iter()
            .zip(&self.used)
            .filter(|&(choice, &used)| used && choice.is_skill == of_skills);
        let mut symbols: Vec<usize> = used.map(|(choice, _)| choice.symbol).collect();
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    }

    /// Q(s, a) for every choice a, from the `features` of s. They are written in `buffer`.
    pub(crate) fn values<'a>(&self, features: &[u64], buffer: &'a mut Vec<f64>) -> &'a [f64] {
        buffer.clear();
        buffer.resize(self.choices.len(), 0.0);
        for weights in features.iter().filter_map(|feature| self.weights.get(feature)) {
            buffer.iter_mut().zip(weights).for_each(|(value, weight)| *value += weight.value);
        }
        buffer
    }

    /// The best Q(s, a), clamped to the range of true values, from 0 to 1, so that bootstrapping
    /// cannot diverge.
    pub(crate) fn value(&self, features: &[u64], buffer: &mut Vec<f64>) -> f64 {
        self.values(features, buffer).iter().copied().fold(0.0, f64::max).min(1.0)
    }

    /// Linear Q-learning, w += α (target − Q(s, a)) φ, with the step shared among the active features in
    /// inverse proportion to their updates so far. Rare features then learn the exceptions, and
    /// common features keep the general rule.
    pub(crate) fn learn(&mut self, features: &[u64], choice: usize, target: f64, rate: f64) {
        let (mut value, mut total) = (0.0, 0.0);
        for &feature in features {
            let weights = self.weights.entry(feature);
            let weight =
                &mut weights.or_insert_with(|| vec![Weight::default(); self.choices.len()])[choice];
            weight.updates = weight.updates.saturating_add(1);
            value += weight.value;
            total += 1.0 / f64::from(weight.updates);
        }
        let step = rate * (target - value);
        for feature in features {
            if let Some(weights) = self.weights.get_mut(feature) {
                let weight = &mut weights[choice];
                weight.value += step / (total * f64::from(weight.updates));
            }
        }
    }

    pub(crate) fn fits<D: Domain>(&self) -> bool {
        let is_known = |choice: &Choice| {
            let symbol = symbols::<D>(choice.is_skill).get(choice.symbol);
            symbol.is_some_and(|symbol| symbol.parameters.len() == choice.roles.len())
        };
        self.goal_type.iter().all(|&predicate| predicate < D::PREDICATES.len())
            && self.choices.iter().all(is_known)
    }
}

pub(crate) fn goal_type(goal: &[Term]) -> Vec<usize> {
    goal.iter().map(|atom| atom.symbol).collect()
}

pub(crate) fn find<'a>(skills: &'a [Skill], goal: &[Term]) -> Option<&'a Skill> {
    skills.iter().find(|skill| skill.goal_type.iter().eq(goal.iter().map(|atom| &atom.symbol)))
}

/// Whether `caller` can reach a skill of `goal_type` through one call or more.
pub(crate) fn can_call(skills: &[Skill], caller: &Skill, goal_type: &[usize]) -> bool {
    let mut pending = vec![caller];
    let mut seen = Vec::new();
    while let Some(skill) = pending.pop() {
        for choice in skill.choices.iter().filter(|choice| choice.is_skill) {
            if !seen.contains(&choice.symbol) {
                seen.push(choice.symbol);
                if let Some(callee) = skills.iter().find(|it| it.goal_type == [choice.symbol]) {
                    pending.push(callee);
                }
            }
        }
    }
    seen.iter().any(|&predicate| goal_type == [predicate])
}
