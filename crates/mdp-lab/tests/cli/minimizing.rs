use serde_json::json;

use crate::Desk;

const CORNER: &str = "G...\n....\n....\n....\n";

#[test]
fn sums_that_differ_only_in_floats_are_alike() {
    let desk = Desk::with_rows(
        "A,go,x,0.1,0 / A,go,y,0.2,0 / A,go,z,0.7,0 / B,go,x,0.3,0 / B,go,z,0.7,0 / \
         x,go,x,1,1 / y,go,y,1,1 / z,go,z,1,0",
    );
    let answer = desk.json("minimize m.csv");
    assert_eq!((&answer["blocks"], &answer["loss_bound"]), (&json!(3), &json!(0.0)));
    assert_eq!(answer["block_of"]["A"], answer["block_of"]["B"]);
}

#[test]
fn a_mirror_needs_recoding() {
    let desk = Desk::new().with("m.txt", CORNER);
    assert_eq!(desk.json("minimize m.txt --slip 0.2")["blocks"], 10);
    assert_eq!(desk.json("minimize m.txt --slip 0.2 --no-recoding")["blocks"], 16);
    let summary = desk.succeeds("minimize m.txt --slip 0.2").out;
    assert!(summary.contains("10 blocks") && summary.contains("0,1  1,0"), "{summary}");
}

#[test]
fn a_repeated_action_adds_nothing() {
    let desk = Desk::with_rows("a,x,end,1,1 / b,x,end,1,1 / b,y,end,1,1");
    assert_eq!(desk.json("minimize m.csv --out o")["block_of"], json!({"a": 0, "b": 0, "end": 1}));
    let actions = "state,action,block,quotient_action\na,x,0,x\nb,x,0,x\nb,y,0,x\n";
    assert_eq!(desk.read("o/actions.csv"), actions);
}

#[test]
fn a_done_transition_enters_the_terminal_block() {
    let rows =
        "state,action,next_state,probability,reward,done\na,go,a,1,1,true\nb,go,a,1,1,true\n";
    let desk = Desk::new().with("m.csv", rows).with("n.csv", format!("{rows}c,go,end,1,1,false\n"));
    assert_eq!(desk.json("minimize m.csv")["blocks"], 1);
    assert_eq!(desk.json("minimize n.csv")["block_of"], json!({"a": 0, "b": 0, "c": 0, "end": 1}));
}

#[test]
fn the_written_quotient_has_the_values_of_the_model() {
    let desk = Desk::new().with("m.txt", CORNER);
    for (model, quotient, settings) in [
        ("m.txt --slip 0.2", "o/quotient.csv", ""),
        ("builtin:taxi", "o/quotient.csv", "--discount 0.9"),
        ("retry.tra --goal delivered", "o/quotient.mdpb", "--objective min"),
        ("retry.tra --goal delivered", "o/quotient.mdpb", "--objective max"),
    ] {
        let answer = desk.json(&format!("minimize {model} --out o"));
        let [flat, small] = [model, quotient].map(|file| desk.solve(&format!("{file} {settings}")));
        for (state, block) in answer["block_of"].as_object().unwrap() {
            let [a, b] = [&flat.row(state)["value"], &small.row(&block.to_string())["value"]];
            let gap = a.as_f64().zip(b.as_f64()).map(|(a, b)| (a - b).abs());
            assert!(a == b || gap.unwrap() < 2e-6, "{model}, {state}: {a} {b}");
        }
    }
    desk.json("minimize m.txt --out o");
    assert!(desk.read("o/blocks.svg").starts_with("<svg"));
    assert!(desk.succeeds("minimize retry.tra").err.contains("labels keep no states apart"));
}

#[test]
fn epsilon_merges_more_and_bounds_the_loss() {
    let desk = Desk::with_rows("a,low,a,1,1 / a,high,a,1,1.1 / b,low,b,1,1.05");
    assert_eq!(desk.json("minimize m.csv --epsilon 0 --discount 0.9")["loss_bound"], 0.0);
    let answer = desk.json("minimize m.csv --epsilon 0.1 --discount 0.9");
    assert_eq!(answer["blocks"], 1);
    assert!((1.0..1.01).contains(&answer["loss_bound"].as_f64().unwrap()));
    desk.refuses("minimize m.csv --epsilon 0.1", "--discount below 1");
    desk.refuses("minimize m.csv --epsilon 0.1 --discount 1", "--discount below 1");
    desk.refuses("minimize m.csv --epsilon -1 --discount 0.9", "positive number");
}

#[test]
fn a_goal_that_is_named_twice_hides_no_other_end() {
    let desk = Desk::with_rows("a,try,won,0.5,0 / a,try,lost,0.5,0");
    let notes = desk.succeeds("minimize m.csv --goal won --goal won").err;
    assert!(notes.contains("not the probability of reaching a goal"), "{notes}");
}

#[test]
fn names_stay_text() {
    let desk = Desk::with_rows("=1+1,@go,end,1,1");
    desk.succeeds("minimize m.csv --out o");
    assert!(desk.read("o/actions.csv").contains("'=1+1,'@go,0,'@go"));
    desk.solve("o/quotient.csv").action("0", "@go");
}
