use super::Channels;
use crate::hierarchy::Hierarchy;
use crate::store::Bits;

impl Hierarchy {
    /// Gives every channel to each node that has been composed, which leaves none to pass down.
    pub(crate) fn assume_all_channels(&mut self) {
        self.update();
        let (changes, metas) = (&self.changes, &mut self.nodes.metas[..]);
        for (index, word) in changes.earlier.words().chain(changes.recent.words()) {
            if word == u64::MAX {
                let all = &mut metas[index * 64..][..64];
                all.iter_mut()
                    .for_each(|meta| meta.channels |= Channels::ALL);
            } else {
                Bits::slots(index, word)
                    .for_each(|slot| metas[slot as usize].channels |= Channels::ALL);
            }
        }
    }
}
