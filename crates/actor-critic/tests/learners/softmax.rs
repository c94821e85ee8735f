//! The softmax learner against the paper's equations written out plainly, and against exact values.

use std::collections::BTreeMap;

use actor_critic::softmax::{ActorCritic, Agent, GoalRates, Rates};
use mdp_core::learn::{Episodic, LearnError};
use mdp_core::{
    ActionId, FeatureTable, FiniteMdp, MdpBuilder, Outcome, Partition, Policy, Rng, Seed,
    Simulated, Simulator, Solver, StateId,
};
use rand::RngExt;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const STATES: u32 = 9;
const TABLE: Rates = Rates::new(0.3, 0.2);
const ZERO: Rates = Rates::new(0.0, 0.0);
const GOAL_RATES: GoalRates = GoalRates {
    fragment_by_goal: Rates::new(0.05, 0.01),
    state_by_fragment: Rates::new(0.1, 0.03),
    fragment_by_fragment: Rates::new(0.02, 0.007),
};

/// A ring on which each state offers its own set of eleven jumps, which cost more the longer they are.
fn ring(goal: u32) -> Result<FiniteMdp> {
    let mut builder = MdpBuilder::new(STATES as usize);
    for state in 0..STATES {
        for jump in (0..11).filter(|jump| (jump + state) % (1 + state % 4) == 0) {
            let to = |distance| StateId((state + distance) % STATES);
            let outcomes = [
                Outcome::new(to(jump), 0.7, -1.0 - f64::from(jump) / 4.0),
                Outcome::new(to(1), 0.3, -1.0),
            ];
            builder.action(StateId(state), ActionId(jump), outcomes)?;
        }
    }
    Ok(builder.build()?.with_goals(&[StateId(goal)])?)
}

fn features(dimension: usize, seed: u64) -> Result<FeatureTable> {
    let rng = &mut Seed::new(seed).rng();
    Ok(FeatureTable::dense(
        dimension,
        (0..dimension * STATES as usize).map(|_| rng.random()).collect(),
    )?)
}

fn train(agent: &mut Agent, mdp: &FiniteMdp, episodes: usize, rng: &mut Rng) -> Result<()> {
    Ok((0..episodes).try_for_each(|_| agent.episode(mdp, 50, rng).map(drop))?)
}

type Name = (&'static str, usize, usize);
/// A weight's name, its feature's value in some state, and its rates.
type Term = (Name, f64, Rates);

/// Equations 10 to 16 in the paper's terms of cost, with every weight in a map.
#[derive(Default)]
struct Plain(BTreeMap<(Name, Option<ActionId>), f64>);

impl Plain {
    fn sum(&self, terms: &[Term], action: Option<ActionId>) -> f64 {
        terms
            .iter()
            .map(|&(name, value, _)| value * self.0.get(&(name, action)).unwrap_or(&0.0))
            .sum()
    }

    fn probabilities(&self, mdp: &FiniteMdp, state: StateId, terms: &[Term]) -> Vec<f64> {
        let odds: Vec<f64> =
            mdp.actions(state).iter().map(|&a| libm::exp(2.0 * self.sum(terms, Some(a)))).collect();
        odds.iter().map(|one| one / odds.iter().sum::<f64>()).collect()
    }

    fn train(
        &mut self,
        mdp: &FiniteMdp,
        terms: impl Fn(StateId) -> Vec<Term>,
        rng: &mut Rng,
    ) -> Result<()> {
        for _ in 0..20 {
            let mut state = mdp.start(rng);
            for _ in 0..50 {
                let mut draw: f64 = rng.random();
                let chosen = self.probabilities(mdp, state, &terms(state)).iter().position(|p| {
                    draw -= p;
                    draw < 0.0
                });
                let action = mdp.actions(state)[chosen.ok_or("no action was drawn")?];
                let step = mdp.step(&state, action, rng)?;
                let future = if step.terminal { 0.0 } else { self.sum(&terms(step.next), None) };
                let error = -step.reward + 0.9 * future - self.sum(&terms(state), None);
                for (name, value, rates) in terms(state) {
                    *self.0.entry((name, None)).or_default() += rates.critic * error * value;
                    *self.0.entry((name, Some(action))).or_default() -= rates.actor * error * value;
                }
                if step.terminal {
                    break;
                }
                state = step.next;
            }
        }
        Ok(())
    }

    fn assert_equals(
        &self,
        agent: &Agent,
        mdp: &FiniteMdp,
        terms: impl Fn(StateId) -> Vec<Term>,
    ) -> Result<()> {
        let (values, policy) = (agent.values(mdp)?, agent.policy(mdp)?);
        for state in mdp.states().filter(|&state| !mdp.is_terminal(state)) {
            assert!((values[state.index()] + self.sum(&terms(state), None)).abs() < 1e-9);
            let expected = self.probabilities(mdp, state, &terms(state));
            assert!(
                policy.probabilities(state).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9)
            );
        }
        Ok(())
    }
}

