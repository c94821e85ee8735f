//! Figure 8: learning with flat fragments, as printed and with every learner tuned alike.

use actor_critic::softmax::ActorCritic;
use mdp_core::{FeatureTable, Seed, StateId};
use mdp_experiments::Trial;
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_runs};
use mdp_report::{Claims, Estimate, Findings, Rule, Setting, mean};

use crate::fits::fresh_fragments;
use crate::layout;
use crate::measured::{
    CONVENTIONAL, Label, Measured, TUNED_AUGMENTED, TUNED_CONVENTIONAL, TUNED_RANDOM,
    learning_figure,
};
use crate::search::{Choice, Entrant, TunedLearner, draw_choices};
use crate::settings::{Learning, Settings, check_gain, check_rates};
use crate::training::{Training, UNBOUNDED, random_like};
use crate::world::World;

const AUGMENTED: Label = Label::new("augmented", "augmented with learned fragments", 0);
const RANDOM: Label = Label::new("random", "augmented with random fragments", 2);
const TUNED_BIAS: Label = Label::new("bias", "one constant feature, tuned", 3);

/// Each list holds the augmented learner, the conventional one, the one with random fragments, and
/// any with a bias alone.
#[derive(Clone, Debug)]
pub(crate) struct FlatLearning {
    goals: usize,
    printed: [Measured; 3],
    low_gain: [Measured; 3],
    tuned: [TunedLearner; 4],
}

impl Experiment for FlatLearning {
    type Settings = Settings;

    const NAME: &str = "fig8";
    const PROSE: &str = include_str!("../prose/fig8.md");
    const COST: f64 = 17.0;

    fn check(Settings { maze_b, mixture, learning, tuning, fig8, .. }: &Settings) -> Result<()> {
        layout::check_with_goals("maze_b", maze_b)?;
        mixture.check("maze_b", maze_b.fragments)?;
        learning.check()?;
        tuning.check()?;
        check_runs("fig8.runs", fig8.runs)?;
        check_gain("fig8.low_gain", fig8.low_gain)?;
        fig8.tuned.check("fig8")?;
        check_rates("fig8.conventional", &[fig8.conventional])?;
        check_rates("fig8.augmented", &fig8.augmented.list())?;
        check_rates("fig8.random", &fig8.random.list())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, learning, fig8, .. } = settings;
        let context = context.branch("Figure 8");
        let world = World::of(maze_b)?;
        let fragments =
            &fresh_fragments(context, &world, settings, fig8.runs.max(fig8.tuned.searches))?;
        let goals = &world.novel_goals(&maze_b.training_goals);
        let training = &Training::new(&world, *learning)?;
        let runs = Runs { context, settings, training, goals, fragments };

