//! Managers that give orders, and learn from what comes of them.

use mdp_core::learn::{DivergenceWatch, LearnError, Learner, Rollout, gradient_step, td_error};
use mdp_core::{FiniteMdp, Rng, Simulated, StateId};

use crate::regions::SEARCH;
use crate::{Feudal, Regions};

type Run<'e, 'm> = Rollout<'e, Simulated<'m, FiniteMdp>>;

/// All the managers of some [`Regions`], and what they have learned. [`Feudal::agent`] builds it.
///
/// It is a [`Learner`], so [`Episodic`](mdp_core::learn::Episodic) trains it. The model may be any with
/// the states and actions of the regions' own, in which other states may be terminal.
#[derive(Clone, Debug)]
pub struct FeudalAgent<'a> {
    pub(crate) settings: Feudal,
    pub(crate) regions: &'a Regions,
    pub(crate) table: Vec<f64>,
    pub(crate) watch: DivergenceWatch,
    pub(crate) steps: u64,
}

/// What the manager of one region has been told.
#[derive(Clone, Copy)]
struct Order {
    /// The level of the parts that it rules. Its own region is on the level above.
    depth: usize,
    region: usize,
    /// [`SEARCH`], or i + 1 to enter neighbour i.
    kind: usize,
    /// The region to enter, unless it is to search.
    target: Option<usize>,
    /// The cost of failing.
    penalty: f64,
    /// The step of the episode at which it, or an order above it, lapses.
    deadline: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Open,
    Obeyed,
    Failed,
}

impl Learner<Simulated<'_, FiniteMdp>> for FeudalAgent<'_> {
    fn learn_episode(&mut self, rollout: &mut Run, rng: &mut Rng) -> Result<(), LearnError> {
        if rollout.environment().simulator().state_count() != self.regions.states().len() {
            return Err(LearnError::OtherModel);
        }
        if rollout.state().index() >= self.regions.states().len() {
            return Err(LearnError::UnknownState(*rollout.state()));
        }
        let search = Order {
            depth: 0,
            region: 0,
            kind: SEARCH,
            target: None,
            penalty: 0.0,
            deadline: u32::MAX,
        };
        self.serve(search, rollout, rng)
    }
}

impl FeudalAgent<'_> {
    /// Forgets how to search, and keeps how to enter each neighbour, for a task with another goal.
    pub fn forget_goal(&mut self) {
        for place in self.regions.levels.iter().flat_map(|level| &level.places) {
            self.table[place.row(SEARCH)].fill(self.settings.initial_value);
        }
    }

    /// The top manager's value of the region that holds `state`: minus the steps that it expects.
    /// `None` if there is no such state, or nothing to choose in it.
    pub fn value(&self, state: StateId) -> Option<f64> {
        self.regions.states().get(state.index())?;
        Some(self.best(0, state, SEARCH)).filter(|&value| value != f64::NEG_INFINITY)
    }

    /// Lets one manager choose and learn until its `order` is obeyed, has failed or has lapsed.
    fn serve(&mut self, order: Order, rollout: &mut Run, rng: &mut Rng) -> Result<(), LearnError> {
        let level = &self.regions.levels[order.depth];
        while rollout.is_running() && rollout.episode().steps < order.deadline {
            let before = rollout.episode().steps;
            let place = level.place_of(*rollout.state());
            let row = level.places[place].row(order.kind);
            let choice = self.settings.exploration.choose(&self.table[row.clone()], rng);
            let teaches = if order.depth + 1 == self.regions.levels.len() {
                self.act(choice, row.len(), rollout, rng)?;
                true
            } else {
                self.delegate(order, place, choice, rollout, rng)?
            };

            let status = self.status(order, rollout);
            if teaches {
                // Watkins' rule over a whole order: δ = −steps + max Q(x′, order, ·) − Q(x, order, choice).
                let later = match status {
                    Status::Open => self.best(order.depth, *rollout.state(), order.kind),
                    Status::Obeyed => 0.0,
                    Status::Failed => -order.penalty,
                };
                let cost = f64::from(rollout.episode().steps - before);
                let value = &mut self.table[row.start + choice];
                let error = td_error(*value, -cost, 1.0, later);
                if !self.watch.accepts(error) {
                    return Err(LearnError::Diverged { step: self.steps });
                }
                *value += gradient_step(self.settings.step_size, 1.0, error);
            }
            if status != Status::Open {
                break;
            }
        }
        Ok(())
    }

    /// Takes the action at `position`, in a state that should offer this many `choices`.
    fn act(
        &mut self,
        position: usize,
        choices: usize,
        rollout: &mut Run,
        rng: &mut Rng,
    ) -> Result<(), LearnError> {
        let mdp = rollout.environment().simulator();
        let offered = mdp.choice_range(*rollout.state());
        if offered.len() != choices {
            return Err(LearnError::OtherModel);
        }
        let next = rollout.take(mdp.choice(offered.start + position), rng).next;
        self.steps += 1;
        if self.regions.states()[next.index()].choices == 0 && !mdp.is_terminal(next) {
            return Err(LearnError::OtherModel);
        }
        Ok(())
    }

    /// Gives the manager of `region` an order of this `kind`, while serving one's `own`. Returns whether
    /// what came of it is a fair test of that order.
    fn delegate(
        &mut self,
        own: Order,
        region: usize,
        kind: usize,
        rollout: &mut Run,
        rng: &mut Rng,
    ) -> Result<bool, LearnError> {
        let place = &self.regions.levels[own.depth].places[region];
        let size = place.size as f64;
        let allowed = ((self.settings.patience * size) as u32).max(1);
        let lapses = rollout.episode().steps.saturating_add(allowed);
        let order = Order {
            depth: own.depth + 1,
            region,
            kind,
            target: kind.checked_sub(1).map(|neighbour| place.neighbours[neighbour]),
            penalty: self.settings.penalty * size,
            deadline: lapses.min(own.deadline),
        };
        self.serve(order, rollout, rng)?;
        Ok(match self.status(order, rollout) {
            Status::Obeyed => true,
            Status::Failed => kind == SEARCH || self.settings.learns_from_disobedience,
            // An order that was cut short from above has not had its time.
            Status::Open => rollout.episode().steps >= lapses,
        })
    }

    #[inline]
    fn status(&self, order: Order, rollout: &Run) -> Status {
        let is_over = rollout.episode().finished;
        let Some(above) = order.depth.checked_sub(1) else {
            return if is_over { Status::Obeyed } else { Status::Open };
        };
        let region = self.regions.levels[above].place_of(*rollout.state());
        match order.target {
            Some(target) if target == region => Status::Obeyed,
            _ if region != order.region => Status::Failed,
            None if is_over => Status::Obeyed,
            Some(_) if is_over => Status::Failed,
            _ => Status::Open,
        }
    }

    #[inline]
    fn best(&self, depth: usize, state: StateId, kind: usize) -> f64 {
        let level = &self.regions.levels[depth];
        let row = &self.table[level.places[level.place_of(state)].row(kind)];
        row.iter().fold(f64::NEG_INFINITY, |best, &value| if value > best { value } else { best })
    }
}
