//! Figure 8: learning with flat fragments, as printed and with better rates.

use actor_critic::softmax::{ActorCritic, Rates};
use mdp_core::{FeatureTable, Seed, StateId};
use mdp_experiments::paper::{Context, Experiment, Result, Section, check_runs};
use mdp_report::{Claims, Estimate, Figure, Findings, Rule, Setting};

use crate::fits::Fits;
use crate::layout;
use crate::measured::{CONVENTIONAL, Label, Measured, excess_chart, steps_chart};
use crate::search::{TunedLearner, rescaled};
use crate::settings::{Learning, Settings, check_gain, check_rates, check_tuning};
use crate::training::{Training, UNBOUNDED, random_memberships};
use crate::world::World;

const AUGMENTED: Label = Label::new("augmented", "augmented with learned fragments", 0);
const RANDOM: Label = Label::new("random", "augmented with random fragments", 2);
const TUNED_AUGMENTED: Label = Label::new("augmented", "augmented, tuned", 3);
const TUNED_CONVENTIONAL: Label = Label::new("conventional", "conventional, tuned", 4);

/// Each list holds the augmented learner, the conventional one, and any with random fragments.
#[derive(Clone, Debug)]
pub(crate) struct FlatLearning {
    goals: usize,
    printed: [Measured; 3],
    low_gain: [Measured; 3],
    tuned: [TunedLearner; 2],
}

impl Experiment for FlatLearning {
    type Settings = Settings;

    const NAME: &str = "fig8";
    const PROSE: &str = include_str!("../prose/fig8.md");
    const COST: f64 = 60.0;

    fn check(Settings { maze_b, mixture, learning, tuning, fig8, .. }: &Settings) -> Result<()> {
        layout::check_with_goals("maze_b", maze_b)?;
        mixture.check("maze_b", maze_b.fragments)?;
        learning.check()?;
        tuning.check("tuning")?;
        check_runs("fig8.runs", fig8.runs)?;
        check_gain("fig8.low_gain", fig8.low_gain)?;
        check_tuning("fig8", fig8.tuning_runs, fig8.tuning_goal_stride)?;
        check_rates("fig8.conventional", &[fig8.conventional])?;
        check_rates("fig8.augmented", &fig8.augmented.list())?;
        check_rates("fig8.random", &fig8.random.list())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { maze_b, learning, fig8, .. } = settings;
        let world = World::of(maze_b)?;
        let fits = Fits::of_figure_5(context, &world, settings)?;
        let fragments = fits.likeliest().features();
        let goals = world.novel_goals(&maze_b.training_goals);
        let training = &Training::new(&world, *learning)?;
        let runs =
            Runs { context: context.share(0.1), settings, training, goals: &goals, fragments };
        let augmented =
            |table| learning.learner(&rescaled(fig8.augmented.list(), table), &[fragments]);
        Ok(Self {
            goals: goals.len(),
            printed: runs.with_printed_rates(*learning)?,
            low_gain: runs.with_printed_rates(Learning { gain: fig8.low_gain, ..*learning })?,
            tuned: [
                runs.tuned(TUNED_AUGMENTED, &augmented)?,
                runs.tuned(TUNED_CONVENTIONAL, &|table| learning.learner(&[table], &[]))?,
            ],
        })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        self.printed.iter().for_each(|learner| learner.record("fig8", findings));
        self.low_gain.iter().for_each(|learner| learner.record("fig8_low_gain", findings));
        self.tuned.iter().for_each(|learner| learner.record("fig8_tuned", findings));

        let [augmented, conventional, random] = &self.printed;
        Claims::new(findings, "Figure 8", Setting::Reconstructed)
            .add(
                "fig8.beats_conventional",
                "Fragments from two goals speed up the actor-critic on novel goals.",
                "mean steps, conventional minus augmented",
                Rule::Above(0.0),
                conventional.minus(augmented)?,
            )
            .add(
                "fig8.beats_random",
                "Learned fragments help more than random ones.",
                "mean steps, random minus augmented",
                Rule::Above(0.0),
                random.minus(augmented)?,
            );

        let gain = settings.fig8.low_gain;
        let [low_augmented, low_conventional, _] = &self.low_gain;
        let [tuned_augmented, tuned_conventional] = self.tuned.each_ref().map(|it| &it.measured);
        let printed_over_tuned = Estimate::paired_ratio(
            &conventional.curves.run_means(),
            &tuned_conventional.curves.run_means(),
        )?;
        Claims::new(findings, "Figure 8", Setting::Extension)
        .add(
            "fig8.printed_rates_are_optimal",
            "The printed learning rates are the optimised ones.",
            "mean steps of the conventional learner, printed rates over tuned rates",
            Rule::AtMost(1.1),
            printed_over_tuned,
        )
        .add(
            "fig8.beats_tuned_conventional",
            "The augmented learner as printed beats a conventional one with optimised rates.",
            "mean steps, tuned conventional minus augmented as printed",
            Rule::Above(0.0),
            tuned_conventional.minus(augmented)?,
        )
        .add(
            "fig8.helps_when_both_are_tuned",
            "Fragments speed up learning when both learners are tuned alike.",
            "mean steps, tuned conventional minus tuned augmented",
            Rule::Above(0.0),
            tuned_conventional.minus(tuned_augmented)?,
        )
        .add(
            "fig8_low_gain.beats_conventional",
            &format!("Fragments speed up learning with the printed rates at gain {gain}."),
            &format!("mean steps at gain {gain}, conventional minus augmented"),
            Rule::Above(0.0),
            low_conventional.minus(low_augmented)?,
        )
        .add(
            "fig8_low_gain.beats_tuned_conventional",
            &format!("At gain {gain}, the augmented learner beats a conventional one with optimised rates."),
            &format!("mean steps, tuned conventional minus augmented at gain {gain}"),
            Rule::Above(0.0),
            tuned_conventional.minus(low_augmented)?,
        );
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        section.fill("goals", self.goals).figure(comparison("fig08", &self.printed)?)?;
        section.figure(comparison("fig08-low-gain", &self.low_gain)?)?;

        let [augmented, conventional, _] = &self.printed;
        let [tuned_augmented, tuned_conventional] = self.tuned.each_ref().map(|it| &it.measured);
        let charts = [
            steps_chart(
                "A: Printed and tuned rates",
                &[augmented, conventional, tuned_augmented, tuned_conventional],
            )?,
            excess_chart(
                "B: Over the tuned augmented learner",
                tuned_augmented,
                &[augmented, tuned_conventional],
            )?,
        ];
        section.figure(Figure::charts("fig08-tuned", &charts)?)?;
        settings.tuning.draw(&self.tuned, section)
    }
}

