//! Training tasks for any model: goals spread over it, and the steps to each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mdp_core::observe::{Observer, Progress, Silent, Stopped};
use mdp_core::{
    ActionId, Choice, CompressedRows, FiniteMdp, MdpBuilder, ModelError, Outcome, Seed, SolveError,
    Solver, StateId, ValueSet,
};
use rand::seq::{IndexedRandom, SliceRandom};

use crate::FitError;

/// The most numbers in all the value functions: 4 GB.
const MAX_VALUES: usize = 500_000_000;
/// Steps are rounded to multiples of one over this, so that no fit depends on a solver's last bits.
const GRID: f64 = 64.0;
/// This many goals are solved together. Batches are small, so that little work is lost if the
/// expected steps turn out to be astronomical.
const BATCH: usize = 4;
/// Expected steps over this many times the longest shortest path measure the wait for a rare event,
/// such as a queue that fills against its drift. They are then almost the same from every state.
const MOST_STEPS_IN_PATHS: f64 = 1e6;
/// A random goal is the one of so many that most states can reach.
const DRAWS: usize = 3;

/// Goals that lie far apart, and the steps to each from every state. Rewards play no part.
///
/// ```
/// use mdp_core::Seed;
/// use mdp_domains::maze::{Dynamics, Maze};
/// use value_mixtures::{FlatMixture, TrainingGoals};
///
/// let maze: Maze = "....#....\n.........\n....#....".parse()?;
/// let training = TrainingGoals::spread(&maze.mdp(Dynamics::Slip(0.2))?, 8, Seed::new(0))?;
/// let rooms = FlatMixture::new(2).fit(&training.steps, Seed::new(0))?.partition();
/// assert_ne!(rooms.block_of(maze.state((0, 3))?), rooms.block_of(maze.state((0, 5))?));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TrainingGoals {
    /// The first is drawn at random, and each other is as far as can be from those before it.
    pub goals: Vec<StateId>,
    /// For each goal, the least expected steps to it, to the nearest 1/64. They are infinite where
    /// no path leads to the goal.
    pub steps: ValueSet,
    /// Whether some state has a path to a goal, but its expected steps are infinite or astronomical:
    /// it can be trapped on the way, or must beat a drift. All `steps` are then the lengths of
    /// shortest paths instead, in which a move of probability p counts as 1/p steps.
    pub is_optimistic: bool,
}

impl TrainingGoals {
    /// Goals for each fragment that find the rooms of a maze reliably.
    pub const PER_FRAGMENT: usize = 4;

    /// Picks `count` goals of `mdp`, or every state if there are fewer. To follow or stop the work,
    /// use [`GoalSpread`].
    ///
    /// # Errors
    /// If `count` is 0, or there would be over 5 · 10⁸ values.
    pub fn spread(mdp: &FiniteMdp, count: usize, seed: Seed) -> Result<Self, FitError> {
        GoalSpread::new(count).pick(mdp, seed)
    }
}

/// The settings of a search for [`TrainingGoals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GoalSpread<O = Silent> {
    count: usize,
    observer: O,
}

impl GoalSpread {
    /// A search for `count` goals, or for every state if there are fewer.
    pub fn new(count: usize) -> Self {
        Self { count, observer: Silent }
    }
}

impl<O: Observer> GoalSpread<O> {
    /// Tells `observer` how many goals are placed, and then how many are solved.
    /// If it replies `Stopped`, the call fails with [`FitError::Stopped`].
    #[must_use]
    pub fn observer(self, observer: &dyn Observer) -> GoalSpread<&dyn Observer> {
        let Self { count, .. } = self;
        GoalSpread { count, observer }
    }

