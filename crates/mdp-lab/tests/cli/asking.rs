//! Horizons, probabilities, averages, Q-values and given policies, against answers worked out by hand.

use serde_json::{Value, json};

use crate::{Desk, INF, MACHINE};

#[test]
fn a_horizon_changes_the_best_action() {
    let desk = Desk::with_rows(MACHINE);
    desk.solve("m.csv --horizon 1").value("good", 4.0).value("worn", 1.0).action("worn", "run");
    let solved = desk.solve("m.csv --horizon 3 --q-values --out o");
    solved.value("good", 8.75).value("worn", 5.5).action("worn", "fix");
    assert_eq!(solved.row("worn")["q"], json!({"run": 4.0, "fix": 5.5}));
    assert_eq!(
        desk.read("o/schedule.csv"),
        "steps_left,state,value,action\n1,good,4,run\n1,worn,1,run\n2,good,6.5,run\n2,worn,3,fix\n\
         3,good,8.75,run\n3,worn,5.5,fix\n"
    );
    assert!(desk.read("o/q_values.csv").ends_with("worn,run,4\nworn,fix,5.5\n"));
    desk.solve("m.csv --horizon 3 --objective min").value("worn", 1.0);
    desk.solve("m.csv --horizon 2 --discount 0.5").value("good", 5.25);
    desk.solve("m.csv --discount 0.5 --out o");
    assert!(!desk.0.path().join("o/schedule.csv").exists());
}

#[test]
fn averages_hold_with_several_classes_and_a_period() {
    let desk = Desk::with_rows(MACHINE);
    let solved = desk.solve("m.csv --average");
    solved.value("good", 7.0 / 3.0).value("worn", 7.0 / 3.0).action("worn", "fix");
    assert_eq!(solved.row("good")["optimal_actions"], json!(["run"]));
    desk.solve("m.csv --average --objective min").value("good", 1.0);
    let desk = Desk::with_rows(
        "a,safe,b,1,100 / a,toss,b,0.5,0 / a,toss,d,0.5,0 / b,x,c,1,4 / c,x,b,1,0 / d,x,d,1,3",
    );
    desk.solve("m.csv --average")
        .value("a", 2.5)
        .value("c", 2.0)
        .value("d", 3.0)
        .action("a", "toss");
    desk.solve("machine.csv --average --objective min").says("one that has ended earns 0 a step");
}

