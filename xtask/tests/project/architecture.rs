//! The rules of `docs/architecture.md` on who may depend on whom, checked against `cargo metadata`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

const METHODS: [&str; 10] = [
    "actor-critic",
    "dyna-lambda",
    "feudal-learning",
    "hrl-maxq",
    "option-learning",
    "skill-bootstrap",
    "smdp-homomorphism",
    "spectral-bases",
    "subgoal-options",
    "value-mixtures",
];

const TOOLS: [&str; 3] = ["benches", "xtask", "xtask-reproduce"];

/// For each member, its dependencies outside tests, and whether each is optional.
fn members() -> BTreeMap<String, BTreeMap<String, bool>> {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--format-version", "1"]).output();
    let metadata: Value =
        serde_json::from_slice(&output.expect("cargo runs").stdout).expect("it prints JSON");
    let list = |value: &Value| value.as_array().expect("a list").clone();
    let name = |value: &Value| value["name"].as_str().expect("a name").to_owned();
    let member = |package: Value| {
        let needed =
            list(&package["dependencies"]).into_iter().filter(|other| other["kind"] != "dev");
        (name(&package), needed.map(|other| (name(&other), other["optional"] == true)).collect())
    };
    list(&metadata["packages"]).into_iter().map(member).collect()
}

fn may_use(member: &str, other: &str) -> bool {
    let is_library =
        METHODS.contains(&other) || ["mdp-core", "mdp-domains", "mdp-report"].contains(&other);
    match member {
        "mdp-model" | "mdp-report" => false,
        "mdp-solve" => other == "mdp-model",
        "mdp-core" => ["mdp-model", "mdp-solve"].contains(&other),
        "mdp-domains" | "mdp-formats" => other == "mdp-core",
        _ if METHODS.contains(&member) => other == "mdp-core",
        "mdp-experiments" => is_library,
        _ if member.starts_with("paper-") => is_library || other == "mdp-experiments",
        "mdp-papers" => other.starts_with("paper-") || other == "mdp-experiments",
        "mdp-analysis" => is_library || ["mdp-experiments", "mdp-formats"].contains(&other),
        "mdp-lab" => {
            other.starts_with("mdp-") && other != "mdp-python" || other.starts_with("paper-")
        }
        "mdp-python" => other.starts_with("mdp-"),
        _ if TOOLS.contains(&member) => !TOOLS.contains(&other),
        _ => panic!("{member} has no place in the architecture yet"),
    }
}

#[test]
fn crates_depend_only_on_the_layers_below_them() {
    let members = members();
    assert!(members["value-mixtures"].contains_key("mdp-core"));
    for (member, dependencies) in &members {
        for other in dependencies.keys().filter(|&other| members.contains_key(other)) {
            assert!(may_use(member, other), "{member} must not depend on {other}");
        }
    }
}

#[test]
fn heavy_dependencies_stay_where_they_belong() {
    for (member, dependencies) in members() {
        assert_ne!(dependencies.get("insta"), Some(&false), "{member} would bring insta to users");
        let is_core = ["mdp-model", "mdp-solve", "mdp-core"].contains(&member.as_str());
        if is_core || METHODS.contains(&member.as_str()) {
            for other in ["serde", "rayon"] {
                assert_ne!(
                    dependencies.get(other),
                    Some(&false),
                    "{member} must keep {other} behind a feature"
                );
            }
        }
    }
}

/// The crates that a program compiles if it depends on `package` alone. Options of cargo may follow its name.
fn compiled_for(package: &str) -> BTreeSet<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["tree", "--edges", "normal,build", "--prefix", "none", "--package"])
        .args(package.split(' '));
    let output = cargo.output().expect("cargo runs");
    assert!(output.status.success(), "cargo tree fails for {package}");
    let tree = String::from_utf8(output.stdout).expect("it is text");
    tree.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn light_crates_stay_light_with_all_that_they_pull_in() {
    let core = compiled_for("mdp-core");
    assert!((2..=17).contains(&core.len()), "{core:?}");
    let has_faer = |package| compiled_for(package).iter().any(|name| name.starts_with("faer "));
    assert!(has_faer("spectral-bases"));
    assert_eq!(compiled_for("xtask").len(), 1);
    // Without its feature the Python package is empty, so the workspace needs no Python.
    assert_eq!(compiled_for("mdp-python").len(), 1);
    let one_paper = "xtask-reproduce --features mdp-papers/foster-dayan";
    assert!(compiled_for(one_paper).iter().any(|name| name.starts_with("paper-foster-dayan ")));
    for package in ["value-mixtures", "hrl-maxq", one_paper] {
        assert!(!has_faer(package), "{package}");
    }
}

#[test]
fn testing_the_workspace_turns_on_every_feature() {
    let features = |extra: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["tree", "--workspace", "--exclude", "mdp-python", "--depth", "0"]);
        cargo.args(["--format", "{p} {f}"]).args(extra);
        String::from_utf8(cargo.output().expect("cargo runs").stdout).expect("it is text")
    };
    assert!(features(&[]).contains("serde"));
    assert_eq!(features(&[]), features(&["--all-features"]));
}
