//! Giving the scene an entity's handlers, and again when a model that they play on has changed.

use std::collections::{BTreeMap, BTreeSet};

use towline::{Command, Error, NodeId, Scene};

use crate::{Handler, Roster};

/// The handlers of the nodes that have one which names a clip.
#[derive(Clone, Default)]
pub(crate) struct ClipHandlers {
    pub(crate) of_holder: BTreeMap<NodeId, Vec<Handler<NodeId>>>,
    /// Each model with a node whose handlers play on it.
    holders: BTreeSet<(NodeId, NodeId)>,
}

impl ClipHandlers {
    pub(crate) fn remember(&mut self, holder: NodeId, handlers: Vec<Handler<NodeId>>) {
        self.forget(holder);
        if models(holder, &handlers).next().is_some() {
            let pairs = models(holder, &handlers).map(|model| (model, holder));
            self.holders.extend(pairs);
            self.of_holder.insert(holder, handlers);
        }
    }

    pub(crate) fn forget(&mut self, holder: NodeId) {
        for model in models(holder, &self.of_holder.remove(&holder).unwrap_or_default()) {
            self.holders.remove(&(model, holder));
        }
    }
}

/// The nodes on which handlers play clips.
fn models(holder: NodeId, handlers: &[Handler<NodeId>]) -> impl Iterator<Item = NodeId> {
    let actions = handlers.iter().map(Handler::action);
    let plays = actions.filter(|action| action.form().is_none());
    plays.map(move |action| action.subject().unwrap_or(holder))
}

/// One that plays on a node without a model is left out.
fn install(scene: &mut Scene, holder: NodeId, handlers: &[Handler<NodeId>]) -> Result<(), Error> {
    let mut own = Vec::new();
    for handler in handlers {
        let command = match handler.action.command(scene, holder) {
            Err(Error::NoModel(_) | Error::NoSuchNode(_)) => continue,
            command => command?,
        };
        let plain = towline::Handler::new(handler.event, command);
        let named = (handler.name.iter()).fold(plain, |own, name| own.for_name(name));
        own.push((handler.other.into_iter()).fold(named, towline::Handler::for_other));
    }
    scene.set_handlers(holder, own)
}

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Replaces a node's handlers.
    ///
    /// # Errors
    ///
    /// A number is out of range, or a model lacks a clip. They are tried again on the next model.
    pub fn set_handlers(
        &mut self,
        scene: &mut Scene,
        node: NodeId,
        handlers: Vec<Handler<NodeId>>,
    ) -> Result<(), Error> {
        for action in handlers.iter().map(Handler::action) {
            let subject = action.subject().unwrap_or(node);
            self.note_handled(action.form(), subject);
        }
        let (outcome, own) = (install(scene, node, &handlers), &mut self.handlers);
        own.remember(node, handlers);
        outcome
    }

    /// A handler may give this command to `subject`.
    pub(crate) fn note_handled(&mut self, command: Option<&Command>, subject: NodeId) {
        self.mark_driven(subject);
        if let Some(Command::Own { .. }) = command {
            self.lend([subject]);
        }
    }

    /// Looks the clips of handlers up anew, and returns the entities whose handlers are refused.
    pub(crate) fn renew_handlers(&self, scene: &mut Scene, model: NodeId) -> Vec<(E, Error)> {
        let from = self.handlers.holders.range((model, FIRST)..);
        let renew = |&(_, holder): &(NodeId, NodeId)| {
            let error = install(scene, holder, &self.handlers.of_holder[&holder]).err()?;
            // The old ones hold the indices of another model's clips.
            _ = scene.clear_handlers(holder);
            Some((self.last_entity(holder)?, error))
        };
        from.take_while(|pair| pair.0 == model)
            .filter_map(renew)
            .collect()
    }
}

/// The lowest handle.
const FIRST: NodeId = NodeId::from_bits(1).unwrap();
