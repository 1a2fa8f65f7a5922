//! Cloning links, and linked cloning of what an entity owns.
//!
//! Bevy clones a relationship's entities only if it also despawns them, which it does by recursion.
//! And it would clone one twice that is owned as well as a `ChildOf` descendant.

use bevy_ecs::component::component_clone_via_clone;
use bevy_ecs::entity::{ComponentCloneCtx, EntityIndexSet, SourceComponent};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_ecs::world::DeferredWorld;

use crate::arrivals::note_clone;
use crate::inbox::{Inbox, Note, post};
use crate::kinds::has;
use crate::links::above;
use crate::{AttachedTo, LocalTransform, OwnedBy, Socket, Tracked};

/// The entities that this one owns, but for its `ChildOf` descendants.
#[derive(Component, Default)]
#[component(clone_behavior = Custom(clone_belongings))]
pub(crate) struct Belongings(EntityIndexSet);

fn clone_belongings(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    let own = source
        .read::<Belongings>()
        .filter(|_| context.linked_cloning());
    for &owned in own.into_iter().flat_map(|own| own.0.iter()) {
        if context.entity_mapper().get_mapped(owned) == owned {
            context.queue_entity_clone(owned);
        }
    }
}

/// A clone goes on from the state of its original.
pub(crate) fn clone_tracked(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    component_clone_via_clone::<Tracked>(source, context);
    let (original, clone) = (context.source(), context.target());
    context.queue_deferred(move |world, mapper| note_clone(world, mapper, original, clone));
}

/// A clone of an entity that has just left its parent gets nothing that is left over from that link.
pub(crate) fn clone_local(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    component_clone_via_clone::<LocalTransform>(source, context);
    let (original, clone) = (context.source(), context.target());
    context.queue_deferred(move |world, _| {
        let has_left = |inbox: &Inbox| {
            inbox
                .relinkings
                .get(&original)
                .is_some_and(|own| own.has_left)
        };
        if world.get_resource().is_some_and(has_left) && !has::<AttachedTo>(world, original) {
            let remove = |mut clone: EntityWorldMut| _ = clone.remove::<(LocalTransform, Socket)>();
            world.commands().entity(clone).queue_silenced(remove);
        }
    });
}

pub(crate) fn owner_given(mut world: DeferredWorld, hook: HookContext) {
    post(&mut world, hook.entity, Note::OwnerChanged);
    child_of_changed(&mut world, hook.entity);
    if let RelationshipHookMode::RunIfNotLinked = hook.relationship_hook_mode {
        (world.commands()).queue(move |world: &mut World| _ = join_siblings(world, hook.entity));
    }
}

pub(crate) fn owner_discarded(mut world: DeferredWorld, hook: HookContext) {
    if let Some(&OwnedBy(owner)) = world.get(hook.entity)
        && let Some(mut belongings) = world.get_mut::<Belongings>(owner)
    {
        belongings.0.swap_remove(&hook.entity);
    }
}

pub(crate) fn child_of_changed(world: &mut DeferredWorld, entity: Entity) {
    if world.get::<OwnedBy>(entity).is_some() {
        (world.commands()).queue(move |world: &mut World| _ = enlist(world, entity));
    }
}

fn enlist(world: &mut World, entity: Entity) -> Option<()> {
    let &OwnedBy(owner) = world.get(entity)?;
    let is_below = above(world, entity).any(|ancestor| ancestor == owner);
    let mut owner = world.get_entity_mut(owner).ok()?;
    let mut belongings = owner.entry::<Belongings>().or_default().into_mut();
    _ = match is_below {
        true => belongings.0.swap_remove(&entity),
        false => belongings.0.insert(entity),
    };
    Some(())
}

/// Bevy takes a linked clone to be among its parent's `Children`, also if that parent was not cloned.
fn join_siblings(world: &mut World, entity: Entity) -> Option<()> {
    let &ChildOf(parent) = world.get(entity)?;
    let mut siblings = world.get::<Children>(parent).into_iter().flatten().rev();
    if !siblings.any(|&sibling| sibling == entity) && world.get_entity(parent).is_ok() {
        world.entity_mut(entity).insert(ChildOf(parent));
    }
    Some(())
}
