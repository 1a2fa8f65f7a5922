use bevy_app::{AnimationSystems, PostUpdate, Update};
use bevy_time::{Time, Virtual};

use crate::*;

#[test]
fn follower_of_an_animated_bone_is_in_place_in_the_same_frame() {
    for plugin in [TowlinePlugin::default(), TowlinePlugin::fixed()] {
        let mut game = Game::with(plugin);
        let model = game.spawn(at(10.0, 0.0, 0.0));
        let arm = game.spawn((at(0.0, 1.0, 0.0), ChildOf(model)));
        let hand = game.spawn((at(2.0, 0.0, 0.0), ChildOf(arm)));
        let spark = game.spawn((at(0.0, 0.0, 0.0), snap_to(hand)));
        let animate = move |mut bones: Query<&mut Transform>| {
            bones.get_mut(arm).unwrap().rotate(quarter_turn());
        };
        game.0
            .add_systems(PostUpdate, animate.in_set(AnimationSystems));
        for expected in [[10.0, 3.0, 0.0], [8.0, 1.0, 0.0], [10.0, -1.0, 0.0]] {
            game.run(1);
            game.assert_at(spark, expected);
        }
    }
}

#[test]
fn chain_through_a_bevy_tree_does_not_lag() {
    let mut game = Game::new();
    let [spark, model] = [(); 2].map(|()| game.spawn(at(0.0, 0.0, 0.0)));
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    let hand = game.spawn((at(0.0, 2.0, 0.0), ChildOf(model)));
    let layer = game.spawn(at(0.0, 0.0, 9.0).with_rotation(quarter_turn()));
    game.entity(spark).insert((snap_to(hand), ChildOf(layer)));
    game.entity(model).insert(snap_to(ship));
    game.run(3);
    game.assert_at(spark, [3.0, 2.0, 0.0]);
}

#[test]
fn sets_order_systems_in_update() {
    let mut game = Game::with(TowlinePlugin::default().in_schedule(Update));
    let [ship, echo] = [(); 2].map(|()| game.spawn(at(0.0, 0.0, 0.0)));
    let flame = game.spawn((at(0.0, 0.0, 0.0), snap_to(ship)));
    let push =
        move |mut all: Query<&mut Transform>| all.get_mut(ship).unwrap().translation.x += 1.0;
    let copy = move |mut all: Query<&mut Transform>| {
        *all.get_mut(echo).unwrap() = *all.get(flame).unwrap();
    };
    let systems = (
        copy.after(TowlineSystems::Write),
        push.before(TowlineSystems::Read),
    );
    game.0.add_systems(Update, systems);
    game.run(2);
    game.assert_at(echo, [2.0, 0.0, 0.0]);
}

