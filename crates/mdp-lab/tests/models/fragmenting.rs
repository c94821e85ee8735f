use serde_json::Value;

use crate::Desk;

fn json(desk: &Desk, line: &str) -> Value {
    serde_json::from_str(&desk.succeeds(&format!("{line} --json")).out).unwrap()
}

#[test]
fn auto_finds_four_rooms_and_the_written_steps_give_the_same_fit() {
    let desk = Desk::new();
    let found = json(&desk, "fragment builtin:four-rooms --fragments auto --children 2 --out o");
    assert_eq!(found["fragments"], 4);
    for (field, width) in [("membership", 4), ("child_membership", 8)] {
        let rows: Vec<Vec<f64>> = serde_json::from_value(found[field].clone()).unwrap();
        assert_eq!(rows.len(), 104);
        assert!(
            rows.iter()
                .all(|row| row.len() == width && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9)
        );
    }
    let again = json(&desk, "fragment builtin:four-rooms --values o/steps.csv");
    assert_eq!(again["membership"], found["membership"]);
    assert!(desk.read("o/memberships.csv").starts_with("state,fragment,fragment_0,"));
    assert!(desk.read("o/fragments.svg").contains("Most probable child"));
    desk.refuses(
        "fragment builtin:four-rooms --values o/steps.csv --out o --fragments 300",
        "104 states",
    );
}

#[test]
fn a_mazes_goal_is_an_ordinary_cell() {
    let desk = Desk::new().with("a.txt", "..G..\n.#...").with("b.txt", ".....\n.#...");
    let [a, b] = ["a", "b"]
        .map(|name| json(&desk, &format!("fragment {name}.txt --fragments 2 --slip 0.1")));
    assert_eq!(a, b);
}

#[test]
fn traps_and_done_transitions_get_a_note_and_only_named_states_a_row() {
    let rows = "state,action,next_state,probability,reward,done\n=a,go,b,0.5,0,\n=a,go,trap,0.5,0,\nb,go,=a,1,1,true\n";
    let desk = Desk::new().with("m.csv", rows);
    assert!(desk.succeeds("fragment m.csv --fragments 2 --out o").err.contains("trapped"));
    assert_eq!(
        json(&desk, "fragment m.csv --fragments 2")["membership"].as_array().unwrap().len(),
        3
    );
    assert!(desk.read("o/memberships.csv").contains("\n'=a,"));
    desk.succeeds("fragment m.csv --fragments 2 --values o/steps.csv");
    desk.refuses("fragment m.csv --fragments 0", "whole number");
    desk.refuses("fragment m.csv --values machine.csv", "machine.csv: line 2");
}

#[test]
fn eigenoptions_run_to_both_ends_of_a_corridor() {
    let desk = Desk::new().with("m.txt", "..G.");
    let found = json(&desk, "basis m.txt --eigenoptions 2 --out o");
    assert_eq!(found["eigenvalues"].as_array().unwrap().len(), 2);
    assert_eq!(
        found["eigenoptions"][0]["actions"],
        serde_json::json!([null, "west", "west", "west"])
    );
    assert_eq!(
        found["eigenoptions"][1]["actions"],
        serde_json::json!(["east", "east", "east", null])
    );
    assert!(desk.read("o/eigenoptions.svg").contains("down vector 1"));
    desk.refuses("basis m.txt -k 2 --eigenoptions 7", "has 6");
}
