//! Models, features and options.

use std::fs::File;

use mdp_core::continuous::{Interpolated, PointCloud};
use mdp_core::features::{Barycentric, MeshAxis, Polynomial, Rescaled};
use mdp_core::hierarchy::{Aim, MarkovOption, TaskId};
use mdp_core::{ActionId, FeatureBuffer, FeatureTable, FiniteMdp, Partition, Simulator, StateId};
use serde_json::json;

use crate::world::{POINTS, columns, hierarchy, mdp, rng, vectors};
use crate::{behaves, check, each, fixture};

#[test]
fn models_and_their_parts() {
    check("finite-mdp", |mdp: FiniteMdp| {
        let mut rng = rng();
        each(0..12, |_| {
            let start = mdp.start(&mut rng);
            let step = mdp.step(&start, ActionId(1), &mut rng)?;
            Ok((start, step.next, step.reward, step.terminal))
        })
    });
    check("ids", |(state, action, task): (StateId, ActionId, TaskId)| {
        let hierarchy = hierarchy()?;
        let task = hierarchy.tasks().find(|&known| known == task).ok_or("no such task")?;
        Ok(json!([state.index(), action.index(), hierarchy.name(task)]))
    });
    check("outcome", |it: mdp_core::Outcome| Ok(json!([it.next, it.probability, it.reward])));
    check("partition", |it: Partition| Ok(json!([it.lift(&["a", "b", "c"])?, it.sizes()])));
    check("rng", |mut rng: mdp_core::Rng| each(0..12, |_| Ok(mdp().start(&mut rng))));
    check("aims", |all: Vec<Aim>| each(all, |aim| Ok(format!("{aim:?}"))));
    check("markov-options", |all: Vec<MarkovOption>| {
        each(all, |it| Ok(json!([it.initiation(), format!("{:?}", it.aim()), it.termination()])))
    });
}

#[test]
fn features() {
    check("feature-table-dense", |table: FeatureTable| Ok(columns(&table)));
    check("feature-table-sparse", |table: FeatureTable| Ok(columns(&table)));
    check("point-cloud", |cloud: PointCloud| {
        each(POINTS, |at| Ok(cloud.nearest(&at, 2, &mut FeatureBuffer::default()).points.to_vec()))
    });
    check("interpolated", |all: Vec<Interpolated>| each(all, vectors));
    check("mesh-axes", |axes: Vec<MeshAxis>| vectors(Barycentric::new(axes)?));
    check::<Barycentric>("barycentric", vectors);
    check::<Polynomial>("polynomial", vectors);
    check::<Rescaled<Barycentric>>("rescaled-barycentric", vectors);
    check::<Rescaled<Polynomial>>("rescaled-polynomial", vectors);
}

/// One file has labels and the rules of a `.tra` file, and the other has `done` flags and names.
#[test]
fn model_files() {
    for (name, path) in [("labelled-model", "../../model-v1.mdpb"), ("named-model", "named.mdpb")] {
        let model = mdp_formats::stored::read(File::open(fixture(path)).unwrap()).unwrap();
        let mut again = Vec::new();
        mdp_formats::stored::write(&model, &mut again).unwrap();
        assert_eq!(again, std::fs::read(fixture(path)).unwrap(), "{path} is not whole");
        let labels = Vec::from_iter(model.labels().iter().map(|it| (&it.name, &it.states)));
        let [states, actions] =
            [model.state_names(), model.action_names()].map(|names| Vec::from_iter(names.iter()));
        let rule = format!("{:?}", model.endless_runs());
        behaves(name, json!([states, actions, labels, rule, *model.mdp().unwrap()]));
    }
}
