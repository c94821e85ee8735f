//! Proto-value functions of a continuous space, from a cloud of sampled states.

use mdp_core::continuous::{Interpolated, PointCloud};
use mdp_core::{FeatureBuffer, FeatureTable, StateId};

use crate::{Eigensolver, Graph, Laplacian, SpectralError};

/// The most edges of a graph: 2.4 GB.
const MAX_EDGES: usize = 200_000_000;

/// The settings of proto-value functions over a nearest-neighbour graph (Mahadevan and Maggioni, 2007).
///
/// Distances are Euclidean, so give the coordinates like scales, and an angle as its cosine and sine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CloudBasis {
    count: usize,
    neighbours: usize,
    laplacian: Laplacian,
    skipped: usize,
}

impl CloudBasis {
    /// The `count` lowest eigenvectors of the combinatorial Laplacian, the first of which is constant
    /// if the graph is connected.
    pub fn new(count: usize) -> Self {
        Self { count, neighbours: 20, laplacian: Laplacian::Combinatorial, skipped: 0 }
    }

    /// Sets to how many points each is joined, and on how many an unseen state draws. The default is 20.
    #[must_use]
    pub fn neighbours(self, neighbours: usize) -> Self {
        Self { neighbours, ..self }
    }

    /// Sets the Laplacian.
    #[must_use]
    pub fn laplacian(self, laplacian: Laplacian) -> Self {
        Self { laplacian, ..self }
    }

    /// Starts the count after this many eigenvectors: 1 leaves out the constant one. The default is 0.
    #[must_use]
    pub fn skip(self, skipped: usize) -> Self {
        Self { skipped, ..self }
    }

    /// An edge of weight 1 from each point to its nearest others.
    ///
    /// # Errors
    /// If the graph would be huge.
    pub fn graph(&self, cloud: &PointCloud) -> Result<Graph, SpectralError> {
        let neighbours = self.neighbours.min(cloud.point_count() - 1);
        SpectralError::check_size(
            "the list of edges",
            neighbours.saturating_mul(cloud.point_count()),
            MAX_EDGES,
        )?;
        let mut points = cloud.points();
        let mut buffer = FeatureBuffer::default();
        let row_of = |vertex: usize, row: &mut Vec<_>| {
            let nearest =
                cloud.nearest(points.next().unwrap_or_default(), neighbours + 1, &mut buffer);
            let others = nearest.points.iter().filter(|&&other| other as usize != vertex);
            row.extend(others.take(neighbours).map(|&other| (other, 1.0)));
        };
        Ok(Graph::from_rows(cloud.point_count(), row_of, f64::max))
    }

    /// Unit eigenvectors at the cloud's points, rounded as by [`Spectrum::features`](crate::Spectrum::features)
    /// and interpolated elsewhere. Their entries are about 1 / √points.
    ///
    /// # Errors
    /// If the count or the neighbours are 0, there are fewer points than eigenvectors, or the
    /// eigensolver fails.
    pub fn fit(&self, cloud: PointCloud) -> Result<Interpolated, SpectralError> {
        let solver =
            Eigensolver::new(self.count.saturating_add(self.skipped)).laplacian(self.laplacian);
        let all = solver.solve(&self.graph(&cloud)?)?.features()?;
        let mut kept = Vec::with_capacity(self.count * cloud.point_count());
        for point in (0..cloud.point_count() as u32).map(StateId) {
            all.row(point).for_each(|at, value| {
                if at >= self.skipped {
                    kept.push(value);
                }
            });
        }
        Ok(Interpolated::new(cloud, FeatureTable::dense(self.count, kept)?, self.neighbours)?)
    }
}
