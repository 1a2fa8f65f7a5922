//! Constraints, aims, reaches, springs and feet.

use crate::Resting;
use crate::fields::*;

towline::constraint_fields!(component! {
    /// A rig that mixes the weighted mean of its sources' world poses into the entity's own.
    ///
    /// Like every rig it corrects an *input*: what you, Bevy's animation or another driver last wrote
    /// to the `Transform`. It never feeds on its own result, and removing it gives the input back.
    pub struct Constraint
});

impl Constraint {
    /// Takes the position and the rotation of one source.
    pub fn new(source: impl Into<Target>) -> Self {
        Self::between([(source, 1.0)])
    }
}

/// The core's table of an aim, whose axes are a [`Nose`] here.
macro_rules! aim_fields {
    ($generator:ident! $arguments:tt) => {
        towline::aim_fields! { $generator! $arguments with {
            /// Axes in place of the entity's, as a bone often needs.
            nose: Option<Nose>, "axes";
        }}
    };
}
pub(crate) use aim_fields;

aim_fields!(component! {
    /// A rig that turns the entity's [`Nose`] to a target, by a yaw and a pitch from its input pose.
    /// See [`towline::Aim`].
    pub struct Aim
});

towline::reach_fields!(component! {
    /// A rig that turns the entity's ancestors so that it lands on a target. They may be its parents
    /// by `ChildOf` or by [`AttachedTo`](crate::AttachedTo). See [`towline::Reach`].
    pub struct Reach
});

towline::spring_fields!(component! {
    /// A rig that lets the entity's ancestors lag and swing. See [`towline::Spring`].
    pub struct Spring
});

towline::feet_fields!(component! {
    /// A rig that sets a character's feet down on the ground of [`Towline::set_boom_cast`], or else on
    /// towline's [`Collider`](crate::Collider)s. See [`towline::Feet`].
    pub struct Feet
});

impl Setting for Feet {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let feet = value.filter(|_| !has::<Resting>(at.world, at.entity));
        feet.inspect(|feet| feet.resume(at));
        let feet = feet.map(|feet| feet.resolve(at));
        at.towline.scene.set_feet(at.node, feet)
    }

    fn resume(&self, at: &mut Resolver) {
        for name in self.ankles.iter().chain(&self.pelvis) {
            at.want_socket(at.node, Some(name));
        }
    }
}

/// Makes the list of each kind of rig, and applies a single rig and the list together.
macro_rules! lists {
    ($($list:ident of $rig:ident => $setter:ident $(: $flag:ident)?),*) => {$(
        #[doc = concat!("Several [`", stringify!($rig), "`]s on one entity, such as one for each of its bones. They come after a single one.")]
        #[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
        #[reflect(Component, Clone, Debug, PartialEq, Default)]
        #[component(on_remove = setting_changed::<Self>)]
        #[require(Tracked)]
        pub struct $list(#[entities] pub Vec<$rig>);

        impl Setting for $list {
            $(const $flag: bool = true;)?

            fn apply(_: Option<&Self>, at: &mut Resolver) -> Outcome {
                let world = at.world;
                let entity = Some(at.entity).filter(|&entity| !has::<Resting>(world, entity));
                let one = entity.and_then(|entity| world.get::<$rig>(entity));
                let more = entity.and_then(|entity| world.get::<Self>(entity));
                let mut rigs = Vec::new();
                for rig in one.into_iter().chain(more.into_iter().flat_map(|more| &more.0)) {
                    rigs.push(rig.resolve(at));
                    at.want_socket(at.node, rig.bone.as_deref());
                }
                at.towline.scene.$setter(at.node, rigs)
            }

            fn resume(&self, at: &mut Resolver) {
                self.0.iter().for_each(|rig| rig.resume(at));
            }
        }

        impl Setting for $rig {
            $(const $flag: bool = true;)?

            fn apply(_: Option<&Self>, at: &mut Resolver) -> Outcome {
                <$list as Setting>::apply(None, at)
            }

            fn resume(&self, at: &mut Resolver) {
                self.resolve(at);
                at.want_socket(at.node, self.bone.as_deref());
            }
        }
    )*};
}

lists!(Constraints of Constraint => set_constraints, Aims of Aim => set_aims, Reaches of Reach => set_reaches, Springs of Spring => set_springs: COMES_LAST);
