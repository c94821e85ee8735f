//! Section 6's remark that augmented representations give all the speed-up of feudal Q-learning.

use feudal_learning::{Feudal, Regions};
use mdp_core::FiniteMdp;
use mdp_core::learn::{Episodic, Exploration};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting};

use crate::contest::{self, Contest, Entry, Run, Tally, draw_entries};
use crate::hierarchical_structure::check_maze_c;
use crate::measured::{Label, steps_chart};
use crate::settings::Settings;
use crate::training::random_hierarchy;
use crate::world::{World, tiles};

const AUGMENTED: Label = Label::new("augmented", "actor-critic with a hierarchy", 0);
const CONVENTIONAL: Label = Label::new("conventional", "actor-critic with a table alone", 1);
const Q_AUGMENTED: Label = Label::new("q_augmented", "Q-learning with a hierarchy", 3);
const Q_RANDOM: Label = Label::new("q_random", "Q-learning with a random hierarchy", 2);
const Q_TABLE: Label = Label::new("q_table", "Q-learning with a table alone", 4);
const NOVICE: Label = Label::new("novice", "feudal, from nothing", 5);
const PRACTISED: Label = Label::new("practised", "feudal, after the training goals", 6);

/// Practice on a goal stops once its trials are sure to average this many steps for each cell.
const MOST_PRACTICE: usize = 4;

/// The learners of those labels, in their order.
#[derive(Clone, Debug)]
pub(crate) struct FeudalRival([Entry; 7]);

impl Experiment for FeudalRival {
    type Settings = Settings;

    const NAME: &str = "feudal";
    const PROSE: &str = include_str!("../prose/feudal.md");
    const COST: f64 = 14.0;

    fn check(settings: &Settings) -> Result<()> {
        let feudal = &settings.feudal;
        check_maze_c(settings)?;
        contest::check(settings, "feudal", feudal.goals, feudal.tuned)?;
        check_list("feudal.region_sides", &feudal.region_sides, 2..=2500)?;
        if !feudal.region_sides.is_sorted_by(|small, large| large % small == 0) {
            return Err("each of feudal.region_sides must divide the next".into());
        }
        check_list("feudal.patience", &feudal.patience, 1e-6..=1e6)?;
        Ok(check_list("feudal.penalty", &feudal.penalty, 0.0..=1e6)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_c, mixture, feudal, .. } = settings;
        let context = context.branch("Feudal");
        let world = &World::of(maze_c)?;
        let values = world.training_set(&maze_c.training_goals)?;
        let fits =
            context.run(context.seed.child("fits", 0), feudal.tuned.searches, |_, seed| {
                let fit = mixture.hierarchical(maze_c.fragments).fit(&values, seed)?;
                let learned = vec![fit.children.features().clone(), fit.top.features().clone()];
                let shape = [maze_c.fragments, mixture.children];
                Ok((learned, random_hierarchy(world.mdp.state_count(), shape, seed)?))
            })?;
        let (learned, random): (Vec<_>, Vec<_>) = fits.into_iter().unzip();

        let novel = world.novel_goals(&maze_c.training_goals);
        let stage = context.share(1.0 / 7.0);
        let contest =
            &Contest::new(stage, settings, &world.mdp, &novel, feudal.goals, feudal.tuned)?;
        let levels = Vec::from_iter(
            feudal.region_sides.iter().rev().map(|&side| tiles(&world.maze, (side, side))),
        );
        let regions = (1..=levels.len()).map(|depth| Regions::new(&world.mdp, &levels[..depth]));
        let managers = Managers { contest, world, regions: regions.collect::<Result<_, _>>()? };
        let practice = maze_c.training_goals.iter().map(|&goal| world.task(goal));
        Ok(Self([
            contest.actor_critic(AUGMENTED, &learned)?,
            contest.actor_critic(CONVENTIONAL, &[])?,
            contest.q_learning(Q_AUGMENTED, &learned)?,
            contest.q_learning(Q_RANDOM, &random)?,
            contest.q_learning(Q_TABLE, &[])?,
            managers.enter(settings, NOVICE, &[])?,
            managers.enter(settings, PRACTISED, &practice.collect::<Result<Vec<_>>>()?)?,
        ]))
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        contest::record(&self.0, "feudal", findings);
        let [augmented, _, q_augmented, q_random, q_table, novice, practised] =
            self.0.each_ref().map(|entry| &entry.measured);
        Claims::new(findings, "Section 6", Setting::Reconstructed)
            .add(
                "feudal.augmented_is_as_fast",
                "Preliminary results suggest that in simple mazes, augmented representations give all the speed-up of feudal Q-learning.",
                "mean steps of the better feudal learner minus those of the actor-critic with a hierarchy",
                Rule::AtLeast(0.0),
                augmented.lead_over(&[novice, practised])?,
            )
            .add(
                "feudal.fragments_help_q_learning",
                "Fragments can be expected to help other learners too, such as Q-learning.",
                "mean steps of Q-learning with the better rival (a table alone, a random hierarchy) minus those with the hierarchy",
                Rule::Above(0.0),
                q_augmented.lead_over(&[q_table, q_random])?,
            );
        Claims::new(findings, "Section 6", Setting::Extension).add(
            "feudal.beats_flat_q_learning",
            "Is there a speed-up to match: does feudal Q-learning beat flat Q-learning when both are tuned?",
            "mean steps of Q-learning with a table alone minus those of the better feudal learner",
            Rule::Above(0.0),
            Estimate::greatest(&[q_table.minus(novice)?, q_table.minus(practised)?])?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let [augmented, conventional, q_augmented, q_random, q_table, novice, practised] =
            self.0.each_ref().map(|entry| &entry.measured);
        let charts = [
            steps_chart(
                "A: Feudal against augmented",
                &[novice, practised, conventional, augmented],
            )?,
            steps_chart("B: Kinds of Q-learning", &[practised, q_table, q_random, q_augmented])?,
        ];
        section.figure(Figure::charts("feudal", &charts)?)?;
        draw_entries(&self.0, settings.learning, section)
    }
}

/// What both feudal learners share.
struct Managers<'a> {
    contest: &'a Contest<'a>,
    world: &'a World,
    /// With one level, with two, and so on.
    regions: Vec<Regions>,
}

