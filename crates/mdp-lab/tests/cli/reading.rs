//! Files and the options that go with them.

use crate::{Desk, fixtures};

#[test]
fn the_sample_models_solve() {
    let desk = Desk::new();
    desk.solve("bridge.json").start(6.0);
    desk.solve("retry.tra --goal delivered --objective min").start(2.0).action("0", "send");
    desk.solve("retry.tra --goal delivered --objective max").start(2.5).action("0", "reroute");
    desk.solve("rooms.txt").start(-12.0);
    desk.solve("machine.csv --discount 0").value("new", 10.0).value("broken", 12.0);
}

#[test]
fn a_stored_model_of_version_1_opens() {
    let desk = Desk::new().with("m.mdpb", std::fs::read(fixtures().join("model-v1.mdpb")).unwrap());
    desk.solve("m.mdpb --goal delivered --objective max").start(2.5).action("0", "reroute");
}

#[test]
fn rounded_probabilities_are_rescaled_with_a_note() {
    let rows =
        ["a", "b", "c"].map(|from| ["a", "b", "c"].map(|to| format!("{from},x,{to},0.333333,1")));
    let desk = Desk::with_rows(&rows.concat().join(" / "));
    desk.solve("m.csv --discount 0.999").value("a", 1000.0).says("rescaled");
}

#[test]
fn a_refusal_names_the_file_and_the_place() {
    for (rows, message) in [
        (
            "shop,restock,shop,0.5,0 / shop,restock,b,0.8,0 / shop,restock,c,0.5,0",
            "m.csv: line 2: state \"shop\", action \"restock\": the probabilities sum to 1.8,",
        ),
        ("a,x,b,1.2,0 / a,x,c,-0.2,0", "m.csv: line 3: state \"a\", action \"x\": the probability"),
        ("a,x,b,1,0 / b,x,c,1,NaN", "m.csv: line 3: state \"b\", action \"x\": the reward"),
    ] {
        Desk::with_rows(rows).refuses("solve m.csv", message);
    }
    for (name, text, message) in [
        (
            "m.csv",
            "state,action,next_state,reward\na,x,b,1",
            "m.csv: line 1: there is no column probability",
        ),
        ("m.csv", "", "m.csv: the file is empty"),
        ("m.txt", "S..\n.?G", "m.txt: line 2, column 2: found '?'"),
        ("m.mdpb", "S.G", "m.mdpb: this is not a stored model"),
    ] {
        Desk::new().with(name, text).refuses(&format!("solve {name}"), message);
    }
    let desk = Desk::new().with("retry.srew", "3 1\n1 -2\n");
    desk.refuses(
        "solve retry.tra --goal delivered --objective min",
        "retry.srew: line 2: state 1: the reward -2",
    );
    desk.solve("retry.tra --goal delivered --objective min --discount 0.5").start(-0.5);
}

#[test]
fn repeated_next_states_add_and_done_ends_the_run() {
    let desk = Desk::with_rows("a,x,a,0.25,0 / a,x,a,0.25,4 / a,x,end,0.5,0").with(
        "d.csv",
        "state,action,next_state,probability,reward,done\na,x,b,1,1,true\nb,x,b,1,1,false",
    );
    desk.solve("m.csv --discount 0.5").value("a", 4.0 / 3.0);
    desk.solve("d.csv --discount 0.9").value("a", 1.0).value("b", 10.0);
}

#[test]
fn a_note_names_a_misspelt_state() {
    let desk = Desk::with_rows("home,walk,offce,1,-1 / office,walk,home,1,-1");
    desk.solve("m.csv").value("office", -2.0).says("\"offce\"");
}

#[test]
fn the_extension_or_an_option_picks_the_format() {
    let sheet = "\u{feff}Trips;;;;\r\n;;;;\r\nState;Action;Next_State;Reward;Probability\r\nZürich;go;Zürich;-1,5;0,25\r\n\r\nZürich;go;Bern;-1,5;0,75\r\n";
    let desk = Desk::new()
        .with("M.CSV", sheet)
        .with("sheet.txt", sheet)
        .with("m.tsv", "state\taction\tnext_state\tprobability\treward\na\tx\ta\t2/3\t-1\na\tx\tend\t1/3\t-1\n")
        .with("thin", "+--+--+\n|S |G |\n+  +  +\n|     |\n+--+--+\n");
    desk.solve("M.CSV").value("Zürich", -2.0);
    desk.solve("sheet.txt --format csv").value("Zürich", -2.0);
    desk.refuses("solve sheet.txt", "--format");
    desk.solve("m.tsv").value("a", -3.0);
    desk.solve("thin").start(-3.0);
}

#[test]
fn files_beside_a_chain_are_found_unless_others_are_named() {
    let desk = Desk::new()
        .with("M.TRA", "2 3\n0 0 1/2\n0 1 1/2\n1 1 1\n")
        .with("M.LAB", "0=\"init\" 1=\"done\"\n0: 0\n1: 1\n")
        .with("M.srew", "2 1\n0 1\n")
        .with("M.trew", "2 1\n0 1 3\n");
    desk.solve("M.TRA --goal done --objective min").start(5.0);
    desk.solve("M.TRA --goal done --objective min --rewards M.trew").start(3.0);
}

#[test]
fn goals_and_starts_replace_the_files_own() {
    let desk = Desk::with_rows("-1,x,b,1,-1 / b,x,c,1,-1").with("m.txt", "S.G..");
    desk.solve("m.txt --goal 0,4 --start 0,1 --start 0,2 --start 0,2").start(-2.5);
    desk.solve("m.csv --goal b --start -1").start(-1.0);
}

#[test]
fn a_note_names_the_old_goal_that_a_converted_maze_keeps() {
    let desk = Desk::new().with("m.txt", "S.G..");
    for file in ["m.csv", "m.json", "m.mdpb"] {
        desk.succeeds(&format!("convert m.txt {file}"));
        desk.solve(&format!("{file} --goal 0,4")).value("0,0", -2.0).says("still end at \"0,2\"");
        assert!(!desk.solve(&format!("{file} --goal 0,2")).notes.contains("still end"));
    }
}

#[test]
fn options_that_do_not_fit_are_refused() {
    for (arguments, message) in [
        ("rooms.txt --objective min", "leave out --objective min"),
        ("rooms.txt --goal 0,0", "cell 0,0 is a wall"),
        ("rooms.txt --start 9,9", "outside the maze"),
        ("rooms.txt --goal top", "ROW,COLUMN"),
        ("rooms.txt --slip -0.1", "from 0 to 1"),
        ("rooms.txt --discount NaN", "from 0 to 1"),
        ("rooms.txt --tolerance 0", "positive"),
        ("rooms.txt --rewards retry.srew", "only for .tra"),
        ("machine.csv --slip 0.1", "only for mazes"),
        ("machine.csv --goal old", "its states are \"new\""),
        ("retry.tra --objective min", "--goal LABEL (its labels are \"init\", \"delivered\")"),
        ("retry.tra --goal delivered", "--objective"),
        ("builtin:cab", "choose from taxi"),
        ("taxi", "builtin:NAME"),
    ] {
        Desk::new().refuses(&format!("solve {arguments}"), message);
    }
}
