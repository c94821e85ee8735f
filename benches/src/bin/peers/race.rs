//! One comparison: both sides take turns, and their answers must agree.

use std::time::Instant;

use crate::Result;
use crate::peer::Peer;

pub(crate) struct Race<'a> {
    pub(crate) title: &'a str,
    pub(crate) peer_name: &'a str,
    pub(crate) turns: usize,
    /// The most by which an entry of the two answers may differ.
    pub(crate) agreement: f64,
}

impl Race<'_> {
    /// Prints the best time of each side, and their ratio.
    pub(crate) fn run(self, mut peer: Peer, mut ours: impl FnMut() -> Result<Vec<f64>>) -> Result {
        let Self { title, peer_name, turns, agreement } = self;
        let (mut our_time, mut peer_time) = (f64::INFINITY, f64::INFINITY);
        let mut answer = Vec::new();
        for _ in 0..turns {
            peer_time = peer_time.min(peer.solve()?);
            let start = Instant::now();
            answer = ours()?;
            our_time = our_time.min(start.elapsed().as_secs_f64());
        }
        let theirs = peer.answer()?;
        let gaps = answer.iter().zip(&theirs).map(|(ours, theirs)| (ours - theirs).abs());
        let gap = gaps.max_by(f64::total_cmp).unwrap_or(f64::NAN);
        if !(theirs.len() == answer.len() && gap <= agreement) {
            return Err(format!("{title}: the answer of {peer_name} differs by {gap:.1e}").into());
        }
        let ratio = peer_time / our_time;
        println!(
            "{title:<26} {our_time:7.3} s  {peer_name:>10} {peer_time:7.3} s  {ratio:5.1}×  \
             (answers within {gap:.0e})"
        );
        Ok(())
    }
}
