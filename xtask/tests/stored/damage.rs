//! A damaged file is refused when it is decoded, or else it is harmless: nothing panics later.

use std::panic::{AssertUnwindSafe, catch_unwind};

use mdp_core::rand::RngExt;
use mdp_core::{Rng, Seed};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skill_bootstrap::Skill;
use smdp_homomorphism::{KrylovBasis, Mapping, OptionModel, Plan, Quotient, SolvedTask};
use spectral_bases::{Eigenoption, Spectrum, SuccessorBasis, TaskBases};
use value_mixtures::{ChosenFragments, Fragments, HierarchicalFragments, LinearFragments};

use crate::{Outcome, load};

/// The damaged copies of each fixture. This many take about a second in all.
const COPIES: usize = 300;
/// The chance that the damage is done to a list, and not to something inside it.
const WHOLE_LIST: f64 = 0.3;

/// Gives `act` each damaged copy of the fixture `name` that still decodes.
pub(crate) fn is_harmless<T: DeserializeOwned>(name: &str, act: impl Fn(T) -> Outcome<Value>) {
    let whole: Value = load(name);
    for copy in 0..COPIES {
        let mut damaged = whole.clone();
        damage(&mut damaged, &mut Seed::new(0).child(name, copy).rng());
        let text = damaged.to_string();
        let decode_and_act = || serde_json::from_str(&text).map(&act).is_ok();
        assert!(catch_unwind(AssertUnwindSafe(decode_and_act)).is_ok(), "{name} panics as {text}");
    }
}

/// Changes one number, flag or length of a list, somewhere in `value`.
fn damage(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let at = rng.random_range(0..fields.len());
            damage(fields.values_mut().nth(at).expect("it is in range"), rng);
        }
        Value::Array(items) if !items.is_empty() => {
            let at = rng.random_range(0..items.len());
            if !rng.random_bool(WHOLE_LIST) {
                return damage(&mut items[at], rng);
            }
            match rng.random_range(0..3) {
                0 => items.truncate(at),
                1 => drop(items.remove(at)),
                _ => items.push(items[at].clone()),
            }
        }
        Value::Number(number) => {
            let pick = rng.random_range(0..4);
            *value = match number.as_u64() {
                Some(whole) => {
                    json!([0, whole.wrapping_add(1), whole.saturating_sub(1), 1000][pick])
                }
                None => json!([0.0, -1.0, 2.0, 1e308][pick]),
            };
        }
        Value::Bool(flag) => *flag = !*flag,
        _ => *value = json!(0),
    }
}

/// Checks that the fixture `name` is refused when any one of these lists loses its last item.
fn needs_whole<T: DeserializeOwned>(name: &str, lists: &[&str]) {
    for list in lists {
        let mut damaged: Value = load(name);
        let items = damaged.pointer_mut(list).and_then(Value::as_array_mut);
        assert!(items.and_then(Vec::pop).is_some(), "{name} has no list {list}");
        let refusal = serde_json::from_str::<T>(&damaged.to_string()).err();
        assert!(refusal.is_some_and(|it| it.to_string().contains("damaged")), "{name}{list}");
    }
}

#[test]
fn a_short_list_is_refused_when_it_is_decoded() {
    needs_whole::<Fragments>("fragments", &["/levels"]);
    needs_whole::<HierarchicalFragments>("hierarchical-fragments", &["/children/levels"]);
    needs_whole::<ChosenFragments>("chosen-fragments", &["/fragments/levels"]);
    needs_whole::<LinearFragments>("linear-fragments", &["/coordinates/0", "/fit/levels"]);
    needs_whole::<Vec<Spectrum>>("spectra", &["/0/values", "/0/vectors", "/0/vectors/1"]);
    needs_whole::<SuccessorBasis>("successor-basis", &["/values", "/vectors/0"]);
    needs_whole::<Eigenoption>("eigenoption", &["/purpose"]);
    needs_whole::<TaskBases>("task-bases", &["/groups/0/0", "/groups/0/1/values"]);
    needs_whole::<Mapping>("mapping", &["/partition", "/first", "/actions", "/images"]);
    needs_whole::<Vec<Quotient>>("quotients", &["/0/mapping/images", "/0/mdp/states/0"]);
    needs_whole::<OptionModel>("option-model", &["/scope", "/totals/ends", "/first_calls/entries"]);
    needs_whole::<SolvedTask>("solved-task", &["/policy", "/values"]);
    needs_whole::<Plan>("plan", &["/root/values"]);
    needs_whole::<KrylovBasis>("krylov-basis", &["/vectors", "/vectors/0", "/coordinates/0"]);
    needs_whole::<Skill>("skill", &["/choices", "/used"]);
}
