//! The features of Rohanimanesh, Roy and Tedrake's study: noisy ones, and those that
//! [`mdp_core::features`] offers to every learner.

mod perturbed;

pub use mdp_core::features::{Barycentric, FeatureError, MeshAxis, Polynomial, Rescaled};
pub use perturbed::Perturbed;
