//! Named streams of random numbers.

use rand::{Rng as _, SeedableRng};

/// The generator behind every random draw. Its stream is the same on every platform.
pub type Rng = rand_chacha::ChaCha8Rng;

/// The name of a random stream.
///
/// Give each independent piece of work its own [`Seed::child`]. Its result then depends neither on
/// the order of the pieces nor on the thread that runs it.
///
/// ```
/// use mdp_model::Seed;
///
/// let seed = Seed::new(7);
/// assert_eq!(seed.child("run", 3), seed.child("run", 3));
/// assert_ne!(seed.child("run", 3), seed.child("run", 4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed([u8; 32]);

impl Seed {
    /// The root of a family of streams.
    pub fn new(number: u64) -> Self {
        Self([0; 32]).absorb(number)
    }

    /// An independent seed for piece `index` of the work called `name`.
    #[must_use]
    pub fn child(self, name: &str, index: usize) -> Self {
        // The length comes first, so that no name is a prefix of another.
        let named =
            name.as_bytes().chunks(8).fold(self.absorb(name.len() as u64 + 1), |seed, chunk| {
                seed.absorb(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
            });
        named.absorb(index as u64)
    }

    /// A generator at the start of this seed's stream.
    pub fn rng(self) -> Rng {
        Rng::from_seed(self.0)
    }

    /// The next key comes from ChaCha's stream `word`. A child's first word is never 0, so no key
    /// repeats what `rng` draws from stream 0.
    fn absorb(self, word: u64) -> Self {
        let mut rng = self.rng();
        rng.set_stream(word);
        let mut key = [0; 32];
        rng.fill_bytes(&mut key);
        Self(key)
    }
}
