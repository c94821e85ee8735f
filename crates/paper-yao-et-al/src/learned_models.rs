//! Equation 1: the models that gradient descent learns approach the exact ones.

use dyna_lambda::{Dyna, ExactModels, Schedule};
use mdp_core::Policy;
use mdp_domains::BoyanChain;
use mdp_experiments::Curves;
use mdp_experiments::paper::{
    Context, Experiment, Result, Section, check_range, check_runs, with_commas,
};
use mdp_report::{Axis, Chart, Claims, Estimate, Figure, Findings, Rule, Series, Setting};

use crate::methods::{learn_episode, logarithmic_episodes};
use crate::settings::{MAX_EPISODES, Settings};
use crate::theorems::largest_gap;

/// The largest error of an entry, in each part of the model.
#[derive(Clone, Debug)]
pub(crate) struct LearnedModels {
    transitions: Curves,
    rewards: Curves,
}

impl Experiment for LearnedModels {
    type Settings = Settings;

    const NAME: &str = "models";
    const PROSE: &str = include_str!("../prose/models.md");
    const COST: f64 = 0.17;

    fn check(settings: &Settings) -> Result<()> {
        settings.chain.check()?;
        settings.learner.model_rate.check("learner.model_rate")?;
        check_runs("models.sets", settings.models.sets)?;
        check_range("models.episodes", settings.models.episodes, 2..=MAX_EPISODES)?;
        Ok(check_range("models.early", settings.models.early, 1..=settings.models.episodes - 1)?)
    }

    fn run(settings: &Settings, context: Context) -> Result<Self> {
        let Settings { chain: size, learner, models, .. } = settings;
        let chain = BoyanChain::new(size.features)?;
        let exact = ExactModels::new(&Policy::uniform(chain.mdp()), chain.features(), 1.0)?;
        let exact = exact.one_step();
        let mut episodes = logarithmic_episodes(models.episodes);
        if let Err(place) = episodes.binary_search(&models.early) {
            episodes.insert(place, models.early);
        }
        let rate = Schedule::by_step(learner.model_rate.initial, learner.model_rate.delay);
        let runs =
            context.share(1.0).run(context.seed.child("models", 0), models.sets, |_, seed| {
                let mut dyna =
                    Dyna::gradient(rate).planning_steps(0).learner(size.features, seed)?;
                let mut rng = seed.child("trajectories", 0).rng();
                let (mut transitions, mut rewards) = (Vec::new(), Vec::new());
                for episode in 1..=models.episodes {
                    learn_episode(&mut dyna, &chain, &mut rng)?;
                    if episodes.contains(&episode)
                        && let Some(learned) = dyna.one_step_model()
                    {
                        transitions.push(largest_gap(
                            learned.successors().flatten(),
                            exact.successors().flatten(),
                        ));
                        rewards.push(largest_gap(learned.rewards(), exact.rewards()));
                    }
                }
                Ok((transitions, rewards))
            })?;
        let (transitions, rewards) = runs.into_iter().unzip();
        let curves = |runs| Curves::new(episodes.iter().copied().map(f64::from), runs);
        Ok(Self { transitions: curves(transitions)?, rewards: curves(rewards)? })
    }

    fn judge(&self, settings: &Settings, findings: &mut Findings) -> Result<()> {
        let (early, last) = (settings.models.early, settings.models.episodes);
        let shrinkage = |curves: &Curves| -> Result<Estimate> {
            Ok(Estimate::paired_ratio(&curves.at(last.into())?, &curves.at(early.into())?)?)
        };
        Claims::new(findings, "Equation 1", Setting::AsPrinted).add(
            "learned_model_approaches_the_exact_one",
            "Gradient descent estimates the model F and f.",
            &format!(
                "largest error after {} episodes over that after {early}, for the part that gains less,",
                with_commas(last.into())
            ),
            Rule::Below(0.5),
            Estimate::greatest(&[shrinkage(&self.transitions)?, shrinkage(&self.rewards)?])?,
        );
        Ok(())
    }

    fn draw(&self, _: &Settings, section: &mut Section) -> Result<()> {
        let chart = Chart {
            title: "The model of gradient Dyna".into(),
            x: Axis::logarithmic("Episodes"),
            y: Axis::logarithmic("Distance from the exact model"),
            series: vec![
                Series::line("Largest error in F", 0, self.transitions.mean()?),
                Series::line("Largest error in f", 1, self.rewards.mean()?),
            ],
        };
        section.figure(Figure::charts("learned-model", &[chart])?)
    }
}
