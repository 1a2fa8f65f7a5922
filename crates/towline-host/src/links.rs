use towline::{Error, Keep, NodeId, Scene};

use crate::Roster;

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Attaches a node to `parent`, or to a socket of it.
    ///
    /// # Errors
    ///
    /// As [`Scene::attach`].
    pub fn attach(
        &mut self,
        scene: &mut Scene,
        node: NodeId,
        parent: NodeId,
        socket: Option<&str>,
        keep: Keep,
    ) -> Result<(), Error> {
        match socket {
            Some(name) => scene.attach_to_socket(node, parent, name, keep)?,
            None => scene.attach(node, parent, keep)?,
        }
        if let Some(record) = self.get_mut(node) {
            record.socket = socket.map(|name| Box::new((parent, name.into())));
        }
        self.relink(node);
        Ok(())
    }

    /// The entity that a node rides, and the socket of it: what its components should say.
    pub fn link_of<'a>(&self, scene: &'a Scene, node: NodeId) -> Option<(E, Option<&'a str>)> {
        let parent = scene.parent(node)?;
        if let Some(name) = scene.awaited_socket(node) {
            return Some((self.entity(scene, parent)?, Some(name)));
        }
        let (name, above) = (scene.name(parent), || scene.spatial().ancestors(parent));
        if let Some((model, socket)) = self.get(node)?.socket.as_deref()
            && name == Some(socket)
            && above().any(|node| node == *model)
        {
            return Some((self.entity(scene, *model)?, name));
        }
        match self.entity(scene, parent) {
            Some(parent) => Some((parent, None)),
            // A bone of one of the core's models has no entity.
            None => Some((above().find_map(|node| self.entity(scene, node))?, name)),
        }
    }
}

/// Makes the `pending` links, and returns those that are refused.
///
/// Links changed together may pass through a cycle on the way to a sound tree, so a cycle is
/// refused only after a round in which nothing else went through.
pub fn link_in_rounds<T>(
    mut pending: Vec<T>,
    mut link: impl FnMut(&T) -> Result<(), Error>,
) -> Vec<(T, Error)> {
    let mut refused = Vec::new();
    loop {
        let (before, mut cycles) = (pending.len(), Vec::new());
        for item in pending {
            match link(&item) {
                Ok(()) => {}
                Err(error @ Error::Cycle { .. }) => cycles.push((item, error)),
                Err(error) => refused.push((item, error)),
            }
        }
        if cycles.len() == before {
            refused.extend(cycles);
            return refused;
        }
        pending = cycles.into_iter().map(|(item, _)| item).collect();
    }
}