    /// Picks the goals of `mdp`, and finds the steps to each.
    ///
    /// # Errors
    /// As [`TrainingGoals::spread`].
    pub fn pick(&self, mdp: &FiniteMdp, seed: Seed) -> Result<TrainingGoals, FitError> {
        let states = mdp.state_count();
        let count = self.count.min(states);
        if count == 0 {
            return Err(FitError::Zero("training goals"));
        }
        if count.saturating_mul(states) > MAX_VALUES {
            return Err(FitError::TooManyGoals { goals: count, most: MAX_VALUES / states });
        }
        // Where every move is certain, shortest paths are the answer.
        let is_certain = mdp.transition_count() == mdp.choice_count();
        let (goals, paths) = farthest_first(mdp, count, seed, &self.observer)?;
        let expected =
            if is_certain { None } else { expected_steps(mdp, &goals, &paths, &self.observer)? };
        let is_optimistic = !is_certain && expected.is_none();
        let steps = ValueSet::new(states, expected.unwrap_or(paths))?;
        let steps = steps.map(|steps| (steps * GRID).round() / GRID)?;
        Ok(TrainingGoals { goals, steps, is_optimistic })
    }
}

/// The goals, and the lengths of the shortest paths to each.
fn farthest_first(
    mdp: &FiniteMdp,
    count: usize,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<(Vec<StateId>, Vec<f64>), Stopped> {
    let rng = &mut seed.rng();
    let arrivals = Arrivals::new(mdp);
    let states = mdp.state_count();
    let mut goals = Vec::new();
    let mut paths = Vec::with_capacity(count * states);
    let mut nearest = vec![f64::INFINITY; states];
    // Many states tie for the farthest, and their numbers must not decide.
    let mut order = Vec::from_iter(mdp.states());
    order.shuffle(rng);
    while goals.len() < count {
        let (cut_off, near) = order
            .iter()
            .copied()
            .partition::<Vec<StateId>, _>(|state| nearest[state.index()].is_infinite());
        let distance = |state: &StateId| nearest[state.index()];
        let farthest = near.into_iter().max_by(|a, b| distance(a).total_cmp(&distance(b)));
        // States that reach no goal yet get one if they are many. Small islands would waste them all.
        let deserves_one = cut_off.len() * count >= states && 2 * goals.len() < count;
        let farthest = farthest.filter(|state| distance(state) > 0.0 && !deserves_one);
        let candidates = farthest
            .map_or_else(|| cut_off.sample(rng, DRAWS).copied().collect(), |goal| vec![goal]);
        let reached = candidates.into_iter().map(|goal| (goal, arrivals.paths_to(goal)));
        let gain = |(_, lengths): &(_, Vec<f64>)| {
            cut_off.iter().filter(|s| lengths[s.index()].is_finite()).count()
        };
        let Some((goal, lengths)) = reached.max_by_key(gain) else { break };
        nearest.iter_mut().zip(&lengths).for_each(|(near, &new)| *near = near.min(new));
        paths.extend(lengths);
        goals.push(goal);
        Progress::new("Placing the goals", goals.len() as u64, "goals")
            .of(count as u64)
            .report(observer)?;
    }
    Ok((goals, paths))
}

/// The least expected steps, unless they are infinite or astronomical somewhere that `paths` are not.
fn expected_steps(
    mdp: &FiniteMdp,
    goals: &[StateId],
    paths: &[f64],
    observer: &dyn Observer,
) -> Result<Option<Vec<f64>>, SolveError> {
    let states = mdp.state_count();
    let mut steps = Vec::with_capacity(paths.len());
    let progress = |values: usize| {
        Progress::new("Solving the goals", (values / states) as u64, "goals").of(goals.len() as u64)
    };
    let tasks = Vec::from_iter(goals.iter().copied().zip(paths.chunks_exact(states)));
    let same_reach =
        |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| a.is_finite() == b.is_finite());
    for alike in tasks.chunk_by(|a, b| same_reach(a.1, b.1)) {
        let walk = walk(mdp, |state| alike[0].1[state.index()].is_finite())?;
        for batch in alike.chunks(BATCH) {
            let goals = Vec::from_iter(batch.iter().map(|task| task.0));
            let repeater = progress(steps.len()).repeated_to(observer);
            let solver = Solver::new().tolerance(0.1 / GRID).observer(&repeater);
            let values = match solver.solve_goals(&walk, &goals) {
                Ok(values) => values,
                Err(stopped @ SolveError::Stopped(_)) => return Err(stopped),
                Err(error) if error.is_bad_input() => return Err(error),
                // The steps are too many for double precision to hold to the tolerance.
                Err(_) => return Ok(None),
            };
            for (values, (_, paths)) in values.tasks().zip(batch) {
                let longest =
                    paths.iter().copied().filter(|path| path.is_finite()).fold(0.0, f64::max);
                if values.iter().any(|value| value.abs() > MOST_STEPS_IN_PATHS * longest.max(1.0)) {
                    return Ok(None);
                }
            }
            let pairs = values.tasks().flatten().zip(&paths[steps.len()..]);
            steps.extend(
                pairs.map(|(value, &path)| if path.is_finite() { value.abs() } else { path }),
            );
            progress(steps.len()).report(observer)?;
        }
    }
    Ok(Some(steps))
}