#[test]
fn a_probability_counts_goals_and_no_other_end() {
    let desk = Desk::with_rows("a,try,won,0.3,-7 / a,try,lost,0.2,9 / a,try,a,0.5,1")
        .with("m.tra", "3 4 6\n0 0 1 0.6 bold\n0 0 2 0.4 bold\n0 1 1 0.3 shy\n0 1 2 0.7 shy\n1 0 1 1\n2 0 2 1\n")
        .with("m.lab", "0=\"init\" 1=\"safe\"\n0: 0\n1: 1\n")
        .with("m1.srew", "3 1\n0 -1\n")
        .with("m2.srew", "3 0\n")
        .with("d.json", r#"{"0": {"0": [[0.25, 1, 0, true], [0.75, 2, 0, true]]}, "1": {"0": [[1, 1, 0, true]]}, "2": {"0": [[1, 1, 0, false]]}}"#);
    desk.solve("m.csv --goal won --reach --horizon 2")
        .value("a", 0.45)
        .value("won", 1.0)
        .value("lost", 0.0);
    desk.solve("m.csv --goal won --reach").value("a", 0.6);
    let long = Desk::with_rows("a,try,won,0.5,0 / a,try,a,0.5,0")
        .succeeds("solve m.csv --goal won --reach --horizon 40");
    assert!(long.out.contains("almost 1"), "{long:?}");
    desk.solve("m.tra --goal safe --reach --objective max").start(0.6).action("0", "bold");
    let least = desk.solve("m.tra --goal safe --reach --objective min --q-values");
    least.start(0.3).is_near(&least.row("0")["q"]["bold"], 0.6);
    // A run that is done in state 2 does not go on to the goal.
    desk.solve("d.json --goal 1 --reach").value("0", 0.25).value("2", 1.0);
    desk.refuses(
        "solve m.csv --reach",
        "--reach needs --goal STATE (runs can end at \"won\", \"lost\")",
    );
}

#[test]
fn q_values_are_those_of_acting_optimally_after_one_step() {
    let solved = Desk::with_rows(MACHINE).solve("m.csv --discount 0.9 --q-values");
    solved.is_near(&solved.row("good")["q"]["rest"], 668.0 / 29.0);
    solved.is_near(&solved.row("worn")["q"]["run"], 578.0 / 29.0);
    let desk =
        Desk::with_rows("a,x,up,1,0 / a,y,down,1,0 / a,z,end,1,2 / up,x,up,1,1 / down,x,down,1,-1");
    let solved = desk.solve("m.csv --q-values");
    assert_eq!(solved.row("a")["q"], json!({"x": "inf", "y": "-inf", "z": 2.0}));
    assert_eq!(solved.row("end")["q"], json!({}));
    assert_eq!(desk.solve("m.csv").row("a").get("q"), None);
}

#[test]
fn a_given_policy_has_its_value_and_its_regret() {
    let desk = Desk::with_rows(MACHINE).with("p.csv", "state,action\ngood,run\nworn,run\n");
    let given = desk.evaluate("m.csv --discount 0.9 --policy p.csv --out o");
    given.value("good", 170.0 / 11.0).value("worn", 10.0);
    given.is_near(&given.row("worn")["regret"], 320.0 / 29.0);
    assert!(desk.read("o/evaluation.csv").contains("\nworn,10"));
    desk.evaluate("m.csv --discount 0.9 --policy uniform")
        .value("good", 550.0 / 31.0)
        .value("worn", 450.0 / 31.0);
    desk.evaluate("m.csv --average --policy uniform").value("good", 5.0 / 3.0);
    let costs = desk.evaluate("m.csv --horizon 2 --policy p.csv --objective min --start good");
    costs
        .start(6.5)
        .is_near(&costs.answer["optimal_start_value"], 2.0)
        .is_near(&costs.row("good")["regret"], 4.5);

    let desk = desk.with("p.csv", "state,action\ngood,run\n");
    desk.refuses("evaluate m.csv --discount 0.9 --policy p.csv", "\"worn\"");
    desk.refuses("evaluate m.csv --policy uniform", "a --horizon, --average");
    let desk =
        Desk::with_rows("a,wait,a,1,-1 / a,go,end,1,-5").with("p.csv", "state,action\na,wait\n");
    let stuck = desk.evaluate("m.csv --policy p.csv");
    stuck.value("a", -INF).is_near(&stuck.row("a")["regret"], INF).says("may never end its run");
}

#[test]
fn a_policy_is_evaluated_even_where_there_is_no_optimum() {
    let desk = Desk::with_rows("a,x,b,1,3 / b,x,a,1,-1 / a,quit,end,1,2")
        .with("p.csv", "state,action\na,quit\n");
    let given = desk.evaluate("m.csv --policy p.csv");
    given.value("b", 1.0).says("there is no regret");
    assert_eq!(given.row("a")["regret"], Value::Null);
}

#[test]
fn the_policy_of_solve_has_no_regret() {
    let desk = Desk::new().with("lake.txt", "SFFF\nFHFH\nFFFH\nHFFG\n");
    for question in [
        "lake.txt --slip 0.4",
        "lake.txt --slip 0.4 --reach",
        "lake.txt --slip 0.4 --reach --objective min",
        "machine.csv --average",
        "builtin:taxi --discount 0.9",
        "retry.drn --goal delivered --objective max --reward-structure time",
    ] {
        let solved = desk.solve(&format!("{question} --out o"));
        let given = desk.evaluate(&format!("{question} --policy o/solution.csv"));
        for (best, row) in solved.answer["states"]
            .as_array()
            .unwrap()
            .iter()
            .zip(given.answer["states"].as_array().unwrap())
        {
            let miss = (best["value"].as_f64().unwrap() - row["value"].as_f64().unwrap()).abs();
            assert!(
                miss <= 2e-6 && (0.0..=2e-6).contains(&row["regret"].as_f64().unwrap()),
                "{question}: {row}"
            );
        }
    }
}

#[test]
fn options_that_cannot_go_together_are_named() {
    let desk = Desk::with_rows(MACHINE);
    for (options, message) in [
        ("--average --horizon 3", "cannot go with --horizon"),
        ("--average --discount 0.9", "cannot go with --discount"),
        ("--average --reach --goal good", "cannot go together"),
        ("--reach --discount 0.9 --goal good", "cannot go with --discount"),
        ("--horizon 0", "a whole number from 1"),
        ("--horizon 200000000 --out o", "over the limit"),
        ("--discount 0.9 --pit-reward -1", "only for mazes"),
        ("--discount 0.9 --reward-structure time", "only for .drn and .tra"),
        ("", "a --horizon, --average"),
    ] {
        desk.refuses(&format!("solve m.csv {options}"), message);
    }
}

#[test]
fn a_log_is_solved_only_when_it_is_called_one() {
    let desk = Desk::new().with("m.csv", "s,a,r,sp\n1,1,2,1\n1,1,1.8,2\n1,2,1,2\n2,1,0,2\n");
    desk.solve("m.csv --format log --discount 0.9")
        .value("1", 38.0 / 11.0)
        .value("2", 0.0)
        .says("Samples: 4");
    desk.refuses("solve m.csv --discount 0.9", "--format log");
    let cut = "episode,state,action,reward,next_state,terminated,truncated\n0,a,x,1,a,False,False\n0,a,x,1,a,False,True\n";
    desk.with("m.csv", cut).solve("m.csv --format log --discount 0.9").value("a", 10.0);
}

#[test]
fn a_reward_structure_is_chosen_by_name() {
    let desk = Desk::new();
    let question = "--goal delivered --objective min";
    desk.solve(&format!("retry.drn {question} --reward-structure time")).start(2.0);
    desk.solve(&format!("retry.drn {question} --reward-structure packets")).start(1.0);
    desk.solve(&format!("retry.drn {question} --reach --horizon 1")).start(0.0);
    desk.solve("retry.drn --objective max --horizon 2 --reward-structure time").start(2.5);
    desk.refuses(
        &format!("solve retry.drn {question}"),
        "\"time\", \"packets\"; choose with --reward-structure",
    );
    desk.solve(&format!("retry.drn {question} --count-steps")).start(2.0).value("1", 1.0);
    desk.succeeds("convert retry.tra copy.drn");
    desk.solve(&format!("copy.drn {question}")).start(2.0);

    let (transitions, labels) = (desk.read("retry.tra"), desk.read("retry.lab"));
    let desk = desk
        .with("m.tra", transitions)
        .with("m.lab", labels)
        .with("m1.srew", "# Reward structure \"time\"\n3 2\n0 1\n1 1\n")
        .with("m1.trew", "3 4 1\n0 1 1 0.5\n")
        .with("m2.srew", "3 1\n0 7\n")
        .with("m.heat.state.rew", "3 1\n0 3\n");
    for (name, value) in [("time", 2.0), ("1", 2.0), ("2", 7.0), ("heat", 3.0)] {
        desk.solve(&format!("m.tra {question} --reward-structure {name}")).start(value);
    }
    desk.refuses(
        &format!("solve m.tra {question}"),
        "\"time\", \"2\", \"heat\" with --reward-structure",
    );
    desk.refuses(
        &format!("solve m.tra {question} --reward-structure cost"),
        "no reward structure \"cost\"",
    );
}

#[test]
fn a_pit_ends_the_run_and_is_no_goal() {
    let desk = Desk::new().with("m.txt", "0 0 0\n2 4 3\n").with("lake.txt", "HSFG\n");
    desk.solve("m.txt").start(-4.0).value("1,1", 0.0);
    desk.solve("m.txt --pit-reward -2.5").start(-2.5).action("1,0", "east");
    desk.solve("m.txt --goal 1,1").start(-1.0);
    assert!(desk.succeeds("minimize m.txt").err.contains("not the probability of reaching a goal"));
    // v(S) = 3/4 v(F), and v(F) = 3/4 + v(S) / 4.
    desk.solve("lake.txt --reach --slip 0.5").start(9.0 / 13.0);
    desk.succeeds("convert lake.txt lake.drn --slip 0.5");
    desk.solve("lake.drn --reach --goal goal --objective max").start(9.0 / 13.0);
}

#[test]
fn a_copy_for_a_model_checker_keeps_the_chance_of_its_goal() {
    let rows = "state,action,next_state,probability,reward,done\n\
        a,x,win,0.25,0,1\na,x,lose,0.75,0,1\nwin,x,win,1,0,1\nlose,x,lose,1,0,1\n";
    let desk = Desk::new().with("m.csv", rows);
    assert!(desk.succeeds("convert m.csv all.drn").err.contains("convert with those as --goal"));
    for copy in ["copy.drn", "copy.tra"] {
        assert!(
            desk.succeeds(&format!("convert m.csv {copy} --goal win")).err.contains("\"target\"")
        );
        desk.solve(&format!("{copy} --reach --goal target --objective max")).start(0.25);
    }
}
