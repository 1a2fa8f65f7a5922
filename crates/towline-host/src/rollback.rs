//! Which entity stands for which after a rollback.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use towline::Error;

/// The entities that a restore has made and removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restored<E> {
    revived: Vec<(E, E)>,
    despawned: Vec<E>,
}

impl<E> Restored<E> {
    #[doc(hidden)]
    pub fn new(revived: Vec<(E, E)>, despawned: Vec<E>) -> Self {
        Self { revived, despawned }
    }

    /// Each entity of the snapshot that had died, with the one that was spawned in its place. That
    /// has towline's components only.
    pub fn revived(&self) -> &[(E, E)] {
        &self.revived
    }

    /// The entities that had been spawned since the snapshot.
    pub fn despawned(&self) -> &[E] {
        &self.despawned
    }
}

/// The entity that has taken each one's place, remembered so that older snapshots find it too.
#[derive(Clone)]
pub struct Successors<E>(BTreeMap<E, E>);

impl<E> Default for Successors<E> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<E: Copy + Ord + Debug> Successors<E> {
    /// Who stands for each of `entities` now: the caller's `choice` if that is another entity, and
    /// else its last successor or itself. Those whom nobody living stands for are left out.
    ///
    /// # Errors
    ///
    /// [`Error::Rollback`] if two would be the same entity.
    pub fn find(
        &self,
        entities: impl Iterator<Item = E>,
        mut choice: impl FnMut(E) -> E,
        exists: impl Fn(E) -> bool,
    ) -> Result<BTreeMap<E, E>, Error> {
        let (mut found, mut taken) = (BTreeMap::new(), BTreeSet::new());
        for old in entities {
            let chosen = Some(choice(old)).filter(|&chosen| chosen != old);
            let candidates = [chosen, self.0.get(&old).copied(), Some(old)];
            if let Some(new) = candidates.into_iter().flatten().find(|&new| exists(new)) {
                if !taken.insert(new) {
                    let cause = format!("two entities of the snapshot are both mapped to {new:?}");
                    return Err(Error::Rollback(cause));
                }
                found.insert(old, new);
            }
        }
        Ok(found)
    }

    /// Takes note of who stands for whom after a restore, and forgets successors that have died without one.
    pub fn remember(&mut self, mapping: &BTreeMap<E, E>, exists: impl Fn(E) -> bool) {
        let changed = || mapping.iter().filter(|(old, new)| old != new);
        // Other snapshots may know an entity by the name of its last successor.
        let replaced = changed().filter_map(|(old, &new)| Some((*self.0.get(old)?, new)));
        let mut moves: BTreeMap<E, E> = replaced.collect();
        moves.extend(changed());
        for successor in self.0.values_mut() {
            *successor = *moves.get(successor).unwrap_or(successor);
        }
        self.0.extend(moves);
        self.0.retain(|old, new| old != new && exists(*new));
    }
}