fn entries(table: &FeatureTable, state: StateId) -> Vec<(usize, f64)> {
    (0..table.dimension()).map(|feature| (feature, table.column(feature)[state.index()])).collect()
}

#[test]
fn blocks_of_features_follow_equations_10_to_16() -> Result<()> {
    let mdp = ring(4)?;
    let blocks = [
        ("a", features(3, 1)?, Rates::new(0.05, 0.01)),
        ("b", features(2, 2)?, Rates::new(0.02, 0.03)),
    ];
    let terms = |x: StateId| {
        let mut terms = vec![(("S", x.index(), 0), 1.0, TABLE)];
        for (name, block, rates) in &blocks {
            terms.extend(
                entries(block, x).into_iter().map(|(i, value)| ((*name, i, 0), value, *rates)),
            );
        }
        terms
    };
    let table = ActorCritic::tabular(TABLE).gain(2.0).discount(0.9);
    let mut agent = blocks
        .iter()
        .fold(table, |learner, (_, block, rates)| learner.augment(block.clone(), *rates))
        .agent(&mdp)?;
    let mut plain = Plain::default();
    train(&mut agent, &mdp, 20, &mut Seed::new(0).rng())?;
    plain.train(&mdp, terms, &mut Seed::new(0).rng())?;
    plain.assert_equals(&agent, &mdp, terms)
}

#[test]
fn the_goal_agent_follows_equation_21() -> Result<()> {
    let fragments = features(2, 3)?;
    let learner = ActorCritic::tabular(TABLE).gain(2.0).discount(0.9);
    let (mut agent, mut plain) =
        (learner.goal_agent(&ring(0)?, fragments.clone(), GOAL_RATES)?, Plain::default());
    for (turn, goal) in (0..).zip([4, 7, 4, 1, 1, 7]) {
        let (mdp, g) = (ring(goal)?, StateId(goal));
        let terms = |x: StateId| {
            let mut terms = vec![(("SS", x.index(), g.index()), 1.0, TABLE)];
            for (i, of_state) in entries(&fragments, x) {
                terms.push((("FS", i, g.index()), of_state, GOAL_RATES.fragment_by_goal));
                terms.push((
                    ("SF", x.index(), i),
                    entries(&fragments, g)[i].1,
                    GOAL_RATES.state_by_fragment,
                ));
                for (j, of_goal) in entries(&fragments, g) {
                    terms.push((("FF", i, j), of_state * of_goal, GOAL_RATES.fragment_by_fragment));
                }
            }
            terms
        };
        train(agent.pursue(g, &mdp)?, &mdp, 20, &mut Seed::new(turn).rng())?;
        plain.train(&mdp, terms, &mut Seed::new(turn).rng())?;
        plain.assert_equals(agent.pursue(g, &mdp)?, &mdp, terms)?;
    }
    Ok(())
}

#[test]
fn zero_fragment_rates_give_the_plain_learner() -> Result<()> {
    let (mdp, table) = (ring(4)?, ActorCritic::tabular(TABLE));
    let no_rates =
        GoalRates { fragment_by_goal: ZERO, state_by_fragment: ZERO, fragment_by_fragment: ZERO };
    let learned = |agent: &mut Agent| -> Result<_> {
        train(agent, &mdp, 100, &mut Seed::new(0).rng())?;
        Ok((agent.values(&mdp)?, agent.policy(&mdp)?))
    };
    let plain = learned(&mut table.agent(&mdp)?)?;
    assert_ne!(plain.1, Policy::uniform(&mdp));
    assert_eq!(plain, learned(&mut table.clone().augment(features(3, 1)?, ZERO).agent(&mdp)?)?);
    assert_eq!(
        plain,
        learned(table.goal_agent(&mdp, features(3, 1)?, no_rates)?.pursue(StateId(4), &mdp)?)?
    );
    Ok(())
}

