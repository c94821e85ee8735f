use std::io::Read;

use mdp_formats::transition_list::read;
use mdp_formats::{ErrorKind, Model};

use crate::{assert_noted, assert_refused};

const HEADER: &str = "state,action,next_state,probability,reward\n";

fn model(text: &str) -> Model {
    read(text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}")).0
}

#[test]
fn untidy_files_read_like_the_clean_one() {
    let clean = model(&format!("{HEADER}a,x,a,0.25,-1.5\na,x,b,0.75,2000\n"));
    for text in [
        "\u{feff}state,action,next_state,probability,reward\r\na,x,a,.25,-1.5\r\na,x,b,3/4,2e3",
        "state,action,next_state,probability,reward\ra,x,a,25%,−1.5\r\ra,x,b,75 %,\"2,000.00\"\r",
        "sep=;\nIt's \"mine;;\n;;\nReward;STATE;Action;Next State;Probability\n-1,5;a;x;a;0,25\n;;;;\n2.000,0;a;x;b;0,75\n",
        "state;action;next_state;probability;reward\na;x;a;0.25;-1.500\na;x;b;0.75;2 000\n",
        "state\taction\tnext_state\tprobability\treward\na\tx\ta\t0,25\t-1,500\na\tx\tb\t0,75\t+2000\n",
        " state , action , next_state , probability , reward \n a , \"x\" , a , 0.25 , -1.5 \n# a remark\na,x,b,0.75,2000,,\n",
        ",idstatefrom,idaction,idstateto,probability,reward,why,done\n0,a,x,a,0.25,-1.5,\"one,\ntwo\",FALSE\n1,,,,,,a remark\n2,a,x,b,0.75,2000\n",
        &format!("{HEADER}a,x,a,0.25,-1.5\n\u{feff}{HEADER}a,x,b,0.75,2000\n"),
    ] {
        assert_eq!(model(text), clean, "{text:?}");
    }
}

#[test]
fn every_spelling_of_a_flag_says_whether_the_run_ends() {
    let ends = |flag: &str| {
        let text = format!("{},done\na,x,a,1,1,\"{flag}\"\n", HEADER.trim_end());
        !model(&text).end_states().is_empty()
    };
    for flag in ["true", "TRUE", "1", "1.0", "1,0", "yes", "1.", "1.000000000000000000e+00"] {
        assert!(ends(flag), "{flag:?}");
    }
    for flag in ["false", "False", "0", "0.0", "0,0", "no", "", "0.000000000000000000e+00"] {
        assert!(!ends(flag), "{flag:?}");
    }
}

#[test]
fn other_names_for_done_are_read_and_unread_columns_are_named() {
    let read = |columns: &str, flags: &str| {
        let text = format!("{},{columns}\na,x,a,1,1,{flags}\n", HEADER.trim_end());
        let (model, notes) = read(text.as_bytes()).unwrap();
        (model, String::from_iter(notes.iter().map(ToString::to_string)))
    };
    let [(ends, silence), (goes_on, _)] = ["true", "false"].map(|flag| read("done", flag));
    assert!(ends != goes_on && silence.is_empty());
    for name in ["terminated", "Terminal", "is_done"] {
        let (model, notes) = read(name, "true");
        assert!(model == ends && notes.contains(&format!("{name:?} is read as done")), "{notes}");
    }
    let unread = "these columns are passed over: \"terminal\", \"over\"";
    assert_eq!(read("terminal,done,over", "B,false,true"), (goes_on, unread.to_owned()));
}

#[test]
fn names_are_taken_as_written() {
    let model = model(&format!("{HEADER}=1+1,x,'=1+1,1,0\n\" a \",x,a,1,0\n#1,x,007,1,0\n"));
    assert!(model.state_names().iter().eq(["=1+1", " a ", "#1", "'=1+1", "a", "007"]));
}

#[test]
fn numbered_states_ascend_and_a_huge_number_is_only_a_name() {
    let model = model(&format!("{HEADER}10,0,4000000000000,1,0\n9,0,10,1,0\n"));
    assert!(model.state_names().iter().eq(["9", "10", "4000000000000"]));
}

#[test]
fn only_a_miss_beyond_rounding_gets_a_note() {
    for (third, is_noted) in [("0.333", true), ("0.3336", true), ("0.33333333333333", false)] {
        let text = HEADER.to_owned() + &format!("a,x,a,{third},1\n").repeat(3);
        let (model, notes) = read(text.as_bytes()).unwrap();
        assert_eq!(notes.iter().any(|note| note.to_string().contains("rescaled")), is_noted);
        assert!((model.table().choice(0).expected_reward() - 1.0).abs() < 1e-15);
    }
}

