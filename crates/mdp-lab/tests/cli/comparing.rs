use serde_json::Value;

use crate::Desk;

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_threads() {
    let desk = Desk::new().with("<b>.txt", "S..#..\n......\n...#.G");
    for agent in ["q-learning", "actor-critic"] {
        let line = format!("compare <b>.txt --agent {agent} --runs 3 --episodes 20 --json --out o");
        let [one, three, other] = ["--threads 1", "--threads 3", "--seed 1"]
            .map(|option| desk.succeeds(&format!("{line} {option}")));
        assert!(one.out == three.out && one.out != other.out);

        let answer: Value = serde_json::from_str(&one.out).unwrap();
        assert!((answer["optimal_return"].as_f64().unwrap() + 7.0).abs() < 1e-6);
        let results = answer["results"].as_array().unwrap();
        assert_eq!(
            (results.len(), &results[1]["knowledge"]),
            (7, &"transitions, but not the goal".into())
        );
        assert!(results.iter().all(|result| result["mean_return"].as_f64().unwrap() <= -7.0));
    }
    let page = desk.read("o/compare.html");
    assert!(page.contains("on &lt;b&gt;.txt") && page.contains("<svg"));
}

#[test]
fn costs_become_negative_returns() {
    let desk = Desk::with_rows("a,cheap,end,1,2 / a,dear,end,1,5");
    let answer = desk.json("compare m.csv --objective min --features table");
    assert_eq!(
        (&answer["optimal_return"], &answer["results"][0]["final_return"]),
        (&(-2.0).into(), &(-2.0).into())
    );
}

fn optimum(desk: &Desk, arguments: &str) -> f64 {
    let answer = desk.json(&format!("compare {arguments} --features table --runs 2 --episodes 5"));
    answer["optimal_return"].as_f64().unwrap()
}

#[test]
fn an_optimum_that_rests_on_the_price_of_endless_runs_is_refused() {
    // The start can wait for nothing, or pay 3 to reach the goal.
    let desk = Desk::new()
        .with("m.tra", "2 3 3\n0 0 0 1\n0 1 1 1\n1 0 1 1\n")
        .with("m.lab", "0=\"init\" 1=\"done\"\n0: 0\n1: 1\n")
        .with("m.trew", "2 3 1\n0 1 1 3\n");
    desk.succeeds("convert m.tra m.mdpb");
    for file in ["m.tra", "m.mdpb"] {
        desk.refuses(&format!("compare {file} --goal done --objective min"), "worth 3 to `solve`");
        desk.refuses(
            &format!("compare {file} --goal done --objective max"),
            "worth inf to `solve`",
        );
    }
    assert!(
        (optimum(&desk, "m.tra --goal done --objective max --discount 0.9") - 3.0).abs() < 1e-6
    );
    assert!((optimum(&desk, "retry.tra --goal delivered --objective min") + 2.0).abs() < 1e-6);
}

