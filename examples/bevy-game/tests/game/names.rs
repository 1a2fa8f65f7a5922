//! A name that two glob imports share does not compile where it is used.

use avian3d::prelude::*;
use bevy::prelude::*;
use towline_bevy::game_prelude::*;

macro_rules! every_name {
    () => {
        fn names() -> Vec<&'static str> {
            fn commands(_: impl TowlineCommands) {}
            let _ = commands as fn(EntityCommands<'static>);
            every_name!(
                Action ClipBlending ClipMode ClipReference GlobalOnly Handler Handlers Layers
                Markers Model ModelAsset Paths Play RigKind RootMotion
                IgnoreOrigin Origin OriginAnchor OriginMoved Remote
                BlendTo Boom BoomCollider BoomProbe OnRail Rail RailCurve RailEnds Tow
                Aim Aims Constraint Constraints Feet Inherit Reach Reaches RigInput Spring Springs
                AttachedTo Attachments Car EventKind Follow Gate Helm Keep Leader LocalTransform
                NoInterpolation Nose Obstacle OwnedBy Owns Path PathEnded RecordHistory Resting
                Rider Socket Spot Surface Target TowEase TowVelocity Towline TowlineEvent
                TowlinePlugin TowlineSnapshot TowlineSystems Tracked Tween
            )
        }
    };
    ($($name:ident)*) => { vec![$(std::any::type_name::<$name>()),*] };
}

every_name!();

mod rapier {
    use bevy::prelude::*;
    use bevy_rapier3d::prelude::*;
    use towline_bevy::game_prelude::*;

    every_name!();

    #[test]
    fn no_name_clashes_with_rapier_or_bevy() {
        assert!(std::any::type_name::<Velocity>().starts_with("bevy_rapier"));
        assert!(names().iter().all(|name| name.starts_with("towline")));
    }
}

#[test]
fn no_name_clashes_with_avian_or_bevy() {
    assert!(std::any::type_name::<Collider>().starts_with("avian"));
    assert!(names().iter().all(|name| name.starts_with("towline")));
}
