//! Partitions of a graph at every price of a cut, and the prices over which each is the best.

use mdp_core::Seed;

use crate::communities::{Communities, Graph, Optimiser};

/// The prices that are tried rise by this factor. At 1.4, the rooms of a maze are sometimes missed.
const PRICE_STEP: f64 = 1.2;
/// At a lower price than this, states stay alone.
const LEAST_PRICE: f64 = 1.5;
/// A cut that is left at this price is as good as none.
const MOST_PRICE: f64 = 1e7;
/// An endless plateau is described at this many times its least price.
const MOST_PRICE_FACTOR: f64 = 4.0;

/// A partition that costs the least of all that were found, over a range of prices.
#[derive(Debug)]
pub(crate) struct Plateau {
    pub(crate) communities: Communities,
    prices: [f64; 2],
}

impl Plateau {
    /// The highest price over the lowest.
    pub(crate) fn width(&self) -> f64 {
        self.prices[1] / self.prices[0].max(LEAST_PRICE)
    }

    /// A price well inside the plateau.
    pub(crate) fn price(&self) -> f64 {
        self.prices[0].max(LEAST_PRICE) * self.width().sqrt().min(MOST_PRICE_FACTOR)
    }
}

/// The plateaus of `graph`, finest first. The last is the whole graph as one community.
pub(crate) fn plateaus(graph: &Graph, seed: Seed) -> Vec<Plateau> {
    let mut optimiser = Optimiser::new(graph, seed.child("communities", 0).rng());
    let mut found = vec![optimiser.measure((0..graph.masses.len()).collect())];
    let mut price = LEAST_PRICE;
    while let Some(last) = found.last().filter(|last| last.cut > 0.0 && price < MOST_PRICE) {
        found.push(optimiser.improve(last.labels.clone(), price));
        price *= PRICE_STEP;
    }
    let mut plateaus = lower_envelope(found);
    // No price joins the parts of a graph that is not connected.
    if plateaus.last().is_none_or(|last| last.communities.count > 1) {
        let communities = optimiser.measure(vec![0; graph.masses.len()]);
        plateaus.push(Plateau { communities, prices: [MOST_PRICE, f64::INFINITY] });
    }
    plateaus
}

/// Each cost is a line in the price. These are the lines that are lowest somewhere, finest first.
fn lower_envelope(mut found: Vec<Communities>) -> Vec<Plateau> {
    found.sort_by(|a, b| b.cut.total_cmp(&a.cut).then(a.naming.total_cmp(&b.naming)));
    found.dedup_by(|a, b| a.cut == b.cut);
    let mut envelope: Vec<Plateau> = Vec::new();
    for communities in found {
        let mut from = 0.0;
        while let Some(last) = envelope.last_mut() {
            let finer = &last.communities;
            let crossing = (communities.naming - finer.naming) / (finer.cut - communities.cut);
            if crossing > last.prices[0] {
                (last.prices[1], from) = (crossing, crossing);
                break;
            }
            envelope.pop();
        }
        envelope.push(Plateau { communities, prices: [from, f64::INFINITY] });
    }
    envelope
}
