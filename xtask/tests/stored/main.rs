//! What users stored with a release must open, whole, and behave as it did then.
//!
//! Release 0.1.0 wrote `fixtures/stored/0.1.0`: values of every type that can be stored, in JSON and
//! in bincode, and in `behaviour.json` what it did with each. Nothing here writes those files, on
//! purpose. When a test fails, mend the code. A later release adds a folder of its own.

mod damage;
mod fits;
mod learners;
mod models;
mod world;

use std::fs;
use std::path::{Path, PathBuf};

use bincode::config::standard;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Room for a sum to be taken in another order.
const ROUNDING: f64 = 1e-9;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/stored/0.1.0").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(fixture(&format!("{name}.json"))).expect("the fixture exists")
}

fn load<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_str(&text(name)).unwrap_or_else(|error| panic!("{name}.json: {error}"))
}

/// Checks that both files of `name` open, that no part is lost, and that `act` gives what it gave.
/// Then checks that no damage to the file makes `act` panic.
fn check<T: Serialize + DeserializeOwned>(name: &str, act: impl Fn(T) -> Outcome<Value>) {
    let bytes = fs::read(fixture(&format!("{name}.bincode"))).expect("the fixture exists");
    let (decoded, _) = bincode::serde::decode_from_slice(&bytes, standard())
        .unwrap_or_else(|error| panic!("{name}.bincode: {error}"));
    for value in [load::<T>(name), decoded] {
        let json = serde_json::to_string(&value).expect("it can be stored");
        assert_eq!(json, text(name).trim_end(), "{name} is not whole");
        let again = bincode::serde::encode_to_vec(&value, standard()).expect("it can be stored");
        assert_eq!(again, bytes, "{name} is not whole");
        behaves(name, act(value).unwrap_or_else(|error| panic!("{name}: {error}")));
    }
    damage::is_harmless(name, act);
}

fn behaves(name: &str, found: Value) {
    let expected = &load::<Value>("behaviour")[name];
    assert!(is_close(&found, expected), "{name} gives\n{found}\nbut the release gave\n{expected}");
}

fn is_close(found: &Value, expected: &Value) -> bool {
    if let (Some(found), Some(expected)) = (found.as_array(), expected.as_array()) {
        return found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| is_close(a, b));
    }
    match (found.as_f64(), expected.as_f64()) {
        (Some(a), Some(b)) if expected.is_f64() => (a - b).abs() <= ROUNDING * b.abs().max(1.0),
        _ => found == expected,
    }
}

/// What `act` gives for each of the `items`.
fn each<T, R: Serialize>(
    items: impl IntoIterator<Item = T>,
    act: impl FnMut(T) -> Outcome<R>,
) -> Outcome<Value> {
    Ok(serde_json::to_value(items.into_iter().map(act).collect::<Outcome<Vec<R>>>()?)?)
}
