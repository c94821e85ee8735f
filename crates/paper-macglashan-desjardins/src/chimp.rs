//! Section 3.2: skills from low bananas, tried on high ones in other rooms.

use mdp_core::Seed;
use mdp_domains::chimp::Room;
use mdp_experiments::paper::{Context, Result};
use mdp_report::{Claims, Findings, Rule, Setting};
use skill_bootstrap::Bootstrap;

use crate::chimp_world::{ChimpWorld, get_the_banana};
use crate::curriculum::{Problem, Pupil};
use crate::pictures;
use crate::rivals::Contest;

const PROBLEMS_IN_A_STAGE: usize = 40;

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

pub(crate) fn experiments(context: Context, runs: usize, findings: &mut Findings) -> Result<()> {
    let pupils = context.runner.run(
        "Chimp curriculum",
        context.seed.child("chimp", 0),
        runs,
        |_, seed| {
            Pupil::new(Bootstrap::new())?
                .study(&ChimpWorld, PROBLEMS_IN_A_STAGE, seed, |seed| room(0, false, seed))?
                .study(&ChimpWorld, PROBLEMS_IN_A_STAGE, seed, |seed| room(1, false, seed))
        },
    )?;
    let pupils: Vec<_> = pupils.iter().collect();
    let stages = format!(
        "{PROBLEMS_IN_A_STAGE} random rooms with the banana within reach, and as many with it one box high"
    );
    pictures::curriculum("chimp", "The chimp", &stages, &pupils, findings)?;
    pictures::hierarchy("chimp", "The chimp", pupils[0], findings)?;

    let classic = get_the_banana(Room::classic(2));
    let shortest = Bootstrap::new().agent()?.plan(&ChimpWorld, &classic.start, &classic.goal)?;
    findings.metric("chimp.primitive.plan_length", shortest.operators.len() as f64);
    pictures::plans(
        "a banana two boxes high",
        &ChimpWorld,
        &classic,
        &[("The chimp's", &pupils[0].agent)],
        findings,
    )?;

    let draw = |seed| room(2, true, seed);
    let contest = Contest {
        id: "chimp",
        name: "a banana two boxes high",
        source: "Section 3.2",
        training: "the whole curriculum",
        domain: &ChimpWorld,
        draw: &draw,
    };
    let ratio = contest.hold(context, &pupils, findings)?;
    Claims::new(findings, "Section 3.2", Setting::Reconstructed).add(
        "chimp.much_more_compact",
        "With its skills, the chimp's planning is much more compact: we ask for ten times.",
        "model calls of A* over those with skills, in rooms and at a height never trained on,",
        Rule::AtLeast(10.0),
        ratio,
    );
    Ok(())
}
