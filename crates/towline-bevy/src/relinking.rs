//! What a `Transform` means in a frame in which its entity's parents change.
//!
//! A free entity's is Bevy's own, and is read with its last `ChildOf`. An attached one's is a result,
//! or a pose that is given with a link. So it is noted as each change of `ChildOf` finds it, and
//! these *stretches* of the frame are read in turn.

use std::collections::VecDeque;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::convert::copy_edits;
use crate::inbox::{Inbox, Note, post};
use crate::interpolate::lift_one;
use crate::kinds::has;
use crate::links::above;
use crate::{AttachedTo, Tracked, cloning};

/// What has happened since the last read to an entity that is attached, or whose `AttachedTo` changes.
#[derive(Default)]
pub(crate) struct Relinking {
    /// The last change of `AttachedTo` in this stretch.
    link: Option<LinkChange>,
    /// Whether the last of all keeps the local pose, which a `Transform` then stands for in any frame.
    keeps_local: bool,
    /// Whether its `AttachedTo` has been removed.
    pub(crate) has_left: bool,
    /// The last change of `ChildOf`.
    frame: Option<FrameChange>,
    /// The `ChildOf` parent before the first change, if there has been one.
    pub(crate) first_parent: Option<Option<Entity>>,
    /// The stretches that have ended.
    pub(crate) stretches: VecDeque<Written>,
}

#[derive(Clone, Copy)]
struct LinkChange {
    /// Commands that are applied together share a tick, and no system has it.
    tick: Tick,
    /// The `Transform` then, and whether that was written in the same tick.
    found: (Transform, bool),
}

#[derive(Clone, Copy)]
struct FrameChange {
    tick: Tick,
    /// The `Transform` that leaves the entity where it is. `None` if one came with the change.
    unmoved: Option<Transform>,
    /// What Bevy's `in_place` calls go on to write. It is from the last frame that was drawn.
    in_place: Option<Transform>,
}

/// What the game has written to a `Transform` in one stretch.
#[derive(Clone, Copy)]
pub(crate) enum Written {
    /// It was written over with the next change of `ChildOf`.
    Lost,
    /// An edit to the first value, or to the one that was last read or written.
    Edit(Option<Transform>, Transform),
    /// A pose that came with a change of `AttachedTo`.
    WithLink(Transform),
    /// A pose that came with a change of `ChildOf`, and is in the new frame.
    WithFrame(Transform),
}

impl Written {
    pub(crate) fn transform(self) -> Option<Transform> {
        match self {
            Self::Lost => None,
            Self::Edit(_, own) | Self::WithLink(own) | Self::WithFrame(own) => Some(own),
        }
    }
}

/// An entity's `Transform`, and when it was last written.
pub(crate) fn transform_of(world: &World, entity: Entity) -> Option<(Transform, Tick)> {
    let own = world.get_entity(entity).ok()?.get_ref::<Transform>()?;
    Some((*own, own.last_changed()))
}

impl Relinking {
    pub(crate) fn note_link(
        &mut self,
        own: Option<(Transform, Tick)>,
        tick: Tick,
        keeps_local: bool,
    ) {
        self.link = own.map(|(own, written)| {
            let (own, is_written) = self.without_in_place(own, written);
            let came_earlier = self.link.is_some_and(|link| link.found.1);
            let found = (own, came_earlier || is_written && written == tick);
            LinkChange { tick, found }
        });
        self.keeps_local = keeps_local;
    }

    /// The `Transform` with no more than the game's own edits, and whether it has written any.
    fn without_in_place(&self, own: Transform, written: Tick) -> (Transform, bool) {
        let Some(FrameChange {
            tick,
            unmoved: Some(unmoved),
            in_place,
        }) = self.frame
        else {
            return (own, true);
        };
        let gap = |other: &Transform| own.translation.distance_squared(other.translation);
        let was_called = |in_place: &Transform| match written == tick {
            true => own == *in_place,
            false => gap(in_place) <= gap(&unmoved),
        };
        let mut edited = own;
        if let Some(in_place) = in_place.filter(was_called) {
            edited = unmoved;
            copy_edits(&mut edited, &in_place, &own);
        }
        (edited, edited != unmoved)
    }