impl Managers<'_> {
    /// A feudal learner that first learns the tasks for `practice`, whose steps are not counted.
    fn enter(&self, settings: &Settings, label: Label, practice: &[FiniteMdp]) -> Result<Entry> {
        let depths = Vec::from_iter((1..=self.regions.len()).map(|depth| depth as f64));
        let mut axes = vec![("levels", &depths[..])];
        axes.extend(self.contest.q_axes());
        axes.extend([
            ("patience", &settings.feudal.patience[..]),
            ("penalty", &settings.feudal.penalty[..]),
            ("learning from disobedience", &[0.0, 1.0][..]),
        ]);
        self.contest.enter(label, &axes, |run| self.learn(run, practice))
    }

    fn learn(&self, run: &Run, practice: &[FiniteMdp]) -> Result<Tally> {
        let &[levels, step_size, epsilon, initial_value, patience, penalty, learns] = run.values
        else {
            return Err("a feudal learner has seven settings".into());
        };
        let learning = self.contest.learning;
        let mut agent = Feudal::new(step_size)
            .exploration(Exploration::EpsilonGreedy(epsilon))
            .initial_value(initial_value)
            .patience(patience)
            .penalty(penalty)
            .learn_from_disobedience(learns > 0.0)
            .agent(&self.regions[levels as usize - 1])?;
        let trials = learning.checkpoints() * learning.checkpoint_every;
        for (number, task) in practice.iter().enumerate() {
            // Poor settings would time out in every trial, and no score would stop them.
            let most = MOST_PRACTICE * trials * task.state_count();
            let mut steps = 0;
            let rng = &mut run.seed.child("practice", number).rng();
            for _ in 0..trials {
                steps += agent.episode(task, learning.time_out, rng)?.steps as usize;
                if steps > most {
                    break;
                }
            }
            agent.forget_goal();
        }

        let mut tally = self.contest.tally(run);
        for goal in &run.goals {
            let task = self.world.task(self.world.maze.cells()[goal.index()])?;
            let mut agent = agent.clone();
            let rng = &mut run.seed.child("goal", goal.index()).rng();
            for trial in 0..trials {
                let steps = agent.episode(&task, learning.time_out, rng)?.steps;
                tally.add(trial / learning.checkpoint_every, f64::from(steps));
                if tally.is_hopeless() {
                    return Ok(tally);
                }
            }
        }
        Ok(tally)
    }
}
