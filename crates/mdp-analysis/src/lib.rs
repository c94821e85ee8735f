#![doc = include_str!("../README.md")]

mod answer;
mod basis;
mod compare;
mod convert;
mod evaluate;
mod folder;
mod fragment;
mod memory;
mod minimize;
mod model;
mod solve;
mod tables;
mod text;

pub use answer::Answer;
pub use basis::{BasisAnswer, BasisSettings, basis};
pub use compare::{CompareAnswer, CompareSettings, compare};
pub use convert::{Converted, convert, output_format};
pub use evaluate::{EvaluateAnswer, GivenPolicy, evaluate};
pub use folder::Folder;
pub use fragment::{FragmentAnswer, FragmentSettings, fragment};
pub use mdp_experiments::Failure;
pub use minimize::{MinimizeAnswer, MinimizeSettings, minimize};
pub use model::{InputFormat, Loaded, ModelSource, built_ins};
pub use solve::{SolveAnswer, SolveSettings, solve};
pub use spectral_bases::{Laplacian, Weights};