    /// Ends a stretch.
    pub(crate) fn end(&mut self, (own, written): (Transform, Tick)) {
        let (own, is_written) = self.without_in_place(own, written);
        let came_with = |link: LinkChange| link.found.1 || is_written && written == link.tick;
        let is_first = self.stretches.is_empty();
        self.stretches
            .push_back(match self.frame.filter(|_| !is_first) {
                _ if self.link.take().is_some_and(came_with) => Written::WithLink(own),
                None => Written::Edit(None, own),
                Some(FrameChange {
                    unmoved: Some(unmoved),
                    tick,
                    ..
                }) if !is_written || written != tick => Written::Edit(Some(unmoved), own),
                Some(_) => Written::WithFrame(own),
            });
    }
}

pub(crate) fn child_of_added(
    event: On<Add<ChildOf>>,
    ticks: SystemChangeTick,
    world: DeferredWorld,
) {
    child_of_changed(world, event.entity, None, ticks.this_run());
}

pub(crate) fn child_of_discarded(
    event: On<Discard<ChildOf>>,
    ticks: SystemChangeTick,
    world: DeferredWorld,
) {
    let from = world.get(event.entity).map(ChildOf::parent);
    child_of_changed(world, event.entity, from, ticks.this_run());
}

fn child_of_changed(mut world: DeferredWorld, entity: Entity, from: Option<Entity>, tick: Tick) {
    let is_pending = |inbox: &Inbox| inbox.relinkings.contains_key(&entity);
    if has::<AttachedTo>(&world, entity) || world.get_resource().is_some_and(is_pending) {
        // This runs before the call that changed the `ChildOf` returns.
        (world.commands()).queue(move |world: &mut World| _ = reframe(world, entity, from, tick));
    } else if has::<Tracked>(&world, entity) {
        post(&mut world, entity, Note::FrameChanged);
    }
    cloning::child_of_changed(&mut world, entity);
}

fn reframe(world: &mut World, entity: Entity, from: Option<Entity>, tick: Tick) -> Option<()> {
    let child_of = world.get_entity(entity).ok()?.get_ref::<ChildOf>();
    let (to, tick) = child_of.map_or((None, tick), |own| (Some(own.parent()), own.last_changed()));
    lift_one(&mut world.into(), entity);
    let Some((own, written)) = transform_of(world, entity) else {
        post(&mut world.into(), entity, Note::FrameChanged);
        return None;
    };
    let moved = (composed(world, from) * own).reparented_to(&composed(world, to));
    let (in_place, now) = (in_place(world, entity, to), world.change_tick());

    let inbox = world.get_resource_mut::<Inbox>()?.into_inner();
    let relinking = inbox.relinkings.entry(entity).or_default();
    let (edited, is_written) = relinking.without_in_place(own, written);
    let keeps_local = relinking.keeps_local;
    let is_links = relinking.link.is_some_and(|link| link.found.0 == edited);
    let unmoved = if keeps_local {
        // Observers have moved the tick on, but a `Transform` that comes next still goes with the link.
        if let Some(link) = relinking.link.as_mut().filter(|link| link.tick == tick) {
            link.found.1 |= is_written && written == tick;
            link.tick = now;
        }
        Some(edited)
    } else if written == tick && is_written && !is_links {
        relinking.link = None;
        relinking.stretches.push_back(Written::Lost);
        None
    } else {
        relinking.end((own, written));
        Some(if moved.is_finite() { moved } else { own })
    };
    relinking.first_parent.get_or_insert(from);
    relinking.frame = Some(FrameChange {
        tick: now,
        unmoved,
        in_place,
    });
    inbox
        .notes
        .push((entity, Note::Reframed { to, keeps_local }));
    // So whatever else is written in this frame has the new meaning too.
    world.get_mut::<Transform>(entity)?.set_if_neq(unmoved?);
    Some(())
}

/// The world pose that an entity's `Transform` and those above it give now.
fn composed(world: &World, entity: Option<Entity>) -> GlobalTransform {
    let upward = entity
        .into_iter()
        .flat_map(|entity| std::iter::once(entity).chain(above(world, entity)));
    let transforms = upward.map_while(|entity| world.get::<Transform>(entity));
    transforms.fold(GlobalTransform::IDENTITY, |below, &own| own * below)
}

fn in_place(world: &World, entity: Entity, parent: Option<Entity>) -> Option<Transform> {
    let own = world.get::<GlobalTransform>(entity)?;
    Some(match parent {
        Some(parent) => own.reparented_to(world.get(parent)?),
        None => own.compute_transform(),
    })
}