#[test]
fn faulty_rows_are_refused_with_their_place() {
    for (rows, message) in [
        ("", "no transition"),
        ("a,x,b,0.998,0", "line 2: state \"a\", action \"x\": the probabilities sum to 0.998"),
        ("a,x,b,1.2,0\ra,x,c,-0.2,0", "line 3: state \"a\", action \"x\": the probability -0.2"),
        ("a,x,b,inf,1", "the probability \"inf\" is not a finite number"),
        ("a,x,b,\"[0.4,0.6]\",1", "is an interval"),
        ("a,x,b,[0.4,0.6],1", "is an interval"),
        ("a,x,,1,0", "the next_state is missing"),
        (
            "a,x,b,1,0\nstate,action,next_state,probability,reward\na,x,b,1,0",
            "second header, in line 3",
        ),
        ("a,x,b,1,1e999", "the reward \"1e999\""),
        ("a,x,b,1/0,0", "the probability \"1/0\""),
        ("a,x,b,1,1/inf", "the reward \"1/inf\""),
        ("a,x,b,1,1 2", "the reward \"1 2\""),
        ("a,x,b,1", "the reward is missing"),
        (",x,b,1,0", "the state is missing"),
        ("a,x,b,1,1,5", "more fields than the header"),
        ("a,x,b,1,\"1,234\"", "line 2: the reward 1,234 is ambiguous"),
        ("a,x,b,1,0\n\"a,x,b,1,0\nc", "line 3: a quote opens here"),
        ("\"a\"b,x,b,1,0", "text follows a closing quote"),
    ] {
        assert_refused(read(format!("{HEADER}{rows}").as_bytes()), message);
    }
}

#[test]
fn faulty_files_are_refused_with_their_cause() {
    for (bytes, message) in [
        (&b" \n"[..], "the file is empty"),
        (b"a,x,b,1,0", "there is no header"),
        (b"Title\nstate,action,next_state,reward", "line 2: there is no column probability"),
        (b"state,action,next_state,probability,reward,Reward", "two columns stand for reward"),
        (b"state;action;next_state;probability;reward\na;x;b;1;1.234", "1.234 is ambiguous"),
        (b"state,action,next_state,probability,reward,done\na,x,b,1,0,2", "done is \"2\""),
        (b"state,action,next_state,probability,reward,terminal\na,x,b,1,0,B", "terminal is \"B\""),
        (
            b"state,action,next_state,probability,reward,terminal,is_done",
            "two columns stand for done",
        ),
        (b"\xff\xfes\0t\0", "UTF-16"),
        (b"PK\x03\x04\x2d\0\0\0", "NumPy's .npz"),
        (b"\x93NUMPY\x01\0", "a NumPy array"),
        (b"state,next_state,rate,reward", "CTMC"),
        (b"state,action,next_state,p_min,p_max,reward", "interval models"),
        (
            b"state,act,next_state,probability,reward\na,x,b,1,0\na,y,b,1,0",
            "as a chain (it passes over \"act\")",
        ),
        (
            b"state,action,next_state,observation,probability,reward\na,x,b,u,1,0\na,x,b,v,1,0",
            "POMDP",
        ),
        (
            b"run,state,action,next_state,probability,reward\n0,a,x,b,1,0\n1,a,x,b,1,0",
            "(\"run\") tells several models apart",
        ),
        (b"s\0t\0a\0", "UTF-16"),
        (b"Title\nZ\xfcrich", "line 2: the text is not UTF-8"),
    ] {
        assert_refused(read(bytes), message);
    }
}

#[test]
fn an_endless_line_is_refused() {
    let error = read(HEADER.as_bytes().chain(std::io::repeat(b'a'))).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::TooLarge, Some(2)));
}

#[test]
fn a_chain_needs_no_action() {
    let (chain, notes) = read(&b"state,next_state,probability,reward\na,b,1,2"[..]).unwrap();
    assert_eq!(chain, model(&format!("{HEADER}a,0,b,1,2")));
    assert_noted(&notes, "read as a chain");
}

#[test]
fn done_needs_no_next_state() {
    let ending = |next: &str| model(&format!("{},done\na,x,{next},1,2,true", HEADER.trim_end()));
    assert_eq!(ending("").mdp(), ending("-1").mdp());
}
