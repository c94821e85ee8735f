use serde_json::Value;

use crate::Desk;

#[test]
fn auto_finds_four_rooms_and_the_written_steps_give_the_same_fit() {
    let desk = Desk::new();
    let found = desk.json("fragment builtin:four-rooms --fragments auto --children 2 --out o");
    assert_eq!(found["fragments"], 4);
    for (field, width) in [("membership", 4), ("child_membership", 8)] {
        let rows: Vec<Vec<f64>> = serde_json::from_value(found[field].clone()).unwrap();
        assert_eq!(rows.len(), 104);
        assert!(
            rows.iter()
                .all(|row| row.len() == width && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9)
        );
    }
    let again = desk.json("fragment builtin:four-rooms --values o/steps.csv");
    assert_eq!(again["membership"], found["membership"]);
    assert!(desk.read("o/memberships.csv").starts_with("state,fragment,fragment_0,"));
    assert!(desk.read("o/fragments.svg").contains("Most probable child"));
    desk.refuses(
        "fragment builtin:four-rooms --values o/steps.csv --out o --fragments 300",
        "104 states",
    );
}

#[test]
fn a_list_of_children_makes_a_level_for_each_number() {
    let desk = Desk::new();
    let call = "fragment builtin:four-rooms --fragments 4 --out o --children";
    let three = desk.json(&format!("{call} 2,3"));
    let parents: Vec<Vec<f64>> = serde_json::from_value(three["child_membership"].clone()).unwrap();
    let [leaves]: [Vec<Vec<f64>>; 1] =
        serde_json::from_value(three["deeper_memberships"].clone()).unwrap();
    for (parents, leaves) in parents.iter().zip(&leaves) {
        assert_eq!(leaves.len(), 24);
        let sums = leaves.chunks(3).map(|siblings| siblings.iter().sum::<f64>());
        assert!(sums.zip(parents).all(|(sum, parent)| (sum - parent).abs() < 1e-9));
    }
    let table = desk.read("o/children2.csv");
    assert!(table.contains(",fragment_0_0_2,fragment_0_1_0,") && table.contains(",fragment_3_1_2"));
    assert!(desk.read("o/fragments.svg").contains("on level 3"));

    let two = desk.json(&format!("{call} 2"));
    assert_eq!(two["child_membership"], three["child_membership"]);
    assert_eq!(two["deeper_memberships"], serde_json::json!([]));
    desk.refuses(&format!("{call} 2,0"), "from 1");
    desk.refuses(&format!("{call} 6,6"), "144 fragments");
    desk.refuses(&format!("{call} 1,1,1,1,1,1,1,1,1"), "up to 8");
}

#[test]
fn a_mazes_goal_is_an_ordinary_cell() {
    let desk = Desk::new().with("a.txt", "..G..\n.#...").with("b.txt", ".....\n.#...");
    let [a, b] =
        ["a", "b"].map(|name| desk.json(&format!("fragment {name}.txt --fragments 2 --slip 0.1")));
    assert_eq!(a, b);
}

#[test]
fn traps_and_done_transitions_get_a_note_and_only_named_states_a_row() {
    let rows = "state,action,next_state,probability,reward,done\n=a,go,b,0.5,0,\n=a,go,trap,0.5,0,\nb,go,=a,1,1,true\n";
    let desk = Desk::new().with("m.csv", rows);
    assert!(desk.succeeds("fragment m.csv --fragments 2 --out o").err.contains("trapped"));
    assert_eq!(
        desk.json("fragment m.csv --fragments 2")["membership"].as_array().unwrap().len(),
        3
    );
    assert!(desk.read("o/memberships.csv").contains("\n'=a,"));
    desk.succeeds("fragment m.csv --fragments 2 --values o/steps.csv");
    desk.refuses("fragment m.csv --fragments 0", "whole number");
    desk.refuses("fragment m.csv --values machine.csv", "machine.csv: line 2");
}