#[test]
fn no_episode_starts_where_the_run_is_already_over() {
    for done in [true, false] {
        let table =
            format!(r#"{{"0": {{"0": [[1, 1, 4, true]]}}, "1": {{"0": [[1, 1, 0, {done}]]}}}}"#);
        assert!((optimum(&Desk::new().with("m.json", table), "m.json") - 4.0).abs() < 1e-6);
    }
    let paying = Desk::with_rows("a,x,b,1,0 / b,x,b,1,1");
    // The step limit of 10 cuts off 2⁻⁹.
    assert!((optimum(&paying, "m.csv --discount 0.5") - (1.5 - 1.0 / 512.0)).abs() < 1e-6);
    Desk::with_rows("a,x,a,1,0").refuses("compare m.csv", "nothing to learn");
}

#[test]
fn calls_that_cannot_work_say_what_to_do() {
    let desk = Desk::new();
    desk.refuses("compare builtin:foster-dayan-a", "--goal");
    desk.refuses("compare builtin:garnet", "--discount");
    desk.refuses("compare retry.tra --goal delivered", "--objective");
    desk.refuses("compare rooms.txt --runs 1", "runs must be from 2");
    desk.refuses("compare rooms.txt --features tabel", "table, fragments");
    desk.refuses("compare rooms.txt --features f.csv", "NAME=FILE.csv");
    desk.refuses("compare rooms.txt --features mine=absent.csv", "absent.csv");
    let desk = desk.with("m.txt", "S.G").with("short.csv", "1\n2").with("inf.csv", "1\ninf\n0");
    desk.refuses("compare m.txt --features mine=short.csv", "2 rows");
    desk.refuses("compare m.txt --features mine=inf.csv", "infinite in state \"0,1\"");
}

#[test]
fn features_from_a_file_get_the_same_verdict_at_any_scale_and_a_constant_none() {
    // Four rooms of 5 by 5 cells, and for each cell the room that it is in.
    let is_wall = |y: u32, x: u32| (y == 5 && x % 6 != 2) || (x == 5 && y % 6 != 2);
    let line = |y| String::from_iter((0..11).map(|x| if is_wall(y, x) { '#' } else { '.' }));
    let maze = Vec::from_iter((0..11).map(line)).join("\n");
    let file = |row: &dyn Fn(u32) -> String| {
        let cells = (0..121).map(|cell| (cell / 11, cell % 11)).filter(|&(y, x)| !is_wall(y, x));
        String::from_iter(cells.map(|(y, x)| format!("\"{y},{x}\",{}\n", row(y / 6 * 2 + x / 6))))
    };
    let rooms = |size: &str| {
        file(&|room| [0, 1, 2, 3].map(|other| if other == room { size } else { "0" }).join(","))
    };
    let desk = Desk::new()
        .with("m.txt", format!("S{}G", &maze[1..maze.len() - 1]))
        .with("a.csv", rooms("0.37"))
        .with("b.csv", rooms("370"))
        .with("c.csv", file(&|_| "3".to_owned()));
    let answer = desk.json("compare m.txt --features <i>=a.csv,@big=b.csv,one=c.csv --out o");
    let [_, plain, big, one, constant, _] = &answer["results"].as_array().unwrap()[..] else {
        panic!("{answer}")
    };
    assert_eq!((&plain["effect"], &plain["dimension"]), (&"helped".into(), &4.into()));
    assert!(plain["control_interval"][0].as_f64().unwrap() > 0.0);
    for field in ["effect", "difference_interval", "control_interval", "final_return"] {
        assert_eq!(plain[field], big[field]);
    }
    assert!(one["effect"] != "helped" && constant["effect"] != "helped");

    let page = desk.read("o/compare.html");
    let conclusion = answer["conclusion"].as_str().unwrap().replace("<i>", "&lt;i&gt;");
    assert!(page.contains(&conclusion) && !page.contains("<i>"));
    let runs = desk.read("o/runs.csv");
    assert_eq!(runs.lines().count(), 1 + 6 * 10);
    assert!(
        runs.contains("step_size,epsilon,initial_value,feature_odds\n")
            && runs.contains("\n'@big,")
    );
}

#[test]
fn the_tables_of_other_commands_serve_as_features() {
    // The model gains a nameless state for `done`, which no file lists.
    let step = |to: u32| format!(r#"{{"0": [[1, {to}, -1, false]], "1": [[1, 0, -5, true]]}}"#);
    let gymnasium = format!(r#"{{"0": {}, "1": {}, "2": {}}}"#, step(1), step(2), step(0));
    let desk = Desk::new().with("m.json", gymnasium);
    for model in ["rooms.txt", "m.json"] {
        desk.succeeds(&format!("basis {model} -k 2 --out o"));
        desk.succeeds(&format!("fragment {model} --fragments 2 --out o"));
        let features = "--features v=o/vectors.csv,m=o/memberships.csv";
        let answer = desk.json(&format!("compare {model} {features} --runs 2 --episodes 20"));
        assert_eq!(
            [&answer["results"][1]["dimension"], &answer["results"][2]["dimension"]],
            [2, 2]
        );
    }
}
