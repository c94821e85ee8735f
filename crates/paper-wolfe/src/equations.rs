//! Equations 5 and 6 as printed, against roll-outs.

use mdp_core::hierarchy::{Hierarchy, Task};
use mdp_core::{ActionId, MdpBuilder, Outcome, StateId};
use mdp_experiments::paper::{Context, Experiment, Result, Section};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, Table};

use crate::margins::{MASS_MARGIN, REWARD_MARGIN, SAME_REWARD};
use crate::roll_outs::means;
use crate::settings::Settings;
use crate::world::World;

/// What the printed equations give for one task, minus what its roll-outs do.
#[derive(Clone, Copy, Debug)]
struct Errors {
    mass: Estimate,
    reward: Estimate,
}

#[derive(Clone, Debug)]
pub(crate) struct Equations {
    /// Only the mass, since the paper leaves open what an option pays if it ends at once.
    coin: Estimate,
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
            let (id, _) = world.task(task)?;
            let ends = world.mdp.states().map(|state| world.termination(id, state));
            let ends = ends.collect::<Result<Vec<_>>>()?;
            let errors = means(context.share(share), &settings.roll_outs, world, task, |run| {
                let [mass, reward] = printed[run.start.index()];
                // The paper reads β in the start too, so the option may end there, in no time.
                let at_once = ends[run.start.index()];
                [mass - (at_once + (1.0 - at_once) * run.discount), reward - run.reward]
            })?;
            Ok(Errors { mass: errors[0], reward: errors[1] })
        };
        let noisy = World::noisy_taxi(settings)?;
        Ok(Self {
            coin: errors(&coin(settings.discount)?, "wait", 0.1)?.mass,
            navigate: errors(&noisy, "navigate(R)", 0.4)?,
            get: errors(&noisy, "get", 0.5)?,
        })
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        Claims::new(findings, "Equation 5", Setting::AsPrinted).add(
            "eq5.primitive_children",
            "The equation gives the discounted transitions of an option that calls primitives.",
            "gap between the printed Σ T and roll-outs, the larger for navigate(R) and for an option that ends by chance,",
            Rule::AtMost(MASS_MARGIN),
            Estimate::greatest(&[absolute(self.navigate.mass)?, absolute(self.coin)?])?,
        );
        Claims::new(findings, "Equation 6", Setting::Reconstructed).add(
            "eq6.primitive_children",
            "The equation gives the discounted reward of an option that calls primitives, and whose β is 0 or 1.",
            "printed R minus a roll-out's discounted reward, for navigate(R) in the noisy Taxi",
            SAME_REWARD,
            self.navigate.reward,
        );
        let gaps = [
            absolute(self.get.mass)?.map(|gap| gap / MASS_MARGIN),
            absolute(self.get.reward)?.map(|gap| gap / REWARD_MARGIN),
        ];
        Claims::new(findings, "Section 6", Setting::AsPrinted).add(
            "section6.nested",
            "Equations 5 and 6 also give the transitions and the reward of an option that calls options.",
            &format!("gap between the printed equations and roll-outs of get in the noisy Taxi, the larger of Σ T in units of {MASS_MARGIN} and R in units of {REWARD_MARGIN},"),
            Rule::AtMost(1.0),
            Estimate::greatest(&gaps)?,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut table = Table::new(["option", "calls", "quantity", "printed minus roll-outs"]);
        for (option, calls, quantity, error) in [
            ("navigate(R)", "primitives", "Σ T", self.navigate.mass),
            ("navigate(R)", "primitives", "R", self.navigate.reward),
            ("wait, with β = 0.5", "primitives", "Σ T", self.coin),
            ("get", "options", "Σ T", self.get.mass),
            ("get", "options", "R", self.get.reward),
        ] {
            let reach = error.bounds()[1] - error.value;
            let error = format!("{:.4} ± {reach:.4}", error.value);
            table.push([option.into(), calls.into(), quantity.into(), error.into()]);
        }
        section.table("table", table)
    }
}

/// The absolute value of an `error`.
fn absolute(error: Estimate) -> Result<Estimate> {
    Ok(Estimate::greatest(&[error, error.map(|error| -error), Estimate::exact(0.0)])?)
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
        // `call` discounts every exit. The paper's T is discounted only for an option.
        let is_option = child.is_some_and(|child| world.plan.task(child).is_some());
        let held = if is_option { 1.0 } else { world.discount };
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
