//! Numbers for the nodes of a chain.

use std::collections::BTreeMap;

/// Numbers keys from 0, in the order in which they first come.
pub(super) struct Numbering<K> {
    numbers: BTreeMap<K, usize>,
    keys: Vec<K>,
}

impl<K: Clone + Ord> Numbering<K> {
    pub(super) fn new() -> Self {
        Self { numbers: BTreeMap::new(), keys: Vec::new() }
    }

    pub(super) fn number(&mut self, key: K) -> usize {
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.keys.len() - 1
        })
    }

    pub(super) fn key(&self, number: usize) -> &K {
        &self.keys[number]
    }
}
