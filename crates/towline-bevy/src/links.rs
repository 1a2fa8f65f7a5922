//! The components of the two hierarchies.

use std::borrow::Cow;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;

use crate::fields::*;
use crate::{cloning, inbox};

/// Marks an entity that has a node in towline's scene. No other entity costs the plugin anything.
///
/// Every towline component brings it along, and the plugin adds it to the entities they name and
/// to their `ChildOf` ancestors. Add it yourself to have a rollback restore an entity that has no
/// other. It lasts as long as the entity: if it is removed, the plugin puts it back.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_add = inbox::tracked, on_remove = inbox::untracked)]
#[component(clone_behavior = Custom(cloning::clone_tracked))]
pub struct Tracked;

/// Makes this entity ride another, without dying with it: see [`OwnedBy`] for that.
///
/// Inserting it keeps the local pose, as inserting `ChildOf` does: the entity's `Transform` becomes
/// its [`LocalTransform`], unless it has one and the `Transform` is not inserted along with this.
/// From then on its `Transform` shows the result. The other modes are in [`TowlineCommands::attach_to`](crate::TowlineCommands::attach_to).
///
/// When it is removed, or the parent is despawned, the entity stays where it is. A link that would
/// close a cycle is undone, with a `Refused` event.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Attachments)]
#[component(on_insert = inbox::attached, on_remove = inbox::detached)]
#[require(Tracked)]
pub struct AttachedTo(#[entities] pub Entity);

/// The entities that are [`AttachedTo`] this one. Bevy keeps it up to date.
#[derive(Component, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Debug, PartialEq, Default)]
#[relationship_target(relationship = AttachedTo)]
pub struct Attachments(Vec<Entity>);

/// Narrows [`AttachedTo`] to the parent's descendant of this `Name`, such as a glTF bone.
///
/// Until that descendant exists the entity waits, placed as a root, and again if a swap or a reload
/// despawns it. `Attached` is sent when it is found, and `SocketMissing` if the model arrives without
/// it. It goes when the link ends, and with a new `AttachedTo` unless that entity has the socket too.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(immutable, on_insert = inbox::socket_given, on_remove = inbox::attached)]
pub struct Socket(Cow<'static, str>);

impl Socket {
    /// The socket of this name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }

    /// The name that is looked for.
    pub fn name(&self) -> &str {
        &self.0
    }
}

/// An attached entity's pose in its parent's frame. Edit it to move the entity on its parent.
///
/// The plugin adds it on attaching, keeps it current, and removes it on detaching.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_insert = inbox::local_given, clone_behavior = Custom(cloning::clone_local))]
#[require(Transform)]
pub struct LocalTransform(pub Transform);

derefs!(LocalTransform.0: Transform);

/// Despawns this entity together with another, wherever either is. The owner needs no `Transform`.
///
/// Linked cloning of the owner clones it too. A link that would close a cycle is undone, with a
/// `Refused` event.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Owns)]
#[component(on_insert = cloning::owner_given, on_discard = cloning::owner_discarded)]
#[component(on_remove = inbox::owner_removed)]
#[require(Tracked)]
pub struct OwnedBy(#[entities] pub Entity);

/// The entities that are [`OwnedBy`] this one. Bevy keeps it up to date.
#[derive(Component, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Debug, PartialEq, Default)]
#[relationship_target(relationship = OwnedBy)]
#[component(on_despawn = despawn_owned)]
#[require(cloning::Belongings)]
pub struct Owns(Vec<Entity>);

// Bevy's `linked_spawn` recurses, and a long chain would overflow the stack.
fn despawn_owned(mut world: DeferredWorld, HookContext { entity: root, .. }: HookContext) {
    let mut doomed = vec![root];
    let mut next = 0;
    while let Some(&owner) = doomed.get(next) {
        next += 1;
        if let Some(owns) = world.get::<Owns>(owner) {
            // A cycle that the plugin has yet to refuse can only lead back to the root.
            doomed.extend(owns.iter().filter(|&owned| owned != root));
        }
    }
    for &owned in doomed[1..].iter().rev() {
        world.commands().entity(owned).try_despawn();
    }
}

/// No entity is this far below another. It bounds the climb through a `ChildOf` cycle.
const DEEPEST: usize = 4096;

/// The entity's `ChildOf` ancestors, nearest first.
pub(crate) fn above(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&child: &Entity| world.get(child).map(ChildOf::parent);
    std::iter::successors(parent(&entity), parent).take(DEEPEST)
}