#[test]
fn the_learner_approaches_the_optimum() -> Result<()> {
    let mdp = ring(4)?;
    let mut agent = ActorCritic::tabular(Rates::new(0.05, 0.02)).agent(&mdp)?;
    train(&mut agent, &mdp, 50_000, &mut Seed::new(0).rng())?;
    let best: f64 = Solver::new().solve(&mdp)?.values().iter().sum();
    let earned: f64 = Solver::new().evaluate(&agent.policy(&mdp)?)?.values().iter().sum();
    assert!(earned > 1.03 * best, "{earned} against {best}");
    Ok(())
}

#[test]
fn a_time_limit_is_not_a_terminal_state() -> Result<()> {
    let mut builder = MdpBuilder::new(1);
    builder.action(StateId(0), ActionId(0), [Outcome::new(StateId(0), 1.0, 1.0)])?;
    let mdp = builder.build()?;
    let (mut agent, mut rng) =
        (ActorCritic::tabular(TABLE).discount(0.9).agent(&mdp)?, Seed::new(0).rng());
    for _ in 0..200 {
        let episode = agent.episode(&mdp, 5, &mut rng)?;
        assert_eq!((episode.steps, episode.reward, episode.finished), (5, 5.0, false));
    }
    assert!((agent.values(&mdp)?[0] - 10.0).abs() < 1e-9);
    Ok(())
}

