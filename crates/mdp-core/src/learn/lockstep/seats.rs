//! Who is in which lane, and the lanes' copies of what they hold.

use super::dense::DenseWeights;
use super::random::Generators;
use super::{LANES, PackedMdp, PerLane, Trainee};
use crate::StateId;
use crate::learn::GROUP;

/// A state for each lane, with what has been looked up about it.
#[derive(Debug, Default)]
pub(super) struct States {
    pub(super) ids: PerLane<u32>,
    /// Where its actions stand in a table, and how many groups they fill.
    pub(super) first: PerLane<u32>,
    pub(super) groups: PerLane<u32>,
    /// Its dense features.
    pub(super) features: Vec<[PerLane; GROUP]>,
}

/// Up to [`LANES`] trainees, in the first lanes. The other lanes hold numbers that nothing reads.
#[derive(Debug)]
pub(super) struct Seats<'m, R> {
    pub(super) model: &'m PackedMdp<'m>,
    pub(super) trainees: Vec<Trainee<R>>,
    pub(super) here: States,
    pub(super) next: States,
    pub(super) state_weights: DenseWeights,
    pub(super) action_weights: DenseWeights,
    pub(super) has_sparse_blocks: bool,
    pub(super) parameters: [PerLane; 3],
    /// The step sizes of the two tables.
    pub(super) state_step_size: PerLane,
    pub(super) action_step_size: PerLane,
    pub(super) goals: PerLane<u32>,
    pub(super) goal_rewards: PerLane,
    pub(super) generators: Generators,
    /// Room for dense features as they are looked up, before they are transposed.
    pub(super) feature_rows: Vec<PerLane<[f32; GROUP]>>,
}

impl<'m, R> Seats<'m, R> {
    pub(super) fn new(model: &'m PackedMdp<'m>) -> Self {
        Self {
            model,
            trainees: Vec::with_capacity(LANES),
            here: States::default(),
            next: States::default(),
            state_weights: DenseWeights::new(1, 1),
            action_weights: DenseWeights::new(model.mdp.action_count(), GROUP),
            has_sparse_blocks: false,
            parameters: Default::default(),
            state_step_size: PerLane::default(),
            action_step_size: PerLane::default(),
            goals: PerLane::default(),
            goal_rewards: PerLane::default(),
            generators: Generators::default(),
            feature_rows: Vec::new(),
        }
    }

    /// Gives `trainee` the first free lane. It must then be [placed](Self::place).
    pub(super) fn add(&mut self, trainee: Trainee<R>) {
        self.trainees.push(trainee);
        let features = || self.trainees.iter().map(|trainee| &trainee.features);
        let groups = features().map(|it| it.groups).max().unwrap_or(0);
        self.has_sparse_blocks = features().any(|it| !it.sparse_blocks.is_empty());
        self.here.features.resize(groups, Default::default());
        self.next.features.resize(groups, Default::default());
        self.feature_rows.resize(groups, Default::default());
        self.state_weights.resize(groups * GROUP);
        self.action_weights.resize(groups * GROUP);
        self.load(self.trainees.len() - 1);
    }

    /// Takes out the trainee in `lane`. The one in the last lane moves there.
    pub(super) fn swap_remove(&mut self, lane: usize) -> Trainee<R> {
        let last = self.trainees.len() - 1;
        self.save(lane);
        if lane == last {
            return self.trainees.swap_remove(lane);
        }
        self.save(last);
        let trainee = self.trainees.swap_remove(lane);
        self.load(lane);
        self.place(lane, StateId(self.here.ids.0[last]));
        trainee
    }

    /// Puts the learner in `lane` into `state`.
    pub(super) fn place(&mut self, lane: usize, state: StateId) {
        let row = self.model.rows[state.index()];
        for states in [&mut self.here, &mut self.next] {
            states.ids.0[lane] = state.0;
            states.first.0[lane] = row.first;
            states.groups.0[lane] = row.groups;
        }
        let features = self.trainees[lane].features.row(state).as_flattened();
        for (lanes, &value) in self.here.features.as_flattened_mut().iter_mut().zip(features) {
            lanes.0[lane] = value;
        }
    }

    fn load(&mut self, lane: usize) {
        let Trainee { states, actions, features, parameters, goal, generator, .. } =
            &self.trainees[lane];
        // A lane with fewer features than another has zeros for the rest, which change no sum.
        for group in features.groups..self.feature_rows.len() {
            self.feature_rows[group].0[lane] = [0.0; GROUP];
            self.here.features[group].iter_mut().for_each(|lanes| lanes.0[lane] = 0.0);
        }
        self.state_weights.load(lane, states, features);
        self.action_weights.load(lane, actions, features);
        for (lanes, &parameter) in self.parameters.iter_mut().zip(parameters) {
            lanes.0[lane] = parameter;
        }
        self.state_step_size.0[lane] = states.table.step_size;
        self.action_step_size.0[lane] = actions.table.step_size;
        let (goal, reward) = goal.unwrap_or((StateId(u32::MAX), 0.0));
        self.goals.0[lane] = goal.0;
        self.goal_rewards.0[lane] = reward;
        self.generators.set(lane, *generator);
    }

    fn save(&mut self, lane: usize) {
        let Trainee { states, actions, features, generator, .. } = &mut self.trainees[lane];
        self.state_weights.save(lane, states, features);
        self.action_weights.save(lane, actions, features);
        *generator = self.generators.get(lane);
    }
}
