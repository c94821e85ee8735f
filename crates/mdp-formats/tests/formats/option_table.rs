use mdp_core::{ActionId, StateId};
use mdp_formats::option_table;

use crate::{assert_noted, assert_refused, csv};

const MODEL: &str = "a,go,b,1,0 / a,wait,a,1,0 / b,go,=c,1,0 / =c,go,end,1,0";

#[test]
fn options_are_read_as_people_save_them() {
    let (model, _) = csv(MODEL).unwrap();
    let step = |state, action| (StateId(state), ActionId(action));
    for text in [
        "option,state,action\n1,a,wait\nfar,b,go\nfar,=c,go\n",
        "\u{feff}Options\r\n\r\nState;Action;Option\r\na;wait;1.0\r\n;;\r\n'=c;go;far\r\nb;go;far\r\n",
        "option\tstate\taction\n1\ta\twait\n1\tb\t\nfar\tb\tgo\nfar\tb\tgo\nfar\t=c\tgo\nfar\tend\tgo\n",
    ] {
        let (options, notes) = option_table::read(text.as_bytes(), &model).unwrap();
        assert_eq!(
            (options.len(), options.name(0), options.name(1), notes.len()),
            (2, "1", "far", 0)
        );
        assert_eq!(options.policy(0), [step(0, 1)]);
        assert_eq!(options.policy(1), [step(1, 0), step(2, 0)]);
    }
}

#[test]
fn a_row_that_does_not_fit_the_model_is_refused_at_its_line() {
    let (model, _) = csv(MODEL).unwrap();
    let read =
        |rows: &str| option_table::read(format!("option,state,action\n{rows}").as_bytes(), &model);
    assert_refused(read("o,z,go"), "line 2: option \"o\": the model has no state \"z\"");
    assert_refused(read("o,a,fly"), "no action \"fly\"; it has \"go\", \"wait\"");
    assert_refused(read("o,b,wait"), "does not offer");
    assert_refused(
        read("o,a,go\no,a,wait"),
        "line 3: option \"o\": state \"a\" has a second action",
    );
    assert_refused(read("o,a,go\n,b,go"), "names no option");
    assert_refused(read(""), "there is no option");
    assert_noted(&read("o,a,go\nidle,a,").unwrap().1, "\"idle\"");
    assert_refused(
        option_table::read("state,action\na,go".as_bytes(), &model),
        "must name the columns",
    );
}
