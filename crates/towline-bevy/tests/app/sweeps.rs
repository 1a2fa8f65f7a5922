//! When much moves the core takes passes over all, and else it goes by links. The ECS sees no difference.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use towline_bevy::GlobalOnly;

use crate::*;

/// Roots that are plain, mirrored, stretched and flat, with riders in several tables.
fn forest(idlers: usize) -> (Game, Vec<Entity>) {
    let (mut game, mut members) = (Game::new(), Vec::new());
    for scale in [
        [1.0; 3],
        [2.0; 3],
        [-2.0, 2.0, 2.0],
        [1.0, 3.0, 1.0],
        [0.0, 1.0, 1.0],
    ] {
        members.push(game.spawn(Transform::from_scale(scale.into())));
    }
    for index in 0..330 {
        let pose = at(1.0, index as f32, 0.0).with_rotation(Quat::from_rotation_z(index as f32));
        let rider = game.spawn((pose, AttachedTo(members[index % 7 % members.len()])));
        members.push(rider);
        match index % 11 {
            0..4 => _ = game.entity(rider).insert(GlobalOnly),
            4 => _ = game.entity(rider).insert(Disabled),
            _ => {}
        }
        if index % 13 == 0 {
            members.push(game.spawn((pose, ChildOf(rider))));
        }
    }
    (0..idlers).for_each(|_| _ = game.spawn((Transform::IDENTITY, Tracked)));
    game.run(1);
    (game, members)
}

/// Both transforms, and whether each has changed `since`.
fn state(game: &mut Game, entity: Entity, since: Tick) -> (Transform, GlobalTransform, [bool; 2]) {
    let now = game.0.world().read_change_tick();
    let entity = game.entity(entity);
    let (own, global) = (
        entity.get_ref::<Transform>().unwrap(),
        entity.get_ref::<GlobalTransform>().unwrap(),
    );
    (
        *own,
        *global,
        [own.last_changed(), global.last_changed()].map(|tick| tick.is_newer_than(since, now)),
    )
}

#[test]
fn a_sweep_writes_and_marks_what_lookups_do() {
    // Among so many that stand still, what moves is few.
    let mut games = [0, 3000].map(forest);
    for frame in 0..12 {
        let [swept, looked_up] = games.each_mut().map(|(game, members)| {
            let since = game.0.world_mut().increment_change_tick();
            for (index, &member) in members.iter().enumerate().step_by(1 + frame % 2) {
                match (index < 5, (frame + index) % 3) {
                    (true, 0) => game.transform(member).translation.x += 1.0,
                    (true, _) => game.transform(member).rotate_y(0.9),
                    (false, 0) if frame % 4 == 3 => {
                        let local = game.0.world_mut().get_mut::<LocalTransform>(member);
                        local.into_iter().for_each(|mut local| local.rotate_x(0.7));
                    }
                    _ => {}
                }
            }
            game.run(1);
            Vec::from_iter(members.iter().map(|&member| state(game, member, since)))
        });
        assert!(swept.iter().filter(|state| state.2[1]).count() > 100);
        assert_eq!(swept, looked_up, "frame {frame}");
    }
}

#[test]
fn one_refused_local_pose_among_many_stops_no_other() {
    let mut game = Game::new();
    let ship = game.spawn(at(0.0, 0.0, 0.0));
    let riders = [(); 3].map(|()| game.spawn((at(0.0, 0.0, 0.0), AttachedTo(ship))));
    let mut events = Vec::new();
    for heights in [[0.0; 3], [1.0; 3], [2.0; 3], [3.0, f32::NAN, 3.0]] {
        for (rider, height) in riders.into_iter().zip(heights) {
            if let Some(mut local) = game.entity(rider).get_mut::<LocalTransform>() {
                local.translation.y = height;
            }
        }
        events = game.run(1);
    }
    assert_eq!(events, [(EventKind::Refused, riders[1], None)]);
    for (rider, height) in riders.into_iter().zip([3.0, 2.0, 3.0]) {
        game.assert_at(rider, [0.0, height, 0.0]);
    }
}

#[test]
fn flips_among_many_local_edits_are_jumps_as_they_are_among_few() {
    let [many, few] = [0, 400].map(|idlers| {
        let mut game = Game::new();
        let ship = game.spawn(at(0.0, 0.0, 0.0));
        let sprites = [(); 20].map(|()| game.spawn((at(0.0, 0.0, 0.0), AttachedTo(ship))));
        let hands = sprites.map(|sprite| {
            game.spawn((
                at(1.0, 0.0, 0.0),
                AttachedTo(sprite),
                RecordHistory::seconds(9.0),
            ))
        });
        (0..idlers).for_each(|_| _ = game.spawn((Transform::IDENTITY, Tracked)));
        game.run(1);
        for (frame, facing) in [1.0, 1.0, -1.0, -1.0, 1.0].into_iter().enumerate() {
            for sprite in sprites {
                let pose = at(0.0, 1.0 + frame as f32, 0.0).with_scale(Vec3::new(facing, 1.0, 1.0));
                game.entity(sprite).get_mut::<LocalTransform>().unwrap().0 = pose;
            }
            game.run(1);
        }
        let towline = game.towline();
        let past = |steps: f64| towline.scene().time() - steps * f64::from(DT);
        hands.map(|hand| {
            [0.5, 2.5].map(|steps| {
                towline
                    .transform_at(hand, past(steps))
                    .unwrap()
                    .translation
                    .x
            })
        })
    });
    assert_eq!(many, few);
    assert!(few.as_flattened().iter().all(|x| x.abs() == 1.0), "{few:?}");
}
