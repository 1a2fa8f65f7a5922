//! Components that stand for one setting of a node, and how a change to one is noticed.

use hecs::{Component, Entity, With, Without, World};
use towline::{
    Axes, Collider, Error, Gate, Helm, Inherit, NodeId, Obstacle, Rail, Remote, Surface, Trail,
    Velocity,
};

use crate::rollback::{Kept, holders, keep};
#[cfg(feature = "serde")]
use crate::saved::{Codec, Saveable};
use crate::{DRIVERS, Name, Owner, Parent, Socket, Towline};

#[cfg(not(feature = "serde"))]
use unsaved::{Codec, Saveable};

pub(crate) type Outcome = Result<(), Error>;

pub(crate) trait Setting: Component + Clone + PartialEq {
    /// Whether it can make the scene change the node's local pose.
    const DRIVES: bool = true;

    /// Makes the node agree with the component, or with its absence.
    fn apply(value: Option<Self>, at: Resolver) -> Outcome;

    /// Replaces the entities that it names.
    fn map_entities(&mut self, _map: &mut dyn FnMut(Entity) -> Entity) {}
}

/// The entity whose component is applied, and what turns other entities into nodes.
pub(crate) struct Resolver<'a> {
    pub(crate) towline: &'a mut Towline,
    pub(crate) world: &'a mut World,
    pub(crate) entity: Entity,
    pub(crate) node: NodeId,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(towline: &'a mut Towline, world: &'a mut World, entity: Entity) -> Self {
        Self {
            node: towline.track(world, entity),
            towline,
            world,
            entity,
        }
    }

    pub(crate) fn track(&mut self, entity: Entity) -> NodeId {
        self.towline.track(self.world, entity)
    }
}

/// The component as the scene last heard it. Being a component itself, it lets hecs's archetypes
/// find additions and removals for free.
pub(crate) struct Seen<T>(pub(crate) T);

/// One [`Setting`], with its type erased.
pub(crate) struct Kind {
    /// Lists the entities whose component was added, changed or removed.
    pub(crate) scan: fn(&mut World) -> Vec<Entity>,
    /// Applies one entity's component if it differs from what was seen.
    pub(crate) read: fn(&mut Towline, &mut World, Entity) -> Outcome,
    /// Takes the component for seen.
    pub(crate) accept: fn(&mut World, Entity),
    pub(crate) forget: fn(&mut World, Entity),
    /// Lists the entities that have the component, or had it when it was last read.
    pub(crate) holders: fn(&mut World) -> Vec<Entity>,
    /// Copies every component of the kind.
    pub(crate) keep: fn(&mut World) -> Kept,
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub(crate) codec: Codec,
}

/// Without serde nothing is saved.
#[cfg(not(feature = "serde"))]
mod unsaved {
    pub(crate) use super::Setting as Saveable;

    pub(crate) struct Codec;

    impl Codec {
        pub(crate) const MODEL: Self = Self;

        #[expect(clippy::extra_unused_type_parameters)]
        pub(crate) const fn of<T>() -> Self {
            Self
        }
    }
}

impl Kind {
    pub(crate) const MODEL: Self = Self::saved_by::<towline::Model>(Codec::MODEL);

    pub(crate) const fn of<T: Saveable>() -> Self {
        Self::saved_by::<T>(Codec::of::<T>())
    }

    const fn saved_by<T: Setting>(codec: Codec) -> Self {
        Self {
            codec,
            scan: scan::<T>,
            read: read::<T>,
            accept: accept::<T>,
            forget: |world, entity| _ = world.remove_one::<Seen<T>>(entity),
            holders: holders::<T>,
            keep: keep::<T>,
        }
    }
}

pub(crate) const LINKS: &[Kind] = &[
    Kind::of::<Name>(),
    Kind::of::<Owner>(),
    Kind::of::<Parent>(),
    Kind::of::<Socket>(),
    Kind::of::<Inherit>(),
];

pub(crate) fn kinds() -> impl Iterator<Item = &'static Kind> {
    LINKS.iter().chain(DRIVERS)
}

/// Sets or removes a component so that it will not be taken for an edit.
pub(crate) fn rewrite<T: Setting>(world: &mut World, entity: Entity, value: Option<T>) {
    if let Ok((now, seen)) = world.query_one_mut::<(Option<&T>, Option<&Seen<T>>)>(entity)
        && now == value.as_ref()
        && now == seen.map(|seen| &seen.0)
    {
        return;
    }
    match value {
        Some(value) => _ = world.insert(entity, (Seen(value.clone()), value)),
        None => {
            _ = world.remove_one::<T>(entity);
            _ = world.remove_one::<Seen<T>>(entity);
        }
    }
}

/// Whether the component has an edit that the scene has yet to hear of.
pub(crate) fn is_unread<T: Setting>(world: &mut World, entity: Entity) -> bool {
    world
        .query_one_mut::<(Option<&T>, Option<&Seen<T>>)>(entity)
        .is_ok_and(|(now, seen)| differs(now, seen.map(|seen| &seen.0)))
}

// A value with a NaN in it equals nothing, itself included, and is to be refused only once.
#[allow(clippy::eq_op)]
#[inline]
fn differs<T: PartialEq>(now: T, seen: T) -> bool {
    now != seen && (now == now || seen == seen)
}

fn scan<T: Setting>(world: &mut World) -> Vec<Entity> {
    let mut found = Vec::new();
    for (entity, now, seen) in world.query_mut::<(Entity, &T, &Seen<T>)>() {
        if differs(now, &seen.0) {
            found.push(entity);
        }
    }
    type Only<'a, Has, Lacks> = Without<With<Entity, &'a Has>, &'a Lacks>;
    found.extend(world.query_mut::<Only<T, Seen<T>>>());
    found.extend(world.query_mut::<Only<Seen<T>, T>>());
    found
}

fn read<T: Setting>(towline: &mut Towline, world: &mut World, entity: Entity) -> Outcome {
    if !is_unread::<T>(world, entity) {
        return Ok(());
    }
    let at = Resolver::new(towline, world, entity);
    if T::DRIVES {
        at.towline.roster.mark_driven(at.node);
    }
    let value = at.world.query_one_mut::<&T>(entity).ok().cloned();
    T::apply(value, at)?;
    accept::<T>(world, entity);
    Ok(())
}

pub(crate) fn accept<T: Setting>(world: &mut World, entity: Entity) {
    match world.query_one_mut::<(&T, Option<&mut Seen<T>>)>(entity) {
        Ok((now, Some(seen))) => seen.0.clone_from(now),
        Ok((now, None)) => {
            let seen = Seen(now.clone());
            _ = world.insert_one(entity, seen);
        }
        Err(_) => _ = world.remove_one::<Seen<T>>(entity),
    }
}

macro_rules! plain_settings {
    ($($component:ty => $setter:ident),* $(,)?) => {$(
        impl Setting for $component {
            fn apply(value: Option<Self>, at: Resolver) -> Outcome {
                at.towline.scene.$setter(at.node, value)
            }
        }
    )*};
}

plain_settings! {
    Axes => set_node_axes,
    Surface => set_surface,
    Gate => set_gate,
    Obstacle => set_obstacle,
    Velocity => set_velocity,
    Helm => set_helm,
    Trail => set_leader,
    Rail => set_rail,
    Collider => set_collider,
    Remote => set_remote,
}
