//! A model with options beside its actions.

use mdp_core::hierarchy::OptionSet;
use mdp_core::observe::{Observer, Progress};
use mdp_core::solve::AbsorbingChain;
use mdp_core::{ActionId, Choice, FiniteMdp, MdpBuilder, Outcome, SolveError, StateId, parallel};

use crate::rounding::expected_reward;
use crate::{HomomorphismError, Minimizer};

/// An exit below this part of a state's likeliest is lost in the rounding of that one. Where moves
/// slip, most exits are: the option would have to slip all the way across its room.
const NEGLIGIBLE: f64 = 1e-17;
/// This many options are modelled at once, between reports to the observer.
const OPTIONS_AT_ONCE: usize = 8;
/// The columns of an option's equations. Those of the exits follow, in the order of the states.
const REWARD: u32 = 0;
const LOST_MASS: u32 = 1;
const FIRST_EXIT: u32 = 2;

/// The semi-Markov process of a model's actions and some options, from the options' exact models.
///
/// Each option is modelled on its own states alone. So time and memory follow the sizes of the
/// options, where a [`Planner`](crate::Planner) takes a pass over the whole model for each.
///
/// ```
/// use mdp_core::hierarchy::OptionSet;
/// use mdp_core::observe::Silent;
/// use mdp_core::{Solver, StateId};
/// use mdp_domains::maze::{Direction, Dynamics, Maze};
/// use smdp_homomorphism::Smdp;
///
/// let mdp = "...G".parse::<Maze>()?.mdp(Dynamics::Slip(0.0))?;
/// let east = (0..3).map(|cell| (StateId(cell), Direction::East.action())).collect();
/// let options = OptionSet::new(&mdp, [("east".to_owned(), east)])?;
/// let smdp = Smdp::new(&mdp, &options, 0.5, &Silent)?;
/// assert_eq!(smdp.reward(0, StateId(0)), Some(-1.75));
/// assert!(smdp.exits(0, StateId(0)).eq([(StateId(3), 0.125)]));
/// let solution = Solver::new().discount(0.5).solve(smdp.mdp())?;
/// assert!((solution.values()[0] + 1.75).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Smdp {
    mdp: FiniteMdp,
    discount: f64,
    first_option: usize,
    blocks: Vec<usize>,
}

/// What one option does from each of its states, as a stack with the first state on top.
#[derive(Default)]
struct Model {
    /// The `(column, total)` pairs of each state. Exits are kept as M / γ.
    entries: Vec<(u32, f64)>,
    /// Where those of each state start.
    starts: Vec<usize>,
    blocks: usize,
}

impl Model {
    /// Gives the top state's pairs to `take`. Their memory is given back as the stack shrinks, since
    /// the models and the process that is made of them are the largest things in a plan.
    fn pop<T>(&mut self, take: impl FnOnce(&[(u32, f64)]) -> T) -> T {
        let start = self.starts.pop().unwrap_or(0);
        let taken = take(&self.entries[start..]);
        self.entries.truncate(start);
        if 4 * start < 3 * self.entries.capacity() {
            self.entries.shrink_to_fit();
        }
        taken
    }
}

impl Smdp {
    /// Models the `options` of `mdp` at `discount`.
    ///
    /// # Errors
    /// If the discount is outside [0, 1] or the options are of another model. At discount 1, also on
    /// an option that may never end.
    pub fn new(
        mdp: &FiniteMdp,
        options: &OptionSet,
        discount: f64,
        observer: &dyn Observer,
    ) -> Result<Self, HomomorphismError> {
        HomomorphismError::check_discount(discount)?;
        if options.state_count() != mdp.state_count() {
            return Err(HomomorphismError::OtherModel);
        }
        let mut models = Vec::new();
        for batch in parallel::ranges(options.len(), OPTIONS_AT_ONCE) {
            let progress = Progress::new("Modelling", batch.start as u64, "options");
            let progress = progress.of(options.len() as u64);
            progress.report(observer)?;
            let observer = &progress.repeated_to(observer);
            for model in
                parallel::map(batch, |option| model(mdp, options, option, discount, observer))
            {
                models.push(model?);
            }
        }

        let end = StateId(mdp.state_count() as u32);
        let first_option = mdp.action_count();
        let mut builder = MdpBuilder::new(mdp.state_count() + 1);
        builder.reserve(
            mdp.choice_count() + models.iter().map(|model| model.starts.len()).sum::<usize>(),
            mdp.transition_count() + models.iter().map(|it| it.entries.len()).sum::<usize>(),
        );

        for state in mdp.states() {
            for choice in mdp.choices(state) {
                builder.action(state, choice.action, choice.outcomes())?;
            }
            for &(option, _) in options.starting_in(state) {
                let action = ActionId(first_option as u32 + option);
                models[option as usize].pop(|row| {
                    let reward = row.first().filter(|it| it.0 == REWARD).map_or(0.0, |it| it.1);
                    let outcomes =
                        row.iter().filter(|it| it.0 != REWARD).map(|&(column, weight)| {
                            let next = column.checked_sub(FIRST_EXIT).map_or(end, StateId);
                            Outcome::new(next, weight, reward)
                        });
                    builder.action(state, action, outcomes).map(drop)
                })?;
            }
        }
        let blocks = models.into_iter().map(|model| model.blocks).collect();
        let mdp = builder.build()?.with_starts(mdp.starts().iter().copied())?;
        Ok(Self { mdp, discount, first_option, blocks })
    }

