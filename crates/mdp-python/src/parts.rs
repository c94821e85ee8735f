//! The parts of each answer that are too large to pass through its JSON.

use mdp_analysis::{
    BasisAnswer, CompareAnswer, EvaluateAnswer, Failure, FragmentAnswer, Loaded, MinimizeAnswer,
    OptionsAnswer, PlanAnswer, SolveAnswer,
};
use mdp_core::{ActionId, FeatureTable, StateId};
use numpy::ndarray::Array2;

use crate::answer::{Kept, Part};

/// The entries of the states that have names. The state that `done` transitions lead to has none.
fn of_named<'a, T>(loaded: &Loaded, all: &'a [T]) -> &'a [T] {
    &all[..loaded.model().state_names().len()]
}

/// An action's number, or −1 for none.
fn number(action: &Option<ActionId>) -> i64 {
    action.map_or(-1, |action| action.0.into())
}

fn dense(table: &FeatureTable) -> Part {
    let mut matrix = Array2::zeros((table.state_count(), table.dimension()));
    for state in 0..table.state_count() {
        table
            .row(StateId(state as u32))
            .for_each(|feature, value| matrix[(state, feature)] = value);
    }
    Part::Matrix(matrix)
}

impl Kept for SolveAnswer<'_> {
    fn part(&self, loaded: &Loaded, name: &str) -> Result<Option<Part>, Failure> {
        let (solution, table) = (&self.solution, loaded.model().table());
        Ok(Some(match name {
            "values" => Part::Floats(of_named(loaded, solution.values()).to_vec()),
            "error_bounds" => Part::Floats(of_named(loaded, solution.error_bounds()).to_vec()),
            "policy" => {
                Part::Integers(of_named(loaded, solution.policy()).iter().map(number).collect())
            }
            "start_value" => Part::Number(solution.start_value()),
            "error_bound" => Part::Number(Some(solution.error_bound())),
            "q" => Part::Floats(self.find_q_values()?),
            "optimal" => {
                let flags = |state| {
                    let optimal = solution.optimal_actions(state);
                    table.actions(state).iter().map(|action| optimal.binary_search(action).is_ok())
                };
                Part::Flags(table.states().flat_map(flags).collect())
            }
            _ => return Ok(None),
        }))
    }
}

impl Kept for EvaluateAnswer<'_> {
    fn part(&self, loaded: &Loaded, name: &str) -> Result<Option<Part>, Failure> {
        Ok(Some(match name {
            "values" => Part::Floats(of_named(loaded, self.earned.values()).to_vec()),
            "regret" => self.regrets().map_or(Part::Nothing, Part::Floats),
            "start_value" => Part::Number(self.earned.start_value()),
            "optimal_start_value" => {
                Part::Number(self.optimal.as_ref().and_then(|it| it.start_value()))
            }
            "error_bound" => Part::Number(Some(self.error_bound())),
            _ => return Ok(None),
        }))
    }
}

impl Kept for BasisAnswer<'_> {
    fn part(&self, loaded: &Loaded, name: &str) -> Result<Option<Part>, Failure> {
        let vectors = self.spectrum.vectors();
        let shape = (loaded.model().state_names().len(), vectors.len());
        Ok(Some(match name {
            "eigenvalues" => Part::Floats(self.spectrum.values().to_vec()),
            "vectors" => Part::Matrix(Array2::from_shape_fn(shape, |(state, k)| vectors[k][state])),
            "eigenoptions" => {
                let states = (0..shape.0 as u32).map(StateId);
                let options = self.eigenoptions().iter();
                let actions = options.flat_map(|it| states.clone().map(|state| it.action(state)));
                Part::Integers(actions.map(|action| number(&action)).collect())
            }
            _ => return Ok(None),
        }))
    }
}

impl Kept for MinimizeAnswer<'_> {
    fn part(&self, loaded: &Loaded, name: &str) -> Result<Option<Part>, Failure> {
        let blocks = of_named(loaded, self.quotient.partition().blocks());
        Ok(Some(match name {
            "block_of" => Part::Integers(blocks.iter().map(|&block| block.into()).collect()),
            "loss_bound" => Part::Number(Some(self.quotient.loss_bound())),
            "quotient" => Part::Model(Box::new(Loaded::new("the quotient", self.model()?, 0))),
            _ => return Ok(None),
        }))
    }
}

impl Kept for FragmentAnswer<'_> {
    fn part(&self, _: &Loaded, name: &str) -> Result<Option<Part>, Failure> {
        Ok(Some(match name {
            "membership" => dense(self.top.features()),
            "child_membership" => {
                self.children.as_ref().map_or(Part::Nothing, |it| dense(it.features()))
            }
            _ => return Ok(None),
        }))
    }
}

impl Kept for OptionsAnswer<'_> {}

impl Kept for PlanAnswer<'_> {}

impl Kept for CompareAnswer<'_> {}
