use super::Scene;
use super::state::State;
use crate::Error;
use crate::hierarchy::Nodes;
use crate::store::PerNode;

/// A scene at one moment, to go back to with [`Scene::restore`]. The default is an empty scene.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    nodes: Nodes,
    state: State,
    /// The marks of the scene's events and of its warnings.
    raised: [u64; 2],
}

impl Snapshot {
    /// The bytes that taking it copies. Names, paths, handlers, models and all but the newest samples of histories are shared instead.
    pub fn size_in_bytes(&self) -> usize {
        self.nodes.size_in_bytes()
            + self.state.size_in_bytes()
            + self.state.driving.drivers.bytes_beside_tables()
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
            raised: [self.events.mark(), self.warnings.mark()],
        }
    }

    /// [`snapshot`](Self::snapshot), into the buffers of an old one.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.nodes.clone_from(self.hierarchy.nodes());
        snapshot.state.clone_from(&self.state);
        snapshot.state.moved = self.hierarchy.moved();
        snapshot.raised = [self.events.mark(), self.warnings.mark()];
    }

    /// Goes back to a snapshot, after which the same calls give the same bits and the same handles.
    ///
    /// Handles made since the snapshot are void, and will be given out again. The change list
    /// tells what moved, went and came back. Untaken events and warnings from after the snapshot
    /// are dropped, as a replay raises them again.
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
        self.events.drop_since(snapshot.raised[0]);
        self.warnings.drop_since(snapshot.raised[1]);
        self.resume();
        Ok(())
    }

    pub(super) fn whole_state(&self) -> State {
        let mut state = self.state.clone();
        state.moved = self.hierarchy.moved();
        state
    }

    /// Goes on from a state that has been restored or loaded.
    pub(super) fn resume(&mut self) {
        self.order.invalidate();
        let moved = std::mem::take(&mut self.state.moved);
        if self.is_placed() || self.state.is_settled {
            self.hierarchy.start_watching();
            for node in moved {
                self.hierarchy.note_moved(node.index());
            }
        }
    }
}