    /// The process as a model, to be solved at the same discount. It has the ground states and the
    /// ground actions, and then one action for each option.
    ///
    /// An option lasts at least a step, so γ is taken out of its exits. What its later steps lose to
    /// the discount leads to one more state, the last, which is terminal.
    pub fn mdp(&self) -> &FiniteMdp {
        &self.mdp
    }

    /// The option that an `action` of [`Self::mdp`] stands for, unless it is a ground action.
    pub fn option_of(&self, action: ActionId) -> Option<usize> {
        action.index().checked_sub(self.first_option)
    }

    /// The mean discounted total of the rewards until `option` ends, where it can start.
    pub fn reward(&self, option: usize, state: StateId) -> Option<f64> {
        Some(self.choice(option, state)?.rewards[0])
    }

    /// As [`OptionModel::exits`](crate::OptionModel::exits), without those of under 10⁻¹⁷ of the largest.
    pub fn exits(&self, option: usize, state: StateId) -> impl Iterator<Item = (StateId, f64)> {
        let outcomes = self.choice(option, state).into_iter().flat_map(Choice::outcomes);
        let exits = outcomes.filter(|outcome| outcome.next.index() + 1 < self.mdp.state_count());
        exits.map(|outcome| (outcome.next, self.discount * outcome.probability))
    }

    /// For each option, the blocks of its states in the quotient of its own chain.
    pub fn block_counts(&self) -> &[usize] {
        &self.blocks
    }

    fn choice(&self, option: usize, state: StateId) -> Option<Choice<'_>> {
        let action = u32::try_from(self.first_option.checked_add(option)?).ok()?;
        self.mdp.find_choice(state, ActionId(action))
    }
}

/// Solves the equations of [`OptionModel`](crate::OptionModel) over the option's own states.
fn model(
    mdp: &FiniteMdp,
    options: &OptionSet,
    option: usize,
    discount: f64,
    observer: &dyn Observer,
) -> Result<Model, HomomorphismError> {
    let policy = options.policy(option);
    let place = |state| policy.binary_search_by_key(&state, |entry| entry.0).ok();
    let outside = StateId(policy.len() as u32);
    let mut chain = AbsorbingChain::new();
    let mut own_mdp = MdpBuilder::new(policy.len() + 1);
    let (mut weights, mut right, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
    for (at, &(state, action)) in (0..).map(StateId).zip(policy) {
        let choice = mdp.find_choice(state, action).ok_or(HomomorphismError::OtherModel)?;
        let (mut ends, mut goes_on) = (0.0, 0.0);
        for outcome in choice.outcomes() {
            let inside = place(outcome.next).map(|next| StateId(next as u32));
            if let Some(next) = inside {
                goes_on += outcome.probability;
                weights.push((next, discount * outcome.probability));
            } else {
                ends += outcome.probability;
                right.push((FIRST_EXIT + outcome.next.0, outcome.probability));
            }
            outcomes.push(Outcome { next: inside.unwrap_or(outside), ..outcome });
        }
        let lost_mass = (1.0 - discount) * goes_on;
        right.extend([(REWARD, expected_reward(choice)), (LOST_MASS, lost_mass)]);
        chain.push(weights.drain(..), ends + lost_mass, right.drain(..));
        own_mdp.action(at, ActionId(0), outcomes.drain(..))?;
    }
    let task = || options.name(option).to_owned();
    let totals = chain.solve_observed(observer).map_err(|cause| match cause {
        SolveError::Endless { state } => {
            HomomorphismError::NeverEnds { task: task(), state: policy[state.index()].0 }
        }
        cause => HomomorphismError::in_task(task(), cause),
    })?;

    let quotient = Minimizer::new().observer(observer).minimize(&own_mdp.build()?)?;
    // One block is the state that stands for all those outside the option.
    let blocks = quotient.partition().block_count() - 1;
    drop(quotient);
    let mut model = Model { blocks, ..Model::default() };
    for at in (0..outside.0).rev().map(StateId) {
        model.starts.push(model.entries.len());
        let row = totals.of(at).iter().copied();
        let exits = row.clone().filter(|entry| entry.0 >= FIRST_EXIT);
        let least = NEGLIGIBLE * exits.fold(0.0, |largest: f64, exit| largest.max(exit.1));
        // An iterative solve can make a weight that is nearly 0 slightly negative.
        model.entries.extend(row.filter(|&(column, total)| match column {
            REWARD => true,
            LOST_MASS => total > 0.0,
            _ => total > least,
        }));
    }
    model.entries.shrink_to_fit();
    Ok(model)
}
