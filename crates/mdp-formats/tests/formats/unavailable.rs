//! Actions that a file lists as forbidden or absent.

use mdp_core::solve::Objective;
use mdp_formats::{Format, Model, gymnasium};

use crate::{assert_noted, assert_refused, csv, listing, prism};

const CLEAN: &str = "0,0,1,1,2 / 1,0,0,1,3";

#[test]
fn a_list_reads_as_if_they_were_not_there() {
    let (clean, _) = csv(CLEAN).unwrap();
    for (rows, objective, note) in [
        ("0,1,0,1,-inf", Some(Objective::Max), "action \"1\": its reward is -inf"),
        ("0,1,0,0.5,−∞ / 0,1,1,0.5,9 / 1,1,0,0.2,-Infinity", Some(Objective::Max), "like 1 more"),
        ("0,1,0,1,Inf", Some(Objective::Min), "its cost is inf"),
        ("0,1,0,0,0 / 0,1,1,0.0,0", None, "action \"1\": it has no outcome"),
        ("0,1,0,0,-inf / 0,0,0,0,inf", None, "it has no outcome"),
    ] {
        let (model, notes) = csv(&format!("{CLEAN} / {rows}")).unwrap();
        assert_eq!(
            (listing(&model), model.implied_objective()),
            (listing(&clean), objective),
            "{rows}"
        );
        assert_noted(&notes, note);
        let is_warned = Format::Stored.losses(&model).iter().any(|note| note.changes_values());
        assert_eq!(is_warned, objective.is_some());
    }
}

#[test]
fn json_and_prism_files_read_as_if_they_were_not_there() {
    let json = |outcomes: &str| {
        gymnasium::read(format!("[[[[1,1,2,0]],{outcomes}],[[[1,0,3,0]]]]").as_bytes()).unwrap().0
    };
    let tra = |probability: &str, reward: &str| {
        let tra = format!("mdp\n0 0 1 1\n0 1 0 {probability}\n1 0 0 1");
        let rewards = format!("0 0 1 2\n0 1 0 {reward}\n1 0 0 3");
        prism::read(&*tra, "0=\"init\"", &[&*rewards]).unwrap()
    };
    let cases: [(Model, _); 7] = [
        (json("[[1,0,-Infinity,false]]"), Some(Objective::Max)),
        (json("[[1,0,Infinity,false]]"), Some(Objective::Min)),
        (json("[[1,0,\"np.float64(-inf)\",false]]"), Some(Objective::Max)),
        (json("[[0,0,0,false],[0,1,0,false]]"), None),
        (json("[]"), None),
        (tra("1", "Infinity"), Some(Objective::Min)),
        (tra("0", "0"), None),
    ];
    let clean = listing(&csv(CLEAN).unwrap().0);
    for (model, objective) in cases {
        assert_eq!((&listing(&model), model.implied_objective()), (&clean, objective));
    }
}

/// The reader takes 64 KiB at a time, so the word and the escapes are moved across that edge.
#[test]
fn infinity_is_a_number_only_outside_strings_wherever_it_falls() {
    let text =
        r#"{"action_names":["\"Infinity\\","-Infinity"],"P":[[[[1,0,1,0]],[[1,0,-Infinity,0]]]]}"#;
    for shift in 0..text.len() {
        let padded = " ".repeat((1 << 16) - shift) + text;
        let (model, _) = gymnasium::read(padded.as_bytes()).unwrap();
        assert!(model.action_names().iter().eq(["\"Infinity\\", "-Infinity"]));
        assert_eq!(model.table().choice_count(), 1);
    }
}

#[test]
fn a_state_without_an_action_is_terminal_only_if_its_rows_are_all_zeros() {
    let (model, notes) = csv("a,x,b,1,1 / b,x,a,0,0 / b,y,b,0,0").unwrap();
    assert!(model.table().is_terminal(model.state("b").unwrap()));
    assert_noted(&notes, "terminal and worth 0: \"b\"");
    for rows in ["b,x,a,1,-inf", "b,x,a,0,0 / b,y,a,0,-inf", "b,x,a,0,10"] {
        assert_refused(
            csv(&format!("a,x,b,1,1 / {rows}")),
            "state \"b\": every action is forbidden",
        );
    }
}

#[test]
fn infinite_rewards_of_both_signs_are_refused() {
    for rows in ["a,y,a,1,-inf / a,z,a,1,inf", "a,y,a,0.5,-inf / a,y,b,0.5,inf"] {
        assert_refused(csv(&format!("a,x,b,1,1 / {rows}")), "line 4: state \"a\", action");
    }
}
