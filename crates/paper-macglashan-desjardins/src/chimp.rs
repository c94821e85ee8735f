//! Section 3.2: skills from low bananas, tried on high ones in other rooms.

use mdp_core::Seed;
use mdp_domains::chimp::Room;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Findings, Rule, Setting};
use skill_bootstrap::Bootstrap;

use crate::chimp_world::{ChimpWorld, WITHOUT_STACKING_POLICY, WORLD, get_the_banana};
use crate::curriculum::{History, Problem, Pupil};
use crate::pictures::{self, ShownPlan, SkillOutline};
use crate::rivals::{Contest, Standings};
use crate::settings::{MAX_PROBLEMS, Settings};

#[derive(Clone, Debug)]
pub(crate) struct ChimpSkills {
    histories: Vec<History>,
    /// Those of the first run.
    skills: Vec<SkillOutline>,
    plans: Vec<ShownPlan>,
    /// The length of the shortest plan in the classic room.
    shortest: usize,
    standings: Standings,
}

impl Experiment for ChimpSkills {
    type Settings = Settings;

    const NAME: &str = "chimp";
    const PROSE: &str = include_str!("../prose/chimp.md");
    const COST: f64 = 12.0;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_training()?;
        settings.check_contest()?;
        Ok(check_range("chimp.problems", settings.chimp.problems, 1..=MAX_PROBLEMS)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let train = |world: &ChimpWorld, novice: Pupil<ChimpWorld>| {
            context.share(0.2).run(curriculum_seed(context), settings.runs, |_, seed| {
                learn_low_bananas(settings, world, novice.clone(), seed)
            })
        };
        let pupils = train(&WORLD, Pupil::with_baselines(settings.skills.bootstrap())?)?;
        let untold = train(&WITHOUT_STACKING_POLICY, Pupil::new(settings.skills.bootstrap())?)?;
        let classic = get_the_banana(Room::classic(2));
        let shortest = Bootstrap::new().agent()?.plan(&WORLD, &classic.start, &classic.goal)?;
        let world = WORLD;
        let contest = high_banana(settings, &world);
        let mut standings = contest.hold(context, 0.5, &Vec::from_iter(&pupils))?;
        contest.add_control(
            context.share(0.1),
            &mut standings,
            "Skills without the stacking policy",
            &WITHOUT_STACKING_POLICY,
            &Vec::from_iter(&untold),
        )?;
        Ok(Self {
            histories: pupils.iter().map(|pupil| pupil.history.clone()).collect(),
            skills: pictures::outline_skills(&pupils[0]),
            plans: pictures::plans(&WORLD, &classic, &[("The chimp's", &pupils[0])])?,
            shortest: shortest.operators.len(),
            standings,
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("chimp.primitive.plan_length", self.shortest as f64);
        Claims::new(findings, "Section 3.2", Setting::Reconstructed).add(
            "chimp.much_more_compact",
            "Skills make the chimp's planning much more compact than primitives alone do.",
            "steps of the shortest plan of primitives over those of the plan with skills (the paper gives no number for \"much\", so the margin is ours)",
            Rule::AtLeast(2.0),
            self.standings.compaction()?,
        );
        self.standings.judge(findings)
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        section.figure(self.standings.figure()?)?;
        section.figure(pictures::curriculum::<ChimpWorld>("chimp-curriculum", &self.histories)?)?;
        section.figure(pictures::hierarchy("chimp-skills", &self.skills)?)?;
        section.table("plans", pictures::plan_table(&self.plans))?;
        self.standings.tabulate(section)
    }
}

pub(crate) fn curriculum_seed(context: Context) -> Seed {
    context.seed.child("chimp", 0)
}

/// The curriculum: bananas within reach, and then one box high.
pub(crate) fn learn_low_bananas(
    settings: &Settings,
    world: &ChimpWorld,
    novice: Pupil<ChimpWorld>,
    seed: Seed,
) -> Result<Pupil<ChimpWorld>> {
    let problems = settings.chimp.problems;
    let pupil = novice.study(world, problems, seed, |seed| room(0, false, seed))?;
    pupil.study(world, problems, seed, |seed| room(1, false, seed))
}

pub(crate) fn high_banana<'a>(
    settings: &'a Settings,
    domain: &'a ChimpWorld,
) -> Contest<'a, ChimpWorld> {
    let draw = |_: &ChimpWorld, seed| room(2, true, seed);
    Contest { id: "chimp", name: "a banana two boxes high", settings, domain, draw }
}

/// Where the boxes stand splits the layouts in two, so that no test room is ever trained on.
fn room(height: u8, is_for_testing: bool, seed: Seed) -> Problem<Room> {
    let mut rng = seed.rng();
    loop {
        let room = Room::random(height, &mut rng);
        let boxes = Room::cells().filter(|&cell| room.stack(cell) > 0);
        if (boxes.map(|(row, column)| row + column).sum::<usize>() % 2 == 0) == is_for_testing {
            return get_the_banana(room);
        }
    }
}