#[test]
fn sixteen_rooms_are_found_by_default() {
    let is_wall = |a: usize, b: usize| a % 8 == 7 && b % 8 != 3;
    let cell = |row, column| if is_wall(row, column) || is_wall(column, row) { '#' } else { '.' };
    let line = |row| (0..31).map(move |column| cell(row, column)).chain(['\n']);
    let desk = Desk::new().with("m.txt", String::from_iter((0..31).flat_map(line)));
    let found = desk.json("fragment m.txt --out o");
    assert_eq!((&found["fragments"], &found["near_ties"]), (&16.into(), &Value::Array(vec![])));
    assert!(desk.read("o/memberships.svg").contains("Fragment 15"));
}

#[test]
fn a_doubtful_number_gets_a_note() {
    let mut ties = 0;
    for door in 1..=12 {
        let line = |row| format!("{0}{1}{0}\n", ".".repeat(12), if row < door { '.' } else { '#' });
        let desk = Desk::new().with("m.txt", String::from_iter((0..12).map(line)));
        let run = desk.succeeds("fragment m.txt --json");
        let found: Value = serde_json::from_str(&run.out).unwrap();
        let has_tie = found["near_ties"] != Value::Array(vec![]);
        assert_eq!(run.err.contains("nearly ties with"), has_tie);
        assert_eq!(run.err.contains("no clear bottleneck"), found["fragments"] == 1);
        ties += usize::from(has_tie);
    }
    assert!(ties > 0);
}

/// A transition list with these `rows` for each of the `states`.
fn list(states: usize, rows: impl Fn(usize) -> String) -> String {
    let rows = String::from_iter((0..states).map(rows));
    format!("state,action,next_state,probability,reward\n{rows}")
}

#[test]
fn queues_and_forests_are_fragmented_and_compared() {
    let queue = list(45, |s| {
        let (up, down) = ((s + 1).min(44), s.saturating_sub(1));
        let serve = |action, service, idle, cost| {
            let outcomes = [(up, 0.2), (down, service), (s, idle)];
            outcomes.map(|(next, p)| format!("{s},{action},{next},{p},-{}\n", s + cost)).concat()
        };
        serve("slow", 0.4, 0.4, 0) + &serve("fast", 0.6, 0.2, 3)
    });
    let forest = list(300, |s| {
        let (older, pay) = ((s + 1).min(299), 4 * usize::from(s == 299));
        format!("{s},wait,0,0.1,{pay}\n{s},wait,{older},0.9,{pay}\n{s},cut,0,1,{}\n", s.min(1))
    });
    for model in [queue, forest] {
        let desk = Desk::new().with("m.csv", model);
        assert!(desk.succeeds("fragment m.csv").err.contains("astronomically long"));
        assert_eq!(desk.json("fragment m.csv --fragments 3")["fragments"], 3);
        // The far end is never seen, and yet no representation is skipped.
        let answer = desk.json("compare m.csv --discount 0.95 --runs 2 --episodes 10");
        assert_eq!(answer["results"].as_array().unwrap().len(), 7);
    }
}

#[test]
fn a_pit_belongs_to_the_room_that_it_lies_in() {
    let rooms =
        "H.....#......\n......#......\n......#......\n.............\n......#......\n......#.....H";
    let desk = Desk::new().with("m.txt", rooms);
    let found = desk.json("fragment m.txt --fragments 2 --out o");
    let rows: Vec<Vec<f64>> = serde_json::from_value(found["membership"].clone()).unwrap();
    // The pits are the first state and the last.
    let fragments = [0, 1, rows.len() - 2, rows.len() - 1].map(|state| rows[state][0] > 0.5);
    assert!(fragments == [true, true, false, false] || fragments == [false, false, true, true]);
    let again = desk.json("fragment m.txt --fragments 2 --values o/steps.csv");
    assert_eq!(again["membership"], found["membership"]);
}

#[test]
fn a_cell_that_pits_wall_in_does_not_speak_for_them() {
    let rooms =
        "......#.H....\n......#H.....\n......#......\n.............\n......#......\n......#......";
    let found = Desk::new().with("m.txt", rooms).json("fragment m.txt --fragments 2");
    let is_in_the_first = |name: &str| {
        let state = found["states"].as_array().unwrap().iter().position(|it| it == name).unwrap();
        found["membership"][state][0].as_f64().unwrap() > 0.5
    };
    let room = is_in_the_first("2,9");
    assert_eq!(["0,8", "1,7", "0,0"].map(is_in_the_first), [room, room, !room]);
}
