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
        assert!(one.err.contains("Tuning and learning: successor"));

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

#[test]
fn calls_that_cannot_work_say_what_to_do() {
    let desk = Desk::new();
    desk.refuses("compare builtin:foster-dayan-a", "--goal");
    desk.refuses("compare builtin:garnet", "--discount");
    desk.refuses("compare retry.tra --goal delivered", "--objective");
    desk.refuses("compare rooms.txt --runs 1", "runs must be from 2");
    desk.refuses("compare rooms.txt --features tabel", "table, fragments");
}
