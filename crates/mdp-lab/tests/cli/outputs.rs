//! What the commands write and print must not mislead, leak or linger.

use std::fs;

use crate::Desk;

impl Desk {
    /// The names in a folder, sorted.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.0.path().join(folder).read_dir().unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

#[test]
fn negative_numbers_stay_as_they_are_in_every_table() {
    let desk = Desk::with_rows("-1,-2,\"-1,-1\",1,-1 / \"-1,-1\",+1,-1+1,1,-1 / -1+1,-,end,1,-1");
    desk.succeeds("solve m.csv --out out");
    assert_eq!(
        desk.read("out/solution.csv"),
        "state,value,action,optimal_actions\n-1,-3,-2,-2\n\"-1,-1\",-2,+1,+1\n'-1+1,-1,-,-\nend,0,,\n"
    );
    desk.succeeds("basis m.csv -k 1 --out out");
    desk.succeeds("minimize m.csv --out out");
    for table in ["vectors.csv", "blocks.csv", "actions.csv"] {
        assert!(desk.read(&format!("out/{table}")).contains("\n-1,"), "{table}");
    }
}

#[test]
fn our_tables_of_odd_names_read_back() {
    let rows =
        "\" sp\",x,=1,1,-1 / =1,x,-1,1,-1 / -1,x,a;b,1,-1 / a;b,x,#c,1,-1 / \"#c\",x,\" sp\",1,-1";
    let desk = Desk::with_rows(rows);
    desk.succeeds("fragment m.csv --fragments 1 --out out");
    desk.succeeds("fragment m.csv --fragments 1 --values out/steps.csv");
}

#[test]
fn a_bar_in_an_action_is_not_a_separator() {
    let desk = Desk::with_rows("s,a|b,end,1,1 / t,a,end,1,1 / t,b,end,1,1");
    desk.succeeds("solve m.csv --out out");
    assert_eq!(
        desk.read("out/solution.csv"),
        "state,value,action,optimal_actions\ns,1,a|b,\"\"\"a|b\"\"\"\nt,1,a,a|b\nend,0,,\n"
    );
}

#[test]
fn a_reused_folder_loses_the_rest_of_the_results_that_are_replaced() {
    let desk = Desk::new();
    for (with_extras, without) in [
        ("solve rooms.txt", "solve builtin:garnet --discount 0.9"),
        ("basis rooms.txt --eigenoptions 2", "basis machine.csv -k 1"),
        ("minimize rooms.txt", "minimize machine.csv"),
        ("fragment rooms.txt --fragments 2 --children 2", "fragment machine.csv --fragments 1"),
    ] {
        desk.succeeds(&format!("{with_extras} --out reused"));
        desk.succeeds(&format!("{without} --out reused"));
        desk.succeeds(&format!("{without} --out fresh"));
        assert_eq!(desk.list("reused"), desk.list("fresh"));
    }
}

#[test]
fn a_file_that_the_user_wrote_or_changed_is_kept() {
    let desk = Desk::new();
    desk.succeeds("solve rooms.txt --out out");
    let desk = desk.with("out/policy.svg", "touched up").with("out/notes.txt", "mine");
    let notes = desk.succeeds("solve builtin:garnet --discount 0.9 --out out").err;
    assert_eq!(desk.list("out"), ["notes.txt", "policy.svg", "solution.csv"]);
    assert!(notes.contains("policy.svg is not of this run"), "{notes}");

    desk.succeeds("fragment rooms.txt --fragments 2 --out out");
    desk.succeeds("fragment rooms.txt --fragments 2 --values out/steps.csv --out out");
    assert!(desk.list("out").contains(&"steps.csv".to_owned()));
}

#[test]
fn a_refusal_leaves_no_folder() {
    let desk = Desk::with_rows("a,x,a,1,1");
    let before = desk.list(".");
    desk.refuses("solve m.csv --out new/results", "--discount");
    assert_eq!(desk.list("."), before);
}

#[test]
fn no_name_sends_a_command_to_the_terminal() {
    let name = "\u{1b}[2J\u{9b}31m\u{202e}\u{7}";
    let desk = Desk::new()
        .with(
            "m.csv",
            format!(
                "state,action,next_state,probability,reward,{name}\ns{name},a{name},t{name},1,1,0\n"
            ),
        )
        .with(&format!("{name}.txt"), "S.G")
        .with("m.tra", "dtmc\n0 0 1\n")
        .with("m.lab", format!("#DECLARATION\ninit l{name}\n#END\n0 init\n"));
    for line in [
        "solve m.csv",
        "solve m.csv --json",
        "minimize m.csv",
        "solve m.tra",
        &format!("solve {name}.txt"),
    ] {
        let ran = desk.run(line);
        let shown = ran.out + &ran.err;
        assert!(
            shown.contains("[2J") && !shown.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{7}']),
            "{shown:?}"
        );
    }
    desk.solve("m.csv").value(&format!("s{name}"), 1.0);
}

#[test]
fn returns_that_differ_by_rounding_make_a_small_figure() {
    let desk = Desk::with_rows("a,x,b,1,0.3 / b,x,c,1,13.9 / c,x,end,1,17.6");
    desk.succeeds("compare m.csv --start a --runs 3 --out out");
    assert!(desk.read("out/curves.svg").len() < 200_000);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new().with("copy.csv", "secret").with("solution.csv", "shared");
    let modes = [("copy.csv", 0o600), ("solution.csv", 0o664)];
    for (name, mode) in modes {
        fs::set_permissions(desk.0.path().join(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    desk.succeeds("convert machine.csv copy.csv");
    desk.succeeds("solve rooms.txt --out .");
    for (name, mode) in modes {
        assert!(desk.read(name).starts_with("state,"));
        assert_eq!(desk.0.path().join(name).metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_write_leaves_the_last_result_and_nothing_else() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    // Its four million transitions take far longer to write than a signal takes to arrive.
    let maze = format!("{}\n", ".".repeat(500)).repeat(500);
    let desk = Desk::new().with("m.txt", maze).with("copy.csv", "the last result");
    let before = desk.list(".");
    for signal in [2, 15] {
        let mut command = desk.command("convert m.txt copy.csv --slip 0.2");
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let is_staged = |name: &String| desk.0.path().join(name).join("copy.csv").exists();
        while !desk.list(".").iter().any(is_staged) {
            assert!(child.try_wait().unwrap().is_none(), "it finished before the signal");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(desk.list("."), before);
        assert_eq!(desk.read("copy.csv"), "the last result");
    }
}
