//! Models on which solvers commonly go wrong, with values worked out by hand.

use serde_json::json;

use crate::{Desk, INF, Solved};

#[track_caller]
fn solve(rows: &str, options: &str) -> Solved {
    Desk::with_rows(rows).solve(&format!("m.csv {options}"))
}

#[test]
fn discounted_values_are_not_cut_short() {
    let mixing = solve("a,x,a,0.6,1 / a,x,b,0.4,1 / b,x,a,0.4,2 / b,x,b,0.6,2", "--discount 0.99");
    let half_gap = 0.5 / (1.0 - 0.99 * 0.2);
    mixing.value("a", 150.0 - half_gap).value("b", 150.0 + half_gap);
    assert!(mixing.answer["error_bound"].as_f64().unwrap() <= 1e-6);
    solve("a,x,b,1,1 / b,x,a,1,1", "--discount 0.9").value("a", 10.0).value("b", 10.0);
}

#[test]
fn the_default_tolerance_grows_with_the_values() {
    let solved = solve("a,x,a,1,25000000000", "--discount 0.99");
    assert!(solved.value("a", 2.5e12).answer["error_bound"].as_f64().unwrap() <= 250.001);
}

#[test]
fn a_penalty_that_no_good_policy_pays_loosens_nothing_else() {
    let (side, mut rows) = (20, Vec::new());
    for state in 0..side * side - 1 {
        let (row, column) = (state / side, state % side);
        let moves = [
            if column > 0 { state - 1 } else { state },
            if row + 1 < side { state + side } else { state },
            if column + 1 < side { state + 1 } else { state },
            if row > 0 { state - side } else { state },
        ];
        for action in 0..4 {
            for (turn, chance) in [(0, 0.8), (1, 0.1), (3, 0.1)] {
                rows.push(format!("{state},{action},{},{chance},-1", moves[(action + turn) % 4]));
            }
        }
    }
    let plain = solve(&rows.join(" / "), "");
    rows.extend(["crash,pay,399,1,-1e12".to_owned(), "0,jump,crash,1,0".to_owned()]);
    let penalised = solve(&rows.join(" / "), "");
    assert!((penalised.row("0")["value"].as_f64().unwrap() + 46.237_464_8).abs() < 1e-6);
    for state in (0..400).map(|state| state.to_string()) {
        assert_eq!(plain.row(&state)["optimal_actions"], penalised.row(&state)["optimal_actions"]);
    }
}

#[test]
fn ties_and_digits_are_at_the_scale_of_the_state() {
    let desk = Desk::with_rows(
        "a,good,b,1,0 / a,bad,c,1,0 / b,x,end,1,5.25 / c,x,end,1,1 / a,forbidden,end,1,-1e18 / z,pay,end,0.3,-1e18 / z,pay,z,0.7,-1e18",
    );
    assert_eq!(desk.solve("m.csv").row("a")["optimal_actions"], json!(["good"]));
    assert!(desk.succeeds("solve m.csv").out.contains(" 5.25  good"));
}

#[test]
fn among_ties_the_action_heads_for_an_end() {
    let far =
        Desk::new().with("m.txt", format!("S{}G", ".".repeat(118))).solve("m.txt --discount 0.5");
    far.value("0,0", -2.0).action("0,0", "east").action("0,60", "east");
    let slow = solve("a,creep,a,0.99,0 / a,creep,won,0.01,1 / a,walk,b,1,0 / b,walk,won,1,1", "");
    assert_eq!(slow.action("a", "walk").row("a")["optimal_actions"], json!(["creep", "walk"]));
}

#[test]
fn infinite_values_come_with_their_cause() {
    for (rows, options, cause) in [
        ("a,x,a,1,4", "--discount 1", "no run can end"),
        ("a,farm,a,1,1 / a,leave,end,1,5", "", "a loop that gains"),
        ("a,farm,a,1,-1 / a,leave,end,1,5", "--objective min", "a loop that gains"),
        ("a,x,b,0.5,-1 / a,x,end,0.5,-1 / b,x,b,1,-1", "", "no policy is sure to end"),
        ("a,x,a,1,-1 / b,x,end,1,-1", "--start a", "the value of a start is infinite"),
    ] {
        solve(rows, options).says(cause).says("--discount below 1");
    }
    assert!(!solve("a,x,a,1,-1 / b,x,end,1,-1", "").notes.contains("infinite"));
    assert!(!solve("a,x,a,1,0", "").notes.contains("infinite"));
}