fn comparison(id: &str, [augmented, conventional, random]: &[Measured; 3]) -> Result<Figure> {
    let charts = [
        steps_chart("A: Learning curves", &[augmented, conventional, random])?,
        excess_chart("B: Over the augmented learner", augmented, &[conventional, random])?,
    ];
    Ok(Figure::charts(id, &charts)?)
}

/// What all the learners share.
struct Runs<'a> {
    context: Context<'a>,
    settings: &'a Settings,
    training: &'a Training<'a>,
    goals: &'a [StateId],
    fragments: &'a FeatureTable,
}

impl Runs<'_> {
    fn with_printed_rates(&self, learning: Learning) -> Result<[Measured; 3]> {
        let fig8 = &self.settings.fig8;
        let random = |seed: Seed| {
            let rng = &mut seed.child("fragments", 0).rng();
            let (states, count) = (self.fragments.state_count(), self.fragments.dimension());
            let rows = (0..states).flat_map(|_| random_memberships(count, rng));
            let fragments = FeatureTable::dense(count, rows.collect())?;
            Ok(learning.learner(&fig8.random.list(), &[&fragments]))
        };
        let augmented = |_| Ok(learning.learner(&fig8.augmented.list(), &[self.fragments]));
        let conventional = |_| Ok(learning.learner(&[fig8.conventional], &[]));
        Ok([
            self.measure(AUGMENTED, &augmented)?,
            self.measure(CONVENTIONAL, &conventional)?,
            self.measure(RANDOM, &random)?,
        ])
    }

    /// `learner` gets the table's rates.
    fn tuned(
        &self,
        label: Label,
        learner: &(dyn Fn(Rates) -> ActorCritic + Sync),
    ) -> Result<TunedLearner> {
        let Settings { tuning, fig8, .. } = self.settings;
        let search = tuning.search(self.context.share(0.04), fig8.tuning_runs, |trial| {
            let goals = self.goals.iter().copied().step_by(fig8.tuning_goal_stride);
            self.training.run_over_goals(
                &learner(*trial.variant),
                goals,
                trial.seed,
                trial.hopeless,
            )
        })?;
        let measured = self.measure(label, &|_| Ok(learner(search.best)))?;
        Ok(TunedLearner { search, measured })
    }

    /// `learner` gets the seed of the run.
    fn measure(
        &self,
        label: Label,
        learner: &(dyn Fn(Seed) -> Result<ActorCritic> + Sync),
    ) -> Result<Measured> {
        let Settings { learning, fig8, .. } = self.settings;
        let seed = self.context.seed.child("Figure 8", 0);
        let runs = self.context.run(seed, fig8.runs, |_, seed| {
            self.training.run_over_goals(
                &learner(seed)?,
                self.goals.iter().copied(),
                seed,
                UNBOUNDED,
            )
        })?;
        Measured::new(label, *learning, runs)
    }
}
