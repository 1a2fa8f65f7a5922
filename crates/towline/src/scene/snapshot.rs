use super::Scene;
use super::state::State;
use crate::hierarchy::Nodes;
use crate::store::PerNode;
use crate::{Error, NodeId};

/// A scene at one moment, to go back to with [`Scene::restore`]. The default is an empty scene.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    nodes: Nodes,
    state: State,
}

impl Snapshot {
    /// The bytes that taking it copies. Names, paths, handlers, models and all but the newest samples of histories are shared instead.
    pub fn size_in_bytes(&self) -> usize {
        self.nodes.size_in_bytes()
            + self.state.size_in_bytes()
            + self.state.drivers.bytes_beside_tables()
            + self.state.shared.bytes_beside_tables()
    }
}

/// # Snapshots
impl Scene {
    /// Copies everything that decides what happens next.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            nodes: self.hierarchy.nodes().clone(),
            state: self.whole_state(),
        }
    }

    /// [`snapshot`](Self::snapshot), into the buffers of an old one.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.nodes.clone_from(self.hierarchy.nodes());
        snapshot.state.clone_from(&self.state);
        snapshot.state.moved = self.moved_since_placed();
    }

    /// Goes back to a snapshot, after which the same calls give the same bits and the same handles.
    ///
    /// Handles made since the snapshot are void, and will be given out again. The change list
    /// tells what moved, went and came back. Events that were not taken stay.
    ///
    /// # Errors
    ///
    /// [`Error::InsideCallback`].
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.require_no_callback()?;
        self.hierarchy.stop_watching();
        self.hierarchy.restore(&snapshot.nodes);
        self.state.clone_from(&snapshot.state);
        self.scratch.outbox.clear();
        self.resume();
        Ok(())
    }

    pub(super) fn whole_state(&self) -> State {
        let mut state = self.state.clone();
        state.moved = self.moved_since_placed();
        state
    }

    fn moved_since_placed(&self) -> Vec<NodeId> {
        if self.hierarchy.is_watching() {
            self.hierarchy.moved()
        } else {
            Vec::new()
        }
    }

    /// Goes on from a state that has been restored or loaded.
    pub(super) fn resume(&mut self) {
        self.order.invalidate();
        let moved = std::mem::take(&mut self.state.moved);
        if self.is_placed() {
            self.hierarchy.start_watching();
            for node in moved {
                if let Some(slot) = self.hierarchy.slot(node) {
                    self.hierarchy.note_moved(slot);
                }
            }
        }
    }
}
