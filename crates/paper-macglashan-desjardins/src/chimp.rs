//! Section 3.2: skills from low bananas, tried on high ones in other rooms.

use mdp_core::Seed;
use mdp_domains::chimp::Room;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Findings, Rule, Setting};
use skill_bootstrap::Bootstrap;

use crate::chimp_world::{ChimpWorld, get_the_banana};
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
    const COST: f64 = 5.6;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_training()?;
        settings.check_contest()?;
        Ok(check_range("chimp.problems", settings.chimp.problems, 1..=MAX_PROBLEMS)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let problems = settings.chimp.problems;
        let pupils =
            context.share(0.5).run(context.seed.child("chimp", 0), settings.runs, |_, seed| {
                Pupil::with_baseline(settings.skills.bootstrap())?
                    .study(&ChimpWorld, problems, seed, |seed| room(0, false, seed))?
                    .study(&ChimpWorld, problems, seed, |seed| room(1, false, seed))
            })?;
        let classic = get_the_banana(Room::classic(2));
        let shortest =
            Bootstrap::new().agent()?.plan(&ChimpWorld, &classic.start, &classic.goal)?;
        let contest = Contest {
            id: "chimp",
            name: "a banana two boxes high",
            settings,
            domain: &ChimpWorld,
            draw: &|seed| room(2, true, seed),
        };
        Ok(Self {
            histories: pupils.iter().map(|pupil| pupil.history.clone()).collect(),
            skills: pictures::outline_skills(&pupils[0]),
            plans: pictures::plans(&ChimpWorld, &classic, &[("The chimp's", &pupils[0].agent)])?,
            shortest: shortest.operators.len(),
            standings: contest.hold(context, 0.5, &Vec::from_iter(&pupils))?,
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        findings.metric("chimp.primitive.plan_length", self.shortest as f64);
        self.standings.judge("Section 3.2", findings)?;
        Claims::new(findings, "Section 3.2", Setting::Reconstructed).add(
            "chimp.much_more_compact",
            "With its skills, the chimp's planning is much more compact: we ask for ten times.",
            "model calls of A* over those with skills, in rooms and at a height never trained on,",
            Rule::AtLeast(10.0),
            self.standings.model_call_ratio()?,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        section.figure(pictures::curriculum::<ChimpWorld>("chimp-curriculum", &self.histories)?)?;
        section.figure(pictures::hierarchy("chimp-skills", &self.skills)?)?;
        section.table("plans", pictures::plan_table(&self.plans))?;
        self.standings.draw(section)
    }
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
