//! Looking up the bones and sockets that drivers name.

use super::Scene;
use crate::drivers::Listed;
use crate::runner::{Jobs, Sockets};
use crate::{Model, NodeId};

impl Sockets for Scene {
    fn is_alive(&self, node: NodeId) -> bool {
        self.contains(node)
    }

    fn socket(&self, model: NodeId, name: &str) -> Option<NodeId> {
        self.find_socket(model, name)
    }

    fn model_lacking(&self, node: NodeId, name: &str) -> Option<&Model> {
        self.model(node)
            .filter(|_| self.unexpanded_socket(node, name).is_none())
    }
}

/// # Missing sockets
impl Scene {
    /// Gives now each [`Warning::SocketMissing`](crate::Warning::SocketMissing) that the next step
    /// would, for a scene that has been loaded and is only to be checked. It changes nothing else.
    pub fn check_sockets(&mut self) {
        for slot in Vec::from_iter(self.state.driving.targets.waiting()) {
            self.look_up(self.id(slot), None);
        }
    }

    /// For a driver whose options on the node have been set: finds what they name, or waits for it.
    #[inline]
    pub(crate) fn bind_names<D: Listed>(&mut self, holder: NodeId) {
        let mut has_names = false;
        (self.state_of::<D>()).names(holder, &mut |_| has_names = true);
        if has_names {
            self.bind_found(holder, Some(D::RANK));
        }
    }

    /// Finds what has arrived, also anew if it has died, and warns of what a model lacks.
    #[inline]
    pub(super) fn bind_waiting_names(&mut self) {
        if self.state.driving.targets.any_waiting() {
            (self.state.driving.targets).take_waiting(&mut self.scratch.holders);
            while let Some(slot) = self.scratch.holders.pop_first() {
                self.bind_found(self.id(slot), None);
            }
        }
    }

    /// The node has a model, which may lack the sockets that its children wait for.
    pub(crate) fn note_new_model(&mut self, node: NodeId) {
        for child in self.state.waiting.all_at(node) {
            self.state.driving.targets.note_waiting(child.index());
        }
    }

    fn bind_found(&mut self, holder: NodeId, only: Option<u8>) {
        let mut unexpanded = Vec::new();
        self.drivers().names(holder, |_, name| {
            if !self.contains(name.node) {
                unexpanded.extend(self.unexpanded_socket(name.model, name.name));
            }
        });
        for (model, bone) in unexpanded {
            // A bone that cannot get a node is waited for.
            _ = self.expand_bones(model, &[bone]);
        }
        for (rank, found) in self.look_up(holder, only) {
            self.edit_drivers(|drivers, cx| drivers.bind(rank, holder, &found, cx));
        }
    }

    /// `Targets::look_up`, which also warns of the socket that the holder waits for as a child.
    fn look_up(&mut self, holder: NodeId, only: Option<u8>) -> Vec<(u8, Vec<NodeId>)> {
        let mut targets = std::mem::take(&mut self.state.driving.targets);
        let mut warnings = Vec::new();
        let news = targets.look_up(holder, only, self.drivers(), self, &mut warnings);
        if let Some((model, name)) = self.state.waiting.of(holder).filter(|_| only.is_none())
            && self.find_socket(model, name).is_none()
        {
            warnings.extend(targets.warning(holder, model, name, self));
        }
        self.state.driving.targets = targets;
        for warning in warnings {
            self.warnings.push(warning);
        }
        news
    }
}
