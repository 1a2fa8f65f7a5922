//! The point of the scene that root transforms are relative to, and moving it.

use std::collections::BTreeMap;

use bevy_ecs::component::Mutable;
use bevy_ecs::entity::EntityHashMap;
use bevy_math::{DVec3, Vec3};
use bevy_reflect::ReflectMut;
use bevy_transform::components::{GlobalTransform, Transform};
use towline::{Error, Keep};

use crate::KINDS;
use crate::convert::Zero;
use crate::fields::*;
use crate::inbox::{Inbox, Note};
use crate::interpolate::Glides;
use crate::slots::Shown;

/// The point of the scene at which a root's `Transform`, and every `GlobalTransform`, is zero.
///
/// The scene is absolute and in f64, so nothing in it notices when this moves. Every root's
/// `Transform` is rewritten, [`Tracked`] or not. An [`OriginAnchor`] moves it for you.
#[derive(Resource, Debug)]
pub struct Origin {
    zero: Zero,
    wanted: Option<DVec3>,
}

impl Origin {
    pub(crate) fn at(position: DVec3) -> Self {
        Self {
            zero: Zero(position),
            wanted: None,
        }
    }

    /// Where it is in the scene.
    pub fn position(&self) -> DVec3 {
        self.zero.0
    }

    /// Moves it when the plugin next runs, after that has read what was written until then.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the position is not finite in f32.
    pub fn move_to(&mut self, position: DVec3) -> Result<(), Error> {
        self.wanted = Some(checked(position)?);
        Ok(())
    }

    /// The point of the scene that a root's translation stands for.
    pub fn absolute(&self, translation: Vec3) -> DVec3 {
        self.zero.absolute(translation)
    }

    /// The translation of a root that is at a point of the scene.
    pub fn relative(&self, position: DVec3) -> Vec3 {
        self.zero.relative(position)
    }
}

/// Refuses an origin from which the scene's own zero could not be drawn.
pub(crate) fn checked(position: DVec3) -> Result<DVec3, Error> {
    let mut numbers = position.to_array().into_iter();
    match numbers.find(|&number| !(number as f32).is_finite()) {
        None => Ok(position),
        Some(value) => Err(Error::Invalid {
            field: "the origin",
            expected: "finite in f32",
            value,
        }),
    }
}

/// Keeps the [`Origin`] near this entity, which is usually the camera or the player.
///
/// Of several, the one with the highest node counts.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[require(Tracked)]
#[non_exhaustive]
pub struct OriginAnchor {
    /// How far the entity may go along an axis before the origin comes to it on that axis.
    pub distance: f32,
}

impl OriginAnchor {
    /// Sets [`distance`](Self::distance).
    pub fn within(distance: f32) -> Self {
        Self { distance }
    }
}

/// Within 1,024 units, where an f32 has steps of 0.00006.
impl Default for OriginAnchor {
    fn default() -> Self {
        Self::within(1024.0)
    }
}

/// Leaves this root's `Transform` alone when the [`Origin`] moves, as a sky or an overlay needs.
/// A [`Tracked`] entity has its place in the scene, and moves all the same.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
pub struct IgnoreOrigin;

/// Triggered once the [`Origin`] has moved, for world points that you keep outside a `Transform`.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginMoved {
    /// Where it was.
    pub from: DVec3,
    /// Where it is.
    pub to: DVec3,
}

impl OriginMoved {
    /// What has been added to every root's translation.
    pub fn shift(&self) -> Vec3 {
        (self.from - self.to).as_vec3()
    }

    fn shifted(&self, translation: Vec3) -> Vec3 {
        (translation.as_dvec3() + (self.from - self.to)).as_vec3()
    }
}

/// Where each root was when the origin last moved. One that is left far behind is remembered in f64.
#[derive(Default)]
pub(crate) struct Places(EntityHashMap<DVec3>);

impl Places {
    /// The point that a root's translation stands for.
    pub(crate) fn absolute(&self, entity: Entity, zero: Zero, translation: Vec3) -> DVec3 {
        let exact = self.0.get(&entity);
        exact.map_or(zero.absolute(translation), |&exact| {
            zero.refined(translation, exact)
        })
    }
}

