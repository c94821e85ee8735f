//! The curriculum and the test of each domain, for experiments that do the same in both.

use mdp_core::Seed;
use mdp_domains::taxi::Taxi;
use mdp_experiments::paper::{Context, Result, check_range};

use crate::chimp_world::WORLD;
use crate::curriculum::{Pupil, World};
use crate::rivals::Contest;
use crate::settings::{Contests, MAX_PROBLEMS, MAX_RUNS, Settings};
use crate::taxi_world::TaxiWorld;
use crate::{chimp, taxi};

type Curriculum<D> = fn(&Settings, &D, Pupil<D>, Seed) -> Result<Pupil<D>>;

pub(crate) struct Course<'a, D: World> {
    pub(crate) contest: Contest<'a, D>,
    /// 0 for the taxi, and 1 for the chimp.
    pub(crate) place: usize,
    curriculum: Curriculum<D>,
    seed: Seed,
}

impl<'a, D: World> Course<'a, D> {
    /// The same course in another `domain`, with other `settings`.
    pub(crate) fn varied(&self, settings: &'a Settings, domain: &'a D) -> Self {
        Self { contest: Contest { settings, domain, ..self.contest }, ..*self }
    }

    /// For each run, the `novice` after the curriculum.
    pub(crate) fn train(&self, context: Context, novice: &Pupil<D>) -> Result<Vec<Pupil<D>>> {
        let settings = self.contest.settings;
        context.run(self.seed, settings.runs, |_, seed| {
            (self.curriculum)(settings, self.contest.domain, novice.clone(), seed)
        })
    }
}

/// Results that can be measured in any domain.
pub(crate) trait Study: Sized {
    fn run<D: World>(context: Context, course: &Course<D>) -> Result<Self>;
}

/// Checks what [`in_both_domains`] uses, with the `runs` and the `contest` at `path`.
pub(crate) fn check(
    settings: &Settings,
    path: &str,
    runs: usize,
    contest: &Contests,
) -> Result<()> {
    settings.skills.check()?;
    check_range(&format!("{path}.runs"), runs, 2..=MAX_RUNS)?;
    contest.check(&format!("{path}.contest"))?;
    check_range("taxi.problems", settings.taxi.problems, 1..=MAX_PROBLEMS)?;
    Ok(check_range("chimp.problems", settings.chimp.problems, 1..=MAX_PROBLEMS)?)
}

/// The results for three passengers, and for a banana two boxes high.
pub(crate) fn in_both_domains<S: Study>(settings: &Settings, context: Context) -> Result<[S; 2]> {
    let world = TaxiWorld::new(Taxi::classic());
    let taxi = Course {
        contest: taxi::three_passengers(settings, &world),
        place: 0,
        curriculum: taxi::learn_drives_and_deliveries,
        seed: taxi::curriculum_seed(context),
    };
    // For the chimp, weight 1 takes most of the time, and never needs the fewest calls.
    let mut greedier = settings.clone();
    if let [1, rest @ ..] = &settings.contest.weights[..]
        && !rest.is_empty()
    {
        greedier.contest.weights = rest.into();
    }
    let room = WORLD;
    let chimp = Course {
        contest: chimp::high_banana(&greedier, &room),
        place: 1,
        curriculum: chimp::learn_low_bananas,
        seed: chimp::curriculum_seed(context),
    };
    Ok([S::run(context, &taxi)?, S::run(context, &chimp)?])
}
