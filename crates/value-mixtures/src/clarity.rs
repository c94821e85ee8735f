//! How clearly bottlenecks bound the communities of a partition.
//!
//! A community would rather split below one price, and rather join a neighbour above another. In a
//! smooth space, where a cut is as dear inside as along the border, the two are about a factor of 2
//! apart. For a room they are apart by about twice its width over its door's. That ratio is the
//! community's persistence.

use crate::communities::{Communities, Graph, members, naming_cost};

/// A persistence over this is a sign of bottlenecks. Corridors, open rooms and noise stay below it.
const CLEAR: f64 = 4.0;
/// A community that is cut off altogether counts as this persistent, so that it cannot outweigh others.
const MOST_PERSISTENCE: f64 = 16.0;
/// Single states are taken to split at this price, since there is nothing finer to compare them with.
const LEAST_SPLITTING_PRICE: f64 = 2.0;

/// The persistence of each community of `partition`. The ways to split one are those that the `finer`
/// partitions show.
fn persistence<'a>(
    graph: &Graph,
    partition: &Communities,
    finer: impl Iterator<Item = &'a Communities>,
) -> Vec<f64> {
    let communities = members(&partition.labels, partition.count);
    let mut splitting = vec![LEAST_SPLITTING_PRICE; partition.count];
    for finer in finer {
        let mut masses = vec![0; finer.count];
        for (community, vertices) in communities.iter().enumerate() {
            let mut cut = 0.0;
            for &vertex in vertices {
                masses[finer.labels[vertex]] += graph.masses[vertex];
                for &(other, weight) in &graph.links[vertex] {
                    if partition.labels[other] == community
                        && finer.labels[other] < finer.labels[vertex]
                    {
                        cut += weight;
                    }
                }
            }
            let mut saving = naming_cost(partition.masses[community]);
            for &vertex in vertices {
                let mass = std::mem::take(&mut masses[finer.labels[vertex]]);
                if mass > 0 {
                    saving -= naming_cost(mass);
                }
            }
            if saving > 0.0 {
                splitting[community] = splitting[community].max(saving / cut);
            }
        }
    }

    let merged = graph.contracted(&partition.labels, partition.count);
    let ratio = |community: usize| {
        let mass = merged.masses[community];
        // A lone state cannot split, which says nothing in its favour.
        if mass == 1 {
            return 1.0;
        }
        let mut joining = f64::MAX;
        for &(other, weight) in &merged.links[community] {
            let other = merged.masses[other];
            joining = joining
                .min((naming_cost(mass + other) - naming_cost(mass) - naming_cost(other)) / weight);
        }
        (joining / splitting[community]).clamp(1.0, MOST_PERSISTENCE)
    };
    (0..partition.count).map(ratio).collect()
}

/// The geometric mean of the persistence, as a share of a clear one. Each state counts by how much
/// `partition` narrows down its place in `coarser`, so only the new communities are judged.
pub(crate) fn clarity<'a>(
    graph: &Graph,
    partition: &Communities,
    coarser: &Communities,
    finer: impl Iterator<Item = &'a Communities>,
) -> f64 {
    let persistence = persistence(graph, partition, finer);
    let (mut sum, mut total) = (0.0, 0.0);
    for ((&mass, &new), &old) in graph.masses.iter().zip(&partition.labels).zip(&coarser.labels) {
        let narrowing = libm::log(coarser.masses[old] as f64 / partition.masses[new] as f64);
        let weight = mass as f64 * narrowing.max(0.0);
        sum += weight * libm::log(persistence[new]);
        total += weight;
    }
    if total > 0.0 { libm::exp(sum / total) / CLEAR } else { 0.0 }
}