/// Beyond this an f32 has steps of 8 mm, which would show in a blend that starts there.
const COARSE: f32 = 65536.0;

/// Moves the origin if it is due. It waits for unread changes, which count from where it is now.
pub(crate) fn update(world: &mut World) -> Result {
    let mut notes = world.resource::<Inbox>().notes.iter();
    if notes.all(|(_, note)| matches!(note, Note::Tracked))
        && let Some(to) = world.run_system_cached(destination)?
    {
        shift(world, to);
    }
    Ok(())
}

fn destination(
    towline: Res<Towline>,
    mut origin: ResMut<Origin>,
    anchors: Query<(Entity, &OriginAnchor)>,
) -> Option<DVec3> {
    let wanted = origin.bypass_change_detection().wanted.take();
    let (scene, from) = (&towline.scene, wanted.unwrap_or(towline.zero.0));
    let placed = anchors.iter().filter_map(|(entity, anchor)| {
        let node = towline.node(entity).filter(|&own| !scene.is_waiting(own))?;
        Some((node, checked(scene.world_position(node)?).ok()?, anchor))
    });
    let near = placed.max_by_key(|own| own.0).map(|(_, position, anchor)| {
        let mut distance = DVec3::splat(anchor.distance.into());
        // A layer keeps its number.
        if scene.is_planar() {
            distance.z = f64::INFINITY;
        }
        // Whole units keep most shifts exact in f32.
        DVec3::select(
            (position - from).abs().cmpgt(distance),
            position.round(),
            from,
        )
    });
    near.or(wanted).filter(|&to| to != towline.zero.0)
}

/// Puts the origin at `to`, and forgets any move that was asked for.
pub(crate) fn shift(world: &mut World, to: DVec3) {
    let from = world.resource::<Towline>().zero.0;
    world.insert_resource(Origin::at(to));
    if from != to {
        let moved = OriginMoved { from, to };
        for pin in KINDS.iter().filter_map(|kind| kind.pin_points) {
            pin(world, Zero(from));
        }
        shift_roots(world, moved);
        world.trigger(moved);
    }
}

/// The entities with a `T`, also those that a disabling component of the game's own hides from queries.
fn holders<T: Component>(world: &World) -> Vec<Entity> {
    let id = world.component_id::<T>();
    let all = world.archetypes().iter();
    let holding = all.filter(|archetype| id.is_some_and(|id| archetype.contains(id)));
    Vec::from_iter(holding.flat_map(|own| own.entities()).map(|own| own.id()))
}

/// A root's translation before and after the origin moves, and the point that both stand for.
#[derive(Clone, Copy)]
struct Shifted {
    old: Vec3,
    new: Vec3,
    exact: DVec3,
}

impl Towline {
    /// Shifts what the plugin last read from each root's `Transform`, or wrote to it.
    fn shift_seen(&mut self, to: Zero) -> BTreeMap<NodeId, Shifted> {
        let from = std::mem::replace(&mut self.zero, to);
        let mut shifted = BTreeMap::new();
        for node in Vec::from_iter(self.scene.nodes()) {
            let slot = self.roster.get_mut(node);
            if let Some(slot) = slot.filter(|slot| slot.host.frame.is_none())
                && let Some(position) = self.scene.world_position(node)
            {
                let (entity, old) = (slot.entity, slot.host.seen.translation);
                let exact = from.refined(old, position);
                let new = to.relative(exact);
                slot.host.seen.translation = new;
                shifted.insert(node, Shifted { old, new, exact });
                if old.abs().max_element() > COARSE.max(2.0 * new.abs().max_element()) {
                    self.note_jump(entity);
                }
            }
        }
        shifted
    }
}

