//! The commands as functions, where no parser of arguments guards them.

use mdp_analysis::{
    BasisSettings, CompareSettings, Discovery, Failure, FragmentSettings, Loaded, MinimizeSettings,
    ModelSource, OptionsSettings, PlanSettings, SolveSettings, Structure, basis, compare, fragment,
    minimize, plan, solve,
};
use mdp_core::ValueSet;
use mdp_core::observe::{EventLimit, Observer, Silent, Stopped};

use crate::Desk;

#[test]
fn a_model_in_memory_gets_the_answer_of_the_command() {
    let taxi = ModelSource::new("builtin:taxi").load(&Silent).unwrap();
    let copy = Loaded::new("mine", taxi.model().clone(), 0);
    let settings = SolveSettings { discount: Some(0.9), ..SolveSettings::default() };
    let answer = serde_json::to_value(solve(&copy, &settings, &Silent).unwrap()).unwrap();
    assert_eq!(answer["states"], Desk::new().solve("builtin:taxi --discount 0.9").answer["states"]);
}

#[test]
fn settings_out_of_range_are_refused() {
    let mut source = ModelSource::new("builtin:four-rooms");
    let maze = source.load(&Silent).unwrap();
    source.slip = Some(1.5);
    let fit = |settings| fragment(&maze, settings, &Silent).map(drop);
    let one_state = ValueSet::new(1, vec![0.0]).ok();
    let approximate =
        |epsilon| MinimizeSettings { epsilon, discount: Some(0.9), no_recoding: false };
    let results = [
        source.load(&Silent).map(drop),
        solve(&maze, &SolveSettings { discount: Some(2.0), ..Default::default() }, &Silent)
            .map(drop),
        basis(&maze, &BasisSettings { count: Some(0), ..Default::default() }, &Silent).map(drop),
        basis(&maze, &BasisSettings { eigenoptions: Some(0), ..Default::default() }, &Silent)
            .map(drop),
        minimize(&maze, &approximate(Some(f64::NAN)), &Silent).map(drop),
        fit(FragmentSettings { children: vec![0], ..Default::default() }),
        fit(FragmentSettings { values: one_state, ..Default::default() }),
        compare(&maze, &CompareSettings { runs: Some(0), ..Default::default() }, &Silent).map(drop),
    ];
    for (index, result) in results.into_iter().enumerate() {
        assert!(matches!(result, Err(Failure::Input(_))), "{index}: {result:?}");
    }
}

#[test]
fn every_command_stops_when_its_observer_says_so() {
    let mut source = ModelSource::new("builtin:four-rooms");
    source.slip = Some(0.2);
    let maze = &source.load(&Silent).unwrap();
    let options = BasisSettings { eigenoptions: Some(2), ..Default::default() };
    let lossy = MinimizeSettings { epsilon: Some(0.1), discount: Some(0.9), ..Default::default() };
    let two_levels =
        FragmentSettings { children: vec![2], train_goals: Some(8), ..Default::default() };
    let brief = CompareSettings {
        features: Vec::new(),
        runs: Some(2),
        episodes: Some(10),
        ..Default::default()
    };
    let doors = OptionsSettings { from: Discovery::Bottlenecks, ..Default::default() };
    let found = mdp_analysis::options(maze, &doors, &Silent).unwrap().options;
    let tasks = "[task.go]\ncalls = ['south', 'east']\nsees = ['row']";
    let tasks = maze.parse_hierarchy("tasks", tasks, &Silent).unwrap();
    let planned = |structure, observer: &dyn Observer| {
        plan(maze, structure, &PlanSettings::default(), observer).map(drop)
    };
    type Command<'a> = &'a dyn Fn(&dyn Observer) -> Result<(), Failure>;
    let commands: [Command; 8] = [
        &|observer| mdp_analysis::options(maze, &doors, observer).map(drop),
        &|observer| planned(Structure::Options(&found), observer),
        &|observer| planned(Structure::Hierarchy(&tasks), observer),
        &|observer| solve(maze, &SolveSettings::default(), observer).map(drop),
        &|observer| basis(maze, &options, observer).map(drop),
        &|observer| minimize(maze, &lossy, observer).map(drop),
        &|observer| fragment(maze, two_levels.clone(), observer).map(drop),
        &|observer| compare(maze, &brief, observer).map(drop),
    ];
    for (index, command) in commands.iter().enumerate() {
        let all = EventLimit::new(u64::MAX);
        command(&all).unwrap();
        for passed in [0, all.heard() / 2, all.heard() - 1] {
            assert_eq!(
                command(&EventLimit::new(passed)),
                Err(Failure::Stopped(Stopped)),
                "{index}"
            );
        }
    }
}
