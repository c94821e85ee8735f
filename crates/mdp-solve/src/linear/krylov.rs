//! BiCGSTAB (van der Vorst, 1992).

use mdp_model::observe::Stopped;

use crate::meter::Meter;
use crate::numbers::largest;

/// The vectors of the method, which serve many systems in turn.
#[derive(Default)]
pub(crate) struct BiCgStab {
    vectors: [Vec<f64>; 7],
}

/// How far the method got.
pub(crate) struct Iterate<'a> {
    pub(crate) x: &'a [f64],
    /// The size of the largest residual. It is infinite if the method broke down.
    pub(crate) residual: f64,
    pub(crate) iterations: usize,
}

impl BiCgStab {
    /// Solves A x = `right`, until `is_over(iterations, largest residual)`.
    ///
    /// `operator(v, step, image)` applies the preconditioner to `v` for `step`, and A to that for `image`.
    pub(crate) fn solve(
        &mut self,
        mut operator: impl FnMut(&[f64], &mut [f64], &mut [f64]),
        right: &[f64],
        is_over: impl Fn(usize, f64) -> bool,
        meter: &mut Meter,
    ) -> Result<Iterate<'_>, Stopped> {
        for vector in &mut self.vectors {
            vector.clear();
            vector.resize(right.len(), 0.0);
        }
        let [x, residual, shadow, direction, image, step, step_image] = &mut self.vectors;
        // Products of residuals could overflow or underflow, so they are scaled to 1.
        let scale = largest(right);
        if scale == 0.0 {
            return Ok(Iterate { x, residual: 0.0, iterations: 0 });
        }
        residual.iter_mut().zip(right).for_each(|(entry, right)| *entry = right / scale);
        // A sparse shadow would soon be orthogonal to the residual. This one is dense and irregular.
        for (row, entry) in (1u32..).zip(shadow.iter_mut()) {
            *entry = f64::from(row.wrapping_mul(0x9E37_79B9) >> 8);
        }
        let is_over =
            |taken, left: f64| left == 0.0 || left.is_infinite() || is_over(taken, left * scale);
        let mut rho = 1.0;
        let mut alpha = 1.0;
        let mut omega = 1.0;
        let mut left;
        let mut taken = 0;
        loop {
            taken += 1;
            meter.count(right.len())?;
            let previous = std::mem::replace(&mut rho, dot(shadow, residual));
            let beta = rho / previous * (alpha / omega);
            for ((direction, residual), image) in direction.iter_mut().zip(&*residual).zip(&*image)
            {
                *direction = residual + beta * (*direction - omega * image);
            }
            operator(direction, step, image);
            alpha = rho / dot(shadow, image);
            add_multiple(x, alpha, step);
            add_multiple(residual, -alpha, image);
            left = largest(residual);
            if is_over(taken, left) {
                break;
            }
            operator(residual, step, step_image);
            omega = dot(step_image, residual) / dot(step_image, step_image);
            add_multiple(x, omega, step);
            add_multiple(residual, -omega, step_image);
            left = largest(residual);
            if is_over(taken, left) {
                break;
            }
        }
        x.iter_mut().for_each(|x| *x *= scale);
        Ok(Iterate { x, residual: left * scale, iterations: taken })
    }
}

#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Several running sums, since each addition would wait for the one before.
    const LANES: usize = 8;
    let ((a, last_a), (b, last_b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    last_a.iter().zip(last_b).fold(sums.iter().sum(), |sum, (a, b)| sum + a * b)
}

fn add_multiple(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}