#[test]
fn follow_can_be_edited_removed_and_outlive_its_target() {
    let mut game = Game::new();
    let [a, b] = [1.0, 2.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
    let follower = game.spawn((at(0.0, 0.0, 0.0), snap_to(a)));
    game.run(1);
    game.entity(follower).get_mut::<Follow>().unwrap().target = b;
    game.run(1);
    game.assert_at(follower, [2.0, 0.0, 0.0]);
    game.entity(b).despawn();
    game.run(1);
    game.assert_at(follower, [2.0, 0.0, 0.0]);
    game.entity(follower).insert(snap_to(a)).remove::<Follow>();
    game.run(1);
    game.assert_at(follower, [2.0, 0.0, 0.0]);
}

#[test]
fn followers_keep_up_while_time_is_paused() {
    let mut game = Game::new();
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    let flame = game.spawn((at(0.0, 0.0, 0.0), snap_to(ship)));
    game.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.run(1);
    game.transform(ship).translation.y = 3.0;
    game.run(1);
    game.assert_at(flame, [0.0, 3.0, 0.0]);
}

#[test]
fn damped_follower_jumps_with_a_teleport() {
    let mut game = Game::new();
    let ship = game.spawn(at(8.0, 0.0, 0.0));
    let camera = game.spawn((at(0.0, 0.0, 0.0), snap_to(ship).half_life(DT)));
    game.run(1);
    game.assert_at(camera, [4.0, 0.0, 0.0]);
    game.entity(ship).teleport(Vec3::X * 108.0);
    game.run(1);
    game.assert_at(camera, [106.0, 0.0, 0.0]);
}

#[test]
fn a_chase_camera_is_behind_a_ship_that_teleports_and_turns() {
    let mut game = Game::new();
    let ship = game.spawn(at(0.0, 0.0, 0.0));
    let chase = snap_to(ship).offset(Vec3::Z * -4.0).half_life(DT);
    let camera = game.spawn((at(0.0, 0.0, -4.0), chase));
    game.run(1);
    let about_face = bevy_math::Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    game.entity(ship)
        .teleport_turned(Vec3::X * 100.0, about_face);
    game.run(1);
    game.assert_at(camera, [100.0, 0.0, 4.0]);
}

#[test]
fn bevy_camera_looks_down_its_own_forward_axis() {
    let mut game = Game::new();
    let ship = game.spawn(at(5.0, 0.0, 0.0));
    let camera = game.spawn((
        at(0.0, 0.0, 0.0),
        Follow::new(ship).look_at(true),
        Nose::bevy(),
    ));
    game.run(1);
    assert!(game.transform(camera).forward().distance(Vec3::X) < 1e-6);
}

#[test]
fn helm_writes_an_external_velocity_and_its_gate() {
    let mut game = Game::new();
    let gate = game.spawn((at(0.0, 0.0, 1.0), Gate::new(0, 5.0)));
    game.spawn((at(0.0, 0.0, 100.0), Gate::new(1, 5.0)));
    let helm = Helm::default().cruise_speed(3.0);
    let ship = game.spawn((at(0.0, 0.0, 0.0), helm, Velocity::default().external(true)));
    assert_eq!(game.run(3), [(EventKind::GateCleared, ship, Some(gate))]);
    assert_eq!(game.get::<Velocity>(ship).unwrap().linear, Vec3::Z * 3.0);
    assert_eq!(game.get::<Helm>(ship).unwrap().gate, 1);
    game.assert_at(ship, Vec3::ZERO);
}

#[test]
fn path_inserted_after_a_detach_lands_on_time_on_a_surface() {
    let mut game = Game::new();
    let pad = game.spawn((at(4.0, 0.0, 0.0), Surface::plane(1.0, 1.0)));
    let hangar = game.spawn(at(0.0, 1.0, 0.0));
    let lander = game.spawn((at(0.0, 0.0, 0.0), AttachedTo(hangar)));
    game.run(1);
    let surface = **game.get::<Surface>(pad).unwrap();
    let spot = surface.nearest([0.0, 1.0, 0.0]);
    let path = Path::new(8.0).to(Target::spot(pad, spot));
    game.entity(lander).detach(Keep::World).insert(path);
    game.run(3);
    game.transform(pad).translation.z = 9.0;
    assert_eq!(game.run(1), [(EventKind::PathComplete, lander, None)]);
    game.assert_at(lander, [4.0, 1.0, 9.0]);
}

#[test]
fn path_spawned_together_with_a_link_flies_in_that_frame_of_reference() {
    let mut game = Game::new();
    let deck = game.spawn(at(0.0, 5.0, 0.0));
    let walker = || (at(0.0, 0.0, 0.0), Path::new(8.0).to(Vec3::X * 10.0));
    let walkers = [
        game.spawn((walker(), AttachedTo(deck))),
        game.spawn((walker(), ChildOf(deck))),
    ];
    game.run(2);
    for walker in walkers {
        game.assert_at(walker, [2.0, 5.0, 0.0]);
    }
}

#[test]
fn removing_a_path_stops_the_flight() {
    let mut game = Game::new();
    let bird = game.spawn((at(0.0, 0.0, 0.0), Path::new(8.0).to(Vec3::X * 10.0)));
    game.run(2);
    game.entity(bird).remove::<Path>();
    game.run(2);
    game.assert_at(bird, [2.0, 0.0, 0.0]);
}

#[test]
fn history_answers_for_the_past() {
    let mut game = Game::new();
    let ship = game.spawn((
        at(0.0, 0.0, 0.0),
        moving(8.0, 0.0, 0.0),
        RecordHistory::seconds(1.0),
    ));
    game.run(8);
    let towline = game.0.world().resource::<Towline>();
    let then = towline.transform_at(ship, towline.scene().time() - 0.3125);
    assert_eq!(then, Some(at(5.5, 0.0, 0.0)));
}

#[test]
fn bad_setting_is_refused_once() {
    let mut game = Game::new();
    let gate = game.spawn((
        at(0.0, 0.0, 0.0),
        Gate::new(0, -1.0),
        moving(f32::NAN, 0.0, 0.0),
    ));
    assert_eq!(game.run(3), [(EventKind::Refused, gate, None); 2]);
}
