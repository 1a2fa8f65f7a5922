//! Commands as data.

use hecs::Entity;

use crate::Towline;
use crate::settings::{Outcome, Resolver, Setting};

/// Any of the core's commands, for [`Towline::act`] or a [`Handler`].
pub type Action = towline_host::Action<Entity>;

/// An [`Action`] that runs in the very step in which its entity raises an event.
pub type Handler = towline_host::Handler<Entity>;

/// The entity's [`Handler`]s, which run in this order. They replace any that `edit_scene` has added.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Handlers(pub Vec<Handler>);

impl Setting for Handlers {
    fn apply(value: Option<Self>, mut at: Resolver) -> Outcome {
        let resolve = |handler: Handler| handler.map(|entity| at.track(entity));
        let handlers = value
            .unwrap_or_default()
            .0
            .into_iter()
            .map(resolve)
            .collect();
        let Towline { roster, scene, .. } = at.towline;
        roster.set_handlers(scene, at.node, handlers)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        for handler in &mut self.0 {
            *handler = handler.map(&mut *map);
        }
    }
}
