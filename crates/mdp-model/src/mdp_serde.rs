//! A [`FiniteMdp`] in serde's terms. Decoding goes through the builder, and so through its checks.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ActionId, FiniteMdp, MdpBuilder, ModelError, Outcome, StateId};

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The actions of each state, each with its outcomes.
    states: Vec<Vec<(ActionId, Vec<Outcome>)>>,
    starts: Vec<(StateId, f64)>,
}

impl Stored {
    fn build(self) -> Result<FiniteMdp, ModelError> {
        let mut builder = MdpBuilder::new(self.states.len());
        for (state, actions) in (0..).map(StateId).zip(self.states) {
            for (action, outcomes) in actions {
                builder.action(state, action, outcomes)?;
            }
        }
        builder.build()?.with_starts(self.starts)
    }
}

impl Serialize for FiniteMdp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let actions = |state| self.choices(state).map(|c| (c.action, c.outcomes().collect()));
        let states = self.states().map(|state| actions(state).collect()).collect();
        Stored { states, starts: self.starts.clone() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FiniteMdp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.build().map_err(D::Error::custom)
    }
}
