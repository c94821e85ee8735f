//! `compare` with options and hierarchies.

use serde_json::Value;

use crate::Desk;

fn rows(answer: &Value) -> Vec<&str> {
    let results = answer["results"].as_array().unwrap();
    results.iter().map(|row| row["features"].as_str().unwrap()).collect()
}

fn row<'a>(answer: &'a Value, name: &str) -> &'a Value {
    &answer["results"][rows(answer).iter().position(|&row| row == name).unwrap()]
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A corridor of 12 cells, with an option that runs to its goal and one that runs into a wall for ever.
fn corridor() -> Desk {
    let option = |action: &str| {
        let rows = (0..11).map(|cell| format!("run,\"0,{cell}\",{action}\n"));
        format!("option,state,action\n{}", String::from_iter(rows))
    };
    let desk = Desk::new().with("hall.txt", "S..........G");
    desk.with("east.csv", option("east")).with("west.csv", option("west"))
}

#[test]
fn the_taxi_file_ends_at_the_optimum() {
    let line =
        "compare builtin:taxi-classic --hierarchy taxi.toml --runs 2 --episodes 2000 --dimension 2";
    let answer = Desk::new().json(line);
    assert_eq!(rows(&answer), ["table", "maxq", "maxq+laplacian", "options:random"]);
    assert!((number(&answer["optimal_return"]) - 7.93).abs() < 1e-6);
    // With a step size below 1, a rare start may keep a short detour. One wrong call of `put` costs 0.33.
    let shortfall = 7.93 - number(&row(&answer, "maxq")["final_return"]);
    assert!((-1e-6..0.1).contains(&shortfall), "{answer}");
}

#[test]
fn options_can_help_and_can_hurt() {
    for update in ["intra-option", "smdp"] {
        let answer = corridor().json(&format!(
            "compare hall.txt --options good=east.csv,bad=west.csv --option-learning {update} --episodes 30 --runs 150"
        ));
        assert_eq!(rows(&answer), ["table", "options:good", "options:bad", "options:random"]);
        assert_eq!(answer["option_learning"], update);
        let [good, bad, random] =
            ["good", "bad", "random"].map(|name| row(&answer, &format!("options:{name}")));
        assert_eq!([&good["effect"], &bad["effect"]], ["helped", "hurt"], "{answer}");
        assert_eq!([&good["control"], &random["role"]], ["options:random", "control"]);
        // The option is one choice, and its steps count all the same.
        let episodes = number(&good["episodes_to_near_optimal"]);
        assert!(number(&good["steps_to_near_optimal"]) >= 11.0 * episodes);
    }
}

#[test]
fn rows_come_before_controls_on_any_threads_and_what_cannot_run_is_skipped() {
    let desk = Desk::new()
        .with("two.txt", "S..#...\n.......\n...#..G")
        .with("tasks.toml", "[task.go]\ncalls = ['north', 'south', 'east', 'west']");
    let line = "compare two.txt --slip 0.1 --features laplacian --options eigen,bottlenecks --hierarchy tasks.toml --runs 2 --episodes 20";
    let answer = desk.json(&format!("{line} --threads 1"));
    assert_eq!(
        rows(&answer).join(" "),
        "table laplacian options:eigen options:bottlenecks maxq maxq+laplacian constant random options:random"
    );
    assert_eq!(answer, desk.json(&format!("{line} --threads 2")));

    let desk = Desk::with_rows("a,go,b,1,-1 / a,stay,a,1,-1 / b,go,end,1,-1 / far,go,a,1,-1")
        .with("far.csv", "option,state,action\nin,far,go\n");
    let answer = desk.json("compare m.csv --start a --options far=far.csv --runs 2");
    assert_eq!(answer["skipped"][0]["features"], "options:far");
}

#[test]
fn a_hierarchy_learns_costs_beside_unreachable_states_and_states_that_idle() {
    let desk = Desk::with_rows(
        "far,jump,a,1,1 / a,go,b,0.5,1 / a,go,a,0.5,1 / a,jump,b,1,5 / b,go,hole,1,4 / b,jump,hole,1,1 / hole,wait,hole,1,0",
    )
    .with(
        "tasks.toml",
        "[task.all]\ncalls = ['first', 'jump']\n[task.first]\ncalls = ['go', 'jump']\nuntil = { state = 'b' }",
    );
    let answer = desk.json(
        "compare m.csv --start a --objective min --hierarchy tasks.toml --episodes 300 --runs 3",
    );
    for name in ["maxq", "maxq+laplacian"] {
        assert!((number(&row(&answer, name)["final_return"]) + 3.0).abs() < 1e-6, "{answer}");
    }
}

#[test]
fn bad_calls_are_refused() {
    let desk = corridor();
    for (arguments, message) in [
        ("--options doors", "give one of fragments, eigen, bottlenecks, or NAME=FILE.csv"),
        ("--options random=east.csv", "other options have that name"),
        ("--options a=east.csv,a=west.csv", "other options have that name"),
        ("--options =east.csv", "a name has 1 to 40 characters"),
        ("--options a=missing.csv", "missing.csv"),
        ("--options a=east.csv --agent actor-critic", "leave out --agent"),
        ("--hierarchy taxi.toml", "taxi.toml"),
    ] {
        desk.refuses(&format!("compare hall.txt {arguments}"), message);
    }
}

#[test]
fn tasks_that_share_an_action_do_not_share_its_cost() {
    // The ramp is the cheap way up with empty hands, and the dear one with a box.
    let rows = "a_empty,ramp,b_empty,1,-1 / a_empty,lift,b_empty,1,-4 / b_empty,load,a_box,1,-1 / \
        a_box,ramp,b_box,1,-9 / a_box,lift,b_box,1,-4";
    let climb = |cargo| {
        format!(
            "[task.{cargo}]\ncalls = ['ramp', 'lift']\nwhen = {{ cargo = '{cargo}' }}\n\
             until = {{ place = 'b' }}\nsees = ['place']\n"
        )
    };
    let tasks =
        format!("[task.job]\ncalls = ['empty', 'box', 'load']\n{}{}", climb("empty"), climb("box"));
    let answer = Desk::with_rows(rows).with("tasks.toml", &tasks).json(
        "compare m.csv --variables place,cargo --start a_empty --hierarchy tasks.toml --episodes 3000",
    );
    // Sharing one cost for the ramp ends at -9 or below.
    assert!(number(&row(&answer, "maxq")["final_return"]) > -7.0, "{answer}");
}

#[test]
fn a_task_that_earns_nothing_is_named() {
    let tasks = "[task.all]\ncalls = ['first', 'go']\n[task.first]\ncalls = ['go', 'wait']\nuntil = { state = 'b' }";
    let desk = Desk::with_rows("a,wait,a,1,0 / a,go,b,1,0 / b,go,end,1,1")
        .with("bare.toml", tasks)
        .with("paid.toml", format!("{tasks}\nbonus = 1"));
    let notes = |file| {
        desk.succeeds(&format!(
            "compare m.csv --start a --discount 0.9 --runs 2 --hierarchy {file}"
        ))
        .err
    };
    assert!(notes("bare.toml").contains("give each a bonus: \"first\""));
    assert!(!notes("paid.toml").contains("bonus"));
}
