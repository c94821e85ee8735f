#![doc = include_str!("../README.md")]

mod answer;
mod basis;
mod compare;
mod convert;
mod describe;
mod evaluate;
mod folder;
mod fragment;
mod hierarchy_file;
mod json;
mod memory;
mod minimize;
mod model;
mod options;
mod pictures;
mod plan;
mod solve;
mod summary;
mod tables;
mod text;

pub use answer::Answer;
pub use basis::{BasisAnswer, BasisSettings, basis};
pub use compare::{CompareAnswer, CompareSettings, OptionSource, compare, compare_learners};
pub use convert::{Converted, convert, output_format};
pub use evaluate::{EvaluateAnswer, GivenPolicy, evaluate};
pub use folder::{Folder, Picture};
pub use fragment::{FragmentAnswer, FragmentSettings, fragment};
pub use mdp_experiments::Failure;
pub use minimize::{MinimizeAnswer, MinimizeSettings, minimize};
pub use model::{InputFormat, Loaded, ModelSource, VariableSource, built_ins};
pub use options::{Discovery, OptionsAnswer, OptionsSettings, options};
pub use plan::{PlanAnswer, PlanSettings, Safety, Structure, TaskSummary, plan};
pub use solve::{SolveAnswer, SolveSettings, solve};
pub use spectral_bases::{Laplacian, Weights};
