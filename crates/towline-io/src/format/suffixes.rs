//! Telling the names that `copy` may make from misspelt ones.

use std::collections::BTreeSet;

/// The most names that are tried for one, so that no file makes the search long.
const MOST_TRIED: usize = 256;

/// The suffixes of a file's `copy` commands. What these copy is known only when they run.
#[derive(Default)]
pub(crate) struct Suffixes {
    all: BTreeSet<String>,
    lengths: BTreeSet<usize>,
}

impl Suffixes {
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn add(&mut self, suffix: &str) {
        self.lengths.insert(suffix.len());
        self.all.insert(suffix.to_owned());
    }

    /// The name, and then those of which it may be a copy, or a copy of a copy.
    pub(crate) fn stems<'a>(&self, name: &'a str) -> Vec<&'a str> {
        let (mut stems, mut next) = (vec![name], 0);
        while let Some(&name) = stems.get(next) {
            for length in self
                .lengths
                .iter()
                .take_while(|&&length| length <= name.len())
            {
                if let Some((stem, suffix)) = name.split_at_checked(name.len() - length)
                    && stems.len() < MOST_TRIED
                    && stems.iter().all(|known| known.len() != stem.len())
                    && self.all.contains(suffix)
                {
                    stems.push(stem);
                }
            }
            next += 1;
        }
        stems
    }
}
