use bevy_ecs::change_detection::Tick;

use crate::*;

fn last_changed<T: Component>(game: &mut Game, entity: Entity) -> Option<Tick> {
    Some(game.entity(entity).get_ref::<T>()?.last_changed())
}

#[test]
fn entities_that_do_not_move_are_not_marked_changed() {
    for plugin in [TowlinePlugin::default(), TowlinePlugin::fixed()] {
        let mut game = Game::with(plugin);
        let askew = at(0.1, 0.2, 0.3).with_rotation(Quat::from_rotation_x(0.3) * 1.00001);
        let still = game.spawn(askew);
        let mover = game.spawn((askew, moving(1.0, 0.0, 0.0)));
        let bone = game.spawn((askew, ChildOf(mover)));
        let rider = game.spawn((askew, AttachedTo(bone)));
        let resting = [
            still,
            bone,
            game.spawn((askew, AttachedTo(still))),
            game.spawn((askew, AttachedTo(still), ChildOf(still))),
            game.spawn((askew, snap_to(still).snap_rotation(true))),
            game.spawn((askew, Velocity::default())),
        ];
        game.run(2);
        let ticks = |game: &mut Game| {
            let transforms = resting.map(|entity| last_changed::<Transform>(game, entity));
            (transforms, last_changed::<LocalTransform>(game, rider))
        };
        let before = (
            ticks(&mut game),
            last_changed::<Transform>(&mut game, rider),
        );
        game.run(3);
        assert_eq!(ticks(&mut game), before.0);
        assert_ne!(last_changed::<Transform>(&mut game, rider), before.1);
        assert_eq!([*game.transform(still), *game.transform(bone)], [askew; 2]);
    }
}

#[test]
fn own_writes_are_not_read_back_so_slow_motion_far_away_adds_up() {
    let mut game = Game::new();
    // Each step is a sixty-fourth of the gap between two f32 here.
    let far = 16_777_216.0;
    let snail = game.spawn((at(far, 0.0, 0.0), moving(0.25, 0.0, 0.0)));
    let shell = game.spawn((at(0.25, 0.0, 0.0), AttachedTo(snail)));
    for _ in 0..128 {
        game.transform(snail).rotate_x(0.01);
        game.run(1);
    }
    assert_eq!(game.transform(snail).translation.x, far + 4.0);
    assert_eq!(
        game.get::<LocalTransform>(shell).unwrap().translation.x,
        0.25
    );
}

#[test]
fn attached_entity_takes_edits_to_either_transform() {
    let mut game = Game::new();
    let parent = game.spawn(at(10.0, 0.0, 0.0).with_rotation(quarter_turn()));
    let child = game.spawn((LocalTransform(at(1.0, 0.0, 0.0)), AttachedTo(parent)));
    game.run(1);
    game.assert_at(child, [10.0, 1.0, 0.0]);

    game.entity(child)
        .get_mut::<LocalTransform>()
        .unwrap()
        .translation
        .x += 2.0;
    game.run(1);
    game.assert_at(child, [10.0, 3.0, 0.0]);

    game.transform(child).translation.y = 5.0;
    game.transform(parent).translation.x = 20.0;
    game.run(1);
    game.assert_at(child, [20.0, 5.0, 0.0]);
    let local = game.get::<LocalTransform>(child).unwrap().translation;
    assert!(local.distance(Vec3::X * 5.0) < 1e-5);
}

#[test]
fn world_edits_add_up_whatever_order_the_entities_are_in() {
    let mut game = Game::new();
    let [leaf, middle, root] = [(); 3].map(|()| game.spawn(at(0.0, 0.0, 0.0)));
    game.entity(leaf).insert(AttachedTo(middle));
    game.entity(middle).insert(AttachedTo(root));
    game.run(1);
    game.transform(leaf).translation.x = 1.0;
    game.transform(middle).translation.x = 5.0;
    game.run(1);
    game.assert_at(leaf, [6.0, 0.0, 0.0]);
}

