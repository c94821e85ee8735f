//! Graph analysis at discount 1: infinite values, traps and free loops.
//!
//! What remains is a model in which every state can end its run surely, and every endless run loses
//! without limit, or else no bound can be proven. There the Bellman equation has exactly one solution.

use std::cell::OnceCell;
use std::cmp::Ordering::{self, Equal, Greater};

use mdp_model::{FiniteMdp, StateId};

use crate::answer::Answer;
use crate::graph::{ChoiceGraph, EndComponents, NONE, traps};
use crate::problem::Problem;
use crate::rows::RowIndexing as _;
use crate::submodel::Submodel;
use crate::{EndlessRuns, SolveError};

pub(crate) struct Reduction<'a> {
    original: &'a FiniteMdp,
    /// Kept only if there are free loops to walk in, since it is a quarter of the model's size.
    graph: Option<ChoiceGraph<'a>>,
    /// A copy of the model, made only when it is needed.
    quotient: OnceCell<Submodel>,
    /// Whether each choice remains.
    kept: Vec<bool>,
    /// Whether each state is in a free loop in which a run may stay.
    may_stop: Vec<bool>,
    free_loops: EndComponents,
    /// The value of each state if it is infinite, and otherwise 0.
    infinities: Vec<f64>,
    /// The choices of the states of infinite value.
    policy: Vec<u32>,
    /// The refusal for a loop with both gains and losses, if one remains.
    mixed_loop: Option<SolveError>,
}

impl<'a> Reduction<'a> {
    /// `None` if the model needs no reduction.
    pub(crate) fn new(problem: &Problem<'a>) -> Result<Option<Self>, SolveError> {
        let Problem { mdp, endless_runs, .. } = *problem;
        if problem.discount < 1.0 {
            return Ok(None);
        }
        let states = 0..mdp.state_count();
        let choices = 0..mdp.choice_count();
        let graph = ChoiceGraph::new(mdp.rows());
        let loops = EndComponents::new(&graph, vec![true; choices.len()]);
        let mut signs: Vec<Ordering> = choices.clone().map(|c| problem.reward_sign(c)).collect();
        if endless_runs == EndlessRuns::Infinite && problem.sign > 0.0 {
            signs.fill(Greater);
        }
        let loops_of = |allowed: fn(Ordering) -> bool| {
            let allowed = choices.clone().map(|c| loops.inside[c] && allowed(signs[c]));
            EndComponents::new(&graph, allowed.collect())
        };
        let gaining_in = |loops: &EndComponents| -> Vec<usize> {
            choices.clone().filter(|&c| loops.inside[c] && signs[c] == Greater).collect()
        };

        let mut policy = vec![NONE; states.len()];
        let mut gains = vec![false; states.len()];
        let repeatable_gains = gaining_in(&loops);
        if !repeatable_gains.is_empty() {
            let lossless = loops_of(Ordering::is_ge);
            for choice in gaining_in(&lossless).into_iter().rev() {
                let state = graph.owner(choice);
                gains[state] = true;
                policy[state] = choice as u32;
            }
            graph.attract(&mut gains, &mut policy, |choice| lossless.inside[choice]);
        }

        let free_loops = loops_of(|sign| sign == Equal);
        let may_rest = |state| {
            endless_runs == EndlessRuns::TotalReward
                && mdp.choices_of(state).any(|choice| free_loops.inside[choice])
        };
        let is_safe = |state| gains[state] || mdp.choices_of(state).is_empty() || may_rest(state);
        let (doomed, risky) = traps(&graph, &loops, is_safe);
        graph.attract(&mut gains, &mut policy, |choice| !risky[choice]);

        // Any other state that can gain without limit also risks losing without limit, so it has no value.
        let refusal = |choice: usize| {
            let state = StateId(graph.owner(choice) as u32);
            SolveError::MixedRewards { state, action: mdp.sparse_rows().actions[choice] }
        };
        let mut into_gains = states.clone().filter(|&s| gains[s]).flat_map(|s| graph.incoming(s));
        let in_a_trap = repeatable_gains.iter().copied().find(|&c| doomed[graph.owner(c)]);
        let outside_gains = |&choice: &usize| !gains[graph.owner(choice)];
        if let Some(choice) = in_a_trap.or_else(|| into_gains.find(outside_gains)) {
            return Err(refusal(choice));
        }
        drop(into_gains);
        let mixed_loop = repeatable_gains.iter().copied().find(outside_gains).map(refusal);
        let sets_aside = gains.contains(&true) || doomed.contains(&true);
        if !(sets_aside || free_loops.inside.contains(&true) || mixed_loop.is_some()) {
            return Ok(None);
        }

        // Every policy has value −∞ in a doomed state. Prefer one that has a chance to escape.
        for state in states.clone().filter(|&state| doomed[state]) {
            policy[state] = mdp.sparse_rows().first_choice[state];
        }
        let mut has_way_out: Vec<bool> = doomed.iter().map(|&doomed| !doomed).collect();
        graph.attract(&mut has_way_out, &mut policy, |_| true);

        let infinity = |state: usize| match (gains[state], doomed[state]) {
            (true, _) => f64::INFINITY,
            (_, true) => f64::NEG_INFINITY,
            _ => 0.0,
        };
        let infinities: Vec<f64> = states.clone().map(infinity).collect();
        let kept: Vec<bool> =
            choices.map(|c| !risky[c] && infinities[graph.owner(c)] == 0.0).collect();
        let graph = free_loops.inside.contains(&true).then_some(graph);
        let may_stop = states.map(|state| infinities[state] == 0.0 && may_rest(state)).collect();
        Ok(Some(Self {
            original: mdp,
            graph,
            quotient: OnceCell::new(),
            kept,
            may_stop,
            free_loops,
            infinities,
            policy,
            mixed_loop,
        }))
    }