/// The actions that stay among the states that have a path, at a cost of 1. No other state has any.
fn walk(mdp: &FiniteMdp, has_path: impl Fn(StateId) -> bool) -> Result<FiniteMdp, ModelError> {
    let mut builder = MdpBuilder::new(mdp.state_count());
    builder.reserve(mdp.choice_count(), mdp.transition_count());
    for state in mdp.states().filter(|&state| has_path(state)) {
        let is_safe = |choice: &Choice| choice.next.iter().all(|&next| has_path(next));
        let mut safe = mdp.choices(state).filter(is_safe).peekable();
        // Only the goal may end a run.
        if safe.peek().is_none() {
            builder.action(state, ActionId(0), [Outcome::new(state, 1.0, -1.0)])?;
        }
        for choice in safe {
            let outcomes = choice.outcomes().map(|outcome| Outcome { reward: -1.0, ..outcome });
            builder.action(state, choice.action, outcomes)?;
        }
    }
    builder.build()
}

/// For each state, the states that can move to it, and the tries that their best action needs.
struct Arrivals(CompressedRows<(u32, f64)>);

impl Arrivals {
    fn new(mdp: &FiniteMdp) -> Self {
        let mut moves = Vec::new();
        let mut row = Vec::new();
        let mut own = Vec::new();
        for state in mdp.states() {
            row.clear();
            for choice in mdp.choices(state) {
                own.clear();
                own.extend(choice.outcomes().filter(|outcome| outcome.next != state));
                own.sort_by_key(|outcome| outcome.next);
                for same in own.chunk_by(|a, b| a.next == b.next) {
                    let chance: f64 = same.iter().map(|outcome| outcome.probability).sum();
                    row.push((same[0].next, state, 1.0 / chance));
                }
            }
            row.sort_by(|a, b| a.0.cmp(&b.0).then(a.2.total_cmp(&b.2)));
            row.dedup_by_key(|entry| entry.0);
            moves.extend_from_slice(&row);
        }
        let pairs = moves.iter().map(|&(to, from, tries)| (to.0, (from.0, tries)));
        Self(CompressedRows::from_pairs(mdp.state_count(), pairs))
    }

    /// Dijkstra's algorithm. Lengths are not negative, so their bits are in their order.
    fn paths_to(&self, goal: StateId) -> Vec<f64> {
        let mut lengths = vec![f64::INFINITY; self.0.len()];
        lengths[goal.index()] = 0.0;
        let mut queue = BinaryHeap::from([Reverse((0, goal.index()))]);
        while let Some(Reverse((bits, state))) = queue.pop() {
            if bits != lengths[state].to_bits() {
                continue;
            }
            for &(from, tries) in self.0.row(state) {
                let length = lengths[state] + tries;
                if length < lengths[from as usize] {
                    lengths[from as usize] = length;
                    queue.push(Reverse((length.to_bits(), from as usize)));
                }
            }
        }
        lengths
    }
}
