//! Numbered states and actions, however their numbers are written.

use mdp_formats::transition_list::{read, write, write_tabs};
use mdp_formats::{Model, Names};

use crate::round_trip::written;
use crate::{assert_noted, assert_refused, csv};

#[test]
fn every_spelling_of_a_whole_number_is_one_name() {
    let (clean, _) = csv("0,0,1,0.5,0 / 0,0,100000,0.5,0 / 1,1,-1,1,5").unwrap();
    for rows in [
        "0,0,1.0,0.5,0 / 0,0,100000.0,0.5,0 / 1,1,-1.0,1,5",
        "-0.0,0,1.,0.5,0 / 0,0.0,1e+05,0.5,0 / 1.00,1,-1,1,5",
        "0.0e+00,0.0e+00,1.000000000000000000e+00,0.5,0 / 0,0,1.0E5,0.5,0 / 1,1.0e+00,-1.0e+00,1,5",
    ] {
        assert_eq!(csv(rows).unwrap().0, clean, "{rows}");
    }
    let commas = "state;action;next_state;probability;reward\n0;0;1,0;0,5;0\n0;0;100000,0;0,5;0\n1;1;-1,0;1;5";
    let (model, notes) = read(commas.as_bytes()).unwrap();
    assert_eq!(model, clean);
    assert_noted(&notes, "are read as one");
    assert_eq!(
        ["1", "1.0", "01", "1.5"].map(|name| clean.state(name).map(|it| it.0)),
        [Some(1), Some(1), None, None]
    );
}

#[test]
fn only_names_that_mean_the_same_are_joined() {
    for (rows, names) in [
        ("0,x,1.0,1,0 / 1,x,end,1,0", &["0", "1", "end"][..]),
        ("0.5,x,1.0,1,0 / 1,x,2.0,1,0", &["0.5", "1", "2.0"]),
        ("1.0,x,1.1,1,0 / 1.1,x,1.10,1,0", &["1.0", "1.1", "1.10"]),
        ("1,x,1.0,1,0 / 1.0,x,1.1,1,0", &["1", "1.0", "1.1"]),
        ("1.0,x,01,1,0 / 1000,x,1e3,1,0 / +1,x,1,1,0", &["1", "1000", "+1", "01", "1e3"]),
        (
            "9007199254740992,x,9007199254740993,1,0 / 1.0,x,1,1,0",
            &["1", "9007199254740992", "9007199254740993"],
        ),
    ] {
        let (model, _) = csv(rows).unwrap();
        assert_eq!(Vec::from_iter(model.state_names().iter()), names, "{rows}");
    }
    assert_refused(
        csv("1,x,9007199254740992.0,1,0 / 9007199254740993,x,1,1,0"),
        "too large to keep every digit",
    );
}

#[test]
fn names_that_look_like_one_number_survive_being_written() {
    let (chain, _) = csv("a,x,b,1,0 / b,x,c,1,0").unwrap();
    for names in [["1", "1.0", "2.0"], ["0,0", "1,0", "2,0"], ["1", "1,0", "2"]] {
        let model =
            Model::new(chain.table().clone(), Names::from_iter(names), Names::from_iter(["1.0"]))
                .unwrap();
        for bytes in [written(|out| write(&model, out)), written(|out| write_tabs(&model, out))] {
            assert_eq!(read(&bytes[..]).unwrap().0, model);
        }
    }
}

#[test]
fn a_tra_file_may_number_its_states_with_floats() {
    let read = |tra| crate::prism::read(tra, "0=\"init\"\n0: 0", &["0.0 2"]).unwrap();
    assert_eq!(read("mdp\n0.0 0.0 1.0e+00 1"), read("mdp\n0 0 1 1"));
}
