use towline::{Attach, Error, Keep, NodeId, Scene};

use crate::Roster;

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Attaches or detaches a node.
    ///
    /// # Errors
    ///
    /// As [`Scene::attach_with`].
    pub fn attach(&mut self, scene: &mut Scene, node: NodeId, how: &Attach) -> Result<(), Error> {
        let same_parent = how
            .parent()
            .filter(|&parent| scene.parent(node) == Some(parent));
        scene.attach_with(node, how)?;
        // No event will say that it has begun to wait.
        if let Some(parent) = same_parent.filter(|_| scene.awaited_socket(node).is_some()) {
            self.waiting.insert(node, parent);
        }
        self.relink(node);
        Ok(())
    }

    /// The entity that a node rides, and the socket of it: what its components should say.
    pub fn link_of<'a>(&self, scene: &'a Scene, node: NodeId) -> Option<(E, Option<&'a str>)> {
        let parent = scene.parent(node)?;
        let above = || scene.spatial().ancestors(node);
        if let Some((model, name)) = scene.socket_link(node)
            && let Some(entity) = self.entity(scene, model)
            && above().any(|node| node == model)
        {
            return Some((entity, Some(name)));
        }
        match self.entity(scene, parent) {
            Some(parent) => Some((parent, None)),
            // A bone of one of the core's models has no entity.
            None => {
                let model = above().find_map(|node| self.entity(scene, node))?;
                Some((model, scene.name(parent)))
            }
        }
    }
}

/// Despawns a node. Whatever rode it, or one that it owned, as a socket of a model that `survives`
/// keeps its local pose and waits for the next socket of that name.
///
/// # Errors
///
/// As [`Scene::despawn`].
pub fn despawn_keeping_riders(
    scene: &mut Scene,
    node: NodeId,
    survives: impl Fn(&Scene, NodeId) -> bool,
) -> Result<(), Error> {
    let dying = std::iter::once(node).chain(scene.ownership().descendants(node));
    let riders = dying.flat_map(|bone| scene.children(bone));
    let riders = Vec::from_iter(riders.filter_map(|rider| {
        let (model, name) = scene
            .socket_link(rider)
            .filter(|link| survives(scene, link.0))?;
        let how = Attach::to(model)
            .socket(name)
            .keep(Keep::Local)
            .inherit(scene.inherit(rider)?);
        let input = scene.input_pose(rider);
        Some((rider, input.into_iter().fold(how, Attach::pose)))
    }));
    scene.despawn(node)?;
    for (rider, how) in riders {
        // Either may have died with the node.
        _ = scene.attach_with(rider, &how);
    }
    Ok(())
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
