//! The Gaussian learners against finite differences, Riccati's equation and their written updates.

use actor_critic::features::{Barycentric, MeshAxis, Polynomial, Rescaled};
use actor_critic::gaussian::{ActorCritic, Agent, Deviation, GaussianError, GaussianPolicy, Rates};
use mdp_core::learn::{Episodic, LearnError};
use mdp_core::math::normal_pair;
use mdp_core::{
    FeatureBuffer, FeatureVector, Features, Rng, Seed, Simulator, Step, UnavailableAction,
};
use mdp_domains::Pendulum;
use nalgebra::{Matrix2, Vector2};
use rand::RngExt;

const LEARNED: Deviation = Deviation::Learned { least: 0.1, greatest: 1.5 };

#[test]
fn eligibilities_are_the_gradient_of_the_log_density() {
    let mut rng = Seed::new(0).rng();
    let vectors = [
        FeatureVector::Dense(&[0.3, -1.2, 0.0, 0.8]),
        FeatureVector::Sparse { indices: &[3, 1], values: &[0.5, -2.0] },
    ];
    for deviation in
        [Deviation::Fixed(0.4), LEARNED, Deviation::Learned { least: 0.0, greatest: 1.0 }]
    {
        let count = GaussianPolicy::<3>::weight_count(4, deviation);
        let weights: Vec<f64> = (0..count).map(|_| rng.random_range(-0.5..0.5)).collect();
        let policy = |weights| GaussianPolicy::<3>::new(4, deviation, weights).unwrap();
        for features in vectors {
            let action = policy(weights.clone()).sample(features, &mut rng).unwrap();
            for (at, found) in policy(weights.clone())
                .eligibility(features, action)
                .unwrap()
                .into_iter()
                .enumerate()
            {
                let [above, below] = [1e-6, -1e-6].map(|change| {
                    let mut weights = weights.clone();
                    weights[at] += change;
                    policy(weights).log_density(features, action).unwrap()
                });
                assert!(
                    (found - (above - below) / 2e-6).abs() < 1e-6,
                    "{deviation:?}, weight {at}"
                );
            }
        }
    }
}

#[test]
fn the_density_is_that_of_the_samples() {
    let policy = GaussianPolicy::<1>::new(1, LEARNED, vec![2.0, -1.0]).unwrap();
    let (features, mut rng) = (FeatureVector::Dense(&[1.0]), Seed::new(0).rng());
    let density = |at: i32| {
        libm::exp(policy.log_density(features, [2.2 + 1e-3 * (f64::from(at) + 0.5)]).unwrap())
    };
    let mass = 1e-3 * (0..500).map(density).sum::<f64>();
    let hits = (0..100_000)
        .filter(|_| (2.2..2.7).contains(&policy.sample(features, &mut rng).unwrap()[0]));
    assert!((hits.count() as f64 / 1e5 - mass).abs() < 0.005);
}

/// x′ = Ax + Bu + noise, at the cost ‖x‖² + ‖u‖².
struct LinearQuadratic;

const DRIFT: Matrix2<f64> = Matrix2::new(0.7, 0.4, -0.2, 0.6);
const CONTROL: Matrix2<f64> = Matrix2::new(1.0, 0.0, 0.5, -0.8);

impl Simulator for LinearQuadratic {
    type State = [f64; 2];
    type Action = [f64; 2];

    fn start(&self, _: &mut Rng) -> [f64; 2] {
        [0.0; 2]
    }

    fn step(
        &self,
        state: &[f64; 2],
        action: [f64; 2],
        rng: &mut Rng,
    ) -> Result<Step<[f64; 2]>, UnavailableAction> {
        let (state, action) = (Vector2::from(*state), Vector2::from(action));
        let next = DRIFT * state + CONTROL * action + 0.3 * Vector2::from(normal_pair(rng));
        Ok(Step {
            next: next.into(),
            reward: -state.norm_squared() - action.norm_squared(),
            terminal: false,
        })
    }
}

