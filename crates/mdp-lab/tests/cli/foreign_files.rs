//! Files as data frames, NumPy, PRISM and Storm write them.

use crate::{Desk, MACHINE};

const LABELS: &str = "0=\"init\" 1=\"done\"\n0: 0\n1: 1\n";
const TO_DONE: &str = "m.tra --goal done --objective min";

#[test]
fn numbers_written_as_floats_name_the_same_states() {
    let desk = Desk::with_rows("0,0,1.0,1.0,0 / 1,0,2.0,1.0,5").with("m.txt", "S.G");
    desk.solve("m.csv").value("0", 5.0);
    desk.solve("m.csv --start 0.0 --goal 1.0").start(0.0);
    desk.solve("m.txt --goal 0.0,1.0").start(-1.0);
}

#[test]
fn sound_models_are_read() {
    let desk = Desk::new()
        .with("numpy.csv", "# state,action,next_state,probability,reward,done\na,x,a,1.0e+00,2.0e+00,1.000000000000000000e+00")
        .with("chain.csv", "state,next_state,probability,reward\na,a,0.5,1\na,b,0.5,1\nb,a,0.2,1\nb,c,0.8,1")
        .with("cards.json", "[[[[0.4,-1,1,true],[0.6,-1,-1,true]],[[0.5,1,0,false],[0.5,-1,0.2,true]]],[[[0.75,-1,1,true],[0.25,-1,-1,true]]]]")
        .with("keys.json", r#"{"P":[[[[1,0,8,true]]]],"gamma":0.5}"#);
    desk.solve("numpy.csv").value("a", 2.0);
    desk.solve("chain.csv").value("a", 3.75).value("b", 1.75);
    desk.solve("cards.json").value("0", 0.35).value("1", 0.5).action("0", "1");
    desk.solve("keys.json").says("\"gamma\"");
}

#[test]
fn forbidden_and_absent_actions_are_never_taken() {
    for rows in
        ["good,fix,good,1,-inf / worn,rest,worn,1,-inf", "good,fix,good,0,0 / good,fix,worn,0,0"]
    {
        let solved = Desk::with_rows(&format!("{MACHINE} / {rows}")).solve("m.csv --discount 0.9");
        solved.value("good", 710.0 / 29.0).value("worn", 610.0 / 29.0).says("\"fix\"");
        solved.action("good", "run").action("worn", "fix");
    }
}

#[test]
fn an_infinitely_good_action_is_never_dropped() {
    let [costs, rewards] =
        ["inf", "-inf"].map(|it| Desk::with_rows(&format!("a,x,b,1,2 / a,y,b,1,{it}")));
    costs.solve("m.csv --objective min").value("a", 2.0);
    for command in ["solve", "compare"] {
        costs.refuses(&format!("{command} m.csv"), "infinitely good");
        rewards.refuses(&format!("{command} m.csv --objective min"), "infinitely good");
    }
    assert!(costs.succeeds("convert m.csv m.mdpb").err.contains("warning: the copy lacks"));
}

#[test]
fn a_written_choice_has_one_reward_and_a_written_model_a_start() {
    let desk = Desk::with_rows("0,0,1,0.25,8 / 0,0,2,0.75,0")
        .with("other.tra", "3 3 4\n0 0 1 0.5\n0 0 2 0.5\n1 0 1 1\n2 0 2 1\n");
    assert!(desk.succeeds("convert m.csv m.tra").err.contains("--start"));
    // Other odds give the same value only if each outcome bears the mean.
    desk.solve("other.tra --labels m.lab --rewards m.trew --goal goal --objective max").start(2.0);
}

#[test]
fn rewards_are_read_as_prism_and_storm_mean_them() {
    let parallel = "2 3\n0 1 0.5 ride\n0 1 0.5 walk\n1 1 1\n";
    for (tra, trew, value) in [
        (parallel, "# Reward structure \"fare\"\n2 1\n0 1 6\n", 3.0),
        (parallel, "2 2\n0 1 6\n0 1 2\n", 4.0),
        ("mdp\n0 0 1 1\n1 0 1 1\n", "mdp\n0 0 1 5\n", 5.0),
    ] {
        let desk = Desk::new().with("m.tra", tra).with("m.lab", LABELS).with("m.trew", trew);
        desk.solve(TO_DONE).start(value);
    }
}

#[test]
fn one_reward_structure_is_found_and_several_need_a_choice() {
    let model = || Desk::new().with("m.tra", "2 2 2\n0 0 1 1 go\n1 0 1 1\n").with("m.lab", LABELS);
    let desk = model().with("m1.srew", "# Reward structure \"time\"\n2 1\n0 1\n");
    desk.solve(TO_DONE).start(1.0).says("m1.srew");

    let desk = desk.with("m2.trew", "# Reward structure \"fuel\"\n2 2 1\n0 0 1 10\n");
    desk.refuses(&format!("solve {TO_DONE}"), "\"m1.srew\", \"m2.trew\"");
    desk.solve(&format!("{TO_DONE} --rewards m2.trew")).start(10.0);
    let both = desk.solve(&format!("{TO_DONE} --rewards m1.srew --rewards m2.trew"));
    both.start(11.0).says("added up: \"time\", \"fuel\"");
    // Now the second file belongs to another model.
    desk.with("m2.tra", "").solve(TO_DONE).start(1.0);

    model()
        .with("m.time.state.rew", "0 1")
        .refuses(&format!("solve {TO_DONE}"), "m.time.state.rew");
}

#[test]
fn a_refusal_names_what_the_file_really_is() {
    let several =
        "idstatefrom,idaction,idstateto,idoutcome,probability,reward\n0,0,1,0,1,1\n0,0,1,1,1,1";
    for (name, text, cause) in [
        ("m.csv", several, "\"idoutcome\""),
        ("m.txt", "numStates 2\ntransition 0 0 0 2 0.5\ndiscount 0.9", "is not a maze"),
        ("m.npz", "PK\x03\x04", "NumPy"),
        ("m.POMDP", "discount: 0.95\nvalues: reward", "is a POMDP"),
        ("m.nm", "mdp\nmodule walker", "export the model"),
        ("m.tra", "2 2\n0 1 3\n1 1 1\n", "CTMC"),
        ("m.tra", "2 2 2 2\n- - 0 - 0\n0 0 1 1 1 go\n1 0 1 1 1\n", "POMDP"),
        ("m.tra", "2 2 3\n0 0 0 [0.4,0.6] go\n0 0 1 [0.4,0.6] go\n1 0 1 [1,1]\n", "interval"),
    ] {
        Desk::new().with(name, text).refuses(&format!("solve {name}"), cause);
    }
}

#[test]
fn no_column_of_values_vanishes() {
    let desk = Desk::with_rows("a,go,b,1,-1 / b,go,c,1,-1 / c,go,a,1,-1")
        .with("brackets.csv", "state,garden,garage\na,1,(3)\nb,2,(4.5)\nc,9,(20)")
        .with("words.csv", "state,garden,garage\na,1,near\nb,2,near\nc,9,far");
    desk.refuses("fragment m.csv --fragments 2 --values brackets.csv", "\"garage\"");
    let ran = desk.succeeds("fragment m.csv --fragments 2 --values words.csv");
    assert!(ran.err.contains("passed over: \"garage\""), "{ran:?}");
}

#[test]
fn reward_files_with_names_of_their_own_are_not_taken_for_none() {
    let desk = Desk::new()
        .with("r.tra", "2 2\n0 1 1\n1 1 1\n")
        .with("r_time.srew", "2 1\n0 1\n")
        .with("r-energy.srew", "2 1\n0 7\n");
    desk.refuses("solve r.tra --goal 1 --objective min", "r_time.srew");
}
