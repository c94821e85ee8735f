use mdp_formats::variables::{self, Variables};
use mdp_formats::{Model, Note, ReadError};

use crate::{assert_noted, assert_refused, csv};

/// A chain through the `states`, of which the last is terminal.
fn chain(states: &[&str]) -> Model {
    let rows = states.windows(2).map(|pair| format!("\"{}\",go,\"{}\",1,0", pair[0], pair[1]));
    csv(&Vec::from_iter(rows).join(" / ")).unwrap().0
}

/// Each state's values, with `-` for none.
fn listing(model: &Model, read: Result<(Variables, Vec<Note>), ReadError>) -> String {
    let (variables, _) = read.unwrap();
    let row = |state| {
        Vec::from_iter(variables.all().iter().map(|it| it.text_of(state).unwrap_or("-"))).join(" ")
    };
    Vec::from_iter(model.table().states().map(row)).join(" / ")
}

#[test]
fn names_are_split_as_programs_write_them() {
    for states in [
        ["10_-1_a", "9_0_b"],
        ["10,-1,a", "9,0,b"],
        ["(10, -1, 'a')", "(9, 0, 'b')"],
        ["((10, -1), 'a')", "((9, 0), 'b')"],
        ["[10 -1  a]", "[ 9  0  b]"],
        ["(10.0, -1.0, a)", "(9, 0, b)"],
        ["x=10;y=-1;key=a", "x=9;y=0;key=b"],
        ["(np.int64(10), np.int64(-1), np.str_('a'))", "(np.int64(9), np.int64(0), np.str_('b'))"],
    ] {
        let model = chain(&[states[0], states[1], "the_end"]);
        let read = || variables::from_names(&model, &["x", "y", "key"]);
        assert_eq!(listing(&model, read()), "10 -1 a / 9 0 b / - - -", "{states:?}");
        let (variables, notes) = read().unwrap();
        assert_eq!(variables.find("X").unwrap().numbers(), Some(&[9.0, 10.0][..]));
        assert_noted(&notes, "\"the_end\"");
    }
    let model = chain(&["2", "10", "sold_out"]);
    assert_eq!(listing(&model, variables::from_names(&model, &["stock"])), "2 / 10 / -");
}

#[test]
fn names_that_do_not_fit_are_refused() {
    let split = |states: &[&str], names: &[&str]| variables::from_names(&chain(states), names);
    assert_refused(
        split(&["a_0", "back_yard_1", "b_1"], &["place", "key"]),
        "\"back_yard_1\" has 3 parts",
    );
    assert_refused(split(&["0", "1", "2"], &["x", "y"]), "has 1 part, but 2 variables");
    assert_refused(split(&["0_0", "0_1"], &["x", "x"]), "used twice");
    assert_refused(split(&["0_0", "0_1"], &[]), "0 variables");
}

#[test]
fn a_table_is_read_as_people_save_it() {
    let model = chain(&["0", "1", "2"]);
    for text in [
        "state,level,door\n0,0.5,shut\n1,2,open\n",
        "\u{feff}My states;;\r\n\r\nLevel;State;Door\r\n2,0;1;open\r\n;;\r\n0,5;0;shut\r\n",
        "\tlevel\tdoor\n0\t0.5\tshut\n1.0\t2.0\topen\n2\t\t\n",
        ",state,level,door\n0,1,2,open\n1,0,0.5,shut\n2,77,1,ajar\n",
        "(level,door)\n0:(0.5,shut)\n1:(2,open)\n",
    ] {
        assert_eq!(
            listing(&model, variables::read(text.as_bytes(), &model)),
            "0.5 shut / 2 open / - -",
            "{text}"
        );
    }
    let read = |text: &str| variables::read(text.as_bytes(), &model);
    assert_noted(&read("state,x\n0,1\n1,1\n7,1").unwrap().1, "\"7\"");
    assert_refused(read("state,x\n0,1\n"), "state \"1\" has no row");
    assert_refused(read("state,x\n0,1\n1,1\n0,2"), "line 4: state \"0\" has a second row");
    assert_refused(read("state,x\n0,1,2\n"), "line 2: \"2\" is past the last column");
    assert_refused(read("0,1\n1,1\n"), "must name the column state");
}
