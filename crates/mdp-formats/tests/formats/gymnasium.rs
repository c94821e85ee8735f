use mdp_formats::gymnasium::read;

use crate::{assert_noted, assert_refused, listing};

#[test]
fn pythons_spellings_read_alike() {
    let clean = read(&br#"{"0":{"0":[[1.0,1,-1,false]]},"1":{"0":[[1.0,0,2,true]]}}"#[..]).unwrap();
    for text in [
        "\u{feff}[[[[1,1.0,-1,0]]],[[[1,0,2,1]]]]",
        r#"{"P":{"1":{"0":[[1,0,2,true]]},"0":[[[1,1,-1,false]]]},"start":null}"#,
        r#"{"np.int64(0)":{"0":[["1.0","1","-1","False"]]},"1":{"0":[[1,"np.int64(0)",2,"np.True_"]]}}"#,
    ] {
        assert_eq!(read(text.as_bytes()).unwrap(), clean, "{text}");
    }
}

#[test]
fn done_leads_to_an_unlisted_state_but_the_table_keeps_the_next_one() {
    let (model, _) = read(&b"[[[[1,0,5,true]]]]"[..]).unwrap();
    let mdp = model.mdp().unwrap();
    assert_eq!((model.table().choice(0).next[0].0, mdp.choice(0).next[0].0), (0, 1));
    assert!(mdp.is_terminal(mdp.choice(0).next[0]) && model.state_names().len() == 1);
}

#[test]
fn a_stray_next_state_is_one_state_with_a_note() {
    let (model, notes) = read(&b"[[[[1,4000000000,5,false]]]]"[..]).unwrap();
    assert_eq!(model.table().state_count(), 2);
    assert!(notes[0].to_string().contains("4000000000"));
}

#[test]
fn faults_are_refused_with_their_place() {
    for (text, message) in [
        ("", "empty or cut short"),
        ("{}", "there is no state"),
        ("[[[\n[1,0,NaN,false]]]]", "line 2: state \"0\", action \"0\""),
        ("[[[[1,0,-Infinity,false]]]]", "every action is forbidden"),
        ("[[[[1,0,\"nan\",false]]]]", "\"nan\" is not a finite number"),
        ("[[[[1,0,0]]]]", "[probability, next_state, reward, done]"),
        ("[[[[1,-1,0,false]]]]", "the next state -1.0"),
        ("[[[[1,0,0,2]]]]", "done is 2"),
        ("[[[[0.5,0,0,false]]]]", "sum to 0.5"),
        ("[[[[1,null,0,false]]]]", "the next state -1.0"),
        ("[[[[1,0,null,true]]]]", "and the reward a number"),
        ("[[[[Infinity,0,0,true]]]]", "must be a finite number"),
        (r#"[{"P":[{}]},{"P":[{}]}]"#, "several models"),
        (r#"{"P":[{}],"P":[{}]}"#, "several models"),
        (r#"{"one":{"P":[{}]},"two":{"P":[{}]}}"#, "several models"),
        (r#"{"0":{},"0":{}}"#, "state 0 is listed twice"),
        (r#"[{"0":[[0.5,0,0,0]],"0":[[0.5,0,0,0]]}]"#, "the action is listed twice"),
        (r#"{"0":{},"a":{}}"#, "the key \"a\""),
        (r#"{"P":[{},{}],"start":[1]}"#, "\"start\" has 1 entries"),
        (r#"{"P":[{}],"start":[0.5,0.5]}"#, "\"start\" has 2 entries"),
        (r#"{"P":[{},{}],"start":[1,null]}"#, "sum to NaN"),
        (r#"{"P":[{},{}],"start":[1,1]}"#, "sum to 2"),
        (r#"{"P":[{},{}],"start":[2,-1]}"#, "negative"),
        (r#"{"P":[{},{}],"state_names":["a","a"]}"#, "a different name"),
        ("[{}] [{}]", "trailing text after the table; if the file holds several models"),
    ] {
        assert_refused(read(text.as_bytes()), message);
    }
}

#[test]
fn done_needs_no_next_state() {
    let read = |next: &str| {
        let text = format!(r#"{{"P":[[[[1,{next},5,true]]]],"start":[1],"state_names":["a"]}}"#);
        read(text.as_bytes()).unwrap().0
    };
    for next in ["-1", "-1.0", "null"] {
        assert_eq!(
            listing(&read(next)),
            [("a".into(), "0".into(), None, 1_f64.to_bits(), 5_f64.to_bits())]
        );
    }
    assert!(
        read("1").state_names().iter().eq(["a", "1"]),
        "an end may be numbered past the last state"
    );
}

#[test]
fn a_note_names_the_keys_that_are_not_read() {
    let (_, notes) = read(&br#"{"gamma":0.5,"P":[{}],"bound":Infinity}"#[..]).unwrap();
    assert_noted(&notes, "passed over: \"gamma\", \"bound\"");
}
