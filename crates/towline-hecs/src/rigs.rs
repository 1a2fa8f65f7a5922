//! Constraints, aims, reaches, springs and feet.

use crate::fields::*;

towline::constraint_fields!(component! {
    /// Mixes the mean of other entities' world poses into this one's: a [`towline::Constraint`].
    pub struct Constraint
});
towline::constraint_fields!(stored_with_options! { Constraint { sources: Sources } });

impl Constraint {
    /// Takes the position and the rotation of one source.
    pub fn new(source: impl Into<Target>) -> Self {
        Self::between([(source, 1.0)])
    }
}

towline::aim_fields!(component! {
    /// Turns the entity's nose to a target, within limits: a [`towline::Aim`].
    pub struct Aim
});
towline::aim_fields!(stored_with_options! { Aim { target: Target } });

towline::reach_fields!(component! {
    /// Turns the entity's ancestors so that it lands on a target: a [`towline::Reach`].
    pub struct Reach
});
towline::reach_fields!(stored_with_options! { Reach { target: Target, pole: Option<Target> } });

towline::spring_fields!(component! {
    /// Lets the entity's ancestors lag and swing: a [`towline::Spring`].
    pub struct Spring
});
towline::spring_fields!(stored_with_options! { Spring { colliders: Links, center: Option<Link> } });

impl Default for Spring {
    fn default() -> Self {
        Self::new()
    }
}

towline::feet_fields!(component! {
    /// Sets a character's feet down on the ground: see [`towline::Feet`], and
    /// [`step_casting`](crate::Towline::step_casting) for the ground of your physics.
    pub struct Feet => set_feet
});
towline::feet_fields!(stored_with_options! { Feet {} });

/// Makes the list of each kind of rig, and applies a single rig and the list together.
macro_rules! lists {
    ($($list:ident of $rig:ident => $setter:ident),*) => {$(
        #[doc = concat!("Several [`", stringify!($rig), "`]s on one entity, such as one for each of its bones. They come after a single one.")]
        #[derive(Clone, Debug, Default, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $list(pub Vec<$rig>);

        impl Setting for $list {
            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                self.0.iter_mut().for_each(|rig| rig.map_entities(map));
            }

            fn apply(_: Option<Self>, mut at: Resolver) -> Outcome {
                let held = at.world.query_one_mut::<(Option<&$rig>, Option<&Self>)>(at.entity);
                let (one, more) = held.unwrap_or_default();
                let rigs = Vec::from_iter(one.into_iter().chain(more.into_iter().flat_map(|more| &more.0)).cloned());
                let rigs = Vec::from_iter(rigs.into_iter().map(|rig| rig.resolve(&mut at)));
                at.towline.scene.$setter(at.node, rigs)
            }
        }

        impl Setting for $rig {
            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                self.remap(map);
            }

            fn apply(_: Option<Self>, at: Resolver) -> Outcome {
                $list::apply(None, at)
            }
        }
    )*};
}

lists!(Constraints of Constraint => set_constraints, Aims of Aim => set_aims, Reaches of Reach => set_reaches, Springs of Spring => set_springs);