/// The K of the best u = Kx, by iterating Riccati's equation.
fn optimal_gain(discount: f64) -> Matrix2<f64> {
    let (mut cost, mut gain) = (Matrix2::zeros(), Matrix2::zeros());
    for _ in 0..200 {
        let weighted = discount * CONTROL.transpose() * cost;
        gain =
            -(Matrix2::identity() + weighted * CONTROL).try_inverse().unwrap() * weighted * DRIFT;
        cost = Matrix2::identity() + discount * DRIFT.transpose() * cost * (DRIFT + CONTROL * gain);
    }
    gain
}

/// The gain that `settings` learn, averaged over the second half of the steps.
fn learned_gain(settings: ActorCritic, degree: usize) -> Matrix2<f64> {
    let features = Polynomial::new(2, degree).unwrap();
    let width = Features::<[f64; 2]>::dimension(&features);
    let mut agent: Agent<2> =
        settings.deviation(Deviation::Fixed(0.3)).agent(width, Seed::new(0)).unwrap();
    let (mut rng, mut sum) = (Seed::new(1).rng(), Matrix2::zeros());
    for stretch in 0..200 {
        agent.learn(&LinearQuadratic, &features, 5000, &mut rng).unwrap();
        if stretch >= 100 {
            sum +=
                Matrix2::from_fn(|row, column| agent.policy().weights()[row * width + 1 + column]);
        }
    }
    sum / 100.0
}

#[test]
fn every_critic_leads_to_the_optimal_gain() {
    let compatible = ActorCritic::compatible(2e-5, 1e-4);
    let state_value = ActorCritic::state_value(Rates { critic: 1e-3, actor: 1e-5 }, 0.9);
    for (settings, degree, discount) in [
        (compatible.lambda(0.97), 1, 1.0),
        (compatible, 1, 0.9),
        (compatible.lambda(0.3).bounded(false), 1, 0.3),
        (state_value, 2, 0.9),
        (state_value.lambda(0.6), 2, 0.9),
    ] {
        let (found, wanted) = (learned_gain(settings, degree), optimal_gain(discount));
        assert!(
            (found - wanted).norm() < 0.06 * wanted.norm(),
            "{settings:?}: {found} against {wanted}"
        );
    }
}

/// One step in a random x of 0 or 1. It pays 5 − u² in 0, where noise hurts, and 5 + min(u², 1) in 1.
struct Spread;

impl Simulator for Spread {
    type State = [f64; 1];
    type Action = [f64; 1];

    fn start(&self, rng: &mut Rng) -> [f64; 1] {
        [f64::from(rng.random::<bool>())]
    }

    fn step(
        &self,
        &[x]: &[f64; 1],
        [u]: [f64; 1],
        _: &mut Rng,
    ) -> Result<Step<[f64; 1]>, UnavailableAction> {
        Ok(Step {
            next: [f64::NAN],
            reward: 5.0 + if x == 0.0 { -u * u } else { (u * u).min(1.0) },
            terminal: true,
        })
    }
}

#[test]
fn a_learned_deviation_depends_on_the_state_and_a_terminal_state_is_worth_nothing() {
    let features = Barycentric::new([MeshAxis::bounded(0.0, 1.0, 1)]).unwrap();
    let settings = ActorCritic::state_value(Rates { critic: 0.01, actor: 0.005 }, 1.0)
        .lambda(0.9)
        .deviation(LEARNED);
    let mut agent = settings.agent(2, Seed::new(0)).unwrap();
    agent.learn(&Spread, &features, 100_000, &mut Seed::new(0).rng()).unwrap();
    let deviation = |x: f64| {
        agent.policy().deviation(features.vector(&[x], &mut FeatureBuffer::default())).unwrap()
    };
    assert!(
        deviation(0.0) < 0.2 && deviation(1.0) > 0.4,
        "{} and {}",
        deviation(0.0),
        deviation(1.0)
    );
    assert!((agent.critic()[0] - 5.0).abs() < 0.1 && (agent.critic()[1] - 6.0).abs() < 0.1);
}

