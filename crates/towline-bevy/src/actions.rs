//! Commands as data, given now or by a handler.

use towline::Command;

use crate::Inherit;
use crate::fields::*;

/// Any of the core's commands, for [`TowlineCommands::act`](crate::TowlineCommands::act) or a [`Handler`].
pub type Action = towline_host::Action<Entity>;

/// An [`Action`] that runs in the very step in which its entity raises an event.
pub type Handler = towline_host::Handler<Entity>;

/// The entity's [`Handler`]s, which run in this order. They replace any that `edit_scene` has added.
///
/// Insert another to change them.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[component(immutable, map_entities)]
#[component(on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
pub struct Handlers(pub Vec<Handler>);

impl MapEntities for Handlers {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for handler in &mut self.0 {
            *handler = handler.map(|entity| mapper.get_mapped(entity));
        }
    }
}

impl Setting for Handlers {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let mut handlers = Vec::new();
        for handler in value.into_iter().flat_map(|own| &own.0) {
            let action = at.resolve(handler.action());
            handlers.push(handler.map(|entity| at.track(entity)).with_action(action));
        }
        let Towline { roster, scene, .. } = at.towline;
        roster.set_handlers(scene, at.node, handlers)
    }

    fn resume(&self, at: &mut Resolver) {
        (self.0.iter()).for_each(|handler| _ = at.resolve(handler.action()));
    }
}

impl Resolver<'_> {
    fn resolve(&mut self, action: &Action) -> towline_host::Action<NodeId> {
        let inherit = Inherit::channels(self.world.get(action.subject().unwrap_or(self.entity)));
        let action = action.map(|entity| self.track(entity)).or_inherit(inherit);
        if let Some(other) = action.other() {
            self.want_socket(other, action.socket());
        }
        action
    }

    pub(crate) fn act(&mut self, action: &Action) -> Outcome {
        match (action.link(), action.other()) {
            (Some(how), Some(parent)) => return self.attach(parent, how.clone()),
            (Some(how), None) => return self.detach(how.clone()),
            _ => {}
        }
        let action = self.resolve(action);
        let form = action.form();
        if action.needs_model()
            || matches!(
                form,
                Some(
                    Command::SetRig { .. }
                        | Command::SetRailSpeed { .. }
                        | Command::AddSample { .. }
                )
            )
        {
            self.towline.given.actions.push((self.node, action));
            return Ok(());
        }
        action.run(&mut self.towline.scene, self.node)?;
        match form {
            Some(Command::Teleport { .. } | Command::TeleportTurned { .. })
            | Some(Command::BlendTo { seconds: 0.0, .. }) => self.towline.note_jump(self.entity),
            Some(Command::Own { .. }) => self.towline.roster.relink(self.node),
            _ => {}
        }
        Ok(())
    }
}

impl Towline {
    /// Runs the actions that have waited for the components which they change.
    pub(crate) fn act_late(&mut self) {
        for (node, action) in std::mem::take(&mut self.given.actions) {
            if let Some(waiting) = self
                .models
                .waiting_for(node)
                .filter(|_| action.needs_model())
            {
                waiting.push(action);
            } else if let Some(entity) = self.entity(node) {
                let outcome = self.as_if_awake(&[node], |own| action.run(&mut own.scene, node));
                self.settle(entity, outcome);
            }
        }
    }
}
