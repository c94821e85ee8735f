use std::f64::consts::SQRT_2;

use serde_json::Value;

use crate::Desk;

const RING: &str = "...\n.#.\n...\n";

#[track_caller]
fn assert_eigenvalues(desk: &Desk, arguments: &str, wanted: &[f64]) -> (Value, String) {
    let ran = desk.succeeds(&format!("basis {arguments} -k {} --json", wanted.len()));
    let answer: Value = serde_json::from_str(&ran.out).unwrap();
    let found: Vec<f64> = serde_json::from_value(answer["eigenvalues"].clone()).unwrap();
    assert_eq!(found.len(), wanted.len());
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    (answer, ran.err)
}

#[test]
fn a_path_has_its_known_eigenpairs() {
    let (answer, notes) =
        assert_eigenvalues(&Desk::new().with("m.txt", "...\n"), "m.txt", &[0.0, 1.0, 2.0]);
    assert_eq!(answer["states"], serde_json::json!(["0,0", "0,1", "0,2"]));
    let first: Vec<f64> = serde_json::from_value(answer["vectors"][0].clone()).unwrap();
    assert!(first.iter().zip([0.5, SQRT_2 / 2.0, 0.5]).all(|(a, b)| (a - b).abs() < 1e-12));
    assert_eq!(notes, "");
}

#[test]
fn each_part_and_each_isolated_cell_has_an_eigenvalue_0() {
    let desk = Desk::new().with("m.txt", "..#..#.\n");
    for laplacian in ["normalized", "combinatorial"] {
        let arguments = format!("m.txt --laplacian {laplacian}");
        assert_eigenvalues(&desk, &arguments, &[0.0, 0.0, 0.0, 2.0, 2.0]);
    }
}

#[test]
fn goals_are_ordinary_cells() {
    let desk = Desk::new().with("plain.txt", RING).with("goals.txt", "GG.\n.#.\n..S\n");
    for laplacian in ["normalized", "directed"] {
        let [plain, goals] = ["plain", "goals"].map(|name| {
            desk.json(&format!("basis {name}.txt -k 3 --laplacian {laplacian}"))["vectors"].clone()
        });
        assert_eq!(plain, goals);
    }
}

#[test]
fn a_cut_through_a_repeated_eigenvalue_is_a_warning() {
    let desk = Desk::new().with("m.txt", RING);
    let arguments = "m.txt --laplacian combinatorial";
    let (_, notes) = assert_eigenvalues(&desk, arguments, &[0.0, 2.0 - SQRT_2]);
    assert!(notes.contains("occurs 2 times") && notes.contains("-k 1 or -k 3"), "{notes}");
    assert_eq!(assert_eigenvalues(&desk, arguments, &[0.0, 2.0 - SQRT_2, 2.0 - SQRT_2]).1, "");
}

#[test]
fn a_random_walk_weighs_each_edge_by_its_chance() {
    let desk = Desk::with_rows("a,go,b,0.25,0 / a,go,a,0.75,0 / b,go,a,1,0 / b,stay,b,1,0")
        .with("m.txt", "G.\n");
    assert_eigenvalues(&desk, "m.csv --laplacian combinatorial", &[0.0, 2.0]);
    assert_eigenvalues(
        &desk,
        "m.csv --laplacian combinatorial --weights random-walk",
        &[0.0, 0.75],
    );
    // Each cell, the goal too, leaves by one of four moves, or whenever it slips.
    assert_eigenvalues(&desk, "m.txt --weights random-walk", &[0.0, 0.5]);
    assert_eigenvalues(
        &desk,
        "m.txt --weights random-walk --slip 0.2 --eigenoptions 1",
        &[0.0, 0.8],
    );
}

#[test]
fn impossible_counts_are_refused() {
    let desk = Desk::new().with("m.txt", RING);
    desk.refuses("basis m.txt -k 9", "its 8 states");
    desk.refuses("basis m.txt -k 0", "from 1");
    desk.refuses("basis m.txt -k -2", "from 1");
}

#[test]
fn files_hold_every_vector_and_keep_names_as_text() {
    let desk = Desk::with_rows("=1+1,go,b,1,0 / b,go,=1+1,1,0").with("m.txt", RING);
    desk.succeeds("basis m.csv -k 2 --out table");
    assert!(desk.read("table/vectors.csv").starts_with("state,vector_0,vector_1\n'=1+1,0.7071"));
    assert!(desk.read("table/eigenvalues.csv").starts_with("vector,eigenvalue\n0,0\n1,"));
    desk.succeeds("basis m.txt -k 3 --out maze");
    assert_eq!(desk.read("maze/vectors.svg").matches("λ = ").count(), 3);
}

#[test]
fn eigenoptions_run_to_both_ends_of_a_corridor() {
    let desk = Desk::new().with("m.txt", "..G.");
    let found = desk.json("basis m.txt --eigenoptions 2 --out o");
    assert_eq!(found["eigenvalues"].as_array().unwrap().len(), 2);
    assert_eq!(
        found["eigenoptions"][0]["actions"],
        serde_json::json!([null, "west", "west", "west"])
    );
    assert_eq!(
        found["eigenoptions"][1]["actions"],
        serde_json::json!(["east", "east", "east", null])
    );
    assert!(desk.read("o/eigenoptions.svg").contains("down vector 1"));
    desk.refuses("basis m.txt -k 2 --eigenoptions 7", "has 6");
}