#[test]
fn the_compatible_learner_makes_the_updates_as_written() {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let add = |a: &mut [f64], scale: f64, b: &[f64]| {
        a.iter_mut().zip(b).for_each(|(a, b)| *a += scale * b)
    };
    let features = Polynomial::new(2, 1).unwrap();
    let settings = ActorCritic::compatible(0.0, 0.0)
        .rates(Rates { critic: 0.01, actor: 0.02 })
        .lambda(0.5)
        .deviation(LEARNED)
        .initial_spread(0.1)
        .initial_average(-1.0);
    let mut agent: Agent<2> = settings.agent(3, Seed::new(0)).unwrap();
    let (mut actor, mut critic) = (agent.policy().weights().to_vec(), agent.critic().to_vec());
    let (mut trace, mut last) = (vec![0.0; 9], None::<(f64, f64, Vec<f64>)>);
    let (mut run, mut rng) =
        (agent.run(&LinearQuadratic, &features, [0.5, 0.5]).unwrap(), Seed::new(0).rng());
    for _ in 0..50 {
        let step = run.step(&mut rng).unwrap();
        let policy = GaussianPolicy::new(3, LEARNED, actor.clone()).unwrap();
        let eligibility = policy
            .eligibility(features.vector(&step.state, &mut FeatureBuffer::default()), step.action)
            .unwrap();
        let mut average = -1.0;
        if let Some((reward, old_average, old_eligibility)) = last {
            let value = dot(&critic, &eligibility);
            let error = reward - old_average + value - dot(&critic, &old_eligibility);
            add(&mut actor, 0.02 * value / (1.0 + dot(&critic, &critic).sqrt()), &eligibility);
            add(&mut critic, 0.01 * error, &trace);
            average = old_average + 0.01 * (step.reward - old_average);
        }
        trace.iter_mut().zip(&eligibility).for_each(|(trace, new)| *trace = 0.5 * *trace + new);
        last = Some((step.reward, average, eligibility));
    }
    let found = agent.policy().weights().iter().chain(agent.critic());
    assert!(found.zip(actor.iter().chain(&critic)).all(|(a, b)| (a - b).abs() < 1e-10));
    assert!((agent.average_reward().unwrap() - last.unwrap().1).abs() < 1e-12);
}

#[test]
fn the_average_reward_starts_as_the_plain_mean() {
    let mut agent = ActorCritic::compatible(0.0, 1e-3).agent(1, Seed::new(0)).unwrap();
    let constant = Polynomial::new(2, 0).unwrap();
    let total = agent.learn(&LinearQuadratic, &constant, 500, &mut Seed::new(0).rng()).unwrap();
    assert!((agent.average_reward().unwrap() - total / 500.0).abs() < 1e-9);
}

#[test]
fn divergence_names_its_step_and_stays() {
    let features = Rescaled::new(Polynomial::new(2, 4).unwrap(), 10.0).unwrap();
    for settings in [
        ActorCritic::compatible(0.1, 0.1),
        ActorCritic::state_value(Rates { critic: 0.1, actor: 0.1 }, 0.9),
    ] {
        let learn = |agent: &mut Agent<1>, steps| {
            agent.learn(&Pendulum::default(), &features, steps, &mut Seed::new(0).rng())
        };
        let fresh = settings.agent(15, Seed::new(0)).unwrap();
        let mut agent = fresh.clone();
        let Err(GaussianError::Learn(LearnError::Diverged { step })) = learn(&mut agent, 10_000)
        else {
            panic!("it is stable")
        };
        assert!(learn(&mut fresh.clone(), step - 1).is_ok());
        assert_eq!(learn(&mut agent, 1), Err(GaussianError::Learn(LearnError::Diverged { step })));
    }
}

