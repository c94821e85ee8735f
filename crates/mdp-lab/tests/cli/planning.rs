//! `plan` with a hierarchy from a file.

use mdp_analysis::{ModelSource, PlanSettings, Structure, plan};
use mdp_core::observe::Silent;
use mdp_domains::taxi::Taxi;
use serde_json::{Value, json};

use crate::{Desk, fixtures};

const TWO_ROOMS: &str = "......G\n...#...\n...#...\n..S#...\n.......\n";
const MOVES: &str = r#"calls = ["north", "south", "east", "west"]"#;
const PLAN: &str = "plan m.txt --hierarchy t.toml --discount 0.95";

/// Two rooms, and a trip that leaves the first by the nearer door, which is the wrong one.
fn trip(edit: impl Fn(String) -> String) -> Desk {
    let text = format!(
        "root = \"trip\"\n[task.trip]\ncalls = [\"leave\", \"finish\"]\n\
         [task.leave]\n{MOVES}\nuntil = {{ column = 3 }}\n\
         [task.finish]\n{MOVES}\nwhen = {{ column = [3, 4, 5, 6] }}\n"
    );
    Desk::new().with("m.txt", TWO_ROOMS).with("t.toml", edit(text))
}

fn replacing(old: &'static str, new: &'static str) -> Desk {
    trip(|text| text.replacen(old, new, 1))
}

/// The value of so many steps at discount 0.95.
fn steps(count: i32) -> f64 {
    -(1.0 - 0.95_f64.powi(count)) / 0.05
}

#[track_caller]
fn assert_near(found: &Value, wanted: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - wanted).abs() < 1e-6),
        "{found} is not {wanted}"
    );
}

fn row<'a>(rows: &'a Value, key: &str, name: &str) -> &'a Value {
    rows.as_array().unwrap().iter().find(|row| row[key] == name).unwrap()
}

#[test]
fn a_hierarchy_loses_what_its_detour_costs_and_says_where() {
    let desk = trip(|text| text);
    let answer = desk.json(&format!("{PLAN} --out o"));
    assert_near(&answer["start_value"], steps(9));
    assert_near(&answer["optimal_start_value"], steps(7));
    assert_near(&row(&answer["states"], "state", "3,2")["loss"], steps(7) - steps(9));
    assert_eq!(row(&answer["states"], "state", "0,0")["loss"], 0.0);
    assert_eq!((&answer["sweeps"], &answer["flat_sweeps"]), (&json!(3), &json!(11)));
    assert!(desk.succeeds(PLAN).out.contains("3 states (row = 3, column = 0 to 2)"));
    assert!(desk.read("o/models.csv").contains("\nleave,\"3,2\",-1.95,\"4,3\",0.9025\n"));
    assert!(desk.read("o/hierarchy.svg").contains(">finish<"));
    assert!(
        desk.read("o/loss.svg").contains(">loss<") && desk.read("o/tasks.svg").contains(">leave<")
    );
}

#[test]
fn conditions_can_be_spelled_in_several_ways() {
    let plain = trip(|text| text).json(PLAN);
    for (old, new) in [
        ("[3, 4, 5, 6]", "{ min = 3 }"),
        ("{ column = 3 }", "[{ row = 0, column = 3 }, { Column = \"3\", row = 4.0 }]"),
        ("{ column = 3 }", "{ state = [\"0,3\", \"4,3\"] }"),
        ("root = \"trip\"", "\u{feff}"),
    ] {
        assert_eq!(replacing(old, new).json(PLAN)["states"], plain["states"], "{new}");
    }
    // Paid to finish, `leave` still takes the nearer door, and the bonus is in no value.
    assert_near(&replacing("until", "bonus = 5\nuntil").json(PLAN)["start_value"], steps(9));
}

