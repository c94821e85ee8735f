//! Pictures and words for models that are no mazes.

use std::collections::BTreeSet;

use crate::Desk;

fn panels(svg: &str) -> usize {
    svg.matches("font-style=\"italic\"").count()
}

#[test]
fn taxi_gets_a_panel_for_each_passenger_and_destination() {
    let desk = Desk::new();
    desk.succeeds("solve builtin:taxi --out all");
    let policy = desk.read("all/policy.svg");
    assert_eq!(panels(&policy), 20);
    for text in [">passenger = aboard<", ">pickup<", ">action<", ">wall<"] {
        assert!(policy.contains(text), "{text}");
    }
    desk.succeeds("solve builtin:taxi --plot row,column --facet passenger --out some");
    assert_eq!(panels(&desk.read("some/values.svg")), 5);
    assert!(desk.read("some/values.svg").contains("pooled over destination"));
    desk.succeeds("evaluate builtin:taxi --policy uniform --discount 0.9 --facet destination=R,passenger=G --out one");
    assert_eq!(panels(&desk.read("one/regret.svg")), 1);

    desk.refuses("solve builtin:taxi --plot row,colour", "--plot \"colour\" is no variable");
    desk.refuses("solve builtin:taxi --facet passenger=Q", "choose from \"R\", \"G\"");
    desk.refuses("solve builtin:taxi --plot row --facet row", "twice");
    desk.refuses("solve builtin:taxi --plot row,column,passenger", "one or two variables");
    desk.refuses("solve machine.csv --discount 0.9 --plot age", "need variables");
}

#[test]
fn one_variable_makes_a_line_and_none_a_graph_and_names_stay_text() {
    let desk = Desk::with_rows("0,<b>,1,1,-1 / 1,<b>,2,1,-1 / 2,a&b,<i>,1,-1");
    desk.succeeds("solve m.csv --variables <x> --out line");
    let line = desk.read("line/policy.svg");
    assert!(line.contains("&lt;x&gt;") && line.contains("a&amp;b") && !line.contains("<b>"));
    desk.succeeds("solve m.csv --out graph");
    let graph = desk.read("graph/policy.svg");
    assert_eq!(graph.matches("<circle").count(), 4);
    assert!(graph.contains(">&lt;i&gt;<") && graph.contains(">a&amp;b<") && !graph.contains("<b>"));

    let notes = desk.succeeds("solve builtin:garnet --discount 0.5 --out large").err;
    assert!(notes.contains("only if it has --variables") && !notes.contains(".svg"), "{notes}");
}

#[test]
fn fragments_and_blocks_are_described_in_words_and_coloured_apart() {
    // Two rings of six cells, and a key in one cell that leads from the first to the second.
    let ring = |key: usize| {
        let step = move |x: usize, by: usize| {
            format!("{x}_{key},by {by},{}_{key},1,-{}", (x + by) % 6, key + 1)
        };
        (0..6).flat_map(move |x| [1, 2, 4, 5].map(|by| step(x, by)))
    };
    let rows = Vec::from_iter(ring(0).chain(ring(1))).join(" / ");
    let desk = Desk::with_rows(&rows);
    assert_eq!(
        desk.json("minimize m.csv --variables x,key")["descriptions"],
        serde_json::json!(["key = 0", "key = 1"])
    );
    let desk = Desk::with_rows(&format!("{rows} / 0_0,take,0_1,1,-1 / 0_1,drop,0_0,1,-1"));
    let summary = desk.succeeds("fragment m.csv --variables x,key --fragments 2 --out o").out;
    assert!(summary.contains("6  key = 0\n") && summary.contains("6  key = 1\n"), "{summary}");
    assert!(desk.read("o/fragments.svg").contains(": key = 1<"));

    desk.succeeds("fragment builtin:four-rooms --fragments 4 --out rooms");
    let svg = desk.read("rooms/fragments.svg");
    let fills = BTreeSet::from_iter(svg.split("z\" fill=\"").skip(1).map(|rest| &rest[..7]));
    assert!(
        ["#56b4e9", "#e69f00", "#26b28a", "#f0e442"].iter().all(|it| fills.contains(it)),
        "{fills:?}"
    );
}

#[test]
fn a_maze_shows_its_pits() {
    let desk = Desk::new().with("m.txt", "S.H\n..G");
    desk.succeeds("solve m.txt --out o");
    assert!(desk.read("o/values.svg").contains(">pit<"));
}
