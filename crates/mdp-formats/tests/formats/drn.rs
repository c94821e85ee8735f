//! DRN, as Storm exports it and as people type it.

use mdp_core::StateId;
use mdp_core::solve::EndlessRuns;
use mdp_formats::drn::{self, Rewards};
use mdp_formats::{Model, ReadError};

use crate::{assert_refused, csv, listing};

/// The last of its three reward structures has no name.
pub(crate) const EXPORTED: &str = "// Exported\n@type: MDP\n@value_type: rational\n@parameters\n\n\
    @reward_models\nfuel time  \n@nr_states\n2\n@nr_choices\n3\n@model\n\
    state 0 [1, 0, 7] init\n//[x=0]\n\taction go [2, 5, 0]\n\t\t0 : 1/4\n\t\t1 : 3/4\n\
    \taction go [0, 6, 0]\n\t\t1 : 1\n\
    state 1 [0, 0, 0] done \"(x // 2 = 1)\"\n\taction __NOLABEL__ [0, 0, 0]\n\t\t1 : 1\n";

fn read(text: &str, name: &str) -> Result<Model, ReadError> {
    Ok(drn::read(text.as_bytes(), Rewards::Named(name))?.0)
}

#[test]
fn a_step_pays_its_state_and_its_action() {
    let model = read(EXPORTED, "fuel").unwrap();
    let wanted = csv("0,go,0,0.25,3 / 0,go,1,0.75,3 / 0,go_1,1,1,1 / 1,0,1,1,0").unwrap().0;
    assert_eq!(listing(&model), listing(&wanted));
    assert_eq!(model.table().starts(), [(StateId(0), 1.0)]);
    assert_eq!(model.endless_runs(), EndlessRuns::Infinite);
    let labels = Vec::from_iter(model.labels().iter().map(|label| &label.name));
    assert_eq!(labels, ["init", "done", "(x // 2 = 1)"]);
}

#[test]
fn a_structure_is_chosen_by_name_or_number_and_never_guessed() {
    let first_reward = |text, name| read(text, name).unwrap().table().choice(0).rewards[0];
    let stripped = EXPORTED.replace("time  ", "time");
    let unnamed_first = EXPORTED.replace("fuel time  ", " fuel time ");
    for (text, name, reward) in [
        (EXPORTED, "time", 5.0),
        (EXPORTED, "3", 7.0),
        (&stripped, "time", 5.0),
        (&unnamed_first, "time", 7.0),
    ] {
        assert_eq!(first_reward(text, name), reward);
    }
    assert_refused(drn::read(EXPORTED.as_bytes(), Rewards::Sole), "\"fuel\", \"time\", \"3\"");
    assert_refused(read(EXPORTED, "cost"), "no reward structure \"cost\"");
    let (unpaid, _) = drn::read(EXPORTED.as_bytes(), Rewards::Ignored).unwrap();
    assert!(unpaid.table().sparse_rows().rewards.iter().all(|&reward| reward == 0.0));
}

#[test]
fn typed_and_saved_forms_agree() {
    let wanted = read(EXPORTED, "fuel").unwrap();
    for text in [
        EXPORTED.replace('\n', "\r\n"),
        EXPORTED.replace("\n\n", "\n").replace('\t', "  "),
        EXPORTED.replace('\n', " \n\n").replace("time   ", "time"),
        EXPORTED.replace(" : ", ":").replace(" [", "[").replace(", ", ","),
        EXPORTED
            .replace("@type: MDP", "@Type:mdp")
            .replace("state ", "State ")
            .replace("action", "ACTION"),
        EXPORTED.replace("@nr_states\n", "@nr_states: ").replace("@nr_choices\n3\n", ""),
        format!("\u{feff}My model\n{}", EXPORTED.replace("1/4", "0.25 // a quarter")),
    ] {
        assert_eq!(read(&text, "fuel").as_ref(), Ok(&wanted), "{text}");
    }
    let chain = "@type: DTMC\n@nr_states\n2\n@model\nstate 0 [4]\n0 : 0.5\n1 : 0.5\nstate 1 [3]\n";
    let (chain, _) = drn::read(chain.as_bytes(), Rewards::Sole).unwrap();
    assert_eq!(listing(&chain), listing(&csv("0,0,0,0.5,4 / 0,0,1,0.5,4 / 1,0,1,1,3").unwrap().0));
}

#[test]
fn other_models_and_faults_are_named() {
    for (old, new, message) in [
        ("MDP", "CTMC", "continuous time"),
        ("MDP", "Markov Automaton", "continuous time"),
        ("MDP", "POMDP", "POMDP"),
        ("MDP", "DTMC", "line 18: the type is DTMC"),
        ("rational", "double-interval", "interval"),
        ("@parameters\n\n", "@parameters\np q\n", "parameters"),
        ("@nr_states\n2", "@nr_states\n3", "announces 3 states"),
        ("@nr_choices\n3", "@nr_choices\n4", "announces 4 choices"),
        ("@nr_states\n2", "@nr_states\n99999999999", "limit"),
        ("state 1", "state 0", "state 1 comes next"),
        ("1 : 3/4", "2 : 3/4", "line 17: there is no state 2"),
        ("1 : 3/4", "1 : 1/4", "line 15: state \"0\", action \"go\": the probabilities sum to 0.5"),
        ("[2, 5, 0]", "[2, 5]", "hold 2 rewards"),
        ("[2, 5, 0]", "[x, 5, 0]", "the reward \"x\""),
    ] {
        assert_refused(read(&EXPORTED.replacen(old, new, 1), "fuel"), message);
    }
    for length in 0..EXPORTED.trim_end().len() {
        assert!(read(&EXPORTED[..length], "fuel").is_err(), "{length}");
    }
}
