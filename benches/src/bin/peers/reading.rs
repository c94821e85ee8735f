//! Reading a file into a checked model, against polars' parse of it into columns.

use std::fs::File;

use mdp_core::Seed;
use mdp_formats::{Model, prism, transition_list};

use crate::peer::{Inputs, Peer};
use crate::race::Race;
use crate::{Result, models};

pub(crate) fn run() -> Result {
    // A maze repeats a few numbers, and a Garnet has new ones of 17 digits in every row.
    let maze = Model::numbered(models::maze(400)?);
    let garnet = Model::numbered(mdp_domains::garnet(100_000, 4, 5, Seed::new(0))?);
    for (name, model) in [("maze", &maze), ("Garnet", &garnet)] {
        compare(name, model, "csv")?;
        compare(name, model, "tra")?;
    }
    let states = maze.table().states().map(|state| format!("cell_{state}")).collect();
    let actions = ["north", "east", "south", "west"].iter().collect();
    compare("named maze", &Model::new(maze.table().clone(), states, actions)?, "csv")
}

fn compare(name: &str, model: &Model, extension: &str) -> Result {
    let inputs = Inputs::new()?;
    let path = inputs.path(&format!("model.{extension}"));
    let is_prism = extension == "tra";
    if is_prism {
        prism::write(model, prism::Part::Transitions, File::create(&path)?)?;
    } else {
        transition_list::write(model, File::create(&path)?)?;
    }
    let title = &format!("read {name} .{extension}");
    let race = Race { title, peer_name: "polars", turns: 7, agreement: 1e-3 };
    race.run(Peer::start("read_polars", inputs)?, || {
        let file = File::open(&path)?;
        let (model, _) = if is_prism {
            prism::Reader::new(file)?.finish()?
        } else {
            transition_list::read(file)?
        };
        let probabilities = model.table().sparse_rows().probabilities;
        Ok(vec![probabilities.len() as f64, probabilities.iter().map(|p| p * p).sum()])
    })
}
