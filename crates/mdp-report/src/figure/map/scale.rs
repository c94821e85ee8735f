//! Colours for numbers.

use maud::{Markup, html};

use crate::figure::pixels;
use crate::significant;

/// Cells of one shade share a path, which keeps a map of a million cells small.
const SHADES: usize = 96;

/// The meaning of a map's colours. They run through viridis, or from blue through white to red if
/// the range is symmetric about 0.
#[derive(Clone, Debug, PartialEq)]
pub struct ColourScale {
    /// What the colour stands for.
    pub label: String,
    /// The values of the first and the last colour.
    pub range: [f64; 2],
}

impl ColourScale {
    /// A scale from the least to the greatest finite one of `values`.
    pub fn spanning<'a>(
        label: impl Into<String>,
        values: impl IntoIterator<Item = &'a f64>,
    ) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite()).map(|&value| [value; 2]);
        let range = finite.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        Self { label: label.into(), range }
    }

    pub(super) fn colour(&self, shade: usize) -> String {
        let colour = if self.is_signed() {
            colorous::RED_BLUE.eval_rational(SHADES - 1 - shade, SHADES)
        } else {
            colorous::VIRIDIS.eval_rational(shade, SHADES)
        };
        format!("#{colour:x}")
    }

    pub(super) fn is_dark(&self, shade: usize) -> bool {
        if self.is_signed() { shade.abs_diff(SHADES / 2) > SHADES / 3 } else { shade < SHADES / 2 }
    }

    fn is_signed(&self) -> bool {
        self.range[1] > 0.0 && self.range[0] == -self.range[1]
    }

    pub(super) fn shade(&self, value: f64) -> Option<usize> {
        let [low, high] = self.range;
        // Colours must not magnify rounding errors into a pattern.
        let is_flat = high - low <= 1e-12 * low.abs().max(high.abs());
        let share = if is_flat { 0.5 } else { (value - low) / (high - low) };
        value.is_finite().then(|| (share.clamp(0.0, 1.0) * (SHADES - 1) as f64).round() as usize)
    }
}

pub(super) fn colour_bar(scale: &ColourScale, width: f64) -> Markup {
    let [low, high] = scale.range.map(|end| significant(end, 3));
    html! {
        g transform=(format!("translate(0 10) scale({:.4} 10)", width / SHADES as f64)) shape-rendering="crispEdges" {
            @for shade in 0..SHADES { rect x=(shade) width="1" height="1" fill=(scale.colour(shade)) {} }
        }
        text y="35" { (low) }
        text x=(pixels(width / 2.0)) y="35" text-anchor="middle" { (scale.label) }
        text x=(pixels(width)) y="35" text-anchor="end" { (high) }
    }
}
