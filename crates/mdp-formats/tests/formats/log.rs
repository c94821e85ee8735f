//! Logs of samples.

use std::fmt::Write;

use mdp_core::{Seed, StateId};
use mdp_formats::{ErrorKind, Model, Note, log, transition_list};
use rand::RngExt;

use crate::{assert_noted, assert_refused, csv, listing};

fn read(text: &str) -> (Model, Vec<Note>) {
    log::read(text.replace(" / ", "\n").as_bytes()).unwrap()
}

fn ends(text: &str) -> bool {
    !read(text).0.end_states().is_empty()
}

#[test]
fn shares_and_means_in_any_dialect() {
    let wanted = listing(&csv("1,go,2,0.75,2 / 1,go,1,0.25,0.5 / 2,go,1,1,0").unwrap().0);
    for text in [
        "state,action,reward,next_state / 1,go,1,2 / 2,go,0,1 / 1,go,0.5,1 / 1,go,2,2 / 1,go,3,2",
        "My run /  / SP;R;A;S / 2;1;go;1 / 1;0;go;2 / ;;; / 1;0,5;go;1 / SP;R;A;S / 2;2;go;1 / 2;3;go;1",
        ",obs,action,reward,next_obs / 0,1,go,1,2.0 / 1,2,go,0,1.0 / 2,1,go,1/2,1.0 / 3,1,go,2,2.0 / 4,1,go,3,2.0",
        "s\ta\tr\ts'\tobs / 1\tgo\t1\t2\tx / 2\tgo\t0\t1\tx / 1\tgo\t.5\t1\ty / 1\tgo\t2\t2\tx / 1\tgo\t3\t2\tx",
    ] {
        let (model, notes) = read(text);
        assert_eq!(listing(&model), wanted, "{text}");
        assert_noted(
            &notes,
            "Samples: 5. State-action pairs seen fewer than 5 times: 2 of 2. States never left: 0",
        );
    }
}

#[test]
fn a_time_out_ends_nothing() {
    assert!(!ends("s,a,r,sp,truncated / a,x,1,a,True"));
    assert!(!ends("s,a,r,sp,done,terminated / a,x,1,a,True,False"));
    assert!(ends("s,a,r,sp,terminated,truncated / a,x,1,a,True,True"));
    // Here `done` is set for every time-out, and there it is not.
    let either = "s,a,r,sp,done,truncated / a,x,1,a,1,1 / a,x,1,a,0,0";
    assert!(!ends(either));
    assert_noted(&read(either).1, "done is taken to include time-outs");
    assert!(ends("s,a,r,sp,done,truncated / a,x,1,a,1,1 / a,x,1,a,0,1"));
    assert!(ends("s,a,r,sp,done,truncated / a,x,1,a,1,1 / a,x,1,a,1,0"));
}

#[test]
fn a_state_that_is_never_left_is_named_unless_runs_end_there() {
    let (_, notes) = read("s,a,r,sp,done / a,x,-1,goal,1 / a,y,-1,edge,0 / a,y,-1,a,0");
    assert_noted(&notes, "States never left: 1");
    assert_noted(&notes, "a policy will run to them: \"edge\"");
    assert!(!notes.iter().any(|note| note.to_string().contains("goal")));
}

#[test]
fn names_that_differ_only_in_case_are_pointed_out() {
    assert_noted(&read("s,a,r,sp / a,run,1,a / a,RUN,1,a").1, "different: \"run\", \"RUN\"");
}

#[test]
fn faults_are_named_and_a_log_is_never_taken_for_a_list() {
    let read = |text: &str| log::read(text.replace(" / ", "\n").as_bytes());
    assert_refused(read("s,a,sp / a,x,a"), "no column reward");
    assert_refused(read("s,a,r,sp"), "no sample");
    assert_refused(read("s,a,r,sp / a,x,1,a / a,x,-inf,a"), "line 3: the reward -inf");
    assert_refused(read("s,a,r,sp,truncated / a,x,1,a,maybe"), "truncated is \"maybe\"");
    for header in ["s,a,r,sp", "state,action,reward,next_state"] {
        let error = transition_list::read(format!("{header}\na,x,1,a").as_bytes()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Samples);
    }
}

#[test]
fn a_long_log_estimates_its_source_in_little_memory() {
    const ROWS: usize = 400_000;
    let mut rng = Seed::new(1).rng();
    let mut text = "s,a,r,sp,done,truncated\n".to_owned();
    for row in 0..ROWS {
        let state = row % 10;
        let next = if rng.random_bool(0.3) { state } else { (state + 1) % 10 };
        let is_cut = u8::from(row % 97 == 0);
        writeln!(text, "{state},0,{},{next},{is_cut},{is_cut}", rng.random_range(0..=2 * state))
            .unwrap();
    }
    let mut read = None;
    let used = allocation_counter::measure(|| read = log::read(text.as_bytes()).ok()).bytes_max;
    // The rows themselves would take over 12 MB.
    assert!(used < 6 << 20, "{used} bytes");
    let model = read.unwrap().0;
    assert!(model.end_states().is_empty());
    for state in (0..10).map(StateId) {
        let choice = model.table().choices(state).next().unwrap();
        let stays: f64 =
            choice.outcomes().filter(|it| it.next == state).map(|it| it.probability).sum();
        assert!(
            (stays - 0.3).abs() < 0.01
                && (choice.expected_reward() - f64::from(state.0)).abs() < 0.1
        );
    }
}

#[test]
fn a_time_out_without_a_next_state_is_never_made_a_loop() {
    let refusal = log::read("s,a,r,sp,done,truncated\na,x,1,b,0,0\nb,x,1,,1,1\n".as_bytes());
    let message = refusal.unwrap_err().to_string();
    assert!(message.contains("line 3") && message.contains("no next_state"), "{message}");
    assert!(ends("s,a,r,sp,terminated,truncated / a,x,1,,1,1"));
}

#[test]
fn pairs_that_were_never_tried_are_counted() {
    assert_noted(&read("s,a,r,sp / a,x,1,b / b,x,1,a / b,y,1,c").1, "and so left out: 1");
}
