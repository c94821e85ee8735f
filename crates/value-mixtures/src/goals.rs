//! Training tasks for any model: goals spread over it, and the steps to each.

use mdp_core::observe::{Observer, Progress, Silent, Stopped};
use mdp_core::{
    ActionId, Choice, FiniteMdp, MdpBuilder, ModelError, Outcome, Seed, SolveError, Solver,
    StateId, ValueSet, parallel,
};
use rand::seq::{IndexedRandom, SliceRandom};

use crate::FitError;
use crate::paths::Arrivals;

/// The most numbers in all the value functions: 4 GB.
const MAX_VALUES: usize = 500_000_000;
/// Steps are rounded to multiples of one over this, so that no fit depends on a solver's last bits.
const GRID: f64 = 64.0;
/// This many goals are solved together. Batches are small, so that little work is lost if the
/// expected steps turn out to be astronomical.
const BATCH: usize = 4;
/// The most batches that are solved at once, each with the solver's own tables.
const MOST_BATCHES_AT_ONCE: usize = 4;
/// The paths to this many goals are found between two reports of progress.
const PATHS_AT_ONCE: usize = 8;
/// A thread rounds or compares this many steps at a time.
const STEPS_IN_A_PIECE: usize = 1 << 14;
/// Expected steps over this many times the longest shortest path measure the wait for a rare event,
/// such as a queue that fills against its drift. They are then almost the same from every state.
const MOST_STEPS_IN_PATHS: f64 = 1e6;
/// To pick a goal at random, this many states are drawn, and the one that most states can reach is kept.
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
    /// Tells `observer` how many goals are placed, then to how many the paths are found, and then how
    /// many are solved.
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
        FitError::check_count("training goals", count)?;
        if count.saturating_mul(states) > MAX_VALUES {
            return Err(FitError::TooManyGoals { goals: count, most: MAX_VALUES / states });
        }
        // Where every move is certain, shortest paths are the answer.
        let is_certain = mdp.transition_count() == mdp.choice_count();
        let arrivals = Arrivals::new(mdp);
        let goals = farthest_first(mdp, &arrivals, count, seed, &self.observer)?;
        let paths = shortest_paths(&arrivals, states, &goals, &self.observer)?;
        drop(arrivals);
        let expected =
            if is_certain { None } else { expected_steps(mdp, &goals, &paths, &self.observer)? };
        let is_optimistic = !is_certain && expected.is_none();
        let mut steps = expected.unwrap_or(paths);
        parallel::for_each(steps.chunks_mut(STEPS_IN_A_PIECE), |piece| {
            piece.iter_mut().for_each(|steps| *steps = (*steps * GRID).round() / GRID);
        });
        let steps = ValueSet::new(states, steps)?;
        Ok(TrainingGoals { goals, steps, is_optimistic })
    }
}

/// Each goal is as far as can be from those before it.
fn farthest_first(
    mdp: &FiniteMdp,
    arrivals: &Arrivals,
    count: usize,
    seed: Seed,
    observer: &dyn Observer,
) -> Result<Vec<StateId>, Stopped> {
    let rng = &mut seed.rng();
    let states = mdp.state_count();
    let mut goals = Vec::new();
    let mut nearest = vec![f64::INFINITY; states];
    // Many states tie for the farthest, and their numbers must not decide.
    let mut order = Vec::from_iter(mdp.states());
    order.shuffle(rng);
    let mut ranks = vec![0; states];
    order.iter().zip(0..).for_each(|(state, rank)| ranks[state.index()] = rank);
    let mut cut_off = order.clone();
    while goals.len() < count {
        // States that reach no goal yet get one if they are many. Small islands would waste them all.
        let deserves_one = cut_off.len() * count >= states && 2 * goals.len() < count;
        let goal = match farthest(&nearest, &ranks) {
            Some((distance, rank)) if distance > 0.0 && !deserves_one => order[rank as usize],
            _ => {
                let gains = parallel::map(cut_off.sample(rng, DRAWS).copied(), |goal| {
                    let mut lengths = nearest.clone();
                    arrivals.add_goal(goal, &mut lengths);
                    (goal, lengths.iter().filter(|length| length.is_finite()).count())
                });
                let Some((goal, _)) = gains.into_iter().max_by_key(|&(_, gain)| gain) else {
                    break;
                };
                goal
            }
        };
        arrivals.add_goal(goal, &mut nearest);
        cut_off.retain(|state| nearest[state.index()].is_infinite());
        goals.push(goal);
        Progress::new("Placing the goals", goals.len() as u64, "goals")
            .of(count as u64)
            .report(observer)?;
    }
    Ok(goals)
}

