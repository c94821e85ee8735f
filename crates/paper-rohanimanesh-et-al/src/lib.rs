#![doc = include_str!("../README.md")]

mod costs;
mod feature_sets;
mod limits;
mod propositions;
mod rates;
mod scale;
mod swing_up;
mod table;
mod trial;

use mdp_experiments::paper::{Context, Reproduction, Result};
use mdp_report::{Findings, Untested};

use feature_sets::Lab;

/// The paper, ready to be reproduced.
pub const PAPER: Reproduction = Reproduction {
    name: "rohanimanesh-et-al",
    title: "Towards Feature Selection in Actor-Critic Algorithms",
    citation: "Khashayar Rohanimanesh, Nicholas Roy and Russ Tedrake, ICML/UAI/COLT Workshop on Abstraction in \
        Reinforcement Learning, 2009",
    experiments,
};

const SUMMARY: [&str; 2] = [
    "The paper proves that linearly independent features of a Gaussian actor give independent features of its critic, \
     and reports that on a pendulum such features, above all proto-value functions (PVFs), converge where others \
     diverge. It prints no learning settings. Ours were fitted to its Table 1, so agreement with that table is no \
     evidence for the paper, and is marked as fitted.",
    "The feature sets of Table 1 also differ in size, by several powers of ten. To tell size from independence we \
     rescale every set to the same mean squared norm, and add sets that are dependent on purpose. We also compute what \
     any policy can achieve on the printed pendulum, and learn a swing-up on one with less friction.",
];

const DEVIATIONS: [&str; 11] = [
    "The paper gives no updates. We use Konda and Tsitsiklis' for the average cost, with the eligibility of the action \
     before it is clipped. Weights start from N(0, 0.01²), and the average cost at that of hanging at rest.",
    "Fitted: the deviation σ = 0.3, the rate 0.01 of actor and critic, λ = 0.5, and no bounding factor. They were the closest \
     to Table 1 of 180 settings, in a pilot search that is not part of this run.",
    "The paper does not define convergence. A run of 4,000 steps has blown up once a weight passes 10⁶. It has \
     converged if its last 1,000 steps changed the mean torque by under 0.1 (root mean square over the features that \
     they saw), and cost at most 0.02 a step more than the untrained policy. Otherwise it has drifted. \
     A run that passes those tests with a mean torque above 2 (root mean square), twice the motor's limit, has \
     saturated instead: nearly all its actions are clipped, so that nothing moves its weights.",
    "We read the cost as ½(q − π/2)² + ½q̇² + τ²/10, with the angle error not wrapped, since our copy of the formula is \
     damaged. A step of 0.1 s is one step of fourth-order Runge-Kutta.",
    "The paper has 20 runs of each set, and the full scale has 200. A share agrees with the paper's if it lies within \
     the 95% interval of the paper's 20 runs.",
    "The tree draws its targets from [−π, π] × [−1, 1], with uniform torques. All runs share one tree, so no interval \
     covers the variation between trees. Each run draws its own 10 nodes for the unit features.",
    "The PVFs are unit eigenvectors of the combinatorial Laplacian of the symmetrised graph of 20 nearest neighbours. \
     They and the unit features reach other states by inverse-distance weights.",
    "Fitted: the noise on perturbed PVFs is new at every step, and the paper's second parameter is its standard \
     deviation. The RBFs' width, which is not given, is 1.",
    "We had the paper's text without the picture of Figure 1, so we judge what the text says of it, over the runs that \
     did not blow up.",
    "The propositions are checked by numerical rank on samples, which illustrates them and is no proof.",
    "Rescaling, the dependent sets, the limits of the pendulum and the swing-up are ours. The swing-up's settings were \
     found by trial beforehand, and its variants were not tuned again. The paper's learner had no such search, so we \
     do not compare it there.",
];

const UNTESTED: [(&str, &str); 1] = [(
    "Section 2",
    "Konda and Tsitsiklis' conditions make the learner converge. That theorem needs shrinking rates on two time \
     scales, and no experiment here or in the paper is long enough to test it.",
)];

fn experiments(context: Context) -> Result<Findings> {
    let mut findings = Findings {
        summary: SUMMARY.map(str::to_owned).into(),
        deviations: DEVIATIONS.map(str::to_owned).into(),
        untested: UNTESTED.map(Untested::from).into(),
        ..Findings::default()
    };
    let part = |name| Context { seed: context.seed.child(name, 0), ..context };
    let lab = Lab::new(context.seed.child("lab", 0))?;
    findings.metric("untrained_cost", lab.untrained_cost);
    propositions::by_rank(part("propositions"), &lab, &mut findings)?;
    let least_cost = limits::of_the_pendulum(&mut findings)?;
    let rows = table::table_1(part("table"), &lab, &mut findings)?;
    costs::figure_1(&lab, &rows, least_cost, &mut findings)?;
    costs::at_equal_size(part("equal size"), &lab, &mut findings)?;
    rates::polynomials(part("rates"), &lab, least_cost, &mut findings)?;
    scale::control(part("scale"), &lab, &mut findings)?;
    swing_up::learn(part("swing-up"), &mut findings)?;
    findings.summary.insert(1, what_we_found(&findings));
    Ok(findings)
}

fn what_we_found(findings: &Findings) -> String {
    let metric = |name: &str| findings.metrics[name];
    format!(
        "The size of the features explains Table 1: at a mean squared norm of 0.1 every set that can be rescaled \
         converges in at least {:.0}% of runs, and at 62 in at most {:.0}%. Unit features and PVFs converge by \
         learning nothing: they cost {:.3} and {:.3} a step, the untrained policy {:.3}, and the best one {:.3}. At \
         equal size PVFs do learn, and cost {:.3} against {:.3} for barycentric features. The printed pendulum cannot \
         swing up: no policy takes it further than {:.2} rad from hanging.",
        metric("rescaled.worst.converged"),
        metric("enlarged.best.converged"),
        metric("fig1.unit.mean_cost"),
        metric("fig1.pvf.mean_cost"),
        metric("untrained_cost"),
        metric("cost.planned"),
        metric("fig1.equal_size.pvf.mean_cost"),
        metric("fig1.equal_size.barycentric.mean_cost"),
        metric("max_amplitude"),
    )
}