#[test]
fn divergence_and_misuse_are_errors() -> Result<()> {
    let (mdp, rng) = (ring(4)?, &mut Seed::new(0).rng());
    let mut reckless =
        ActorCritic::tabular(TABLE).augment(features(3, 1)?, Rates::new(50.0, 1.0)).agent(&mdp)?;
    let stop = (0..10_000).find_map(|_| reckless.episode(&mdp, 50, rng).err());
    assert!(matches!(stop, Some(LearnError::Diverged { step }) if step > 1));

    let table = ActorCritic::tabular(TABLE);
    assert_eq!(table.agent(&mdp)?.episode(&ring(0)?, 5, rng), Err(LearnError::OtherModel));
    assert_eq!(
        table.agent(&mdp)?.episode_from(&mdp, StateId(9), 5, rng),
        Err(LearnError::UnknownState(StateId(9)))
    );
    let short = table.clone().augment(FeatureTable::dense(1, vec![1.0])?, ZERO);
    assert_eq!(short.agent(&mdp), Err(LearnError::FeatureRows { rows: 1, states: 9 }));
    assert!(
        table.discount(1.5).agent(&mdp).is_err()
            && ActorCritic::tabular(Rates::new(-1.0, 0.0)).agent(&mdp).is_err()
    );
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn an_agent_survives_serde() -> Result<()> {
    let mdp = ring(4)?;
    let mut agent = ActorCritic::tabular(TABLE).goal_agent(&mdp, features(2, 1)?, GOAL_RATES)?;
    train(agent.pursue(StateId(4), &mdp)?, &mdp, 10, &mut Seed::new(0).rng())?;
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&agent, config)?;
    let mut stored: actor_critic::softmax::GoalAgent =
        bincode::serde::decode_from_slice(&bytes, config)?.0;
    for agent in [&mut agent, &mut stored] {
        train(agent.pursue(StateId(4), &mdp)?, &mdp, 10, &mut Seed::new(1).rng())?;
    }
    assert_eq!(agent, stored);
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn a_damaged_agent_is_refused_or_runs_without_a_panic() -> Result<()> {
    let (mdp, config) = (ring(4)?, bincode::config::standard().with_limit::<1_000_000>());
    let settings = ActorCritic::tabular(TABLE).augment(features(1, 2)?, ZERO);
    let mut agent = settings.goal_agent(&mdp, features(2, 1)?, GOAL_RATES)?;
    agent.pursue(StateId(4), &mdp)?;
    let (bytes, mut refused) = (bincode::serde::encode_to_vec(&agent, config)?, 0);
    for (at, byte) in (0..bytes.len()).flat_map(|at| [(at, 0), (at, 1), (at, 200)]) {
        let mut damaged = bytes.clone();
        damaged[at] = byte;
        match bincode::serde::decode_from_slice(&damaged, config) {
            Ok((decoded, _)) => agent = decoded,
            Err(error) => {
                refused += usize::from(error.to_string().contains("Agent is damaged"));
                continue;
            }
        }
        for goal in [4, 0].map(StateId) {
            let _ = agent.pursue(goal, &mdp).and_then(|agent| {
                agent.episode(&mdp, 5, &mut Seed::new(0).rng())?;
                agent.policy(&mdp)
            });
        }
    }
    assert!(refused > 50, "{refused}");
    Ok(())
}

#[test]
fn the_general_learner_equals_the_fast_one_to_the_bit() -> Result<()> {
    let (mdp, rates) = (ring(4)?, Rates { critic: 0.05, actor: 0.01 });
    let environment = Simulated::new(&mdp);
    let indicators = Partition::from_labels(0..STATES).features()?;
    let linear = ActorCritic::linear(features(3, 1)?, rates).augment(features(2, 2)?, TABLE);
    for (fast, general) in [
        (ActorCritic::tabular(TABLE), ActorCritic::linear(indicators, TABLE)),
        (linear.clone(), linear),
    ] {
        let mut fast = fast.gain(2.0).discount(0.9).agent(&mdp)?;
        let mut general = general.gain(2.0).discount(0.9).learner(&environment)?;
        let [mut one, mut other] = [0, 0].map(|seed| Seed::new(seed).rng());
        for _ in 0..300 {
            assert_eq!(general.episode(&mdp, 4, &mut one)?, fast.episode(&mdp, 4, &mut other)?);
        }
        let (values, policy) = (fast.values(&mdp)?, fast.policy(&mdp)?);
        for state in mdp.states().filter(|&state| !mdp.is_terminal(state)) {
            assert_eq!(general.value(&environment, &state)?, values[state.index()]);
            let (actions, shares): (Vec<_>, Vec<_>) =
                general.probabilities(&environment, &state)?.into_iter().unzip();
            assert_eq!(
                (&actions[..], &shares[..]),
                (mdp.actions(state), policy.probabilities(state))
            );
        }
    }

    let reckless = ActorCritic::linear(features(3, 1)?, Rates { critic: 50.0, actor: 1.0 });
    let (mut reckless, mut rng) = (reckless.learner(&environment)?, Seed::new(0).rng());
    let stop = (0..10_000).find_map(|_| reckless.episode(&mdp, 50, &mut rng).err());
    assert!(matches!(stop, Some(LearnError::Diverged { .. })));
    Ok(())
}

#[test]
fn features_that_declare_a_huge_dimension_are_refused() {
    let mut builder = mdp_core::MdpBuilder::new(1);
    builder
        .action(StateId(0), ActionId(0), [mdp_core::Outcome::new(StateId(0), 1.0, 0.0)])
        .unwrap();
    let mdp = builder.build().unwrap();
    let block = |dimension| FeatureTable::sparse(dimension, [[(0, 1.0)]]).unwrap();
    let huge = block(usize::MAX);
    // Each of these is within the limit, but not both.
    let twice = mdp_core::learn::QLearning::linear(block(600_000_000), 0.1)
        .augment(block(600_000_000), 0.1);
    let rates = Rates { critic: 0.1, actor: 0.1 };
    let table = ActorCritic::tabular(rates);
    let goal_rates = GoalRates {
        fragment_by_goal: rates,
        state_by_fragment: rates,
        fragment_by_fragment: rates,
    };
    let refusals = [
        table.goal_agent(&mdp, huge.clone(), goal_rates).err(),
        table.augment(huge.clone(), rates).agent(&mdp).err(),
        mdp_core::learn::QLearning::tabular(0.1).augment(huge, 0.1).agent(&mdp).err(),
        twice.agent(&mdp).err(),
    ];
    for refusal in refusals {
        assert!(refusal.unwrap().to_string().contains("number of weights"));
    }
}
