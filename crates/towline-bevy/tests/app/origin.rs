//! Far from the origin.

use bevy_app::{FixedMain, FixedUpdate};
use bevy_ecs::entity_disabling::Disabled;
use bevy_math::DVec3;

use crate::*;

const FAR: DVec3 = DVec3::new(1e9, -2e8, 3e8);

impl Game {
    pub(crate) fn origin(&self) -> DVec3 {
        self.0.world().resource::<Origin>().position()
    }

    pub(crate) fn move_origin(&mut self, to: DVec3) {
        let mut origin = self.0.world_mut().resource_mut::<Origin>();
        origin.move_to(to).unwrap();
    }

    /// Where in the scene Bevy would draw it.
    fn drawn(&self, entity: Entity) -> DVec3 {
        let global = self.get::<GlobalTransform>(entity).unwrap();
        self.origin() + global.translation().as_dvec3()
    }
}

/// An engine at 300 units a second, its 50 cars, a lamp on the last and a damped camera.
fn convoy(game: &mut Game, turn: f32) -> Vec<Entity> {
    let flight = Velocity::new(Vec3::X * 300.0, Vec3::Y * turn);
    let engine = game.spawn((flight, Leader::by_distance(12.25).reserve_cars(50)));
    game.entity(engine).teleport_absolute(FAR);
    let mut all = vec![engine];
    all.extend((0..50).map(|index| game.spawn(Car::new(engine, index))));
    all.push(game.spawn((at(0.0, 0.125, 0.0), AttachedTo(all[50]))));
    let camera = game.spawn(snap_to(engine).half_life(0.2).look_at(true));
    game.entity(camera).teleport_absolute(FAR + DVec3::Y);
    all.push(camera);
    all
}

#[test]
fn convoy_at_a_million_kilometres_is_drawn_to_a_millimetre_with_the_digest_of_a_still_origin() {
    for (way, plugin) in plugins().into_iter().enumerate() {
        let [mut following, mut still] = [(); 2].map(|()| Game::stepping(plugin.clone(), 2.0));
        let (all, _) = (convoy(&mut following, 0.3), convoy(&mut still, 0.3));
        following.entity(all[0]).insert(OriginAnchor::default());
        let mut origins = Vec::new();
        for frame in 1..=160 {
            assert_eq!(following.run(1).len(), still.run(1).len());
            let digest = |game: &Game| game.towline().scene().state_digest();
            assert_eq!(digest(&following), digest(&still), "frame {frame}");
            origins.push(following.origin());
            // By now the track is as long as the convoy.
            if frame > 24 {
                let frames = [frame, frame / 2 * 2, frame - 2][way];
                let engine = FAR + DVec3::X * 37.5 * f64::from(frames);
                for (index, &car) in all[..51].iter().enumerate() {
                    let expected = engine - DVec3::X * 12.25 * index as f64;
                    let error = following.drawn(car).distance(expected);
                    assert!(
                        error < 1e-3,
                        "{error}: way {way}, frame {frame}, car {index}"
                    );
                }
                let lamp = following.drawn(all[51]) - following.drawn(all[50]);
                assert!(lamp.distance(DVec3::Y * 0.125) < 1e-3);
            }
        }
        origins.dedup();
        assert!(origins.len() >= 5 && still.origin() == DVec3::ZERO);
    }
}

#[test]
fn untracked_roots_move_too_and_come_back_exactly() {
    let mut game = Game::new();
    let tree = game.spawn(at(0.1, 0.2, 0.3));
    let leaf = game.spawn((at(0.0, 1.0, 0.0), ChildOf(tree)));
    let (pooled, sky) = (
        game.spawn((at(5.0, 0.0, 0.0), Disabled)),
        game.spawn((at(1.0, 2.0, 3.0), IgnoreOrigin)),
    );
    #[derive(Resource, Default)]
    struct Shifts(Vec<Vec3>);
    game.0.init_resource::<Shifts>().add_observer(
        |moved: On<OriginMoved>, mut shifts: ResMut<Shifts>| shifts.0.push(moved.shift()),
    );
    game.move_origin(DVec3::X * 4.0);
    game.run(1);
    game.assert_at(leaf, [-3.9, 1.2, 0.3]);
    game.transform(pooled).translation.y = 7.0;
    game.move_origin(FAR);
    game.run(1);
    // It joins the scene while it is far away.
    let bird = game.spawn(snap_to(tree));
    game.run(1);
    game.move_origin(DVec3::ZERO);
    game.run(1);
    assert_eq!(*game.transform(tree), at(0.1, 0.2, 0.3));
    assert_eq!(*game.transform(bird), at(0.1, 0.2, 0.3));
    assert_eq!(*game.transform(pooled), at(5.0, 7.0, 0.0));
    game.assert_at(sky, [1.0, 2.0, 3.0]);
    let shifts = &game.0.world().resource::<Shifts>().0;
    assert_eq!((shifts.len(), shifts[0]), (3, Vec3::X * -4.0));
}

