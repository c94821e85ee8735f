//! Quotients, plans, bases and fragments give the answers that they gave.

use mdp_core::{ActionId, StateId};
use serde_json::{Value, json};
use smdp_homomorphism::{KrylovBasis, Mapping, OptionModel, Plan, Quotient, SolvedTask};
use spectral_bases::{Eigenoption, Spectrum, SuccessorBasis, TaskBases};
use value_mixtures::{ChosenFragments, Fragments, HierarchicalFragments, LinearFragments};

use crate::world::{columns, hierarchy, mdp};
use crate::{Outcome, check, each};

fn option_model(model: &OptionModel) -> Outcome<Value> {
    let root = hierarchy()?.root();
    each(mdp().states(), |state| {
        let exits = Vec::from_iter(model.exits(state));
        Ok((exits, model.mass(state), model.reward(state), model.reward_for(root, state)))
    })
}

fn solved_task(task: &SolvedTask) -> Outcome<Value> {
    let states = each(mdp().states(), |state| Ok((task.child(state), task.value(state))))?;
    Ok(json!([task.state_count(), task.block_count(), states, option_model(task.model())?]))
}

#[test]
fn homomorphisms() {
    check("quotients", |all: Vec<Quotient>| {
        each(all, |it| {
            let first = |block| it.mdp().actions(block).first().copied();
            let policy = it.lift_policy(&Vec::from_iter(it.mdp().states().map(first)))?;
            let blocks = Vec::from_iter(it.mdp().states().map(|block| f64::from(block.0)));
            Ok((policy, it.lift_values(&blocks)?, it.loss_bound()))
        })
    });
    check("mapping", |it: Mapping| {
        let images = |state| Ok(it.images(state).collect::<Vec<(ActionId, ActionId)>>());
        Ok(json!([each((0..3).map(StateId), images)?, it.partition().blocks()]))
    });
    check("plan", |plan: Plan| {
        each(hierarchy()?.tasks(), |task| plan.task(task).map(solved_task).transpose())
    });
    check("solved-task", |task: SolvedTask| solved_task(&task));
    check("option-model", |model: OptionModel| option_model(&model));
    check("krylov-basis", |it: KrylovBasis| {
        Ok(json!([it.solution(), it.solution_within(1), it.residual()]))
    });
}

#[test]
fn bases() {
    check("spectra", |all: Vec<Spectrum>| {
        each(all, |it| Ok(json!([it.values(), it.split(), columns(&it.features()?)])))
    });
    check("successor-basis", |it: SuccessorBasis| {
        Ok(json!([it.values(), columns(&it.features()?)]))
    });
    check("eigenoption", |it: Eigenoption| {
        Ok(json!([it.eigenvector, it.is_negated, it.purpose, it.option.termination()]))
    });
    check("task-bases", |it: TaskBases| {
        each(hierarchy()?.tasks(), |task| {
            Ok((it.features(task).map(columns), it.spectrum(task).map(Spectrum::values)))
        })
    });
}

fn fragments(fit: &Fragments) -> Outcome<Value> {
    let means = each(fit.mean_values()?.tasks(), Ok)?;
    Ok(json!([fit.labels(), columns(fit.features()), means, fit.variance(), fit.log_likelihood()]))
}

#[test]
fn mixtures() {
    check("fragments", |fit: Fragments| fragments(&fit));
    check("hierarchical-fragments", |it: HierarchicalFragments| {
        each([&it.top, &it.children], fragments)
    });
    check("chosen-fragments", |it: ChosenFragments| {
        Ok(json!([fragments(&it.fragments)?, it.lengths]))
    });
    check("linear-fragments", |it: LinearFragments| {
        let means = each(it.mean_values()?.tasks(), Ok)?;
        Ok(json!([it.partition().blocks(), columns(&it.features()?), means, it.log_likelihood()]))
    });
}
