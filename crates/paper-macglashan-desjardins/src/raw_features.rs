//! The same agent without our help: raw attributes for features, and effects that it learns.

use mdp_experiments::paper::{Context, Experiment, Result, Section, check_range};
use mdp_report::{Claims, Figure, Findings, Forest, Rule, Setting, mean};

use crate::advice::EffectModel;
use crate::courses::{self, Course, Study};
use crate::curriculum::{Pupil, World};
use crate::scores::{self, ALL_CALLS, MODEL_CALLS, Planner, cheapest};
use crate::settings::{RawSettings, Settings};

/// Learned effects come close to written ones if they need at most so many times the model calls.
const CLOSE: f64 = 1.25;

/// How the planners did in one domain. Each list has a planner for each weight.
#[derive(Clone, Debug)]
struct Ablation {
    id: &'static str,
    name: &'static str,
    primitives: Vec<Planner>,
    /// Our features, with each source of effects.
    written: Vec<Planner>,
    learned: Vec<Planner>,
    none: Vec<Planner>,
    /// Raw features, with learned effects.
    raw: Vec<Planner>,
    /// The mean model calls that it took to learn the effects once, with our features.
    learning_calls: f64,
}

impl Ablation {
    /// The planners without skills, in the runs that these `planners` have.
    fn rivals_of(&self, planners: &[Planner]) -> Vec<Planner> {
        let mut rivals = self.primitives.clone();
        for rival in &mut rivals {
            rival.scores.truncate(planners[0].scores.len());
        }
        rivals
    }

    /// The planners with skills: an id, a name and a style for each.
    fn variants(&self) -> [(&'static str, &'static str, usize, &[Planner]); 4] {
        [
            ("written", "Written effects", 0, &self.written),
            ("learned", "Learned effects", 2, &self.learned),
            ("none", "No effects", 3, &self.none),
            ("raw", "Learned, raw features", 4, &self.raw),
        ]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RawFeatures([Ablation; 2]);

impl Study for Ablation {
    fn run<D: World>(context: Context, course: &Course<D>) -> Result<Self> {
        let contest = &course.contest;
        let Settings { skills, raw_features, contest: test, .. } = contest.settings;
        let novice = Pupil::new(skills.bootstrap())?;
        let (training, testing) = (context.share(0.2), context.share(0.02));
        let pupils = course.train(training, &novice)?;
        let with = |effect_model| {
            let domain = contest.domain.with_effect_model(effect_model);
            contest.measure(testing, &domain, Some(&Vec::from_iter(&pupils)), &test.weights)
        };

        let fewer = contest.settings.with_counts(raw_features.raw_runs[course.place], test);
        let raw_domain = contest.domain.with_raw_features();
        let raw = course.varied(&fewer, &raw_domain);
        let raw_pupils = raw.train(training, &novice)?;
        let raw_pupils = Vec::from_iter(&raw_pupils);
        let calls = pupils.iter().map(|pupil| pupil.effects.effort().model_calls as f64);
        Ok(Self {
            id: contest.id,
            name: contest.name,
            primitives: contest.measure(testing, contest.domain, None, &test.weights)?,
            written: with(EffectModel::Written)?,
            learned: with(EffectModel::Learned(None))?,
            none: with(EffectModel::None)?,
            raw: raw.contest.measure(testing, &raw_domain, Some(&raw_pupils), &test.weights)?,
            learning_calls: mean(&Vec::from_iter(calls)),
        })
    }
}

impl Experiment for RawFeatures {
    type Settings = Settings;

    const NAME: &str = "raw-features";
    const PROSE: &str = include_str!("../prose/raw-features.md");
    const COST: f64 = 12.0;

    fn check(settings: &Settings) -> Result<()> {
        let RawSettings { runs, ref contest, raw_runs } = settings.raw_features;
        courses::check(settings, "raw_features", runs, contest)?;
        for count in raw_runs {
            check_range("each of raw_features.raw_runs", count, 2..=runs)?;
        }
        Ok(())
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let RawSettings { runs, ref contest, .. } = settings.raw_features;
        courses::in_both_domains::<Ablation>(&settings.with_counts(runs, contest), context)
            .map(Self)
    }

    fn judge(&self, _: &Settings, findings: &mut Findings) -> Result<()> {
        for ablation @ Ablation { id, name, .. } in &self.0 {
            for (variant, _, _, planners) in ablation.variants() {
                let calls = cheapest(planners, MODEL_CALLS).mean(MODEL_CALLS);
                findings.metric(format!("raw_features.{id}.{variant}.model_calls"), calls);
            }
            findings
                .metric(format!("raw_features.{id}.learning.model_calls"), ablation.learning_calls);
            Claims::new(findings, "Our question", Setting::Extension)
                .add(
                    &format!("raw_features.{id}.learned_effects_come_close"),
                    &format!("For {name}, do effects that the agent learns come close to those that we wrote?"),
                    "calls of the primitives' model, with learned effects over with written ones, each at its best weight,",
                    Rule::AtMost(CLOSE),
                    scores::saving(&ablation.learned, &ablation.written, MODEL_CALLS)?,
                )
                .add(
                    &format!("raw_features.{id}.skills_cut_model_calls"),
                    &format!("For {name}, do skills with raw features and learned effects still beat weighted search?"),
                    "calls of the primitives' model, without skills over with them, each at its best weight,",
                    Rule::Above(1.0),
                    scores::saving(&ablation.rivals_of(&ablation.raw), &ablation.raw, MODEL_CALLS)?,
                );
        }
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let mut forests = Vec::new();
        for ablation in &self.0 {
            let mut forest =
                Forest::new(format!("For {}", ablation.name), "Halvings of the model calls");
            for (_, name, style, planners) in ablation.variants() {
                let rivals = ablation.rivals_of(planners);
                let rival = cheapest(&rivals, MODEL_CALLS);
                let halvings = cheapest(planners, MODEL_CALLS).halvings_from(rival, MODEL_CALLS)?;
                forest.push(name, style, halvings);
            }
            forests.push(forest);
        }
        section.figure(Figure::forests("raw-features", &forests)?)?;
        for ablation in &self.0 {
            let mut columns = vec![("No skills", cheapest(&ablation.primitives, ALL_CALLS))];
            for (_, name, _, planners) in ablation.variants() {
                columns.push((name, cheapest(planners, ALL_CALLS)));
            }
            section
                .fill("name", ablation.name)
                .fill("learning", scores::rounded(ablation.learning_calls))
                .table("table", scores::table(&columns))?;
        }
        Ok(())
    }
}