#[test]
fn a_tie_survives_rounding() {
    let solved = solve("a,direct,end,1,0.3 / a,detour,b,1,0.1 / b,x,end,1,0.2", "");
    assert_eq!(solved.value("a", 0.3).row("a")["optimal_actions"], json!(["direct", "detour"]));
    let terminal = json!({ "state": "end", "value": 0.0, "action": null, "optimal_actions": [] });
    assert_eq!((solved.row("end"), &solved.answer["start_value"]), (&terminal, &json!(null)));
}

#[test]
fn loops_are_taken_only_where_they_earn_the_value() {
    solve("a,wait,a,1,-1 / a,go,end,1,-2", "").value("a", -2.0).action("a", "go");
    solve("a,rest,a,1,0 / a,leave,end,1,-1", "").value("a", 0.0).action("a", "rest");
    let gambler = "1,pass,1,1,0 / 1,bet1,2,0.4,0 / 1,bet1,lost,0.6,0 / 2,pass,2,1,0 / 2,bet1,3,0.4,0 / \
        2,bet1,1,0.6,0 / 2,bet2,won,0.4,1 / 2,bet2,lost,0.6,0 / 3,pass,3,1,0 / 3,bet1,won,0.4,1 / 3,bet1,2,0.6,0";
    let solved = solve(gambler, "");
    solved.value("1", 0.16).value("2", 0.4).value("3", 0.64);
    solved.action("1", "bet1").action("2", "bet2").action("3", "bet1");
}

#[test]
fn slow_leaks_are_summed_in_full() {
    solve("a,x,a,0.75,-3 / a,x,end,0.25,-3", "").value("a", -12.0);
    solve("a,x,b,1,-1 / b,x,a,0.999,0 / b,x,end,0.001,0", "")
        .value("a", -1000.0)
        .value("b", -999.0);
}

#[test]
fn infinite_values_are_strings() {
    let trap = "a,risk,end,0.5,-1 / a,risk,trap,0.5,-1 / a,safe,end,1,-5 / trap,x,trap,1,-1";
    solve(trap, "").value("a", -5.0).value("trap", -INF).action("a", "safe");
    solve("a,farm,a,1,1 / a,leave,end,1,5 / b,x,end,1,2", "").value("a", INF).value("b", 2.0);
    Desk::new().with("m.txt", "S.G#.").solve("m.txt").value("0,4", -INF).start(-2.0);
}

#[test]
fn min_reads_rewards_as_costs() {
    let solved = solve("a,long,b,1,2 / a,toll,end,1,5 / b,x,end,1,2", "--objective min");
    solved.value("a", 4.0).action("a", "long");
}

#[test]
fn a_model_without_an_end_asks_for_a_discount_or_a_goal() {
    let desk = Desk::with_rows("a,x,a,1,1").with("m.txt", "S..\n...");
    desk.refuses("solve m.csv", "--discount");
    desk.refuses("solve m.txt", "--goal");
    desk.solve("m.csv --discount 1").value("a", INF);
    solve("a,x,a,1,0", "").value("a", 0.0);
}

#[test]
fn a_tolerance_out_of_reach_exits_1() {
    let desk = Desk::with_rows("a,x,a,0.3,0.1 / a,x,b,0.7,1 / b,x,a,1,0.7");
    let ran = desk.run("solve m.csv --discount 0.9 --tolerance 1e-30");
    assert!(ran.status == Some(1) && ran.err.contains("--tolerance"), "{ran:?}");
}

#[test]
fn a_slip_draws_from_the_unblocked_moves() {
    let solved = Desk::new().with("m.txt", "S.G").solve("m.txt --slip 0.2");
    solved.value("0,0", -20.0 / 9.0).value("0,1", -11.0 / 9.0).action("0,0", "east");
}

#[test]
fn in_a_prism_model_missing_the_goal_costs_infinity() {
    let desk = Desk::new()
        .with("m.tra", "2 3 3\n0 0 0 1 idle\n0 1 1 1 go\n1 0 1 1 stay\n")
        .with("m.lab", "0=\"init\" 1=\"done\"\n0: 0\n1: 1\n")
        .with("m.trew", "2 3 1\n0 1 1 5\n");
    desk.solve("m.tra --goal done --objective min").start(5.0).action("0", "go");
    desk.solve("m.tra --goal done --objective max").start(INF).says("can miss the goal");
}

#[test]
fn taxi_has_its_known_optimum() {
    for name in ["taxi", "taxi-classic"] {
        let solved = Desk::new().solve(&format!("builtin:{name}"));
        assert_eq!(solved.start(7.93).answer["states"].as_array().unwrap().len(), 500);
    }
}
