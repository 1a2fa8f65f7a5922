use super::Scene;
use super::state::State;
use crate::Error;
use crate::hierarchy::Nodes;

/// A scene at one moment, to go back to with [`Scene::restore`]. The default is an empty scene.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    nodes: Nodes,
    state: State,
}

impl Snapshot {
    /// The bytes that taking it copies. Names, paths, handlers, models and all but the newest samples of histories are shared instead.
    pub fn size_in_bytes(&self) -> usize {
        let tables = &self.state.tables;
        let histories: usize = tables
            .recorders
            .iter()
            .map(|(_, recorder)| recorder.history.samples.size_in_bytes())
            .sum();
        let records = tables
            .model_records
            .iter()
            .map(|(_, record)| record.size_in_bytes());
        self.nodes.size_in_bytes() + tables.size_in_bytes() + histories + records.sum::<usize>()
    }
}

/// # Snapshots
impl Scene {
    /// Copies everything that decides what happens next.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            nodes: self.hierarchy.nodes().clone(),
            state: self.state.clone(),
        }
    }

    /// [`snapshot`](Self::snapshot), into the buffers of an old one.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.nodes.clone_from(self.hierarchy.nodes());
        snapshot.state.clone_from(&self.state);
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
        self.rederive();
        Ok(())
    }

    /// Works out again what snapshots and saved states leave out.
    pub(super) fn rederive(&mut self) {
        self.order.invalidate();
        let (scratch, tables) = (&mut self.scratch, &self.state.tables);
        scratch.redos.clear();
        scratch.landings.clear();
        for set in [
            &mut scratch.relinked,
            &mut scratch.jumping,
            &mut scratch.jumped,
            &mut scratch.socketed,
            &mut scratch.aimed_at,
        ] {
            set.clear();
        }
        for (node, _) in tables
            .followers
            .iter()
            .filter(|(_, follower)| follower.follow.extras().socket.is_some())
        {
            scratch.socketed.insert(node.index());
        }
        for node in tables.jumps.nodes() {
            scratch.jumping.insert(node.index());
        }
        for row in 0..tables.flights.len() {
            self.note_flight(self.state.tables.flights.nodes()[row].index());
        }
    }
}
