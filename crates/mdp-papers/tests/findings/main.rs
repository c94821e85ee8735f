//! Each paper's findings, at a seed that has no snapshot.

mod foster_dayan;
mod macglashan_desjardins;
mod osentoski_mahadevan;
mod rohanimanesh_et_al;
mod wolfe;
mod yao_et_al;
