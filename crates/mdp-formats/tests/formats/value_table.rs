use mdp_core::{Seed, ValueSet};
use mdp_formats::{Names, ReadError, value_table};
use rand::RngExt;

use crate::{assert_noted, assert_refused};

fn read(text: &str, states: [&str; 3]) -> Result<ValueSet, ReadError> {
    Ok(value_table::read(text.as_bytes(), &Names::from_iter(states))?.0)
}

const CELLS: [&str; 3] = ["0,0", "0,1", "1,0"];
const LETTERS: [&str; 3] = ["a", "=b", "c"];
const NUMBERS: [&str; 3] = ["0", "1", "2"];

#[test]
fn every_layout_gives_the_same_values() {
    let expected = ValueSet::from_tasks([[0.0, 1.5, 7.0], [1.0, -2.0, f64::INFINITY]]).unwrap();
    for (text, states) in [
        ("0,1\n1.5,-2\n7,inf\n", LETTERS),
        ("0,1\n0,1\n1.5,-2\n7,inf", NUMBERS),
        ("0.0e0 1.0e0\n1.5e0 -2.0e0\n7.0e0 inf\n", CELLS),
        ("\u{feff}My values\r\n\r\nleft;right\r\n0;1\r\n1,5;−2\r\n7;Inf\r\n;\r\n", LETTERS),
        ("c\t7\tInfinity\na\t0\t1\n'=b\t1.5\t-2\n", LETTERS),
        ("state,x,note,y\na,0,seen,1\n=b,1.5,,-2\nc,7,new,inf\n", LETTERS),
        ("x,State,y\n7,2,inf\n0,0,1\n1.5,1,-2\n", NUMBERS),
        (",0,1\n0,0,1\n1,1.5,-2\n2,7,inf\n", NUMBERS),
        (",state,x,y\n0,a,0,1\n1,=b,1.5,-2\n2,c,7,inf\n", LETTERS),
        ("state,0,1\n\"1,0\",7,inf\n\"0,0\",0,1\n\"0,1\",1.5,-2\n", CELLS),
        ("state,\"3,4\",\"5,6\"\n\"1,0\",7,inf\n\"0,0\",0,1\n\"0,1\",1.5,-2\n", CELLS),
        ("state,x,y\n0,0,0,1\n0,1,1.5,-2\n1,0,7,inf\n", CELLS),
        ("state,x,y\n2.0,7,inf\n0.0,0,1\n1.0,1.5,-2\n", NUMBERS),
        ("id,x,y\n2.0,7,inf\n0.0,0,1\n1.0,1.5,-2\n", NUMBERS),
        ("# state x y\n2.0e+00 7 inf\n0.0e+00 0 1\n1.0e+00 1.5 -2\n", NUMBERS),
        ("state,x,y\n2,7,inf\n0,0,1\n0.5,1.5,-2\n", ["0.0", "0.5", "2.0"]),
        ("1.0,0.0,7,inf\n0.0,0.0,0,1\n0.0,1.0,1.5,-2\n", CELLS),
        ("row,column,x,y\n1,0,7,inf\n0,0,0,1\n0,1,1.5,-2\n", CELLS),
    ] {
        assert_eq!(read(text, states).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn faults_are_refused_with_their_place() {
    for (text, message) in [
        ("", "there are no values"),
        ("x,y\n", "there are no values"),
        ("5,6\n7,8\n", "2 rows of values, but the model has 3 states"),
        ("5,6\n7,nan\n9,9\n", "line 2: the value \"nan\" is not a finite number"),
        ("5,6\n7\n9,9\n", "line 2: the value is missing"),
        ("state,x,y\na,1,(3)\n=b,2,(4.5)\nc,3,(2)\n", "It is in column \"y\""),
        ("a,1,$3\n=b,2,$4\nc,3,$2\n", "It is in column \"3\""),
        ("a,1,3 km\n=b,2,4 km\nc,3,2 km\n", "the value \"3 km\""),
        ("a,1,np.float64(3.0)\n=b,2,\nc,3,\n", "the value \"np.float64(3.0)\""),
        ("a,1\nd,2\nc,3\n", "line 2: the model has no state \"d\""),
        ("a,1\nc,2\na,3\n", "line 3: state \"a\" has a second row"),
        ("a,1\nc,2\n", "state \"=b\" has no row"),
        ("a;1.234\n=b;2\nc;3\n", "line 1: the value 1.234 is ambiguous"),
    ] {
        assert_refused(read(text, LETTERS), message);
    }
}

#[test]
fn a_note_names_each_column_that_is_passed_over_or_in_doubt() {
    for (text, tasks, note) in [
        (
            "state,x,room,y,z\n0,1,room 1,nan\n1,5,room2,nan\n2,3,,nan\n",
            1,
            "passed over: \"room\", \"y\", \"z\"",
        ),
        ("2.0,5\n1.0,6\n0.0,7\n", 2, "the first column is read as values"),
    ] {
        let (values, notes) =
            value_table::read(text.as_bytes(), &Names::from_iter(NUMBERS)).unwrap();
        assert_eq!(values.task_count(), tasks);
        assert_noted(&notes, note);
    }
}

#[test]
fn damaged_tables_never_panic() {
    let (rng, alphabet) = (&mut Seed::new(0).rng(), Vec::from_iter("\"',; \t\r\n012.-aé".chars()));
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(10_000, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut text = Vec::from_iter("state,0\n0,1\n1,inf\n2,3\n".chars());
        for _ in 0..rng.random_range(1..5) {
            let start = rng.random_range(0..=text.len());
            let end = text.len().min(start + rng.random_range(0..7));
            text.splice(start..end, [alphabet[rng.random_range(0..alphabet.len())]]);
        }
        accepted += usize::from(read(&String::from_iter(text), NUMBERS).is_ok());
    }
    assert!(accepted > 0);
}
