//! Riders that are drawn with their shear.

use bevy_app::{FixedPostUpdate, PostUpdate, Update};
use bevy_ecs::entity_disabling::Disabled;
use towline_bevy::GlobalOnly;

use crate::*;

/// A ship at x = 10, a turret one above it, and a mesh one ahead of that.
fn ship(game: &mut Game) -> [Entity; 3] {
    let ship = game.spawn(at(10.0, 0.0, 0.0));
    let turret = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(ship), GlobalOnly));
    let mesh = game.spawn((at(0.0, 0.0, 1.0), ChildOf(turret)));
    game.run(1);
    [ship, turret, mesh]
}

#[test]
fn shear_reaches_the_rider_and_its_meshes() {
    let mut game = Game::new();
    let parent = game.spawn(Transform::from_scale(Vec3::new(1.0, 3.0, 1.0)));
    let askew = Transform::from_rotation(Quat::from_rotation_z(0.6_f32.asin()));
    let rider = game.spawn((askew, AttachedTo(parent), GlobalOnly));
    let along_x = game.spawn((at(1.0, 0.0, 0.0), ChildOf(rider)));
    let corner = game.spawn((at(0.0, 1.0, 0.0), ChildOf(along_x)));
    game.run(1);
    game.assert_at(along_x, [0.8, 1.8, 0.0]);
    game.assert_at(corner, [0.2, 4.2, 0.0]);

    game.entity(rider).remove::<GlobalOnly>();
    game.run(1);
    let nearest = GlobalTransform::from(*game.transform(rider));
    assert_eq!(game.get(rider), Some(&nearest));
}

#[test]
fn a_shear_that_flips_is_drawn_and_rolled_back() {
    let mut game = Game::new();
    let parent = game.spawn(Transform::from_scale(Vec3::new(1.0, 3.0, 1.0)));
    let askew = Transform::from_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_4));
    let rider = game.spawn((askew, AttachedTo(parent)));
    let tip = game.spawn((at(2.0_f32.sqrt(), 0.0, 0.0), ChildOf(rider)));
    game.run(1);
    game.entity(rider).insert(GlobalOnly);
    game.run(1);
    game.assert_at(tip, [1.0, 3.0, 0.0]);
    let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
    game.transform(parent).scale = Vec3::new(3.0, 1.0, 1.0);
    game.run(1);
    game.assert_at(tip, [3.0, 1.0, 0.0]);
    Towline::restore(game.0.world_mut(), &snapshot).unwrap();
    game.run(1);
    game.assert_at(tip, [1.0, 3.0, 0.0]);
}

#[test]
fn transform_is_written_and_read_as_any_other() {
    let mut game = Game::new();
    let [ship, turret, mesh] = ship(&mut game);
    game.transform(ship).translation.x = 20.0;
    game.transform(turret).translation.y = 7.0;
    game.run(1);
    assert_eq!(*game.transform(turret), at(20.0, 7.0, 0.0));
    game.assert_at(mesh, [20.0, 7.0, 1.0]);
}

#[test]
fn propagation_by_a_physics_crate_leaves_it_where_it_is() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);

    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 1.0);
        let [ship, _, mesh] = ship(&mut game);
        game.transform(ship).translation.x = 20.0;
        game.run(2);
        let look = move |globals: Query<&GlobalTransform>, mut seen: ResMut<Seen>| {
            seen.0.push(globals.get(mesh).unwrap().translation().x);
        };
        let stir = move |mut transforms: Query<&mut Transform>| {
            transforms.iter_mut().for_each(|mut own| own.set_changed())
        };
        game.0
            .init_resource::<Seen>()
            .add_systems(FixedPostUpdate, (stir, propagate_for_physics).chain())
            .add_systems(Update, look);
        game.run(2);
        assert_eq!(game.0.world().resource::<Seen>().0, [20.0; 2]);
    }
}

#[test]
fn detaching_to_the_pose_that_the_transform_still_holds_is_drawn() {
    let mut game = Game::new();
    let [_, turret, mesh] = ship(&mut game);
    game.entity(turret).detach(Keep::Local);
    game.run(1);
    game.assert_at(mesh, [0.0, 1.0, 1.0]);
}

#[test]
fn rolling_back_to_before_the_attach_is_drawn() {
    let mut game = Game::new();
    let ship = game.spawn(at(10.0, 0.0, 0.0));
    let [known, stranger] = [(); 2].map(|()| game.spawn(at(0.0, 1.0, 0.0)));
    game.entity(known).insert(GlobalOnly);
    let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
    for rider in [known, stranger] {
        game.entity(rider).insert((AttachedTo(ship), GlobalOnly));
    }
    game.run(1);
    Towline::restore(game.0.world_mut(), &snapshot).unwrap();
    game.run(1);
    game.assert_at(known, [0.0, 1.0, 0.0]);
    // The snapshot does not hold it, so it only loses its link.
    assert_eq!(*game.transform(stranger), at(10.0, 1.0, 0.0));
}

