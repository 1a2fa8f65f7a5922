//! `bsn!`, in which components name each other's entities.

use crate::*;

fn harbour() -> impl Scene {
    bsn! {
        #Harbour
        Transform
        Children [
            #Ship
            Transform::from_xyz(10.0, 0.0, 0.0)
            TowVelocity::new(Vec3::Z * 2.0, Vec3::ZERO)
            Leader::by_distance(1.0)
            --
            #Turret
            Transform::from_xyz(0.0, 1.0, 0.0)
            AttachedTo(#Ship)
            OwnedBy(#Ship)
            --
            #Camera
            Follow::new(#Ship).snap_position(true).offset(Vec3::NEG_X)
            Nose::bevy()
            --
            #Marker
            Follow { target: #Turret, snap_position: true }
            --
            #Dinghy
            Car::new(#Ship, 0)
            --
            #Gull
            Path::toward(#Turret, 20.0)
        ]
    }
}

#[test]
fn each_copy_of_a_scene_has_its_own_links() {
    let mut game = Game::new(TowlinePlugin::default());
    let harbours = [0.0, 50.0].map(|y| {
        (
            y,
            game.world()
                .spawn_scene(harbour())
                .unwrap()
                .insert(at(0.0, y, 0.0))
                .id(),
        )
    });
    game.run(200);
    for (y, harbour) in harbours {
        let part = |name| game.bone(harbour, name).unwrap();
        let expected = [
            ("Ship", [10.0, y, 4.0]),
            ("Turret", [10.0, y + 1.0, 4.0]),
            ("Camera", [9.0, y, 4.0]),
            ("Marker", [10.0, y + 1.0, 4.0]),
            ("Dinghy", [10.0, y, 3.0]),
        ];
        for (name, expected) in expected {
            let actual = game.drawn(part(name)).translation();
            assert!(
                actual.distance(expected.into()) < 1e-3,
                "{name} is at {actual}"
            );
        }
        assert!(game.get::<PathEnded>(part("Gull")).is_some());
        assert!(
            game.drawn(part("Gull"))
                .translation()
                .xy()
                .distance(Vec2::new(10.0, y + 1.0))
                < 1e-3
        );
        let (ship, turret) = (part("Ship"), part("Turret"));
        game.world().despawn(ship);
        assert!(game.world().get_entity(turret).is_err());
    }
}

#[test]
fn a_railway_and_its_cameras_name_each_other() {
    let line = Rail::new([Vec3::ZERO, Vec3::X * 50.0], RailCurve::Straight).unwrap();
    let railway = bsn! {
        #Line
        Transform
        Children [
            #Engine
            OnRail::new(#Line).distance(20.0).speed(2.0)
            --
            #Wagon
            OnRail::wagon(#Line, #Engine, 6.0)
            --
            #Cart
            Tow::new(#Wagon, 3.0)
            --
            #Dolly
            OnRail::dolly(#Line, #Cart)
            --
            #Crane
            Boom::new(#Engine).length(4.0)
            --
            #Lens
            BlendTo::new(#Crane, 0.5)
        ]
    };
    let mut game = Game::new(TowlinePlugin::default());
    let railway = game.world().spawn_scene(railway).unwrap().insert(line).id();
    game.run(100);
    for (name, x, z) in [
        ("Wagon", 16.0, 0.0),
        ("Cart", 13.0, 0.0),
        ("Dolly", 13.0, 0.0),
        ("Lens", 22.0, -4.0),
    ] {
        let actual = game.drawn(game.bone(railway, name).unwrap()).translation();
        assert!(
            actual.distance(Vec3::new(x, 0.0, z)) < 1e-3,
            "{name} is at {actual}"
        );
    }
}
