//! Booms, what they meet, and blends between cameras.

use bevy_ecs::system::SystemId;
use bevy_math::{Dir3, Vec3};
use towline::Probe;

use crate::convert::Zero;
use crate::fields::*;
use crate::slots::Roster;

towline::boom_fields!(component! {
    /// Holds a camera behind a pivot, looking along itself, and keeps it out of walls. See [`towline::Boom`].
    ///
    /// Edit it on every frame if you like: that resets nothing. A Bevy camera also wants [`Nose::bevy`].
    /// It meets each [`Collider`](crate::Collider), or your physics after [`Towline::set_boom_cast`].
    pub struct Boom => set_boom
});

/// Takes the entity from what it shows to the live pose of another, and keeps it there.
///
/// Insert another to change cameras: what it leaves stays live, so nothing jumps. Removing it leaves
/// the entity where it is. See [`Scene::blend_to`](towline::Scene::blend_to).
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct BlendTo {
    /// Whose pose it takes.
    #[entities]
    pub to: Entity,
    /// How long that takes. Zero is a jump.
    pub seconds: f32,
    /// How progress follows time.
    pub ease: Ease,
}

impl BlendTo {
    /// An even blend.
    pub fn new(to: Entity, seconds: f32) -> Self {
        Self {
            to,
            seconds,
            ease: Ease::Linear,
        }
    }

    /// Sets [`ease`](field@Self::ease).
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }
}

impl Setting for BlendTo {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let Some(blend) = value else {
            return at.towline.scene.stop_blend(at.node);
        };
        let (to, seconds) = (at.track(blend.to), blend.seconds.into());
        if seconds == 0.0 {
            at.towline.note_jump(at.entity);
        }
        at.towline.scene.blend_to(at.node, to, seconds, blend.ease)
    }
}

/// What a [`Boom`] or [`Feet`](crate::Feet) ask your physics: how far can this ball go?
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoomProbe {
    /// The entity with the boom or the feet.
    pub camera: Entity,
    /// The entity that its target names, or that has the feet, which a cast usually leaves out.
    pub target: Option<Entity>,
    /// Where the ball's centre starts, as a `GlobalTransform` would have it.
    pub origin: Vec3,
    /// The way that it goes.
    pub direction: Dir3,
    /// How far it goes if nothing is in the way.
    pub length: f32,
    /// The radius of the ball.
    pub radius: f32,
}

impl Towline {
    /// Has every [`Boom`] and foot ask this system for the distance to the first hit, in place of meeting
    /// towline's colliders. It runs while the plugin does, so it cannot use the `Towline` resource.
    pub fn set_boom_cast<M>(
        world: &mut World,
        cast: impl IntoSystem<In<BoomProbe>, Option<f32>, M> + 'static,
    ) {
        let system = world.register_system(cast);
        if let Some(BoomCast(old)) = world.remove_resource() {
            _ = world.unregister_system(old);
        }
        world.insert_resource(BoomCast(system));
    }
}

/// The game's system that casts for booms.
#[derive(Resource, Clone, Copy)]
pub(crate) struct BoomCast(SystemId<In<BoomProbe>, Option<f32>>);

impl BoomCast {
    pub(crate) fn cast(
        self,
        world: &mut World,
        roster: &Roster,
        zero: Zero,
        probe: Probe,
    ) -> Option<f64> {
        let probe = BoomProbe {
            camera: roster.last_entity(probe.camera)?,
            target: probe.target.and_then(|target| roster.last_entity(target)),
            origin: zero.relative(probe.origin),
            direction: Dir3::new(probe.direction.as_vec3()).ok()?,
            length: probe.length as f32,
            radius: probe.radius as f32,
        };
        let hit = world.run_system_with(self.0, probe);
        hit.inspect_err(|error| log::error!("a boom's cast failed: {error}"))
            .ok()?
            .map(f64::from)
    }
}
