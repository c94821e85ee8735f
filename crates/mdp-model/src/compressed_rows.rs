//! Rows of different lengths in two allocations.

/// Rows of different lengths, laid end to end: the layout of a compressed sparse row (CSR) matrix.
///
/// With vertices for entries it is an adjacency list, and with `(column, value)` pairs a sparse matrix.
///
/// ```
/// use mdp_model::CompressedRows;
///
/// let mut successors = CompressedRows::new();
/// successors.push_row([1, 2]);
/// successors.push_row([]);
/// successors.push_row([1]);
/// assert_eq!(successors.row(0), [1, 2]);
/// assert_eq!(successors.get(3), None);
///
/// let predecessors = CompressedRows::from_pairs(3, [(1, 0), (2, 0), (1, 2)].into_iter());
/// assert_eq!(Vec::from_iter(predecessors.iter()), [&[][..], &[0, 2], &[0]]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompressedRows<T> {
    /// Row `r` is `entries[offsets[r]..offsets[r + 1]]`.
    offsets: Vec<usize>,
    entries: Vec<T>,
}

impl<T> Default for CompressedRows<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> CompressedRows<T> {
    /// No rows.
    pub fn new() -> Self {
        Self::with_capacity(0, 0)
    }

    /// No rows, and room for this many `rows` and `entries`.
    pub fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { offsets, entries: Vec::with_capacity(entries) }
    }

    /// Sorts `(row, entry)` pairs into this many `rows`, and keeps their order within each. It is a
    /// counting sort, which reads the pairs twice.
    ///
    /// # Panics
    /// If a pair names a row past the last.
    #[inline]
    pub fn from_pairs(rows: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self
    where
        T: Clone + Default,
    {
        // Counts are stored two places on. Their running sums then leave the start of each row one
        // place on, where filling the row advances it to the row's end.
        let mut offsets = vec![0; rows + 2];
        // `for_each` runs nested iterators as nested loops, which is much faster than `for` here.
        pairs.clone().for_each(|(row, _)| offsets[row as usize + 2] += 1);
        for row in 2..offsets.len() {
            offsets[row] += offsets[row - 1];
        }
        let mut entries = vec![T::default(); offsets[rows + 1]];
        pairs.for_each(|(row, entry)| {
            let free = &mut offsets[row as usize + 1];
            entries[*free] = entry;
            *free += 1;
        });
        offsets.pop();
        Self { offsets, entries }
    }

    /// Adds to the row that is being written. [`Self::end_row`] completes it.
    #[inline]
    pub fn push(&mut self, entry: T) {
        self.entries.push(entry);
    }

    /// Completes the row that is being written.
    #[inline]
    pub fn end_row(&mut self) {
        self.offsets.push(self.entries.len());
    }

    /// Adds the `entries` to the row that is being written, and completes it.
    #[inline]
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = T>) {
        self.entries.extend(entries);
        self.end_row();
    }

    /// The number of complete rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there is no complete row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries of a row.
    ///
    /// # Panics
    /// If there is no such row. [`Self::get`] does not.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.entries[self.offsets[row]..self.offsets[row + 1]]
    }

    /// The entries of a row, to change in place.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.entries[self.offsets[row]..self.offsets[row + 1]]
    }

    /// The entries of a row, if there is such a row.
    #[inline]
    pub fn get(&self, row: usize) -> Option<&[T]> {
        (row < self.len()).then(|| self.row(row))
    }

    /// The complete rows, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.offsets.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }

    /// All entries, row after row, including those of the row that is being written.
    #[inline]
    pub fn entries(&self) -> &[T] {
        &self.entries
    }

    /// As [`Self::entries`], to change in place.
    #[inline]
    pub fn entries_mut(&mut self) -> &mut [T] {
        &mut self.entries
    }
}

/// The stored form holds the end of each row, and the entries of the complete rows.
#[cfg(feature = "serde")]
mod stored {
    use serde::de::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::CompressedRows;

    #[derive(Serialize, Deserialize)]
    struct Rows<Ends, Entries> {
        ends: Ends,
        entries: Entries,
    }

    impl<T: Serialize> Serialize for CompressedRows<T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let entries = &self.entries[..self.offsets[self.len()]];
            Rows { ends: &self.offsets[1..], entries }.serialize(serializer)
        }
    }

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for CompressedRows<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let Rows::<Vec<usize>, Vec<T>> { ends, entries } = Rows::deserialize(deserializer)?;
            let offsets = [&[0], &ends[..]].concat();
            if !offsets.is_sorted() || offsets.last() != Some(&entries.len()) {
                return Err(D::Error::custom(
                    "the stored rows are damaged: their ends do not fit their entries",
                ));
            }
            Ok(Self { offsets, entries })
        }
    }
}
