use std::collections::BTreeMap;

use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};
use mdp_formats::prism::Part;
use mdp_formats::{Format, Model, Names, drn, gymnasium, prism, stored, transition_list};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::listing;

const STATES: usize = 5;

fn names(count: usize) -> impl Strategy<Value = Names> {
    let name = prop_oneof![
        "[=+@'\" ,;#\t\r\n1aé\u{a0}\u{feff}-]{1,4}",
        "[0-9]{1,2}",
        "[01][.,]0",
        "[a-z]{1,2}"
    ];
    let names = btree_set(name, count).prop_map(Vec::from_iter).prop_shuffle();
    names.prop_map(Names::from_iter)
}

/// Any model with at least one transition, awkward names and numbers of every size.
fn models() -> impl Strategy<Value = Model> {
    let state = || (0..STATES as u32).prop_map(StateId);
    let reward = prop_oneof![
        -9e3..9e3,
        Just(0.0),
        Just(1.234),
        prop::num::f64::NORMAL.prop_map(|x| x / 8.0)
    ];
    let outcomes = vec((state(), 1e-9..1.0, reward), 1..4);
    let choices = btree_map((state(), (0..3_u32).prop_map(ActionId)), outcomes, 1..10);
    let starts = vec((state(), 0.1..1.0), 0..3);
    (choices, starts, names(STATES), names(3), 0..8_u32).prop_map(
        |(choices, starts, states, actions, done)| {
            let mut builder = MdpBuilder::new(STATES);
            for ((state, action), outcomes) in choices {
                let sum: f64 = outcomes.iter().map(|&(_, weight, _)| weight).sum();
                let outcomes = outcomes
                    .iter()
                    .map(|&(next, weight, reward)| Outcome::new(next, weight / sum, reward));
                builder.action(state, action, outcomes).unwrap();
            }
            let mdp = builder.build().unwrap().with_starts(starts).unwrap();
            Model::new(mdp, states, actions)
                .unwrap()
                .with_done(|state, _, o| state.0 + o.next.0 == done)
        },
    )
}

pub(crate) fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

pub(crate) fn prism_files(model: &Model) -> [Vec<u8>; 4] {
    Part::ALL.map(|part| written(|out| prism::write(model, part, out)))
}

/// For each state, the mass on each next state and the mean reward of each choice.
fn behaviour(model: &Model, state: StateId) -> Vec<(BTreeMap<StateId, f64>, f64, f64)> {
    let mdp = model.mdp().unwrap();
    let choices = mdp.choices(state).map(|choice| {
        let mut masses = BTreeMap::new();
        choice.outcomes().for_each(|o| *masses.entry(o.next).or_default() += o.probability);
        let scale = choice.rewards.iter().fold(0.0, |most: f64, reward| most.max(reward.abs()));
        (masses, choice.expected_reward(), scale)
    });
    choices.collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn stored_keeps_everything(model in models()) {
        prop_assert_eq!(stored::read(&written(|out| stored::write(&model, out))[..])?, model);
    }

    #[test]
    fn a_transition_list_keeps_every_transition(model in models()) {
        for bytes in [written(|out| transition_list::write(&model, out)), written(|out| transition_list::write_tabs(&model, out))] {
            let (copy, _) = transition_list::read(&bytes[..])?;
            prop_assert_eq!(listing(&copy), listing(&model));
            let notes = Format::TransitionList.losses(&model);
            let tells_of_lost_states = notes.iter().any(|note| note.to_string().contains("nothing leads to"));
            prop_assert_eq!(copy.state_names().len() < STATES, tells_of_lost_states);
        }
    }

    #[test]
    fn gymnasium_keeps_transitions_names_and_starts(model in models()) {
        let (copy, notes) = gymnasium::read(&written(|out| gymnasium::write(&model, out))[..])?;
        prop_assert_eq!(listing(&copy), listing(&model));
        prop_assert_eq!(copy.state_names(), model.state_names());
        prop_assert_eq!(copy.table().starts(), model.table().starts());
        prop_assert!(notes.is_empty());
    }

    #[test]
    fn drn_keeps_what_the_explicit_files_keep(model in models()) {
        let [tra, lab, rewards @ ..] = prism_files(&model);
        let explicit = crate::prism::read(tra, lab, &rewards)?;
        let (copy, _) = drn::read(&written(|out| drn::write(&model, out))[..], drn::Rewards::Sole)?;
        prop_assert_eq!(listing(&copy), listing(&explicit));
        prop_assert_eq!(copy.table().starts(), explicit.table().starts());
        prop_assert_eq!(copy.labels().len(), explicit.labels().len());
        prop_assert!(copy.labels().iter().all(|label| explicit.labels().contains(label)));
    }

    #[test]
    fn prism_keeps_what_each_choice_does(model in models()) {
        let [tra, lab, rewards @ ..] = prism_files(&model);
        let copy = crate::prism::read(tra, lab, &rewards)?;
        let goals = copy.labels().iter().find(|label| label.name == "goal").map_or(Vec::new(), |label| label.states.clone());
        let copy = copy.with_goals(&goals)?;
        prop_assert_eq!(&stored::read(&written(|out| stored::write(&copy, out))[..])?, &copy);
        prop_assert_eq!(copy.table().state_count(), model.mdp()?.state_count());
        let starts = |model: &Model| Vec::from_iter(model.table().starts().iter().map(|s| s.0));
        if starts(&model).is_empty() {
            prop_assert_eq!(starts(&copy).len(), 1);
        } else {
            prop_assert_eq!(starts(&copy), starts(&model));
        }
        for state in copy.table().states() {
            let (before, after) = (behaviour(&model, state), behaviour(&copy, state));
            prop_assert_eq!(before.len(), after.len());
            for (masses, reward, scale) in before {
                let is_kept = after.iter().any(|(other, paid, _)| {
                    masses.keys().eq(other.keys())
                        && masses.values().zip(other.values()).all(|(a, b)| (a - b).abs() < 1e-14)
                        && (reward - paid).abs() <= 1e-14 * scale
                });
                prop_assert!(is_kept);
            }
        }
    }
}

#[test]
fn no_written_name_is_a_formula() {
    let text = "state,action,next_state,probability,reward\n=1+1,@x,'a,1,-1\n-1,+y,\" =2\",1,0\n";
    let (model, _) = transition_list::read(text.as_bytes()).unwrap();
    let copy = String::from_utf8(written(|out| transition_list::write(&model, out))).unwrap();
    assert!(copy.ends_with("\n'=1+1,'@x,''a,1,-1,true\n-1,'+y,\"' =2\",1,0,true\n"), "{copy}");
}