#[test]
fn transform_that_is_not_finite_is_refused_once_and_spreads_nowhere() {
    let mut game = Game::new();
    let parent = game.spawn(at(1.0, 0.0, 0.0));
    let child = game.spawn((at(1.0, 0.0, 0.0), AttachedTo(parent)));
    game.run(1);
    game.transform(parent).translation.x = f32::NAN;
    assert_eq!(game.run(3), [(EventKind::Refused, parent, None)]);
    game.assert_at(child, [2.0, 0.0, 0.0]);
    game.transform(parent).translation.x = 5.0;
    game.run(1);
    game.assert_at(child, [6.0, 0.0, 0.0]);
}

#[test]
fn edit_made_between_the_stages_is_read_in_the_next_frame() {
    for untouched_by_towline in [false, true] {
        let mut game = Game::new();
        let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
        let buoy = game.spawn(at(0.0, 0.0, 0.0));
        let edited = if untouched_by_towline { buoy } else { ship };
        let rider = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(edited)));
        game.run(1);
        let grow = move |world: &mut World| {
            world.get_mut::<Transform>(edited).unwrap().scale = Vec3::splat(3.0);
        };
        let grow = grow.run_if(run_once).after(TowlineSystems::Step);
        game.0
            .add_systems(bevy_app::PostUpdate, grow.before(TowlineSystems::Write));
        game.run(2);
        assert_eq!(game.transform(rider).translation.y, 3.0);
    }
}

#[test]
fn sheared_and_mirrored_riders_get_the_cores_fit_as_they_turn() {
    let scales = [
        [1.0, 3.0, 1.0],
        [-2.0, 2.0, 2.0],
        [-1.0, -1.0, 1.0],
        [0.0, 1.0, 1.0],
    ];
    for scale in scales {
        let mut game = Game::new();
        let parent = game.spawn(Transform::from_scale(scale.into()));
        let askew = at(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_z(0.6));
        let rider = game.spawn((askew, AttachedTo(parent)));
        for _ in 0..20 {
            game.transform(parent).rotate_y(0.4);
            game.run(1);
            let towline = game.0.world().resource::<Towline>();
            let fit = towline.scene().world_pose(towline.node(rider).unwrap());
            let shown = game.get::<Transform>(rider).unwrap().compute_affine();
            assert!(shown.abs_diff_eq(fit.unwrap().to_affine().as_affine3a(), 1e-5));
        }
    }
}

#[test]
fn only_entities_that_take_part_are_mirrored() {
    let mut game = Game::new();
    let root = game.spawn(at(0.0, 0.0, 0.0));
    let [bone, other] = [(); 2].map(|()| game.spawn((at(0.0, 0.0, 0.0), ChildOf(root))));
    game.spawn((at(0.0, 0.0, 0.0), snap_to(bone)));
    game.run(1);
    assert_eq!(game.0.world().resource::<Towline>().scene().len(), 3);
    assert_eq!(game.get::<Tracked>(other), None);
}

#[test]
fn entity_that_was_disabled_misses_nothing() {
    use bevy_ecs::entity_disabling::Disabled;

    let mut game = Game::new();
    let parent = game.spawn(at(0.0, 0.0, 0.0));
    let child = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(parent), Disabled));
    game.run(1);
    game.entity(parent).insert((at(5.0, 0.0, 0.0), Disabled));
    game.run(2);
    game.entity(child).remove::<Disabled>();
    game.run(1);
    assert_eq!(*game.transform(child), at(5.0, 1.0, 0.0));
}

#[test]
fn cloned_entity_gets_a_node_of_its_own() {
    let mut game = Game::new();
    let parent = game.spawn(at(10.0, 0.0, 0.0));
    let child = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(parent)));
    game.run(1);
    let twin = game.entity(child).clone_and_spawn();
    game.entity(child).despawn();
    game.transform(parent).translation.x = 20.0;
    game.run(1);
    game.assert_at(twin, [20.0, 1.0, 0.0]);
}
