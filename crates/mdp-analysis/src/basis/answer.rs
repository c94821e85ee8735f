//! Eigenpairs as JSON, as a summary, and as files.

use std::io::{self, Write};

use mdp_report::{ColourScale, Field, Table, significant};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use spectral_bases::{Eigenoption, Laplacian, Spectrum, Weights};

use super::options::Options;
use crate::pictures::{Canvas, Layer};
use crate::tables::write_by_state;
use crate::text::counted;
use crate::{Answer, Failure, Folder, Loaded};

const VALUES_SHOWN: usize = 20;
const VECTORS_DRAWN: usize = 24;
const MAPS_IN_A_ROW: usize = 4;

/// The lowest eigenpairs of a model's Laplacian, and any eigenoptions.
#[derive(Debug)]
pub struct BasisAnswer<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) laplacian: Laplacian,
    pub(super) weights: Weights,
    /// The eigenvalues and their vectors.
    pub spectrum: Spectrum,
    pub(super) options: Option<Options<'a>>,
    /// The time that finding them took.
    pub seconds: f64,
}

impl BasisAnswer<'_> {
    /// The eigenoptions, if any were asked for.
    pub fn eigenoptions(&self) -> &[Eigenoption] {
        self.options.as_ref().map_or(&[], |options| &options.found)
    }
}

impl Serialize for BasisAnswer<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let states: Vec<&str> = self.loaded.model.state_names().iter().collect();
        let mut object =
            json.serialize_struct("Answer", 4 + usize::from(self.options.is_some()))?;
        object.serialize_field("states", &states)?;
        object.serialize_field("eigenvalues", self.spectrum.values())?;
        object.serialize_field("vectors", self.spectrum.vectors())?;
        if let Some(options) = &self.options {
            object.serialize_field("eigenoptions", options)?;
        }
        object.serialize_field("solve_seconds", &self.seconds)?;
        object.end()
    }
}

impl Answer for BasisAnswer<'_> {
    fn summarise(&self, out: &mut dyn Write) -> io::Result<()> {
        let kind = format!("{:?}", self.laplacian).to_lowercase();
        let of = if self.weights == Weights::RandomWalk { " of the random walk" } else { "" };
        writeln!(out, "{}, {kind} Laplacian{of}", self.loaded.heading())?;
        let values = self.spectrum.values();
        writeln!(out, "Found {} in {:.3} s\n", counted(values.len(), "eigenpair"), self.seconds)?;
        writeln!(out, "vector  eigenvalue")?;
        for (index, &value) in values.iter().enumerate().take(VALUES_SHOWN) {
            writeln!(out, "{index:6}  {}", significant(value, 7))?;
        }
        if values.len() > VALUES_SHOWN {
            writeln!(out, "… and {} more", values.len() - VALUES_SHOWN)?;
        }
        if let Some(options) = &self.options {
            options.summarise(out)?;
        }
        writeln!(out, "\n--json or --out DIR gives the vectors")
    }

    fn write(&self, folder: &mut Folder<'_>) -> Result<(), Failure> {
        folder.may_hold(&["vectors.svg", "eigenoptions.csv", "eigenoptions.svg"]);
        let canvas = Canvas::of(self.loaded, folder)?;
        if let Some(options) = &self.options {
            options.write(folder, canvas.as_ref())?;
        }
        let values = self.spectrum.values();
        let vectors = self.spectrum.vectors();
        let rows =
            values.iter().enumerate().map(|(index, &value)| [Field::from(index), value.into()]);
        folder.write("eigenvalues.csv", |out| {
            Table::stream_csv(out, &["vector", "eigenvalue"], rows)
        })?;

        let columns = (0..values.len()).map(|index| format!("vector_{index}"));
        let header: Vec<String> = ["state".to_owned()].into_iter().chain(columns).collect();
        let row = |state: usize, name: &str| {
            let entries = vectors.iter().map(|vector| Field::from(vector[state] + 0.0));
            [Vec::from_iter([name.into()].into_iter().chain(entries))]
        };
        folder.write("vectors.csv", |out| {
            write_by_state(out, &header, self.loaded.model.state_names(), row)
        })?;

        let Some(canvas) = canvas else { return Ok(()) };
        let layer = |(index, (&value, vector)): (usize, (&f64, &Vec<f64>))| {
            // A scale centred on 0 keeps rounding noise out of a constant vector's colours.
            let largest = vector.iter().fold(0.0, |largest: f64, entry| largest.max(entry.abs()));
            let shares: Vec<f64> = vector.iter().map(|entry| entry / largest).collect();
            let scale = ColourScale { label: "entry / largest entry".into(), range: [-1.0, 1.0] };
            Layer::values(format!("{index}: λ = {}", significant(value, 4)), shares, scale)
        };
        let layers = values.iter().zip(vectors).enumerate().take(VECTORS_DRAWN).map(layer);
        canvas.write(folder, "vectors.svg", layers, MAPS_IN_A_ROW)
    }
}