#[test]
fn world_points_in_f32_count_from_the_origin_and_stay_where_they_are() {
    #[derive(Resource, Default)]
    struct Pivot(Vec3);
    let mut game = Game::with(TowlinePlugin::default().origin(FAR));
    game.0.init_resource::<Pivot>();
    let cast = |probe: In<BoomProbe>, mut pivot: ResMut<Pivot>| {
        pivot.0 = probe.origin;
        None
    };
    Towline::set_boom_cast(game.0.world_mut(), cast);
    let gull = game.spawn((at(1.0, 0.0, 0.0), Path::new(8.0).to(Vec3::X * 5.0)));
    let grip = game.spawn((at(0.0, 0.0, 0.0), Constraint::new(Vec3::Y * 4.0)));
    let post = game.spawn(RecordHistory::seconds(9.0));
    game.entity(post).teleport(Vec3::Z * 3.0);
    game.spawn(Boom::new(Vec3::ONE));
    game.run(2);
    game.move_origin(FAR + DVec3::X * 100.0);
    game.run(2);
    // The edit has the point read again.
    game.entity(grip).get_mut::<Constraint>().unwrap().weight = 0.5;
    game.run(1);

    game.assert_at(gull, [-95.0, 0.0, 0.0]);
    game.assert_at(grip, [-100.0, 2.0, 0.0]);
    let input = game.get::<RigInput>(grip).unwrap().translation;
    assert_eq!(input, Vec3::X * -100.0);
    assert_eq!(game.towline().position(post), Some(FAR + DVec3::Z * 3.0));
    let past = game.towline().transform_at(post, 0.25);
    assert_eq!(past, Some(at(-100.0, 0.0, 3.0)));
    assert_eq!(
        game.0.world().resource::<Pivot>().0,
        Vec3::new(-99.0, 1.0, 1.0)
    );
}

#[test]
fn replay_from_before_the_origin_moved_gives_the_same_bits() {
    let mut game = Game::with(TowlinePlugin::fixed().origin(FAR));
    let tree = game.spawn(at(0.125, 0.0, 0.0));
    let ship = game.spawn((at(0.0, 0.0, 0.0), OriginAnchor::within(10.0)));
    game.spawn(snap_to(ship).half_life(0.1));
    // The rounding of this sum depends on the origin.
    let sail =
        move |mut all: Query<&mut Transform>| all.get_mut(ship).unwrap().translation.x += 3.3;
    game.0.add_systems(FixedUpdate, sail);
    let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
    let play = |game: &mut Game| {
        let world = game.0.world_mut();
        world
            .resource_mut::<Time>()
            .advance_by(Duration::from_millis(20));
        (0..10).for_each(|_| world.run_schedule(FixedMain));
        (
            game.towline().scene().digest(),
            game.origin(),
            *game.transform(tree),
        )
    };
    let first = play(&mut game);
    // 13.2 is out of reach of 0, 23.1 of 13, and 33 is within reach of 23.
    assert_eq!(first.1, FAR + DVec3::X * 23.0);
    Towline::restore(game.0.world_mut(), &snapshot).unwrap();
    assert_eq!(
        (game.origin(), *game.transform(tree)),
        (FAR, at(0.125, 0.0, 0.0))
    );
    assert_eq!(play(&mut game), first);
}

#[test]
fn anchor_that_teleports_is_drawn_among_its_new_neighbours_at_once() {
    let mut game = Game::stepping(TowlinePlugin::fixed(), 2.0);
    let hero = game.spawn((at(0.0, 0.0, 0.0), OriginAnchor::default()));
    let raft = game.spawn(moving(0.0, 0.0, 100.0));
    game.entity(raft).teleport_absolute(FAR);
    game.run(4);
    game.entity(hero).teleport_absolute(FAR + DVec3::X * 0.25);
    game.run(1);
    game.assert_at(hero, [0.25, 0.0, 0.0]);
    // The step before was known only to 32 units, so it is not blended from.
    game.assert_at(raft, [0.0, 0.0, 50.0]);
}

#[test]
fn origin_that_f32_cannot_reach_is_refused() {
    let mut game = Game::with(TowlinePlugin::default().origin(DVec3::NAN));
    for bad in [f64::NAN, f64::INFINITY, 1e300] {
        let outcome = (game.0.world_mut().resource_mut::<Origin>()).move_to(DVec3::Y * bad);
        assert!(
            outcome
                .unwrap_err()
                .to_string()
                .starts_with("the origin must be")
        );
    }
    game.run(1);
    assert_eq!(game.origin(), DVec3::ZERO);
}
