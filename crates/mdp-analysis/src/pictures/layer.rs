//! One thing to show of every state, whatever the layout.

use mdp_core::hierarchy::OptionSet;
use mdp_core::{ActionId, FiniteMdp, StateId};
use mdp_formats::Names;
use mdp_report::{ColourScale, Marker};

use crate::model::only_idles;
use crate::text::printable;

/// A key lists at most this many categories.
pub(crate) const MOST_LISTED: usize = 32;
/// More actions than this are drawn as amounts, if their names are numbers.
const MOST_COLOURED_AMOUNTS: usize = 8;

/// One picture. Its vectors have an entry for each named state, and may have more.
pub(crate) struct Layer {
    pub(super) title: String,
    pub(super) paint: Paint,
    /// What is done in each state.
    pub(super) actions: Option<Vec<Option<ActionId>>>,
    /// Whether the paint gives way to colours for the actions, where arrows cannot show them all.
    is_about_actions: bool,
    pub(super) marks: Vec<(StateId, Marker)>,
}

pub(super) enum Paint {
    Nothing,
    /// NaN is no value.
    Values(Vec<f64>, ColourScale),
    Categories {
        of_states: Vec<Option<usize>>,
        /// What the key calls the first categories.
        names: Vec<String>,
        /// What a category is, if they are known by their numbers.
        noun: Option<&'static str>,
    },
}

impl Layer {
    /// Only the states.
    pub(crate) fn bare(title: impl Into<String>) -> Self {
        let title = title.into();
        Self {
            title,
            paint: Paint::Nothing,
            actions: None,
            is_about_actions: false,
            marks: Vec::new(),
        }
    }

    pub(crate) fn values(
        title: impl Into<String>,
        values: impl Into<Vec<f64>>,
        scale: ColourScale,
    ) -> Self {
        Self { paint: Paint::Values(values.into(), scale), ..Self::bare(title) }
    }

    /// Numbered groups, each of which is a `noun`. The key gives the `descriptions` of the first.
    pub(crate) fn groups(
        title: impl Into<String>,
        noun: &'static str,
        of_states: impl IntoIterator<Item = usize>,
        descriptions: &[Option<String>],
    ) -> Self {
        let name = |(number, words): (usize, &Option<String>)| match words {
            Some(words) => format!("{number}: {words}"),
            None => number.to_string(),
        };
        let names = descriptions.iter().enumerate().take(MOST_LISTED).map(name).collect();
        let of_states = of_states.into_iter().map(Some).collect();
        Self {
            paint: Paint::Categories { of_states, names, noun: Some(noun) },
            ..Self::bare(title)
        }
    }

