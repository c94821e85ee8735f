//! Parts of an answer's JSON that serde has no form for.

use serde::{Serialize, Serializer};

/// A number, or the string `inf` or `-inf`, which JSON has no number for.
#[derive(Clone, Copy)]
pub(crate) struct Value(pub(crate) f64);

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        // Adding 0 turns −0 into 0.
        if self.0.is_finite() {
            json.serialize_f64(self.0 + 0.0)
        } else {
            json.collect_str(&self.0)
        }
    }
}

/// A list whose items are made one at a time, by the iterator that the function returns.
pub(crate) struct Streamed<F>(pub(crate) F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_seq(self.0())
    }
}

/// The same for an object, whose iterator gives each key with its value.
pub(crate) struct StreamedMap<F>(pub(crate) F);

impl<F: Fn() -> I, I: Iterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize
    for StreamedMap<F>
{
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_map(self.0())
    }
}
