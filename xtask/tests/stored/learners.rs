//! Learners go on from where they stopped, and settings start the same learner.

use actor_critic::gaussian::{self, Deviation, GaussianPolicy};
use actor_critic::softmax::{self, GoalAgent, GoalRates, Rates};
use dyna_lambda::{
    Dyna, DynaLearner, Evaluator, Horizon, LinearModel, Lstd, LstdLearner, PlanningDistribution,
    Schedule, Td, TdLearner, run_episode,
};
use hrl_maxq::{Maxq, Weights};
use mdp_core::features::Polynomial;
use mdp_core::learn::{DivergenceWatch, Episodic, Exploration, QAgent, QLearning};
use mdp_core::{ActionId, FeatureTable, FeatureVector, Partition, Seed, StateId};
use serde_json::{Value, json};
use skill_bootstrap::{Bootstrap, Skill, Term};

use crate::world::{Corridor, Drift, hierarchy, mdp, rng};
use crate::{Outcome, check, each, load};

fn episodes(agent: &mut impl Episodic) -> Outcome<Value> {
    let (mdp, mut rng) = (mdp(), rng());
    each(0..3, |_| Ok(agent.episode(&mdp, 30, &mut rng)?.reward))
}

#[test]
fn q_learning() {
    let go_on =
        |mut agent: QAgent| Ok(json!([episodes(&mut agent)?, agent.action_values(&mdp())?]));
    check("q-agents", |all: Vec<QAgent>| each(all, go_on));
    check("q-learning", |all: Vec<QLearning>| each(all, |it| go_on(it.agent(&mdp())?)));
    check("explorations", |all: Vec<Exploration>| {
        let mut rng = rng();
        each(all, |it| each(0..12, |_| Ok(it.choose(&[0.1, 0.5, 0.3], &mut rng))))
    });
    check("divergence-watch", |watch: DivergenceWatch| {
        each((0..32).map(|power| 10_u128.pow(power)), |error| Ok(watch.accepts(error as f64)))
    });
}

#[test]
fn softmax_actor_critic() {
    let go_on = |agent: &mut softmax::Agent| Ok(json!([episodes(agent)?, agent.values(&mdp())?]));
    let pursue = |mut agent: GoalAgent| {
        each([4, 0], |goal| {
            let mdp = mdp().with_goals(&[StateId(goal)])?;
            let agent = agent.pursue(StateId(goal), &mdp)?;
            agent.episode_from(&mdp, StateId(2), 30, &mut rng())?;
            Ok(agent.values(&mdp)?)
        })
    };
    check("softmax-agents", |all: Vec<softmax::Agent>| each(all, |mut agent| go_on(&mut agent)));
    check("rates", |it: Rates| go_on(&mut softmax::ActorCritic::tabular(it).agent(&mdp())?));
    check("goal-agent", pursue);
    check("goal-rates", |rates: GoalRates| {
        let settings = softmax::ActorCritic::tabular(load("rates"));
        pursue(settings.goal_agent(&mdp(), load("feature-table-sparse"), rates)?)
    });
}

#[test]
fn gaussian_actor_critic() {
    let go_on = |mut agent: gaussian::Agent<1>| {
        let reward = agent.learn(&Drift, &Polynomial::new(2, 1)?, 20, &mut rng())?;
        Ok(json!([reward, agent.policy().weights(), agent.critic(), agent.average_reward()]))
    };
    let start = |settings: gaussian::ActorCritic| go_on(settings.agent(3, Seed::new(2))?);
    check("gaussian-agents", |all: Vec<gaussian::Agent<1>>| each(all, go_on));
    check("gaussian-settings", |all: Vec<gaussian::ActorCritic>| each(all, start));
    check("deviations", |all: Vec<Deviation>| {
        each(all, |it| start(gaussian::ActorCritic::compatible(0.01, 0.05).deviation(it)))
    });
    check("gaussian-policies", |all: Vec<GaussianPolicy<1>>| {
        let at = FeatureVector::Dense(&[1.0, 0.5, -0.25]);
        each(all, |it| Ok((it.mean(at)?, it.deviation(at)?, it.sample(at, &mut rng())?)))
    });
}

fn evaluate(mut learner: impl Evaluator) -> Outcome<Value> {
    let (mdp, mut rng) = (mdp(), rng());
    let features: FeatureTable = load("feature-table-dense");
    for _ in 0..3 {
        run_episode(&mut learner, &mdp, &features, |_, _| ActionId(1), 30, &mut rng)?;
    }
    Ok(json!(learner.weights()))
}

#[test]
fn linear_evaluators() {
    let dyna = |settings: Dyna| evaluate(settings.learner(2, Seed::new(2))?);
    check::<TdLearner>("td-learner", evaluate);
    check::<LstdLearner>("lstd-learner", evaluate);
    check("dyna-learners", |all: Vec<DynaLearner>| each(all, evaluate));
    check("td", |settings: Td| evaluate(settings.learner(2)?));
    check("lstd", |settings: Lstd| evaluate(settings.learner(2)?));
    check("dyna", |all: Vec<Dyna>| each(all, dyna));
    check("horizons", |all: Vec<Horizon>| each(all, |it| dyna(Dyna::new(it).discount(0.9))));
    check("schedules", |all: Vec<Schedule>| each(all, |it| evaluate(Td::new(it).learner(2)?)));
    check("planning-distributions", |all: Vec<PlanningDistribution>| {
        each(all, |it| dyna(Dyna::new(Horizon::Steps(2)).planning_distribution(it)))
    });
    check("linear-model", |model: LinearModel| {
        Ok(json!([model.predict(FeatureVector::Dense(&[1.0, 0.5]))?, model.backup(&[2.0, -1.0])?]))
    });
}

#[test]
fn maxq() {
    check("maxq-weights", |weights: Weights| {
        let (mdp, hierarchy) = (mdp(), hierarchy()?);
        let settings =
            Maxq::new(&hierarchy, 0.5).default_abstraction(load::<Partition>("partition"));
        let mut agent = settings.resume(weights)?;
        agent.episode(&mdp, 30, &mut rng())?;
        each((0..4).map(StateId), |state| Ok(agent.value(&mdp, hierarchy.root(), &state)?))
    });
}

#[test]
fn skills() {
    let go_on = |mut agent: skill_bootstrap::Agent<Corridor>| {
        each([(11, 2), (1, 9), (8, 4)], |(start, goal)| {
            let (done, _) =
                agent.solve(&Corridor, &start, &[Term::new(0, [goal])], Seed::new(2))?;
            let actions = Vec::from_iter(done.actions.iter().map(|action| action.symbol));
            Ok((done.plan.operators.len(), actions, agent.skills().len()))
        })
    };
    check("skill-agent", go_on);
    check("bootstrap", |settings: Bootstrap| go_on(settings.agent()?));
    check("skill", |it: Skill| Ok(json!([it.goal_type(), it.skills_called(), it.actions_taken()])));
    check("term", |term: Term| Ok(json!([term.symbol, term.arguments])));
}
