//! A quotient as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_core::{ActionId, StateId};
use mdp_formats::{Format, Model, stored, transition_list};
use mdp_report::Field;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use smdp_homomorphism::Quotient;

use crate::describe::{MOST_DESCRIBED, describe, members_in_brief};
use crate::json::StreamedMap;
use crate::pictures::{Canvas, Layer, MOST_LISTED};
use crate::tables::write_by_state;
use crate::text::counted;
use crate::{Answer, Failure, Folder, Loaded};

const BLOCKS_SHOWN: usize = 10;

/// The quotient of a model.
#[derive(Debug)]
pub struct MinimizeAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    /// The discount at which the loss is bounded, if the quotient is approximate.
    pub(super) discount: Option<f64>,
    /// The smaller model, and the block of each state.
    pub quotient: Quotient,
    /// The time that finding it took.
    pub seconds: f64,
}

impl Serialize for MinimizeAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let mut object = json.serialize_struct("Answer", 5)?;
        let count = self.sizes().len();
        object.serialize_field("blocks", &count)?;
        object.serialize_field("block_of", &StreamedMap(|| self.listed()))?;
        object.serialize_field(
            "descriptions",
            &(count <= MOST_DESCRIBED).then(|| self.describe(0..count)),
        )?;
        object.serialize_field("loss_bound", &self.quotient.loss_bound())?;
        object.serialize_field("solve_seconds", &self.seconds)?;
        object.end()
    }
}

impl Answer for MinimizeAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.loaded.heading())?;
        let discount = self.discount;
        let sizes = self.sizes();
        let blocks = counted(sizes.len(), "block");
        let transitions = counted(self.quotient.mdp().transition_count(), "transition");
        writeln!(out, "Quotient: {blocks}, {transitions}; found in {:.3} s", self.seconds)?;
        // The margin keeps the three digits shown from rounding the bound down.
        let bound = mdp_report::significant(self.quotient.loss_bound() * 1.006, 3);
        match discount {
            Some(discount) => {
                writeln!(out, "Its policy loses at most {bound} at discount {discount}")?
            }
            None => writeln!(out, "It loses nothing")?,
        }

        let mut merged = Vec::from_iter((0..sizes.len()).filter(|&block| sizes[block] > 1));
        if merged.is_empty() {
            let advice = "; to merge similar ones, give --epsilon and --discount";
            return writeln!(out, "No two states are alike{}", discount.map_or(advice, |_| ""));
        }
        merged.sort_by_key(|&block| std::cmp::Reverse(sizes[block]));
        writeln!(out, "\n  block   states")?;
        let shown = &merged[..merged.len().min(BLOCKS_SHOWN)];
        for (&block, words) in shown.iter().zip(self.describe(shown.iter().copied())) {
            let members = self.listed().filter(|member| member.1 == block).map(|(name, _)| name);
            writeln!(
                out,
                "{block:7}  {:7}  {}",
                sizes[block],
                words.unwrap_or_else(|| members_in_brief(members))
            )?;
        }
        match sizes.len() - shown.len() {
            0 => Ok(()),
            more => {
                writeln!(out, "… and {more} more, none larger; --json or --out DIR gives them all")
            }
        }
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        folder.may_hold(&["blocks.svg"]);
        let states = self.loaded.model.state_names();
        let block = |state: usize| Field::from(self.quotient.partition().blocks()[state] as usize);
        let row = |id, state: &str| [[state.into(), block(id)]];
        folder.write("blocks.csv", |out| write_by_state(out, &["state", "block"], states, row))?;

        let name = |action: ActionId| Field::from(self.loaded.action_name(action));
        let header = ["state", "action", "block", "quotient_action"];
        folder.write("actions.csv", |out| {
            write_by_state(out, &header, states, |id, state| {
                let row =
                    move |(action, image)| [state.into(), name(action), block(id), name(image)];
                self.quotient.mapping().images(StateId(id as u32)).map(row)
            })
        })?;

        let quotient = self.model()?;
        folder.write("quotient.csv", |out| transition_list::write(&quotient, out))?;
        folder.write("quotient.mdpb", |out| stored::write(&quotient, out))?;
        for loss in Format::TransitionList.losses(&quotient).iter().filter(|l| l.changes_values()) {
            folder.warn(format!("quotient.csv: {loss}; solve quotient.mdpb instead"));
        }

        let Some(canvas) = Canvas::of(self.loaded, folder)? else { return Ok(()) };
        let count = self.sizes().len();
        let descriptions = self.describe(0..if count <= MOST_LISTED { count } else { 0 });
        let blocks = Layer::groups("Blocks", "block", self.listed().map(|it| it.1), &descriptions);
        canvas.write_one(folder, "blocks.svg", blocks)
    }
}

impl MinimizeAnswer<'_> {
    /// The quotient as a model whose states are named by their blocks.
    ///
    /// # Errors
    /// If it cannot be named.
    pub fn model(&self) -> Result<Model, Failure> {
        let mdp = self.quotient.mdp();
        let original = &self.loaded.model;
        let named =
            Model::new(mdp.clone(), mdp.states().collect(), original.action_names().clone());
        Ok(named.map_err(Failure::other)?.with_endless_runs(original.endless_runs()))
    }

    fn describe(&self, blocks: impl IntoIterator<Item = usize>) -> Vec<Option<String>> {
        describe(self.loaded, |state| self.quotient.partition().block_of(state), blocks)
    }

    /// Each named state with its block. The state that `done` transitions lead to has no name.
    fn listed(&self) -> impl Iterator<Item = (&str, usize)> {
        let blocks = self.quotient.partition().blocks().iter().map(|&block| block as usize);
        self.loaded.model.state_names().iter().zip(blocks)
    }

    /// The number of named states in each block that has any.
    fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.quotient.partition().block_count()];
        for (_, block) in self.listed() {
            sizes[block] += 1;
        }
        // The last block may hold only the state without a name.
        sizes.pop_if(|size| *size == 0);
        sizes
    }
}
