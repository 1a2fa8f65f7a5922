use hecs::{Entity, World};
use towline_hecs::flat::{Follow, Position, Rotation, Velocity, follow_system};

fn everything(target: Entity) -> Follow {
    let follow = Follow::new(target).inherit_velocity(true);
    follow.snap_position(true).snap_rotation(true)
}

/// Runs the system for half a second and reads one entity.
fn after_step(world: &mut World, entity: Entity) -> (Option<[f64; 2]>, Option<f64>) {
    follow_system(world, 0.5).unwrap();
    let parts = world.query_one_mut::<(Option<&Position>, Option<&Rotation>)>(entity);
    let (position, rotation) = parts.unwrap();
    (position.map(|p| p.0.to_array()), rotation.map(|r| r.0))
}

fn ship(world: &mut World) -> Entity {
    world.spawn((
        Position::new(3.0, 4.0),
        Rotation(1.0),
        Velocity::new(2.0, -2.0),
    ))
}

fn follower(world: &mut World, follow: Follow) -> Entity {
    world.spawn((Position::new(10.0, 10.0), Rotation(0.25), follow))
}

const UNTOUCHED: (Option<[f64; 2]>, Option<f64>) = (Some([10.0, 10.0]), Some(0.25));

#[test]
fn each_switch_acts_alone_and_snap_wins_over_velocity() {
    let mut world = World::new();
    let ship = ship(&mut world);
    let cases = [
        (Follow::new(ship), [10.0, 10.0], 0.25),
        (Follow::new(ship).inherit_velocity(true), [11.0, 9.0], 0.25),
        (Follow::new(ship).snap_position(true), [3.0, 4.0], 0.25),
        (Follow::new(ship).snap_rotation(true), [10.0, 10.0], 1.0),
        (everything(ship), [3.0, 4.0], 1.0),
    ];
    for (follow, position, angle) in cases {
        let follower = follower(&mut world, follow);
        assert_eq!(
            after_step(&mut world, follower),
            (Some(position), Some(angle))
        );
    }
    assert_eq!(after_step(&mut world, ship), (Some([3.0, 4.0]), Some(1.0)));
}

#[test]
fn target_without_velocity_skips_only_that_switch() {
    let mut world = World::new();
    let buoy = world.spawn((Position::new(3.0, 4.0), Rotation(1.0)));
    let follower = follower(&mut world, everything(buoy).snap_position(false));
    assert_eq!(
        after_step(&mut world, follower),
        (Some([10.0, 10.0]), Some(1.0))
    );
}

#[test]
fn missing_position_on_either_side_skips_everything() {
    let mut world = World::new();
    let nowhere = world.spawn((Rotation(1.0), Velocity::new(2.0, 2.0)));
    let follower = follower(&mut world, everything(nowhere));
    assert_eq!(after_step(&mut world, follower), UNTOUCHED);

    let ship = ship(&mut world);
    let ghost = world.spawn((Rotation(0.25), everything(ship)));
    assert_eq!(after_step(&mut world, ghost), (None, Some(0.25)));
}

#[test]
fn missing_rotation_on_either_side_skips_only_the_rotation() {
    let mut world = World::new();
    let dot = world.spawn((Position::new(3.0, 4.0),));
    let follower = follower(&mut world, everything(dot).offset([1.0, 0.0]));
    assert_eq!(
        after_step(&mut world, follower),
        (Some([4.0, 4.0]), Some(0.25))
    );

    let ship = ship(&mut world);
    let spark = world.spawn((Position::default(), everything(ship)));
    assert_eq!(after_step(&mut world, spark), (Some([3.0, 4.0]), None));
}

#[test]
fn dead_or_unborn_target_leaves_the_follower_and_its_link() {
    let mut world = World::new();
    let dead = ship(&mut world);
    world.despawn(dead).unwrap();
    ship(&mut world);
    for target in [dead, Entity::DANGLING] {
        let follower = follower(&mut world, everything(target));
        assert_eq!(after_step(&mut world, follower), UNTOUCHED);
        assert!(world.satisfies::<&Follow>(follower));
    }
}

#[test]
fn offset_turns_with_the_target_and_world_offset_does_not() {
    let mut world = World::new();
    let ship = world.spawn((Position::default(), Rotation(std::f64::consts::FRAC_PI_2)));
    let follow = everything(ship).offset([2.0, 0.0]).world_offset([5.0, 0.0]);
    let follower = follower(&mut world, follow);
    assert_eq!(after_step(&mut world, follower).0, Some([5.0, 2.0]));
}

#[test]
fn long_chain_made_tail_first_does_not_lag() {
    let mut world = World::new();
    let chain: Vec<_> = (0..20_000)
        .map(|_| world.spawn((Position::default(),)))
        .collect();
    for pair in chain.windows(2) {
        let follow = everything(pair[1]).world_offset([1.0, 0.0]);
        world.insert_one(pair[0], follow).unwrap();
    }
    assert_eq!(after_step(&mut world, chain[0]).0, Some([19_999.0, 0.0]));
}

#[test]
fn in_a_loop_the_lowest_id_goes_first_wherever_the_loop_is_entered() {
    let mut world = World::new();
    let [tail, a, b, c] = [0.0, 10.0, 20.0, 30.0].map(|x| world.spawn((Position::new(x, 0.0),)));
    for (follower, target) in [(tail, b), (a, b), (b, c), (c, a)] {
        let follow = everything(target).world_offset([1.0, 0.0]);
        world.insert_one(follower, follow).unwrap();
    }
    follow_system(&mut world, 0.5).unwrap();
    let xs = [a, c, b, tail].map(|entity| world.get::<&Position>(entity).unwrap().0.x);
    assert_eq!(xs, [21.0, 22.0, 23.0, 24.0]);
}

#[test]
fn bad_dt_is_an_error() {
    for dt in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(follow_system(&mut World::new(), dt).is_err());
    }
}