fn shift_roots(world: &mut World, moved: OriginMoved) {
    let (from, to) = (Zero(moved.from), Zero(moved.to));
    let seen = world.resource_mut::<Towline>().shift_seen(to);
    world
        .resource_mut::<Glides>()
        .shift_roots(|node, point| match seen.get(&node) {
            Some(root) => root.new + (point - root.old),
            None => moved.shifted(point),
        });
    let mut roots = holders::<Transform>(world);
    roots.retain(|&entity| {
        let stays = has::<IgnoreOrigin>(world, entity) && !has::<Tracked>(world, entity);
        !stays && !has::<ChildOf>(world, entity)
    });
    world.resource_scope(|world, mut towline: Mut<Towline>| {
        let earlier = std::mem::take(&mut towline.places);
        for &entity in &roots {
            if let Some(mut own) = world.get_mut::<Transform>(entity) {
                let exact = match towline.node(entity).and_then(|node| seen.get(&node)) {
                    Some(root) => from.refined(own.translation, root.exact),
                    None => earlier.absolute(entity, from, own.translation),
                };
                own.translation = to.relative(exact);
                towline.places.0.insert(entity, exact);
            }
        }
    });
    // Game code may read these before Bevy next propagates.
    while let Some(entity) = roots.pop() {
        if let Some(mut global) = world.get_mut::<GlobalTransform>(entity) {
            let mut matrix = global.affine();
            matrix.translation = moved.shifted(matrix.translation.into()).into();
            *global = matrix.into();
            roots.extend(world.get::<Children>(entity).into_iter().flatten());
        }
    }
    // A link that is made in this same tick would take these transforms for poses that came with it.
    world.increment_change_tick();
}

/// Makes the fixed points of every `T` absolute, so that reading one again does not move them.
pub(crate) fn pin_points<T>(world: &mut World, zero: Zero)
where
    T: Component<Mutability = Mutable> + PartialReflect,
{
    for entity in holders::<T>(world) {
        if let Some(mut component) = world.get_mut::<T>(entity) {
            pin(component.bypass_change_detection(), zero);
        }
    }
}

fn pin(value: &mut dyn PartialReflect, zero: Zero) {
    if let Some(target) = value.try_downcast_mut::<Target>() {
        return target.pin(zero);
    }
    for index in 0.. {
        let part = match value.reflect_mut() {
            ReflectMut::Struct(own) => own.field_at_mut(index),
            ReflectMut::TupleStruct(own) => own.field_mut(index),
            ReflectMut::Tuple(own) => own.field_mut(index),
            ReflectMut::List(own) => own.get_mut(index),
            ReflectMut::Enum(own) => own.field_at_mut(index),
            _ => None,
        };
        let Some(part) = part else { return };
        pin(part, zero);
    }
}

impl Shown {
    /// Where its node's local position is when its `Transform`, or its `LocalTransform`, is zero.
    #[inline(always)]
    pub(crate) fn local_zero(&self, origin: Zero) -> Zero {
        origin.only_if(!self.attached && self.frame.is_none())
    }
}

impl Towline {
    /// Where the entity is in the scene, in f64 and whatever the [`Origin`].
    pub fn position(&self, entity: Entity) -> Option<DVec3> {
        self.scene.world_position(self.node(entity)?)
    }

    /// [`Shown::local_zero`] of a node.
    pub(crate) fn local_zero(&self, node: NodeId) -> Zero {
        let slot = self.roster.get(node);
        slot.map_or_else(Zero::default, |slot| slot.host.local_zero(self.zero))
    }

    /// What keeps a node's local pose as the game sees it, which for a root is from the origin.
    pub(crate) fn keep_local(&self, node: NodeId, was_root: bool, is_root: bool) -> Keep {
        let crosses = was_root != is_root && self.zero != Zero::default();
        let own = self.scene.input_pose(node).zip(self.roster.get(node));
        let Some((pose, slot)) = own.filter(|_| crosses) else {
            return Keep::Local;
        };
        if is_root {
            return Keep::At(pose.position + self.zero.0);
        }
        // A number that came from the `Transform` is spared the rounding of the way there and back.
        let seen = slot.host.seen.translation;
        let is_seen = self.zero.absolute(seen).cmpeq(pose.position);
        Keep::At(DVec3::select(
            is_seen,
            seen.into(),
            pose.position - self.zero.0,
        ))
    }
}
