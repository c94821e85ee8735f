//! `options`, and `plan` with its files.

use crate::Desk;

/// Three by three rooms of five by five cells, from one corner to the other.
fn nine_rooms() -> Desk {
    let cell = |row: usize, column: usize| match (row, column, row % 6, column % 6) {
        (0, 0, ..) => 'S',
        (16, 16, ..) => 'G',
        (.., 5, 2) | (.., 2, 5) => '.',
        (.., 5, _) | (.., 5) => '#',
        _ => '.',
    };
    let line = |row| (0..17).map(|column| cell(row, column)).chain(['\n']).collect::<String>();
    Desk::new().with("m.txt", (0..17).map(line).collect::<String>())
}

#[test]
fn the_exits_of_nine_rooms_halve_the_sweeps() {
    let desk = nine_rooms();
    let found = desk.json("options m.txt --from fragments --out o");
    assert_eq!(found["fragments"], 9);
    assert_eq!(found["options"].as_array().unwrap().len(), 24, "two for each of twelve doors");
    assert!(
        desk.read("o/options.svg").contains(">0 to 1<")
            && desk.read("o/subgoals.svg").contains(">end<")
    );
    for discount in ["", "--discount 0.95"] {
        let plan = desk.json(&format!("plan m.txt --options o/options.csv {discount}"));
        assert_eq!(plan["flat_sweeps"], 33, "32 steps, and a sweep that changes nothing");
        assert!(plan["sweeps"].as_u64().unwrap() <= 16, "{}", plan["sweeps"]);
    }
}

#[test]
fn no_method_changes_the_optimum() {
    let desk = nine_rooms();
    for model in ["m.txt --slip 0.2", "builtin:taxi"] {
        for method in ["fragments --count 4 --children 2", "eigen", "bottlenecks"] {
            desk.succeeds(&format!("options {model} --from {method} --out o"));
            let plan = desk.json(&format!("plan {model} --options o/options.csv"));
            let [value, best] =
                ["start_value", "optimal_start_value"].map(|key| plan[key].as_f64().unwrap());
            assert!((value - best).abs() < 2e-6 && plan["largest_loss"] == 0.0, "{model} {method}");
            assert!(plan["sweeps"].as_u64().unwrap() <= plan["flat_sweeps"].as_u64().unwrap());
        }
    }
}

#[test]
fn children_add_a_second_level_and_count_takes_the_highest_bottlenecks() {
    let desk = nine_rooms();
    let names = desk.json("options m.txt --count 9 --children 2")["options"].to_string();
    assert!(names.contains("\"0 to 1\"") && names.contains("\"0_0 to 0_1\""));
    let found = desk.json("options m.txt --from bottlenecks --count 1")["options"].clone();
    assert_eq!((found.as_array().unwrap().len(), &found[0]["option"]), (1, &"to 8,8".into()));
}

#[test]
fn the_eigenoptions_of_basis_are_an_options_file() {
    let desk = Desk::new();
    desk.succeeds("basis rooms.txt --eigenoptions 4 --out b");
    desk.succeeds("options rooms.txt --from eigen --count 4 --out o");
    let [first, second] = ["b/eigenoptions.csv", "o/options.csv"]
        .map(|it| desk.json(&format!("plan rooms.txt --options {it}")));
    assert_eq!(first["sweeps"], second["sweeps"]);
    assert_eq!(first["tasks"][3]["states"], second["tasks"][3]["states"]);
}

#[test]
fn a_model_without_such_options_gets_a_reason_or_a_default() {
    let desk = Desk::with_rows("a,x,b,1,1 / b,x,a,1,1").with("line.txt", "S..........G");
    desk.refuses("options m.csv --from bottlenecks", "no state is a bottleneck");
    desk.refuses("options m.csv --from eigen --count 3", "give a smaller --count");
    desk.refuses("options m.csv --from eigen --children 2", "only for --from fragments");
    desk.refuses("options m.csv --count 1", "give a larger --count");
    assert_eq!(desk.json("options m.csv --from eigen")["options"].as_array().unwrap().len(), 2);
    assert_eq!(desk.json("options line.txt")["fragments"], 4);

    let desk = desk.with("plan.csv", "option,state,action\nround,a,x\nround,b,x\n");
    desk.refuses("plan m.csv --options plan.csv --discount 0.9 --out .", "an input");
}

#[test]
fn eigenoptions_run_along_a_line_although_any_jump_is_possible() {
    const LENGTH: i32 = 20;
    let mut rows = Vec::new();
    for state in 0..LENGTH {
        for (action, next) in [("left", (state - 1).max(0)), ("right", (state + 1).min(LENGTH - 1))]
        {
            rows.push(format!("{state},{action},{next},1,-1"));
            rows.extend((0..LENGTH).map(|far| format!("{state},{action},{far},1e-16,-1")));
        }
    }
    let answer = Desk::with_rows(&rows.join(" / ")).json("options m.csv --from eigen --count 2");
    for option in answer["options"].as_array().unwrap() {
        let actions = option["actions"].as_object().unwrap();
        assert!(actions.len() >= 18 && actions.values().all(|it| *it == actions["10"]), "{option}");
    }
}