#[test]
fn an_unsafe_abstraction_is_named_with_two_states() {
    let desk = replacing("until", "sees = [\"column\"]\nuntil");
    assert_eq!(row(&desk.json(PLAN)["tasks"], "task", "leave")["abstraction"], "unsafe");
    let notes = desk.succeeds(PLAN).err;
    assert!(
        notes.contains("task \"leave\" cannot tell state \"4,0\" from state \"2,0\""),
        "{notes}"
    );
    assert!(notes.contains("they differ in row"), "{notes}");
    assert_eq!(row(&desk.json(PLAN)["tasks"], "task", "finish")["abstraction"], Value::Null);
}

#[test]
fn the_taxi_file_gives_the_plan_of_the_built_in_hierarchy() {
    let mut taxi = ModelSource::new("builtin:taxi-classic").load(&Silent).unwrap();
    let written = taxi.read_hierarchy(&fixtures().join("models/taxi.toml"), &Silent).unwrap();
    let built_in = Taxi::classic().hierarchy();
    for discount in [Some(0.95), None] {
        let settings = PlanSettings { discount, ..PlanSettings::default() };
        let [ours, theirs] = [&written, &built_in]
            .map(|it| plan(&taxi, Structure::Hierarchy(it), &settings, &Silent).unwrap());
        assert_eq!(ours.values, theirs.values);
        assert_eq!(ours.tasks[1..], theirs.tasks[1..]);
        assert_eq!((ours.tasks[0].states, ours.tasks[0].blocks), (500, 54));
        assert!(
            taxi.model()
                .table()
                .states()
                .all(|it| ours.call(it) == theirs.call(it) && ours.loss(it) == Some(0.0))
        );
    }
    let desk = Desk::new();
    let answer =
        desk.json("plan builtin:taxi-classic --hierarchy taxi.toml --discount 0.95 --out o");
    // From the far corner, the way to a passenger at R passes B, and is still one call.
    assert!(desk.read("o/policies.csv").contains("\nget,481,navigate(R),"));
    assert!((answer["start_value"].as_f64().unwrap() - 1.72993).abs() < 1e-5);
    assert_eq!(row(&answer["tasks"], "task", "navigate(R)")["states"], 480);
    assert_eq!(row(&answer["tasks"], "task", "get")["abstraction"], "safe");
}

#[test]
fn each_fault_names_its_task() {
    for (old, new, message) in [
        (
            "column = 3",
            "colum = 3",
            "task \"leave\": until: there is no variable \"colum\"; choose from \"row\", \"column\"",
        ),
        ("column = 3", "column = 9", "task \"leave\": until: column has no value \"9\""),
        (
            "column = 3",
            "column = 3, row = 2",
            "task \"leave\": until: no state has column = 3, row = 2",
        ),
        ("\"north\"", "\"nort\"", "task \"leave\" calls \"nort\", which is no task or action"),
        ("\"north\"", "\"trip\"", "trip calls leave calls trip"),
        ("\"north\"", "\"south\"", "task \"leave\" lists \"south\" twice"),
        (", \"east\"", "", "task \"leave\" can never end once it is in state"),
        ("[3, 4, 5, 6]", "[4, 5, 6]", "task \"trip\" has nothing to call in state \"4,3\""),
        ("until", "sees = [\"key\"]\nuntil", "task \"leave\": sees: there is no variable \"key\""),
        ("until", "untill", "task \"leave\": there is no key \"untill\""),
        ("task.finish", "task.east", "task \"east\" has the name of an action"),
        ("root = \"trip\"", "root = \"tour\"", "the root \"tour\" is no task"),
        (
            "root = \"trip\"",
            "root = \"finish\"",
            "the root \"finish\" cannot start in state \"3,2\"",
        ),
        ("{ column = 3 }", "{ column = 3", "TOML parse error at line"),
    ] {
        replacing(old, new).refuses(PLAN, message);
    }
    let endless = trip(|_| "[task.wander]\ncalls = [\"north\", \"west\"]".to_owned());
    endless.refuses("plan m.txt --hierarchy t.toml", "\"wander\" never ends");
    assert_near(&endless.json(PLAN)["start_value"], -20.0);
    endless.refuses("plan m.txt", "either --hierarchy");
}

