//! The `minimize` command.

mod answer;

use std::time::Instant;

use smdp_homomorphism::Minimizer;

use crate::console::{Spinner, print_json};
use crate::memory::Needs;
use crate::model::{self, ModelOptions, unit_interval};
use crate::output::OutputOptions;
use crate::{Failure, note, print};
use answer::Answer;

const MEMORY: Needs = Needs { per_state: 150.0, per_choice: 10.0, per_transition: 10.0 };

/// The arguments of `minimize`.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Minimize {
    /// Match actions by name too, so that north in one state never stands for west in another
    #[arg(long)]
    no_recoding: bool,
    /// Also merge rewards and probabilities that differ by up to E, and bound the value lost
    #[arg(long, value_name = "E", allow_negative_numbers = true, value_parser = not_negative)]
    epsilon: Option<f64>,
    /// The discount, below 1, at which --epsilon bounds the loss; an exact quotient holds for any
    #[arg(long, value_name = "G", allow_negative_numbers = true, value_parser = unit_interval)]
    discount: Option<f64>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    model: ModelOptions,
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number >= 0.0 && number.is_finite())
        .ok_or("give 0 or a positive number, such as 0.01")
}

impl Minimize {
    /// Minimises the model, and prints and writes the result.
    ///
    /// # Errors
    /// If the call or the model is refused, no bound can be found, or the result cannot be written.
    pub fn run(&self) -> Result<(), Failure> {
        let minimizer = self.minimizer()?;
        let loaded = self.model.load()?;
        let (name, folder) = (self.model.name(), self.output.folder(&loaded.files)?);
        if !loaded.model.labels().is_empty() && !self.model.has_goal() {
            note(format_args!(
                "note: {name}: labels keep no states apart; give --goal LABEL for one that must ({})",
                model::choices(&loaded.model)
            ));
        }

        let (started, mut spinner) = (Instant::now(), Spinner::new());
        let mdp = loaded.model.mdp().map_err(Failure::other)?;
        MEMORY.require(&mdp, format_args!("{name}: minimising it"))?;
        let progress = |blocks| spinner.update(|| format!("Minimising: {blocks} blocks so far"));
        let quotient = minimizer
            .minimize_with_progress(&mdp, progress)
            .map_err(|error| Failure::other(format!("{name}: the loss has no bound: {error}")))?;
        drop(spinner);
        let answer = Answer { loaded: &loaded, quotient, seconds: started.elapsed().as_secs_f64() };

        if let Some(mut folder) = folder {
            answer.write(&mut folder)?;
            note(format_args!("Wrote {}", folder.commit()?.join(", ")));
        }
        if self.output.json {
            return print_json(&answer);
        }
        print(|out| {
            writeln!(out, "{name}: {}", loaded.size())?;
            answer.summarise(self.epsilon.and(self.discount), out)
        })
    }

    fn minimizer(&self) -> Result<Minimizer, Failure> {
        let exact = Minimizer::new().recoding(!self.no_recoding);
        match (self.epsilon, self.discount) {
            (None, _) => Ok(exact),
            (Some(epsilon), Some(discount @ ..1.0)) => Ok(exact.approximate(epsilon, discount)),
            (Some(_), _) => Err(Failure::input(
                "--epsilon needs a --discount below 1, since without one the loss has no bound",
            )),
        }
    }
}
