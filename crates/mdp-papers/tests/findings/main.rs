//! Each paper's findings, at a seed that has no snapshot.

#[cfg(feature = "foster-dayan")]
mod foster_dayan;
#[cfg(feature = "macglashan-desjardins")]
mod macglashan_desjardins;
#[cfg(feature = "osentoski-mahadevan")]
mod osentoski_mahadevan;
#[cfg(feature = "rohanimanesh-et-al")]
mod rohanimanesh_et_al;
#[cfg(feature = "wolfe")]
mod wolfe;
#[cfg(feature = "yao-et-al")]
mod yao_et_al;
