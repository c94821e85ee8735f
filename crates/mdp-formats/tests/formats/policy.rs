//! Policies from files.

use mdp_formats::{ReadError, policy};

use crate::{assert_refused, csv};

/// The choices are (0,1 up), (0,1 left), (7 up), (7 left), and two of `rest` that do the same.
pub(crate) fn read(text: &[u8]) -> Result<Vec<f64>, ReadError> {
    let rows = "\"0,1\",up,7,1,0 / \"0,1\",left,end,1,0 / 7,up,7,1,1 / 7,left,rest,1,0 / \
        rest,up,rest,1,0 / rest,left,rest,1,0";
    Ok(policy::read(text, &csv(rows)?.0)?.0)
}

fn rows(text: &str) -> Result<Vec<f64>, ReadError> {
    read(text.replace(" / ", "\n").as_bytes())
}

#[test]
fn a_policy_reads_alike_in_any_dialect() {
    for text in [
        "state,action / \"0,1\",left / 7,up",
        "state,value,action,optimal_actions / \"0,1\",0,left,up|left / 7,inf,up,up / end,0,, / rest,0,up,up",
        "Trained /  / Action;State / left;(0, 1) / ; / up;7,0 / Action;State / up;7 / left;end",
        "obs\ta\tprob / 0,1\tleft\t100% / 7.0\tup\t0.9995 / 7.0\tleft\t0 / 7\tfly\t0",
    ] {
        assert_eq!(rows(text), Ok(vec![0.0, 1.0, 1.0, 0.0, 1.0, 0.0]), "{text}");
    }
    let mixed =
        rows("state;action;probability / 0,1;up;1/4 / 0,1;left;0,75 / 7;left;1 / rest;left;1");
    assert_eq!(mixed, Ok(vec![0.25, 0.75, 0.0, 1.0, 0.0, 1.0]));
}

#[test]
fn a_policy_that_does_not_fit_is_refused_with_the_place() {
    for (text, message) in [
        ("state,action / 7,up", "no action for these states: \"0,1\""),
        ("state,action / 7,up / \"0,1\",", "no action for these states: \"0,1\""),
        ("state,action / 8,up", "line 2: the model has no state \"8\""),
        ("state,action / 7,fly", "offers only \"up\", \"left\""),
        ("state,action / 7,up / 7,left", "line 2 gives this state another action"),
        ("state,action / 0,1,up", "put quotes round"),
        (
            "state,action,probability / 7,up,0.5 / \"0,1\",up,1",
            "line 2: state \"7\": the probabilities of its actions sum to 0.5",
        ),
        ("state,action,probability / 7,up,2 / 7,left,-1", "negative"),
        ("state,action,probability / 7,up,0.5 / 7,up,0.4", "another probability"),
        ("state,value / 7,1", "no column action"),
    ] {
        assert_refused(rows(text), message);
    }
}
