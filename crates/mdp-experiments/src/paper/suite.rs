//! The experiments of a paper, with the type of their settings hidden.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Context, Listed, Outline, Result, Section};

/// A paper's experiments. An array of [`Listed`] is one.
pub trait Suite: Debug + Sync {
    /// The experiments, in order.
    fn outline(&self) -> Vec<Outline>;

    /// Checks that the experiments at the `chosen` places can run with the `settings`.
    ///
    /// # Errors
    /// With a message that names the setting.
    fn check(&self, chosen: &[usize], settings: &Value) -> Result<()>;

    /// Runs, judges and draws the experiment at `index`.
    ///
    /// # Errors
    /// If there is none, or it fails.
    fn carry_out(
        &self,
        index: usize,
        settings: &Value,
        context: Context,
        section: &mut Section,
    ) -> Result<()>;
}

impl<S: DeserializeOwned + Debug, const N: usize> Suite for [Listed<S>; N] {
    fn outline(&self) -> Vec<Outline> {
        self.iter().map(|listed| listed.outline).collect()
    }

    fn check(&self, chosen: &[usize], settings: &Value) -> Result<()> {
        let settings = decode(settings)?;
        for listed in chosen.iter().filter_map(|&index| self.get(index)) {
            (listed.check)(&settings)?;
        }
        Ok(())
    }

    fn carry_out(
        &self,
        index: usize,
        settings: &Value,
        context: Context,
        section: &mut Section,
    ) -> Result<()> {
        let listed = self.get(index).ok_or("there is no such experiment")?;
        (listed.carry_out)(&decode(settings)?, context, section)
    }
}

/// An error begins with the path of the setting.
fn decode<S: DeserializeOwned>(settings: &Value) -> Result<S> {
    Ok(serde_path_to_error::deserialize(settings)?)
}