/// The distance and the rank of the state whose `nearest` goal is farthest, among those that reach
/// one. The highest rank wins a tie.
fn farthest(nearest: &[f64], ranks: &[u32]) -> Option<(f64, u32)> {
    let pieces = nearest.chunks(STEPS_IN_A_PIECE).zip(ranks.chunks(STEPS_IN_A_PIECE));
    let of_pieces = parallel::map(pieces, |(nearest, ranks)| {
        let mut farthest = None;
        for (&distance, &rank) in nearest.iter().zip(ranks) {
            if distance.is_finite() && Some((distance, rank)) > farthest {
                farthest = Some((distance, rank));
            }
        }
        farthest
    });
    of_pieces.into_iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
}

/// The lengths of the shortest paths from this many `states` to each goal in turn.
fn shortest_paths(
    arrivals: &Arrivals,
    states: usize,
    goals: &[StateId],
    observer: &dyn Observer,
) -> Result<Vec<f64>, Stopped> {
    let mut paths = vec![0.0; goals.len() * states];
    let mut done = 0;
    for (paths, batch) in paths.chunks_mut(PATHS_AT_ONCE * states).zip(goals.chunks(PATHS_AT_ONCE))
    {
        parallel::for_each(paths.chunks_mut(states).zip(batch), |(lengths, &goal)| {
            lengths.fill(f64::INFINITY);
            arrivals.add_goal(goal, lengths);
        });
        done += batch.len() as u64;
        Progress::new("Finding the paths", done, "goals")
            .of(goals.len() as u64)
            .report(observer)?;
    }
    Ok(paths)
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
        for batches in alike.chunks(BATCH * parallel::threads().min(MOST_BATCHES_AT_ONCE)) {
            let repeater = progress(steps.len()).repeated_to(observer);
            let solved = parallel::map(batches.chunks(BATCH), |batch| {
                let goals = Vec::from_iter(batch.iter().map(|task| task.0));
                Solver::new().tolerance(0.1 / GRID).observer(&repeater).solve_goals(&walk, &goals)
            });
            for (solved, batch) in solved.into_iter().zip(batches.chunks(BATCH)) {
                let values = match solved {
                    Ok(values) => values,
                    Err(stopped @ SolveError::Stopped(_)) => return Err(stopped),
                    Err(error) if error.is_bad_input() => return Err(error),
                    // The steps are too many for double precision to hold to the tolerance.
                    Err(_) => return Ok(None),
                };
                for (values, (_, paths)) in values.tasks().zip(batch) {
                    if is_astronomical(values, paths) {
                        return Ok(None);
                    }
                    for (value, &path) in values.iter().zip(*paths) {
                        steps.push(if path.is_finite() { value.abs() } else { path });
                    }
                }
                progress(steps.len()).report(observer)?;
            }
        }
    }
    Ok(Some(steps))
}

fn is_astronomical(values: &[f64], paths: &[f64]) -> bool {
    let longest = paths.iter().copied().filter(|path| path.is_finite()).fold(1.0, f64::max);
    values.iter().any(|value| value.abs() > MOST_STEPS_IN_PATHS * longest)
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