    /// The model that remains to be solved.
    pub(crate) fn mdp(&self) -> &FiniteMdp {
        &self.quotient().mdp
    }

    fn quotient(&self) -> &Submodel {
        self.quotient.get_or_init(|| {
            let (kept, may_stop) = (|choice| self.kept[choice], |state| self.may_stop[state]);
            Submodel::quotient(self.original, &self.free_loops.leader, kept, may_stop)
        })
    }

    /// The value of each state if it is infinite, and otherwise 0. `None` if there are free loops of
    /// several states to merge, so that the model itself cannot be solved around these values.
    pub(crate) fn infinities(&self) -> Option<&[f64]> {
        let merges = (0..).zip(&self.free_loops.leader).any(|(state, &leader)| leader != state);
        (!merges).then_some(&self.infinities)
    }

    /// Gives the states of infinite value their choices.
    pub(crate) fn complete(&self, policy: &mut [u32]) {
        for state in (0..policy.len()).filter(|&state| self.infinities[state] != 0.0) {
            policy[state] = self.policy[state];
        }
    }

    /// A guess for the reduced model, from one for the original states.
    pub(crate) fn reduce_values(&self, mut values: Vec<f64>) -> Vec<f64> {
        values.push(0.0);
        for state in self.mdp().states().filter(|&state| self.mdp().is_terminal(state)) {
            values[state.index()] = 0.0;
        }
        values
    }

    /// What a failure to solve the model that remains means.
    ///
    /// The graph cannot tell whether a loop with gains and losses loses on average. A proven upper
    /// bound shows that it does, and there is no such bound if it does not.
    pub(crate) fn explain(&self, failure: SolveError) -> SolveError {
        let has_a_bound = matches!(failure, SolveError::NotConverged { error_bound, .. } if error_bound.is_finite());
        match &self.mixed_loop {
            Some(refusal) if !has_a_bound => refusal.clone(),
            _ => failure,
        }
    }

    pub(crate) fn has_free_loops(&self) -> bool {
        self.graph.is_some()
    }

    pub(crate) fn has_a_mixed_loop(&self) -> bool {
        self.mixed_loop.is_some()
    }

    /// The values of the original states, from those of the reduced model.
    pub(crate) fn lift_values(&self, values: &[f64]) -> Vec<f64> {
        let states = self.free_loops.leader.iter().zip(&self.infinities);
        states.map(|(&leader, infinity)| infinity + values[leader as usize]).collect()
    }

    /// The original of each choice in a `policy` of the reduced model, by the state that leads its
    /// free loop. States of infinite value have `NONE`.
    pub(crate) fn original_choices(&self, policy: &[u32]) -> Vec<u32> {
        let origin = |&choice: &u32| *self.quotient().origins.get(choice as usize).unwrap_or(&NONE);
        policy[..self.original.state_count()].iter().map(origin).collect()
    }

    /// In a free loop, all states walk to the one whose way out was chosen, or else all stay.
    pub(crate) fn lift(&self, answer: &Answer) -> Answer {
        let mut policy = self.policy.clone();
        for (leader, origin) in self.original_choices(&answer.policy).into_iter().enumerate() {
            if origin != NONE {
                let owner =
                    self.graph.as_ref().map_or(leader, |graph| graph.owner(origin as usize));
                policy[owner] = origin;
            }
        }
        let is_free = |choice: usize| self.free_loops.inside[choice];
        let mut settled: Vec<bool> = policy.iter().map(|&choice| choice != NONE).collect();
        if let Some(graph) = &self.graph {
            graph.attract(&mut settled, &mut policy, is_free);
        }
        for state in (0..policy.len()).filter(|&state| !settled[state]) {
            let stay = self.original.choices_of(state).find(|&choice| is_free(choice));
            policy[state] = stay.map_or(NONE, |choice| choice as u32);
        }
        let values = self.lift_values(&answer.values);
        let leaders = self.free_loops.leader.iter();
        let errors = leaders.map(|&leader| answer.errors[leader as usize]).collect();
        Answer { is_precise: answer.is_precise, ..Answer::new(values, errors, policy) }
    }
}