        let random = |search| random_like(&fragments[0], context.seed.child("fit", search));
        let random = (0..fig8.tuned.searches).map(random).collect::<Result<Vec<_>>>()?;
        let bias = FeatureTable::dense(1, vec![1.0; world.mdp.state_count()])?;
        let bias = vec![bias; fig8.tuned.searches];
        Ok(Self {
            goals: goals.len(),
            printed: runs.with_printed_rates(*learning)?,
            low_gain: runs.with_printed_rates(Learning { gain: fig8.low_gain, ..*learning })?,
            tuned: [
                runs.tuned(TUNED_AUGMENTED, fragments)?,
                runs.tuned(TUNED_CONVENTIONAL, &[])?,
                runs.tuned(TUNED_RANDOM, &random)?,
                runs.tuned(TUNED_BIAS, &bias)?,
            ],
        })
    }

    fn judge(
        &self,
        Settings { learning, fig8, .. }: &Settings,
        findings: &mut Findings,
    ) -> Result<()> {
        self.printed.iter().for_each(|learner| learner.record("fig8", findings));
        self.low_gain.iter().for_each(|learner| learner.record("fig8_low_gain", findings));
        self.tuned.iter().for_each(|learner| learner.record("fig8_tuned", findings));

        let [augmented, conventional, random] = &self.printed;
        Claims::new(findings, "Figure 8", Setting::Reconstructed).add(
            "fig8.learns_faster",
            "On novel goals, learning is faster with the learned fragments than without them or with random ones.",
            "mean steps of the better rival minus those of the augmented learner",
            Rule::Above(0.0),
            augmented.lead_over(&[conventional, random])?,
        );

        let [fragments, table, random, bias] = self.tuned.each_ref().map(|it| &it.measured);
        let tuned_steps = table.curves.run_means();
        let loss_of_printed = Estimate::difference(&conventional.curves.run_means(), &tuned_steps)?;
        let ends = [table.final_steps(*learning)?, fragments.final_steps(*learning)?];
        findings.metric("fig8_tuned.conventional.final_steps", mean(&ends[0]));
        findings.metric("fig8_tuned.augmented.final_steps", mean(&ends[1]));
        Claims::new(findings, "Figure 8", Setting::Extension)
            .add(
                "fig8.helps_when_both_are_tuned",
                "Do the fragments still speed up learning when every learner is tuned alike?",
                "mean steps of the best rival (a table alone, random fragments, a constant) minus those with fragments",
                Rule::Above(0.0),
                fragments.lead_over(&[table, random, bias])?,
            )
            .add(
                "fig8_tuned.ends_better",
                "Tuned for the whole of learning, is the learner with fragments also ahead at its end?",
                "steps at the last checkpoint, a table alone minus fragments",
                Rule::Above(0.0),
                Estimate::paired_difference(&ends[0], &ends[1])?,
            )
            .add(
                "fig8.printed_rates_are_optimal",
                "Are the printed rates as good as tuned ones, if the 10 in the softmax is a gain, as it is printed?",
                "mean steps of the conventional learner, printed rates minus tuned rates",
                Rule::AtMost(0.0),
                loss_of_printed,
            )
            .add(
                "fig8_low_gain.beats_tuned_conventional",
                &format!("At gain {}, as if the 10 were a temperature, do the printed rates with fragments beat a tuned table?", fig8.low_gain),
                "mean steps, tuned table minus the augmented learner at that gain",
                Rule::Above(0.0),
                Estimate::difference(&tuned_steps, &self.low_gain[0].curves.run_means())?,
            );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let first = "the learned fragments";
        let tuned = self.tuned.each_ref().map(|it| &it.measured);
        section.fill("goals", self.goals);
        section.figure(learning_figure("fig08", first, &self.printed.each_ref())?)?;
        section.figure(learning_figure("fig08-low-gain", first, &self.low_gain.each_ref())?)?;
        section.figure(learning_figure("fig08-tuned", first, &tuned)?)?;
        draw_choices(&self.tuned, section)
    }
}

/// What all the learners share.
struct Runs<'a> {
    context: Context<'a>,
    settings: &'a Settings,
    training: &'a Training<'a>,
    goals: &'a [StateId],
    /// A fit for each run.
    fragments: &'a [FeatureTable],
}

impl Runs<'_> {
    fn with_printed_rates(&self, learning: Learning) -> Result<[Measured; 3]> {
        let fig8 = &self.settings.fig8;
        let random = |run: usize, seed| {
            Ok(learning.learner(&fig8.random.list(), &[&random_like(&self.fragments[run], seed)?]))
        };
        let augmented =
            |run: usize, _| Ok(learning.learner(&fig8.augmented.list(), &[&self.fragments[run]]));
        let conventional = |_, _| Ok(learning.learner(&[fig8.conventional], &[]));
        Ok([
            self.measure(AUGMENTED, &augmented)?,
            self.measure(CONVENTIONAL, &conventional)?,
            self.measure(RANDOM, &random)?,
        ])
    }

    /// `learner` gets the number and the seed of the run.
    fn measure(
        &self,
        label: Label,
        learner: &(dyn Fn(usize, Seed) -> Result<ActorCritic> + Sync),
    ) -> Result<Measured> {
        let Settings { learning, fig8, .. } = self.settings;
        let runs = self.context.share(0.06).run(self.context.seed, fig8.runs, |run, seed| {
            let goals = self.goals.iter().copied();
            self.training.run_over_goals(&learner(run, seed)?, goals, seed, UNBOUNDED)
        });
        Measured::new(label, *learning, runs.map_err(|error| label.blame(error))?)
    }

    /// There are `features` for each search, or none at all.
    fn tuned(&self, label: Label, features: &[FeatureTable]) -> Result<TunedLearner> {
        let Settings { learning, tuning, fig8, .. } = self.settings;
        let curves = |trials: &[Trial<Choice>], search: usize, stride| {
            let blocks = Vec::from_iter(features.get(search));
            self.training.trials(trials, self.goals, stride, fig8.augmented.list(), &blocks)
        };
        let entrant = Entrant { label, has_features: !features.is_empty(), batch_size: 1, curves };
        tuning.tune(self.context, 0.16, fig8.tuned, *learning, entrant)
    }
}
