//! Section 4: skills against macro-actions that were mined from the same problems.

use mdp_experiments::paper::{Context, Experiment, Result, Section, check_list};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting, mean};
use skill_bootstrap::Macros;

use crate::courses::{self, Course, Study};
use crate::curriculum::{Pupil, World};
use crate::scores::{self, ALL_CALLS, MODEL_CALLS, Measure, Planner, STEPS, Solved, cheapest};
use crate::settings::Settings;

/// How the planners did in one domain. Each list has a planner for each weight.
#[derive(Clone, Debug)]
struct Comparison {
    id: &'static str,
    name: &'static str,
    primitives: Vec<Planner>,
    /// For each size of the library.
    macros: Vec<Vec<Planner>>,
    skills: Vec<Planner>,
    /// The mean number of macros that the plans gave, up to the largest size.
    mined: f64,
}

impl Comparison {
    /// The `measure` with macros over that with skills, each side at its best.
    fn saving(&self, measure: Measure) -> Result<Estimate> {
        scores::saving(&self.macros.concat(), &self.skills, measure)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct MacroActions([Comparison; 2]);

impl Study for Comparison {
    fn run<D: World>(context: Context, course: &Course<D>) -> Result<Self> {
        let contest = &course.contest;
        let Settings { skills, macros, contest: test, .. } = contest.settings;
        let novice = Pupil::with_baselines(skills.bootstrap())?;
        let pupils = course.train(context.share(0.3), &novice)?;
        let most = macros.sizes.iter().copied().max().unwrap_or(0);
        let libraries = context.run(context.seed, pupils.len(), |run, _| {
            Ok(Macros::learn::<D>(&pupils[run].history.shortest_plans, most)?)
        })?;

        let context = context.share(0.2 / (macros.sizes.len() + 2) as f64);
        let with_macros = |&size: &usize| {
            contest.measure_by(context, &test.weights, |weight, run, seed| {
                let library = libraries[run].first(size);
                let bootstrap = skills.bootstrap().heuristic_weight(weight);
                contest.score_by(seed, |problem, _| {
                    let plan =
                        library.plan(&bootstrap, contest.domain, &problem.start, &problem.goal)?;
                    let actions = plan.steps.iter().map(Vec::len).sum();
                    Ok(Solved { effort: plan.effort, steps: plan.steps.len(), actions })
                })
            })
        };
        let pupils = Vec::from_iter(&pupils);
        Ok(Self {
            id: contest.id,
            name: contest.name,
            primitives: contest.measure(context, contest.domain, None, &test.weights)?,
            macros: macros.sizes.iter().map(with_macros).collect::<Result<_>>()?,
            skills: contest.measure(context, contest.domain, Some(&pupils), &test.weights)?,
            mined: mean(&Vec::from_iter(libraries.iter().map(|it| it.sequences().len() as f64))),
        })
    }
}

impl Experiment for MacroActions {
    type Settings = Settings;

    const NAME: &str = "macros";
    const PROSE: &str = include_str!("../prose/macros.md");
    const COST: f64 = 2.0;

    fn check(settings: &Settings) -> Result<()> {
        courses::check(settings, "macros", settings.macros.runs, &settings.macros.contest)?;
        Ok(check_list("macros.sizes", &settings.macros.sizes, 1..=1000)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let settings = settings.with_counts(settings.macros.runs, &settings.macros.contest);
        courses::in_both_domains::<Comparison>(&settings, context).map(Self)
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let Self([taxi, chimp]) = self;
        let most = settings.macros.sizes.iter().max().unwrap_or(&0);
        Claims::new(findings, "Section 4", Setting::Reconstructed).add(
            "macros.one_skill_stands_for_many",
            "Since a skill varies its actions with the state, a single skill could stand for a collection of macro-actions.",
            &format!("steps in a plan with the best library of up to {most} macros over those with two or three skills, in the domain where that is less,"),
            Rule::AtLeast(1.0),
            Estimate::least(&[taxi.saving(STEPS)?, chimp.saving(STEPS)?])?,
        );
        for comparison @ Comparison { id, name, .. } in [taxi, chimp] {
            findings.metric(format!("macros.{id}.mined"), comparison.mined);
            let macros = comparison.macros.concat();
            for (side, planners) in [
                ("primitive", &comparison.primitives),
                ("macros", &macros),
                ("skills", &comparison.skills),
            ] {
                let calls = cheapest(planners, MODEL_CALLS).mean(MODEL_CALLS);
                findings.metric(format!("macros.{id}.{side}.model_calls"), calls);
            }
            Claims::new(findings, "Our question", Setting::Extension)
                .add(
                    &format!("macros.{id}.skills_cut_model_calls"),
                    &format!("For {name}, do skills beat macros if only the primitives' model costs anything?"),
                    "calls of that model, with macros over with skills, each at its best,",
                    Rule::Above(1.0),
                    comparison.saving(MODEL_CALLS)?,
                )
                .add(
                    &format!("macros.{id}.skills_cut_all_calls"),
                    &format!("For {name}, do skills beat macros if all that they are told is counted?"),
                    "all calls of the domain, with macros over with skills, each at its best,",
                    Rule::Above(1.0),
                    comparison.saving(ALL_CALLS)?,
                );
        }
        Ok(())
    }

    fn draw(&self, settings: &Settings, section: &mut Section) -> Result<()> {
        let sizes = Vec::from_iter(settings.macros.sizes.iter().map(|&size| size as f64));
        let mut charts = Vec::new();
        for Comparison { name, primitives, macros, skills, .. } in &self.0 {
            for (label, measure) in
                [("Steps in the plan", STEPS), ("Calls of the primitives' model", MODEL_CALLS)]
            {
                let best =
                    |planners: &[Planner]| cheapest(planners, measure).geometric_mean(measure);
                let level = |name, style, planners: &[Planner]| -> Result<Series> {
                    let level = best(planners)?;
                    Ok(Series::line(name, style, sizes.iter().map(|&size| (size, level))))
                };
                let by_size =
                    macros.iter().map(|planners| best(planners)).collect::<Result<Vec<_>>>()?;
                charts.push(Chart {
                    title: format!("For {name}"),
                    x: Axis::logarithmic("Most macros in the library"),
                    y: Axis::linear(label).including(0.0),
                    series: vec![
                        level("Primitives alone", 1, primitives)?,
                        Series::line("With macros", 2, sizes.iter().copied().zip(by_size)),
                        level("With skills", 0, skills)?,
                    ],
                });
            }
        }
        let [taxi, chimp] = self.0.each_ref().map(|comparison| comparison.mined.round());
        section
            .fill("taxi", taxi)
            .fill("chimp", chimp)
            .figure(Figure::charts("macros", &charts)?)?;
        for Comparison { name, primitives, macros, skills, .. } in &self.0 {
            let macros = macros.concat();
            let sides = [("Primitives", primitives), ("Macros", &macros), ("Skills", skills)];
            let best = sides.map(|(side, planners)| (side, cheapest(planners, ALL_CALLS)));
            section.fill("name", name).table("table", scores::table(&best))?;
        }
        Ok(())
    }
}