    /// Which of some named things each state chooses. Only those that are chosen get a colour.
    pub(crate) fn choices<'a>(
        title: impl Into<String>,
        of_states: Vec<Option<usize>>,
        name: impl Fn(usize) -> &'a str,
    ) -> Self {
        let used = distinct(of_states.iter().flatten().copied());
        Self { paint: Paint::among(&used, of_states, name), ..Self::bare(title) }
    }

    /// Which of the `names` each state has. Layers with the same names have the same colours.
    pub(crate) fn named(
        title: impl Into<String>,
        of_states: Vec<Option<usize>>,
        names: &[&str],
    ) -> Self {
        let all = Vec::from_iter(0..names.len());
        Self { paint: Paint::among(&all, of_states, |at| names[at]), ..Self::bare(title) }
    }

    /// Where an `option` may start, and what it does there.
    pub(crate) fn option(title: impl Into<String>, options: &OptionSet, option: usize) -> Self {
        let mut actions = vec![None; options.state_count()];
        for &(state, action) in options.policy(option) {
            actions[state.index()] = Some(action);
        }
        let may_start = actions.iter().map(|action| action.map(|_| 0)).collect();
        Self::named(title, may_start, &["may start"]).acting(actions)
    }

    /// Shows the action of each state. A maze shows it as arrows over the paint. Any other layout
    /// needs its colours for the actions.
    pub(crate) fn acting(self, actions: Vec<Option<ActionId>>) -> Self {
        Self { is_about_actions: true, ..self.pointing(actions) }
    }

    /// Adds arrows for those of the `actions` that have a direction, and keeps the paint.
    pub(crate) fn pointing(self, actions: Vec<Option<ActionId>>) -> Self {
        Self { actions: Some(actions), ..self }
    }

    pub(crate) fn marked(
        mut self,
        marker: Marker,
        states: impl IntoIterator<Item = StateId>,
    ) -> Self {
        self.marks.extend(states.into_iter().map(|state| (state, marker)));
        self
    }

    /// Gives the layers that show actions one colour for each, the same in all.
    pub(super) fn paint_actions(layers: &mut [Self], names: &Names) {
        let mut layers = Vec::from_iter(layers.iter_mut().filter(|layer| layer.is_about_actions));
        let taken = layers.iter().flat_map(|layer| layer.actions.iter().flatten().flatten());
        let used = distinct(taken.map(|action| action.index()));
        let amounts = amounts(names);
        let spanned = |all: &Vec<f64>| {
            ColourScale::spanning("action", used.iter().map(|&action| &all[action]))
        };
        let scale = amounts.as_ref().map(|all| (all, spanned(all)));
        for layer in &mut layers {
            let Some(actions) = &layer.actions else { continue };
            let actions = actions.iter().map(|action| action.map(ActionId::index));
            layer.paint = match &scale {
                Some((amounts, scale)) => {
                    let amounts =
                        actions.map(|action| action.map_or(f64::NAN, |action| amounts[action]));
                    Paint::Values(amounts.collect(), scale.clone())
                }
                None => Paint::among(&used, actions.collect(), |action| &names[action]),
            };
        }
    }

    /// Whether its colours stand for numbers, where arrows alone cannot show the actions of these `names`.
    pub(super) fn shows_numbers(&self, names: &Names) -> bool {
        if self.is_about_actions {
            amounts(names).is_some()
        } else {
            matches!(self.paint, Paint::Values(..))
        }
    }

    /// Takes the actions out of the states in which a run is over, such as a lake's holes.
    pub(super) fn without_idling(mut self, mdp: &FiniteMdp) -> Self {
        for (state, action) in mdp.states().zip(self.actions.iter_mut().flatten()) {
            action.take_if(|_| only_idles(mdp, state));
        }
        self
    }

    /// Whether the layer shows anything of `state`, marks aside.
    pub(super) fn covers(&self, state: StateId) -> bool {
        match (&self.actions, &self.paint) {
            (Some(actions), _) if self.is_about_actions => actions[state.index()].is_some(),
            (_, Paint::Nothing) => true,
            (_, Paint::Values(values, _)) => !values[state.index()].is_nan(),
            (_, Paint::Categories { of_states, .. }) => of_states[state.index()].is_some(),
        }
    }
}

impl Paint {
    /// One category for each of the `used` numbers, which ascend.
    fn among<'a>(
        used: &[usize],
        mut of_states: Vec<Option<usize>>,
        name: impl Fn(usize) -> &'a str,
    ) -> Self {
        for chosen in &mut of_states {
            *chosen = chosen.and_then(|chosen| used.binary_search(&chosen).ok());
        }
        let names = used.iter().take(MOST_LISTED).map(|&chosen| printable(name(chosen))).collect();
        Self::Categories { of_states, names, noun: None }
    }
}

/// The actions as numbers, if there are many and all are named so.
fn amounts(names: &Names) -> Option<Vec<f64>> {
    let amounts = names.iter().map(|name| name.parse().ok().filter(|it: &f64| it.is_finite()));
    amounts.collect::<Option<Vec<_>>>().filter(|all| all.len() > MOST_COLOURED_AMOUNTS)
}

fn distinct(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut is_used = Vec::new();
    for number in numbers {
        is_used.resize(is_used.len().max(number + 1), false);
        is_used[number] = true;
    }
    (0..is_used.len()).filter(|&number| is_used[number]).collect()
}

/// The mean of the `values` of those `states` that have one, or else NaN.
pub(super) fn mean(values: &[f64], states: &[StateId]) -> f64 {
    let known = states.iter().map(|state| values[state.index()]).filter(|value| !value.is_nan());
    let count = known.clone().count() as f64;
    known.map(|value| value / count).reduce(|sum, part| sum + part).unwrap_or(f64::NAN)
}

/// What most of the `states` have, of those that have anything.
pub(super) fn commonest<T: Copy + Ord>(of_states: &[Option<T>], states: &[StateId]) -> Option<T> {
    if let [only] = states {
        return of_states[only.index()];
    }
    let mut all = Vec::from_iter(states.iter().filter_map(|state| of_states[state.index()]));
    all.sort_unstable();
    all.chunk_by(T::eq).max_by_key(|run| run.len()).map(|run| run[0])
}
