//! The number of threads changes no result.

use serde_json::Value;

use crate::Desk;

#[test]
fn answers_and_tables_are_the_same_to_the_bit() {
    let row = format!("{}#{}\n", ".".repeat(70), ".".repeat(69));
    let maze = format!("{}{}\n{}", row.repeat(70), ".".repeat(140), row.repeat(69));
    let desk = Desk::new().with("m.txt", maze);
    for (line, table) in [
        ("basis m.txt -k 6", "vectors.csv"),
        ("minimize m.txt --goal 3,3 --slip 0.2", "actions.csv"),
        ("fragment m.txt --fragments 3 --children 2", "children.csv"),
        ("fragment m.txt --fragments 2 --slip 0.2", "steps.csv"),
        ("solve m.txt --goal 3,3", "solution.csv"),
    ] {
        let [one, three] = [1, 3].map(|threads| {
            let mut answer = desk.json(&format!("{line} --out out --threads {threads}"));
            answer["solve_seconds"] = Value::Null;
            (answer, desk.read(&format!("out/{table}")))
        });
        assert!(one == three, "{line}");
        // The table is written in pieces, and has one header.
        assert_eq!(one.1.lines().filter(|line| line.starts_with("state,")).count(), 1, "{line}");
        assert!(one.1.lines().last().unwrap().starts_with("\"139,139\","), "{line}");
    }
}
