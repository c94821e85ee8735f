//! Equations 5 and 6 as printed, against roll-outs.

use mdp_core::hierarchy::{Hierarchy, Task};
use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Claims, Estimate, Findings, Setting};

use crate::roll_outs::means;
use crate::settings::Settings;
use crate::world::{SAME_MASS, SAME_REWARD, World};

/// What the printed equations give for one task, minus what its roll-outs do.
#[derive(Clone, Copy, Debug)]
struct Errors {
    mass: Estimate,
    reward: Estimate,
}

#[derive(Clone, Debug)]
pub(crate) struct Equations {
    coin: Errors,
    navigate: Errors,
    get: Errors,
}

impl Experiment for Equations {
    type Settings = Settings;

    const NAME: &str = "equations";
    const PROSE: &str = include_str!("../prose/equations.md");
    const COST: f64 = 1.2;

    fn check(settings: &Settings) -> Result<()> {
        settings.check_taxis()?;
        settings.roll_outs.check()
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let errors = |world: &World, task: &str, share: f64| -> Result<Errors> {
            let printed = printed(world, task)?;
            let errors = means(context.share(share), &settings.roll_outs, world, task, |run| {
                let [mass, reward] = printed[run.start.index()];
                [mass - run.discount, reward - run.reward]
            })?;
            Ok(Errors { mass: errors[0], reward: errors[1] })
        };
        let noisy = World::noisy_taxi(settings)?;
        Ok(Self {
            coin: errors(&coin(settings.discount)?, "wait", 0.1)?,
            navigate: errors(&noisy, "navigate(R)", 0.4)?,
            get: errors(&noisy, "get", 0.5)?,
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        let mass = "printed Σ T minus γ to the power of a roll-out's duration";
        Claims::new(findings, "Equation 5", Setting::AsPrinted)
        .add(
            "eq5.primitive_children",
            "The equation gives an option's discounted transitions: over primitives, with β of 0 or 1.",
            &format!("{mass}, for navigate(R) in the noisy Taxi"),
            SAME_MASS,
            self.navigate.mass,
        )
        .add(
            "eq5.probabilistic_termination",
            "It does so where β lies between 0 and 1.",
            &format!("{mass}, for an option that ends with chance 0.5 a step"),
            SAME_MASS,
            self.coin.mass,
        );
        Claims::new(findings, "Section 6", Setting::AsPrinted)
            .add(
                "eq5.nested",
                "Equation 5 also gives the transitions of an option that calls options.",
                &format!("{mass}, for get in the noisy Taxi"),
                SAME_MASS,
                self.get.mass,
            )
            .add(
                "eq6.nested",
                "Equation 6 also gives the reward of an option that calls options.",
                "printed R minus a roll-out's discounted reward, for get in the noisy Taxi",
                SAME_REWARD,
                self.get.reward,
            );
        Ok(())
    }

    fn draw(&self, _: &Settings, _: &mut Section) -> Result<()> {
        Ok(())
    }
}

/// One state, and an option that waits in it until a coin shows heads.
fn coin(discount: f64) -> Result<World> {
    let mut builder = MdpBuilder::new(1);
    builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, -1.0)])?;
    let wait = Task::calling(["stay"]).ending(|_| 0.5);
    let hierarchy = Hierarchy::builder().actions(["stay"]).task("wait", wait).build("wait")?;
    World::new("coin", "Coin", builder.build()?, hierarchy, discount)
}

/// Σ T and R of a task in each state, by iterating the printed equations on its children's true models.
fn printed(world: &World, name: &str) -> Result<Vec<[f64; 2]>> {
    let (task, solved) = world.task(name)?;
    let mut rows = Vec::new();
    for state in world.mdp.states() {
        let child = solved.child(state).map(|at| world.hierarchy.children(task)[at]);
        let call = child.map(|child| world.call(task, child, state)).transpose()?;
        // The paper's T holds no discount for a primitive, and does for an option.
        let held = child.and_then(|child| world.plan.task(child)).map_or(world.discount, |_| 1.0);
        let (reward, exits) = call.unwrap_or_default();
        let chance = world.termination(task, state)?;
        let weights =
            exits.into_iter().map(|(x, m)| (x, world.discount * (1.0 - chance) * m / held));
        rows.push(([chance, reward], Vec::from_iter(weights)));
    }
    let mut totals = vec![[0.0; 2]; rows.len()];
    for _ in 0..world.sweeps() {
        for (state, (first, weights)) in rows.iter().enumerate() {
            let later =
                |at: usize| weights.iter().map(|(x, w)| w * totals[x.index()][at]).sum::<f64>();
            totals[state] = [0, 1].map(|at| first[at] + later(at));
        }
    }
    Ok(totals)
}