#[test]
fn variables_come_from_names_or_from_a_file() {
    let desk = Desk::with_rows("hall_0,walk,shed_0,1,-1 / shed_0,walk,hall_0,1,-1 / shed_0,take,shed_1,1,-1 / shed_1,walk,hall_1,1,-1")
        .with("t.toml", "[task.job]\ncalls = [\"fetch\", \"walk\"]\n[task.fetch]\ncalls = [\"walk\", \"take\"]\nuntil = { key = true }")
        .with("v.csv", "State;Key\nhall_0;False\nshed_0;False\nshed_1;True\n");
    for variables in ["place,key", "v.csv"] {
        let answer = desk
            .json(&format!("plan m.csv --variables {variables} --start hall_0 --hierarchy t.toml"));
        assert_near(&answer["start_value"], -3.0);
    }
    desk.refuses("plan m.csv --hierarchy t.toml", "name them with --variables");
    desk.refuses(
        "plan m.csv --hierarchy t.toml --variables a,b,key",
        "has 2 parts, but 3 variables",
    );
}

#[test]
fn costs_traps_and_idle_ends_are_planned_without_a_discount() {
    // The short cut risks a trap, and the end only loops for nothing.
    let desk = Desk::with_rows(
        "a,cut,z,0.9,1 / a,cut,trap,0.1,1 / a,walk,b,1,2 / a,fly,z,1,4 / b,walk,z,1,3 / trap,walk,trap,1,1 / z,walk,z,1,0",
    )
    .with("t.toml", "[task.go]\ncalls = [\"cut\", \"walk\"]");
    let line = "plan m.csv --hierarchy t.toml --objective min --start a";
    let answer = desk.json(line);
    assert_near(&answer["start_value"], 5.0);
    assert_near(&answer["optimal_start_value"], 4.0);
    assert_near(&answer["largest_loss"], 1.0);
    assert_eq!(row(&answer["states"], "state", "trap")["value"], "inf");
    desk.refuses(&line.replace("start a", "start trap"), "\"trap\" is infinite");
}

#[test]
fn a_task_that_would_rather_not_end_gets_a_note_and_a_bonus_ends_it() {
    let tasks = "[task.all]\ncalls = [\"part\", \"go\"]\n[task.part]\ncalls = [\"stay\", \"go\"]\nuntil = { state = \"b\" }\n";
    let desk = Desk::with_rows("a,stay,a,1,1 / a,go,b,1,0 / b,go,a,1,0").with("t.toml", tasks);
    let line = "plan m.csv --hierarchy t.toml --discount 0.5";
    assert!(desk.succeeds(line).err.contains("task \"part\" does not end it"));
    assert_eq!(desk.with("t.toml", format!("{tasks}bonus = 9")).succeeds(line).err, "");
}

#[test]
fn where_steps_are_free_a_task_heads_for_its_until_and_not_for_another_end() {
    // As Gymnasium writes a lake: the ends only loop, and every step into one is done.
    let rows = "state,action,next_state,probability,reward,done\na,jump,hole,1,0,1\na,walk,b,1,0,0\n\
                b,jump,hole,1,0,1\nb,walk,shore,1,0,1\nhole,walk,hole,1,0,1\nshore,walk,shore,1,0,1";
    let tasks = "[task.cross]\ncalls = [\"jump\", \"walk\"]\nuntil = { state = \"shore\" }";
    let desk = Desk::new().with("m.csv", rows).with("t.toml", tasks);
    for discount in ["", "--discount 0.9"] {
        let answer = desk.json(&format!("plan m.csv --hierarchy t.toml {discount}"));
        assert!(
            ["a", "b"].iter().all(|state| row(&answer["states"], "state", state)["call"] == "walk")
        );
    }
}

#[test]
fn a_root_that_stops_halfway_is_not_called_lossless() {
    let desk = Desk::new().with("t.toml", format!("[task.down]\n{MOVES}\nuntil = {{ row = 3 }}"));
    let summary = desk.succeeds("plan builtin:four-rooms --hierarchy t.toml").out;
    assert!(summary.contains("can end before the run does"), "{summary}");
}
