//! Work that cannot fit in memory is refused before it starts.

use std::process::Command;

use crate::Desk;

/// The exit status and the messages of `line`, when it may have so many `megabytes`.
fn run_within(desk: &Desk, megabytes: u32, line: &str) -> (Option<i32>, String) {
    let script = format!("ulimit -v {megabytes}000 && exec \"$0\" {line} --threads 1");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_mdp-lab")]).current_dir(desk.0.path());
    // Otherwise each thread claims 64 MB of addresses, and the room left depends on the cores.
    shell.env("MALLOC_ARENA_MAX", "1");
    let output = shell.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_too_large(desk: &Desk, megabytes: u32, line: &str) {
    let (status, message) = run_within(desk, megabytes, line);
    assert!(status == Some(2) && message.contains("needs about"), "{line}: {status:?} {message}");
}

/// An open square of `side` cells, whose rows have lost the spaces at their ends.
fn ragged(side: usize) -> String {
    format!("S{}#\n{}#G", " ".repeat(side - 2), "#\n".repeat(side - 2))
}

#[test]
fn every_command_refuses_a_short_text_that_draws_a_huge_maze() {
    let desk = Desk::new().with("m.txt", ragged(7000));
    for command in ["solve", "basis -k 2", "fragment", "minimize", "compare"] {
        assert_too_large(&desk, 2000, &format!("{command} m.txt"));
    }
    assert_too_large(&desk, 2000, "convert m.txt m.csv");
}

#[test]
fn slip_and_the_output_count_and_what_fits_is_not_refused() {
    let desk = Desk::new().with("m.txt", ragged(700));
    assert_too_large(&desk, 160, "convert m.txt m.json --slip 0.1");
    assert_eq!(run_within(&desk, 160, "convert m.txt m.json").0, Some(0));
    assert_too_large(&desk, 160, "convert m.txt m.mdpb");
}

#[test]
fn a_large_file_is_refused_by_its_size() {
    const ROWS: usize = 2_000_000;
    let desk = Desk::new()
        .with(
            "m.csv",
            "state,action,next_state,probability,reward\n".to_owned()
                + &"0,0,0,5e-7,0\n".repeat(ROWS),
        )
        .with("m.tra", "dtmc\n".to_owned() + &"0 0 5e-7\n".repeat(ROWS))
        .with("m.json", format!("[[[{}[0,0,0,0]]]]", "[5e-7,0,0,0],".repeat(ROWS)));
    desk.succeeds("convert m.csv m.mdpb");
    for file in ["m.csv", "m.tra", "m.json", "m.mdpb"] {
        assert_too_large(&desk, 100, &format!("convert {file} copy.tsv"));
        assert_eq!(
            run_within(&desk, 250, &format!("convert {file} copy.tsv")).0,
            Some(0),
            "{file}"
        );
    }
}

#[test]
fn the_work_on_a_model_counts_too() {
    let desk = Desk::new().with("m.txt", ragged(100)).with("large.txt", ragged(1000));
    assert_too_large(&desk, 2000, "basis m.txt -k 9000");
    assert_too_large(&desk, 2000, "basis m.txt --eigenoptions 9000");
    assert_eq!(run_within(&desk, 250, "basis m.txt -k 20").0, Some(0));
    assert_too_large(&desk, 650, "solve large.txt --discount 0.9");
    for command in ["solve", "minimize", "basis -k 2", "compare"] {
        assert_too_large(&desk, 320, &format!("{command} large.txt"));
    }
}

#[test]
fn the_goals_and_the_fragments_of_a_fit_count() {
    let desk = Desk::new().with("m.txt", ragged(400));
    for options in
        ["--train-goals 3000", "--fragments 1000", "--fragments 500 --children 2 --train-goals 9"]
    {
        assert_too_large(&desk, 1000, &format!("fragment m.txt {options}"));
    }
}
