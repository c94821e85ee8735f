//! What `solve`, `convert` and `list` print and write.

use std::process::Stdio;

use crate::Desk;

#[test]
fn names_survive_conversion() {
    let desk = Desk::with_rows("=1+1,x,-1,1,-1 / -1,x,'=1+1,1,-1 / '=1+1,x,\" a, \"\"b\"\"\",1,-1");
    for copy in ["copy.csv", "copy.tsv", "copy.json", "copy.mdpb"] {
        desk.succeeds(&format!("convert m.csv {copy}"));
        desk.succeeds(&format!("convert {copy} back.csv"));
        let solved = desk.solve("back.csv");
        solved.value("=1+1", -3.0).value("-1", -2.0).value("'=1+1", -1.0).value(" a, \"b\"", 0.0);
    }
}

#[test]
fn a_maze_survives_conversion() {
    let desk = Desk::new().with("m.txt", "S.G");
    assert!(
        desk.succeeds("convert m.txt copy.csv --slip 0.2").err.contains("cannot hold the start")
    );
    desk.solve("copy.csv").value("0,0", -20.0 / 9.0);
}

#[test]
fn convert_warns_just_when_values_can_change() {
    let desk = Desk::new();
    for (arguments, warns) in [
        ("retry.tra a.csv", true),
        ("machine.csv a.tra", true),
        ("retry.tra b.tra", false),
        ("retry.tra a.mdpb", false),
        ("machine.csv a.json", false),
    ] {
        assert_eq!(
            desk.succeeds(&format!("convert {arguments}"))
                .err
                .contains("warning: values can change"),
            warns
        );
    }
}

#[test]
fn old_rewards_beside_a_new_tra_file_do_not_count() {
    let desk = Desk::new().with("copy.srew", "3 1\n0 100\n");
    desk.succeeds("convert retry.tra copy.tra");
    desk.solve("copy.tra --goal delivered --objective min").start(2.0);
}

#[test]
fn an_input_is_never_overwritten() {
    let desk = Desk::new();
    let (table, labels) = (desk.read("machine.csv"), desk.read("retry.lab"));
    let desk = desk.with("solution.csv", &table).with("copy.lab", &labels);
    desk.refuses("convert machine.csv ./machine.csv", "is an input");
    desk.refuses("convert retry.tra copy.tra --labels copy.lab", "is an input");
    desk.refuses("solve solution.csv --discount 0.5 --out .", "is an input");
    desk.refuses("convert machine.csv machine.xlsx", ".mdpb");
    assert_eq!([desk.read("machine.csv"), desk.read("solution.csv")], [table.clone(), table]);
    assert!(desk.read("copy.lab") == labels && !desk.0.path().join("copy.tra").exists());
}

#[test]
fn out_gets_a_safe_table_and_pictures_of_a_maze() {
    let desk = Desk::with_rows("=1+1,@x,end,1,-1");
    desk.succeeds("solve m.csv --out table");
    assert_eq!(
        desk.read("table/solution.csv"),
        "state,value,action,optimal_actions\n'=1+1,-1,'@x,'@x\nend,0,,\n"
    );
    let summary = desk.succeeds("solve rooms.txt --out maze").out;
    assert!(summary.contains("Start value: -12\n"), "{summary}");
    assert!(
        desk.read("maze/policy.svg").contains(">action<")
            && !desk.read("maze/values.svg").contains(">action<")
    );
}

#[test]
fn completions_know_the_commands_options_and_papers() {
    let script = Desk::new().succeeds("completions Bash").out;
    for word in ["minimize", "--no-recoding", "yao-et-al"] {
        assert!(script.contains(word), "{word}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new().with("m.txt", format!("G{}", ".".repeat(5000)));
    let mut child = desk.command("solve m.txt --json").stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn every_listed_model_loads_and_has_the_size_it_is_said_to() {
    let desk = Desk::new();
    let lists = desk.json("list");
    assert_eq!(lists["papers"][0]["name"], "foster-dayan");
    for model in lists["models"].as_array().unwrap() {
        let solved = desk.solve(&format!("{} --discount 0.5", model["name"].as_str().unwrap()));
        let states = solved.answer["states"].as_array().unwrap().len();
        assert!(model["description"].as_str().unwrap().contains(&format!(" {states} ")), "{model}");
    }
}
