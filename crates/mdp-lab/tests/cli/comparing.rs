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
            (6, &"transitions, but not the goal".into())
        );
        assert!(results.iter().all(|result| result["mean_return"].as_f64().unwrap() <= -7.0));
    }
    let page = desk.read("o/compare.html");
    assert!(page.contains("on &lt;b&gt;.txt") && page.contains("<svg"));
}

#[test]
fn costs_become_negative_returns() {
    let desk = Desk::with_rows("a,cheap,end,1,2 / a,dear,end,1,5");
    let ran = desk.succeeds("compare m.csv --objective min --features table --json");
    let answer: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(
        (&answer["optimal_return"], &answer["results"][0]["final_return"]),
        (&(-2.0).into(), &(-2.0).into())
    );
}

fn optimum(desk: &Desk, arguments: &str) -> f64 {
    let ran = desk
        .succeeds(&format!("compare {arguments} --features table --runs 2 --episodes 5 --json"));
    serde_json::from_str::<Value>(&ran.out).unwrap()["optimal_return"].as_f64().unwrap()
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
    assert!((optimum(&paying, "m.csv --discount 0.5") - 1.5).abs() < 1e-6);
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
}