#[test]
fn faults_are_errors() {
    let sound = ActorCritic::compatible(0.1, 0.1);
    for settings in [
        sound.lambda(1.0),
        ActorCritic::compatible(0.05, 0.01),
        sound.deviation(Deviation::Fixed(0.0)),
        sound.deviation(Deviation::Learned { least: 1.0, greatest: 0.5 }),
        ActorCritic::state_value(Rates { critic: f64::NAN, actor: 0.1 }, 0.9),
        ActorCritic::state_value(Rates { critic: 0.1, actor: 0.1 }, 1.1),
    ] {
        assert!(matches!(settings.agent::<1>(3, Seed::new(0)), Err(LearnError::Setting { .. })));
    }
    assert!(
        sound.agent::<1>(0, Seed::new(0)).is_err()
            && sound.agent::<1>(usize::MAX, Seed::new(0)).is_err()
    );
    assert_eq!(
        GaussianPolicy::<2>::new(3, LEARNED, vec![0.0; 6]),
        Err(LearnError::Weights { expected: 9 })
    );
    let learn = |features: Polynomial| {
        sound.agent(3, Seed::new(0))?.learn(
            &Pendulum::default(),
            &features,
            1,
            &mut Seed::new(0).rng(),
        )
    };
    assert_eq!(
        learn(Polynomial::new(2, 2).unwrap()),
        Err(LearnError::OtherFeatures { expected: 3, found: 6 }.into())
    );
    assert_eq!(learn(Polynomial::new(1, 2).unwrap()), Err(LearnError::Uncovered.into()));
}

#[cfg(feature = "serde")]
#[test]
fn an_agent_goes_on_after_serde() {
    let (features, config) = (Polynomial::new(2, 1).unwrap(), bincode::config::standard());
    let learn = |mut agent: Agent<2>| {
        agent.learn(&LinearQuadratic, &features, 100, &mut Seed::new(0).rng()).unwrap();
        agent
    };
    let agent = learn(
        ActorCritic::compatible(1e-3, 1e-3).deviation(LEARNED).agent(3, Seed::new(0)).unwrap(),
    );
    let bytes = bincode::serde::encode_to_vec(&agent, config).unwrap();
    assert_eq!(learn(bincode::serde::decode_from_slice(&bytes, config).unwrap().0), learn(agent));
    assert!(bincode::serde::decode_from_slice::<Agent<1>, _>(&bytes, config).is_err());
}

#[test]
fn a_learner_learns_as_a_run_does_across_ends_and_time_outs() {
    let rates = Rates { critic: 0.01, actor: 0.001 };
    let compatible = ActorCritic::compatible(rates.actor, rates.critic);
    for settings in [compatible, ActorCritic::state_value(rates, 0.9).lambda(0.5)] {
        let rngs = || [0, 0].map(|seed| Seed::new(seed).rng());

        // Each episode of `Spread` is one step, and a run goes on through its end.
        let (features, [mut one, mut other]) = (Polynomial::new(1, 1).unwrap(), rngs());
        let mut agent = settings.agent(2, Seed::new(0)).unwrap();
        let mut learner = agent.clone().with_features(&features);
        agent.learn(&Spread, &features, 100, &mut one).unwrap();
        assert!((0..100).all(|_| learner.episode(&Spread, 9, &mut other).unwrap().finished));
        assert_eq!(learner.agent(), &agent);

        let (features, [mut one, mut other]) = (Polynomial::new(2, 1).unwrap(), rngs());
        let mut agent = settings.agent(3, Seed::new(0)).unwrap();
        let mut learner = agent.clone().with_features(&features);
        for _ in 0..5 {
            let reward = agent.learn(&LinearQuadratic, &features, 20, &mut one).unwrap();
            assert_eq!(learner.episode(&LinearQuadratic, 20, &mut other).unwrap().reward, reward);
        }
        assert_eq!(learner.agent(), &agent);
    }
}

#[test]
fn a_policy_refuses_a_vector_of_another_size() {
    let policy = GaussianPolicy::<1>::new(2, LEARNED, vec![0.0; 4]).unwrap();
    let beyond = FeatureVector::Sparse { indices: &[2], values: &[1.0] };
    for vector in [FeatureVector::Dense(&[1.0]), FeatureVector::Dense(&[1.0; 3]), beyond] {
        assert_eq!(policy.mean(vector), Err(LearnError::VectorSize { dimension: 2 }));
        assert!(policy.sample(vector, &mut Seed::new(0).rng()).is_err());
        assert!(policy.log_density(vector, [0.0]).is_err());
        assert!(policy.eligibility(vector, [0.0]).is_err());
    }
}