#[test]
fn only_what_moves_is_marked_changed() {
    for plugin in plugins() {
        let mut game = Game::with(plugin);
        let [_, still, still_mesh] = ship(&mut game);
        let [mover, turret, mesh] = ship(&mut game);
        game.entity(mover).insert(moving(1.0, 0.0, 0.0));
        game.run(2);
        let ticks = |game: &mut Game| {
            [still, still_mesh, turret, mesh].map(|entity| {
                let entity = game.entity(entity);
                let own = entity.get_ref::<Transform>().unwrap().last_changed();
                (
                    own,
                    entity.get_ref::<GlobalTransform>().unwrap().last_changed(),
                )
            })
        };
        let before = ticks(&mut game);
        game.run(1);
        let after = ticks(&mut game);
        let changed =
            [0, 1, 2, 3].map(|at| (before[at].0 != after[at].0, before[at].1 != after[at].1));
        assert_eq!(
            changed,
            [(false, false), (false, false), (true, true), (false, true)]
        );
    }
}

#[test]
fn animated_mesh_stays_on_a_still_rider() {
    let mut game = Game::new();
    let [_, turret, mesh] = ship(&mut game);
    let sibling = game.spawn((at(2.0, 0.0, 0.0), ChildOf(turret)));
    for z in [2.0, 3.0] {
        game.transform(mesh).translation.z = z;
        game.run(1);
        game.assert_at(turret, [10.0, 1.0, 0.0]);
        game.assert_at(mesh, [10.0, 1.0, z]);
        game.assert_at(sibling, [12.0, 1.0, 0.0]);
    }
}

#[test]
fn child_of_parent_does_not_move_it() {
    let mut game = Game::new();
    let [_, turret, mesh] = ship(&mut game);
    let level = game.spawn(at(0.0, 0.0, 0.0));
    game.entity(turret).insert(ChildOf(level));
    for z in [5.0, 6.0] {
        game.transform(level).translation.z = z;
        game.run(1);
        game.assert_at(mesh, [10.0, 1.0, 1.0]);
    }
    game.entity(turret).remove::<AttachedTo>();
    game.run(1);
    assert_eq!(*game.transform(turret), at(10.0, 1.0, -6.0));
}

#[test]
fn rider_that_was_hidden_misses_nothing() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Pooled;

    fn hide<T: Component>(hidden: impl Fn() -> T) {
        let mut app = App::new();
        app.world_mut().register_disabling_component::<Pooled>();
        let mut game = Game::start(app, TowlinePlugin::default());
        let [ship, turret, mesh] = ship(&mut game);
        let plain = game.spawn((at(0.0, 2.0, 0.0), AttachedTo(ship)));
        game.run(1);
        for rider in [turret, plain] {
            game.entity(rider).insert(hidden());
        }
        game.transform(ship).translation.x = 20.0;
        game.run(2);
        for rider in [turret, plain] {
            game.entity(rider).remove::<T>();
        }
        game.run(1);
        game.assert_at(mesh, [20.0, 1.0, 1.0]);
        game.assert_at(plain, [20.0, 2.0, 0.0]);
    }
    hide(|| Disabled);
    hide(|| Pooled);
}

#[test]
fn bevys_propagation_may_be_in_the_schedule_twice_as_rapier_has_it() {
    let mut game = Game::new();
    let again = (sync_simple_transforms, propagate_parent_transforms).chain();
    game.0
        .add_systems(PostUpdate, again.before(TransformSystems::Propagate));
    let [_, _, mesh] = ship(&mut game);
    game.assert_at(mesh, [10.0, 1.0, 1.0]);
}

#[test]
fn one_line_marks_every_rider() {
    let mut app = App::new();
    app.register_required_components::<AttachedTo, GlobalOnly>();
    let mut game = Game::start(app, TowlinePlugin::default());
    let ship = game.spawn(at(10.0, 0.0, 0.0));
    let [inserted, commanded] = [(); 2].map(|()| game.spawn(at(0.0, 1.0, 0.0)));
    game.entity(inserted).insert(AttachedTo(ship));
    game.entity(commanded).attach_to(ship, Keep::Local);
    game.run(2);
    game.transform(ship).translation.x = 20.0;
    game.run(1);
    for rider in [inserted, commanded] {
        game.assert_at(rider, [20.0, 1.0, 0.0]);
        assert_eq!(game.get(rider), Some(&GlobalOnly));
    }
}

#[test]
fn long_chain_of_meshes_follows_in_the_same_frame() {
    let mut game = Game::new();
    let [ship, turret, _] = ship(&mut game);
    let tip = (0..200).fold(turret, |parent, _| {
        game.spawn((at(0.0, 0.0, 0.5), ChildOf(parent)))
    });
    game.transform(ship).translation.x = 20.0;
    game.run(1);
    game.assert_at(tip, [20.0, 1.0, 100.0]);
}
